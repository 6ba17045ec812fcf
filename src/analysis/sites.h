/* The parts of an analysis that point into the source. */
#ifndef GM_SRC_ANALYSIS_SITES_H
#define GM_SRC_ANALYSIS_SITES_H

#include "src/analysis/study.h"

#define GM_LONGEST_QUOTE ((size_t)400)

void gm_put_listing(gm_node root, const gm_study *study);
/* Writes `file`, `line` and `source`. */
void gm_put_line(gm_node node, gm_place place);
/* Writes `sites`, `lines` and `unmodelled`. */
void gm_put_sites(gm_node root, const gm_study *study);

#endif
