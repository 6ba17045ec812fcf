/* Occupancy is the least of the blocks that each resource allows, after rounding up to its
 * allocation unit. The inverse questions are answered by search over that one function.
 *
 * The blocks of a cluster run on different SMs of one GPC. So each GPC holds as many whole clusters
 * as it has room for, and one with fewer SMs than a cluster has blocks holds none. */
#include "model/gpu/occupancy.h"

static uint64_t round_up(uint64_t value, uint32_t unit) {
    if (unit & (unit - 1))
        return (value + unit - 1) / unit * unit;
    return unit ? (value + unit - 1) & ~(uint64_t)(unit - 1) : value;
}

static uint32_t saturate(uint64_t value) {
    return value < UINT32_MAX ? (uint32_t)value : UINT32_MAX;
}

static uint32_t warps_of(uint32_t threads) {
    return threads / GM_WARP_SIZE + (threads % GM_WARP_SIZE != 0);
}

static uint32_t registers_per_warp(const gm_sm_limits *sm, uint32_t registers) {
    return saturate(round_up((uint64_t)registers * GM_WARP_SIZE, sm->register_unit));
}

/* A warp's registers lie in one sub-partition, so what is left over in each is lost. */
static uint32_t blocks_in_register_file(const gm_sm_limits *sm, uint32_t sub_partitions,
                                        uint32_t warps, uint32_t per_warp) {
    if (round_up(warps, sub_partitions) * per_warp > sm->registers_per_block)
        return 0;
    return sm->registers / (sub_partitions * per_warp) * sub_partitions / warps;
}

static uint32_t register_limit(const gm_sm_limits *sm, uint32_t warps, uint32_t registers) {
    if (registers > sm->registers_per_thread)
        return 0;
    if (!registers || !warps)
        return GM_UNLIMITED;
    uint32_t per_warp = registers_per_warp(sm, registers);
    if (sm->launch_sub_partitions > sm->sub_partitions &&
        !blocks_in_register_file(sm, sm->launch_sub_partitions, warps, per_warp))
        return 0;
    return blocks_in_register_file(sm, sm->sub_partitions ? sm->sub_partitions : 1, warps,
                                   per_warp);
}

uint32_t gm_smem_per_block_limit(const gm_sm_limits *sm, bool opt_in) {
    return opt_in && sm->smem_per_block_opt_in > sm->smem_per_block ? sm->smem_per_block_opt_in
                                                                    : sm->smem_per_block;
}

/* The driver takes the smallest carve-out that meets the preference and holds one block. */
static uint32_t smem_pool(const gm_sm_limits *sm, int32_t percent, uint32_t per_block) {
    if (percent < 0)
        return sm->smem;
    uint64_t wanted = (uint64_t)percent * sm->smem / 100;
    for (uint32_t i = 0; i < sm->carveout_count; i++)
        if (sm->carveouts[i] >= wanted && sm->carveouts[i] >= per_block)
            return sm->carveouts[i];
    return sm->smem;
}

static void fit_smem(const gm_sm_limits *sm, const gm_block_needs *needs, gm_residency *fit) {
    uint64_t asked = (uint64_t)needs->static_smem + needs->dynamic_smem;
    fit->smem_per_block = saturate(round_up(asked + sm->smem_reserved, sm->smem_unit));
    fit->smem_pool = smem_pool(sm, needs->carveout_percent, fit->smem_per_block);
    if (asked > gm_smem_per_block_limit(sm, needs->opt_in))
        fit->limits[GM_LIMIT_SHARED_MEMORY] = 0;
    else
        fit->limits[GM_LIMIT_SHARED_MEMORY] =
            fit->smem_per_block ? fit->smem_pool / fit->smem_per_block : GM_UNLIMITED;
}

gm_residency gm_fit_blocks(const gm_sm_limits *sm, const gm_block_needs *needs) {
    gm_residency fit;
    uint32_t warps = warps_of(needs->threads);
    fit.registers_per_block = saturate((uint64_t)registers_per_warp(sm, needs->registers) * warps);
    fit.limits[GM_LIMIT_REGISTERS] = register_limit(sm, warps, needs->registers);
    fit_smem(sm, needs, &fit);
    fit.limits[GM_LIMIT_WARPS] =
        warps && needs->threads <= sm->threads_per_block ? sm->threads / GM_WARP_SIZE / warps : 0;
    fit.limits[GM_LIMIT_BLOCKS] =
        needs->cluster_blocks && sm->blocks_in_clusters ? sm->blocks_in_clusters : sm->blocks;
    fit.limits[GM_LIMIT_TENSOR_MEMORY] =
        needs->tensor_columns ? sm->tensor_columns / needs->tensor_columns : GM_UNLIMITED;
    fit.limits[GM_LIMIT_BARRIERS] =
        sm->barriers && needs->barriers ? sm->barriers / needs->barriers : GM_UNLIMITED;

    fit.blocks = GM_UNLIMITED;
    for (int limit = 0; limit < GM_LIMIT_COUNT; limit++)
        fit.blocks = fit.limits[limit] < fit.blocks ? fit.limits[limit] : fit.blocks;
    fit.warps = fit.blocks * warps;
    return fit;
}

gm_placement gm_place_in_gpc(uint32_t sms, const gm_block_needs *needs, uint32_t blocks_per_sm) {
    uint32_t size = needs->cluster_blocks ? needs->cluster_blocks : 1;
    uint64_t clusters = sms < size ? 0 : (uint64_t)sms * blocks_per_sm / size;
    uint64_t blocks = clusters * size;
    return (gm_placement){
        .clusters = clusters, .blocks = blocks, .sms = blocks < sms ? (uint32_t)blocks : sms};
}

gm_placement gm_place_blocks(const gm_gpu *gpu, const gm_block_needs *needs,
                             uint32_t blocks_per_sm) {
    if (!needs->cluster_blocks || !gpu->cluster.gpc_count)
        return gm_place_in_gpc(gpu->sms, needs, blocks_per_sm);
    gm_placement all = {0};
    for (uint32_t i = 0; i < gpu->cluster.gpc_count; i++) {
        gm_placement part = gm_place_in_gpc(gpu->cluster.gpcs[i], needs, blocks_per_sm);
        all.clusters += part.clusters;
        all.blocks += part.blocks;
        all.sms += part.sms;
    }
    return all;
}

/* The largest value in [0, high] of `*need`, a field of `trial`, at which `limit` allows `blocks`.
 * It bisects, so more of the need must never allow more blocks. */
static int64_t most_of(const gm_sm_limits *sm, gm_block_needs *trial, uint32_t *need, int64_t high,
                       gm_limit limit, uint32_t blocks) {
    int64_t low = -1;
    while (low < high) {
        *need = (uint32_t)((low + high + 1) / 2);
        if (gm_fit_blocks(sm, trial).limits[limit] >= blocks)
            low = *need;
        else
            high = (int64_t)*need - 1;
    }
    return low;
}

int64_t gm_most_registers(const gm_sm_limits *sm, const gm_block_needs *needs, uint32_t blocks) {
    gm_block_needs trial = *needs;
    int64_t most =
        most_of(sm, &trial, &trial.registers, sm->registers_per_thread, GM_LIMIT_REGISTERS, blocks);
    return most ? most : -1;
}

int64_t gm_most_smem(const gm_sm_limits *sm, const gm_block_needs *needs, uint32_t blocks) {
    gm_block_needs trial = *needs;
    trial.static_smem = 0;
    int64_t high = gm_smem_per_block_limit(sm, needs->opt_in);
    /* A block that outgrows the preferred carve-out gets a larger one, which may hold more blocks
     * than the smaller did. So each carve-out is searched on its own, largest first. */
    for (uint32_t i = sm->carveout_count; needs->carveout_percent >= 0 && i-- > 0;) {
        uint32_t share = sm->carveouts[i] / blocks;
        share -= sm->smem_unit ? share % sm->smem_unit : 0;
        if (share < sm->smem_reserved)
            break;
        trial.dynamic_smem = share - sm->smem_reserved;
        trial.dynamic_smem = trial.dynamic_smem < high ? trial.dynamic_smem : (uint32_t)high;
        if (gm_fit_blocks(sm, &trial).limits[GM_LIMIT_SHARED_MEMORY] >= blocks)
            return trial.dynamic_smem;
    }
    return most_of(sm, &trial, &trial.dynamic_smem, high, GM_LIMIT_SHARED_MEMORY, blocks);
}

static uint32_t next_smaller_block(uint32_t threads) {
    return (threads - 1) / GM_WARP_SIZE * GM_WARP_SIZE;
}

uint32_t gm_largest_block(const gm_sm_limits *sm, const gm_block_needs *needs) {
    gm_block_needs trial = *needs;
    trial.threads = sm->threads_per_block;
    while (trial.threads && !gm_fit_blocks(sm, &trial).blocks)
        trial.threads = next_smaller_block(trial.threads);
    return trial.threads;
}

uint32_t gm_best_block(const gm_sm_limits *sm, const gm_block_needs *needs) {
    gm_block_needs trial = *needs;
    uint32_t best = 0, most_threads = 0;
    for (trial.threads = sm->threads_per_block; trial.threads;
         trial.threads = next_smaller_block(trial.threads)) {
        uint32_t threads = gm_fit_blocks(sm, &trial).blocks * trial.threads;
        if (threads > most_threads) {
            most_threads = threads;
            best = trial.threads;
        }
    }
    return best;
}

bool gm_shed(const gm_sm_limits *sm, const gm_residency *fit, gm_block_needs *needs) {
    uint32_t wanted = fit->blocks + 1;
    if (fit->limits[GM_LIMIT_REGISTERS] < wanted) {
        int64_t registers = gm_most_registers(sm, needs, wanted);
        if (registers < 0)
            return false;
        needs->registers = (uint32_t)registers;
    }
    if (fit->limits[GM_LIMIT_SHARED_MEMORY] < wanted) {
        int64_t bytes = gm_most_smem(sm, needs, wanted);
        if (bytes < 0)
            return false;
        needs->static_smem = bytes < needs->static_smem ? (uint32_t)bytes : needs->static_smem;
        needs->dynamic_smem = (uint32_t)bytes - needs->static_smem;
    }
    if (fit->limits[GM_LIMIT_BARRIERS] < wanted)
        needs->barriers = sm->barriers / wanted;
    while (needs->tensor_columns > GM_LEAST_TENSOR_COLUMNS &&
           sm->tensor_columns / needs->tensor_columns < wanted)
        needs->tensor_columns /= 2;
    return gm_fit_blocks(sm, needs).blocks >= wanted;
}
