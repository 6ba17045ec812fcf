/* What measuring a kernel and measuring a pipeline share. */
#ifndef GM_SRC_HARDWARE_MEASURE_H
#define GM_SRC_HARDWARE_MEASURE_H

#include "src/hardware/job.h"

/* Its key in a recording. */
const char *gm_name_of_launch(gm_task *task, const gm_kernel *kernel, const gm_instance *instance,
                              const gm_job *job);
/* Appends to `comparisons` the figure at `key` and the same under `measured`. */
void gm_put_comparison(gm_node root, const char *key);

#endif
