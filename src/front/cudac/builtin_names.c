/* The variables and constants that CUDA's and C's headers declare. */
#include "src/front/cudac/reader.h"

#include <float.h>
#include <math.h>

/* In the order of gm_special. */
static const char *const index_vectors[] = {"threadIdx", "blockDim", "blockIdx", "gridDim"};

static const struct {
    const char *names;
    gm_type type;
    int64_t value;
} integers[] = {
    {"true", GM_PRED, 1},
    {"false", GM_PRED, 0},
    {"warpSize", GM_S32, 32},
    {"CHAR_BIT", GM_S32, 8},
    {"CHAR_MIN SCHAR_MIN INT8_MIN", GM_S32, INT8_MIN},
    {"CHAR_MAX SCHAR_MAX INT8_MAX", GM_S32, INT8_MAX},
    {"UCHAR_MAX UINT8_MAX", GM_S32, UINT8_MAX},
    {"SHRT_MIN INT16_MIN", GM_S32, INT16_MIN},
    {"SHRT_MAX INT16_MAX", GM_S32, INT16_MAX},
    {"USHRT_MAX UINT16_MAX", GM_S32, UINT16_MAX},
    {"INT_MIN INT32_MIN", GM_S32, INT32_MIN},
    {"INT_MAX INT32_MAX RAND_MAX", GM_S32, INT32_MAX},
    {"UINT_MAX UINT32_MAX", GM_U32, UINT32_MAX},
    {"LONG_MIN LLONG_MIN INT64_MIN", GM_S64, INT64_MIN},
    {"LONG_MAX LLONG_MAX INT64_MAX INTPTR_MAX", GM_S64, INT64_MAX},
    {"ULONG_MAX ULLONG_MAX UINT64_MAX SIZE_MAX UINTPTR_MAX", GM_U64, -1},
};

static const struct {
    const char *names;
    gm_type type;
    double value;
} reals[] = {
    {"INFINITY HUGE_VALF CUDART_INF_F", GM_F32, INFINITY},
    {"HUGE_VAL CUDART_INF", GM_F64, INFINITY},
    {"NAN CUDART_NAN_F", GM_F32, NAN},
    {"FLT_MAX MAXFLOAT CUDART_MAX_NORMAL_F", GM_F32, FLT_MAX},
    {"FLT_MIN", GM_F32, FLT_MIN},
    {"FLT_EPSILON", GM_F32, FLT_EPSILON},
    {"DBL_MAX", GM_F64, DBL_MAX},
    {"DBL_MIN", GM_F64, DBL_MIN},
    {"DBL_EPSILON", GM_F64, DBL_EPSILON},
    {"M_PI CUDART_PI", GM_F64, M_PI},
    {"CUDART_PI_F", GM_F32, M_PI},
    {"CUDART_L2E_F", GM_F32, M_LOG2E},
    {"CUDART_LN2_F", GM_F32, M_LN2},
    {"CUDART_SQRT_TWO_F", GM_F32, M_SQRT2},
    {"CUDART_SQRT_HALF_F", GM_F32, M_SQRT1_2},
    {"CUDART_INF_FP16", GM_F16, INFINITY},
    {"CUDART_ZERO_FP16", GM_F16, 0},
    {"CUDART_ONE_FP16", GM_F16, 1},
    {"CUDART_MAX_NORMAL_FP16", GM_F16, 65504},
    {"CUDART_INF_BF16", GM_BF16, INFINITY},
    {"CUDART_ZERO_BF16", GM_BF16, 0},
    {"CUDART_ONE_BF16", GM_BF16, 1},
    {"M_PI_2", GM_F64, M_PI_2},
    {"M_PI_4", GM_F64, M_PI_4},
    {"M_1_PI", GM_F64, M_1_PI},
    {"M_2_PI", GM_F64, M_2_PI},
    {"M_2_SQRTPI", GM_F64, M_2_SQRTPI},
    {"M_E", GM_F64, M_E},
    {"M_LN2", GM_F64, M_LN2},
    {"M_LN10", GM_F64, M_LN10},
    {"M_LOG2E", GM_F64, M_LOG2E},
    {"M_LOG10E", GM_F64, M_LOG10E},
    {"M_SQRT2", GM_F64, M_SQRT2},
    {"M_SQRT1_2", GM_F64, M_SQRT1_2},
};

bool gm_c_builtin_limit(const char *name, uint64_t *bits, bool *is_unsigned) {
    for (size_t i = 0; i < GM_COUNT(integers) && strchr(name, '_'); i++) {
        if (gm_c_among(name, integers[i].names)) {
            *bits = (uint64_t)integers[i].value;
            *is_unsigned = integers[i].type == GM_U32 || integers[i].type == GM_U64;
            return true;
        }
    }
    return false;
}

gm_c_value gm_c_from_number(gm_c_reader *reader, gm_number number) {
    if (number.is_float)
        return gm_c_real(reader, GM_F32, number.real);
    bool is_int = number.integer >= INT32_MIN && number.integer <= INT32_MAX;
    return gm_c_integer(reader, is_int ? GM_S32 : GM_S64, number.integer);
}

gm_value gm_c_special(gm_c_reader *reader, uint32_t special) {
    return gm_c_compute(reader, (gm_inst){GM_OP_SPECIAL, GM_U32, .mode = special});
}

gm_c_value gm_c_builtin_member(gm_c_reader *reader, const char *name, const char *member) {
    for (uint32_t i = 0; i < GM_COUNT(index_vectors); i++) {
        if (strcmp(name, index_vectors[i]) != 0 || !gm_c_among(member, "x y z"))
            continue;
        uint32_t special = 3 * i + (uint32_t)(*member - 'x');
        if (reader->index)
            gm_c_note_special(reader, special, gm_format(reader->task, "%s.%s", name, member));
        return gm_c_temporary(GM_U32, gm_c_special(reader, special));
    }
    return (gm_c_value){0};
}

static gm_c_value index_vector(gm_c_reader *reader, const char *name) {
    static const char *const members[] = {"x", "y", "z"};
    gm_value *parts = GM_NEW(reader->task, gm_value, GM_COUNT(members));
    for (size_t i = 0; i < GM_COUNT(members); i++)
        parts[i] = gm_c_builtin_member(reader, name, members[i]).bits;
    return gm_c_from_parts(gm_c_builtin_type(reader->task, strstr(name, "Dim") ? "dim3" : "uint3"),
                           parts);
}

static gm_c_value constant(gm_c_reader *reader, const char *name) {
    for (size_t i = 0; i < GM_COUNT(integers); i++) {
        if (!gm_c_among(name, integers[i].names))
            continue;
        gm_c_value value = gm_c_integer(reader, integers[i].type, integers[i].value);
        value.type = strstr(name, "LLONG") ? value.type : gm_c_twin(integers[i].type);
        return value;
    }
    for (size_t i = 0; i < GM_COUNT(reals); i++)
        if (gm_c_among(name, reals[i].names))
            return gm_c_real(reader, reals[i].type, reals[i].value);
    if (gm_c_among(name, "NULL nullptr"))
        return gm_c_zero(reader, gm_c_derive(reader->task, GM_C_POINTER, gm_c_scalar(GM_VOID), 0));
    return (gm_c_value){0};
}

gm_c_value gm_c_builtin_name(gm_c_reader *reader, const char *name) {
    for (size_t i = 0; i < GM_COUNT(index_vectors); i++)
        if (strcmp(name, index_vectors[i]) == 0)
            return index_vector(reader, name);
    gm_c_value value = constant(reader, name);
    if (value.type)
        gm_c_note_constant(reader, name, value);
    return value;
}

void gm_c_suggest_builtin_name(gm_c_reader *reader, gm_suggestion *suggestion) {
    for (size_t i = 0; i < GM_COUNT(index_vectors); i++)
        gm_suggest(suggestion, index_vectors[i]);
    for (size_t i = 0; i < GM_COUNT(integers); i++)
        gm_c_suggest_among(reader->task, suggestion, integers[i].names);
    for (size_t i = 0; i < GM_COUNT(reals); i++)
        gm_c_suggest_among(reader->task, suggestion, reals[i].names);
}
