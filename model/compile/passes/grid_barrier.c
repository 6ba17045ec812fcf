/* The barrier of a cooperative launch. The driver gives the kernel the address of a word. One
 * thread of each block adds to it, so that the last flips its top bit, and then polls for that. The
 * addition becomes an arrival that finds the bit clear, and the poll a wait that finds it set. */
#include "model/compile/passes/passes.h"

#define FLIPPED UINT32_C(0x80000000)

/* Puts `effect` before the instruction, whose result becomes a constant. */
static void replace(gm_graph *graph, gm_block *block, size_t at, gm_inst effect, uint64_t result) {
    gm_inst *old = block->insts.items[at];
    effect.guard = old->guard;
    effect.place = old->place;
    if (!old->result_count) {
        *old = effect;
        return;
    }
    gm_insert(graph, block, at, effect);
    gm_make_copy(graph, old, gm_graph_constant(graph, result));
}

static void replace_access(gm_graph *graph, gm_block *block, size_t at) {
    gm_inst *inst = block->insts.items[at];
    bool is_word = gm_access_bytes(inst) == sizeof(uint32_t);
    if (is_word && inst->op == GM_OP_ATOMIC && inst->mode == GM_ATOMIC_ADD)
        replace(graph, block, at, (gm_inst){GM_OP_GRID_BARRIER, .mode = GM_SPLIT_ARRIVE}, 0);
    else if (is_word && inst->op == GM_OP_LOAD && inst->flags & GM_VOLATILE &&
             inst->result_count == 1)
        replace(graph, block, at, (gm_inst){GM_OP_GRID_BARRIER, .mode = GM_SPLIT_WAIT}, FLIPPED);
    else
        *inst = (gm_inst){GM_OP_UNMODELLED,
                          GM_U64,
                          .mode = GM_AFFECTS_TIME,
                          .results = inst->results,
                          .result_count = inst->result_count,
                          .guard = inst->guard,
                          .place = inst->place,
                          .text = "an access through %envreg"};
}

static bool derives_from(const bool *is_workspace, const gm_inst *inst) {
    bool does = false;
    for (uint32_t i = 0; i < inst->source_count; i++)
        does |= is_workspace[inst->sources[i]];
    return does && (gm_is_arithmetic(inst->op) || inst->op == GM_OP_PHI) && inst->type != GM_PRED;
}

bool gm_find_grid_barriers(gm_graph *graph) {
    if (!graph->program->is_cooperative)
        return false;
    /* These come first, so that no value is made after the flags are. */
    gm_value not_null = gm_graph_constant(graph, 1);
    gm_graph_constant(graph, 0);
    gm_graph_constant(graph, FLIPPED);
    bool *is_workspace = GM_NEW(graph->task, bool, graph->values.count);
    GM_EACH_BLOCK (block, graph)
        for (size_t at = 0; at < block->insts.count; at++) {
            gm_inst *inst = block->insts.items[at];
            if (inst->op == GM_OP_SPECIAL && inst->mode == GM_GRID_WORKSPACE) {
                is_workspace[inst->results[0]] = true;
                gm_make_copy(graph, inst, not_null);
            } else if (derives_from(is_workspace, inst)) {
                is_workspace[inst->results[0]] = true;
            } else if (gm_is_access(inst) && is_workspace[inst->sources[0]]) {
                replace_access(graph, block, at);
            }
        }
    return true;
}
