/* `measure`, as far as it goes with no GPU. */
#include "tests/commands/card/cards.h"

#define TRANSPOSE "tests/reference/sketches/transpose.yaml"
#define TRANSPOSE_RECORDING "tests/commands/card/recordings/h100-sxm/transpose.json"

START_TEST(recorded_sketches_agree_with_nsight_compute) {
    check_reference_sketch(_i, true);
}

START_TEST(the_model_stands_beside_the_hardware) {
    run done = GPUMODEL("measure", TRANSPOSE, "--replay", TRANSPOSE_RECORDING);
    assert_status(done, 0);
    assert_contains(done.out, "transpose takes 3");
    assert_contains(done.out, "The model says");
    done = GPUMODEL("measure", TRANSPOSE, "--json", "--replay", TRANSPOSE_RECORDING);
    const json_t *row = find_item(done.json, "comparisons", "metric", "global.load.sectors");
    ck_assert_double_eq(gm_get_number(row, "predicted"), 8192.0 * 8192 / 8);
    ck_assert_double_eq(gm_get_number(row, "measured"), 8192.0 * 8192 / 8);
    ck_assert_double_eq(gm_get_number(done.json, "time.us"),
                        gm_get_number(GPUMODEL("analyze", TRANSPOSE, "--json").json, "time.us"));
}

START_TEST(time_and_occupancy_need_no_counters_and_no_model) {
    run done = GPUMODEL("measure", TRANSPOSE, "--json", "--no-counters", "--no-model", "--replay",
                        TRANSPOSE_RECORDING);
    assert_status(done, 0);
    assert_within(gm_get_number(done.json, "measured.time.us"), 332.61, 0.03);
    ck_assert_double_eq(gm_get_number(done.json, "measured.occupancy.percent"), 100);
    ck_assert(json_is_null(gm_get(done.json, "measured.global.load.sectors")));
    ck_assert_ptr_null(gm_get(done.json, "time"));
}

START_TEST(a_recording_answers_only_for_its_launch) {
    const char *const changes[][3] = {{TRANSPOSE, "--set", "n=4096"},
                                      {TRANSPOSE, "--cache", "warm"},
                                      {edited(TRANSPOSE, "k < 4", "k < 3")}};
    run done = GPUMODEL("measure", "--replay", TRANSPOSE_RECORDING, changes[_i][0], changes[_i][1],
                        changes[_i][2]);
    assert_status(done, 2);
    assert_contains(done.err, "the recording does not have this launch");
}

START_TEST(an_access_out_of_range_is_found_with_or_without_a_gpu) {
    const char *path = edited(TRANSPOSE, "in[top + row]", "in[top + row + 1]");
    run done = GPUMODEL("measure", path);
    assert_status(done, 2);
    assert_contains(done.err, "edited.yaml:");
    assert_contains(done.err, "'in'");
}

START_TEST(a_launch_that_cannot_be_is_not_run) {
    run done =
        GPUMODEL("measure", TRANSPOSE, "--dynamic-smem", "300KiB", "--replay", TRANSPOSE_RECORDING);
    assert_status(done, 1);
    assert_contains(done.out, "transpose cannot launch on h100-sxm");
}

START_TEST(a_buffer_needs_a_size) {
    run done = GPUMODEL("measure", "tests/reference/triton_add.ptx", "--grid", "1", "--regs", "32",
                        "--arg=buffer", "--arg=f32:1024", "--arg=f32:1024", "--arg=1024", "--arg=0",
                        "--arg=0");
    assert_status(done, 2);
    assert_contains(done.err, "needs a size to run on a GPU");
}

START_TEST(the_emitted_source_is_the_same_kernel) {
    run done = GPUMODEL("measure", TRANSPOSE, "--emit", "--set", "n=1024");
    assert_status(done, 0);
    const json_t *emitted =
        GPUMODEL("measure", TRANSPOSE, "--emit", "--set", "n=1024", "--json").json;
    ck_assert_str_eq(gm_get_text(emitted, "source"), done.out);
    ck_assert_str_eq(gm_get_text(emitted, "language"), "cuda");
    done = GPUMODEL("analyze", write_file("emitted.cu", done.out), "--compiler", "builtin",
                    "--json", "--grid", "32,32", "--block", "32,8", "--arg", "f32:1048576", "--arg",
                    "f32:1048576");
    assert_status(done, 0);
    ck_assert_double_eq(gm_get_number(done.json, "shared.wavefronts"), 1024.0 * 1024 / 32 * 33);
}

START_TEST(the_emitted_source_has_its_headers_and_the_whole_instance) {
    write_file("stride.h", "#pragma once\n#define STRIDE 2 // no newline follows");
    const char *file = write_file(
        "strided.cu",
        "#include \"stride.h\" /* a\ncomment */\n#include \"stride.h\"\n"
        "template <int N = STRIDE> __global__ void k(int *p) { p[threadIdx.x * N] = 0; }");
    run done = GPUMODEL("measure", file, "--emit", "--json", "--compiler=builtin", "--grid=1",
                        "--block=32", "--arg=i32:1024");
    assert_status(done, 0);
    ck_assert_str_eq(gm_get_text(done.json, "entry"), "k<2>");
    write_file("stride.h", "#error the header is still needed\n");
    done = GPUMODEL("analyze", write_file("whole.cu", gm_get_text(done.json, "source")), "--json",
                    "--compiler=builtin", "--kernel=k<STRIDE + 1>", "--grid=1", "--block=32",
                    "--arg=i32:1024");
    assert_status(done, 0);
    ck_assert_double_eq(gm_get_number(done.json, "global.store.sectors"), 32 * 3 * 4 / 32.0);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_emitted_source_has_its_headers_and_the_whole_instance);
    tcase_add_loop_test(tests, recorded_sketches_agree_with_nsight_compute, 0, REFERENCE_SKETCHES);
    tcase_add_test(tests, the_model_stands_beside_the_hardware);
    tcase_add_test(tests, time_and_occupancy_need_no_counters_and_no_model);
    tcase_add_loop_test(tests, a_recording_answers_only_for_its_launch, 0, 3);
    tcase_add_test(tests, an_access_out_of_range_is_found_with_or_without_a_gpu);
    tcase_add_test(tests, a_launch_that_cannot_be_is_not_run);
    tcase_add_test(tests, a_buffer_needs_a_size);
    tcase_add_test(tests, the_emitted_source_is_the_same_kernel);
}
