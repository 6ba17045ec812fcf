/* The estimate of registers, against what `nvcc -arch=sm_90 -Xptxas -v` of CUDA 13.0 says. */
#include "tests/support/kernels.h"

static const json_t *analysis_of(const char *kernel) {
    return answer_of(GPUMODEL("analyze", "tests/model/compile/unrolled.cu", "--compiler=builtin",
                              "--kernel", kernel, "--grid=1", "--block=32", "--arg=buffer",
                              "--arg=buffer", "--arg=64", "--no-advice", "--json"));
}

static const struct {
    const char *kernel;
    double registers;
} assembled[] = {
    {"filter", 38}, {"far_rows", 123}, {"scale", 32}, {"dots", 32}, {"normalise", 128}};

START_TEST(unrolled_code_gets_about_the_registers_of_ptxas) {
    const json_t *answer = analysis_of(assembled[_i].kernel);
    assert_within(gm_get_number(answer, "resources.registers"), assembled[_i].registers, 0.3);
    ck_assert_double_eq(gm_get_number(answer, "local.store.sectors"), 0);
}

/* 24 rows of 15 loads, as in the SASS, and the one store. */
START_TEST(a_load_is_reused_however_far_away) {
    ck_assert_double_eq(gm_get_number(analysis_of("far_rows"), "shared.wavefronts"), 24 * 15 + 1);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, unrolled_code_gets_about_the_registers_of_ptxas, 0,
                        GM_COUNT(assembled));
    tcase_add_test(tests, a_load_is_reused_however_far_away);
}
