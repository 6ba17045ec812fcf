/* Kernel files and arguments, through the whole analysis. An input is a kernel file. After a line
 * of "---" come flags, a line each, with a letter for which: "a f32:32" is --arg f32:32. What
 * follows a NUL is the file "data". */
#include "tests/fuzz/fuzz.h"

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

void fuzz(gm_task *task, gm_bytes input) {
    size_t size = input.size;
    char *text = memcpy(GM_NEW(task, char, size + 2), input.bytes, size);
    size_t length = strlen(text);
    const gm_memory_file files[] = {{"k.cu", source, sizeof source - 1},
                                    {"data", text + length + 1, size - GM_MIN(size, length + 1)},
                                    {0}};
    flags given = {{sizeof given.launch}};
    char *divider = strstr(text, "\n---\n");
    if (divider) {
        length = (size_t)(divider - text);
        read_flags(divider + 5, &given);
    }
    gm_kernel_options options = {sizeof options, "builtin", .files = files};
    gm_kernel *kernel;
    gm_error error;
    if (gm_kernel_parse("fuzz.yaml", text, length, &options, &kernel, &error) == GM_OK)
        analyze(kernel, &given.launch, size);
    else
        check_error(&error);
    gm_kernel_free(kernel);
}
