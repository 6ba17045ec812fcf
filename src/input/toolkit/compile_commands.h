/* A compile_commands.json, as CMake, Meson, Bazel and Bear write it. */
#ifndef GM_SRC_INPUT_TOOLKIT_COMPILE_COMMANDS_H
#define GM_SRC_INPUT_TOOLKIT_COMPILE_COMMANDS_H

#include "src/input/toolkit/command_line.h"

typedef struct gm_compile_entry {
    gm_code_flags code;
    gm_words notes; /* which command was taken, and what of it was not */
} gm_compile_entry;

/* What the database says of the source at `path`. Fails where it has no command for it. */
const gm_compile_entry *gm_read_compile_entry(gm_task *task, const gm_source *database,
                                              const char *path);

/* Whether the text is such a database. */
bool gm_is_compile_database(const gm_source *text);

#endif
