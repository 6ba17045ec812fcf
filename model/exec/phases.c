/* The end of a barrier's phase, and the pairing of waits with arrivals in a trace.
 *
 * Where warps keep step, every arrival and wait is run, in the iterations that count for nothing
 * too, so the executor knows the phase that each belongs to. A phase to which a recorded request
 * contributes gets a barrier of its own in the trace. A recorded wait for a phase that lies in a
 * gap takes that barrier's last recorded one, which joins the two sides of the gap as if nothing
 * lay between. A phase that has been waited for takes no more contributions. So each wait follows
 * all that it waits for, in the executor's order, and a replay cannot deadlock. */
#include "model/exec/waiting.h"

bool gm_is_pairing(const gm_executor *executor, const gm_warp *warp) {
    return executor->trace_pairs && warp->trace && warp->weight > 0;
}

static uint32_t add_barrier(gm_executor *executor) {
    gm_block_trace *trace = executor->trace_pairs;
    do
        GM_PUSH(executor->run.recorder, trace->barriers, (gm_barrier_state){0});
    while (trace->barriers.count <= GM_BARRIERS);
    return (uint32_t)trace->barriers.count - 1;
}

uint32_t gm_record_signal(gm_executor *executor, gm_live_barrier *barrier, uint64_t ordinal) {
    gm_recorded_phase *phase = &barrier->recent[ordinal % GM_RECENT_PHASES];
    if (!phase->barrier || phase->ordinal < ordinal)
        *phase = (gm_recorded_phase){.ordinal = ordinal, .barrier = add_barrier(executor)};
    return phase->ordinal == ordinal && !phase->is_awaited ? phase->barrier : add_barrier(executor);
}

/* The latest recorded phase before `end`, which then takes no more. */
static uint32_t await_phase(gm_live_barrier *barrier, uint64_t end) {
    gm_recorded_phase *latest = NULL;
    for (gm_recorded_phase *phase = barrier->recent; phase < barrier->recent + GM_RECENT_PHASES;
         phase++)
        if (phase->barrier && phase->ordinal < end && (!latest || phase->ordinal > latest->ordinal))
            latest = phase;
    if (!latest)
        return 0;
    latest->is_awaited = true;
    return latest->barrier;
}

/* What only peers send, as where each source has a barrier of its own, comes as late as what this
 * block last sent to them. */
uint32_t gm_record_wait(gm_executor *executor, gm_live_barrier *barrier) {
    uint32_t own = await_phase(barrier, barrier->ordinal);
    return own || !barrier->has_peers || !executor->last_sent
               ? own
               : await_phase(executor->last_sent, UINT64_MAX);
}

static void count_contribution(gm_barrier_state *barrier, gm_request *request) {
    if (request->kind == GM_REQUEST_ARRIVE || request->kind == GM_REQUEST_SYNC)
        barrier->expected++;
    else if (request->kind == GM_REQUEST_BULK_COPY && request->pattern->shared_bytes)
        barrier->bytes += request->pattern->shared_bytes;
    else if (request->kind != GM_REQUEST_WAIT)
        request->barrier = 0;
}

void gm_finish_pairing(gm_block_trace *trace) {
    gm_barrier_state *barriers = trace->barriers.items;
    for (uint32_t i = 0; i < trace->warp_count; i++)
        GM_EACH (gm_request, request, trace->warps[i].requests)
            if (request->barrier >= GM_BARRIERS)
                count_contribution(&barriers[request->barrier], request);
    for (uint32_t i = 0; i < trace->warp_count; i++)
        GM_EACH (gm_request, request, trace->warps[i].requests)
            if (request->kind == GM_REQUEST_WAIT && request->barrier >= GM_BARRIERS &&
                !barriers[request->barrier].expected && !barriers[request->barrier].bytes) {
                request->kind = GM_REQUEST_NONE;
                request->barrier = 0;
            }
}

void gm_hold_warp(gm_executor *executor, gm_warp *warp, const gm_step *step,
                  gm_live_barrier *barrier, uint32_t lanes) {
    warp->wait =
        (gm_hold){.step = step, .barrier = barrier, .lanes = lanes, .since = executor->notes.work};
    barrier->waiters++;
}

void gm_release_waiters(gm_executor *executor, gm_live_barrier *barrier) {
    GM_EACH_HOME (home, executor)
        for (gm_warp *warp = home->warps;
             barrier->waiters && warp < home->warps + executor->warp_count; warp++)
            if (warp->wait.barrier == barrier) {
                warp->passed_lanes |= warp->wait.lanes;
                warp->wait = (gm_hold){0};
                barrier->waiters--;
            }
}

void gm_end_phase(gm_executor *executor, gm_live_barrier *barrier) {
    barrier->ordinal++;
    barrier->state.arrived = 0;
    barrier->announced = 0;
    barrier->pace = barrier->open_pace;
    barrier->open_pace = (gm_pace){0};
    executor->phases_ended++;
    executor->changes += executor->plan->polls_phases;
    gm_release_waiters(executor, barrier);
}
