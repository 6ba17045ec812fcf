/* #include, and what real headers ask of a preprocessor. */
#include "tests/front/cudac/run.h"

#include <sys/stat.h>
#include <unistd.h>

#define KERNEL "__global__ void k(int *ids) { ids[threadIdx.x * STRIDE] = 0; }\n"

static void free_result(void *result) {
    gm_result_free(result);
}

static const outcome *run_source(const char *text) {
    outcome *ran = GM_NEW(test_task(), outcome, 1);
    gm_kernel_options options = {.size = sizeof options,
                                 .compiler = "builtin",
                                 .include_folders = (const char *[]){temporary_path("inc"), NULL}};
    gm_launch_options launch = {.size = sizeof launch,
                                .grid = "1",
                                .block = "32",
                                .args = (const char *const[]){"i32:1024", NULL}};
    gm_analyze_options analysis = {.size = sizeof analysis, .no_advice = 1};
    gm_kernel *kernel;
    gm_result *result = NULL;
    if (gm_kernel_load(write_file("k.cu", text), &options, &kernel, &ran->error) == GM_OK)
        gm_analyze(kernel, device_named("h100-sxm"), &launch, &analysis, &result, &ran->error);
    gm_kernel_free(kernel);
    gm_defer(test_task(), free_result, result);
    ran->result = result;
    return ran;
}

/* A warp that stores ints `stride` apart touches 4 sectors for each step of it, up to 8. */
static void assert_stride(const char *text, int stride) {
    ck_assert_double_eq(figure(run_source(text), "global.store.sectors"), 4 * stride);
}

static void write_in_folder(const char *name, const char *text) {
    mkdir(temporary_path("inc"), 0700);
    write_file(gm_format(test_task(), "inc/%s", name), text);
}

START_TEST(a_header_is_found_beside_its_includer_and_then_in_the_folders) {
    write_file("stride.h", "#define STRIDE 2\n");
    write_in_folder("stride.h", "#define STRIDE 3\n");
    write_in_folder("outer.h", "#include \"stride.h\"\n");
    assert_stride("#include \"stride.h\"\n" KERNEL, 2);
    assert_stride("#include <stride.h>\n" KERNEL, 3);
    assert_stride("#include \"outer.h\"\n" KERNEL, 3);
    assert_stride("#include \"inc\\stride.h\"\n" KERNEL, 3);
}

START_TEST(a_name_may_be_computed_or_tested) {
    write_file("five.h", "#define STRIDE 5\n");
    assert_stride("#define TEXT(x) #x\n#define NAME(x) TEXT(x.h)\n#include NAME(five)\n" KERNEL, 5);
    assert_stride("#if defined(__has_include) && __has_include(\"five.h\") && "
                  "__has_include(<cuda_fp16.h>) && !__has_include(<no/such.h>)\n"
                  "#include \"five.h\"\n#endif\n" KERNEL,
                  5);
}

START_TEST(a_guarded_header_is_read_once_by_any_path) {
    static const char *const guards[][2] = {{"#pragma once", ""},
                                            {"#ifndef A_H\n#define A_H", "#endif"}};
    for (size_t i = 0; i < GM_COUNT(guards); i++) {
        write_in_folder("a.h", gm_format(test_task(),
                                         "%s\n#include \"a.h\"\n#ifdef STRIDE\n#error twice\n"
                                         "#endif\n#define STRIDE 2\n%s\n",
                                         guards[i][0], guards[i][1]));
        assert_stride("#include <a.h>\n#include \"inc/../inc/a.h\"\n" KERNEL, 2);
    }
}

START_TEST(a_header_without_a_guard_is_read_each_time) {
    write_file("one.h", "+ 1\n");
    assert_stride("const int STRIDE = 1\n#include \"one.h\"\n#include \"one.h\"\n;" KERNEL, 3);
}

START_TEST(a_mistake_in_a_header_names_it) {
    write_file("bad.h", "\n__device__ int f() { return nothing; }\n");
    const outcome *ran = run_source("#include \"bad.h\"\n#define STRIDE f()\n" KERNEL);
    assert_contains(ran->error.file, "bad.h");
    ck_assert_uint_eq(ran->error.line, 2);
    write_file("open.h", "#if 1\n");
    ran = run_source("#include \"open.h\"\n#endif\n");
    assert_contains(ran->error.file, "open.h");
    assert_contains(ran->error.message, "no #endif");
}

START_TEST(only_a_header_of_the_users_is_missed) {
    const char *standard = "#include \"assert.h\"\n#include \"cuda_runtime.h\"\n#include <vector>\n"
                           "#include \"thrust/sort.h\"\n";
    const outcome *ran = run_source(gm_format(test_task(), "%s%s", standard, KERNEL));
    ck_assert_str_eq(ran->error.message, "unknown name 'STRIDE'");
    ran = run_source(gm_format(test_task(), "%s#include <tiles.h>\n%s", standard, KERNEL));
    assert_contains(ran->error.message, "<tiles.h>");
    ran = run_source("#include <a.h>\n#include <b.h>\n#include <a.h>\n#include \"c.h\"\n" KERNEL);
    assert_contains(ran->error.message, "<a.h> (and <b.h>, \"c.h\") was not found");
    ran = run_source("#include \"tiles.h\"\n#ifndef STRIDE\n#error no stride\n#endif\n" KERNEL);
    assert_contains(ran->error.hint, "\"tiles.h\" was not found, and may define STRIDE");
}

START_TEST(an_if_that_a_missing_header_might_decide_is_named) {
    const outcome *ran = run_source("#include \"tiles.h\"\n#if WIDE\n#define STRIDE 2\n#else\n"
                                    "#define STRIDE 1\n#endif\n" KERNEL);
    ck_assert_double_eq(figure(ran, "global.store.sectors"), 4);
    gm_text all = {test_task()};
    for (size_t i = 0; i < gm_result_count(ran->result, "assumptions"); i++)
        gm_print(&all, "%s",
                 gm_result_text(ran->result, gm_format(test_task(), "assumptions[%zu]", i)));
    assert_contains(gm_text_string(&all), "a missing header may define them: WIDE.");
}

START_TEST(a_cycle_is_refused) {
    write_file("a.h", "#include \"b.h\"\n#include \"b.h\"\n");
    write_file("b.h", "\n#include \"a.h\"\n");
    const outcome *ran = run_source("#include \"a.h\"\n" KERNEL);
    assert_contains(ran->error.message, "cycle");
    assert_contains(ran->error.file, ".h");
    assert_contains(run_source("#include \"k.cu\"\n")->error.message, "cycle");
}

START_TEST(headers_that_double_at_each_level_are_refused) {
    for (int i = 0; i < 40; i++)
        write_file(gm_format(test_task(), "%d.h", i),
                   gm_format(test_task(), "#include \"%d.h\"\n#include \"%d.h\"\n", i + 1, i + 1));
    write_file("40.h", "int a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v;\n");
    assert_contains(run_source("#include \"0.h\"\n")->error.message, "included so often");
}

START_TEST(an_oversized_header_is_refused_at_its_include) {
    ck_assert_int_eq(truncate(write_file("big.h", ""), 17 << 20), 0);
    const outcome *ran = run_source("\n#include \"big.h\"\n");
    assert_contains(ran->error.message, "larger than");
    ck_assert_uint_eq(ran->error.line, 2);
}

START_TEST(real_headers_pass_unharmed) {
    write_file("real.h",
               "const char *a = u8R\"x(\n#error \")x\", *b = LR\"(/*)\";\n"
               "#if !defined(__GNUC__) && !defined(_MSC_VER)\n#error what's this?\n#endif\n"
               "#define SUM(a, ...) (a __VA_OPT__(+ (__VA_ARGS__)))\n"
               "#define STRIDE SUM(SUM(1), __LINE__) + __COUNTER__ * threadIdx.x\n");
    assert_stride("#include \"real.h\"\n\n" KERNEL, 4);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_header_is_found_beside_its_includer_and_then_in_the_folders);
    tcase_add_test(tests, a_name_may_be_computed_or_tested);
    tcase_add_test(tests, a_guarded_header_is_read_once_by_any_path);
    tcase_add_test(tests, a_header_without_a_guard_is_read_each_time);
    tcase_add_test(tests, a_mistake_in_a_header_names_it);
    tcase_add_test(tests, only_a_header_of_the_users_is_missed);
    tcase_add_test(tests, an_if_that_a_missing_header_might_decide_is_named);
    tcase_add_test(tests, a_cycle_is_refused);
    tcase_add_test(tests, headers_that_double_at_each_level_are_refused);
    tcase_add_test(tests, an_oversized_header_is_refused_at_its_include);
    tcase_add_test(tests, real_headers_pass_unharmed);
}
