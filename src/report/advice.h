#ifndef GM_SRC_REPORT_ADVICE_H
#define GM_SRC_REPORT_ADVICE_H

#include "src/report/sections.h"

/* A kernel's advice: the changes that pay, whether it is at its roof, and the harmless flaws. */
void gm_write_kernel_advice(gm_page *page, const json_t *result);

#endif
