/* How reports name kernels, and the calls that inlined a site. */
#include "src/view/names.h"
#include "tests/support/kernels.h"

enum { COLUMNS = 30 };

static const struct abbreviation {
    const char *names[3], *shown[3];
} abbreviations[] = {
    {{"ns::sgemm<128, cute::Int<8>>"}, {"ns::sgemm<128, cute::Int<8>>"}},
    {{"scan<cutlass::half_t, std::plus<void>>"}, {"scan<half_t, plus<void>>"}},
    {{"gemm<Shape<128, 128, 32>, Layout<64, 64>>"}, {"gemm<Shape<...>, Layout<...>>"}},
    {{"attention<1024, 2048, 4096, 8192, true>"}, {"attention<1024, 2048, ...>"}},
    {{"attention<1024, 2048, 4096, 8192, true>", "attention<1024, 2048, 4096, 8192, false>"},
     {"attention<..., true>", "attention<..., false>"}},
    {{"softmax_autoregressive_backward_kernel<32>"}, {"softmax_autoregressive_...<32>"}},
    {{"a_name_that_is_far_too_long_to_show_1", "a_name_that_is_far_too_long_to_show_2"},
     {"a_name_tha...oo_long_to_show_1", "a_name_tha...oo_long_to_show_2"}},
    {{"gemm<Shape<128, 128, 32>, Layout<64, 64>, 1>",
      "gemm<Shape<128, 128, 64>, Layout<64, 32>, 1>",
      "gemm<Shape<128, 128, 32>, Layout<64, 64>, 1>"},
     {"gemm<Shape<...>, ...>(1)", "gemm<Shape<...>, ...>(2)", "gemm<Shape<...>, ...>(1)"}},
};

static const char *without_styles(const char *text) {
    gm_text plain = {test_task()};
    for (; *text; text++)
        if ((unsigned char)*text < GM_STYLE_MARK)
            gm_write(&plain, text, 1);
    return gm_text_string(&plain);
}

START_TEST(long_names_are_shortened_and_stay_apart) {
    const struct abbreviation *row = &abbreviations[_i];
    size_t count = 1 + (row->names[1] != NULL) + (row->names[2] != NULL);
    const char **shown =
        gm_abbreviate_names(&(gm_page){.task = test_task()}, row->names, count, COLUMNS);
    for (size_t i = 0; i < count; i++)
        ck_assert_str_eq(without_styles(shown[i]), row->shown[i]);
}
END_TEST

START_TEST(inlined_site_names_its_calls) {
    const char *path =
        write_file("calls.cu", "__device__ float get(float *v, int i) { return v[i]; }\n"
                               "__device__ float far(float *v) {\n"
                               "    return get(v, threadIdx.x * 8 + 64); }\n"
                               "__global__ void sum(float *v, float *out) {\n"
                               "    float near = get(v, threadIdx.x);\n"
                               "    out[threadIdx.x] = near + far(v); }\n");
    const char *page = temporary_path("page.html");
    const char *words[] = {gpumodel_path, "analyze",    path,           "--compiler=builtin",
                           "--grid=1",    "--block=32", "--arg=buffer", "--arg=buffer",
                           "--html",      page,         "--json",       NULL};
    const json_t *sites = gm_get(answer_of(run_program(words)), "sites");
    ck_assert_double_eq(gm_get_number(sites, "[0].sectors"), 32);
    ck_assert_double_eq(gm_get_number(sites, "[0].called_from[0].line"), 3);
    ck_assert_double_eq(gm_get_number(sites, "[0].called_from[1].line"), 6);
    ck_assert_double_eq(gm_get_number(sites, "[1].sectors"), 4);
    ck_assert_double_eq(gm_get_number(sites, "[1].called_from[0].line"), 5);
    ck_assert_uint_eq(gm_get_count(sites, "[2].called_from"), 0);
    assert_contains(read_file(page), "called from line 3, from line 6");
    words[GM_COUNT(words) - 2] = NULL;
    assert_contains(run_program(words).out, "called from line 5\n");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, long_names_are_shortened_and_stay_apart, 0, GM_COUNT(abbreviations));
    tcase_add_test(tests, inlined_site_names_its_calls);
}
