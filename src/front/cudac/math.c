/* The series for doubles are Taylor's. Those for floats interpolate at Chebyshev nodes. */
#include "src/front/cudac/library.h"

#define UNARY(body) "real f(real x) {" body "}"
#define BINARY(body) "real f(real x, real y) {" body "}"

/* Both split x into m, which is near 1, times 2 to the power e. */
#define FLOAT_SPLIT                                                                                \
    "const bool is_tiny = x < FLT_MIN;"                                                            \
    "int bits = __float_as_int(is_tiny ? x * 0x1p23f : x), high = (bits - 0x3f2aaaab) & "          \
    "0xff800000;"                                                                                  \
    "float m = __int_as_float(bits - high), e = fmaf(high, 0x1p-23f, is_tiny ? -23.f : 0.f);"
#define DOUBLE_SPLIT                                                                               \
    "int n = (__double2hiint(x) - 0x3fe6a09e) >> 20;"                                              \
    "double m = __longlong_as_double(__double_as_longlong(x) - ((long)n << 52)), e = n;"
/* From m and e, the logarithm as l + rest, in twice the precision. */
#define LONG_LOG(series, ln2_rest)                                                                 \
    "real d = m - 1, q = $rcp(m + 1), s = (d + d) * q, low = q * fma(-s, d, 2 * (d - s));"         \
    "real t = s * s, tail = fma(s * t, $polynomial(t, 1. / 12, 1. / 80, 1. / 448, " series         \
    "), low);"                                                                                     \
    "real head = fma(e, real(M_LN2), s);"                                                          \
    "tail = fma(e, real(M_LN2), -head) + s + fma(e, " ln2_rest ", tail);"                          \
    "real l = head + tail, rest = head - l + tail;"
#define DOUBLE_LOG                                                                                 \
    DOUBLE_SPLIT LONG_LOG("1. / 2304, 1. / 11264, 1. / 53248, 1. / 245760, 1. / 1114112",          \
                          "2.3190468138462996e-17")
#define POWER                                                                                      \
    "real p = y * l, r = exp(p), exact = fma(r, fma(y, rest, fma(y, l, -p)), r);"                  \
    "r = x == 0 || x == INFINITY ? (x == 0 == y > 0 ? 0 : real(INFINITY)) : r < INFINITY ? exact " \
    ": r;"                                                                                         \
    "return x == x ? r : x;"
/* Both take q right angles off x. */
#define FLOAT_TURNS                                                                                \
    "int q = __float2int_rn(x * float(M_2_PI)); float n = q;"                                      \
    "x = fmaf(n, -5.3903030e-15f, fmaf(n, -7.5497894e-8f, fmaf(n, -1.5707963f, x)));"
#define DOUBLE_TURNS                                                                               \
    "int q = __double2int_rn(x * M_2_PI); double n = q;"                                           \
    "x = fma(n, 1.4973849048591698e-33, fma(n, -6.123233995736766e-17, fma(n, -M_PI_2, x)));"
#define TANGENT                                                                                    \
    "real s = $sine(x, 0), c = $sine(x, 1); return (q & 1 ? -c : s) * $rcp(q & 1 ? s : c);"
/* log(erfc(x) / t) + x * x, where t is 2 / (2 + x). */
#define TAIL                                                                                       \
    "$polynomial(t, -1.26556171, 1.00144996, 0.356749873, 0.213626263, -0.670310717, 1.57284952,"  \
    "    -3.40852579, 4.09458916, -2.69756117, 0.939500501, -0.136805893)"
#define LOG_OF_SPECIAL "x > 0 ? (x < INFINITY ? r : x) : x == 0 ? -INFINITY : NAN"

const gm_c_math_function gm_c_math_functions[] = {
    {"exp",
     UNARY("float k = __fmaf_rd(__saturatef(fmaf(x, 1.442695f / 252, 0.5f)), 252, 12583039 - 126);"
           "float r = fmaf(x, 1.925963e-8f, fmaf(x, 1.442695f, 12583039 - k));"
           "return $fast_exp2(r) * __int_as_float(__float_as_int(k) << 23);"),
     UNARY("double k = fma(x, M_LOG2E, 0x1.8p52), n = k - 0x1.8p52;"
           "double r = fma(n, -2.3190468138462996e-17, fma(n, -M_LN2, x));"
           "r = $polynomial(r, 1, 1, 0.5, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040,"
           "                1. / 40320, 1. / 362880, 1. / 3628800, 1. / 39916800);"
           "r = __longlong_as_double(__double_as_longlong(r) + (__double_as_longlong(k) << 52));"
           "return fabs(x) < 708 ? r : x < 0 ? 0 : INFINITY;")},
    {"exp2", UNARY("return $exp2(x);"), UNARY("return exp(x * M_LN2);")},
    {"exp10", UNARY("return exp(x * real(M_LN10));")},
    {"expm1", UNARY("real small = x * $polynomial(x, 1, 0.5, 1. / 6, 1. / 24, 1. / 120, 1. / 720);"
                    "real large = exp(x) - 1;"
                    "return fabs(x) < 0.25f ? small : large;")},
    {"log",
     UNARY(FLOAT_SPLIT "m -= 1;"
                       "float r = fmaf(e, M_LN2, m * $polynomial(m, 1, -0.5, 0.333331608,"
                       "    -0.249998414, 0.200122976, -0.166779737, 0.139825789, -0.122213592,"
                       "    0.140788892, -0.127262891));"
                       "return " LOG_OF_SPECIAL ";"),
     UNARY(DOUBLE_LOG "real r = l; return " LOG_OF_SPECIAL ";")},
    {"$rcp", UNARY("return $fast_rcp(x);"),
     UNARY("double r = $fast_rcp(x), e = fma(-x, r, 1); return e == e ? fma(fma(e, e, e), r, r) : "
           "r;")},
    {"log2",
     UNARY(FLOAT_SPLIT "return x > 0 && m == 1 && x < INFINITY ? e"
                       "                                       : log(x) * float(M_LOG2E);"),
     UNARY("double r = log(x) * M_LOG2E; return __double_as_longlong(x) << 12 ? r : rint(r);")},
    {"log10", UNARY("return log(x) * real(M_LOG10E);")},
    {"log1p", UNARY("real u = 1 + x; return log(u) + (x - (u - 1)) * $fast_rcp(u);")},
    {"$power", BINARY(FLOAT_SPLIT LONG_LOG("1. / 2304", "-1.9046543e-9f") POWER),
     BINARY(DOUBLE_LOG POWER)},
    /* Whole powers are rounded, since they often make an index. */
    {"pow", BINARY("real r = $power(fabs(x), y), whole = rint(r);"
                   "bool is_whole = y == rint(y), is_odd = is_whole && y * 0.5f != rint(y * 0.5f);"
                   "r = is_whole && y > 0 && x == rint(x) ? whole : r;"
                   "r = x < 0 ? (is_odd ? -r : is_whole ? r : NAN) : r;"
                   "return y == 0 || x == 1 ? 1 : r;")},
    /* The sine of x plus y right angles, where x is within half of one. */
    {"$sine",
     "real f(real x, int y) { const bool c = y & 1; real s = x * x;"
     "real r = $polynomial(s, 0, c ? -0.5f : -1.f / 6, c ? 1.f / 24 : 1.f / 120,"
     "                     c ? -1.f / 720 : -1.f / 5040, c ? 1.f / 40320 : 1.f / 362880);"
     "x = c ? 1 : x; r = fma(r, x, x); return y & 2 ? -r : r; }",
     "real f(real x, int y) { const bool c = y & 1; real s = x * x;"
     "real r = $polynomial(s, 0, c ? -0.5 : -1. / 6, c ? 1. / 24 : 1. / 120,"
     "    c ? -1. / 720 : -1. / 5040, c ? 1. / 40320 : 1. / 362880,"
     "    c ? -1. / 3628800 : -1. / 39916800, c ? 1. / 479001600 : 1. / 6227020800,"
     "    c ? -1. / 87178291200 : -1. / 1307674368000);"
     "x = c ? 1 : x; r = fma(r, x, x); return y & 2 ? -r : r; }"},
    {"$turned", "real f(real x, int y) {" FLOAT_TURNS "return $sine(x, q + y); }",
     "real f(real x, int y) {" DOUBLE_TURNS "return $sine(x, q + y); }"},
    {"sin", UNARY("return $turned(x, 0);")},
    {"cos", UNARY("return $turned(x, 1);")},
    {"tan", UNARY(FLOAT_TURNS TANGENT), UNARY(DOUBLE_TURNS TANGENT)},
    {"sincos", "void f(real x, real *s, real *c) { *s = sin(x); *c = cos(x); }"},
    {"sinpi", UNARY("real n = rint(x + x); return $sine((x - n * 0.5f) * real(M_PI), (int)n);")},
    {"cospi",
     UNARY("real n = rint(x + x); return $sine((x - n * 0.5f) * real(M_PI), (int)n + 1);")},
    {"sincospi", "void f(real x, real *s, real *c) { *s = sinpi(x); *c = cospi(x); }"},
    /* The arc tangent from 0 to 1. Doubles correct it by Newton's step. */
    {"$rough_arc",
     UNARY("return x * $polynomial(x * x, 0.999999982, -0.333330367, 0.19991872, -0.141977978,"
           "    0.106183706, -0.0745685483, 0.0421376236, -0.0157312491, 0.0027662835);")},
    {"$arc", UNARY("return $rough_arc(x);"),
     UNARY("double a = $rough_arc(x), s = $sine(a, 0), c = $sine(a, 1); return a + c * (x * c - "
           "s);")},
    {"atan", UNARY("real m = fabs(x), inverse = $rcp(m), r = $arc(m > 1 ? inverse : m);"
                   "return copysign(m > 1 ? real(M_PI_2) - r : r, x);")},
    {"atan2", BINARY("real a = fabs(x), b = fabs(y), r = $arc(fmin(a, b) / fmax(a, b));"
                     "r = a > b ? real(M_PI_2) - r : a == 0 ? 0 : r;"
                     "return copysign(y < 0 ? real(M_PI) - r : r, x);")},
    {"asin",
     UNARY("float m = fabsf(x), root = $fast_sqrt(fmaf(m, -0.5f, 0.5f)), t = m > 0.5f ? root : m;"
           "t *= $polynomial(t * t, 1, 0.16666782, 0.0749469669, 0.0455206356, 0.0239939996,"
           "                 0.0424173738);"
           "return copysignf(m > 0.5f ? fmaf(t, -2, M_PI_2) : t, x);"),
     UNARY("return atan(x * rsqrt(fma(-x, x, 1)));")},
    {"acos", UNARY("return real(M_PI_2) - asin(x);")},
    {"sinh", UNARY("real e = exp(fabs(x)), large = copysign(0.5f * (e - $rcp(e)), x);"
                   "real small = x * $polynomial(x * x, 1, 1. / 6, 1. / 120, 1. / 5040);"
                   "return fabs(x) < 0.5f ? small : large;")},
    {"cosh", UNARY("real e = exp(fabs(x)); return 0.5f * (e + $rcp(e));")},
    {"tanh",
     UNARY("float m = fabsf(x), large = fmaf($rcp($fast_exp2(m * 2.88539f) + 1), -2, 1);"
           "float small = x * $polynomial(x * x, 1, -0.33332302, 0.133100644, -0.0520966534,"
           "                              0.0154687513);"
           "return m < 0.6f ? small : copysignf(large, x);"),
     UNARY("double e = expm1(2 * fmin(fabs(x), 20)); return copysign(e * $rcp(e + 2), x);")},
    {"asinh", UNARY("real m = fabs(x), s = fma(m, m, 1);"
                    "return copysign(log1p(fma(m * m, $rcp(fma(s, rsqrt(s), 1)), m)), x);")},
    {"acosh", UNARY("return log(x + sqrt(fma(x, x, -1)));")},
    {"atanh", UNARY("return 0.5f * log1p(2 * x * $rcp(1 - x));")},
    {"erf",
     UNARY("float m = fminf(fabsf(x), 4);"
           "const bool c = m >= 1;"
           "float r = m * $polynomial(c ? m : x * x, c ? -1.62827628f : 1.12837917f,"
           "    c ? -0.916269121f : -0.376126267f, c ? -0.153562177f : 0.112835947f,"
           "    c ? 0.0346717124f : -0.026854212f, c ? -0.00548967527f : 0.00518908742f,"
           "    c ? 0.000532588736f : -0.000801686428f, c ? -2.35293328e-5f : 7.87587505e-5f);"
           "float large = 1 - $fast_exp2(r);"
           "return copysignf(c ? large : r, x);"),
     UNARY("double m = fabs(x), t = $rcp(fma(m, 0.5, 1)), large = 1 - t * exp(fma(-x, x, " TAIL
           "));"
           "double small = x * $polynomial(x * x, 1.12837917, -0.376126267, 0.112835947,"
           "    -0.026854212, 0.00518908742, -0.000801686428, 7.87587505e-5);"
           "return m < 1 ? small : copysign(large, x);")},
    {"erfc", UNARY("real t = $rcp(fma(fabs(x), 0.5f, 1));"
                   "real s = x * x, g = exp(-s); g = fma(g, fma(-x, x, s), g);"
                   "real r = t * g * exp(" TAIL ");"
                   "r = fabs(x) > 28 ? 0 : r; return x < 0 ? 2 - r : r;")},
    {"normcdf", UNARY("return 0.5f * erfc(x * -real(M_SQRT1_2));")},
    {"cbrt", UNARY("real m = fabs(x), r = $exp2(__log2f(m) * (1.f / 3));"
                   "r = fma(fma(m, $rcp(r * r), -r), real(1. / 3), r);"
                   "return x == 0 ? x : copysign(r, x);")},
    {"rcbrt", UNARY("return $rcp(cbrt(x));")},
    {"hypot", BINARY("return sqrt(fma(x, x, y * y));")},
    {"rhypot", BINARY("return rsqrt(fma(x, x, y * y));")},
    {"norm3d", "real f(real x, real y, real z) { return sqrt(x * x + y * y + z * z); }"},
    {"rnorm3d", "real f(real x, real y, real z) { return rsqrt(x * x + y * y + z * z); }"},
    {"fmod", BINARY("real a = fabs(x), b = fabs(y), r = fma(-trunc(a / b), b, a);"
                    "return copysign(a < b ? a : r < 0 ? r + b : r, x);")},
    {"remainder", BINARY("return fma(-rint(x / y), y, x);")},
    {"fdim", BINARY("return x > y ? x - y : 0;")},
    {"copysign", BINARY("return $with_sign_of(y, x);")},
    {"signbit", "bool f(real x) { return __float_as_int(x) < 0; }",
     "bool f(real x) { return __double2hiint(x) < 0; }"},
    {"round", UNARY("return truncf(__fadd_rz(x, copysignf(0.5f, x)));"),
     UNARY("return trunc(__dadd_rz(x, copysign(0.5, x)));")},
    {"lround", "long f(real x) { return round(x); }"},
    {"llround", "long long f(real x) { return round(x); }"},
    {"lrint", "long f(real x) { return llrint(x); }"},
    {"llrint", "long long f(real x) { return __float2ll_rn(x); }",
     "long long f(real x) { return __double2ll_rn(x); }"},
    {"modf", "real f(real x, real *whole) { *whole = trunc(x); return x - trunc(x); }"},
    {"frexp",
     "real f(real x, int *e) { const bool is_tiny = fabs(x) < FLT_MIN;"
     "int bits = __float_as_int(is_tiny ? x * 0x1p24f : x); bool is_plain = x != 0 && isfinite(x);"
     "*e = is_plain ? (bits >> 23 & 255) - (is_tiny ? 150 : 126) : 0;"
     "return is_plain ? __int_as_float(bits & 0x807fffff | 0x3f000000) : x; }",
     "real f(real x, int *e) { const bool is_tiny = fabs(x) < DBL_MIN;"
     "real y = is_tiny ? x * 0x1p54 : x; int high = __double2hiint(y);"
     "bool is_plain = x != 0 && isfinite(x);"
     "*e = is_plain ? (high >> 20 & 2047) - (is_tiny ? 1076 : 1022) : 0;"
     "y = __hiloint2double(high & 0x800fffff | 0x3fe00000, __double2loint(y));"
     "return is_plain ? y : x; }"},
    {"ilogb", "int f(real x) { int e; frexp(x, &e); return x == 0 || x != x ? INT_MIN : isinf(x) ? "
              "INT_MAX : e - 1; }"},
    {"ldexp scalbn",
     "real f(real x, int n) { n = max(-252, min(n, 254));"
     "return x * __int_as_float(((n >> 1) + 127) << 23) * __int_as_float((n - (n >> 1) + 127) << "
     "23);"
     "}",
     "real f(real x, int n) { n = max(-2044, min(n, 2046));"
     "return x * __hiloint2double(((n >> 1) + 1023) << 20, 0)"
     "         * __hiloint2double((n - (n >> 1) + 1023) << 20, 0); }"},
    {0},
};
