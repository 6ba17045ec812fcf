/* The blocks of a run, and the addresses by which they reach each other. */
#ifndef GM_MODEL_EXEC_CLUSTER_H
#define GM_MODEL_EXEC_CLUSTER_H

#include "model/exec/state.h"

/* Makes ready the blocks of a run, and decides whether their warps keep step. */
void gm_seat_blocks(gm_executor *executor);
void gm_make_warps(gm_executor *executor, gm_home *home);
/* The block that a shared address lies in, and its rank. */
gm_home *gm_home_of(const gm_executor *executor, uint64_t address);
uint32_t gm_rank_of(const gm_executor *executor, uint64_t address);
/* A bit for each rank: those of a multicast's `blocks`, or with none the one of `address`. */
uint32_t gm_receivers(gm_executor *executor, const gm_warp *warp, const gm_inst *inst,
                      uint32_t lane, uint32_t blocks, uint64_t address);
void gm_run_rank_op(gm_executor *executor, gm_warp *warp, const gm_inst *inst);

#endif
