/* Loads whose value is already in a register. */
#include "model/ir/induction.h"
#include "model/passes/passes.h"

#include <string.h>

/* How many accesses are remembered, and how many blocks are searched for what clobbers them. */
enum { MAX_AVAILABLE = 256, MAX_BLOCKS_BETWEEN = 64 };

/* Where `earlier` left the elements that `load` reads, or NULL. */
static const gm_value *elements_for(const gm_inst *earlier, const gm_inst *load) {
    uint64_t skipped = (uint64_t)load->offset - (uint64_t)earlier->offset;
    uint32_t bytes = gm_type_bytes(load->type);
    if (!gm_covers(earlier, load) || gm_type_bytes(earlier->type) != bytes || skipped % bytes)
        return NULL;
    return (earlier->op == GM_OP_LOAD ? earlier->results : earlier->sources + 1) + skipped / bytes;
}

static void forget_clobbered(const gm_graph *graph, gm_inst_list *available, const gm_inst *inst) {
    if (!gm_writes_memory(inst) && !gm_orders_memory(inst))
        return;
    size_t kept = 0;
    GM_EACH_OF (gm_inst, access, *available)
        if (!gm_may_clobber(graph, inst, access))
            available->items[kept++] = access;
    available->count = kept;
}

static bool replace_load(gm_graph *graph, gm_block *block, const gm_inst_list *available,
                         const gm_inst *load) {
    GM_EACH_OF (gm_inst, earlier, *available) {
        const gm_value *elements = elements_for(earlier, load);
        for (uint32_t i = 0; elements && i < load->result_count; i++)
            gm_append(graph, block,
                      (gm_inst){GM_OP_MOV, load->type, .flags = GM_FREE,
                                GM_RESULTS(load->results[i]), GM_SOURCES(elements[i])});
        if (elements)
            return true;
    }
    return false;
}

/* nvcc drops a store of what is already there, such as the unchanged members of a struct. */
static bool changes_nothing(const gm_graph *graph, const gm_inst_list *available,
                            const gm_inst *store) {
    if (graph->program->is_compiled || !gm_is_plain(store, GM_OP_STORE))
        return false;
    GM_EACH_OF (gm_inst, earlier, *available) {
        const gm_value *elements = elements_for(earlier, store);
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
    bool heads_loop = block->loop && block->loop->header == block;
    uint32_t first = block->dominator->index + 1,
             end = heads_loop ? block->loop->latch->index + 1 : block->index;
    if (block->previous.count == 1)
        end = first;
    if (end - first > MAX_BLOCKS_BETWEEN)
        return available;
    GM_EACH_OF (gm_inst, access, at_end[block->dominator->index])
        GM_PUSH(scratch, available, access);
    for (uint32_t i = first; i < end && available.count; i++)
        GM_EACH_INST (inst, graph->blocks.items[i])
            forget_clobbered(graph, &available, inst);
    return available;
}

bool gm_reuse_loads(gm_graph *graph) {
    gm_task scratch = gm_scratch(graph->task);
    gm_inst_list *at_end = GM_NEW(&scratch, gm_inst_list, graph->blocks.count);
    bool changed = false;
    GM_EACH_BLOCK (block, graph) {
        gm_inst_list available = available_at(graph, &scratch, at_end, block), insts = block->insts;
        block->insts = (gm_inst_list){0};
        size_t oldest = 0;
        GM_EACH_OF (gm_inst, inst, insts) {
            if (changes_nothing(graph, &available, inst) ||
                (gm_is_plain(inst, GM_OP_LOAD) && replace_load(graph, block, &available, inst))) {
                changed = true;
                continue;
            }
            GM_PUSH(graph->task, block->insts, inst);
            forget_clobbered(graph, &available, inst);
            if (!gm_is_plain(inst, GM_OP_LOAD) && !gm_is_plain(inst, GM_OP_STORE))
                continue;
            if (available.count < MAX_AVAILABLE)
                GM_PUSH(&scratch, available, inst);
            else
                available.items[oldest++ % MAX_AVAILABLE] = inst;
        }
        at_end[block->index] = available;
    }
    gm_release(scratch.arena);
    return changed;
}

/* The store that each iteration makes after `load` to what that reads, if nothing else can write
 * there. */
static gm_inst *only_writer(const gm_graph *graph, const gm_loop *loop, const gm_inst *load) {
    gm_inst *writer = NULL;
    bool is_after = false;
    GM_EACH_LOOP_BLOCK (block, graph, loop)
        GM_EACH_INST (inst, block) {
            is_after |= inst == load;
            if (!gm_may_clobber(graph, inst, load))
                continue;
            if (writer || !is_after || !gm_is_plain(inst, GM_OP_STORE) || inst->guard ||
                !elements_for(inst, load) || block->loop != loop ||
                !gm_dominates(block, loop->latch))
                return NULL;
            writer = inst;
        }
    return writer;
}

/* A loop reads what it wrote last time round: sum[i] += x. */
static bool carry_load(gm_graph *graph, const gm_loop *loop, gm_block *block, gm_inst *load) {
    const gm_inst *store = only_writer(graph, loop, load);
    if (!store)
        return false;
    gm_value sources[2];
    sources[gm_edge_index(loop->preheader, loop->header)] =
        gm_append_value(graph, loop->preheader, *load);
    sources[gm_edge_index(loop->latch, loop->header)] = *elements_for(store, load);
    gm_remove(block, load);
    gm_insert(graph, loop->header, 0,
              (gm_inst){GM_OP_PHI, load->type, GM_RESULTS(load->results[0]),
                        GM_SOURCES(sources[0], sources[1])});
    return true;
}

static bool carry_loads(gm_graph *graph, const gm_loop *loop) {
    bool changed = false, is_simple = gm_leaves_only_at_latch(graph, loop);
    uint32_t tried = 0;
    GM_EACH_LOOP_BLOCK (block, graph, loop) {
        bool always_runs = block == loop->header ||
                           (is_simple && block->loop == loop && gm_dominates(block, loop->latch));
        for (size_t at = block->insts.count; always_runs && at--;) {
            gm_inst *load = block->insts.items[at];
            if (!gm_is_plain(load, GM_OP_LOAD) || load->guard || load->result_count != 1 ||
                !gm_is_invariant(graph, loop, load->sources[0]) || tried++ >= MAX_AVAILABLE ||
                !carry_load(graph, loop, block, load))
                continue;
            changed = true;
            at += block == loop->header; /* the PHI has moved the rest up */
        }
    }
    return changed;
}

bool gm_carry_loads(gm_graph *graph) {
    bool changed = false;
    GM_EACH_OF (gm_loop, loop, graph->loops)
        changed |= carry_loads(graph, loop);
    return changed;
}

/* A load that opens a loop, where only some iterations store to its address. */
typedef struct kept_load {
    gm_inst *load;
    const gm_loop *loop;
    gm_inst_list stores;
    gm_block_list blocks; /* of each store */
} kept_load;

static bool find_stores(gm_graph *graph, kept_load *kept) {
    GM_EACH_LOOP_BLOCK (block, graph, kept->loop)
        GM_EACH_INST (inst, block) {
            if (!gm_may_clobber(graph, inst, kept->load))
                continue;
            if (!gm_is_plain(inst, GM_OP_STORE) || inst->guard || block->loop != kept->loop ||
                block == kept->loop->header || !elements_for(inst, kept->load))
                return false;
            GM_PUSH(graph->task, kept->stores, inst);
            GM_PUSH(graph->task, kept->blocks, block);
        }
    return kept->stores.count;
}

/* Outside SSA form, so that one register can follow the memory. */
static void keep_in_register(gm_graph *graph, const kept_load *kept) {
    gm_inst first = *kept->load;
    gm_value held = gm_graph_register(graph);
    first.results = &held;
    gm_append(graph, kept->loop->preheader, first);
    for (size_t i = 0; i < kept->stores.count; i++)
        gm_append(graph, kept->blocks.items[i],
                  (gm_inst){GM_OP_MOV, first.type, .flags = GM_FREE, GM_RESULTS(held),
                            GM_SOURCES(*elements_for(kept->stores.items[i], &first))});
    gm_make_copy(graph, kept->load, held);
}

bool gm_carry_changed_loads(gm_graph *graph) {
    GM_LIST(kept_load) all = {0};
    GM_EACH_OF (gm_loop, loop, graph->loops) {
        uint32_t tried = 0;
        GM_EACH_INST (inst, loop->header) {
            kept_load kept = {inst, loop};
            if (gm_is_plain(inst, GM_OP_LOAD) && !inst->guard && inst->result_count == 1 &&
                gm_is_invariant(graph, loop, inst->sources[0]) && tried++ < MAX_AVAILABLE &&
                find_stores(graph, &kept))
                GM_PUSH(graph->task, all, kept);
        }
    }
    if (!all.count || graph->is_irreducible)
        return false;
    gm_leave_ssa(graph);
    GM_EACH (const kept_load, kept, all)
        keep_in_register(graph, kept);
    gm_enter_ssa(graph);
    return true;
}
