#include "model/analysis/effort.h"

#include <math.h>

/* A matrix instruction of the smallest shapes holds its pipe about this long. */
enum { TENSOR_CYCLES = 16, SCHEDULERS = 4, UNMODELLED_BYTES = 4 };
/* Where a size is known only once the instruction has run. */
enum { USUAL_TEXEL_BYTES = 4, USUAL_BULK_BYTES = 16 << 10 };

double gm_lane_bytes(const gm_counted_launch *launch, const gm_inst *inst) {
    if (inst->op == GM_OP_UNMODELLED)
        return inst->mode & GM_AFFECTS_GLOBAL ? UNMODELLED_BYTES : 0;
    if (inst->op == GM_OP_COPY_ASYNC)
        return inst->bytes;
    if (inst->op == GM_OP_BULK_COPY && (gm_reads_global(inst) || gm_writes_global(inst))) {
        const gm_definition *size = gm_def(launch->plan->graph, inst->sources[GM_BULK_BYTES]);
        return size->is_constant && !inst->rank ? (double)size->bits : USUAL_BULK_BYTES;
    }
    if (inst->op == GM_OP_TEXTURE && gm_moves_data(inst))
        return GM_MAX(inst->bytes, USUAL_TEXEL_BYTES);
    if (!gm_is_access(inst) || inst->op == GM_OP_PREFETCH ||
        (inst->space != GM_SPACE_GLOBAL && inst->space != GM_SPACE_GENERIC))
        return 0;
    bool is_shared_by_lanes = launch->code->is_uniform[inst->sources[0]] ||
                              gm_is_constant(launch->plan->graph, inst->sources[0]);
    return is_shared_by_lanes && inst->op != GM_OP_ATOMIC ? 0 : gm_access_bytes(inst);
}

double gm_site_bytes(const gm_counted_launch *launch, const gm_step *step) {
    const gm_site_counts *counts = &launch->sample->total.sites[step->site];
    double each = gm_lane_bytes(launch, step->inst);
    return each > 0 && gm_moves_data(step->inst) && !gm_is_access(step->inst)
               ? counts->requested_bytes
               : counts->lanes * each;
}

double gm_visit_cycles(const gm_counted_launch *launch, const gm_block *block) {
    double cycles = 0;
    GM_EACH (const gm_machine_inst, inst, launch->code->blocks[block->index].insts) {
        double rate = gm_pipe_rate(launch->gpu, inst->pipe);
        cycles += inst->pipe == GM_PIPE_TENSOR ? TENSOR_CYCLES
                  : rate > 0                   ? fmax(SCHEDULERS * GM_WARP_SIZE / rate, 1)
                                               : 1;
    }
    return cycles;
}

gm_effort *gm_spent_efforts(gm_task *scratch, const gm_counted_launch *launch, gm_effort *whole) {
    const gm_plan *plan = launch->plan;
    const gm_tally *tally = &launch->sample->total;
    gm_effort *spent = GM_NEW(scratch, gm_effort, plan->graph->blocks.count);
    *whole = (gm_effort){0};
    GM_EACH_BLOCK (block, plan->graph) {
        gm_effort *own = &spent[block->index];
        own->cycles = tally->blocks[block->index].visits * gm_visit_cycles(launch, block);
        GM_EACH (const gm_step, step, plan->blocks[block->index].steps)
            if (step->site != GM_NO_SITE)
                own->bytes += gm_site_bytes(launch, step);
        gm_add_effort(whole, *own, 1);
    }
    return spent;
}
