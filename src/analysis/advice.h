#ifndef GM_SRC_ANALYSIS_ADVICE_H
#define GM_SRC_ANALYSIS_ADVICE_H

#include "src/analysis/study.h"

/* Writes `advice`, which is empty unless the study has run and kept its code. */
void gm_put_advice(gm_node root, const gm_study *study);

#endif
