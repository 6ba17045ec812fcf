/* The templates of <type_traits>, <limits>, <utility>, <algorithm> and <array> that kernels use. */
namespace std {

template <class T, T V> struct integral_constant {
    static constexpr T value = V;
    using value_type = T;
    constexpr operator T() const { return V; }
    constexpr T operator()() const { return V; }
};
template <bool V> using bool_constant = integral_constant<bool, V>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;

template <class A, class B> struct is_same : false_type {};
template <class A> struct is_same<A, A> : true_type {};
template <class A, class B> constexpr bool is_same_v = is_same<A, B>::value;

template <bool If, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { using type = T; };
template <bool If, class T = void> using enable_if_t = typename enable_if<If, T>::type;

template <bool If, class A, class B> struct conditional { using type = B; };
template <class A, class B> struct conditional<true, A, B> { using type = A; };
template <bool If, class A, class B> using conditional_t = typename conditional<If, A, B>::type;

#define TRANSFORM(name, result)                                                                    \
    template <class T> struct name { using type = result; };                                       \
    template <class T> using name##_t = typename name<T>::type;
TRANSFORM(type_identity, T)
TRANSFORM(remove_const, T)
TRANSFORM(remove_volatile, T)
TRANSFORM(remove_cv, remove_const_t<remove_volatile_t<T>>)
TRANSFORM(remove_pointer, T)
TRANSFORM(remove_reference, T)
TRANSFORM(decay, remove_cv_t<T>)
template <class T> struct remove_const<const T> { using type = T; };
template <class T> struct remove_volatile<volatile T> { using type = T; };
template <class T> struct remove_pointer<T *> { using type = T; };
template <class T> struct remove_pointer<T *const> { using type = T; };
template <class T> struct remove_reference<T &> { using type = T; };
template <class T> struct remove_reference<T &&> { using type = T; };
template <class T> struct decay<T &> : decay<T> {};
template <class T> struct decay<T &&> : decay<T> {};
template <class T, size_t N> struct decay<T[N]> { using type = T *; };

#define IS(type) is_same_v<remove_cv_t<T>, type>
#define TRAIT(name, ...)                                                                           \
    template <class T> struct name : bool_constant<(__VA_ARGS__)> {};                              \
    template <class T> constexpr bool name##_v = name<T>::value;
TRAIT(is_floating_point, IS(float) || IS(double))
TRAIT(is_signed, is_floating_point_v<T> || IS(char) || IS(signed char) || IS(short) || IS(int) ||
                     IS(long) || IS(long long))
TRAIT(is_unsigned, IS(bool) || IS(uint8_t) || IS(uint16_t) || IS(uint32_t) || IS(uint64_t) ||
                       IS(unsigned long long))
TRAIT(is_arithmetic, is_signed_v<T> || is_unsigned_v<T>)
TRAIT(is_integral, is_arithmetic_v<T> && !is_floating_point_v<T>)
TRAIT(is_pointer, !is_same_v<remove_pointer_t<T>, T>)

template <class T> struct numeric_limits;

#define INTEGER_LIMITS(T, least, most)                                                             \
    template <> struct numeric_limits<T> {                                                         \
        static constexpr T min() { return least; }                                                 \
        static constexpr T lowest() { return least; }                                              \
        static constexpr T max() { return most; }                                                  \
    };
INTEGER_LIMITS(char, CHAR_MIN, CHAR_MAX)
INTEGER_LIMITS(long long, LLONG_MIN, LLONG_MAX)
INTEGER_LIMITS(unsigned long long, 0, ULLONG_MAX)
INTEGER_LIMITS(int8_t, INT8_MIN, INT8_MAX)
INTEGER_LIMITS(int16_t, INT16_MIN, INT16_MAX)
INTEGER_LIMITS(int32_t, INT32_MIN, INT32_MAX)
INTEGER_LIMITS(int64_t, INT64_MIN, INT64_MAX)
INTEGER_LIMITS(uint8_t, 0, UINT8_MAX)
INTEGER_LIMITS(uint16_t, 0, UINT16_MAX)
INTEGER_LIMITS(uint32_t, 0, UINT32_MAX)
INTEGER_LIMITS(uint64_t, 0, UINT64_MAX)

#define REAL_LIMITS(T, stem)                                                                       \
    template <> struct numeric_limits<T> {                                                         \
        static constexpr T min() { return stem##_MIN; }                                            \
        static constexpr T lowest() { return -stem##_MAX; }                                        \
        static constexpr T max() { return stem##_MAX; }                                            \
        static constexpr T epsilon() { return stem##_EPSILON; }                                    \
        static constexpr T infinity() { return INFINITY; }                                         \
        static constexpr T quiet_NaN() { return NAN; }                                             \
    };
REAL_LIMITS(float, FLT)
REAL_LIMITS(double, DBL)

template <class T> T &&move(T &x) { return x; }
template <class T> T &&forward(remove_reference_t<T> &x) { return x; }
template <class T> void swap(T &a, T &b) {
    T kept = a;
    a = b;
    b = kept;
}

/* Without a type in angle brackets, min and max are CUDA's own. */
template <class T> T min(type_identity_t<T> a, type_identity_t<T> b) { return b < a ? b : a; }
template <class T> T max(type_identity_t<T> a, type_identity_t<T> b) { return a < b ? b : a; }
template <class T> T clamp(T x, T low, T high) { return x < low ? low : high < x ? high : x; }

template <class A, class B> struct pair {
    A first;
    B second;
    pair() : first(), second() {}
    pair(const A &a, const B &b) : first(a), second(b) {}
};
template <class A, class B> pair<A, B> make_pair(A a, B b) { return {a, b}; }

template <class T, size_t N> struct array {
    T elements[N];
    T &operator[](size_t i) { return elements[i]; }
    const T &operator[](size_t i) const { return elements[i]; }
    T *data() { return elements; }
    const T *data() const { return elements; }
    static constexpr size_t size() { return N; }
};

} // namespace std

namespace cuda::std {
using namespace ::std;
}
