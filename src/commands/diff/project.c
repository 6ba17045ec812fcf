/* Two folders that hold two versions of a project. Every source and kernel file is predicted, and
 * one that cannot be is only set aside. The flags are for the project as a whole: a relative path
 * is taken within each folder where it is there, as is one that leads into either folder, and a
 * --set goes to the files that use it. */
#include "src/commands/diff/prediction.h"

#include "src/host/real_path.h"
#include "src/input/toolkit/names.h"
#include "src/input/toolkit/records/folder.h"

typedef struct project {
    gm_kernel_records *inputs;
    const char *folder, *other_folder;
    const gm_device *device;
    gm_prediction_options options;
    bool *is_used; /* for each --set */
} project;

typedef struct attempt {
    const project *owner;
    const char *path;
    const char **settings; /* those that the file has not refused; NULL ends them */
    bool takes_no_build;   /* as a sketch or PTX, which refuses -I and -D */
    gm_standings standings;
} attempt;

static bool ends_in(const char *path, const char *ending) {
    return gm_same_letters(gm_file_ending(path), ending);
}

static bool is_yaml(const char *path) {
    return ends_in(path, ".yaml") || ends_in(path, ".yml");
}

/* Hidden ones, and those in which a build or a package manager keeps other people's sources. */
static bool is_wanted(const char *path, bool is_folder) {
    const char *name = gm_file_name(path);
    if (is_folder)
        return *name != '.' && gm_word_index("CMakeFiles _deps meson-private node_modules "
                                             "site-packages",
                                             name, strlen(name)) < 0;
    return *name != '.' && (ends_in(path, ".cu") || ends_in(path, ".cuh") || is_yaml(path));
}

static bool leads_to_any_cubin(const char *path, bool is_folder) {
    return is_folder || ends_in(path, ".cubin");
}

static bool leads_to_own_cubin(const char *path, bool is_folder) {
    return is_folder ? is_wanted(path, true) : ends_in(path, ".cubin");
}

bool gm_has_cubins(gm_kernel_records *inputs, const char *folder, bool anywhere) {
    return gm_inputs_under(inputs, folder, anywhere ? leads_to_any_cubin : leads_to_own_cubin)
        .count;
}

static const gm_source *text_of(gm_kernel_records *inputs, const char *path) {
    gm_bytes bytes = gm_input_bytes(inputs, path, GM_MAX_INPUT_BYTES);
    return gm_source_from_memory(inputs->task, path, bytes.bytes, bytes.size);
}

typedef struct glance {
    const gm_memory_file *files;
    const char *path;
    bool is_passed_over;
} glance;

static void glance_at(gm_task *task, void *data) {
    glance *job = data;
    gm_task scratch = gm_scratch(task);
    const char *text = text_of(&(gm_kernel_records){&scratch, job->files}, job->path)->text;
    if (is_yaml(job->path))
        job->is_passed_over =
            !gm_has_line_starting(text, "format:") ||
            !(gm_has_line_starting(text, "source:") || gm_has_line_starting(text, "body:") ||
              gm_has_line_starting(text, "steps:"));
    else
        job->is_passed_over =
            !strstr(text, "__global__") && !strstr(text, "<<<") && !strstr(text, "Launch");
    gm_release(scratch.arena);
}

/* One that cannot be read stays, to be reported. */
gm_words gm_project_files(gm_kernel_records *inputs, const char *folder) {
    gm_words all = gm_inputs_under(inputs, folder, is_wanted), kept = {0};
    GM_EACH (const char *const, path, all) {
        glance job = {.files = inputs->files, .path = *path};
        gm_try(inputs->task, glance_at, &job, NULL);
        if (!job.is_passed_over)
            GM_PUSH(inputs->task, kept, *path);
    }
    return kept;
}

/* One folder may be inside the other, as a worktree often is. */
static const char *below_other(const project *one, const char *path) {
    gm_task *task = one->inputs->task;
    const char *other = gm_path_below(task, one->other_folder, path);
    const char *own = gm_path_below(task, one->folder, path);
    return other && (!own || strlen(other) < strlen(own)) ? other : NULL;
}

static const char *if_inside(const project *one, const char *path) {
    if (!path || *path == '/')
        return NULL;
    const char *inner = gm_format(one->inputs->task, "%s/%s", one->folder, path);
    return gm_input_exists(one->inputs, inner) || gm_input_is_folder(one->inputs, inner) ? inner
                                                                                         : NULL;
}

/* A side that read the other's headers would hide a change in them. */
static const char *within(const project *one, const char *path) {
    if (!path)
        return NULL;
    const char *inner = if_inside(one, path);
    inner = inner ? inner : if_inside(one, below_other(one, path));
    return inner ? inner : path;
}

static size_t count_of(const char *const *list) {
    size_t count = 0;
    while (list && list[count])
        count++;
    return count;
}

static void move_paths_within(project *one) {
    gm_kernel_options *kernel = &one->options.kernel;
    size_t count = count_of(kernel->include_folders);
    const char **folders = GM_NEW(one->inputs->task, const char *, count + 1);
    for (size_t i = 0; i < count; i++)
        folders[i] = within(one, kernel->include_folders[i]);
    kernel->include_folders = folders;
    kernel->compile_commands = within(one, kernel->compile_commands);
}

static void predict_file(gm_task *task, void *data) {
    attempt *job = data;
    gm_kernel_records inputs = {task, job->owner->inputs->files};
    gm_prediction asked = gm_prediction_for(&inputs, job->path,
                                            gm_input_bytes(&inputs, job->path, GM_MAX_INPUT_BYTES));
    asked.device = job->owner->device;
    asked.options = job->owner->options;
    asked.options.launch.params = asked.options.pipeline.params = job->settings;
    if (job->takes_no_build)
        asked.options.kernel = (gm_kernel_options){.size = sizeof asked.options.kernel,
                                                   .compiler = asked.options.kernel.compiler,
                                                   .files = asked.options.kernel.files};
    job->standings = gm_predict(task, &asked);
}

/* Returns false where the error is not about one of them. */
static bool drop_refused_setting(const char **settings, const gm_error *error) {
    while (*settings &&
           (strcmp(error->file, "--set") != 0 || strcmp(error->excerpt, *settings) != 0))
        settings++;
    bool is_found = *settings != NULL;
    for (; *settings; settings++)
        settings[0] = settings[1];
    return is_found;
}

static gm_standings standings_in(const project *one, const char *path) {
    gm_task *task = one->inputs->task;
    const char *const *all = one->options.launch.params;
    attempt job = {.owner = one, .path = path};
    job.settings = GM_NEW(task, const char *, count_of(all) + 1);
    for (size_t i = 0; i < count_of(all); i++)
        job.settings[i] = all[i];
    gm_error error;
    while (!gm_try(task, predict_file, &job, &error)) {
        if (drop_refused_setting(job.settings, &error))
            continue;
        if (!job.takes_no_build && strstr(error.message, " is for CUDA source")) {
            job.takes_no_build = true;
            continue;
        }
        GM_PUSH(task, job.standings, gm_failed_standing(task, NULL, &error));
        return job.standings;
    }
    for (size_t i = 0, kept = 0; job.settings[kept]; i++)
        if (all[i] == job.settings[kept]) {
            one->is_used[i] = true;
            kept++;
        }
    return job.standings;
}

static const char *definition_of(gm_task *task, const gm_standing *one) {
    return gm_format(task, "%s %s", gm_plain_name(task, one->name),
                     gm_whole_path(task, one->defined_in));
}

/* A kernel that one file only defines is answered where another includes and launches it. */
static gm_standings without_covered(gm_task *task, gm_standings all) {
    gm_names launched = {0};
    gm_standings kept = {0};
    GM_EACH (gm_standing, one, all) {
        const char *key = one->defined_in ? definition_of(task, one) : NULL;
        if (key && !one->is_unlaunched)
            gm_names_set(task, &launched, key, strlen(key), one);
    }
    GM_EACH (const gm_standing, one, all) {
        const char *key = one->is_unlaunched ? definition_of(task, one) : NULL;
        if (!key || !gm_names_find(&launched, key, strlen(key)))
            GM_PUSH(task, kept, *one);
    }
    return kept;
}

static gm_standings predict_project(project one) {
    gm_task *task = one.inputs->task;
    gm_standings all = {0};
    gm_words paths = gm_project_files(one.inputs, one.folder);
    move_paths_within(&one);
    GM_EACH (const char *const, path, paths) {
        if (below_other(&one, gm_path_beside(task, *path, ".")))
            continue;
        const char *file = *path + strlen(one.folder);
        gm_standings found = standings_in(&one, *path);
        GM_EACH (gm_standing, standing, found) {
            standing->file = file + (*file == '/');
            standing->is_among_launches = true;
            GM_PUSH(task, all, *standing);
        }
    }
    return without_covered(task, all);
}

void gm_predict_projects(gm_kernel_records *inputs, const char *const folders[2],
                         const gm_device *device, const gm_diff_options *options,
                         gm_standings sides[2]) {
    gm_task *task = inputs->task;
    project one = {
        .inputs = inputs, .device = device, .options = gm_prediction_options_of(task, options)};
    const char *const *settings = one.options.launch.params;
    one.is_used = GM_NEW(task, bool, count_of(settings));
    for (int i = 0; i < 2; i++) {
        one.folder = folders[i];
        one.other_folder = folders[!i];
        sides[i] = predict_project(one);
    }
    for (size_t i = 0; i < count_of(settings); i++)
        if (!one.is_used[i])
            gm_fail_hint(task, gm_argument(task, "--set", settings[i]).start,
                         "'gpumodel analyze FILE' names what a file leaves open",
                         "no file in either folder takes this setting");
}
