#include "tests/advice/rows.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_ARGUMENTS = 32, TEXT = 256 };

static void expect_success(gm_status status, const gm_error *error) {
    if (status == GM_OK)
        return;
    fprintf(stderr, "%s\n", error->message);
    abort();
}

gm_kernel *kernel_of_row(const json_t *row, const char *compiler) {
    char path[TEXT];
    snprintf(path, sizeof path, "tests/reference/%s",
             json_string_value(json_object_get(row, "source")));
    gm_kernel *kernel;
    gm_error error;
    expect_success(gm_kernel_load(path, &(gm_kernel_options){sizeof(gm_kernel_options), compiler},
                                  &kernel, &error),
                   &error);
    return kernel;
}

gm_result *analyze_row(const gm_kernel *kernel, const gm_device *device, const json_t *row,
                       int with_advice) {
    const char *name = NULL, *args[MOST_ARGUMENTS + 1] = {0};
    int grid[3] = {0}, block[3] = {0}, smem = 0, registers = 0;
    json_unpack((json_t *)row, "{s:s, s:[iii], s:[iii], s:i, s:{s:i}}", "kernel", &name, "grid",
                grid, grid + 1, grid + 2, "block", block, block + 1, block + 2, "dynamic_smem",
                &smem, "measured", "resources.registers", &registers);
    for (size_t i = 0; i < MOST_ARGUMENTS; i++)
        args[i] = json_string_value(json_array_get(json_object_get(row, "args"), i));
    char texts[4][TEXT];
    snprintf(texts[0], TEXT, "%d,%d,%d", grid[0], grid[1], grid[2]);
    snprintf(texts[1], TEXT, "%d,%d,%d", block[0], block[1], block[2]);
    snprintf(texts[2], TEXT, "%d", smem);
    snprintf(texts[3], TEXT, "%d", registers);
    gm_launch_options launch = {sizeof launch, name,     NULL,     texts[0],
                                texts[1],      texts[2], texts[3], args};
    gm_analyze_options options = {sizeof options, .no_advice = !with_advice};
    gm_result *result;
    gm_error error;
    expect_success(gm_analyze(kernel, device, &launch, &options, &result, &error), &error);
    return result;
}
