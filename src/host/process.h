/* Running the toolkit's programs. */
#ifndef GM_SRC_HOST_PROCESS_H
#define GM_SRC_HOST_PROCESS_H

#include "model/base/text.h"

typedef GM_LIST(const char *) gm_words;

static inline void gm_add_words(gm_task *task, gm_words *to, gm_words more) {
    GM_EACH (const char *const, word, more)
        GM_PUSH(task, *to, *word);
}

/* The path of "nvcc" or "ptxas", or NULL. */
const char *gm_find_tool(gm_task *task, const char *name);

/* A new private folder, which is removed with all in it when the task's arena is released, or
 * the process ends in any way. Its path means nothing to a shell. */
const char *gm_temporary_folder(gm_task *task);

typedef struct gm_tool_run {
    const gm_source *output; /* standard output and error together */
    bool succeeded;
} gm_tool_run;

/* Runs the command, whose first word is a path, with its temporary files in `folder`, which is
 * from gm_temporary_folder(). Where the host program ignores SIGCHLD, any run has `succeeded`. */
gm_tool_run gm_run_tool(gm_task *task, gm_words command, const char *folder);

/* "13.0.88" */
const char *gm_tool_version(gm_task *task, const char *tool, const char *folder);
/* Of the architectures that the tool has, the newest that is no newer than `wanted`, or else the
 * oldest. */
uint32_t gm_nearest_architecture(gm_task *task, const char *tool, const char *folder,
                                 uint32_t wanted);

/* Whether a shell would take the text as one plain word. nvcc runs its parts through one. */
bool gm_is_plain_word(const char *text);

#endif
