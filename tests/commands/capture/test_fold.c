/* Repeats, and the cutting of PTX. */
#include "src/commands/capture/fold.h"
#include "src/commands/capture/ptx_cut.h"
#include "src/commands/capture/times.h"
#include "tests/support/support.h"

static char letters[128];

static void add_letters(gm_fold *fold, const char *text) {
    for (; *text; text++)
        gm_fold_in(test_task(), fold, (gm_folded){.item = &letters[(int)*text], .weight = 1});
}

static void write_body(gm_text *text, const gm_body *body, bool unfolds) {
    for (const gm_folded *part = body->parts; part < body->parts + body->count; part++) {
        if (part->item) {
            gm_print(text, "%c", (int)((char *)part->item - letters));
        } else if (unfolds) {
            for (uint64_t turn = 0; turn < part->count; turn++)
                write_body(text, part->body, true);
        } else {
            gm_print(text, "%d(", (int)part->count);
            write_body(text, part->body, false);
            gm_print(text, ")");
        }
    }
}

static const char *folded(const char *sequence, bool unfolds) {
    gm_fold fold = {0};
    add_letters(&fold, sequence);
    gm_text text = {test_task()};
    write_body(&text, gm_take_folded(test_task(), &fold, false), unfolds);
    return gm_text_string(&text);
}

static const char *const foldings[][2] = {{"", ""},
                                          {"abc", "abc"},
                                          {"xaaaay", "x4(a)y"},
                                          {"xabcabcabcab", "x3(abc)ab"},
                                          {"abbbcabbbcabbbc", "3(a3(b)c)"},
                                          {"abbcabbbc", "a2(b)ca3(b)c"},
                                          {"xababyababyz", "x2(2(ab)y)z"}};

START_TEST(repeats_are_found) {
    ck_assert_str_eq(folded(foldings[_i][0], false), foldings[_i][1]);
}

START_TEST(folding_loses_nothing) {
    for (uint64_t seed = 0; seed < 300; seed++) {
        char sequence[400] = "";
        for (size_t i = 0; i + 1 < sizeof sequence; i++) {
            size_t period = 1 + gm_hash(seed * 1000 + i / 40) % 9;
            sequence[i] = (char)(i >= period && gm_hash(seed << 20 | i) % 16
                                     ? sequence[i - period]
                                     : 'a' + (int)(gm_hash(seed << 32 | i) % 3));
        }
        ck_assert_str_eq(folded(sequence, true), sequence);
    }
}

START_TEST(a_long_loop_takes_no_more_memory) {
    gm_fold fold = {0};
    for (int turn = 0; turn < 10000; turn++)
        add_letters(&fold, "abbbcdcde");
    size_t before = test_task()->arena->total;
    for (int turn = 0; turn < 20000; turn++)
        add_letters(&fold, "abbbcdcde");
    ck_assert_uint_eq(test_task()->arena->total, before);
    ck_assert_uint_eq(gm_take_folded(test_task(), &fold, false)->parts->count, 30000);
}

START_TEST(a_sample_spans_the_whole_run) {
    gm_times times = {0}, more = {0};
    gm_add_time(test_task(), &times, 1e6, true);
    ck_assert_double_eq(gm_percentile(gm_best_sample(&times), 0.5), 1e6);
    for (int i = 0; i < 20000; i++)
        gm_add_time(test_task(), i < 2000 ? &times : &more, i, false);
    gm_merge_times(test_task(), &times, &more);
    ck_assert_uint_eq(gm_best_sample(&times)->count, 20000);
    assert_within(gm_percentile(gm_best_sample(&times), 0.5), 10000, 0.2);
}

static const char MODULE[] =
    ".version 8.0\n.target sm_80\n.address_size 64\n"
    ".func (.param .b32 result) helper(.param .b32 x);\n"
    ".const .align 4 .b8 table[4] = {1, 2, 3, 4};\n"
    ".global .u32 counter; // } wanted\n"
    ".visible .entry other() { ld.global.u32 %r1, [counter]; .loc 1 2 3, function_name $L__b\n }\n"
    ".visible .entry wanted(.param .u64 p) .maxntid 64, 1, 1 .pragma \"nounroll\";\n"
    "{ { call.uni (r), helper, (p); } /* other } */ .loc 1 2 3, function_name $L__a\n }\n"
    ".func (.param .b32 result) helper(.param .b32 x) { ld.const.u32 %r1, [table]; }\n"
    ".file 1 \"a;{.cu\"\n"
    ".section .debug_str {\n$L__a:\n.b8 97,0\n$L__b:\n.b8 98,0\n}\n"
    ".section .debug_info { .b64 other }\n";

START_TEST(a_kernel_is_cut_out_with_what_it_uses) {
    gm_ptx_outline *outline = gm_outline_ptx(test_task(), MODULE);
    const char *cut = gm_cut_ptx(test_task(), outline, "wanted");
    static const char *const kept[] = {
        ".address_size 64", "helper(.param .b32 x);", "table[4]", "[table]; }", "a;{.cu",
        "$L__a\n }",        "$L__a:\n.b8 97,0\n}"};
    for (size_t i = 0; i < GM_COUNT(kept); i++)
        assert_contains(cut, kept[i]);
    ck_assert(!strstr(cut, "counter") && !strstr(cut, "$L__b") && !strstr(cut, "debug_info"));
    cut = gm_cut_ptx(test_task(), outline, "other");
    ck_assert(strstr(cut, ".u32 counter;") && !strstr(cut, "helper"));
    ck_assert_ptr_null(gm_cut_ptx(test_task(), outline, "helper"));
    ck_assert_ptr_null(gm_cut_ptx(test_task(), outline, "absent"));
}

START_TEST(ptx_that_is_cut_short_does_no_harm) {
    size_t whole = (size_t)(strstr(MODULE, "{ { call") - MODULE);
    for (size_t length = 0; length < sizeof MODULE; length++) {
        gm_ptx_outline *outline =
            gm_outline_ptx(test_task(), gm_substring(test_task(), MODULE, length));
        ck_assert(!gm_cut_ptx(test_task(), outline, "wanted") || length > whole);
    }
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, repeats_are_found, 0, GM_COUNT(foldings));
    tcase_add_test(tests, folding_loses_nothing);
    tcase_add_test(tests, a_long_loop_takes_no_more_memory);
    tcase_add_test(tests, a_sample_spans_the_whole_run);
    tcase_add_test(tests, a_kernel_is_cut_out_with_what_it_uses);
    tcase_add_test(tests, ptx_that_is_cut_short_does_no_harm);
}
