/* The value of a #if. Every number has 64 bits and wraps; an operation is unsigned where an operand
 * is. An operand that C does not evaluate is still walked, since it may decide the sign. */
#include "src/front/cudac/directives.h"
#include "src/front/cudac/parser.h"

typedef struct number {
    uint64_t bits;
    bool is_unsigned;
} number;

static number evaluate(gm_c_parser *parser, const gm_c_node *node, bool is_needed);

_Noreturn static void fail(const gm_c_parser *parser, const gm_c_node *node, const char *problem) {
    gm_fail(parser->task, node->token->place, "'%s' %s",
            gm_c_written(parser->task, node->first, node->last), problem);
}

static number literal(const gm_c_parser *parser, const gm_c_node *node) {
    gm_c_literal value = gm_c_read_literal(parser->task, node->token);
    if (gm_types[value.type].is_float)
        fail(parser, node, "is not a whole number");
    bool has_suffix = node->token->kind == GM_C_NUMBER && strpbrk(node->token->text, "uU");
    return (number){.bits = value.integer, .is_unsigned = has_suffix || value.type == GM_U64};
}

static number prefix(const gm_c_parser *parser, const gm_c_node *node, number a) {
    if (!gm_c_among(node->token->text, "+ - ! ~"))
        fail(parser, node, "is not a constant");
    char sign = *node->token->text;
    if (sign == '!')
        return (number){.bits = !a.bits};
    a.bits = sign == '+' ? a.bits : sign == '-' ? -a.bits : ~a.bits;
    return a;
}

static bool compare(const char *sign, number a, number b) {
    uint64_t bias = a.is_unsigned || b.is_unsigned ? 0 : 1ULL << 63;
    if (a.bits == b.bits)
        return gm_c_among(sign, "<= >= ==");
    return gm_c_among(sign, a.bits + bias < b.bits + bias ? "< <= !=" : "> >= !=");
}

static number shift(char sign, number a, uint64_t count) {
    if (sign == '<')
        a.bits <<= count;
    else
        a.bits = a.is_unsigned ? a.bits >> count : (uint64_t)((int64_t)a.bits >> count);
    return a;
}

static uint64_t quotient(uint64_t a, uint64_t b, bool is_unsigned) {
    if (is_unsigned)
        return a / b;
    return (int64_t)b == -1 ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

static uint64_t arithmetic(char sign, uint64_t a, uint64_t b, bool is_unsigned) {
    switch (sign) {
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    case '&': return a & b;
    case '|': return a | b;
    case '^': return a ^ b;
    case '/': return b ? quotient(a, b, is_unsigned) : 0;
    default: return b ? a - b * quotient(a, b, is_unsigned) : 0;
    }
}

/* With its left operand's value. */
static number operate(gm_c_parser *parser, const gm_c_node *node, number a, bool is_needed) {
    const char *sign = node->token->text;
    if (gm_c_is_logical(node)) {
        bool is_decided = (a.bits != 0) == (*sign == '|');
        number b = evaluate(parser, node->b, is_needed && !is_decided);
        return (number){.bits = is_decided ? *sign == '|' : b.bits != 0};
    }
    number b = evaluate(parser, node->b, is_needed);
    if (gm_c_among(sign, "< <= > >= == !="))
        return (number){.bits = compare(sign, a, b)};
    if (gm_c_among(sign, "<< >>")) {
        if (is_needed && b.bits > 63)
            fail(parser, node, "shifts by less than 0 or more than 63 bits");
        return shift(*sign, a, b.bits % 64);
    }
    if (is_needed && !b.bits && gm_c_among(sign, "/ %"))
        fail(parser, node, "divides by zero");
    a.is_unsigned |= b.is_unsigned;
    a.bits = arithmetic(*sign, a.bits, b.bits, a.is_unsigned);
    return a;
}

static bool is_binary(const gm_c_node *node) {
    return node->kind == GM_C_BINARY;
}

static number binary(gm_c_parser *parser, const gm_c_node *node, bool is_needed) {
    gm_c_chain chain = gm_c_left_chain(parser, node, is_binary);
    number value = evaluate(parser, chain.items[chain.count - 1]->a, is_needed);
    for (size_t i = chain.count; i--;)
        value = operate(parser, chain.items[i], value, is_needed);
    return value;
}

static number conditional(gm_c_parser *parser, const gm_c_node *node, bool is_needed) {
    bool holds = evaluate(parser, node->a, is_needed).bits;
    number b = evaluate(parser, node->b, is_needed && holds);
    number c = evaluate(parser, node->c, is_needed && !holds);
    return (number){.bits = holds ? b.bits : c.bits, .is_unsigned = b.is_unsigned || c.is_unsigned};
}

static number by_kind(gm_c_parser *parser, const gm_c_node *node, bool is_needed) {
    switch (node->kind) {
    case GM_C_LITERAL: return literal(parser, node);
    case GM_C_PREFIX: return prefix(parser, node, evaluate(parser, node->a, is_needed));
    case GM_C_BINARY: return binary(parser, node, is_needed);
    case GM_C_CONDITIONAL: return conditional(parser, node, is_needed);
    default: fail(parser, node, "is not a constant");
    }
}

static number evaluate(gm_c_parser *parser, const gm_c_node *node, bool is_needed) {
    gm_c_enter(parser, node->token->place);
    number value = by_kind(parser, node, is_needed);
    gm_c_leave(parser);
    return value;
}

bool gm_c_condition_holds(gm_task *task, const gm_c_token *tokens) {
    gm_c_parser parser = {.task = task, .at = tokens};
    const gm_c_node *node = gm_c_conditional(&parser);
    gm_c_expect_end(&parser);
    return evaluate(&parser, node, true).bits;
}
