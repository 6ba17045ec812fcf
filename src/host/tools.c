/* Where the toolkit's programs are: on PATH, in the toolkit's folder, or in a wheel. pip links none
 * of a wheel's programs into bin, so each environment whose bin is on PATH is searched, and then
 * those that Python itself would use. Nothing is asked of Python, and no folder is taken relative
 * to the current one, which may hold anyone's files. */
#include "src/host/process.h"

#include "src/host/file.h"
#include "src/host/toolkit.h"

#include <glob.h>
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

static void release_matches(void *matches) {
    globfree(matches);
}

static const char *in_wheel(gm_task *task, const char *prefix, const char *wheel,
                            const char *name) {
    gm_text pattern = {task};
    for (; *prefix; prefix++)
        gm_print(&pattern, "%s%c", strchr("*?[\\", *prefix) ? "\\" : "", *prefix);
    gm_print(&pattern, "/lib/python3*/*-packages/nvidia/%s/bin/%s", wheel, name);
    glob_t *matches = GM_NEW(task, glob_t, 1);
    int failure = glob(pattern.bytes, 0, NULL, matches);
    gm_defer(task, release_matches, matches);
    if (failure == GLOB_NOSPACE)
        gm_fail_no_memory(task);
    return failure ? NULL : program_at(matches->gl_pathv[matches->gl_pathc - 1]);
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
