/* Runs a target over its seeds and its past findings, in any build and without libFuzzer. */
#include "tests/fuzz/fuzz.h"
#include "tests/support/support.h"

#include <glob.h>

static glob_t inputs;

START_TEST(an_input_breaks_no_promise) {
    gm_bytes input = gm_read_bytes(test_task(), inputs.gl_pathv[_i], GM_NOWHERE, GM_MAX_TEXT_BYTES);
    ck_assert_int_eq(LLVMFuzzerTestOneInput(input.bytes, input.size), 0);
}
END_TEST

void add_tests(TCase *tests) {
    /* With no match the pattern itself is the one input, so missing seeds fail the test. */
    glob("tests/fuzz/*/" TARGET "/*", GLOB_NOCHECK, NULL, &inputs);
    tcase_add_loop_test(tests, an_input_breaks_no_promise, 0, (int)inputs.gl_pathc);
}
