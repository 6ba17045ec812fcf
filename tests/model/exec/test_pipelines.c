/* A producer and its consumers are sampled alike, however their loops are written. */
#include "model/compile/compile.h"
#include "tests/model/exec/hopper.h"
#include "tests/robustness/chance.h"

#define START                                                                                      \
    "if (t < S) init(bars + t, 1), init(bars + S + t, TAKERS); __syncthreads(); Stage s;\n"        \
    "auto give = [&](int i, int stage, int parity) { wait(bars + S + stage, parity ^ 1);\n"        \
    "  expect(bars + stage, 1024);\n"                                                              \
    "  load(smem + 256 * stage, a + i % 4096 * 1024, 1024, bars + stage); };\n"                    \
    "auto take = [&](int stage, int parity) { wait(bars + stage, parity);\n"                       \
    "  out[t] = smem[256 * stage + t]; arrive(bars + S + stage); };\n"
#define GIVE "give(i, s.index, s.parity); s.next(S);"
#define TAKE "take(s.index, s.parity); s.next(S);"
#define ROLLED "\n#pragma unroll 1\n"

/* Warp 2 makes `tiles` * `n` copies, each of which is taken by `takers` threads of the others. */
static const struct shape {
    const char *body;
    int takers;
} shapes[] = {
    {"if (t == 64) {" ROLLED "for (int i = 0; i < tiles * n; i++) {" GIVE "} }\n"
     "if (t < 64) {" ROLLED "for (int i = 0; i < tiles * n; i++) {" TAKE "} }",
     64},
    /* One is unrolled and the other peeled, and stages come from the iteration. */
    {"if (t == 64) {\n#pragma unroll 4\n"
     "  for (int i = 0; i < tiles * n; i++) give(i, i % S, i / S % 2); }\n"
     "if (t < 64) { take(0, 0);" ROLLED
     "  for (int i = 1; i < tiles * n; i++) take(i % S, i / S % 2); }",
     64},
    /* Each has a nest of its own. */
    {"if (t == 64) for (int tile = 0; tile < tiles; tile++)" ROLLED
     "  for (int i = 0; i < n; i++) {" GIVE "}\n"
     "if (t < 64) for (int tile = 0; tile < tiles; tile++) {\n#pragma unroll 2\n"
     "  for (int i = 0; i < n; i++) {" TAKE "} }",
     64},
    /* They share the loop over tiles. */
    {"for (int tile = 0; tile < tiles; tile++) {\n"
     "  if (t == 64) {" ROLLED "for (int i = 0; i < n; i++) {" GIVE "} }\n"
     "  if (t < 64) {" ROLLED "for (int i = 0; i < n; i++) {" TAKE "} } }",
     64},
    /* The consumers take tiles in turn. */
    {"if (t < 2) init(bars + 30 + t, 32); __syncthreads();\n"
     "if (t == 64) for (int tile = 0; tile < tiles; tile++)" ROLLED
     "  for (int i = 0; i < n; i++) {" GIVE "}\n"
     "if (t < 64) for (int tile = t / 32; tile < tiles; tile += 2) {\n"
     "  wait(bars + 30 + t / 32, (tile + 1) / 2 % 2 ^ 1);" ROLLED
     "  for (int i = tile * n; i < tile * n + n; i++) take(i % S, i / S % 2);\n"
     "  arrive(bars + 31 - t / 32); }",
     32},
    /* All share one loop, whose prologue runs ahead. */
    {"if (t == 64) for (int i = 0; i < S - 1; i++) give(i, i, 0);" ROLLED
     "for (int i = 0, j = S - 1; i < tiles * n; i++, j++) {\n"
     "  if (t == 64 && j < tiles * n) give(j, j % S, j / S % 2);\n"
     "  if (t < 64) {" TAKE "} __syncthreads(); }",
     64},
};

static const struct size {
    int stages, tiles, n;
} sizes[] = {{3, 6, 20}, {5, 14, 97}, {4, 300, 400}};

static const gm_bound_kernel *pipeline_of(const struct shape *shape, struct size size) {
    gm_task *task = test_task();
    return hopper_kernel(
        "const char *a, volatile unsigned *out, int tiles, int n",
        gm_format(task, "const int S = %d, TAKERS = %d;\n%s%s", size.stages, shape->takers, START,
                  shape->body),
        LAUNCH(.grid = "1", .block = "96",
               .args = WORDS("u8:4194304", "u32:96", gm_format(task, "%d", size.tiles),
                             gm_format(task, "%d", size.n))));
}

/* Moves a warp on as far as its barriers allow. Returns whether it moved. */
static bool replay_warp(gm_block_trace *trace, uint32_t warp, size_t *next, bool *has_arrived) {
    size_t start = *next;
    for (; *next < trace->warps[warp].requests.count; ++*next, *has_arrived = false) {
        const gm_request *request = &trace->warps[warp].requests.items[*next];
        if (request->barrier < GM_BARRIERS)
            continue;
        gm_barrier_state *barrier = &trace->barriers.items[request->barrier];
        if (request->kind == GM_REQUEST_BULK_COPY)
            gm_signal_barrier(barrier, 0, -(int64_t)request->pattern->shared_bytes);
        else if (request->kind != GM_REQUEST_WAIT && !*has_arrived)
            gm_signal_barrier(barrier, 1, 0);
        *has_arrived = true;
        if ((request->kind == GM_REQUEST_WAIT || request->kind == GM_REQUEST_SYNC) &&
            !barrier->phase)
            break;
    }
    return *next > start;
}

/* Last warp first, which is not the executor's order. */
static void assert_replays(gm_block_trace *trace) {
    size_t next[3] = {0};
    bool has_arrived[3] = {false};
    for (int idle = 0; idle < 2; idle++)
        for (uint32_t warp = 3; warp--;)
            idle = replay_warp(trace, warp, &next[warp], &has_arrived[warp]) ? -1 : idle;
    for (uint32_t warp = 0; warp < 3; warp++)
        ck_assert_uint_eq(next[warp], trace->warps[warp].requests.count);
}

typedef struct recorded {
    double copies, copy_weight, takes, take_weight;
    double met; /* waits of a consumer for a copy of the same weight */
} recorded;

static recorded sum_trace(const gm_plan *plan, const gm_block_trace *trace) {
    recorded sum = {0};
    float *weights = GM_NEW(test_task(), float, trace->barriers.count);
    GM_EACH (const gm_request, request, trace->warps[2].requests)
        if (request->kind == GM_REQUEST_BULK_COPY) {
            sum.copies++;
            sum.copy_weight += request->weight;
            weights[request->barrier] = request->weight;
        }
    for (uint32_t warp = 0; warp < 2; warp++)
        GM_EACH (const gm_request, request, trace->warps[warp].requests) {
            bool takes = plan->sites.items[request->site]->op == GM_OP_STORE && request->pattern;
            sum.takes += takes;
            sum.take_weight += takes ? request->weight : 0;
            sum.met +=
                request->kind == GM_REQUEST_WAIT && weights[request->barrier] == request->weight;
        }
    return sum;
}

START_TEST(a_trace_holds_the_same_work_of_each_warp) {
    const struct shape *shape = &shapes[_i / GM_COUNT(sizes)];
    struct size size = sizes[_i % GM_COUNT(sizes)];
    const gm_bound_kernel *bound = pipeline_of(shape, size);
    gm_task *task = test_task();
    const gm_plan *plan = gm_make_plan(task, gm_run_passes(task, bound->program, &bound->launch));
    gm_executor *executor = gm_new_executor(task, plan, 1);
    gm_block_trace trace = gm_run_block(executor, &(gm_block_run){.quota = 32,
                                                                  .phase = 0.5,
                                                                  .recorder = task,
                                                                  .record_limit = 1 << 20,
                                                                  .is_paired = true});
    recorded sum = sum_trace(plan, &trace);
    double all = size.tiles * size.n, warps = shape->takers / 32.0;
    ck_assert_double_le(sum.copies, 600);
    assert_within(sum.copy_weight, all, 0.001);
    assert_within(sum.take_weight, warps * all, 0.02);
    assert_within(sum.takes, warps * sum.copies, 0.06);
    ck_assert_double_ge(sum.met, 0.7 * sum.takes);
    ck_assert_ptr_null(gm_executor_notes(executor)->forced_wait);
    ck_assert_uint_le(gm_executor_notes(executor)->work, 1000000);
    assert_replays(&trace);
}
END_TEST

START_TEST(sampled_counts_are_the_exact_ones) {
    const gm_bound_kernel *kernel = pipeline_of(&shapes[_i], sizes[1]);
    const gm_analysis *exact = analysis_of(kernel, true), *sampled = analysis_of(kernel, false);
    ck_assert(!gm_is_floor(exact) && !gm_is_floor(sampled));
    ck_assert_double_eq(exact->counters.bulk_load.requests, sizes[1].tiles * sizes[1].n);
    assert_within(sampled->counters.bulk_load.sectors, exact->counters.bulk_load.sectors, 0.001);
    assert_within(sampled->counters.barrier_waits, exact->counters.barrier_waits, 0.001);
    assert_within(sampled->counters.warp_instructions, exact->counters.warp_instructions, 0.01);
}
END_TEST

/* Any depth, size, quota and phase, with gaps that are run silently and gaps that are skipped. */
START_TEST(no_sample_of_a_pipeline_falls_apart) {
    chance dice = chance_of((uint64_t)_i);
    const struct shape *shape = &shapes[_i % GM_COUNT(shapes)];
    struct size size = {.stages = 2 + (int)below(&dice, 8)};
    size.tiles = 1 + (int)below(&dice, 2U << below(&dice, 9));
    size.n = size.stages + (int)below(&dice, 2U << below(&dice, 9));
    const gm_bound_kernel *bound = pipeline_of(shape, size);
    gm_task *task = test_task();
    const gm_plan *plan = gm_make_plan(task, gm_run_passes(task, bound->program, &bound->launch));
    gm_executor *executor = gm_new_executor(task, plan, 1);
    gm_block_run asked = {.recorder = task, .record_limit = 1 << 20, .is_paired = true};
    asked.quota = 32U << below(&dice, 3);
    asked.phase = below(&dice, 11) / 10.0;
    gm_block_trace trace = gm_run_block(executor, &asked);
    recorded sum = sum_trace(plan, &trace);
    assert_within(sum.copy_weight, size.tiles * size.n, 0.02);
    assert_within(sum.take_weight, shape->takers / 32.0 * size.tiles * size.n, 0.05);
    ck_assert_ptr_null(gm_executor_notes(executor)->forced_wait);
    assert_replays(&trace);
}
END_TEST

START_TEST(a_trace_that_is_cut_short_still_replays) {
    const gm_bound_kernel *bound = pipeline_of(&shapes[_i], sizes[1]);
    gm_task *task = test_task();
    const gm_plan *plan = gm_make_plan(task, gm_run_passes(task, bound->program, &bound->launch));
    gm_block_trace trace =
        gm_run_block(gm_new_executor(task, plan, 1),
                     &(gm_block_run){.recorder = task, .record_limit = 500, .is_paired = true});
    recorded sum = sum_trace(plan, &trace);
    assert_within(sum.copies * trace.unrecorded_factor, sizes[1].tiles * sizes[1].n, 0.25);
    assert_replays(&trace);
}
END_TEST

/* The values are needed, so the warps keep step in every run, and the producer has to skip. */
START_TEST(consumers_that_read_their_indices_are_counted_whole) {
    const char *body = "if (t == 64) {" ROLLED "for (int i = 0; i < tiles * n; i++) {" GIVE "} }\n"
                       "if (t < 64) {" ROLLED "for (int i = 0; i < tiles * n; i++) {\n"
                       "  wait(bars + s.index, s.parity); out[smem[256 * s.index + t] % 96] = 1;\n"
                       "  arrive(bars + S + s.index); s.next(S); } }";
    const gm_counters *counters = counters_of(
        pipeline_of(&(struct shape){body, 64}, (struct size){.stages = 3, .tiles = 50, .n = 1000}));
    assert_within(counters->bulk_load.requests, 50000, 1e-6);
    assert_within(counters->global_store.requests, 2 * 50000, 1e-3);
}
END_TEST

/* One loop runs over all tiles, as Triton writes it. The longer cannot be run whole. */
START_TEST(a_flattened_loop_keeps_its_tiles) {
    int tiles = _i ? 3000 : 30;
    const gm_analysis *analysis = analysis_of(
        hopper_kernel(
            "const char *a, char *out, int steps, int n",
            "if (t == 0) init(bars, 1); __syncthreads(); int k = 0, tile = 0;" ROLLED
            "for (int i = 0; i < steps; i++) {\n"
            "  if (t == 0) { expect(bars, 64); load(smem, a + 64 * k, 64, bars); }\n"
            "  wait(bars, i & 1); __syncthreads();\n"
            "  if (++k == n) { if (t == 0) store(out + 64 * tile, smem, 64); k = 0, tile++; } }",
            LAUNCH(.grid = "1", .block = "64",
                   .args = WORDS("u8:6400", "u8:192000", gm_format(test_task(), "%d", 100 * tiles),
                                 "100"))),
        false);
    ck_assert(!gm_is_floor(analysis));
    assert_within(analysis->counters.bulk_load.requests, 100 * tiles, 1e-4);
    assert_within(analysis->counters.bulk_store.requests, tiles, _i ? 0.01 : 0);
}
END_TEST

/* The tiles hold a clock, which is unknown, and the length of each is passed beside them. */
START_TEST(a_word_beside_the_tiles_is_followed) {
    const gm_counters *counters = counters_of(hopper_kernel(
        "const unsigned *lengths, volatile unsigned *out",
        "if (t < 2) init(bars + t, 32); __syncthreads();\n"
        "for (int i = 0; i < 10; i++) if (t < 32) { wait(bars + 1, i % 2 ^ 1);\n"
        "  smem[t] = clock();\n if (t == 0) smem[64 + i] = lengths[i];\n arrive(bars); }\n"
        "else { wait(bars, i % 2); for (int j = 0; j < smem[64 + i]; j++) out[t] = smem[j];\n"
        "  arrive(bars + 1); }",
        LAUNCH(.grid = "1", .block = "64", .args = WORDS("u32:10:iota", "u32:64"))));
    ck_assert_double_eq(counters->global_store.requests, 45);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_trace_holds_the_same_work_of_each_warp, 0,
                        GM_COUNT(shapes) * GM_COUNT(sizes));
    tcase_add_loop_test(tests, sampled_counts_are_the_exact_ones, 0, GM_COUNT(shapes));
    tcase_add_loop_test(tests, no_sample_of_a_pipeline_falls_apart, 0, seed_count(24));
    tcase_add_loop_test(tests, a_trace_that_is_cut_short_still_replays, 0, GM_COUNT(shapes));
    tcase_add_test(tests, consumers_that_read_their_indices_are_counted_whole);
    tcase_add_loop_test(tests, a_flattened_loop_keeps_its_tiles, 0, 2);
    tcase_add_test(tests, a_word_beside_the_tiles_is_followed);
}
