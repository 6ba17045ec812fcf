/* What a body's accesses cost, where they are reported, and what is said about a wrong one. */
#include "tests/front/cudac/run.h"

#define LANE "int i = threadIdx.x;\n"

static const struct {
    const char *body, *figure;
    double value;
} costs[] = {
    /* 32 lanes of 16 bytes are one request of 16 sectors. */
    {LANE "((float4 *)out)[i] = v[i];", "global.load.requests", 1},
    {LANE "((float4 *)out)[i] = v[i];", "global.store.sectors", 16},
    /* A float3 is aligned to 4 bytes: three requests, each across all 12 sectors. */
    {LANE "((float3 *)out)[i] = ((float3 *)a)[i];", "global.load.sectors", 36},
    /* A double4 is aligned to 16 bytes: two requests, each with a sector per lane. */
    {LANE "((double4 *)out)[i] = ((double4 *)a)[i];", "global.load.sectors", 64},
    {LANE "out[i] = v[i].x + v[i].y + v[i].z + v[i].w;", "global.load.requests", 1},
    {LANE "out[i] = m[i / 2][0];", "global.load.sectors", 16},
    {LANE "out[i] = i < 8 && a[i * 8] > 1;", "global.load.sectors", 8},
    {LANE "out[i] = i < 8 ? a[i * 8] : 0;", "global.load.sectors", 8},
    {LANE "out[i] = sizeof(a[i] + 1);", "global.load.requests", 0},
    {LANE "volatile float *p = a; out[i] = p[i] + p[i];", "global.load.requests", 2},
    /* A column of s lies in one bank: 32 wavefronts to store it, and 1 to load a row. */
    {LANE "s[i][0] = i; __syncthreads(); out[i] = s[0][i];", "shared.wavefronts", 33},
    {LANE "out[i] = a[i] * dt + 1;", "flops.fp32", 64},
    {LANE "out[i] = a[i] * 0.3;", "flops.fp64", 32},
    {LANE "__shared__ double t[n + 1][2]; t[i][0] = i; __syncthreads(); out[i] = t[0][i & 1];",
     "resources.static_smem", 4096 + 1040},
};

START_TEST(accesses_cost_what_they_do_under_nvcc) {
    ck_assert_double_eq(figure(run_body(costs[_i].body), costs[_i].figure), costs[_i].value);
}

START_TEST(each_access_has_its_line_and_text) {
    const outcome *ran = run_body(LANE "float x = m[1][i  + 1];\nout[i] = x;");
    ck_assert_double_eq(figure(ran, "sites[0].line"), BODY_LINE + 1);
    ck_assert_str_eq(gm_result_text(ran->result, "sites[0].text"), "m[1][i + 1]");
    ck_assert_double_eq(figure(ran, "sites[1].line"), BODY_LINE + 2);
}

/* The @ marks the place that the error must name. */
static const struct {
    const char *body, *message, *hint;
} mistakes[] = {
    {"out[@threadidx.x] = 0;", "unknown name 'threadidx'", "'threadIdx'"},
    {"out[0] = @stride;", "unknown name 'stride'", "params"},
    {"@flaot x = 1;", "unknown type 'flaot'", "'float'"},
    {"@__syncthread();", "unknown function", "'__syncthreads'"},
    {"out[0] = @sqrtff(a[0]);", "unknown function", "'sqrtf'"},
    {"int i = 0@\nout[i] = 0;", "expected ';'", ""},
    {"if (n) @{\nout[0] = 0;", "never closed", ""},
    {"out[@dt] = 0;", "must be an integer", "(int)"},
    {"a[0]@[1] = 0;", "takes no subscript", "dimensions"},
    {"n @= 3;", "is constant", ""},
    {"out[0] = v[0]@.q;", "no member 'q'", "x, y, z, w"},
    {"v[0] = v[1] @+ v[2];", "cannot be applied to float4", ".x"},
    {"out[0] = dt @% 2;", "cannot be applied to float", "fmodf"},
    {"int *@p = a;", "cannot convert float * to int *", "cast"},
    {"int i; float @i;", "already declared", ""},
    {"__shared__ float t[@blockDim.x];", "must be a constant", "param"},
    {"__shared__ int @t = 0;", "initial value", "__syncthreads"},
    {"int t[2] = {1, 2, @3};", "too many values", ""},
    {"c[0] @= 1;", "constant memory", ""},
    {"@break;", "not in a loop", ""},
    {"@atomicAdd(out[0], 1);", "needs a pointer", "&a[i]"},
    {"@atomicMax(out, 1);", "no atomicMax of float", "atomicCAS"},
    {"out[0] = @fmaxf(1);", "takes 2 arguments, not 1", ""},
    {"out[0] = @__shfl_down(dt, 1);", "does not exist", "__shfl_down_sync"},
    {"@__global__ void k() {}", "without its signature", ".cu"},
    {"#if @n > 8\n#endif", "is a param", "plain if"},
    {"int i = 0;\n#@this is a comment", "unknown directive", "//"},
    {"out[0] = 1 @\xe2\x80\x93 2;", "means nothing in C", "pasted"},
    /* Found by running it. */
    {"out[0] = @m[0][threadIdx.x + 33];", "index 64 is out of range", ""},
    {"@atomicAdd(&m[threadIdx.x][0], 1);", "index 16 is out of range", ""},
    {"int t[4] = {}; out[0] = @t[4];", "index 4 is out of range", ""},
    {"out[n * 65536 @* 512] = 0;", "overflows an int", ""},
    {"out[8 @/ threadIdx.x] = 0;", "division by zero", ""},
    /* Beyond plain CUDA C. */
    {"@try {} catch (...) {}", "'try'", "nvcc"},
    {"auto f = [k @= 1](int x) { return x; };", "a lambda with", "nvcc"},
    {"@wmma::fragment<wmma::accumulator, 16, 16, 16, float> f;", "'wmma::fragment'", "nvcc"},
    {"auto g = @cg::this_thread_block();", "'cg::this_thread_block'", "nvcc"},
    {"out[0] = @lgammaf(dt);", "'lgammaf'", "nvcc"},
    {"float *p = @new float[4];", "'new'", "nvcc"},
    {"struct P { @virtual int get() { return 1; } };", "virtual functions", "nvcc"},
    {"int @twice(int x) { return 2 * x; }", "a function inside a kernel", "nvcc"},
};

START_TEST(a_mistake_gets_its_place_cause_and_remedy) {
    marked_text body = without_mark(mistakes[_i].body);
    const gm_error *error = &run_body(body.text)->error;
    assert_contains(error->message, mistakes[_i].message);
    assert_contains(error->hint, mistakes[_i].hint);
    ck_assert_int_eq(error->status, GM_INVALID);
    ck_assert_uint_eq(error->line, body.line + BODY_LINE - 1);
    ck_assert_uint_eq(error->column, body.column + 2);
}

static const struct {
    const char *start, *repeated, *end, *message;
} excesses[] = {
    {"out[0] = ", "(", "1;", "nested more than"},
    {"out[0] = ", "- ", "1;", "nested more than"},
    {"out[0] = ", "1 + (", "1;", "nested more than"},
    {"out[0] = ", "n ? ", "1;", "nested more than"},
    {"", "{", "", "nested more than"},
    {"", "if (n) ", ";", "nested more than"},
    {"int t[1] = ", "{", "", "nested more than"},
    {"int ", "*", "p;", "nested more than"},
    {"int t", "[1]", ";", "nested more than"},
    {"", "struct { ", "", "never closed"},
    {"", "decltype(", "", "nested more than"},
    {"", "{ float t[9999] = {}; }", "", "once its calls are inlined"},
};

START_TEST(nesting_and_size_are_bounded) {
    gm_text body = {test_task()};
    gm_print(&body, "%s", excesses[_i].start);
    for (int i = 0; i < 20000; i++)
        gm_print(&body, "%s", excesses[_i].repeated);
    gm_print(&body, "%s", excesses[_i].end);
    assert_contains(run_body(gm_text_string(&body))->error.message, excesses[_i].message);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, accesses_cost_what_they_do_under_nvcc, 0, GM_COUNT(costs));
    tcase_add_test(tests, each_access_has_its_line_and_text);
    tcase_add_loop_test(tests, a_mistake_gets_its_place_cause_and_remedy, 0, GM_COUNT(mistakes));
    tcase_add_loop_test(tests, nesting_and_size_are_bounded, 0, GM_COUNT(excesses));
}
