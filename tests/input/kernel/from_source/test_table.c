/* A source with several launches, and the list of its kernels. */
#include "tests/input/kernel/from_source/sources.h"

#define ZERO_KERNEL "__global__ void zero(float *v) { v[blockIdx.x * 32 + threadIdx.x] = 0; }\n"

static const char several[] = COPY_KERNEL ZERO_KERNEL
    "int main() { int n = 1 << 22; float *a, *b; cudaMalloc(&a, n * 4); cudaMalloc(&b, n * 4);\n"
    "zero<<<1, 32>>>(b);\n"
    "copy<<<n / 256, 256>>>(b, a, n);\n"
    "for (int i = 0; i < 100; i++) copy<<<n / 256, 256>>>(b, a, n);\n"
    "copy<<<n / 1024, 256>>>(b, a, n / 4); }";

START_TEST(longest_comes_first) {
    const json_t *result = answer_of(ANALYZE(several, "--json"));
    ck_assert_uint_eq(gm_get_count(result, "launches"), 3);
    assert_number(result, "launches[0].number", 2);
    assert_number(result, "launches[0].launch.runs", 101);
    assert_number(result, "launches[0].launch.also_at[0].line", 6);
    assert_number(result, "launches[1].launch.line", 7);
    assert_text(result, "launches[2].kernel", "zero");
    ck_assert(gm_same_at(result, gm_get(result, "launches[0]"), "time"));
    const char *text = ANALYZE(several, NULL).out;
    assert_contains(text, "3 different launches in app.cu");
    assert_contains(text, "2     5  copy    16,384    256   101");
}
END_TEST

START_TEST(longest_is_answered_as_if_it_were_picked) {
    const char *text = "__global__ void spread(float *v) { v[(blockIdx.x * 256 + threadIdx.x) * 8] "
                       "+= 1; }\n"
                       "void run(float *v) { spread<<<2, 256>>>(v); spread<<<9000, 256>>>(v); }";
    const json_t *table = answer_of(run_on("analyze", text, WORDS("--json")));
    const json_t *alone = answer_of(run_on("analyze", text, WORDS("--json", "--pick=2")));
    ck_assert_uint_gt(gm_get_count(alone, "advice"), 0);
    ck_assert(gm_same_at(table, alone, "time") && gm_same_at(table, alone, "lines"));
    ck_assert(gm_same_at(table, alone, "advice[0].time_us"));
}
END_TEST

START_TEST(list_takes_no_part_of_a_launch) {
    assert_contains(ANALYZE(several, "--list", "--grid=4").err, "takes no --grid");
    assert_contains(ANALYZE(several, "--list", "--arg=n=4").err, "takes no --arg");
}
END_TEST

START_TEST(one_can_be_picked) {
    assert_number(answer_of(ANALYZE(several, "--json", "--kernel=zero")), "launch.line", 4);
    assert_number(answer_of(ANALYZE(several, "--json", "--pick=3")), "launch.grid[0]", 4096);
    ck_assert_uint_eq(
        gm_get_count(answer_of(ANALYZE(several, "--json", "--kernel=copy")), "launches"), 2);
    assert_contains(ANALYZE(several, "--pick=4").err, "there is no launch 4");
    assert_contains(ANALYZE(several, "--pick=1", "--kernel=copy").err, "launch 1 is not of 'copy'");
    assert_contains(ANALYZE(several, "--block=64").err, "say which kernel");
    assert_contains(run_on("sweep", several, WORDS("--device=t4", "--kernel=copy")).err,
                    "say which launch, with --pick:\n  2: copy on line 5\n  3: copy on line 7");
}
END_TEST

START_TEST(row_without_an_answer_says_why) {
    const char *text = COPY_KERNEL ZERO_KERNEL "void run(float *v, int rows) {\n"
                                               "zero<<<rows, 32>>>(v);\n"
                                               "zero<<<2, 32>>>(v);\n"
                                               "zero<<<choose() + 1, 32>>>(v); }";
    const json_t *result = answer_of(ANALYZE(text, "--json"));
    assert_number(result, "launch.line", 5);
    assert_text(result, "launches[1].reason", "it needs rows");
    assert_text(result, "launches[1].open[0].name", "rows");
    assert_contains(gm_get_text(result, "launches[2].reason"), "choose");
    assert_number(answer_of(run_filled_in(gm_get_text(result, "open_command"))), "launch.grid[0]",
                  1024);
    ck_assert_int_eq(ANALYZE(text, "--strict").status, 1);
}
END_TEST

START_TEST(a_reason_keeps_its_items_apart) {
    const char *text = ZERO_KERNEL "int choose();\n"
                                   "void run(float *v) { zero<<<1, 32>>>(v);\n"
                                   "zero<<<choose(), choose()>>>(v); }";
    const char *reason = gm_get_text(answer_of(ANALYZE(text, "--json")), "launches[1].reason");
    assert_contains(reason, ": the grid");
    assert_contains(reason, "; the block");
}
END_TEST

START_TEST(launch_that_cannot_run_is_a_failure) {
    run done = ANALYZE(
        ZERO_KERNEL "void run(float *v) { zero<<<1, 2048>>>(v); zero<<<1, 32>>>(v); }", "--json");
    ck_assert_int_eq(done.status, 1);
    assert_contains(gm_get_text(done.json, "failures[0]"), "launch 1: ");
}
END_TEST

START_TEST(main_comes_before_other_launchers) {
    const char *text =
        COPY_KERNEL ZERO_KERNEL "void spare(float *v) { zero<<<2, 32>>>(v); }\n" MAIN_WITH_BUFFERS
                                "copy<<<1, 32>>>(b, a, 32); }";
    run done = ANALYZE(text, "--json");
    assert_text(answer_of(done), "kernel", "copy");
    assert_contains(done.out, "main() does not launch zero");
    assert_number(answer_of(ANALYZE(text, "--json", "--kernel=zero")), "launch.grid[0]", 2);
}
END_TEST

START_TEST(all_are_listed_but_only_the_largest_analysed) {
    const char *text =
        ZERO_KERNEL "void run(float *v) { for (int i = 1; i <= 300; i++) zero<<<i, 32>>>(v); }";
    const json_t *rows = gm_get(answer_of(ANALYZE(text, "--json")), "launches");
    ck_assert_uint_eq(json_array_size(rows), 300);
    GM_EACH_ITEM (row, rows)
        ck_assert(gm_get_flag(row, "tried") == (gm_get_number(row, "launch.grid[0]") > 300 - 48));
}
END_TEST

START_TEST(kernels_are_listed_with_their_parameters) {
    const gm_kernel *kernel =
        kernel_from("app.cu",
                    COPY_KERNEL "template <class T> __global__ void any(T *v, T x) { *v = x; }\n"
                                "void run(float *x, int count) { copy<<<count, 32>>>(x, x, 5); }",
                    NULL);
    gm_result *result;
    ck_assert_int_eq(gm_list_kernels(kernel, device_named("t4"), NULL, &result, NULL), GM_OK);
    const json_t *root = result->root;
    ck_assert_uint_eq(gm_get_count(root, "kernels"), 2);
    assert_text(root, "kernels[0].parameters[1].declaration", "const float *in");
    assert_text(root, "kernels[0].parameters[1].kind", "pointer");
    assert_text(root, "kernels[0].parameters[2].type", "i32");
    assert_text(root, "kernels[1].parameters[1].name", "x");
    ck_assert(gm_get_flag(root, "kernels[1].template"));
    assert_text(root, "launches[0].open[0].name", "count");
    gm_result_free(result);
    ck_assert_int_eq(gm_list_kernels(NULL, device_named("t4"), NULL, &result, NULL), GM_INVALID);
    run done = GPUMODEL("analyze", "--list", "tests/release/format-1/unmodelled.ptx", "--json");
    assert_number(answer_of(done), "kernels[0].parameters[0].bytes", 8);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, longest_comes_first);
    tcase_add_test(tests, longest_is_answered_as_if_it_were_picked);
    tcase_add_test(tests, list_takes_no_part_of_a_launch);
    tcase_add_test(tests, one_can_be_picked);
    tcase_add_test(tests, row_without_an_answer_says_why);
    tcase_add_test(tests, a_reason_keeps_its_items_apart);
    tcase_add_test(tests, launch_that_cannot_run_is_a_failure);
    tcase_add_test(tests, main_comes_before_other_launchers);
    tcase_add_test(tests, all_are_listed_but_only_the_largest_analysed);
    tcase_add_test(tests, kernels_are_listed_with_their_parameters);
}
