/* Points-to analysis. A region, which is a variable or a buffer, flows from its address through
 * sums and PHIs to a fixed point. Two that meet become any region. Accesses then take their space
 * from it. */
#include "model/compile/passes/passes.h"

static uint32_t either(uint32_t a, uint32_t b) {
    return !a || a == b ? b : !b ? a : GM_ANY_REGION;
}

static uint32_t loaded_region(gm_graph *graph, const gm_inst *load, uint32_t element) {
    if (gm_result_bits(load) < 64 || gm_types[load->type].is_float)
        return 0;
    const gm_inst *address = gm_made_by(graph, load->sources[0], GM_OP_ADDRESS);
    gm_layout *layout = &graph->layout;
    if (!address || layout->regions[address->variable].space != GM_SPACE_PARAM)
        return GM_ANY_REGION;
    uint64_t at = layout->regions[address->variable].start + (uint64_t)load->offset + 8 * element;
    const uint64_t *region = gm_map_find(&layout->pointers, at);
    return region ? (uint32_t)*region : 0;
}

static uint32_t result_region(gm_graph *graph, const gm_inst *inst, uint32_t element) {
    if (inst->op == GM_OP_ADDRESS)
        return inst->variable;
    if (inst->op == GM_OP_LOAD)
        return loaded_region(graph, inst, element);
    if (!inst->source_count)
        return 0;
    uint32_t a = gm_def(graph, inst->sources[0])->region;
    uint32_t b = gm_def(graph, inst->sources[inst->source_count > 1])->region;
    switch (inst->op) {
    case GM_OP_PHI:
        for (uint32_t i = 1; i < inst->source_count; i++)
            a = either(a, gm_def(graph, inst->sources[i])->region);
        return a;
    case GM_OP_MAP_TO_RANK: return a;
    case GM_OP_SUB: return b ? GM_ANY_REGION : a;
    case GM_OP_MOV:
    case GM_OP_CVT:
    case GM_OP_ADD:
    case GM_OP_AND:
    case GM_OP_OR:
    case GM_OP_XOR:
    case GM_OP_SELECT: return either(a, b);
    default: return gm_is_arithmetic(inst->op) || gm_result_bits(inst) < 64 ? 0 : GM_ANY_REGION;
    }
}

static bool spread_regions(gm_graph *graph) {
    bool changed = false;
    GM_EACH_BLOCK (block, graph)
        GM_EACH_INST (inst, block)
            for (uint32_t i = 0; i < inst->result_count; i++) {
                uint32_t *known = &gm_def(graph, inst->results[i])->region;
                uint32_t region = either(*known, result_region(graph, inst, i));
                changed |= region != *known;
                *known = region;
            }
    return changed;
}

void gm_find_regions(gm_graph *graph) {
    GM_EACH (gm_definition, value, graph->values)
        value->region = 0;
    while (spread_regions(graph))
        continue;
    GM_EACH_BLOCK (block, graph)
        GM_EACH_INST (inst, block) {
            if (!gm_is_access(inst))
                continue;
            uint32_t region = gm_def(graph, inst->sources[0])->region;
            inst->variable = region == GM_ANY_REGION ? 0 : region;
            gm_space space = graph->layout.regions[inst->variable].space;
            if (!inst->space)
                inst->space = space;
            else if (inst->space != space)
                inst->variable = 0;
        }
}
