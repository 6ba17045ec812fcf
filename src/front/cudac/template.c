/* Templates. An instance is the template's own tokens, parsed in a scope that binds its parameters.
 * Each class and constant is made once, and is kept by a key of its arguments. */
#include "src/front/cudac/reader.h"

/* What is left for an instance's own code, once templates have used the rest. */
enum { SPARE_NESTING = 40 };

static gm_c_template_parameter parameter_between(const gm_c_token *first, const gm_c_token *end) {
    gm_c_template_parameter parameter = {.first = first};
    const gm_c_token *last = first;
    while (last + 1 < end && !gm_c_is(last + 1, "="))
        last++;
    parameter.fallback = last + 1 < end ? last + 2 : NULL;
    parameter.is_type = gm_c_is(first, "template") ||
                        (gm_c_among(first->text, "class typename") && last - first < 2);
    if (last > first && last->kind == GM_C_WORD && !gm_c_is(last - 1, "::") &&
        !gm_c_among(last->text, "bool char short int long unsigned class typename"))
        parameter.name = last;
    for (const gm_c_token *at = first; !parameter.name && at + 2 < last; at++)
        if (gm_c_is(at, "(") && gm_c_is(at + 1, "*") && at[2].kind == GM_C_WORD)
            parameter.name = at + 2;
    return parameter;
}

gm_c_template_parameters gm_c_read_head(gm_c_reader *reader, const gm_c_token *head) {
    gm_c_template_parameters parameters = {0};
    for (const gm_c_token *at = head; gm_c_among(at->text, "< ,") && !gm_c_is(at + 1, ">");) {
        const gm_c_token *first = at + 1;
        at = gm_c_argument_end(reader->task, first);
        if (!at)
            gm_c_refuse(&reader->parser, head->place, "this list of a template's parameters");
        gm_c_spend(&reader->parser, reader->builder.place, (uint64_t)(at - first));
        for (const gm_c_token *token = first; token < at; token++)
            if (gm_c_is(token, "..."))
                gm_c_refuse(&reader->parser, token->place, "a variadic template");
        GM_PUSH(reader->task, parameters, parameter_between(first, at));
    }
    return parameters;
}

/* Gives a constant the type that the parameter declares, unless that would change its value. */
static bool fit(gm_c_reader *reader, const gm_c_template_parameter *parameter,
                gm_c_symbol *argument) {
    if (parameter->is_type != (argument->is_type || argument->templates.count))
        return false;
    if (!gm_c_is_value(argument))
        return true;
    reader->parser.at = parameter->first;
    const gm_c_type *type = gm_c_pointers(&reader->parser, gm_c_specifiers(&reader->parser).type);
    gm_c_value given = argument->value;
    if (reader->substitution_failed && *reader->substitution_failed)
        return false;
    type = gm_c_deduce(reader, type, given.type);
    argument->value = gm_c_convert(reader, given, type);
    argument->value.type = gm_c_qualify(reader->task, type, GM_C_CONST);
    return gm_c_convert(reader, argument->value, given.type).bits == given.bits;
}

static bool bind_parameter(gm_c_reader *reader, const gm_c_template_parameter *parameter,
                           gm_c_symbol argument) {
    if (!argument.value.type && !argument.functions.count && !argument.templates.count) {
        if (!parameter->fallback)
            return false;
        reader->parser.at = parameter->fallback;
        argument = gm_c_template_argument(reader);
        reader->parser.half_closed = NULL;
    }
    if (!fit(reader, parameter, &argument))
        return false;
    if (parameter->name)
        gm_c_bind(reader, parameter->name->text, argument);
    GM_PUSH(reader->task, reader->scope->arguments, argument);
    return true;
}

gm_c_scope *gm_c_bind_template(gm_c_reader *reader, const gm_c_token *head, gm_c_scope *outer,
                               gm_c_arguments given) {
    gm_c_template_parameters parameters = gm_c_read_head(reader, head);
    gm_c_scope *scope = gm_c_new_scope(reader, GM_C_IN_TEMPLATE, outer);
    gm_c_bookmark bookmark = gm_c_visit(reader, head, scope);
    bool has_failed = given.count > parameters.count;
    reader->substitution_failed = &has_failed;
    for (size_t i = 0; i < parameters.count && !has_failed; i++)
        if (!bind_parameter(reader, &parameters.items[i],
                            i < given.count ? given.items[i] : (gm_c_symbol){0}))
            has_failed = true;
    gm_c_resume(reader, &bookmark);
    return has_failed ? NULL : scope;
}

static void write_type_key(gm_text *text, const gm_c_type *type) {
    for (; type; type = type->target) {
        gm_print(text, "%d.%d.%u.%d.%llu ", type->kind, type->scalar, type->qualifiers,
                 type->is_rvalue, (unsigned long long)type->length);
        if (type->variety)
            gm_print(text, "%p", (const void *)type->variety);
        else if (type->record && type->record->is_builtin)
            gm_print(text, "%s", type->record->name);
        else if (type->record)
            gm_print(text, "%p", (void *)type->record);
    }
}

static const gm_c_item *item_named(const gm_c_symbol *symbol) {
    return (symbol->functions.count ? symbol->functions : symbol->templates).items->item;
}

const char *gm_c_arguments_key(gm_c_reader *reader, gm_c_arguments arguments) {
    gm_text text = {reader->task};
    GM_EACH (const gm_c_symbol, each, arguments) {
        write_type_key(&text, each->value.type);
        if (gm_c_is_value(each))
            gm_print(&text, "=%u", each->value.bits);
        else if (!each->is_type)
            gm_print(&text, "%p", (const void *)item_named(each));
        gm_print(&text, ",");
    }
    gm_c_spend(&reader->parser, reader->builder.place, text.length / 8);
    return gm_text_string(&text);
}

static const char *argument_text(gm_c_reader *reader, const gm_c_symbol *argument) {
    const gm_c_type *type = argument->value.type;
    if (!type)
        return argument->functions.count ? item_named(argument)->name : "a template";
    if (argument->is_type)
        return gm_format(reader->task, "%s%.200s",
                         type->qualifiers & GM_C_CONST && !type->target ? "const " : "",
                         gm_c_type_text(reader->task, type));
    uint64_t bits = *gm_c_known(reader, argument->value.bits);
    if (type->scalar == GM_PRED)
        return bits ? "true" : "false";
    if (gm_types[type->scalar].is_signed)
        return gm_format(reader->task, "%lld", (long long)gm_extend(bits, type->scalar));
    return gm_format(reader->task, "%llu", (unsigned long long)bits);
}

const char *gm_c_arguments_text(gm_c_reader *reader, gm_c_arguments arguments) {
    gm_text text = {reader->task};
    GM_EACH (const gm_c_symbol, each, arguments)
        gm_print(&text, "%s%s", text.length ? ", " : "", argument_text(reader, each));
    gm_c_spend(&reader->parser, reader->builder.place, text.length / 8);
    return gm_format(reader->task, "<%s>", gm_text_string(&text));
}

/* The declaration whose parameters take these arguments; only one has the defaults. */
static gm_c_entity primary_of(gm_c_reader *reader, gm_c_entities templates, gm_c_arguments given) {
    GM_EACH (const gm_c_entity, each, templates) {
        gm_c_scope *scope = each->item->pattern
                                ? NULL
                                : gm_c_bind_template(reader, each->item->head, each->scope, given);
        if (scope)
            return (gm_c_entity){each->item, scope};
    }
    return (gm_c_entity){0};
}

gm_c_scope *gm_c_match_pattern(gm_c_reader *reader, gm_c_pattern pattern, gm_c_arguments arguments,
                               uint64_t *generality) {
    gm_c_deduced deduced = gm_c_deduce_pattern(reader, pattern.head, pattern.open, arguments);
    gm_c_scope *scope = gm_c_bind_template(reader, pattern.head, pattern.scope, deduced.arguments);
    if (!scope || deduced.has_conflict)
        return NULL;
    bool has_failed = false;
    gm_c_bookmark bookmark = gm_c_visit(reader, pattern.open, scope);
    reader->substitution_failed = &has_failed;
    gm_c_arguments written = *gm_c_template_arguments(&reader->parser);
    gm_c_resume(reader, &bookmark);
    gm_c_scope *whole = has_failed ? NULL : primary_of(reader, pattern.templates, written).scope;
    *generality = deduced.generality;
    return whole && strcmp(gm_c_arguments_key(reader, whole->arguments),
                           gm_c_arguments_key(reader, arguments)) == 0
               ? scope
               : NULL;
}

/* The most specialised definition that matches, with its parameters bound; or none. */
static gm_c_entity definition_for(gm_c_reader *reader, const char *name, gm_c_entities templates,
                                  gm_c_arguments arguments) {
    gm_c_entity best = {0};
    uint64_t least = UINT64_MAX;
    bool is_tied = false;
    GM_EACH (const gm_c_entity, each, templates) {
        const gm_c_item *item = each->item;
        if (item->is_class && !item->has_body)
            continue;
        uint64_t generality = UINT64_MAX - 1;
        gm_c_pattern pattern = {item->head, item->pattern, each->scope, templates};
        gm_c_scope *scope = item->pattern
                                ? gm_c_match_pattern(reader, pattern, arguments, &generality)
                                : gm_c_bind_template(reader, item->head, each->scope, arguments);
        if (!scope || generality > least)
            continue;
        is_tied = generality == least;
        least = generality;
        best = (gm_c_entity){item, scope};
    }
    if (is_tied)
        GM_C_REFUSE(reader, "the choice between the specialisations of '%.80s'", name);
    return best;
}

static const gm_c_symbol *declared_by(gm_c_reader *reader, const char *name, gm_c_entity entity) {
    if (!entity.item)
        GM_C_REFUSE(reader, "the template '%.80s'", name);
    gm_c_bookmark bookmark = gm_c_visit(reader, entity.item->first, entity.scope);
    if (entity.item->is_alias)
        reader->substitution_failed = bookmark.substitution_failed;
    gm_c_declaration(reader);
    gm_c_resume(reader, &bookmark);
    const gm_c_symbol *symbol = gm_names_find(&entity.scope->symbols, name, strlen(name));
    if (!symbol)
        GM_C_REFUSE(reader, "the template '%.80s'", name);
    return symbol;
}

static const gm_c_symbol *new_class(gm_c_reader *reader, const char *key, const char *name,
                                    gm_c_entities templates, gm_c_arguments arguments) {
    gm_c_entity definition = definition_for(reader, name, templates, arguments);
    const char *text =
        gm_format(reader->task, "%s%s", name, gm_c_arguments_text(reader, arguments));
    gm_c_symbol *symbol = GM_NEW(reader->task, gm_c_symbol, 1);
    *symbol = (gm_c_symbol){{gm_c_new_class(reader, text)}, .is_type = true};
    gm_c_class *class = gm_c_class_of(symbol->value.type);
    class->template_name = name;
    class->arguments = arguments;
    gm_names_set(reader->task, &reader->instances, key, strlen(key), symbol);
    /* Inside the class, its name alone is this instance. */
    gm_c_bind_in(reader, class->scope, name,
                 (gm_c_symbol){symbol->value, .is_type = true, .templates = templates});
    if (definition.item) {
        gm_c_bookmark bookmark = gm_c_visit(reader, definition.item->first, definition.scope);
        gm_c_define_instance(reader, symbol->value.type);
        gm_c_resume(reader, &bookmark);
    }
    return symbol;
}

void gm_c_check_template_depth(gm_c_reader *reader, const char *name) {
    if (reader->parser.depth > GM_C_MAX_NESTING - SPARE_NESTING)
        GM_C_REFUSE(reader, "so deep a recursion of the template '%.80s'", name);
}

const gm_c_symbol *gm_c_instantiate(gm_c_reader *reader, const char *name, gm_c_entities templates,
                                    gm_c_arguments given) {
    gm_c_check_template_depth(reader, name);
    gm_c_entity primary = primary_of(reader, templates, given);
    if (!primary.item)
        GM_C_REFUSE(reader, "'%.80s%.200s', whose arguments do not seem to fit the template,", name,
                    gm_c_arguments_text(reader, given));
    gm_c_arguments arguments = primary.scope->arguments;
    if (primary.item->is_alias)
        return declared_by(reader, name, primary);
    const char *key = gm_format(reader->task, "%p %s", (const void *)templates.items->item,
                                gm_c_arguments_key(reader, arguments));
    const gm_c_symbol *symbol = gm_names_find(&reader->instances, key, strlen(key));
    if (symbol)
        return symbol;
    if (primary.item->is_class)
        return new_class(reader, key, name, templates, arguments);
    symbol = declared_by(reader, name, definition_for(reader, name, templates, arguments));
    gm_names_set(reader->task, &reader->instances, key, strlen(key),
                 gm_copy(reader->task, symbol, 1, sizeof *symbol));
    return symbol;
}
