/* One kernel of a PTX module, with only what it uses. */
#ifndef GM_SRC_COMMANDS_CAPTURE_PTX_CUT_H
#define GM_SRC_COMMANDS_CAPTURE_PTX_CUT_H

#include "model/base/task.h"

typedef struct gm_ptx_outline gm_ptx_outline;

/* It points into the text, which need not be valid. */
gm_ptx_outline *gm_outline_ptx(gm_task *task, const char *text);
/* NULL where the module has no such kernel. */
const char *gm_cut_ptx(gm_task *task, gm_ptx_outline *outline, const char *symbol);

#endif
