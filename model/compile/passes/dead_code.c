/* Dead-code elimination by mark and sweep, from the instructions that have effects; and the merging
 * of blocks that follow each other with no branch. */
#include "model/compile/passes/passes.h"

static bool is_arrival(const gm_inst *inst) {
    return inst->op == GM_OP_MBARRIER && inst->mode != GM_MBARRIER_TEST;
}

void gm_remove_dead_code(gm_graph *graph) {
    gm_task scratch = gm_scratch(graph->task);
    bool *used = GM_NEW(&scratch, bool, graph->values.count);
    gm_inst_list work = {0};
    GM_EACH_BLOCK (block, graph)
        GM_EACH_INST (inst, block)
            if (gm_has_effect(inst))
                GM_PUSH(&scratch, work, inst);
    while (work.count) {
        gm_inst *user = work.items[--work.count];
        GM_EACH_USE (use, user) {
            gm_inst *source = gm_def(graph, *use)->inst;
            if (source && !used[source->results[0]]) {
                used[source->results[0]] = true;
                GM_PUSH(&scratch, work, source);
            }
        }
    }
    GM_EACH_BLOCK (block, graph) {
        size_t kept = 0;
        GM_EACH_INST (inst, block) {
            bool is_used = inst->result_count && used[inst->results[0]];
            if (!is_used && (inst->op == GM_OP_ATOMIC || is_arrival(inst)))
                inst->result_count = 0;
            if (is_used || gm_has_effect(inst))
                block->insts.items[kept++] = inst;
        }
        block->insts.count = kept;
    }
    gm_release(scratch.arena);
}

static bool absorb_successor(gm_graph *graph, gm_block *block) {
    gm_block *next = block->next[0];
    if (!next || block->next[1] || next == block || next->previous.count != 1)
        return false;
    GM_EACH_INST (inst, next) {
        if (inst->op == GM_OP_PHI)
            gm_make_copy(graph, inst, inst->sources[0]);
        GM_PUSH(graph->task, block->insts, inst);
        gm_define(graph, block, inst);
    }
    for (int arm = 0; arm < 2; arm++) {
        gm_block *after = block->next[arm] = next->next[arm];
        if (after)
            after->previous.items[gm_edge_index(next, after)] = block;
        next->next[arm] = NULL;
    }
    return true;
}

bool gm_join_blocks(gm_graph *graph) {
    bool changed = false;
    GM_EACH_BLOCK (block, graph)
        while (absorb_successor(graph, block))
            changed = true;
    return changed;
}
