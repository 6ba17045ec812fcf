/* A class's members. Its fields are read at once and in order, with a base class as the first; its
 * functions, constants and aliases are read when they are named. */
#include "src/front/cudac/reader.h"

const gm_c_type *gm_c_new_class(gm_c_reader *reader, const char *name) {
    const gm_c_type *type = gm_c_new_record(reader->task, name);
    gm_c_class *class = type->record->class = GM_NEW(reader->task, gm_c_class, 1);
    class->scope = gm_c_new_scope(reader, GM_C_IN_CLASS, NULL);
    class->scope->type = type;
    return type;
}

_Noreturn static void refuse_class(gm_c_reader *reader, gm_place place, const gm_c_type *type,
                                   const char *feature) {
    gm_c_refuse(&reader->parser, place,
                gm_format(reader->task, "'%.80s', a class with %s,", type->record->name, feature));
}

static void add_field(gm_c_reader *reader, const gm_c_type *type, gm_c_field field,
                      uint32_t align) {
    gm_place place = reader->builder.place;
    const gm_c_class *inner = gm_c_class_of(gm_c_innermost(field.type));
    if (inner && inner->copies_itself)
        refuse_class(reader, place, type, "a member that has its own way to be copied");
    gm_c_class_of(type)->sets_defaults |= field.initial || gm_c_sets_defaults(field.type);
    gm_c_spend(&reader->parser, place, 4);
    gm_c_add_field(reader->task, type->record, field, align);
    gm_c_check_size(reader->task, place, type);
}

static void bind_field(gm_c_reader *reader, const gm_c_field *field) {
    if (*field->name) {
        gm_c_bind(reader, field->name, (gm_c_symbol){{reader->scope->type}, .field = field->name});
        return;
    }
    GM_EACH (const gm_c_field, inner, field->type->record->fields)
        bind_field(reader, inner);
}

/* field: declarator ("=" initializer | braces)?, where an unnamed union has no declarator */
void gm_c_declare_field(gm_c_reader *reader, gm_c_declared declared) {
    gm_c_parser *parser = &reader->parser;
    const gm_c_type *type = reader->scope->type;
    gm_c_field field = {declared.name ? declared.name->text : "", declared.type};
    if (gm_c_is(parser->at, ":"))
        gm_c_refuse(parser, parser->at->place, "a bit-field");
    if (field.type->kind == GM_C_REFERENCE && gm_c_among(parser->at->text, "= {"))
        refuse_class(reader, reader->builder.place, type, "a default for a reference member");
    if (!gm_c_bytes(field.type))
        GM_C_FAIL(reader, NULL, "the size of '%.80s' is not known", field.name);
    if (declared.name && gm_c_find_field(type->record, field.name))
        GM_C_FAIL(reader, NULL, "there is already a member '%.80s'", field.name);
    if (gm_c_accept(parser, "=") || gm_c_is(parser->at, "{")) {
        field.initial = parser->at;
        parser->at = gm_c_list_item_end(parser->task, parser->at);
    }
    add_field(reader, type, field, declared.align);
    bind_field(reader, &field);
}

static uint64_t bytes_before_padding(const gm_c_record *record) {
    if (!record->fields.count || record->is_union)
        return record->bytes;
    const gm_c_field *last = &record->fields.items[record->fields.count - 1];
    if (last->is_base)
        return bytes_before_padding(last->type->record);
    return last->offset + gm_c_bytes(last->type);
}

static bool names_template_parameter(const gm_c_scope *scope, const gm_c_token *first,
                                     const gm_c_token *end) {
    for (; scope; scope = scope->outer)
        for (const gm_c_token *at = first; scope->kind == GM_C_IN_TEMPLATE && at < end; at++)
            if (gm_names_find(&scope->symbols, at->text, strlen(at->text)))
                return true;
    return false;
}

/* base: ":" ("public" | "protected" | "private")? simple-type */
static void base_class(gm_c_reader *reader, const gm_c_type *type) {
    gm_c_parser *parser = &reader->parser;
    gm_place place = parser->at->place;
    parser->at += gm_c_among(parser->at->text, "public protected private");
    const gm_c_token *first = parser->at;
    const gm_c_type *base = gm_c_unqualified(reader->task, gm_c_simple_type(parser));
    if (gm_c_is(parser->at, ","))
        refuse_class(reader, place, type, "several bases");
    if (!base->record || !base->record->is_complete)
        refuse_class(reader, place, type, "a base that is not a complete class");
    gm_c_class_of(type)->base = base;
    gm_c_class_of(type)->has_dependent_base =
        names_template_parameter(reader->scope, first, parser->at);
    add_field(reader, type, (gm_c_field){"", base, .is_base = true}, 1);
}

static bool has_empty_body(gm_task *task, const gm_c_item *item) {
    return item->has_body && gm_c_after_brackets(task, item->parameters) + 2 == item->end;
}

/* Whether its one parameter is a `name`, or a reference to one. */
static bool takes_own_class(gm_task *task, const gm_c_item *item, const char *name) {
    const gm_c_token *at = item->parameters + 1, *end = gm_c_list_item_end(task, at);
    while (gm_c_qualifier(at))
        at++;
    for (const gm_c_token *token = at; token < end; token++)
        if (gm_c_is(token, "*"))
            return false;
    return !item->head && gm_c_is(at, name) && gm_c_is(end, ")");
}

static bool needs_no_arguments(gm_task *task, const gm_c_item *item) {
    const gm_c_token *at = item->parameters + 1, *end = gm_c_list_item_end(task, at);
    if (at == end || (gm_c_is(at, "void") && at + 1 == end))
        return true;
    while (at < end && !gm_c_is(at, "="))
        at++;
    return at < end;
}

/* Notes the functions that run where no call is written. */
static void note_function(gm_c_reader *reader, const gm_c_type *type, const gm_c_item *item) {
    gm_c_class *class = gm_c_class_of(type);
    for (const gm_c_token *at = item->first; at < item->id; at++)
        if (gm_c_is(at, "virtual"))
            refuse_class(reader, at->place, type, "virtual functions");
    bool constructs = strcmp(item->name, GM_C_CONSTRUCTOR) == 0;
    class->has_constructors |= constructs;
    if (!gm_c_runs_on_device((gm_c_entity){item, class->scope}))
        return;
    if (strcmp(item->name, GM_C_DESTRUCTOR) == 0 && !has_empty_body(reader->task, item))
        refuse_class(reader, item->place, type, "a destructor");
    class->sets_defaults |=
        constructs && needs_no_arguments(reader->task, item) && !has_empty_body(reader->task, item);
    class->copies_itself |= (constructs || strcmp(item->name, "operator=") == 0) &&
                            takes_own_class(reader->task, item, item->outline->name);
}

/* Whether an object of the type starts with `base`, or with one of that class's bases. */
static bool starts_with_base(gm_c_reader *reader, const gm_c_type *type, const gm_c_type *base) {
    type = gm_c_innermost(type);
    gm_c_spend(&reader->parser, reader->builder.place, 1);
    if (!type->record)
        return false;
    GM_EACH (const gm_c_field, field, type->record->fields)
        if (!field->offset && starts_with_base(reader, field->type, base))
            return true;
    return gm_c_base_distance(base, type) >= 0;
}

/* A field may go into the padding of its base, and two objects of one type never share an address.
 */
static void check_layout(gm_c_reader *reader, const gm_c_type *type, gm_place place) {
    const gm_c_type *base = gm_c_class_of(type)->base;
    if (!base || type->record->fields.count < 2)
        return;
    if (base->record->scalar_count && bytes_before_padding(base->record) < base->record->bytes)
        refuse_class(reader, place, type, "a base that ends in padding");
    if (!base->record->scalar_count &&
        starts_with_base(reader, type->record->fields.items[1].type, base))
        refuse_class(reader, place, type, "a first member of its empty base's type");
}

/* class-body: base? "{" declaration* "}" */
void gm_c_class_body(gm_c_reader *reader, const gm_c_type *type, const char *name) {
    gm_c_parser *parser = &reader->parser;
    gm_c_class *class = gm_c_class_of(type);
    class->scope->outer = reader->scope;
    if (gm_c_accept(parser, ":"))
        base_class(reader, type);
    const gm_c_token *open = gm_c_expect(parser, "{");
    parser->at = gm_c_skip_brackets(parser, open);
    class->scope->outline = gm_c_outline_class(reader->task, open, name);
    GM_EACH (const gm_c_item *const, each, class->scope->outline->items) {
        const gm_c_item *item = *each;
        gm_c_spend(parser, item->place,
                   (uint64_t)((item->is_function ? item->parameters : item->end) - item->first));
        if (item->is_function)
            note_function(reader, type, item);
        else if (gm_c_is(item->first, "using") && gm_c_is(item->end - 3, "::") &&
                 !gm_c_is(item->first + 2, "=") && class->base)
            refuse_class(reader, item->place, type, "names taken from its base by 'using'");
        else if (!item->head && !item->is_static && !item->is_alias &&
                 !gm_c_is(item->first, "static_assert"))
            gm_c_read_item(reader, (gm_c_entity){item, class->scope});
    }
    check_layout(reader, type, open->place);
}

gm_c_entities gm_c_member_functions(gm_c_reader *reader, const gm_c_type *type, const char *name,
                                    bool inherited) {
    const gm_c_class *class = gm_c_class_of(type);
    const gm_c_symbol *symbol = class ? gm_c_find_in(reader, class->scope, name) : NULL;
    if (!symbol || !symbol->functions.count ||
        (!inherited && symbol->functions.items->scope != class->scope))
        return (gm_c_entities){0};
    return symbol->functions;
}

int gm_c_base_distance(const gm_c_type *type, const gm_c_type *base) {
    for (int distance = 0; type; distance++) {
        if (gm_c_same_type(type, base))
            return distance;
        type = gm_c_class_of(type) ? gm_c_class_of(type)->base : NULL;
    }
    return -1;
}

gm_c_value gm_c_as_base(gm_c_reader *reader, gm_c_value object, const gm_c_type *base) {
    int distance = gm_c_base_distance(object.type, base);
    if (distance < 0)
        GM_C_REFUSE(reader, "a member of %s on an object of %s", gm_c_type_text(reader->task, base),
                    GM_C_TYPE_TEXT(reader, object));
    while (distance--)
        object = gm_c_field_of(reader, object, object.type->record->fields.items);
    return object;
}

static bool has_field(const gm_c_record *record, const char *name) {
    GM_EACH (const gm_c_field, field, record->fields)
        if (!*field->name && has_field(field->type->record, name))
            return true;
    return gm_c_find_field(record, name);
}

gm_c_value gm_c_field_named(gm_c_reader *reader, gm_c_value object, const char *name) {
    const gm_c_record *record = object.type->record;
    const gm_c_field *own = record ? gm_c_find_field(record, name) : NULL;
    if (own)
        return gm_c_field_of(reader, object, own);
    for (size_t i = record ? record->fields.count : 0; i--;) {
        const gm_c_field *field = &record->fields.items[i];
        gm_c_spend(&reader->parser, reader->builder.place, 1);
        if (!*field->name && has_field(field->type->record, name))
            return gm_c_field_named(reader, gm_c_field_of(reader, object, field), name);
    }
    return (gm_c_value){0};
}

gm_c_value gm_c_this(gm_c_reader *reader) {
    const gm_c_symbol *symbol = gm_c_find(reader, "this");
    if (!symbol)
        GM_C_REFUSE(reader, "a member that is named without an object");
    return gm_c_locate(reader, symbol->value);
}
