/* What comes from outside the code that is read. Its numbers are unknown, and each of its pointers
 * leads to a buffer of its own, whose size is not stated. Pointers in those buffers are followed
 * one level down. */
#include "src/front/launches/reader.h"

static h_value unstated_buffer(h_reader *in, const h_type *pointer, const h_doubt *why) {
    const h_type *element = pointer->element;
    h_object *object = gm_h_new_object(in, element->record ? element : NULL);
    object->memory = GM_HOST_DEVICE;
    object->bytes_doubt = gm_h_final_doubt(in, "a size that the file does not state");
    gm_h_change_contents(in, object)->rest = object->supplied = why;
    return (h_value){.type = pointer, .object = object};
}

h_value gm_h_foreign_buffer(h_reader *in, const h_type *pointer, const h_doubt *why) {
    h_value value = unstated_buffer(in, pointer, why);
    value.object->is_foreign = true;
    gm_h_escape(in, &value);
    return value;
}

h_value gm_h_undeclared_buffer(h_reader *in, const h_type *pointer, const h_doubt *name) {
    const char *text = name->open[0]->scalar->name;
    h_object *object = gm_names_find(&in->undeclared, text, strlen(text));
    if (!object) {
        object = gm_h_foreign_buffer(in, pointer, gm_h_doubt(in, "what %.80s holds", text)).object;
        object->name = text;
        gm_names_set(in->task, &in->undeclared, text, strlen(text), object);
    }
    return (h_value){.type = pointer, .object = object};
}

static void supply(h_reader *in, h_value location, const h_doubt *why, bool may_follow) {
    const h_type *type = location.type;
    gm_h_spend(in, 1);
    if (type->kind == H_IS_TENSOR) {
        gm_h_store(in, location, gm_h_new_tensor(in));
    } else if (type->kind == H_IS_POINTER) {
        h_value pointer = unstated_buffer(in, type, why);
        gm_h_store(in, location, pointer);
        size_t count = type->element->record ? 1 : type->element->kind == H_IS_POINTER ? 4 : 0;
        for (size_t i = 0; may_follow && i < count; i++)
            supply(in, gm_h_index(in, pointer, gm_h_integer(GM_U64, i)), why, false);
    } else if (type->record) {
        GM_EACH (const h_field, field, type->record->fields)
            supply(in, gm_h_moved(location, field->offset, field->type), why, may_follow);
    } else if (type->kind == H_IS_ARRAY && !type->doubt && type->count <= H_MAX_SUPPLIED) {
        for (size_t i = 0; i < type->count; i++)
            supply(in, gm_h_moved(location, i * gm_h_size(type->element), type->element), why,
                   may_follow);
    }
}

void gm_h_supply(h_reader *in, h_value location, const h_doubt *why) {
    h_contents *contents = gm_h_change_contents(in, location.object);
    contents->runs.count = 0;
    contents->rest = why;
    supply(in, location, why, true);
    if (location.object->pin)
        gm_h_store(in, location, gm_h_void());
}
