/* Takes a block's warps in turn. Each runs until it exits, waits at a barrier, or is about to poll
 * a word that another warp may write.
 *
 * A barrier counts the warps that have arrived, whether they wait there or go on. It opens when as
 * many have as it was told to expect, or, told nothing, all that have not exited. */
#include "model/exec/state.h"

#include <string.h>

#define EACH_WARP(warp, executor)                                                                  \
    for (gm_warp * (warp) = (executor)->warps;                                                     \
         (warp) < (executor)->warps + (executor)->warp_count; (warp)++)

/* A barrier as a warp names it: this + its number + its warps (0 for all) shifted. */
enum { TAKEN = 1 << 4, WARPS_SHIFT = 5 };

static bool waits_at(const gm_warp *warp, uint64_t request) {
    return warp->barrier && warp->barrier_request % GM_BARRIERS == request % GM_BARRIERS;
}

static void open_barrier(gm_executor *executor, uint64_t request) {
    uint32_t threads = 0, votes = 0;
    EACH_WARP(warp, executor) {
        if (!waits_at(warp, request) || !warp->barrier->computes)
            continue;
        threads += __builtin_popcount(warp->active);
        votes += __builtin_popcount(
            warp->active &
            gm_true_lanes(gm_register(executor, warp, warp->barrier->inst->sources[2])));
    }
    EACH_WARP(warp, executor) {
        if (!waits_at(warp, request))
            continue;
        uint32_t mode = warp->barrier->inst->mode;
        gm_lanes result;
        gm_set_uniform(&result, mode == GM_BARRIER_POPC  ? votes
                                : mode == GM_BARRIER_AND ? votes == threads
                                                         : votes > 0);
        gm_set_result(executor, warp, warp->barrier->inst, 0, &result);
        warp->barrier = NULL;
    }
    executor->arrived[request % GM_BARRIERS] = 0;
}

bool gm_reach_barrier(gm_executor *executor, gm_warp *warp, const gm_step *step, uint32_t mask) {
    uint64_t request = mask ? TAKEN : 0, operands[2] = {0};
    for (uint32_t i = 0; mask && i < GM_MIN(step->inst->source_count, 2); i++)
        operands[i] = (uint32_t)gm_lane(gm_register(executor, warp, step->inst->sources[i]),
                                        __builtin_ctz(mask));
    uint64_t expected = operands[1] / GM_WARP_SIZE;
    request += operands[0] % GM_BARRIERS + (expected << WARPS_SHIFT);
    bool waits = step->inst->mode != GM_BARRIER_ARRIVE;
    gm_record_request(executor, warp,
                      (gm_request){.warps = expected,
                                   .site = step->site,
                                   .weight = (float)warp->weight,
                                   .barrier = operands[0] % GM_BARRIERS,
                                   .kind = !mask   ? GM_REQUEST_NONE
                                           : waits ? GM_REQUEST_SYNC
                                                   : GM_REQUEST_ARRIVE});
    if (!mask || !executor->plan->warps_interact)
        return true;
    if (waits) {
        warp->barrier = step;
        warp->barrier_request = request;
    }
    if (expected && ++executor->arrived[request % GM_BARRIERS] >= expected)
        open_barrier(executor, request);
    return !waits;
}

/* Warps that swap a word of shared memory each read it before any of them swaps, so they fail as
 * often as on a GPU. In global memory the other blocks matter more: see contention.c. Warps that
 * take their work from a shared counter do so in turn, so that each gets its part. */
bool gm_may_poll(const gm_executor *executor, gm_warp *warp, const gm_step *step) {
    const gm_loop *loop = warp->block->loop;
    const gm_loop_plan *plan = loop ? &executor->plan->loops[loop->index] : NULL;
    if (!plan || (plan->poll != step && plan->taker != step) || !executor->plan->warps_interact)
        return true;
    bool yields = plan->wait == GM_WAIT_RETRY
                      ? step->inst->space == GM_SPACE_SHARED
                      : warp->loops[loop->index].iteration > 0 || plan->taker == step;
    warp->has_yielded = yields && !warp->has_yielded;
    return !warp->has_yielded;
}

/* No warp can run. Then all that have not exited are at the barrier for all, or else one for some
 * of them lacks an arrival, as where iterations were skipped, and is opened first. */
static bool open_last_barrier(gm_executor *executor) {
    uint64_t request = 0;
    EACH_WARP(warp, executor)
    if (warp->barrier)
        request = GM_MAX(request, warp->barrier_request);
    if (request)
        open_barrier(executor, request);
    return request;
}

static bool run_those_ready(gm_executor *executor) {
    bool any = false;
    EACH_WARP(warp, executor)
    if (warp->block && !warp->barrier) {
        gm_run_warp(executor, warp);
        any = true;
    }
    return any;
}

void gm_run_warps(gm_executor *executor, gm_warp_trace *traces) {
    bool interact = executor->plan->warps_interact;
    memset(executor->arrived, 0, sizeof executor->arrived);
    EACH_WARP(warp, executor) {
        warp->work = 0;
        warp->block = NULL;
        warp->barrier = NULL;
    }
    uint32_t count = executor->run.first_warp_only && !interact ? 1 : executor->warp_count;
    for (uint32_t i = 0; i < count && !executor->is_broken_off; i++) {
        executor->warps[i].trace = traces ? &traces[i] : NULL;
        gm_start_warp(executor, &executor->warps[i]);
        gm_run_warp(executor, &executor->warps[i]);
    }
    while (interact && !executor->is_broken_off)
        if (!run_those_ready(executor) && !open_last_barrier(executor))
            break;
}
