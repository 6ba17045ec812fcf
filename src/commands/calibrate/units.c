/* Bulk copies, barriers, clusters, textures and power. Nothing is said of a unit that the card
 * lacks. */
#include "src/commands/card/units.h"
#include "src/commands/calibrate/calibration.h"

#include <string.h>

static void calibrate_group(gm_calibration *calibration, const char *group) {
    const gm_bench *bench = &calibration->bench;
    for (size_t i = 0; i < gm_unit_figure_count; i++) {
        const gm_unit_figure *figure = &gm_unit_figures[i];
        if (strcmp(figure->group, group) == 0 && (!figure->needs || gm_card_has_clusters(bench)))
            gm_set_figure(calibration, figure->field, figure->measure(bench), figure->method);
    }
}

void gm_calibrate_bulk(void *work) {
    calibrate_group(work, "bulk");
}

void gm_calibrate_barriers(void *work) {
    calibrate_group(work, "barriers");
}

void gm_calibrate_textures(void *work) {
    calibrate_group(work, "textures");
}

static void calibrate_gpcs(gm_calibration *calibration) {
    gm_task *task = calibration->bench.task;
    uint32_t *sizes = GM_NEW(task, uint32_t, GM_MAX_GPCS);
    gm_device_figure gpcs = {.field = "cluster.gpcs",
                             .value = gm_measure_gpcs(&calibration->bench, sizes),
                             .basis = GM_MEASURED,
                             .source = "the SMs that ever serve one cluster together",
                             .items = sizes};
    if (gpcs.value > 0)
        GM_PUSH(task, calibration->figures, gpcs);
    else
        gm_add_text(calibration->bench.root, "skipped", gpcs.field);
}

static void calibrate_cluster_limits(gm_calibration *calibration) {
    const uint32_t portable = calibration->gpu->cluster.blocks;
    uint32_t smem;
    double singles = gm_take_clusters(&calibration->bench, 1, 0, &smem).driver_clusters;
    double doubled = gm_take_clusters(&calibration->bench, 2 * portable, 0, &smem).driver_clusters;
    gm_set_figure(calibration, "limits.blocks_in_clusters", floor(singles / calibration->sms),
                  "the driver's occupancy of small clusters");
    gm_set_figure(calibration, "cluster.blocks_opt_in",
                  isnan(doubled) ? NAN : (doubled > 0 ? 2.0 : 1.0) * portable,
                  "the driver's occupancy of large clusters");
}

void gm_calibrate_clusters(void *work) {
    gm_calibration *calibration = work;
    if (!gm_card_has_clusters(&calibration->bench))
        return;
    calibrate_group(calibration, "clusters");
    calibrate_gpcs(calibration);
    calibrate_cluster_limits(calibration);
}

void gm_calibrate_power(void *work) {
    gm_calibration *calibration = work;
    if (!gm_card_has_wgmma(&calibration->bench))
        return;
    gm_droop droop = gm_measure_droop(&calibration->bench, calibration->gpu);
    gm_set_figure(calibration, "droop.tensor", droop.tensor, "the clock under wgmma and mma.sync");
    gm_set_figure(calibration, "droop.l2", droop.l2, "the clock under wgmma beside reads of L2");
}
