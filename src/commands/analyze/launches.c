/* Each launch is analysed by itself, on as many threads as there are cores, so that one which
 * cannot be answered costs only its own row. Where there are too many, each kernel's largest
 * launches go first and the rest are only listed. A launch in doubt is always tried, to learn what
 * it needs. */
#include "src/commands/analyze/launches.h"

#include "src/commands/analyze/sections.h"
#include "src/host/workers.h"
#include "src/input/kernel/from_source/completion.h"
#include "src/input/kernel/from_source/questions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ANALYSED = 48, MOST_IN_DOUBT = 256 };

typedef struct row {
    const struct table *table;
    const gm_source_launch *launch;
    size_t rank; /* among its kernel's launches, the largest first, from 1; 0 if it is in doubt */
    gm_arena *arena; /* these two are NULL unless it is tried */
    gm_error *error;
    gm_analyzed_launch analyzed; /* all zeros without an answer */
    uint64_t open;
} row;

typedef struct table {
    gm_kernel_context context;
    const gm_device *device;
    gm_analysis_settings settings;
    bool is_strict;
    GM_LIST(row) rows;
} table;

typedef struct attempt {
    row *row;
    const gm_bound_kernel *bound; /* as far as it got, or NULL */
} attempt;

static void analyze_row(gm_task *task, void *data) {
    attempt *job = data;
    const table *all = job->row->table;
    gm_kernel_context context = gm_begin_again(task, &all->context, job->row->launch);
    job->bound = context.bound;
    job->row->analyzed = gm_analyze_chosen_launch(context, all->device, all->settings);
}

static bool run_row(size_t index, void *data) {
    row *one = &((table *)data)->rows.items[index];
    attempt job = {.row = one};
    gm_status status = gm_run(one->arena, analyze_row, &job, one->error);
    if (status != GM_OK) {
        one->open = job.bound ? job.bound->origin.open : 0;
        gm_release(one->arena);
    }
    return status != GM_NO_MEMORY;
}

static double threads_of(const row *one) {
    double threads = 1;
    for (int axis = 0; axis < 3; axis++)
        threads *= (double)one->launch->first->grid[axis].value *
                   (double)one->launch->first->block[axis].value;
    return threads;
}

static int by_number(const row *a, const row *b) {
    return (a->launch->number > b->launch->number) - (a->launch->number < b->launch->number);
}

static int by_size(const void *left, const void *right) {
    double a = threads_of(left), b = threads_of(right);
    return a != b ? (a < b) - (a > b) : by_number(left, right);
}

static int by_rank(const void *left, const void *right) {
    const row *a = left, *b = right;
    return a->rank != b->rank ? (a->rank > b->rank) - (a->rank < b->rank) : by_size(a, b);
}

/* After the times come the launches that do not fit, those that failed, and those not tried. */
static double standing_of(const row *one) {
    const gm_analysis *analysis = one->analyzed.analysis;
    if (!analysis)
        return one->error ? -2 : -3;
    return analysis->ran ? analysis->time.seconds : -1;
}

static int by_time(const void *left, const void *right) {
    double a = standing_of(left), b = standing_of(right);
    return a != b ? (a < b) - (a > b) : by_number(left, right);
}

static void analyze_rows(gm_task *task, table *all) {
    gm_map launches_of_kernel = {0};
    size_t in_doubt = 0;
    qsort(all->rows.items, all->rows.count, sizeof(row), by_size);
    GM_EACH (row, one, all->rows) {
        const char *name = one->launch->first->kernel ? one->launch->first->kernel : "";
        if (gm_host_is_known(gm_doubt_of_launch(&all->context, one->launch->first)))
            one->rank = ++*gm_map_at(task, &launches_of_kernel, gm_hash_bytes(name, strlen(name)));
        in_doubt += !one->rank;
    }
    qsort(all->rows.items, all->rows.count, sizeof(row), by_rank);
    size_t count = GM_MIN(all->rows.count, GM_MIN(in_doubt, MOST_IN_DOUBT) + MOST_ANALYSED);
    for (size_t i = 0; i < count; i++) {
        all->rows.items[i].arena = gm_scratch(task).arena;
        all->rows.items[i].error = GM_NEW(task, gm_error, 1);
    }
    gm_run_jobs(task, run_row, all, count, &(gm_sweep_options){0});
    GM_EACH (const row, one, all->rows)
        if (one->error && one->error->status == GM_NO_MEMORY)
            gm_fail_no_memory(task);
    qsort(all->rows.items, all->rows.count, sizeof(row), by_time);
}

/* A heading ends in a colon, and the items below it get semicolons. */
static const char *on_one_line(gm_task *task, const char *lines) {
    gm_text text = {task};
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        if (text.length)
            gm_print(&text, text.bytes[text.length - 1] == ':' ? " " : "; ");
        gm_write(&text, lines, length);
        lines += length + strspn(lines + length, "\n ");
    }
    return gm_text_string(&text);
}

static const char *reason_of(const gm_kernel_context *context, const row *one) {
    const gm_error *error = one->error;
    if (!error)
        return gm_format(context->task, "only %d launches are analysed at once", MOST_ANALYSED);
    if (one->open)
        return gm_format(context->task, "it needs %s",
                         gm_doubt_phrase(context, (gm_host_doubt){.open = one->open}));
    const char *message = on_one_line(context->task, error->message);
    return error->line && error->line != one->launch->first->place.line
               ? gm_format(context->task, "%s:%u: %s", gm_file_name(error->file), error->line,
                           message)
               : message;
}

static void put_row(gm_node root, const table *all, const row *one) {
    gm_node node = gm_add_object(root, "launches");
    gm_put_count(node, "number", one->launch->number);
    gm_put_flag(node, "tried", one->error != NULL);
    if (one->analyzed.analysis) {
        gm_put_list(node, "failures");
        gm_put_summary(node, &one->analyzed);
        gm_put_assumptions(node, &one->analyzed);
        if (all->is_strict)
            gm_fail_if_incomplete(node, &one->analyzed);
        gm_put_text(node, "reason", gm_get_text(node.json, "occupancy.obstacle"));
    } else {
        gm_put_found_launch(node, one->launch);
        gm_put_number(node, "time.us", NAN);
        gm_put_text(node, "reason", reason_of(&all->context, one));
    }
    gm_put_open_scalars(node, all->context.host, one->open);
    const char *failure = gm_get_text(node.json, "failures[0]");
    if (!one->analyzed.analysis && all->is_strict)
        failure = gm_get_text(node.json, "reason");
    if (failure && one != all->rows.items)
        gm_put_failure(root, gm_format(root.task, "launch %u: %s", one->launch->number, failure));
}

_Noreturn static void refuse_all(const table *all, const gm_wants *wants) {
    const gm_kernel_context *context = &all->context;
    if (!wants->open)
        gm_fail_with(context->task, all->rows.items[0].error);
    gm_ask_for_wants(context, (gm_place){.source = context->kernel->source},
                     gm_format(context->task, "%zu launches", all->rows.count), wants);
}

gm_analyzed_launch gm_put_launches(gm_node root, const gm_kernel_context *context,
                                   gm_source_launches launches, const gm_device *device,
                                   gm_analysis_settings settings, bool is_strict) {
    gm_task *task = root.task;
    table *all = GM_NEW(task, table, 1);
    *all = (table){
        .context = *context, .device = device, .settings = settings, .is_strict = is_strict};
    all->rows.items = GM_NEW(task, row, launches.count);
    all->rows.count = launches.count;
    for (size_t i = 0; i < launches.count; i++)
        all->rows.items[i] = (row){.table = all, .launch = &launches.items[i]};
    analyze_rows(task, all);
    gm_wants wants = {0};
    GM_EACH (const row, one, all->rows)
        wants.open |= one->open;
    if (!all->rows.items[0].analyzed.analysis)
        refuse_all(all, &wants);
    GM_EACH (const row, one, all->rows)
        put_row(root, all, one);
    gm_put_open_scalars(root, context->host, wants.open);
    gm_put_text(root, "open_command", wants.open ? gm_command_to_fill_in(context, &wants) : NULL);
    return all->rows.items[0].analyzed;
}
