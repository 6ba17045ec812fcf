/* The sums over a capture's kernels and copies, and how near the predictions are. */
#include "src/commands/pipeline/ranking.h"

#include <math.h>
#include <stdlib.h>

typedef struct tally {
    double runs, files, seconds;
} tally;

static void add_file(tally *sum, const gm_ranked_file *file) {
    sum->runs += file->runs;
    sum->files++;
    sum->seconds += fmax(file->total, 0);
}

static void put_tally(gm_node node, tally sum, bool has_time, const gm_ranking *ranking) {
    gm_put_count(node, "runs", sum.runs);
    gm_put_count(node, "files", sum.files);
    gm_put_number(node, "us", has_time ? sum.seconds * 1e6 : NAN);
    gm_put_number(node, "percent", has_time ? 100 * sum.seconds / ranking->total : NAN);
}

/* Every file is in one part by where its time comes from, and in one by what the model says. */
static void put_parts(gm_node node, const gm_ranking *ranking) {
    tally all = {0}, measured = {0}, modelled = {0}, untimed = {0};
    tally predicted = {0}, no_ptx = {0}, unanswered = {0}, guessed = {0};
    GM_EACH (const gm_ranked_file, file, ranking->files) {
        gm_kernel_status status = file->kernel->status;
        bool is_measured = file->kernel->validity == GM_MEASURED_HERE;
        add_file(&all, file);
        if (status == GM_KERNEL_FLOOR && gm_is_data_missing(node.task, file->kernel->kernel->file))
            add_file(&guessed, file);
        add_file(isnan(file->total) ? &untimed : is_measured ? &measured : &modelled, file);
        add_file(status == GM_KERNEL_PREDICTED ? &predicted
                 : status == GM_KERNEL_NO_PTX  ? &no_ptx
                                               : &unanswered,
                 file);
    }
    gm_put_count(node, "runs", all.runs);
    gm_put_count(node, "files", all.files);
    gm_put_number(node, "us",
                  untimed.files && untimed.files == all.files ? NAN : all.seconds * 1e6);
    gm_put_flag(node, "lower_bound", untimed.files > 0);
    put_tally(gm_put_object(node, "from.measurement"), measured, true, ranking);
    put_tally(gm_put_object(node, "from.prediction"), modelled, true, ranking);
    put_tally(gm_put_object(node, "from.nowhere"), untimed, false, ranking);
    put_tally(gm_put_object(node, "predicted"), predicted, true, ranking);
    put_tally(gm_put_object(node, "data_missing"), guessed, guessed.seconds > 0 || !guessed.files,
              ranking);
    put_tally(gm_put_object(node, "no_ptx"), no_ptx, no_ptx.seconds > 0, ranking);
    put_tally(gm_put_object(node, "unanswered"), unanswered, unanswered.seconds > 0, ranking);
}

typedef struct miss {
    double percent, runs;
} miss;

static int by_percent(const void *left, const void *right) {
    double a = ((const miss *)left)->percent, b = ((const miss *)right)->percent;
    return (a > b) - (a < b);
}

/* Over the launches that have both times. */
static void put_errors(gm_node node, const gm_pipeline_plan *plan) {
    GM_LIST(miss) misses = {0};
    double runs = 0, measured = 0, predicted = 0, median = NAN;
    GM_EACH (const gm_planned_step, step, plan->steps) {
        if (!step->kernel || step->kernel->status != GM_KERNEL_PREDICTED || !(step->measured > 0))
            continue;
        GM_PUSH(node.task, misses,
                (miss){.percent = fabs(gm_percent_off(step->predicted, step->measured)),
                       .runs = step->runs});
        runs += step->runs;
        measured += step->runs * step->measured;
        predicted += step->runs * step->predicted;
    }
    if (misses.count)
        qsort(misses.items, misses.count, sizeof(miss), by_percent);
    double below = 0;
    for (size_t i = 0; i < misses.count && 2 * below < runs; i++) {
        below += misses.items[i].runs;
        median = misses.items[i].percent;
    }
    gm_put_number(node, "error_percent", gm_percent_off(predicted, measured));
    gm_put_number(node, "median_error_percent", median);
}

static const char *const transfers[] = {"to_device", "to_host", "on_device", "memset"};

/* Its position among those, or their count for any other step. */
static size_t transfer_of(const gm_planned_step *planned) {
    gm_step_kind kind = planned->step->kind;
    if (planned->form != GM_FORM_COPY)
        return GM_COUNT(transfers) - (planned->form == GM_FORM_MEMSET);
    return kind == GM_STEP_TO_DEVICE ? 0 : kind == GM_STEP_TO_HOST ? 1 : 2;
}

static void put_copies(gm_node root, const gm_pipeline_plan *plan) {
    struct {
        double runs, bytes, measured;
    } sums[GM_COUNT(transfers) + 1] = {0};
    GM_EACH (const gm_planned_step, planned, plan->steps) {
        size_t kind = transfer_of(planned);
        sums[kind].runs += planned->runs;
        sums[kind].bytes += planned->runs * planned->step->bytes;
        if (planned->runs > 0)
            sums[kind].measured += planned->measured > 0 ? planned->runs * planned->measured : NAN;
    }
    gm_node list = gm_put_list(root, "copies");
    for (size_t kind = 0; kind < GM_COUNT(transfers); kind++) {
        if (sums[kind].runs == 0)
            continue;
        gm_node node = gm_put_object(list, NULL);
        gm_put_text(node, "kind", transfers[kind]);
        gm_put_count(node, "runs", sums[kind].runs);
        gm_put_count(node, "bytes", sums[kind].bytes);
        gm_put_number(node, "measured_total_us", sums[kind].measured * 1e6);
    }
}

void gm_put_totals(gm_node root, const gm_pipeline_plan *plan, const gm_ranking *ranking) {
    gm_node node = gm_put_object(root, "kernel_time");
    put_parts(node, ranking);
    put_errors(gm_put_object(node, "predicted"), plan);
    put_copies(root, plan);
}
