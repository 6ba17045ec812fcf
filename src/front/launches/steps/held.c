/* What a launch reaches at one remove: the texture behind a handle, and the tensor maps, handles
 * and pointers in the memory behind a pointer. */
#include "src/front/launches/reader.h"

enum { MOST_HELD = 256 };

static bool is_library_record(const h_type *type, const char *name) {
    return type->record && type->record->declaration->token->is_library &&
           gm_h_same(type->record->declaration->name, name);
}

bool gm_h_is_tensor_map(const h_type *type) {
    return is_library_record(type, "CUtensorMap");
}

bool gm_h_is_encoded(h_reader *in, h_value map) {
    h_value mark = gm_h_load(in, gm_h_member(in, map, &(h_node){H_NAME, .text = "is_encoded"}));
    return !mark.doubt && mark.bits;
}

bool gm_h_is_texture_handle(const h_type *type) {
    return type->kind == H_IS_POINTER && is_library_record(type->element, "__texture");
}

/* Whether settings alone would make all of it known. */
static bool can_be_known(const gm_host_value *value) {
    bool can = !value->doubt.reason;
    for (size_t i = 0; can && i < value->member_count; i++)
        can = can_be_known(&value->members[i]);
    return can;
}

/* A kernel takes the same paths whatever the number, and its reads of it make the time a floor. */
gm_host_value gm_h_export_texture(h_reader *in, h_value handle) {
    if (handle.object && handle.object->is_const && !handle.doubt) {
        gm_host_value texture = gm_h_export_alone(in, gm_h_target(in, handle), NULL);
        if (texture.member_count && texture.members[0].buffer && can_be_known(&texture)) {
            texture.kind = GM_HOST_TEXTURE;
            texture.member_count--; /* `written` is only for forgetting */
            return texture;
        }
    }
    return gm_h_export_alone(in, gm_h_integer(GM_U64, 1), NULL);
}

static bool is_worth_holding(const gm_host_value *value, const h_object *holder) {
    const gm_host_value *pointer = value->member_count ? value->members : value;
    return pointer->buffer && pointer->buffer != holder->buffer && can_be_known(value);
}

gm_host_held gm_h_export_held(h_reader *in, h_object *object, const h_type *element) {
    while (element->kind == H_IS_ARRAY)
        element = element->element;
    uint64_t size = gm_h_size(element);
    if ((element->kind != H_IS_POINTER && !gm_h_is_tensor_map(element)) || object->bytes_doubt ||
        object->bytes / size > MOST_HELD || !gm_h_contents(in, object)->runs.count)
        return (gm_host_held){0};
    GM_LIST(gm_host_value) found = {0};
    for (uint64_t at = 0; at + size <= object->bytes; at += size) {
        h_value slot = gm_h_moved(gm_h_location(object, element), at, element);
        gm_host_value value = gm_h_export_alone(in, slot, NULL);
        value.at = at;
        if (is_worth_holding(&value, object))
            GM_PUSH(in->task, found, value);
    }
    return (gm_host_held){found.items, found.count};
}

static void add_held(h_reader *in, h_value value, gm_host_value *exported) {
    const h_type *type = value.type;
    if (exported->kind == GM_HOST_POINTER && exported->buffer) {
        value = gm_h_load(in, value);
        gm_host_held held = gm_h_export_held(in, value.object, value.type->element);
        exported->members = held.items;
        exported->member_count = held.count;
    }
    for (size_t i = 0; exported->kind == GM_HOST_STRUCT && i < exported->member_count; i++) {
        h_field field =
            type->record ? type->record->fields.items[i]
                         : (h_field){.type = type->element, .offset = i * gm_h_size(type->element)};
        add_held(in, gm_h_moved(value, field.offset, field.type),
                 (gm_host_value *)&exported->members[i]);
    }
}

gm_host_value gm_h_export_value(h_reader *in, h_value value, const char *name) {
    gm_host_value exported = gm_h_export_alone(in, value, name);
    add_held(in, value, &exported);
    return exported;
}
