/* The output of tools, binaries, saved results, lists of launches, and diff. The parts of an input
 * are a file, a second file, and a list of launches. Where there is a second, it is compared with
 * the first, and is also the cubin beside it in a Triton cache. */
#include "src/input/toolkit/records/fatbin.h"
#include "tests/fuzz/fuzz.h"

#include <gpumodel/analysis.h>
#include <gpumodel/inspect.h>

/* inspect reads only the cubins of a binary, and this its PTX. */
static void list_kernels(gm_bytes binary) {
    gm_kernel *kernel;
    gm_result *result;
    gm_error error;
    if (gm_kernel_parse("binary", binary.bytes, binary.size, NULL, &kernel, &error) != GM_OK) {
        check_error(&error);
        return;
    }
    check_answer(gm_list_kernels(kernel, small_device(), NULL, &result, &error), &result, &error);
    gm_kernel_free(kernel);
}

void fuzz(gm_task *task, gm_bytes input) {
    gm_bytes first = next_part(task, &input), second = next_part(task, &input);
    const gm_memory_file files[] = {{"cache/a/k.json", first.bytes, first.size},
                                    {"cache/a/k.cubin", second.bytes, second.size},
                                    {"launches.yaml", input.bytes, input.size},
                                    {0}};
    gm_inspect_options options = {sizeof options, first.size % 4 ? "256" : NULL,
                                  .launches = input.size ? files[2].path : NULL, .files = files};
    const gm_device *device = first.size % 3 ? NULL : small_device();
    const char *paths[] = {second.size && first.bytes[0] == '{' ? "cache" : files[0].path, NULL};
    gm_result *result;
    gm_error error;
    check_answer(gm_inspect(paths, device, &options, &result, &error), &result, &error);
    if (gm_is_binary(first))
        list_kernels(first);
    gm_kernel_options kernel = {sizeof kernel, "builtin"};
    gm_diff_options diff = {sizeof diff, .inspect = &options, .kernel = &kernel};
    if (second.size)
        check_answer(gm_diff(files[0].path, files[1].path, device, &diff, &result, &error), &result,
                     &error);
}
