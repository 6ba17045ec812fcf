/* Patterns of several operations that nvcc writes as one. */
#include "model/passes/passes.h"

static bool is_constant(const gm_graph *graph, gm_value value, uint64_t bits) {
    return gm_is_constant(graph, value) && gm_def(graph, value)->bits == bits;
}

static void set_sources(gm_graph *graph, gm_inst *inst, gm_value a, gm_value b, gm_value c) {
    inst->sources = gm_copy(graph->task, (gm_value[]){a, b, c}, 3, sizeof a);
    inst->source_count = 3;
}

/* x << n | y >> (32 - n), where the first shift has become a product. */
static bool combine_funnel(gm_graph *graph, gm_inst *inst, int side) {
    const gm_inst *left = gm_made_by(graph, inst->sources[side], GM_OP_MUL),
                  *right = gm_made_by(graph, inst->sources[!side], GM_OP_SHR);
    if (!left || !right || gm_result_bits(left) != 32 || right->type != GM_U32 ||
        !gm_is_constant(graph, right->sources[1]))
        return false;
    uint64_t down = gm_def(graph, right->sources[1])->bits;
    if (!down || down >= 32 || !is_constant(graph, left->sources[1], UINT64_C(1) << (32 - down)))
        return false;
    inst->op = GM_OP_SHF_R;
    inst->type = GM_U32;
    set_sources(graph, inst, right->sources[0], left->sources[0], right->sources[1]);
    return true;
}

static bool combine(gm_graph *graph, gm_inst *inst) {
    return inst->op == GM_OP_OR && gm_result_bits(inst) == 32 &&
           (combine_funnel(graph, inst, 0) || combine_funnel(graph, inst, 1));
}

bool gm_combine(gm_graph *graph) {
    bool changed = false;
    GM_EACH_BLOCK (block, graph)
        GM_EACH_INST (inst, block)
            changed |= combine(graph, inst);
    return changed;
}
