/* Bulk and tensor copies, with counts and values that are worked out by hand. */
#include "model/exec/box.h"
#include "tests/model/exec/hopper.h"

#define START "if (t == 0) init(bars, 1); __syncthreads(); "
#define MAP_OF(rest) "tensor_map(u32:4096:iota, shape=64x64, " rest ")"

static const gm_bound_kernel *with_map(const char *map, const char *body) {
    return hopper_kernel("const __grid_constant__ Map map, unsigned *out", body,
                         LAUNCH(.grid = "1", .block = "32", .args = WORDS(map, "u32:4096")));
}

static const struct {
    const char *map, *corner;
    int box_bytes;
    double bytes, sectors;
} boxes[] = {
    {MAP_OF("box=8x32"), "0, 0", 1024, 1024, 8 * 4},
    {MAP_OF("box=8x32"), "4, 0", 1024, 1024, 8 * 5},
    {MAP_OF("box=8x32"), "48, 61", 1024, 3 * 64, 3 * 2},
    {MAP_OF("box=8x32"), "-24, -2", 1024, 6 * 32, 6},
    {MAP_OF("box=8x32"), "64, 0", 1024, 0, 0},
    {MAP_OF("box=16x4"), "0, 0", 256, 256, 16},
    {MAP_OF("box=9x8, element_strides=4x1"), "0, 58", 3 * 32, 2 * 32, 2},
};

/* The barrier gets the whole box, or the wait would never end. */
START_TEST(a_box_moves_what_lies_inside_the_tensor) {
    const char *body = gm_format(test_task(),
                                 START "if (t == 0) { expect(bars, %d); const int c[] = {%s};\n"
                                       "load_box(smem, &map, c[0], c[1], bars); } wait(bars, 0);",
                                 boxes[_i].box_bytes, boxes[_i].corner);
    const gm_counters *counters = counters_of(with_map(boxes[_i].map, body));
    ck_assert_double_eq(counters->bulk_load.requests, 1);
    ck_assert_double_eq(counters->bulk_load.requested_bytes, boxes[_i].bytes);
    ck_assert_double_eq(counters->bulk_load.sectors, boxes[_i].sectors);
    ck_assert_double_eq(counters->global_load.sectors, 0);
}
END_TEST

/* The tensor holds 64 * row + column. The box starts at row 60 and column 32. */
static const struct {
    const char *map;
    int box_bytes, word;
    double value;
} words[] = {
    {MAP_OF("box=8x32"), 1024, 32 + 5, 61 * 64 + 37},
    {MAP_OF("box=8x32"), 1024, 4 * 32, 0},
    {MAP_OF("box=8x32, swizzle=128"), 1024, 3 * 32 + 5, 63 * 64 + 32 + (5 ^ 3 << 2)},
    {MAP_OF("box=8x16, swizzle=64"), 512, 2 * 16 + 1, 62 * 64 + 32 + (1 ^ 1 << 2)},
    {MAP_OF("box=8x8, swizzle=32"), 256, 3 * 8 + 1, 63 * 64 + 33},
    {MAP_OF("box=8x8, element_strides=2x1"), 128, 8 + 1, 62 * 64 + 33},
};

START_TEST(values_land_where_the_swizzle_puts_them) {
    const char *body = gm_format(
        test_task(),
        START "if (t == 0) { expect(bars, %d); load_box(smem, &map, 32, 60, bars); } wait(bars, 0);"
              "if (t == 0) for (int i = 0; i < smem[%d]; i++) ((volatile unsigned *)out)[i] = 1;",
        words[_i].box_bytes, words[_i].word);
    assert_within(
        analysis_of(with_map(words[_i].map, body), false)->counters.global_store.requested_bytes,
        4 * words[_i].value, 1e-9);
}
END_TEST

START_TEST(a_gather_takes_its_four_rows) {
    gm_tensor_map map = {.offset = 4096,
                         .type = GM_TENSOR_U16,
                         .rank = 2,
                         .extents = {64, 10},
                         .strides = {0, 256},
                         .box = {16, 1},
                         .element_strides = {1, 1}};
    gm_bulk_box box = gm_tensor_box(&map, GM_BOX_FOUR_ROWS, (int64_t[]){56, 7, 2, 10, 2});
    ck_assert_uint_eq(gm_box_bytes(&box), 128);
    ck_assert_uint_eq(gm_box_row(&box, 0).address, 4096 + 7 * 256 + 112);
    ck_assert_uint_eq(gm_box_row(&box, 1).bytes, 16);
    ck_assert_uint_eq(gm_box_row(&box, 2).bytes, 0);
    uint64_t source;
    ck_assert_int_eq(gm_box_source(&box, 3 * 32 + 6, &source), GM_BYTE_INSIDE);
    ck_assert_uint_eq(source, 4096 + 2 * 256 + 112 + 6);
    ck_assert_int_eq(gm_box_source(&box, 3 * 32 + 16, &source), GM_BYTE_OFF_EDGE);
}
END_TEST

static const gm_bound_kernel *with_buffers(const char *body) {
    return hopper_kernel(
        "unsigned *a, unsigned *out", body,
        LAUNCH(.grid = "1", .block = "32", .args = WORDS("u32:1024:iota", "u32:65536:zero")));
}

static const struct {
    const char *body;
    double sectors;
} indices[] = {
    /* Lanes find 8 * t. */
    {"wait(bars, 0); out[smem[8 * t]] = 1;", 32},
    /* A store changes one word of the tile, and leaves the others. */
    {"wait(bars, 0); if (t == 0) smem[0] = 800; __syncwarp(); out[smem[t]] = 1;", 5},
    /* The tile is added twice to zeros, and read back. */
    {"wait(bars, 0); if (t < 2) add(out, smem, 1024); __syncwarp(); out[4096 + out[t]] = 1;", 8},
};

START_TEST(copied_values_decide_addresses) {
    const char *body = gm_format(
        test_task(), START "if (t == 0) { expect(bars, 1024); load(smem, a, 1024, bars); } %s",
        indices[_i].body);
    ck_assert_double_eq(counters_of(with_buffers(body))->global_store.sectors, indices[_i].sectors);
}
END_TEST

/* By the SASS: only a store is issued once for lanes that are alike. */
START_TEST(values_count_where_only_the_inner_blocks_copy) {
    const gm_bound_kernel *kernel = hopper_kernel(
        "const unsigned *from, unsigned *out",
        "if (blockIdx.x == 0 || blockIdx.x == gridDim.x - 1) return;" START
        "if (t == 0) { expect(bars, 64); load(smem, from, 64, bars); } wait(bars, 0);"
        "if (t == 0) for (int i = 0; i < smem[5]; i++) ((volatile unsigned *)out)[i] = 1;",
        LAUNCH(.grid = "8", .block = "32", .args = WORDS("u32:16:iota", "u32:16")));
    assert_within(counters_of(kernel)->global_store.requested_bytes, 6 * 5 * 4, 1e-9);
}
END_TEST

START_TEST(each_lane_makes_a_copy_unless_it_would_change_nothing) {
    const gm_counters *counters = counters_of(
        with_buffers(START "if (t == 0) expect(bars, 32 * 64); __syncwarp();\n"
                           "load(smem + 16 * t, a + 32 * t, 64, bars); wait(bars, 0);\n"
                           "store(out + t / 16 * 64, smem, 256); add(out + 1024, smem, 16);"));
    ck_assert_double_eq(counters->bulk_load.requests, 32);
    ck_assert_double_eq(counters->bulk_load.sectors, 64);
    ck_assert_double_eq(counters->bulk_store.requests, 2 + 32);
}
END_TEST

/* tests/reference/probes/bulk.jsonl has 640 sectors from L2 for each 16 KiB that is 16 bytes off.
 */
START_TEST(a_load_off_a_sector_fetches_five_for_each_line) {
    const gm_analysis *analysis = analysis_of(
        with_buffers(START "if (t == 0) { expect(bars, 16384); load(smem, out + 4, 16384, bars); }"
                           "wait(bars, 0);"),
        false);
    assert_within(analysis->traffic.l2_read_sectors, 640, 1e-6);
}
END_TEST

#define REPLACE(field, operands)                                                                   \
    "asm volatile(\"tensormap.replace.tile." field ".shared::cta.b1024." operands ";\" :: "        \
    "\"r\"(at(&made)), \"l\"(out));\n"

/* A copy of the argument gets another buffer, and 3 rows. */
START_TEST(a_map_is_built_on_the_device) {
    static const char body[] =
        "__shared__ alignas(128) Map made;\n" START
        "if (t < 16) made.words[t] = map.words[t]; __syncwarp();\n"
        "if (t == 0) {" REPLACE("global_address", "b64 [%0], %1") REPLACE(
            "global_dim", "b32 [%0], 1, 3") "} __syncwarp();\n"
                                            "asm "
                                            "volatile(\"tensormap.cp_fenceproxy.global.shared::cta."
                                            "tensormap::generic.release.gpu"
                                            ".sync.aligned [%0], [%1], 128;\" :: \"l\"(out + "
                                            "2048), \"r\"(at(&made)));\n"
                                            "if (t == 0) store_box(out + 2048, 0, 0, smem);";
    const gm_analysis *analysis = analysis_of(with_map(MAP_OF("box=8x32"), body), false);
    ck_assert(!gm_is_floor(analysis));
    ck_assert_double_eq(analysis->counters.bulk_store.requested_bytes, 3 * 128);
    GM_EACH (const gm_site, site, analysis->sites)
        if (site->kind == GM_SITE_BULK_STORE)
            ck_assert_str_eq(site->array, "out");
}
END_TEST

START_TEST(a_map_may_lie_in_a_buffer) {
    const gm_bound_kernel *kernel =
        with_map(MAP_OF("box=8x32"), "if (t == 0) store_box(out + 64, 0, 62, smem);");
    kernel->launch.tensor_maps.items[0].location =
        (gm_location){.holder = GM_HELD_IN_BUFFER, .index = 1, .at = 256};
    ck_assert_double_eq(counters_of(kernel)->bulk_store.requested_bytes, 2 * 128);
}
END_TEST

START_TEST(an_unknown_map_gives_a_floor_and_no_deadlock) {
    const gm_analysis *analysis = analysis_of(
        with_buffers(START "if (t == 0) { expect(bars, 512); load_box(smem, out, 0, 0, bars); }"
                           "wait(bars, 0);"),
        false);
    ck_assert_uint_eq(analysis->omissions.count, 1);
    assert_contains(analysis->omissions.items[0].what, "unknown tensor map");
}
END_TEST

static const struct {
    const char *copy, *message;
} faults[] = {
    {"store(out + 1, smem, 64)", "starts 4 bytes past a multiple of 16 in global"},
    {"store(out, smem + 2, 64)", "starts 8 bytes past a multiple of 16 in shared"},
    {"store(out, smem, 40 + t)", "has 40 bytes, which is no multiple of 16"},
    {"store(out + 4092, smem, 32)", "writes out of range: at byte 16384 of 'out'"},
    {"load(smem + 4000, out, 2048, bars)", "writes out of range: at byte 16640 of shared memory"},
    {"load_box(smem + 4, &map, 0, 0, bars)", "starts 16 bytes past a multiple of 128 in shared"},
    {"load_box(smem, &map, 1, 0, bars)", "starts 4 bytes past a multiple of 16 in global"},
    {"store_box(&map, 0, -1, smem)", "stores at the coordinate -1"},
};

START_TEST(a_wrong_copy_is_a_fault_at_its_line) {
    const gm_error *error = fault_of(with_map(
        MAP_OF("box=8x32"), gm_format(test_task(), START "\nif (t == 0) %s;", faults[_i].copy)));
    assert_contains(error->message, faults[_i].message);
    ck_assert_uint_eq(error->line, 3);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_box_moves_what_lies_inside_the_tensor, 0, GM_COUNT(boxes));
    tcase_add_loop_test(tests, values_land_where_the_swizzle_puts_them, 0, GM_COUNT(words));
    tcase_add_test(tests, a_gather_takes_its_four_rows);
    tcase_add_loop_test(tests, copied_values_decide_addresses, 0, GM_COUNT(indices));
    tcase_add_test(tests, values_count_where_only_the_inner_blocks_copy);
    tcase_add_test(tests, each_lane_makes_a_copy_unless_it_would_change_nothing);
    tcase_add_test(tests, a_load_off_a_sector_fetches_five_for_each_line);
    tcase_add_test(tests, a_map_is_built_on_the_device);
    tcase_add_test(tests, a_map_may_lie_in_a_buffer);
    tcase_add_test(tests, an_unknown_map_gives_a_floor_and_no_deadlock);
    tcase_add_loop_test(tests, a_wrong_copy_is_a_fault_at_its_line, 0, GM_COUNT(faults));
}
