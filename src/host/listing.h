/* The entries of a folder. */
#ifndef GM_SRC_HOST_LISTING_H
#define GM_SRC_HOST_LISTING_H

#include "model/base/task.h"

#include <dirent.h>

static inline void gm_close_listing(void *listing) {
    closedir(listing);
}

/* As opendir(), but the task's arena closes it. */
static inline DIR *gm_open_listing(gm_task *task, const char *path) {
    DIR *listing = opendir(path);
    if (listing)
        gm_defer(task, gm_close_listing, listing);
    return listing;
}

#endif
