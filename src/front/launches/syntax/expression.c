/* Expressions, by precedence climbing. */
#include "src/front/launches/syntax/parser.h"

static const h_node *unary(h_parser *in);

const h_node *gm_h_parse_until(h_parser *in, h_ending ending) {
    h_ending outer = in->ending;
    in->ending = ending;
    const h_node *node = gm_h_parse_assignment(in);
    in->ending = outer;
    return node;
}

static const h_node *list_item(h_parser *in) {
    const h_token *first = in->at;
    if (gm_h_accept(in, ".")) {
        h_node *designated = gm_h_node(in, H_DESIGNATED, first);
        designated->text = gm_h_take(in)->text;
        gm_h_accept(in, "=");
        designated->a = gm_h_parse_until(in, H_ENDS_PLAINLY);
        return gm_h_finish(in, designated);
    }
    const h_node *item = gm_h_parse_until(in, H_ENDS_PLAINLY);
    return gm_h_accept(in, "...") ? gm_h_operation(in, H_EXPANSION, "", item, NULL) : item;
}

h_node *gm_h_parse_list(h_parser *in) {
    bool has_braces = gm_h_is(in->at, "{");
    h_node *list = gm_h_node(in, has_braces ? H_BRACES : H_PARENTHESES, in->at);
    const char *close = has_braces ? "}" : ")";
    gm_h_expect(in, has_braces ? "{" : "(");
    while (!in->has_failed && !gm_h_accept(in, close)) {
        const h_node *item = list_item(in);
        GM_PUSH(in->task, list->list, item);
        if (!gm_h_is(in->at, close))
            gm_h_expect(in, ",");
    }
    return gm_h_finish(in, list);
}

static void read_literal(gm_task *task, void *data) {
    h_node *node = data;
    const h_token *at = node->span.first;
    gm_c_token token = {.kind = at->kind, .text = at->text, .place = at->place};
    node->literal = gm_c_read_literal(task, &token);
}

static const h_node *literal(h_parser *in) {
    h_node *node = gm_h_node(in, H_LITERAL, in->at++);
    gm_error ignored;
    node->text = node->span.first->text;
    if (!gm_try(in->task, read_literal, node, &ignored))
        node->kind = H_UNREAD;
    return node;
}

static const h_node *lambda(h_parser *in) {
    h_node *node = gm_h_node(in, H_LAMBDA, in->at);
    h_declaration *function = node->declaration = gm_h_declaration(in, H_FUNCTION);
    size_t hidden_count = in->hidden.count;
    function->name = "a lambda";
    in->at = in->at->after;
    for (; gm_h_among(in->at->text, "__device__ __host__"); in->at++)
        function->flags |= gm_h_is(in->at, "__host__") ? H_ON_HOST : H_ON_DEVICE;
    if (gm_h_is(in->at, "("))
        gm_h_parse_parameters(in, function);
    gm_h_parse_function_tail(in, function);
    if (!function->text.first)
        gm_h_mismatch(in);
    gm_h_leave_scope(in, hidden_count);
    return gm_h_finish(in, node);
}

static const h_node *parenthesised(h_parser *in) {
    h_ending outer = in->ending;
    in->ending = H_ENDS_PLAINLY;
    gm_h_expect(in, "(");
    const h_node *inner = gm_h_parse_expression(in);
    gm_h_expect(in, ")");
    in->ending = outer;
    return inner;
}

static const h_node *named_cast(h_parser *in) {
    h_node *cast = gm_h_node(in, H_CAST, in->at++);
    gm_h_expect(in, "<");
    cast->a = gm_h_parse_type(in);
    gm_h_expect(in, ">");
    cast->b = parenthesised(in);
    return gm_h_finish(in, cast);
}

static const h_node *name_or_construction(h_parser *in) {
    uint32_t flags = 0;
    bool is_type = gm_h_starts_type(in->at);
    const h_node *name = is_type ? gm_h_parse_specifiers(in, &flags) : gm_h_parse_name(in, false);
    if (!name) {
        gm_h_mismatch(in);
        return gm_h_node(in, H_UNREAD, in->at);
    }
    if (!is_type && (!gm_h_is(in->at, "{") || gm_h_role(in, name->text) == H_VALUE_NAME))
        return name;
    return gm_h_operation(in, H_CONSTRUCT, "", name, gm_h_parse_list(in));
}

static const h_node *primary(h_parser *in) {
    const h_token *first = in->at;
    if (first->kind == GM_C_NUMBER || first->kind == GM_C_CHARACTER)
        return literal(in);
    if (first->kind == GM_C_STRING || first[1].kind == GM_C_STRING) {
        /* A word beside a string is its prefix, or a macro such as PRIu64. */
        while (in->at->kind == GM_C_STRING || gm_h_is_identifier(in->at))
            in->at++;
        if (in->at != first)
            return gm_h_node(in, H_STRING, first);
    }
    if (gm_h_among(first->text, "true false nullptr")) {
        h_node *node = gm_h_node(in, H_LITERAL, in->at++);
        node->literal = (gm_c_literal){gm_h_is(first, "nullptr") ? GM_VOID : GM_PRED,
                                       .integer = gm_h_is(first, "true")};
        return node;
    }
    if (gm_h_is(first, "("))
        return parenthesised(in);
    if (gm_h_is(first, "["))
        return lambda(in);
    if (gm_h_among(first->text, "static_cast reinterpret_cast const_cast dynamic_cast"))
        return named_cast(in);
    return name_or_construction(in);
}

static bool closes_launch(const h_token *at) {
    return gm_h_is(at, ">") && gm_h_is(at + 1, ">") && gm_h_is(at + 2, ">");
}

static const h_node *launch(h_parser *in, const h_node *kernel) {
    h_node *configuration = gm_h_node(in, H_PARENTHESES, in->at);
    in->at += 2;
    do {
        const h_node *item = gm_h_parse_until(in, H_ENDS_AT_CHEVRONS);
        GM_PUSH(in->task, configuration->list, item);
    } while (gm_h_accept(in, ","));
    for (int i = 0; i < 3; i++)
        gm_h_expect(in, ">");
    h_node *node = gm_h_operation(in, H_LAUNCH, "", kernel, configuration);
    node->list = gm_h_parse_list(in)->list;
    return gm_h_finish(in, node);
}

static const h_node *postfix(h_parser *in, const h_node *node) {
    for (;;) {
        const h_token *at = in->at;
        if (gm_h_is(at, "(")) {
            h_node *call = gm_h_operation(in, H_CALL, "", node, NULL);
            call->list = gm_h_parse_list(in)->list;
            node = gm_h_finish(in, call);
        } else if (gm_h_accept(in, "[")) {
            const h_node *index = gm_h_parse_until(in, H_ENDS_PLAINLY);
            gm_h_expect(in, "]");
            node = gm_h_operation(in, H_INDEX, "", node, index);
        } else if (gm_h_accept(in, ".") || gm_h_accept(in, "->")) {
            node = gm_h_operation(in, H_MEMBER, at->text, node, gm_h_parse_name(in, false));
        } else if (gm_h_accept(in, "++") || gm_h_accept(in, "--")) {
            node = gm_h_operation(in, H_POSTFIX, at->text, node, NULL);
        } else if (gm_h_opens_launch(at)) {
            node = launch(in, node);
        } else {
            return node;
        }
    }
}

/* The type in `(type)`, or NULL. A name that was never declared is one if an operand follows. */
static const h_node *try_parenthesised_type(h_parser *in) {
    const h_token *start = in->at;
    if (!gm_h_is(start, "(") || gm_h_role(in, start[1].text) == H_VALUE_NAME)
        return NULL;
    in->at++;
    const h_node *type = gm_h_parse_type(in);
    gm_h_expect(in, ")");
    if (type->kind == H_ARRAY && type->a->kind == H_NAME && !gm_h_role(in, type->a->text))
        gm_h_mismatch(in);
    if (type->kind == H_NAME && gm_h_role(in, type->text) != H_TYPE_NAME &&
        in->at->kind == GM_C_PUNCTUATOR)
        gm_h_mismatch(in);
    return gm_h_backtrack(in, start) ? NULL : type;
}

static const h_node *allocation(h_parser *in) {
    h_node *node = gm_h_node(in, H_NEW, in->at++);
    uint32_t flags = 0;
    if (gm_h_is(in->at, "(") && gm_h_is(in->at->after - 2, "nothrow"))
        in->at = in->at->after;
    h_declaration declared = {0};
    const h_node *base = gm_h_parse_specifiers(in, &flags);
    if (!base || gm_h_parse_declarator(in, base, &declared))
        gm_h_mismatch(in);
    node->a = declared.type;
    if (node->a && node->a->kind == H_ARRAY) {
        node->b = node->a->b;
        node->a = node->a->a;
    }
    if (gm_h_among(in->at->text, "( {"))
        node->c = gm_h_parse_list(in);
    return gm_h_finish(in, node);
}

static const h_node *prefixed(h_parser *in) {
    const h_token *first = in->at;
    if (gm_h_is(first, "new"))
        return allocation(in);
    const h_node *type = try_parenthesised_type(in);
    if (type && gm_h_is(in->at, "{"))
        return postfix(in, gm_h_operation(in, H_CONSTRUCT, "", type, gm_h_parse_list(in)));
    if (type)
        return gm_h_operation(in, H_CAST, "", type, unary(in));
    if (!gm_h_among(first->text, "+ - ! ~ * & ++ -- sizeof delete throw"))
        return postfix(in, primary(in));
    h_node *node = gm_h_node(in, H_PREFIX, in->at++);
    node->text = first->text;
    if (gm_h_is(first, "sizeof")) {
        node->kind = H_SIZEOF;
        node->a = try_parenthesised_type(in);
    } else if (gm_h_is(first, "throw")) {
        node->kind = H_THROW;
        while (in->at != in->end && !gm_h_among(in->at->text, "; ) } :"))
            in->at = in->at->after;
        return gm_h_finish(in, node);
    } else if (gm_h_is(first, "delete") && gm_h_is(in->at, "[")) {
        in->at = in->at->after;
    }
    node->a = node->a ? node->a : unary(in);
    return gm_h_finish(in, node);
}

static const h_node *unary(h_parser *in) {
    if (!gm_h_descend(in))
        return gm_h_node(in, H_UNREAD, in->at);
    bool in_function = in->in_function;
    in->in_function = true;
    const h_node *node = prefixed(in);
    in->in_function = in_function;
    in->depth--;
    return node;
}

/* 0 where no binary operator is next. */
static int precedence(const h_parser *in) {
    static const char *const levels[] = {"||",    "&&",        "|",  "^",   "&",
                                         "== !=", "< > <= >=", "<<", "+ -", "* / %"};
    const h_token *at = in->at;
    if (at->kind != GM_C_PUNCTUATOR || (in->ending == H_ENDS_AT_ANGLE && gm_h_is(at, ">")) ||
        (in->ending == H_ENDS_AT_CHEVRONS && closes_launch(at)))
        return 0;
    for (size_t i = 0; i < GM_COUNT(levels); i++)
        if (gm_h_among(at->is_joined ? "<<" : at->text, levels[i]))
            return (int)i + 1;
    return 0;
}

static const h_node *binary(h_parser *in, int lowest) {
    const h_node *left = unary(in);
    for (int level = precedence(in); level >= lowest; level = precedence(in)) {
        const char *text = in->at->is_joined ? ">>" : in->at->text;
        in->at += 1 + in->at->is_joined;
        left = gm_h_operation(in, H_BINARY, text, left, binary(in, level + 1));
    }
    return left;
}

static const h_node *assignment(h_parser *in) {
    if (gm_h_is(in->at, "{"))
        return gm_h_parse_list(in);
    const h_node *left = binary(in, 1);
    if (gm_h_accept(in, "?")) {
        h_node *node = gm_h_operation(in, H_CONDITIONAL, "", left, gm_h_parse_expression(in));
        gm_h_expect(in, ":");
        node->c = gm_h_parse_assignment(in);
        return gm_h_finish(in, node);
    }
    if (!gm_h_among(in->at->text, "= += -= *= /= %= &= |= ^= <<= >>="))
        return left;
    const char *text = in->at++->text;
    text = gm_substring(in->task, text, strlen(text) - 1);
    return gm_h_operation(in, H_ASSIGN, text, left, gm_h_parse_assignment(in));
}

const h_node *gm_h_parse_assignment(h_parser *in) {
    if (!gm_h_descend(in))
        return gm_h_node(in, H_UNREAD, in->at);
    const h_node *node = assignment(in);
    in->depth--;
    return node;
}

const h_node *gm_h_parse_expression(h_parser *in) {
    const h_node *left = gm_h_parse_assignment(in);
    while (gm_h_accept(in, ","))
        left = gm_h_operation(in, H_BINARY, ",", left, gm_h_parse_assignment(in));
    return left;
}
