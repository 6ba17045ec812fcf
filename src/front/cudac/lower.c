/* Lowers an expression by its kind. */
#include "src/front/cudac/reader.h"

static gm_c_value literal(gm_c_reader *reader, const gm_c_token *token) {
    gm_c_literal value = gm_c_read_literal(reader->task, token);
    if (!gm_types[value.type].is_float) {
        gm_c_value integer = gm_c_integer(reader, value.type, (int64_t)value.integer);
        if (token->kind == GM_C_NUMBER && !strstr(token->text, "ll") && !strstr(token->text, "LL"))
            integer.type = gm_c_twin(value.type);
        return integer;
    }
    if (reader->index && value.type == GM_F64 && !strchr(token->text, '.')) {
        gm_number number = gm_cudac_constant(reader->task, (gm_snippet){token->text, token->place},
                                             (gm_params){0}, false);
        if (!number.is_float)
            return gm_c_from_number(reader, number);
    }
    return gm_c_real(reader, value.type, value.real);
}

static bool is_this(const gm_c_node *node) {
    return node->kind == GM_C_NAME && strcmp(node->name, "this") == 0;
}

gm_c_value gm_c_lower_pointee(gm_c_reader *reader, const gm_c_node *node) {
    if (is_this(node))
        return gm_c_this(reader);
    gm_c_value pointer = gm_c_lower(reader, node);
    gm_c_value own = gm_c_call_operator(reader, "->", &pointer, 1);
    return gm_c_dereference(reader, own.type ? own : pointer);
}

gm_c_value gm_c_value_of(gm_c_reader *reader, const gm_c_symbol *symbol, const char *name) {
    if (symbol->field)
        return gm_c_field_named(reader, gm_c_as_base(reader, gm_c_this(reader), symbol->value.type),
                                symbol->field);
    if (symbol->functions.count == 1 && !symbol->functions.items->scope->type)
        return gm_c_function_object(reader, symbol, name);
    if (!gm_c_is_value(symbol))
        GM_C_REFUSE(reader, "this use of '%.80s'", name);
    return gm_c_locate(reader, symbol->value);
}

static gm_c_value named(gm_c_reader *reader, const gm_c_node *node) {
    const char *name = node->name;
    if (is_this(node))
        return gm_c_address(reader, gm_c_this(reader));
    if (node->arguments)
        GM_C_REFUSE(reader, "this use of '%.80s'", name);
    if (node->symbol)
        return gm_c_value_of(reader, node->symbol, name);
    gm_c_value value = reader->index ? gm_c_index_name(reader, name) : (gm_c_value){0};
    if (!value.type)
        value = gm_c_builtin_name(reader, gm_c_plain_name(name));
    if (!value.type)
        gm_c_fail_unknown(reader, "name", name);
    return value;
}

static gm_c_value assignable(gm_c_reader *reader, gm_c_value target, const gm_c_node *node) {
    const char *problem = NULL;
    if (target.type->kind == GM_C_ARRAY)
        problem = "is an array, so it needs a subscript to be assigned to";
    else if (target.type->qualifiers & GM_C_CONST)
        problem = "is constant, so it cannot be assigned to";
    else if (target.storage == GM_C_TEMPORARY && node->kind == GM_C_CONDITIONAL)
        GM_C_REFUSE(reader, "an assignment to the result of ?:");
    else if (target.storage == GM_C_TEMPORARY)
        problem = "is not a variable, so it cannot be assigned to";
    if (problem)
        GM_C_FAIL(reader, NULL, "'%s' %s", gm_c_written(reader->task, node->first, node->last),
                  problem);
    return target;
}

static gm_c_value assign(gm_c_reader *reader, gm_c_value target, gm_c_value value) {
    value = gm_c_convert(reader, value, target.type);
    gm_c_write(reader, target, value);
    return value;
}

static gm_c_value increment(gm_c_reader *reader, const gm_c_node *node) {
    gm_c_value target = gm_c_lower(reader, node->a), one = gm_c_integer(reader, GM_S32, 1);
    gm_c_value own = gm_c_call_operator(reader, node->token->text, (gm_c_value[]){target, one},
                                        node->kind == GM_C_PREFIX ? 1 : 2);
    if (own.type)
        return own;
    gm_c_value before = gm_c_read(reader, assignable(reader, target, node->a));
    gm_c_value after =
        assign(reader, target, gm_c_binary(reader, node->token->text + 1, before, one));
    return node->kind == GM_C_PREFIX ? after : before;
}

/* The right side runs first, as in C++17. The target's type is known only by lowering it. */
static gm_c_value assignment(gm_c_reader *reader, const gm_c_node *node) {
    size_t mark = gm_c_mark(reader);
    gm_c_value target = gm_c_lower(reader, node->a);
    if (!gm_c_class_of(target.type))
        assignable(reader, target, node->a);
    gm_c_code locating = gm_c_cut(reader, mark);
    const char *sign = node->token->text;
    gm_c_value source =
        *sign == '=' ? gm_c_lower_for(reader, node->b, target.type) : gm_c_lower(reader, node->b);
    gm_c_value value = gm_c_read(reader, source);
    gm_c_paste(reader, locating);
    bool is_plain_copy = *sign == '=' && gm_c_same_type(target.type, source.type) &&
                         !(gm_c_class_of(target.type) && gm_c_class_of(target.type)->copies_itself);
    gm_c_value operands[] = {target, gm_c_class_of(source.type) ? source : value};
    gm_c_value own =
        is_plain_copy ? (gm_c_value){0} : gm_c_call_operator(reader, sign, operands, 2);
    if (own.type)
        return own;
    assignable(reader, target, node->a);
    if (*sign == '=')
        return gm_c_copy_whole(reader, target, source) ? value : assign(reader, target, value);
    sign = gm_substring(reader->task, sign, strlen(sign) - 1);
    return assign(reader, target, gm_c_binary(reader, sign, target, value));
}

static gm_c_value prefix(gm_c_reader *reader, const gm_c_node *node) {
    const char *sign = node->token->text;
    if (sign[1])
        return increment(reader, node);
    if (*sign == '*' && is_this(node->a))
        return gm_c_this(reader);
    if (*sign == '*')
        reader->row = node->a;
    gm_c_value operand = gm_c_lower(reader, node->a);
    if (gm_c_among(sign, "* &") && gm_c_class_of(operand.type)) {
        gm_c_value own = gm_c_call_operator(reader, sign, &operand, 1);
        if (own.type)
            return own;
    }
    if (*sign == '*')
        return gm_c_dereference(reader, gm_c_operand(reader, operand));
    if (*sign != '&')
        return gm_c_unary(reader, sign, operand);
    if (node->a->symbol && node->a->kind == GM_C_NAME && node->a->symbol->functions.count)
        return operand;
    if (operand.storage == GM_C_TEMPORARY && !(operand.type->qualifiers & GM_C_CONST))
        GM_C_FAIL(reader, NULL, "only a variable or an element has an address");
    return gm_c_address(reader, operand);
}

static bool is_arithmetic_link(const gm_c_node *node) {
    return node->kind == GM_C_BINARY && !gm_c_is_logical(node);
}

static gm_c_value binary(gm_c_reader *reader, const gm_c_node *node) {
    if (gm_c_is_logical(node))
        return gm_c_lower_logical(reader, node);
    gm_c_chain chain = gm_c_left_chain(&reader->parser, node, is_arithmetic_link);
    const gm_c_node *leftmost = chain.items[chain.count - 1]->a;
    if (reader->row == node)
        reader->row = leftmost;
    gm_c_value value = gm_c_lower(reader, leftmost);
    for (size_t i = chain.count; i--;) {
        const gm_c_node *link = chain.items[i];
        reader->builder.place = link->token->place;
        if (!value.type->record)
            value = gm_c_read(reader, value);
        value = gm_c_binary(reader, link->token->text, value, gm_c_lower(reader, link->b));
        value.node = link;
    }
    return value;
}

static bool is_comma(const gm_c_node *node) {
    return node->kind == GM_C_COMMA;
}

static gm_c_value comma(gm_c_reader *reader, const gm_c_node *node) {
    gm_c_chain chain = gm_c_left_chain(&reader->parser, node, is_comma);
    reader->unused = chain.items[chain.count - 1]->a;
    gm_c_value left = gm_c_lower(reader, reader->unused);
    for (size_t i = chain.count; i--;) {
        if (i)
            reader->unused = chain.items[i]->b;
        gm_c_value operands[] = {left, gm_c_lower(reader, chain.items[i]->b)};
        if (gm_c_call_operator(reader, ",", operands, 2).type)
            GM_C_REFUSE(reader, "an overloaded comma");
        left = operands[1];
    }
    return left;
}

static gm_c_value unevaluated(gm_c_reader *reader, const gm_c_node *node) {
    size_t mark = gm_c_mark(reader);
    reader->row = node;
    gm_c_value value = gm_c_lower(reader, node);
    gm_c_cut(reader, mark);
    return value;
}

const gm_c_type *gm_c_type_of(gm_c_reader *reader, const gm_c_node *node) {
    return unevaluated(reader, node).type;
}

const gm_c_type *gm_c_declared_type_of(gm_c_reader *reader, const gm_c_node *node) {
    gm_c_value value = unevaluated(reader, node);
    bool is_bracketed =
        gm_c_is(node->first, "(") && gm_c_after_brackets(reader->task, node->first) > node->last;
    bool is_name = !is_bracketed && (node->kind == GM_C_NAME || node->kind == GM_C_MEMBER);
    bool is_reference = is_name ? node->symbol && node->symbol->is_reference
                                : value.storage != GM_C_TEMPORARY && !value.is_expiring;
    return is_reference ? gm_c_derive(reader->task, GM_C_REFERENCE, value.type, 0) : value.type;
}

static gm_c_value size(gm_c_reader *reader, const gm_c_node *node) {
    const gm_c_type *type = node->type ? node->type : gm_c_type_of(reader, node->a);
    if (type->kind == GM_C_REFERENCE)
        type = type->target;
    uint64_t bytes = gm_c_bytes(type);
    if (!bytes)
        GM_C_FAIL(reader, NULL, "the size of %s is not known", gm_c_type_text(reader->task, type));
    bytes = gm_c_is(node->token, "sizeof") ? bytes : gm_c_align(type);
    return (gm_c_value){gm_c_twin(GM_U64), .bits = gm_c_bits(reader, bytes)};
}

static gm_c_value by_kind(gm_c_reader *reader, const gm_c_node *node) {
    switch (node->kind) {
    case GM_C_LITERAL: return literal(reader, node->token);
    case GM_C_NAME: return named(reader, node);
    case GM_C_PREFIX: return prefix(reader, node);
    case GM_C_POSTFIX: return increment(reader, node);
    case GM_C_BINARY: return binary(reader, node);
    case GM_C_ASSIGNMENT: return assignment(reader, node);
    case GM_C_CONDITIONAL: return gm_c_lower_conditional(reader, node);
    case GM_C_COMMA: return comma(reader, node);
    case GM_C_CALL: return gm_c_lower_call(reader, node);
    case GM_C_SUBSCRIPT: return gm_c_lower_subscript(reader, node);
    case GM_C_MEMBER: return gm_c_lower_member(reader, node);
    case GM_C_CAST:
        return gm_c_cast(reader, gm_c_lower_for(reader, node->a, node->type), node->type);
    case GM_C_LAMBDA: return gm_c_lower_lambda(reader, node);
    case GM_C_SIZEOF: return size(reader, node);
    case GM_C_BRACES:
        if (node->type)
            return gm_c_lower_braces(reader, node, node->type);
        GM_C_REFUSE(reader, "a list in braces with no type before it");
    default: return gm_c_lower_string(reader, node);
    }
}

gm_c_value gm_c_lower(gm_c_reader *reader, const gm_c_node *node) {
    gm_place outer = reader->builder.place;
    reader->builder.place = node->token->place;
    gm_c_enter(&reader->parser, node->token->place);
    gm_c_value value = by_kind(reader, node);
    gm_c_leave(&reader->parser);
    reader->builder.place = outer;
    value.node = node;
    return value;
}

gm_c_value gm_c_lower_for(gm_c_reader *reader, const gm_c_node *node, const gm_c_type *type) {
    if (node->kind == GM_C_BRACES && !node->type)
        return gm_c_lower_braces(reader, node, type);
    if (gm_c_takes_string(type, node))
        return gm_c_chars_of_string(reader, node, type);
    if (type->kind == GM_C_POINTER)
        reader->row = node;
    return gm_c_lower(reader, node);
}

void gm_c_lower_unused(gm_c_reader *reader, const gm_c_node *node) {
    reader->unused = node;
    gm_c_lower(reader, node);
}
