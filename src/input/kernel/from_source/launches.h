/* The launches of a source's host code that the flags leave to choose from. */
#ifndef GM_SRC_INPUT_KERNEL_FROM_SOURCE_LAUNCHES_H
#define GM_SRC_INPUT_KERNEL_FROM_SOURCE_LAUNCHES_H

#include "src/input/kernel/from_source/host_code.h"

/* One launch, and those elsewhere that are the same. */
typedef struct gm_source_launch {
    const gm_host_launch *first;
    uint32_t number; /* among the file's, from 1, in the order in which they first run */
    gm_host_count runs;
    gm_host_doubt condition; /* known where one of them surely runs */
    GM_LIST(gm_place) places;
} gm_source_launch;

typedef GM_LIST(gm_source_launch) gm_source_launches;

/* All that `context->host` makes. */
gm_source_launches gm_all_launches(const gm_kernel_context *context);
/* Those that --kernel and --pick select, and of them those of main() if it has any. None where the
 * flags and the kernel file give a whole launch; otherwise this reads `context->host`. It also
 * checks the settings. */
gm_source_launches gm_find_launches(gm_kernel_context *context);

/* sameness.c */

/* Whether a later launch does the work of an earlier one again. */
bool gm_is_same_launch(const gm_host_launch *earlier, const gm_host_launch *later);

#endif
