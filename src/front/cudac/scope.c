/* Looks names up as C++ does: from the inside out, through base classes and using directives. A
 * namespace or a class has an outline, whose declarations are parsed when they are first named. */
#include "src/front/cudac/headers/search.h"
#include "src/front/cudac/reader.h"

gm_c_scope *gm_c_new_scope(gm_c_reader *reader, gm_c_scope_kind kind, gm_c_scope *outer) {
    gm_c_scope *scope = GM_NEW(reader->task, gm_c_scope, 1);
    *scope = (gm_c_scope){.outer = outer, .kind = kind};
    return scope;
}

void gm_c_open_scope(gm_c_reader *reader) {
    reader->scope = gm_c_new_scope(reader, GM_C_IN_BLOCK, reader->scope);
}

void gm_c_close_scope(gm_c_reader *reader) {
    reader->scope = reader->scope->outer;
}

gm_c_scope *gm_c_namespace_scope(gm_c_reader *reader, const gm_c_outline *outline) {
    gm_c_scope *scope = gm_names_find(&reader->namespaces, outline->path, strlen(outline->path));
    if (scope)
        return scope;
    scope = gm_c_new_scope(reader, GM_C_IN_NAMESPACE,
                           outline->outer ? gm_c_namespace_scope(reader, outline->outer) : NULL);
    scope->outline = outline;
    gm_names_set(reader->task, &reader->namespaces, outline->path, strlen(outline->path), scope);
    return scope;
}

static const gm_c_symbol *keep(gm_c_reader *reader, gm_c_scope *scope, const char *name,
                               gm_c_symbol symbol) {
    gm_c_symbol *kept = gm_copy(reader->task, &symbol, 1, sizeof symbol);
    gm_c_spend(&reader->parser, reader->builder.place, 4);
    gm_names_set(reader->task, &scope->symbols, name, strlen(name), kept);
    return kept;
}

void gm_c_bind_in(gm_c_reader *reader, gm_c_scope *scope, const char *name, gm_c_symbol symbol) {
    const gm_c_symbol *earlier = gm_names_find(&scope->symbols, name, strlen(name));
    if (earlier && gm_c_is_value(earlier) && gm_c_is_value(&symbol))
        GM_C_FAIL(reader, NULL, "'%.80s' is already declared in this scope", name);
    if (symbol.functions.count) {
        symbol.functions.capacity = symbol.functions.count; /* so that a push copies the list */
        gm_c_add_functions(reader, &symbol.functions, earlier);
    }
    keep(reader, scope, name, symbol);
}

void gm_c_bind(gm_c_reader *reader, const char *name, gm_c_symbol symbol) {
    gm_c_bind_in(reader, reader->scope, name, symbol);
}

gm_c_bookmark gm_c_visit(gm_c_reader *reader, const gm_c_token *at, gm_c_scope *scope) {
    gm_c_parser *parser = &reader->parser;
    gm_c_bookmark bookmark = {.at = parser->at,
                              .half_closed = parser->half_closed,
                              .scope = reader->scope,
                              .place = reader->builder.place,
                              .is_in_angles = parser->is_in_angles,
                              .substitution_failed = reader->substitution_failed};
    if (at->is_builtin && bookmark.place.source &&
        !gm_c_is_builtin_header(bookmark.place.source->name))
        reader->library_use = bookmark.place;
    parser->depth += GM_C_CALL_NESTING - 1;
    gm_c_enter(parser, reader->builder.place);
    parser->at = at;
    parser->half_closed = NULL;
    parser->is_in_angles = false;
    reader->scope = scope;
    reader->substitution_failed = NULL;
    return bookmark;
}

void gm_c_resume(gm_c_reader *reader, const gm_c_bookmark *bookmark) {
    gm_c_parser *parser = &reader->parser;
    parser->depth -= GM_C_CALL_NESTING;
    parser->at = bookmark->at;
    parser->half_closed = bookmark->half_closed;
    parser->is_in_angles = bookmark->is_in_angles;
    reader->scope = bookmark->scope;
    reader->builder.place = bookmark->place;
    reader->substitution_failed = bookmark->substitution_failed;
}

void gm_c_read_item(gm_c_reader *reader, gm_c_entity entity) {
    uint64_t *is_read = gm_map_at(reader->task, &reader->read_items, (uintptr_t)entity.item);
    if (*is_read)
        return;
    *is_read = true;
    gm_c_bookmark bookmark = gm_c_visit(reader, entity.item->first, entity.scope);
    gm_c_declaration(reader);
    gm_c_resume(reader, &bookmark);
}

void gm_c_add_functions(gm_c_reader *reader, gm_c_entities *functions, const gm_c_symbol *symbol) {
    size_t old_count = functions->count;
    for (size_t i = 0; symbol && i < symbol->functions.count; i++) {
        gm_c_entity added = symbol->functions.items[i];
        size_t same = 0;
        while (same < old_count && functions->items[same].item != added.item)
            same++;
        gm_c_spend(&reader->parser, reader->builder.place, same / 16);
        if (same == old_count)
            GM_PUSH(reader->task, *functions, added);
    }
}

gm_c_items gm_c_declared_outside(gm_c_reader *reader, const gm_c_scope *home, const char *name) {
    gm_c_items all = {0};
    for (const gm_c_scope *scope = home->outer; scope; scope = scope->outer) {
        const gm_c_items *items =
            scope->outline ? gm_names_find(&scope->outline->declarers, name, strlen(name)) : NULL;
        for (size_t i = 0; items && i < items->count; i++)
            GM_PUSH(reader->task, all, items->items[i]);
    }
    return all;
}

/* Those such as `template <> struct Owner::name<int> {};`. */
static void add_outer_specialisations(gm_c_reader *reader, gm_c_scope *scope, const char *name,
                                      gm_c_entities *templates) {
    gm_c_items items = gm_c_declared_outside(
        reader, scope, gm_format(reader->task, "%s::%s", scope->outline->name, name));
    GM_EACH (const gm_c_item *const, each, items)
        if (!(*each)->is_function)
            GM_PUSH(reader->task, *templates, (gm_c_entity){*each, scope});
}

/* A class's fields are not read here: it reads them itself, in their order. */
static const gm_c_symbol *read_declarers(gm_c_reader *reader, gm_c_scope *scope, const char *name,
                                         const gm_c_items *items) {
    gm_c_symbol symbol = {0};
    gm_c_spend(&reader->parser, reader->builder.place, items->count);
    GM_EACH (const gm_c_item *const, each, *items) {
        gm_c_entity entity = {*each, scope};
        if (entity.item->is_function)
            GM_PUSH(reader->task, symbol.functions, entity);
        else if (entity.item->head)
            GM_PUSH(reader->task, symbol.templates, entity);
        else if (scope->kind != GM_C_IN_CLASS || entity.item->is_static || entity.item->is_alias)
            gm_c_read_item(reader, entity);
    }
    if (symbol.templates.count && scope->outline->name)
        add_outer_specialisations(reader, scope, name, &symbol.templates);
    const gm_c_symbol *read = gm_names_find(&scope->symbols, name, strlen(name));
    if ((read && !read->functions.count) || (!symbol.functions.count && !symbol.templates.count))
        return read;
    gm_c_add_functions(reader, &symbol.functions, read);
    return keep(reader, scope, name, symbol);
}

/* What the scope itself declares, or a base of its class. */
static const gm_c_symbol *find_own(gm_c_reader *reader, gm_c_scope *scope, const char *name,
                                   bool is_qualified) {
    size_t length = strlen(name);
    const gm_c_symbol *symbol = gm_names_find(&scope->symbols, name, length);
    if (symbol || !scope->outline)
        return symbol;
    const gm_c_outline *inner = gm_names_find(&scope->outline->namespaces, name, length);
    if (inner)
        return keep(reader, scope, name,
                    (gm_c_symbol){.members = gm_c_namespace_scope(reader, inner)});
    const gm_c_items *items = gm_names_find(&scope->outline->declarers, name, length);
    symbol = items ? read_declarers(reader, scope, name, items) : NULL;
    const gm_c_type *base = scope->type ? gm_c_class_of(scope->type)->base : NULL;
    if (symbol || !base || (!is_qualified && gm_c_class_of(scope->type)->has_dependent_base))
        return symbol;
    if (gm_c_class_of(base))
        return find_own(reader, gm_c_class_of(base)->scope, name, true);
    if (gm_c_find_field(base->record, name))
        return keep(reader, scope, name, (gm_c_symbol){{base}, .field = name});
    return NULL;
}

/* A directive that names a namespace of an unread header brings in nothing. */
static void read_directives(gm_c_reader *reader, gm_c_scope *scope) {
    const gm_c_outline *outline = scope->outline;
    if (!outline || scope->is_being_searched)
        return;
    scope->is_being_searched = true;
    while (scope->directive_count < outline->directives.count) {
        gm_c_bookmark bookmark =
            gm_c_visit(reader, outline->directives.items[scope->directive_count++], scope);
        const gm_c_symbol *symbol = gm_c_qualified_name(&reader->parser).symbol;
        gm_c_resume(reader, &bookmark);
        if (symbol && symbol->members)
            GM_PUSH(reader->task, scope->used, symbol->members);
    }
    scope->is_being_searched = false;
}

/* Functions overload each other. Otherwise a valid program has only one of the two. */
static const gm_c_symbol *merged(gm_c_reader *reader, const gm_c_symbol *a, const gm_c_symbol *b) {
    if (!a || !b || !a->functions.count || !b->functions.count)
        return a ? a : b;
    gm_c_symbol *both = GM_NEW(reader->task, gm_c_symbol, 1);
    gm_c_add_functions(reader, &both->functions, a);
    gm_c_add_functions(reader, &both->functions, b);
    return both;
}

const gm_c_symbol *gm_c_find_in(gm_c_reader *reader, gm_c_scope *scope, const char *name) {
    const gm_c_symbol *symbol = find_own(reader, scope, name, true);
    if (symbol || scope->is_being_searched)
        return symbol;
    read_directives(reader, scope);
    gm_c_enter(&reader->parser, reader->builder.place);
    scope->is_being_searched = true;
    for (size_t i = 0; i < scope->used.count; i++)
        symbol = merged(reader, symbol, gm_c_find_in(reader, scope->used.items[i], name));
    scope->is_being_searched = false;
    gm_c_leave(&reader->parser);
    return symbol;
}

static bool encloses(const gm_c_scope *outer, const gm_c_scope *inner) {
    while (inner && inner != outer)
        inner = inner->outer;
    return inner;
}

/* A directive's names seem declared in the nearest namespace around both it and its target. */
static const gm_c_symbol *find_used(gm_c_reader *reader, gm_c_scope *namespace, const char *name) {
    const gm_c_symbol *symbol = NULL;
    for (gm_c_scope *scope = reader->scope; scope != namespace->outer; scope = scope->outer) {
        read_directives(reader, scope);
        gm_c_spend(&reader->parser, reader->builder.place, scope->used.count / 8);
        for (size_t i = 0; i < scope->used.count; i++)
            if (encloses(namespace, scope->used.items[i]))
                symbol = merged(reader, symbol, gm_c_find_in(reader, scope->used.items[i], name));
    }
    return symbol;
}

/* Whether a namespace of the user's first declares the name below the text that is being read. */
static bool is_declared_below(const gm_c_reader *reader, const gm_c_scope *scope,
                              const char *name) {
    if (scope->kind != GM_C_IN_NAMESPACE || !scope->outer)
        return false;
    const gm_c_items *items = gm_names_find(&scope->outline->declarers, name, strlen(name));
    if (!items || items->items[0]->first->is_builtin)
        return false;
    uintptr_t use = (uintptr_t)reader->parser.at;
    return (uintptr_t)scope->outline->items.items[0]->first <= use &&
           use < (uintptr_t)items->items[0]->first;
}

/* What is declared below its use hides nothing, but is taken where there is nothing else. */
const gm_c_symbol *gm_c_find(gm_c_reader *reader, const char *name) {
    gm_c_spend(&reader->parser, reader->builder.place,
               reader->parser.depth * (strlen(name) + 16) / 256);
    gm_c_scope *passed = NULL;
    for (gm_c_scope *scope = reader->scope; scope; scope = scope->outer) {
        const gm_c_symbol *symbol = NULL;
        if (!is_declared_below(reader, scope, name))
            symbol = find_own(reader, scope, name, false);
        else if (!passed)
            passed = scope;
        if (scope->kind == GM_C_IN_NAMESPACE && (!symbol || symbol->functions.count))
            symbol = merged(reader, symbol, find_used(reader, scope, name));
        /* A friend is found only through a call's arguments. */
        if (symbol && !(symbol->functions.count && symbol->functions.items->item->is_friend))
            return symbol;
    }
    return passed ? find_own(reader, passed, name, false) : NULL;
}

const gm_c_symbol *gm_c_find_at(gm_c_reader *reader, const char *name, gm_place place) {
    gm_place outer = reader->builder.place;
    reader->builder.place = place;
    const gm_c_symbol *symbol = gm_c_find(reader, name);
    reader->builder.place = outer;
    return symbol;
}
