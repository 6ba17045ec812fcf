/* Qualified names, which are looked up piece by piece as they are parsed. */
#include "src/front/cudac/reader.h"

const char *gm_c_plain_name(const char *name) {
    static const char *const prefixes[] = {"::", "cuda::std::", "std::"};
    for (size_t i = 0; i < GM_COUNT(prefixes); i++)
        if (gm_starts_with(name, prefixes[i]))
            name += strlen(prefixes[i]);
    return name;
}

static bool ends_argument(const gm_c_token *token) {
    return gm_c_among(token->text, ", > >>");
}

/* Takes the name of a function or a template where that is the whole argument. */
static const gm_c_symbol *named_argument(gm_c_parser *parser) {
    const gm_c_token *start = parser->at, *half_closed = parser->half_closed;
    gm_c_accept(parser, "&");
    gm_c_name name = {0};
    if (parser->at->kind == GM_C_WORD || gm_c_is(parser->at, "::"))
        name = gm_c_qualified_name(parser);
    const gm_c_symbol *symbol = name.symbol;
    if (symbol && !symbol->is_type && !name.arguments && ends_argument(parser->at) &&
        (symbol->functions.count == 1 || symbol->templates.count))
        return symbol;
    parser->at = start;
    parser->half_closed = half_closed;
    return NULL;
}

/* argument: qualified-name | type-name | constant */
gm_c_symbol gm_c_template_argument(gm_c_reader *reader) {
    gm_c_parser *parser = &reader->parser;
    const gm_c_token *start = parser->at, *half_closed = parser->half_closed;
    const gm_c_symbol *named = named_argument(parser);
    if (named)
        return *named;
    if (gm_c_starts_type(parser)) {
        const gm_c_type *type = gm_c_type_name(parser);
        if (!gm_c_among(parser->at->text, "( {"))
            return (gm_c_symbol){{type}, .is_type = true};
        parser->at = start;
        parser->half_closed = half_closed;
    }
    bool was_in_angles = parser->is_in_angles;
    parser->is_in_angles = true;
    const gm_c_node *node = gm_c_conditional(parser);
    parser->is_in_angles = was_in_angles;
    return (gm_c_symbol){gm_c_constant_value(reader, node, "a template's argument")};
}

/* A ">>" closes two lists, and is taken by the second. */
static void close_angles(gm_c_parser *parser) {
    if (!gm_c_is(parser->at, ">>")) {
        gm_c_expect(parser, ">");
    } else if (parser->half_closed == parser->at) {
        parser->half_closed = NULL;
        gm_c_take(parser);
    } else {
        parser->half_closed = parser->at;
    }
}

/* arguments: "<" (argument ("," argument)*)? ">" */
const gm_c_arguments *gm_c_template_arguments(gm_c_parser *parser) {
    gm_c_arguments *arguments = GM_NEW(parser->task, gm_c_arguments, 1);
    parser->depth += GM_C_CALL_NESTING - 1;
    gm_c_enter(parser, gm_c_expect(parser, "<")->place);
    for (bool more = !ends_argument(parser->at); more; more = gm_c_accept(parser, ",")) {
        gm_c_symbol argument = gm_c_template_argument(parser->reader);
        GM_PUSH(parser->task, *arguments, argument);
    }
    close_angles(parser);
    parser->depth -= GM_C_CALL_NESTING;
    return arguments;
}

const gm_c_type *gm_c_type_in_angles(gm_c_parser *parser) {
    gm_c_expect(parser, "<");
    const gm_c_type *type = gm_c_type_name(parser);
    close_angles(parser);
    return type;
}

static bool has_template(const gm_c_symbol *symbol) {
    GM_EACH (const gm_c_entity, function, symbol->functions)
        if (function->item->head)
            return true;
    return false;
}

bool gm_c_names_member_template(gm_c_parser *parser, const gm_c_node *object, const char *name) {
    gm_c_reader *reader = parser->reader;
    if (!reader || !reader->file)
        return false;
    const gm_c_token *close = parser->at;
    while (close->kind != GM_C_END && *close->text != ';' &&
           !(*close->text == '>' && gm_c_is(close + 1, "(")))
        close++;
    gm_c_spend(parser, parser->at->place, (uint64_t)(close - parser->at) / 8);
    const gm_c_token *end =
        *close->text == '>' ? gm_c_after_angles(parser->task, parser->at) : NULL;
    if (!end || !gm_c_is(end, "("))
        return false;
    const gm_c_type *type = gm_c_type_of(reader, object);
    const gm_c_class *class = gm_c_class_of(type->target ? type->target : type);
    const gm_c_symbol *member = class ? gm_c_find_in(reader, class->scope, name) : NULL;
    return member && has_template(member);
}

/* In a template's signature, this only means that the template does not apply. */
static const gm_c_symbol *missing_member(gm_c_reader *reader, const gm_c_type *type,
                                         const char *name) {
    if (!reader->substitution_failed)
        GM_C_REFUSE(reader, "'%.80s::%.80s'", gm_c_type_text(reader->task, type), name);
    *reader->substitution_failed = true;
    return gm_copy(reader->task, &(gm_c_symbol){{gm_c_scalar(GM_S32)}, .is_type = true}, 1,
                   sizeof(gm_c_symbol));
}

static const gm_c_symbol *member_of(gm_c_reader *reader, const gm_c_symbol *owner,
                                    const char *name) {
    if (owner->members)
        return gm_c_find_in(reader, owner->members, name);
    if (!owner->is_type)
        return NULL;
    const gm_c_class *class = gm_c_class_of(owner->value.type);
    const gm_c_symbol *member = class ? gm_c_find_in(reader, class->scope, name) : NULL;
    return member ? member : missing_member(reader, owner->value.type, name);
}

/* piece: "template"? word arguments? */
static void look_up(gm_c_reader *reader, gm_c_name *name, const gm_c_token *word) {
    gm_c_parser *parser = &reader->parser;
    gm_place outer = reader->builder.place;
    if (!word->is_builtin)
        reader->builder.place = word->place;
    if (!name->is_qualified)
        name->symbol = gm_c_find(reader, word->text);
    else if (name->symbol)
        name->symbol = member_of(reader, name->symbol, word->text);
    if (name->symbol && gm_c_is(parser->at, "<")) {
        if (name->symbol->templates.count)
            name->symbol = gm_c_instantiate(reader, word->text, name->symbol->templates,
                                            *gm_c_template_arguments(parser));
        else if (has_template(name->symbol))
            name->arguments = gm_c_template_arguments(parser);
    }
    reader->builder.place = outer;
}

gm_c_name gm_c_qualified_name(gm_c_parser *parser) {
    gm_c_reader *reader = parser->reader;
    gm_c_name name = {.text = "", .is_qualified = gm_c_accept(parser, "::")};
    if (name.is_qualified && reader && reader->file) {
        gm_c_symbol *global = GM_NEW(parser->task, gm_c_symbol, 1);
        global->members = reader->outermost;
        name.symbol = global;
    }
    for (;; name.is_qualified = true) {
        parser->at += name.is_qualified && gm_c_is(parser->at, "template");
        const gm_c_token *word = gm_c_expect_word(parser);
        name.text = name.is_qualified ? gm_format(parser->task, "%s::%s", name.text, word->text)
                                      : word->text;
        gm_c_spend(parser, word->place, 1 + strlen(name.text) / 16);
        if (reader)
            look_up(reader, &name, word);
        if (!gm_c_accept(parser, "::"))
            return name;
    }
}

void gm_c_check_not_template(gm_c_parser *parser, gm_place place, gm_c_name name) {
    gm_c_reader *reader = parser->reader;
    if (!reader || reader->index || name.symbol)
        return;
    gm_place outer = reader->builder.place;
    reader->builder.place = place;
    if (!gm_c_builtin_name(reader, gm_c_plain_name(name.text)).type)
        gm_c_fail_unknown(reader, "name", name.text);
    reader->builder.place = outer;
}
