/* Open scalars.
 *
 * A number that is not known becomes an open scalar when it is read from a variable, whose name it
 * takes: so `n` is asked for whether it is a launcher's parameter, comes from scanf(), or is the
 * result of code that was not read. If there is a setting of that name, it is read instead. */
#include "src/front/launches/reader.h"

/* `key` tells scalars of one name apart. */
static h_scalar *scalar_of(h_reader *in, const char *key, const char *name, bool is_provisional) {
    h_survey *survey = in->survey;
    h_scalar *scalar = gm_names_find(&survey->scalars, key, strlen(key));
    if (scalar)
        return scalar;
    scalar = GM_NEW(survey->task, h_scalar, 1);
    *scalar = (h_scalar){gm_format(survey->task, "%s", name), is_provisional};
    gm_names_set(survey->task, &survey->scalars, gm_format(survey->task, "%s", key), strlen(key),
                 scalar);
    return scalar;
}

static const char *key_at(h_reader *in, const char *name, const h_token *token) {
    return gm_format(in->task, "%s %td", name, token - in->file->text.first);
}

/* `settings` are those that the value already depends on, which cannot also give it. */
static h_value opened(h_reader *in, h_cause cause, const h_type *type, uint64_t settings) {
    int setting = gm_h_setting_named(in, cause.scalar->name);
    if (setting >= 0 && !(settings >> setting & 1)) {
        gm_host_setting *outcome = &in->survey->settings[setting].outcome;
        if (outcome->use == GM_HOST_UNUSED)
            *outcome = (gm_host_setting){GM_HOST_FILLED, cause.place};
        return gm_h_setting_value(in, (size_t)setting, type);
    }
    cause.is_float = type->kind == H_IS_NUMBER && !gm_h_is_integer(type);
    if (setting >= 0) {
        cause.scalar = NULL;
        cause.is_final = true;
    }
    h_value value = gm_h_unknown(type, gm_h_doubt_of(in, cause));
    value.settings = settings;
    return value;
}

static h_value exactly(h_reader *in, h_scalar *scalar, const h_type *type, const char *origin) {
    h_value value = opened(in, (h_cause){origin, in->site->place, .scalar = scalar}, type, 0);
    value.is_exact = value.doubt;
    return value;
}

h_value gm_h_open_scalar(h_reader *in, const char *name, const h_type *type, const char *origin) {
    return exactly(in, scalar_of(in, name, name, false), type, origin);
}

h_value gm_h_open_part(h_reader *in, const h_object *whole, const char *name, const h_type *type,
                       const char *origin) {
    return exactly(in, scalar_of(in, key_at(in, name, whole->token), name, true), type, origin);
}

/* Such as "grid_x" or "sizes_2". NULL where the object has no name. */
static const char *part_name(h_reader *in, const h_object *object, uint64_t offset) {
    const char *name = object->name;
    for (const h_type *type = object->type; name && type && gm_h_is_aggregate(type);) {
        if (type->kind == H_IS_ARRAY) {
            uint64_t size = GM_MAX(gm_h_size(type->element), 1);
            name = gm_format(in->task, "%s_%llu", name, (unsigned long long)(offset / size));
            offset %= size;
            type = type->element;
            continue;
        }
        const h_field *holder = NULL;
        GM_EACH (const h_field, field, type->record->fields)
            holder = field->offset <= offset ? field : holder;
        gm_h_spend(in, type->record->fields.count / 16);
        if (!holder)
            return NULL;
        const char *member = holder->name + strspn(holder->name, "_");
        if (*member && !gm_h_same(holder->name, "__data"))
            name = gm_format(in->task, "%s%s%s", name, *name ? "_" : "", member);
        offset -= holder->offset;
        type = holder->type;
    }
    return name && *name ? name : NULL;
}

h_value gm_h_name_unknown(h_reader *in, h_value value, h_object *object, uint64_t offset) {
    const h_cause *reason = value.doubt->reason;
    bool is_row = !object->type ||
                  (object->type->kind == H_IS_ARRAY && object->type->element->kind == H_IS_NUMBER);
    if (value.doubt == object->supplied && is_row && object->name && gm_h_is_integer(value.type) &&
        offset / gm_h_size(value.type) < H_MAX_SUPPLIED) {
        int index = (int)(offset / gm_h_size(value.type));
        return gm_h_open_part(in, object, gm_format(in->task, "%s_%d", object->name, index),
                              value.type, gm_format(in->task, "%s[%d]", object->name, index));
    }
    if (reason->is_final || !object->name || !object->type || gm_h_is_handle(value.type) ||
        object->type->kind == H_IS_ARRAY || object->memory == GM_HOST_SYMBOL)
        return value;
    const char *name = part_name(in, object, offset);
    if (!name)
        return value;
    h_scalar *scalar = object->type->kind == H_IS_NUMBER ? object->scalar : NULL;
    if (!scalar) {
        const char *key = key_at(in, name, object->assigned ? object->assigned : object->token);
        scalar = object->scalar = scalar_of(in, key, name, false);
    }
    h_cause cause = {reason->text, object->token->place, .scalar = scalar, .call = object->call};
    h_value named = opened(in, cause, value.type, value.settings);
    named.below = named.doubt ? value.below : 0;
    named.draw = value.draw;
    return named;
}

static bool is_taken(const h_survey *survey, const char *name) {
    for (size_t i = 0; i < survey->scalars.capacity; i++) {
        const h_scalar *other = survey->scalars.entries[i].value;
        if (other && other->is_size && gm_h_same(other->name, name))
            return true;
    }
    return false;
}

static void name_size(h_reader *in, h_scalar *scalar, const char *name) {
    if (!scalar->is_provisional || in->setting_count)
        return;
    gm_h_spend(in, in->survey->scalars.capacity / 16);
    if (is_taken(in->survey, name))
        return;
    *scalar = (h_scalar){gm_format(in->survey->task, "%s", name), .is_size = true};
    in->survey->has_renamed = true;
}

void gm_h_lend_name(h_reader *in, const h_value *value, h_object *holder, uint64_t offset) {
    bool is_tensor = value->type->kind == H_IS_TENSOR && value->tensor;
    h_object *buffer = is_tensor ? value->tensor->data : value->object;
    bool wants_name = buffer && !buffer->is_variable && !buffer->buffer && !value->bits &&
                      (!buffer->name || holder->depth < buffer->depth);
    bool is_size = value->is_exact && value->doubt && value->doubt->count == 1;
    const char *name = wants_name || is_size || (is_tensor && !value->tensor->name)
                           ? part_name(in, holder, offset)
                           : NULL;
    if (!name)
        return;
    if (wants_name) {
        buffer->name = name;
        buffer->depth = holder->depth;
    }
    if (is_tensor && !value->tensor->name)
        value->tensor->name = name;
    if (is_size && holder->type && holder->type->kind == H_IS_NUMBER && !holder->is_parameter)
        name_size(in, value->doubt->open[0]->scalar, name);
}

h_value gm_h_without_local_names(h_reader *in, h_value value, uint32_t call) {
    for (size_t i = 0; value.doubt && i < value.doubt->count; i++) {
        const h_cause *cause = value.doubt->open[i];
        if (cause->call == call && !(value.doubt->reason && value.doubt->reason->is_final)) {
            value.doubt = gm_h_doubt_of(in, (h_cause){cause->text, cause->place});
            break;
        }
    }
    return value;
}
