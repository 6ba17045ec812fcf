/* Traffic and time, for a launch that has been counted. */
#ifndef GM_MODEL_ANALYSIS_TIME_H
#define GM_MODEL_ANALYSIS_TIME_H

#include "model/analysis/analysis.h"
#include "model/analysis/sampling.h"

typedef struct gm_counted_launch {
    const gm_gpu *gpu;
    const gm_plan *plan;
    const gm_machine_code *code;
    gm_executor *executor;
    const gm_sample *sample;
    gm_analysis_settings settings;
} gm_counted_launch;

/* Sets `traffic`, `time` and `lines`. Only those are allocated from `task`. */
void gm_predict_time(gm_task *task, gm_task *scratch, gm_analysis *analysis,
                     const gm_counted_launch *launch);
/* Sets `traffic`. */
void gm_add_traffic(gm_task *scratch, gm_analysis *analysis, const gm_counted_launch *launch,
                    const gm_dram_traffic *dram, const gm_timing *timing);
double gm_l1_bytes(const gm_sm_limits *sm, const gm_residency *residency);
/* Sets the limiter and the range of `time`, from the rest of the analysis. */
void gm_judge_time(gm_task *task, gm_analysis *analysis, const gm_gpu *gpu);

#endif
