/* The grammar of expressions, by recursive descent into a tree. Each rule is above its function. */
#include "src/front/cudac/scope.h"

static const gm_c_node *assignment(gm_c_parser *parser);
static const gm_c_node *unary(gm_c_parser *parser);

/* Keeps a node whose last token has just been taken. */
static const gm_c_node *finish(gm_c_parser *parser, gm_c_node node) {
    if (!node.first)
        node.first = node.token;
    node.last = parser->at - 1;
    return gm_copy(parser->task, &node, 1, sizeof node);
}

/* list: (initializer ("," initializer)* ","?)? close */
static const gm_c_node *list(gm_c_parser *parser, gm_c_node node, const char *close) {
    bool was_in_angles = parser->is_in_angles;
    parser->is_in_angles = false;
    gm_c_enter(parser, parser->at->place);
    while (!gm_c_is(parser->at, close)) {
        if (gm_c_is(parser->at, "."))
            gm_c_refuse(parser, parser->at->place, "a designated initialiser");
        const gm_c_node *item = gm_c_initializer(parser);
        GM_PUSH(parser->task, node.items, item);
        if (!gm_c_accept(parser, ","))
            break;
    }
    gm_c_expect(parser, close);
    gm_c_leave(parser);
    parser->is_in_angles = was_in_angles;
    return finish(parser, node);
}

/* construction: "(" list ")" | "{" list "}" */
const gm_c_node *gm_c_construction(gm_c_parser *parser, const gm_c_type *type) {
    bool has_braces = gm_c_is(parser->at, "{");
    gm_c_node node = {GM_C_BRACES, gm_c_expect(parser, has_braces ? "{" : "("), .type = type};
    return list(parser, node, has_braces ? "}" : ")");
}

/* initializer: "{" list "}" | assignment */
const gm_c_node *gm_c_initializer(gm_c_parser *parser) {
    return gm_c_is(parser->at, "{") ? gm_c_construction(parser, NULL) : assignment(parser);
}

/* named-cast: ("static_cast" | "reinterpret_cast" | ...) "<" type-name ">" "(" expression ")" */
static const gm_c_node *named_cast(gm_c_parser *parser) {
    gm_c_node node = {GM_C_CAST, gm_c_take(parser)};
    node.type = gm_c_type_in_angles(parser);
    gm_c_expect(parser, "(");
    node.a = gm_c_expression(parser);
    gm_c_expect(parser, ")");
    return finish(parser, node);
}

/* functional-cast: simple-type construction */
static const gm_c_node *functional_cast(gm_c_parser *parser) {
    const gm_c_token *first = parser->at;
    gm_c_node node = *gm_c_construction(parser, gm_c_simple_type(parser));
    node.first = first;
    return finish(parser, node);
}

/* launch: "<<<" list ">>>" "(" list ")", which is a call with that first list as b */
static const gm_c_node *launch(gm_c_parser *parser, gm_c_node node) {
    parser->at += 2;
    node.b = list(parser, (gm_c_node){GM_C_BRACES, node.token}, ">>");
    gm_c_expect(parser, ">");
    gm_c_expect(parser, "(");
    node.kind = GM_C_CALL;
    return list(parser, node, ")");
}

/* name-or-call: qualified-name (launch | "(" list ")")? */
static const gm_c_node *name_or_call(gm_c_parser *parser) {
    gm_c_node node = {GM_C_NAME, parser->at};
    if (gm_c_among(node.token->text, "new delete throw typeid dynamic_cast operator"))
        gm_c_refuse(parser, node.token->place, gm_format(parser->task, "'%s'", node.token->text));
    gm_c_name name = gm_c_qualified_name(parser);
    node.name = name.text;
    node.symbol = name.symbol;
    node.arguments = name.arguments;
    if (gm_c_is(parser->at, "<<") && gm_c_is(parser->at + 1, "<")) {
        if (!name.symbol || !name.symbol->functions.count)
            gm_c_refuse(parser, node.token->place, "this launch from a kernel");
        return launch(parser, node);
    }
    if (gm_c_is(parser->at, "<"))
        gm_c_check_not_template(parser, node.token->place, name);
    if (!gm_c_accept(parser, "("))
        return finish(parser, node);
    node.kind = GM_C_CALL;
    return list(parser, node, ")");
}

/* bracketed: "(" expression ")" */
static const gm_c_node *bracketed(gm_c_parser *parser) {
    const gm_c_token *open = gm_c_take(parser);
    if (gm_c_is(parser->at, "{"))
        gm_c_refuse(parser, open->place, "a statement expression");
    gm_c_node node = *gm_c_expression(parser);
    gm_c_expect(parser, ")");
    node.first = open;
    return finish(parser, node);
}

/* lambda: "[" anything "]" anything "{" anything "}", which is parsed as it is lowered */
static const gm_c_node *lambda(gm_c_parser *parser) {
    gm_c_node node = {GM_C_LAMBDA, parser->at};
    while (!gm_c_is(parser->at, "{")) {
        if (parser->at->kind == GM_C_END || gm_c_is(parser->at, ";"))
            gm_c_expected(parser, "a lambda's body");
        const gm_c_token *token = gm_c_take(parser);
        if (gm_c_among(token->text, "( ["))
            parser->at = gm_c_skip_brackets(parser, token);
    }
    parser->at = gm_c_skip_brackets(parser, parser->at);
    return finish(parser, node);
}

/* primary: lambda | literal | string+ | bracketed | named-cast | functional-cast | name-or-call */
static const gm_c_node *primary(gm_c_parser *parser) {
    const gm_c_token *token = parser->at;
    if (token->kind == GM_C_NUMBER || token->kind == GM_C_CHARACTER)
        return finish(parser, (gm_c_node){GM_C_LITERAL, gm_c_take(parser)});
    if (token->kind == GM_C_STRING) {
        while (parser->at->kind == GM_C_STRING)
            gm_c_take(parser);
        return finish(parser, (gm_c_node){GM_C_TEXT, token});
    }
    if (gm_c_is(token, "("))
        return bracketed(parser);
    if (gm_c_is(token, "[") && parser->reader)
        return lambda(parser);
    if (token->kind != GM_C_WORD && !gm_c_is(token, "::"))
        gm_c_expected(parser, "a value");
    if (gm_c_among(token->text, "static_cast reinterpret_cast const_cast"))
        return named_cast(parser);
    return gm_c_starts_type(parser) ? functional_cast(parser) : name_or_call(parser);
}

/* destructor: word "(" ")". No class that is read has one of its own, so the call does nothing. */
static const gm_c_node *destructor_call(gm_c_parser *parser, gm_c_node node) {
    gm_c_expect_word(parser);
    gm_c_expect(parser, "(");
    gm_c_expect(parser, ")");
    node.kind = GM_C_CAST;
    node.type = gm_c_scalar(GM_VOID);
    return finish(parser, node);
}

/* member: "~" destructor | "template"? word (arguments? "(" list ")")? */
static const gm_c_node *member(gm_c_parser *parser, gm_c_node node) {
    if (gm_c_accept(parser, "~"))
        return destructor_call(parser, node);
    bool is_template = gm_c_accept(parser, "template");
    node.kind = GM_C_MEMBER;
    node.name = gm_c_expect_word(parser)->text;
    if (strcmp(node.name, "operator") == 0 || gm_c_is(parser->at, "::") ||
        (!parser->reader && (is_template || gm_c_is(parser->at, "("))))
        gm_c_refuse(parser, parser->at[-1].place,
                    gm_format(parser->task, "the member '%.80s'", node.name));
    if (gm_c_is(parser->at, "<") &&
        (is_template || gm_c_names_member_template(parser, node.a, node.name)))
        node.arguments = gm_c_template_arguments(parser);
    if (!gm_c_accept(parser, "("))
        return finish(parser, node);
    node.kind = GM_C_CALL;
    return list(parser, node, ")");
}

/* postfix: primary ("[" expression "]" | "(" list ")" | ("." | "->") member | "++" | "--")* */
static const gm_c_node *postfix(gm_c_parser *parser) {
    const gm_c_node *operand = primary(parser);
    while (
        gm_c_among(parser->at->text, "[ . -> ++ --") ||
        (gm_c_is(parser->at, "(") && gm_c_among(operand->last->text, ") ] }") && parser->reader)) {
        gm_c_node node = {GM_C_POSTFIX, gm_c_take(parser), operand->first, .a = operand};
        if (gm_c_is(node.token, "[")) {
            node.kind = GM_C_SUBSCRIPT;
            node.b = gm_c_expression(parser);
            if (node.b->kind == GM_C_COMMA && !gm_c_is(node.b->first, "("))
                gm_fail_hint(parser->task, node.b->token->place, "write a[i][j], or one flat index",
                             "in C, a[i, j] means a[j] and not two subscripts");
            gm_c_expect(parser, "]");
        } else if (gm_c_among(node.token->text, ". ->")) {
            operand = member(parser, node);
            continue;
        } else if (gm_c_is(node.token, "(")) {
            node.kind = GM_C_CALL;
            node.name = "operator()";
            operand = list(parser, node, ")");
            continue;
        }
        operand = finish(parser, node);
    }
    return operand;
}

/* Takes "(" type-name ")" where that comes next. `(float(x) + 1)` is not one. */
static const gm_c_type *bracketed_type(gm_c_parser *parser) {
    const gm_c_token *start = parser->at;
    if (gm_c_accept(parser, "(") && gm_c_starts_type(parser)) {
        const gm_c_type *type = gm_c_type_name(parser);
        if (!gm_c_among(parser->at->text, "( {")) {
            gm_c_expect(parser, ")");
            return type;
        }
    }
    parser->at = start;
    return NULL;
}

/* unary: prefix-operator unary | ("sizeof" | "alignof") ("(" type-name ")" | unary)
 *      | "(" type-name ")" (unary | "{" list "}") | postfix */
static const gm_c_node *unary_forms(gm_c_parser *parser) {
    gm_c_node node = {GM_C_PREFIX, parser->at};
    if (gm_c_among(node.token->text, "+ - ! ~ * & ++ --")) {
        gm_c_take(parser);
        node.a = unary(parser);
    } else if (gm_c_among(node.token->text, "sizeof alignof __alignof__")) {
        gm_c_take(parser);
        node.kind = GM_C_SIZEOF;
        node.type = bracketed_type(parser);
        node.a = node.type ? NULL : unary(parser);
    } else {
        node.kind = GM_C_CAST;
        node.type = bracketed_type(parser);
        if (!node.type)
            return postfix(parser);
        node.a = gm_c_is(parser->at, "{") ? gm_c_construction(parser, node.type) : unary(parser);
    }
    return finish(parser, node);
}

static const gm_c_node *unary(gm_c_parser *parser) {
    gm_c_enter(parser, parser->at->place);
    const gm_c_node *node = unary_forms(parser);
    gm_c_leave(parser);
    return node;
}

/* From 1 for the loosest; 0 where the token is no binary operator. */
static unsigned precedence(const gm_c_parser *parser) {
    const gm_c_token *token = parser->at;
    if (parser->is_in_angles && gm_c_among(token->text, "> >>"))
        return 0;
    if (gm_c_is(token, ">>") && gm_c_is(token + 1, ">"))
        return 0;
    static const char *const levels[] = {"||",    "&&",        "|",     "^",   "&",
                                         "== !=", "< > <= >=", "<< >>", "+ -", "* / %"};
    for (unsigned i = 0; token->kind == GM_C_PUNCTUATOR && i < GM_COUNT(levels); i++)
        if (gm_c_among(token->text, levels[i]))
            return i + 1;
    return 0;
}

/* binary: unary (binary-operator unary)*, for the operators tighter than `floor` */
static const gm_c_node *binary(gm_c_parser *parser, unsigned floor) {
    const gm_c_node *left = unary(parser);
    for (unsigned level; (level = precedence(parser)) > floor;) {
        gm_c_node node = {GM_C_BINARY, gm_c_take(parser), left->first, .a = left};
        gm_c_enter(parser, node.token->place);
        node.b = binary(parser, level);
        gm_c_leave(parser);
        left = finish(parser, node);
    }
    return left;
}

/* assigned: (assignment-operator initializer)? */
static const gm_c_node *assigned(gm_c_parser *parser, const gm_c_node *target) {
    if (!gm_c_among(parser->at->text, "= += -= *= /= %= &= |= ^= <<= >>="))
        return target;
    gm_c_node node = {GM_C_ASSIGNMENT, gm_c_take(parser), target->first, .a = target};
    gm_c_enter(parser, node.token->place);
    node.b = gm_c_initializer(parser);
    gm_c_leave(parser);
    return finish(parser, node);
}

/* conditional: binary | (binary "?" expression ":")+ binary assigned */
const gm_c_node *gm_c_conditional(gm_c_parser *parser) {
    GM_LIST(gm_c_node) rungs = {0};
    const gm_c_node *last = binary(parser, 0);
    for (; gm_c_is(parser->at, "?"); last = binary(parser, 0)) {
        gm_c_node node = {GM_C_CONDITIONAL, gm_c_take(parser), last->first, .a = last};
        gm_c_enter(parser, node.token->place);
        node.b = gm_c_expression(parser);
        gm_c_leave(parser);
        gm_c_expect(parser, ":");
        GM_PUSH(parser->task, rungs, node);
    }
    if (rungs.count)
        last = assigned(parser, last);
    for (size_t i = rungs.count; i--;) {
        rungs.items[i].c = last;
        last = finish(parser, rungs.items[i]);
    }
    return last;
}

/* assignment: conditional assigned */
static const gm_c_node *assignment(gm_c_parser *parser) {
    return assigned(parser, gm_c_conditional(parser));
}

/* expression: assignment ("," assignment)* */
const gm_c_node *gm_c_expression(gm_c_parser *parser) {
    bool was_in_angles = parser->is_in_angles;
    parser->is_in_angles = false;
    const gm_c_node *left = assignment(parser);
    while (gm_c_is(parser->at, ",")) {
        gm_c_node node = {GM_C_COMMA, gm_c_take(parser), left->first, .a = left};
        node.b = assignment(parser);
        left = finish(parser, node);
    }
    parser->is_in_angles = was_in_angles;
    return left;
}
