/* What the two kinds of unrolling share. */
#ifndef GM_MODEL_PASSES_UNROLL_H
#define GM_MODEL_PASSES_UNROLL_H

#include "model/ir/graph.h"

/* Whether nvcc unrolls a loop of this many trips completely. */
bool gm_nvcc_unrolls_fully(const gm_graph *graph, const gm_loop *loop, uint64_t trips);
/* How many iterations nvcc makes one of; `trips` is 0 where it is not a constant. */
uint32_t gm_nvcc_factor(const gm_graph *graph, const gm_loop *loop, uint64_t trips);
uint32_t gm_ptxas_factor(const gm_loop *loop);

typedef struct gm_iteration {
    gm_block *header, *latch;
} gm_iteration;

/* Out of SSA form: a copy of the loop's blocks, with no edge into it and none from its latch. */
gm_iteration gm_copy_iteration(gm_graph *graph, const gm_loop *loop);

#endif
