/* Which instructions the time goes to. */
#include "model/timing/sm.h"

static gm_stall stall_of(const gm_machine_inst *inst) {
    static const gm_stall of_group[GM_ASYNC_KINDS] = {[GM_ASYNC_COPY] = GM_STALL_GLOBAL,
                                                      [GM_ASYNC_MMA] = GM_STALL_ARITHMETIC,
                                                      [GM_ASYNC_BULK] = GM_STALL_BULK_COPY};
    if (inst->pipe != GM_PIPE_OTHER || inst->inst->op == GM_OP_MMA)
        return GM_STALL_ARITHMETIC;
    gm_op op = inst->inst->op;
    if (gm_is_meeting(inst->inst))
        return op == GM_OP_MBARRIER ? GM_STALL_MBARRIER : GM_STALL_BARRIER;
    if (op == GM_OP_FENCE && inst->inst->mode == GM_SCOPE_CLUSTER)
        return GM_STALL_BARRIER; /* it is most of what a cluster's barrier costs */
    if (op == GM_OP_WAIT)
        return of_group[inst->inst->mode];
    if (op == GM_OP_TENSOR_MEMORY)
        return GM_STALL_ARITHMETIC;
    bool is_far = op == GM_OP_FENCE || op == GM_OP_TEXTURE || op == GM_OP_COPY_TENSOR_MAP ||
                  (gm_is_access(inst->inst) && inst->inst->space != GM_SPACE_SHARED &&
                   inst->inst->space != GM_SPACE_CONSTANT);
    return is_far ? GM_STALL_GLOBAL : GM_STALL_SHARED;
}

/* Waiting for a PHI is waiting for what was copied into it. */
static void pass_waits_back(gm_sm *sm) {
    const gm_machine_code *code = sm->question->code;
    for (size_t i = code->graph->blocks.count; i--;)
        GM_EACH (gm_vreg_copy, copy, code->blocks[i].copies) {
            double waits = sm->vreg_costs[copy->to].waits;
            sm->vreg_costs[copy->to].waits = 0;
            sm->vreg_costs[copy->from].waits += waits;
        }
}

static void add_waits(const gm_vreg_cost *cost, const gm_machine_inst *inst, gm_timing *timing) {
    gm_stall stall = stall_of(inst);
    double for_copies = fmin(cost->copy_waits, cost->waits);
    timing->stalls[GM_STALL_BULK_COPY] += for_copies;
    timing->stalls[stall] += cost->waits - for_copies;
    if (stall == GM_STALL_BARRIER || stall == GM_STALL_MBARRIER || stall == GM_STALL_BULK_COPY)
        timing->vreg_waits[inst->vreg] =
            (gm_vreg_wait){.share = cost->waits,
                           .stall = 2 * for_copies > cost->waits ? GM_STALL_BULK_COPY : stall};
}

static void share_out_stalls(const gm_sm *sm, gm_timing *timing) {
    const gm_machine_code *code = sm->question->code;
    double total = 0;
    timing->stalls[GM_STALL_ARITHMETIC] = sm->vreg_costs[0].waits;
    timing->stalls[GM_STALL_BUSY_UNIT] = sm->queueing;
    for (size_t i = 0; i < code->graph->blocks.count; i++)
        GM_EACH (gm_machine_inst, inst, code->blocks[i].insts)
            add_waits(&sm->vreg_costs[inst->vreg], inst, timing);
    for (int stall = 0; stall < GM_STALL_COUNT; stall++)
        total += timing->stalls[stall];
    for (int stall = 0; stall < GM_STALL_COUNT; stall++)
        timing->stalls[stall] /= total;
    for (size_t vreg = 0; vreg < code->vreg_widths.count; vreg++)
        timing->vreg_waits[vreg].share /= total;
}

/* While the busiest unit works, the time goes to those that use it; otherwise to those that the
 * warps wait for. */
void gm_blame_instructions(gm_task *task, gm_sm *sm, gm_timing *timing) {
    size_t vregs = sm->question->code->vreg_widths.count;
    pass_waits_back(sm);
    timing->vreg_waits = GM_NEW(task, gm_vreg_wait, vregs);
    share_out_stalls(sm, timing);
    gm_unit busiest = gm_busiest_unit(timing->busy, 0, GM_UNIT_DISPATCH);
    double used = 0, waited = 0;
    for (size_t vreg = 0; vreg < vregs; vreg++) {
        used += sm->vreg_costs[vreg].busy[busiest];
        waited += sm->vreg_costs[vreg].waits;
    }
    double by_use = used <= 0 ? 0 : waited > 0 ? timing->busy[busiest] : 1;
    timing->vreg_shares = GM_NEW(task, double, vregs);
    for (size_t vreg = 0; vreg < vregs; vreg++)
        timing->vreg_shares[vreg] =
            (used > 0 ? by_use * sm->vreg_costs[vreg].busy[busiest] / used : 0) +
            (waited > 0 ? (1 - by_use) * sm->vreg_costs[vreg].waits / waited : 0);
}
