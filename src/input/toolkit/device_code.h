/* What the kernels need of a preprocessed file that does not compile whole. */
#ifndef GM_SRC_INPUT_TOOLKIT_DEVICE_CODE_H
#define GM_SRC_INPUT_TOOLKIT_DEVICE_CODE_H

#include "model/base/map.h"
#include "src/host/process.h"
#include "src/input/toolkit/declarations.h"

typedef struct gm_code_part {
    gm_declaration declaration;
    bool is_kept;
    const char *error; /* the line of nvcc's output for which it was left out, or NULL */
    struct gm_code_part *namesake; /* the one before it that has its name, or NULL */
} gm_code_part;

typedef struct gm_device_code {
    gm_task *task;
    char *text; /* what is left out is blank, so that all else keeps its line and column */
    GM_LIST(gm_code_part) parts;
    gm_names last_named;
} gm_device_code;

/* Leaves out the host code that no device code names. */
gm_device_code gm_find_device_code(gm_task *task, char *preprocessed);

/* The standard headers that it uses without including them. */
gm_words gm_headers_taken_for_granted(const gm_device_code *code);

/* Leaves out each declaration in which nvcc's `output` has an error, and all whose meaning could
 * change with that. Returns whether there was one. */
bool gm_leave_out_errors(gm_device_code *code, const char *output);

#endif
