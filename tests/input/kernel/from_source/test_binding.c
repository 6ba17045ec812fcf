/* A launch from the host code is the one that flags would give. Each is worked out by hand. */
#include "tests/input/kernel/from_source/sources.h"

static const char simple[] = COPY_KERNEL MAIN_WITH_BUFFERS "copy<<<n / 128, 128>>>(b, a, n); }\n";

static const struct lowered {
    const char *text, *flags;
} lowered[] = {
    {simple,
     "--kernel copy --grid 32 --block 128 --arg out=f32:4096 --arg in=f32:4096 --arg n=4096"},
    {COPY_KERNEL MAIN_WITH_BUFFERS "copy<<<dim3(8, 2), dim3(32, 1, 2)>>>(a, a + 1, n - 1); }",
     "--kernel copy --grid 8,2 --block 32,1,2 --buffer a=f32:4096 --arg out=a --arg in=a+1 --arg "
     "n=4095"},
    {COPY_KERNEL MAIN_WITH_BUFFERS "cudaMemset(a, 0, n * 4); copy<<<1, 32>>>(b, a, 32); }",
     "--kernel copy --grid 1 --block 32 --arg out=f32:4096 --arg in=f32:4096:zero --arg n=32"},
    {COPY_KERNEL "int main() { float *buffer; cudaMalloc(&buffer, 512);\n"
                 "copy<<<1, 32>>>(buffer, buffer + 64, 32); }",
     "--kernel copy --grid 1 --block 32 --buffer buffer_2=f32:128 --arg out=buffer_2 --arg "
     "in=buffer_2+64 --arg n=32"},
    {COPY_KERNEL "void run(float *x, float *y) { copy<<<1, 32>>>(y + 2, x, 32); }",
     "--kernel copy --grid 1 --block 32 --buffer y=buffer --arg 'out=(char*)y+8' --arg in=buffer "
     "--arg n=32"},
    {"template <typename T, int N> __global__ void fill(T *v, T x = 0.1) { v[threadIdx.x * N] = x; "
     "}\n"
     "int main() { double *v; cudaMalloc(&v, 512); fill<double, 2><<<1, 32>>>(v); }",
     "--kernel 'fill<double, 2>' --grid 1 --block 32 --arg v=f64:64 --arg x=0.1"},
    {"__global__ void flip(int *v, int *spare) { extern __shared__ int s[];\n"
     "s[threadIdx.x] = v[threadIdx.x]; __syncthreads(); v[threadIdx.x] = s[63 - threadIdx.x]; }\n"
     "int main() { int *v; cudaMalloc(&v, 256); cudaMemset(v, 0xff, 256);\n"
     "flip<<<1, 64, 64 * sizeof(int)>>>(v, nullptr); }",
     "--kernel flip --grid 1 --block 64 --dynamic-smem 256 --arg v=i32:64:all=-1 --arg spare=null"},
    {"struct View { float *data; long long stride; };\n"
     "__global__ void zero(View v) { v.data[threadIdx.x * v.stride] = 0; }\n"
     "int main() { View v; cudaMalloc(&v.data, 512); v.stride = 4; zero<<<1, 32>>>(v); }",
     "--kernel zero --grid 1 --block 32 --arg 'v={f32:128,(i64)4}'"},
    {"__constant__ int stride, unused;\n"
     "__global__ void zero(float *v) { v[threadIdx.x * stride] = 0; }\n"
     "int main() { float *v; cudaMalloc(&v, 1024); int s = 8; cudaMemcpyToSymbol(stride, &s, 4);\n"
     "cudaMemcpyToSymbol(unused, &s, 4); zero<<<1, 32>>>(v); }",
     "--kernel zero --grid 1 --block 32 --symbol stride=i32:1:all=8 --arg v=f32:256"},
};

START_TEST(launch_is_that_of_its_flags) {
    const json_t *read = answer_of(ANALYZE(lowered[_i].text, "--json"));
    assert_text(read, "launch.from", "source");
    assert_text(read, "launch.flags", lowered[_i].flags);
    const json_t *given =
        answer_of(run_filled_in(gm_format(test_task(), "gpumodel analyze %s --compiler builtin %s",
                                          temporary_path("app.cu"), lowered[_i].flags)));
    assert_text(given, "launch.from", "flags");
    ck_assert(gm_same_at(read, given, "time") && gm_same_at(read, given, "sites"));
}
END_TEST

START_TEST(answer_shows_the_launch_and_its_line) {
    const char *text = ANALYZE(simple, NULL).out;
    assert_contains(text, "32 blocks of 128 threads");
    assert_contains(text, "app.cu:3, in main()");
    assert_contains(text, "out=f32:4096 in=f32:4096 n=4096");
}
END_TEST

START_TEST(host_memory_gives_a_floor) {
    const char *text = COPY_KERNEL "int main() { float *h, *d; cudaMallocHost(&h, 128);\n"
                                   "cudaMalloc(&d, 128); copy<<<1, 32>>>(d, h, 32); }";
    const json_t *result = answer_of(ANALYZE(text, "--json"));
    ck_assert(gm_get_flag(result, "time.lower_bound"));
    assert_text(result, "time.left_out[0].what", "a kernel's traffic to the host's memory");
}
END_TEST

START_TEST(flags_replace_any_part) {
    const json_t *result = answer_of(ANALYZE(simple, "--json", "--block=64", "--arg=n=100"));
    assert_number(result, "launch.grid[0]", 32);
    assert_number(result, "launch.block[0]", 64);
    assert_text(result, "launch.overridden[0]", "block");
    assert_text(result, "launch.overridden[1]", "n");
    assert_contains(gm_get_text(result, "assumptions[0]"), "The grid is the file's");
    assert_number(result, "sites[1].requests", 4); /* 100 threads lie in 4 warps */
    result = answer_of(ANALYZE(simple, "--json", "--arg=in=b", "--buffer=b=f32:8192"));
    assert_contains(gm_get_text(result, "launch.flags"),
                    "--buffer b=f32:8192 --arg in=b --arg out=b");
}
END_TEST

START_TEST(setting_changes_a_host_variable) {
    const json_t *result = answer_of(run_on("sweep", simple, WORDS("--json", "--set=n=256,1<<22")));
    assert_number(result, "runs[0].launch.grid[0]", 2);
    assert_number(result, "runs[1].launch.grid[0]", 32768);
}
END_TEST

START_TEST(whole_flags_leave_the_host_code_unread) {
    const char *text =
        COPY_KERNEL MAIN_WITH_BUFFERS "copy<<<1, 32>>>(b, a, 1); copy<<<2, 32>>>(a, a, 2); }";
    const json_t *result = answer_of(ANALYZE(text, "--json", "--grid=7", "--block=32",
                                             "--arg=buffer", "--arg=buffer", "--arg=9"));
    assert_text(result, "launch.from", "flags");
    ck_assert(!gm_get(result, "launches") && !gm_get(result, "launch.line"));
}
END_TEST

START_TEST(kernel_file_comes_before_the_source) {
    write_file("app.cu", simple);
    const char *part =
        write_file("part.yaml", "format: 1\nsource: app.cu\nparams: {n: 512}\nblock: 32");
    const char *whole = write_file(
        "whole.yaml", "format: 1\nsource: app.cu\ngrid: 1\nblock: 32\nargs: [buffer, buffer, 32]");
    const json_t *result = answer_of(GPUMODEL("analyze", part, "--json", "--compiler=builtin"));
    assert_text(result, "launch.from", "source");
    assert_number(result, "launch.grid[0]", 4);
    assert_number(result, "launch.block[0]", 32);
    assert_text(answer_of(GPUMODEL("analyze", whole, "--json", "--compiler=builtin")),
                "launch.from", "file");
}
END_TEST

START_TEST(default_argument_needs_no_launch) {
    const char *text =
        "#define STEP 4\n"
        "__global__ void zero(float *v, int by = STEP * 2) { v[threadIdx.x * by] = 0; }";
    const json_t *result =
        answer_of(ANALYZE(text, "--json", "--grid=1", "--block=32", "--arg=buffer"));
    assert_text(result, "launch.from", "flags");
    assert_number(result, "sites[0].sectors", 32); /* each lane is 32 bytes after the last */
}
END_TEST

START_TEST(condition_is_named) {
    const char *text = COPY_KERNEL MAIN_WITH_BUFFERS "if (wanted())\ncopy<<<1, 32>>>(b, a, 32); }";
    const json_t *result = answer_of(ANALYZE(text, "--json"));
    assert_contains(gm_get_text(result, "launch.condition.depends_on"), "wanted");
    assert_number(result, "launch.line", 4);
}
END_TEST

START_TEST(launch_tells_overloads_apart) {
    const char *text = "__global__ void set(double *v);\n"
                       "__global__ void set(float *v) { v[threadIdx.x] = 1; }\n"
                       "__global__ void set(double *v) { v[threadIdx.x] = 1; }\n"
                       "void run(float *v, double *w) { set<<<1, 32>>>(w); set<<<1, 32>>>(v); }";
    assert_number(answer_of(ANALYZE(text, "--json", "--pick=1")), "sites[0].bytes_per_lane", 8);
    assert_number(answer_of(ANALYZE(text, "--json", "--pick=2")), "sites[0].bytes_per_lane", 4);
}
END_TEST

START_TEST(nvcc_takes_the_same_launch) {
    require_tool("nvcc");
    const char *path = write_file(
        "app.cu",
        "template <int N> __global__ void zero(float *v, float x) { v[threadIdx.x * N] = x; }\n"
        "__global__ void set(float *v) { v[threadIdx.x] = 1; }\n\n\n\n"
        "__global__ void set(double *v) { v[threadIdx.x] = 1; }\n"
        "int main() { float *v; double *w; cudaMalloc(&v, 1024); cudaMalloc(&w, 256);\n"
        "zero<8><<<1, 32>>>(v, 2); set<<<1, 32>>>(w); }");
    const json_t *result = answer_of(GPUMODEL("analyze", path, "--json", "--kernel=zero"));
    assert_text(result, "reader", "nvcc");
    assert_text(result, "kernel", "zero<8>");
    assert_number(result, "sites[0].sectors", 32);
    result = answer_of(GPUMODEL("analyze", path, "--json", "--kernel=set"));
    assert_number(result, "sites[0].bytes_per_lane", 8);
}
END_TEST

START_TEST(replaced_memory_is_named) {
    const char *text =
        "__constant__ int step; __global__ void k(float *v) { v[step] = 1; }\n" MAIN_WITH_BUFFERS
        "cudaMemcpyToSymbol(step, &n, 4); k<<<1, 1>>>(a); }";
    const json_t *result =
        answer_of(ANALYZE(text, "--json", "--buffer=a=f32:8", "--symbol=step=7"));
    assert_text(result, "launch.overridden[0]", "a");
    assert_text(result, "launch.overridden[1]", "step");
}
END_TEST

START_TEST(directive_is_no_parameter) {
    const char *text = "__global__ void k(float *v\n#if 1\n, int last\n#endif\n) { v[last] = 1; }\n"
                       "void run(float *v) { k<<<1, 1>>>(v, 5); }";
    assert_text(answer_of(ANALYZE(text, "--json")), "launch.arguments[1]", "last=5");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, directive_is_no_parameter);
    tcase_add_test(tests, replaced_memory_is_named);
    tcase_add_loop_test(tests, launch_is_that_of_its_flags, 0, GM_COUNT(lowered));
    tcase_add_test(tests, answer_shows_the_launch_and_its_line);
    tcase_add_test(tests, host_memory_gives_a_floor);
    tcase_add_test(tests, flags_replace_any_part);
    tcase_add_test(tests, setting_changes_a_host_variable);
    tcase_add_test(tests, whole_flags_leave_the_host_code_unread);
    tcase_add_test(tests, kernel_file_comes_before_the_source);
    tcase_add_test(tests, default_argument_needs_no_launch);
    tcase_add_test(tests, condition_is_named);
    tcase_add_test(tests, launch_tells_overloads_apart);
    tcase_add_test(tests, nvcc_takes_the_same_launch);
}
