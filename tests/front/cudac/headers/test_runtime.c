/* Launches from a kernel and the device runtime give a floor that names them. */
#include "tests/front/cudac/run.h"

static const struct {
    const char *body, *named;
    double load_sectors;
} uses[] = {
    {"child<<<i >> 1, dim3(32, 2)>>>(ids, ids[i]);", "launch of child", 4},
    {"if (!i) k<<<1, 32, 0, cudaStreamTailLaunch>>>(ids);", "launch of k", 0},
    {"wide<2><<<1, 32>>>(make_int2(i++, 0)); i--;", "launch of wide", 0},
    {"cudaStream_t s; cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking);",
     "call cudaStreamCreateWithFlags", 0},
    {"if (cudaGetLastError() != cudaSuccess) i++;", "call cudaGetLastError", 0},
    {"cudaGraphConditionalHandle h = 1; cudaGraphSetConditional(h, ids[i]);",
     "call cudaGraphSetConditional", 4},
};

START_TEST(a_use_is_named_and_the_rest_is_counted) {
    const outcome *ran =
        run_file(gm_format(test_task(),
                           "struct CUstream_st; typedef struct CUstream_st *cudaStream_t;"
                           "__global__ void child(int *p, int n) { p[n] = 0; } template <int N> "
                           "__global__ void wide(int2) {}"
                           "__global__ void k(int *ids) { int i = threadIdx.x; %s ids[i] = i; }",
                           uses[_i].body));
    ck_assert_double_eq(figure(ran, "global.store.sectors"), 4);
    ck_assert_double_eq(figure(ran, "global.load.sectors"), uses[_i].load_sectors);
    assert_contains(gm_result_text(ran->result, "unmodelled[0].instruction"), uses[_i].named);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_use_is_named_and_the_rest_is_counted, 0, GM_COUNT(uses));
}
