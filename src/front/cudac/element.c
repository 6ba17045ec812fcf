/* Subscripts and members. */
#include "src/front/cudac/reader.h"

static gm_c_value integer_index(gm_c_reader *reader, const gm_c_node *node) {
    gm_c_value index = gm_c_read(reader, gm_c_operand(reader, gm_c_lower(reader, node)));
    if (!gm_c_is_integer(index.type))
        gm_fail_hint(reader->task, node->first->place,
                     index.type->kind == GM_C_ARITHMETIC ? "cast it with (int)" : NULL,
                     "a subscript must be an integer, but this has type %s",
                     GM_C_TYPE_TEXT(reader, index));
    return index;
}

static gm_c_value flattened(gm_c_reader *reader, gm_c_value array) {
    const gm_c_type *element = gm_c_innermost(array.type);
    array.type = gm_c_derive(reader->task, GM_C_ARRAY, element,
                             gm_c_bytes(array.type) / gm_c_bytes(element));
    return array;
}

static const gm_c_subscript *with_subscript(gm_c_reader *reader, gm_c_value array,
                                            gm_c_value index) {
    const gm_c_subscript *outer = array.subscripts;
    gm_c_subscript subscript = {.index = gm_c_as(reader, index, GM_S64),
                                .variable = array.variable,
                                .dimension = outer ? outer->dimension + 1 : 0,
                                .length = array.type->length,
                                .outer = outer};
    return gm_copy(reader->task, &subscript, 1, sizeof subscript);
}

_Noreturn static void fail_on_subscript(gm_c_reader *reader, const gm_c_node *node,
                                        gm_c_value base) {
    const char *hint = node->a->kind == GM_C_SUBSCRIPT
                           ? "there are more subscripts than the array has dimensions"
                           : NULL;
    GM_C_FAIL(reader, hint, "'%s' has type %s, which takes no subscript",
              gm_c_written(reader->task, node->a->first, node->a->last),
              GM_C_TYPE_TEXT(reader, base));
}

gm_c_value gm_c_lower_subscript(gm_c_reader *reader, const gm_c_node *node) {
    bool may_be_flat = reader->respelling && reader->row != node && node->a->kind == GM_C_NAME;
    reader->row = node->a;
    gm_c_value base = gm_c_lower(reader, node->a);
    if (gm_c_member_functions(reader, base.type, "operator[]", true).count) {
        gm_c_value operands[] = {base, gm_c_lower(reader, node->b)};
        gm_c_value own = gm_c_call_operator(reader, "[]", operands, 2);
        if (own.type)
            return own;
        GM_C_REFUSE(reader, "this subscript of %s", GM_C_TYPE_TEXT(reader, base));
    }
    base = gm_c_operand(reader, base);
    bool is_array = base.type->kind == GM_C_ARRAY;
    if (!is_array && base.type->kind != GM_C_POINTER)
        fail_on_subscript(reader, node, base);
    if (is_array && may_be_flat && base.type->target->kind == GM_C_ARRAY) {
        gm_c_note_flat_index(reader, node->a->token, base.type);
        base = flattened(reader, base);
    }
    gm_c_value pointer = gm_c_read(reader, base), index = integer_index(reader, node->b);
    gm_c_value element = gm_c_dereference(reader, gm_c_advance(reader, pointer, index, 1));
    element.subscripts = is_array ? base.subscripts : NULL;
    const uint64_t *known = base.constants ? gm_c_known(reader, index.bits) : NULL;
    if (known && (uint64_t)gm_extend(*known, index.type->scalar) < base.type->length)
        element.constants = base.constants + *known * gm_c_scalar_count(element.type);
    if (is_array && base.variable && base.type->length) {
        element.variable = base.variable;
        element.subscripts = with_subscript(reader, base, index);
    }
    return element;
}

/* A reference member is kept as a pointer. */
gm_c_value gm_c_field_of(gm_c_reader *reader, gm_c_value record, const gm_c_field *field) {
    if (field->type->kind == GM_C_REFERENCE) {
        gm_c_field pointer = *field;
        pointer.type = gm_c_derive(reader->task, GM_C_POINTER, field->type->target, 0);
        return gm_c_dereference(reader, gm_c_field_of(reader, record, &pointer));
    }
    if (record.type->record->is_union || field->type->kind == GM_C_ARRAY)
        record = gm_c_in_memory(reader, record);
    const gm_c_type *type = gm_c_qualify(reader->task, field->type, record.type->qualifiers);
    if (record.storage == GM_C_TEMPORARY)
        return gm_c_from_parts(type, record.parts + field->first_scalar);
    if (record.storage == GM_C_REGISTERS)
        record.parts += field->first_scalar;
    if (!record.align)
        record.align = gm_c_align(record.type);
    record.offset += (int64_t)field->offset;
    record.type = type;
    record.variable = 0;
    record.is_expiring = false;
    return record;
}

static gm_c_value half_of(gm_c_reader *reader, gm_c_value pair, bool is_high) {
    const gm_c_type *half = gm_c_scalar(gm_types[pair.type->scalar].half);
    if (pair.storage == GM_C_TEMPORARY)
        return (gm_c_value){half, .bits = gm_c_unpack_half(reader, pair.bits, is_high)};
    pair.type = gm_c_qualify(reader->task, half, pair.type->qualifiers);
    pair.half = 1 + is_high;
    pair.offset += 2 * is_high;
    return pair;
}

_Noreturn static void fail_on_member(gm_c_reader *reader, gm_c_value whole, const char *name) {
    const char *hint = whole.type->kind == GM_C_POINTER ? "use -> on a pointer" : NULL;
    if (whole.type->record) {
        gm_suggestion suggestion = {name};
        gm_text all = {reader->task};
        GM_EACH (const gm_c_field, field, whole.type->record->fields) {
            gm_suggest(&suggestion, field->name);
            gm_print(&all, "%s%s", all.length ? ", " : "it has ", field->name);
        }
        hint = all.length ? gm_text_string(&all) : NULL;
        if (strlen(name) > 1)
            hint = gm_suggestion_hint(reader->task, &suggestion, hint);
    }
    GM_C_FAIL(reader, hint, "%s has no member '%.80s'", GM_C_TYPE_TEXT(reader, whole), name);
}

gm_c_value gm_c_lower_member(gm_c_reader *reader, const gm_c_node *node) {
    bool is_direct = gm_c_is(node->token, ".");
    if (is_direct && node->a->kind == GM_C_NAME && !node->a->symbol) {
        reader->builder.place = node->a->token->place;
        gm_c_value builtin = gm_c_builtin_member(reader, node->a->name, node->name);
        if (builtin.type)
            return builtin;
    }
    reader->builder.place = node->token->place;
    gm_c_value whole =
        is_direct ? gm_c_lower(reader, node->a) : gm_c_lower_pointee(reader, node->a);
    if (gm_types[whole.type->scalar].half && gm_c_among(node->name, "x y"))
        return half_of(reader, whole, *node->name == 'y');
    const gm_c_class *class = gm_c_class_of(whole.type);
    const gm_c_symbol *member = class ? gm_c_find_in(reader, class->scope, node->name) : NULL;
    if (member && !member->field)
        return gm_c_value_of(reader, member, node->name);
    gm_c_value field = gm_c_field_named(reader, whole, node->name);
    if (!field.type)
        fail_on_member(reader, whole, node->name);
    return field;
}
