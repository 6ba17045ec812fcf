/* From the executor's counts to Nsight Compute's counters, in total and by source position. */
#ifndef GM_MODEL_ANALYSIS_COUNTERS_H
#define GM_MODEL_ANALYSIS_COUNTERS_H

#include "model/analysis/analysis.h"
#include "model/analysis/sampling.h"

/* Sets `counters` and `sites`. */
void gm_collect_counters(gm_task *task, gm_analysis *analysis, const gm_plan *plan,
                         const gm_machine_code *code, const gm_tally *tally,
                         const gm_run_notes *notes);
/* The site of the wait at that place, reached through the same calls, or NULL. */
gm_site *gm_wait_at(const gm_analysis *analysis, gm_place place);
/* Sets `assumptions`, `incomplete` and `unmodelled`. */
void gm_collect_caveats(gm_task *task, gm_analysis *analysis, const gm_plan *plan,
                        const gm_tally *tally, const gm_run_notes *notes);

#endif
