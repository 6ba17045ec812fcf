#include "tests/commands/card/cards.h"

#include <stdlib.h>

const char *const recorded_cards[RECORDED_CARDS] = {"h100-sxm", "h200-sxm"};

const char *recording_of(const char *card, const char *name) {
    return gm_format(test_task(), "tests/commands/card/recordings/%s/%s.json", card, name);
}

const char *edited(const char *path, const char *old, const char *replacement) {
    const char *text = read_file(path), *at = strstr(text, old);
    ck_assert_msg(at, "%s lacks %s", path, old);
    return write_file(
        gm_format(test_task(), "edited%s", strrchr(path, '.')),
        gm_format(test_task(), "%.*s%s%s", (int)(at - text), text, replacement, at + strlen(old)));
}

const json_t *find_item(const json_t *result, const char *list, const char *key, const char *text) {
    return find_by_text(gm_get(result, list), key, text);
}

size_t count_checks(const json_t *result, const char *group, const char *verdict) {
    size_t count = 0;
    for (size_t i = 0; i < gm_get_count(result, "checks"); i++) {
        const json_t *check = json_array_get(gm_get(result, "checks"), i);
        count += (!group || strcmp(gm_get_text(check, "group"), group) == 0) &&
                 strcmp(gm_get_text(check, "verdict"), verdict) == 0;
    }
    return count;
}

void check_reference_sketch(size_t row, bool replay) {
    const json_t *reference = json_array_get(read_jsonl("tests/reference/sketches.jsonl"), row);
    const char *sketch = gm_get_text(reference, "sketch"), *name = strchr(sketch, '/') + 1;
    const char *path = gm_format(test_task(), "tests/reference/%s", sketch);
    const char *recording =
        recording_of("h100-sxm", gm_substring(test_task(), name, strcspn(name, ".")));
    run done = GPUMODEL("measure", path, "--json", replay ? "--replay" : NULL, recording);
    assert_status(done, 0);
    const json_t *expected = gm_get(reference, "measured"),
                 *measured = gm_get(done.json, "measured");
    ck_assert_double_eq(gm_get_number(measured, "occupancy.blocks_per_sm"),
                        gm_get_number(done.json, "occupancy.blocks_per_sm"));
    if (strcmp(gm_get_text(done.json, "device"), "h100-sxm") == 0)
        assert_within(gm_get_number(measured, "time.us"),
                      json_number_value(json_object_get(expected, "time.us")), 0.03);
    static const char *const counts[] = {"global.load.requests", "global.load.sectors",
                                         "global.store.sectors", "l2.write_sectors"};
    for (size_t i = 0; gm_get_flag(done.json, "counters.available") && i < GM_COUNT(counts); i++)
        assert_within(gm_get_number(measured, counts[i]),
                      json_number_value(json_object_get(expected, counts[i])), 0.001);
}

void use_mocks(void) {
    const char *others = getenv("LD_LIBRARY_PATH");
    setenv("LD_LIBRARY_PATH", gm_format(test_task(), MOCKS ":%s", others ? others : ""), 1);
}
