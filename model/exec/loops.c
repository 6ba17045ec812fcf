/* Runs a long counted loop as its first and last iterations and a few windows between them. Each
 * iteration in a window stands for its share of those that are skipped. */
#include "model/exec/state.h"

enum { LAST_ITERATIONS = 2, LAST_IF_PIPELINED = 5, LEAST_QUOTA = 4, MAX_WINDOWS = 32 };
/* A trace has few, long windows: at the start of each, what the iterations before had fetched looks
 * new to the caches. This is about their length over their number. */
enum { TRACED_WINDOW_ASPECT = 16 };

/* A pipelined loop stops fetching a few iterations before its end. */
static uint32_t last_iterations(const gm_loop_plan *plan) {
    return plan->copies_ahead ? LAST_IF_PIPELINED : LAST_ITERATIONS;
}

void gm_enter_loop(const gm_executor *executor, gm_warp *warp, const gm_loop *loop) {
    gm_loop_state *state = &warp->loops[loop->index];
    state->iteration = state->skipped = 0;
    state->entered = warp->trace ? warp->trace->time : 0;
    state->stage = GM_LOOP_OBSERVING;
    state->quota = executor->run.quota;
    state->countdown =
        state->quota && executor->plan->loops[loop->index].test.compare ? 1 : UINT64_MAX;
    state->weight = state->outer_weight = warp->weight;
}

static int64_t distance(const gm_executor *executor, const gm_warp *warp, gm_loop_test test,
                        uint32_t lane) {
    gm_type type = test.compare->from;
    uint64_t a =
        gm_extend(gm_lane(gm_register(executor, warp, test.compare->sources[0]), lane), type);
    uint64_t b =
        gm_extend(gm_lane(gm_register(executor, warp, test.compare->sources[1]), lane), type);
    bool may_wrap = test.repeats == (GM_LESS | GM_GREATER) && gm_types[type].bits == 32;
    return gm_extend(a - b, may_wrap ? GM_S32 : GM_S64);
}

/* Iterations still to run, or 0 where the test does not come to an end. */
static uint64_t iterations_left(uint32_t repeats, int64_t now, int64_t before) {
    int64_t slope = (int64_t)((uint64_t)now - (uint64_t)before);
    if (!slope || (now && (now < 0) == (slope < 0)))
        return 0;
    uint64_t span = now < 0 ? -(uint64_t)now : (uint64_t)now,
             stride = slope < 0 ? -(uint64_t)slope : (uint64_t)slope;
    if (repeats == (GM_LESS | GM_GREATER))
        return span % stride ? 0 : span / stride;
    if (repeats & (slope < 0 ? GM_LESS : GM_GREATER))
        return 0;
    return repeats & GM_EQUAL ? span / stride + 1 : (span + stride - 1) / stride;
}

/* The lanes whose tests stand for all in `mask`. */
static uint32_t telling_lanes(const gm_executor *executor, const gm_warp *warp, gm_loop_test test,
                              uint32_t mask) {
    bool is_uniform = gm_register(executor, warp, test.compare->results[0])->is_uniform;
    return is_uniform ? mask & -mask : mask;
}

/* Until the first lane leaves; 0 where that cannot be told. */
static uint64_t common_iterations(const gm_executor *executor, gm_warp *warp, const gm_loop *loop,
                                  uint32_t mask) {
    gm_loop_test test = executor->plan->loops[loop->index].test;
    uint64_t fewest = UINT64_MAX;
    GM_EACH_LANE (lane, telling_lanes(executor, warp, test, mask)) {
        uint64_t left = iterations_left(test.repeats, distance(executor, warp, test, lane),
                                        warp->loops[loop->index].distance[lane]);
        fewest = GM_MIN(fewest, left);
    }
    return fewest;
}

/* The iterations to skip before the next window, or after the last. Each window lies at the same
 * phase of its stratum. */
static uint64_t next_gap(gm_loop_state *state) {
    double share = (state->windows_run + state->phase) / state->windows;
    uint64_t until = share >= 1 ? state->to_skip : (uint64_t)(share * (double)state->to_skip + 0.5);
    until = GM_MAX(GM_MIN(until, state->to_skip), state->skipped_here);
    uint64_t gap = until - state->skipped_here;
    state->skipped_here = until;
    return gap;
}

/* A regular loop has one window, which follows on from its first iterations. */
static uint64_t open_windows(gm_executor *executor, const gm_loop_plan *plan, gm_loop_state *state,
                             uint64_t middle) {
    uint32_t aspect = executor->run.recorder ? TRACED_WINDOW_ASPECT : 1;
    state->windows = 1;
    while (plan->is_irregular && state->windows < MAX_WINDOWS &&
           state->windows * state->windows * aspect < state->quota)
        state->windows *= 2;
    state->window = state->quota / state->windows;
    state->windows_run = 0;
    state->to_skip = middle - (uint64_t)state->windows * state->window;
    state->skipped_here = 0;
    state->phase = plan->is_irregular || executor->run.phase >= 1 ? executor->run.phase : 0;
    state->weight = state->outer_weight * (double)middle / (state->windows * state->window);
    state->countdown = state->window;
    state->stage = GM_LOOP_IN_WINDOW;
    executor->notes.skipped_iterations = true;
    executor->notes.skipped_state |= plan->carries_state;
    executor->is_stale |= plan->carries_state;
    return next_gap(state);
}

static uint64_t close_window(const gm_loop_plan *plan, gm_loop_state *state) {
    if (++state->windows_run < state->windows) {
        state->countdown = state->window;
        return next_gap(state);
    }
    state->weight = state->outer_weight;
    state->countdown = last_iterations(plan);
    state->stage = GM_LOOP_OBSERVING;
    state->quota = GM_MAX(state->quota / 2, LEAST_QUOTA); /* for the lanes that go on */
    return next_gap(state);
}

uint64_t gm_repeat_loop(gm_executor *executor, gm_warp *warp, const gm_loop *loop, uint32_t mask) {
    gm_loop_state *state = &warp->loops[loop->index];
    const gm_loop_plan *plan = &executor->plan->loops[loop->index];
    state->iteration++;
    if (--state->countdown)
        return 0;
    if (state->stage == GM_LOOP_IN_WINDOW)
        return close_window(plan, state);
    if (state->stage == GM_LOOP_OBSERVING) {
        GM_EACH_LANE (lane, mask)
            state->distance[lane] = distance(executor, warp, plan->test, lane);
        state->stage = GM_LOOP_PLANNING;
        state->countdown = 1;
        return 0;
    }
    uint64_t left = common_iterations(executor, warp, loop, mask);
    if (left > state->quota + state->quota / 4 + last_iterations(plan))
        return open_windows(executor, plan, state, left - last_iterations(plan));
    state->countdown = left ? left : state->iteration;
    state->stage = GM_LOOP_OBSERVING;
    return 0;
}
