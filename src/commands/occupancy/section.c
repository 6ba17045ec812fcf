#include "src/commands/occupancy/section.h"

#include "model/base/units.h"
#include "src/commands/question.h"

#include <math.h>

static const char *const limit_names[GM_LIMIT_COUNT] = {
    [GM_LIMIT_REGISTERS] = "registers", [GM_LIMIT_SHARED_MEMORY] = "shared_memory",
    [GM_LIMIT_WARPS] = "warps",         [GM_LIMIT_BLOCKS] = "blocks",
    [GM_LIMIT_BARRIERS] = "barriers",   [GM_LIMIT_TENSOR_MEMORY] = "tensor_memory"};

static uint32_t warp_slots(const gm_sm_limits *sm) {
    return sm->threads / GM_WARP_SIZE;
}

static double percent_of(const gm_sm_limits *sm, const gm_residency *fit) {
    return 100.0 * fit->warps / warp_slots(sm);
}

static gm_block_needs with_smem(gm_block_needs needs, int64_t bytes) {
    needs.static_smem = 0;
    needs.dynamic_smem = (uint32_t)bytes;
    return needs;
}

static gm_block_needs with_registers(gm_block_needs needs, int64_t registers) {
    needs.registers = (uint32_t)registers;
    return needs;
}

/* "registers and shared memory" */
static const char *limiters_in_words(gm_task *task, const gm_sm_limits *sm,
                                     const gm_residency *fit) {
    const char *words[GM_LIMIT_COUNT];
    size_t count = 0;
    if (fit->limits[GM_LIMIT_REGISTERS] == fit->blocks)
        words[count++] = "registers";
    if (fit->limits[GM_LIMIT_SHARED_MEMORY] == fit->blocks)
        words[count++] = "shared memory";
    if (fit->limits[GM_LIMIT_BARRIERS] == fit->blocks)
        words[count++] = "barriers";
    if (fit->limits[GM_LIMIT_TENSOR_MEMORY] == fit->blocks)
        words[count++] = "tensor memory";
    /* Short of 100%, blocks that use up either kind of slot are of the wrong size. */
    if (fit->limits[GM_LIMIT_WARPS] == fit->blocks || fit->limits[GM_LIMIT_BLOCKS] == fit->blocks)
        words[count++] = fit->warps < warp_slots(sm) ? "block size" : "warp slots";
    return gm_show_series(task, words, count, "and");
}

void gm_put_residency(gm_node node, const gm_sm_limits *sm, const gm_residency *fit) {
    gm_put_count(node, "blocks_per_sm", fit->blocks);
    gm_put_count(node, "warps_per_sm", fit->warps);
    gm_put_number(node, "percent", percent_of(sm, fit));
    gm_put_text(node, "limited_by", limiters_in_words(node.task, sm, fit));
    gm_node limiters = gm_put_list(node, "limiters");
    for (int limit = 0; limit < GM_LIMIT_COUNT; limit++)
        if (fit->limits[limit] == fit->blocks)
            gm_put_text(limiters, NULL, limit_names[limit]);
}

static void put_needs(gm_node node, const gm_sm_limits *sm, const gm_block_needs *needs) {
    gm_put_count(node, "threads", needs->threads);
    gm_put_count(node, "registers", needs->registers ? (double)needs->registers : NAN);
    gm_put_count(node, "shared_memory", gm_smem_of(needs));
    gm_put_count(node, "barriers", needs->barriers);
    gm_put_count(node, "tensor_columns", needs->tensor_columns);
    gm_put_flag(node, "opt_in", gm_smem_of(needs) > sm->smem_per_block);
}

static void put_resources(gm_node node, const gm_sm_limits *sm, const gm_block_needs *needs,
                          const gm_residency *fit) {
    const double per_block[GM_LIMIT_COUNT] = {fit->registers_per_block,
                                              fit->smem_per_block,
                                              ceil(needs->threads / (double)GM_WARP_SIZE),
                                              1,
                                              needs->barriers,
                                              needs->tensor_columns};
    const double per_sm[GM_LIMIT_COUNT] = {sm->registers,
                                           fit->smem_pool,
                                           warp_slots(sm),
                                           fit->limits[GM_LIMIT_BLOCKS],
                                           sm->barriers ? (double)sm->barriers : NAN,
                                           sm->tensor_columns ? (double)sm->tensor_columns : NAN};
    for (int limit = 0; limit < GM_LIMIT_COUNT; limit++) {
        gm_node resource = gm_put_object(node, limit_names[limit]);
        gm_put_count(resource, "per_block", per_block[limit]);
        gm_put_count(resource, "per_sm", per_sm[limit]);
        gm_put_count(resource, "blocks",
                     fit->limits[limit] == GM_UNLIMITED ? NAN : (double)fit->limits[limit]);
    }
    gm_put_count(node, "shared_memory.reserved", sm->smem_reserved);
}

static void put_best_blocks(gm_node node, const gm_sm_limits *sm, const gm_block_needs *needs) {
    gm_block_needs trial = *needs;
    trial.threads = gm_best_block(sm, needs);
    gm_residency best = gm_fit_blocks(sm, &trial);
    gm_put_count(node, "max_block", gm_largest_block(sm, needs));
    gm_put_count(node, "best_block", trial.threads);
    gm_put_number(node, "best_percent", percent_of(sm, &best));
    gm_node sizes = gm_put_list(node, "best_blocks");
    for (uint32_t warps = 1; best.warps && warps <= sm->threads_per_block / GM_WARP_SIZE; warps++) {
        trial.threads = warps * GM_WARP_SIZE;
        if (gm_fit_blocks(sm, &trial).warps == best.warps)
            gm_put_count(sizes, NULL, trial.threads);
    }
}

static void put_change(gm_node step, const char *name, double before, double after) {
    if (after == before)
        return;
    gm_put_count(gm_put_object(step, name), "most", after);
    gm_put_count(gm_put_object(step, name), "shed", before - after);
}

static void put_next_step(gm_node node, const gm_sm_limits *sm, const gm_block_needs *needs,
                          const gm_residency *fit) {
    gm_block_needs less = *needs;
    if (!gm_shed(sm, fit, &less)) {
        gm_put_text(node, "next", NULL);
        return;
    }
    gm_residency next = gm_fit_blocks(sm, &less);
    gm_node step = gm_put_object(node, "next");
    gm_put_residency(step, sm, &next);
    put_change(step, "registers", needs->registers, less.registers);
    put_change(step, "shared_memory", gm_smem_of(needs), gm_smem_of(&less));
    put_change(step, "barriers", needs->barriers, less.barriers);
    put_change(step, "tensor_memory", needs->tensor_columns, less.tensor_columns);
}

static void put_cliff(gm_node node, const gm_sm_limits *sm, double now, int64_t most,
                      gm_block_needs beyond) {
    gm_residency fit = gm_fit_blocks(sm, &beyond);
    gm_put_count(node, "most", (double)most);
    gm_put_count(node, "spare", (double)most - now);
    gm_put_count(node, "then_blocks_per_sm", fit.blocks);
    gm_put_number(node, "then_percent", percent_of(sm, &fit));
}

static void put_headroom(gm_node node, const gm_sm_limits *sm, const gm_block_needs *needs,
                         uint32_t blocks) {
    if (!blocks) {
        gm_put_text(node, "headroom", NULL);
        return;
    }
    int64_t registers = GM_MAX(gm_most_registers(sm, needs, blocks), 0);
    int64_t bytes = gm_most_smem(sm, needs, blocks);
    put_cliff(gm_put_object(node, "headroom.registers"), sm, needs->registers, registers,
              with_registers(*needs, registers + 1));
    put_cliff(gm_put_object(node, "headroom.shared_memory"), sm, gm_smem_of(needs), bytes,
              with_smem(*needs, bytes + 1));
}

static void put_placement(gm_node node, uint32_t sms, gm_placement placed) {
    gm_put_count(node, "sms", sms ? (double)sms : NAN);
    gm_put_count(node, "active", sms ? (double)placed.clusters : NAN);
    gm_put_count(node, "sms_left_over", sms ? (double)(sms - placed.sms) : NAN);
}

static void put_clusters(gm_node node, const gm_gpu *gpu, const gm_block_needs *needs,
                         uint32_t blocks) {
    if (!needs->cluster_blocks) {
        gm_put_text(node, "cluster", NULL);
        return;
    }
    node = gm_put_object(node, "cluster");
    gm_put_count(node, "blocks", needs->cluster_blocks);
    put_placement(node, gpu->sms, gm_place_blocks(gpu, needs, blocks));
    gm_node gpcs = gm_put_list(node, "gpcs");
    for (uint32_t i = 0; i < gpu->cluster.gpc_count; i++)
        put_placement(gm_put_object(gpcs, NULL), gpu->cluster.gpcs[i],
                      gm_place_in_gpc(gpu->cluster.gpcs[i], needs, blocks));
}

static void put_waves(gm_node node, const gm_gpu *gpu, const uint32_t grid[3],
                      gm_placement placed) {
    double total = (double)grid[0] * grid[1] * grid[2], wave = (double)placed.blocks;
    if (!total || !wave) {
        gm_put_number(node, "waves", NAN);
        gm_put_text(node, "grid", NULL);
        return;
    }
    double tail = fmod(total, wave);
    gm_put_number(node, "waves", total / wave);
    gm_put_count(node, "grid.blocks", total);
    gm_put_count(node, "grid.blocks_per_wave", wave);
    gm_put_count(node, "grid.full_waves", (total - tail) / wave);
    gm_put_count(node, "grid.tail_blocks", tail);
    gm_put_number(node, "grid.tail_percent", 100 * tail / wave);
    gm_put_count(node, "grid.idle_sms", gpu->sms - fmin(total, placed.sms));
}

const char *gm_put_occupancy(gm_node node, const gm_gpu *gpu, const gm_launch_shape *launch) {
    const gm_sm_limits *sm = &gpu->limits;
    const gm_block_needs *needs = &launch->needs;
    const char *obstacle = gm_launch_obstacle(node.task, gpu, launch);
    gm_residency fit = gm_fit_blocks(sm, needs);
    if (obstacle)
        fit.blocks = fit.warps = 0;
    if (!gm_extents_fit(launch->block, sm->block))
        fit.limits[GM_LIMIT_WARPS] = 0;
    node = gm_put_object(node, "occupancy");
    gm_put_residency(node, sm, &fit);
    gm_put_text(node, "obstacle", obstacle);
    put_needs(gm_put_object(node, "needs"), sm, needs);
    put_resources(gm_put_object(node, "limits"), sm, needs, &fit);
    put_best_blocks(node, sm, needs);
    if (gm_extents_fit(launch->block, sm->block) && gm_extents_fit(launch->grid, sm->grid))
        put_next_step(node, sm, needs, &fit);
    else
        gm_put_text(node, "next", NULL);
    put_headroom(node, sm, needs, fit.blocks);
    put_clusters(node, gpu, needs, fit.blocks);
    put_waves(node, gpu, launch->grid, gm_place_blocks(gpu, needs, fit.blocks));
    return obstacle;
}

static void put_carveout_assumption(gm_node root, const gm_sm_limits *sm,
                                    const gm_block_needs *needs) {
    gm_block_needs free_choice = *needs;
    free_choice.carveout_percent = -1;
    gm_residency fit = gm_fit_blocks(sm, needs), most = gm_fit_blocks(sm, &free_choice);
    gm_text text = {root.task};
    gm_print(&text, "A carve-out of %d%% gives %s of shared memory per SM.",
             needs->carveout_percent, gm_show_size(root.task, fit.smem_pool));
    if (most.blocks > fit.blocks)
        gm_print(&text, " Without that preference, %u blocks would fit.", most.blocks);
    gm_assume(root, "%s", text.bytes);
}

static void put_cluster_assumptions(gm_node root, const gm_gpu *gpu, uint32_t blocks) {
    if (blocks > gpu->cluster.blocks && blocks <= gpu->cluster.blocks_opt_in)
        gm_assume(root,
                  "The opt-in to clusters of more than %u blocks is assumed: set "
                  "cudaFuncAttributeNonPortableClusterSizeAllowed with cudaFuncSetAttribute.",
                  gpu->cluster.blocks);
    if (blocks <= 2 || blocks > gpu->cluster.blocks_opt_in || !gpu->sms)
        return;
    if (gpu->cluster.gpc_count)
        gm_assume(root, "Cards of one model differ in the sizes of their GPCs, and so in the SMs "
                        "that clusters leave over. 'gpumodel calibrate' finds yours.");
    else
        gm_assume(root, "The device has no cluster.gpcs, so a cluster may take any SMs.");
}

void gm_put_occupancy_assumptions(gm_node root, const gm_gpu *gpu, const gm_block_needs *needs) {
    const gm_sm_limits *sm = &gpu->limits;
    const char *plain = gm_show_size(root.task, sm->smem_per_block);
    if (needs->opt_in && gm_smem_of(needs) > sm->smem_per_block &&
        gm_smem_of(needs) <= sm->smem_per_block_opt_in)
        gm_assume(root,
                  "The opt-in to more than %s of shared memory is assumed: raise "
                  "cudaFuncAttributeMaxDynamicSharedMemorySize with "
                  "cudaFuncSetAttribute.%s",
                  plain,
                  needs->static_smem > sm->smem_per_block
                      ? " That much must be declared dynamic (extern __shared__)."
                      : "");
    if (needs->carveout_percent >= 0)
        put_carveout_assumption(root, sm, needs);
    put_cluster_assumptions(root, gpu, needs->cluster_blocks);
}
