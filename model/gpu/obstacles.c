#include "model/gpu/obstacles.h"

#include "model/base/units.h"

static gm_text *another(gm_text *reasons) {
    gm_print(reasons, "%s", reasons->length ? "; " : "");
    return reasons;
}

static void explain_extents(gm_text *reasons, const char *what, const uint32_t extents[3],
                            const uint32_t limits[3]) {
    gm_task *task = reasons->task;
    for (int axis = 0; axis < 3; axis++)
        if (extents[axis] > limits[axis])
            gm_print(another(reasons), "the %s is %s in %c, over the limit of %s", what,
                     gm_show_count(task, extents[axis]), "xyz"[axis],
                     gm_show_count(task, limits[axis]));
}

static void explain_block(gm_text *reasons, const gm_sm_limits *sm, const gm_launch_shape *launch) {
    uint32_t most = GM_MIN(sm->threads_per_block, sm->threads);
    if (launch->needs.threads <= most) {
        explain_extents(reasons, "block", launch->block, sm->block);
        return;
    }
    double threads = launch->block[0]
                         ? (double)launch->block[0] * launch->block[1] * launch->block[2]
                         : launch->needs.threads;
    gm_print(another(reasons), "a block of %s threads is over the limit of %s",
             gm_show_count(reasons->task, threads), gm_show_count(reasons->task, most));
}

static void explain_registers(gm_text *reasons, const gm_sm_limits *sm,
                              const gm_block_needs *needs) {
    if (needs->registers > sm->registers_per_thread) {
        gm_print(another(reasons), "%u registers per thread are over the limit of %u",
                 needs->registers, sm->registers_per_thread);
        return;
    }
    if (needs->threads > sm->threads_per_block)
        return;
    gm_task *task = reasons->task;
    gm_print(another(reasons),
             "%u threads with %u registers each exceed the %s registers of a block", needs->threads,
             needs->registers, gm_show_count(task, sm->registers_per_block));
    if ((uint64_t)needs->threads * needs->registers <= sm->registers_per_block)
        gm_print(reasons,
                 ", once registers are rounded up to %u per warp and warps to a multiple of %u",
                 sm->register_unit, GM_MAX(sm->sub_partitions, sm->launch_sub_partitions));
    gm_block_needs registers_alone = {needs->threads, needs->registers};
    int64_t most = gm_most_registers(sm, needs, 1);
    uint32_t largest = gm_largest_block(sm, &registers_alone);
    if (most > 0 && largest)
        gm_print(reasons, ": use at most %d registers, or at most %u threads", (int)most, largest);
}

static void explain_smem(gm_text *reasons, const gm_sm_limits *sm, const gm_block_needs *needs) {
    gm_task *task = reasons->task;
    double asked = gm_smem_of(needs);
    bool opt_in_helps = !needs->opt_in && asked <= gm_smem_per_block_limit(sm, true);
    gm_block_needs trial = *needs;
    trial.opt_in = !opt_in_helps;
    double limit = (double)GM_MAX(gm_most_smem(sm, &trial, 1), 0);
    gm_print(another(reasons), "%s B of shared memory is %s B over the %s B that a block may have",
             gm_show_count(task, asked), gm_show_count(task, asked - limit),
             gm_show_count(task, limit));
    if (opt_in_helps)
        gm_print(reasons, " without the opt-in: raise cudaFuncAttributeMaxDynamicSharedMemorySize "
                          "with cudaFuncSetAttribute");
}

static uint32_t largest_cluster(const gm_gpu *gpu) {
    uint32_t most = GM_MAX(gpu->cluster.blocks, gpu->cluster.blocks_opt_in);
    if (gpu->sms)
        most = GM_MIN(most, gpu->cluster.gpc_count ? gpu->cluster.gpcs[0] : gpu->sms);
    return GM_MAX(most, 1U);
}

static bool divides_grid(const gm_launch_shape *launch, int axis) {
    return !launch->cluster[axis] || launch->grid[axis] % launch->cluster[axis] == 0;
}

bool gm_cluster_fits(const gm_gpu *gpu, const gm_launch_shape *launch) {
    return launch->needs.cluster_blocks <= largest_cluster(gpu) && divides_grid(launch, 0) &&
           divides_grid(launch, 1) && divides_grid(launch, 2);
}

static void explain_cluster(gm_text *reasons, const gm_gpu *gpu, const gm_launch_shape *launch) {
    gm_task *task = reasons->task;
    const uint32_t *cluster = launch->cluster;
    if (launch->needs.cluster_blocks > largest_cluster(gpu)) {
        if (!gpu->cluster.blocks)
            gm_print(another(reasons), "clusters need compute capability 9.0, and it has %u.%u",
                     gpu->major, gpu->minor);
        else
            gm_print(another(reasons), "a cluster of %s blocks is over the limit of %u",
                     gm_show_count(task, (double)cluster[0] * cluster[1] * cluster[2]),
                     largest_cluster(gpu));
        return;
    }
    for (int axis = 0; axis < 3; axis++)
        if (!divides_grid(launch, axis))
            gm_print(another(reasons),
                     "the grid is %s in %c, which is not a multiple of the cluster's %u",
                     gm_show_count(task, launch->grid[axis]), "xyz"[axis], cluster[axis]);
}

static void explain_tensor_memory(gm_text *reasons, const gm_sm_limits *sm,
                                  const gm_block_needs *needs) {
    if (sm->tensor_columns)
        gm_print(another(reasons), "%u columns of tensor memory are more than the %u of an SM",
                 needs->tensor_columns, sm->tensor_columns);
    else
        gm_print(another(reasons), "it has no tensor memory");
}

static void explain_cooperation(gm_text *reasons, const gm_gpu *gpu, const gm_launch_shape *launch,
                                uint32_t blocks_per_sm) {
    double blocks = (double)launch->grid[0] * launch->grid[1] * launch->grid[2];
    double resident = (double)gm_place_blocks(gpu, &launch->needs, blocks_per_sm).blocks;
    if (gpu->sms && blocks > resident)
        gm_print(another(reasons),
                 "all %s blocks of a cooperative launch must be resident at once, and only %s fit",
                 gm_show_count(reasons->task, blocks), gm_show_count(reasons->task, resident));
}

const char *gm_launch_obstacle(gm_task *task, const gm_gpu *gpu, const gm_launch_shape *launch) {
    const gm_sm_limits *sm = &gpu->limits;
    gm_residency fit = gm_fit_blocks(sm, &launch->needs);
    gm_text reasons = {task};
    explain_block(&reasons, sm, launch);
    explain_extents(&reasons, "grid", launch->grid, sm->grid);
    if (!fit.limits[GM_LIMIT_REGISTERS])
        explain_registers(&reasons, sm, &launch->needs);
    if (!fit.limits[GM_LIMIT_SHARED_MEMORY])
        explain_smem(&reasons, sm, &launch->needs);
    if (!fit.limits[GM_LIMIT_BARRIERS])
        gm_print(another(&reasons), "%u barriers are more than the %u of an SM",
                 launch->needs.barriers, sm->barriers);
    if (!fit.limits[GM_LIMIT_TENSOR_MEMORY])
        explain_tensor_memory(&reasons, sm, &launch->needs);
    explain_cluster(&reasons, gpu, launch);
    if (launch->is_cooperative && fit.blocks && !reasons.length)
        explain_cooperation(&reasons, gpu, launch, fit.blocks);
    if (!fit.blocks && !reasons.length)
        gm_print(&reasons, "no such block fits on an SM");
    return reasons.bytes ? reasons.bytes : launch->obstacle;
}
