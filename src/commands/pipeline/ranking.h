/* What the answer for a capture has beyond that for any pipeline. */
#ifndef GM_SRC_COMMANDS_PIPELINE_RANKING_H
#define GM_SRC_COMMANDS_PIPELINE_RANKING_H

#include "src/commands/pipeline/pipeline.h"

/* All the launches of one kernel file. Times are seconds, and NaN where there is none. */
typedef struct gm_ranked_file {
    const gm_pipeline_kernel *kernel;
    double runs;
    double measured, predicted; /* of a typical launch */
    double total;               /* of all: measured where that holds, or else predicted in full */
} gm_ranked_file;

typedef struct gm_ranking {
    GM_LIST(gm_ranked_file) files; /* the longest first */
    double total;
} gm_ranking;

void gm_put_capture(gm_node root, const gm_pipeline_plan *plan);
void gm_put_captured_step(gm_node node, const gm_planned_step *planned);

/* totals.c */
void gm_put_totals(gm_node root, const gm_pipeline_plan *plan, const gm_ranking *ranking);
/* startup.c: writes `startup` where much of the time is in kernels that run only at first. */
void gm_put_startup(gm_node root, const gm_pipeline_plan *plan, const gm_ranking *ranking);
/* kernel_advice.c: the changes within kernels, by what they save of all the kernels' time. */
void gm_put_kernel_advice(gm_node root, const gm_pipeline_plan *plan, const gm_ranking *ranking);

static inline double gm_percent_off(double predicted, double measured) {
    return 100 * (predicted / measured - 1);
}

#endif
