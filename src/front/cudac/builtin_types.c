/* The types that CUDA's and C's headers define. */
#include "src/front/cudac/cudac.h"
#include "src/front/cudac/token.h"
#include "src/front/cudac/type.h"

static const struct named_scalar {
    const char *names;
    const char *vector; /* the stem of its vector types */
    gm_type scalar;
    bool is_twin;
} scalars[] = {
    {"float cufftReal", "float", GM_F32},
    {"double cufftDoubleReal", "double", GM_F64},
    {"int int32_t", "int", GM_S32},
    {"uint uint32_t u_int32_t", "uint", GM_U32},
    {"char", NULL, GM_S8},
    {"int8_t", "char", GM_S8, .is_twin = true},
    {"uchar uint8_t u_int8_t", "uchar", GM_U8},
    {"short int16_t", "short", GM_S16},
    {"ushort uint16_t u_int16_t", "ushort", GM_U16},
    {"long int64_t ptrdiff_t ssize_t intptr_t intmax_t clock_t", "long", GM_S64, .is_twin = true},
    {"ulong size_t uint64_t uintptr_t uintmax_t u_int64_t", "ulong", GM_U64, .is_twin = true},
    {"", "longlong", GM_S64},
    {"cudaTextureObject_t cudaSurfaceObject_t CUtexObject CUsurfObject", "ulonglong", GM_U64},
    {"bool", NULL, GM_PRED},
    {"half __half __nv_half nv_half", NULL, GM_F16},
    {"half2 __half2 __nv_half2 nv_half2", NULL, GM_F16X2},
    {"__nv_bfloat16 nv_bfloat16", NULL, GM_BF16},
    {"__nv_bfloat162 nv_bfloat162", NULL, GM_BF16X2},
};

static const gm_c_type *vector(gm_task *task, const char *name, const gm_c_type *part,
                               uint32_t count) {
    static const char *const fields[] = {"x", "y", "z", "w"};
    const gm_c_type *type = gm_c_new_record(task, name);
    type->record->is_builtin = true;
    for (uint32_t i = 0; i < count; i++)
        gm_c_add_field(task, type->record, (gm_c_field){fields[i], part}, 1);
    gm_c_complete_record(type->record, count == 3 ? 1 : GM_MIN(count * gm_c_align(part), 16));
    return type;
}

const gm_c_type *gm_c_builtin_type(gm_task *task, const char *name) {
    if (strcmp(name, "dim3") == 0)
        return vector(task, "dim3", gm_c_scalar(GM_U32), 3);
    if (gm_c_among(name, "cuComplex cuFloatComplex cufftComplex"))
        return vector(task, "float2", gm_c_scalar(GM_F32), 2);
    if (gm_c_among(name, "cuDoubleComplex cufftDoubleComplex"))
        return vector(task, "double2", gm_c_scalar(GM_F64), 2);
    for (const struct named_scalar *row = scalars; row < scalars + GM_COUNT(scalars); row++) {
        const gm_c_type *type = row->is_twin ? gm_c_twin(row->scalar) : gm_c_scalar(row->scalar);
        if (gm_c_among(name, row->names))
            return type;
        size_t stem = row->vector ? strlen(row->vector) : 0;
        if (stem && strncmp(name, row->vector, stem) == 0 && gm_c_among(name + stem, "1 2 3 4"))
            return vector(task, name, type, (uint32_t)(name[stem] - '0'));
    }
    return NULL;
}

static bool is_index_vector(const gm_c_type *type) {
    return type->record && type->record->is_builtin && gm_c_among(type->record->name, "dim3 uint3");
}

bool gm_c_are_index_vectors(const gm_c_type *a, const gm_c_type *b) {
    return is_index_vector(a) && is_index_vector(b);
}

void gm_c_suggest_type(gm_task *task, gm_suggestion *suggestion) {
    for (const struct named_scalar *row = scalars; row < scalars + GM_COUNT(scalars); row++) {
        gm_c_suggest_among(task, suggestion, row->names);
        for (int count = 4; row->vector && count > 1; count--)
            gm_suggest(suggestion, gm_format(task, "%s%d", row->vector, count));
    }
    gm_suggest(suggestion, "unsigned");
}

/* C's names of several words, and those that arguments and tensor libraries use. */
static const char *one_word_name(const char *name) {
    static const char *const names[][2] = {
        {"uint", "unsigned unsigned-int u32 uint32"},
        {"int", "signed signed-int i32 int32"},
        {"uchar", "unsigned-char u8 uint8"},
        {"char", "signed-char i8 int8"},
        {"ushort", "unsigned-short unsigned-short-int u16 uint16"},
        {"short", "short-int signed-short i16 int16"},
        {"long", "long-long long-int long-long-int signed-long signed-long-long i64 int64"},
        {"ulong", "unsigned-long unsigned-long-long unsigned-long-int unsigned-long-long-int u64 "
                  "uint64"},
        {"half", "f16 fp16 float16"},
        {"nv_bfloat16", "bf16 bfloat16"},
        {"nv_bfloat162", "bfloat162"},
        {"float", "f32 fp32 float32"},
        {"double", "f64 fp64 float64"}};
    for (size_t i = 0; i < GM_COUNT(names); i++)
        if (gm_c_among(name, names[i][1]))
            return names[i][0];
    return name;
}

static const char *lowercase_with_dashes(gm_task *task, const char *text) {
    char *name = gm_substring(task, text, strlen(text)), *out = name;
    for (text += strspn(text, " "); *text; text++) {
        if (*text != ' ')
            *out++ = (char)gm_lower(*text);
        else if (text[1] && text[1] != ' ')
            *out++ = '-';
    }
    *out = '\0';
    return name;
}

gm_element_type gm_cudac_element_type(gm_task *task, gm_snippet name) {
    const char *word = one_word_name(lowercase_with_dashes(task, name.text));
    const gm_c_type *type = gm_c_builtin_type(task, word);
    if (!type) {
        gm_suggestion suggestion = {word};
        gm_c_suggest_type(task, &suggestion);
        gm_fail_hint(task, name.start,
                     gm_suggestion_hint(task, &suggestion,
                                        "use a CUDA scalar or vector type, such as float, int, "
                                        "half or float4"),
                     "unknown type '%.80s'", name.text);
    }
    gm_type scalar = gm_c_sole_scalar(type);
    if (type->variety)
        type = gm_c_scalar(scalar);
    return (gm_element_type){gm_c_type_text(task, type), scalar,
                             (uint32_t)gm_c_bytes(type) / gm_type_bytes(scalar), gm_c_align(type)};
}
