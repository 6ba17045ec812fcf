#include "src/front/cudac/parser.h"

#include <math.h>

_Noreturn static void malformed(gm_task *task, const gm_c_token *token, const char *hint) {
    gm_fail_hint(task, token->place, hint, "'%.80s' is not a number", token->text);
}

/* The lowercase spelling, without digit separators. */
static const char *plain_spelling(gm_task *task, const char *text) {
    char *plain = gm_substring(task, text, strlen(text)), *out = plain;
    for (; *text; text++)
        if (*text != '\'')
            *out++ = (char)gm_lower(*text);
    *out = '\0';
    return plain;
}

static gm_c_literal floating(gm_task *task, const gm_c_token *token, const char *text) {
    const char *suffix;
    double real = gm_read_double(task, text, &suffix);
    if (*suffix && !gm_c_among(suffix, "f l"))
        malformed(task, token, NULL);
    if (*suffix == 'f')
        real = real < 0x1.ffffffp127 ? (double)(float)real : (double)INFINITY;
    if (isinf(real))
        gm_fail(task, token->place, "%.80s is too large for a %s", token->text,
                *suffix == 'f' ? "float" : "double");
    return (gm_c_literal){*suffix == 'f' ? GM_F32 : GM_F64, .real = real};
}

/* The first type of C's list for this base and suffix that holds the value. */
static gm_type integer_type(uint64_t value, bool is_decimal, const char *suffix) {
    bool is_unsigned = strchr(suffix, 'u'), is_long = strchr(suffix, 'l');
    if (!is_long && !is_unsigned && value <= INT32_MAX)
        return GM_S32;
    if (!is_long && (is_unsigned || !is_decimal) && value <= UINT32_MAX)
        return GM_U32;
    return !is_unsigned && value <= INT64_MAX ? GM_S64 : GM_U64;
}

static gm_c_literal integer(gm_task *task, const gm_c_token *token, const char *text) {
    unsigned base = text[0] != '0' ? 10 : text[1] == 'x' ? 16 : text[1] == 'b' ? 2 : 8;
    const char *digits = base == 16 || base == 2 ? text + 2 : text, *at = digits;
    uint64_t value = 0;
    for (; gm_digit_value(*at) < base; at++)
        if (__builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, gm_digit_value(*at), &value))
            gm_fail(task, token->place, "%.80s does not fit in 64 bits", token->text);
    if (base == 8 && gm_digit_value(*at) < 10)
        malformed(task, token, "in C a leading 0 means octal; leave it out");
    if (at == digits || (*at && !gm_c_among(at, "u l ul lu ll ull llu")))
        malformed(task, token,
                  strcmp(at, "f") == 0 ? "a float needs a point, as in 1.0f"
                                       : "write it as in C: 1000000, 1e6 or 1 << 20");
    return (gm_c_literal){integer_type(value, base == 10, at), value, (double)value};
}

/* escape: "\" (octal{1,3} | "x" hex{1,2} | letter) */
static unsigned escape(const char **cursor) {
    static const char letters[] = "abtnvfr";
    const char *at = *cursor + 1, *letter = strchr(letters, *at);
    unsigned base = *at == 'x' ? 16 : 8, value = 0;
    if (base == 8 && gm_digit_value(*at) >= 8) {
        *cursor = at + 1;
        return letter ? '\a' + (unsigned)(letter - letters) : (unsigned char)*at;
    }
    const char *limit = at + 3;
    for (at += base == 16; at < limit && gm_digit_value(*at) < base; at++)
        value = value * base + gm_digit_value(*at);
    *cursor = at;
    return value;
}

static gm_c_literal character(gm_task *task, const gm_c_token *token) {
    const char *at = token->text + 1;
    unsigned byte = *at == '\\' ? escape(&at) : (unsigned char)*at++;
    if (strcmp(at, "'") != 0)
        gm_fail(task, token->place, "%.80s is not one character", token->text);
    int64_t value = gm_extend(byte, GM_S8);
    return (gm_c_literal){GM_S8, (uint64_t)value, (double)value};
}

void gm_c_read_string(gm_text *bytes, const gm_c_token *token) {
    for (const char *at = token->text + 1; at[1];) {
        char byte = *at == '\\' ? (char)escape(&at) : *at++;
        gm_write(bytes, &byte, 1);
    }
}

gm_c_literal gm_c_read_literal(gm_task *task, const gm_c_token *token) {
    if (token->kind == GM_C_CHARACTER)
        return character(task, token);
    const char *text = plain_spelling(task, token->text);
    bool is_floating = strpbrk(text, gm_starts_with(text, "0x") ? ".p" : ".e");
    return is_floating ? floating(task, token, text) : integer(task, token, text);
}
