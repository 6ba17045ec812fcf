/* What limits a kernel's time, in words. */
#ifndef GM_SRC_ANALYSIS_LIMITER_H
#define GM_SRC_ANALYSIS_LIMITER_H

#include "src/analysis/study.h"

/* Writes time.limiter, .limited_by, .explanation and .range_reasons. */
void gm_put_limiter(gm_node root, const gm_study *study);

#endif
