#include "model/ir/induction.h"

#include "model/ir/effects.h"
#include "model/ir/thresholds.h"

gm_value gm_varying_addend(const gm_graph *graph, const gm_loop *loop, const gm_inst *inst) {
    bool adds = inst->op == GM_OP_ADD;
    if ((adds || inst->op == GM_OP_SUB) && gm_is_invariant(graph, loop, inst->sources[1]))
        return inst->sources[0];
    return adds && gm_is_invariant(graph, loop, inst->sources[0]) ? inst->sources[1] : GM_NO_VALUE;
}

bool gm_is_induction(const gm_graph *graph, const gm_loop *loop, const gm_inst *phi) {
    gm_value value = gm_next_value(loop, phi);
    for (int length = 0; length < GM_MAX_INDUCTION_CHAIN && value != phi->results[0]; length++) {
        const gm_inst *inst = gm_def(graph, value)->inst;
        if (!inst || inst->guard || !gm_is_integer(inst->type) ||
            gm_result_bits(inst) != gm_result_bits(phi))
            return false;
        value = gm_varying_addend(graph, loop, inst);
    }
    return value == phi->results[0];
}

static bool is_linear(const gm_graph *graph, const gm_loop *loop, gm_value value, int depth) {
    if (gm_is_invariant(graph, loop, value))
        return true;
    const gm_inst *inst = gm_def(graph, value)->inst;
    if (inst->op == GM_OP_PHI)
        return gm_def(graph, value)->block == loop->header && gm_is_induction(graph, loop, inst);
    if (depth > GM_MAX_LINEAR_DEPTH || inst->guard || !gm_is_integer(inst->type))
        return false;
    const gm_value *sources = inst->sources;
    switch (inst->op) {
    case GM_OP_CVT:
        return gm_is_integer(inst->from) && gm_types[inst->type].bits >= 32 &&
               is_linear(graph, loop, sources[0], depth + 1);
    case GM_OP_ADD:
    case GM_OP_SUB:
        /* A run of invariant addends, as unrolling leaves, does not count as depth. */
        for (int length = 0;
             length < GM_MAX_INDUCTION_CHAIN && gm_is_invariant(graph, loop, sources[1]);
             length++) {
            const gm_inst *inner = gm_made_by(graph, sources[0], GM_OP_ADD);
            if (!inner || gm_is_invariant(graph, loop, sources[0]))
                break;
            sources = inner->sources;
        }
        break;
    case GM_OP_MUL:
        if (gm_is_invariant(graph, loop, sources[0]))
            break;
        /* fall through */
    case GM_OP_SHL:
        if (gm_is_invariant(graph, loop, sources[1]))
            break;
        return false;
    default: return false;
    }
    return is_linear(graph, loop, sources[0], depth + 1) &&
           is_linear(graph, loop, sources[1], depth + 1);
}

bool gm_leaves_only_at_latch(const gm_graph *graph, const gm_loop *loop) {
    GM_EACH_LOOP_BLOCK (block, graph, loop)
        if (block != loop->latch && gm_may_leave(loop, block))
            return false;
    return true;
}

gm_loop_test gm_counted_test(const gm_graph *graph, const gm_loop *loop) {
    const gm_inst *branch = gm_branch_of(loop->latch);
    const gm_inst *compare = branch ? gm_made_by(graph, branch->sources[0], GM_OP_COMPARE) : NULL;
    if (!compare || !gm_is_integer(compare->from) || !gm_leaves_only_at_latch(graph, loop) ||
        !is_linear(graph, loop, compare->sources[0], 0) ||
        !is_linear(graph, loop, compare->sources[1], 0))
        return (gm_loop_test){0};
    uint32_t repeats = loop->latch->next[0] == loop->header ? compare->mode : ~compare->mode;
    return (gm_loop_test){compare, repeats & (GM_LESS | GM_EQUAL | GM_GREATER)};
}
