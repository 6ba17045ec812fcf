/* The search climbs from the source's folder, and at each level tries the folder itself and the
 * subfolders in which projects keep shared headers. Other subfolders are left alone, since they are
 * often other versions of the same exercise. It ends at the first level that has the name, which
 * counts only if it has just one; at the root of a repository; and below a home or a folder that
 * anyone may write to. The text is scanned with no regard for #if, which can only add folders.
 *
 * A compiler is given folders, not files, so the folder of one header could supply another that was
 * ambiguous, or nearer elsewhere. Then no folder is taken at all. */
#include "src/input/kernel/nearby.h"

#include "model/base/map.h"
#include "model/base/units.h"
#include "src/front/cudac/headers/search.h"
#include "src/host/real_path.h"
#include "src/input/kernel/memo.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { HIGHEST_LEVEL = 3, MOST_NAMES = 256 };

typedef struct sought {
    const char *name, *folder; /* the second is NULL unless just one has it */
} sought;

typedef struct search {
    gm_task *task;
    const gm_kernel *kernel;
    gm_words given;
    GM_LIST(sought) missing;
    gm_names tried;
    GM_LIST(const gm_source *) texts; /* to be scanned */
} search;

static const char *path_in(gm_task *task, const char *folder, const char *name) {
    const char *path = gm_format(task, "%s/%s", folder, name);
    return gm_is_plain_file(path) ? path : NULL;
}

static const char *in_any(gm_task *task, gm_words folders, const char *name) {
    const char *path = NULL;
    for (size_t i = 0; !path && i < folders.count; i++)
        path = path_in(task, folders.items[i], name);
    return path;
}

static bool is_beyond_project(const char *folder) {
    struct stat status;
    return stat(folder, &status) != 0 || (status.st_mode & S_IWOTH) ||
           gm_is_same_file(folder, "/") || gm_is_same_file(folder, getenv("HOME"));
}

/* Where case does not matter to the file system, two of these are one folder. */
static gm_words holders_at(gm_task *task, const char *level, const char *name) {
    static const char *const subfolders[] = {"",         "/include", "/includes", "/inc",
                                             "/headers", "/common",  "/Common",   "/utils",
                                             "/util",    "/src"};
    gm_words holders = {0};
    for (size_t i = 0; i < GM_COUNT(subfolders); i++) {
        const char *folder = gm_format(task, "%s%s", level, subfolders[i]);
        const char *path = path_in(task, folder, name);
        if (path && !gm_is_library_path(path) &&
            !gm_is_same_file(path, in_any(task, holders, name)))
            GM_PUSH(task, holders, folder);
    }
    return holders;
}

static const char *folder_holding(const search *job, const char *name) {
    gm_task *task = job->task;
    const char *level = gm_path_beside(task, job->kernel->source->name, ".");
    for (int i = 0; i <= HIGHEST_LEVEL && !is_beyond_project(level); i++) {
        gm_words holders = holders_at(task, level, name);
        if (holders.count || gm_path_exists(gm_format(task, "%s/.git", level)))
            return holders.count == 1 ? holders.items[0] : NULL;
        level = gm_format(task, "%s/..", level);
    }
    return NULL;
}

/* One of the toolkit's or the system's is not missing, whoever else has a file of its name. */
static const char *take_nearby(search *job, const char *name) {
    if (!strchr(name, '/') && gm_c_is_standard_header((gm_c_header_name){.path = name}))
        return NULL;
    const char *folder = folder_holding(job, name);
    GM_PUSH(job->task, job->missing, (sought){.name = name, .folder = folder});
    return folder ? path_in(job->task, folder, name) : NULL;
}

static void seek(search *job, const gm_source *includer, gm_c_header_name header) {
    gm_task *task = job->task;
    const char *name = header.path;
    if (*name == '/' || job->tried.count == MOST_NAMES ||
        (!header.is_quoted && gm_c_is_standard_header(header)) ||
        gm_names_find(&job->tried, name, strlen(name)) ||
        gm_find_memory_file(job->kernel->files, name))
        return;
    gm_names_set(task, &job->tried, name, strlen(name), job);
    const char *path =
        header.is_quoted ? path_in(task, gm_path_beside(task, includer->name, "."), name) : NULL;
    path = path ? path : in_any(task, job->given, name);
    path = path ? path : take_nearby(job, name);
    const gm_source *text = path ? gm_read_source_if_text(task, path) : NULL;
    if (text)
        GM_PUSH(task, job->texts, text);
}

static const char *after_word(const char *at, const char *word) {
    at += strspn(at, " \t");
    return gm_starts_with(at, word) ? at + strlen(word) : "";
}

static void scan(search *job, const gm_source *source) {
    for (const char *at = source->text; *at; at += *at == '\n') {
        const char *rest = after_word(after_word(at, "#"), "include");
        bool is_quoted = *after_word(rest, "\"");
        const char *name = after_word(rest, is_quoted ? "\"" : "<");
        size_t length = strcspn(name, "\">\n");
        if (length && length < PATH_MAX && name[length] == (is_quoted ? '"' : '>'))
            seek(job, source,
                 (gm_c_header_name){.path = gm_substring(job->task, name, length),
                                    .is_quoted = is_quoted});
        at += strcspn(at, "\n");
    }
}

/* A header that the folders would supply from where it was not chosen, or NULL. */
static const char *find_doubt(const search *job, gm_words folders) {
    GM_EACH (const sought, one, job->missing) {
        const char *supplied = in_any(job->task, folders, one->name);
        const char *chosen = one->folder ? path_in(job->task, one->folder, one->name) : NULL;
        if (supplied && !gm_is_same_file(supplied, chosen))
            return one->name;
    }
    return NULL;
}

static gm_words names_from(const search *job, const char *folder) {
    gm_words names = {0};
    GM_EACH (const sought, one, job->missing)
        if (one->folder && strcmp(one->folder, folder) == 0)
            GM_PUSH(job->task, names, one->name);
    return names;
}

static gm_nearby outcome_of(gm_task *task, const search *job) {
    gm_nearby nearby = {0};
    GM_EACH (const sought, one, job->missing) {
        gm_words names = one->folder ? names_from(job, one->folder) : (gm_words){0};
        if (!names.count || names.items[0] != one->name)
            continue;
        const char *folder = gm_format(task, "%s", gm_plainest_path(job->task, one->folder));
        GM_PUSH(task, nearby.folders, folder);
        GM_PUSH(task, nearby.notes,
                gm_format(task, "%s %s taken from %s; -I chooses another.",
                          gm_show_series(job->task, names.items, names.count, "and"),
                          names.count > 1 ? "were" : "was", folder));
    }
    const char *doubt = find_doubt(job, nearby.folders);
    if (doubt) {
        nearby = (gm_nearby){0};
        GM_PUSH(task, nearby.notes,
                gm_format(task, "Several folders nearby have a %s, so none is used; -I chooses.",
                          doubt));
    }
    return nearby;
}

static const void *find_all(gm_task *task, const void *data) {
    gm_task scratch = gm_scratch(task);
    search job = *(const search *)data;
    job.task = &scratch;
    const gm_kernel *kernel = job.kernel;
    if (kernel->reader != GM_READER_PTX && gm_is_plain_file(kernel->source->name))
        GM_PUSH(&scratch, job.texts, kernel->source);
    for (size_t i = 0; i < job.texts.count; i++)
        scan(&job, job.texts.items[i]);
    gm_nearby *nearby = GM_NEW(task, gm_nearby, 1);
    *nearby = outcome_of(task, &job);
    gm_release(scratch.arena);
    return nearby;
}

const gm_nearby *gm_find_nearby(gm_task *task, const gm_kernel *kernel, gm_words folders) {
    return gm_recall(task, kernel->memo, "nearby headers", find_all,
                     &(search){.kernel = kernel, .given = folders});
}
