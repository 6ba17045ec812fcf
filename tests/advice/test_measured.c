/* Predicted gains against those measured on an H100. */
#include "tests/advice/advised.h"
#include "tests/advice/rows.h"
#include "tests/kernel/kernels.h"

#include <stdio.h>
#include <stdlib.h>

static const json_t *reference_row(const char *name) {
    const json_t *rows = read_jsonl("tests/reference/kernels.jsonl");
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (strcmp(gm_get_text(json_array_get(rows, i), "case"), name) == 0)
            return json_array_get(rows, i);
    ck_abort_msg("no launch is called %s", name);
    return NULL;
}

static double measured_gain(const char *slow, const char *fast) {
    return json_number_value(json_object_get(gm_get(reference_row(slow), "measured"), "time.us")) /
           json_number_value(json_object_get(gm_get(reference_row(fast), "measured"), "time.us"));
}

static void release_result(void *result) {
    gm_result_free(result);
}

static const json_t *advised_reference(const char *name) {
    const json_t *row = reference_row(name);
    gm_kernel *kernel = kernel_of_row(row, has_nvcc() ? "nvcc" : "builtin");
    gm_result *result = analyze_row(kernel, device_named("h100-sxm"), row, true);
    gm_kernel_free(kernel);
    gm_defer(test_task(), release_result, result);
    return result->root;
}

static const struct pair {
    const char *slow, *kind, *fast;
} pairs[] = {{"transpose_tiled", "pad", "transpose_padded"},
             {"move_aos", "struct_of_arrays", "move_soa"},
             {"branch/group=1", "group_work", "branch/group=32"},
             {"vector_add/block=32", "block_size", "vector_add/block=1024"},
             {"fma_f32/265x1024", "grid_size", "fma_f32/264x1024"},
             {"sgemm_uncoalesced/n=1024", "swap_threads", "sgemm_naive/n=1024"},
             {"copy_grid_stride/265x1024", "grid_size", "copy_grid_stride/264x1024"},
             {"stencil_2d/block=4x64", "block_size", "stencil_2d/block=32x8"},
             {"read_strided/stride=8", "struct_of_arrays", "read_strided/stride=1"}};
enum { PAIRS_WITH_NO_BETTER_ADVICE = 5 };

START_TEST(reference_gain_is_within_15_percent) {
    const json_t *result = advised_reference(pairs[_i].slow);
    double gain = measured_gain(pairs[_i].slow, pairs[_i].fast);
    assert_within(gm_get_number(advice_of_kind(result, pairs[_i].kind), "speedup"), gain, 0.15);
    if (_i < PAIRS_WITH_NO_BETTER_ADVICE)
        assert_within(gm_get_number(result, "advice[0].speedup"), gain, 0.15);
}

START_TEST(alignment_is_not_sold_as_a_large_win) {
    const json_t *result = advised_reference("copy_offset/offset=1");
    assert_within(gm_get_number(advice_of_kind(result, "align"), "speedup"),
                  measured_gain("copy_offset/offset=1", "copy_offset/offset=0"), 0.05);
    ck_assert_double_lt(gm_get_number(result, "advice[0].speedup"), 1.1);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, reference_gain_is_within_15_percent, 0, GM_COUNT(pairs));
    tcase_add_test(tests, alignment_is_not_sold_as_a_large_win);
}
