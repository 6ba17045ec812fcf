/* A view shows the results of one command. src/report/NAME.c defines gm_NAME_view. */
#ifndef GM_SRC_REPORT_VIEW_H
#define GM_SRC_REPORT_VIEW_H

#include "src/picture/pictures.h"
#include "src/report/page.h"
#include "src/report/table.h"
#include "src/report/units.h"

#include <math.h>

typedef struct gm_view {
    void (*text)(gm_page *page, const json_t *result);
    gm_picture *picture; /* what --svg draws, or NULL */
} gm_view;

static inline const char *gm_time_at(gm_task *task, const json_t *node, const char *path) {
    return gm_show_time(task, gm_get_number(node, path));
}

/* `none` where there is no such figure. */
static inline const char *gm_count_at(gm_task *task, const json_t *node, const char *path,
                                      const char *none) {
    double count = gm_get_number(node, path);
    return isnan(count) ? none : gm_show_count(task, count);
}

extern const gm_view gm_occupancy_view, gm_roofline_view, gm_coalesce_view, gm_banks_view,
    gm_analyze_view, gm_sweep_view, gm_pipeline_view, gm_inspect_view, gm_diff_view,
    gm_devices_view, gm_validate_view, gm_measure_view, gm_calibrate_view;

#endif
