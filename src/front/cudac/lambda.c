/* Lambdas. Calls are inlined, so a closure needs no fields: its type keeps a scope with the
 * variables that its body names, or with their values where it captures them by copy. */
#include "src/front/cudac/reader.h"

typedef struct captures {
    const gm_c_token *first, *end;
    bool copies_by_default;
} captures;

/* captures: "[" (("&" | "=" | "&"? word) ","?)* "]" */
static captures read_captures(gm_c_parser *parser) {
    gm_c_expect(parser, "[");
    captures list = {.first = parser->at, .copies_by_default = gm_c_is(parser->at, "=")};
    parser->at += list.copies_by_default;
    while (parser->at->kind == GM_C_WORD || gm_c_among(parser->at->text, "& ,"))
        gm_c_take(parser);
    if (!gm_c_is(parser->at, "]"))
        gm_c_refuse(parser, parser->at->place, "a lambda with this kind of capture");
    list.end = gm_c_take(parser);
    return list;
}

static bool is_copied(const captures *list, const char *name) {
    for (const gm_c_token *at = list->first; at < list->end; at++)
        if (gm_c_is(at, name))
            return !gm_c_is(at - 1, "&");
    return list->copies_by_default;
}

static gm_c_value copy_of(gm_c_reader *reader, gm_c_value variable) {
    variable = gm_c_locate(reader, variable);
    const gm_c_type *type = gm_c_qualify(reader->task, variable.type, GM_C_CONST);
    if (type->kind == GM_C_ARRAY) {
        gm_value *parts = gm_c_new_parts(reader, type);
        gm_c_load(reader, gm_c_in_memory(reader, variable), 0, parts);
        return gm_c_in_memory(reader, gm_c_from_parts(type, parts));
    }
    gm_c_value copy = gm_c_convert(reader, variable, type);
    copy.type = type;
    return copy;
}

static void capture(gm_c_reader *reader, gm_c_scope *closure, const captures *list,
                    const char *name) {
    size_t length = strlen(name);
    const gm_c_symbol *found = NULL;
    gm_c_spend(&reader->parser, reader->builder.place, 1 + (uint64_t)(list->end - list->first) / 8);
    for (gm_c_scope *scope = reader->scope; scope != closure->outer && !found; scope = scope->outer)
        found = gm_names_find(&scope->symbols, name, length);
    if (!found || gm_names_find(&closure->symbols, name, length))
        return;
    gm_c_symbol symbol = *found;
    if (symbol.is_automatic && is_copied(list, name))
        symbol.value = copy_of(reader, symbol.value);
    gm_c_bind_in(reader, closure, name, symbol);
}

/* Later declarations in the blocks around a lambda must not change what its names mean. */
static gm_c_scope *closure_scope(gm_c_reader *reader, const captures *list, const gm_c_node *node) {
    gm_c_scope *closure = gm_c_new_scope(reader, GM_C_IN_BLOCK, reader->scope);
    for (; closure->outer && closure->outer->kind == GM_C_IN_BLOCK;
         closure->outer = closure->outer->outer)
        GM_EACH (gm_c_scope *const, used, closure->outer->used)
            GM_PUSH(reader->task, closure->used, *used);
    capture(reader, closure, list, "this");
    for (const gm_c_token *at = list->end; at < node->last; at++)
        if (at->kind == GM_C_WORD && !gm_c_among(at[-1].text, ". -> ::"))
            capture(reader, closure, list, at->text);
    return closure;
}

/* lambda: captures "__device__"? tail */
gm_c_value gm_c_lower_lambda(gm_c_reader *reader, const gm_c_node *node) {
    static const gm_c_type deduced = {GM_C_AUTO};
    gm_c_parser *parser = &reader->parser;
    gm_c_bookmark bookmark = gm_c_visit(reader, node->token, reader->scope);
    captures list = read_captures(parser);
    gm_c_item *item = GM_NEW(reader->task, gm_c_item, 1);
    *item = (gm_c_item){.first = node->token, .end = node->last + 1, .name = "a lambda"};
    gm_c_function *function = GM_NEW(reader->task, gm_c_function, 1);
    *function = (gm_c_function){.declared = {&deduced},
                                .item = item,
                                .scope = closure_scope(reader, &list, node),
                                .is_library = gm_c_is_in_library(reader)};
    while (gm_c_among(parser->at->text, "__device__ __host__"))
        gm_c_take(parser);
    gm_c_signature_tail(parser, function);
    gm_c_resume(reader, &bookmark);
    const gm_c_type *type = gm_c_new_class(reader, "a lambda");
    gm_c_class_of(type)->lambda = function;
    gm_c_complete_record(type->record, 1);
    return gm_c_zero(reader, type);
}

gm_c_value gm_c_function_object(gm_c_reader *reader, const gm_c_symbol *symbol, const char *name) {
    const gm_c_type *type =
        gm_c_new_class(reader, gm_format(reader->task, "the function %s", name));
    gm_c_class_of(type)->function = symbol->functions;
    gm_c_complete_record(type->record, 1);
    return gm_c_zero(reader, type);
}
