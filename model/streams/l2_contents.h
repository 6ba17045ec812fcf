/* What L2 holds between one operation and the next. */
#ifndef GM_MODEL_STREAMS_L2_CONTENTS_H
#define GM_MODEL_STREAMS_L2_CONTENTS_H

#include "model/gpu/gpu.h"
#include "model/streams/steps.h"

typedef struct gm_l2_contents gm_l2_contents;

/* Empty. Allocations are numbered from 0. */
gm_l2_contents *gm_new_l2_contents(gm_task *task, const gm_gpu *gpu, uint32_t allocations);
void gm_empty_l2(gm_l2_contents *l2);
/* Runs one operation. Sets `resident`, which has a share for each of the `uses`, and returns the
 * bytes that are written back to DRAM meanwhile. */
double gm_pass_through_l2(gm_l2_contents *l2, gm_memory_uses uses, double *resident);

/* Gives every step under `root` its occasions. */
void gm_follow_l2(gm_task *task, const gm_gpu *gpu, gm_pipeline_step *root, uint32_t allocations);

#endif
