/* C's arithmetic on numbers and pointers. What C leaves undefined is not known. */
#include "src/front/launches/reader.h"

#include <float.h>
#include <math.h>

static bool fits(int64_t value, gm_type type) {
    return gm_types[type].is_float ||
           (gm_extend((uint64_t)value, type) == value && (value >= 0 || gm_types[type].is_signed));
}

static const h_slope *slope_within(const h_slope *slope, gm_type type) {
    int64_t least, greatest;
    bool is_within = slope && gm_h_slope_range(slope, &least, &greatest) && fits(least, type) &&
                     fits(greatest, type);
    return is_within ? slope : NULL;
}

static double rounded(double real, gm_type type) {
    if (type == GM_F64)
        return real;
    /* The bits of its significand, its least exponent, and the exponent that is too large. */
    int bits = type == GM_F32 ? FLT_MANT_DIG : type == GM_F16 ? 11 : 8;
    int least = type == GM_F16 ? -13 : FLT_MIN_EXP, limit = type == GM_F16 ? 16 : FLT_MAX_EXP;
    int exponent = 0;
    if (!isfinite(real))
        return real;
    frexp(real, &exponent);
    int last_place = GM_MAX(exponent, least) - bits;
    real = ldexp(rint(ldexp(real, -last_place)), last_place);
    return fabs(real) >= ldexp(1, limit) ? copysign((double)INFINITY, real) : real;
}

static h_value truncated(h_reader *in, double real, const h_type *type) {
    const gm_type_info *info = &gm_types[type->scalar];
    double limit = ldexp(1, info->bits - info->is_signed);
    real = trunc(real);
    if (!(real < limit && real >= (info->is_signed ? -limit : 0)))
        return gm_h_unknown(type, gm_h_final_doubt(in, "a number too large for its type"));
    return (h_value){.type = type, .bits = real < 0 ? (uint64_t)(int64_t)real : (uint64_t)real};
}

h_value gm_h_convert_number(h_reader *in, h_value value, const h_type *type) {
    gm_type to = type->scalar;
    h_value result = {.type = type, .doubt = value.doubt};
    if (to == GM_PRED && gm_h_truth(&value) != H_UNDECIDED) {
        result.doubt = NULL;
        result.bits = gm_h_truth(&value) == H_TRUE;
    } else if (value.type->kind != H_IS_NUMBER) {
        if (to != GM_PRED)
            gm_h_escape(in, &value);
        result.doubt = value.doubt ? value.doubt : gm_h_doubt(in, "an address");
    } else if (value.doubt) {
        result.is_exact = value.is_exact;
        result.slope = slope_within(value.slope, to);
        result.below = value.below && fits(value.below - 1, to) ? value.below : 0;
        result.draw = value.draw;
    } else if (gm_types[to].is_float) {
        result.real = rounded(gm_h_real(&value), to);
    } else if (gm_h_is_integer(value.type)) {
        result.bits = (uint64_t)gm_extend(value.bits, to);
    } else {
        result = truncated(in, value.real, type);
    }
    result.settings = value.settings;
    return result;
}

static gm_type promoted(gm_type type) {
    return !gm_types[type].is_float && gm_types[type].bits < 32 ? GM_S32 : type;
}

const h_type *gm_h_common_type(const h_type *a, const h_type *b) {
    static const gm_type ranks[] = {GM_F64, GM_F32, GM_F16, GM_BF16, GM_U64, GM_S64, GM_U32};
    for (size_t i = 0; i < GM_COUNT(ranks); i++) {
        if (a->scalar != ranks[i] && b->scalar != ranks[i])
            continue;
        if (gm_types[ranks[i]].bits == 64 && ranks[i] != GM_F64 &&
            (strstr(a->name, "long long") || strstr(b->name, "long long")))
            return gm_h_builtin_type(ranks[i] == GM_U64 ? "unsigned long long" : "long long");
        return gm_h_number_type(ranks[i]);
    }
    return gm_h_number_type(GM_S32);
}

static bool is_comparison(const char *operation) {
    return strchr("<>=!", operation[0]) && (operation[1] == '=' || !operation[1]);
}

static h_value compared(const char *operation, bool is_less, bool is_equal, bool is_greater) {
    bool holds = operation[0] == '!' ? !is_equal
                 : operation[0] == '='
                     ? is_equal
                     : (operation[0] == '<' ? is_less : is_greater) || (operation[1] && is_equal);
    return gm_h_integer(GM_PRED, holds);
}

static h_value real_result(h_reader *in, const char *operation, const h_value *a, double y) {
    double x = a->real;
    if (is_comparison(operation))
        return compared(operation, x<y, x == y, x> y);
    if (!strchr("+-*/", operation[0]) || gm_types[a->type->scalar].bits < 32 ||
        (operation[0] == '/' && y == 0))
        return gm_h_unknown(a->type, gm_h_doubt(in, "the result of '%s'", operation));
    double real = operation[0] == '+'   ? x + y
                  : operation[0] == '-' ? x - y
                  : operation[0] == '*' ? x * y
                                        : x / y;
    return (h_value){.type = a->type, .real = rounded(real, a->type->scalar)};
}

/* Returns false where the result is undefined. */
static bool signed_result(char operation, int64_t x, int64_t y, int64_t *result) {
    switch (operation) {
    case '+': return !__builtin_add_overflow(x, y, result);
    case '-': return !__builtin_sub_overflow(x, y, result);
    case '*': return !__builtin_mul_overflow(x, y, result);
    default:
        if (x == INT64_MIN && y == -1)
            return false;
        *result = operation == '/' ? x / y : x % y;
        return true;
    }
}

static uint64_t unsigned_result(char operation, uint64_t x, uint64_t y) {
    switch (operation) {
    case '+': return x + y;
    case '-': return x - y;
    case '*': return x * y;
    case '/': return x / y;
    case '%': return x % y;
    case '&': return x & y;
    case '|': return x | y;
    default: return x ^ y;
    }
}

static h_value integer_result(h_reader *in, const char *operation, const h_value *a, uint64_t y) {
    gm_type type = a->type->scalar;
    bool is_signed = gm_types[type].is_signed;
    uint64_t x = a->bits;
    if (is_comparison(operation)) {
        bool is_less = is_signed ? (int64_t)x < (int64_t)y : x < y;
        return compared(operation, is_less, x == y, !is_less && x != y);
    }
    if (strchr("<>", operation[0])) {
        if (y >= gm_types[type].bits)
            return gm_h_unknown(a->type, gm_h_final_doubt(in, "a shift that is too long"));
        return gm_h_integer(type, operation[0] == '<' ? x << y
                                  : is_signed         ? (uint64_t)((int64_t)x >> y)
                                                      : x >> y);
    }
    if (strchr("/%", operation[0]) && !y)
        return gm_h_unknown(a->type, gm_h_final_doubt(in, "a division by zero"));
    if (!is_signed || strchr("&|^", operation[0]))
        return gm_h_integer(type, unsigned_result(operation[0], x, y));
    int64_t result = 0;
    if (!signed_result(operation[0], (int64_t)x, (int64_t)y, &result) || !fits(result, type))
        return gm_h_unknown(a->type, gm_h_final_doubt(in, "arithmetic that overflows its type"));
    return gm_h_integer(type, (uint64_t)result);
}

/* What can still be said: its slope, or that it is random below some limit. */
static h_value doubtful_result(h_reader *in, const char *operation, const h_value *a,
                               const h_value *b) {
    const h_type *type = is_comparison(operation) ? gm_h_number_type(GM_PRED) : a->type;
    h_value result = gm_h_unknown(type, gm_h_either(in, a->doubt, b->doubt));
    if (!gm_h_is_integer(a->type))
        return result;
    if (strchr("+-*", operation[0]))
        result.slope = slope_within(gm_h_combine_slopes(in, operation[0], a, b), type->scalar);
    bool is_mask = operation[0] == '&' && !(b->bits & (b->bits + 1));
    uint64_t limit = b->bits + is_mask;
    if (a->below > INT32_MAX && !b->doubt && (operation[0] == '%' || is_mask) &&
        limit <= a->below) {
        result.below = (uint32_t)limit;
        result.draw = a->draw;
    }
    return result;
}

static h_value on_numbers(h_reader *in, const char *operation, h_value a, h_value b) {
    bool is_shift = strchr("<>", operation[0]) && operation[1] == operation[0];
    const h_type *type =
        is_shift ? gm_h_number_type(promoted(a.type->scalar)) : gm_h_common_type(a.type, b.type);
    a = gm_h_convert_number(in, a, type);
    b = is_shift ? b : gm_h_convert_number(in, b, type);
    if (a.doubt || b.doubt)
        return doubtful_result(in, operation, &a, &b);
    h_value result = gm_h_is_integer(type) ? integer_result(in, operation, &a, b.bits)
                                           : real_result(in, operation, &a, gm_h_real(&b));
    result.type = is_comparison(operation) ? result.type : type;
    return result;
}

static h_value element_size(h_reader *in, const h_value *pointer) {
    const h_type *element = pointer->type->element;
    h_value size = gm_h_integer(GM_S64, gm_h_size(element));
    /* The host's records are laid out somehow, and that is enough to tell elements apart. */
    bool is_private = element->kind == H_IS_RECORD && pointer->object && pointer->object->type;
    size.doubt = is_private ? NULL : gm_h_size_doubt(in, element);
    return size;
}

static h_value offset_of(const h_value *pointer) {
    return (h_value){.type = gm_h_number_type(GM_S64),
                     .bits = pointer->bits,
                     .doubt = pointer->doubt,
                     .slope = pointer->slope};
}

static h_value advanced(h_reader *in, const char *operation, h_value pointer, h_value count) {
    count = gm_h_convert_number(in, count, gm_h_number_type(GM_S64));
    h_value bytes =
        gm_h_is_zero(&count) ? count : on_numbers(in, "*", count, element_size(in, &pointer));
    h_value offset = on_numbers(in, operation, offset_of(&pointer), bytes);
    return (h_value){.type = pointer.type,
                     .object = pointer.object,
                     .bits = offset.bits,
                     .doubt = offset.doubt,
                     .slope = offset.slope};
}

static h_value on_pointers(h_reader *in, const char *operation, h_value a, h_value b) {
    if (a.object && a.object == b.object) {
        h_value result = on_numbers(in, operation, offset_of(&a), offset_of(&b));
        return operation[0] == '-' ? on_numbers(in, "/", result, element_size(in, &a)) : result;
    }
    bool has_null = gm_h_is_zero(&a) || gm_h_is_zero(&b);
    h_truth first = gm_h_truth(&a), second = gm_h_truth(&b);
    if (strchr("=!", operation[0]) && has_null && first != H_UNDECIDED && second != H_UNDECIDED)
        return compared(operation, false, first == second, false);
    const h_doubt *doubt = gm_h_either(in, a.doubt, b.doubt);
    return gm_h_unknown(gm_h_number_type(is_comparison(operation) ? GM_PRED : GM_S64),
                        doubt ? doubt : gm_h_doubt(in, "where two buffers lie"));
}

static bool is_address(const h_value *value) {
    return value->type->kind == H_IS_POINTER || value->type->kind == H_IS_FUNCTION;
}

static h_value result_of(h_reader *in, const char *operation, h_value a, h_value b) {
    if (a.type->kind == H_IS_NUMBER && b.type->kind == H_IS_NUMBER)
        return on_numbers(in, operation, a, b);
    if (a.type->kind == H_IS_POINTER && !is_address(&b) && strchr("+-", operation[0]))
        return advanced(in, operation, a, b);
    if (b.type->kind == H_IS_POINTER && !is_address(&a) && operation[0] == '+')
        return advanced(in, operation, b, a);
    if ((is_address(&a) || is_address(&b)) && (is_comparison(operation) || operation[0] == '-'))
        return on_pointers(in, operation, a, b);
    const h_doubt *doubt = gm_h_either(in, a.doubt, b.doubt);
    return gm_h_unknown(&gm_h_opaque_type,
                        doubt ? doubt : gm_h_doubt(in, "the result of '%s'", operation));
}

h_value gm_h_binary(h_reader *in, const char *operation, h_value a, h_value b) {
    h_value result = result_of(in, operation, a, b);
    result.settings = a.settings | b.settings;
    return result;
}

h_value gm_h_unary(h_reader *in, const char *operation, h_value a) {
    if (operation[0] == '!')
        return gm_h_binary(in, "==", gm_h_convert_number(in, a, gm_h_number_type(GM_PRED)),
                           gm_h_integer(GM_S32, 0));
    if (operation[0] == '~')
        return gm_h_binary(in, "^", a, gm_h_integer(GM_S32, UINT64_MAX));
    return a.type->kind == H_IS_POINTER
               ? a
               : gm_h_binary(in, "*", a,
                             gm_h_integer(GM_S32, operation[0] == '-' ? UINT64_MAX : 1));
}
