/* Occupancy and obstacles with clusters, tensor memory and cooperative launches. */
#include "tests/support/kernels.h"

#include <gpumodel/calculators.h>

#define OCCUPANCY(...) GPUMODEL("occupancy", "--json", "--regs", "32", __VA_ARGS__)

static gm_result *occupancy_of(const json_t *row, uint32_t grid) {
    gm_occupancy_options options = {
        .size = sizeof options,
        .block = {(uint32_t)gm_get_number(row, "block[0]")},
        .grid = {grid},
        .dynamic_smem = (uint32_t)fmax(gm_get_number(row, "dynamic_smem"), 0),
        .cluster = {(uint32_t)fmax(gm_get_number(row, "cluster[0]"), 0)}};
    gm_result *result;
    ck_assert_int_eq(
        gm_occupancy(device_named(gm_get_text(row, "device")), &options, &result, NULL), GM_OK);
    return result;
}

START_TEST(active_clusters_are_the_drivers) {
    size_t compared = 0;
    GM_EACH_ITEM (row, read_jsonl("tests/reference/probes/occupancy.jsonl")) {
        if (!gm_get(row, "max_active_clusters"))
            continue;
        gm_result *result = occupancy_of(row, 0);
        ck_assert_double_eq(gm_result_number(result, "occupancy.cluster.active"),
                            gm_get_number(row, "max_active_clusters"));
        gm_result_free(result);
        compared++;
    }
    ck_assert_uint_eq(compared, 160);
}

/* Each block of those launches holds its SM for 20 us. */
START_TEST(waves_are_those_that_the_hardware_took) {
    size_t compared = 0;
    GM_EACH_ITEM (row, read_jsonl("tests/reference/probes/clusters.jsonl")) {
        const char *name = gm_get_text(row, "case");
        if (!gm_starts_with(name, "hold/waves") && !gm_starts_with(name, "hold/resident"))
            continue;
        gm_result *result = occupancy_of(row, (uint32_t)gm_get_number(row, "grid[0]"));
        ck_assert_msg(ceil(gm_result_number(result, "occupancy.waves")) ==
                          round(gm_get_number(row, "event_us[0]") / 22),
                      "%s", name);
        gm_result_free(result);
        compared++;
    }
    ck_assert_uint_eq(compared, 16);
}

/* Clusters of 4 leave 2 SMs in each of two GPCs of 18, and cannot use four groups of 2. */
START_TEST(the_sms_left_over_are_named) {
    run done = GPUMODEL("occupancy", "--block", "384", "--regs", "168", "--cluster", "2,2",
                        "--grid", "4,2");
    assert_contains(done.out, "30 of 4 blocks at once, with 12 SMs left over: 2 of 18 in 2 GPCs");
    assert_contains(done.out, "one wave of 120 blocks");
}

START_TEST(tensor_memory_limits_blocks) {
    const json_t *answer =
        answer_of(OCCUPANCY("--block", "128", "--tensor-columns", "256", "--device", "b200"));
    ck_assert_double_eq(gm_get_number(answer, "occupancy.blocks_per_sm"), 2);
    ck_assert_str_eq(gm_get_text(answer, "occupancy.limited_by"), "tensor memory");
    ck_assert_double_eq(gm_get_number(answer, "occupancy.next.tensor_memory.most"), 128);
}

static const struct {
    const char *device, *flag, *value, *obstacle;
} refused[] = {{"h100-sxm", "--cluster", "3", "the grid is 64 in x, which is not a multiple"},
               {"h100-sxm", "--cluster", "1,2", "the grid is 1 in y"},
               {"h100-sxm", "--cluster", "32", "a cluster of 32 blocks is over the limit of 16"},
               {"4090", "--cluster", "2", "clusters need compute capability 9.0"},
               {"h100-sxm", "--tensor-columns", "32", "it has no tensor memory"},
               {"b200", "--tensor-columns", "1024", "more than the 512 of an SM"}};

START_TEST(an_impossible_launch_says_why) {
    run done = OCCUPANCY("--block", "128", "--grid", "64", "--device", refused[_i].device,
                         refused[_i].flag, refused[_i].value);
    ck_assert_int_eq(done.status, 1);
    assert_contains(gm_get_text(done.json, "occupancy.obstacle"), refused[_i].obstacle);
}

START_TEST(the_quick_call_knows_clusters) {
    gm_occupancy_options options = {
        .size = sizeof options, .block = {32}, .grid = {6}, .cluster = {2}};
    uint32_t blocks;
    ck_assert_int_eq(gm_blocks_per_sm(device_named("h100-sxm"), &options, &blocks, NULL), GM_OK);
    ck_assert_uint_eq(blocks, 8);
    options.cluster[0] = 4;
    ck_assert_int_eq(gm_blocks_per_sm(device_named("h100-sxm"), &options, &blocks, NULL), GM_OK);
    ck_assert_uint_eq(blocks, 0);
}

static const char *ptx_with(const char *directives) {
    return write_file("k.ptx", gm_format(test_task(),
                                         ".version 8.0\n.target sm_90\n.address_size 64\n"
                                         ".visible .entry k() %s { ret; }\n",
                                         directives));
}

#define ANALYZE(directives, ...)                                                                   \
    GPUMODEL("analyze", ptx_with(directives), "--json", "--grid=8", "--block=32", "--regs=16",     \
             __VA_ARGS__)

START_TEST(a_launch_must_suit_what_the_kernel_fixes) {
    const char *fixed = ".explicitcluster .reqnctapercluster 2, 1, 1";
    ck_assert_double_eq(gm_get_number(answer_of(ANALYZE(fixed, "--exact")), "launch.cluster[0]"),
                        2);
    assert_contains(gm_get_text(ANALYZE(fixed, "--cluster=4").json, "occupancy.obstacle"),
                    "require a cluster of 2x1x1");
    assert_contains(
        gm_get_text(ANALYZE(".maxclusterrank 2", "--cluster=4").json, "occupancy.obstacle"),
        "a cluster of 4 blocks is over the 2");
    run asked = ANALYZE(".explicitcluster", "--exact");
    ck_assert_int_eq(asked.status, 2);
    assert_contains(asked.err, "--cluster BLOCKS");
}

START_TEST(a_sweep_tries_clusters) {
    const json_t *answer =
        answer_of(GPUMODEL("sweep", ptx_with(""), "--json", "--grid=8", "--block=32", "--regs=16",
                           "--cluster=c", "--set", "c=2,3,4"));
    ck_assert_uint_eq(gm_get_count(answer, "runs"), 2);
    ck_assert_double_eq(gm_get_number(answer, "rejected[0].params.c"), 3);
}

/* Two blocks of 1024 threads fit each of 132 SMs. */
START_TEST(a_cooperative_grid_must_be_resident) {
    const char *path =
        write_file("k.cu", "__global__ void k() {}\nint main() { "
                           "cudaLaunchCooperativeKernel((void *)k, N, 1024, 0); }\n");
    run fits = GPUMODEL("analyze", path, "--compiler=builtin", "--json", "-DN=264");
    ck_assert(gm_get_flag(answer_of(fits), "launch.cooperative"));
    run over = GPUMODEL("analyze", path, "--compiler=builtin", "--json", "-DN=265");
    assert_contains(gm_get_text(over.json, "occupancy.obstacle"), "only 264 fit");
    ck_assert(isnan(gm_get_number(over.json, "time.us")));
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, active_clusters_are_the_drivers);
    tcase_add_test(tests, waves_are_those_that_the_hardware_took);
    tcase_add_test(tests, the_sms_left_over_are_named);
    tcase_add_test(tests, tensor_memory_limits_blocks);
    tcase_add_loop_test(tests, an_impossible_launch_says_why, 0, GM_COUNT(refused));
    tcase_add_test(tests, the_quick_call_knows_clusters);
    tcase_add_test(tests, a_launch_must_suit_what_the_kernel_fixes);
    tcase_add_test(tests, a_sweep_tries_clusters);
    tcase_add_test(tests, a_cooperative_grid_must_be_resident);
}
