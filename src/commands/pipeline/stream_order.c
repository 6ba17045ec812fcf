/* Each stream has its last step, and each event what its stream held when it was recorded. The
 * default stream is the legacy one: it and the blocking streams wait for each other. */
#include "src/commands/pipeline/stream_order.h"

enum { MOST_POINTS = 4096, MASK_BITS = 64 };

static gm_order_point *point_for(gm_stream_order *order, gm_order_points *points, uint64_t number,
                                 gm_place place) {
    GM_EACH (gm_order_point, point, *points)
        if (point->number == number)
            return point;
    if (points->count == MOST_POINTS)
        gm_fail(order->task, place, "a pipeline has at most %d streams, and as many events",
                MOST_POINTS);
    GM_PUSH(order->task, *points, (gm_order_point){.number = number});
    return &points->items[points->count - 1];
}

static gm_order_point *stream_of(gm_stream_order *order, const gm_host_step *source) {
    gm_order_point *stream = point_for(order, &order->streams, source->stream.value, source->place);
    stream->is_blocking = !source->is_non_blocking;
    return stream;
}

static gm_order_point *event_of(gm_stream_order *order, const gm_host_step *source) {
    return point_for(order, &order->events, source->event.value, source->place);
}

static void add_awaited(gm_task *task, gm_awaited *all, const gm_pipeline_step *step) {
    GM_EACH (const gm_pipeline_step *const, known, *all)
        if (*known == step)
            return;
    if (step)
        GM_PUSH(task, *all, step);
}

static void add_point(gm_task *task, gm_awaited *all, const gm_order_point *point) {
    add_awaited(task, all, point->last);
    GM_EACH (const gm_pipeline_step *const, other, point->others)
        add_awaited(task, all, *other);
}

/* All that must be done before the stream's next step. */
static gm_awaited ahead_of(const gm_stream_order *order, const gm_order_point *stream) {
    gm_awaited all = {0};
    add_point(order->task, &all, stream);
    GM_EACH (const gm_order_point, other, order->streams)
        if (stream->is_blocking && other->is_blocking && !stream->number != !other->number)
            add_point(order->task, &all, other);
    return all;
}

void gm_order_step(gm_stream_order *order, const gm_host_step *source, gm_pipeline_step *step) {
    if (step->kind == GM_STEP_SYNCHRONIZE) {
        order->streams.count = 0;
        return;
    }
    bool is_for_event = gm_is_on_host(step) && source->event.value;
    gm_order_point *stream = is_for_event ? NULL : stream_of(order, source);
    gm_awaited awaited = stream ? ahead_of(order, stream) : event_of(order, source)->others;
    GM_EACH (const gm_pipeline_step *const, target, awaited)
        if (gm_is_on_host(step) || (stream && *target != stream->last))
            GM_PUSH(order->task, step->after,
                    (gm_after){.waiter = step, .target = *target, .place = step->place});
    if (stream && !gm_is_on_host(step)) {
        stream->last = step;
        stream->others = (gm_awaited){0};
    }
}

void gm_order_event(gm_stream_order *order, const gm_host_step *source) {
    gm_order_point *stream = stream_of(order, source), *event = event_of(order, source);
    if (source->action == GM_HOST_RECORD)
        event->others = ahead_of(order, stream);
    else
        add_point(order->task, &stream->others, event);
}

/* One turn of a loop, with a bit for each stream and event. */
typedef struct turn {
    uint64_t settled; /* streams whose last step, if any, is of this turn */
    uint64_t busy;    /* streams that were given work since the host last waited for all */
    uint64_t early;   /* streams that were waited for before they were settled */
    uint64_t blocking, early_blocking; /* the same where only a blocking stream counts */
    uint64_t recorded;                 /* events */
    uint64_t early_of[MASK_BITS];      /* by event: `early`, should the host wait for it */
    bool crosses;
} turn;

static void follow_step(turn *now, const gm_host_step *step) {
    uint64_t stream = UINT64_C(1) << step->stream.value, event = UINT64_C(1) << step->event.value;
    uint64_t rivals = step->is_non_blocking ? 0 : step->stream.value ? 1 : ~UINT64_C(1);
    if (step->action == GM_HOST_RECORD) {
        now->recorded |= event;
        now->early_of[step->event.value] = (stream | rivals) & ~now->settled;
    } else if (step->action != GM_HOST_SYNCHRONIZE) {
        now->early_blocking |= rivals & ~now->settled;
        now->blocking |= step->is_non_blocking ? 0 : stream;
        now->settled |= stream;
        now->busy |= stream;
    } else if (step->all_streams) {
        now->settled = UINT64_MAX;
        now->busy = 0;
    } else if (step->event.value) {
        now->crosses |= !(now->recorded & event);
        now->early |= now->early_of[step->event.value];
    } else {
        now->early |= stream & ~now->settled;
        now->early_blocking |= rivals & ~now->settled;
    }
}

static void follow_turn(turn *now, const gm_host_step *loop) {
    for (const gm_host_step *step = loop->body; step && step < loop->body + loop->body_count;
         step++)
        if (step->action == GM_HOST_LOOP)
            follow_turn(now, step);
        else if (step->action == GM_HOST_WAIT || step->stream.value >= MASK_BITS ||
                 step->event.value >= MASK_BITS)
            now->crosses = true;
        else if (step->action != GM_HOST_UNREAD)
            follow_step(now, step);
}

bool gm_waits_across_turns(const gm_host_step *loop) {
    turn now = {0};
    follow_turn(&now, loop);
    return now.crosses || (now.early | (now.early_blocking & now.blocking)) & now.busy;
}
