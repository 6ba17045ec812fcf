/* Running the user's program as a shell would: with our streams, signals and process group. */
#ifndef GM_SRC_HOST_PROGRAM_H
#define GM_SRC_HOST_PROGRAM_H

#include "src/host/process.h"

typedef struct gm_running_program {
    int64_t id;
    bool has_ended;
    int status, signal; /* the second is 0 unless one ended it */
    double started, seconds;
} gm_running_program;

/* Fails where it is plainly not there to run, on PATH or as a path. */
void gm_check_program(gm_task *task, const char *name);
/* `command` ends with NULL. `settings` are NAME=VALUE, and replace those of our environment. If it
 * is still running when the task's arena is released, it is killed. */
gm_running_program *gm_start_program(gm_task *task, const char *const *command, gm_words settings);
/* Waits a moment for that. */
bool gm_has_ended(gm_task *task, gm_running_program *program);

#endif
