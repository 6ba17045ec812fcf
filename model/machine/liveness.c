/* Register pressure, from the span of positions over which each result is live. */
#include "model/machine/stages.h"

typedef struct spans {
    const gm_machine_code *code;
    uint32_t *block_start, *born, *last_use;
    const gm_block **home;
} spans;

/* What a loop uses but does not make stays live until the loop's end. */
static void use_tag(spans *pass, uint32_t tag, const gm_block *block, uint32_t position) {
    for (const gm_loop *loop = block->loop; tag && loop && !gm_in_loop(loop, pass->home[tag]);
         loop = loop->parent)
        position = pass->block_start[loop->latch->index + 1];
    pass->last_use[tag] = GM_MAX(pass->last_use[tag], position);
}

static void find_births(spans *pass) {
    uint32_t position = 0;
    GM_EACH_BLOCK (block, pass->code->graph) {
        pass->block_start[block->index] = position;
        GM_EACH (gm_machine_inst, inst, pass->code->blocks[block->index].insts) {
            pass->born[inst->tag] = ++position;
            pass->home[inst->tag] = block;
        }
    }
    pass->block_start[pass->code->graph->blocks.count] = position;
    GM_EACH_BLOCK (block, pass->code->graph)
        GM_EACH (gm_tag_copy, copy, pass->code->blocks[block->index].copies) {
            pass->home[copy->to] = pass->code->graph->blocks.items[copy->block];
            pass->born[copy->to] = pass->block_start[copy->block];
        }
}

gm_liveness gm_find_liveness(gm_task *task, const gm_machine_code *code) {
    size_t tags = code->tag_registers.count;
    spans pass = {code, GM_NEW(task, uint32_t, code->graph->blocks.count + 1),
                  GM_NEW(task, uint32_t, tags), GM_NEW(task, uint32_t, tags),
                  GM_NEW(task, const gm_block *, tags)};
    find_births(&pass);
    uint32_t position = 0;
    GM_EACH_BLOCK (block, code->graph) {
        GM_EACH (gm_machine_inst, inst, code->blocks[block->index].insts) {
            for (int i = 0; i < GM_MAX_DEPENDENCIES; i++)
                use_tag(&pass, inst->sources[i], block, position);
            position++;
        }
        GM_EACH (gm_tag_copy, copy, code->blocks[block->index].copies)
            use_tag(&pass, copy->from, block, position - (position > 0));
    }
    gm_liveness liveness = {pass.last_use, GM_NEW(task, uint32_t, position + 2)};
    for (size_t tag = 1; tag < tags; tag++)
        if (pass.last_use[tag] >= pass.born[tag]) {
            liveness.pressure[pass.born[tag]] += code->tag_registers.items[tag];
            liveness.pressure[pass.last_use[tag] + 1] -= code->tag_registers.items[tag];
        }
    for (uint32_t i = 1; i <= position; i++) {
        liveness.pressure[i] += liveness.pressure[i - 1];
        liveness.most = GM_MAX(liveness.most, liveness.pressure[i]);
    }
    return liveness;
}
