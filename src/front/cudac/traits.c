/* The templates of <type_traits>, <limits>, <utility>, <algorithm> and <array> that kernels use. */
#include "src/front/cudac/file.h"

#define IN_STD(text) "namespace std {" text "}"
#define TRAIT(name, condition)                                                                     \
    "template <class T> struct " name " : bool_constant<(" condition ")> {};"                      \
    "template <class T> constexpr bool " name "_v = " name "<T>::value;"
#define IS(type) "is_same_v<remove_cv_t<T>, " type ">"
#define IS_EITHER(type) IS(type) "||" IS("unsigned " type)
#define TRANSFORM(name, result)                                                                    \
    "template <class T> struct " name " { using type = " result "; };"                             \
    "template <class T> using " name "_t = typename " name "<T>::type;"
#define STRIP(name, pattern) "template <class T> struct " name "<" pattern "> { using type = T; };"
#define LIMIT(type, name, value) "static constexpr " type " " name "() { return " value "; }"
#define INTEGER_LIMITS(type, least, most)                                                          \
    "template <> struct numeric_limits<" type "> {" LIMIT(type, "min", least)                      \
        LIMIT(type, "lowest", least) LIMIT(type, "max", most) "};"
#define REAL_LIMITS(type, stem)                                                                    \
    "template <> struct numeric_limits<" type "> {" LIMIT(type, "min", stem "_MIN")                \
        LIMIT(type, "lowest", "-" stem "_MAX") LIMIT(type, "max", stem "_MAX")                     \
            LIMIT(type, "epsilon", stem "_EPSILON") LIMIT(type, "infinity", "INFINITY")            \
                LIMIT(type, "quiet_NaN", "NAN") "};"

const char *const gm_c_traits[] = {
    "namespace cuda { namespace std { using namespace ::std; } }",
    IN_STD("template <class T, T V> struct integral_constant {"
           "  static constexpr T value = V;"
           "  using value_type = T;"
           "  constexpr operator T() const { return V; }"
           "  constexpr T operator()() const { return V; }"
           "};"
           "template <bool V> using bool_constant = integral_constant<bool, V>;"
           "using true_type = bool_constant<true>;"
           "using false_type = bool_constant<false>;"),
    IN_STD("template <class A, class B> struct is_same : false_type {};"
           "template <class A> struct is_same<A, A> : true_type {};"
           "template <class A, class B> constexpr bool is_same_v = is_same<A, B>::value;"),
    IN_STD(
        "template <bool If, class T = void> struct enable_if {};"
        "template <class T> struct enable_if<true, T> { using type = T; };"
        "template <bool If, class T = void> using enable_if_t = typename enable_if<If, T>::type;"),
    IN_STD("template <bool If, class A, class B> struct conditional { using type = B; };"
           "template <class A, class B> struct conditional<true, A, B> { using type = A; };"
           "template <bool If, class A, class B>"
           "using conditional_t = typename conditional<If, A, B>::type;"),
    IN_STD(TRANSFORM("remove_const", "T") STRIP("remove_const", "const T")),
    IN_STD(TRANSFORM("remove_volatile", "T") STRIP("remove_volatile", "volatile T")),
    IN_STD(TRANSFORM("remove_cv", "remove_const_t<remove_volatile_t<T>>")),
    IN_STD(TRANSFORM("remove_pointer", "T") STRIP("remove_pointer", "T *")
               STRIP("remove_pointer", "T *const")),
    IN_STD(TRANSFORM("remove_reference", "T") STRIP("remove_reference", "T &")
               STRIP("remove_reference", "T &&")),
    IN_STD(TRANSFORM(
        "decay",
        "remove_cv_t<T>") "template <class T> struct decay<T &> : decay<T> {};"
                          "template <class T, size_t N> struct decay<T[N]> { using type = T *; };"),
    IN_STD(TRAIT("is_floating_point", IS("float") "||" IS("double"))),
    IN_STD(TRAIT("is_integral", IS("bool") "||" IS_EITHER("char") "||" IS_EITHER(
                                    "short") "||" IS_EITHER("int") "||" IS_EITHER("long"))),
    IN_STD(TRAIT("is_arithmetic", "is_integral_v<T> || is_floating_point_v<T>")),
    IN_STD(TRAIT("is_signed", "is_floating_point_v<T> ||" IS("char") "||" IS("short") "||" IS(
                                  "int") "||" IS("long"))),
    IN_STD(TRAIT("is_unsigned", "is_integral_v<T> && !is_signed_v<T>")),
    IN_STD(TRAIT("is_pointer", "!is_same_v<remove_pointer_t<T>, T>")),
    IN_STD("template <class T> struct numeric_limits;" REAL_LIMITS("float", "FLT")
               REAL_LIMITS("double", "DBL")),
    IN_STD(INTEGER_LIMITS("char", "INT8_MIN", "INT8_MAX")
               INTEGER_LIMITS("uint8_t", "0", "UINT8_MAX")),
    IN_STD(INTEGER_LIMITS("short", "INT16_MIN", "INT16_MAX")
               INTEGER_LIMITS("uint16_t", "0", "UINT16_MAX")),
    IN_STD(INTEGER_LIMITS("int", "INT32_MIN", "INT32_MAX")
               INTEGER_LIMITS("uint32_t", "0", "UINT32_MAX")),
    IN_STD(INTEGER_LIMITS("long", "INT64_MIN", "INT64_MAX")
               INTEGER_LIMITS("uint64_t", "0", "UINT64_MAX")),
    IN_STD("template <class T> T &move(T &x) { return x; }"
           "template <class T> T &forward(remove_reference_t<T> &x) { return x; }"
           "template <class T> void swap(T &a, T &b) { T kept = a; a = b; b = kept; }"),
    /* Without a type in angle brackets, min and max are CUDA's own. */
    IN_STD(TRANSFORM("type_identity", "T") "template <class T> T min(type_identity_t<T> a, "
                                           "type_identity_t<T> b) { return b < a ? b : a; }"
                                           "template <class T> T max(type_identity_t<T> a, "
                                           "type_identity_t<T> b) { return a < b ? b : a; }"
                                           "template <class T> T clamp(T x, T low, T high) { "
                                           "return x < low ? low : high < x ? high : x; }"),
    IN_STD("template <class A, class B> struct pair {"
           "  A first; B second;"
           "  pair() : first(), second() {}"
           "  pair(const A &a, const B &b) : first(a), second(b) {}"
           "};"
           "template <class A, class B> pair<A, B> make_pair(A a, B b) { return {a, b}; }"),
    IN_STD("template <class T, size_t N> struct array {"
           "  T elements[N];"
           "  T &operator[](size_t i) { return elements[i]; }"
           "  const T &operator[](size_t i) const { return elements[i]; }"
           "  T *data() { return elements; }"
           "  const T *data() const { return elements; }"
           "  static constexpr size_t size() { return N; }"
           "};"),
    NULL};
