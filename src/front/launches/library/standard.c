/* The standard functions whose results the reader works out, or at least knows the types of. A
 * function of floats is worked out on doubles and then rounded. */
#include "src/front/launches/reader.h"

#include <math.h>

static h_value as_double(h_reader *in, h_value value) {
    return gm_h_convert(in, value, gm_h_number_type(GM_F64));
}

static bool call_math(h_reader *in, const char *name, h_values arguments, h_value *result) {
    static double (*const unary[])(double) = {
        ceil, floor, round, trunc, sqrt, cbrt, fabs, exp,  exp2, log,  log2,  log10, sin,
        cos,  tan,   tanh,  asin,  acos, atan, sinh, cosh, erf,  rint, log1p, expm1};
    static double (*const binary[])(double, double) = {pow,   fmin,  fmax,    fmod,
                                                       atan2, hypot, copysign};
    const char *names =
        arguments.count == 1
            ? "ceil floor round trunc sqrt cbrt fabs exp exp2 log "
              "log2 log10 sin cos tan tanh asin acos atan sinh cosh erf rint log1p expm1"
            : "pow fmin fmax fmod atan2 hypot copysign";
    size_t length = strlen(name);
    bool is_single = length && name[length - 1] == 'f' && !gm_h_same(name, "erf");
    int index = gm_word_index(names, name, length - is_single);
    if (index < 0 || !arguments.count || arguments.count > 2)
        return false;
    h_value x = arguments.items[0], y = arguments.items[arguments.count - 1];
    is_single |= x.type->scalar == GM_F32 && y.type->scalar == GM_F32;
    const h_type *type = gm_h_number_type(is_single ? GM_F32 : GM_F64);
    x = as_double(in, gm_h_convert(in, x, type));
    y = as_double(in, gm_h_convert(in, y, type));
    *result = gm_h_unknown(x.type, gm_h_either(in, x.doubt, y.doubt));
    if (!result->doubt)
        result->real = arguments.count == 1 ? unary[index](x.real) : binary[index](x.real, y.real);
    result->settings = x.settings | y.settings;
    *result = gm_h_convert(in, *result, type);
    return true;
}

/* atoi() and its kin. Only the arguments after the text may be written. */
static bool parse_number(h_reader *in, const char *name, h_values arguments, h_value *result) {
    gm_type type = gm_h_among(name, "atoi stoi")                              ? GM_S32
                   : gm_h_among(name, "atol atoll strtol strtoll stol stoll") ? GM_S64
                   : gm_h_among(name, "strtoul strtoull stoul stoull")        ? GM_U64
                   : gm_h_among(name, "atof strtod strtof stod stof")         ? GM_F64
                                                                              : GM_VOID;
    if (type)
        *result = gm_h_unknown(gm_h_number_type(type), gm_h_doubt(in, "the result of %s()", name));
    if (type && arguments.count > 1)
        gm_h_forget(in, gm_h_load(in, arguments.items[1]), false, result->doubt);
    return type;
}

/* make_float4() and its kin. */
static bool make_vector(h_reader *in, const char *name, h_values arguments, h_value *result) {
    h_node type = {H_NAME, .is_rooted = true, .text = name + strlen("make_"),
                   .span = in->file->library};
    h_value found;
    if (!gm_starts_with(name, "make_") || !gm_h_find(in, &type, &found) ||
        found.category != H_TYPE || !found.type->record ||
        found.type->record->fields.count != arguments.count)
        return false;
    *result = gm_h_call(in, found, arguments);
    return true;
}

bool gm_h_call_standard(h_reader *in, const h_node *name, h_values arguments, h_value *result) {
    const char *text = name->text;
    if (gm_h_among(text, "forward move") && arguments.count == 1) {
        *result = arguments.items[0];
        result->is_temporary |= text[0] == 'm';
    } else if (gm_h_same(text, "rand")) {
        *result = gm_h_unknown(gm_h_number_type(GM_S32), gm_h_doubt(in, "the result of rand()"));
        result->below = UINT32_C(1) << 31;
        result->draw = ++in->draw_count;
    } else {
        return call_math(in, text, arguments, result) ||
               parse_number(in, text, arguments, result) ||
               make_vector(in, text, arguments, result);
    }
    return true;
}
