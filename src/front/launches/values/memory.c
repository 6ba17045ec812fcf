/* Loads, stores, fills and copies. */
#include "src/front/launches/reader.h"

static bool is_placed(const h_value *at) {
    return at->object && !at->doubt && at->bits < H_ALL_BYTES;
}

/* What was stored, read as `type`. It has no type where that makes no sense. */
static h_value reinterpreted(const h_run *run, const h_type *type) {
    h_value value = run->value;
    const h_type *stored = value.type;
    bool is_single = gm_h_size(stored) == run->bytes;
    bool is_zero = !run->counts && gm_h_is_zero(&value) && type->kind != H_IS_OPAQUE &&
                   type->kind != H_IS_TENSOR;
    if (is_zero || (is_single && stored->kind == type->kind && stored->scalar == type->scalar)) {
        value.type = type;
    } else if (gm_h_is_integer(stored) && gm_h_is_integer(type) && !value.doubt &&
               (is_single || gm_h_size(stored) == 1) && !run->counts) {
        uint64_t bits = is_single ? value.bits : (value.bits & 0xff) * (UINT64_MAX / 0xff);
        value.bits = (uint64_t)gm_extend(bits, type->scalar);
        value.type = type;
    } else if (stored->kind != H_IS_FUNCTION || type->kind != H_IS_POINTER) {
        value.type = NULL;
    }
    return value;
}

static h_value read(h_reader *in, const h_value *at) {
    const h_contents *contents = gm_h_contents(in, at->object);
    size_t first = gm_h_first_run(contents, at->bits);
    uint64_t size = gm_h_size(at->type);
    const h_doubt *doubt = contents->rest;
    if (first < contents->runs.count && contents->runs.items[first].offset < at->bits + size) {
        const h_run *run = &contents->runs.items[first];
        h_run part = gm_h_slice(run, at->bits, at->bits + size);
        h_value value = part.bytes == size ? reinterpreted(&part, at->type) : (h_value){0};
        if (value.type) {
            value.below = run->bytes == size ? value.below : 0;
            return value;
        }
        gm_h_escape(in, &run->value);
        doubt = run->value.doubt ? run->value.doubt : gm_h_doubt(in, "bytes of another type");
    }
    return gm_h_unknown(at->type, doubt ? doubt : gm_h_doubt(in, "a value that nothing sets"));
}

h_value gm_h_load(h_reader *in, h_value value) {
    if (value.category == H_TYPE)
        return gm_h_unknown(&gm_h_opaque_type, gm_h_doubt(in, "a type used as a value"));
    if (value.category == H_VALUE || value.type->kind == H_IS_RECORD)
        return value;
    if (value.type->kind == H_IS_ARRAY) {
        value.type = value.type->element;
        return gm_h_address(in, value);
    }
    h_value loaded;
    if (is_placed(&value)) {
        loaded = read(in, &value);
        if (loaded.doubt && loaded.doubt->reason && loaded.type->kind == H_IS_NUMBER)
            loaded = gm_h_name_unknown(in, loaded, value.object, value.bits);
    } else {
        const h_contents *contents = value.object ? gm_h_contents(in, value.object) : NULL;
        if (contents && value.type->kind != H_IS_NUMBER)
            gm_h_escape_contents(in, contents);
        loaded = gm_h_unknown(value.type, value.doubt ? value.doubt
                                                      : gm_h_doubt(in, "what is outside an array"));
    }
    loaded.settings |= value.settings;
    return loaded;
}

/* After a write of `bytes` somewhere that is in doubt. */
static void smear(h_reader *in, const h_value *at, uint64_t bytes, const h_doubt *why) {
    why = gm_h_either(in, at->doubt, why);
    why = why ? why : gm_h_doubt(in, "a write outside an array");
    if (!at->object || at->object->is_foreign)
        gm_h_forget_escaped(in, false, why);
    if (!at->object)
        return;
    const h_slope *slope = at->doubt ? at->slope : NULL;
    int64_t least = (int64_t)at->bits, greatest = least;
    bool is_bounded =
        !at->doubt || (slope && gm_h_slope(in, at) && gm_h_slope_range(slope, &least, &greatest));
    if (is_bounded && least >= 0 && (uint64_t)greatest < H_ALL_BYTES)
        gm_h_forget_range(in, at->object, (uint64_t)least, (uint64_t)greatest + bytes, why);
    else
        gm_h_forget_range(in, at->object, 0, UINT64_MAX, why);
}

void gm_h_write_run(h_reader *in, h_object *object, h_run run) {
    if (object->is_foreign)
        gm_h_forget_escaped(in, true, gm_h_doubt(in, "a write through a pointer of unread code"));
    gm_h_put_run(in, gm_h_change_contents(in, object), run);
    gm_h_note_write(in, object, NULL, run);
}

void gm_h_store(h_reader *in, h_value location, h_value value) {
    h_object *object = location.object;
    if (!in->state.is_live)
        return;
    if (object && object->pin && !(in->state.released >> (object->pin - 1) & 1))
        value = gm_h_setting_value(in, object->pin - 1, object->type);
    if (value.category != H_VALUE || value.type->kind == H_IS_LIST) {
        gm_h_escape(in, &value);
        value = gm_h_unknown(&gm_h_opaque_type, gm_h_doubt(in, "a value that was not read"));
    }
    h_run run = {location.bits, gm_h_size(value.type), .value = value};
    if (object && object->is_escaped)
        gm_h_escape(in, &value);
    if (is_placed(&location)) {
        if (value.doubt && value.doubt->reason && value.type->kind == H_IS_NUMBER && object->type &&
            object->type->kind == H_IS_NUMBER && object->assigned != in->site) {
            object->assigned = in->site;
            object->scalar = NULL;
        }
        gm_h_lend_name(in, &value, object, location.bits);
        gm_h_write_run(in, object, run);
        return;
    }
    size_t noted = in->writes.count;
    gm_h_escape(in, &value);
    smear(in, &location, run.bytes, value.doubt);
    if (object && !object->is_foreign && location.slope && gm_h_slope(in, &location)) {
        in->writes.count = noted;
        gm_h_note_write(in, object, location.slope, run);
    }
}

static uint64_t bounded(const h_value *bytes) {
    return bytes->doubt ? H_ALL_BYTES : GM_MIN(bytes->bits, H_ALL_BYTES);
}

void gm_h_fill(h_reader *in, h_value to, h_value element, h_value bytes) {
    if (!is_placed(&to) || bytes.doubt) {
        gm_h_escape(in, &element);
        smear(in, &to, bounded(&bytes), bytes.doubt);
        return;
    }
    element.below = 0;
    uint64_t length = bounded(&bytes) - bounded(&bytes) % gm_h_size(element.type);
    gm_h_write_run(in, to.object, (h_run){to.bits, length, .value = element});
}

void gm_h_copy_bytes(h_reader *in, h_value to, h_value from, h_value bytes) {
    uint64_t length = bounded(&bytes);
    gm_h_snapshot(in); /* so that writing cannot change the source */
    const h_contents *source = from.object ? gm_h_contents(in, from.object) : NULL;
    if (!source || !is_placed(&to) || !is_placed(&from) || bytes.doubt) {
        if (source)
            gm_h_escape_contents(in, source);
        smear(in, &to, length, gm_h_either(in, from.doubt, bytes.doubt));
        return;
    }
    h_contents *target = gm_h_change_contents(in, to.object);
    gm_h_note_write(in, to.object, NULL, (h_run){0});
    gm_h_clear(in, target, to.bits, to.bits + length);
    target->rest = source->rest ? source->rest : target->rest;
    /* The elements of a copy of what a launcher was given are open scalars too, of their own. */
    if (source->rest && source->rest == from.object->supplied && !to.object->supplied &&
        !in->loop_depth && to.object->memory == GM_HOST_PAGEABLE)
        target->rest = to.object->supplied = gm_copy(in->task, source->rest, 1, sizeof(h_doubt));
    for (size_t i = gm_h_first_run(source, from.bits);
         i < source->runs.count && source->runs.items[i].offset < from.bits + length; i++) {
        h_run part = gm_h_slice(&source->runs.items[i], from.bits, from.bits + length);
        part.offset += to.bits - from.bits;
        gm_h_spend(in, 1);
        if (part.bytes && to.object->is_escaped)
            gm_h_escape(in, &part.value);
        if (part.bytes)
            gm_h_lend_name(in, &part.value, to.object, part.offset);
        gm_h_put_run(in, target, part);
    }
}
