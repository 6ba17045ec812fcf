/* Pipeline files, through the schedule, the advice and the trace. Further parts of an input are a
 * setting for --set, and a launch mode. */
#include "src/result/result.h"
#include "tests/fuzz/fuzz.h"

#include <gpumodel/pipeline.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_TRACED = 2000 };

static const char kernel[] =
    "{format: 1, kernel: k, params: {n: 64, threads: 32}, grid: 2, block: threads,"
    " arrays: {x: {type: float, shape: n}}, body: 'x[threadIdx.x] += 1;'}";

/* The critical path has no holes, and advice never costs time. */
static void check_schedule(const gm_result *result) {
    double us = gm_result_number(result, "time.us");
    double path = gm_result_number(result, "critical_path.kernels.us") +
                  gm_result_number(result, "critical_path.copies.us") +
                  gm_result_number(result, "critical_path.host.us") +
                  gm_result_number(result, "critical_path.launches.us");
    if (!gm_result_failed(result) &&
        (!(fabs(path - us) <= 1e-6 * us) || gm_result_number(result, "advice[0].time_us") > us ||
         gm_result_count(result, "timeline") > 2000))
        abort();
}

static void check_trace(const gm_pipeline *pipeline, const gm_pipeline_options *options) {
    char *text;
    if (gm_trace_pipeline(pipeline, small_device(), options, &text, NULL) != GM_OK)
        abort();
    json_t *trace = json_loads(text, 0, NULL);
    if (!trace)
        abort();
    json_decref(trace);
    gm_free(text);
}

void fuzz(gm_task *task, gm_bytes input) {
    gm_bytes text = next_part(task, &input);
    const char *settings[] = {next_text(task, &input), NULL};
    gm_pipeline_options options = {sizeof options, settings, next_text(task, &input)};
    const gm_memory_file files[] = {{"k.yaml", kernel, sizeof kernel - 1}, {0}};
    gm_kernel_options kernels = {sizeof kernels, "builtin", .files = files};
    gm_pipeline *pipeline;
    gm_result *result;
    gm_error error;
    if (gm_pipeline_parse("fuzz.yaml", (const char *)text.bytes, text.size, &kernels, &pipeline,
                          &error) != GM_OK) {
        check_error(&error);
        return;
    }
    gm_status status = gm_schedule_pipeline(pipeline, small_device(), &options, &result, &error);
    if (status == GM_OK)
        check_schedule(result);
    if (status == GM_OK && gm_result_number(result, "operations") <= MOST_TRACED)
        check_trace(pipeline, &options);
    check_answer(status, &result, &error);
    gm_pipeline_free(pipeline);
}
