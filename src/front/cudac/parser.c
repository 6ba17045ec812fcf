#include "src/front/cudac/parser.h"

enum { MAX_STEPS = 3000000 };

const gm_c_token *gm_c_take(gm_c_parser *parser) {
    gm_c_spend(parser, parser->at->place, 1);
    return parser->at->kind == GM_C_END ? parser->at : parser->at++;
}

bool gm_c_accept(gm_c_parser *parser, const char *text) {
    bool found = gm_c_is(parser->at, text);
    if (found)
        gm_c_take(parser);
    return found;
}

_Noreturn static void fail_on_stray(gm_task *task, const gm_c_token *token) {
    unsigned char byte = (unsigned char)token->text[0];
    if (byte == '"' || byte == '\'')
        gm_fail(task, token->place, "this quote is never closed");
    if (byte > ' ' && byte < 0x7f)
        gm_fail(task, token->place, "'%c' means nothing in C", byte);
    gm_fail_hint(task, token->place,
                 "retype it: text pasted from a page often has a special dash, quote or space",
                 "this character, which starts with byte 0x%02x, means nothing in C", byte);
}

void gm_c_expected(gm_c_parser *parser, const char *what) {
    const gm_c_token *found = parser->at;
    if (found->kind == GM_C_STRAY)
        fail_on_stray(parser->task, found);
    if (found->kind == GM_C_END)
        gm_fail(parser->task, found->place, "expected %s, but the text ends here", what);
    gm_fail_hint(parser->task, found->place, gm_c_syntax_hint(parser), "expected %s before '%.80s'",
                 what, found->text);
}

const gm_c_token *gm_c_expect(gm_c_parser *parser, const char *text) {
    if (gm_c_is(parser->at, text))
        return parser->at++;
    if (*text == ';' && parser->at->starts_line && parser->at->kind != GM_C_STRAY) {
        const gm_c_token *last = parser->at - 1;
        gm_place after = last->place;
        after.column += after.column ? (uint32_t)(last->end - last->begin) : 0;
        gm_fail(parser->task, after, "expected ';' after '%.80s'", last->text);
    }
    gm_c_expected(parser, gm_format(parser->task, "'%s'", text));
}

const gm_c_token *gm_c_expect_word(gm_c_parser *parser) {
    if (parser->at->kind != GM_C_WORD)
        gm_c_expected(parser, "a name");
    return parser->at++;
}

void gm_c_expect_end(gm_c_parser *parser) {
    if (parser->at->kind != GM_C_END)
        gm_c_expected(parser, "an operator or the end of the expression");
}

void gm_c_spend(gm_c_parser *parser, gm_place place, uint64_t steps) {
    parser->steps += steps;
    if (parser->steps > MAX_STEPS)
        gm_fail_hint(parser->task, place, "analyse a smaller part of it",
                     "the code is too large once its calls are inlined: over %d steps to read",
                     MAX_STEPS);
}

void gm_c_enter(gm_c_parser *parser, gm_place place) {
    gm_c_spend(parser, place, 1);
    if (++parser->depth > GM_C_MAX_NESTING)
        gm_fail_hint(parser->task, place, "split it into simpler parts",
                     "operators, blocks and calls are nested more than %d deep here",
                     GM_C_MAX_NESTING);
}

void gm_c_leave(gm_c_parser *parser) {
    parser->depth--;
}

gm_c_chain gm_c_left_chain(gm_c_parser *parser, const gm_c_node *node,
                           bool (*is_link)(const gm_c_node *)) {
    gm_c_chain chain = {0};
    for (; is_link(node); node = node->a) {
        gm_c_spend(parser, node->token->place, chain.count > 0);
        GM_PUSH(parser->task, chain, node);
    }
    return chain;
}

const gm_c_token *gm_c_skip_brackets(gm_c_parser *parser, const gm_c_token *open) {
    const gm_c_token *end = gm_c_after_brackets(parser->task, open);
    gm_c_spend(parser, open->place, (uint64_t)(end - open) / 8);
    return end;
}
