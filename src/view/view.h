/* A view shows the results of one command. src/view/NAME.c defines gm_NAME_view. */
#ifndef GM_SRC_VIEW_VIEW_H
#define GM_SRC_VIEW_VIEW_H

#include "src/result/figures.h"
#include "src/view/page.h"
#include "src/view/picture/pictures.h"
#include "src/view/table.h"

#include <math.h>

typedef struct gm_view {
    void (*text)(gm_page *page, const json_t *result);
    gm_picture *picture; /* what --svg draws, or NULL */
} gm_view;

extern const gm_view gm_occupancy_view, gm_roofline_view, gm_coalesce_view, gm_banks_view,
    gm_analyze_view, gm_sweep_view, gm_pipeline_view, gm_inspect_view, gm_diff_view,
    gm_devices_view, gm_validate_view, gm_measure_view, gm_calibrate_view, gm_kernels_view,
    gm_capture_view;

#endif
