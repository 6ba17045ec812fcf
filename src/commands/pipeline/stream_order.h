/* The waits that CUDA's streams and events make between the steps of host code, as `after` would
 * name them. */
#ifndef GM_SRC_COMMANDS_PIPELINE_STREAM_ORDER_H
#define GM_SRC_COMMANDS_PIPELINE_STREAM_ORDER_H

#include "model/streams/steps.h"
#include "src/front/launches/launches.h"

typedef GM_LIST(const gm_pipeline_step *) gm_awaited;

/* A stream or an event. */
typedef struct gm_order_point {
    uint64_t number;
    bool is_blocking;             /* a stream that takes turns with the default one */
    const gm_pipeline_step *last; /* of a stream */
    gm_awaited others;            /* that a stream's next step, or an event, waits for */
} gm_order_point;

typedef GM_LIST(gm_order_point) gm_order_points;

/* Start it as {task}. */
typedef struct gm_stream_order {
    gm_task *task;
    gm_order_points streams, events;
} gm_stream_order;

/* Adds the waits of `step`, which is what `source` became: work on the GPU, or the host's wait. */
void gm_order_step(gm_stream_order *order, const gm_host_step *source, gm_pipeline_step *step);
/* Notes the recording of an event, or a stream's wait for one. */
void gm_order_event(gm_stream_order *order, const gm_host_step *source);

/* Whether a turn of the loop waits for part of the turn before it. A group cannot say that. */
bool gm_waits_across_turns(const gm_host_step *loop);

#endif
