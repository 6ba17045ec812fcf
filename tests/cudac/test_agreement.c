/* The builtin reader against nvcc. Without nvcc there is nothing to compare. */
#include "src/compiler/compiler.h"
#include "tests/cudac/run.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const figures[] = {"global.load.sectors", "global.store.sectors",
                                      "shared.wavefronts"};

/* Returns whether the builtin reader takes the kernel. */
static bool agrees(const char *path, const gm_launch_options *launch) {
    gm_kernel_options builtin = {sizeof builtin, "builtin"}, nvcc = {sizeof nvcc, "nvcc"};
    const outcome *ours = run_text(path, read_file(path), &builtin, launch);
    if (ours->error.status == GM_UNAVAILABLE)
        return false;
    const outcome *theirs = run_text(path, read_file(path), &nvcc, launch);
    for (size_t i = 0; i < GM_COUNT(figures); i++) {
        double read = figure(ours, figures[i]), compiled = figure(theirs, figures[i]);
        ck_assert_msg(fabs(read - compiled) <= 0.01 * compiled, "%s: %s is %.0f, and %.0f by nvcc",
                      launch->kernel, figures[i], read, compiled);
    }
    return true;
}

static const char *extents(const json_t *list) {
    gm_text text = {test_task()};
    for (size_t i = 0; i < json_array_size(list); i++)
        gm_print(&text, "%s%lld", i ? "," : "", json_integer_value(json_array_get(list, i)));
    return gm_text_string(&text);
}

static gm_launch_options launch_of(const json_t *row) {
    const json_t *list = json_object_get(row, "args");
    const char **args = GM_NEW(test_task(), const char *, json_array_size(list) + 1);
    for (size_t i = 0; i < json_array_size(list); i++)
        args[i] = json_string_value(json_array_get(list, i));
    json_int_t dynamic_smem = json_integer_value(json_object_get(row, "dynamic_smem"));
    return (gm_launch_options){sizeof(gm_launch_options),
                               json_string_value(json_object_get(row, "kernel")),
                               .grid = extents(json_object_get(row, "grid")),
                               .block = extents(json_object_get(row, "block")),
                               .dynamic_smem = gm_format(test_task(), "%lld", dynamic_smem),
                               .args = args};
}

START_TEST(the_reference_kernels_agree) {
    static const char needs_nvcc[] = "transpose_tiled transpose_padded fma_f32 fma_f64 hgemm_wmma";
    const json_t *rows = read_jsonl("tests/reference/kernels.jsonl");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (strcmp(json_string_value(json_object_get(row, "source")), "kernels.cu") != 0)
            continue;
        gm_launch_options launch = launch_of(row);
        ck_assert_msg(agrees("tests/reference/kernels.cu", &launch) ==
                          !strstr(needs_nvcc, launch.kernel),
                      "%s is read, or refused, against expectation", launch.kernel);
    }
}

static const char *const tutorial[] = {
    "saxpy",       "stencil", "reduce", "scan",      "matmul",  "nbody",   "relu4",
    "sum_of_four", "members", "grey",   "gelu_half", "row_max", "bitonic", "black_scholes"};

START_TEST(a_tutorial_agrees_as_pasted) {
    gm_launch_options launch = {
        sizeof launch,
        tutorial[_i],
        .grid = "64",
        .block = "256",
        .dynamic_smem = "1024",
        .args = (const char *const[]){"f32:131072", "f32:131072", "16384", NULL}};
    ck_assert(agrees("tests/cudac/tutorial.cu", &launch));
}

static void find_nvcc(gm_task *task, void *is_found) {
    *(bool *)is_found = gm_find_tool(task, "nvcc");
}

void add_tests(TCase *tests) {
    gm_arena arena = {0};
    bool has_nvcc = false;
    gm_run(&arena, find_nvcc, &has_nvcc, NULL);
    gm_release(&arena);
    if (!has_nvcc) {
        puts("skipped: there is no nvcc");
        exit(77); /* Meson's status for a skipped test */
    }
    tcase_add_test(tests, the_reference_kernels_agree);
    tcase_add_loop_test(tests, a_tutorial_agrees_as_pasted, 0, GM_COUNT(tutorial));
}
