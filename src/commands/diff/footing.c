/* Says what differs between two sides besides their code, and what is then left of a comparison.
 *
 * Another param or block is how a kernel is tuned, so it is named, and the two are still judged.
 * They are not where they work on other data, or were timed by other rules. That is told from the
 * results themselves: a param that moves both the loads and the stores is the problem's size. */
#include "src/commands/diff/diff.h"

#include "src/result/figures.h"

#include <math.h>
#include <string.h>

/* Ratios from which an amount of data, or of arithmetic, is another problem's. */
static const double other_data = 1.1, other_arithmetic = 1.5;
static const double other_figure = 1.001;
enum { MOST_NAMED = 8, MOST_INPUTS = 256 };

typedef struct examination {
    gm_task *task;
    const json_t *was, *is;
    const gm_wishes *wishes;
    gm_differences differences;
    bool has_same_source;
    bool inputs_differ; /* in some figure that may be a size */
    bool params_differ, some_param_was_not_asked;
} examination;

static void add(examination *job, const char *kind, gm_footing footing, const char *text) {
    GM_PUSH(job->task, job->differences,
            (gm_difference){.kind = kind, .text = text, .footing = footing});
}

static bool texts_differ(const char *was, const char *is) {
    return was && is && strcmp(was, is) != 0;
}

static bool differs_at(const examination *job, const char *path) {
    return texts_differ(gm_get_text(job->was, path), gm_get_text(job->is, path));
}

static void add_change(examination *job, const char *kind, gm_footing footing, const char *what,
                       const char *was, const char *is) {
    if (texts_differ(was, is))
        add(job, kind, footing, gm_format(job->task, "%s was %.80s, and is %.80s", what, was, is));
}

static void compare_text(examination *job, const char *kind, gm_footing footing, const char *what,
                         const char *path) {
    add_change(job, kind, footing, what, gm_get_text(job->was, path), gm_get_text(job->is, path));
}

static bool is_asked(const char *const *settings, const char *name) {
    size_t length = strlen(name);
    for (; settings && *settings; settings++) {
        const char *setting = *settings + strspn(*settings, " ");
        if (!strncmp(setting, name, length) &&
            setting[length + strspn(setting + length, " ")] == '=')
            return true;
    }
    return false;
}

static void compare_params(examination *job) {
    const json_t *before = gm_get(job->was, "params"), *value;
    const char *name;
    size_t named = 0;
    json_object_foreach ((json_t *)gm_get(job->is, "params"), name, value) {
        const json_t *old = json_object_get(before, name);
        if (!old || json_equal(old, value) ||
            (json_is_number(old) && json_is_number(value) &&
             json_number_value(old) == json_number_value(value)))
            continue;
        job->inputs_differ = job->params_differ = true;
        job->some_param_was_not_asked |= !is_asked(job->wishes->kernel_params, name) &&
                                         !is_asked(job->wishes->pipeline_params, name);
        if (named++ < MOST_NAMED)
            add(job, "params", GM_TUNED,
                gm_format(job->task, "the param %.80s was %.80s, and is %.80s", name,
                          gm_show_param(job->task, old), gm_show_param(job->task, value)));
    }
}

static const char *extents_at(gm_task *task, const json_t *side, const char *path) {
    const json_t *extents = gm_get(side, path);
    return json_array_size(extents) == 3 ? gm_show_extents(task, extents) : NULL;
}

static const char *cluster_of(gm_task *task, const json_t *side) {
    const json_t *cluster = gm_get(side, "launch.cluster");
    return json_is_null(cluster) ? "none" : extents_at(task, side, "launch.cluster");
}

static void compare_launch(examination *job) {
    gm_task *task = job->task;
    size_t before = job->differences.count;
    /* A profile's counts do not say whether another grid is another problem's. */
    bool has_counts = gm_get(job->was, "time.us") && gm_get(job->is, "time.us");
    add_change(job, "launch", has_counts ? GM_TUNED : GM_NO_CREDIT, "the grid",
               extents_at(task, job->was, "launch.grid"), extents_at(task, job->is, "launch.grid"));
    job->inputs_differ |= job->has_same_source && job->differences.count > before;
    add_change(job, "launch", GM_TUNED, "the block", extents_at(task, job->was, "launch.block"),
               extents_at(task, job->is, "launch.block"));
    add_change(job, "launch", GM_TUNED, "the cluster", cluster_of(task, job->was),
               cluster_of(task, job->is));
    compare_text(job, "launch", GM_TUNED, "the way of launching", "launch.mode");
    const char *costs[2], *sizes[2];
    for (int i = 0; i < 2; i++) {
        const json_t *side = i ? job->is : job->was;
        double dynamic = gm_get_number(side, "resources.dynamic_smem");
        costs[i] = gm_get(side, "launch.cost_us") ? gm_time_at(task, side, "launch.cost_us") : NULL;
        sizes[i] = isnan(dynamic) ? NULL : gm_show_size(task, dynamic);
    }
    add_change(job, "launch", GM_TUNED, "the dynamic shared memory", sizes[0], sizes[1]);
    add_change(job, "launch", GM_NO_CREDIT, "the cost of a launch", costs[0], costs[1]);
}

/* A sweep's runs have no sites to tell by. */
static bool may_depend_on_data(const json_t *side) {
    const json_t *sites = gm_get(side, "sites");
    GM_EACH_ITEM (site, sites)
        if (gm_get_flag(site, "depends_on_data"))
            return true;
    return !sites;
}

/* By name, or for a scalar by its place. */
static const json_t *counterpart(const json_t *inputs, const json_t *input) {
    for (size_t i = 0; i < GM_MIN(json_array_size(inputs), (size_t)MOST_INPUTS); i++) {
        const json_t *other = json_array_get(inputs, i);
        if (gm_same_at(input, other, "kind") &&
            gm_same_at(input, other, gm_text_is(input, "kind", "scalar") ? "argument" : "name"))
            return other;
    }
    return NULL;
}

static void compare_input(examination *job, const json_t *was, const json_t *is) {
    gm_task *task = job->task;
    const char *old_value = gm_get_text(was, "value"), *new_value = gm_get_text(is, "value");
    if (gm_text_is(is, "kind", "scalar")) {
        job->inputs_differ |= texts_differ(old_value, new_value);
        add_change(
            job, "arguments", job->has_same_source && !job->params_differ ? GM_NO_CREDIT : GM_TUNED,
            gm_format(task, "argument %.0f", gm_get_number(is, "argument")), old_value, new_value);
        return;
    }
    const char *name =
        gm_format(task, "'%.80s'", gm_get_text(is, "name") ? gm_get_text(is, "name") : "");
    const char *old_size = gm_count_at(task, was, "elements", NULL);
    const char *new_size = gm_count_at(task, is, "elements", NULL);
    job->inputs_differ |= texts_differ(old_size, new_size);
    add_change(job, "arguments", GM_TUNED, gm_format(task, "the length of %s", name), old_size,
               new_size);
    if (!texts_differ(old_value, new_value))
        return;
    bool matters = may_depend_on_data(job->was) || may_depend_on_data(job->is);
    add_change(job, "contents", matters ? GM_UNLIKE : GM_TUNED, name, old_value, new_value);
}

static void compare_inputs(examination *job) {
    const json_t *before = gm_get(job->was, "inputs"), *after = gm_get(job->is, "inputs");
    for (size_t i = 0; i < GM_MIN(json_array_size(after), (size_t)MOST_INPUTS); i++) {
        const json_t *is = json_array_get(after, i), *was = counterpart(before, is);
        if (was)
            compare_input(job, was, is);
    }
}

static double ratio_at(const examination *job, const char *path) {
    return gm_get_number(job->is, path) / gm_get_number(job->was, path);
}

/* Of the sectors at all these paths, of which older results have only the first. */
static double ratio_of_sums(const examination *job, const char *const *paths) {
    double was = gm_get_number(job->was, *paths), is = gm_get_number(job->is, *paths);
    while (*++paths) {
        was += fmax(gm_get_number(job->was, *paths), 0);
        is += fmax(gm_get_number(job->is, *paths), 0);
    }
    return is / was;
}

static bool is_beyond(double ratio, double bound) {
    return ratio > bound || ratio < 1 / bound;
}

/* How many times the work of the old side the new one has; 1 where it may be the same problem. */
static double problem_ratio(const examination *job) {
    static const char *const read[] = {"global.load.ideal_sectors", "bulk.load.sectors",
                                       "texture.load.sectors", NULL};
    static const char *const written[] = {"global.store.ideal_sectors", "global.atomic.sectors",
                                          "bulk.store.sectors", "texture.store.sectors", NULL};
    double loads = ratio_of_sums(job, read), stores = ratio_of_sums(job, written);
    double flops = ratio_at(job, "roofline.flops"), bytes = ratio_at(job, "gpu.dram_bytes");
    if (is_beyond(stores, other_data) &&
        (isnan(loads) || (is_beyond(loads, other_data) && (loads > 1) == (stores > 1))))
        return stores;
    if (job->has_same_source && is_beyond(flops, other_arithmetic))
        return flops;
    return is_beyond(bytes, other_data) ? bytes : 1;
}

static void compare_problem(examination *job) {
    double ratio = job->inputs_differ ? problem_ratio(job) : 1;
    bool is_on_purpose = job->params_differ && !job->some_param_was_not_asked;
    if (ratio != 1)
        add(job, "size", is_on_purpose ? GM_NO_CREDIT : GM_UNLIKE,
            gm_format(job->task, "so the new one has %s times the work",
                      gm_show_number(job->task, ratio)));
}

static bool either_is(const examination *job, const char *path, const char *text) {
    return gm_text_is(job->was, path, text) || gm_text_is(job->is, path, text);
}

static const char *flags_of(gm_task *task, const json_t *side) {
    const json_t *flags = gm_get(side, "compiler_flags");
    gm_text text = {task};
    for (size_t i = 0; i < json_array_size(flags); i++)
        if (json_is_string(json_array_get(flags, i)))
            gm_print(&text, "%s%s", i ? " " : "", json_string_value(json_array_get(flags, i)));
    return !flags ? NULL : text.length ? text.bytes : "empty";
}

/* A macro is a param by another name. */
static void compare_flags(examination *job) {
    const char *was = flags_of(job->task, job->was), *is = flags_of(job->task, job->is);
    add_change(job, "flags", GM_TUNED, "the list of compiler flags", was, is);
    job->inputs_differ |= texts_differ(was, is);
}

/* A sketch is another text than the source that it is set beside, so that is done on purpose. */
static void compare_readers(examination *job) {
    bool has_sketch = either_is(job, "reader", "sketch");
    compare_text(job, "reader",
                 either_is(job, "reader", "builtin") && !has_sketch ? GM_UNLIKE : GM_TUNED,
                 "the reader", "reader");
    if (differs_at(job, "reader"))
        return;
    compare_text(job, "reader", GM_NO_CREDIT, "what nvcc compiled", "compiled");
    const char *path = "resources.registers_from";
    bool is_given = either_is(job, path, "given");
    if (is_given || either_is(job, path, "estimate")) /* a cubin holds ptxas's own count */
        compare_text(job, "registers", is_given ? GM_TUNED : GM_UNLIKE,
                     "the source of the registers", path);
    if (is_given && !differs_at(job, path))
        add_change(job, "registers", GM_TUNED, "the given count of registers",
                   gm_count_at(job->task, job->was, "resources.registers", NULL),
                   gm_count_at(job->task, job->is, "resources.registers", NULL));
}

static void compare_conditions(examination *job, bool are_timed) {
    const char *was = gm_get_text(job->was, "device"), *is = gm_get_text(job->is, "device");
    /* An architecture stands for any GPU that has it. */
    if (was && is && !gm_arch_number(was) == !gm_arch_number(is))
        add_change(job, "device", !are_timed || job->wishes->device ? GM_NO_CREDIT : GM_UNLIKE,
                   "the GPU", was, is);
    if (!texts_differ(was, is) && (is_beyond(ratio_at(job, "roofline.bandwidth"), other_figure) ||
                                   is_beyond(ratio_at(job, "roofline.l1.bandwidth"), other_figure)))
        add(job, "device", GM_NO_CREDIT, "the GPU has the same id, but other figures");
    compare_text(job, "cache", GM_UNLIKE, "the cache", "cache");
    if (gm_get(job->was, "exact") && gm_get(job->is, "exact"))
        add_change(job, "exactness", GM_NO_CREDIT, "the analysis",
                   gm_get_flag(job->was, "exact") ? "exact" : "sampled",
                   gm_get_flag(job->is, "exact") ? "exact" : "sampled");
}

static const char *subject_of(gm_task *task, const gm_standing *one) {
    return gm_get(one->json, "pipeline") ? gm_format(task, "the pipeline %s", one->name)
                                         : one->name;
}

static bool have_same_source(const json_t *was, const json_t *is) {
    const json_t *before = gm_get(was, "listing"), *after = gm_get(is, "listing");
    for (size_t i = 0; i < json_array_size(before); i++)
        if (!gm_same_at(json_array_get(before, i), json_array_get(after, i), "lines"))
            return false;
    return json_array_size(before) && json_array_size(before) == json_array_size(after);
}

gm_differences gm_differences_of(gm_task *task, const gm_standing *before, const gm_standing *after,
                                 const gm_wishes *wishes) {
    examination job = {.task = task,
                       .was = before->json,
                       .is = after->json,
                       .wishes = wishes,
                       .has_same_source = have_same_source(before->json, after->json)};
    if (gm_get(job.was, "command") && gm_get(job.is, "command"))
        add_change(&job, "kernel", GM_TUNED, "it", subject_of(task, before),
                   subject_of(task, after));
    compare_params(&job);
    compare_flags(&job);
    compare_launch(&job);
    if (before->capture_file && after->capture_file)
        job.inputs_differ = true; /* the sizes of their buffers are only bounds */
    else
        compare_inputs(&job);
    compare_problem(&job);
    if (!before->capture_file || !after->capture_file)
        compare_readers(&job);
    compare_conditions(&job, !isnan(before->time_us + after->time_us));
    return job.differences;
}
