/* Sampling a pipeline: loops whose warps hand work to each other through barriers.
 *
 * A producer and its consumers run different loops, which may be unrolled, peeled and nested
 * differently, so they cannot each choose their own windows. The loop that fetches the data leads:
 * it is sampled like any other, and each of its signals carries the weight of its iteration. A loop
 * that waits for such a signal follows: it takes that weight on, and passes it to those that wait
 * for it in turn. So all of them count, and record, the same pieces of work.
 *
 * The iterations in a gap are run silently, which keeps stages, parities and barriers exact. Only
 * where that would cost too much does the leader truly skip, by whole turns of its ring. Its
 * followers then go on from where they were, and leave their loops when it has no more for them.
 * A loop that carries more than its stage, such as the next tile of a persistent kernel, cannot
 * skip and go on. Its first iterations, as many as can be afforded, then stand for all. */
#include "model/exec/thresholds.h"
#include "model/exec/waiting.h"

#include <math.h>

/* The innermost loop round the warp that has barriers in it, or NULL. */
static const gm_loop *pipeline_of(const gm_executor *executor, const gm_warp *warp) {
    const gm_loop *loop = warp->block ? warp->block->loop : NULL;
    while (loop && !executor->plan->loops[loop->index].role)
        loop = loop->parent;
    return loop;
}

static bool has_role(const gm_executor *executor, const gm_loop *loop, gm_loop_role role) {
    return loop && executor->plan->loops[loop->index].role == role;
}

void gm_set_pace(gm_executor *executor, const gm_warp *warp, gm_live_barrier *barrier) {
    const gm_loop *loop = pipeline_of(executor, warp);
    gm_pace *pace = &barrier->open_pace;
    if (has_role(executor, loop, GM_LOOP_LEADS)) {
        *pace = (gm_pace){.leader = loop, .weight = warp->weight, .time = executor->notes.work};
    } else if (loop && warp->pace.leader &&
               (!pace->leader || (pace->is_relayed && pace->time < warp->pace.time))) {
        *pace = warp->pace;
        pace->is_relayed = true;
    }
}

/* The visit that the warp is making counts as `weight`, from its start. */
static void reweigh_visit(gm_executor *executor, gm_warp *warp, size_t steps_done, double weight) {
    gm_warp_trace *trace = warp->trace;
    const gm_step *steps = executor->plan->blocks[warp->block->index].steps.items;
    double old = warp->weight;
    warp->weight = weight;
    if (!trace || old == weight)
        return;
    if (old == 0)
        GM_PUSH(executor->run.recorder, trace->visits, (gm_visit){.block = warp->block->index});
    size_t made = 0;
    for (const gm_step *step = steps; step < steps + steps_done; step++) {
        made += gm_makes_request(step->inst);
        if (old == 0 && gm_makes_request(step->inst))
            gm_record_request(executor, warp, (gm_request){.site = step->site});
    }
    trace->visits.items[trace->visits.count - 1].weight = (float)weight;
    for (size_t i = trace->requests.count - made; i < trace->requests.count; i++)
        trace->requests.items[i].weight = (float)weight;
    if (weight == 0) {
        trace->visits.count--;
        trace->requests.count -= made;
    }
}

static void follow(gm_executor *executor, gm_warp *warp, size_t steps_done, double weight) {
    for (const gm_loop *loop = warp->block->loop; has_role(executor, loop, GM_LOOP_FOLLOWS);
         loop = loop->parent) {
        gm_loop_state *state = &warp->loops[loop->index];
        state->weight = state->outer_weight = weight;
        state->countdown = UINT64_MAX;
        state->silent = 0;
        state->follows = true;
    }
    if (!warp->is_visit_paced)
        reweigh_visit(executor, warp, steps_done, weight);
    warp->is_visit_paced = true;
}

void gm_take_pace(gm_executor *executor, gm_warp *warp, const gm_pace *pace, size_t steps_done) {
    if (!pace->leader || !has_role(executor, warp->block->loop, GM_LOOP_FOLLOWS) ||
        warp->loops[pace->leader->index].stays)
        return;
    /* What comes back round from another follower is old, or else not this warp's own work. */
    if (pace->is_relayed && warp->pace.leader &&
        (!warp->pace.is_relayed || pace->time <= warp->pace.time))
        return;
    warp->pace = *pace;
    follow(executor, warp, steps_done, pace->weight);
}

static bool is_anyone_leading(const gm_executor *executor) {
    GM_EACH_HOME (home, executor)
        GM_EACH_WARP (warp, home, executor)
            for (const gm_loop *loop = pipeline_of(executor, warp); loop; loop = loop->parent)
                if (has_role(executor, loop, GM_LOOP_LEADS))
                    return true;
    return false;
}

void gm_dismiss_followers(gm_executor *executor) {
    if (is_anyone_leading(executor))
        return;
    GM_EACH_HOME (home, executor)
        GM_EACH_WARP (warp, home, executor) {
            const gm_loop *loop = warp->wait.step ? warp->block->loop : NULL;
            if (!has_role(executor, loop, GM_LOOP_FOLLOWS) || !warp->pace.leader)
                continue;
            follow(executor, warp, warp->step, 0);
            executor->is_stale = true;
            for (; has_role(executor, loop, GM_LOOP_FOLLOWS); loop = loop->parent) {
                warp->loops[loop->index].last = 0;
                warp->loops[loop->index].exit = NULL;
            }
        }
}

/* Iterations after which every ring of barriers in the loop is at the same stage and parity. */
static uint64_t ring_period(const gm_executor *executor, const gm_loop *loop) {
    uint64_t turn = 1;
    GM_EACH_LOOP_BLOCK (block, executor->graph, loop)
        GM_EACH (const gm_step, step, executor->plan->blocks[block->index].steps) {
            uint64_t stages = __builtin_popcountll(executor->stages_seen[step->inst->number]);
            for (uint64_t one = turn; stages && turn % stages && turn < LONGEST_RING_PERIOD;)
                turn += one;
        }
    return 2 * turn;
}

/* An inner loop that skips would leave its followers in the wrong tile, so it is the last to. */
static double silent_budget(const gm_executor *executor, const gm_loop *loop) {
    const gm_block_run *run = &executor->run;
    if (!run->quota)
        return gm_max_work / 2.0;
    if (loop->parent && executor->is_in_step)
        return INNER_PIPELINE_WORK;
    if (run->is_paired && !run->recorder)
        return CHECKED_PIPELINE_WORK;
    if (run->quota > 1 && executor->plan->loops[loop->index].carries_tile)
        return TILE_PIPELINE_WORK;
    return run->is_paired ? PIPELINE_WORK : COUNTED_PIPELINE_WORK;
}

gm_loop_verdict gm_judge_loop(gm_executor *executor, const gm_warp *warp, const gm_loop *loop,
                              uint64_t left, double work_each) {
    gm_loop_verdict *verdict = &executor->verdicts[loop->index];
    uint64_t stay = warp->loops[loop->index].stays;
    if (!verdict->period && stay > verdict->stay) {
        double budget = silent_budget(executor, loop),
               spent = (double)(executor->notes.work - executor->work_at_start);
        work_each *= executor->is_in_step ? 1 : executor->warp_count;
        verdict->stay = stay;
        if (spent + (double)left * work_each > budget)
            verdict->period = ring_period(executor, loop);
        verdict->affordable = (uint64_t)fmax((budget - spent) / work_each, OVERLONG_QUOTA);
    }
    return stay >= verdict->stay ? *verdict : (gm_loop_verdict){0};
}
