/* The occupancy section of a result. */
#ifndef GM_SRC_CALC_OCCUPANCY_H
#define GM_SRC_CALC_OCCUPANCY_H

#include "model/calc/occupancy.h"
#include "src/result/result.h"

typedef struct gm_launch_shape {
    gm_block_needs needs;
    uint32_t block[3];    /* zeros where only needs.threads is known */
    uint32_t grid[3];     /* zeros where there is none */
    const char *obstacle; /* a reason beyond these why it cannot launch, or NULL */
} gm_launch_shape;

/* Whether each extent is within the device's limit for it. */
static inline bool gm_extents_fit(const uint32_t extents[3], const uint32_t limits[3]) {
    return extents[0] <= limits[0] && extents[1] <= limits[1] && extents[2] <= limits[2];
}

/* Why the launch is impossible and what would make it possible, or NULL where it launches. */
const char *gm_launch_obstacle(gm_task *task, const gm_gpu *gpu, const gm_launch_shape *launch);

/* Writes occupancy.* under `node`, and returns the obstacle, which is also occupancy.obstacle. */
const char *gm_put_occupancy(gm_node node, const gm_gpu *gpu, const gm_launch_shape *launch);
/* Adds occupancy.curves, which the picture needs. */
void gm_put_occupancy_curves(gm_node node, const gm_gpu *gpu, const gm_block_needs *needs);
/* Appends to a list what the occupancy takes for granted, such as the opt-in. */
void gm_put_occupancy_assumptions(gm_node list, const gm_gpu *gpu, const gm_block_needs *needs);

/* Writes blocks_per_sm, warps_per_sm, percent and limiters. */
void gm_put_residency(gm_node node, const gm_sm_limits *sm, const gm_residency *fit);

#endif
