/* Bulk copies, barriers, clusters, textures and tensor memory: what the passes leave of each form,
 * its machine code, and the errors of malformed ones. */
#include "model/compile/compile.h"
#include "model/ir/print.h"
#include "src/input/device/device.h"
#include "tests/front/ptx/kernels.h"

#define SIGNALS ".mbarrier::complete_tx::bytes"
#define LOADS ".shared::cluster.global" SIGNALS
#define STORES ".global.shared::cta.bulk_group"
#define TRY_WAIT "mbarrier.try_wait.parity.shared.b64 %p0, [%r1], %r2;"
#define KEEP "st.global.u32 [%o], %d;"
#define KEEP_TEST "selp.u32 %d, 1, 0, %p0;" KEEP
#define PRODUCT(form) "tcgen05.mma." form " [%r1], %x1, %x2, %d, "

/* Each register from %r1 to %r7, %h1, %x1 and %x2 holds its own number. */
static const char *text_of(const char *body) {
    return kernel_text(
        strstr(body, "tcgen05") || strstr(body, "tile::") ? "sm_100a" : "sm_90a", "",
        gm_format(test_task(),
                  "mov.u32 %%r1, 1; mov.u32 %%r2, 2; mov.u32 %%r3, 3; mov.u32 %%r4, 4; "
                  "mov.u32 %%r5, 5; mov.u32 %%r6, 6; mov.u32 %%r7, 7; mov.u16 %%h1, 1; "
                  "mov.u64 %%x1, 1; mov.u64 %%x2, 2;\n%s",
                  body));
}

static const gm_graph *graph_of(const char *body) {
    const gm_program *program = gm_ptx_kernel(test_task(), module_of(text_of(body)), 0);
    gm_launch *launch = GM_NEW(test_task(), gm_launch, 1);
    *launch = launch_of(program, 32, 0);
    return gm_run_passes(test_task(), program, launch);
}

/* The instructions but for arithmetic and the parameter's load, each with a ';' after it. */
static const char *listing_of(const gm_graph *graph) {
    gm_text text = {test_task()};
    GM_EACH_BLOCK (block, graph)
        GM_EACH_INST (inst, block)
            if (!gm_is_arithmetic(inst->op) && inst->space != GM_SPACE_PARAM) {
                gm_print_inst(&text, graph, inst);
                gm_print(&text, ";");
            }
    return gm_text_string(&text);
}

/* The mnemonics are those that nvdisasm shows for the same line, without their endings. */
static const struct {
    const char *ptx, *ir, *mnemonic;
} FORMS[] = {
    {"cp.async.bulk" LOADS " [%r1+16], [%x2], 64, [%r3];", "bulk_copy.load 17, 2, 3, 64, 0;",
     "UBLKCP"},
    {"cp.async.bulk" LOADS ".multicast::cluster.L2::cache_hint [%r1], [%x2], %r4, [%r3], %h1, %x2;",
     " 1, 2, 3, 4, 1;", "UBLKCP"},
    {"cp.async.bulk" STORES " [%x2], [%r1], %r4;", "bulk_copy.store 1, 2, 0, 4, 0;", "UBLKCP"},
    {"cp.async.bulk.shared::cluster.shared::cta" SIGNALS " [%r2], [%r1], %r4, [%r3];",
     "bulk_copy.to_cluster 1, 2, 3, 4, 0;", "UBLKCP"},
    {"cp.async.bulk.prefetch.L2.global [%x2], %r4;", "bulk_copy.prefetch 0, 2, 0, 4, 0;", "UBLKPF"},
    {"cp.reduce.async.bulk" STORES ".max.u32 [%x2], [%r1], %r4;",
     "bulk_copy.store.max.reduces.u32 1, 2, 0, 4, 0;", "UBLKRED"},
    {"cp.async.bulk.tensor.3d" LOADS " [%r1], [%x2, {%r5, %r6, %r7}], [%r3];",
     "bulk_copy.load.3d 1, 2, 3, 0, 0, 5, 6, 7;", "UTMALDG"},
    {"cp.async.bulk.tensor.3d" LOADS ".im2col [%r1], [%x2, {%r5, %r6, %r7}], [%r3], {%h1};",
     "bulk_copy.load.3d.im2col 1, 2, 3, 0, 0, 5, 6, 7, 1;", "UTMALDG"},
    {"cp.async.bulk.tensor.2d" STORES ".tile::scatter4 [%x2, {%r3, %r4, %r5, %r6, %r7}], [%r1];",
     "bulk_copy.store.2d.four_rows 1, 2, 0, 0, 0, 3, 4, 5, 6, 7;", "UTMASTG"},
    {"cp.reduce.async.bulk.tensor.1d" STORES ".add [%x2, {%r5}], [%r1];",
     "bulk_copy.store.1d.add.reduces 1, 2, 0, 0, 0, 5;", "UTMAREDG"},
    {"cp.async.bulk.prefetch.tensor.2d.L2.global [%x2, {%r5, %r6}];",
     "bulk_copy.prefetch.2d 0, 2, 0, 0, 0, 5, 6;", "UTMAPF"},
    {"cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 2;",
     "commit.bulk;wait.bulk.read.u32 2;", "UTMACMDFLUSH"},
    {"tensormap.replace.tile.global_stride.shared::cta.b1024.b64 [%r1], 3, %x2;",
     "set_tensor_map.shared.stride.3d.u64 1, 2;"},
    {"tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned "
     "[%x2], [%r1], 128;",
     "copy_tensor_map.u64 2, 1;"},

    {"mbarrier.init.shared.b64 [%r1], 5;", "mbarrier.init.u32 1, 5, 0;", "SYNCS"},
    {"mbarrier.arrive.shared.b64 %q, [%r1], 5;", "mbarrier.arrive.u64 1, 5, 0;", "SYNCS"},
    {"mbarrier.arrive_drop.expect_tx.shared.b64 _, [%r1], 5;", "mbarrier.drop.u64 1, 1, 5;"},
    {"mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%r1];",
     "fence.cluster;mbarrier.arrive.cluster.u64 1, 1, 0;"},
    {"mbarrier.expect_tx.shared.b64 [%r1], 5; mbarrier.complete_tx.shared.b64 [%r1], 4;",
     "mbarrier.expect.u32 1, 0, 5;mbarrier.complete.u32 1, 0, 4;"},
    {"cp.async.mbarrier.arrive.noinc.shared.b64 [%r1];", "mbarrier.after_copies.u32 1, 1, 0;",
     "ARRIVES"},
    {"st.async.weak.shared::cluster" SIGNALS ".v2.u32 [%r4], {%r5, %r6}, [%r1];",
     "store.shared.cluster.u32 [4], 5, 6;mbarrier.complete.cluster.u32 1, 0, 8;"},

    {"barrier.cluster.arrive; barrier.cluster.wait;",
     "fence.cluster;cluster_barrier.arrive;cluster_barrier.wait;", "UCGABAR_WAIT"},
    {"mapa.shared::cluster.u32 %d, %r4, 3;" KEEP, "map_to_rank.u32 4, 3;", "PRMT"},

    {"tex.1d.v4.u32.s32 {%d, %r8, %r9, %r10}, [%x1, {%r5}];" KEEP,
     "texture.fetch.1d.u32.s32 1, 5, 0, 0;", "TLD"},
    {"tex.a2d.v4.u32.s32 {%d, %r8, %r9, %r10}, [%x1, {%r7, %r5, %r6, %r6}];" KEEP,
     "texture.fetch.3d.layered.u32.s32 1, 5, 6, 7;"},
    {"tld4.g.2d.v4.u32.f32 {%d, %r8, %r9, %r10}, [%x1, {%r5, %r6}];" KEEP, "texture.gather.2d",
     "TLD4"},
    {"sust.b.2d.v2.b32.clamp [%x1, {%r4, %r5}], {%r6, %r7};",
     "texture.store.2d.u32.s32 1, 4, 5, 0, 6, 7;", "SUST"},
    {"sured.b.min.1d.u32.trap [%x1, {%r4}], %r6;", "texture.reduce.1d.min.u32.s32 1, 4, 0, 0, 6;",
     "SURED"},
    {"txq.height.b32 %d, [%x1];" KEEP, "texture.extent.1d.u32 1;", "TXQ"},

    {"tcgen05.commit.cta_group::1.mbarrier::arrive::one.multicast::cluster.b64 [%x2], %h1;",
     "mbarrier.after_products.u32 2, 0, 1;", "UTCBAR"},
    {"tcgen05.st.sync.aligned.16x128b.x1.b32 [%r1], {%r2, %r3};",
     "tensor_memory.store.u32 1, 2, 3;", "STTM"},
};

static bool has_mnemonic(const gm_graph *graph, const char *mnemonic) {
    const gm_machine_code *code = gm_generate_code(test_task(), graph, &device_named("b200")->gpu);
    size_t length = strlen(mnemonic);
    GM_EACH (const gm_machine_inst, inst, code->blocks[0].insts)
        if (strcspn(inst->mnemonic, GM_MNEMONIC_ENDS) == length &&
            gm_starts_with(inst->mnemonic, mnemonic))
            return true;
    return false;
}

START_TEST(a_form_has_its_operands_in_their_places) {
    const gm_graph *graph = graph_of(FORMS[_i].ptx);
    assert_contains(listing_of(graph), FORMS[_i].ir);
    ck_assert(!FORMS[_i].mnemonic || has_mnemonic(graph, FORMS[_i].mnemonic));
}

START_TEST(ptxas_takes_the_forms_for_hopper) {
    gm_text all = {test_task()};
    for (size_t i = 0; i < GM_COUNT(FORMS); i++)
        if (strstr(text_of(FORMS[i].ptx), "sm_90a"))
            gm_print(&all, "%s\n", FORMS[i].ptx);
    assert_ptxas_accepts(module_of(text_of(gm_text_string(&all))));
}

static const struct {
    const char *ptx;
    bool waits;
    size_t loops_left; /* by a wait */
} LOOPS[] = {
    {"again:" TRY_WAIT "@!%p0 bra again;", true},
    {"again:" TRY_WAIT "selp.u32 %d, 1, 0, %p0; setp.ne.u32 %p1, %d, 0; @%p1 bra over;"
     "nanosleep.u32 20; bra again; over:",
     true},
    /* A first try, and then a loop. */
    {TRY_WAIT "@%p0 bra over; again:" TRY_WAIT "@!%p0 bra again; over:", true},
    /* The test is at the loop's head, so the loop stays and goes round once. */
    {"mov.u32 %d, 0; again: setp.ne.u32 %p1, %d, 0; @%p1 bra over;" TRY_WAIT
     "selp.u32 %d, 1, 0, %p0; bra again; over:",
     true, 1},
    {"again:" TRY_WAIT "@%p0 bra over; mov.u32 %d, %clock; setp.lt.u32 %p1, %d, 9999;"
     "@%p1 bra again; trap; over:",
     true},
    {TRY_WAIT KEEP_TEST, false},
    /* It gives up, works while it waits, or goes on to other barriers. */
    {"again:" TRY_WAIT "@%p0 bra over; add.u32 %d, %d, 1; setp.lt.u32 %p1, %d, %l;"
     "@%p1 bra again; over:" KEEP_TEST,
     false},
    {"again:" TRY_WAIT "red.global.add.u32 [%o], 1; @!%p0 bra again;", false},
    {"again:" TRY_WAIT "xor.b32 %r1, %r1, 8; @!%p0 bra again;", false},
};

START_TEST(a_loop_that_only_tests_is_a_wait) {
    const gm_graph *graph = graph_of(LOOPS[_i].ptx);
    const char *listing = listing_of(graph), *wait = strstr(listing, "mbarrier.wait");
    ck_assert_msg((wait != NULL) == LOOPS[_i].waits, "%s", listing);
    ck_assert_msg(!strstr(listing, "mbarrier.test") == LOOPS[_i].waits, "%s", listing);
    if (wait)
        ck_assert_msg(graph->loops.count == LOOPS[_i].loops_left && !strstr(wait + 1, "mbarrier"),
                      "%s", listing);
}

/* ptxas unrolls no loop that has another in it, which a wait is. */
START_TEST(a_loop_round_a_wait_stays_rolled) {
    const char *listing = listing_of(graph_of("next: again:" TRY_WAIT "@!%p0 bra again;"
                                              "add.u32 %r2, %r2, 1; setp.lt.u32 %p1, %r2, 6;"
                                              "@%p1 bra next;"));
    ck_assert_ptr_null(strstr(strstr(listing, "mbarrier.wait") + 1, "mbarrier.wait"));
}

START_TEST(the_drivers_word_is_the_grids_barrier) {
    const gm_graph *graph =
        graph_of("mov.u32 %r0, %envreg1; mov.u32 %r1, %envreg2; mov.b64 %q, {%r1, %r0};"
                 "setp.eq.u64 %p0, %q, 0; @%p0 trap; atom.add.release.gpu.u32 %r0, [%q+4], 1;"
                 "again: ld.acquire.gpu.u32 %r1, [%q+4]; xor.b32 %r1, %r1, %r0;"
                 "setp.ge.s32 %p0, %r1, 0; @%p0 bra again;");
    ck_assert(graph->program->is_cooperative);
    ck_assert_str_eq(listing_of(graph), "grid_barrier.arrive;grid_barrier.wait;");
}

/* A descriptor has M / 16 from bit 24, N / 8 from bit 17, and A's type from bit 7. */
static const struct {
    const char *ptx;
    double flops, shared_bytes;
    gm_peak peak;
} PRODUCTS[] = {
    {"mov.u32 %d, 0x08400010;" PRODUCT("cta_group::1.kind::f16") "1;", 2.0 * 128 * 256 * 16,
     (128 + 256) * 16 * 2, GM_PEAK_TENSOR_FP16},
    {"mov.u32 %d, 0x04100490; tcgen05.mma.cta_group::1.kind::f16 [%r1], [%r2], %x2, %d, 1;",
     2.0 * 64 * 64 * 16, 64 * 16 * 2, GM_PEAK_TENSOR_BF16},
    /* Each SM of a pair reads half of A and of B. */
    {"mov.u32 %d, 0x10400910;" PRODUCT("cta_group::2.kind::tf32") "1;", 2.0 * 256 * 256 * 8,
     (128 + 128) * 8 * 4, GM_PEAK_TENSOR_TF32},
    {"mov.u32 %d, 0x08200014; tcgen05.mma.sp.cta_group::1.kind::f8f6f4 [%r1], %x1, %x2, [%r2], %d, "
     "1;",
     2.0 * 128 * 128 * 32, 128 * 32 + 128 * 64, GM_PEAK_TENSOR_FP8},
    /* The scales' numbers are known only as it runs. */
    {"and.b32 %d, %l, 2; shl.b32 %d, %d, 29; or.b32 %d, %d, 0x08a00480;"
     "bfi.b32 %d, %l, %d, 4, 2;" PRODUCT("cta_group::1.kind::mxf4.block_scale") "[%r2], [%r3], 1;",
     2.0 * 128 * 128 * 64, (128 + 128) * 64 / 2.0, GM_PEAK_TENSOR_FP4},
    {"cvt.u16.u32 %h0, %l; and.b16 %h2, %h0, 48; or.b16 %h2, %h2, 0x480; and.b16 %h3, %h0, 0x6000;"
     "or.b16 %h3, %h3, 0x820; mov.b32 %d, {%h2, %h3};" PRODUCT(
         "cta_group::1.kind::mxf4nvf4.block_scale.block16") "[%r2], [%r3], 1;",
     2.0 * 128 * 128 * 64, (128 + 128) * 64 / 2.0, GM_PEAK_TENSOR_FP4},
};

START_TEST(a_product_takes_its_shape_from_its_descriptor) {
    const gm_graph *graph = graph_of(PRODUCTS[_i].ptx);
    const gm_block *block = graph->blocks.items[0];
    const gm_inst *mma = block->insts.items[block->insts.count - 1];
    ck_assert_int_eq(mma->op, GM_OP_MMA);
    gm_lane_flops work =
        gm_generate_code(test_task(), graph, &device_named("b200")->gpu)->flops[mma->number];
    ck_assert_double_eq(work.flops, PRODUCTS[_i].flops);
    ck_assert_int_eq(work.peak, PRODUCTS[_i].peak);
    ck_assert_double_eq(mma->bytes, PRODUCTS[_i].shared_bytes);
}

static const char *const LEFT_OUT[][2] = {
    {"mov.u32 %d, %l;" PRODUCT("cta_group::1.kind::f16") "1;", "tcgen05.mma with a shape"},
    {"tex.acube.v4.u32.f32 {%d, %r8, %r9, %r10}, [%x1, {%r5, %r6, %r7, %r7}];", "tex.acube"},
    {"tex.level.1d.v4.u32.f32 {%d, %r8, %r9, %r10}, [%x1, {%r5}], %r6;", "tex.level"},
    {"sust.p.1d.b32.trap [%x1, {%r4}], {%r6};", "sust.p"},
    {"cp.async.bulk" STORES ".cp_mask [%x2], [%r1], %r4, %h1;", "cp_mask"},
    {"mov.u32 %r0, %envreg1; cvt.u64.u32 %q, %r0; ld.u32 %d, [%q];" KEEP, "%envreg"},
};

START_TEST(a_rare_form_is_named_as_not_modelled) {
    const char *listing = listing_of(graph_of(LEFT_OUT[_i][0]));
    assert_contains(listing, "unmodelled");
    assert_contains(listing, LEFT_OUT[_i][1]);
}

static const struct {
    const char *ptx;
    uint32_t column;
    const char *message;
} FAULTS[] = {
    {"cp.async.bulk" STORES " [%x2], [%r1], 24;", 59, "needs a multiple of 16 here, not '24'"},
    {"cp.async.bulk" STORES " [%x2], %r1, 32;", 52, "an address in brackets"},
    {"cp.async.bulk" LOADS " [%r1], [%x2], 32;", 1, "too few operands"},
    {"cp.async.bulk" STORES " [%x2], [%r1], 32, %x1;", 1, "number of operands: 4, not 3"},
    {"cp.async.bulk.global.global [%x2], [%x1], 32;", 1, "between .global and shared memory"},
    {"cp.async.bulk.global.shared::cta.bulk_grop [%x2], [%r1], 32;", 1, "not take .bulk_grop"},
    {"cp.async.bulk.tensor" STORES " [%x2, {%r5}], [%r1];", 1, "needs its rank"},
    {"cp.async.bulk.tensor.2d" STORES " [%x2, {%r5}], [%r1];", 1, "coordinates: 1, not 2"},
    {"cp.async.bulk.tensor.1d" LOADS ".im2col [%r1], [%x2, {%r5}], [%r3];", 1, "no form of this"},
    {"tensormap.replace.tile.box_dim.b1024.b32 [%x1], 5, 8;", 49, "a dimension from 0 to 4"},
    {"mbarrier.init.global.b64 [%x1], 1;", 1, "lies in shared memory"},
    {"mbarrier.try_wait.b64 %d, [%x1], %x2;", 23, "needs a predicate"},
    {"barrier.cluster;", 1, "arrive wait"},
    {"setmaxnreg.inc.sync.aligned.u32 100;", 33, "a multiple of 8"},
    {"tex.3d.v4.u32.s32 {%d, %r8, %r9, %r10}, [%x1, {%r5}];", 1, "coordinates: 1, not 4"},
    {"suld.b.1d.v2.b32.trap {%d}, [%x1, {%r5}];", 1, "values: 1, not 2"},
    {"tcgen05.ld.sync.aligned.32x32b.x2.b32 {%d}, [%r1];", 1, "results: 1, not 2"},
    {"tcgen05.mma.cta_group::1 [%r1], %x1, %x2, %d, 1;", 1, "kind::f16"},
};

static void lower_body(gm_task *task, void *body) {
    gm_ptx_kernel(task, gm_ptx_parse(task, source_of("k.ptx", text_of(body)), NULL, NULL), 0);
}

START_TEST(a_malformed_form_is_refused_at_its_place) {
    const gm_error *error = failure_of(lower_body, (void *)FAULTS[_i].ptx);
    assert_contains(error->message, FAULTS[_i].message);
    ck_assert_uint_eq(error->line, 5);
    ck_assert_uint_eq(error->column, FAULTS[_i].column);
}

/* Sixty values are live at once, in a kernel that is launched with 40 registers. */
static gm_spill_figures spills_after(const char *first) {
    enum { VALUES = 60 };
    gm_text body = {test_task()};
    gm_print(&body, ".reg .b32 v<%d>; %s mad.wide.u32 %%o, %%l, 4, %%o;", VALUES, first);
    for (int i = 0; i < VALUES; i++)
        gm_print(&body, "ld.volatile.global.u32 v%d, [%%o+%d];", i, 128 * i);
    gm_print(&body, "bar.sync 0;");
    for (int i = 0; i < VALUES; i++)
        gm_print(&body, "st.volatile.global.u32 [%%o+%d], v%d;", 128 * i, i);
    const gm_program *program = program_of("", gm_text_string(&body));
    gm_launch launch = launch_of(program, 128, 0);
    launch.registers = 40;
    const gm_machine_code *code = gm_generate_code(
        test_task(), gm_run_passes(test_task(), program, &launch), &device_named("h100-sxm")->gpu);
    ck_assert_uint_eq(code->registers, 40);
    return code->spills;
}

START_TEST(only_the_role_that_asks_for_registers_has_them) {
    ck_assert_uint_eq(spills_after("setmaxnreg.inc.sync.aligned.u32 80;").store_bytes, 0);
    const char *another = "setp.lt.u32 %p0, %l, 128; @%p0 bra own;"
                          "setmaxnreg.inc.sync.aligned.u32 80; exit; own:";
    ck_assert_uint_gt(spills_after(another).store_bytes, 0);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_form_has_its_operands_in_their_places, 0, GM_COUNT(FORMS));
    tcase_add_test(tests, ptxas_takes_the_forms_for_hopper);
    tcase_add_loop_test(tests, a_loop_that_only_tests_is_a_wait, 0, GM_COUNT(LOOPS));
    tcase_add_test(tests, a_loop_round_a_wait_stays_rolled);
    tcase_add_test(tests, the_drivers_word_is_the_grids_barrier);
    tcase_add_loop_test(tests, a_product_takes_its_shape_from_its_descriptor, 0,
                        GM_COUNT(PRODUCTS));
    tcase_add_loop_test(tests, a_rare_form_is_named_as_not_modelled, 0, GM_COUNT(LEFT_OUT));
    tcase_add_loop_test(tests, a_malformed_form_is_refused_at_its_place, 0, GM_COUNT(FAULTS));
    tcase_add_test(tests, only_the_role_that_asks_for_registers_has_them);
}
