/* Runs an index expression: a program that ends in GM_OP_RESULT. */
#ifndef GM_MODEL_EXEC_INDEX_H
#define GM_MODEL_EXEC_INDEX_H

#include "model/device.h"
#include "model/ir/program.h"

typedef struct gm_warp_indices {
    uint32_t block_index[3], warp;
    uint32_t active;
    int64_t index[GM_WARP_SIZE];
} gm_warp_indices;

/* The indices of every warp of each of `blocks`, block by block. */
gm_warp_indices *gm_run_index(gm_task *task, const gm_program *program, const uint32_t grid[3],
                              const uint32_t block[3], const uint32_t (*blocks)[3],
                              size_t block_count);

#endif
