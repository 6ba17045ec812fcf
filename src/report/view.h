/* A view shows the results of one command. src/report/NAME.c defines gm_NAME_view. */
#ifndef GM_SRC_REPORT_VIEW_H
#define GM_SRC_REPORT_VIEW_H

#include "src/report/page.h"
#include "src/report/table.h"
#include "src/report/units.h"

typedef struct gm_view {
    void (*text)(gm_page *page, const json_t *result);
    /* NULL where there is none. */
    void (*svg)(gm_text *document, const json_t *result);
    void (*html)(gm_text *document, const json_t *result);
} gm_view;

#endif
