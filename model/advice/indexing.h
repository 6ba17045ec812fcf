/* How a kernel uses its thread and block indices, and so which launches compute the same. */
#ifndef GM_MODEL_ADVICE_INDEXING_H
#define GM_MODEL_ADVICE_INDEXING_H

#include "model/ir/effects.h"

/* A product of blockIdx or gridDim with a constant that equals blockDim. */
typedef struct gm_written_size {
    uint32_t inst; /* its number */
    uint32_t axis;
    gm_place place;
} gm_written_size;

typedef struct gm_indexing {
    /* Along this axis a thread knows only its place in the whole grid and the grid's width in
     * threads, and threads of a block share nothing. So any block size does the same. */
    bool is_free[3];
    GM_LIST(gm_written_size) written_sizes;
    bool uses_lanes;     /* it matters which threads form a warp */
    bool takes_low_bits; /* of threadIdx.x, which is free only among blocks of whole warps */
    bool strides_grid;   /* a loop's end depends on gridDim.x */
    bool is_elementary;  /* it has no local memory, atomics, textures or volatile accesses */
    /* Its barriers count threads or blocks, or its warps have roles, so no block can be merged. */
    bool counts_arrivals;
    bool elects_lanes;    /* to copy or to arrive, so its warps must split as they do */
    bool moves_registers; /* between its warps, by setmaxnreg, which needs the count that it has */
    /* threadIdx.x decides a stored value or the length of a loop, and not only addresses. */
    bool computes_from_index;
    gm_place place; /* where threadIdx is first read */
} gm_indexing;

gm_indexing gm_find_indexing(gm_task *task, const gm_graph *graph);

#endif
