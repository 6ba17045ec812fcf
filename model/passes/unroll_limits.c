/* How far the compilers unroll. The limits are where CUDA 13.0's output changes as a loop's body or
 * its trip count grows. */
#include "model/passes/passes.h"
#include "model/passes/unroll.h"

enum {
    FULL_SIZE = 400,    /* after unrolling; per element of a local array that it may free, */
    FULL_ELEMENTS = 6,  /* up to this many */
    PARTIAL_SIZE = 200, /* after unrolling */
    PAIR_SIZE = 85,     /* before unrolling twice with a remainder */
    MAX_FACTOR = 64,
    USUAL_FACTOR = 4,
    PTXAS_SIZE = 48, /* before unrolling */
    PTXAS_SIZE_WITHOUT_LOADS = 22
};
/* Our own bounds on what a pragma asks for. */
enum { MAX_REQUESTED_FULL_SIZE = 32768, MAX_REQUESTED_SIZE = 4096 };
/* A counter's sum, test and branch. */
enum { LOOP_OVERHEAD = 3 };

static bool is_spelling(const gm_inst *inst) {
    return inst->op == GM_OP_PHI || inst->op == GM_OP_CHECK_INDEX || inst->flags & GM_FREE;
}

/* nvcc weighs a loop before constants are split off its addresses. */
static int address_weight(const gm_graph *graph, const gm_loop *loop, const gm_inst *access) {
    if (!access->offset || access->mode || !gm_made_by(graph, access->sources[0], GM_OP_ADD) ||
        gm_is_invariant(graph, loop, access->sources[0]))
        return 0;
    return access->space == GM_SPACE_GLOBAL && access->op == GM_OP_LOAD ? 3 : 2;
}

/* An index is scaled to bytes for free. */
static bool scales_index(const gm_graph *graph, const gm_inst *inst) {
    const gm_definition *factor = gm_def(graph, inst->sources[1]);
    return gm_is_integer(inst->type) && factor->is_constant && !(inst->flags & GM_NO_WRAP);
}

static int nvcc_weight(const gm_graph *graph, const gm_loop *loop, const gm_inst *inst) {
    if (is_spelling(inst))
        return 0;
    switch (inst->op) {
    case GM_OP_DIV:
    case GM_OP_REM: return 4;
    case GM_OP_MUL: return !scales_index(graph, inst);
    default: return 1 + (gm_is_access(inst) ? address_weight(graph, loop, inst) : 0);
    }
}

static uint64_t nvcc_size(const gm_graph *graph, const gm_loop *loop) {
    uint64_t size = 0;
    GM_EACH_LOOP_BLOCK (block, graph, loop) {
        size += block->next[1] && block != loop->latch; /* and the jump that ends its side */
        GM_EACH_INST (inst, block)
            size += nvcc_weight(graph, loop, inst);
    }
    return GM_MAX(size, LOOP_OVERHEAD + 1) - LOOP_OVERHEAD;
}

static uint64_t full_limit(const gm_graph *graph, const gm_loop *loop) {
    uint64_t elements = 1;
    GM_EACH_LOOP_BLOCK (block, graph, loop)
        GM_EACH_INST (inst, block)
            if (gm_is_access(inst) && inst->space == GM_SPACE_LOCAL)
                elements = GM_MAX(elements, graph->layout.regions[inst->variable].bytes /
                                                gm_access_bytes(inst));
    return FULL_SIZE * GM_MIN(elements, FULL_ELEMENTS);
}

/* The largest power of two that leaves no remainder. */
static uint32_t exact_factor(uint64_t size, uint64_t trips) {
    uint32_t factor = MAX_FACTOR;
    while (factor > 1 && (trips % factor || (size + 1) * factor > PARTIAL_SIZE))
        factor /= 2;
    return factor;
}

/* It unrolls twice, so the second time it may finish what it unrolled in part. */
bool gm_nvcc_unrolls_fully(const gm_graph *graph, const gm_loop *loop, uint64_t trips) {
    uint64_t size = nvcc_size(graph, loop), asked = loop->header->unroll;
    if (asked)
        return asked > 1 && trips <= asked && size * trips <= MAX_REQUESTED_FULL_SIZE;
    return size * trips + trips / exact_factor(size, trips) <= full_limit(graph, loop);
}

static uint32_t requested_factor(uint32_t asked, uint64_t size) {
    return asked * size <= MAX_REQUESTED_SIZE ? asked : 1;
}

uint32_t gm_nvcc_factor(const gm_graph *graph, const gm_loop *loop, uint64_t trips) {
    uint64_t size = nvcc_size(graph, loop);
    uint32_t asked = loop->header->unroll, exact = trips ? exact_factor(size, trips) : 1;
    if (asked && asked != GM_UNROLL_FULLY)
        return requested_factor(asked, size);
    if (loop->has_inner_loop)
        return 1;
    if (exact > 1)
        return exact;
    return (size + 1) * USUAL_FACTOR <= PARTIAL_SIZE ? USUAL_FACTOR : size <= PAIR_SIZE ? 2 : 1;
}

/* About its machine instructions: two integer operations often make one. */
static uint32_t ptxas_size(const gm_block *body) {
    uint32_t halves = 0;
    GM_EACH_INST (inst, body) {
        bool divides = inst->op == GM_OP_DIV || inst->op == GM_OP_REM || inst->op == GM_OP_SQRT;
        if (!is_spelling(inst))
            halves += divides ? 8 : gm_is_pure(inst) && gm_is_integer(inst->type) ? 1 : 2;
    }
    return halves / 2 + 1;
}

uint32_t gm_ptxas_factor(const gm_loop *loop) {
    uint32_t asked = loop->header->unroll, size = ptxas_size(loop->header), loads = 0;
    if (loop->header != loop->latch)
        return 1;
    if (asked && asked != GM_UNROLL_FULLY)
        return requested_factor(asked, size);
    GM_EACH_INST (inst, loop->header) {
        if (gm_orders_memory(inst) || inst->op == GM_OP_MMA)
            return 1;
        loads += inst->op == GM_OP_LOAD;
    }
    return size + loads <= (loads ? PTXAS_SIZE : PTXAS_SIZE_WITHOUT_LOADS) ? USUAL_FACTOR : 1;
}
