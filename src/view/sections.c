#include "src/view/sections.h"

const gm_occupancy_curve gm_occupancy_curves[3] = {
    {"block", "threads", "threads per block", "needs.threads"},
    {"regs", "registers", "registers per thread", "needs.registers"},
    {"smem", "shared bytes", "shared memory per block", "needs.shared_memory"}};

const char *gm_occupancy_phrase(gm_task *task, const json_t *occupancy) {
    if (gm_get_text(occupancy, "obstacle"))
        return gm_format(task, "cannot launch: %s", gm_get_text(occupancy, "obstacle"));
    double percent = gm_get_number(occupancy, "percent");
    gm_text text = {task};
    gm_print(&text, "%s: %s and %.0f of %.0f warps per SM", gm_show_percent(task, percent),
             gm_plural_at(task, occupancy, "blocks_per_sm", "block"),
             gm_get_number(occupancy, "warps_per_sm"),
             gm_get_number(occupancy, "limits.warps.per_sm"));
    if (percent < 100)
        gm_print(&text, ", limited by %s", gm_get_text(occupancy, "limited_by"));
    return text.bytes;
}

const char *gm_next_step_phrase(gm_task *task, const json_t *occupancy) {
    static const char *const resources[][3] = {{"registers", "register", " per thread"},
                                               {"shared_memory", "byte", " of shared memory"},
                                               {"barriers", "barrier", ""},
                                               {"tensor_memory", "column", " of tensor memory"}};
    const json_t *next = gm_get(occupancy, "next");
    const char *changes[GM_COUNT(resources)];
    size_t count = 0;
    for (size_t i = 0; i < GM_COUNT(resources); i++) {
        const json_t *change = gm_get(next, resources[i][0]);
        if (change)
            changes[count++] =
                gm_format(task, "%s%s (to %s)", gm_plural_at(task, change, "shed", resources[i][1]),
                          resources[i][2], gm_show_count(task, gm_get_number(change, "most")));
    }
    if (!count)
        return NULL;
    return gm_format(
        task, "Shed %s for %s per SM, %s.", gm_show_series(task, changes, count, "and"),
        gm_plural_at(task, next, "blocks_per_sm", "block"), gm_percent_at(task, next, "percent"));
}

/* "2 in each of 2 GPCs of 18 SMs": GPCs of one size come together, and fare alike. */
static const char *left_over_phrase(gm_task *task, const json_t *gpcs) {
    const char **parts = GM_NEW(task, const char *, json_array_size(gpcs));
    size_t count = 0;
    for (size_t i = 0, run; i < json_array_size(gpcs); i += run) {
        const json_t *gpc = json_array_get(gpcs, i);
        for (run = 1; json_equal(gpc, json_array_get(gpcs, i + run));)
            run++;
        if (gm_get_number(gpc, "sms_left_over") > 0)
            parts[count++] =
                gm_format(task, "%.0f of %.0f in %s", gm_get_number(gpc, "sms_left_over"),
                          gm_get_number(gpc, "sms"), gm_show_plural(task, (double)run, "GPC"));
    }
    return count ? gm_format(task, ": %s", gm_show_series(task, parts, count, "and")) : "";
}

const char *gm_clusters_phrase(gm_task *task, const json_t *occupancy) {
    const json_t *cluster = gm_get(occupancy, "cluster");
    if (!(gm_get_number(cluster, "active") > 0))
        return NULL;
    double left = gm_get_number(cluster, "sms_left_over");
    return gm_format(task, "%s of %s at once, with %s left over%s",
                     gm_count_at(task, cluster, "active", ""),
                     gm_plural_at(task, cluster, "blocks", "block"),
                     left ? gm_show_plural(task, left, "SM") : "no SM",
                     left_over_phrase(task, gm_get(cluster, "gpcs")));
}

const char *gm_waves_phrase(gm_task *task, const json_t *occupancy) {
    const json_t *grid = gm_get(occupancy, "grid");
    if (!json_is_object(grid))
        return NULL;
    double tail = gm_get_number(grid, "tail_blocks"), idle = gm_get_number(grid, "idle_sms");
    double full = gm_get_number(grid, "full_waves");
    const char *wave = gm_plural_at(task, grid, "blocks_per_wave", "block");
    const char *share = gm_percent_at(task, grid, "tail_percent");
    if (!full)
        return gm_format(
            task, "%s, which is %s of one wave of %s%s", gm_show_plural(task, tail, "block"), share,
            wave, idle ? gm_format(task, ", with %s idle", gm_show_plural(task, idle, "SM")) : "");
    return gm_format(
        task, "%s of %s, and %s", gm_show_plural(task, full, "full wave"), wave,
        tail ? gm_format(task, "a tail of %s (%s of a wave)", gm_show_count(task, tail), share)
             : "no tail");
}

void gm_write_sample(gm_page *page, const json_t *result, const char *mean, const char *noun) {
    const json_t *sample = gm_get(result, "sample");
    if (gm_get_number(sample, "warps") > 1)
        gm_page_paragraph(
            page, "This is warp %.0f of block (%.0f, %.0f, %.0f), the worst of %s. The mean is %s.",
            gm_get_number(sample, "worst_warp"), gm_get_number(sample, "worst_block[0]"),
            gm_get_number(sample, "worst_block[1]"), gm_get_number(sample, "worst_block[2]"),
            gm_show_count(page->task, gm_get_number(sample, "warps")),
            gm_plural_at(page->task, sample, mean, noun));
}

const char *gm_series_phrase(gm_task *task, const json_t *texts) {
    const char **items = GM_NEW(task, const char *, json_array_size(texts));
    for (size_t i = 0; i < json_array_size(texts); i++)
        items[i] = json_string_value(json_array_get(texts, i));
    return gm_show_series(task, items, json_array_size(texts), "and");
}

const char *gm_ranges_phrase(gm_task *task, const json_t *numbers) {
    gm_text text = {task};
    for (size_t i = 0, run; i < json_array_size(numbers); i += run) {
        double first = json_number_value(json_array_get(numbers, i));
        for (run = 1; gm_get_number(json_array_get(numbers, i + run), NULL) == first + (double)run;)
            run++;
        gm_print(&text, "%s%.0f", i ? "," : "", first);
        if (run > 1)
            gm_print(&text, "-%.0f", first + (double)run - 1);
    }
    return gm_text_string(&text);
}
