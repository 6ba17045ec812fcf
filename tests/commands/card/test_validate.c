/* `validate`, on recordings of real cards. */
#include "tests/commands/card/cards.h"

START_TEST(passes_on_recorded_cards) {
    run done = GPUMODEL("validate", "--replay", recording_of(recorded_cards[_i], "validate"));
    assert_status(done, 0);
    assert_contains(done.out, gm_format(test_task(), "Passed: %s agrees", recorded_cards[_i]));
    ck_assert_ptr_null(strstr(done.out, "skipped"));
}

START_TEST(counts_are_exact) {
    run done =
        GPUMODEL("validate", "--json", "--replay", recording_of(recorded_cards[_i], "validate"));
    size_t exact = 0;
    for (size_t i = 0; i < gm_get_count(done.json, "checks"); i++) {
        const json_t *check = json_array_get(gm_get(done.json, "checks"), i);
        if (!strstr("blocks sectors wavefronts", gm_get_text(check, "unit")))
            continue;
        ck_assert_double_eq(gm_get_number(check, "predicted"), gm_get_number(check, "measured"));
        exact++;
    }
    ck_assert_uint_eq(exact, 33 + 20 + 19);
}

START_TEST(without_counters_their_checks_are_skipped_and_timing_remains) {
    run done = GPUMODEL("validate", "--json", "--no-counters", "--replay",
                        recording_of(recorded_cards[_i], "validate"));
    assert_status(done, 0);
    ck_assert(!gm_get_flag(done.json, "counters.available"));
    ck_assert_uint_eq(count_checks(done.json, "coalescing", "pass"), 0);
    ck_assert_uint_eq(count_checks(done.json, "coalescing", "skipped"), 20);
    ck_assert_uint_eq(count_checks(done.json, "banks", "pass"), 19);
    ck_assert_uint_eq(count_checks(done.json, "banks", "skipped"), 19);
    ck_assert_double_eq(gm_get_number(done.json, "summary.skipped"),
                        count_checks(done.json, NULL, "skipped"));
    const json_t *check = find_item(done.json, "checks", "name", "float, stride 3");
    ck_assert_str_eq(gm_get_text(check, "reason"), "it needs counters");
    ck_assert(json_is_null(gm_get(check, "measured")));
}

static const struct {
    const char *change, *group;
} wrong_devices[] = {{"sms: 66", "device"},
                     {"launch.empty_kernel: 500 ns", "time"},
                     {"sms: 66", "roofline"},
                     {"clock: 1.5 GHz", "roofline"},
                     {"dram.bandwidth: 2500 GB/s", "roofline"},
                     {"dram.bandwidth: 4800 GB/s", "roofline"},
                     {"peaks.fp64: 20 TFLOP/s", "roofline"},
                     {"peaks.tensor_fp16: 1979 TFLOP/s", "roofline"},
                     {"limits.blocks: 16", "occupancy"},
                     {"limits.smem_reserved: 0", "occupancy"},
                     {"limits.sub_partitions: 1", "occupancy"},
                     {"shared.bandwidth: 64", "banks"},
                     {"pipes.fp32.rate: 64", "divergence"},
                     {"dram.latency: 1400 cycles", "time"},
                     {"launch.block_interval: 2 ns", "time"},
                     {"l2.read_bandwidth: 4000 GB/s", "time"}};

START_TEST(a_wrong_device_fails) {
    const char *device = write_file(
        "wrong.yaml", gm_format(test_task(), "format: 1\ndevice: wrong\nextends: h100-sxm\n%s\n",
                                wrong_devices[_i].change));
    run done = GPUMODEL("validate", "--json", "--device", device, "--only", wrong_devices[_i].group,
                        "--replay", H100_VALIDATE);
    assert_status(done, 1);
    ck_assert_str_eq(gm_get_text(done.json, "device"), "wrong");
    ck_assert_uint_gt(count_checks(done.json, wrong_devices[_i].group, "miss"), 0);
    ck_assert_uint_eq(gm_get_count(done.json, "failures"), count_checks(done.json, NULL, "miss"));
}

static const struct {
    const char *change, *group, *check;
} wrong_units[] = {{"bulk.bandwidth: {value: 80, basis: measured}", "bulk", "bulk.bandwidth"},
                   {"bulk.latency: 2000 cycles", "bulk", "a ring of 1 stage"},
                   {"mbarrier.wait_cycles: 1", "barriers", "mbarrier.wait_cycles"},
                   {"launch.grid_sync_cycles: 500", "barriers", "a cooperative launch"},
                   {"cluster.gpcs: {value: [18, 18, 16, 16, 16, 16, 16, 16], basis: measured}",
                    "clusters", "resident, of 4 large blocks"},
                   {"limits.blocks_in_clusters: 32", "clusters", "resident, of 1 small block"},
                   {"cluster.latency: 1000", "clusters", "an exchange among 4 blocks"},
                   {"texture.rate: 2", "textures", "a stencil of 5 texels"}};

START_TEST(a_wrong_unit_fails) {
    const char *device = write_file(
        "wrong.yaml", gm_format(test_task(), "format: 1\ndevice: wrong\nextends: h200-sxm\n%s\n",
                                wrong_units[_i].change));
    run done = GPUMODEL("validate", "--json", "--device", device, "--only", wrong_units[_i].group,
                        "--replay", H200_VALIDATE);
    assert_status(done, 1);
    const json_t *check = find_item(done.json, "checks", "name", wrong_units[_i].check);
    ck_assert_str_eq(gm_get_text(check, "verdict"), "miss");
}

START_TEST(a_miss_is_shown_with_both_figures) {
    run done =
        GPUMODEL("validate", "--device", "h200", "--only", "device", "--replay", H100_VALIDATE);
    assert_status(done, 1);
    assert_contains(done.out, "Failed: h200-sxm agrees");
    assert_contains(done.out, "+20.0%  MISS");
    assert_contains(done.out, "device, L2 size: predicted 60 MiB, measured 50");
}

START_TEST(a_wrong_result_on_the_card_is_a_failure_and_no_measurement) {
    const char *key = "\"tensor/mma_rate 132x512 rounds=1024\": {";
    const char *path = edited(H100_VALIDATE, key, gm_format(test_task(), "%s\"errors\": 3, ", key));
    run done = GPUMODEL("validate", "--json", "--only", "roofline", "--replay", path);
    assert_status(done, 1);
    assert_contains(gm_get_text(done.json, "failures[0]"), "wrong result in tensor/mma_rate");
    ck_assert_uint_eq(count_checks(done.json, NULL, "skipped"), 1);
}

START_TEST(what_a_recording_lacks_is_skipped) {
    run done = GPUMODEL("validate", "--only", "occupancy,time", "--replay", H100_CALIBRATE);
    assert_status(done, 0);
    assert_contains(done.out, "Nothing checked:");
    assert_contains(done.out, "Skipped where the recording lacks it.");
}

START_TEST(bad_usage_comes_before_the_gpu) {
    run done = GPUMODEL("validate", "--only", "banks,ocupancy");
    assert_status(done, 2);
    assert_contains(done.err, "did you mean 'occupancy'?");
    done = GPUMODEL("validate", "--device", "sm_90");
    assert_status(done, 2);
    assert_contains(done.err, "only an architecture");
    done = GPUMODEL("validate", "--gpu", "first");
    assert_status(done, 2);
    done = GPUMODEL("validate", "--gpu", "1", "--replay", H100_VALIDATE);
    assert_status(done, 2);
}

START_TEST(a_build_without_the_backend_says_so) {
    static const char *const commands[][2] = {
        {"validate"}, {"calibrate"}, {"measure", "tests/reference/sketches/vector_add.yaml"}};
    const char *program = BUILD_ROOT "/tests/commands/card/gpumodel_without_cuda";
    run done =
        run_program((const char *[]){program, commands[_i][0], "--json", commands[_i][1], NULL});
    assert_status(done, 3);
    assert_contains(done.err, "built without the CUDA backend");
    assert_contains(gm_get_text(done.json, "error.hint"), "-Dcuda=enabled");
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, passes_on_recorded_cards, 0, RECORDED_CARDS);
    tcase_add_loop_test(tests, counts_are_exact, 0, RECORDED_CARDS);
    tcase_add_loop_test(tests, without_counters_their_checks_are_skipped_and_timing_remains, 0,
                        RECORDED_CARDS);
    tcase_add_loop_test(tests, a_wrong_device_fails, 0, GM_COUNT(wrong_devices));
    tcase_add_loop_test(tests, a_wrong_unit_fails, 0, GM_COUNT(wrong_units));
    tcase_add_test(tests, a_miss_is_shown_with_both_figures);
    tcase_add_test(tests, a_wrong_result_on_the_card_is_a_failure_and_no_measurement);
    tcase_add_test(tests, what_a_recording_lacks_is_skipped);
    tcase_add_test(tests, bad_usage_comes_before_the_gpu);
    tcase_add_loop_test(tests, a_build_without_the_backend_says_so, 0, 3);
}
