/* The load/store vectoriser. From each access, the widest vector first, it searches the block for
 * the other elements at the same base, until an access that may alias. The alignment must be known.
 * A vector load stands where its first part stood, and a store where the last did. */
#include "model/compile/passes/passes.h"

enum { NARROWEST = 4 };

typedef struct vectoriser {
    gm_graph *graph;
    gm_inst **insts; /* NULL where one was merged away */
    gm_inst **originals;
    size_t count;
    gm_map widest; /* by address register: the widest of `originals` to use it, from 1 */
} vectoriser;

static bool is_mergeable(const gm_inst *inst) {
    bool in_space = inst->space == GM_SPACE_SHARED || inst->space == GM_SPACE_LOCAL ||
                    inst->space == GM_SPACE_GLOBAL;
    return (inst->op == GM_OP_LOAD || inst->op == GM_OP_STORE) && in_space &&
           !(inst->flags & GM_VOLATILE);
}

static bool is_partner(const gm_inst *first, const gm_inst *inst, int64_t start, uint32_t width) {
    return inst->op == first->op && inst->sources[0] == first->sources[0] &&
           inst->space == first->space && inst->guard == first->guard &&
           inst->flags == first->flags && gm_type_bytes(inst->type) == gm_type_bytes(first->type) &&
           inst->offset >= start && inst->offset + gm_access_bytes(inst) <= start + width;
}

/* Whether `inst` keeps the accesses on either side of it from becoming `whole`. */
static bool separates(const gm_graph *graph, const gm_inst *inst, const gm_inst *whole) {
    if (whole->op == GM_OP_LOAD)
        return gm_may_clobber(graph, inst, whole);
    return gm_orders_memory(inst) || (gm_is_access(inst) && gm_may_alias(graph, inst, whole));
}

/* Different members of structs of one alignment cannot overlap. Only the members that would move
 * across `inst` matter: a load's later parts, and a store's earlier ones. */
static bool is_other_member(const gm_inst *inst, const gm_inst *whole, uint32_t found) {
    if (whole->bytes < gm_access_bytes(whole) || inst->bytes != whole->bytes ||
        inst->type != whole->type ||
        (!gm_is_plain(inst, GM_OP_LOAD) && !gm_is_plain(inst, GM_OP_STORE)))
        return false;
    uint32_t bytes = gm_type_bytes(whole->type), all = (1U << gm_access_bytes(whole) / bytes) - 1;
    uint32_t moved = (whole->op == GM_OP_LOAD ? all & ~found : found) << whole->mode / bytes;
    return !(moved & ((1U << gm_access_bytes(inst) / bytes) - 1) << inst->mode / bytes);
}

/* Finds the parts of `whole`, from position `at` on. Returns the mask of the elements found. */
static uint32_t find_parts(const vectoriser *pass, size_t at, gm_inst *whole, size_t *parts,
                           size_t *part_count) {
    uint32_t width = gm_access_bytes(whole), bytes = gm_type_bytes(whole->type), found = 0;
    gm_value *elements = whole->op == GM_OP_LOAD ? whole->results : whole->sources + 1;
    for (size_t i = at;
         i < GM_MIN(pass->count, at + GM_VECTORISER_REACH) && found + 1 != 1U << width / bytes;
         i++) {
        const gm_inst *inst = pass->insts[i];
        if (!inst || gm_is_arithmetic(inst->op))
            continue;
        if (!is_partner(whole, inst, whole->offset, width)) {
            if (!is_other_member(inst, whole, found) && separates(pass->graph, inst, whole))
                break;
            continue;
        }
        uint32_t first = (uint32_t)(inst->offset - whole->offset) / bytes,
                 count = gm_access_bytes(inst) / bytes;
        uint32_t mask = ((1U << count) - 1) << first;
        if (found & mask || (inst->offset - whole->offset) % bytes)
            break;
        found |= mask;
        parts[(*part_count)++] = i;
        for (uint32_t e = 0; e < count; e++)
            elements[first + e] = inst->op == GM_OP_LOAD ? inst->results[e] : inst->sources[e + 1];
    }
    return found;
}

/* A load of 16 bytes may read one word that nothing uses. nvcc loads a struct's members in one
 * piece whenever the first and one of the upper half are among them. */
static bool is_worth_merging(const gm_inst *whole, uint32_t found) {
    uint32_t bytes = gm_type_bytes(whole->type),
             missing = gm_access_bytes(whole) - __builtin_popcount(found) * bytes;
    if (whole->op == GM_OP_LOAD && whole->space == GM_SPACE_GLOBAL &&
        whole->bytes >= gm_access_bytes(whole))
        return found & 1 && found >> whole->result_count / 2;
    return !missing || (whole->op == GM_OP_LOAD && whole->space != GM_SPACE_GLOBAL &&
                        gm_access_bytes(whole) == GM_WIDEST_ACCESS && missing == 4 && bytes == 4);
}

/* Whether a loop's PHI keeps its value modulo `width`. */
static bool steps_by_multiples(const gm_graph *graph, const gm_block *block, const gm_inst *phi,
                               uint32_t width) {
    const gm_inst *step = gm_is_header(block) && block->previous.count == 2
                              ? gm_made_by(graph, gm_next_value(block->loop, phi), GM_OP_ADD)
                              : NULL;
    return step && step->sources[0] == phi->results[0] &&
           gm_def(graph, step->sources[1])->zeros >= __builtin_ctz(width);
}

/* A value modulo a power of two, or -1. A counter that starts at 1 has no trailing zeros, and yet
 * its low bits are known once its loop is unrolled. */
static int64_t residue(const gm_graph *graph, gm_value value, uint32_t width, int depth) {
    const gm_definition *def = gm_def(graph, value);
    const gm_inst *inst = def->inst;
    if (def->is_constant || def->zeros >= __builtin_ctz(width))
        return def->is_constant ? (int64_t)(def->bits & (width - 1)) : 0;
    if (!inst || inst->guard || depth == GM_RESIDUE_DEPTH)
        return -1;
    if (inst->op == GM_OP_PHI && steps_by_multiples(graph, def->block, inst, width))
        return residue(graph, gm_initial_value(def->block->loop, inst), width, depth + 1);
    if (inst->op == GM_OP_PHI && inst->source_count == 2) {
        int64_t either = residue(graph, inst->sources[0], width, depth + 1);
        return either == residue(graph, inst->sources[1], width, depth + 1) ? either : -1;
    }
    if ((inst->op != GM_OP_ADD && inst->op != GM_OP_MUL) || !gm_is_integer(inst->type))
        return -1;
    int64_t second = residue(graph, inst->sources[1], width, depth + 1);
    uint32_t known = inst->op == GM_OP_MUL && second > 0 ? width >> __builtin_ctzll(second) : width;
    int64_t first = second < 0 ? -1 : residue(graph, inst->sources[0], known, depth + 1);
    return first < 0 ? -1 : (inst->op == GM_OP_ADD ? first + second : first * second) & (width - 1);
}

/* The access's address modulo `width`, or -1 where that is not known. */
static int64_t misalignment(vectoriser *pass, const gm_inst *access, uint32_t width) {
    if (access->bytes >= width)
        return access->mode % width;
    int64_t base = residue(pass->graph, access->sources[0], width, 0);
    if (base >= 0)
        return (base + access->offset) & (width - 1);
    const uint64_t *known = gm_map_find(&pass->widest, access->sources[0]);
    const gm_inst *widest = known ? pass->originals[*known - 1] : NULL;
    return widest && gm_access_bytes(widest) >= width
               ? (access->offset - widest->offset) & (width - 1)
               : -1;
}

static void find_widest(vectoriser *pass) {
    for (size_t at = 0; at < pass->count; at++) {
        const gm_inst *inst = pass->insts[at];
        if (!is_mergeable(inst) || inst->guard)
            continue;
        uint64_t *known = gm_map_at(pass->graph->task, &pass->widest, inst->sources[0]);
        if (!*known || gm_access_bytes(inst) > gm_access_bytes(pass->insts[*known - 1]))
            *known = at + 1;
    }
}

static bool merge_at(vectoriser *pass, gm_block *block, size_t at, uint32_t width) {
    const gm_inst *first = pass->insts[at];
    uint32_t count = width / gm_type_bytes(first->type);
    /* ptxas merges only whole words; nvcc also merges the narrow members of a struct. */
    bool may_merge = gm_type_bytes(first->type) >= NARROWEST ||
                     (!pass->graph->program->is_compiled &&
                      (first->space == GM_SPACE_GLOBAL || first->bytes > 1));
    int64_t within = gm_access_bytes(first) < width && count <= 8 && may_merge
                         ? misalignment(pass, first, width)
                         : -1;
    if (within < 0)
        return false;
    gm_value operands[1 + GM_WIDEST_ACCESS] = {first->sources[0]};
    gm_inst whole = *first;
    whole.offset -= within;
    whole.mode -= whole.bytes >= width ? within : 0;
    whole.sources = operands;
    whole.results = operands + 1;
    if (first->op == GM_OP_LOAD)
        whole.result_count = count;
    else
        whole.source_count = 1 + count;
    size_t parts[GM_WIDEST_ACCESS], part_count = 0;
    if (!is_worth_merging(&whole, find_parts(pass, at, &whole, parts, &part_count)) ||
        part_count < 2)
        return false;
    for (uint32_t i = 0; i < whole.result_count; i++)
        if (!whole.results[i])
            whole.results[i] = gm_graph_register(pass->graph);
    for (size_t i = 0; i < part_count; i++)
        pass->insts[parts[i]] = NULL;
    gm_inst *merged = gm_copy_inst(pass->graph->task, &whole);
    pass->insts[whole.op == GM_OP_LOAD ? at : parts[part_count - 1]] = merged;
    gm_define(pass->graph, block, merged);
    return true;
}

bool gm_vectorise_accesses(gm_graph *graph) {
    bool changed = false;
    gm_find_alignment(graph);
    GM_EACH_BLOCK (block, graph) {
        vectoriser pass = {graph, .insts = block->insts.items,
                           .originals = gm_copy(graph->task, block->insts.items, block->insts.count,
                                                sizeof(gm_inst *)),
                           .count = block->insts.count};
        find_widest(&pass);
        for (size_t at = 0; at < pass.count; at++)
            for (uint32_t width = GM_WIDEST_ACCESS; width >= NARROWEST; width /= 2)
                changed |= pass.insts[at] && is_mergeable(pass.insts[at]) &&
                           merge_at(&pass, block, at, width);
        block->insts.count = 0;
        for (size_t at = 0; at < pass.count; at++)
            if (pass.insts[at])
                block->insts.items[block->insts.count++] = pass.insts[at];
    }
    return changed;
}
