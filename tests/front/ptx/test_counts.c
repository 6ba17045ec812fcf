/* The accesses and the work that instructions stand for, counted by hand for one warp. */
#include "model/compile/compile.h"
#include "model/ir/induction.h"
#include "tests/front/ptx/kernels.h"

#define FOUR "{%r0, %r1, %r2, %r3}"
#define EIGHT "{%r0, %r1, %r2, %r3, %r4, %r5, %r6, %r7}"
/* Keeps what was loaded alive with an atomic, which no case counts. */
#define USE_FOUR                                                                                   \
    " lop3.b32 %d, %r0, %r1, %r2, 0x96; xor.b32 %d, %d, %r3; red.global.xor.b32 [%o], %d;"
#define USE_EIGHT " lop3.b32 %r0, %r0, %r4, %r5, 0x96; lop3.b32 %r1, %r1, %r6, %r7, 0x96;" USE_FOUR
#define ROW_OF(stride) "mov.u32 %r8, tile; mad.lo.u32 %r8, %l, " #stride ", %r8; "

static const struct {
    const char *body;
    double load_requests, load_sectors, store_requests, store_sectors, wavefronts;
} ACCESSES[] = {
    {"mad.wide.u32 %x0, %l, 16, %o; ld.global.v4.u32 " FOUR ", [%x0];" USE_FOUR, 1, 16},
    {"mad.wide.u32 %x0, %l, 4, %o; st.u32 [%x0+4], %l;", 0, 0, 1, 5},
    {"mad.wide.u32 %x0, %l, 4, %o; sub.u64 %x0, %x0, 0x7ffffffffffffffc; "
     "st.global.u32 [%x0+0x7ffffffffffffffc], %l;",
     0, 0, 1, 4},
    {"mad.wide.u32 %x0, %l, 32, %o; setp.lt.u32 %p0, %l, 3; @!%p0 st.global.u8 [%x0], %l;", 0, 0, 1,
     29},
    {ROW_OF(128) "st.volatile.shared.u32 [%r8], %l;", .wavefronts = 32},
    {ROW_OF(16) "mad.wide.u32 %x0, %l, 16, %o; cp.async.cg.shared.global [%r8], [%x0], 16; "
                "cp.async.commit_group; cp.async.wait_group 0;",
     1, 16, .wavefronts = 4},

    /* Eight rows of 16 bytes take one wavefront, or eight where they share their banks. */
    {ROW_OF(16) "ldmatrix.sync.aligned.m8n8.x4.shared.b16 " FOUR ", [%r8];" USE_FOUR,
     .wavefronts = 4},
    {ROW_OF(128) "ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%r0, %r1}, [%r8];" USE_FOUR,
     .wavefronts = 16},
    {ROW_OF(32) "stmatrix.sync.aligned.m8n8.x1.shared.b16 [%r8], {%l};", .wavefronts = 2},

    /* From global memory, 8 x 8 halves are a request of 8 sectors. */
    {"wmma.load.a.sync.aligned.row.m16n16k16.global.f16 " EIGHT ", [%o], 64;" USE_EIGHT, 4, 32},
    {"wmma.load.b.sync.aligned.row.m16n16k16.global.f16 " EIGHT ", [%o], 64;" USE_EIGHT, 4, 32},
    {"wmma.load.b.sync.aligned.col.m8n32k16.global.f16 " EIGHT ", [%o], 64;" USE_EIGHT, 8, 64},
    {"wmma.load.a.sync.aligned.row.m16n16k8.global.tf32 " FOUR ", [%o], 64;" USE_FOUR, 4, 32},
    /* Bytes that lie crosswise are read singly, from 4 lines at a time. */
    {"wmma.load.a.sync.aligned.col.m16n16k16.global.s8 {%r0, %r1}, [%o], 64;" USE_FOUR, 8, 32},
    /* An accumulator: pairs from 8 rows, or single floats from 4 columns. */
    {"wmma.load.c.sync.aligned.row.m16n16k16.global.f32 " EIGHT ", [%o], 64;" USE_EIGHT, 4, 32},
    {"wmma.store.d.sync.aligned.row.m16n16k16.global.f32 [%o], " EIGHT ", 64;", 0, 0, 4, 32},
    {"wmma.store.d.sync.aligned.col.m16n16k16.global.f32 [%o], " EIGHT ", 64;", 0, 0, 8, 32},
    /* From shared memory, four matrices, whose rows are 32, 48 or 128 bytes apart. */
    {"wmma.load.a.sync.aligned.row.m16n16k16.shared.f16 " EIGHT ", [tile];" USE_EIGHT,
     .wavefronts = 8},
    {"wmma.load.a.sync.aligned.row.m16n16k16.shared.f16 " EIGHT ", [tile], 24;" USE_EIGHT,
     .wavefronts = 4},
    {"wmma.load.b.sync.aligned.row.m16n16k16.shared.bf16 " FOUR ", [tile], 64;" USE_FOUR,
     .wavefronts = 32},
};

static const gm_counters *counters_of(const char *body, uint32_t threads) {
    assert_ptxas_accepts(module_of(kernel_text("sm_90a", "", body)));
    return &analysis_of(program_of("", body), threads, 0)->counters;
}

START_TEST(accesses_are_those_of_the_machine_code) {
    const gm_counters *counters = counters_of(ACCESSES[_i].body, 32);
    ck_assert_double_eq(counters->global_load.requests, ACCESSES[_i].load_requests);
    ck_assert_double_eq(counters->global_load.sectors, ACCESSES[_i].load_sectors);
    ck_assert_double_eq(counters->global_store.requests, ACCESSES[_i].store_requests);
    ck_assert_double_eq(counters->global_store.sectors, ACCESSES[_i].store_sectors);
    ck_assert_double_eq(counters->shared_wavefronts, ACCESSES[_i].wavefronts);
}

static const struct {
    const char *body;
    uint32_t threads;
    double flops;
} WORK[] = {
    {"ld.global.f32 %r0, [%o]; fma.rn.f32 %r0, %r0, %r0, %r0;" USE_FOUR, 32, 32 * 2},
    {"ld.global.b32 %r0, [%o]; fma.rn.f16x2 %r0, %r0, %r0, %r0;" USE_FOUR, 32, 32 * 4},
    {"mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 " FOUR ", {%l, %l, %l, %l}, {%l, %l}, " FOUR
     ";" USE_FOUR,
     32, 2 * 16 * 8 * 16},
    {"mma.sync.aligned.m16n8k32.row.col.satfinite.s32.s8.u8.s32 " FOUR
     ", {%l, %l, %l, %l}, {%l, %l}, " FOUR ";" USE_FOUR,
     32, 2 * 16 * 8 * 32},
    {"wmma.load.c.sync.aligned.row.m16n16k16.global.f32 " EIGHT ", [%o]; "
     "wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32 " EIGHT ", " EIGHT ", " EIGHT ", " EIGHT
     ";" USE_EIGHT,
     32, 2 * 16 * 16 * 16},
    {"wgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned.m64n8k16.f32.bf16.bf16 " FOUR
     ", %x0, %x1, 1, 1, 1, 0, 0; wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned "
     "0;" USE_FOUR,
     128, 2 * 64 * 8 * 16},
};

START_TEST(arithmetic_is_counted_once) {
    const gm_counters *counters = counters_of(WORK[_i].body, WORK[_i].threads);
    double flops = 0;
    for (int pipe = 0; pipe < GM_PEAK_COUNT; pipe++)
        flops += counters->flops[pipe];
    ck_assert_double_eq(flops, WORK[_i].flops);
}

START_TEST(an_unmodelled_instruction_marks_figures) {
    const gm_analysis *analysis = analysis_of(
        program_of("", "st.bulk.shared::cta [tile], 256, 0;\nmultimem.st.global.u32 [%o], %l;"), 32,
        0);
    ck_assert_uint_eq(analysis->incomplete,
                      GM_AFFECTS_GLOBAL | GM_AFFECTS_SHARED | GM_AFFECTS_TIME);
    ck_assert_uint_eq(analysis->unmodelled.count, 2);
    GM_EACH (const gm_inst, item, analysis->unmodelled)
        ck_assert_uint_eq(item->place.line, strstr(item->text, "st.bulk") ? 4 : 5);
}

START_TEST(an_unmodelled_instruction_that_never_runs_marks_nothing) {
    const gm_program *program = program_of("", "setp.gt.u32 %p0, %l, 99; @%p0 brkpt;");
    ck_assert_uint_eq(analysis_of(program, 32, 0)->incomplete, 0);
}

START_TEST(a_loop_that_ends_in_a_jump_is_still_counted) {
    const gm_program *program =
        program_of("", "mov.u32 %r0, 0; again: st.volatile.global.u32 [%o], %r0;"
                       "add.u32 %r0, %r0, 1; setp.eq.u32 %p0, %r0, 100000000;"
                       "@%p0 bra done; bra.uni again; done:");
    gm_launch launch = launch_of(program, 32, 0);
    const gm_graph *graph = gm_run_passes(test_task(), program, &launch);
    ck_assert_ptr_nonnull(gm_counted_test(graph, graph->loops.items[0]).compare);
}

START_TEST(what_is_unknown_leads_into_no_trap) {
    const gm_analysis *analysis = analysis_of(
        program_of("", "mov.u32 %r0, %envreg3; setp.ne.u32 %p0, %r0, 0; @%p0 bra valid; trap;"
                       "valid: st.global.u32 [%o], %l;"),
        32, 0);
    ck_assert_double_eq(analysis->counters.global_store.requests, 1);
    ck_assert_uint_ne(analysis->incomplete, 0);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, what_is_unknown_leads_into_no_trap);
    tcase_add_test(tests, a_loop_that_ends_in_a_jump_is_still_counted);
    tcase_add_loop_test(tests, accesses_are_those_of_the_machine_code, 0, GM_COUNT(ACCESSES));
    tcase_add_loop_test(tests, arithmetic_is_counted_once, 0, GM_COUNT(WORK));
    tcase_add_test(tests, an_unmodelled_instruction_marks_figures);
    tcase_add_test(tests, an_unmodelled_instruction_that_never_runs_marks_nothing);
}
