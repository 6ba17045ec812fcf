/* No warp can run. This tells whether a GPU would hang there too, and which wait is the cause. */
#include "model/base/text.h"
#include "model/exec/state.h"
#include "model/exec/thresholds.h"

#include <inttypes.h>

static bool signals(const gm_inst *inst) {
    return inst->op == GM_OP_BULK_COPY ||
           (inst->op == GM_OP_MBARRIER && inst->mode < GM_MBARRIER_TEST) ||
           (inst->op == GM_OP_BARRIER && inst->mode == GM_BARRIER_ARRIVE) ||
           inst->op == GM_OP_CLUSTER_BARRIER;
}

static bool needs_whole_warp(const gm_inst *inst) {
    return !inst->guard && (inst->op == GM_OP_WARP_SYNC ||
                            (inst->op == GM_OP_BARRIER && inst->mode != GM_BARRIER_ARRIVE) ||
                            (inst->op == GM_OP_MMA && !(inst->flags & GM_FROM_ONE_THREAD)));
}

typedef struct search {
    gm_task *task;
    bool *is_seen;
    GM_LIST(const gm_block *) work;
} search;

static void reach(search *paths, const gm_block *block) {
    if (!block || paths->is_seen[block->index])
        return;
    paths->is_seen[block->index] = true;
    GM_PUSH(paths->task, paths->work, block);
}

/* Looks at the instructions of `block` that come after `start`, or at all of them. */
static bool finds_signal(search *paths, const gm_block *block, const gm_inst *start) {
    GM_EACH_INST (inst, block) {
        if (start && inst->number <= start->number)
            continue;
        if (signals(inst) || needs_whole_warp(inst))
            return signals(inst);
    }
    reach(paths, block->next[0]);
    reach(paths, block->next[1]);
    return false;
}

/* The executor holds a whole warp where some of its lanes wait. A GPU lets the others go on. */
static bool could_other_lanes_signal(gm_executor *executor, const gm_warp *warp) {
    const gm_inst *wait = warp->wait.step->inst;
    gm_task scratch = gm_scratch(executor->task);
    search paths = {.task = &scratch,
                    .is_seen = GM_NEW(&scratch, bool, executor->graph->blocks.count)};
    for (uint32_t i = 0; i < warp->waiting_count; i++)
        reach(&paths, executor->graph->blocks.items[warp->waiting[i].block]);
    bool holds_others =
        wait->op == GM_OP_MBARRIER && warp->wait.barrier->init && warp->wait.lanes != warp->active;
    bool could = holds_others && finds_signal(&paths, warp->block, wait);
    while (!could && paths.work.count)
        could = finds_signal(&paths, paths.work.items[--paths.work.count], NULL);
    gm_release(scratch.arena);
    return could;
}

static bool is_certain(gm_executor *executor) {
    if (executor->is_unsure || executor->plan->guesses_path || gm_is_guessing(executor))
        return false;
    GM_EACH_HOME (home, executor)
        GM_EACH_WARP (warp, home, executor)
            if (warp->wait.step && could_other_lanes_signal(executor, warp))
                return false;
    return true;
}

/* Most waits of a deadlock are its victims. The cause is most likely a barrier that got a part of
 * what it needs. */
static int suspicion(const gm_wait *wait) {
    const gm_barrier_state *state = &wait->barrier->state;
    bool is_mbarrier = wait->step->inst->op == GM_OP_MBARRIER;
    if (is_mbarrier && (!wait->barrier->init || state->bytes))
        return 4;
    if (is_mbarrier)
        return state->arrived ? 3 : 1;
    return state->expected ? 2 : 0;
}

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

typedef struct diagnosis {
    const char *lack, *hint;
} diagnosis;

static diagnosis diagnose_mbarrier(gm_executor *executor, const gm_live_barrier *barrier) {
    gm_task *task = executor->task;
    const gm_barrier_state *state = &barrier->state;
    const char *name = gm_mbarrier_name(executor, barrier);
    if (!barrier->init)
        return (diagnosis){gm_format(task, "%s, which is not initialised", name),
                           "initialise it, and synchronise before any thread uses it"};
    name = gm_format(task, "phase %" PRIu64 " of %s", state->phase, name);
    if (state->arrived >= state->expected || state->bytes > 0)
        return (diagnosis){
            gm_format(task, "%s, which expects %" PRIu64 " bytes and gets %" PRId64, name,
                      barrier->announced, (int64_t)barrier->announced - state->bytes),
            "expect exactly the bytes that the phase's copies bring; a box counts whole, even "
            "where it runs off the edge"};
    return (diagnosis){
        gm_format(task, "%s, which expects %u arrival%s and gets %u", name, state->expected,
                  plural(state->expected), state->arrived),
        gm_format(task,
                  "check the count that line %u gives it, that each of those arrives in every "
                  "phase, and the parity that is waited for",
                  barrier->init->place.line)};
}

static diagnosis diagnose(gm_executor *executor, const gm_home *home, const gm_wait *wait) {
    const gm_live_barrier *barrier = wait->barrier;
    if (wait->step->inst->op == GM_OP_MBARRIER)
        return diagnose_mbarrier(executor, barrier);
    if (wait->step->inst->op == GM_OP_CLUSTER_BARRIER) {
        uint32_t absent = gm_absent_from_cluster(executor);
        return (diagnosis){gm_format(executor->task, "the cluster's barrier, which lacks %u warp%s",
                                     absent, plural(absent)),
                           "every thread of the cluster must arrive at it, or exit"};
    }
    uint32_t expected = barrier->state.expected, arrived = barrier->state.arrived;
    if (!expected) {
        arrived = barrier->waiters;
        GM_EACH_WARP (warp, home, executor)
            expected += warp->block != NULL;
    }
    return (diagnosis){gm_format(executor->task, "barrier %d, which expects %u threads and gets %u",
                                 (int)(barrier - home->named), expected * GM_WARP_SIZE,
                                 arrived * GM_WARP_SIZE),
                       "check its count of threads, and that each of them reaches it"};
}

static _Noreturn void report(gm_executor *executor) {
    const gm_warp *cause = NULL;
    GM_EACH_HOME (home, executor)
        GM_EACH_WARP (warp, home, executor) {
            if (!warp->wait.step)
                continue;
            int lead = cause ? suspicion(&warp->wait) - suspicion(&cause->wait) : 1;
            if (lead > 0 || (!lead && warp->wait.since < cause->wait.since)) {
                cause = warp;
                executor->home = home;
            }
        }
    if (!cause)
        __builtin_unreachable();
    const gm_inst *wait = cause->wait.step->inst;
    const char *others = "";
    GM_EACH_WARP (warp, executor->home, executor)
        if (warp->wait.step && warp->wait.step->inst->place.line != wait->place.line)
            others = gm_format(executor->task, "; warp %u waits at line %u", warp->index,
                               warp->wait.step->inst->place.line);
    diagnosis found = diagnose(executor, executor->home, &cause->wait);
    gm_fail_hint(
        executor->task, wait->place, found.hint, "deadlock: %s waits for %s%s",
        gm_thread_name(executor, cause,
                       __builtin_ctz(cause->wait.lanes ? cause->wait.lanes : cause->active)),
        found.lack, others);
}

void gm_judge_deadlock(gm_executor *executor, const gm_inst *wait) {
    if (executor->is_out_of_step || !executor->is_judged)
        return;
    if (is_certain(executor))
        report(executor);
    executor->is_judged = false;
    if (!executor->what_if)
        executor->notes.forced_wait = wait;
}

void gm_check_barriers(gm_executor *executor) {
    if (!executor->plan->has_phases || executor->what_if)
        return;
    gm_run_notes before = executor->notes;
    uint64_t last = gm_grid_blocks(executor->graph->launch) - 1;
    gm_run_block(executor, &(gm_block_run){.quota = CHECKED_QUOTA, .is_paired = true});
    if (last)
        gm_run_block(executor,
                     &(gm_block_run){.block = last, .quota = CHECKED_QUOTA, .is_paired = true});
    executor->notes.skipped_iterations = before.skipped_iterations;
    executor->notes.skipped_state = before.skipped_state;
    executor->notes.skipped_bounds = before.skipped_bounds;
}
