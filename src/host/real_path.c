#include "src/host/real_path.h"

#include "model/base/text.h"
#include "src/host/file.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const char *gm_whole_path(gm_task *task, const char *path) {
    char real[PATH_MAX];
    if (realpath(path, real))
        return gm_format(task, "%s", real);
    bool is_relative = *path != '/' && realpath(".", real);
    return gm_tidy_path(task, is_relative ? gm_format(task, "%s/%s", real, path) : path);
}

bool gm_is_same_file(const char *a, const char *b) {
    struct stat x, y;
    return a && b && stat(a, &x) == 0 && stat(b, &y) == 0 && x.st_dev == y.st_dev &&
           x.st_ino == y.st_ino;
}

const char *gm_path_below(gm_task *task, const char *folder, const char *path) {
    const char *top = gm_whole_path(task, folder), *whole = gm_whole_path(task, path);
    if (!gm_starts_with(whole, top))
        return NULL;
    const char *rest = whole + strlen(top);
    return *rest == '/' ? rest + 1 : *rest ? NULL : rest;
}

const char *gm_plainest_path(gm_task *task, const char *path) {
    const char *tidy = gm_tidy_path(task, path);
    bool is_standard_input = strcmp(tidy, "-") == 0;
    return gm_is_same_file(tidy, path) && !is_standard_input ? tidy : path;
}
