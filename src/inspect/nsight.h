/* What the readers of Nsight Compute's pages share. They collect text; numbers are read at the end,
 * when the whole file has shown its conventions. */
#ifndef GM_SRC_INSPECT_NSIGHT_H
#define GM_SRC_INSPECT_NSIGHT_H

#include "model/base/text.h"
#include "src/inspect/nsight_numbers.h"

/* What a metric's name and unit stand for. */
typedef struct gm_nsight_column {
    const gm_profile_metric *metric;
    const gm_stall *stall;
    bool is_device_name;
    double scale;
} gm_nsight_column;

typedef struct gm_nsight_launch {
    gm_found kernel;
    gm_profile *profile;
    GM_LIST(struct gm_nsight_entry) entries;
    gm_text rules; /* the sentences of Nsight Compute's own advice */
} gm_nsight_launch;

/* Start it as {all, source}. */
typedef struct gm_nsight {
    gm_findings *all;
    const gm_source *source;
    gm_number_style style;
    GM_LIST(gm_nsight_launch *) launches;
} gm_nsight;

/* False where gpumodel has no use for it. */
bool gm_nsight_column_for(const char *name, const char *unit, gm_nsight_column *column);

gm_nsight_launch *gm_nsight_start(gm_nsight *page, const char *name, uint32_t line);
/* From "(32, 8, 1)". Returns what follows, or NULL, with `extents` left alone. */
const char *gm_nsight_extents(const char *text, uint32_t extents[3]);
/* From "9.0". */
void gm_nsight_capability(gm_nsight *page, gm_nsight_launch *launch, const char *text);
void gm_nsight_value(gm_nsight *page, gm_nsight_launch *launch, const gm_nsight_column *column,
                     const char *text, uint32_t line);
void gm_nsight_rule(gm_nsight_launch *launch, const char *text);
/* Adds the launches to the findings. */
void gm_nsight_finish(gm_nsight *page);

#endif
