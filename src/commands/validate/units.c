/* Bulk copies, barriers, clusters, textures and power: each of the device's figures beside its
 * microkernel, and then whole kernels that depend on them. */
#include "src/commands/card/units.h"
#include "model/gpu/occupancy.h"
#include "src/commands/card/probes.h"
#include "src/commands/validate/whole_kernel.h"

#include <string.h>

enum { RING_STEPS = 64, PASSES = 64, MEETINGS = 32, IMAGE_WIDTH = 2048 };

/* Why a unit that came with compute capability 9.0 cannot be checked, or NULL. */
static const char *lacking(const gm_validation *validation, const char *unit) {
    gm_task *task = validation->bench.task;
    if (unit && !gm_card_has_clusters(&validation->bench))
        return gm_format(task, "the card has no %s", unit);
    if (unit && validation->gpu->major < GM_FIRST_WITH_CLUSTERS)
        return gm_format(task, "the device has no %s", unit);
    return NULL;
}

/* A figure that was carried over from another GPU claims no more than its size. */
static void check_figure(gm_validation *validation, const gm_unit_figure *figure) {
    const gm_bench *bench = &validation->bench;
    gm_device_figure held = gm_device_figure_at(bench->task, validation->device, figure->field);
    double factor = held.basis == GM_MEASURED ? 1.15 : 3;
    const char *skipped = lacking(validation, figure->needs);
    gm_add_check(validation, (gm_check){.group = figure->group,
                                        .name = figure->field,
                                        .unit = figure->unit,
                                        .predicted = skipped ? NAN : held.value,
                                        .measured = skipped ? NAN : figure->measure(bench),
                                        .low = held.value / factor - figure->slack,
                                        .high = held.value * factor + figure->slack,
                                        .skipped = skipped});
}

static void check_figures(gm_validation *validation, const char *group) {
    for (size_t i = 0; i < gm_unit_figure_count; i++)
        if (strcmp(gm_unit_figures[i].group, group) == 0)
            check_figure(validation, &gm_unit_figures[i]);
}

void gm_validate_bulk(void *work) {
    gm_validation *validation = work;
    uint64_t sms = validation->bench.facts->sms, words = sms * RING_STEPS * GM_TILE_THREADS * 4;
    check_figures(validation, "bulk");
    for (uint32_t depth = 1; depth <= 8; depth *= 2)
        gm_check_time(
            validation, "bulk",
            gm_format(validation->bench.task, "a ring of %u stage%s", depth, depth > 1 ? "s" : ""),
            (gm_plain_launch){.file = "plain_async",
                              .kernel = "ring",
                              .grid = sms,
                              .block = GM_TILE_THREADS,
                              .in_words = words,
                              .out_words = words,
                              .more = {gm_number_argument(validation, depth),
                                       gm_number_argument(validation, RING_STEPS)},
                              .dynamic_smem = depth * GM_TILE_THREADS * 16,
                              .skipped = lacking(validation, "bulk copies")});
}

void gm_validate_barriers(void *work) {
    gm_validation *validation = work;
    uint64_t sms = validation->bench.facts->sms;
    check_figures(validation, "barriers");
    gm_check_time(validation, "barriers", "a cooperative launch",
                  (gm_plain_launch){.file = "grid",
                                    .kernel = "meet",
                                    .grid = sms,
                                    .block = GM_TILE_THREADS,
                                    .in_words = sms * GM_TILE_THREADS,
                                    .more = {gm_number_argument(validation, MEETINGS)}});
}

static double predicted_clusters(const gm_gpu *gpu, uint32_t size, uint32_t smem) {
    gm_block_needs needs = {.threads = GM_WARP_SIZE,
                            .registers = 32,
                            .dynamic_smem = smem,
                            .carveout_percent = -1,
                            .opt_in = true,
                            .cluster_blocks = size};
    if (size > gpu->cluster.blocks_opt_in)
        return 0;
    uint32_t blocks_per_sm = gm_fit_blocks(&gpu->limits, &needs).blocks;
    return (double)gm_place_blocks(gpu, &needs, blocks_per_sm).clusters;
}

/* The count is exact only where the device's GPCs were measured. */
static void check_clusters(gm_validation *validation, uint32_t size, uint32_t slots) {
    const gm_bench *bench = &validation->bench;
    gm_check check = {.group = "clusters",
                      .name = gm_format(bench->task, "resident, of %u %s block%s", size,
                                        slots ? "large" : "small", size > 1 ? "s" : ""),
                      .unit = "clusters",
                      .predicted = NAN,
                      .skipped = lacking(validation, "clusters")};
    if (!check.skipped) {
        uint32_t smem;
        check.measured = gm_take_clusters(bench, size, slots, &smem).driver_clusters;
        check.predicted = predicted_clusters(validation->gpu, size, smem);
    }
    if (gm_device_figure_at(bench->task, validation->device, "cluster.gpcs").basis != GM_MEASURED) {
        check.low = floor(check.predicted * 0.7);
        check.high = ceil(check.predicted * 1.3);
    }
    gm_add_check(validation, check);
}

void gm_validate_clusters(void *work) {
    static const uint32_t sizes[] = {1, 2, 3, 4, 8, 16};
    gm_validation *validation = work;
    uint64_t grid = GM_MAX(validation->bench.facts->sms / 8, 1) * 4;
    check_figures(validation, "clusters");
    for (size_t i = 0; i < GM_COUNT(sizes); i++) {
        check_clusters(validation, sizes[i], 1);
        check_clusters(validation, sizes[i], 0);
    }
    gm_check_time(validation, "clusters", "an exchange among 4 blocks",
                  (gm_plain_launch){.file = "plain_async",
                                    .kernel = "pass_round",
                                    .grid = grid,
                                    .block = GM_TILE_THREADS,
                                    .in_words = grid * GM_TILE_THREADS,
                                    .more = {gm_number_argument(validation, PASSES)},
                                    .cluster = 4,
                                    .skipped = lacking(validation, "clusters")});
}

void gm_validate_textures(void *work) {
    gm_validation *validation = work;
    const uint64_t texels = (uint64_t)IMAGE_WIDTH * IMAGE_WIDTH;
    check_figures(validation, "textures");
    gm_check_time(validation, "textures", "a stencil of 5 texels",
                  (gm_plain_launch){.file = "texture",
                                    .kernel = "stencil",
                                    .grid = texels / GM_TILE_THREADS,
                                    .block = GM_TILE_THREADS,
                                    .in_words = texels,
                                    .more = {gm_number_argument(validation, IMAGE_WIDTH)},
                                    .image_width = IMAGE_WIDTH});
}

/* The clock differs by a few percent between cards, and these are differences between clocks. */
void gm_validate_power(void *work) {
    const double tensor_slack = 0.25, l2_slack = 0.06;
    gm_validation *validation = work;
    const char *skipped = gm_card_has_wgmma(&validation->bench) ? NULL : "the card has no wgmma";
    gm_droop held = {validation->gpu->droop.tensor, validation->gpu->droop.l2}, found = {NAN, NAN};
    if (!skipped)
        found = gm_measure_droop(&validation->bench, validation->card);
    gm_add_check(validation, (gm_check){"power", "droop.tensor", "of the clock", held.tensor,
                                        found.tensor, held.tensor - tensor_slack,
                                        held.tensor + tensor_slack, .skipped = skipped});
    gm_add_check(validation,
                 (gm_check){"power", "droop.l2", "of the clock", held.l2, found.l2,
                            held.l2 - l2_slack, held.l2 + l2_slack, .skipped = skipped});
}
