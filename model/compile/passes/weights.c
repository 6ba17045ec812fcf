/* How large ptxas takes an instruction to be, when it decides to unroll or to predicate. */
#include "model/compile/passes/passes.h"

static uint32_t instructions(const gm_graph *graph, const gm_inst *inst) {
    switch (inst->op) {
    case GM_OP_DIV:
    case GM_OP_REM:
        if (gm_is_integer(inst->type) && gm_is_constant(graph, inst->sources[1]))
            return GM_CONSTANT_DIVISION_SIZE;
        if (gm_is_integer(inst->type))
            return gm_result_bits(inst) == 64 ? GM_PROHIBITIVE_SIZE : GM_DIVISION_SIZE;
        /* fall through */
    case GM_OP_SQRT:
    case GM_OP_RCP:
        if (!(inst->flags & (GM_APPROXIMATE | GM_FULL_RANGE)))
            return GM_PROHIBITIVE_SIZE;
        /* fall through */
    case GM_OP_RSQRT:
    case GM_OP_LG2:
    case GM_OP_EX2: return inst->flags & GM_FTZ ? 1 : GM_SCALED_FUNCTION_SIZE;
    default: return 1;
    }
}

/* Scaling and widening become part of a sum, and other products often do. */
uint32_t gm_machine_halves(const gm_graph *graph, const gm_inst *inst) {
    if (gm_is_pseudo(inst))
        return 0;
    if (gm_is_integer(inst->type) && inst->op == GM_OP_CVT)
        return gm_is_integer(inst->from) ? 0 : 2;
    if (gm_is_integer(inst->type) && inst->op == GM_OP_MUL)
        return !gm_is_constant(graph, inst->sources[1]);
    return 2 * instructions(graph, inst);
}

bool gm_is_far_load(const gm_inst *inst) {
    if (gm_reads_texels(inst))
        return true;
    return inst->op == GM_OP_LOAD &&
           (inst->space == GM_SPACE_GLOBAL || inst->space == GM_SPACE_GENERIC ||
            inst->space == GM_SPACE_LOCAL);
}
