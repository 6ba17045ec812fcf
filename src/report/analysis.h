/* What the views of `analyze` and `sweep` share. */
#ifndef GM_SRC_REPORT_ANALYSIS_H
#define GM_SRC_REPORT_ANALYSIS_H

#include "src/report/sections.h"

/* One value of `params`, as it would be typed. */
const char *gm_show_param(gm_task *task, const json_t *value);

/* The accesses and divergent branches of a result, each under its source line. */
void gm_write_sites(gm_page *page, const json_t *result);

#endif
