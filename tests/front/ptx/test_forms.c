/* The rarer forms of PTX: hints, what is newer than the tables, clusters and OpenCL's pointers. */
#include "tests/front/ptx/kernels.h"

static const char *const HINTS[] = {
    "createpolicy.fractional.L2::evict_last.b64 %q; st.global.L2::cache_hint.u32 [%o], %l, %q;",
    "createpolicy.range.L2::evict_first.b64 %x0, [%o], 128, 256;",
    "applypriority.global.L2::evict_normal [%o], 128;",
    "discard.global.L2 [%o], 128;",
    "prefetch.tensormap [%o];",
    "cp.async.bulk.prefetch.L2.global [%o], 256;",
    "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;",
    "setmaxnreg.dec.sync.aligned.u32 24;",
    "pmevent.mask 3;",
    "griddepcontrol.wait; griddepcontrol.launch_dependents;",
    "fence.mbarrier_init.release.cluster; fence.proxy.async.shared::cta;",
    "nanosleep.u32 20;",
    "mov.u64 %x0, %gridid; mov.u32 %r0, %pm0; st.global.u64 [%o], %x0; st.global.u32 [%o+8], %r0;",
    "cvta.shared::cluster.u64 %x0, tile; st.u32 [%x0], %l;",
};

START_TEST(a_hint_marks_nothing) {
    const gm_ptx_module *module = module_of(kernel_text("sm_90a", "", HINTS[_i]));
    assert_ptxas_accepts(module);
    ck_assert_uint_eq(analysis_of(gm_ptx_kernel(test_task(), module, 0), 32, 0)->incomplete, 0);
}

/* A second load of one address is dropped, unless what stands between may have changed it. */
static const struct {
    const char *between;
    double loads;
} BETWEEN_LOADS[] = {
    {"pmevent 1;", 1},
    {"createpolicy.fractional.L2::evict_last.b64 %x0;", 1},
    {"tex.1d.v4.s32.s32 {%r4, %r5, %r6, %r7}, [%x0, {%l}];", 1},
    {"mov.u32 %r4, %envreg3;", 1},
    {"barrier.cluster.wait;", 2},
    {"fence.acquire.gpu;", 2},
};

START_TEST(only_what_writes_or_waits_holds_loads_back) {
    const char *body = gm_format(test_task(),
                                 "ld.global.u32 %%r0, [%%o]; %s ld.global.u32 %%r1, [%%o]; "
                                 "st.global.v2.u32 [%%o+8], {%%r0, %%r1};",
                                 BETWEEN_LOADS[_i].between);
    ck_assert_double_eq(analysis_of(program_of("", body), 32, 0)->counters.global_load.requests,
                        BETWEEN_LOADS[_i].loads);
}

/* As ptxas 13.5 assembles them for sm_90a. */
static const struct {
    const char *text;
    bool waits_for_l2; /* MEMBAR.*.GPU */
} FENCES[] = {
    {"fence.release.gpu;", true},
    {"fence.acq_rel.cluster;", true},
    {"fence.proxy.async;", true},
    {"fence.proxy.alias;", true},
    {"fence.acquire.gpu;"},
    {"fence.mbarrier_init.release.cluster;"},
    {"fence.proxy.async.global;"},
    {"fence.proxy.tensormap::generic.acquire.gpu [%o], 128;"},
    {"fence.release.sync_restrict::shared::cta.cluster;"},
};

START_TEST(a_fence_is_as_wide_as_ptxas_makes_it) {
    const gm_inst *fence = nth_inst(program_of("", FENCES[_i].text), GM_OP_FENCE, 0);
    ck_assert_int_eq(fence && fence->mode != GM_SCOPE_BLOCK, FENCES[_i].waits_for_l2);
}

static const char *versioned(const char *version, const char *outside, const char *body) {
    const char *text = kernel_text("sm_107a", outside, body);
    return gm_format(test_task(), ".version %s %s", version, strstr(text, ".target"));
}

/* ptxas 13.5 has those of 9.0 and 9.5. The rest are made up. */
static const struct {
    const char *version, *outside, *body, *named;
} UNKNOWN[] = {
    {"9.0", "", ".reg .b128 wide; ld.global.u32 wide, [%o];", "ld.global.u32"},
    {"9.0", "", "bar.sync.all 0;", "bar.sync.all"},
    {"9.0", "", ".extern .func other(); call other;", "call other"},
    {"9.5", "", "add.f32x2.f16x2.f32x2 %x0, %r0, %x1;", "add.f32x2.f16x2.f32x2"},
    {"9.5", "", "set.lt.s16x2 %r0, %r1, %r2;", "set.lt.s16x2"},
    {"9.5", "", "add.sat.s8x4 %r0, %r1, %r2;", "add.sat.s8x4"},
    {"9.5", "", "cvt.rn.scaled::n2::ue8m0.bf16x2.e4m3x2 %r0, %h0, %h1;",
     "cvt.rn.scaled::n2::ue8m0.bf16x2.e4m3x2"},
    {"9.5", "", "mbarrier.test_wait.phase_type::primary.b64 %p0|%p1, [%x0], %x1;",
     "mbarrier.test_wait.phase_type::primary.b64"},
    {"9.5", "",
     "tcgen05.ld.spcompress.sync.aligned.32x32b.x4.max.sp::2:4.f32.b2 {%r0}, {%r1, %r2}, [%l];",
     "tcgen05.ld.spcompress.sync.aligned.32x32b.x4.max.sp::2:4.f32.b2"},
    {"9.5", "", "mov.u32 %r0, %locality_domain_id;", "%locality_domain_id"},
    {"9.5", ".func f() .minperctamemory 32 { ret; }", "call f;", ".minperctamemory"},
    {"12.0", "", "add.u32 %d, %l, 1, 2;", "add.u32"},
    {"12.0", "", "add.u64 %q, %l, %x0;", "add.u64"},
    {"12.0", "", "abs.f32.f16 %d, %r0;", "abs.f32.f16"},
    {"12.0", ".whatever 3, \"x\";", "", ".whatever"},
    {"12.0", "", ".whatever name(1)\nmov.u32 %d, 1;", ".whatever"},
    {"12.0", "", "bra.likely over; trap; over:", "bra.likely"},
};

START_TEST(an_unknown_form_is_named) {
    const char *text = versioned(UNKNOWN[_i].version, UNKNOWN[_i].outside, UNKNOWN[_i].body);
    const gm_analysis *analysis =
        analysis_of(gm_ptx_kernel(test_task(), module_of(text), 0), 32, 0);
    ck_assert_uint_eq(analysis->unmodelled.count, 1);
    ck_assert_str_eq(analysis->unmodelled.items[0].text, UNKNOWN[_i].named);
    ck_assert(analysis->incomplete & GM_AFFECTS_TIME);
}

static void lower_first(gm_task *task, void *text) {
    gm_ptx_kernel(task, gm_ptx_parse(task, source_of("k.ptx", text), NULL, NULL), 0);
}

START_TEST(a_newer_file_still_has_its_names_and_syntax_checked) {
    static const char *const faults[][2] = {{"set.lt.s16x2 %d, %r16, 1;", "'%r16' is not declared"},
                                            {"bra nowhere;", "'nowhere' is not declared"},
                                            {"add.u32 %d, %l 1;", "expected ',' or ';'"}};
    for (size_t i = 0; i < GM_COUNT(faults); i++)
        assert_contains(
            failure_of(lower_first, (void *)versioned("9.5", "", faults[i][0]))->message,
            faults[i][1]);
}

START_TEST(a_directive_that_changes_nothing_marks_nothing) {
    const gm_program *program = gm_ptx_kernel(
        test_task(),
        module_of(".version 9.5 .target sm_90 .entry k() .language \"cuda c++\" .local_maxnreg 8\n"
                  ".maxntid WARP_SZ .maxnreg 100000 { .target sm_90 }"),
        0);
    ck_assert_uint_eq(count_insts(program, GM_OP_UNMODELLED), 0);
    ck_assert_uint_eq(program->bounds.max_threads, 32);
}

START_TEST(the_oldest_kernels_declare_their_parameters_inside) {
    const gm_program *program = gm_ptx_kernel(
        test_task(),
        module_of(".version 1.3 .target sm_13 .entry k { .param .u64 p; .reg .u64 a;\n"
                  "ld.param.u64 a, [p]; st.global.u32 [a], 1; }"),
        0);
    ck_assert_double_eq(analysis_of(program, 32, 0)->counters.global_store.sectors, 1);
}

/* 4 x 6 blocks in clusters of 2 x 3. Each block stores if its registers agree with its index. */
START_TEST(a_fixed_cluster_numbers_its_blocks) {
    const char *path = write_file(
        "k.ptx",
        ".version 8.0 .target sm_90 .address_size 64\n"
        ".entry k(.param .u64 out) .reqnctapercluster 2, 3 { .reg .b32 r<4>; .reg .b64 a; "
        ".reg .pred p; ld.param.u64 a, [out]; mov.u32 r0, %cluster_ctarank; "
        "mov.u32 r1, %clusterid.y; mov.u32 r2, %cluster_nctarank; mad.lo.u32 r0, r1, r2, r0; "
        "mov.u32 r3, %nclusterid.x; mul.lo.u32 r3, r3, 5; setp.ge.u32 p, r0, r3; "
        "@p st.global.u32 [a], r0; }");
    run done = GPUMODEL("analyze", path, "--grid", "4,6", "--block", "32", "--regs", "16", "--arg",
                        "u32:1", "--json");
    /* Ranks 4 and 5 in the second row of clusters reach 10, and that row has two. */
    ck_assert_double_eq(gm_get_number(done.json, "global.store.requests"), 4);
    ck_assert_pstr_eq(gm_get_text(done.json, "unmodelled[0].instruction"), NULL);
}

START_TEST(a_mapped_address_keeps_its_lanes_apart) {
    const gm_analysis *analysis =
        analysis_of(program_of("", "cvta.shared.u64 %x0, tile; mapa.u64 %x1, %x0, 0; "
                                   "mad.wide.u32 %x1, %l, 8, %x1; st.u32 [%x1], %l;"),
                    32, 0);
    ck_assert_double_eq(analysis->counters.shared_wavefronts, 2);
    ck_assert_uint_eq(analysis->incomplete, 0);
}

/* Each lane stores its index in `a` and a far one in `b`. It then reads `a` back, to index `w`. */
static run opencl_launch(const char *a, const char *b, const char *dynamic_smem) {
    const char *path = write_file(
        "k.ptx",
        ".version 8.0 .target sm_80 .address_size 64\n"
        ".entry k(.param .u64 .ptr .shared .align 4 a, .param .u32 .ptr .shared b, "
        ".param .u64 .ptr .const w, .param .u64 .ptr .global out) { .reg .b32 t, y; .reg .b64 x, "
        "z;\n"
        "mov.u32 t, %tid.x; ld.param.u64 x, [a]; mad.wide.u32 x, t, 4, x; st.shared.u32 [x], t;\n"
        "ld.param.u32 y, [b]; mad.lo.u32 y, t, 4, y; st.shared.u32 [y], 999; bar.sync 0;\n"
        "ld.shared.u32 t, [x]; ld.param.u64 z, [w]; mad.wide.u32 z, t, 4, z; ld.const.u32 t, [z];\n"
        "ld.param.u64 z, [out]; st.global.u32 [z], t; }");
    return GPUMODEL("analyze", path, "--grid", "1", "--block", "32", "--regs", "16", "--json",
                    "--dynamic-smem", dynamic_smem, "--arg", a, "--arg", b, "--arg", "u32:32",
                    "--arg", "u32:1");
}

START_TEST(opencls_local_pointers_lie_apart_in_dynamic_shared_memory) {
    static const char *const ways[][3] = {
        {"null", "null", "256"}, {"f32:32", "128", "0"}, {"128", "null", "256"}};
    run done = opencl_launch(ways[_i][0], ways[_i][1], ways[_i][2]);
    ck_assert_msg(done.status == 0, "%s", done.err);
    ck_assert_double_eq(gm_get_number(done.json, "resources.dynamic_smem"), 256);
    ck_assert_double_eq(gm_get_number(done.json, "shared.wavefronts"), 3);
    ck_assert_double_eq(gm_get_number(done.json, "global.load.sectors"), 4);
}

START_TEST(a_local_pointer_needs_a_size_that_could_fit) {
    assert_contains(opencl_launch("-4", "128", "0").err, "'a' points to shared memory");
    assert_contains(opencl_launch("128", "64", "0").err, "out of range");
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_hint_marks_nothing, 0, GM_COUNT(HINTS));
    tcase_add_loop_test(tests, only_what_writes_or_waits_holds_loads_back, 0,
                        GM_COUNT(BETWEEN_LOADS));
    tcase_add_loop_test(tests, a_fence_is_as_wide_as_ptxas_makes_it, 0, GM_COUNT(FENCES));
    tcase_add_loop_test(tests, an_unknown_form_is_named, 0, GM_COUNT(UNKNOWN));
    tcase_add_test(tests, a_newer_file_still_has_its_names_and_syntax_checked);
    tcase_add_test(tests, a_directive_that_changes_nothing_marks_nothing);
    tcase_add_test(tests, the_oldest_kernels_declare_their_parameters_inside);
    tcase_add_test(tests, a_fixed_cluster_numbers_its_blocks);
    tcase_add_test(tests, a_mapped_address_keeps_its_lanes_apart);
    tcase_add_loop_test(tests, opencls_local_pointers_lie_apart_in_dynamic_shared_memory, 0, 3);
    tcase_add_test(tests, a_local_pointer_needs_a_size_that_could_fit);
}
