/* From the reader's values to those of launches.h. */
#include "src/front/launches/reader.h"

enum { MAX_MEMBERS = 1024, MAX_TABLE_BYTES = 1 << 16 };

/* Two scalars of one entry must not share a name. */
static void rename_scalar(h_reader *in, h_scalar *scalar) {
    if (in->setting_count)
        return;
    scalar->name = gm_format(in->survey->task, "%s_%zu", scalar->name, ++in->renamed + 1);
    in->survey->has_renamed = true;
}

/* 0 where there are too many. */
static uint64_t bit_of(h_reader *in, const h_cause *cause) {
    h_opens *open = &in->survey->open;
    size_t at = 0;
    while (at < open->count && !gm_h_same(open->items[at].name, cause->scalar->name))
        at++;
    if (at == GM_HOST_MAX_OPEN)
        return 0;
    if (at == open->count) {
        gm_host_open scalar = {cause->scalar->name, cause->text, cause->place, cause->is_float};
        GM_PUSH(in->survey->task, *open, scalar);
    }
    if (in->exported[at] && in->exported[at] != cause->scalar)
        rename_scalar(in, cause->scalar);
    else
        in->exported[at] = cause->scalar;
    return UINT64_C(1) << at;
}

gm_host_doubt gm_h_export_doubt(h_reader *in, const h_doubt *doubt) {
    gm_host_doubt exported = {0};
    for (size_t i = 0; doubt && i < doubt->count; i++) {
        uint64_t bit = bit_of(in, doubt->open[i]);
        exported.open |= bit;
        if (!bit)
            exported = (gm_host_doubt){exported.open, doubt->open[i]->text, doubt->open[i]->place};
    }
    if (doubt && doubt->reason)
        exported = (gm_host_doubt){exported.open, doubt->reason->text, doubt->reason->place};
    return exported;
}

gm_host_count gm_h_export_count(h_reader *in, h_value value) {
    value = gm_h_convert(in, value, gm_h_number_type(GM_U64));
    in->mattered |= value.settings;
    return (gm_host_count){value.doubt ? 0 : value.bits, gm_h_export_doubt(in, value.doubt)};
}

const gm_host_buffer *gm_h_export_buffer(h_reader *in, h_object *object) {
    if (!object || object->buffer)
        return object ? object->buffer : NULL;
    h_value bytes = gm_h_integer(GM_U64, object->bytes);
    bytes.doubt = object->bytes_doubt;
    bytes.settings = object->bytes_settings;
    gm_host_buffer buffer = {object->name ? object->name : "buffer", object->token->place,
                             object->memory, gm_h_export_count(in, bytes)};
    return object->buffer = gm_copy(in->task, &buffer, 1, sizeof buffer);
}

static bool is_zeros(const h_run *run, const h_run *first) {
    (void)first;
    return !run->counts && gm_h_is_zero(&run->value);
}

static bool has_bytes(const h_run *run, const h_run *first) {
    const h_type *type = run->value.type;
    return is_zeros(run, first) || (!run->value.doubt && type->kind == H_IS_NUMBER &&
                                    (gm_h_is_integer(type) || gm_h_size(type) >= 4));
}

static bool repeats(const h_run *run, const h_run *first) {
    return has_bytes(run, first) && !run->counts && gm_h_same_value(&run->value, &first->value);
}

static bool counts_up(const h_run *run, const h_run *first) {
    uint64_t size = gm_h_size(run->value.type), index = run->offset / size;
    return run->value.type->kind == H_IS_NUMBER && !run->value.doubt &&
           run->value.type->scalar == first->value.type->scalar && run->offset % size == 0 &&
           (run->counts || run->bytes == size) && gm_h_real(&run->value) == (double)index;
}

static bool is_random(const h_run *run, const h_run *first) {
    return run->value.below && run->value.below == first->value.below &&
           run->value.type->scalar == first->value.type->scalar &&
           (run == first || run->value.draw > run[-1].value.draw);
}

static bool all_runs(const h_contents *contents, uint64_t bytes,
                     bool (*holds)(const h_run *, const h_run *)) {
    uint64_t covered = 0;
    GM_EACH (const h_run, run, contents->runs) {
        if (covered >= bytes || run->offset != covered || !holds(run, contents->runs.items))
            break;
        covered += run->bytes;
    }
    return covered >= bytes;
}

static uint64_t encoded(const h_value *number) {
    if (number->type->scalar != GM_F32)
        return number->bits;
    float single = (float)number->real;
    uint32_t bits;
    memcpy(&bits, &single, sizeof bits);
    return bits;
}

static const uint8_t *table(h_reader *in, const h_contents *contents, size_t length) {
    uint8_t *bytes = GM_NEW(in->task, uint8_t, length);
    gm_h_spend(in, length / 16);
    GM_EACH (const h_run, run, contents->runs) {
        uint64_t size = gm_h_size(run->value.type), end = GM_MIN(run->offset + run->bytes, length);
        for (uint64_t at = run->offset; at < end && !is_zeros(run, run); at += size) {
            h_run element = gm_h_slice(run, at, at + size);
            for (uint64_t i = 0; i < size && at + i < end; i++)
                bytes[at + i] = (uint8_t)(encoded(&element.value) >> 8 * i);
        }
    }
    return bytes;
}

/* Open scalars that the contents hold, where they are few enough to be a table. */
static gm_host_doubt contents_doubt(h_reader *in, const h_object *object,
                                    const h_contents *contents) {
    const h_doubt *doubt = NULL;
    GM_EACH (const h_run, run, contents->runs) {
        in->mattered |= run->value.settings;
        if (object->memory == GM_HOST_SYMBOL && run->value.doubt && !run->value.doubt->reason)
            doubt = gm_h_either(in, doubt, run->value.doubt);
    }
    return gm_h_export_doubt(in, doubt);
}

gm_host_contents gm_h_export_contents(h_reader *in, const h_object *object) {
    const h_contents *contents = gm_h_contents(in, object);
    uint64_t bytes = object->bytes_doubt ? H_ALL_BYTES : object->bytes;
    gm_host_contents exported = {.place = contents->written ? contents->written->place : GM_NOWHERE,
                                 .doubt = contents_doubt(in, object, contents)};
    if (!contents->runs.count || !bytes)
        return exported;
    gm_h_spend(in, contents->runs.count / 4);
    const h_value *first = &contents->runs.items[0].value;
    exported.type = first->type->scalar;
    if (all_runs(contents, bytes, is_zeros)) {
        exported.fill = GM_HOST_ZERO;
    } else if (all_runs(contents, bytes, repeats)) {
        exported.fill = GM_HOST_REPEATED;
        exported.length = gm_h_size(first->type);
    } else if (all_runs(contents, bytes, counts_up)) {
        exported.fill = GM_HOST_IOTA;
    } else if (all_runs(contents, bytes, is_random)) {
        exported.fill = GM_HOST_BELOW;
        exported.limit = first->below;
    } else if (bytes <= MAX_TABLE_BYTES && all_runs(contents, bytes, has_bytes)) {
        exported.fill = GM_HOST_BYTES;
        exported.length = bytes;
    }
    exported.bytes = exported.length ? table(in, contents, exported.length) : NULL;
    return exported;
}

static void export_members(h_reader *in, h_value whole, gm_host_value *exported) {
    const h_type *type = whole.type;
    const h_doubt *doubt = gm_h_size_doubt(in, type);
    if (!doubt &&
        (type->record ? type->record->declaration->flags & H_UNION : type->count > MAX_MEMBERS))
        doubt = gm_h_doubt(in, "a union or a long array");
    if (!doubt && gm_h_is_tensor_map(type) && !gm_h_is_encoded(in, whole))
        doubt =
            gm_h_final_doubt(in, "a tensor map that cuTensorMapEncodeTiled() did not make here");
    if (doubt) {
        exported->doubt = gm_h_export_doubt(in, doubt);
        return;
    }
    size_t count = type->record ? type->record->fields.count : type->count;
    gm_host_value *members = GM_NEW(in->task, gm_host_value, count);
    for (size_t i = 0; i < count; i++) {
        h_field field = type->record ? type->record->fields.items[i]
                                     : (h_field){NULL, type->element, i * gm_h_size(type->element)};
        members[i] = gm_h_export_alone(in, gm_h_moved(whole, field.offset, field.type), field.name);
        members[i].at = field.offset;
    }
    exported->kind = gm_h_is_tensor_map(type) ? GM_HOST_TENSOR_MAP : GM_HOST_STRUCT;
    exported->has_gaps = type->record && type->record->has_gaps;
    exported->members = members;
    exported->member_count = count;
}

gm_host_value gm_h_export_alone(h_reader *in, h_value value, const char *name) {
    gm_host_value exported = {.name = name && *name ? name : NULL};
    gm_h_spend(in, 4);
    if (gm_h_is_aggregate(value.type) && value.category == H_LOCATION) {
        export_members(in, value, &exported);
        return exported;
    }
    value = gm_h_load(in, value);
    in->mattered |= value.settings;
    if (gm_h_is_texture_handle(value.type)) {
        gm_host_value texture = gm_h_export_texture(in, value);
        texture.name = exported.name;
        return texture;
    }
    if (value.type->kind == H_IS_NUMBER) {
        exported.kind = GM_HOST_NUMBER;
        exported.type = value.type->scalar;
        exported.number.is_float = !gm_h_is_integer(value.type);
        exported.number.integer = exported.number.is_float || value.doubt ? 0 : (int64_t)value.bits;
        exported.number.real = value.doubt ? 0 : gm_h_real(&value);
    } else if (value.type->kind == H_IS_POINTER) {
        exported.kind = GM_HOST_POINTER;
        exported.type = value.type->element->scalar;
        if (value.object && !value.doubt) {
            exported.buffer = gm_h_export_buffer(in, value.object);
            exported.offset = (int64_t)value.bits;
            exported.contents = gm_h_export_contents(in, value.object);
        } else if (value.bits && !value.doubt) {
            value.doubt = gm_h_doubt(in, "an offset from a null pointer");
        }
    } else if (!value.doubt) {
        value.doubt = gm_h_doubt(in, "a function or an object");
    }
    exported.doubt = gm_h_export_doubt(in, value.doubt);
    return exported;
}
