/* Statements. Every loop becomes an H_LOOP, inside a block that holds its first statement. */
#include "src/front/launches/syntax/parser.h"

static void append(h_parser *in, h_node *block, const h_node *item) {
    GM_PUSH(in->task, block->list, item);
}

static h_node *made_name(h_parser *in, const char *text, const h_token *at) {
    h_node *name = gm_h_node(in, H_NAME, at);
    name->text = text;
    return name;
}

static const h_node *made_variable(h_parser *in, const char *name, const h_node *type,
                                   const h_node *value) {
    h_node *node = gm_h_node(in, H_DECLARATIONS, value->span.first);
    h_declaration *variable = gm_h_declaration(in, H_VARIABLE);
    variable->name = name;
    variable->token = value->span.first;
    variable->type = type;
    variable->value = value;
    GM_PUSH(in->task, node->declarations, variable);
    return node;
}

/* `auto [a, b] = e` is read as `auto __s = e, &a = __part(__s, 0), &b = __part(__s, 1)`. */
static bool try_bindings(h_parser *in, h_node *node) {
    const h_token *at = in->at + gm_h_is(in->at, "const");
    bool is_reference = gm_h_among(at[1].text, "& &&");
    if (!gm_h_is(at, "auto") || !gm_h_is(at + 1 + is_reference, "["))
        return false;
    in->at = at + 1 + is_reference;
    const h_node *whole = made_name(in, "__s", at);
    const h_node *reference = gm_h_operation(in, H_REFERENCE, "", gm_h_node(in, H_AUTO, at), NULL);
    node->declarations =
        made_variable(in, "__s", is_reference ? reference : reference->a, whole)->declarations;
    while (gm_h_accept(in, "[") || gm_h_accept(in, ",")) {
        h_node *part = gm_h_operation(in, H_CALL, "", made_name(in, "__part", in->at), NULL);
        h_node *index = gm_h_node(in, H_LITERAL, in->at);
        index->literal = (gm_c_literal){GM_S32, node->declarations.count - 1};
        append(in, part, whole);
        append(in, part, index);
        const char *name = gm_h_take(in)->text;
        h_declaration *bound = made_variable(in, name, reference, part)->declarations.items[0];
        GM_PUSH(in->task, node->declarations, bound);
        gm_h_set_role(in, name, H_VALUE_NAME);
    }
    gm_h_expect(in, "]");
    if (gm_h_accept(in, "="))
        node->declarations.items[0]->value = gm_h_parse_assignment(in);
    return true;
}

/* Up to but not including its `;`, `:` or `)`. NULL where it is no declaration. */
static const h_node *try_declaration(h_parser *in) {
    const h_token *start = in->at;
    if (gm_h_role(in, start->text) == H_VALUE_NAME && start[1].kind != GM_C_WORD)
        return NULL;
    size_t hidden_count = in->hidden.count;
    h_node *node = gm_h_node(in, H_DECLARATIONS, start);
    if (!try_bindings(in, node))
        gm_h_parse_declaration(in, &node->declarations);
    if (!gm_h_among(in->at->text, "; : )"))
        gm_h_mismatch(in);
    if (!gm_h_backtrack(in, start))
        return gm_h_finish(in, node);
    gm_h_leave_scope(in, hidden_count);
    return NULL;
}

/* head: "(" (simple ";")? (expression | declaration) ")". Declarations go in `block`. */
static const h_node *head(h_parser *in, h_node *block) {
    gm_h_expect(in, "(");
    for (;;) {
        const h_token *start = in->at;
        const h_node *test = try_declaration(in);
        const h_declaration *last = test && test->declarations.count
                                        ? test->declarations.items[test->declarations.count - 1]
                                        : NULL;
        if (test && !(last && last->value && last->value->kind != H_PARENTHESES)) {
            in->at = start;
            test = NULL;
        }
        if (test && gm_h_accept(in, ")")) {
            append(in, block, test);
            return made_name(in, last->name, start);
        }
        test = test ? test : gm_h_parse_expression(in);
        if (!gm_h_accept(in, ";")) {
            gm_h_expect(in, ")");
            return test;
        }
        append(in, block, test);
    }
}

static void selection(h_parser *in, h_node *block) {
    h_node *node = gm_h_node(in, gm_h_is(in->at, "if") ? H_IF : H_SWITCH, in->at);
    in->at++;
    gm_h_accept(in, "constexpr");
    node->a = head(in, block);
    node->b = gm_h_parse_statement(in);
    if (node->kind == H_IF && gm_h_accept(in, "else"))
        node->c = gm_h_parse_statement(in);
    append(in, block, gm_h_finish(in, node));
}

/* `for (T x : r) s` is read as
 * `auto &__r = r; for (long __i = 0; __i < __length(__r); ++__i) { T x = __r[__i]; s }`. */
static void range_loop(h_parser *in, h_node *block, h_node *loop, const h_node *declaration) {
    const h_token *at = loop->span.first;
    const h_node *range = made_name(in, "__r", at), *index = made_name(in, "__i", at);
    const h_node *reference = gm_h_operation(in, H_REFERENCE, "", gm_h_node(in, H_AUTO, at), NULL);
    h_node *zero = gm_h_node(in, H_LITERAL, at), *body = gm_h_node(in, H_BLOCK, at);
    h_node *length = gm_h_operation(in, H_CALL, "", made_name(in, "__length", at), NULL);
    zero->literal.type = GM_S64;
    length->span.end = at;
    append(in, length, range);
    append(in, block, made_variable(in, "__r", reference, gm_h_parse_assignment(in)));
    append(in, block, made_variable(in, "__i", reference->a, zero));
    gm_h_expect(in, ")");
    declaration->declarations.items[0]->value = gm_h_operation(in, H_INDEX, "", range, index);
    append(in, body, declaration);
    append(in, body, gm_h_parse_statement(in));
    loop->a = gm_h_operation(in, H_BINARY, "<", index, length);
    loop->b = gm_h_finish(in, body);
    loop->c = gm_h_operation(in, H_PREFIX, "++", index, NULL);
}

static void for_loop(h_parser *in, h_node *block, h_node *loop) {
    gm_h_expect(in, "(");
    const h_node *first = try_declaration(in);
    if (first && first->declarations.count && gm_h_accept(in, ":")) {
        range_loop(in, block, loop, first);
        return;
    }
    if (first || !gm_h_is(in->at, ";"))
        append(in, block, first ? first : gm_h_parse_expression(in));
    gm_h_expect(in, ";");
    if (!gm_h_is(in->at, ";"))
        loop->a = gm_h_parse_expression(in);
    gm_h_expect(in, ";");
    if (!gm_h_is(in->at, ")"))
        loop->c = gm_h_parse_expression(in);
    gm_h_expect(in, ")");
    loop->b = gm_h_parse_statement(in);
}

static void iteration(h_parser *in, h_node *block) {
    h_node *loop = gm_h_node(in, H_LOOP, in->at);
    loop->text = in->at++->text;
    if (gm_h_same(loop->text, "for")) {
        for_loop(in, block, loop);
    } else {
        if (gm_h_same(loop->text, "do")) {
            loop->b = gm_h_parse_statement(in);
            gm_h_expect(in, "while");
        }
        gm_h_expect(in, "(");
        loop->a = gm_h_parse_expression(in);
        gm_h_expect(in, ")");
        if (loop->b)
            gm_h_expect(in, ";");
        else
            loop->b = gm_h_parse_statement(in);
    }
    append(in, block, gm_h_finish(in, loop));
}

/* It is read as `while (omp_get_num_threads()) s`, which runs `s` an unknown number of times. */
static const h_node *parallel_region(h_parser *in) {
    h_node *loop = gm_h_node(in, H_LOOP, in->at++);
    loop->a = gm_h_operation(in, H_CALL, "", made_name(in, "omp_get_num_threads", loop->span.first),
                             NULL);
    loop->b = gm_h_parse_statement(in);
    return gm_h_finish(in, loop);
}

/* Each thread has its own copy of the variable, so that is unknown before the statement and after.
 */
static const h_node *with_private_variable(h_parser *in) {
    h_node *block = gm_h_node(in, H_BLOCK, in->at++);
    const h_node *forget = gm_h_finish(in, gm_h_node(in, H_UNREAD, gm_h_take(in)));
    append(in, block, forget);
    append(in, block, gm_h_parse_statement(in));
    append(in, block, forget);
    return gm_h_finish(in, block);
}

static const h_node *jump(h_parser *in) {
    const h_token *first = in->at++;
    h_node *node = gm_h_node(in, gm_h_is(first, "break") ? H_BREAK : H_CONTINUE, first);
    if (gm_h_is(first, "goto")) {
        node->kind = H_GOTO;
        node->text = gm_h_take(in)->text;
    } else if (gm_h_is(first, "return")) {
        node->kind = H_RETURN;
        node->a = gm_h_is(in->at, ";") ? NULL : gm_h_parse_expression(in);
    }
    gm_h_expect(in, ";");
    return gm_h_finish(in, node);
}

static const h_node *label(h_parser *in) {
    const h_token *first = in->at++;
    h_node *node = gm_h_node(in, gm_h_is_identifier(first) ? H_LABEL : H_CASE, first);
    node->text = first->text;
    if (gm_h_is(first, "case"))
        node->a = gm_h_parse_assignment(in);
    gm_h_expect(in, ":");
    return gm_h_finish(in, node);
}

/* What a handler catches is left undeclared. */
static const h_node *try_block(h_parser *in) {
    h_node *node = gm_h_node(in, H_TRY, in->at - 1);
    node->a = gm_h_parse_block(in);
    while (gm_h_accept(in, "catch")) {
        in->at = in->at->after;
        append(in, node, gm_h_parse_block(in));
    }
    return gm_h_finish(in, node);
}

static const h_node *readable_statement(h_parser *in) {
    const h_token *first = in->at;
    if (gm_h_is(first, "{"))
        return gm_h_parse_block(in);
    if (gm_h_accept(in, ";"))
        return gm_h_node(in, H_BLOCK, first);
    if (gm_h_is(first, "#pragma omp parallel"))
        return parallel_region(in);
    if (gm_h_is(first, "#pragma omp private"))
        return with_private_variable(in);
    if (gm_h_accept(in, "try"))
        return try_block(in);
    if (gm_h_among(first->text, "return break continue goto"))
        return jump(in);
    if (gm_h_among(first->text, "case default") ||
        (gm_h_is(first + 1, ":") && gm_h_is_identifier(first)))
        return label(in);
    if (gm_h_among(first->text, "if switch for while do")) {
        h_node *block = gm_h_node(in, H_BLOCK, first);
        size_t hidden_count = in->hidden.count;
        (gm_h_among(first->text, "if switch") ? selection : iteration)(in, block);
        gm_h_leave_scope(in, hidden_count);
        return block->list.count == 1 ? block->list.items[0] : gm_h_finish(in, block);
    }
    const h_node *node = try_declaration(in);
    node = node ? node : gm_h_parse_expression(in);
    /* A macro whose header was not found may need no semicolon. */
    bool is_macro = node->kind == H_CALL && node->a->kind == H_NAME &&
                    !gm_h_role(in, node->a->text) && !gm_h_is(in->at, "{") &&
                    in->at->place.line > in->at[-1].place.line;
    if (!gm_h_accept(in, ";") && !is_macro)
        gm_h_mismatch(in);
    return node;
}

static const h_token *end_of_statement(const h_token *at) {
    for (; at->kind != GM_C_END && !gm_h_is(at, "}"); at = at->after) {
        bool ends_block = gm_h_is(at, "{") && at->after->kind == GM_C_WORD;
        if ((gm_h_is(at, ";") || ends_block) && !gm_h_is(at->after, "else"))
            return at->after;
    }
    return at;
}

const h_node *gm_h_parse_statement(h_parser *in) {
    gm_h_skip_attributes(in);
    const h_token *first = in->at;
    const h_node *node = NULL;
    if (gm_h_descend(in)) {
        node = readable_statement(in);
        in->depth--;
    }
    if (!gm_h_backtrack(in, first))
        return node;
    in->at = end_of_statement(first);
    if (in->at == first)
        gm_h_mismatch(in);
    return gm_h_node(in, H_UNREAD, first);
}

const h_node *gm_h_parse_block(h_parser *in) {
    h_node *block = gm_h_node(in, H_BLOCK, in->at);
    size_t hidden_count = in->hidden.count;
    h_ending ending = in->ending;
    in->ending = H_ENDS_PLAINLY;
    gm_h_expect(in, "{");
    while (!in->has_failed && !gm_h_accept(in, "}"))
        append(in, block, gm_h_parse_statement(in));
    in->ending = ending;
    gm_h_leave_scope(in, hidden_count);
    return gm_h_finish(in, block);
}
