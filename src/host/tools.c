/* Where the toolkit's programs are: on PATH, in the toolkit's folder, or in a wheel. pip links none
 * of a wheel's programs into bin, so each environment whose bin is on PATH is searched, and then
 * those that Python itself would use. Nothing is asked of Python, and no folder is taken relative
 * to the current one, which may hold anyone's files. */
#include "src/host/process.h"

#include "src/host/file.h"
#include "src/host/listing.h"
#include "src/host/toolkit.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

static const char *program_at(const char *path) {
    return access(path, X_OK) == 0 && !gm_is_folder(path) ? path : NULL;
}

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static gm_words folders_on_path(gm_task *task) {
    gm_words folders = {0};
    for (const char *at = getenv("PATH"); at && *at; at += *at == ':') {
        const char *folder = gm_substring(task, at, strcspn(at, ":"));
        if (strcmp(gm_tidy_path(task, folder), ".") != 0)
            GM_PUSH(task, folders, folder);
        at += strlen(folder);
    }
    return folders;
}

/* Whoever names a toolkit wants no other, unless it is on PATH. */
static gm_words python_environments(gm_task *task, gm_words path) {
    gm_words prefixes = {0};
    GM_EACH (const char *const, folder, path)
        GM_PUSH(task, prefixes, gm_tidy_path(task, gm_format(task, "%s/..", *folder)));
    if (variable("CUDA_HOME") || variable("CUDA_PATH"))
        return prefixes;
    const char *user = variable("PYTHONUSERBASE"), *home = variable("HOME");
    GM_PUSH(task, prefixes, variable("VIRTUAL_ENV"));
    GM_PUSH(task, prefixes, variable("CONDA_PREFIX"));
    GM_PUSH(task, prefixes, user || !home ? user : gm_format(task, "%s/.local", home));
    return prefixes;
}

/* The program under `path` whose further components match `patterns`: the last by name, or NULL.
 * glob() would do, but it leaks where memory runs out. */
static const char *last_match(gm_task *task, const char *path, const char *const *patterns) {
    if (!*patterns)
        return program_at(path);
    gm_task scratch = gm_scratch(task);
    DIR *folder = gm_open_listing(&scratch, path);
    if (!folder && errno == ENOMEM)
        gm_fail_no_memory(task);
    if (!folder)
        return NULL;
    const char *last = NULL;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        if (fnmatch(*patterns, entry->d_name, FNM_PERIOD) != 0)
            continue;
        const char *found =
            last_match(task, gm_format(task, "%s/%s", path, entry->d_name), patterns + 1);
        if (found && (!last || strcmp(found, last) > 0))
            last = found;
    }
    gm_release(scratch.arena);
    return last;
}

static const char *in_wheel(gm_task *task, const char *prefix, const char *wheel,
                            const char *name) {
    const char *const patterns[] = {"python3*", "*-packages", "nvidia", wheel, "bin", name, NULL};
    return last_match(task, gm_format(task, "%s/lib", prefix), patterns);
}

/* From CUDA 13 on the wheels share a folder such as cu13. That of CUDA 12 has ptxas alone, and
 * comes last so that an nvcc is paired with its own. */
static const char *installed_by_pip(gm_task *task, gm_words path, const char *name) {
    static const char *const wheels[] = {"cu[1-9][0-9]", "cuda_nvcc"};
    gm_words prefixes = python_environments(task, path);
    for (size_t i = 0; i < GM_COUNT(wheels); i++) {
        GM_EACH (const char *const, prefix, prefixes) {
            const char *found =
                *prefix && **prefix == '/' ? in_wheel(task, *prefix, wheels[i], name) : NULL;
            if (found)
                return found;
        }
    }
    return NULL;
}

const char *gm_find_tool(gm_task *task, const char *name) {
    gm_words path = folders_on_path(task);
    const char *found = NULL;
    for (size_t i = 0; !found && i < path.count; i++)
        found = program_at(gm_format(task, "%s/%s", path.items[i], name));
    if (!found)
        found = program_at(gm_format(task, "%s/bin/%s", gm_toolkit_folder(0, NULL), name));
    return found ? found : installed_by_pip(task, path, name);
}
