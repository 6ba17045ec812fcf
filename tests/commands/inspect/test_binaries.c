/* Libraries and fat binaries, against what ptxas and nvlink printed as they were made. */
#include "tests/commands/inspect/inspected.h"

#include "src/host/file.h"

#include <gpumodel/analysis.h>

static gm_bytes bytes_of(const char *name) {
    return gm_read_bytes(test_task(), gm_format(test_task(), DATA "%s", name), GM_NOWHERE, 1 << 20);
}

/* One after the other, as a linker leaves them. */
static const char *write_both(const char *first, const char *second) {
    gm_text both = {test_task()};
    gm_write(&both, (const char *)bytes_of(first).bytes, bytes_of(first).size);
    gm_write(&both, (const char *)bytes_of(second).bytes, bytes_of(second).size);
    gm_write_file(test_task(), temporary_path("both"), both.bytes, both.length, true);
    return temporary_path("both");
}

static run analyze(const char *path, const char *kernel, const char *device) {
    return GPUMODEL("analyze", path, "--kernel", kernel, "--device", device, "--grid=1",
                    "--block=32", "--arg=i32:128", "--json");
}

static const struct {
    const char *file, *device;
    int sectors, registers;
} choices[] = {{DATA "zstd.fatbin", "h100-sxm", 16, 10},
               {DATA "zstd.fatbin", "4090", 8, 8},
               {DATA "linked.ar", "h100-sxm", 16, 10}};

START_TEST(the_device_gets_its_own_code_and_registers) {
    run done = analyze(choices[_i].file, "strided", choices[_i].device);
    ck_assert_msg(done.status == 0, "%s", done.err);
    assert_figure(done.json, "global.store.sectors", choices[_i].sectors);
    assert_figure(done.json, "resources.registers", choices[_i].registers);
    ck_assert_str_eq(gm_get_text(done.json, "resources.registers_from"), "cubin");
}

START_TEST(a_cubin_of_another_target_than_the_ptx_is_mentioned) {
    ck_assert(has_assumption(analyze(DATA "older-ptx.fatbin", "strided", "h100-sxm").json,
                             "would run its cubin for sm_90"));
    ck_assert(
        !has_assumption(analyze(DATA "zstd.fatbin", "strided", "h100-sxm").json, "would run"));
}

START_TEST(a_size_that_is_out_of_all_proportion_is_refused) {
    const size_t at_unpacked_size = 16 + 56;
    gm_bytes whole = bytes_of("zstd.fatbin");
    uint8_t *changed = gm_copy(test_task(), whole.bytes, whole.size, 1);
    changed[at_unpacked_size + 4] = 1;
    gm_write_file(test_task(), temporary_path("large"), changed, whole.size, true);
    assert_contains(GPUMODEL("inspect", temporary_path("large")).err, "times its size unpacked");
}

START_TEST(every_module_is_searched) {
    const char *path = write_both("zstd.fatbin", "lz4.fatbin");
    assert_contains(GPUMODEL("analyze", path).err, "strided\n  crowded");
    run done = analyze(path, "crowded", "h100-sxm");
    assert_figure(done.json, "resources.registers", 32);
    assert_figure(done.json, "resources.spill_bytes", 52 + 52);
    const json_t *result = inspect_file(path);
    ck_assert_uint_eq(gm_get_count(result, "kernels"), 3);
    assert_figure(kernel_in(result, "strided", "sm_80"), "resources.registers", 8);
    assert_figure(kernel_in(result, "crowded", "sm_90"), "resources.spill_bytes", 52 + 52);
}

START_TEST(a_kernel_that_is_there_twice_counts_once) {
    const char *path = write_both("zstd.fatbin", "zstd.fatbin");
    ck_assert(has_assumption(analyze(path, "strided", "h100-sxm").json, "2 of its modules"));
    assert_figure(kernel_in(inspect_file(path), "strided", "sm_90"), "copies", 2);
    const json_t *linked = kernel_in(inspect_file(DATA "linked.ar"), "strided", "sm_90");
    ck_assert(!gm_get_flag(linked, "provisional"));
}

START_TEST(ptx_is_assembled_within_the_cap_of_its_build) {
    require_tool("ptxas");
    run done = analyze(DATA "lz4.fatbin", "crowded", "5090");
    ck_assert_str_eq(gm_get_text(done.json, "resources.registers_from"), "ptxas");
    assert_figure(done.json, "resources.registers", 32);
}

START_TEST(what_has_no_ptx_to_analyse_says_so) {
    run done = analyze(DATA "newer-ptx.fatbin", "strided", "h100-sxm");
    ck_assert_int_eq(done.status, 2);
    assert_contains(done.err, "for sm_90 only as a cubin; its PTX is for sm_120");
    done = analyze(DATA "zstd.fatbin", "strided", "t4");
    ck_assert_int_eq(done.status, 1);
    assert_contains(done.out, "does not run on sm_75");
    assert_contains(GPUMODEL("analyze", DATA "source-sm_80.cubin").err, "gpumodel inspect");
}

START_TEST(diff_takes_the_cubins_or_with_a_launch_the_ptx) {
    run done = GPUMODEL("diff", DATA "zstd.fatbin", DATA "linked.ar");
    assert_contains(done.out, "by occupancy and spills");
    done = GPUMODEL("diff", DATA "zstd.fatbin", DATA "linked.ar", "--grid=1", "--block=32",
                    "--arg=i32:128", "--json");
    assert_figure(done.json, "timed", 1);
}

static gm_status status_of(const uint8_t *bytes, size_t size) {
    const gm_memory_file files[] = {{"k", bytes, size}, {NULL}};
    gm_result *result = NULL;
    gm_kernel *kernel;
    if (gm_kernel_parse("k", bytes, size, NULL, &kernel, NULL) == GM_OK)
        gm_list_kernels(kernel, device_named("h100-sxm"), NULL, &result, NULL);
    gm_result_free(result);
    gm_kernel_free(kernel);
    gm_status status = gm_inspect((const char *const[]){"k", NULL}, NULL,
                                  &(gm_inspect_options){sizeof(gm_inspect_options), .files = files},
                                  &result, NULL);
    gm_result_free(result);
    return status;
}

START_TEST(a_cut_file_is_refused_and_a_changed_one_does_no_harm) {
    gm_bytes whole = bytes_of(_i ? "linked.ar" : "zstd.fatbin");
    uint8_t *changed = gm_copy(test_task(), whole.bytes, whole.size, 1);
    for (size_t i = 1; i < whole.size; i += _i ? 211 : 37) {
        ck_assert_int_eq(status_of(whole.bytes, i), GM_INVALID);
        changed[i] ^= 0xff;
        gm_status status = status_of(changed, whole.size);
        changed[i] ^= 0xff;
        ck_assert(status == GM_OK || status == GM_INVALID);
    }
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_device_gets_its_own_code_and_registers, 0, GM_COUNT(choices));
    tcase_add_test(tests, a_cubin_of_another_target_than_the_ptx_is_mentioned);
    tcase_add_test(tests, a_size_that_is_out_of_all_proportion_is_refused);
    tcase_add_test(tests, every_module_is_searched);
    tcase_add_test(tests, a_kernel_that_is_there_twice_counts_once);
    tcase_add_test(tests, ptx_is_assembled_within_the_cap_of_its_build);
    tcase_add_test(tests, what_has_no_ptx_to_analyse_says_so);
    tcase_add_test(tests, diff_takes_the_cubins_or_with_a_launch_the_ptx);
    tcase_add_loop_test(tests, a_cut_file_is_refused_and_a_changed_one_does_no_harm, 0, 2);
}
