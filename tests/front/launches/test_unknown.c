/* What a file leaves open, and what code that is not read leaves unknown. */
#include "tests/front/launches/describe.h"

static const host_case scalars[] = {
    {"void go(float *a, int n, int unused) { p<<<(n + 31) / 32, 32>>>(a + n); }",
     "p<<<$n,32>>>($n)"},
    {"void go(float *a, int n, int unused) { p<<<(n + 31) / 32, 32>>>(a + n); }",
     "p<<<4,32>>>(a+400)", "n=100"},
    {"void go(dim3 grid, int block = 64) { k<<<grid, block>>>(0); }",
     "k<<<$grid_xx$grid_yx$grid_z,64>>>(0)"},
    {"int width; int height = 4; void set(int w) { width = w; } void go() { k<<<width,"
     " height>>>(0); }",
     "k<<<$width,4>>>(0)"},
    {MAIN("if (argc != 3) exit(1); int n = 1 << atoi(argv[1]), b = 32; if (argc > 3) b = "
          "atoi(argv[3]); k<<<n, b>>>(0);"),
     "k<<<$n,32>>>(0)"},
    {MAIN("int g, b; scanf(\"%d\", &g); std::cin >> b; k<<<g, b>>>(0);"), "k<<<$g,$b>>>(0)"},
    {"int ask() { int v; scanf(\"%d\", &v); return v; }" MAIN(
         "int g = ask(), b = ask(); k<<<g, b>>>(0);"),
     "k<<<$g,$b>>>(0)"},
    {"void a() { int n = ask(); k<<<n, 1>>>(0); } void b() { int n = ask(); k<<<n, "
     "2>>>(0); }" MAIN("a(); b();"),
     "k<<<5,1>>>(0); k<<<$n_2,2>>>(0)", "n=5"},
    {"void go(int w) { switch (w) { case 1: k<<<1, 1>>>(0); break; case 2: k<<<2, "
     "1>>>(0); break; default: throw 1; } k<<<3, 1>>>(0); }",
     "k<<<1,1>>>(0) if $w; k<<<2,1>>>(0) if $w; k<<<3,1>>>(0)"},
    {"void go(int n) { int b = 1; while (b < n) b *= 2; k<<<1, b>>>(0); }", "k<<<1,$n>>>(0)"},
    {"void go(int n) { int b = 1; while (b < n) b *= 2; k<<<1, b>>>(0); }", "k<<<1,128>>>(0)",
     "n=100"},
    {"__constant__ int c; __global__ void s(int *a) { *a = c; } void go(int n) { "
     "cudaMemcpyToSymbol(c, &n, 4); s<<<1, 1>>>(0); }",
     "s<<<1,1>>>(null) @c$n"},
    {"void go(const int *shape) { int rows = shape[0]; k<<<rows, shape[1]>>>(0); }",
     "k<<<$rows,$shape_1>>>(0)"},
    {"template <class T> void go() { k<<<1, 1, 32 * sizeof(T)>>>(0); }", "k<<<1,1,$sizeof_T>>>(0)"},
    {"struct S { int n; void go() { k<<<n, 1>>>(0); } };", "k<<<$n,1>>>(0)"},
    {"void go(const int *shape, int *out) { out[0] = shape[0]; k<<<out[0], 1>>>(0); }",
     "k<<<$shape_0,1>>>(0)"},
    {"void go(const int *shape) { std::vector<int> h(2); cudaMemcpy(h.data(), shape, 8, "
     "cudaMemcpyDeviceToHost); int n = 1; for (int i = 0; i < 2; i++) n *= h[i]; k<<<n, 1>>>(0); }",
     "k<<<15,1>>>(0)", "h_0=3 h_1=5"},
    {"void go(int *shape) { int h[4]; memcpy(h, shape, 8); k<<<h[1], 1>>>(0); }",
     "k<<<$h_1,1>>>(0)"},
    {MAIN("cudaDeviceProp d; cudaGetDeviceProperties(&d, 0); k<<<d.asyncEngineCount, 1>>>(0);"),
     "k<<<$d_asyncEngineCount,1>>>(0)"},
    {MAIN("int n = 8, c; while ((c = getopt(argc, argv, \"n:\")) != -1) n = atoi(optarg); "
          "k<<<n, 1>>>(0);"),
     "k<<<8,1>>>(0)"},
    {"void thrice(std::function<void()> f) { for (int i = 0; i < 3; i++) f(); }" MAIN(
         "int n = 4; thrice([&]() { k<<<n, 1>>>(0); });"),
     "k<<<4,1>>>(0) x3"},
    {"int n = 4;" MAIN("auto t = steady_clock::now(); auto d = duration_cast<seconds>(t - t); "
                       "long s = d.count(); k<<<n, s>>>(0);"),
     "k<<<4,$s>>>(0)"},
    {"void go(int *shape, int n) { std::vector<int> h(2); memcpy(h.data(), shape, 8); "
     "read_into(h.data()); k<<<h[0], 1>>>(0); }",
     "k<<<?,1>>>(0)", "h_0=3"},
    {"__global__ void s(CUsurfObject) {} void go(CUsurfObject o) { s<<<1, 1>>>(o); }",
     "s<<<1,1>>>(1)"},
    /* A pasted fragment. */
    {"int b; b = 64; dim3 g((n + b - 1) / b); for (int i = 0; i < 2; i++) p<<<g, b>>>(d_in);",
     "p<<<2,64>>>(d_in) x2", "n=100"},
    /* Tensors. */
    {"void go(torch::Tensor x) { TORCH_CHECK(x.size(1) > 0); int w = x.size(1); auto y"
     " = torch::zeros({w, 2}); p<<<y.numel(), x.sizes()[0]>>>(y.data_ptr<float>()); }",
     "p<<<$w,$x_size0>>>(y=zero)"},
    {"void go(torch::Tensor x) { TORCH_CHECK(x.size(1) > 0); int w = x.size(1); auto y"
     " = torch::zeros({w, 2}); p<<<y.numel(), x.sizes()[0]>>>(y.data_ptr<float>()); }",
     "p<<<10,3>>>(y=zero)", "w=5 x_size0=3"},
    {"template <class T> __global__ void t(T *) {} void go(const at::Tensor &x) { auto"
     " y = at::empty_like(x); AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), \"t\", [&] { "
     "t<<<y.numel(), 1>>>(y.data_ptr<scalar_t>()); }); }",
     "t<?>?<<<$x_numel,1>>>(y)"},
    /* A setting replaces what the file fixes, in the first variable of its name that matters. */
    {MAIN("int n = 1 << 20; float *a; cudaMalloc(&a, n * 4); p<<<n / 256, 256>>>(a);"),
     "p<<<16,256>>>(a:16384)", "n=4096"},
    {"void greet() { int n = 3; printf(\"%d\", n); }" MAIN(
         "greet(); int n; n = 10; k<<<n, 1>>>(0);"),
     "k<<<7,1>>>(0)", "n=7"},
    {"void go(int n) { k<<<n, 1>>>(0); }" MAIN("go(5);"), "k<<<7,1>>>(0)", "n=7"},
    {"void two() { int b = 2; k<<<2, b>>>(0); }" MAIN(
         "int which = 1; if (which == 1) k<<<1, 1>>>(0); else two();"),
     "k<<<2,8>>>(0)", "b=8 which=2"},
    {MAIN("for (int n = 1; n <= 8; n *= 2) k<<<n, 1>>>(0);"), "k<<<4,1>>>(0); k<<<8,1>>>(0)",
     "n=4"},
    {"const int N = 64;" MAIN("k<<<N, 1>>>(0);"), "k<<<8,1>>>(0)", "N=8"},
};

static const host_case unknown[] = {
    /* A function that is not read may write through pointers and references, and may keep them. */
    {MAIN("int a = 1, b = 2; const int c = 3; other(a, b + 1, c); k<<<a, b>>>(c);"),
     "k<<<$a,2>>>(3)"},
    {"void other(int, int &, const int *);" MAIN(
         "int a = 1, b = 2, c = 3; other(a, b, &c); k<<<a, b>>>(c);"),
     "k<<<1,$b>>>(3)"},
    {MAIN("int n; keep(&n); n = 1; later(); k<<<n, 1>>>(0);"), "k<<<$n,1>>>(0)"},
    {MAIN("int n; scanf(\"%d\", &n); n = 1; later(); printf(\"%d\", n); std::cout << n; k<<<n, "
          "1>>>(0);"),
     "k<<<1,1>>>(0)"},
    {"struct S { int a, b; };" MAIN("S s = {1, 2}; scanf(\"%d\", &s.a); k<<<s.a, s.b>>>(0);"),
     "k<<<$s_a,2>>>(0)"},
    {"struct S { int *n; };" MAIN(
         "int n = 1; S s = {&n}; const S &r = s; other(r); k<<<n, 1>>>(0);"),
     "k<<<$n,1>>>(0)"},
    {"static int g = 1, h = 2; void set() { g = 5; }" MAIN("run_later(set); k<<<g, h>>>(0);"),
     "k<<<$g,2>>>(0)"},
    {MAIN("int n = 1, m = 2; each([&] { n++; k<<<m, 1>>>(0); }); k<<<n, 3>>>(0);"),
     "k<<<2,1>>>(0) if ?; k<<<$n,3>>>(0)"},
    {MAIN("std::vector<int> v(4); v.insert(v.begin(), 1); k<<<v.size(), 1>>>(0);"),
     "k<<<$v_size,1>>>(0)"},
    {MAIN("float *a, *b = make(); get(&a); p<<<1, 1>>>(a); p<<<2, 1>>>(b); p<<<3, "
          "1>>>(inside(b));"),
     "p<<<1,1>>>(a); p<<<2,1>>>(b); p<<<3,1>>>(?)"},
    {MAIN("int *n; cudaMallocManaged(&n, 4); *n = 1; p<<<1, 1>>>(n); k<<<*n, 1>>>(0);"),
     "p<<<1,1>>>(n:4=each 01000000); k<<<?,1>>>(0)"},
    {MAIN("Unread *u; cudaMallocManaged(&u, 8); memset(u, 0, 8); u->x = 1; "
          "in<<<1, 1>>>(u); in<<<2, 1>>>(&u->x);"),
     "in<<<1,1>>>(u:8); in<<<2,1>>>(?)"},
    /* So may a statement that is not read. */
    {MAIN("int a = 1, b = 2; EACH(x) { a = b + 1; } k<<<a, b>>>(0);"), "k<<<$a,2>>>(0)"},
    {"const int n = 1;" MAIN("LOCAL int n = 2; k<<<n, 1>>>(0);"), "k<<<?x?x?,1>>>(0)"},
    {"void go() { EACH(x) { return; } k<<<1, 1>>>(0); }" MAIN("go();"), "k<<<1,1>>>(0) if ?"},
    {MAIN("int n = 1; again: k<<<n, 1>>>(0); if (++n < 4) goto again;"), "k<<<$n,1>>>(0) x?"},
    /* Paths that cannot be told apart keep only what they agree on. */
    {MAIN("int a = 1, b = 2; if (ask()) a = 3, b = 2; k<<<a, b>>>(0);"), "k<<<$a,2>>>(0)"},
    {MAIN("int a = 1, b = 1, c = 1, *q = ask() ? &a : &b; *q = 2; k<<<a, b>>>(c);"),
     "k<<<$a,$b>>>(1)"},
    {MAIN("float *a, *b; cudaMalloc(&a, 4); cudaMalloc(&b, 4); p<<<1, 1>>>(ask() ? a : b);"),
     "p<<<1,1>>>(?)"},
    {MAIN("if (ask()) { k<<<1, 1>>>(0); return 0; } k<<<2, 1>>>(0);"),
     "k<<<1,1>>>(0) if ?; k<<<2,1>>>(0) if ?"},
    {MAIN("int a = 0, b = 0, c = 5; while (ask()) { b = a; a = 1; } k<<<b, c>>>(0);"),
     "k<<<$b,5>>>(0)"},
    {MAIN("int n = 1; try { if (ask()) throw 1; k<<<n, 1>>>(0); } catch (int) { n = 2; } "
          "k<<<n, 2>>>(0);"),
     "k<<<1,1>>>(0); k<<<$n,2>>>(0)"},
    {"void set(int &x) { x = 8; }" MAIN("int a = 1, b = 1; set(ask() ? a : b); k<<<a, b>>>(0);"),
     "k<<<$a,$b>>>(0)"},
    /* What C++ leaves undefined has no value. */
    {MAIN("int n = 1 << 16, zero = 0, unset; k<<<n * n, n / zero>>>(unset);"),
     "k<<<?,?>>>($unset)"},
    {MAIN("Unread n = 300; k<<<sizeof(Unread), 1>>>(n);"), "k<<<?,1>>>(?)"},
    {MAIN("cudaLaunchConfig_t c = {4, 32}; c.numAttrs = 1; cudaLaunchKernelEx(&c, k, 5);"),
     "k<<<4,32 in ?x?x?>>>(5)"},
};

START_TEST(open_scalars_have_the_files_names) {
    expect_launches(&scalars[_i]);
}

START_TEST(nothing_is_guessed) {
    expect_launches(&unknown[_i]);
}

START_TEST(each_setting_says_what_became_of_it) {
    const gm_host_program *program =
        read_host(MAIN("int n = ask();\nint b = 1;\nint idle = 2; k<<<n, b>>>(0);"),
                  "n=1 b=2 idle=3 x=4", NULL);
    const gm_host_setting *settings = program->settings;
    ck_assert(settings[0].use == GM_HOST_FILLED && settings[0].matters);
    ck_assert(settings[1].use == GM_HOST_REPLACED && settings[1].matters);
    ck_assert_uint_eq(settings[1].place.line, 3);
    ck_assert(settings[2].use == GM_HOST_REPLACED && !settings[2].matters);
    ck_assert(settings[3].use == GM_HOST_UNUSED);
}

static const host_case refused[] = {
    {MAIN("int n = 1; k<<<n, 1>>>(0);"), "n is of type int, which cannot hold 2.5", "n=2.5"},
    {"void go(unsigned n) { k<<<n, 1>>>(0); }", "which cannot hold -1", "n=-1"},
    {"const int N = 8, M = 2 * N; __global__ void s(int *a) { a[M] = 0; }" MAIN("s<<<N, M>>>(0);"),
     "N cannot be set, as device code uses M too", "N=4"},
};

START_TEST(a_setting_that_cannot_hold_is_refused) {
    gm_error error;
    ck_assert(!read_host(refused[_i].source, refused[_i].settings, &error));
    ck_assert_msg(strstr(error.message, refused[_i].expected), "%s", error.message);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, open_scalars_have_the_files_names, 0, GM_COUNT(scalars));
    tcase_add_loop_test(tests, nothing_is_guessed, 0, GM_COUNT(unknown));
    tcase_add_test(tests, each_setting_says_what_became_of_it);
    tcase_add_loop_test(tests, a_setting_that_cannot_hold_is_refused, 0, GM_COUNT(refused));
}
