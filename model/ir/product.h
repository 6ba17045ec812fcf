/* What GM_OP_MMA holds in its `mode`. Its `from` is the narrower of the types of A and B. */
#ifndef GM_MODEL_IR_PRODUCT_H
#define GM_MODEL_IR_PRODUCT_H

#include "model/ir/program.h"

typedef enum gm_mma_mode {
    GM_MMA_SINCE = 0xff, /* the bits of the first architecture that has it: 80 for sm_80 */
    GM_MMA_XOR = 1 << 8, /* of single bits, which otherwise take AND */
    GM_MMA_SCALED = 1 << 9,
    GM_MMA_WMMA = 1 << 10,      /* a part of a wmma.mma, of at most 16 x 8 results */
    GM_MMA_STATIONARY = 1 << 11 /* tcgen05.mma.ws */
} gm_mma_mode;

/* A wgmma or a tcgen05.mma: it runs on while its warp does, and reads B from shared memory. */
static inline bool gm_is_async_product(const gm_inst *inst) {
    return inst->op == GM_OP_MMA && inst->flags & (GM_WARPGROUP | GM_FROM_ONE_THREAD);
}

/* The depth that is multiplied: a sparse product skips half of its k. */
static inline uint32_t gm_dense_depth(const gm_inst *mma) {
    return mma->shape[2] / (mma->flags & GM_SPARSE ? 2U : 1U);
}

static inline bool gm_is_fp4(const gm_inst *mma) {
    return mma->from == GM_E2M1 && gm_dense_depth(mma) >= 64;
}

/* Outside the FP4 forms, a float of 4 or 6 bits takes a byte. */
static inline uint32_t gm_element_bits(const gm_inst *mma) {
    uint32_t bits = gm_types[mma->from].bits;
    return gm_types[mma->from].is_float && bits < 8 && !gm_is_fp4(mma) ? 8 : bits;
}

/* FP16 mma.m8n8k4, of which each quarter of a warp does its own. Its shape is given as 16 x 16. */
static inline bool gm_is_quartered(const gm_inst *mma) {
    return mma->from == GM_F16 && mma->shape[2] == 4;
}

#endif
