/* Lists in braces, whose inner braces may be left out, and constructions such as float(x). */
#include "src/front/cudac/reader.h"

typedef GM_LIST(gm_value) scalars;

typedef struct cursor {
    const gm_c_node *list;
    size_t next;
    gm_c_value peeked; /* the next item, once it has been lowered to learn its type */
} cursor;

static void add_item(gm_c_reader *reader, cursor *items, const gm_c_type *type, scalars *out);

static bool has_more(const cursor *items) {
    return items->next < items->list->items.count;
}

static void add_temporary(gm_c_reader *reader, gm_c_value value, scalars *out) {
    value = gm_c_generic(reader, value);
    uint64_t count = gm_c_scalar_count(value.type);
    gm_c_spend(&reader->parser, reader->builder.place, count / 4);
    for (uint64_t i = 0; i < count; i++)
        GM_PUSH(reader->task, *out, gm_c_parts(&value)[i]);
}

static void add_union(gm_c_reader *reader, cursor *items, const gm_c_type *type, scalars *out) {
    const gm_c_field *first = type->record->fields.items;
    gm_c_value whole = gm_c_in_memory(reader, gm_c_zero(reader, type));
    scalars parts = {0};
    add_item(reader, items, first->type, &parts);
    if (parts.count)
        gm_c_store(reader, gm_c_field_of(reader, whole, first), parts.items);
    add_temporary(reader, gm_c_read(reader, whole), out);
}

static void add_default(gm_c_reader *reader, const gm_c_type *type, const gm_c_field *field,
                        scalars *out) {
    gm_c_value value = gm_c_field_default(reader, (gm_c_value){type}, field);
    add_temporary(reader,
                  field->type->kind == GM_C_ARRAY && gm_c_same_type(field->type, value.type)
                      ? value
                      : gm_c_convert(reader, value, field->type),
                  out);
}

static bool has_constructors(const gm_c_type *type) {
    return gm_c_class_of(type) && gm_c_class_of(type)->has_constructors;
}

static void add_members(gm_c_reader *reader, cursor *items, const gm_c_type *type, scalars *out) {
    const gm_c_record *record = type->record;
    if (type->kind == GM_C_ARRAY) {
        for (uint64_t i = 0; i < type->length; i++)
            add_item(reader, items, type->target, out);
    } else if (record->is_union && record->fields.count) {
        add_union(reader, items, type, out);
    } else if (record->is_union) {
        add_temporary(reader, gm_c_zero(reader, type), out);
    } else {
        bool defaults_to_one = record->is_builtin && strcmp(record->name, "dim3") == 0;
        GM_EACH (const gm_c_field, field, record->fields) {
            if (defaults_to_one && !has_more(items))
                GM_PUSH(reader->task, *out, gm_c_bits(reader, 1));
            else if (field->initial && !has_more(items))
                add_default(reader, type, field, out);
            else
                add_item(reader, items, field->type, out);
        }
    }
}

static bool is_bare_list(const gm_c_node *node) {
    return node->kind == GM_C_BRACES && !node->type;
}

/* Whether the next item is a whole aggregate of `type`, and not just its first member. */
static bool is_whole(gm_c_reader *reader, cursor *items, const gm_c_type *type) {
    const gm_c_node *node = items->list->items.items[items->next];
    if (is_bare_list(node))
        return false;
    if (!items->peeked.type)
        items->peeked = gm_c_lower_for(reader, node, type);
    const gm_c_record *given = items->peeked.type->record;
    return type->scalar || gm_c_base_distance(items->peeked.type, type) >= 0 ||
           has_constructors(type) ||
           gm_c_choose_conversion(reader, items->peeked, type, true).function ||
           (given && given->is_builtin && type->record && type->record->is_builtin);
}

static void add_list(gm_c_reader *reader, const gm_c_node *list, const gm_c_type *type,
                     scalars *out) {
    gm_c_value value = gm_c_lower_braces(reader, list, type);
    add_temporary(reader, value.is_expiring ? gm_c_read(reader, value) : value, out);
}

static void add_item(gm_c_reader *reader, cursor *items, const gm_c_type *type, scalars *out) {
    gm_c_enter(&reader->parser, reader->builder.place);
    const gm_c_node *node = has_more(items) ? items->list->items.items[items->next] : NULL;
    if (!node && gm_c_sets_defaults(type)) {
        add_list(reader, &(gm_c_node){GM_C_BRACES}, type, out);
    } else if (!node) {
        add_temporary(reader, gm_c_zero(reader, type), out);
    } else if (type->kind == GM_C_REFERENCE) {
        gm_c_value value = items->peeked.type ? items->peeked : gm_c_lower(reader, node);
        add_temporary(reader, gm_c_bound_address(reader, value, type), out);
        *items = (cursor){items->list, items->next + 1};
    } else if (is_bare_list(node)) {
        items->next++;
        add_list(reader, node, type, out);
    } else if (gm_c_takes_string(type, node)) {
        add_temporary(reader, gm_c_chars_of_string(reader, node, type), out);
        *items = (cursor){items->list, items->next + 1};
    } else if (is_whole(reader, items, type)) {
        add_temporary(reader, gm_c_convert(reader, items->peeked, type), out);
        *items = (cursor){items->list, items->next + 1};
    } else {
        add_members(reader, items, type, out);
    }
    gm_c_leave(&reader->parser);
}

gm_c_value gm_c_zero(gm_c_reader *reader, const gm_c_type *type) {
    gm_value *parts = gm_c_new_parts(reader, type), zero = gm_c_bits(reader, 0);
    for (uint64_t i = 0, count = gm_c_scalar_count(type); i < count; i++)
        parts[i] = zero;
    return gm_c_from_parts(type, parts);
}

static gm_c_value pair(gm_c_reader *reader, cursor *items, const gm_c_type *type) {
    scalars halves = {0};
    for (int i = 0; i < 2; i++)
        add_item(reader, items, gm_c_scalar(gm_types[type->scalar].half), &halves);
    return (gm_c_value){type, .bits = gm_c_pack_halves(reader, halves.items[0], halves.items[1])};
}

static gm_c_value aggregate(gm_c_reader *reader, cursor *items, const gm_c_type *type) {
    scalars parts = {gm_c_new_parts(reader, type), 0, gm_c_scalar_count(type) + 1};
    if (type->kind == GM_C_ARRAY && !type->length) {
        uint64_t length = 0;
        for (; has_more(items); length++)
            add_item(reader, items, type->target, &parts);
        type = gm_c_derive(reader->task, GM_C_ARRAY, type->target, length);
    } else if (type->kind != GM_C_ARRAY && items->list->items.count == 1) {
        if (is_whole(reader, items, type))
            add_item(reader, items, type, &parts);
        else
            add_members(reader, items, type, &parts);
    } else {
        add_members(reader, items, type, &parts);
    }
    return gm_c_from_parts(type, parts.items);
}

static gm_c_value constructed(gm_c_reader *reader, const gm_c_node *list, const gm_c_type *type) {
    gm_c_value *arguments = GM_NEW(reader->task, gm_c_value, list->items.count + 1);
    for (size_t i = 0; i < list->items.count; i++)
        arguments[i] = gm_c_lower(reader, list->items.items[i]);
    return gm_c_construct(reader, type, arguments, list->items.count);
}

gm_c_value gm_c_lower_braces(gm_c_reader *reader, const gm_c_node *node, const gm_c_type *type) {
    if (has_constructors(type) ||
        (gm_c_class_of(type) && gm_c_sets_defaults(type) && !node->items.count))
        return constructed(reader, node, type);
    if (node->items.count == 1 && gm_c_takes_string(type, *node->items.items))
        return gm_c_chars_of_string(reader, *node->items.items, type);
    cursor items = {node};
    gm_c_value value;
    size_t count = node->items.count;
    if (!gm_c_bytes(type) && type->kind != GM_C_ARRAY && count != 1)
        GM_C_FAIL(reader, NULL, "a list cannot make a %s", gm_c_type_text(reader->task, type));
    if (type->kind == GM_C_ARRAY || (type->record && type->record->is_complete)) {
        value = aggregate(reader, &items, type);
    } else if (!count) {
        value = gm_c_zero(reader, type);
    } else if (count == 2 && gm_types[type->scalar].half) {
        value = pair(reader, &items, type);
    } else {
        value = gm_c_lower_for(reader, node->items.items[items.next++], type);
        if (type->kind != GM_C_AUTO && type->kind != GM_C_REFERENCE)
            value = gm_c_cast(reader, value, type);
    }
    if (has_more(&items))
        gm_fail(reader->task, node->items.items[items.next]->first->place,
                "there are too many values here for a %s", gm_c_type_text(reader->task, type));
    return value;
}
