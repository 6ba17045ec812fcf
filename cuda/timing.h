/* Launching, and timing a launch. */
#ifndef GM_CUDA_TIMING_H
#define GM_CUDA_TIMING_H

#include "cuda/session.h"

typedef struct gm_cuda_launch {
    CUfunction function;
    uint32_t grid[3], block[3], dynamic_smem;
    void **arguments;
    uint32_t cluster[3]; /* zeros for none */
    bool is_cooperative;
} gm_cuda_launch;

/* What is timed, and what each run of it needs first. Both steps may be NULL. */
typedef struct gm_timed_work {
    gm_cuda_launch launch;
    void (*restore)(gm_session *session, void *data); /* before L2 is emptied */
    void (*preload)(gm_session *session, void *data); /* after */
    void *data;
} gm_timed_work;

/* Allocates what timing needs, and wakes an idle card's clock. */
void gm_prepare_timing(gm_session *session);

gm_cuda_launch gm_empty_launch(gm_session *session);
void gm_launch_on(gm_session *session, const gm_cuda_launch *launch, CUstream stream);
/* Queues a kernel of probes/harness.cu on the session's stream. */
void gm_launch_harness(gm_session *session, const char *kernel, uint32_t grid, uint32_t block,
                       void **arguments);
/* Reads a kernel's resources and occupancy, and opts in to the shared memory and the size of
 * cluster that it needs. */
void gm_describe_launch(gm_session *session, const gm_cuda_launch *launch, gm_reading *reading);

/* Queues all that comes before one run. */
void gm_prepare_run(gm_session *session, const gm_timed_work *trial, bool cold);
/* Seconds between the events around one run. */
double gm_time_run(gm_session *session, const gm_timed_work *trial, bool cold);
/* Times a trial that has been warmed up. */
void gm_time_trial(gm_session *session, const gm_timed_work *trial, gm_method method,
                   gm_reading *reading);
/* Seconds, by a clock that never steps. */
double gm_host_clock(void);
/* Sorts the times, and sets the median and the quartiles. */
void gm_summarize(double *seconds, uint32_t runs, gm_reading *reading);

#endif
