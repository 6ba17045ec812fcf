/* Which operations fold into others: IMAD, LEA, IADD3, LOP3 and ISETP each do two or three. */
#include "model/machine/stages.h"

static bool is_sum(const gm_inst *inst) {
    return (inst->op == GM_OP_ADD || inst->op == GM_OP_SUB) && gm_is_integer(inst->type);
}

static bool is_logic(const gm_inst *inst) {
    return inst->op >= GM_OP_AND && inst->op <= GM_OP_NOT;
}

static bool is_narrow(const gm_graph *graph, gm_value value) {
    const gm_inst *widening = gm_made_by(graph, value, GM_OP_CVT);
    return gm_def(graph, value)->most <= UINT32_MAX ||
           (widening && gm_types[widening->from].bits <= 32);
}

bool gm_is_wide_product(const gm_graph *graph, const gm_inst *inst) {
    return inst->op == GM_OP_MUL && gm_is_integer(inst->type) && gm_result_bits(inst) == 64 &&
           is_narrow(graph, inst->sources[0]) && is_narrow(graph, inst->sources[1]);
}

bool gm_scales_by_shift(const gm_graph *graph, const gm_inst *product) {
    const gm_definition *factor = gm_def(graph, product->sources[1]);
    return factor->is_constant && !(factor->bits & (factor->bits - 1));
}

typedef struct counter {
    gm_task *task;
    const gm_graph *graph;
    gm_usage *usage;
    gm_inst_list work;
} counter;

static void count_uses(counter *pass, gm_inst *inst) {
    GM_EACH_USE (use, inst) {
        gm_usage *usage = &pass->usage[*use];
        gm_inst *source = gm_def(pass->graph, *use)->inst;
        bool is_first = source && !gm_has_effect(source);
        for (uint32_t i = 0; is_first && i < source->result_count; i++)
            is_first = !pass->usage[source->results[i]].uses;
        if (is_first)
            GM_PUSH(pass->task, pass->work, source);
        usage->uses++;
        usage->uses_as_shared_address +=
            gm_is_access(inst) && inst->space == GM_SPACE_SHARED && use == inst->sources;
        usage->uses_in_sums += is_sum(inst);
        usage->uses_in_wide_products += gm_is_wide_product(pass->graph, inst);
    }
}

/* An access adds a uniform register to its address for nothing. */
static bool folds_into_accesses(const counter *pass, const gm_inst *sum) {
    const gm_usage *usage = &pass->usage[sum->results[0]];
    return sum->op == GM_OP_ADD && usage->uses == usage->uses_as_shared_address &&
           !usage->absorbs && !usage->is_uniform &&
           (pass->usage[sum->sources[0]].is_uniform || pass->usage[sum->sources[1]].is_uniform);
}

static bool folds_into(const counter *pass, const gm_inst *inner, const gm_inst *outer) {
    const gm_usage *usage = &pass->usage[inner->results[0]];
    if (inner->op == GM_OP_CVT)
        return usage->uses == usage->uses_in_wide_products;
    if (is_sum(outer) && inner->op == GM_OP_MUL && gm_result_bits(inner) == gm_result_bits(outer))
        return usage->uses == usage->uses_in_sums &&
               (usage->uses == 1 || gm_result_bits(inner) < 64 ||
                gm_is_wide_product(pass->graph, inner));
    if (usage->uses > 1 || usage->absorbs)
        return false;
    if (is_sum(outer) && inner->op == GM_OP_SHR)
        return gm_result_bits(outer) == 32 && gm_is_constant(pass->graph, inner->sources[1]);
    return (is_sum(outer) && is_sum(inner) && gm_result_bits(inner) == gm_result_bits(outer)) ||
           (is_logic(outer) && is_logic(inner) && inner->type != GM_PRED);
}

static void fuse_source(counter *pass, const gm_block *block, const gm_inst *outer) {
    gm_usage *own = &pass->usage[outer->results[0]];
    for (uint32_t i = 0; i < outer->source_count; i++) {
        const gm_definition *def = gm_def(pass->graph, outer->sources[i]);
        const gm_inst *inner = def->inst;
        if (!inner || !gm_is_arithmetic(inner->op) || inner->flags & GM_FREE ||
            (own->absorbs && inner->op != GM_OP_CVT) ||
            (def->block->loop != block->loop && inner->op != GM_OP_MUL && inner->op != GM_OP_CVT) ||
            !folds_into(pass, inner, outer))
            continue;
        pass->usage[outer->sources[i]].is_fused = true;
        own->absorbs |= inner->op != GM_OP_CVT;
        own->absorbs_multiply |=
            inner->op == GM_OP_MUL &&
            (!gm_scales_by_shift(pass->graph, inner) || gm_is_wide_product(pass->graph, inner));
    }
}

static bool is_uniform_value(const counter *pass, gm_value value) {
    return gm_is_constant(pass->graph, value) || pass->usage[value].is_uniform;
}

static bool is_uniform_counter(const counter *pass, const gm_block *block, const gm_inst *phi) {
    const gm_loop *loop = block->loop;
    const gm_inst *sum = loop && loop->header == block
                             ? gm_made_by(pass->graph, gm_next_value(loop, phi), GM_OP_ADD)
                             : NULL;
    return sum && gm_is_integer(sum->type) && is_uniform_value(pass, gm_initial_value(loop, phi)) &&
           ((sum->sources[0] == phi->results[0] && is_uniform_value(pass, sum->sources[1])) ||
            (sum->sources[1] == phi->results[0] && is_uniform_value(pass, sum->sources[0])));
}

static bool is_uniform(const counter *pass, const gm_block *block, const gm_inst *inst) {
    if (inst->op == GM_OP_PHI)
        return is_uniform_counter(pass, block, inst);
    if (inst->op == GM_OP_SPECIAL)
        return inst->mode >= GM_BLOCK_DIM && inst->mode < GM_LANE;
    bool uniform = gm_is_pure(inst) && (inst->op == GM_OP_LOAD || !gm_types[inst->type].is_float);
    for (uint32_t i = 0; uniform && i < inst->source_count; i++)
        uniform = is_uniform_value(pass, inst->sources[i]);
    return uniform;
}

gm_usage *gm_find_fusions(gm_task *task, const gm_graph *graph) {
    counter pass = {task, graph, GM_NEW(task, gm_usage, graph->values.count)};
    GM_EACH_BLOCK (block, graph)
        GM_EACH_INST (inst, block)
            if (gm_has_effect(inst) && inst->op != GM_OP_CHECK_INDEX &&
                !(inst->op == GM_OP_BRANCH && inst->flags & GM_FREE))
                count_uses(&pass, inst);
    while (pass.work.count)
        count_uses(&pass, pass.work.items[--pass.work.count]);
    GM_EACH_BLOCK (block, graph)
        GM_EACH_INST (inst, block) {
            for (uint32_t i = 0; i < inst->result_count; i++)
                pass.usage[inst->results[i]].is_uniform = is_uniform(&pass, block, inst);
            if (gm_is_arithmetic(inst->op) && !(inst->flags & GM_FREE) &&
                pass.usage[inst->results[0]].uses) {
                fuse_source(&pass, block, inst);
                pass.usage[inst->results[0]].is_fused = folds_into_accesses(&pass, inst);
            }
        }
    return pass.usage;
}
