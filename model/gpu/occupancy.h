/* How many blocks fit on an SM. */
#ifndef GM_MODEL_GPU_OCCUPANCY_H
#define GM_MODEL_GPU_OCCUPANCY_H

#include "model/gpu/gpu.h"

typedef enum gm_limit {
    GM_LIMIT_REGISTERS,
    GM_LIMIT_SHARED_MEMORY,
    GM_LIMIT_WARPS,
    GM_LIMIT_BLOCKS,
    GM_LIMIT_BARRIERS,
    GM_LIMIT_TENSOR_MEMORY,
    GM_LIMIT_COUNT
} gm_limit;

#define GM_UNLIMITED UINT32_MAX

/* Tensor memory is allocated in powers of two, from this. */
enum { GM_LEAST_TENSOR_COLUMNS = 32 };

typedef struct gm_block_needs {
    uint32_t threads, registers, barriers;
    uint32_t static_smem, dynamic_smem;
    int32_t carveout_percent; /* negative for no preference */
    bool opt_in;
    uint32_t cluster_blocks; /* 0 in a launch without clusters */
    uint32_t tensor_columns; /* of tensor memory */
} gm_block_needs;

/* Static and dynamic together, without what is reserved. */
static inline double gm_smem_of(const gm_block_needs *needs) {
    return (double)needs->static_smem + needs->dynamic_smem;
}

typedef struct gm_residency {
    uint32_t blocks, warps;                       /* per SM; 0 where the block cannot launch */
    uint32_t limits[GM_LIMIT_COUNT];              /* blocks per SM that each resource allows */
    uint32_t registers_per_block, smem_per_block; /* as allocated */
    uint32_t smem_pool;                           /* what the blocks share */
} gm_residency;

gm_residency gm_fit_blocks(const gm_sm_limits *sm, const gm_block_needs *needs);

/* What is resident at once. Without clusters, each block counts as one. */
typedef struct gm_placement {
    uint64_t clusters, blocks;
    uint32_t sms; /* that hold any of them */
} gm_placement;

/* On the whole GPU, and in one GPC of `sms`, where an SM can hold `blocks_per_sm`. */
gm_placement gm_place_blocks(const gm_gpu *gpu, const gm_block_needs *needs,
                             uint32_t blocks_per_sm);
gm_placement gm_place_in_gpc(uint32_t sms, const gm_block_needs *needs, uint32_t blocks_per_sm);

/* The most shared memory, static and dynamic together, that one block may ask for. */
uint32_t gm_smem_per_block_limit(const gm_sm_limits *sm, bool opt_in);

/* The most registers per thread, or shared bytes per block, at which that resource alone allows
 * `blocks` (1 or more) on an SM; -1 where no amount will do. */
int64_t gm_most_registers(const gm_sm_limits *sm, const gm_block_needs *needs, uint32_t blocks);
int64_t gm_most_smem(const gm_sm_limits *sm, const gm_block_needs *needs, uint32_t blocks);

/* Sheds as little as it can from each resource that limits, so that one more block fits than in
 * `fit`; dynamic shared memory goes first. Returns false where that cannot be done. */
bool gm_shed(const gm_sm_limits *sm, const gm_residency *fit, gm_block_needs *needs);

/* The largest block size that launches with the other needs unchanged, or 0. */
uint32_t gm_largest_block(const gm_sm_limits *sm, const gm_block_needs *needs);
/* The largest block size that keeps the most threads resident, or 0 where none launches. */
uint32_t gm_best_block(const gm_sm_limits *sm, const gm_block_needs *needs);

#endif
