/* Errors that ask for what the host code leaves open or unknown. */
#ifndef GM_SRC_INPUT_KERNEL_FROM_SOURCE_QUESTIONS_H
#define GM_SRC_INPUT_KERNEL_FROM_SOURCE_QUESTIONS_H

#include "src/input/kernel/from_source/launches.h"

/* A part of a launch that only its own flag can give. */
typedef struct gm_unknown_part {
    const char *what;               /* "the grid" */
    const char *flag, *placeholder; /* "--grid" and "BLOCKS" */
    gm_host_doubt doubt;
} gm_unknown_part;

typedef struct gm_wants {
    uint64_t open; /* the scalars to set, as in a doubt */
    GM_LIST(gm_unknown_part) unknown;
} gm_wants;

/* Notes what would settle the part's doubt. Returns whether it had none. */
bool gm_is_settled(gm_task *task, gm_wants *wants, gm_unknown_part part);

/* The caller's command with what is wanted in capitals. */
const char *gm_command_to_fill_in(const gm_kernel_context *context, const gm_wants *wants);
/* `subject` is such as "this launch of saxpy". */
_Noreturn void gm_ask_for_wants(const gm_kernel_context *context, gm_place place,
                                const char *subject, const gm_wants *wants);

/* Adds to the hint which launch of the host code was bound, if one was. */
void gm_name_launch_in_error(const gm_kernel_context *context, gm_error *error);

/* The different kernels, without their template arguments. */
gm_words gm_kernels_of(gm_task *task, gm_source_launches launches);
/* A line for each, with a line break before it. */
const char *gm_launch_lines(const gm_kernel_context *context, gm_source_launches launches);
/* Asks which of several is meant. */
_Noreturn void gm_ask_for_launch(const gm_kernel_context *context, gm_source_launches launches);

#endif
