/* Arithmetic, comparisons and pointer arithmetic. */
#include "src/front/cudac/reader.h"

static const struct binary_operator {
    const char *sign;
    gm_op op;
    uint32_t relations;
} operators[] = {
    {"+", GM_OP_ADD},
    {"-", GM_OP_SUB},
    {"*", GM_OP_MUL},
    {"/", GM_OP_DIV},
    {"%", GM_OP_REM},
    {"&", GM_OP_AND},
    {"|", GM_OP_OR},
    {"^", GM_OP_XOR},
    {"<<", GM_OP_SHL},
    {">>", GM_OP_SHR},
    {"<", GM_OP_COMPARE, GM_LESS},
    {">", GM_OP_COMPARE, GM_GREATER},
    {"<=", GM_OP_COMPARE, GM_LESS | GM_EQUAL},
    {">=", GM_OP_COMPARE, GM_GREATER | GM_EQUAL},
    {"==", GM_OP_COMPARE, GM_EQUAL},
    {"!=", GM_OP_COMPARE, GM_LESS | GM_GREATER | GM_UNORDERED},
};

_Noreturn static void fail_on_operands(gm_c_reader *reader, const char *sign, gm_c_value a,
                                       gm_c_value b) {
    const char *hint = NULL;
    if (a.type->record || b.type->record)
        hint = "CUDA has no operators on vectors or structs: use each member, such as .x";
    else if (a.type->kind == GM_C_POINTER || b.type->kind == GM_C_POINTER)
        hint = "is a subscript missing?";
    else if (gm_c_among(sign, "% ^"))
        hint = *sign == '%' ? "use fmodf" : "'^' is C's exclusive or; a power is powf";
    GM_C_FAIL(reader, hint, "'%s' cannot be applied to %s and %s", sign, GM_C_TYPE_TEXT(reader, a),
              GM_C_TYPE_TEXT(reader, b));
}

static uint32_t arithmetic_flags(gm_op op, gm_type type) {
    if (op != GM_OP_ADD && op != GM_OP_SUB && op != GM_OP_MUL)
        return 0;
    return gm_types[type].is_float ? GM_CONTRACTIBLE : gm_types[type].is_signed ? GM_NO_WRAP : 0;
}

/* Params are ints, so a product of sizes can overflow unseen. It is an error only if it is run. */
static void trap_on_overflow(gm_c_reader *reader, const gm_inst *inst, const char *sign) {
    const uint64_t *a = gm_c_known(reader, inst->sources[0]);
    const uint64_t *b = gm_c_known(reader, inst->sources[1]);
    if (reader->file || inst->flags != GM_NO_WRAP || inst->type != GM_S32 || !a || !b)
        return;
    long long x = gm_extend(*a, GM_S32), y = gm_extend(*b, GM_S32);
    long long exact = *sign == '+' ? x + y : *sign == '-' ? x - y : x * y;
    if (exact < INT32_MIN || exact > INT32_MAX)
        gm_c_emit(reader,
                  (gm_inst){GM_OP_TRAP, .text = gm_format(reader->task,
                                                          "%lld %s %lld overflows an int; cast one "
                                                          "side to long long",
                                                          x, sign, y)});
}

/* CUDA's headers divide halves as floats, by a reciprocal. */
static gm_value divide_halves(gm_c_reader *reader, gm_type type, gm_value a, gm_value b) {
    gm_type half = gm_types[type].half;
    if (half) {
        gm_value quotients[2];
        for (int i = 0; i < 2; i++) {
            gm_value dividend = gm_c_unpack_half(reader, a, i);
            quotients[i] = divide_halves(reader, half, dividend, gm_c_unpack_half(reader, b, i));
        }
        return gm_c_pack_halves(reader, quotients[0], quotients[1]);
    }
    a = gm_c_convert_bits(reader, a, type, GM_F32);
    b = gm_c_convert_bits(reader, b, type, GM_F32);
    b = gm_c_compute(reader,
                     (gm_inst){GM_OP_RCP, GM_F32, .flags = GM_APPROXIMATE | GM_FTZ, GM_SOURCES(b)});
    return gm_c_convert_bits(reader, GM_C_OP(reader, MUL, GM_F32, a, b), GM_F32, type);
}

static gm_c_value arithmetic(gm_c_reader *reader, const struct binary_operator *row, gm_c_value a,
                             gm_c_value b) {
    gm_op op = row->op;
    bool is_shift = op == GM_OP_SHL || op == GM_OP_SHR;
    const gm_c_type *result = gm_c_arithmetic_type(a.type, (is_shift ? a : b).type);
    gm_type type = result->scalar;
    bool is_float = gm_types[type].is_float;
    if ((gm_c_among(row->sign, "% & | ^ << >>") && (is_float || !gm_c_is_integer(b.type))) ||
        (op == GM_OP_COMPARE && gm_types[type].half))
        fail_on_operands(reader, row->sign, a, b);
    gm_value x = gm_c_as(reader, a, type), y = gm_c_as(reader, b, is_shift ? GM_U32 : type);
    if (op == GM_OP_COMPARE) {
        uint32_t relations = is_float ? row->relations : row->relations & ~(uint32_t)GM_UNORDERED;
        return gm_c_temporary(GM_PRED, gm_c_compare(reader, relations, type, x, y));
    }
    if (op == GM_OP_DIV && is_float && type != GM_F32 && type != GM_F64)
        return gm_c_temporary(type, divide_halves(reader, type, x, y));
    if (op == GM_OP_DIV && is_float && x == gm_c_real(reader, type, 1).bits)
        return gm_c_temporary(type, GM_C_OP(reader, RCP, type, y));
    gm_inst inst = {op, type, .flags = arithmetic_flags(op, type), GM_SOURCES(x, y)};
    trap_on_overflow(reader, &inst, row->sign);
    return (gm_c_value){result, .bits = gm_c_compute(reader, inst)};
}

static uint64_t element_bytes(gm_c_reader *reader, gm_c_value pointer) {
    uint64_t bytes = gm_c_bytes(pointer.type->target);
    if (!bytes)
        GM_C_FAIL(reader, "cast it to char * or to its elements' type",
                  "the size of what a %s points to is not known", GM_C_TYPE_TEXT(reader, pointer));
    return bytes;
}

gm_c_value gm_c_advance(gm_c_reader *reader, gm_c_value pointer, gm_c_value count, int sign) {
    gm_type type = gm_c_address_type(pointer.origin.space);
    gm_value stride =
        gm_c_integer(reader, type, sign * (int64_t)element_bytes(reader, pointer)).bits;
    gm_value bytes = GM_C_OP(reader, MUL, type, gm_c_as(reader, count, type), stride);
    return (gm_c_value){pointer.type, .bits = GM_C_OP(reader, ADD, type, pointer.bits, bytes),
                        .origin = pointer.origin};
}

static gm_c_value on_two_pointers(gm_c_reader *reader, const struct binary_operator *row,
                                  gm_c_value a, gm_c_value b) {
    a = gm_c_convert(reader, a, a.type->kind == GM_C_POINTER ? a.type : b.type);
    b = gm_c_convert(reader, b, a.type);
    if (a.origin.space != b.origin.space) {
        a = gm_c_generic(reader, a);
        b = gm_c_generic(reader, b);
    }
    gm_type type = gm_c_address_type(a.origin.space);
    gm_c_value result =
        arithmetic(reader, row, gm_c_temporary(type, a.bits), gm_c_temporary(type, b.bits));
    if (row->op == GM_OP_COMPARE)
        return result;
    gm_value bytes = gm_c_as(reader, result, GM_S64);
    gm_value size = gm_c_bits(reader, element_bytes(reader, a));
    return (gm_c_value){gm_c_twin(GM_S64), .bits = GM_C_OP(reader, DIV, GM_S64, bytes, size)};
}

static gm_c_value on_pointers(gm_c_reader *reader, const struct binary_operator *row, gm_c_value a,
                              gm_c_value b) {
    if ((row->op == GM_OP_ADD || row->op == GM_OP_SUB) && gm_c_is_integer(b.type))
        return gm_c_advance(reader, a, b, row->op == GM_OP_ADD ? 1 : -1);
    if (row->op == GM_OP_ADD && gm_c_is_integer(a.type))
        return gm_c_advance(reader, b, a, 1);
    if (row->op == GM_OP_COMPARE || (row->op == GM_OP_SUB && a.type->kind == b.type->kind))
        return on_two_pointers(reader, row, a, b);
    fail_on_operands(reader, row->sign, a, b);
}

gm_c_value gm_c_binary(gm_c_reader *reader, const char *sign, gm_c_value a, gm_c_value b) {
    gm_c_value own = gm_c_call_operator(reader, sign, (gm_c_value[]){a, b}, 2);
    if (own.type)
        return own;
    const struct binary_operator *row = operators;
    while (strcmp(row->sign, sign) != 0)
        row++;
    a = gm_c_read(reader, gm_c_operand(reader, a));
    b = gm_c_read(reader, gm_c_operand(reader, b));
    if (a.type->record || b.type->record)
        fail_on_operands(reader, sign, a, b);
    if (a.type->kind == GM_C_POINTER || b.type->kind == GM_C_POINTER)
        return on_pointers(reader, row, a, b);
    return arithmetic(reader, row, a, b);
}

gm_c_value gm_c_unary(gm_c_reader *reader, const char *sign, gm_c_value a) {
    gm_c_value own = gm_c_call_operator(reader, sign, &a, 1);
    if (own.type)
        return own;
    if (*sign == '!')
        return gm_c_temporary(GM_PRED, GM_C_OP(reader, NOT, GM_PRED, gm_c_as(reader, a, GM_PRED)));
    a = gm_c_operand(reader, a);
    if (*sign == '~' ? !gm_c_is_integer(a.type) : a.type->kind != GM_C_ARITHMETIC)
        GM_C_FAIL(reader, NULL, "'%s' cannot be applied to %s", sign, GM_C_TYPE_TEXT(reader, a));
    gm_type type = gm_c_promoted(a.type->scalar);
    gm_value bits = gm_c_as(reader, a, type);
    if (*sign == '~')
        bits = GM_C_OP(reader, NOT, type, bits);
    else if (*sign == '-')
        bits = gm_c_compute(
            reader,
            (gm_inst){GM_OP_NEG, type, GM_SOURCES(bits),
                      .flags = gm_types[type].is_float ? 0 : arithmetic_flags(GM_OP_SUB, type)});
    return (gm_c_value){gm_c_arithmetic_type(a.type, a.type), .bits = bits};
}
