/* Blocks of a cluster that signal each other and share their memory. */
#include "tests/model/exec/hopper.h"

static const gm_bound_kernel *kernel_of(const char *body) {
    return hopper_kernel("const unsigned *a, unsigned *out", body,
                         LAUNCH(.grid = "4,6", .block = "64", .cluster = "2,2",
                                .args = WORDS("u32:262144:iota", "u32:65536")));
}

/* Warp 0 fills two stages of 1 KiB in all four blocks, and warp 1 frees them. */
#define RING(empties, fill, free)                                                                  \
    "if (t < 2) init(bars + t, 1), init(bars + 2 + t, " empties "); meet(); Stage s;\n"            \
    "if (t == 0) for (int i = 0; i < 500; i++, s.next(2)) { u64 *full = bars + s.index;\n"         \
    "  unsigned *to = smem + 256 * s.index;\n" fill "}\n"                                          \
    "if (t >= 32) for (int i = 0; i < 500; i++, s.next(2)) { u64 *full = bars + s.index;\n" free   \
    "}\n__syncwarp(); meet();"
#define SHARED_OUT(empties)                                                                        \
    RING(empties,                                                                                  \
         "wait(full + 2, s.parity ^ 1); expect(full, 1024);\n"                                     \
         "multicast(to + 64 * rank(), a + 256 * i + 64 * rank(), 256, full, 15);",                 \
         "wait(full, s.parity); if (t < 36) arrive_in(full + 2, t - 32);")

static const char *const rings[] = {
    SHARED_OUT("4"),
    /* Only rank 0 fetches, and all report to it. */
    RING("4",
         "if (rank() == 0) { wait(full + 2, s.parity); multicast(to, a + 256 * i, 1024, full, 15); "
         "}",
         "if (t == 32) { expect(full, 1024); arrive_in(full + 2, 0); } __syncwarp();\n"
         "wait(full, s.parity);"),
};

START_TEST(a_multicast_is_fetched_once_for_its_cluster) {
    const gm_analysis *analysis = analysis_of(kernel_of(rings[_i]), false);
    ck_assert(!gm_is_floor(analysis));
    assert_within(analysis->counters.bulk_load.requested_bytes, 6 * 500 * 1024, 1e-6);
    /* With two stages in flight, each pair of steps takes at least the latency of L2. */
    ck_assert_double_ge(analysis->time.seconds * analysis->time.clock, 250 * 200);
}
END_TEST

START_TEST(a_count_that_forgets_the_peers_is_a_deadlock) {
    assert_contains(fault_of(kernel_of(SHARED_OUT("5")))->message,
                    "which expects 5 arrivals and gets 4");
}
END_TEST

#define READ(address)                                                                              \
    "unsigned got; asm volatile(\"ld.shared::cluster.u32 %0, [%1];\" : \"=r\"(got) : "             \
    "\"r\"(" address "));"

/* The block of rank r holds the stride 2^r. A warp with strides 1, 2, 4 and 8 touches 4, 8, 16 and
 * 32 sectors. Ranks 0 and 1 read those of ranks 2 and 3, and those two read their own. */
START_TEST(a_peers_values_are_read) {
    const gm_counters *counters = counters_of(kernel_of("smem[t] = t << rank(); meet();" READ(
        "in(at(smem + t), rank() | 2)") "out[got] = 1; meet();"));
    ck_assert_double_eq(counters->global_store.sectors, 6 * 2 * 2 * (16 + 32));
    ck_assert_double_eq(counters->remote_requests, 6 * 2 * 2);
    ck_assert_double_eq(counters->remote_bytes, 6 * 2 * 256);
}
END_TEST

START_TEST(a_bulk_copy_reaches_a_peer) {
    const gm_analysis *analysis = analysis_of(
        kernel_of(
            "if (t == 0) init(bars, 1); smem[t] = t << rank(); meet();\n"
            "if (t == 0) { expect(bars, 256); int next = (rank() + 1) % 4;\n"
            "asm volatile(\"cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes "
            "[%0], [%1], 256, [%2];\" :: \"r\"(in(at(smem + 64), next)), \"r\"(at(smem)), "
            "\"r\"(in(at(bars), next))); }\n"
            "wait(bars, 0); if (rank() == 0) out[smem[64 + t]] = 1; meet();"),
        false);
    ck_assert(!gm_is_floor(analysis));
    ck_assert_double_eq(analysis->counters.global_store.sectors, 6 * 2 * 32);
    ck_assert_double_eq(analysis->counters.remote_bytes, 24 * 256);
    ck_assert_double_eq(analysis->traffic.l2_read_sectors, 0);
}
END_TEST

static gm_limiter limiter_of(const char *body) {
    const gm_bound_kernel *kernel = hopper_kernel(
        "unsigned *out", body,
        LAUNCH(.grid = "528", .block = "256", .cluster = "2", .args = WORDS("u32:1")));
    return analysis_of(kernel, false)->time.limiter;
}

START_TEST(a_kernel_that_only_meets_is_limited_by_barriers) {
    ck_assert_int_eq(limiter_of("for (int i = 0; i < 200; i++) meet();"), GM_LIMITED_BY_BARRIERS);
}
END_TEST

/* Each block signals the barrier with its own rank in its partner, and waits at the partner's. An
 * arrival takes over 200 cycles to reach another block: tests/reference/probes/barriers.jsonl. */
START_TEST(a_signal_that_only_a_peer_sends_takes_time) {
    const gm_analysis *analysis = analysis_of(
        kernel_of("if (t < 8) init(bars + t, 1); meet();\n"
                  "if (t == 0) for (int i = 0; i < 400; i++) { u64 *set = bars + i % 2 * 4;\n"
                  "  arrive_in(set + rank(), rank() ^ 1); wait(set + (rank() ^ 1), i / 2 % 2); }\n"
                  "__syncwarp(); meet();"),
        false);
    ck_assert_double_ge(analysis->time.seconds * analysis->time.clock, 400 * 200);
}
END_TEST

/* Both blocks of a pair load, and arrive, at the even one's barrier. They name it by clearing the
 * lowest bit of the rank in their own address. */
START_TEST(a_pair_signals_its_even_block) {
    const char *ptx = gm_format(
        test_task(),
        ".version 8.7\n.target sm_100a\n.address_size 64\n"
        ".entry k(.param .align 64 .b8 map[128]) {\n"
        ".reg .pred odd, over; .reg .b32 r, own, even; .reg .b64 m;\n"
        ".shared .align 128 .b8 tile[1024]; .shared .align 8 .b64 full;\n"
        "mov.u32 r, %%cluster_ctarank; and.b32 r, r, 1; setp.ne.u32 odd, r, 0;\n"
        "mov.u32 own, full; and.b32 even, own, 0xFEFFFFFF; cvta.param.u64 m, map;\n"
        "mbarrier.init.shared.b64 [own], 2; barrier.cluster.arrive; barrier.cluster.wait;\n"
        "@!odd mbarrier.arrive.expect_tx.shared.b64 _, [own], %d;\n"
        "@odd mbarrier.arrive.shared::cluster.b64 _, [even];\n"
        "cp.async.bulk.tensor.2d.cta_group::2.shared::cluster.global.mbarrier::complete_tx::bytes "
        "[tile], [m, {0, 0}], [even];\n"
        "@odd bra END; AGAIN: mbarrier.try_wait.parity.shared.b64 over, [own], 0; @!over bra "
        "AGAIN;\n"
        "END: barrier.cluster.arrive; barrier.cluster.wait; ret;\n}\n",
        _i ? 3072 : 2048);
    run done = GPUMODEL("analyze", write_file("k.ptx", ptx), "--device=b200", "--regs=16",
                        "--grid=8", "--block=1", "--cluster=4", "--no-advice", "--json",
                        "--arg=tensor_map(u32:4096, shape=64x64, box=8x32)");
    if (_i)
        assert_contains(done.err, "which expects 3072 bytes and gets 2048");
    else
        ck_assert(json_is_false(gm_get(answer_of(done), "time.lower_bound")));
}
END_TEST

START_TEST(a_rank_outside_the_cluster_is_a_fault) {
    const gm_error *error =
        fault_of(kernel_of("meet();\n" READ("in(at(smem), rank() + 1)") "out[t] = got; meet();"));
    assert_contains(error->message,
                    "reaches for the block of rank 4, but its cluster has 4 blocks");
    ck_assert_uint_eq(error->line, 3);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_kernel_that_only_meets_is_limited_by_barriers);
    tcase_add_loop_test(tests, a_multicast_is_fetched_once_for_its_cluster, 0, GM_COUNT(rings));
    tcase_add_test(tests, a_count_that_forgets_the_peers_is_a_deadlock);
    tcase_add_test(tests, a_peers_values_are_read);
    tcase_add_test(tests, a_bulk_copy_reaches_a_peer);
    tcase_add_test(tests, a_signal_that_only_a_peer_sends_takes_time);
    tcase_add_loop_test(tests, a_pair_signals_its_even_block, 0, 2);
    tcase_add_test(tests, a_rank_outside_the_cluster_is_a_fault);
}
