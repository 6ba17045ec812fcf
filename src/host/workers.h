/* Independent jobs on several threads. */
#ifndef GM_SRC_HOST_WORKERS_H
#define GM_SRC_HOST_WORKERS_H

#include "model/base/task.h"

#include <gpumodel/analysis.h>

/* Must not fail by a jump. Returns false to have no more jobs started. */
typedef bool gm_worker_function(size_t index, void *data);

/* Starts the jobs in order. This thread works too, so they get done even where no other starts.
 * They are cancelled with the task. */
void gm_run_jobs(gm_task *task, gm_worker_function *job, void *data, size_t count,
                 const gm_sweep_options *options);

#endif
