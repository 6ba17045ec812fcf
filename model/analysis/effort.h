/* A rough measure of work, by which one part of a kernel is set against the whole. */
#ifndef GM_MODEL_ANALYSIS_EFFORT_H
#define GM_MODEL_ANALYSIS_EFFORT_H

#include "model/analysis/time.h"

typedef struct gm_effort {
    double cycles; /* of a scheduler, or of its pipe where that is slower */
    double bytes;  /* that lanes ask of global memory */
} gm_effort;

static inline void gm_add_effort(gm_effort *sum, gm_effort part, double times) {
    sum->cycles += part.cycles * times;
    sum->bytes += part.bytes * times;
}

/* Whether the place is a line of PTX with no line information. Parameters are always placed so. */
static inline bool gm_is_in_plain_ptx(const gm_program *program, gm_place place) {
    return program->is_compiled && program->variables.count &&
           place.source == program->variables.items[0].place.source;
}

/* What one lane's run of `inst` asks of global memory. Nothing where all lanes share an address. */
double gm_lane_bytes(const gm_counted_launch *launch, const gm_inst *inst);
/* The same for all runs of a site. */
double gm_site_bytes(const gm_counted_launch *launch, const gm_step *step);
/* Of one visit by a warp. */
double gm_visit_cycles(const gm_counted_launch *launch, const gm_block *block);
/* By basic block: what the whole grid spent there. `whole` gets the sum. */
gm_effort *gm_spent_efforts(gm_task *scratch, const gm_counted_launch *launch, gm_effort *whole);
/* What `blocks`, which lie on that side of a branch and never ran, would add. It may be negative,
 * and its cycles infinite. */
gm_effort gm_idle_effort(gm_task *scratch, const gm_counted_launch *launch, const gm_effort *spent,
                         const gm_block *branching, int side, gm_block_list blocks);

#endif
