#include "model/exec/plan.h"

/* A lock that 32 lanes take in turn needs more than 32 tries. */
enum { PATIENCE = 64 };

bool gm_makes_request(const gm_inst *inst) {
    return (gm_is_access(inst) && inst->space != GM_SPACE_PARAM) || inst->op == GM_OP_BARRIER;
}

static bool is_site(const gm_inst *inst) {
    return gm_makes_request(inst) || inst->op == GM_OP_BRANCH || inst->op == GM_OP_UNMODELLED ||
           (inst->guard && (inst->op == GM_OP_MMA ||
                            (gm_is_arithmetic(inst->op) && gm_types[inst->type].is_float)));
}

static bool has_needed_result(const gm_plan *plan, const gm_inst *inst) {
    for (uint32_t i = 0; i < inst->result_count; i++)
        if (plan->values[inst->results[i]].is_needed)
            return true;
    return false;
}

static bool is_check(const gm_plan *plan, const gm_inst *inst) {
    return gm_checks_divisor(plan, inst) || inst->op == GM_OP_CHECK_INDEX ||
           inst->op == GM_OP_TRAP || inst->op == GM_OP_RESULT;
}

static void note_uses(gm_plan *plan, gm_block *block, gm_inst *inst) {
    GM_EACH_USE (use, inst) {
        const gm_block *home = gm_def(plan->graph, *use)->block;
        /* A PHI reads on its edge, but an exit may be taken after the loop's own PHIs move on. */
        bool reads_phi = home && gm_def(plan->graph, *use)->inst->op == GM_OP_PHI;
        const gm_block *user =
            inst->op == GM_OP_PHI ? block->previous.items[use - inst->sources] : block;
        if (reads_phi && home->loop && !gm_in_loop(home->loop, block))
            user = block;
        if (plan->graph->is_irreducible || (home && home->loop && !gm_in_loop(home->loop, user)))
            plan->values[*use].outlives_loop = true;
        if (inst->op == GM_OP_PHI && home == block &&
            gm_def(plan->graph, *use)->inst->op == GM_OP_PHI)
            plan->blocks[block->index].phis_read_phis = true;
    }
}

static void plan_block(gm_task *task, gm_plan *plan, gm_block *block) {
    gm_block_plan *out = &plan->blocks[block->index];
    GM_EACH_INST (inst, block) {
        gm_step step = {inst, GM_NO_SITE,
                        has_needed_result(plan, inst) || plan->stores_tracked[inst->number]};
        if (is_site(inst)) {
            step.site = plan->sites.count;
            GM_PUSH(task, plan->sites, inst);
        }
        if (!step.computes && step.site == GM_NO_SITE && !is_check(plan, inst))
            continue;
        note_uses(plan, block, inst);
        if (inst->op == GM_OP_PHI)
            GM_PUSH(task, out->phis, inst);
        else if (inst == gm_branch_of(block))
            out->branch_site = step.site;
        else
            GM_PUSH(task, out->steps, step);
    }
    for (int side = 0; side < 2 && block->next[side]; side++)
        out->edge_index[side] = gm_edge_index(block, block->next[side]);
}

static bool counts_up(const gm_graph *graph, const gm_inst *inst) {
    return inst->op == GM_OP_ATOMIC &&
           (inst->mode == GM_ATOMIC_ADD || inst->mode == GM_ATOMIC_INC) &&
           gm_def(graph, inst->sources[1])->most;
}

/* A loop waits where its exit hangs on memory that others write, or on something unknown. */
static uint32_t find_patience(const gm_plan *plan, const gm_loop *loop) {
    uint32_t taint = 0;
    bool polls = false, takes_work = false;
    GM_EACH_LOOP_BLOCK (block, plan->graph, loop) {
        if (gm_may_leave(loop, block))
            taint |= gm_site_taint(plan, gm_branch_of(block));
        GM_EACH (gm_step, step, plan->blocks[block->index].steps) {
            polls |= step->computes && step->inst->result_count &&
                     (step->inst->op == GM_OP_ATOMIC || step->inst->flags & GM_VOLATILE);
            takes_work |= step->computes && counts_up(plan->graph, step->inst);
        }
    }
    return taint & GM_FROM_UNKNOWN ? 1 : polls && !takes_work ? PATIENCE : 0;
}

static void examine_body(const gm_plan *plan, const gm_loop *loop, gm_loop_plan *out) {
    uint32_t own_bit = 1;
    for (const gm_loop *outer = loop->parent; outer && own_bit < 1U << 31; outer = outer->parent)
        own_bit <<= 1;
    GM_EACH_LOOP_BLOCK (block, plan->graph, loop)
        GM_EACH_INST (inst, block) {
            bool decides = inst->op == GM_OP_BRANCH && inst != gm_branch_of(loop->latch);
            gm_value condition = decides ? inst->sources[0] : inst->guard;
            out->is_irregular |= (plan->values[condition].varies_in & own_bit) != 0;
            const gm_value_facts *address =
                &plan->values[gm_is_access(inst) ? inst->sources[0] : GM_NO_VALUE];
            out->is_irregular |= address->taint & GM_FROM_DATA && address->varies_in & own_bit;
            out->copies_ahead |= inst->op == GM_OP_COPY_ASYNC;
            out->carries_state |= plan->stores_tracked[inst->number];
        }
}

static void plan_loop(gm_task *task, gm_plan *plan, const gm_loop *loop) {
    gm_loop_plan *out = &plan->loops[loop->index];
    if (!plan->graph->is_irreducible)
        out->test = gm_counted_test(plan->graph, loop);
    if (!out->test.compare) {
        out->patience = find_patience(plan, loop);
        return;
    }
    GM_EACH_OF (gm_inst, phi, plan->blocks[loop->header->index].phis) {
        if (gm_is_induction(plan->graph, loop, phi))
            GM_PUSH(task, out->inductions, phi);
        else
            out->carries_state = true;
    }
    examine_body(plan, loop, out);
}

gm_plan *gm_make_plan(gm_task *task, const gm_graph *graph) {
    gm_plan *plan = GM_NEW(task, gm_plan, 1);
    *plan = (gm_plan){graph, GM_NEW(task, gm_value_facts, graph->values.count),
                      GM_NEW(task, bool, graph->inst_count),
                      .blocks = GM_NEW(task, gm_block_plan, graph->blocks.count),
                      .loops = GM_NEW(task, gm_loop_plan, graph->loops.count)};
    gm_spread_taint(plan);
    gm_find_needed_values(task, plan);
    for (size_t value = 0; value < graph->values.count; value++)
        if (plan->values[value].is_needed)
            plan->values[value].slot = ++plan->slot_count;
    GM_EACH_BLOCK (block, graph)
        plan_block(task, plan, block);
    GM_EACH_OF (gm_loop, loop, graph->loops)
        plan_loop(task, plan, loop);
    return plan;
}
