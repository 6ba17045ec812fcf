/* Finds whether warps hand work to each other through barriers, and each loop's role in that: see
 * pace.c. */
#include "model/exec/plan.h"

/* A named barrier does where some warps go past it, or take no part. */
static bool hands_over(const gm_graph *graph, const gm_inst *inst) {
    if (inst->op != GM_OP_BARRIER)
        return inst->op == GM_OP_MBARRIER || inst->op == GM_OP_CLUSTER_BARRIER;
    uint64_t all = (uint64_t)gm_block_warps(graph->launch) * GM_WARP_SIZE;
    return inst->mode == GM_BARRIER_ARRIVE ||
           (inst->source_count > 1 && !gm_equals(graph, inst->sources[1], 0) &&
            !gm_equals(graph, inst->sources[1], all));
}

static bool reaches_peers(const gm_graph *graph, const gm_inst *inst) {
    if (inst->op == GM_OP_MAP_TO_RANK || inst->flags & GM_BLOCK_PAIR)
        return true;
    if (inst->op == GM_OP_BULK_COPY)
        return !gm_equals(graph, inst->sources[GM_BULK_BLOCKS], 0);
    return inst->op == GM_OP_MBARRIER &&
           ((inst->mode == GM_MBARRIER_AFTER_PRODUCTS && !gm_equals(graph, inst->sources[2], 0)) ||
            (inst->mode == GM_MBARRIER_COMPLETE && !gm_equals(graph, inst->sources[1], 0)));
}

void gm_find_hand_overs(gm_plan *plan) {
    GM_EACH_BLOCK (block, plan->graph)
        GM_EACH_INST (inst, block) {
            plan->has_phases |= hands_over(plan->graph, inst);
            plan->blocks_interact |= reaches_peers(plan->graph, inst);
            plan->has_block_pairs |= (inst->flags & GM_BLOCK_PAIR) != 0;
            if (inst->op == GM_OP_BRANCH ? inst == gm_branch_of(block) : gm_is_synchronising(inst))
                plan->guesses_path |=
                    gm_site_taint(plan, inst) & (GM_FROM_UNKNOWN | GM_FROM_OTHER_BLOCKS);
        }
}

/* How surely an instruction is what feeds the pipeline. */
typedef enum feeding { NO_BARRIER, BARRIER, PLAIN_LOAD, ASYNC_LOAD } feeding;

static feeding feeding_of(const gm_graph *graph, const gm_loop *loop) {
    feeding most = BARRIER;
    bool has_barrier = false;
    GM_EACH_LOOP_BLOCK (block, graph, loop)
        GM_EACH_INST (inst, block) {
            has_barrier |= gm_is_synchronising(inst);
            if (gm_is_async_load(inst))
                most = ASYNC_LOAD;
            else if (inst->op == GM_OP_LOAD && inst->space == GM_SPACE_GLOBAL)
                most = GM_MAX(most, PLAIN_LOAD);
        }
    return has_barrier ? most : NO_BARRIER;
}

static const gm_loop *outermost(const gm_loop *loop) {
    while (loop->parent)
        loop = loop->parent;
    return loop;
}

/* Where no loop loads anything, the first nest leads. */
static void give_roles(gm_task *task, gm_plan *plan) {
    const gm_graph *graph = plan->graph;
    feeding *feeds = GM_NEW(task, feeding, graph->loops.count), most = NO_BARRIER;
    const gm_loop *first = NULL;
    GM_EACH_OF (gm_loop, loop, graph->loops) {
        feeds[loop->index] = feeding_of(graph, loop);
        first = feeds[loop->index] > most ? loop : first;
        most = GM_MAX(most, feeds[loop->index]);
    }
    GM_EACH_OF (gm_loop, loop, graph->loops) {
        if (!feeds[loop->index])
            continue;
        bool leads = feeds[loop->index] == most && (most > BARRIER || outermost(loop) == first);
        plan->loops[loop->index].role = leads ? GM_LOOP_LEADS : GM_LOOP_FOLLOWS;
        if (loop->parent)
            plan->loops[loop->parent->index].has_inner_pipeline = true;
    }
}

/* The value that decides whether the instruction runs, where that is plain. */
static gm_value condition_of(const gm_block *block, const gm_inst *inst) {
    if (inst->guard || block->previous.count != 1)
        return inst->guard;
    const gm_inst *branch = gm_branch_of(block->previous.items[0]);
    return branch ? branch->sources[0] : GM_NO_VALUE;
}

/* A test that ends a loop polls. One that only spares a wait is a peek. */
static void sort_tests(gm_task *task, gm_plan *plan) {
    const gm_graph *graph = plan->graph;
    gm_value_list exits = {0}, waits = {0};
    GM_EACH_BLOCK (block, graph) {
        if (block->loop && gm_may_leave(block->loop, block))
            GM_PUSH(task, exits, gm_branch_of(block)->sources[0]);
        GM_EACH_INST (inst, block)
            if (gm_is_barrier_wait(inst))
                GM_PUSH(task, waits, condition_of(block, inst));
    }
    const bool *ends_loop = gm_values_behind(task, graph, exits),
               *decides_wait = gm_values_behind(task, graph, waits);
    GM_EACH_BLOCK (block, graph)
        GM_EACH_INST (inst, block) {
            if (inst->op != GM_OP_MBARRIER || inst->mode != GM_MBARRIER_TEST || !inst->result_count)
                continue;
            bool polls = block->loop && ends_loop[inst->results[0]];
            plan->is_peek[inst->number] = !polls && decides_wait[inst->results[0]];
            plan->polls_phases |= polls;
            if (polls)
                plan->loops[block->loop->index].polls_phase = true;
        }
}

void gm_plan_hand_overs(gm_task *task, gm_plan *plan) {
    plan->is_peek = GM_NEW(task, bool, plan->graph->inst_count);
    if (!plan->has_phases)
        return;
    give_roles(task, plan);
    sort_tests(task, plan);
}

/* Any source but an address in shared memory does, of those that are computed at all. */
static bool steers(const gm_plan *plan, const gm_block *block, const gm_inst *inst,
                   uint32_t source) {
    switch (inst->op) {
    case GM_OP_BRANCH: return inst == gm_branch_of(block);
    case GM_OP_BULK_COPY: return source != GM_BULK_SHARED && source != GM_BULK_BARRIER;
    case GM_OP_COPY_ASYNC: return source > 0;
    case GM_OP_TEXTURE: return true;
    default:
        return source ? plan->stores_tracked[inst->number]
                      : gm_is_access(inst) && inst->space != GM_SPACE_SHARED;
    }
}

const bool *gm_find_steering_values(gm_task *task, const gm_plan *plan, bool within) {
    gm_value_list roots = {0};
    GM_EACH_BLOCK (block, plan->graph) {
        if (within && !(block->loop && plan->loops[outermost(block->loop)->index].role))
            continue;
        GM_EACH_INST (inst, block) {
            if (gm_makes_request(inst))
                GM_PUSH(task, roots, inst->guard);
            for (uint32_t i = 0; i < inst->source_count; i++)
                if (steers(plan, block, inst, i))
                    GM_PUSH(task, roots, inst->sources[i]);
        }
    }
    return gm_values_behind(task, plan->graph, roots);
}
