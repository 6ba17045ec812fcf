/* What a long loop leaves in an array.
 *
 * While its iterations are read all at once, each write is noted with its offset as a slope. If an
 * object's only write is made in every iteration and moves on by its own length, the iterations
 * together write one run. In a nest of loops that run is in turn a write of the loop outside. */
#include "src/front/launches/reader.h"

void gm_h_note_write(h_reader *in, h_object *object, const h_slope *offset, h_run run) {
    if (!in->counter_count)
        return;
    bool is_sure = !in->path.is_unsure && !in->path.guard;
    GM_PUSH(in->task, in->writes, (h_write){object, is_sure ? offset : NULL, run});
}

/* NULL where no counter is left. */
static const h_slope *without(h_reader *in, const h_slope *slope, size_t level) {
    h_slope rest = *slope;
    rest.by[level] = 0;
    for (size_t i = 0; i < H_MAX_COUNTERS; i++)
        if (rest.by[i])
            return gm_copy(in->task, &rest, 1, sizeof rest);
    return NULL;
}

/* Whether each iteration may make a buffer, a tensor, a closure or a handle of its own. */
static bool is_made_anew(const h_value *value, const h_counter *counter) {
    return (value->object && value->object->id >= counter->first_id) || value->callable ||
           gm_h_is_handle(value->type);
}

/* Makes the run's value that of all iterations. Returns false where no run can say that. */
static bool extend_value(h_reader *in, h_run *run, const h_counter *counter) {
    size_t level = counter->level;
    h_value *value = &run->value;
    uint64_t elements = run->bytes / gm_h_size(value->type);
    if (value->type->kind != H_IS_NUMBER || !value->doubt)
        return !run->counts && !value->doubt && !is_made_anew(value, counter);
    if (value->below)
        return value->draw >= counter->first_draw;
    const h_slope *slope = gm_h_slope(in, value);
    if (!slope || slope->by[level] != (int64_t)elements || (elements > 1 && !run->counts))
        return false;
    run->counts = true;
    value->slope = without(in, slope, level);
    if (!value->slope)
        *value = gm_h_convert_number(in, gm_h_integer(GM_S64, (uint64_t)slope->start), value->type);
    return true;
}

static void extend(h_reader *in, h_write write, const h_counter *counter) {
    h_run *run = &write.run;
    if (!write.offset || write.object->writes != 1 || write.offset->start < 0 ||
        write.offset->by[counter->level] != (int64_t)run->bytes ||
        counter->trips > H_ALL_BYTES / run->bytes || (uint64_t)write.offset->start >= H_ALL_BYTES ||
        !extend_value(in, run, counter)) {
        gm_h_note_write(in, write.object, NULL, *run);
        return;
    }
    run->offset = (uint64_t)write.offset->start;
    run->bytes *= counter->trips;
    const h_slope *offset = without(in, write.offset, counter->level);
    if (offset || run->value.slope)
        gm_h_note_write(in, write.object, offset, *run);
    else
        gm_h_write_run(in, write.object, *run);
}

void gm_h_finish_fills(h_reader *in, size_t first, const h_counter *counter) {
    size_t count = in->writes.count - first;
    if (!count)
        return;
    const h_write *writes = gm_copy(in->task, in->writes.items + first, count, sizeof *writes);
    in->writes.count = first;
    for (size_t i = 0; i < count; i++)
        writes[i].object->writes++;
    for (size_t i = 0; i < count; i++) {
        if (writes[i].object->writes)
            extend(in, writes[i], counter);
        writes[i].object->writes = 0;
    }
}
