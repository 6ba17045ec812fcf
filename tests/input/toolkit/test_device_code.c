/* Files that do not compile whole. */
#include "src/input/toolkit/device_code.h"
#include "tests/support/kernels.h"

#include <stdlib.h>

static gm_device_code code_of(const char *text) {
    const char *marked = gm_format(test_task(), "# 1 \"a.cu\"\n%s\n", text);
    return gm_find_device_code(test_task(), gm_substring(test_task(), marked, strlen(marked)));
}

#define GLOBAL "__attribute__((global)) "
#define DEVICE "__attribute__((device)) "

/* All of a text but what is between @ and @ is kept. */
static const char *const files[] = {
    GLOBAL "void k(int n) {}\n@int threads = 256;@\n@k<<<1, threads>>>(n);@",
    "@for (int i = 0; i < 2; i++) {\n k<<<1, 1>>>();\n}@\n@else x();@\n@}@\n" GLOBAL "void k() {}",
    "@BIND(k)@\n@MODULE(name, m) {\n m.def(\"}\");\n}@\n" GLOBAL "void k() {}",
    "@BIND(f);@\nBOUNDS(256, 2)\n" GLOBAL "void k() {}",
    "@%%cuda@\nconst int N = 4;\n@```@\n" GLOBAL "void k() {}",
    "namespace a::b { extern \"C\" { " GLOBAL "void k() {} @Tensor k(Tensor x) { return x; }@ } }",
    "template <class T = int, int N = (1 > 2)> " GLOBAL "void k(T *p = 0) {}\n"
    "@template <class T = int> const char *run() { return R\"(})\"; }@",
    "struct __attribute__((aligned(8))) S final : B<decltype(0)> { void f() {} } *const s = 0;\n"
    "enum { A = 1 }; typedef void (*F)(int); using namespace std; constexpr int a{1}, b{2};",
    DEVICE "S::S() : a{1}, b{'}'} {}\n@bool operator==(S, S) { return 1'000; }@\n" DEVICE
           "bool operator<(S, S) { return 0; }",
    "int inner() { return 1; }\nint outer() { return inner(); }\n@int other() { return 2; "
    "}@\n" GLOBAL "void k() { outer(); }",
    GLOBAL "void k() {}\n@int main() { if (cut) {@",
    "# 1 \"/usr/include/stdio.h\"\nint puts(const char *);\n# 2 \"a.cu\"\n@int x;@"};

static const char *squeezed(const char *text) {
    gm_text kept = {test_task()};
    for (; *text; text++)
        gm_write(&kept, text, *text != ' ');
    return gm_text_string(&kept);
}

START_TEST(host_code_is_blanked_and_lines_stay) {
    gm_text given = {test_task()}, expected = {test_task()};
    bool is_dropped = false;
    for (const char *at = files[_i]; *at; at++) {
        is_dropped ^= *at == '@';
        gm_write(&given, at, *at != '@');
        gm_write(&expected, at, *at != '@' && (!is_dropped || *at == '\n'));
    }
    ck_assert_str_eq(squeezed(code_of(given.bytes).text),
                     squeezed(gm_format(test_task(), "#1\"a.cu\"\n%s\n", expected.bytes)));
}

START_TEST(no_overload_takes_the_place_of_a_broken_one) {
    gm_device_code code =
        code_of("const int n = argc;\n"
                "INLINE int f(int) { return 1; }\n" DEVICE "int f(long) { return 2; }\n" DEVICE
                "int g() { return f(0); }\n" GLOBAL "void caller() { g(); }\n" GLOBAL
                "void apart(int n) {}");
    ck_assert(gm_leave_out_errors(&code, "a.cu(1): error: first\na.cu(2): error: second\n"));
    ck_assert_str_eq(squeezed(code.text),
                     "#1\"a.cu\"\n\n\n\n\n\n__attribute__((global))voidapart(intn){}\n");
    ck_assert_str_eq(code.parts.items[4].error, "a.cu(2): error: second");
    ck_assert(!gm_leave_out_errors(&code, "/usr/include/a.h(6): error: elsewhere\n"));
}

START_TEST(only_undeclared_names_bring_in_a_header) {
    gm_device_code code =
        code_of("typedef short half;\n" GLOBAL "void k(half, uint8_t) {}\nfloat x = FLT_MAX;");
    gm_words headers = gm_headers_taken_for_granted(&code);
    ck_assert_uint_eq(headers.count, 1);
    ck_assert_str_eq(headers.items[0], "stdint.h");
}

static const char extension[] =
    "#include <torch/absent.h>\n"
    "__global__ void spread(uint32_t *p) {\n"
    "    p[threadIdx.x * 2] = 1;\n"
    "}\n"
    "__global__ void mistaken(const int *p) {\n"
    "    *p = 1;\n"
    "}\n"
    "void spread(torch::Tensor x) { spread<<<1, 32>>>(x.data_ptr<uint32_t>()); }\n"
    "template <class T, int N> __global__ void wide(int *p) { p[threadIdx.x * N] = sizeof(T); }\n"
    "void launch(int *p) {\n"
    "    struct local {};\n"
    "    wide<int, 4><<<1, 32>>>(p);\n"
    "    wide<local, 1><<<1, 32>>>(p);\n"
    "}\n"
    "__global__ void halves(at::Half *p) {}\n"
    "PYBIND11_MODULE(name, m) { m.def(\"spread\", &spread); }\n";

START_TEST(an_extension_keeps_the_code_and_the_errors_of_nvcc) {
    require_tool("nvcc");
    ck_assert_int_eq(setenv("GPUMODEL_CACHE", temporary_path("cache"), 1), 0);
    const char *path = write_file("extension.cu", extension);
#define ANALYZE(kernel)                                                                            \
    GPUMODEL("analyze", path, "--kernel", kernel, "--grid=1", "--block=32", "--arg=u32:64",        \
             "--json")
    run done = ANALYZE("spread");
    const json_t *result = answer_of(done);
    ck_assert_str_eq(gm_get_text(result, "reader"), "nvcc");
    ck_assert_str_eq(gm_get_text(result, "compiled"), "device_code");
    assert_contains(done.out, "nvcc did not find torch/absent.h");
    assert_within(gm_get_number(result, "sites[0].line"), 3, 0);
    assert_within(gm_get_number(result, "global.store.sectors"), 8, 0);
    done = ANALYZE("mistaken");
    ck_assert_int_eq(done.status, 2);
    assert_contains(done.err, "extension.cu:6: error: nvcc: expression must be a modifiable");
    ck_assert(!strstr(done.err, "PyTorch"));
    assert_contains(ANALYZE("halves").err, "-I for each of torch/include");
    assert_contains(
        GPUMODEL("analyze", path, "--kernel=halves", "--compiler=builtin", "--grid=1", "--block=1")
            .err,
        "-I for each of torch/include");
    result = answer_of(GPUMODEL("analyze", path, "--kernel=wide<int, 4>", "--json"));
    assert_within(gm_get_number(result, "global.store.sectors"), 16, 0);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, host_code_is_blanked_and_lines_stay, 0, GM_COUNT(files));
    tcase_add_test(tests, no_overload_takes_the_place_of_a_broken_one);
    tcase_add_test(tests, only_undeclared_names_bring_in_a_header);
    tcase_add_test(tests, an_extension_keeps_the_code_and_the_errors_of_nvcc);
}
