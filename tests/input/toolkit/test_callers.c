/* The calls that led to inlined PTX, as nvcc and LLVM write them. */
#include "tests/front/ptx/kernels.h"

#define FILES ".file 1 \"a.cu\" .file 2 \"/usr/include/library.h\""
#define INLINED_AT ", function_name $s, inlined_at "

/* The line of a fence, then those of its callers. */
static const char *lines_of(const gm_program *program, size_t fence) {
    gm_text lines = {test_task()};
    for (const gm_place *at = &nth_inst(program, GM_OP_FENCE, fence)->place; at; at = at->caller)
        gm_print(&lines, "%s%u", lines.length ? " " : "", at->line);
    return lines.bytes;
}

START_TEST(each_use_of_a_function_has_its_own_callers) {
    const gm_program *program = program_of(
        FILES,
        ".loc 1 20 1\n.loc 1 10 1" INLINED_AT "1 20 1\n.loc 1 2 1" INLINED_AT "1 10 1\n"
        "membar.gl;\n"
        ".loc 1 21 1\n.loc 1 10 1" INLINED_AT "1 21 1\n.loc 2 99 1" INLINED_AT "1 10 1\n"
        "membar.gl;\n"
        ".loc 1 22 1\nmembar.gl;\n"
        ".loc 1 2 1 // a.cu:2:1 @[ library.h:9:1 @[ a.cu:11:1 @[ a.cu:23:1 ] ] ]\nmembar.gl;");
    ck_assert_str_eq(lines_of(program, 0), "2 10 20");
    ck_assert_str_eq(lines_of(program, 1), "10 21");
    ck_assert_str_eq(lines_of(program, 2), "22");
    ck_assert_str_eq(lines_of(program, 3), "2 11 23");
}

START_TEST(a_chain_of_calls_is_bounded) {
    gm_text body = {test_task()};
    for (int i = 0; i < 100; i++)
        gm_print(&body, ".loc 1 7 1" INLINED_AT "1 7 1\n");
    gm_print(&body, "membar.gl;");
    ck_assert_uint_le(strlen(lines_of(program_of(FILES, body.bytes), 0)), 17 * strlen("7 "));
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, each_use_of_a_function_has_its_own_callers);
    tcase_add_test(tests, a_chain_of_calls_is_bounded);
}
