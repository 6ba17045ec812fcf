#include "model/streams/costs.h"

#include "model/streams/in_program.h"

#include <math.h>

static const gm_copy_figures *pinned_for(const gm_gpu *gpu, const gm_operation *copy) {
    return copy->step->kind == GM_STEP_TO_HOST ? &gpu->host_link.pinned_to_host
                                               : &gpu->host_link.pinned_to_device;
}

static const gm_pageable_figures *pageable_for(const gm_gpu *gpu, const gm_operation *copy) {
    return copy->step->kind == GM_STEP_TO_HOST ? &gpu->host_link.pageable_to_host
                                               : &gpu->host_link.pageable_to_device;
}

/* The device has the time of a whole round trip, and what is left of that after the call and the
 * gap is taken to be the same each way. */
gm_overheads gm_overheads_of(const gm_gpu *gpu, gm_launch_mode mode,
                             const gm_operation *operation) {
    const gm_pipeline_step *step = operation->step;
    bool is_copy = gm_is_copy(step);
    double round_trip = gpu->launch.synchronized;
    if (is_copy)
        round_trip = operation->pinned ? pinned_for(gpu, operation)->latency
                                       : pageable_for(gpu, operation)->latency;
    double after_call = fmax(round_trip - gpu->launch.stream, 0);
    double gap = fmin(is_copy ? gpu->host_link.queued : gpu->launch.queued, after_call);
    gm_overheads overheads = {(after_call - gap) / 2, gap};
    if (operation->dropped || gm_is_on_host(step))
        overheads.gap = 0;
    else if ((mode == GM_AS_GRAPH || operation->graph) && !is_copy)
        overheads.gap = gpu->launch.graph;
    return overheads;
}

/* The CPU stages pageable memory, at a rate that depends on whether its cache holds the bytes.
 * Between the two sizes that are measured, the time per byte goes with the logarithm of the size.
 */
static double copy_bandwidth(const gm_gpu *gpu, const gm_operation *copy) {
    double pinned = pinned_for(gpu, copy)->bandwidth;
    if (copy->pinned)
        return pinned;
    const gm_pageable_figures *figures = pageable_for(gpu, copy);
    double doublings = log2(fmax(copy->amount / GM_SMALL_COPY_BYTES, 1));
    double large = fmin(doublings / log2((double)GM_LARGE_COPY_BYTES / GM_SMALL_COPY_BYTES), 1);
    return fmin(figures->bandwidth / (large + (1 - large) / figures->small_ratio), pinned);
}

double gm_link_share(const gm_gpu *gpu, const gm_operation *copy) {
    return copy_bandwidth(gpu, copy) / pinned_for(gpu, copy)->bandwidth;
}

double gm_work_seconds(const gm_gpu *gpu, const gm_operation *operation) {
    if (operation->dropped)
        return 0;
    if (!gm_is_copy(operation->step))
        return operation->amount;
    return operation->amount / copy_bandwidth(gpu, operation);
}

static double share_of(double part, double whole) {
    return whole > 0 ? fmin(part / whole, 1) : 0;
}

gm_kernel_cost gm_cost_of_analysis(const gm_gpu *gpu, const gm_analysis *analysis) {
    const gm_time *time = &analysis->time;
    gm_kernel_cost cost = {
        .seconds =
            fmax(time->seconds - gpu->launch.empty_kernel, 0) + gm_tail_seconds(gpu, analysis),
        .waves = analysis->blocks / ((double)gpu->sms * analysis->residency.blocks),
        .dram_bytes = analysis->traffic.dram_read_bytes + analysis->traffic.dram_write_bytes};
    for (int pipe = 0; pipe < GM_PEAK_COUNT; pipe++) {
        cost.flops += analysis->counters.flops[pipe];
        if (gpu->peaks[pipe] > 0)
            cost.arithmetic_seconds += analysis->counters.flops[pipe] / gpu->peaks[pipe];
    }
    double busiest = 0;
    for (int unit = 0; unit <= GM_UNIT_LOAD_STORE; unit++)
        busiest = fmax(busiest, time->busy[unit]);
    double memory = fmax(time->busy[GM_UNIT_DRAM], time->busy[GM_UNIT_L2]);
    cost.dram_share = share_of(memory * time->seconds, cost.seconds);
    cost.sm_share =
        share_of(busiest * time->seconds, cost.seconds) * share_of(analysis->blocks, gpu->sms);
    return cost;
}

static gm_kernel_cost cost_at_roof(double flops, double arithmetic, double bytes, double memory) {
    double seconds = fmax(arithmetic, memory);
    return (gm_kernel_cost){.seconds = seconds,
                            .waves = INFINITY,
                            .dram_share = share_of(memory, seconds),
                            .sm_share = share_of(arithmetic, seconds),
                            .flops = flops,
                            .dram_bytes = bytes,
                            .arithmetic_seconds = arithmetic};
}

gm_kernel_cost gm_cost_of_work(const gm_gpu *gpu, gm_peak pipe, double flops, double bytes) {
    return cost_at_roof(flops, flops > 0 ? flops / gpu->peaks[pipe] : 0, bytes,
                        bytes / gpu->dram.read_bandwidth);
}

gm_kernel_cost gm_cost_of_device_copy(const gm_gpu *gpu, double bytes) {
    return cost_at_roof(0, 0, 2 * bytes, 2 * bytes / gpu->dram.copy_bandwidth);
}

gm_kernel_cost gm_cost_of_time(double seconds, double share) {
    return (gm_kernel_cost){.seconds = seconds,
                            .waves = share < 1 ? share : INFINITY,
                            .flops = NAN,
                            .dram_bytes = NAN,
                            .arithmetic_seconds = NAN};
}

/* A sample of blocks gives the traffic to within a few percent, and any real reuse doubles it. */
bool gm_is_elementwise(const gm_analysis *analysis) {
    const gm_counters *counters = &analysis->counters;
    const gm_access_totals *loads = &counters->global_load, *stores = &counters->global_store;
    const double slack = 1.5, most_inputs = 8;
    return stores->requests > 0 && counters->shared_requests == 0 &&
           counters->global_atomic.requests == 0 &&
           loads->requested_bytes <= most_inputs * stores->requested_bytes &&
           loads->ideal_sectors * GM_SECTOR_BYTES <= slack * analysis->traffic.dram_read_bytes &&
           loads->sectors + stores->sectors <=
               slack * (loads->ideal_sectors + stores->ideal_sectors);
}
