/* Loops. They come out rotated: a guard, the body, and the test again at the bottom. */
#include "src/front/cudac/statement.h"

typedef struct loop {
    const gm_c_node *condition, *step; /* either may be NULL */
    uint16_t unroll;
    bool tests_after; /* do ... while */
    bool declares;    /* its condition is a declaration, which is read at the top of the body */
} loop;

typedef struct labels {
    uint32_t head, next, end;
} labels;

static labels new_labels(gm_c_reader *reader) {
    labels made = {.head = gm_new_label(&reader->builder)};
    made.next = gm_new_label(&reader->builder);
    made.end = gm_new_label(&reader->builder);
    return made;
}

static void test(gm_c_reader *reader, const gm_c_node *node, bool when, uint32_t label) {
    if (node)
        gm_c_branch_on(reader, node, when, label);
    else if (when)
        gm_c_jump(reader, label);
}

static const gm_c_node *optional_expression(gm_c_parser *parser, const char *end) {
    const gm_c_node *node = gm_c_is(parser->at, end) ? NULL : gm_c_expression(parser);
    gm_c_expect(parser, end);
    return node;
}

static void body(gm_c_reader *reader, labels to) {
    gm_c_jumps outer = reader->jumps;
    reader->jumps = (gm_c_jumps){to.end, to.next};
    gm_c_scoped_statement(reader);
    reader->jumps = outer;
    gm_c_label(reader, to.next);
}

static void tested_loop(gm_c_reader *reader, loop form) {
    gm_c_parser *parser = &reader->parser;
    labels to = new_labels(reader);
    if (!form.tests_after)
        test(reader, form.condition, false, to.end);
    gm_c_emit(reader, (gm_inst){GM_OP_LABEL, .label = to.head, .unroll = form.unroll});
    if (form.declares)
        test(reader, gm_c_condition(reader), false, to.end);
    body(reader, to);
    if (form.tests_after) {
        gm_c_expect(parser, "while");
        gm_c_expect(parser, "(");
        form.condition = gm_c_expression(parser);
        gm_c_expect(parser, ")");
        gm_c_expect(parser, ";");
    }
    if (form.step)
        gm_c_lower_unused(reader, form.step);
    test(reader, form.condition, true, to.head);
    gm_c_label(reader, to.end);
}

/* range: an array, or a list in braces. */
static gm_c_value range_of(gm_c_reader *reader, const gm_c_node *node) {
    if (node->kind == GM_C_BRACES && !node->type && node->items.count) {
        const gm_c_type *element =
            gm_c_unqualified(reader->task, gm_c_type_of(reader, node->items.items[0]));
        return gm_c_lower_for(reader, node,
                              gm_c_derive(reader->task, GM_C_ARRAY, element, node->items.count));
    }
    reader->row = node;
    gm_c_value range = gm_c_lower(reader, node);
    if (range.type->kind != GM_C_ARRAY || !range.type->length || range.type->length > INT32_MAX)
        GM_C_REFUSE(reader, "a loop over a range of type %s", GM_C_TYPE_TEXT(reader, range));
    return range;
}

/* range-loop: specifiers declarator ":" initializer ")" statement */
static void range_loop(gm_c_reader *reader, uint16_t unroll) {
    gm_c_parser *parser = &reader->parser;
    gm_c_declared declared = gm_c_named_declarator(parser);
    gm_c_expect(parser, ":");
    const gm_c_node *node = gm_c_initializer(parser);
    gm_c_expect(parser, ")");
    gm_c_value range = range_of(reader, node), first = gm_c_read(reader, range);
    gm_value index = gm_new_register(&reader->builder);
    labels to = new_labels(reader);
    gm_c_move(reader, GM_S32, index, gm_c_bits(reader, 0));
    gm_c_emit(reader, (gm_inst){GM_OP_LABEL, .label = to.head, .unroll = unroll});

    gm_c_value count = gm_c_temporary(GM_S32, GM_C_OP(reader, MOV, GM_S32, index));
    gm_c_value element = gm_c_dereference(reader, gm_c_advance(reader, first, count, 1));
    element.node = node;
    element.subscripts = NULL;
    gm_c_declare_local(reader, declared, element);
    body(reader, to);

    gm_c_emit(reader, (gm_inst){GM_OP_ADD, GM_S32, .flags = GM_NO_WRAP, GM_RESULTS(index),
                                GM_SOURCES(index, gm_c_bits(reader, 1))});
    gm_value goes_on =
        gm_c_compare(reader, GM_LESS, GM_S32, index, gm_c_bits(reader, range.type->length));
    gm_c_branch(reader, (gm_c_test){goes_on, node->first, node->last}, true, to.head);
    gm_c_label(reader, to.end);
}

/* loop: "for" "(" (simple-statement expression? ";" expression? ")" statement | range-loop)
 *     | "while" "(" condition statement | "do" statement "while" "(" expression ")" ";" */
void gm_c_loop(gm_c_reader *reader, uint16_t unroll) {
    gm_c_parser *parser = &reader->parser;
    const gm_c_token *word = gm_c_take(parser);
    loop form = {.unroll = unroll, .tests_after = gm_c_is(word, "do")};
    bool is_over_range = false;
    gm_c_scope *scope = reader->scope;
    gm_c_open_scope(reader);
    if (!form.tests_after)
        gm_c_expect(parser, "(");
    if (gm_c_is(word, "while")) {
        form.declares = gm_c_condition_declares(parser);
        form.condition = form.declares ? NULL : gm_c_condition(reader);
    } else if (gm_c_is(word, "for")) {
        is_over_range = gm_c_is(gm_c_next_outside_brackets(parser, "; ) ? :"), ":");
        if (!is_over_range) {
            gm_c_simple_statement(reader);
            form.condition = optional_expression(parser, ";");
            form.step = optional_expression(parser, ")");
        }
    }
    reader->builder.place = word->place;
    if (is_over_range)
        range_loop(reader, unroll);
    else
        tested_loop(reader, form);
    reader->scope = scope;
}

/* unrolled: "#pragma unroll" "(" constant? ")" statement */
void gm_c_unrolled(gm_c_reader *reader) {
    gm_c_expect(&reader->parser, "(");
    const gm_c_node *node = optional_expression(&reader->parser, ")");
    int64_t count = node ? gm_c_lower_constant(reader, node, "an unroll count") : GM_UNROLL_FULLY;
    /* nvcc ignores the pragma before anything else, and a count that is not positive. */
    if (gm_c_among(reader->parser.at->text, "for while do"))
        gm_c_loop(reader, (uint16_t)GM_MIN(GM_MAX(count, 0), GM_UNROLL_FULLY));
    else if (!gm_c_is(reader->parser.at, "}"))
        gm_c_statement(reader);
}
