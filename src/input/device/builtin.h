/* The files of devices/, and the names that they go by. */
#ifndef GM_SRC_INPUT_DEVICE_BUILTIN_H
#define GM_SRC_INPUT_DEVICE_BUILTIN_H

#include "model/base/task.h"

#define GM_DEFAULT_DEVICE "h100-sxm"

typedef struct gm_builtin {
    const char *id;
    gm_source file;
} gm_builtin;

/* These are generated. The lists end in a NULL id. */
extern const gm_builtin gm_builtin_defaults[], gm_builtin_architectures[], gm_builtin_gpus[];

/* Each is NULL where there is none. */
const gm_builtin *gm_builtin_for_capability(gm_task *task, uint32_t major, uint32_t minor);
/* Several may share a name. This is the next of them, or with NULL the first. */
const gm_builtin *gm_builtin_for_driver_name(const char *name, const gm_builtin *after);

/* The GPU or architecture that a user means by `name`. Where that is not clear, it is NULL if
 * `may_fail` is false, and otherwise an error with the candidates. */
const gm_builtin *gm_builtin_named(gm_task *task, const char *name, gm_place asked_at,
                                   bool may_fail);

#endif
