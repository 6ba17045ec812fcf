/* No warp can run. This tells whether a GPU would hang there too, and which wait is the cause.
 *
 * The executor holds a whole warp where only some of its lanes wait, but a GPU lets the others go
 * on. So those are run first, on a copy of the warp. It is a deadlock only if they end no phase. */
#include "model/base/text.h"
#include "model/exec/faults.h"
#include "model/exec/thresholds.h"
#include "model/exec/waiting.h"

#include <inttypes.h>
#include <math.h>

static bool has_guessed(const gm_executor *executor) {
    return executor->is_unsure || executor->is_out_of_step || executor->is_broken_off ||
           executor->plan->guesses_path || gm_is_guessing(executor);
}

static void run_other_lanes(gm_executor *executor, const gm_warp *held) {
    gm_task scratch = gm_scratch(executor->task);
    gm_warp rest = *held;
    rest.registers =
        gm_copy(&scratch, held->registers, executor->plan->slot_count + 1, sizeof(gm_lanes));
    rest.loops = gm_copy(&scratch, held->loops, executor->graph->loops.count, sizeof *held->loops);
    rest.trace = NULL;
    rest.is_partial = true;
    rest.wait.barrier->waiters++;
    while (rest.block) {
        if (rest.wait.step) {
            rest.wait.barrier->waiters--;
            gm_drop_lanes(executor, &rest, rest.wait.lanes ? rest.wait.lanes : rest.active);
            rest.wait = (gm_hold){0};
        }
        gm_run_warp(executor, &rest);
    }
    gm_release(scratch.arena);
}

static bool is_certain(gm_executor *executor) {
    if (has_guessed(executor))
        return false;
    uint64_t phases = executor->phases_ended;
    gm_tally *tally = executor->run.tally;
    double visited = executor->visited;
    executor->run.tally = &executor->unread;
    GM_EACH_HOME (home, executor) {
        executor->home = home;
        GM_EACH_WARP (warp, home, executor)
            if (warp->wait.step && warp->wait.step->inst->op == GM_OP_MBARRIER)
                run_other_lanes(executor, warp);
    }
    executor->run.tally = tally;
    executor->visited = visited;
    return executor->phases_ended == phases && !has_guessed(executor);
}

/* Most waits of a deadlock are its victims. The cause is most likely a barrier that got a part of
 * what it needs. */
static int suspicion(const gm_hold *wait) {
    const gm_barrier_state *state = &wait->barrier->state;
    bool is_mbarrier = wait->step->inst->op == GM_OP_MBARRIER;
    if (is_mbarrier && (!wait->barrier->init || state->bytes))
        return 4;
    if (is_mbarrier)
        return state->arrived ? 3 : 1;
    return state->expected ? 2 : 0;
}

static const char *line_of(gm_task *task, const gm_inst *inst) {
    return gm_format(task, "line %u%s", inst->place.line, gm_show_callers(task, inst->place));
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
                  "check the count that %s gives it, that each of those arrives in every "
                  "phase, and the parity that is waited for",
                  line_of(task, barrier->init))};
}

static diagnosis diagnose(gm_executor *executor, const gm_home *home, const gm_hold *wait) {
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
    const char *others = "", *here = line_of(executor->task, wait);
    GM_EACH_WARP (warp, executor->home, executor) {
        const char *there = warp->wait.step ? line_of(executor->task, warp->wait.step->inst) : here;
        if (strcmp(there, here) != 0)
            others = gm_format(executor->task, "; warp %u waits at %s", warp->index, there);
    }
    diagnosis found = diagnose(executor, executor->home, &cause->wait);
    gm_fail_hint(
        executor->task, wait->place, found.hint, "deadlock%s: %s waits for %s%s",
        gm_show_callers(executor->task, wait->place),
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

typedef struct arrival_count {
    double times;  /* NAN where the block's path is a guess */
    bool is_rough; /* skipped iterations left values behind */
} arrival_count;

/* How often the block reaches the grid's barrier, and the last place at which it does. */
static arrival_count grid_arrivals(gm_executor *executor, uint64_t block, const gm_inst **place) {
    const gm_plan *plan = executor->plan;
    gm_task scratch = gm_scratch(executor->task);
    gm_tally tally = gm_new_tally(&scratch, plan);
    gm_run_block(executor,
                 &(gm_block_run){
                     .block = block, .quota = CHECKED_QUOTA, .tally = &tally, .is_paired = true});
    double arrivals = 0;
    for (size_t i = 0; i < plan->sites.count; i++) {
        const gm_inst *site = plan->sites.items[i];
        if (site->op != GM_OP_GRID_BARRIER || site->mode != GM_SPLIT_ARRIVE ||
            tally.sites[i].requests <= 0)
            continue;
        arrivals += tally.sites[i].requests;
        *place = site;
    }
    gm_release(scratch.arena);
    bool is_rough = executor->is_stale;
    executor->is_stale = false;
    return (arrival_count){has_guessed(executor) ? NAN : round(arrivals), is_rough};
}

/* A rough count still shows that the block arrives, which is enough where the other never does. */
static bool surely_fewer(arrival_count few, arrival_count many) {
    return few.times < many.times && !few.is_rough && (!many.is_rough || few.times == 0);
}

void gm_check_barriers(gm_executor *executor) {
    if (!(executor->plan->has_phases || executor->graph->program->is_cooperative) ||
        executor->what_if)
        return;
    gm_run_notes before = executor->notes;
    uint64_t last = gm_grid_blocks(executor->graph->launch) - 1;
    const gm_inst *place = NULL;
    arrival_count by_first = grid_arrivals(executor, 0, &place),
                  by_last = last ? grid_arrivals(executor, last, &place) : by_first;
    if (place && (surely_fewer(by_first, by_last) || surely_fewer(by_last, by_first)))
        gm_fail_hint(executor->task, place->place,
                     "every thread of the grid must reach it equally often: do not return early",
                     "deadlock: the first block waits at the grid's barrier %.0f time%s, and the "
                     "last %.0f",
                     by_first.times, plural((uint64_t)by_first.times), by_last.times);
    executor->notes.skipped_iterations = before.skipped_iterations;
    executor->notes.skipped_state = before.skipped_state;
    executor->notes.skipped_bounds = before.skipped_bounds;
}
