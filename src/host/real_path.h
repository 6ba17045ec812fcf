/* Paths, by where they lead. */
#ifndef GM_SRC_HOST_REAL_PATH_H
#define GM_SRC_HOST_REAL_PATH_H

#include "model/base/task.h"

/* From the root, through every link. One that leads nowhere is only tidied. */
const char *gm_whole_path(gm_task *task, const char *path);
/* False where either is NULL, or leads nowhere. */
bool gm_is_same_file(const char *a, const char *b);
/* The way from `folder` down to `path`, which is "" for the folder itself; or NULL. */
const char *gm_path_below(gm_task *task, const char *folder, const char *path);
/* Tidied, unless that changes where it leads, as ".." does after a link to a folder. */
const char *gm_plainest_path(gm_task *task, const char *path);

#endif
