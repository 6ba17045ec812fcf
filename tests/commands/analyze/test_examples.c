/* The examples against figures worked out by hand, and against an H100 or H200. */
#include "tests/support/kernels.h"

#define MI 1048576.0

/* A warp's 32 neighbouring floats are 4 sectors, or 5 where they start inside one. */
static const struct example {
    const char *name, *set[2];
    double load_sectors, store_sectors, wavefronts, flops;
} examples[] = {
    {"vector_add", {0}, 16 * MI / 32 * 8, 16 * MI / 32 * 4, 0, 16 * MI},
    {"vector_add", {"n=1000"}, 2 * 125, 125, 0, 1000},
    /* A record is a sector, so each lane has its own. */
    {"array_of_structs", {0}, 16 * MI * 2, 16 * MI, 0, 16 * MI * 2},
    {"struct_of_arrays", {0}, 16 * MI / 32 * 8, 16 * MI / 32 * 4, 0, 16 * MI * 2},
    /* Two lanes to a sector. */
    {"strided_read", {0}, 8 * MI / 2, 8 * MI / 32 * 4},
    {"strided_read", {"stride=1", "offset=1"}, 8 * MI / 32 * 5, 8 * MI / 32 * 4},
    {"transpose_naive", {0}, 64 * MI / 32 * 4, 64 * MI},
    /* A row of the tile is 1 wavefront, and a column 32. */
    {"transpose", {0}, 64 * MI / 32 * 4, 64 * MI / 32 * 4, 64 * MI / 32 * (1 + 32)},
    {"transpose", {"pad=1"}, 64 * MI / 32 * 4, 64 * MI / 32 * 4, 64 * MI / 32 * (1 + 1)},
    {"transpose_padded", {0}, 64 * MI / 32 * 4, 64 * MI / 32 * 4, 64 * MI / 32 * (1 + 1)},
    /* For each k, a warp shares one element of a and reads 32 of b. */
    {"matmul_naive", {0}, MI / 32 * 1024 * (1 + 4), MI / 32 * 4, 0, 2 * MI * 1024},
    /* For each tile: 2 stores, 32 loads of b, and 8 loads of 16 bytes of a at 2 wavefronts. */
    {"matmul_tiled",
     {0},
     MI / 32 * 32 * 8,
     MI / 32 * 4,
     MI / 32 * 32 * (2 + 32 + 16),
     2 * MI * 1024},
    /* A block: 8 stores, then 4 + 2 + 6 * 1 warps that load twice and store, and one last load. */
    {"reduction", {0}, 16 * MI / 32 * 4, 65536, 65536 * (8 + 12 * 3 + 1), 65536 * 255},
    {"divergent_branch", {0}, 4 * MI / 32 * 4, 4 * MI / 32 * 4, 0, 4 * MI * 256 * 2},
    /* Rows are 8 bytes over a whole number of sectors. The three loads at x never start on one,
     * and those at x - 1 and x + 1 do in every fourth row. */
    {"stencil", {0}, 16 * MI / 32 * (3 * 5 + 2 * 4.75), 16 * MI / 32 * 4, 0, 16 * MI * 5},
    {"saxpy", {0}, MI / 32 * 8, MI / 32 * 4, 0, MI * 2}};

static const json_t *analysis_of(const char *name, const char *first, const char *second) {
    const char *path = gm_format(test_task(), "examples/%s.yaml", name);
    return answer_of(GPUMODEL("analyze", path, "--json", "--no-advice", first ? "--set" : NULL,
                              first, second ? "--set" : NULL, second));
}

START_TEST(example_has_its_derived_counts) {
    const struct example *example = &examples[_i];
    const json_t *result = analysis_of(example->name, example->set[0], example->set[1]);
    assert_within(gm_get_number(result, "global.load.sectors"), example->load_sectors, 0.001);
    assert_within(gm_get_number(result, "global.store.sectors"), example->store_sectors, 0.001);
    assert_within(gm_get_number(result, "shared.wavefronts"), example->wavefronts, 0.001);
    assert_within(gm_get_number(result, "flops.fp32"), example->flops, 0.001);
}

START_TEST(tiling_shows_in_the_requested_intensity) {
    const char *key = "roofline.requested.intensity";
    assert_within(gm_get_number(analysis_of("vector_add", NULL, NULL), key), 1.0 / 12, 1e-9);
    assert_within(gm_get_number(analysis_of("matmul_naive", NULL, NULL), key),
                  2.0 * 1024 / (8 * 1024 + 4), 1e-6);
    assert_within(gm_get_number(analysis_of("matmul_tiled", NULL, NULL), key),
                  2.0 * 1024 / (8 * 32 + 4), 1e-6);
}

START_TEST(branches_split_the_warps_that_they_should) {
    const char *key = "branches.divergent";
    assert_within(gm_get_number(analysis_of("divergent_branch", NULL, NULL), key), 4 * MI / 32, 0);
    assert_within(gm_get_number(analysis_of("divergent_branch", "group=32", NULL), key), 0, 0);
    /* Gaps of 16, 8, 4, 2 and 1, and then t == 0. */
    assert_within(gm_get_number(analysis_of("reduction", NULL, NULL), key), 65536 * 6, 0);
}

START_TEST(small_blocks_halve_occupancy) {
    const json_t *result = analysis_of("vector_add", "threads=32", NULL);
    assert_within(gm_get_number(result, "occupancy.percent"), 50, 0);
    ck_assert_str_eq(gm_get_text(result, "occupancy.limiters[0]"), "blocks");
}

START_TEST(source_needs_no_compiler) {
    const json_t *result = answer_of(
        GPUMODEL("analyze", "examples/saxpy.cu", "--compiler=builtin", "--grid=4096", "--block=256",
                 "--arg=1048576", "--arg=2.0", "--arg=f32:1048576", "--arg=f32:1048576", "--json"));
    assert_within(gm_get_number(result, "global.load.sectors"), MI / 32 * 8, 0);
    ck_assert_str_eq(gm_get_text(result, "resources.registers_from"), "estimate");
}

START_TEST(embedding_tries_each_tile) {
    run done = run_program(WORDS(BUILD_ROOT "/examples/embed", "examples/matmul_tiled.yaml"));
    ck_assert_int_eq(done.status, 0);
    assert_contains(done.out, "100% occupancy, 8388608 sectors loaded");
    assert_contains(done.out, "tile=64: a block of 4,096 threads is over the limit of 1,024");
    assert_contains(done.out, "best on h100-sxm: tile=");
}

START_TEST(reference_sketch_matches_the_hardware) {
    static const char *const keys[] = {
        "global.load.requests", "global.load.sectors", "global.store.requests",
        "global.store.sectors", "shared.wavefronts",   "shared.ideal_wavefronts",
        "flops.fp32",           "flops.fp64",          "occupancy.percent",
        "resources.static_smem"};
    const json_t *rows = read_jsonl("tests/reference/sketches.jsonl");
    const json_t *row = json_array_get(rows, (size_t)_i), *measured = gm_get(row, "measured");
    ck_assert_uint_eq(json_array_size(rows), 6);
    const char *path = gm_format(test_task(), "tests/reference/%s", gm_get_text(row, "sketch"));
    const json_t *result = answer_of(GPUMODEL("analyze", path, "--json", "--no-advice"));
    for (size_t i = 0; i < GM_COUNT(keys); i++) {
        double ours = gm_get_number(result, keys[i]);
        double theirs = json_number_value(json_object_get(measured, keys[i]));
        ck_assert_msg(fabs(ours - theirs) <= 0.01 * theirs, "%s: %s is %.0f, not %.0f", path,
                      keys[i], ours, theirs);
    }
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)measured, key, value)
        ck_assert_msg(!isnan(gm_get_number(result, key)), "%s is missing", key);
}

enum { EXAMPLE_LAUNCHES = 12 };

START_TEST(a_programs_launch_matches_the_hardware) {
    static const char *const counters[] = {"global.load.sectors", "global.store.sectors"};
    const json_t *rows = read_jsonl("tests/reference/examples.jsonl");
    const json_t *row = json_array_get(rows, (size_t)_i), *measured = gm_get(row, "measured");
    ck_assert_uint_eq(json_array_size(rows), EXAMPLE_LAUNCHES);
    const json_t *result = answer_of(GPUMODEL(
        "analyze", gm_get_text(row, "source"), "--compiler=builtin", "--device=h200-sxm", "--pick",
        gm_format(test_task(), "%.0f", gm_get_number(row, "pick")), "--no-advice", "--json"));
    ck_assert(json_equal(gm_get(result, "launch.grid"), gm_get(row, "grid")));
    ck_assert(json_equal(gm_get(result, "launch.block"), gm_get(row, "block")));
    for (size_t i = 0; i < GM_COUNT(counters); i++)
        assert_within(gm_get_number(result, counters[i]),
                      json_number_value(json_object_get(measured, counters[i])), 0.01);
    assert_within(gm_get_number(result, "time.us"),
                  json_number_value(json_object_get(measured, "time.us")), 0.3);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_programs_launch_matches_the_hardware, 0, EXAMPLE_LAUNCHES);
    tcase_add_loop_test(tests, example_has_its_derived_counts, 0, GM_COUNT(examples));
    tcase_add_test(tests, tiling_shows_in_the_requested_intensity);
    tcase_add_test(tests, branches_split_the_warps_that_they_should);
    tcase_add_test(tests, small_blocks_halve_occupancy);
    tcase_add_test(tests, source_needs_no_compiler);
    tcase_add_test(tests, embedding_tries_each_tile);
    tcase_add_loop_test(tests, reference_sketch_matches_the_hardware, 0, 6);
}
