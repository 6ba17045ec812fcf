#include "model/advice/edit.h"

void gm_rewrite_graph(gm_graph *graph, gm_rewrite *rewrite, const void *data) {
    GM_EACH_BLOCK (block, graph) {
        gm_inst_list insts = block->insts;
        block->insts = (gm_inst_list){0};
        GM_EACH_OF (gm_inst, inst, insts)
            rewrite(graph, block, inst, data);
    }
}

void gm_keep_inst(gm_graph *graph, gm_block *block, gm_inst *inst) {
    GM_PUSH(graph->task, block->insts, inst);
    gm_define(graph, block, inst);
}
