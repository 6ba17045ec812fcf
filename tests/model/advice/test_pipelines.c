/* The report and the advice for kernels with bulk copies, mbarriers, clusters and textures. */
#include "tests/support/kernels.h"

/* Each block streams `tiles` tiles of 4 KiB through a ring of DEPTH stages. A thread reads the word
 * at STRIDE times its number. */
static const char ring[] =
    "__device__ unsigned at(const void *p) { return __cvta_generic_to_shared(p); }\n"
    "__device__ void fetch(float *to, const float *from, unsigned long long *full) {\n"
    "  asm volatile(\"mbarrier.arrive.expect_tx.shared.b64 _, [%0], 4096;\" :: \"r\"(at(full)));\n"
    "  asm volatile(\"cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes\"\n"
    "    \" [%0], [%1], 4096, [%2];\" :: \"r\"(at(to)), \"l\"(from), \"r\"(at(full)) : "
    "\"memory\"); }\n"
    "__global__ void ring(const float *in, float *out, int tiles) {\n"
    "  __shared__ __align__(128) float tile[DEPTH][1024]; __shared__ unsigned long long "
    "full[DEPTH];\n"
    "  in += (size_t)blockIdx.x * tiles * 1024; float sum = 0;\n"
    "  if (threadIdx.x == 0) for (int s = 0; s < DEPTH; s++) {\n"
    "    asm volatile(\"mbarrier.init.shared.b64 [%0], 1;\" :: \"r\"(at(full + s)));\n"
    "    fetch(tile[s], in + s * 1024, full + s); }\n"
    "  __syncthreads();\n"
    "  for (int t = 0; t < tiles; t++) { int s = t % DEPTH;\n"
    "    asm volatile(\"{ .reg .pred p; W: mbarrier.try_wait.parity.shared.b64 p, [%0], %1;\"\n"
    "      \" @!p bra W; }\" :: \"r\"(at(full + s)), \"r\"(t / DEPTH & 1) : \"memory\");\n"
    "    sum += tile[s][threadIdx.x * STRIDE % 1024]; __syncthreads();\n"
    "    if (threadIdx.x == 0 && t + DEPTH < tiles) fetch(tile[s], in + (t + DEPTH) * 1024, full + "
    "s);\n"
    "  }\n"
    "  out[blockIdx.x * blockDim.x + threadIdx.x] = sum; }\n";

enum { COPY_LINE = 4, WAIT_LINE = 14 };

#define RING(depth, stride, ...)                                                                   \
    GPUMODEL("analyze", write_file("ring.cu", ring), "--compiler=builtin", "--grid=132",           \
             gm_format(test_task(), "-DDEPTH=%d", depth), "--block=128",                           \
             gm_format(test_task(), "-DSTRIDE=%d", stride), "--arg=f32:132*64*1024",               \
             "--arg=f32:132*128", "--arg=64", __VA_ARGS__)

START_TEST(copies_and_waits_stand_at_their_lines) {
    const json_t *answer = answer_of(RING(1, 1, "--json"));
    ck_assert_double_eq(gm_get_number(answer, "bulk.load.copies"), 132 * 64);
    ck_assert_double_eq(gm_get_number(answer, "bulk.load.bytes"), 132 * 64 * 4096);
    ck_assert_double_eq(gm_get_number(answer, "roofline.requested.bytes"),
                        132 * (64 * 4096 + 128 * 4));
    const json_t *copy = find_by_text(gm_get(answer, "sites"), "kind", "bulk_load");
    ck_assert_double_eq(gm_get_number(copy, "line"), COPY_LINE);
    ck_assert_double_eq(gm_get_number(copy, "bytes_per_copy"), 4096);
    ck_assert_double_eq(gm_get_number(copy, "sectors_per_request"), 128);
    const json_t *wait = find_by_text(gm_get(answer, "sites"), "kind", "mbarrier_wait");
    ck_assert_double_eq(gm_get_number(wait, "line"), WAIT_LINE);
    ck_assert_str_eq(gm_get_text(wait, "waits_for"), "bulk_copy");
    ck_assert_double_gt(gm_get_number(wait, "wait_percent"), 50);
}

START_TEST(the_text_and_the_page_show_them) {
    const char *page = temporary_path("ring.html");
    run done = RING(1, 1, "--html", page);
    assert_contains(done.out, "bulk load in (4 KiB)");
    assert_contains(done.out, "of stalls");
    assert_contains(done.out, "too shallow");
    assert_contains(read_file(page), "bulk load in (4 KiB)");
    assert_contains(read_file(page), "33,792 waits by warps");
}

START_TEST(a_shallow_pipeline_is_priced_by_what_depth_can_give) {
    const json_t *shallow = answer_of(RING(1, 1, "--json")),
                 *deep = answer_of(RING(8, 1, "--json"));
    const json_t *advice = find_advice(shallow, "pipeline_depth");
    ck_assert(gm_get_flag(shallow, "bulk.pipeline.shallow"));
    ck_assert_double_eq(gm_get_number(advice, "line"), WAIT_LINE);
    assert_within(gm_get_number(advice, "time_us"), gm_get_number(deep, "time.us"), 0.25);
    ck_assert_ptr_null(find_advice(deep, "pipeline_depth"));
}

START_TEST(a_tile_is_never_padded_and_a_block_never_changed) {
    const json_t *answer = answer_of(RING(8, 32, "--json"));
    assert_contains(gm_get_text(find_advice(answer, "bank_conflicts"), "detail"),
                    "cannot be padded");
    const char *const unsound[] = {"pad", "swizzle", "block_size", "merge_blocks", "group_work"};
    for (size_t i = 0; i < GM_COUNT(unsound); i++)
        ck_assert_msg(!find_advice(answer, unsound[i]), "%s", unsound[i]);
}

/* Blocks of 1024 threads in clusters of 4: the driver says that 62 clusters are active. */
START_TEST(a_grid_that_is_offered_has_whole_clusters) {
    const char *path = write_file("k.cu", "__global__ void k(float *v, int n) {\n"
                                          "  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i "
                                          "< n; i += gridDim.x * blockDim.x)\n"
                                          "    v[i] = sinf(cosf(v[i])); }\n");
    const json_t *answer = answer_of(GPUMODEL("analyze", path, "--compiler=builtin", "--json",
                                              "--grid=16", "--regs=32", "--block=1024",
                                              "--cluster=4", "--arg=f32:1<<22", "--arg=1<<22"));
    ck_assert_double_eq(gm_get_number(find_advice(answer, "grid_size"), "launch.grid[0]"), 248);
    ck_assert_ptr_null(find_advice(answer, "block_size"));
}

START_TEST(a_texture_is_a_site_and_an_input) {
    const char *path =
        write_file("k.cu", "__global__ void k(float *out, cudaTextureObject_t t) {\n"
                           "  out[threadIdx.x] = tex1Dfetch<float>(t, threadIdx.x); }\n");
    const json_t *answer =
        answer_of(GPUMODEL("analyze", path, "--compiler=builtin", "--json", "--grid=1",
                           "--block=64", "--arg=f32:64", "--arg=texture(f32:64)"));
    ck_assert_double_eq(gm_get_number(answer, "texture.load.sectors"), 8);
    const json_t *site = find_by_text(gm_get(answer, "sites"), "kind", "texture_load");
    ck_assert_double_eq(gm_get_number(site, "line"), 2);
    ck_assert_str_eq(gm_get_text(site, "verdict"), "ok");
    ck_assert_str_eq(
        gm_get_text(find_by_text(gm_get(answer, "inputs"), "kind", "texture"), "value"),
        "texture(t, type=f32, shape=64)");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, copies_and_waits_stand_at_their_lines);
    tcase_add_test(tests, the_text_and_the_page_show_them);
    tcase_add_test(tests, a_shallow_pipeline_is_priced_by_what_depth_can_give);
    tcase_add_test(tests, a_tile_is_never_padded_and_a_block_never_changed);
    tcase_add_test(tests, a_grid_that_is_offered_has_whole_clusters);
    tcase_add_test(tests, a_texture_is_a_site_and_an_input);
}
