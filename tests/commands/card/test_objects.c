/* What `measure` hands the driver, which is mock_driver.c, for clusters, cooperative launches,
 * tensor maps, textures and surfaces. */
#include "tests/commands/card/cards.h"

#include <stdlib.h>

static void use_hopper(void) {
    use_mocks();
    setenv("MOCK_DRIVER", "hopper", 1);
    setenv("MOCK_LOG", temporary_path("log"), 1);
}

static const char *ptx(const char *entry) {
    return write_file("kernel.ptx", gm_format(test_task(),
                                              ".version 8.0\n.target sm_90\n.address_size 64\n"
                                              ".visible .entry %s\n",
                                              entry));
}

#define MEASURE(entry, ...)                                                                        \
    GPUMODEL("measure", ptx(entry), "--block=32", "--regs=32", "--runs=1", "--no-counters",        \
             "--no-model", "--json", __VA_ARGS__)

static void assert_logged(run done, const char *lines) {
    assert_status(done, 0);
    assert_contains(read_file(temporary_path("log")), lines);
}

static const char two_numbers[] = "show(.param .u32 a, .param .u32 b) { ret; }";

START_TEST(a_cluster_is_launched_and_counted) {
    run done = MEASURE(two_numbers, "--grid=6,4", "--cluster=2,2", "--arg=1", "--arg=2");
    assert_logged(done, "launch cluster=4 cooperative=0 1 2\n");
    ck_assert_double_eq(gm_get_number(done.json, "measured.occupancy.clusters"), 20);
}

START_TEST(a_large_cluster_needs_the_opt_in_and_room) {
    assert_logged(MEASURE(two_numbers, "--grid=10", "--cluster=10", "--arg=1", "--arg=2"),
                  "launch cluster=10 ");
    run done = MEASURE(two_numbers, "--grid=16", "--cluster=16", "--arg=1", "--arg=2",
                       "--device=h100-sxm");
    assert_status(done, 1);
    assert_contains(gm_get_text(done.json, "failures[0]"), "fits no cluster");
}

/* The kernel of validate that has grid.sync(). */
START_TEST(a_grids_barrier_makes_the_launch_cooperative) {
    const char *text = edited(BUILD_ROOT "/cuda/grid.ptx", ".entry meet(", ".entry show(");
    run done = GPUMODEL("measure", write_file("grid.ptx", read_file(text)), "--kernel=show",
                        "--grid=4", "--block=32", "--regs=32", "--arg=u32:128", "--arg=u32:128",
                        "--arg=1", "--runs=1", "--no-counters", "--no-model");
    assert_logged(done, "launch cluster=0 cooperative=1 ");
}

START_TEST(a_tensor_map_goes_into_its_struct) {
    const char *alone =
        "tensor_map(b+64, shape=16x64, strides=128x1, box=8x32, swizzle=128, l2_promotion=256)";
    run done =
        MEASURE("show(.param .align 64 .b8 alone[128], .param .align 64 .b8 in[192]) { ret; }",
                "--grid=1", "--buffer=b=u32:8192:iota", "--arg", alone,
                "--arg={@0=tensor_map(b+4096, shape=4x8, box=2x4), @128=7}");
    assert_logged(done, "map type=2 64x16 stride=512 box=32x8 swizzle=3 promotion=3\n"
                        "map type=2 8x4 stride=32 box=4x2 swizzle=0 promotion=0\n"
                        "launch cluster=0 cooperative=0 64 4096\n");
}

START_TEST(a_buffer_holds_pointers_and_maps) {
    run done = MEASURE("follow(.param .u64 table) { ret; }", "--grid=1", "--buffer=b=u32:64:iota",
                       "--arg=u8:256:zero with {@0=b+9, @64=tensor_map(b+16, shape=4x8, box=2x4)}");
    assert_logged(done, "\n9 16\n9 16\n");
}

static const char *reads_and_writes(const char *read, const char *written) {
    return gm_format(test_task(),
                     "show(.param .u64 a, .param .u64 b) { .reg .b64 h<2>; .reg .b32 r<4>;\n"
                     "ld.param.u64 h0, [%s]; ld.param.u64 h1, [%s];\n"
                     "tex.2d.v4.u32.s32 {r0, r1, r2, r3}, [h0, {0, 0}];\n"
                     "sust.b.2d.b32.trap [h1, {0, 0}], {r0}; ret; }",
                     read, written);
}

/* The mock's handles are 71 for a texture and 72 for a surface. */
START_TEST(the_instructions_tell_a_surface_from_a_texture) {
    run done = MEASURE(_i ? reads_and_writes("b", "a") : reads_and_writes("a", "b"), "--grid=1",
                       "--arg=texture(u32:512, shape=16x32, memory=array)",
                       "--arg=texture(u32:512, shape=16x32, memory=array)");
    assert_logged(done, _i ? " 72 71\n" : " 71 72\n");
    assert_logged(done, "array 32x16x0 channels=1 flags=2\nsurface\n");
}

START_TEST(each_kind_of_memory_is_described) {
    static const char *const cases[][2] = {
        {"texture(f32:512, shape=512, memory=linear)", "texture resource=2 filter=0\n"},
        {"texture(f32:512, shape=16x32, memory=pitched, filter=linear)",
         "texture resource=3 filter=1\n"},
        {"texture(f32:512, shape=2x4x16, type=float4, memory=array)",
         "array 16x4x2 channels=4 flags=0\n"},
        {"texture(f32:512, shape=8x64, layout=layered)", "array 64x0x8 channels=1 flags=1\n"}};
    assert_logged(MEASURE("show(.param .u64 a, .param .u32 b) { ret; }", "--grid=1", "--arg",
                          cases[_i][0], "--arg=0"),
                  cases[_i][1]);
}

START_TEST(a_recording_answers_only_for_its_cluster_and_maps) {
    const char *entry = "show(.param .align 64 .b8 map[128], .param .u32 b) { ret; }";
    const char *map = "--arg=tensor_map(u32:64, shape=8x8, box=2x4)",
               *path = temporary_path("run.json");
    run done = MEASURE(entry, "--grid=4", "--cluster=2", map, "--arg=0", "--record", path);
    assert_status(done, 0);
    done = MEASURE(entry, "--grid=4", "--cluster=2", map, "--arg=0", "--replay", path);
    assert_status(done, 0);
    done = MEASURE(entry, "--grid=4", "--cluster=4", map, "--arg=0", "--replay", path);
    assert_contains(done.err, "does not have this launch");
    done = MEASURE(entry, "--grid=4", "--cluster=2", "--arg=tensor_map(u32:64, shape=8x8, box=4x4)",
                   "--arg=0", "--replay", path);
    assert_contains(done.err, "does not have this launch");
}

START_TEST(a_card_without_a_unit_says_so) {
    unsetenv("MOCK_DRIVER");
    run done = GPUMODEL("validate", "--only=bulk,clusters", "--json");
    assert_status(done, 0);
    ck_assert_str_eq(gm_get_text(done.json, "verdict"), "nothing_checked");
    ck_assert_str_eq(gm_get_text(done.json, "checks[0].reason"), "the card has no bulk copies");
    done = GPUMODEL("calibrate", "--only=bulk,clusters,textures", "--json");
    assert_status(done, 0);
    ck_assert_uint_eq(gm_get_count(done.json, "skipped"), 0);
    ck_assert_ptr_null(find_item(done.json, "figures", "field", "bulk.latency"));
    ck_assert_ptr_nonnull(find_item(done.json, "figures", "field", "texture.latency"));
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, use_hopper, NULL);
    tcase_add_test(tests, a_cluster_is_launched_and_counted);
    tcase_add_test(tests, a_large_cluster_needs_the_opt_in_and_room);
    tcase_add_test(tests, a_grids_barrier_makes_the_launch_cooperative);
    tcase_add_test(tests, a_tensor_map_goes_into_its_struct);
    tcase_add_test(tests, a_buffer_holds_pointers_and_maps);
    tcase_add_loop_test(tests, the_instructions_tell_a_surface_from_a_texture, 0, 2);
    tcase_add_loop_test(tests, each_kind_of_memory_is_described, 0, 4);
    tcase_add_test(tests, a_recording_answers_only_for_its_cluster_and_maps);
    tcase_add_test(tests, a_card_without_a_unit_says_so);
}
