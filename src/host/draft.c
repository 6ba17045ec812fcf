#include "src/host/draft.h"

#include "model/base/text.h"
#include "src/host/keeper.h"
#include "src/host/listing.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { LONGEST_NAME = 200 };

_Noreturn static void fail_to_write(gm_task *task, const char *path, int number) {
    gm_fail(task, GM_NOWHERE, "cannot write '%s': %s", path, gm_system_error(task, number));
}

/* So that a symbolic link stays one. */
static const char *place_for(gm_task *task, const char *asked) {
    char *real = realpath(asked, NULL);
    if (real) {
        gm_defer(task, free, real);
        return real;
    }
    if (errno == ENOMEM)
        gm_fail_no_memory(task);
    size_t length = strlen(asked);
    while (length > 1 && asked[length - 1] == '/')
        length--;
    return gm_substring(task, asked, length);
}

void gm_check_draft(gm_task *task, const char *place) {
    const char *real = place_for(task, place), *parent = gm_path_beside(task, real, ".");
    if (strlen(gm_file_name(real)) > LONGEST_NAME)
        fail_to_write(task, place, ENAMETOOLONG);
    if (access(parent, W_OK | X_OK) != 0)
        fail_to_write(task, place, errno);
    struct stat own, above, here;
    if (stat(real, &own) == 0 && S_ISDIR(own.st_mode) && stat(parent, &above) == 0 &&
        stat(".", &here) == 0 &&
        (own.st_dev != above.st_dev || (own.st_dev == here.st_dev && own.st_ino == here.st_ino)))
        gm_fail_hint(
            task, GM_NOWHERE, "name a new folder within it",
            "'%s' cannot be replaced: it is the current folder, or a disk is mounted there", place);
}

static void drop_draft(void *resource) {
    gm_draft *draft = resource;
    if (draft->path && !draft->is_kept)
        gm_remove_tree(draft->path);
}

static const char *make_beside(gm_task *task, const gm_draft *draft, const char *ending) {
    const char *pattern = gm_format(task, "%s.%s-XXXXXX", draft->place, ending);
    return mkdtemp(gm_substring(task, pattern, strlen(pattern)));
}

gm_draft *gm_start_draft(gm_task *task, const char *place) {
    gm_draft *draft = GM_NEW(task, gm_draft, 1);
    *draft = (gm_draft){.asked = place, .place = place_for(task, place)};
    gm_defer(task, drop_draft, draft);
    if (!(draft->path = make_beside(task, draft, "new")))
        fail_to_write(task, place, errno);
    return draft;
}

void gm_write_in_draft(gm_task *task, const char *folder, const char *name, gm_bytes bytes) {
    const char *path = gm_format(task, "%s/%s", folder, name), *slash = strchr(name, '/');
    if (slash)
        mkdir(gm_format(task, "%s/%.*s", folder, (int)(slash - name), name), 0700);
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    int failure = file < 0 ? errno : gm_write_and_close(file, bytes.bytes, bytes.size, false);
    if (failure)
        fail_to_write(task, path, failure);
}

/* rename() takes the place of an empty folder, and of no other. */
const char *gm_publish_draft(gm_task *task, gm_draft *draft, bool replaces) {
    const char *old = replaces ? make_beside(task, draft, "old") : NULL;
    bool has_moved = old && rename(draft->place, old) == 0;
    bool is_published = rename(draft->path, draft->place) == 0;
    draft->is_kept = true;
    if (has_moved && !is_published)
        rename(old, draft->place);
    else if (old)
        gm_remove_tree(old);
    return is_published ? draft->asked : draft->path;
}

static bool entries_pass(gm_task *task, const char *top, const char *within, gm_entry_test *test,
                         const void *data) {
    DIR *listing = gm_open_listing(task, gm_format(task, "%s/%s", top, within));
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, ".."))
            continue;
        const char *path = gm_format(task, "%s%s", within, entry->d_name);
        struct stat status;
        if (!test || lstat(gm_format(task, "%s/%s", top, path), &status) != 0 ||
            !test(task, path, S_ISDIR(status.st_mode), data))
            return false;
        if (S_ISDIR(status.st_mode)
                ? !entries_pass(task, top, gm_format(task, "%s/", path), test, data)
                : !S_ISREG(status.st_mode))
            return false;
    }
    return listing != NULL;
}

bool gm_holds_only(gm_task *task, const char *folder, gm_entry_test *test, const void *data) {
    gm_task scratch = gm_scratch(task);
    bool passes = entries_pass(&scratch, folder, "", test, data);
    gm_release(scratch.arena);
    return passes;
}

bool gm_is_empty_folder(gm_task *task, const char *folder) {
    return gm_holds_only(task, folder, NULL, NULL);
}

double gm_free_bytes(const char *folder) {
    struct statvfs disk;
    return statvfs(folder, &disk) == 0 ? (double)disk.f_bavail * (double)disk.f_frsize : 0;
}
