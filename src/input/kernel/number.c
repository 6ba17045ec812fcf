#include "src/input/kernel/number.h"

#include "model/ir/arithmetic/real.h"
#include "src/front/cudac/token.h"
#include "src/input/kernel/params.h"

#include <math.h>
#include <string.h>

gm_number gm_read_number(const gm_kernel_context *context, gm_snippet text, bool real) {
    const char *word = text.text + (*text.text == '-');
    gm_params params = context->bound->params;
    double special = gm_same_letters(word, "inf") || gm_same_letters(word, "infinity") ? INFINITY
                     : gm_same_letters(word, "nan")                                    ? NAN
                                                                                       : 0;
    if (special != 0 && !gm_find_param(params, word))
        return (gm_number){
            .is_float = true, .integer = 0, .real = word == text.text ? special : -special};
    if (gm_split(context->task, text, ',', 2).count > 1)
        gm_fail_hint(context->task, text.start,
                     "give each argument by itself, and write thousands with no separator",
                     "'%.80s' is ambiguous: an argument is one value, with no comma", text.text);
    return gm_cudac_constant(context->task, text, params, real);
}

static uint64_t float_bits(const gm_kernel_context *context, gm_snippet text, gm_type type,
                           const char *name) {
    double value = gm_read_number(context, text, true).real;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = gm_real_pack(gm_real_unpack(bits, GM_F64), type, GM_ROUND_NEAREST, 0);
    if (isfinite(value) && gm_real_unpack(bits, type).kind != GM_REAL_FINITE)
        gm_fail(context->task, text.start, "%g does not fit '%s', which is an %s", value, name,
                gm_types[type].name);
    return bits;
}

/* Expressions are signed, so only a literal by itself can be 2^63 or more, as a seed often is. */
static bool read_unsigned_literal(gm_task *task, gm_snippet text, uint64_t *bits) {
    if (!gm_is_digit(*text.text) || text.text[gm_word_length(text.text)])
        return false;
    gm_c_literal literal = gm_c_read_literal(task, gm_c_lex(task, text).items);
    *bits = literal.integer;
    return literal.type == GM_U64;
}

/* PTX does not keep a parameter's sign, so an unsigned one takes a negative number too. */
static uint64_t integer_bits(const gm_kernel_context *context, gm_snippet text, gm_type type,
                             const char *name) {
    gm_task *task = context->task;
    uint64_t bits;
    if (type == GM_U64 && read_unsigned_literal(task, text, &bits))
        return bits;
    gm_number number = gm_read_number(context, text, false);
    const gm_type_info *info = &gm_types[type];
    if (number.is_float)
        gm_fail_hint(task, text.start, "check the order of the arguments",
                     "'%s' is an integer, so it cannot be %.80s", name, text.text);
    int64_t half = info->bits >= 64 ? 0 : INT64_C(1) << (info->bits - 1);
    if (half && (number.integer < -half || number.integer >= (info->is_signed ? half : 2 * half)))
        gm_fail(task, text.start, "%lld does not fit '%s', which is a%s integer of %d bits",
                (long long)number.integer, name, info->is_signed ? " signed" : "n", info->bits);
    return (uint64_t)number.integer;
}

uint64_t gm_read_scalar(const gm_kernel_context *context, gm_snippet text, gm_type type,
                        const char *name) {
    return gm_types[type].is_float ? float_bits(context, text, type, name)
                                   : integer_bits(context, text, type, name);
}

void gm_write_scalar(const gm_kernel_context *context, gm_snippet text, gm_type type,
                     const char *name, uint8_t *bytes) {
    uint64_t bits = gm_read_scalar(context, text, type, name);
    for (uint32_t i = 0; i < gm_type_bytes(type); i++)
        bytes[i] = (uint8_t)(bits >> 8 * i);
}
