/* The reader's own CUB. The sums are derived by hand, and the sizes are those that nvcc gives. */
#include "tests/front/cudac/run.h"

#define WITH(...) "typedef cub::" #__VA_ARGS__ " C; __shared__ C::TempStorage t;"

static const struct {
    int threads;
    const char *before, *fact;
} facts[] = {
    {256, WITH(BlockReduce<int, 256>) "int s = C(t).Sum(i);",
     "(i || s == 32640) && sizeof t == 44"},
    {128, WITH(BlockReduce<double, 128>) "double s = C(t).Sum(i, 40);",
     "(i || s == 780) && sizeof t == 48"},
    {64,
     WITH(
         BlockReduce<float, 64>) "float v[] = {1.f * i, 70.f - i}, s = C(t).Reduce(v, cub::Max());",
     "i || s == 70"},
    {32, WITH(WarpReduce<float, 8>) "float s = C(t).Sum(i);", "i % 8 || s == 8 * i + 28"},
    {256, WITH(BlockScan<int, 256>) "int s, all; C(t).ExclusiveSum(i, s, all);",
     "s == i * (i - 1) / 2 && all == 32640 && sizeof t == 1184"},
    {96, WITH(BlockScan<float, 96>) "float s = 2; C(t).InclusiveSum(s, s);",
     "s == 2 * i + 2 && sizeof t == 416"},
    {32, WITH(BlockScan<int, 32>) "int s, all; C(t).ExclusiveSum(3, s, all);",
     "s == 3 * i && all == 96"},
};

/* Each thread in which the fact holds stores to a sector of its own. */
START_TEST(a_fact_holds_in_every_thread) {
    const char *text = gm_format(test_task(),
                                 "__device__ int out[2048]; __global__ void k() { int i = "
                                 "threadIdx.x; %s if (%s) out[8 * i] = 1; }"
                                 "int main() { k<<<1, %d>>>(); }",
                                 facts[_i].before, facts[_i].fact, facts[_i].threads);
    gm_kernel_options options = {sizeof options, "builtin"};
    const outcome *ran = run_text("k.cu", text, &options, NULL);
    ck_assert_double_eq(figure(ran, "global.store.sectors"), facts[_i].threads);
}

START_TEST(part_of_a_warp_is_left_to_a_compiler) {
    const outcome *ran = run_file(
        "__global__ void k(int *ids) {" WITH(BlockReduce<int, 48>) "*ids = C(t).Sum(1); }");
    ck_assert_ptr_null(ran->result);
    assert_contains(ran->error.message, "needs a compiler");
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_fact_holds_in_every_thread, 0, GM_COUNT(facts));
    tcase_add_test(tests, part_of_a_warp_is_left_to_a_compiler);
}
