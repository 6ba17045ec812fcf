#include "src/commands/card/units.h"

#include "src/commands/card/probes.h"

#include <math.h>

enum { STEPS = 512, RUNS = 3, TILE_BYTES = 16 << 10, TINY_BYTES = 16, WAVES = 200 };
enum { LINGER_CYCLES = 1000, LINKED_WAVES = 48 };

static double cycles_per_step(const gm_bench *bench, gm_probe probe) {
    probe.timed.settings.rounds = STEPS;
    probe.method.runs = RUNS;
    return gm_take_probe(bench, probe).cycles / STEPS;
}

static double step_of_block(const gm_bench *bench, const char *kernel, uint32_t threads) {
    return cycles_per_step(bench, (gm_probe){{kernel, 1, threads}});
}

/* Stages of `bytes`, from 64 chunks `pitch` apart, which stay in L2. */
static gm_probe ring(const char *kernel, uint32_t bytes, uint32_t depth, uint32_t pitch) {
    return (gm_probe){{.kernel = kernel,
                       .grid = 1,
                       .block = GM_WARP_SIZE,
                       .settings = {.count = 64, .width = bytes, .pitch = pitch, .step = depth},
                       .dynamic_smem = bytes * depth}};
}

static double bulk_latency(const gm_bench *bench) {
    const uint32_t pitch = 4096 + GM_LINE_BYTES;
    return cycles_per_step(bench, ring("bulk/loads", TINY_BYTES, 1, pitch)) -
           cycles_per_step(bench, ring("bulk/ordinary_loads", TINY_BYTES, 1, pitch));
}

static double bulk_issue_cycles(const gm_bench *bench) {
    const uint32_t bytes = GM_BURST_COPIES * TINY_BYTES;
    return cycles_per_step(bench, ring("bulk/burst", bytes, 4, bytes)) / GM_BURST_COPIES;
}

static double bulk_request_cycles(const gm_bench *bench) {
    static const gm_tensor_map map = {.type = GM_TENSOR_U32,
                                      .rank = 2,
                                      .extents = {GM_IMAGE_WIDTH, GM_BOX_ROWS},
                                      .strides = {0, sizeof(uint32_t) * GM_IMAGE_WIDTH},
                                      .box = {TINY_BYTES / sizeof(uint32_t), GM_BOX_ROWS},
                                      .element_strides = {1, 1}};
    gm_probe probe = ring("bulk/boxes", GM_BOX_ROWS * TINY_BYTES, 8, TINY_BYTES);
    probe.tensor_map = &map;
    return cycles_per_step(bench, probe) / GM_BOX_ROWS;
}

static double bulk_bandwidth(const gm_bench *bench) {
    const uint32_t bytes = 2 * TILE_BYTES;
    return bytes / cycles_per_step(bench, ring("bulk/loads", bytes, 3, bytes));
}

static gm_probe writes(const gm_bench *bench, const char *kernel, uint32_t bytes) {
    return (gm_probe){{kernel, 1, GM_WARP_SIZE, {.width = bytes}, bytes},
                      .check = gm_pattern_check(bench, bytes)};
}

static double bulk_store_latency(const gm_bench *bench) {
    return cycles_per_step(bench, writes(bench, "bulk/store_and_wait", TINY_BYTES));
}

static double bulk_reduce_share(const gm_bench *bench) {
    gm_probe additions = writes(bench, "bulk/reductions", TILE_BYTES);
    additions.check.kernel = "harness/add_up";
    additions.additions = (uint64_t)STEPS * TILE_BYTES / 4;
    return cycles_per_step(bench, writes(bench, "bulk/stores", TILE_BYTES)) /
           cycles_per_step(bench, additions);
}

static double mbarrier_latency(const gm_bench *bench) {
    return step_of_block(bench, "mbarrier/waits", GM_WARP_SIZE);
}

static double mbarrier_wake_cycles(const gm_bench *bench) {
    return step_of_block(bench, "mbarrier/ping_pong", 2 * GM_WARP_SIZE) / 2;
}

static double per_warp(const gm_bench *bench, const char *kernel) {
    return step_of_block(bench, kernel, GM_WIDEST_BLOCK) * GM_WARP_SIZE / GM_WIDEST_BLOCK;
}

static double mbarrier_arrive_cycles(const gm_bench *bench) {
    return per_warp(bench, "mbarrier/arrivals");
}

static double mbarrier_wait_cycles(const gm_bench *bench) {
    return per_warp(bench, "mbarrier/waits");
}

static double grid_sync_cycles(const gm_bench *bench) {
    return cycles_per_step(bench, (gm_probe){{"grid/barriers", (uint32_t)bench->facts->sms,
                                              GM_TILE_THREADS, .is_cooperative = true}});
}

/* Each block has an SM to itself. */
static double step_of_pairs(const gm_bench *bench, const char *kernel, uint32_t pairs,
                            uint32_t threads) {
    return cycles_per_step(bench, (gm_probe){{.kernel = kernel,
                                              .grid = 2 * pairs,
                                              .block = threads,
                                              .dynamic_smem = gm_smem_for_slots(bench, 1),
                                              .cluster = 2}});
}

static double cluster_barrier_cycles(const gm_bench *bench) {
    return step_of_pairs(bench, "cluster/relaxed_barriers", 1, GM_WARP_SIZE);
}

static double cluster_fence_cycles(const gm_bench *bench) {
    return step_of_pairs(bench, "cluster/barriers", 1, GM_WARP_SIZE) -
           cluster_barrier_cycles(bench);
}

static double cluster_latency(const gm_bench *bench) {
    return step_of_pairs(bench, "cluster/chase", 1, 1);
}

static uint32_t all_pairs(const gm_bench *bench) {
    return GM_MAX((uint32_t)bench->facts->sms / 2, 1);
}

static double remote_bandwidth(const gm_bench *bench, const char *kernel) {
    return 4 * GM_WIDEST_BLOCK / step_of_pairs(bench, kernel, all_pairs(bench), GM_WIDEST_BLOCK);
}

static double cluster_read_bandwidth(const gm_bench *bench) {
    return remote_bandwidth(bench, "cluster/loads");
}

static double cluster_write_bandwidth(const gm_bench *bench) {
    return remote_bandwidth(bench, "cluster/stores");
}

static double cluster_atomic_bandwidth(const gm_bench *bench) {
    return remote_bandwidth(bench, "cluster/additions");
}

/* Cycles for each wave of blocks of a known length, one to an SM. */
static double wave_cycles(const gm_bench *bench, uint32_t cluster) {
    gm_probe probe = {{.kernel = "blocks/linger",
                       .grid = 2 * all_pairs(bench) * WAVES,
                       .block = GM_WARP_SIZE,
                       .settings.rounds = LINGER_CYCLES,
                       .dynamic_smem = gm_smem_for_slots(bench, 1),
                       .cluster = cluster}};
    return gm_net_seconds(gm_take_probe(bench, probe)) * (double)bench->facts->clock / WAVES;
}

static double cluster_turnaround_cycles(const gm_bench *bench) {
    return wave_cycles(bench, 2) - wave_cycles(bench, 0);
}

static gm_texture image(gm_texture_memory memory, uint32_t rows) {
    return (gm_texture){.memory = memory,
                        .type = GM_U32,
                        .channels = 1,
                        .rank = rows > 1 ? 2 : 1,
                        .extents = {GM_IMAGE_WIDTH, rows, 1},
                        .pitch = sizeof(uint32_t) * GM_IMAGE_WIDTH};
}

static double texture_latency(const gm_bench *bench) {
    gm_texture words = image(GM_TEXTURE_LINEAR, 1);
    return cycles_per_step(bench, (gm_probe){{"texture/chase", 1, 1}, .texture = &words});
}

static double texture_rate(const gm_bench *bench) {
    gm_texture rows = image(GM_TEXTURE_ARRAY, GM_TEXTURE_STEPS);
    gm_probe probe = {{"texture/reads", 1, GM_WIDEST_BLOCK, {.width = GM_WARP_SIZE}},
                      .texture = &rows};
    return round(GM_WIDEST_BLOCK * GM_TEXTURE_STEPS / cycles_per_step(bench, probe));
}

#define BULK(name, unit, method) "bulk", "bulk." #name, unit, method, bulk_##name, "bulk copies"
#define MBARRIER(name, method)                                                                     \
    "barriers", "mbarrier." #name, "cycles", method, mbarrier_##name, "mbarrier.try_wait"
#define CLUSTER(name, unit, method)                                                                \
    "clusters", "cluster." #name, unit, method, cluster_##name, "clusters"
#define TEXTURE(name, unit, method) "textures", "texture." #name, unit, method, texture_##name

const gm_unit_figure gm_unit_figures[] = {
    {BULK(latency, "cycles", "tiny bulk loads in turn, less ordinary ones"), .slack = 20},
    {BULK(store_latency, "cycles", "tiny bulk stores, each with its wait")},
    {BULK(issue_cycles, "cycles", "bursts of tiny bulk loads")},
    {BULK(request_cycles, "cycles", "boxes with rows of 16 bytes")},
    {BULK(bandwidth, "B/cycle", "a ring of three stages of 32 KiB, from L2")},
    {BULK(reduce_share, "times", "bulk additions against bulk stores")},
    {MBARRIER(latency, "one warp's waits for a phase that is complete")},
    {MBARRIER(wake_cycles, "two warps that wake each other")},
    {MBARRIER(arrive_cycles, "arrivals of 32 warps")},
    {MBARRIER(wait_cycles, "waits of 32 warps")},
    {"barriers", "launch.grid_sync_cycles", "cycles", "grid.sync() with a block on each SM",
     grid_sync_cycles},
    {CLUSTER(barrier_cycles, "cycles", "relaxed barriers of two warps"), .slack = 15},
    {CLUSTER(fence_cycles, "cycles", "barriers that release and acquire, less relaxed ones")},
    {CLUSTER(latency, "cycles", "a pointer chase in the next block")},
    {CLUSTER(read_bandwidth, "B/cycle", "loads from the next block, on all SMs")},
    {CLUSTER(write_bandwidth, "B/cycle", "stores to the next block, on all SMs")},
    {CLUSTER(atomic_bandwidth, "B/cycle", "additions in the next block, on all SMs")},
    {CLUSTER(turnaround_cycles, "cycles", "waves of pairs of blocks, less those of lone ones"),
     .slack = 50},
    {TEXTURE(latency, "cycles", "a pointer chase")},
    {TEXTURE(rate, "lanes/cycle", "reads of an image that stays in L1")}};

const size_t gm_unit_figure_count = GM_COUNT(gm_unit_figures);

gm_reading gm_take_clusters(const gm_bench *bench, uint32_t size, uint32_t slots, uint32_t *smem) {
    *smem = slots ? gm_smem_for_slots(bench, slots) : 0;
    return gm_take_probe(bench, (gm_probe){{.kernel = "blocks/linger",
                                            .grid = size,
                                            .block = GM_WARP_SIZE,
                                            .dynamic_smem = *smem,
                                            .cluster = size},
                                           .method.runs = 1});
}

static gm_probe_launch link_sms(const gm_bench *bench, uint32_t size) {
    return (gm_probe_launch){.kernel = "cluster/link",
                             .grid = (uint32_t)bench->facts->sms * LINKED_WAVES * size,
                             .block = 1,
                             .settings.rounds = 4 * LINGER_CYCLES,
                             .cluster = size};
}

/* Clusters of three link the SMs of a GPC, and those of two find the pairs that stand apart. */
uint32_t gm_measure_gpcs(const gm_bench *bench, uint32_t sizes[GM_MAX_GPCS]) {
    uint32_t count = 0, left = (uint32_t)bench->facts->sms;
    for (; left && count < GM_MAX_GPCS; left -= sizes[count++]) {
        gm_probe probe = {.timed = {"cluster/linked_set", 1, GM_MOST_SMS, {.count = count}},
                          .setup = link_sms(bench, 3),
                          .before = link_sms(bench, 2),
                          .method.runs = 1};
        double size = gm_take_probe(bench, probe).most;
        if (!(size >= 1 && size <= left) || (count && size > sizes[count - 1]))
            return 0;
        sizes[count] = (uint32_t)size;
    }
    return left ? 0 : count;
}
