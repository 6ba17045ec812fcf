/* Branches on a remainder of the block's index, which may single out a few blocks at even steps. */
#ifndef GM_MODEL_ANALYSIS_PERIOD_H
#define GM_MODEL_ANALYSIS_PERIOD_H

#include "model/exec/executor.h"

typedef struct gm_period {
    uint32_t blocks[3]; /* after which the paths repeat; 1 along an axis with no such branch */
} gm_period;

/* Along each axis, a multiple of each remainder's divisor, and then of `unit`, as far as their
 * product keeps to `most` blocks. The executor must have run a block. */
gm_period gm_find_period(gm_task *task, gm_executor *executor, const gm_plan *plan, uint32_t unit,
                         uint32_t most);

#endif
