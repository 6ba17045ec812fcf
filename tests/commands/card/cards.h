/* What the tests of validate, measure and calibrate share. */
#ifndef GM_TESTS_COMMANDS_CARD_CARDS_H
#define GM_TESTS_COMMANDS_CARD_CARDS_H

#include "tests/support/support.h"

#define H100_CALIBRATE "tests/commands/card/recordings/h100-sxm/calibrate.json"
#define H100_VALIDATE "tests/commands/card/recordings/h100-sxm/validate.json"
#define H200_CALIBRATE "tests/commands/card/recordings/h200-sxm/calibrate.json"
#define H200_VALIDATE "tests/commands/card/recordings/h200-sxm/validate.json"

#define MOCKS BUILD_ROOT "/tests/commands/card"

/* Commands then load the mock driver and CUPTI. */
void use_mocks(void);

/* The ids of the cards that were recorded. */
enum { RECORDED_CARDS = 2 };
extern const char *const recorded_cards[RECORDED_CARDS];

/* The path of a card's recording of "validate", "calibrate" or a sketch. */
const char *recording_of(const char *card, const char *name);
/* The path of a copy of a file in which the first `old` is `replacement`. */
const char *edited(const char *path, const char *old, const char *replacement);

/* The first item of a list whose `key` is `text`, or NULL. */
const json_t *find_item(const json_t *result, const char *list, const char *key, const char *text);
/* How many checks of `group`, or of all for NULL, have this verdict. */
size_t count_checks(const json_t *result, const char *group, const char *verdict);

/* Measures a row of sketches.jsonl, or replays that, and holds the result to Nsight Compute's. */
enum { REFERENCE_SKETCHES = 6 };
void check_reference_sketch(size_t row, bool replay);

#define assert_status(done, expected)                                                              \
    ck_assert_msg((done).status == (expected), "status %d, not %d:\n%.1000s%.1500s",               \
                  (done).status, expected, (done).err, (done).out)

#endif
