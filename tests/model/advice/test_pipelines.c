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

/* A producer at line 13 and a consumer at line 16 wait through the one function of line 2. */
static const char roles[] =
    "__device__ unsigned at(const void *p) { return __cvta_generic_to_shared(p); }\n"
    "__device__ void wait(unsigned long long *b, int parity) { asm volatile(\n"
    "  \"{ .reg .pred p; W: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra W; }\"\n"
    "  :: \"r\"(at(b)), \"r\"(parity)); }\n"
    "#define ON(b, text, ...) asm volatile(text :: \"r\"(at(&b)), __VA_ARGS__)\n"
    "__global__ void roles(const float *in, float *out, int readers) {\n"
    "  __shared__ __align__(128) float tile[1024]; __shared__ unsigned long long full, empty;\n"
    "  if (threadIdx.x == 0) { ON(full, \"mbarrier.init.shared.b64 [%0], %1;\", \"r\"(1));\n"
    "    ON(empty, \"mbarrier.init.shared.b64 [%0], %1;\", \"r\"(readers)); }\n"
    "  __syncthreads();\n"
    "  in += blockIdx.x * 32 * 1024;\n"
    "  if (threadIdx.x == 64) for (int t = 0; t < 32; t++) {\n"
    "    wait(&empty, ~t & 1);\n"
    "    ON(full, \"mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;\", \"r\"(4096));"
    "    ON(full, \"cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes\""
    "      \" [%1], [%2], 4096, [%0];\", \"r\"(at(tile)), \"l\"(in + t * 1024)); }\n"
    "  if (threadIdx.x < 64) for (int t = 0; t < 32; t++) {\n"
    "    wait(&full, t & 1);\n"
    "    if (threadIdx.x % 2) out[blockIdx.x * 64 + threadIdx.x] = tile[threadIdx.x];\n"
    "    ON(empty, \"mbarrier.arrive.shared.b64 _, [%0], %1;\", \"r\"(1)); } }\n";

#define ROLES(...)                                                                                 \
    GPUMODEL("analyze", write_file("roles.cu", roles), "--compiler=builtin", "--grid=132",         \
             "--block=96", "--arg=f32:132*32*1024", "--arg=f32:132*64", __VA_ARGS__)

START_TEST(waits_through_one_function_are_told_apart) {
    const json_t *answer = answer_of(ROLES("--arg=64", "--json"));
    int waits = 0;
    GM_EACH_ITEM (site, gm_get(answer, "sites")) {
        if (!gm_text_is(site, "kind", "mbarrier_wait"))
            continue;
        bool is_consumer = gm_get_number(site, "called_from[0].line") == 16;
        ck_assert_str_eq(gm_get_text(site, "waits_for"), is_consumer ? "bulk_copy" : "mbarrier");
        waits++;
    }
    ck_assert_int_eq(waits, 2);
    ck_assert_double_eq(gm_get_number(answer, "bulk.pipeline.wait.called_from[0].line"), 16);
    assert_contains(ROLES("--arg=65").err, "deadlock (called from line 13): thread 64");
    assert_contains(ROLES("--arg=65").err, "waits at line 2 (called from line 16)");
}

START_TEST(only_a_branch_that_picks_one_lane_is_no_flaw) {
    int electing = 0, divergent = 0;
    GM_EACH_ITEM (site, gm_get(answer_of(ROLES("--arg=64", "--json")), "sites")) {
        electing += gm_get_flag(site, "elects");
        if (gm_text_is(site, "verdict", "divergent")) {
            ck_assert_double_eq(gm_get_number(site, "line"), 17);
            divergent++;
        }
    }
    ck_assert_int_eq(electing, 2);
    ck_assert_int_eq(divergent, 1);
}

START_TEST(a_lane_that_does_all_the_work_is_a_flaw) {
    const char *text = "#include <cooperative_groups.h>\n"
                       "__global__ void lone(unsigned *out) { unsigned x = threadIdx.x;\n"
                       "  if (x % 32 == 0) for (int i = 0; i < 9000; i++) x = x * x + i;\n"
                       "  cooperative_groups::this_grid().sync(); *out = x; }\n";
    const json_t *answer =
        answer_of(GPUMODEL("analyze", write_file("lone.cu", text), "--compiler=builtin",
                           "--grid=528", "--block=256", "--arg=u32:1", "--json"));
    const json_t *branch = find_by_text(gm_get(answer, "sites"), "verdict", "divergent");
    ck_assert_double_eq(gm_get_number(branch, "line"), 3);
}

START_TEST(a_bulk_reduction_is_traffic_at_l2) {
    const char *text =
        "__global__ void add(float *out) { __shared__ __align__(128) float tile[2048];\n"
        "  if (threadIdx.x == 0) asm volatile(\n"
        "    \"cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f32 [%0], [%1], 8192;\"\n"
        "    :: \"l\"(out), \"r\"((unsigned)__cvta_generic_to_shared(tile))); }\n";
    const json_t *answer =
        answer_of(GPUMODEL("analyze", write_file("add.cu", text), "--compiler=builtin", "--grid=10",
                           "--block=32", "--arg=f32:2048", "--json"));
    ck_assert_double_eq(gm_get_number(answer, "roofline.l2.bytes"), 10 * 8192);
}

/* It meets 23 times, and a grid's barrier takes over 1 us. */
START_TEST(wider_loads_leave_the_barriers_of_a_grid) {
    const char *text =
        "#include <cooperative_groups.h>\n"
        "__global__ void fold(float *a, int n) { auto grid = cooperative_groups::this_grid();\n"
        "  for (int half = n / 2; half; half /= 2) {\n"
        "    for (int i = grid.thread_rank(); i < half; i += grid.size()) a[i] += a[i + half];\n"
        "    auto token = grid.barrier_arrive(); grid.barrier_wait(std::move(token)); } }\n";
    const json_t *answer = answer_of(GPUMODEL("analyze", write_file("fold.cu", text),
                                              "--compiler=builtin", "--grid=264", "--block=256",
                                              "--arg=f32:1<<23", "--arg=1<<23", "--json"));
    double at_dram = gm_get_number(answer, "dram.read_bytes") / 3.35e6;
    ck_assert_double_gt(gm_get_number(find_advice(answer, "wider_loads"), "time_us"), 23 + at_dram);
}

START_TEST(a_moved_token_finds_the_one_overload_that_takes_it) {
    const char *text =
        "#include <cooperative_groups.h>\n"
        "__global__ void meet() { auto all = cooperative_groups::this_cluster();\n"
        "  auto token = all.barrier_arrive(); all.barrier_wait(std::move(token)); }\n";
    const json_t *answer =
        answer_of(GPUMODEL("analyze", write_file("meet.cu", text), "--compiler=builtin", "--grid=4",
                           "--cluster=2", "--block=64", "--json"));
    const json_t *wait = find_by_text(gm_get(answer, "sites"), "kind", "cluster_wait");
    ck_assert_double_eq(gm_get_number(wait, "requests"), 4 * 2);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, waits_through_one_function_are_told_apart);
    tcase_add_test(tests, only_a_branch_that_picks_one_lane_is_no_flaw);
    tcase_add_test(tests, a_lane_that_does_all_the_work_is_a_flaw);
    tcase_add_test(tests, a_bulk_reduction_is_traffic_at_l2);
    tcase_add_test(tests, wider_loads_leave_the_barriers_of_a_grid);
    tcase_add_test(tests, a_moved_token_finds_the_one_overload_that_takes_it);
    tcase_add_test(tests, copies_and_waits_stand_at_their_lines);
    tcase_add_test(tests, the_text_and_the_page_show_them);
    tcase_add_test(tests, a_shallow_pipeline_is_priced_by_what_depth_can_give);
    tcase_add_test(tests, a_tile_is_never_padded_and_a_block_never_changed);
    tcase_add_test(tests, a_grid_that_is_offered_has_whole_clusters);
    tcase_add_test(tests, a_texture_is_a_site_and_an_input);
}
