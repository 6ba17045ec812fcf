#include "src/commands/validate/whole_kernel.h"

#include "src/commands/card/job.h"

#include <gpumodel/analysis.h>
#include <string.h>

enum { RUNS = 11 };

/* Events end on a grid of 0.2 us, around the kernel and around the empty one that is taken off. */
static const double timer_error_us = 0.4;

static void release_kernel(void *kernel) {
    gm_kernel_free(kernel);
}

/* Makes it the validation's `kernels`, which are NULL where the recording lacks it. */
static void load_file(gm_validation *validation, const char *file) {
    const gm_bench *bench = &validation->bench;
    if (validation->file && strcmp(validation->file, file) == 0)
        return;
    const char *ptx = gm_take_ptx(bench, file), *name = gm_format(bench->task, "%s.ptx", file);
    gm_kernel *kernel = NULL;
    gm_error error;
    if (ptx && gm_kernel_parse(name, ptx, strlen(ptx), NULL, &kernel, &error) != GM_OK)
        gm_fail_with(bench->task, &error);
    gm_defer(bench->task, release_kernel, kernel);
    validation->file = file;
    validation->kernels = kernel;
}

static gm_reading run_on_card(gm_validation *validation, const gm_launch_options *options,
                              uint32_t counters) {
    static const gm_fill counting = {.kind = GM_FILL_IOTA, .type = GM_U32};
    gm_task *task = validation->bench.task;
    gm_job_memory *memory;
    gm_job job = gm_job_of(
        task, gm_bind_kernel(task, validation->kernels, options, validation->gpu), &memory);
    if (job.memory_count > 1)
        memory[1].expected = &counting;
    gm_text name = {task};
    gm_print(&name, "%s/%s %sx%s", validation->file, options->kernel, options->grid,
             options->block);
    if (options->cluster)
        gm_print(&name, " cluster=%s", options->cluster);
    for (const char *const *argument = options->args; *argument; argument++)
        gm_print(&name, " %s", *argument);
    return gm_take_job(&validation->bench, name.bytes, &job,
                       (gm_method){.runs = RUNS, .counters = counters, .cold = true});
}

static void predict(gm_validation *validation, const gm_launch_options *launch, gm_outcome *both) {
    gm_analyze_options options = {sizeof options, .no_advice = true};
    gm_result *result;
    gm_error error;
    if (gm_analyze(validation->kernels, validation->device, launch, &options, &result, &error))
        gm_fail_with(validation->bench.task, &error);
    both->low_us = gm_result_number(result, "time.low_us");
    both->high_us = gm_result_number(result, "time.high_us");
    /* A floor has no upper end, so its check is skipped. */
    both->predicted_us = isnan(both->high_us) ? NAN : gm_result_number(result, "time.us");
    both->predicted_instructions = gm_result_number(result, "warp_instructions");
    gm_result_free(result);
}

static const char *input_of(const gm_validation *validation, const gm_plain_launch *launch) {
    gm_task *task = validation->bench.task;
    const char *words =
        gm_format(task, "u32:%s:iota", gm_number_argument(validation, launch->in_words));
    if (!launch->image_width)
        return words;
    return gm_format(task, "texture(%s, shape=%sx%u, memory=array, address=clamp)", words,
                     gm_number_argument(validation, launch->in_words / launch->image_width),
                     launch->image_width);
}

static const char *if_any(const gm_validation *validation, uint32_t value) {
    return value ? gm_number_argument(validation, value) : NULL;
}

/* The model is given the registers that the driver's compiler chose, so ptxas is not needed. */
static gm_outcome run_both(gm_validation *validation, gm_plain_launch launch) {
    gm_task *task = validation->bench.task;
    if (!launch.skipped)
        load_file(validation, launch.file ? launch.file : "plain");
    if (launch.skipped || !validation->kernels)
        return (gm_outcome){NAN, NAN, NAN, NAN, NAN, NAN};
    uint64_t out_words = launch.out_words ? launch.out_words : launch.grid * launch.block;
    const char *args[] = {input_of(validation, &launch),
                          gm_format(task, "u32:%s:zero", gm_number_argument(validation, out_words)),
                          launch.more[0],
                          launch.more[1],
                          launch.more[2],
                          NULL};
    gm_launch_options options = {.size = sizeof options,
                                 .kernel = launch.kernel,
                                 .grid = gm_number_argument(validation, launch.grid),
                                 .block = gm_number_argument(validation, launch.block),
                                 .dynamic_smem = if_any(validation, launch.dynamic_smem),
                                 .cluster = if_any(validation, launch.cluster),
                                 .registers = "32",
                                 .args = args};
    gm_reading reading = run_on_card(validation, &options, launch.counters);
    if (reading.registers > 0)
        options.registers = gm_format(task, "%.0f", reading.registers);
    gm_outcome both = {.us = gm_profiler_us(validation->card, &reading, reading.seconds),
                       .instructions = reading.counters[GM_COUNTER_WARP_INSTRUCTIONS]};
    predict(validation, &options, &both);
    return both;
}

gm_outcome gm_check_time(gm_validation *validation, const char *group, const char *name,
                         gm_plain_launch launch) {
    gm_outcome both = run_both(validation, launch);
    gm_add_check(validation, (gm_check){group, name, "us", both.predicted_us, both.us,
                                        both.low_us - timer_error_us, both.high_us + timer_error_us,
                                        .skipped = launch.skipped});
    return both;
}
