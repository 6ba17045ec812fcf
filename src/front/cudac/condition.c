/* What stands in the brackets of an if, a switch or a while. */
#include "src/front/cudac/statement.h"

const gm_c_token *gm_c_next_outside_brackets(gm_c_parser *parser, const char *words) {
    const gm_c_token *at = parser->at;
    while (at->kind != GM_C_END && !(at->kind == GM_C_PUNCTUATOR && gm_c_among(at->text, words)))
        at = gm_c_among(at->text, "( [ {") ? gm_c_skip_brackets(parser, at) : at + 1;
    gm_c_spend(parser, parser->at->place, (uint64_t)(at - parser->at) / 8);
    return at;
}

gm_c_declared gm_c_named_declarator(gm_c_parser *parser) {
    gm_c_declared declared = gm_c_declarator(parser, gm_c_specifiers(parser));
    if (!declared.name)
        gm_c_expected(parser, "a name");
    return declared;
}

bool gm_c_condition_declares(gm_c_parser *parser) {
    return gm_c_is(gm_c_next_outside_brackets(parser, "= )"), "=") && gm_c_starts_type(parser);
}

/* condition: (expression | specifiers declarator "=" initializer) ")" */
const gm_c_node *gm_c_condition(gm_c_reader *reader) {
    gm_c_parser *parser = &reader->parser;
    if (!gm_c_condition_declares(parser)) {
        const gm_c_node *node = gm_c_expression(parser);
        gm_c_expect(parser, ")");
        return node;
    }
    gm_c_open_scope(reader);
    gm_c_declared declared = gm_c_named_declarator(parser);
    gm_c_expect(parser, "=");
    gm_c_declare_local(reader, declared,
                       gm_c_lower_for(reader, gm_c_initializer(parser), declared.type));
    const gm_c_token *after = gm_c_expect(parser, ")") + 1;
    gm_c_token name[] = {*declared.name, gm_c_made_token(declared.name, GM_C_END, "")};
    parser->at = gm_copy(reader->task, name, GM_COUNT(name), sizeof *name);
    const gm_c_node *node = gm_c_expression(parser);
    parser->at = after;
    return node;
}

/* condition-with-statement: simple-statement? condition */
const gm_c_node *gm_c_condition_with_statement(gm_c_reader *reader) {
    const gm_c_token *semicolon = gm_c_next_outside_brackets(&reader->parser, "; )");
    if (gm_c_is(semicolon, ";")) {
        gm_c_open_scope(reader);
        gm_c_simple_statement(reader);
    }
    return gm_c_condition(reader);
}
