/* The built-in headers for bulk copies, barriers, clusters and textures, against nvcc's. */
#include "tests/front/cudac/run.h"

#define FLOATS "f32:131072"

enum { BYTES = 131072 * 4, SECTOR_BYTES = 32 };

static const struct {
    const char *name, *argument;
    double share; /* by which the times may differ */
} kernels[] = {
    {"in_bulk", FLOATS, 0.03},
    {"in_pieces", FLOATS, 0.03},
    /* A block's pipeline ends by counting its users down, which the built-in one leaves out. */
    {"staged", FLOATS, 0.12},
    {"primitives", FLOATS, 0.03},
    {"added_in_bulk", FLOATS, 0.03},
    {"boxes", "tensor_map(" FLOATS ", shape=512x256, box=32x32)", 0.03},
    {"rotated", FLOATS, 0.03},
    {"sent", FLOATS, 0.03},
    {"in_steps", FLOATS, 0.03},
    {"sampled", "texture(" FLOATS ", shape=512x256)", 0.03},
};

static const outcome *run_with(const char *compiler, size_t kernel) {
    const char *argument = kernels[kernel].argument;
    gm_kernel_options options = {sizeof options, compiler};
    gm_launch_options launch = {sizeof launch, kernels[kernel].name, .grid = "128", .block = "256",
                                .args = (const char *const[]){argument, argument, NULL}};
    return run_text("k.cu", read_file("tests/front/cudac/headers/hopper.cu"), &options, &launch);
}

START_TEST(each_byte_is_read_once) {
    const outcome *ran = run_with("builtin", (size_t)_i);
    ck_assert_double_eq(figure(ran, "time.lower_bound"), 0);
    ck_assert_double_eq(figure(ran, "l2.read_sectors") * SECTOR_BYTES, BYTES);
}

START_TEST(the_answers_are_those_of_nvccs_ptx) {
    static const char *const counters[] = {"global.load.sectors", "global.store.sectors",
                                           "l2.read_sectors", "l2.write_sectors"};
    require_tool("nvcc");
    for (size_t i = 0; i < GM_COUNT(kernels); i++) {
        const outcome *ours = run_with("builtin", i), *theirs = run_with("nvcc", i);
        ck_assert_double_eq(figure(theirs, "time.lower_bound"), 0);
        for (size_t k = 0; k < GM_COUNT(counters); k++)
            ck_assert_double_eq(figure(ours, counters[k]), figure(theirs, counters[k]));
        assert_within(figure(ours, "time.us"), figure(theirs, "time.us"), kernels[i].share);
    }
}

START_TEST(a_cluster_has_the_size_that_its_kernel_gives) {
    const outcome *ran = run_with("builtin", 6);
    ck_assert_double_eq(figure(ran, "launch.cluster[0]"), 4);
    ck_assert_double_eq(figure(ran, "launch.cluster[1]"), 1);
    assert_contains(run_file("__global__ void __cluster_dims__(0) k(int *ids) {}")->error.message,
                    "at least one block");
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_byte_is_read_once, 0, GM_COUNT(kernels));
    tcase_add_test(tests, the_answers_are_those_of_nvccs_ptx);
    tcase_add_test(tests, a_cluster_has_the_size_that_its_kernel_gives);
}
