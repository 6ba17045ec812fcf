/* Branches on a remainder of the block's index, which may single out a few blocks at even steps. */
#ifndef GM_MODEL_ANALYSIS_PERIOD_H
#define GM_MODEL_ANALYSIS_PERIOD_H

#include "model/exec/executor.h"

typedef struct gm_period {
    int axis;
    uint32_t blocks; /* after which the paths repeat; 1 where no such branch was found */
} gm_period;

/* A multiple of `unit` and of each remainder's divisor, as far as that keeps to `most` blocks.
 * Where several axes have one, the longest. The executor must have run a block. */
gm_period gm_find_period(gm_task *task, gm_executor *executor, const gm_plan *plan, uint32_t unit,
                         uint32_t most);

#endif
