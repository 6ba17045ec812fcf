/* What the tests of capture share. */
#ifndef GM_TESTS_COMMANDS_CAPTURE_CAPTURES_H
#define GM_TESTS_COMMANDS_CAPTURE_CAPTURES_H

#include "src/commands/capture/capture.h"
#include "src/host/file.h"
#include "tests/support/support.h"

#define COMMAND(...) ((const char *const[]){__VA_ARGS__, NULL})
/* A program that leaves the log which this case of program.cu left on a GPU. */
const char *const *replay_of(const char *name);

/* The folder that captures go to, or with a name a file in it. */
const char *captured_path(const char *name);
const char *captured_file(const char *name);

/* It finds an empty recorder, and needs no GPU. */
gm_recorder_finder find_no_recorder;
/* Both fail the test where the call does not end as they expect. `options` may be NULL. */
const json_t *capture_with(gm_recorder_finder *find, const char *const *command,
                           const gm_capture_options *options);
const gm_error *refusal_of(const char *folder, const char *const *command,
                           const gm_capture_options *options);

/* The answer of `analyze` for a captured file, and of `pipeline` for the folder. */
const json_t *analysis_of(const char *name);
const json_t *pipeline_of_capture(void);

#endif
