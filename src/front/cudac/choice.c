/* The operators that may skip an operand. As in nvcc, a short operand that can do no harm is
 * evaluated anyway, so that `x < n && y < n` is one condition. */
#include "src/front/cudac/reader.h"

enum { MAX_EAGER_INSTRUCTIONS = 24, MAX_NESTED_CHOICES = 32 };

typedef struct operand {
    gm_c_value value;
    gm_c_code code;
    bool writes;
} operand;

/* Where a condition goes as soon as it is decided. */
typedef struct outcome {
    uint32_t label;
    bool is_reached;
} outcome;

static operand lower_aside(gm_c_reader *reader, const gm_c_node *node) {
    size_t mark = gm_c_mark(reader);
    uint64_t write_count = reader->write_count;
    gm_c_enter(&reader->parser, node->token->place);
    gm_c_value value = gm_c_lower(reader, node);
    gm_c_leave(&reader->parser);
    if (value.type->kind != GM_C_VOID)
        value = gm_c_read(reader, value);
    return (operand){value, gm_c_cut(reader, mark), reader->write_count != write_count};
}

static bool is_cheap_and_safe(const gm_c_reader *reader, const gm_inst *inst) {
    if (inst->op == GM_OP_DIV || inst->op == GM_OP_REM) {
        const uint64_t *divisor = gm_c_known(reader, inst->sources[1]);
        return !gm_types[inst->type].is_float && divisor && *divisor;
    }
    return inst->op < GM_OP_RCP || inst->op == GM_OP_SPECIAL || inst->op == GM_OP_ADDRESS ||
           inst->op == GM_OP_TO_GENERIC;
}

static bool can_be_eager(const gm_c_reader *reader, const operand *side) {
    size_t cost = 0;
    for (size_t i = 0; i < side->code.count; i++) {
        if (!is_cheap_and_safe(reader, &side->code.insts[i]))
            return false;
        cost += side->code.insts[i].op != GM_OP_MOV;
    }
    return !side->writes && cost <= MAX_EAGER_INSTRUCTIONS;
}

static gm_c_test decide(gm_c_reader *reader, const gm_c_node *node, outcome *const outcomes[2]);

/* An && or || in a chain of them. */
typedef struct junction {
    const gm_c_node *node;
    outcome *const *outcomes;
    outcome undecided, *of_left[2];
} junction;

static gm_c_test decide_right(gm_c_reader *reader, const junction *at, gm_c_test left) {
    const gm_c_node *node = at->node;
    outcome *const *outcomes = at->outcomes, undecided = at->undecided;
    bool decider = gm_c_is(node->token, "||");
    size_t mark = gm_c_mark(reader);
    uint64_t write_count = reader->write_count;
    bool is_dead = !undecided.is_reached && left.predicate == gm_c_bits(reader, decider);
    reader->dead_depth += is_dead;
    gm_c_test right = decide(reader, node->b, outcomes);
    reader->dead_depth -= is_dead;
    operand side = {.code = gm_c_cut(reader, mark), .writes = reader->write_count != write_count};
    const uint64_t *known = undecided.is_reached ? NULL : gm_c_known(reader, left.predicate);
    if (known && *known == decider)
        return left;
    if (!known && !undecided.is_reached && can_be_eager(reader, &side)) {
        gm_c_paste(reader, side.code);
        gm_inst inst = {decider ? GM_OP_OR : GM_OP_AND, GM_PRED,
                        GM_SOURCES(left.predicate, right.predicate), .place = node->token->place};
        return (gm_c_test){gm_c_compute(reader, inst), left.first, right.last};
    }
    outcomes[decider]->is_reached |= !known;
    gm_c_branch(reader, left, decider, outcomes[decider]->label);
    if (undecided.is_reached)
        gm_c_label(reader, undecided.label);
    gm_c_paste(reader, side.code);
    return right;
}

static gm_c_test decide_chain(gm_c_reader *reader, const gm_c_node *node,
                              outcome *const outcomes[2]) {
    gm_c_chain chain = gm_c_left_chain(&reader->parser, node, gm_c_is_logical);
    junction *junctions = GM_NEW(reader->task, junction, chain.count);
    for (size_t i = 0; i < chain.count; i++) {
        junction *at = &junctions[i];
        bool decider = gm_c_is(chain.items[i]->token, "||");
        *at = (junction){.node = chain.items[i],
                         .outcomes = i ? at[-1].of_left : outcomes,
                         .undecided.label = gm_new_label(&reader->builder)};
        at->of_left[decider] = at->outcomes[decider];
        at->of_left[!decider] = &at->undecided;
    }
    const junction *leftmost = &junctions[chain.count - 1];
    gm_c_test rest = decide(reader, leftmost->node->a, leftmost->of_left);
    for (size_t i = chain.count; i--;) {
        reader->builder.place = junctions[i].node->first->place;
        rest = decide_right(reader, &junctions[i], rest);
    }
    return rest;
}

/* A class's own && or || would not skip an operand, and may mean anything. */
static gm_value truth_of(gm_c_reader *reader, gm_c_value value) {
    static const char *const names[] = {"operator&&", "operator||"};
    for (size_t i = 0; gm_c_class_of(value.type) && i < GM_COUNT(names); i++)
        if (gm_c_member_functions(reader, value.type, names[i], true).count ||
            gm_c_find(reader, names[i]))
            GM_C_REFUSE(reader, "a condition on %s, for which there may be an %s,",
                        GM_C_TYPE_TEXT(reader, value), names[i]);
    return gm_c_as(reader, value, GM_PRED);
}

/* Branches to outcomes[false] or outcomes[true] where that is known early; returns what is left. */
static gm_c_test decide(gm_c_reader *reader, const gm_c_node *node, outcome *const outcomes[2]) {
    gm_place outer = reader->builder.place;
    reader->builder.place = node->first->place;
    gm_c_enter(&reader->parser, node->token->place);
    gm_c_test rest = {GM_NO_VALUE, node->first, node->last};
    if (gm_c_is_logical(node))
        rest = decide_chain(reader, node, outcomes);
    else if (node->kind == GM_C_TEXT) /* as in assert(ok && "why") */
        rest.predicate = gm_c_bits(reader, true);
    else
        rest.predicate = truth_of(reader, gm_c_lower(reader, node));
    gm_c_leave(&reader->parser);
    reader->builder.place = outer;
    return rest;
}

void gm_c_branch_on(gm_c_reader *reader, const gm_c_node *node, bool when, uint32_t label) {
    outcome taken = {label}, passed = {gm_new_label(&reader->builder)};
    outcome *const outcomes[] = {when ? &passed : &taken, when ? &taken : &passed};
    gm_c_branch(reader, decide(reader, node, outcomes), when, label);
    if (passed.is_reached)
        gm_c_label(reader, passed.label);
}

gm_c_value gm_c_lower_logical(gm_c_reader *reader, const gm_c_node *node) {
    outcome ends[] = {{gm_new_label(&reader->builder)}, {gm_new_label(&reader->builder)}};
    gm_value rest = decide(reader, node, (outcome *const[]){&ends[false], &ends[true]}).predicate;
    if (!ends[false].is_reached && !ends[true].is_reached)
        return gm_c_temporary(GM_PRED, rest);
    gm_value result = gm_new_register(&reader->builder);
    uint32_t end = gm_new_label(&reader->builder);
    gm_c_move(reader, GM_PRED, result, rest);
    for (uint64_t truth = 0; truth < GM_COUNT(ends); truth++) {
        if (!ends[truth].is_reached)
            continue;
        gm_c_jump(reader, end);
        gm_c_label(reader, ends[truth].label);
        gm_c_move(reader, GM_PRED, result, gm_c_bits(reader, truth));
    }
    gm_c_label(reader, end);
    return gm_c_temporary(GM_PRED, result);
}

/* The type and origin that both sides take. */
static gm_c_value common_form(gm_c_value a, gm_c_value b) {
    gm_c_value form = {a.type};
    if (a.type->kind == GM_C_ARITHMETIC && b.type->kind == GM_C_ARITHMETIC) {
        if (!gm_c_identical_types(a.type, b.type))
            form.type = gm_c_arithmetic_type(a.type, b.type);
    } else if (b.type->kind == GM_C_POINTER &&
               (a.type->kind != GM_C_POINTER || a.type->target->kind == GM_C_VOID)) {
        form.type = b.type;
    }
    if (a.origin.space == b.origin.space)
        form.origin = (gm_c_origin){a.origin.space, a.origin.is_read_only && b.origin.is_read_only};
    return form;
}

static gm_c_value evaluate_as(gm_c_reader *reader, const operand *side, gm_c_value form) {
    gm_c_paste(reader, side->code);
    if (form.type->kind == GM_C_VOID)
        return form;
    gm_c_value value = gm_c_convert(reader, side->value, form.type);
    return form.origin.space == GM_SPACE_GENERIC ? gm_c_generic(reader, value) : value;
}

static gm_type part_type(gm_c_value form, gm_c_leaf leaf) {
    return form.type->kind == GM_C_POINTER ? gm_c_address_type(form.origin.space) : leaf.type;
}

static void select_parts(gm_c_reader *reader, const operand sides[2], gm_c_value form,
                         gm_value condition, gm_value *parts) {
    gm_c_value a = evaluate_as(reader, &sides[0], form), b = evaluate_as(reader, &sides[1], form);
    const gm_c_leaf *leaves = gm_c_leaves(reader, form.type);
    for (size_t i = 0; leaves[i].type; i++)
        parts[i] = GM_C_OP(reader, SELECT, part_type(form, leaves[i]), gm_c_parts(&a)[i],
                           gm_c_parts(&b)[i], condition);
}

static void move_parts(gm_c_reader *reader, const operand *side, gm_c_value form, gm_value *parts) {
    gm_c_value value = evaluate_as(reader, side, form);
    const gm_c_leaf *leaves = gm_c_leaves(reader, form.type);
    for (size_t i = 0; leaves[i].type; i++) {
        if (!parts[i])
            parts[i] = gm_new_register(&reader->builder);
        gm_c_move(reader, part_type(form, leaves[i]), parts[i], gm_c_parts(&value)[i]);
    }
}

static gm_c_value result_of(gm_c_value form, gm_value *parts) {
    gm_c_value result = gm_c_from_parts(form.type, parts);
    result.origin = form.origin;
    return result;
}

static bool is_long_chain(const gm_c_node *node) {
    size_t links = 0;
    for (; node->kind == GM_C_CONDITIONAL && links <= MAX_NESTED_CHOICES; node = node->c)
        links++;
    return links > MAX_NESTED_CHOICES;
}

/* One `a ? b :` of a chain, or its last operand, whose condition is true. */
typedef struct chain_link {
    gm_c_code deciding;
    gm_c_test test;
    operand side;
} chain_link;

/* a ? b : c ? d : ... as if and else if. So long a chain is too much to be evaluated eagerly. */
static gm_c_value lower_chain(gm_c_reader *reader, const gm_c_node *node) {
    GM_LIST(chain_link) links = {0};
    for (; is_long_chain(node); node = node->c) {
        size_t mark = gm_c_mark(reader);
        chain_link next = {
            .test = {gm_c_lower_logical(reader, node->a).bits, node->a->first, node->a->last}};
        next.deciding = gm_c_cut(reader, mark);
        next.side = lower_aside(reader, node->b);
        GM_PUSH(reader->task, links, next);
    }
    GM_PUSH(reader->task, links,
            (chain_link){.test = {gm_c_bits(reader, true), node->first, node->last},
                         .side = lower_aside(reader, node)});
    gm_c_value form = links.items[links.count - 1].side.value;
    for (size_t i = links.count - 1; i--;)
        form = common_form(links.items[i].side.value, form);

    gm_value *parts = gm_c_new_parts(reader, form.type);
    uint32_t end = gm_new_label(&reader->builder);
    bool is_all_false = true; /* every condition so far is known to be false */
    GM_EACH (const chain_link, each, links) {
        const uint64_t *known = gm_c_known(reader, each->test.predicate);
        gm_c_paste(reader, each->deciding);
        if (known && !*known)
            continue;
        if (known && is_all_false)
            return evaluate_as(reader, &each->side, form);
        is_all_false = false;
        uint32_t otherwise = gm_new_label(&reader->builder);
        gm_c_branch(reader, each->test, false, otherwise);
        move_parts(reader, &each->side, form, parts);
        gm_c_jump(reader, end);
        gm_c_label(reader, otherwise);
    }
    gm_c_label(reader, end);
    return result_of(form, parts);
}

gm_c_value gm_c_lower_conditional(gm_c_reader *reader, const gm_c_node *node) {
    if (is_long_chain(node))
        return lower_chain(reader, node);
    gm_value condition = gm_c_lower_logical(reader, node->a).bits;
    operand sides[2];
    for (size_t i = 0; i < GM_COUNT(sides); i++) {
        bool is_dead = condition == gm_c_bits(reader, i);
        reader->dead_depth += is_dead;
        sides[i] = lower_aside(reader, i ? node->c : node->b);
        reader->dead_depth -= is_dead;
    }
    gm_c_value form = common_form(sides[0].value, sides[1].value);
    const uint64_t *known = gm_c_known(reader, condition);
    if (known)
        return evaluate_as(reader, &sides[!*known], form);
    gm_value *parts = gm_c_new_parts(reader, form.type);
    if (can_be_eager(reader, &sides[0]) && can_be_eager(reader, &sides[1])) {
        select_parts(reader, sides, form, condition, parts);
    } else {
        uint32_t otherwise = gm_new_label(&reader->builder), end = gm_new_label(&reader->builder);
        gm_c_branch(reader, (gm_c_test){condition, node->a->first, node->a->last}, false,
                    otherwise);
        move_parts(reader, &sides[0], form, parts);
        gm_c_jump(reader, end);
        gm_c_label(reader, otherwise);
        move_parts(reader, &sides[1], form, parts);
        gm_c_label(reader, end);
    }
    return result_of(form, parts);
}
