/* Classes, lambdas and namespaces in the builtin reader. Each fact is derived by hand. */
#include "src/front/cudac/cudac.h"
#include "tests/front/cudac/run.h"

#define D "__device__ "

static const struct {
    const char *file_scope, *before, *fact;
} facts[] = {
    /* Reference members. */
    {"struct S { char c; int &r; }; class C { const S &s; int &n; public: " D
     "C(const S &s, int &m) : s(s), n{m} {}" D "void add() const { s.r += n; } };",
     "int x = 1, y = lane; S s = {0, x}; C c(s, y); y++; c.add(); S t{0, ids[lane]}; t.r += 2;",
     "x == lane + 2 && &s.r == &x && sizeof s == 16 && ids[lane] == lane + 2"},
    {"struct R { int &r; };",
     "int x; R a{x}; asm(\"add.s32 %0, %1, %2;\" : \"=r\"(a.r) : \"r\"(lane) \"r\"(2));",
     "x == lane + 2"},
    /* Lists as arguments. */
    {"struct P { int a; float b; " D "int with(const P &p) { return a + p.a; } };" D
     "float f(int n, P p) { return n + p.a * p.b; }",
     "P p = {1};",
     "f(1, {lane, 2}) == 2 * lane + 1 && f(3, {}) == 3 && p.with({lane}) == lane + 1"},
    /* Members. */
    {"class C { int n; static const int by = 2; public: " D "void set(int n) { this->n = n; }" D
     "C &bump() { n += step(); return *this; }" D "int get() const { return n; }"
     "static " D "int step() { return by; } };",
     "C c; c.set(lane); c.bump().bump();",
     "c.get() == lane + 4 && C::step() == 2 && sizeof c == 4"},
    {"struct C { int n; " D "int f() { return 1; }" D "int f() const { return 2; }" D
     "int g() const { return f(); }" D "void add(int by = 5); };" D
     "void C::add(int k) { n += k; }",
     "C c = {}; const C &r = c; ((C *)ids)[lane + 1].add();",
     "c.f() == 1 && r.f() == 2 && c.g() == 2 && ids[lane + 1] == lane + 6"},
    {"struct C { int a = 3, b{a + 1}; int t[2] = {5, 6}; }; struct P { int x = 1, y = 2; };"
     "struct Q { int k; P p; }; __device__ P kept[2];",
     "C c, many[3]; P p{lane}; Q q = {7};",
     "c.b == 4 && many[lane % 3].t[1] == 6 && p.x + p.y == lane + 2 && q.p.y == 2 && kept[1].y == "
     "2"},
    {"struct U { char tag; union { int word; struct { short low, high; }; }; };",
     "U u; u.word = lane << 16 | 5;", "u.high == lane && u.low == 5 && sizeof u == 8"},
    /* Constructors. */
    {"struct C { int a, b; " D "C() : C(7) {}" D
     "C(int x, int y = 1) : b(a + y), a(x) { b *= 2; }" D "C(float) : a{-1}, b() {} };" D
     "int f(const C &c) { return c.b; }" D "C g() { return {1, 2}; }",
     "C c, d(lane), e = 0.5f, t[2] = {3};",
     "c.b == 16 && d.b == 2 * lane + 2 && e.a == -1 && f(4) == 10 && g().b == 6 && t[0].a + t[1].a "
     "== 10"},
    {"struct C { int t[2], *p; " D "C(int x) : t{x, x + 1}, p(t) {} };", "C c(lane); c.t[1]++;",
     "c.p[1] == lane + 2"},
    {"struct C { int n; C() = default; " D "C(const C &o) : n(o.n + 1) {}" D
     "C &operator=(const C &o) { n = o.n + 10; return *this; } };" D "int f(C c) { return c.n; }",
     "C a; a.n = lane; C b = a, c; c = a;",
     "b.n == lane + 1 && c.n == lane + 10 && f(b) == lane + 2"},
    {"struct C { int w, h; constexpr C(int a) : w(a), h(2 * a) {} constexpr int area() const { "
     "return w "
     "* h; } }; constexpr C c(3);",
     "char t[c.area()];", "sizeof t + zero == 18"},
    /* Operators. */
    {"struct V { int e[2]; " D "int &operator[](int i) { return e[i]; }" D
     "int operator[](int i) const { return -e[i]; }" D
     "V operator-() const { return {-e[0], -e[1]}; }" D
     "V &operator+=(const V &o) { e[0] += o.e[0]; return *this; }"
     "friend " D "V operator*(int k, const V &v) { return {k * v.e[0], k * v.e[1]}; } };",
     "V v = {1, 2}; v[lane & 1] = 5; v += 3 * -v; const V c = v;",
     "v[0] == (lane & 1 ? -2 : -10) && c[0] == -v[0]"},
    {"struct I { int n; " D "I &operator++() { n++; return *this; }" D
     "I operator++(int) { return {n++}; }" D "int operator*() const { return n; }" D
     "bool operator<(I o) const { return n < o.n; }" D "void operator=(int x) { n = 2 * x; } };",
     "I i, j; i = lane; j = i++; ++i;", "*i == 2 * lane + 2 && *j == 2 * lane && j < i"},
    {"struct W { int n; " D "operator float() const { return n + 0.5f; }" D
     "explicit operator bool() const { return n > 3; } };" D "float f(float x) { return x; }",
     "W w = {lane}; int i = 0; if (w) i = 1;",
     "w * 2 == 2 * lane + 1 && f(w) == lane + 0.5f && i == (lane > 3)"},
    /* Bases. */
    {"struct E {}; struct A : E { int a; " D "A(int x) : a(x) {}" D "int f() const { return a; } };"
     "struct B : public A { int a; " D "B(int x) : A(x), a(9) {}" D
     "int f() const { return A::f() + a + A::a; } };" D "int g(const A &a) { return a.f(); }"
     "struct P : float2 { " D "float sum() { return x + y; } };",
     "B b(lane); A *p = &b, copy = b; P v; v.x = 1; v.y = 2;",
     "b.f() == 2 * lane + 9 && g(b) == lane && p->a == copy.a && sizeof b == 8 && v.sum() == 3"},
    /* Lambdas. */
    {"template <class F> " D "int apply(F f) { int x = 100; return f(x) + f(1); }",
     "int x = lane, t[2] = {1, 2}; auto copy = [=](int k) { return x * k + t[1]; };"
     "auto add = [&x](auto k) -> void { x += k; }; add(2); t[1] = 0;",
     "copy(3) == 3 * lane + 2 && x == lane + 2 && apply([&](int k) { return k + x; }) == 105 + 2 * "
     "lane"},
    {"const int n = 1;", "auto f = [&] { return n; }; int n = 2;", "f() + n + zero == 3"},
    {"struct C { int n; " D "int f() { [this] { n++; }(); return n; } };", "C c = {lane};",
     "c.f() == lane + 1"},
    /* Namespaces. */
    {"const int N = 1; namespace a { const int N = 2; namespace b { " D
     "int f() { return N + ::N; } } }"
     "namespace c { const int N = 4; inline namespace v1 { const int M = 8; } } namespace d = "
     "a::b;",
     "namespace e = c;", "d::f() + e::N + c::M + N + zero == 16"},
    {"namespace a { const int N = 1; " D "int f(int) { return 1; } struct S {}; " D
     "int g(S) { return 5; } }" D "int f(float) { return 2; } namespace b { " D "int h(); }" D
     "int b::h() { return 6; } using b::h;",
     "const int N = 7; int seen; { using namespace a; seen = N + 10 * f(0) + 100 * f(0.f); }",
     "seen + zero == 217 && g(a::S()) == 5 && h() == 6"},
    {"namespace a { " D "float max(float x, float y) { return 9; }" D
     "float f() { return max(1, 2); } }",
     "", "a::f() == 9 && max(1.f, 2.f) + zero == 2"},
};

START_TEST(a_class_means_what_it_does_in_cpp) {
    assert_fact(facts[_i].file_scope, facts[_i].before, facts[_i].fact);
}

#define K(body) "\n__global__ void k(int *ids) { " body " }"

static const struct {
    const char *text, *message;
} refusals[] = {
    {"struct S { @virtual " D "int f(); };" K("S s;"), "virtual functions"},
    {"struct S { int *p; " D "~@S() { *p = 1; } };" K("S s;"), "a destructor"},
    {"struct S { int n; int &@r = n; };" K("S s;"), "a default for a reference member"},
    {D "void f(int2) {}" D "void f(float2) {}" K("f(@{1, 2});"), "a list in braces"},
    {"struct A {}; struct B {}; struct S : @A, B {};" K("S s;"), "several bases"},
    {"struct A { int i; char c; }; struct S : A @{ char d; };" K("S s;"), "ends in padding"},
    {"struct A { " D "A(const A &) {} }; struct S { A @a; };" K("S *s;"),
     "its own way to be copied"},
    {"struct S { " D "int f(); };" K("S s; *ids = s@.f();"), "not in this file"},
    {K("int n; auto f = [n]() @mutable { n++; };"), "mutable"},
};

START_TEST(what_is_beyond_it_is_left_to_a_compiler) {
    assert_refused(refusals[_i].text, refusals[_i].message);
}

START_TEST(an_inlined_access_knows_its_calls) {
    static const gm_source source = {"k.cu", "struct S { " D "void put(int *p) { *p = 1; } };\n" D
                                             "void f(int *p) {\n S().put(p); }" K("f(ids);")};
    const gm_cudac_file *file =
        gm_cudac_read(test_task(), &source, (gm_cudac_options){.architecture = 90});
    const gm_inst *store = gm_cudac_kernel(test_task(), file, 0)->insts.items;
    while (store->op != GM_OP_STORE)
        store++;
    ck_assert_uint_eq(store->place.line, 1);
    ck_assert_uint_eq(store->place.caller->line, 3);
    ck_assert_uint_eq(store->place.caller->caller->line, 4);
    ck_assert_ptr_null(store->place.caller->caller->caller);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_class_means_what_it_does_in_cpp, 0, GM_COUNT(facts));
    tcase_add_loop_test(tests, what_is_beyond_it_is_left_to_a_compiler, 0, GM_COUNT(refusals));
    tcase_add_test(tests, an_inlined_access_knows_its_calls);
}
