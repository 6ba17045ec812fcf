#include "src/commands/analyze/metrics.h"

#include "src/commands/roofline/dtype.h"
#include "src/commands/roofline/section.h"
#include "src/commands/thresholds.h"

#include <math.h>
#include <string.h>

typedef struct level {
    double bytes, intensity, bandwidth;
} level;

typedef struct figures {
    gm_counters counters;
    gm_traffic traffic;
    double time_us, low_us, high_us, clock;
    double busy[GM_UNIT_COUNT], stalls[GM_STALL_COUNT];
    double tensor_flops, achieved_flops, achieved_percent, active_lanes;
    level requested, l1, l2;
} figures;

#define COUNT(field) GM_METRIC_COUNT, offsetof(figures, field)
#define NUMBER(field) GM_METRIC_NUMBER, offsetof(figures, field)
#define ALL GM_AFFECTS_ALL
#define GLOBAL GM_AFFECTS_GLOBAL
#define SHARED GM_AFFECTS_SHARED
#define FLOPS GM_AFFECTS_FLOPS

const gm_metric gm_metrics[] = {
    {"time.us", ALL, NUMBER(time_us)},
    {"time.low_us", ALL, NUMBER(low_us)},
    {"time.high_us", ALL, NUMBER(high_us)},
    {"time.clock", 0, NUMBER(clock)},

    {"busy.issue", ALL, NUMBER(busy[GM_UNIT_ISSUE])},
    {"busy.alu", ALL, NUMBER(busy[GM_UNIT_ALU])},
    {"busy.imad", ALL, NUMBER(busy[GM_UNIT_IMAD])},
    {"busy.fp32", ALL, NUMBER(busy[GM_UNIT_FP32])},
    {"busy.fp16", ALL, NUMBER(busy[GM_UNIT_FP16])},
    {"busy.fp64", ALL, NUMBER(busy[GM_UNIT_FP64])},
    {"busy.sfu", ALL, NUMBER(busy[GM_UNIT_SFU])},
    {"busy.tensor", ALL, NUMBER(busy[GM_UNIT_TENSOR])},
    {"busy.load_store", ALL, NUMBER(busy[GM_UNIT_LOAD_STORE])},
    {"busy.texture", ALL, NUMBER(busy[GM_UNIT_TEXTURE])},
    {"busy.bulk_copy", ALL, NUMBER(busy[GM_UNIT_BULK])},
    {"busy.cluster", ALL, NUMBER(busy[GM_UNIT_CLUSTER])},
    {"busy.l2", ALL, NUMBER(busy[GM_UNIT_L2])},
    {"busy.atomics", ALL, NUMBER(busy[GM_UNIT_ATOMICS])},
    {"busy.dram", ALL, NUMBER(busy[GM_UNIT_DRAM])},
    {"busy.dispatch", ALL, NUMBER(busy[GM_UNIT_DISPATCH])},
    {"stalls.global", ALL, NUMBER(stalls[GM_STALL_GLOBAL])},
    {"stalls.shared", ALL, NUMBER(stalls[GM_STALL_SHARED])},
    {"stalls.arithmetic", ALL, NUMBER(stalls[GM_STALL_ARITHMETIC])},
    {"stalls.barrier", ALL, NUMBER(stalls[GM_STALL_BARRIER])},
    {"stalls.bulk_copy", ALL, NUMBER(stalls[GM_STALL_BULK_COPY])},
    {"stalls.mbarrier", ALL, NUMBER(stalls[GM_STALL_MBARRIER])},
    {"stalls.busy_unit", ALL, NUMBER(stalls[GM_STALL_BUSY_UNIT])},

    {"resources.registers"},
    {"resources.static_smem"},
    {"resources.dynamic_smem"},
    {"resources.spill_bytes"},
    {"resources.tensor_columns"},
    {"occupancy.percent"},
    {"occupancy.waves"},

    {"global.load.requests", GLOBAL, COUNT(counters.global_load.requests)},
    {"global.load.sectors", GLOBAL, COUNT(counters.global_load.sectors)},
    {"global.load.ideal_sectors", GLOBAL, COUNT(counters.global_load.ideal_sectors)},
    {"global.store.requests", GLOBAL, COUNT(counters.global_store.requests)},
    {"global.store.sectors", GLOBAL, COUNT(counters.global_store.sectors)},
    {"global.store.ideal_sectors", GLOBAL, COUNT(counters.global_store.ideal_sectors)},
    {"global.atomic.requests", GLOBAL, COUNT(counters.global_atomic.requests)},
    {"global.atomic.sectors", GLOBAL, COUNT(counters.global_atomic.sectors)},
    {"local.load.sectors", GLOBAL, COUNT(counters.local_load.sectors)},
    {"local.store.sectors", GLOBAL, COUNT(counters.local_store.sectors)},
    {"bulk.load.copies", GLOBAL, COUNT(counters.bulk_load.requests)},
    {"bulk.load.bytes", GLOBAL, COUNT(counters.bulk_load.requested_bytes)},
    {"bulk.load.sectors", GLOBAL, COUNT(counters.bulk_load.sectors)},
    {"bulk.store.copies", GLOBAL, COUNT(counters.bulk_store.requests)},
    {"bulk.store.bytes", GLOBAL, COUNT(counters.bulk_store.requested_bytes)},
    {"bulk.store.sectors", GLOBAL, COUNT(counters.bulk_store.sectors)},
    {"texture.load.requests", GLOBAL, COUNT(counters.texture_load.requests)},
    {"texture.load.sectors", GLOBAL, COUNT(counters.texture_load.sectors)},
    {"texture.store.requests", GLOBAL, COUNT(counters.surface_store.requests)},
    {"texture.store.sectors", GLOBAL, COUNT(counters.surface_store.sectors)},
    {"tensor_memory.load_bytes", FLOPS, COUNT(counters.tensor_memory_load_bytes)},
    {"tensor_memory.store_bytes", FLOPS, COUNT(counters.tensor_memory_store_bytes)},

    {"shared.requests", SHARED, COUNT(counters.shared_requests)},
    {"shared.wavefronts", SHARED, COUNT(counters.shared_wavefronts)},
    {"shared.ideal_wavefronts", SHARED, COUNT(counters.shared_ideal_wavefronts)},
    {"shared.remote_requests", SHARED, COUNT(counters.remote_requests)},
    {"shared.remote_bytes", SHARED, COUNT(counters.remote_bytes)},
    {"shared.mbarrier_waits", SHARED, COUNT(counters.barrier_waits)},

    {"l2.read_sectors", GLOBAL, COUNT(traffic.l2_read_sectors)},
    {"l2.write_sectors", GLOBAL, COUNT(traffic.l2_write_sectors)},
    {"dram.read_bytes", GLOBAL, COUNT(traffic.dram_read_bytes)},
    {"dram.write_bytes", GLOBAL, COUNT(traffic.dram_write_bytes)},

    {"warp_instructions", ALL, COUNT(counters.warp_instructions)},
    {"active_lanes", ALL, NUMBER(active_lanes)},
    {"branches.reached", 0, COUNT(counters.branches)},
    {"branches.divergent", 0, COUNT(counters.divergent_branches)},

    {"flops.fp64", FLOPS, COUNT(counters.flops[GM_PEAK_FP64])},
    {"flops.fp32", FLOPS, COUNT(counters.flops[GM_PEAK_FP32])},
    {"flops.fp16", FLOPS, COUNT(counters.flops[GM_PEAK_FP16])},
    {"flops.tensor", FLOPS, COUNT(tensor_flops)},

    {"roofline.intensity", GLOBAL | FLOPS},
    {"roofline.time_us", GLOBAL | FLOPS},
    {"roofline.achieved_flops", ALL, NUMBER(achieved_flops)},
    {"roofline.achieved_percent", ALL, NUMBER(achieved_percent)},
    {"roofline.requested.bytes", GLOBAL, COUNT(requested.bytes)},
    {"roofline.requested.intensity", GLOBAL | FLOPS, NUMBER(requested.intensity)},
    {"roofline.l1.bytes", GLOBAL, COUNT(l1.bytes)},
    {"roofline.l1.intensity", GLOBAL | FLOPS, NUMBER(l1.intensity)},
    {"roofline.l1.bandwidth", 0, NUMBER(l1.bandwidth)},
    {"roofline.l2.bytes", GLOBAL, COUNT(l2.bytes)},
    {"roofline.l2.intensity", GLOBAL | FLOPS, NUMBER(l2.intensity)},
    {"roofline.l2.bandwidth", 0, NUMBER(l2.bandwidth)},
    {NULL},
};

/* The pipe whose work takes longest at its peak. A GPU with no FP16 pipe does that work in FP32. */
static gm_peak busiest_pipe(const gm_counters *counters, const gm_gpu *gpu, double *flops) {
    double work[GM_PEAK_COUNT];
    memcpy(work, counters->flops, sizeof work);
    if (gpu->peaks[GM_PEAK_FP16] == 0)
        work[GM_PEAK_FP32] += work[GM_PEAK_FP16];
    gm_peak busiest = GM_PEAK_FP32;
    for (int pipe = 0; pipe < GM_PEAK_COUNT; pipe++)
        if (gpu->peaks[pipe] > 0 &&
            work[pipe] / gpu->peaks[pipe] > work[busiest] / gpu->peaks[busiest])
            busiest = (gm_peak)pipe;
    *flops = work[busiest];
    return busiest;
}

static level level_of(double flops, double bytes) {
    return (level){bytes, flops / bytes};
}

static void take_time(figures *all, const gm_time *time) {
    all->time_us = time->seconds * 1e6;
    all->low_us = time->low_seconds * 1e6;
    all->high_us = time->high_seconds * 1e6;
    all->clock = time->clock;
    for (int unit = 0; unit < GM_UNIT_COUNT; unit++)
        all->busy[unit] = 100 * time->busy[unit];
    for (int stall = 0; stall < GM_STALL_COUNT; stall++)
        all->stalls[stall] = 100 * time->stalls[stall];
}

static figures figures_of(const gm_analysis *analysis, double flops) {
    const gm_counters *counts = &analysis->counters;
    const gm_traffic *traffic = &analysis->traffic;
    figures all = {*counts, *traffic};
    take_time(&all, &analysis->time);
    for (int pipe = 0; pipe < GM_PEAK_COUNT; pipe++)
        all.tensor_flops += gm_is_tensor_pipe((gm_peak)pipe) ? counts->flops[pipe] : 0;
    all.active_lanes = counts->thread_instructions / counts->warp_instructions;
    const gm_access_totals *global[] = {
        &counts->global_load, &counts->global_store, &counts->global_atomic, &counts->bulk_load,
        &counts->bulk_store,  &counts->texture_load, &counts->surface_store};
    double requested = 0, sectors = counts->local_load.sectors + counts->local_store.sectors;
    for (size_t i = 0; i < GM_COUNT(global); i++) {
        requested += global[i]->requested_bytes;
        sectors += global[i]->sectors;
    }
    all.requested = level_of(flops, requested);
    all.l1 = level_of(flops, GM_SECTOR_BYTES * sectors);
    all.l2 =
        level_of(flops, GM_SECTOR_BYTES * (traffic->l2_read_sectors + traffic->l2_write_sectors +
                                           traffic->l2_atomic_sectors));
    return all;
}

static void put_metric(gm_node root, const gm_metric *metric, const figures *all) {
    double value = NAN;
    if (all)
        memcpy(&value, (const char *)all + metric->offset, sizeof value);
    if (metric->kind == GM_METRIC_COUNT)
        gm_put_count(root, metric->name, value);
    else if (metric->kind == GM_METRIC_NUMBER)
        gm_put_number(root, metric->name, value);
    else if (!gm_get(root.json, metric->name))
        gm_put_number(root, metric->name, NAN);
}

void gm_put_metrics(gm_node root, const gm_analyzed_launch *analyzed) {
    const gm_analysis *analysis = analyzed->analysis;
    const gm_gpu *gpu = &analyzed->device->gpu;
    double flops;
    gm_peak pipe = busiest_pipe(&analysis->counters, gpu, &flops);
    figures all = figures_of(analysis, flops);
    if (analysis->ran) {
        gm_roof roof = gm_put_roofline(root, gpu, pipe, flops,
                                       all.traffic.dram_read_bytes + all.traffic.dram_write_bytes);
        all.achieved_percent = 100 * roof.time / analysis->time.seconds;
        if (analysis->spill_share <= 0) /* or else the traffic is in doubt too */
            all.low_us = fmin(fmax(all.low_us, roof.time * 1e6), all.time_us);
    }
    all.achieved_flops = flops / all.time_us * 1e6;
    if (gm_is_floor(analysis))
        all.achieved_flops = all.achieved_percent = NAN;
    all.l1.bandwidth = gpu->l1.bandwidth * gpu->sms * gpu->clock;
    all.l2.bandwidth = gpu->l2.read_bandwidth;
    for (const gm_metric *metric = gm_metrics; metric->name; metric++)
        put_metric(root, metric, analysis->ran ? &all : NULL);
    if (analysis->ran && !gm_is_floor(analysis))
        gm_put_flag(root, "roofline.near_roof", all.achieved_percent >= GM_NEAR_ROOF_PERCENT);
    else
        gm_put_text(root, "roofline.near_roof", NULL);
    gm_node incomplete = gm_put_list(root, "incomplete");
    for (const gm_metric *metric = gm_metrics; metric->name; metric++)
        if (metric->effects & analysis->incomplete)
            gm_put_text(incomplete, NULL, metric->name);
}
