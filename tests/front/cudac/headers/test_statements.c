/* What inline PTX and C++'s newer statements compute, and how they are refused. */
#include "tests/front/cudac/run.h"

static const struct {
    const char *before, *fact;
} facts[] = {
    {"int x; asm(\"mad.lo.s32 %0, %1, %2, 7;\" : \"=r\"(x) : \"r\"(lane), \"n\"(-3));",
     "x == 7 - 3 * lane"},
    {"float x = lane; asm volatile(\"add.f32 %0,\" \" %0, %1;\" : \"+f\"(x) : \"f\"(0.5f));",
     "x == lane + 0.5f"},
    {"double x; short h = lane; asm(\"cvt.rn.f64.s16 %[to], %[from];\" : [to] \"=d\"(x) : "
     "[from] \"h\"(h));",
     "x == lane"},
    {"unsigned x[2]; asm(\"mov.u32 %0, %%laneid; mov.u32 %1, %ntid.x;\" : \"=r\"(x[0]), "
     "\"=r\"(x[1]));",
     "x[0] == lane && x[1] == 32"},
    {"int2 x; asm(\"ld.global.nc.v2.s32 {%0, %1}, [%2 + 8];\" : \"=r\"(x.x), \"=r\"(x.y) : "
     "\"l\"(ids + 2 * lane) : \"memory\");",
     "x.x == 2 * lane + 2 && x.y == x.x + 1"},
    {"int x = 0; asm(\"{\\n\\t.reg .pred p;\\nAGAIN: add.s32 %0, %0, 2; setp.lt.s32 p, %0, %1;"
     " @p bra AGAIN; }\" : \"+r\"(x) : \"r\"(lane + 1));",
     "x == (lane + 2) / 2 * 2"},
    {"int x; asm(\"{ .reg .s32 t;\"); asm(\"mov.s32 t, %0;\" :: \"r\"(lane));"
     "asm(R\"(neg.s32 %0, t; })\" : \"=r\"(x));",
     "x == -lane"},
    {"unsigned low, high; asm(\"add.cc.u32 %0, %1, 0xfffffff0;\" : \"=r\"(low) : \"r\"(lane));"
     "asm(\"addc.u32 %0, 0, 0;\" : \"=r\"(high));",
     "high == (lane >= 16)"},
    {"\n#define OP(name, x) asm(#name \".b32 %0, %0;\" : \"+r\"(x))\nint x = lane; OP(not, x);",
     "x == ~lane"},
    {"__shared__ int s[32]; unsigned at = __cvta_generic_to_shared(s + 31 - lane);"
     "asm(\"cp.async.ca.shared.global [%0], [%1], 4; cp.async.wait_all;\" :: \"r\"(at), "
     "\"l\"(ids + lane)); __syncthreads();",
     "s[lane] == 31 - lane && *(int *)__cvta_shared_to_generic(at) == lane"},
    {"__shared__ int s[32]; int *p = lane % 2 ? s : ids;",
     "__isShared(p) == lane % 2 && __isGlobal(ids) && !__isGlobal(s)"},
    {"int x; if constexpr (sizeof(x) == 8) { nothing(); } else if constexpr (1) x = 2;"
     "else for (;;) if (no) do such(); while (1); else name = {1};",
     "x == 2"},
    {"int x = 0; if constexpr (0) if (a) b; else c; else if (lane) x = 1; else x = 2;",
     "x == (lane ? 1 : 2)"},
    {"int a[4] = {1, 2, 3, 4}, sum = 0; for (int &x : a) x *= lane;"
     "for (const auto x : a) { if (x == 3 * lane) continue; sum += x; }",
     "sum == 7 * lane"},
    {"int sum = 0; for (int step : {16, 8, 1}) sum += step;", "sum == 25"},
    {"int x = 0; if (int odd = lane % 2) x = odd; else x = odd - 1;", "x == (lane % 2 ? 1 : -1)"},
    {"int x = 0, y = 9; if (int y = lane; y > 3) x = y;", "x == (lane > 3 ? lane : 0) && y == 9"},
    {"int n = lane, x = 0; while (int left = n--) x += left;", "x == lane * (lane + 1) / 2"},
    {"int x = 0; switch (int y = lane % 2) { case 1: x = y + 1; }", "x == lane % 2 * 2"},
    {"int x = 0; for (int i = 0; i < 8; i++) for (int j = 0; j < 4; j++) {"
     "if (4 * i + j == lane) goto done; x++; } x = -1; done:;",
     "x == lane"},
    {"int x = 0; switch (lane) case 1: case 2: x = 1;", "x == (lane == 1 || lane == 2)"},
    {"int x = 0; again: x += 2; if (x <= lane) goto again;", "x == lane / 2 * 2 + 2"},
    {"int x = 0; if (lane % 2) goto inside; while (x < 6) { x += 2; inside: x++; }",
     "x == (lane % 2 ? 7 : 6)"},
    {"auto f = [](int n) { if (n % 2) goto odd; return 1; odd: return 2; };",
     "f(lane) + f(lane + 1) == 3 && f(lane) == 1 + lane % 2"},
    {"", "isnan(nanf(\"\") + zero) && isnan(nan(\"\"))"},
    {"float x = (lane - 16) / 16.0001f;",
     "fabsf(erff(erfinvf(x)) - x) < 1e-5f && isinf(erfinvf(1))"},
    {"\n#define N 1\n#pragma push_macro(\"N\")\n#undef N\n#define N 2\nint x = N;\n"
     "#pragma pop_macro(\"N\")\n",
     "x == 2 && N == 1"},
};

START_TEST(a_fact_holds) {
    assert_fact("", facts[_i].before, facts[_i].fact);
}

/* Each has an @ at its place. */
static const char *const mistakes[][2] = {
    {"@asm(\"ad.s32 %0, 1, 2;\" : \"=r\"(ids[0]));", "in this asm: "},
    {"@asm(\"add.s32 %0, %1, 2;\" : \"=r\"(ids[0]));", "no operand '1'"},
    {"asm(\"mov.s32 %0, 1;\" : @\"=r\"(ids));", "does not fit"},
    {"asm(\"mov.s32 %0, 1;\" : @\"r\"(ids[0]));", "must start with = or +"},
    {"asm(\"nanosleep.u32 %0;\" :: \"n\"(@ids[0]));", "kind n"},
    {"@asm(\"/* { */ } exit;\");", "braces"},
    {"if constexpr (@ids[0]) return;", "the condition of 'if constexpr'"},
    {"goto @end;", "there is no label 'end'"},
    {"end: @end: return;", "already a label 'end'"},
    {"@for (int x : ids) ids[x] = 0;", "a loop over a range of type int *"},
};

START_TEST(a_mistake_gets_its_place) {
    marked_text text =
        without_mark(gm_format(test_task(), "__global__ void k(int *ids) { %s }", mistakes[_i][0]));
    const outcome *ran = run_file(text.text);
    assert_contains(ran->error.message, mistakes[_i][1]);
    ck_assert_uint_eq(ran->error.column, text.column);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_fact_holds, 0, GM_COUNT(facts));
    tcase_add_loop_test(tests, a_mistake_gets_its_place, 0, GM_COUNT(mistakes));
}
