/* PTX that others wrote: CUB's and Thrust's kernels, and one kernel from several compilers. */
#include "model/compile/compile.h"
#include "src/host/file.h"
#include "src/input/toolkit/names.h"
#include "tests/front/ptx/kernels.h"

static const gm_ptx_module *compiled(const char *path, const char *flag, uint32_t architecture) {
    gm_compile_request request = {gm_read_source(test_task(), path, GM_NOWHERE),
                                  .flags = {&flag, 1}, .architecture = architecture};
    return gm_compile_cuda(test_task(), &request).module;
}

/* Three times 67 kernels are more than 200. */
START_TEST(the_libraries_kernels_are_read_and_optimised) {
    static const uint32_t architectures[] = {80, 90, 120};
    require_tool("nvcc");
    const gm_ptx_module *module =
        compiled("tests/front/ptx/sources/libraries.cu",
                 gm_format(test_task(), "-DTYPE_SET=%d", _i), architectures[_i]);
    ck_assert_uint_ge(gm_ptx_kernel_count(module), 67);
    for (size_t i = 0; i < gm_ptx_kernel_count(module); i++) {
        gm_task task = gm_scratch(test_task());
        const gm_program *program = gm_ptx_kernel(&task, module, i);
        ck_assert_uint_eq(count_insts(program, GM_OP_UNMODELLED), 0);
        assert_contains(gm_demangle(&task, program->name), ")");
        gm_launch launch = launch_of(program, 128, 0);
        ck_assert_ptr_nonnull(gm_run_passes(&task, program, &launch));
        gm_release(task.arena);
    }
}

/* Both warps read 4 sectors of indices. With a stride of 2, the first writes to every other float
 * of 8 sectors, and the second to a sector for each lane. */
static void assert_gathers(const gm_ptx_module *module) {
    const gm_analysis *analysis = analysis_of(gm_ptx_kernel(test_task(), module, 0), 64, 2);
    ck_assert_uint_eq(analysis->incomplete, 0);
    ck_assert_double_eq(analysis->counters.global_load.sectors, 8);
    ck_assert_double_eq(analysis->counters.global_store.sectors, 8 + 32);
    ck_assert_double_eq(analysis->counters.shared_wavefronts, 4);
    size_t stores = 0;
    GM_EACH (const gm_site, site, analysis->sites)
        if (site->kind == GM_SITE_STORE && site->space == GM_SPACE_SHARED) {
            ck_assert_str_eq(site->array, "staged");
            ck_assert_uint_eq(site->place.line, 22);
            stores++;
        }
    ck_assert_uint_eq(stores, 1);
}

START_TEST(nvccs_output_is_followed_with_and_without_debugging) {
    require_tool("nvcc");
    assert_gathers(compiled("tests/front/ptx/sources/portable.cu", _i ? "-G" : "", 90));
}

START_TEST(clangs_output_is_followed) {
    require_tool("clang");
    run clang = run_program((const char *const[]){
        "clang", "-x", "cuda", "--cuda-device-only", "--cuda-gpu-arch=sm_80", "-nocudainc",
        "-nocudalib", "-Xclang", "-target-feature", "-Xclang", "+ptx70", "-g", _i ? "-O0" : "-O2",
        "-S", "-o", "-", "tests/front/ptx/sources/portable.cu", NULL});
    ck_assert_msg(clang.status == 0, "%.1000s", clang.err);
    assert_gathers(module_of(clang.out));
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_libraries_kernels_are_read_and_optimised, 0, 3);
    tcase_add_loop_test(tests, nvccs_output_is_followed_with_and_without_debugging, 0, 2);
    tcase_add_loop_test(tests, clangs_output_is_followed, 0, 2);
}
