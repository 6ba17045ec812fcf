/* What the host code does not fix is asked for, and never guessed. */
#include "tests/input/kernel/from_source/sources.h"

static const char launcher[] =
    COPY_KERNEL "void run(float *x, float *y, int count, int verbose) {\n"
                "copy<<<(count + 255) / 256, 256>>>(y, x, count); }";

static const json_t *error_of(run done) {
    ck_assert_msg(done.status == 2 && done.json, "status %d: %.1500s", done.status, done.out);
    return gm_get(done.json, "error");
}

START_TEST(only_the_open_scalars_are_named) {
    const char *path = write_file("it's $(a) file.cu", launcher);
    const json_t *error = error_of(GPUMODEL("analyze", path, "--json", "--compiler=builtin"));
    const char *hint = gm_get_text(error, "hint");
    assert_number(error, "line", 3);
    ck_assert_str_eq(strstr(hint, "builtin"), "builtin --set count=NUMBER");
    assert_number(answer_of(run_filled_in(hint)), "launch.grid[0]", 4);
}
END_TEST

START_TEST(flags_make_a_scalar_needless) {
    const json_t *result = answer_of(ANALYZE(launcher, "--json", "--grid=2", "--arg=n=500"));
    assert_number(result, "launch.block[0]", 256);
}
END_TEST

static const struct unknown {
    const char *text, *message, *flags;
} unknowns[] = {
    {COPY_KERNEL MAIN_WITH_BUFFERS "copy<<<choose() * 2, 32>>>(b, a, n); }",
     "the grid is unknown, as it depends on", "builtin --grid BLOCKS"},
    {COPY_KERNEL MAIN_WITH_BUFFERS "copy<<<1, 32>>>(b, a + shift(), 32); }",
     "the argument 'in' is unknown", "builtin --arg in=f32:COUNT"},
    {"template <class T, int N> __global__ void zero(T *v) { v[threadIdx.x] = N; }\n"
     "void run(torch::Tensor x) { AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), \"zero\", [&] {\n"
     "zero<scalar_t, 2><<<1, 32>>>(x.data_ptr<scalar_t>()); }); }",
     "a tensor's type", "builtin --kernel 'zero<float, 2>'"},
    {"__constant__ int stride;\n__global__ void zero(float *v) { v[threadIdx.x * stride] = 0; }\n"
     "void run(float *v, int *s) { cudaMemcpyToSymbol(stride, s, 4); zero<<<1, 32>>>(v); }",
     "the variable 'stride' is unknown", "builtin --symbol stride=VALUE"},
    {COPY_KERNEL "copy<<<(n + 255) / 256, 256>>>(d_out, d_in, n);", "the file leaves n open",
     "builtin --set n=NUMBER"},
    {"#include \"absent.h\"\n" COPY_KERNEL MAIN_WITH_BUFFERS
     "prepare(n); copy<<<1, 32>>>(b, a, n); }",
     "The header \"absent.h\" was not found", "builtin --set n=NUMBER"},
    {COPY_KERNEL MAIN_WITH_BUFFERS "copy<<<n / 8192, 32>>>(b, a, n); }",
     "the grid of this launch comes to 0", NULL},
    {COPY_KERNEL MAIN_WITH_BUFFERS "if (n < 5) copy<<<1, 32>>>(b, a, n); }",
     "No path was found to the launch on line 3.", NULL},
    {"__global__ void idle() {}\n" COPY_KERNEL MAIN_WITH_BUFFERS "if (n < 5) idle<<<1, 32>>>(); }",
     "No path was found to the launch on line 4.", NULL},
};

START_TEST(unknown_part_asks_for_its_flag) {
    const json_t *error = error_of(ANALYZE(unknowns[_i].text, "--json"));
    assert_contains(gm_get_text(error, "message"), unknowns[_i].message);
    if (unknowns[_i].flags)
        ck_assert_pstr_eq(strstr(gm_get_text(error, "hint"), "builtin"), unknowns[_i].flags);
}
END_TEST

START_TEST(setting_of_nothing_is_refused) {
    const json_t *error = error_of(ANALYZE(launcher, "--json", "--set=cuont=5"));
    assert_text(error, "message", "nothing uses 'cuont'");
    assert_text(error, "hint", "did you mean 'count'?");
    error = error_of(ANALYZE(launcher, "--json", "--set=n=5"));
    assert_contains(gm_get_text(error, "hint"), "--arg n=VALUE; the file leaves open count");
    error = error_of(ANALYZE("#define N 64\n" COPY_KERNEL MAIN_WITH_BUFFERS
                             "copy<<<1, N>>>(b, a, n); }",
                             "--json", "--set=N=32"));
    assert_contains(gm_get_text(error, "hint"), "-D N=VALUE");
}
END_TEST

START_TEST(command_to_fill_in_keeps_the_device) {
    const char *text = COPY_KERNEL "void run(float *v, int n) { copy<<<n, 32>>>(v, v, 32); }";
    const char *hint = gm_get_text(error_of(ANALYZE(text, "--json", "--device=t4")), "hint");
    assert_text(answer_of(run_filled_in(hint)), "device", "t4");
}
END_TEST

START_TEST(fault_names_the_launch) {
    const char *text = COPY_KERNEL MAIN_WITH_BUFFERS "copy<<<n, 32>>>(b, a, 2 * n); }";
    const json_t *error = error_of(ANALYZE(text, "--json"));
    assert_contains(gm_get_text(error, "message"), "out of range");
    assert_contains(gm_get_text(error, "hint"), "the launch is that of line 3");
    assert_contains(gm_get_text(error, "hint"), "--arg n=8192");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, only_the_open_scalars_are_named);
    tcase_add_test(tests, flags_make_a_scalar_needless);
    tcase_add_loop_test(tests, unknown_part_asks_for_its_flag, 0, GM_COUNT(unknowns));
    tcase_add_test(tests, setting_of_nothing_is_refused);
    tcase_add_test(tests, command_to_fill_in_keeps_the_device);
    tcase_add_test(tests, fault_names_the_launch);
}
