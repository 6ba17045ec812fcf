/* Large inputs are answered, and those past a limit are refused in words that name it. How fast is
 * for bench_limits.c. */
#include "tests/robustness/shapes.h"
#include "tests/support/support.h"

#include <stdlib.h>

static run run_shape(const shape *chosen, size_t size) {
    setenv("PATH", "/none", 1); /* ptxas would take minutes */
    setenv("CUDA_HOME", "/none", 1);
    return run_program(write_shape(test_task(), chosen, size, temporary_path(".")));
}

START_TEST(a_shape_is_answered_up_to_its_limit) {
    const shape *chosen = &shapes[_i];
    if (chosen->usual) {
        run done = run_shape(chosen, chosen->usual);
        ck_assert_msg(done.status == 0, "%s: %.500s", chosen->name, done.err);
    }
    if (chosen->excessive) {
        run done = run_shape(chosen, chosen->excessive);
        ck_assert_msg(done.status == 2 && strstr(done.err, chosen->refusal), "%s: %.500s",
                      chosen->name, done.err);
    }
}
END_TEST

static run describe_chain(int files) {
    const char *path = write_file("0.yaml", "format: 1\ndevice: d\nextends: h100-sxm\n");
    for (int i = 1; i < files; i++)
        path =
            write_file(gm_format(test_task(), "%d.yaml", i),
                       gm_format(test_task(), "format: 1\ndevice: d\nextends: %d.yaml\n", i - 1));
    return GPUMODEL("devices", path);
}

START_TEST(a_chain_of_extends_is_bounded) {
    ck_assert_int_eq(describe_chain(25).status, 0);
    assert_contains(describe_chain(100).err, "32");
}
END_TEST

START_TEST(a_file_without_an_end_is_refused) {
    static const char *const commands[] = {"analyze", "inspect", "pipeline"};
    run done = GPUMODEL(commands[_i], "/dev/zero");
    ck_assert_int_eq(done.status, 2);
    assert_contains(done.err, "larger than the limit");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_shape_is_answered_up_to_its_limit, 0, shape_count);
    tcase_add_test(tests, a_chain_of_extends_is_bounded);
    tcase_add_loop_test(tests, a_file_without_an_end_is_refused, 0, 3);
}
