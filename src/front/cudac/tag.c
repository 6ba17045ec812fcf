/* The heads of structs, classes and unions, and enums. */
#include "src/front/cudac/reader.h"

/* A tag that a class only mentions belongs to the scope around the class. */
static void bind_type(gm_c_reader *reader, const gm_c_token *name, gm_c_symbol symbol,
                      bool is_defined) {
    gm_c_scope *scope = reader->scope;
    while (!is_defined && (scope->kind == GM_C_IN_CLASS || scope->kind == GM_C_IN_TEMPLATE))
        scope = scope->outer;
    if (name)
        gm_c_bind_in(reader, scope, name->text, symbol);
}

/* The type that a tag already names. A definition completes only one of its own scope. */
static const gm_c_type *known_tag(gm_c_reader *reader, const gm_c_token *name, bool is_defined) {
    if (!name)
        return NULL;
    const gm_c_symbol *symbol =
        is_defined ? gm_names_find(&reader->scope->symbols, name->text, strlen(name->text))
                   : gm_c_find_at(reader, name->text, name->place);
    if (!symbol || !symbol->value.type)
        return is_defined ? NULL : gm_c_builtin_type(reader->task, name->text);
    const gm_c_type *type = symbol->value.type;
    if (is_defined && (!type->record || type->record->is_defined || type->record->is_complete))
        gm_fail(reader->task, name->place, "'%.80s' is already defined", name->text);
    return symbol->is_type ? type : NULL;
}

/* definition: "final"? class-body attribute* */
static void define(gm_c_reader *reader, const gm_c_type *type, const gm_c_token *word,
                   gm_c_declared head) {
    gm_c_parser *parser = &reader->parser;
    type->record->is_defined = true;
    type->record->is_union = gm_c_is(word, "union");
    gm_c_accept(parser, "final");
    gm_c_class_body(reader, type, head.name ? head.name->text : word->text);
    if (word->packing && word->packing < type->record->align)
        gm_c_refuse(parser, word->place, "a struct that #pragma pack changes");
    gm_c_attributes(parser, &head);
    gm_c_complete_record(type->record, head.align);
}

/* head: attribute* word? */
static gm_c_declared class_head(gm_c_parser *parser) {
    gm_c_declared head = {0};
    gm_c_attributes(parser, &head);
    head.name = gm_c_is(parser->at, "{") ? NULL : gm_c_expect_word(parser);
    return head;
}

/* record: ("struct" | "class" | "union") head definition? */
static const gm_c_type *record(gm_c_parser *parser) {
    gm_c_reader *reader = parser->reader;
    const gm_c_token *word = gm_c_take(parser);
    gm_c_declared head = class_head(parser);
    if (head.name && gm_c_among(parser->at->text, "< ::")) {
        parser->at = head.name;
        return gm_c_simple_type(parser);
    }
    bool is_defined = gm_c_among(parser->at->text, "{ : final");
    const gm_c_type *type = known_tag(reader, head.name, is_defined);
    if (!type) {
        type = gm_c_new_class(reader, head.name ? head.name->text : word->text);
        bind_type(reader, head.name, (gm_c_symbol){{type}, .is_type = true}, is_defined);
    }
    if (is_defined)
        define(reader, type, word, head);
    return type;
}

void gm_c_define_instance(gm_c_reader *reader, const gm_c_type *type) {
    gm_c_parser *parser = &reader->parser;
    const gm_c_token *word = gm_c_take(parser);
    gm_c_declared head = class_head(parser);
    while (gm_c_accept(parser, "::"))
        head.name = gm_c_expect_word(parser);
    const gm_c_token *end =
        gm_c_is(parser->at, "<") ? gm_c_after_angles(parser->task, parser->at) : NULL;
    parser->at = end ? end : parser->at;
    define(reader, type, word, head);
}

typedef struct enumerator {
    const gm_c_token *name;
    int64_t value;
} enumerator;

typedef GM_LIST(enumerator) enumerator_list;

/* enumerators: "{" (word ("=" constant)? ","?)* "}"
 * Inside the braces each is a plain integer. Without `fixed`, `*scalar` grows to hold them all. */
static enumerator_list enumerators(gm_c_parser *parser, const gm_c_type *fixed, gm_type *scalar) {
    gm_c_reader *reader = parser->reader;
    enumerator_list list = {0};
    int64_t least = 0, most = 0;
    gm_c_expect(parser, "{");
    for (uint64_t next = 0; !gm_c_is(parser->at, "}"); next++) {
        const gm_c_token *name = gm_c_expect_word(parser);
        if (gm_c_accept(parser, "="))
            next = (uint64_t)gm_c_lower_constant(reader, gm_c_conditional(parser), "an enumerator");
        least = GM_MIN(least, (int64_t)next);
        most = GM_MAX(most, (int64_t)next);
        if (!fixed && (least < INT32_MIN || most > INT32_MAX))
            *scalar = least < 0 ? GM_S64 : most <= UINT32_MAX ? GM_U32 : GM_U64;
        reader->builder.place = name->place;
        gm_c_bind(reader, name->text, (gm_c_symbol){gm_c_integer(reader, *scalar, (int64_t)next)});
        GM_PUSH(reader->task, list, (enumerator){name, (int64_t)next});
        if (!gm_c_accept(parser, ","))
            break;
    }
    gm_c_expect(parser, "}");
    return list;
}

static const gm_c_type *define_enum(gm_c_parser *parser, const gm_c_token *name,
                                    gm_c_variety variety) {
    gm_c_reader *reader = parser->reader;
    gm_c_type *type = GM_NEW(reader->task, gm_c_type, 1);
    *type = (gm_c_type){.kind = GM_C_ARITHMETIC,
                        .scalar = variety.underlying ? variety.underlying->scalar : GM_S32,
                        .variety = gm_copy(reader->task, &variety, 1, sizeof variety)};
    gm_c_symbol tag = {.value = {type},
                       .is_type = true,
                       .members = gm_c_new_scope(reader, GM_C_IN_BLOCK, reader->scope)};
    bind_type(reader, name, tag, true);
    reader->scope = tag.members;
    enumerator_list list = enumerators(parser, variety.underlying, &type->scalar);
    reader->scope = variety.home;
    tag.members->symbols = (gm_names){0};
    GM_EACH (const enumerator, each, list) {
        gm_c_symbol symbol = {{type, .bits = gm_c_integer(reader, type->scalar, each->value).bits}};
        reader->builder.place = each->name->place;
        gm_c_bind_in(reader, tag.members, each->name->text, symbol);
        if (!variety.is_scoped)
            gm_c_bind(reader, each->name->text, symbol);
    }
    return type;
}

/* enumeration: "enum" ("class" | "struct")? word? (":" simple-type)? enumerators? */
static const gm_c_type *enumeration(gm_c_parser *parser) {
    const gm_c_token *word = gm_c_take(parser);
    gm_c_variety variety = {.home = parser->reader->scope};
    variety.is_scoped = gm_c_accept(parser, "class") || gm_c_accept(parser, "struct");
    const gm_c_token *name = parser->at->kind == GM_C_WORD ? gm_c_take(parser) : NULL;
    variety.name = (name ? name : word)->text;
    const gm_c_type *type = gm_c_scalar(GM_S32);
    if (gm_c_accept(parser, ":"))
        type = variety.underlying = gm_c_simple_type(parser);
    if (!gm_c_is_integer(type))
        gm_fail(parser->task, word->place, "an enum's type must be an integer");
    if (gm_c_is(parser->at, "{"))
        return define_enum(parser, name, variety);
    const gm_c_type *known = known_tag(parser->reader, name, false);
    return known ? known : type;
}

const gm_c_type *gm_c_tagged_type(gm_c_parser *parser) {
    if (!parser->reader)
        gm_c_refuse(parser, parser->at->place, parser->at->text);
    return gm_c_is(parser->at, "enum") ? enumeration(parser) : record(parser);
}
