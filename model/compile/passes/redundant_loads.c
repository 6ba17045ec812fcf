/* Redundant-load elimination and store-to-load forwarding. Each block inherits the available
 * accesses of its dominator, less those that may be clobbered on the way. A load that one covers
 * becomes a copy. Only the latest accesses are compared one by one. Older ones are found by a hash
 * of their address, until anything is written. */
#include "model/compile/passes/passes.h"

#include <string.h>

static void forget_clobbered(const gm_graph *graph, gm_inst_list *available, const gm_inst *inst) {
    if (!gm_writes_memory(inst) && !gm_orders_memory(inst))
        return;
    size_t kept = 0;
    GM_EACH_OF (gm_inst, access, *available)
        if (!gm_may_clobber(graph, inst, access))
            available->items[kept++] = access;
    available->count = kept;
}

/* The accesses of a block that have left the window of available ones. */
typedef struct older_accesses {
    gm_inst_list all;
    gm_map by_address; /* to a position in `all` */
} older_accesses;

static uint64_t address_key(const gm_inst *access) {
    return gm_hash(access->sources[0]) + (uint64_t)access->offset;
}

static void make_available(gm_task *scratch, gm_inst_list *available, older_accesses *older,
                           gm_inst *access) {
    if (available->count < GM_SEARCH_WINDOW) {
        GM_PUSH(scratch, *available, access);
        return;
    }
    gm_inst **oldest = &available->items[older->all.count % GM_SEARCH_WINDOW];
    *gm_map_at(scratch, &older->by_address, address_key(*oldest)) = older->all.count;
    GM_PUSH(scratch, older->all, *oldest);
    *oldest = access;
}

static bool copy_from(gm_graph *graph, gm_block *block, const gm_inst *earlier,
                      const gm_inst *load) {
    const gm_value *elements = gm_elements_for(earlier, load);
    for (uint32_t i = 0; elements && i < load->result_count; i++)
        gm_append(graph, block,
                  (gm_inst){GM_OP_MOV, load->type, .flags = GM_FREE, GM_RESULTS(load->results[i]),
                            GM_SOURCES(elements[i])});
    return elements != NULL;
}

static bool replace_load(gm_graph *graph, gm_block *block, const gm_inst_list *available,
                         older_accesses *older, const gm_inst *load) {
    GM_EACH_OF (gm_inst, earlier, *available)
        if (copy_from(graph, block, earlier, load))
            return true;
    const uint64_t *position = gm_map_find(&older->by_address, address_key(load));
    return position && copy_from(graph, block, older->all.items[*position], load);
}

/* nvcc drops a store of what is already there, such as the unchanged members of a struct. */
static bool changes_nothing(const gm_graph *graph, const gm_inst_list *available,
                            const gm_inst *store) {
    if (graph->program->is_compiled || !gm_is_plain(store, GM_OP_STORE))
        return false;
    GM_EACH_OF (gm_inst, earlier, *available) {
        const gm_value *elements = gm_elements_for(earlier, store);
        if (elements &&
            !memcmp(elements, store->sources + 1, (store->source_count - 1) * sizeof *elements))
            return true;
    }
    return false;
}

/* What the dominator left, less what any block on the way from it may change. */
static gm_inst_list available_at(gm_graph *graph, gm_task *scratch, const gm_inst_list *at_end,
                                 const gm_block *block) {
    gm_inst_list available = {0};
    if (!block->dominator || graph->is_irreducible)
        return available;
    uint32_t first = block->dominator->index + 1,
             end = gm_is_header(block) ? block->loop->latch->index + 1 : block->index;
    if (block->previous.count == 1)
        end = first;
    if (end - first > GM_SHORT_WINDOW)
        return available;
    GM_EACH_OF (gm_inst, access, at_end[block->dominator->index])
        GM_PUSH(scratch, available, access);
    for (uint32_t i = first; i < end && available.count; i++)
        GM_EACH_INST (inst, graph->blocks.items[i])
            forget_clobbered(graph, &available, inst);
    return available;
}

bool gm_eliminate_redundant_loads(gm_graph *graph) {
    gm_task scratch = gm_scratch(graph->task);
    gm_inst_list *at_end = GM_NEW(&scratch, gm_inst_list, graph->blocks.count);
    bool changed = false;
    GM_EACH_BLOCK (block, graph) {
        gm_inst_list available = available_at(graph, &scratch, at_end, block),
                     insts = gm_take_insts(block);
        older_accesses older = {0};
        GM_EACH_OF (gm_inst, inst, insts) {
            if (changes_nothing(graph, &available, inst) ||
                (gm_is_plain(inst, GM_OP_LOAD) &&
                 replace_load(graph, block, &available, &older, inst))) {
                changed = true;
                continue;
            }
            GM_PUSH(graph->task, block->insts, inst);
            forget_clobbered(graph, &available, inst);
            if (gm_writes_memory(inst) || gm_orders_memory(inst))
                older.by_address = (gm_map){0};
            if (gm_is_plain(inst, GM_OP_LOAD) || gm_is_plain(inst, GM_OP_STORE))
                make_available(&scratch, &available, &older, inst);
        }
        at_end[block->index] = available;
    }
    gm_release(scratch.arena);
    return changed;
}
