/* Two captures. Each kernel file is a standing, and the sum over all is judged too, since only that
 * shows what a fusion is worth. Times are the measured ones where both sides have them, and else
 * the predicted ones on both. */
#include "src/commands/diff/diff.h"

#include "src/input/pipeline/file.h"
#include "src/result/figures.h"

#include <math.h>

/* Fewer launches show no spread. The timer's steps are some 30 ns, and sums of a few of them. */
enum { LEAST_LAUNCHES = 5 };
static const double timer_noise_us = 0.1;

const char *gm_capture_in(gm_task *task, const char *path) {
    if (!gm_is_folder(path))
        return NULL;
    const char *file = gm_pipeline_path(task, path);
    gm_task scratch = gm_scratch(task);
    const gm_source *text = gm_read_source_if_text(&scratch, file);
    bool is_capture = text && gm_has_line_starting(text->text, "captured:");
    gm_release(scratch.arena);
    return is_capture ? file : NULL;
}

bool gm_is_capture_result(const json_t *result) {
    return gm_get(result, "kernel_time") != NULL;
}

static double measured_us(const gm_standing *one) {
    if (!gm_get_flag(one->json, "captured.applies"))
        return NAN;
    return gm_get_number(one->json, one->capture_file ? "measured_us" : "captured.median_us");
}

void gm_prefer_measured(gm_standing *before, gm_standing *after) {
    if (isnan(measured_us(before) + measured_us(after)))
        return;
    for (int side = 0; side < 2; side++) {
        gm_standing *one = side ? after : before;
        one->time_us = measured_us(one);
        one->is_measured = true;
        one->left_out = NULL;
    }
}

gm_certainty gm_certainty_of_change(const gm_standing *before, const gm_standing *after) {
    if (isnan(measured_us(before) + measured_us(after)))
        return GM_CERTAIN;
    bool grew = after->time_us > before->time_us;
    const gm_standing *shorter = grew ? before : after, *longer = grew ? after : before;
    const json_t *low = gm_get(shorter->json, "captured"), *high = gm_get(longer->json, "captured");
    if (longer->time_us - shorter->time_us <= timer_noise_us)
        return GM_WITHIN_NOISE;
    if (fmin(gm_get_number(low, "count"), gm_get_number(high, "count")) < LEAST_LAUNCHES)
        return GM_TOO_FEW_RUNS;
    /* One file's launches may differ by their place in the program, so that they always overlap. */
    bool are_apart = !(gm_get_number(high, "p10_us") <= gm_get_number(low, "p90_us")) ||
                     (gm_get_number(high, "p10_us") > gm_get_number(low, "median_us") &&
                      gm_get_number(high, "median_us") > gm_get_number(low, "p90_us"));
    return are_apart ? GM_CERTAIN : GM_WITHIN_NOISE;
}

static bool is_all_measured(const json_t *result) {
    return gm_get_number(result, "kernel_time.from.measurement.runs") ==
           gm_get_number(result, "kernel_time.runs");
}

/* A kernel that cannot be predicted counts with its measured time. NaN where one has neither. */
static double predicted_total(const json_t *result) {
    double total = 0;
    GM_EACH_ITEM (kernel, gm_get(result, "kernels")) {
        GM_EACH_ITEM (file, gm_get(kernel, "files")) {
            const char *key =
                gm_text_is(file, "status", "predicted") ? "predicted_us" : "measured_us";
            total += gm_get_number(file, "runs") * gm_get_number(file, key);
        }
    }
    return total;
}

static const char *change_text(gm_task *task, const json_t *program) {
    double percent = gm_get_number(program, "change_percent");
    if (isnan(percent))
        return "The kernels' whole times cannot be compared, as some kernels have none";
    const char *old_gpu = "", *new_gpu = "";
    if (!gm_same_at(gm_get(program, "old"), gm_get(program, "new"), "device")) {
        old_gpu = gm_format(task, " on %s", gm_get_text(program, "old.device"));
        new_gpu = gm_format(task, " on %s", gm_get_text(program, "new.device"));
    }
    const char *runs = gm_count_at(task, program, "new.runs", "");
    if (!gm_same_at(gm_get(program, "old"), gm_get(program, "new"), "runs"))
        runs = gm_format(task, "%s, from %s", runs, gm_count_at(task, program, "old.runs", ""));
    return gm_format(task, "All kernels %s %s%s, from %s%s (%+.1f%%). Launches: %s",
                     gm_get_flag(program, "measured") ? "took" : "are predicted to take",
                     gm_time_at(task, program, "new.us"), new_gpu,
                     gm_time_at(task, program, "old.us"), old_gpu, percent, runs);
}

bool gm_put_program_change(gm_node root, const json_t *const results[2], double tolerance) {
    gm_node program = gm_put_object(root, "program");
    bool is_measured = is_all_measured(results[0]) && is_all_measured(results[1]);
    double totals[2];
    for (int side = 0; side < 2; side++) {
        gm_node node = gm_put_object(program, side ? "new" : "old");
        totals[side] = is_measured ? gm_get_number(results[side], "kernel_time.us")
                                   : predicted_total(results[side]);
        const char *device = gm_get_text(results[side], "device");
        gm_put_text(node, "device", device ? device : "an unknown GPU");
        gm_put_number(node, "us", totals[side]);
        gm_put_count(node, "runs", gm_get_number(results[side], "kernel_time.runs"));
    }
    double percent = 100 * (totals[1] / totals[0] - 1);
    bool is_worse = percent > tolerance && gm_same_at(results[0], results[1], "device") &&
                    totals[1] - totals[0] > timer_noise_us;
    gm_put_flag(program, "measured", is_measured);
    gm_put_number(program, "change_percent", percent);
    gm_put_flag(program, "regressed", is_worse);
    gm_put_text(program, "text", change_text(root.task, program.json));
    if (is_worse)
        gm_put_failure(root, gm_get_text(program.json, "text"));
    return is_worse;
}
