/* A view shows the results of one command. src/report/NAME.c defines gm_NAME_view. */
#ifndef GM_SRC_REPORT_VIEW_H
#define GM_SRC_REPORT_VIEW_H

#include "src/picture/pictures.h"
#include "src/report/page.h"
#include "src/report/table.h"
#include "src/report/units.h"

typedef struct gm_view {
    void (*text)(gm_page *page, const json_t *result);
    gm_picture *picture; /* what --svg draws, or NULL */
} gm_view;

#endif
