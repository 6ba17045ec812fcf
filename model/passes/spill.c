/* ptxas says how many bytes of spill stores and loads the code has, but not where. They are spread
 * evenly over its instructions, so a loop gets the share that its length gives it. */
#include "model/passes/passes.h"

enum { WORD = 4, MAX_SPILLS = 4096 };

typedef struct spiller {
    gm_graph *graph;
    uint64_t start;
    uint32_t words[2], made[2]; /* stores and loads */
    size_t passed, total;
    gm_place place; /* the kernel's first, so that they are reported together */
} spiller;

static void add_spills(spiller *pass, gm_block *block, const gm_inst *beside) {
    pass->passed++;
    if (!pass->place.source)
        pass->place = beside->place;
    for (int loads = 0; loads < 2; loads++)
        while (pass->made[loads] * pass->total < pass->words[loads] * pass->passed) {
            gm_value address = gm_graph_constant(pass->graph, pass->start);
            gm_inst spill = {loads ? GM_OP_LOAD : GM_OP_STORE,
                             GM_U32,
                             .space = GM_SPACE_LOCAL,
                             .flags = GM_SPILL,
                             .sources = (gm_value[]){address, address},
                             .source_count = loads ? 1 : 2,
                             .offset = pass->made[loads]++ % pass->words[0] * WORD,
                             .place = pass->place,
                             .text = "spilled registers"};
            if (loads)
                gm_append_value(pass->graph, block, spill);
            else
                gm_append(pass->graph, block, spill);
        }
}

static bool takes_registers(const gm_inst *inst) {
    return inst->op != GM_OP_PHI && inst->op != GM_OP_BRANCH && !(inst->flags & GM_FREE);
}

void gm_add_spills(gm_graph *graph) {
    uint64_t *end = &graph->layout.end[GM_SPACE_LOCAL];
    spiller pass = {graph,
                    (*end + WORD - 1) / WORD * WORD,
                    {GM_MIN(graph->launch->spill_store_bytes / WORD, MAX_SPILLS),
                     GM_MIN(graph->launch->spill_load_bytes / WORD, MAX_SPILLS)}};
    if (!pass.words[0])
        return;
    *end = pass.start + (uint64_t)pass.words[0] * WORD;
    GM_EACH_BLOCK (block, graph)
        GM_EACH_INST (inst, block)
            pass.total += takes_registers(inst);
    GM_EACH_BLOCK (block, graph) {
        gm_inst_list insts = block->insts;
        block->insts = (gm_inst_list){0};
        GM_EACH_OF (gm_inst, inst, insts) {
            if (takes_registers(inst))
                add_spills(&pass, block, inst);
            GM_PUSH(graph->task, block->insts, inst);
        }
    }
}
