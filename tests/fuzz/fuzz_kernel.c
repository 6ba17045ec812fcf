/* Kernel files, arguments and pipelines, through the whole model. An input is a kernel file, or a
 * pipeline that may use "scale.yaml". After a line of "---" come flags, a line each, with a letter
 * for which: "a f32:32" is --arg f32:32. What follows a NUL is the file "data". */
#include "tests/fuzz/fuzz.h"

#include <gpumodel/pipeline.h>
#include <string.h>

enum { MOST_FLAGS = 16 };

static const char source[] =
    "struct view { float *data; int count; double scale; };\n"
    "__constant__ float weights[4];\n"
    "__device__ int limit;\n"
    "__global__ void scale(const float *in, float *out, int n, float a) {\n"
    "    if (threadIdx.x < n) out[threadIdx.x] = in[threadIdx.x] * a * weights[limit];\n"
    "}\n"
    "__global__ void records(view v, int2 at, half h, char c, size_t l) { v.data[at.x] = c; }\n";

static const char sketch[] =
    "{format: 1, kernel: scale, params: {n: 64, times: 1}, grid: 1, block: 32,"
    " arrays: {a: {type: float, shape: n}}, body: 'a[threadIdx.x] *= times;'}";

typedef struct flags {
    gm_launch_options launch;
    const char *lists[3][MOST_FLAGS + 1];
} flags;

static void read_flags(char *text, flags *out) {
    const char **singles[] = {&out->launch.kernel, &out->launch.grid, &out->launch.block,
                              &out->launch.dynamic_smem, &out->launch.registers};
    static const char letters[] = "saykgbdr"; /* the three lists, then the single values */
    size_t counts[3] = {0};
    char *rest;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        size_t which = strcspn(letters, (char[]){line[0], '\0'});
        if (!letters[which] || !line[1])
            continue;
        if (which >= 3)
            *singles[which - 3] = line + 2;
        else if (counts[which] < MOST_FLAGS)
            out->lists[which][counts[which]++] = line + 2;
    }
    out->launch.params = out->lists[0];
    out->launch.args = out->lists[1];
    out->launch.symbols = out->lists[2];
}

/* Some inputs each get the slower paths: advice, and a sweep. */
static void analyze(const gm_kernel *kernel, const gm_launch_options *launch, size_t choice) {
    const gm_device *devices[] = {small_device(), NULL};
    gm_analyze_options options = {sizeof options, choice % 5 == 0, .no_advice = choice % 4 != 0};
    gm_sweep_options sweep = {sizeof sweep, 1};
    gm_result *result;
    gm_error error;
    check_answer(launch->params && launch->params[0] && strchr(launch->params[0], ',')
                     ? gm_sweep(kernel, devices, launch, &options, &sweep, &result, &error)
                     : gm_analyze(kernel, devices[0], launch, &options, &result, &error),
                 &result, &error);
}

static void schedule(const char *text, size_t length, const gm_kernel_options *kernels,
                     const gm_launch_options *launch) {
    gm_pipeline_options options = {sizeof options, launch->params, launch->kernel,
                                   launch->registers};
    gm_pipeline *pipeline;
    gm_result *result;
    gm_error error;
    char *trace = NULL;
    gm_status status = gm_pipeline_parse("fuzz.yaml", text, length, kernels, &pipeline, &error);
    if (status == GM_OK && length % 4 == 0)
        status = gm_trace_pipeline(pipeline, small_device(), &options, &trace, &error);
    if (status == GM_OK)
        status = gm_schedule_pipeline(pipeline, small_device(), &options, &result, &error);
    check_answer(status, &result, &error);
    gm_free(trace);
    gm_pipeline_free(pipeline);
}

void fuzz(gm_task *task, gm_bytes input) {
    size_t size = input.size;
    char *text = memcpy(GM_NEW(task, char, size + 2), input.bytes, size);
    size_t length = strlen(text);
    const gm_memory_file files[] = {{"k.cu", source, sizeof source - 1},
                                    {"scale.yaml", sketch, sizeof sketch - 1},
                                    {"data", text + length + 1, size - GM_MIN(size, length + 1)},
                                    {0}};
    flags given = {{sizeof given.launch}};
    char *divider = strstr(text, "\n---\n");
    if (divider) {
        length = (size_t)(divider - text);
        read_flags(divider + 5, &given);
    }
    gm_kernel_options options = {sizeof options, "builtin", .files = files};
    if (strstr(text, "pipeline:")) {
        schedule(text, length, &options, &given.launch);
        return;
    }
    gm_kernel *kernel;
    gm_error error;
    if (gm_kernel_parse("fuzz.yaml", text, length, &options, &kernel, &error) == GM_OK)
        analyze(kernel, &given.launch, size);
    else
        check_error(&error);
    gm_kernel_free(kernel);
}
