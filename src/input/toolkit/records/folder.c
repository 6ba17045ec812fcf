#include "src/input/toolkit/records/folder.h"

#include "src/host/listing.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { DEEPEST_FOLDER = 16, MOST_ENTRIES = 1000000 };

typedef struct walk {
    gm_task *task;
    gm_path_filter *is_wanted;
    gm_words paths;
    size_t entries;
} walk;

static const char *with_slash(gm_task *task, const char *folder) {
    return *folder && folder[strlen(folder) - 1] == '/' ? folder : gm_format(task, "%s/", folder);
}

static void consider(walk *state, const char *path) {
    if (state->is_wanted(path, false))
        GM_PUSH(state->task, state->paths, gm_format(state->task, "%s", path));
}

static void list_folder(walk *state, const char *path, int depth) {
    gm_task scratch = gm_scratch(state->task);
    DIR *folder = gm_open_listing(&scratch, path);
    if (!folder)
        gm_fail(&scratch, GM_NOWHERE, "cannot read '%s': %s", path,
                gm_system_error(&scratch, errno));
    const char *prefix = with_slash(&scratch, path);
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        if (entry->d_name[0] == '.' && (!entry->d_name[1] || !strcmp(entry->d_name, "..")))
            continue;
        if (++state->entries > MOST_ENTRIES || depth > DEEPEST_FOLDER)
            gm_fail(&scratch, GM_NOWHERE, "'%s' is past the limit of %d files or %d levels", path,
                    MOST_ENTRIES, DEEPEST_FOLDER);
        const char *inner = gm_format(&scratch, "%s%s", prefix, entry->d_name);
        struct stat status;
        if (lstat(inner, &status) != 0 || !S_ISDIR(status.st_mode))
            consider(state, inner);
        else if (state->is_wanted(inner, true))
            list_folder(state, inner, depth + 1);
    }
    gm_release(scratch.arena);
}

static int by_path(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

gm_words gm_inputs_under(gm_kernel_records *all, const char *folder, gm_path_filter *is_wanted) {
    walk state = {.task = all->task, .is_wanted = is_wanted};
    const char *prefix = with_slash(all->task, folder);
    bool is_in_memory = false;
    for (const gm_memory_file *file = all->files; file && file->path; file++) {
        if (gm_starts_with(file->path, prefix)) {
            is_in_memory = true;
            consider(&state, file->path);
        }
    }
    if (!is_in_memory)
        list_folder(&state, folder, 0);
    if (state.paths.count)
        qsort(state.paths.items, state.paths.count, sizeof(char *), by_path);
    return state.paths;
}
