/* What the views say of captures. */
#ifndef GM_SRC_VIEW_CAPTURED_H
#define GM_SRC_VIEW_CAPTURED_H

#include "src/view/view.h"

/* Of one launch: the field with its time in the program. Nothing where it was not captured. */
void gm_write_captured(gm_page *page, const json_t *result);
/* The first lines for a kernel with no PTX. */
void gm_write_no_ptx(gm_page *page, const json_t *result);

/* All of a capture's report. */
void gm_write_capture(gm_page *page, const json_t *result);
/* Its tables: the kernels, their counters, those with no prediction, and the copies. */
void gm_write_ranking(gm_page *page, const json_t *result);
/* "scan_2" for "run/scan_2.yaml" */
const char *gm_stem_of(gm_task *task, const char *path);

#endif
