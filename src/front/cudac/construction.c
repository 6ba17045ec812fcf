/* Constructors, default values and conversion functions. */
#include "src/front/cudac/reader.h"

/* `name(...)` after a constructor's colon. A base class has the name "". */
typedef struct member_value {
    const char *name;
    const gm_c_token *open;
} member_value;

typedef GM_LIST(member_value) member_values;

bool gm_c_sets_defaults(const gm_c_type *type) {
    const gm_c_class *class = gm_c_class_of(gm_c_innermost(type));
    return class && class->sets_defaults;
}

static void store(gm_c_reader *reader, gm_c_value target, gm_c_value value) {
    if (target.type->kind != GM_C_ARRAY)
        value = gm_c_convert(reader, value, target.type);
    else if (value.storage != GM_C_TEMPORARY || !gm_c_same_type(value.type, target.type))
        GM_C_FAIL(reader, NULL, "an array's values go in braces");
    gm_c_write(reader, target, value);
}

/* A constructor that takes the class itself may be the only one that is written. */
static void construct_in(gm_c_reader *reader, gm_c_value object, const gm_c_value *arguments,
                         size_t count) {
    const gm_c_type *type = object.type = gm_c_unqualified(reader->task, object.type);
    gm_c_call call = {type->record->name, arguments, count, .object = object};
    bool is_copy = count == 1 && gm_c_base_distance(arguments->type, type) >= 0;
    gm_c_choice choice = {0};
    if (!is_copy || gm_c_class_of(type)->copies_itself)
        choice =
            gm_c_choose(reader, gm_c_member_functions(reader, type, GM_C_CONSTRUCTOR, false), call);
    if (choice.function && is_copy &&
        choice.function->parameters.items->declared.type->kind != GM_C_REFERENCE)
        choice.function = NULL;
    if (choice.function)
        gm_c_call_chosen(reader, choice, call);
    else if (is_copy)
        gm_c_write(reader, object, gm_c_read(reader, gm_c_as_base(reader, *arguments, type)));
    else if (!count)
        gm_c_initialize_members(reader, object, NULL);
    else
        GM_C_REFUSE(reader, "'%.80s', none of whose constructors seems to take (%.200s),",
                    call.name, gm_c_argument_types(reader, call));
}

void gm_c_set_defaults(gm_c_reader *reader, gm_c_value object) {
    if (!gm_c_sets_defaults(object.type))
        return;
    object = gm_c_locate(reader, object);
    if (object.type->kind != GM_C_ARRAY) {
        construct_in(reader, object, NULL, 0);
        return;
    }
    gm_c_value element = gm_c_in_memory(reader, object);
    element.type = object.type->target;
    element.variable = 0;
    for (uint64_t i = 0; i < object.type->length; i++) {
        gm_c_spend(&reader->parser, reader->builder.place, 1);
        gm_c_set_defaults(reader, element);
        element.offset += (int64_t)gm_c_bytes(element.type);
    }
}

gm_c_value gm_c_construct(gm_c_reader *reader, const gm_c_type *type, const gm_c_value *arguments,
                          size_t count) {
    type = gm_c_unqualified(reader->task, type);
    gm_c_value object = gm_c_locate(reader, gm_c_new_local(reader, type, type->record->name, 0));
    if (object.storage == GM_C_REGISTERS || !count)
        gm_c_write(reader, object, gm_c_zero(reader, type));
    construct_in(reader, object, arguments, count);
    object.is_expiring = true;
    return object;
}

gm_c_value gm_c_field_default(gm_c_reader *reader, gm_c_value object, const gm_c_field *field) {
    gm_c_bookmark bookmark = gm_c_visit(reader, field->initial, gm_c_class_of(object.type)->scope);
    gm_c_open_scope(reader);
    if (object.storage != GM_C_TEMPORARY)
        gm_c_bind(reader, "this", (gm_c_symbol){object});
    gm_c_value value = gm_c_lower_for(reader, gm_c_initializer(&reader->parser), field->type);
    gm_c_resume(reader, &bookmark);
    return value;
}

/* initializers: ":" ((word | simple-type) construction ","?)* */
static member_values read_list(gm_c_reader *reader, const gm_c_type *type, const gm_c_token *list) {
    gm_c_parser *parser = &reader->parser;
    member_values values = {0};
    if (!list)
        return values;
    parser->at = list + 1;
    do {
        member_value next = {""};
        if (gm_c_starts_type(parser))
            next.name = gm_c_same_type(gm_c_simple_type(parser), type) ? NULL : "";
        else if (!gm_c_find_field(type->record, next.name = gm_c_expect_word(parser)->text))
            GM_C_REFUSE(reader, "this value for '%.80s'", next.name);
        if (!gm_c_among(parser->at->text, "( {"))
            gm_c_expected(parser, "'('");
        next.open = parser->at;
        parser->at = gm_c_skip_brackets(parser, next.open);
        GM_PUSH(reader->task, values, next);
    } while (gm_c_accept(parser, ","));
    return values;
}

static void initialize_from(gm_c_reader *reader, gm_c_value target, const gm_c_token *open) {
    reader->parser.at = open;
    reader->builder.place = open->place;
    store(reader, target, gm_c_lower(reader, gm_c_construction(&reader->parser, target.type)));
}

gm_c_value gm_c_bound_address(gm_c_reader *reader, gm_c_value value, const gm_c_type *reference) {
    if (gm_c_base_distance(value.type, reference->target) < 0)
        GM_C_REFUSE(reader, "a reference member that is given a %s", GM_C_TYPE_TEXT(reader, value));
    return gm_c_address(reader, gm_c_as_base(reader, value, reference->target));
}

static void bind_member(gm_c_reader *reader, gm_c_value object, gm_c_field field,
                        const gm_c_token *open) {
    reader->parser.at = open;
    reader->builder.place = open->place;
    gm_c_value address =
        gm_c_lower_braces(reader, gm_c_construction(&reader->parser, NULL), field.type);
    address = gm_c_bound_address(reader, address, field.type);
    field.type = address.type;
    gm_c_write(reader, gm_c_field_of(reader, object, &field), gm_c_generic(reader, address));
}

void gm_c_initialize_members(gm_c_reader *reader, gm_c_value object, const gm_c_token *list) {
    member_values values = read_list(reader, object.type, list);
    if (values.count && !values.items->name) { /* it leaves all to another constructor */
        initialize_from(reader, object, values.items->open);
        return;
    }
    GM_EACH (const gm_c_field, field, object.type->record->fields) {
        const gm_c_token *open = NULL;
        gm_c_spend(&reader->parser, reader->builder.place, 1 + values.count / 8);
        GM_EACH (const member_value, each, values)
            if (each->name && strcmp(each->name, field->name) == 0 &&
                (*field->name || field->is_base))
                open = each->open;
        if (open && field->type->kind == GM_C_REFERENCE)
            bind_member(reader, object, *field, open);
        else if (open)
            initialize_from(reader, gm_c_field_of(reader, object, field), open);
        else if (object.type->record->is_union && values.count)
            continue;
        else if (field->initial)
            store(reader, gm_c_field_of(reader, object, field),
                  gm_c_field_default(reader, object, field));
        else if (gm_c_sets_defaults(field->type))
            gm_c_set_defaults(reader, gm_c_field_of(reader, object, field));
    }
}

static gm_c_value call_conversion(gm_c_reader *reader, gm_c_choice choice, gm_c_value object) {
    return gm_c_call_chosen(reader, choice, (gm_c_call){"operator", .object = object});
}

gm_c_value gm_c_convert_class(gm_c_reader *reader, gm_c_value value, const gm_c_type *type,
                              bool is_cast) {
    const gm_c_class *class = gm_c_class_of(type);
    if (!class && !gm_c_class_of(value.type))
        return (gm_c_value){0};
    if (gm_c_base_distance(value.type, type) >= 0)
        return class && class->copies_itself && class->has_constructors && gm_c_is_lvalue(value)
                   ? gm_c_construct(reader, type, &value, 1)
                   : gm_c_as_base(reader, value, type);
    gm_c_choice choice = gm_c_choose_conversion(reader, value, type, !is_cast);
    if (choice.function)
        return call_conversion(reader, choice, value);
    return class && class->has_constructors ? gm_c_construct(reader, type, &value, 1)
                                            : (gm_c_value){0};
}

gm_c_value gm_c_operand(gm_c_reader *reader, gm_c_value value) {
    gm_c_choice choice = gm_c_choose_conversion(reader, value, NULL, true);
    if (choice.is_tied)
        GM_C_REFUSE(reader, "the choice between the conversions of %s",
                    GM_C_TYPE_TEXT(reader, value));
    return choice.function ? call_conversion(reader, choice, value) : value;
}
