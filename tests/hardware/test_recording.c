/* Recordings, as files that people keep and edit. */
#include "tests/hardware/cards.h"

START_TEST(a_replay_records_what_it_was_given) {
    const char *copy = temporary_path("copy.json");
    run done =
        GPUMODEL("validate", "--only", "device", "--replay", H100_VALIDATE, "--record", copy);
    assert_status(done, 0);
    ck_assert(strcmp(read_file(copy), read_file(H100_VALIDATE)) == 0);
}

static const struct {
    const char *old, *replacement, *message;
} damage[] = {
    {"\"format\": 1,", "\"format\": 1", "edited.json:3:1: error: this is not a recording"},
    {"\"format\": 1", "\"format\": 2", "reads recordings of format 1"},
    {"\"format\": 1", "\"format\": 1, \"format\": 1", "given twice"},
    {"\"name\"", "\"title\"", "it lacks card.name"},
    {"\"sms\": 132", "\"sms\": -1", "card.sms must be a whole number"},
    {"\"sms\": 132", "\"sms\": 0", "no GPU has the figures"},
    {"\"probe_bytes\": 1073741824", "\"probe_bytes\": 4096", "no GPU has the figures"},
    {"\"l2_bytes\": 52428800", "\"l2_bytes\": 1", "no GPU has the figures"}};

START_TEST(a_damaged_recording_is_refused) {
    run done = GPUMODEL("validate", "--replay",
                        edited(H100_VALIDATE, damage[_i].old, damage[_i].replacement));
    assert_status(done, 2);
    assert_contains(done.err, damage[_i].message);
}

/* Each is an answer or an error, and never a crash or a hang. */
START_TEST(odd_readings_and_cards_are_survived) {
    static const char *const odd[][2] = {{"\"sms\": 132", "\"sms\": 4096"},
                                         {"\"sms\": 132", "\"sms\": 1"},
                                         {"\"l2_bytes\": 52428800", "\"l2_bytes\": 131072"},
                                         {"\"clock\": 1980000000", "\"clock\": 0"},
                                         {"\"registers\": ", "\"registers\": -1e300, \"was\": "},
                                         {"\"seconds\": ", "\"seconds\": \"soon\", \"was\": "},
                                         {"\"counters\": {", "\"counters\": 1, \"was\": {"}};
    const char *const *change = odd[_i];
    ck_assert_int_le(
        GPUMODEL("validate", "--replay", edited(H100_VALIDATE, change[0], change[1])).status, 2);
    ck_assert_int_le(
        GPUMODEL("calibrate", "--curves", "--replay", edited(H100_CALIBRATE, change[0], change[1]))
            .status,
        2);
}

static const char *as_sm_95(const char *recording) {
    return edited(recording, "H100 80GB HBM3\", \"major\": 9, \"minor\": 0",
                  "X2\", \"major\": 9, \"minor\": 5");
}

START_TEST(a_card_of_an_unknown_architecture_agrees_with_its_own_device) {
    const char *path = temporary_path("x2.yaml");
    run done = GPUMODEL("calibrate", "-o", path, "--replay", as_sm_95(H100_CALIBRATE));
    assert_status(done, 0);
    assert_contains(read_file(path), "compute_capability: \"9.5\"");
    done = GPUMODEL("validate", "--only=device", "--replay", as_sm_95(H100_VALIDATE),
                    _i ? "--device" : NULL, path);
    assert_status(done, 0);
}

START_TEST(a_peak_that_the_driver_understates_is_replaced) {
    const char *path = edited(H100_CALIBRATE, "\"dram_bandwidth\": 3", "\"dram_bandwidth\": 1");
    const json_t *result = GPUMODEL("calibrate", "--json", "--only=dram", "--replay", path).json;
    ck_assert_double_ge(
        gm_get_number(find_item(result, "figures", "field", "dram.bandwidth"), "value"),
        gm_get_number(find_item(result, "figures", "field", "dram.read_bandwidth"), "value"));
}

START_TEST(a_missing_recording_is_named) {
    run done = GPUMODEL("calibrate", "--replay", "nowhere.json");
    assert_status(done, 2);
    assert_contains(done.err, "nowhere.json");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_replay_records_what_it_was_given);
    tcase_add_loop_test(tests, a_damaged_recording_is_refused, 0, GM_COUNT(damage));
    tcase_add_loop_test(tests, odd_readings_and_cards_are_survived, 0, 7);
    tcase_add_loop_test(tests, a_card_of_an_unknown_architecture_agrees_with_its_own_device, 0, 2);
    tcase_add_test(tests, a_peak_that_the_driver_understates_is_replaced);
    tcase_add_test(tests, a_missing_recording_is_named);
}
