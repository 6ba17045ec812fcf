/* The operators that may skip an operand. As in nvcc, a short operand that can do no harm is
 * evaluated anyway, so that `x < n && y < n` is one condition. */
#include "src/cudac/reader.h"

enum { MAX_EAGER_INSTRUCTIONS = 24 };

typedef struct operand {
    gm_c_value value;
    gm_c_code code;
    bool writes;
} operand;

static operand lower_aside(gm_c_reader *reader, const gm_c_node *node, bool is_condition) {
    size_t mark = gm_c_mark(reader);
    uint64_t write_count = reader->write_count;
    gm_c_value value = is_condition ? gm_c_temporary(GM_PRED, gm_c_lower_condition(reader, node))
                                    : gm_c_lower(reader, node);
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

gm_c_value gm_c_lower_logical(gm_c_reader *reader, const gm_c_node *node) {
    bool decider = gm_c_is(node->token, "||");
    gm_value left = gm_c_lower_condition(reader, node->a);
    operand right = lower_aside(reader, node->b, true);
    const uint64_t *known = gm_c_known(reader, left);
    if (known && *known == decider)
        return gm_c_temporary(GM_PRED, left);
    if (known || can_be_eager(reader, &right)) {
        gm_c_paste(reader, right.code);
        gm_inst inst = {decider ? GM_OP_OR : GM_OP_AND, GM_PRED,
                        GM_SOURCES(left, right.value.bits)};
        return known ? right.value : gm_c_temporary(GM_PRED, gm_c_compute(reader, inst));
    }
    gm_value result = gm_new_register(&reader->builder);
    uint32_t end = gm_new_label(&reader->builder);
    gm_c_move(reader, GM_PRED, result, gm_c_bits(reader, decider));
    gm_c_branch(reader, left, decider, end, node->a);
    gm_c_paste(reader, right.code);
    gm_c_move(reader, GM_PRED, result, right.value.bits);
    gm_c_label(reader, end);
    return gm_c_temporary(GM_PRED, result);
}

/* The type and origin that both sides take. */
static gm_c_value common_form(gm_c_value a, gm_c_value b) {
    gm_c_value form = {a.type};
    if (a.type->kind == GM_C_ARITHMETIC && b.type->kind == GM_C_ARITHMETIC) {
        if (a.type->scalar != b.type->scalar)
            form.type = gm_c_scalar(gm_c_common_type(a.type->scalar, b.type->scalar));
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

gm_c_value gm_c_lower_conditional(gm_c_reader *reader, const gm_c_node *node) {
    gm_value condition = gm_c_lower_condition(reader, node->a);
    operand sides[2];
    sides[0] = lower_aside(reader, node->b, false);
    sides[1] = lower_aside(reader, node->c, false);
    gm_c_value form = common_form(sides[0].value, sides[1].value);
    const uint64_t *known = gm_c_known(reader, condition);
    if (known)
        return evaluate_as(reader, &sides[!*known], form);
    gm_value *parts = gm_c_new_parts(reader, form.type);
    if (can_be_eager(reader, &sides[0]) && can_be_eager(reader, &sides[1])) {
        select_parts(reader, sides, form, condition, parts);
    } else {
        uint32_t otherwise = gm_new_label(&reader->builder), end = gm_new_label(&reader->builder);
        gm_c_branch(reader, condition, false, otherwise, node->a);
        move_parts(reader, &sides[0], form, parts);
        gm_c_jump(reader, end);
        gm_c_label(reader, otherwise);
        move_parts(reader, &sides[1], form, parts);
        gm_c_label(reader, end);
    }
    gm_c_value result = gm_c_from_parts(form.type, parts);
    result.origin = form.origin;
    return result;
}
