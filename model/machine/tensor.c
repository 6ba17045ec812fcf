/* The work of a matrix product, and what its operands cost. */
#include "model/machine/stages.h"

#include <string.h>

enum { WARPS_IN_GROUP = 4, WGMMA_ROWS = 64, REGISTER_BITS = 32 };

static gm_peak tensor_peak(const gm_inst *mma) {
    switch (mma->from) {
    case GM_F64: return GM_PEAK_TENSOR_FP64;
    case GM_TF32: return GM_PEAK_TENSOR_TF32;
    case GM_F16:
        return mma->type == GM_F16 || mma->type == GM_F16X2 ? GM_PEAK_TENSOR_FP16_ACC16
                                                            : GM_PEAK_TENSOR_FP16;
    case GM_BF16: return GM_PEAK_TENSOR_BF16;
    case GM_E2M1: return GM_PEAK_TENSOR_FP4;
    default: return gm_types[mma->from].is_float ? GM_PEAK_TENSOR_FP8 : GM_PEAK_TENSOR_INT8;
    }
}

/* A sparse product counts the multiplications that are done, since the peaks are dense. */
gm_lane_flops gm_tensor_flops(const gm_inst *mma) {
    float flops =
        2.0F * (float)mma->shape[0] * (float)mma->shape[1] * (float)mma->shape[2] / GM_WARP_SIZE;
    return (gm_lane_flops){flops / (mma->flags & GM_WARPGROUP ? WARPS_IN_GROUP : 1) /
                               (mma->flags & GM_SPARSE ? 2 : 1),
                           tensor_peak(mma)};
}

double gm_operand_wavefronts(const gm_inst *mma) {
    if (mma->op != GM_OP_MMA || !(mma->flags & GM_WARPGROUP))
        return 0;
    double rows =
        mma->shape[1] +
        (mma->flags & GM_SHARED_A ? WGMMA_ROWS / (mma->flags & GM_SPARSE ? 2.0 : 1.0) : 0);
    return rows * mma->shape[2] * gm_types[mma->from].bits / 8 / GM_LINE_BYTES / WARPS_IN_GROUP;
}

/* One load leaves its results in consecutive registers, in its own order. */
static uint32_t moves_for(const gm_graph *graph, const gm_value *operand, uint32_t count) {
    const gm_inst *load = count > 1 ? gm_def(graph, operand[0])->inst : NULL;
    if (!load || !gm_is_access(load) || load->result_count < 2)
        return 0;
    for (uint32_t at = 0; at + count <= load->result_count; at += count)
        if (!memcmp(load->results + at, operand, count * sizeof *operand))
            return 0;
    return count <= load->result_count ? count : 0;
}

uint32_t gm_operand_moves(const gm_graph *graph, const gm_inst *mma) {
    uint32_t row_bits = mma->shape[2] * gm_types[mma->from].bits;
    uint32_t a = mma->shape[0] * row_bits / REGISTER_BITS / GM_WARP_SIZE,
             b = mma->shape[1] * row_bits / REGISTER_BITS / GM_WARP_SIZE;
    if (mma->flags & GM_WARPGROUP || mma->source_count != a + b + mma->result_count)
        return 0;
    return moves_for(graph, mma->sources, a) + moves_for(graph, mma->sources + a, b);
}
