/* Triton's product and attention for sm_100, with pointers, with descriptors and with warps in
 * roles. No such GPU was measured, so the counts come from the problem and the times are held to
 * its roofs.
 */
#include "src/input/device/device.h"
#include "tests/support/support.h"

/* Both problems have inputs and an output of 2048 x 2048 halves: attention has 32 heads, each of
 * 2048 x 64. */
enum { SIDE = 2048, HEADS = 32, WIDTH = 64, HALF_BYTES = 2, SECTOR_BYTES = 32 };
#define TENSOR "f16:4194304"
#define TENSOR_BYTES ((double)SIDE * SIDE * HALF_BYTES)
#define PRODUCT_FLOPS (2.0 * SIDE * SIDE * SIDE)
#define ATTENTION_FLOPS (2 * 2.0 * HEADS * SIDE * SIDE * WIDTH)

/* Each block of a product reads its rows of A and its columns of B. Each of attention reads its
 * queries, and all the keys and values of its head. Registers are those of ptxas 13.0. */
static const struct problem {
    const char *name, *grid, *registers;
    double flops, tensors_read;
} problems[] = {
    {"product", "16,16", "167", PRODUCT_FLOPS, 16 + 16},
    {"product_tma", "16,16", "136", PRODUCT_FLOPS, 16 + 16},
    {"product_roles", "16,8", "255", PRODUCT_FLOPS, 8 + 16},
    {"attention", "16,32", "189", ATTENTION_FLOPS, 1 + 2 * 16},
    {"attention_tma", "16,32", "141", ATTENTION_FLOPS, 1 + 2 * 16},
    {"attention_roles", "16,32", "168", ATTENTION_FLOPS, 1 + 2 * 16},
};

static const json_t *answer_to(const struct problem *problem) {
    const char *path = gm_format(test_task(), "tests/front/ptx/blackwell/%s.ptx", problem->name);
#define LAUNCH                                                                                     \
    "analyze", path, "--device", "b200", "--json", "--grid", problem->grid, "--regs",              \
        problem->registers, "--arg", TENSOR, "--arg", TENSOR, "--arg", TENSOR, "--arg"
    run done = gm_starts_with(problem->name, "product")
                   ? GPUMODEL(LAUNCH, "2048", "--arg", "2048", "--arg", "2048")
                   : GPUMODEL(LAUNCH, TENSOR, "--arg", "2048");
    ck_assert_msg(done.json, "%s", done.err);
    return done.json;
}

START_TEST(the_work_is_exact_and_no_faster_than_its_roofs) {
    const struct problem *problem = &problems[_i];
    const json_t *answer = answer_to(problem);
    const gm_gpu *gpu = &device_named("b200")->gpu;
    ck_assert(json_is_false(json_object_get(json_object_get(answer, "time"), "lower_bound")));
    assert_within(gm_get_number(answer, "flops.tensor"), problem->flops, 1e-6);
    assert_within(gm_get_number(answer, "l2.read_sectors") * SECTOR_BYTES,
                  problem->tensors_read * TENSOR_BYTES, 0.01);
    /* A product's FP32 sums are cleared once, and read once. */
    if (problem->flops == PRODUCT_FLOPS) {
        assert_within(gm_get_number(answer, "tensor_memory.store_bytes"), 2 * TENSOR_BYTES, 1e-6);
        assert_within(gm_get_number(answer, "tensor_memory.load_bytes"), 2 * TENSOR_BYTES, 1e-6);
    }
    double roof_us = 1e6 * problem->flops / gpu->peaks[GM_PEAK_TENSOR_FP16];
    ck_assert_double_ge(gm_get_number(answer, "time.low_us"), roof_us);
    ck_assert_double_ge(gm_get_number(answer, "time.us"), gm_get_number(answer, "time.low_us"));
    /* Attention with heads this narrow spends most of its time on the softmax. */
    ck_assert_double_lt(gm_get_number(answer, "time.us"), 12 * roof_us);
}

/* 128 x 256 results fill the tensor cores. 64 x 256 take as long, with half of the lanes idle. */
START_TEST(products_alone_run_at_the_documented_rate) {
    static const char *const descriptors[] = {"0x08400010", "0x04400010"};
    const gm_gpu *gpu = &device_named("b200")->gpu;
    run done = GPUMODEL("analyze", "tests/front/ptx/blackwell/peak.ptx", "--device", "b200",
                        "--json", "--grid", gm_format(test_task(), "%u", gpu->sms), "--regs", "16",
                        "--arg", descriptors[_i], "--arg", "5000");
    double full = 2.0 * 128 * 256 * 16 * 5000 * gpu->sms;
    assert_within(gm_get_number(done.json, "flops.tensor"), full / (1 + _i), 1e-6);
    double roof_us = 1e6 * full / gpu->peaks[GM_PEAK_TENSOR_FP16];
    ck_assert_double_ge(gm_get_number(done.json, "time.us"), roof_us);
    assert_within(gm_get_number(done.json, "time.us"), roof_us, 0.1);
}

/* The first block of each cluster asks for more work on behalf of all, and each waits to hear. */
START_TEST(a_request_for_another_clusters_work_is_refused_to_all_blocks) {
    const char *path = write_file(
        "k.ptx",
        ".version 8.8 .target sm_100a .address_size 64\n"
        ".entry k(.param .u64 out) .reqnctapercluster 2 { .reg .b32 rank; .reg .b64 a;"
        ".reg .b128 answer; .reg .pred p; .shared .align 16 .b8 s[32];"
        "mbarrier.init.shared.b64 [s+16], 1; mbarrier.arrive.expect_tx.shared.b64 _, [s+16], 16;"
        "barrier.cluster.arrive; barrier.cluster.wait;"
        "mov.u32 rank, %cluster_ctarank; setp.eq.u32 p, rank, 0;"
        "@p clusterlaunchcontrol.try_cancel.async.shared::cta.mbarrier::complete_tx::bytes"
        ".multicast::cluster::all.b128 [s], [s+16];"
        "again: mbarrier.try_wait.parity.shared.b64 p, [s+16], 0; @!p bra again;"
        "ld.shared.b128 answer, [s];"
        "clusterlaunchcontrol.query_cancel.is_canceled.pred.b128 p, answer;"
        "ld.param.u64 a, [out]; @!p st.global.u32 [a], rank; }");
    run done = GPUMODEL("analyze", path, "--device", "b200", "--json", "--grid", "6", "--block",
                        "1", "--regs", "16", "--arg", "u32:1");
    ck_assert_msg(done.json, "%s", done.err);
    ck_assert_double_eq(gm_get_number(done.json, "global.store.requests"), 6);
    assert_contains(done.out, "taken to be refused");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_request_for_another_clusters_work_is_refused_to_all_blocks);
    tcase_add_loop_test(tests, products_alone_run_at_the_documented_rate, 0, 2);
    tcase_add_loop_test(tests, the_work_is_exact_and_no_faster_than_its_roofs, 0,
                        GM_COUNT(problems));
}
