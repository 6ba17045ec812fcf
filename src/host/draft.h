/* A folder that appears whole or not at all. It is written beside its place under another name, and
 * only the user may read it. */
#ifndef GM_SRC_HOST_DRAFT_H
#define GM_SRC_HOST_DRAFT_H

#include "src/host/file.h"

typedef struct gm_draft {
    const char *path;
    const char *asked, *place; /* the second is the first without links or a closing slash */
    bool is_kept;
} gm_draft;

/* Fails where gm_start_draft() plainly would, so that long work is not done in vain. */
void gm_check_draft(gm_task *task, const char *place);
/* Unless it is published, it is removed when the task's arena is released. */
gm_draft *gm_start_draft(gm_task *task, const char *place);
/* A new file. `name` may start with one folder, which is made. */
void gm_write_in_draft(gm_task *task, const char *folder, const char *name, gm_bytes bytes);
/* It takes the place of nothing, of an empty folder, or with `replaces` of any folder. If it
 * cannot, it stays where it is. Returns its path. */
const char *gm_publish_draft(gm_task *task, gm_draft *draft, bool replaces);

/* `path` starts from the folder that was asked about. */
typedef bool gm_entry_test(gm_task *task, const char *path, bool is_folder, const void *data);
/* Whether it is a folder with only plain files and folders in it, all of which pass. */
bool gm_holds_only(gm_task *task, const char *folder, gm_entry_test *test, const void *data);
bool gm_is_empty_folder(gm_task *task, const char *folder);
/* On the folder's disk. */
double gm_free_bytes(const char *folder);

#endif
