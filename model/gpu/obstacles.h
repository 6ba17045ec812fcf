/* Why a launch is impossible. */
#ifndef GM_MODEL_GPU_OBSTACLES_H
#define GM_MODEL_GPU_OBSTACLES_H

#include "model/base/task.h"
#include "model/gpu/occupancy.h"

typedef struct gm_launch_shape {
    gm_block_needs needs;
    uint32_t block[3];    /* zeros where only needs.threads is known */
    uint32_t grid[3];     /* zeros where there is none */
    const char *obstacle; /* a reason beyond these why it cannot launch, or NULL */
    uint32_t cluster[3];  /* zeros where there is none */
    bool is_cooperative;
} gm_launch_shape;

/* Whether each extent is within the device's limit for it. */
static inline bool gm_extents_fit(const uint32_t extents[3], const uint32_t limits[3]) {
    return extents[0] <= limits[0] && extents[1] <= limits[1] && extents[2] <= limits[2];
}

/* Whether the GPU has such clusters, and they divide the grid. True for none. */
bool gm_cluster_fits(const gm_gpu *gpu, const gm_launch_shape *launch);

/* Why the launch is impossible and what would make it possible, or NULL where it launches. */
const char *gm_launch_obstacle(gm_task *task, const gm_gpu *gpu, const gm_launch_shape *launch);

#endif
