/* A bound kernel as a job for the backend. */
#ifndef GM_SRC_COMMANDS_CARD_JOB_H
#define GM_SRC_COMMANDS_CARD_JOB_H

#include "src/commands/card/card.h"
#include "src/input/kernel/bound_kernel.h"

/* Its memory holds what the model takes it to hold; contents are gm_fills. Fails on a buffer of
 * unstated size. `*memory`, where that is not NULL, is set to the job's own list. */
gm_job gm_job_of(gm_task *task, const gm_bound_kernel *bound, gm_job_memory **memory);

/* The CUDA source that is compiled where there is no PTX. */
const char *gm_source_for_card(gm_task *task, const gm_bound_kernel *bound);

/* Whether the program uses the object as a surface. Fails where that cannot be told. */
bool gm_is_surface(gm_task *task, const gm_program *program, const gm_texture *texture);

/* The model stands for nvcc, whose shared addresses are 32 bits where NVRTC's are 64. So a sketch
 * goes through nvcc where that works and the user has not refused it, and else is left to NVRTC. */
void gm_prefer_nvcc(const gm_bench *bench, const gm_kernel *kernel, gm_job *job);

/* Microseconds as a profiler reports them. The events add the same to every kernel, so that is
 * what they add to an empty one, whose duration `gpu` has. */
double gm_profiler_us(const gm_gpu *gpu, const gm_reading *reading, double event_seconds);

#endif
