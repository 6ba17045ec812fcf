/* Blocks and warps that talk, with counts that are worked out by hand. */
#include "tests/support/kernels.h"

static const json_t *analysis_of(const char *body, const char *grid, const char *block) {
    const char *source = gm_format(
        test_task(), "__global__ void k(volatile unsigned *words, float *out) {\n%s\n}\n", body);
    return answer_of(GPUMODEL("analyze", write_file("k.cu", source), "--compiler=builtin", "--grid",
                              grid, "--block", block, "--arg=u32:65536:zero", "--arg=f32:1048576",
                              "--no-advice", "--json"));
}

/* Warp 1 hands warp 0 four rounds of indices: three dense, of 4 sectors, and one strided, of 32. */
START_TEST(named_barriers_pair_arrivals_with_waits) {
    int full = 1 + _i, empty = 2 - _i;
    const char *ptx = gm_format(
        test_task(),
        ".version 8.0\n.target sm_90\n.address_size 64\n"
        ".entry k(.param .u64 a) {\n.reg .pred p, last; .reg .b32 t, r, slot, index; .reg .b64 "
        "base, at;\n"
        ".shared .align 4 .b8 ring[128];\n"
        "ld.param.u64 base, [a]; mov.u32 t, %%tid.x; mov.u32 r, 0; setp.lt.u32 p, t, 32;\n"
        "and.b32 t, t, 31; mov.u32 slot, ring; mad.lo.u32 slot, t, 4, slot; @p bra TAKE;\n"
        "GIVE: bar.sync %d, 64; setp.eq.u32 last, r, 3; mad.lo.u32 index, r, 32, t;\n"
        "@last mul.lo.u32 index, t, 32; st.shared.u32 [slot], index; bar.arrive %d, 64;\n"
        "add.u32 r, r, 1; @!last bra GIVE; ret;\n"
        "TAKE: bar.arrive %d, 64; bar.sync %d, 64; ld.shared.u32 index, [slot];\n"
        "mad.wide.u32 at, index, 4, base; ld.volatile.global.u32 index, [at];\n"
        "add.u32 r, r, 1; setp.lt.u32 p, r, 4; @p bra TAKE; ret;\n}\n",
        empty, full, empty, full);
    const json_t *answer =
        answer_of(GPUMODEL("analyze", write_file("k.ptx", ptx), "--regs=16", "--grid=1",
                           "--block=64", "--arg=f32:4096", "--no-advice", "--json"));
    ck_assert_double_eq(gm_get_number(answer, "global.load.sectors"), 4 + 4 + 4 + 32);
}
END_TEST

START_TEST(whether_a_shuffles_lane_is_in_range_needs_no_data) {
    const json_t *answer = analysis_of(
        "int inside; float v = out[threadIdx.x];\n"
        "asm(\"{ .reg .pred p; shfl.sync.down.b32 %0|p, %0, 8, 31, -1; selp.u32 %1, 1, 0, p; }\"\n"
        "    : \"+f\"(v), \"=r\"(inside));\n"
        "if (inside) out[64 + threadIdx.x] = v;",
        "1", "32");
    ck_assert_double_eq(gm_get_number(answer, "global.store.sectors"), 3);
    for (size_t i = 0; i < json_array_size(json_object_get(answer, "assumptions")); i++)
        ck_assert(!strstr(gm_get_text(answer, gm_format(test_task(), "assumptions[%zu]", i)),
                          "contents"));
}
END_TEST

static const struct last_block {
    const char *is_last;
    double blocks; /* of 64 x 48 that are last */
} last_blocks[] = {
    {"atomicAdd(count, 1) == 3071", 1},
    {"atomicInc(count, 3072) == 3071", 1},
    {"atomicInc(count, 3071) == 3071", 1},
    {"atomicInc(count, 1023) == 1023", 3},
    {"atomicDec(count, 3071) == 1", 1},
    {"atomicSub(count, 1) == -3071u", 1},
    {"atomicAdd(count + blockIdx.x, 1) == 47", 64},
    {"atomicInc(count + blockIdx.y, 63) == 63", 48},
    {"atomicAdd(count + (blockIdx.y * 64 + blockIdx.x) % 6, 1) == 511", 6},
    {"atomicAdd(count + (blockIdx.y * 64 + blockIdx.x) / 96, 1) == 95", 32},
};

START_TEST(the_last_block_to_count_is_found) {
    const char *body =
        gm_format(test_task(),
                  "unsigned *count = (unsigned *)words; __shared__ bool last;\n"
                  "if (threadIdx.x == 0) last = %s;\n__syncthreads();\n"
                  "if (last) for (int k = 0; k < 1000; k++) out[k * 32 + threadIdx.x] = k;",
                  last_blocks[_i].is_last);
    assert_within(gm_get_number(analysis_of(body, "64,48", "32"), "global.store.sectors"),
                  last_blocks[_i].blocks * 1000 * 4, 0.001);
}
END_TEST

/* Each block publishes 32 more than the one before, and stores 4 sectors there. */
START_TEST(a_block_finds_the_running_total_of_those_before_it) {
    const json_t *answer = analysis_of(
        "unsigned seen = 0; if (blockIdx.x) while (!((seen = words[blockIdx.x - 1]) >> 31)) {}\n"
        "seen &= 0xfffffff; words[blockIdx.x] = 1u << 31 | (seen + 32);\n"
        "if (seen == 32 * blockIdx.x) out[seen + threadIdx.x] = 1;",
        "8192", "32");
    ck_assert(!json_is_true(gm_get(answer, "time.lower_bound")));
    assert_within(gm_get_number(answer, "global.store.sectors"), 8192 * (1 + 4), 0.001);
    ck_assert_str_eq(gm_get_text(answer, "time.limiter"), "contention");
}
END_TEST

/* 64 lanes swap one word, and one succeeds in each round: the first warp's 32, then the other's. */
START_TEST(warps_that_swap_a_shared_word_spoil_each_others_tries) {
    const json_t *answer = analysis_of("__shared__ unsigned sum; unsigned seen = 0, assumed;\n"
                                       "do { assumed = seen; seen = atomicCAS(&sum, assumed, "
                                       "assumed + 1); } while (seen != assumed);",
                                       "1", "64");
    assert_within(gm_get_number(answer, "shared.requests"), 32 + 64, 0.02);
}
END_TEST

static const char *const unfollowed_waits[] = {
    "if (threadIdx.x == 0) { while (atomicCAS((unsigned *)words, 0, 1)) {} out[0] += 1; "
    "__threadfence(); atomicExch((unsigned *)words, 0); }",
    "while (!words[0]) {} out[threadIdx.x] = 1;",
    "__shared__ volatile int ready; if (threadIdx.x == 32) ready = 1; while (!ready) {} "
    "out[threadIdx.x] = 1;",
};

START_TEST(a_wait_of_unknown_length_gives_a_floor) {
    ck_assert(
        json_is_true(gm_get(analysis_of(unfollowed_waits[_i], "4096", "64"), "time.lower_bound")));
}
END_TEST

/* No holder can hand the lock on in less than one latency of L2: 283 cycles at 1980 MHz. */
START_TEST(the_holders_of_a_lock_take_turns) {
    ck_assert_double_ge(gm_get_number(analysis_of(unfollowed_waits[0], "65536", "32"), "time.us"),
                        65536 * 283 / 1980.0);
}
END_TEST

/* It was measured at 521 us on an H100, and at twice that with its bins elsewhere. */
START_TEST(the_histograms_range_holds_both_of_its_times) {
    const json_t *answer =
        answer_of(GPUMODEL("analyze", "examples/histogram.yaml", "--no-advice", "--json"));
    ck_assert_double_le(gm_get_number(answer, "time.low_us"), 521);
    ck_assert_double_ge(gm_get_number(answer, "time.high_us"), 1082);
    assert_contains(gm_get_text(answer, "time.range_reasons[0]"), "atomic units");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, named_barriers_pair_arrivals_with_waits, 0, 2);
    tcase_add_test(tests, whether_a_shuffles_lane_is_in_range_needs_no_data);
    tcase_add_loop_test(tests, the_last_block_to_count_is_found, 0, GM_COUNT(last_blocks));
    tcase_add_test(tests, a_block_finds_the_running_total_of_those_before_it);
    tcase_add_test(tests, warps_that_swap_a_shared_word_spoil_each_others_tries);
    tcase_add_loop_test(tests, a_wait_of_unknown_length_gives_a_floor, 0,
                        GM_COUNT(unfollowed_waits));
    tcase_add_test(tests, the_holders_of_a_lock_take_turns);
    tcase_add_test(tests, the_histograms_range_holds_both_of_its_times);
}
