/* A sample has to find the few blocks that do all the work. */
#include "tests/support/kernels.h"

#include <stdio.h>

static const struct rare_blocks {
    const char *grid, *condition;
    double blocks; /* that meet it */
} cases[] = {
    {"2000030", "b % 64 == 1", 31251},
    {"2000030", "b % 100 == 7", 20001},
    {"2000030", "b % p == 5", 54055},
    {"2000030", "b / 4 % 32 == 3", 4 * 15626},
    {"2000030", "(b * 32 + threadIdx.x) % 3200 / 32 == 24", 20001},
    {"50,4000", "blockIdx.y % 48 == 5", 50 * 84},
    {"3000,40", "b % 48 == 5", 63 * 40},
    {"10000,200", "blockIdx.y % 8 == 3", 10000 * 25},
    {"10000,200", "blockIdx.y % 4 == 2", 10000 * 50},
    {"2000,1000", "b % 10 == 3 && blockIdx.y % 10 == 3", 200 * 100},
    {"2000030", "(b & p) == 5", 250007},
    {"2000030", "b / 100 * 100 == b", 20001},
    {"2000030", "(unsigned char)b == 7", 7813},
    {"128,128", "blockIdx.x + blockIdx.y == 100", 101},
    {"256,256", "blockIdx.x == blockIdx.y", 256},
    {"200,200", "blockIdx.x * blockIdx.y == 360", 22}, /* its 24 divisors, but for 1 and 360 */
};

static void assert_all_are_counted(const struct rare_blocks *rare, const char *compiler) {
    const char *source = gm_format(test_task(),
                                   "__global__ void k(float *out, int p) {\n"
                                   "  int b = blockIdx.x;\n"
                                   "  if (%s)\n"
                                   "    for (int k = 0; k < 20; k++)\n"
                                   "      out[k * 32 + threadIdx.x] = k;\n"
                                   "}\n",
                                   rare->condition);
    const json_t *answer = answer_of(GPUMODEL(
        "analyze", write_file("k.cu", source), "--grid", rare->grid, "--block", "32", "--arg",
        "f32:640", "--arg", "37", "--compiler", compiler, "--no-advice", "--json"));
    assert_within(gm_get_number(answer, "global.store.sectors"), rare->blocks * 20 * 4, 0.001);
    ck_assert_double_lt(gm_get_number(answer, "sample.blocks_run"),
                        gm_get_number(answer, "sample.blocks"));
}

START_TEST(blocks_chosen_by_a_remainder_are_counted) {
    assert_all_are_counted(&cases[_i], "builtin");
}

START_TEST(they_are_counted_in_nvccs_code_too) {
    require_tool("nvcc");
    assert_all_are_counted(&cases[_i], "nvcc");
}

static double time_with_atomic_where(const char *condition) {
    const char *path = write_file(
        "k.cu",
        gm_format(test_task(),
                  "__global__ void k(float *o) { o[blockIdx.x * 64 + threadIdx.x] = 1;\n"
                  "unsigned h = blockIdx.x * 2654435761u; h = (h ^ h >> 15) * 2246822519u / 16;\n"
                  "if (%s) atomicAdd(o, 1.f); }",
                  condition));
    return gm_get_number(
        answer_of(GPUMODEL("analyze", path, "--compiler=builtin", "--grid=100000", "--block=64",
                           "--arg=f32:6400000", "--no-advice", "--json")),
        "time.us");
}

/* Some 470 blocks of 100,000 make it. For several remainders, only the simulation meets one. */
START_TEST(a_rare_atomic_hardly_changes_the_time) {
    double without = time_with_atomic_where("false"),
           with = time_with_atomic_where(gm_format(test_task(), "h %% 211 == %d", _i));
    ck_assert_msg(with > 0.95 * without && with < 1.05 * without, "%g us, not %g", with, without);
}

static const json_t *analysis_with_long_row(uint32_t which) {
    enum { ROWS = 256 };
    uint32_t lengths[ROWS];
    for (uint32_t i = 0; i < ROWS; i++)
        lengths[i] = i == which ? 32768 : 128;
    FILE *file = fopen(temporary_path("len.bin"), "wb");
    ck_assert_uint_eq(fwrite(lengths, sizeof *lengths, ROWS, file), ROWS);
    ck_assert_int_eq(fclose(file), 0);
    const char *path = write_file(
        "k.yaml",
        "format: 1\nkernel: k\ngrid: 256\nblock: 128\narrays:\n"
        "  len: {type: int, shape: 256, fill: file=len.bin}\n"
        "  rows: {type: float, shape: [256, 32768, 128]}\n  out: {type: float, shape: 128}\n"
        "body: |\n  float s = 0;\n"
        "  for (int t = 0; t < len[blockIdx.x]; t++) s += rows[blockIdx.x][t][threadIdx.x];\n"
        "  out[threadIdx.x] = s;\n");
    return answer_of(GPUMODEL("analyze", path, "--no-advice", "--json"));
}

/* A step of a block reads 16 sectors, and each of its 4 warps reads its length. */
START_TEST(one_long_row_counts_wherever_it_is) {
    const json_t *first = analysis_with_long_row(0), *other = analysis_with_long_row(77 + 89 * _i);
    assert_within(gm_get_number(other, "global.load.sectors"), 16 * (32768 + 255 * 128) + 256 * 4,
                  0.001);
    assert_within(gm_get_number(other, "time.us"), gm_get_number(first, "time.us"), 0.05);
    ck_assert_str_eq(gm_get_text(other, "time.limiter"), "load_imbalance");
}
END_TEST

/* Ten of the iterations run 20,000 FMAs, which wait 4 cycles for each other at 1980 MHz. */
START_TEST(rare_iterations_count_in_full) {
    const char *path = write_file(
        "k.cu", "__global__ void k(float *y) { float v = 0;\n"
                "for (int j = 0; j < 10000; j++) { v = v * v + 1;\n"
                "  if (j % 1000 == 500) for (int k = 0; k < 20000; k++) v = v * 1.0001f + 0.5f; }\n"
                "y[threadIdx.x] = v; }");
    const json_t *answer =
        answer_of(GPUMODEL("analyze", path, "--compiler=builtin", "--grid=4", "--block=32",
                           "--arg=f32:32", "--json", _i ? "--exact" : "--no-advice"));
    assert_within(gm_get_number(answer, "flops.fp32"), 128 * 2 * 210000.0, 0.001);
    ck_assert_double_ge(gm_get_number(answer, "time.low_us"), 210000 * 4 / 1980.0);
}
END_TEST

/* Falling values, so each of the 60 moves all before it: 59 x 60 / 2 stores, and one for itself. */
START_TEST(an_insertion_sort_sees_what_it_has_sorted) {
    const char *path = write_file(
        "k.cu", "__global__ void k(float *y, int n) { float a[64];\n"
                "for (int m = 0; m < n; m++) { int k = m;\n"
                "  for (; k > 0 && a[k - 1] > n - m; k--) a[k] = a[k - 1];\n  a[k] = n - m; }\n"
                "y[threadIdx.x] = a[threadIdx.x]; }");
    const json_t *answer =
        answer_of(GPUMODEL("analyze", path, "--compiler=builtin", "--grid=4096", "--block=32",
                           "--arg=f32:32", "--arg=60", "--no-advice", "--json"));
    assert_within(gm_get_number(answer, "local.store.sectors"), 4096.0 * 4 * (1770 + 60), 0.05);
}
END_TEST

/* All blocks run the same instructions. The last one's 8 warps make 2,048 requests of 32 lines, and
 * L1 looks up 4 lines in a cycle. */
START_TEST(a_block_with_costlier_requests_sets_the_time) {
    const char *path = write_file(
        "k.cu", "__global__ void k(float *a) { int stride = blockIdx.x == 131 ? 33 : 1;\n"
                "float s = 0; for (int k = 0; k < 2048; k++)\n"
                "  s += a[threadIdx.x * stride + k % 2 * 8448 + k / 2 % 4];\n"
                "a[blockIdx.x * 256 + threadIdx.x] = s; }");
    const json_t *answer =
        answer_of(GPUMODEL("analyze", path, "--compiler=builtin", "--grid=132", "--block=256",
                           "--arg=f32:65536", "--no-advice", "--json"));
    ck_assert_double_ge(gm_get_number(answer, "time.us"), 8 * 2048 * 32 / 4.0 / 1980);
}
END_TEST

/* x goes stale where iterations are skipped, but it bounds only the short loop of a slow path. */
START_TEST(the_slow_path_of_a_sine_does_not_widen_the_range) {
    require_tool("nvcc");
    const char *path = write_file(
        "k.cu", "__global__ void k(float *a) { float x = threadIdx.x * 1e-6f, s = 0;\n"
                "for (int k = 0; k < 100000; k++) { s += sinf(x); x = x * 0.999f + 0.01f; }\n"
                "a[threadIdx.x] = s; }");
    const json_t *answer = answer_of(GPUMODEL("analyze", path, "--grid=1056", "--block=256",
                                              "--arg=f32:256", "--no-advice", "--json"));
    ck_assert_double_lt(gm_get_number(answer, "time.high_us"),
                        1.3 * gm_get_number(answer, "time.us"));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_block_with_costlier_requests_sets_the_time);
    tcase_add_test(tests, the_slow_path_of_a_sine_does_not_widen_the_range);
    tcase_add_test(tests, an_insertion_sort_sees_what_it_has_sorted);
    tcase_add_loop_test(tests, one_long_row_counts_wherever_it_is, 0, 2);
    tcase_add_loop_test(tests, rare_iterations_count_in_full, 0, 2);
    tcase_add_loop_test(tests, a_rare_atomic_hardly_changes_the_time, 0, 8);
    tcase_add_loop_test(tests, blocks_chosen_by_a_remainder_are_counted, 0, GM_COUNT(cases));
    tcase_add_loop_test(tests, they_are_counted_in_nvccs_code_too, 0, GM_COUNT(cases));
}
