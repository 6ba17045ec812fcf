/* A kernel that a pipeline launches, and what is known of its time. */
#ifndef GM_SRC_COMMANDS_PIPELINE_KERNEL_H
#define GM_SRC_COMMANDS_PIPELINE_KERNEL_H

#include "model/streams/steps.h"
#include "src/commands/analyze/analyzed_launch.h"
#include "src/input/kernel/measured.h"

typedef enum gm_kernel_status {
    GM_KERNEL_PREDICTED,
    GM_KERNEL_FLOOR, /* its predicted time leaves something out */
    GM_KERNEL_NO_PTX,
    GM_KERNEL_CANNOT_LAUNCH,
    GM_KERNEL_FAILED
} gm_kernel_status;

/* The kernel's analysis from one state of L2. */
typedef struct gm_kernel_start {
    gm_analyzed_launch analyzed;
    gm_kernel_cost cost;
    double resident_share; /* of the bytes that it reads */
    double runs;
} gm_kernel_start;

/* A kernel file with one set of params, or a launch of host code. */
typedef struct gm_pipeline_kernel {
    const char *path, *name;
    const gm_kernel *kernel;     /* NULL where the file could not be loaded */
    const char *const *settings; /* of its params */
    uint32_t number, first_step;
    gm_kernel_status status;
    const char *reason;       /* unless it is predicted: why not */
    const gm_analysis *floor; /* of a kernel whose time is one: the analysis that says why */
    /* From an empty L2. `bound` is NULL where it failed early, and `analysis` where there is none.
     */
    gm_analyzed_launch cold;
    GM_LIST(gm_kernel_start *) starts; /* the most frequent first; none without a predicted time */
    gm_measured_time measured;
    gm_validity validity;
} gm_pipeline_kernel;

static inline bool gm_has_prediction(const gm_pipeline_kernel *kernel) {
    return kernel->status == GM_KERNEL_PREDICTED || kernel->status == GM_KERNEL_FLOOR;
}

/* A measured time stands in for one that cannot be predicted in full. */
static inline bool gm_takes_measured_time(const gm_pipeline_kernel *kernel) {
    return kernel->status != GM_KERNEL_PREDICTED && kernel->validity == GM_MEASURED_HERE;
}

static inline bool gm_lacks_time(const gm_pipeline_kernel *kernel) {
    return kernel->status != GM_KERNEL_PREDICTED && kernel->validity != GM_MEASURED_HERE;
}

#endif
