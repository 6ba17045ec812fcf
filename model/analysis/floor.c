/* Lowers a predicted time to one that the launch cannot beat, whatever was left out.
 *
 * What is not modelled only adds time, so a safe margin under the prediction would do, but for one
 * thing: an unknown value is taken to be 0, and the side of a branch that this picks may be the
 * dearer one. What other blocks write is a guess too, once a wait for them was given up. So the
 * work under such branches is doubtful, and the time shrinks to what the rest needs. */
#include "model/analysis/caveats.h"
#include "model/analysis/effort.h"
#include "model/analysis/thresholds.h"

#include <math.h>

static uint32_t unknown_taints(const gm_plan *plan) {
    return GM_FROM_UNKNOWN | (plan->graph->launch->is_data_missing ? GM_FROM_DATA : 0);
}

static bool is_unknown(const gm_plan *plan, gm_value value) {
    return plan->values[value].taint & unknown_taints(plan);
}

/* Marks the blocks from a branch up to where its sides have all met again. */
static void doubt_sides(const gm_counted_launch *launch, const gm_block *branching,
                        bool *is_doubtful) {
    const gm_graph *graph = launch->plan->graph;
    const gm_loop *loop = branching->loop;
    if (loop && gm_may_leave(loop, branching)) {
        if (launch->plan->loops[loop->index].wait == GM_WAIT_UNKNOWN)
            return; /* it is given up at once */
        GM_EACH_LOOP_BLOCK (block, graph, loop)
            is_doubtful[block->index] = true;
    }
    size_t join = GM_MAX(branching->next[0]->index, branching->next[1]->index);
    for (size_t i = branching->index + 1; i < join; i++) {
        const gm_block *block = graph->blocks.items[i];
        is_doubtful[i] = true;
        if (!block->next[0])
            join = graph->blocks.count;
        for (int side = 0; side < 2 && block->next[side]; side++)
            join = GM_MAX(join, (size_t)block->next[side]->index);
    }
}

static bool *doubtful_blocks(gm_task *scratch, const gm_counted_launch *launch) {
    const gm_graph *graph = launch->plan->graph;
    bool *is_doubtful = GM_NEW(scratch, bool, graph->blocks.count);
    uint32_t guesses =
        unknown_taints(launch->plan) |
        (gm_executor_notes(launch->executor)->abandoned_wait ? GM_FROM_OTHER_BLOCKS : 0);
    GM_EACH_BLOCK (block, graph)
        if (block->next[1] && launch->sample->total.blocks[block->index].visits > 0 &&
            gm_site_taint(launch->plan, gm_branch_of(block)) & guesses)
            doubt_sides(launch, block, is_doubtful);
    return is_doubtful;
}

typedef struct doubts {
    gm_effort effort;
    bool has_conflicts; /* accesses that may have taken turns, and far longer than their bytes */
} doubts;

/* An unknown address is the same in every lane, which is the best case for a load alone. */
static void doubt_accesses(const gm_counted_launch *launch, const gm_block *block, bool is_doubtful,
                           doubts *all) {
    GM_EACH (const gm_step, step, launch->plan->blocks[block->index].steps) {
        const gm_inst *inst = step->inst;
        if (step->site == GM_NO_SITE || !gm_moves_data(inst))
            continue;
        const gm_site_counts *counts = &launch->sample->total.sites[step->site];
        bool is_guess = is_unknown(launch->plan, inst->guard) ||
                        (gm_writes_memory(inst) && is_unknown(launch->plan, inst->sources[0]));
        if (counts->requests <= 0 || !(is_doubtful || is_guess))
            continue;
        all->effort.bytes += gm_site_bytes(launch, step);
        all->has_conflicts |=
            inst->op == GM_OP_ATOMIC || counts->sectors > 2 * counts->ideal_sectors ||
            (inst->space == GM_SPACE_SHARED && counts->wavefronts > 2 * counts->ideal_wavefronts) ||
            (is_guess && inst->space != GM_SPACE_SHARED && gm_writes_memory(inst));
    }
}

static double rest_of(double whole, double part) {
    return whole > 0 ? fmax(1 - part / whole, 0) : 1;
}

/* Of the time that the kernel runs, the share that it needs without the doubtful work. */
static double certain_share(gm_task *scratch, const gm_time *time,
                            const gm_counted_launch *launch) {
    const bool *is_doubtful = doubtful_blocks(scratch, launch);
    gm_effort whole;
    const gm_effort *spent = gm_spent_efforts(scratch, launch, &whole);
    doubts all = {0};
    bool has_loop = false; /* whose latency may be most of the time, for few instructions */
    GM_EACH_BLOCK (block, launch->plan->graph) {
        has_loop |=
            is_doubtful[block->index] && gm_is_header(block) && spent[block->index].cycles > 0;
        all.effort.cycles += is_doubtful[block->index] ? spent[block->index].cycles : 0;
        doubt_accesses(launch, block, is_doubtful[block->index], &all);
    }
    /* Turns at a lock are certain, unless the wait for one was never seen to end. */
    double turns = gm_executor_notes(launch->executor)->abandoned_wait ? 0 : time->contended_share;
    double cycles = rest_of(whole.cycles, all.effort.cycles);
    double bytes = all.has_conflicts ? 0 : rest_of(whole.bytes, all.effort.bytes);
    double by_units =
        fmax(fmax(cycles * time->busy[GM_UNIT_ISSUE], bytes * time->busy[GM_UNIT_DRAM]),
             fmax(time->busy[GM_UNIT_DISPATCH], turns));
    return fmin(fmax(has_loop ? 0 : fmin(cycles, bytes), by_units), 1);
}

/* What the documented peaks allow. */
static double roof_seconds(const gm_analysis *analysis, const gm_gpu *gpu) {
    const gm_traffic *traffic = &analysis->traffic;
    double seconds = (traffic->dram_read_bytes + traffic->dram_write_bytes) / gpu->dram.bandwidth;
    for (int peak = 0; peak < GM_PEAK_COUNT; peak++)
        if (gpu->peaks[peak] > 0)
            seconds = fmax(seconds, analysis->counters.flops[peak] / gpu->peaks[peak]);
    return seconds;
}

void gm_lower_to_floor(gm_task *scratch, gm_analysis *analysis, const gm_counted_launch *launch) {
    gm_time *time = &analysis->time;
    double fixed = fmin(launch->gpu->launch.empty_kernel / time->seconds, 1);
    double safe = fmin(time->low_seconds,
                       fmax(SAFE_SHARE * time->seconds, roof_seconds(analysis, launch->gpu)));
    time->seconds = time->low_seconds = safe * fmax(certain_share(scratch, time, launch), fixed);
    time->high_seconds = NAN;
}
