/* Operators. One that is applied to a record is a call. */
#include "src/front/launches/reader.h"

static h_values values_of(h_reader *in, const h_value *values, size_t count) {
    return (h_values){gm_copy(in->task, values, count, sizeof *values), count, count};
}

/* `operands` are one or two. */
static h_value overloaded(h_reader *in, const char *operation, const h_value *operands,
                          size_t count) {
    const char *name = gm_format(in->task, "operator%s", operation);
    h_value result;
    if (gm_h_call_member(in, operands[0], name, values_of(in, operands + 1, count - 1), &result))
        return result;
    h_node written = {H_NAME, .text = name, .span = {in->site, in->site}};
    h_values arguments = values_of(in, operands, count);
    bool is_stream = operands[0].type->kind == H_IS_OPAQUE;
    if (!gm_h_find(in, &written, &result))
        result = (h_value){0};
    gm_h_find_associated(in, &written, arguments, &result);
    if (!is_stream && result.type)
        return gm_h_call(in, result, arguments);
    if (gm_h_same(operation, "<<") && is_stream)
        return gm_h_unknown(&gm_h_opaque_type, gm_h_opaque_type.doubt);
    return gm_h_call_unread(in, name, arguments, H_MAY_BIND);
}

h_value gm_h_dereference(h_reader *in, h_value pointer, const char *operator_name) {
    h_value result;
    if (!pointer.type->record)
        return gm_h_target(in, gm_h_load(in, pointer));
    if (!gm_h_call_member(in, pointer, operator_name, (h_values){0}, &result))
        result = gm_h_call_unread(in, operator_name, values_of(in, &pointer, 1), H_MAY_BIND);
    return result.category == H_LOCATION && operator_name[8] == '*'
               ? result
               : gm_h_target(in, gm_h_load(in, result));
}

h_value gm_h_index(h_reader *in, h_value base, h_value index) {
    if (base.type->record)
        return overloaded(in, "[]", (h_value[]){base, index}, 2);
    if (base.type->kind == H_IS_TENSOR && gm_h_load(in, base).bits)
        return gm_h_tensor_size(in, gm_h_load(in, base), gm_h_load(in, index));
    h_value element = gm_h_binary(in, "+", gm_h_load(in, base), gm_h_load(in, index));
    if (base.type->kind == H_IS_TENSOR)
        gm_h_forget(in, gm_h_load(in, base), true, gm_h_doubt(in, "an element of a tensor"));
    return gm_h_target(in, element);
}

static h_value arithmetic(h_reader *in, const char *operation, h_value a, h_value b) {
    if (a.type->record || b.type->record)
        return overloaded(in, operation, (h_value[]){a, b}, 2);
    /* What is shifted may be a stream that reads. */
    if (a.type->kind == H_IS_OPAQUE && gm_h_same(operation, ">>") && b.category == H_LOCATION) {
        gm_h_forget(in, b, false, gm_h_doubt(in, "what the program reads"));
        return gm_h_unknown(&gm_h_opaque_type, gm_h_doubt(in, "the state of a stream"));
    }
    return gm_h_binary(in, operation, gm_h_load(in, a), gm_h_load(in, b));
}

static h_value updated(h_reader *in, const char *operation, h_value target, h_value operand) {
    if (target.type->record)
        return overloaded(in, gm_format(in->task, "%s=", operation), (h_value[]){target, operand},
                          2);
    if (target.type->kind == H_IS_TENSOR)
        gm_h_forget(in, target, false, gm_h_doubt(in, "arithmetic on a tensor"));
    else
        gm_h_assign(in, target, arithmetic(in, operation, target, operand));
    return target;
}

static h_value stepped(h_reader *in, const h_node *node) {
    h_value target = gm_h_evaluate(in, node->a);
    if (target.type->record)
        return gm_h_call_unread(in, "an operator", values_of(in, &target, 1), H_MAY_BIND);
    h_value before = gm_h_load(in, target);
    gm_h_assign(in, target, gm_h_binary(in, node->text + 1, before, gm_h_integer(GM_S32, 1)));
    return node->kind == H_POSTFIX ? before : target;
}

static h_value prefixed(h_reader *in, const h_node *node) {
    h_value operand = gm_h_evaluate(in, node->a);
    switch (node->text[0]) {
    case 'd': /* delete */
        if (operand.type->kind == H_IS_POINTER && gm_h_load(in, operand).object)
            gm_h_destroy(in, gm_h_target(in, gm_h_load(in, operand)));
        return gm_h_void();
    case '*':
        return operand.type->kind == H_IS_FUNCTION ? operand
                                                   : gm_h_dereference(in, operand, "operator*");
    case '&':
        return operand.category == H_LOCATION ? gm_h_address(in, operand) : gm_h_load(in, operand);
    case '!': return gm_h_unary(in, "!", gm_h_convert(in, operand, gm_h_number_type(GM_PRED)));
    default:
        return operand.type->record ? overloaded(in, node->text, &operand, 1)
                                    : gm_h_unary(in, node->text, gm_h_load(in, operand));
    }
}

static h_value logical(h_reader *in, const h_node *node) {
    bool decisive = node->text[0] == '|';
    h_value left = gm_h_test(in, node->a), right;
    if (!left.doubt && left.bits == decisive)
        return left;
    if (left.doubt) {
        h_fork fork = gm_h_fork(in, left.doubt);
        right = gm_h_test(in, node->b);
        gm_h_other_arm(in, &fork);
        gm_h_end_fork(in, &fork);
    } else {
        right = gm_h_test(in, node->b);
    }
    if (right.doubt || right.bits != decisive)
        right.doubt = gm_h_either(in, left.doubt, right.doubt);
    right.settings |= left.settings;
    return right;
}

/* The arm as the whole expression has it. */
static h_value balanced(h_reader *in, h_value arm, const h_type *other) {
    if (gm_h_same_type(arm.type, other) || arm.type->record)
        return arm;
    if (arm.type->kind == H_IS_NUMBER && other->kind == H_IS_NUMBER)
        return gm_h_convert(in, arm, gm_h_common_type(arm.type, other));
    arm = gm_h_load(in, arm);
    return other->kind == H_IS_POINTER && gm_h_is_zero(&arm) ? gm_h_zero(other) : arm;
}

/* As in `(c ? a : b) = 1`, `f(c ? a : b)` and `int &r = c ? a : b`, or where a reference is
 * returned. */
static bool may_be_written(const h_reader *in, const h_node *node) {
    const h_token *before = node->span.first - 1;
    if (in->call->result_type && in->call->result_type->kind == H_IS_REFERENCE &&
        !in->call->result_type->element->is_const)
        return true;
    bool is_argument =
        gm_h_is(before, ",") || (gm_h_is(before, "(") && before[-1].kind == GM_C_WORD);
    bool is_target =
        gm_h_is(before, "(") && (gm_h_is(before - 1, "&") || gm_h_is_written(node->span.end));
    return is_argument || is_target || (gm_h_is(before, "=") && gm_h_is(before - 2, "&"));
}

static bool is_variable(const h_value *value) {
    return value->category == H_LOCATION && !value->type->is_const && !value->is_temporary;
}

static h_value either_arm(h_reader *in, const h_node *node, const h_doubt *doubt) {
    h_fork fork = gm_h_fork(in, doubt);
    h_value first = gm_h_evaluate(in, node->b), first_value = gm_h_load(in, first);
    gm_h_other_arm(in, &fork);
    h_value second = gm_h_evaluate(in, node->c), second_value = gm_h_load(in, second);
    bool is_second_live = in->state.is_live;
    gm_h_end_fork(in, &fork);
    if (!fork.first.is_live || !is_second_live)
        return is_second_live ? second_value : first_value;
    if (is_variable(&first) && is_variable(&second) && gm_h_same_type(first.type, second.type) &&
        may_be_written(in, node)) {
        doubt = gm_h_either(in, doubt, gm_h_either(in, first_value.doubt, second_value.doubt));
        return gm_h_join_values(in, &first, &second, doubt);
    }
    first = balanced(in, first_value, second_value.type);
    second = balanced(in, second_value, first_value.type);
    return gm_h_join_values(in, &first, &second, doubt);
}

static h_value conditional(h_reader *in, const h_node *node) {
    h_value test = gm_h_test(in, node->a);
    if (test.doubt)
        return either_arm(in, node, test.doubt);
    const h_node *other = test.bits ? node->c : node->b;
    h_value value = gm_h_evaluate(in, test.bits ? node->b : node->c);
    if (value.type->kind == H_IS_NUMBER)
        value = balanced(in, value, gm_h_peek(in, other).type);
    value.settings |= test.settings;
    return value;
}

h_value gm_h_operate(h_reader *in, const h_node *node) {
    if (node->kind == H_CONDITIONAL)
        return conditional(in, node);
    if (node->kind == H_PREFIX || node->kind == H_POSTFIX)
        return gm_h_among(node->text, "++ --") ? stepped(in, node) : prefixed(in, node);
    if (node->kind == H_ASSIGN) {
        h_value value = gm_h_evaluate(in, node->b), target = gm_h_evaluate(in, node->a);
        if (*node->text)
            return updated(in, node->text, target, value);
        gm_h_assign(in, target, value);
        return target;
    }
    if (gm_h_same(node->text, "&&") || gm_h_same(node->text, "||"))
        return logical(in, node);
    h_value a = gm_h_evaluate(in, node->a), b = gm_h_evaluate(in, node->b);
    if (node->kind == H_INDEX)
        return gm_h_index(in, a, b);
    return node->text[0] == ',' ? b : arithmetic(in, node->text, a, b);
}
