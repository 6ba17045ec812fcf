/* What the test programs share. Tests run in the project's root, each in a process of its own. */
#ifndef GM_TESTS_SUPPORT_SUPPORT_H
#define GM_TESTS_SUPPORT_SUPPORT_H

#include "model/base/text.h"
#include "src/result/result.h"

#include <check.h>
#include <gpumodel/device.h>
#include <math.h>
#include <string.h>

/* Sanitizers make the model four times slower, so long replays are not repeated under them. */
#if defined(__SANITIZE_ADDRESS__)
#define IS_SANITIZED true
#elif defined(__has_feature)
#define IS_SANITIZED __has_feature(address_sanitizer)
#else
#define IS_SANITIZED false
#endif

/* Each test program defines this. */
void add_tests(TCase *tests);

/* A task that lasts for the test. A failure inside it fails the test with its message. */
gm_task *test_task(void);
/* Runs work that must fail, and returns its error. */
const gm_error *failure_of(gm_work *work, void *data);

const char *read_file(const char *path);
/* A path in a folder that lasts for the test. */
const char *temporary_path(const char *name);
/* Writes a file there, and returns its path. */
const char *write_file(const char *name, const char *text);
/* The rows of a JSON Lines file, as an array. */
const json_t *read_jsonl(const char *path);

/* It lasts for the test. */
const gm_device *device_named(const char *name);
/* The first object of a list that has this text under `key`, or NULL. */
const json_t *find_by_text(const json_t *list, const char *key, const char *text);
/* A result's first advice of that kind, or NULL. */
const json_t *find_advice(const json_t *result, const char *kind);

enum { STATUS_SKIPPED = 77 }; /* what Meson takes for a skipped program */
/* Ends the test, which then counts as skipped. */
_Noreturn void skip_for_lack_of(const char *what);
/* Skips the test unless the program is on the PATH or in the CUDA Toolkit. */
void require_tool(const char *name);

typedef struct run {
    int status;
    const char *out, *err;
    const json_t *json; /* standard output, where it is JSON */
} run;

run run_program(const char *const *arguments);
/* Runs the built command. */
#define GPUMODEL(...) run_program((const char *const[]){gpumodel_path, __VA_ARGS__, NULL})
extern const char gpumodel_path[];

#define assert_contains(text, part)                                                                \
    ck_assert_msg(strstr(text, part), "\"%s\" is not in:\n%.1500s", part, text)
/* `share` is relative: 0.01 for 1%. */
#define assert_within(actual, expected, share)                                                     \
    ck_assert_msg(fabs((double)(actual) - (double)(expected)) <= (share)*fabs((double)(expected)), \
                  "%s is %.9g, not %.9g", #actual, (double)(actual), (double)(expected))

#endif
