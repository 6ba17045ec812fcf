/* Which types are the same, and what follows for overloads, layouts and constants. */
#include "tests/front/cudac/run.h"

#define SAME "using std::is_same_v;"
#define WHICH(type, number) "__device__ int f(" type ") { return " #number "; }"

static const struct {
    const char *file_scope, *before, *fact;
} facts[] = {
    {SAME, "",
     "(!is_same_v<long, long long> && !is_same_v<char, signed char> && is_same_v<int64_t, long> && "
     "is_same_v<size_t, unsigned long> && is_same_v<int8_t, signed char> && "
     "std::is_integral_v<unsigned long long> && std::is_signed_v<char>)"},
    {WHICH("long", 1) WHICH("long long", 2) WHICH("size_t", 3) WHICH("unsigned long long", 4),
     "long n = lane;",
     "f(1L) == 1 && f(n + 1) == 1 && f(-n) == 1 && f(ids - ids) == 1 && f(1 << 2 | n) == 1 && "
     "f(max(n, n)) == 1 && f(n + 1LL) == 2 && f(lane ? n : 1LL) == 2 && f(sizeof n) == 3 && "
     "f(sizeof n * 1LL) == 4 && f(__shfl_sync(~0U, n, 0)) == 1 && f(long2{}.x) == 1"},
    {WHICH("char", 1) WHICH("signed char", 2) WHICH("int", 3), "char4 v = {};",
     "f('a') == 1 && f(v.x) == 2 && f(v.x + v.y) == 3"},
    {WHICH("const long *", 1) WHICH("long long *", 2), "long n = 0; long long m = 0;",
     "f(&n) == 1 && f(&m) == 2"},
    {WHICH("half", 1) WHICH("float", 2), "", "f(lane) == 2 && f(half(1)) == 1"},
    {"template <class T> struct S { static const int n = 0; };"
     "template <> struct S<long long> { static const int n = 1; };",
     "", "S<int64_t>::n == 0 && S<long long>::n == 1"},
    {"enum E { A, B = A + 4 }; enum class F { A }; enum G : char { C }; enum H { D };" WHICH(
         "int", 1) WHICH("E", 2) WHICH("F", 3) WHICH("char", 4),
     "E e = lane ? A : B;",
     "f(0) == 1 && f(e) == 2 && f(B + 0) == 1 && f(F::A) == 3 && f(C) == 4 && f(D) == 1 && "
     "!std::is_integral_v<E>"},
    {"namespace n { enum E { A = 1, B = A | A };"
     "__device__ E operator+(E a, E b) { return E(int(a) * 10 + b); } }",
     "", "n::A + n::B == 11 && n::A + 1 == 2"},
    {"enum Wide { LOW = -1, HIGH = 0xffffffff };", "Wide w = HIGH;",
     "sizeof(Wide) == 8 && w > 0 && LOW < 0"},
    {"", "int a[2] = {1, 2}, &r = a[1]; decltype(a[0]) p = a[0]; decltype(r) q = r; p = 5; q = 6;",
     "a[0] == 5 && a[1] == 6"},
    {WHICH("float", 1) "__device__ int g() { return f(0); }" WHICH("int", 2), "",
     "g() == 1 && f(0) == 2"},
    {"__device__ float2 make_float2(float x) { return make_float2(x, x); }", "",
     "make_float2(lane).y == lane"},
    {"namespace a::b { template <class T> struct S { static const int n = 0; }; }"
     "template <> struct a::b::S<char> { static const int n = 1; };"
     "namespace a { template <class T> struct b::S<T *> { static const int n = 2; }; }",
     "", "a::b::S<int>::n == 0 && a::b::S<char>::n == 1 && a::b::S<int *>::n == 2"},
    {WHICH("void *", 1) WHICH("bool", 2), "", "f(ids) == 1"},
    {"const int n = 2; template <class T> struct B { int n = 1; };"
     "template <class T> struct D : B<T> { __device__ int f() { return 10 * n + this->n; } };"
     "struct E : B<int> { __device__ int f() { return n; } };",
     "", "D<int>().f() == 21 && E().f() == 1"},
    {"#if INT_MAX > 32767 && INT_MIN < -32768 && SIZE_MAX > UINT32_MAX\ntypedef int I;\n#endif", "",
     "sizeof(I) == 4"},
    {"constexpr int sizes[2][2] = {{1, 2}, {3, 4}};",
     "constexpr char own[] = {5, 6}; int a[sizes[1][0]], b[own[1] * sizes[0][1]];",
     "sizeof a == 12 && sizeof b == 48 && own[lane % 2] == 5 + lane % 2 && (&own[0])[1] == 6"},
    {"#pragma pack(push, 1)\nstruct Bytes { char a, b; };\n#pragma pack(push)\n#pragma pack(2)\n"
     "#pragma pack(pop)\n#pragma pack(pop)\nstruct S { char c; int n; };\n"
     "_Pragma(\"pack(4)\") struct T { char c; int n; };\n#pragma pack()\nstruct U { double d; };",
     "", "sizeof(Bytes) == 2 && sizeof(S) == 8 && sizeof(T) == 8 && alignof(U) == 8"},
    {"#if 0xffffffffffffffff == SIZE_MAX && ~0UL == 18446744073709551615u && -1 > 0u && "
     "-1 < 0xffffffff && 1ULL << 63 >> 63 == true && -8 >> 1 == -4 && -7 % 2 == -1 && "
     "INT64_MIN + INT64_MAX == -1 && SIZE_MAX / 2 == INT64_MAX && (1 ? -1 : 1u / 0) > 0\n"
     "const int n = 1;\n#endif",
     "", "n == 1"},
    {"#ifdef __CUDA_ARCH_LIST__\nconst int list[] = {__CUDA_ARCH_LIST__};\n#endif", "",
     "list[0] == 900"},
    {"const int N = 1; namespace n { const int M = N; __device__ int f() { return N; }"
     "const int N = M + 1; __device__ int g() { return N; } }",
     "", "n::g() == 2 && n::f() == 1 && n::M == 1"},
    {"template <class T> __device__ T max(T, T) { return 7; }", "",
     "max(1, 2) == 2 && max(1.f, 2.f) == 2 && max('a', 'b') == 7 && max<int>(1, 2) == 7"},
    {"template <class T> __device__ T abs(T) { return 7; }"
     "template <class T> __device__ T sqrt(T) { return 7; }"
     "template <class T> __device__ T fmax(T, T) { return 7; }",
     "",
     "abs(-2) == 2 && abs(-2.f) == 2 && abs(2U) == 7 && sqrt(4.f) == 2 && sqrt(4.) == 2 && "
     "sqrt<float>(4) == 7 && fmax(1.f, 2.f) == 2"},
    {WHICH("int &&", 1) "struct S { int n; };", "S a = {3}, b = std::move(a); b.n++;",
     "f(std::move(a.n)) == 1 && (a, b).n == 4 && a.n == 3"},
    {"struct E {}; struct F {}; struct S : E { F f; char c; };", "", "sizeof(S) == 2"},
    {"using namespace cooperative_groups; __device__ int f(thread_group g) { return g.size(); }",
     "",
     "f(tiled_partition<8>(this_thread_block())) == 8 && "
     "tiled_partition<64>(this_thread_block()).meta_group_size() == 1"},
};

START_TEST(a_fact_holds) {
    assert_fact(facts[_i].file_scope, facts[_i].before, facts[_i].fact);
}

/* Each has an @ at its place. */
static const char *const refusals[][2] = {
    {"#pragma pack(2)\n#pragma pack(push, 8)\n#pragma pack(pop)\n@struct S { char c; int n; };"
     "__global__ void k(int *ids) { S s; }",
     "#pragma pack"},
    {"#pragma pack(push, name, 1)\n@struct S { short n; }; __global__ void k(int *ids) { S s; }",
     "#pragma pack"},
    {"struct B { __device__ operator bool() { return 1; } __device__ int operator&&(B) { return 0; "
     "} };"
     "__global__ void k(int *ids) { B b; *ids = @b && b; }",
     "operator&&"},
    {"using namespace nvcuda::wmma;\n"
     "__global__ void k(int *ids) { @fragment<accumulator, 16, 16, 16, short> f; }",
     "this use of <mma.h>"},
    {"struct S { __device__ int operator,(int) { return 1; } };"
     "__global__ void k(int *ids) { S s; *ids = (s@, 2); }",
     "an overloaded comma"},
    {WHICH("int &", 1) WHICH("int &&", 2) "__global__ void k(int *ids) { @f(std::move(*ids)); }",
     "std::move"},
    {WHICH("int &", 1)
         WHICH("int &&", 2) "__global__ void k(int *ids) { @f(static_cast<int &&>(*ids)); }",
     "T &&"},
    {"struct S { int n; __device__ int &&take() { return static_cast<int &&>(n); } };"
     "__global__ void k(int *ids) { S s = {1}; *ids = s@.take(); }",
     "returns a T &&"},
    {"template <class T> __device__ T atomicAdd(T *, T) { return 7; }"
     "__global__ void k(int *ids) { @atomicAdd(ids, 1); }",
     "CUDA's 'atomicAdd' and a template"},
    {"struct E {}; struct S : E @{ E e; int n; }; __global__ void k(int *ids) { *ids = sizeof(S); "
     "}",
     "empty base"},
    {"__global__ void k(int *ids) { *ids = std::is_same_v<double, @long double>; }", "long double"},
    {"using namespace cooperative_groups; __device__ void f(const thread_group &g) { g.sync(); }"
     "__global__ void k(int *ids) { @f(tiled_partition<64>(this_thread_block())); }",
     "a tile of several warps"},
};

START_TEST(a_refusal_is_at_the_users_line) {
    assert_refused(refusals[_i][0], refusals[_i][1]);
}

static double instructions_to_add(const char *element) {
    const char *text =
        gm_format(test_task(),
                  "struct alignas(16) P { %s n[8]; };"
                  "__global__ void k(int *ids) { P *p = (P *)ids + threadIdx.x, x = *p;"
                  "for (int i = 0; i < 8; i++) x.n[i] = x.n[i] + x.n[7 - i]; *p = x; }",
                  element);
    return figure(run_file(text), "warp_instructions");
}

/* Eight floats need a second load and a second store. */
START_TEST(halves_cost_nothing_to_pack) {
    ck_assert_double_eq(instructions_to_add("half") + 2, instructions_to_add("float"));
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, halves_cost_nothing_to_pack);
    tcase_add_loop_test(tests, a_fact_holds, 0, GM_COUNT(facts));
    tcase_add_loop_test(tests, a_refusal_is_at_the_users_line, 0, GM_COUNT(refusals));
}
