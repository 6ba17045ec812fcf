/* Sinking: ptxas moves a load, and arithmetic, into the branch arm that dominates all its uses, so
 * lanes that go the other way never make it. One sweep backwards lets sources follow their
 * users. It sinks nothing from a block where that would keep many more values live across the
 * branch, as one of two sums over the same loads would. */
#include "model/compile/passes/passes.h"

/* The first and last of the blocks that use a value, in the dominator tree's preorder, from 1. */
typedef struct users {
    uint32_t first, last;
} users;

typedef struct sinker {
    gm_graph *graph;
    users *users;           /* by value */
    bool *changes_memory;   /* by block: the part of it that has been seen */
    gm_inst_list *arriving; /* by block, last first */
    bool *is_live_out;      /* by value: of the block that makes it, during a trial */
} sinker;

static void note_use(users *of, const gm_block *block) {
    uint32_t place = block->tree_first + 1;
    *of = (users){of->first ? GM_MIN(of->first, place) : place, GM_MAX(of->last, place)};
}

static gm_block *arm_of_all_uses(const sinker *pass, const gm_block *block, const gm_inst *inst) {
    for (int arm = 0; arm < 2 && block->next[1]; arm++) {
        gm_block *next = block->next[arm];
        bool has_all = next->previous.count == 1 && next->loop == block->loop, is_used = false;
        for (uint32_t i = 0; i < inst->result_count; i++) {
            users of = pass->users[inst->results[i]];
            is_used |= of.first > 0;
            has_all &= !of.first || (next->tree_first < of.first && of.last <= next->tree_last + 1);
        }
        if (has_all && is_used)
            return next;
    }
    return NULL;
}

static gm_block *latest_place(const sinker *pass, gm_block *block, const gm_inst *inst) {
    bool loads = gm_is_plain(inst, GM_OP_LOAD);
    if (inst->guard || !(loads || gm_is_arithmetic(inst->op)))
        return block;
    for (int n = 0; n < GM_MAX_ARMS && !(loads && pass->changes_memory[block->index]); n++) {
        gm_block *next = arm_of_all_uses(pass, block, inst);
        if (!next)
            break;
        block = next;
    }
    return block;
}

static bool takes_registers(const gm_inst *inst) {
    return inst->op != GM_OP_ADDRESS &&
           (inst->op != GM_OP_LOAD ||
            (inst->space != GM_SPACE_PARAM && inst->space != GM_SPACE_CONSTANT));
}

/* Where it goes, which then counts as a use of its sources. */
static gm_block *choose_place(sinker *pass, gm_block *block, gm_inst *inst, bool may_sink) {
    gm_block *place = may_sink ? latest_place(pass, block, inst) : block;
    pass->changes_memory[block->index] |= gm_writes_memory(inst) || gm_orders_memory(inst);
    if (inst->op != GM_OP_PHI)
        GM_EACH_USE (use, inst)
            note_use(&pass->users[*use], place);
    return place;
}

typedef struct saved_users {
    gm_value value;
    users before;
} saved_users;

/* A trial, which is undone: how many more of the block's values would be live at its end. */
static int growth_of_sinking(sinker *pass, gm_block *block) {
    gm_task scratch = gm_scratch(pass->graph->task);
    GM_LIST(saved_users) saved = {0};
    int growth = 0;
    GM_EACH_INST (inst, block) {
        GM_EACH_USE (use, inst)
            GM_PUSH(&scratch, saved, (saved_users){*use, pass->users[*use]});
        for (uint32_t i = 0; i < inst->result_count; i++) {
            pass->is_live_out[inst->results[i]] = pass->users[inst->results[i]].first > 0;
            growth -= pass->is_live_out[inst->results[i]] && takes_registers(inst);
        }
    }
    for (size_t at = block->insts.count; at--;) {
        gm_inst *inst = block->insts.items[at];
        bool stays = choose_place(pass, block, inst, true) == block;
        for (uint32_t i = 0; i < inst->result_count; i++)
            growth += stays && pass->is_live_out[inst->results[i]] && takes_registers(inst);
        GM_EACH_USE (use, inst)
            pass->is_live_out[*use] |= !stays;
    }
    GM_EACH (const saved_users, entry, saved)
        pass->users[entry->value] = entry->before;
    pass->changes_memory[block->index] = false;
    gm_release(scratch.arena);
    return growth;
}

static void sink_from(sinker *pass, gm_block *block) {
    bool may_sink = block->next[1] && growth_of_sinking(pass, block) <= GM_MOST_SINKING_GROWTH;
    gm_inst **items = block->insts.items;
    size_t first_kept = block->insts.count;
    for (size_t i = block->insts.count; i--;) {
        gm_inst *inst = items[i];
        gm_block *place = choose_place(pass, block, inst, may_sink);
        if (place == block)
            items[--first_kept] = inst;
        else
            GM_PUSH(pass->graph->task, pass->arriving[place->index], inst);
    }
    block->insts.count -= first_kept;
    for (size_t i = 0; first_kept && i < block->insts.count; i++)
        items[i] = items[first_kept + i];
}

void gm_sink_into_arms(gm_graph *graph) {
    sinker pass = {graph, .users = GM_NEW(graph->task, users, graph->values.count),
                   .changes_memory = GM_NEW(graph->task, bool, graph->blocks.count),
                   .arriving = GM_NEW(graph->task, gm_inst_list, graph->blocks.count),
                   .is_live_out = GM_NEW(graph->task, bool, graph->values.count)};
    GM_EACH_BLOCK (block, graph)
        GM_EACH_INST (inst, block)
            for (uint32_t i = 0; inst->op == GM_OP_PHI && i < inst->source_count; i++)
                note_use(&pass.users[inst->sources[i]], block->previous.items[i]);
    for (size_t i = graph->blocks.count; i--;)
        sink_from(&pass, graph->blocks.items[i]);
    GM_EACH_BLOCK (block, graph) {
        gm_inst_list *reversed = &pass.arriving[block->index], arriving = {0};
        while (reversed->count)
            GM_PUSH(graph->task, arriving, reversed->items[--reversed->count]);
        gm_put_first(graph, block, arriving);
    }
}
