/* A command of nvcc's or Clang's that a build recorded. It is never run. */
#ifndef GM_SRC_INPUT_TOOLKIT_COMMAND_LINE_H
#define GM_SRC_INPUT_TOOLKIT_COMMAND_LINE_H

#include "src/host/process.h"

/* The part of it that changes the device's code. */
typedef struct gm_code_flags {
    gm_words includes, defines;
    gm_words flags;    /* as nvcc spells them */
    gm_words left_out; /* the flags that may matter, but are not safe to take */
} gm_code_flags;

/* As a POSIX shell splits it, with nothing expanded. `origin` is for errors. */
gm_words gm_split_command(gm_task *task, const char *command, const gm_source *origin);

/* `words` are its arguments, and `folder` is where it ran. Reads the files of options that it
 * names. The target is dropped, since the device decides that. */
gm_code_flags gm_code_flags_of(gm_task *task, gm_words words, const char *folder,
                               const gm_source *origin);

#endif
