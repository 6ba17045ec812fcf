/* Functions' signatures, each parsed once, and the definitions that belong to them. */
#include "src/front/cudac/reader.h"

/* parameter: specifiers declarator ("=" initializer)? */
static gm_c_parameter parameter(gm_c_parser *parser) {
    if (gm_c_is(parser->at, "..."))
        gm_c_refuse(parser, parser->at->place, "a variable number of arguments");
    gm_c_parameter read = {gm_c_declarator(parser, gm_c_specifiers(parser))};
    const gm_c_type *type = read.declared.type;
    if (type->kind == GM_C_ARRAY)
        read.declared.type = gm_c_derive(parser->task, GM_C_POINTER, type->target, 0);
    if (gm_c_accept(parser, "="))
        read.fallback = gm_c_initializer(parser);
    return read;
}

/* parameters: "(" ("void" | (parameter ","?)*) ")" */
static void parameters(gm_c_parser *parser, gm_c_function *function) {
    gm_c_expect(parser, "(");
    parser->at += gm_c_is(parser->at, "void") && gm_c_is(parser->at + 1, ")");
    for (bool more = !gm_c_is(parser->at, ")"); more; more = gm_c_accept(parser, ",")) {
        gm_c_parameter next = parameter(parser);
        GM_PUSH(parser->task, function->parameters, next);
    }
    gm_c_expect(parser, ")");
}

/* result: "->" type-name. One with decltype waits for a call, which gives the parameters values. */
static void trailing_result(gm_c_parser *parser, gm_c_function *function) {
    const gm_c_token *first = parser->at;
    while (parser->at->kind != GM_C_END && !gm_c_among(parser->at->text, "{ ;"))
        if (gm_c_is(gm_c_take(parser), "decltype"))
            function->result = first;
    if (function->result)
        return;
    parser->at = first;
    function->declared.type = gm_c_type_name(parser);
}

/* initializers: ":" (name construction ","?)* */
static void skip_initializers(gm_c_parser *parser) {
    while (parser->at->kind != GM_C_END &&
           !(gm_c_is(parser->at, "{") && gm_c_among(parser->at[-1].text, ") }"))) {
        const gm_c_token *token = gm_c_take(parser);
        if (gm_c_among(token->text, "( {"))
            parser->at = gm_c_skip_brackets(parser, token);
    }
}

/* tail: parameters? ("const" | "noexcept" | ...)* result? attribute* initializers? (block | ";") */
void gm_c_signature_tail(gm_c_parser *parser, gm_c_function *function) {
    if (gm_c_is(parser->at, "("))
        parameters(parser, function);
    while (gm_c_among(parser->at->text, "const volatile noexcept constexpr __device__ __host__")) {
        const gm_c_token *word = gm_c_take(parser);
        if (function->object)
            function->object = gm_c_qualify(parser->task, function->object, gm_c_qualifier(word));
        if (gm_c_is(parser->at, "("))
            parser->at = gm_c_skip_brackets(parser, parser->at);
    }
    if (gm_c_accept(parser, "->"))
        trailing_result(parser, function);
    gm_c_attributes(parser, &function->declared);
    if (gm_c_is(parser->at, ":")) {
        function->initializers = parser->at;
        skip_initializers(parser);
    }
    if (parser->at->kind == GM_C_WORD || gm_c_among(parser->at->text, "& &&"))
        gm_c_refuse(
            parser, parser->at->place,
            gm_format(parser->task, "'%.80s' after a function's parameters", parser->at->text));
    function->body = gm_c_accept(parser, ";") ? NULL : gm_c_expect(parser, "{");
}

/* The scope of the class or namespace, outside those of any templates. */
static gm_c_scope *home_of(gm_c_scope *scope) {
    while (scope->kind == GM_C_IN_TEMPLATE)
        scope = scope->outer;
    return scope;
}

/* function: (specifiers pointers name | constructor-name | "operator" type-name) tail */
static gm_c_function signature(gm_c_parser *parser, const gm_c_item *item, gm_c_scope *scope) {
    gm_c_function function = {.declared = {gm_c_scalar(GM_VOID)},
                              .item = item,
                              .scope = scope,
                              .object =
                                  item->is_static || item->is_friend ? NULL : home_of(scope)->type,
                              .is_library = item->id->is_builtin};
    if (strcmp(item->name, GM_C_CONSTRUCTOR) != 0) {
        bool converts = strcmp(item->name, GM_C_CONVERSION) == 0;
        while (converts && !gm_c_is(gm_c_take(parser), "operator"))
            continue;
        function.declared = gm_c_specifiers(parser);
        function.declared.type = gm_c_pointers(parser, function.declared.type);
        gm_c_attributes(parser, &function.declared);
        if (parser->at != (converts ? item->parameters : item->id))
            gm_c_expected(parser, "the function's name");
    }
    parser->at = item->parameters;
    gm_c_signature_tail(parser, &function);
    return function;
}

const gm_c_function *gm_c_signature(gm_c_reader *reader, gm_c_entity entity) {
    bool has_failed = false;
    gm_c_bookmark bookmark = gm_c_visit(reader, entity.item->first, entity.scope);
    if (entity.item->head)
        reader->substitution_failed = &has_failed;
    gm_c_function function = signature(&reader->parser, entity.item, entity.scope);
    gm_c_resume(reader, &bookmark);
    return has_failed ? NULL : gm_copy(reader->task, &function, 1, sizeof function);
}

gm_c_function gm_c_function_at(gm_c_reader *reader, const gm_c_token *first, gm_c_scope *scope) {
    gm_c_item *item = GM_NEW(reader->task, gm_c_item, 1);
    const gm_c_token *open = first;
    while (!gm_c_is(open, "("))
        open++;
    *item = (gm_c_item){.first = first, .id = open - 1, .parameters = open, .name = open[-1].text};
    gm_c_function function = *gm_c_signature(reader, (gm_c_entity){item, scope});
    function.is_library = true;
    return function;
}

const gm_c_function *gm_c_instance(gm_c_reader *reader, gm_c_entity entity,
                                   gm_c_arguments arguments) {
    const gm_c_item *item = entity.item;
    if (item->head)
        entity.scope = gm_c_bind_template(reader, item->head, entity.scope, arguments);
    if (!entity.scope)
        return NULL;
    const char *key =
        gm_format(reader->task, "%p %s", (const void *)item,
                  item->head ? gm_c_arguments_key(reader, entity.scope->arguments) : "");
    const gm_c_function *function = gm_names_find(&reader->instances, key, strlen(key));
    if (!function && (function = gm_c_signature(reader, entity)))
        gm_names_set(reader->task, &reader->instances, key, strlen(key),
                     gm_copy(reader->task, function, 1, sizeof *function));
    return function;
}

bool gm_c_same_parameters(const gm_c_function *a, const gm_c_function *b) {
    if (a->parameters.count != b->parameters.count ||
        (a->object && b->object && a->object->qualifiers != b->object->qualifiers))
        return false;
    for (size_t i = 0; i < a->parameters.count; i++)
        if (!gm_c_identical_types(a->parameters.items[i].declared.type,
                                  b->parameters.items[i].declared.type))
            return false;
    return strcmp(a->item->name, GM_C_CONVERSION) != 0 ||
           gm_c_identical_types(a->declared.type, b->declared.type);
}

gm_c_arguments gm_c_with_defaults(gm_c_reader *reader, gm_c_entity entity, gm_c_arguments given) {
    const gm_c_scope *scope = gm_c_bind_template(reader, entity.item->head, entity.scope, given);
    const gm_c_symbol *all = gm_c_find_in(reader, entity.scope, entity.item->name);
    for (size_t i = 0; !scope && all && i < all->functions.count; i++) {
        const gm_c_item *other = all->functions.items[i].item;
        if (other->head && !other->has_body)
            scope = gm_c_bind_template(reader, other->head, entity.scope, given);
    }
    return scope ? scope->arguments : (gm_c_arguments){0};
}

/* Whether `template <> f<...>(...)` is this instance: its arguments are found as a call's are. */
static bool specialises(gm_c_reader *reader, const gm_c_function *special,
                        const gm_c_function *instance) {
    gm_c_arguments given = {0};
    if (special->item->pattern) {
        gm_c_bookmark bookmark = gm_c_visit(reader, special->item->pattern, special->scope);
        given = *gm_c_template_arguments(&reader->parser);
        gm_c_resume(reader, &bookmark);
    }
    size_t count = special->parameters.count;
    gm_c_value *values = GM_NEW(reader->task, gm_c_value, count + 1);
    for (size_t i = 0; i < count; i++) {
        const gm_c_type *type = special->parameters.items[i].declared.type;
        values[i] = (gm_c_value){type->kind == GM_C_REFERENCE ? type->target : type, GM_C_MEMORY};
    }
    gm_c_deduced deduced = gm_c_deduce_call(reader, instance->item, given, values, count);
    gm_c_arguments whole = gm_c_with_defaults(
        reader, (gm_c_entity){instance->item, instance->scope->outer}, deduced.arguments);
    if (!whole.count)
        gm_c_refuse(&reader->parser, special->item->place, "this specialisation");
    return strcmp(gm_c_arguments_key(reader, whole),
                  gm_c_arguments_key(reader, instance->scope->arguments)) == 0;
}

static bool is_empty_head(const gm_c_token *head) {
    return head && gm_c_is(head + 1, ">");
}

/* `item` read as the definition of `declaration`, or NULL where it is another function's. */
static const gm_c_function *as_definition(gm_c_reader *reader, const gm_c_function *declaration,
                                          const gm_c_item *item) {
    gm_c_scope *scope = home_of(declaration->scope);
    const gm_c_token *head = item->head;
    if (item->owner && gm_c_is(item->owner + 1, "<")) {
        const gm_c_symbol *owner = gm_c_find_in(reader, scope, item->owner->text);
        if (!head || !owner || !owner->templates.count)
            return NULL;
        bool has_two_heads = item->owner_head || (declaration->item->head && is_empty_head(head));
        gm_c_pattern pattern = {item->owner_head ? item->owner_head : head, item->owner + 1, scope,
                                owner->templates};
        scope = gm_c_match_pattern(reader, pattern, gm_c_class_of(scope->type)->arguments,
                                   &(uint64_t){0});
        head = has_two_heads ? head : NULL;
    }
    if (!scope || !head != !declaration->item->head)
        return NULL;
    if (head && !is_empty_head(head))
        scope = gm_c_bind_template(reader, head, scope, declaration->scope->arguments);
    const gm_c_function *other = scope ? gm_c_signature(reader, (gm_c_entity){item, scope}) : NULL;
    if (!other || !gm_c_same_parameters(other, declaration))
        return NULL;
    return !is_empty_head(head) || specialises(reader, other, declaration) ? other : NULL;
}

static void add_declarers(gm_task *task, gm_c_items *all, const gm_c_scope *scope,
                          const char *name) {
    const gm_c_items *items =
        scope->outline ? gm_names_find(&scope->outline->declarers, name, strlen(name)) : NULL;
    for (size_t i = 0; items && i < items->count; i++)
        GM_PUSH(task, *all, items->items[i]);
}

/* The declarations of its name beside it, and those that are written `Owner::name` further out. */
static gm_c_items other_declarations(gm_c_reader *reader, const gm_c_function *function) {
    const gm_c_scope *home = home_of(function->scope);
    const char *name = function->item->name;
    gm_c_items all = {0};
    add_declarers(reader->task, &all, home, name);
    if (!home->outline || !home->outline->name)
        return all;
    if (!function->item->is_friend)
        name = gm_format(reader->task, "%s::%s", home->outline->name, name);
    gm_c_items outside = gm_c_declared_outside(reader, home, name);
    GM_EACH (const gm_c_item *const, each, outside)
        GM_PUSH(reader->task, all, *each);
    return all;
}

static const gm_c_function *find_definition(gm_c_reader *reader, const gm_c_function *declaration) {
    const gm_c_function *found = declaration;
    gm_c_items others = other_declarations(reader, declaration);
    gm_c_spend(&reader->parser, reader->builder.place, others.count);
    GM_EACH (const gm_c_item *const, each, others) {
        const gm_c_item *item = *each;
        bool is_special = is_empty_head(item->head) || is_empty_head(item->owner_head);
        if (!item->is_function || (!is_special && (!item->has_body || declaration->body)))
            continue;
        const gm_c_function *other = as_definition(reader, declaration, item);
        if (other && is_special && other->body)
            return other;
        if (other && !is_special && found != declaration)
            GM_C_REFUSE(reader, "the choice between the definitions of '%.80s'", item->name);
        found = other ? other : found;
    }
    return found;
}

gm_c_function gm_c_definition(gm_c_reader *reader, const gm_c_function *declaration) {
    const char *key = gm_format(reader->task, "body %p %p", (const void *)declaration->item,
                                (void *)declaration->scope);
    gm_c_function *kept = gm_names_find(&reader->instances, key, strlen(key));
    if (kept)
        return *kept;
    gm_c_function function = *find_definition(reader, declaration);
    size_t count = function.parameters.count;
    if (count)
        function.parameters.items =
            gm_copy(reader->task, function.parameters.items, count, sizeof(gm_c_parameter));
    for (size_t i = 0; i < count; i++)
        function.parameters.items[i].fallback = declaration->parameters.items[i].fallback;
    function.object = declaration->object;
    gm_names_set(reader->task, &reader->instances, key, strlen(key),
                 gm_copy(reader->task, &function, 1, sizeof function));
    return function;
}
