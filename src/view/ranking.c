/* The tables of a capture. A kernel with several files has a row for their sum, above the longest
 * few of them. */
#include "src/view/captured.h"
#include "src/view/sections.h"

#include <string.h>

enum {
    MOST_FILES = 3,
    MOST_FILES_IN_HTML = 10,
    MOST_REASONS = 8,
    LONGEST_REASON = 240,
    SHARE_COLUMNS = 52, /* that each table has besides the names */
    COUNTER_COLUMNS = 53,
    LEAST_NAME_COLUMNS = 16,
    NAME_COLUMNS_IN_HTML = 72
};

typedef struct row {
    const json_t *json;
    bool is_sum, is_part;
} row;

typedef GM_LIST(row) rows;

const char *gm_stem_of(gm_task *task, const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const char *dot = strrchr(name, '.');
    return dot ? gm_substring(task, name, (size_t)(dot - name)) : name;
}

/* A file's name ends in what tells it from its like, so it is cut in the middle. */
static const char *name_of(gm_page *page, const row *one, size_t other_columns) {
    size_t room = page->html
                      ? NAME_COLUMNS_IN_HTML
                      : GM_MAX(page->width, other_columns + LEAST_NAME_COLUMNS) - other_columns;
    const char *stem = one->is_sum ? gm_get_text(one->json, "short_name")
                                   : gm_stem_of(page->task, gm_get_text(one->json, "file"));
    size_t length = strlen(stem), tail = room / 2;
    if (length <= room || gm_columns(stem, length) != length)
        return gm_shorten(page, stem, room);
    return gm_format(page->task, "%s%s", gm_shorten(page, stem, room - tail), stem + length - tail);
}

static rows choose_rows(gm_page *page, const json_t *kernels, size_t count) {
    rows all = {0};
    for (size_t i = 0; i < count; i++) {
        const json_t *kernel = json_array_get(kernels, i), *files = gm_get(kernel, "files");
        size_t file_count = json_array_size(files);
        if (file_count > 1)
            GM_PUSH(page->task, all, (row){.json = kernel, .is_sum = true});
        for (size_t k = 0; k < GM_MIN(file_count, page->html ? MOST_FILES_IN_HTML : MOST_FILES);
             k++)
            GM_PUSH(page->task, all,
                    (row){.json = json_array_get(files, k), .is_part = file_count > 1});
    }
    return all;
}

static const char *time_or_dash(gm_task *task, const json_t *json, const char *path) {
    return isnan(gm_get_number(json, path)) ? "-" : gm_time_at(task, json, path);
}

static const char *percent_or(gm_task *task, const json_t *json, const char *path,
                              const char *none) {
    double percent = gm_get_number(json, path);
    return isnan(percent) ? none : gm_format(task, "%.0f%%", percent);
}

static const char *remark_on(gm_page *page, const row *one) {
    static const char *const words[][2] = {{"no_ptx", "(no PTX)"},
                                           {"floor", "(only a floor)"},
                                           {"cannot_launch", "(cannot launch)"},
                                           {"failed", "(not analysed)"}};
    if (one->is_sum)
        return gm_styled(page, GM_FAINT, "(%zu files)", gm_get_count(one->json, "files"));
    if (gm_get_flag(one->json, "lower_bound") && gm_get_flag(one->json, "captured.data_missing"))
        return gm_styled(page, GM_WARN, "(data missing)");
    for (size_t i = 0; i < GM_COUNT(words); i++)
        if (gm_text_is(one->json, "status", words[i][0]))
            return gm_styled(page, i ? GM_WARN : GM_FAINT, "%s", words[i][1]);
    return gm_get_text(one->json, "time.limited_by");
}

static void write_row(gm_table *table, const row *one) {
    gm_task *task = table->page->task;
    double percent = gm_get_number(one->json, "percent");
    gm_table_cell(table, "%s", isnan(percent) ? "-" : gm_format(task, "%.1f%%", percent));
    gm_table_cell(table, "%s%s", one->is_part ? "- " : "",
                  name_of(table->page, one, SHARE_COLUMNS + (one->is_part ? 2 : 0)));
    gm_table_cell(table, "%s", gm_count_at(task, one->json, "runs", ""));
    gm_table_cell(table, "%s",
                  gm_get_flag(one->json, "captured.edited")
                      ? "edited"
                      : time_or_dash(task, one->json, "measured_us"));
    gm_table_cell(table, "%s%s", gm_get_flag(one->json, "lower_bound") ? ">" : "",
                  time_or_dash(task, one->json, "predicted_us"));
    gm_table_cell(table, "%s", remark_on(table->page, one));
}

static void write_shares(gm_page *page, const json_t *kernels, size_t count, rows all) {
    gm_page_heading(page, "Kernels, with the time of one launch");
    gm_table table =
        gm_table_start(page, "rlrrrc", "share|kernel|runs|measured|predicted|limited by");
    GM_EACH (const row, one, all)
        write_row(&table, one);
    gm_table_end(&table);
    double rest = 0;
    for (size_t i = count; i < json_array_size(kernels); i++)
        rest += gm_get_number(json_array_get(kernels, i), "percent");
    if (count < json_array_size(kernels))
        gm_page_paragraph(
            page, "and %zu more%s; --top N lists them.", json_array_size(kernels) - count,
            isnan(rest) ? "" : gm_format(page->task, ", with %.1f%% of the time", rest));
}

static const char *ratio_of(gm_task *task, double cost, double ideal) {
    return ideal > 0 ? gm_format(task, "%.1fx", cost / ideal) : "";
}

static void write_counters_of(gm_table *table, const row *one) {
    static const char *const percents[] = {"occupancy.percent", "in_l2_percent", "busy.dram",
                                           "busy.l2", "busy.issue"};
    gm_task *task = table->page->task;
    const json_t *global = gm_get(one->json, "global");
    bool is_floor = gm_get_flag(one->json, "lower_bound");
    gm_table_cell(table, "%s", name_of(table->page, one, COUNTER_COLUMNS));
    gm_table_cell(table, "%s", gm_count_at(task, one->json, "resources.registers", ""));
    for (size_t i = 0; i < GM_COUNT(percents); i++)
        gm_table_cell(table, "%s",
                      i && is_floor ? "" : percent_or(task, one->json, percents[i], ""));
    gm_table_cell(
        table, "%s",
        ratio_of(task,
                 gm_get_number(global, "load.sectors") + gm_get_number(global, "store.sectors"),
                 gm_get_number(global, "load.ideal_sectors") +
                     gm_get_number(global, "store.ideal_sectors")));
    gm_table_cell(table, "%s",
                  ratio_of(task, gm_get_number(one->json, "shared.wavefronts"),
                           gm_get_number(one->json, "shared.ideal_wavefronts")));
}

static void write_counters(gm_page *page, rows all) {
    const char *example = NULL;
    gm_page_heading(page, "Counters, from the model");
    gm_table table =
        gm_table_start(page, "lrrrrrrrr", "kernel|regs|occ.|in L2|DRAM|L2|issue|sectors|banks");
    GM_EACH (const row, one, all) {
        if (!example && gm_text_is(one->json, "status", "predicted"))
            example = gm_get_text(one->json, "file");
        if (gm_get(one->json, "resources"))
            write_counters_of(&table, one);
    }
    gm_table_end(&table);
    if (!example)
        return;
    gm_page_styled(
        page, GM_FAINT,
        "In L2 is the share of its input that it finds there. DRAM, L2 and issue are how "
        "busy those are. Sectors and banks are accesses over the ideal. For all of a "
        "kernel's figures, run 'gpumodel analyze' on its file, such as %s.",
        example);
}

typedef struct reason {
    const json_t *first;
    size_t files;
} reason;

/* A kernel with no PTX needs no excuse where it has its measured time. */
static bool needs_reason(const json_t *file) {
    return gm_get_text(file, "reason") &&
           !(gm_text_is(file, "status", "no_ptx") && gm_get_flag(file, "captured.applies"));
}

static void write_reason(gm_page *page, const reason *one) {
    gm_task *task = page->task;
    const json_t *captured = gm_get(one->first, "captured");
    bool is_elsewhere =
        !gm_get_flag(captured, "applies") && !isnan(gm_get_number(captured, "median_us"));
    gm_page_item(page, "- ", "%s%s%s: %s%s", gm_stem_of(task, gm_get_text(one->first, "file")),
                 is_elsewhere
                     ? gm_format(task, " (%s on the %s)", gm_time_at(task, captured, "median_us"),
                                 gm_get_text(captured, "gpu"))
                     : "",
                 one->files > 1 ? gm_format(task, " and %zu more", one->files - 1) : "",
                 gm_text_is(one->first, "status", "no_ptx") ? "no PTX, as " : "",
                 gm_shorten(page, gm_get_text(one->first, "reason"), LONGEST_REASON));
}

static void write_reasons(gm_page *page, const json_t *kernels) {
    reason reasons[MOST_REASONS];
    size_t count = 0, others = 0;
    GM_EACH_ITEM (kernel, kernels) {
        GM_EACH_ITEM (file, gm_get(kernel, "files")) {
            size_t at = 0;
            while (at < count && !gm_same_at(file, reasons[at].first, "reason"))
                at++;
            if (!needs_reason(file))
                continue;
            if (at == count && count < MOST_REASONS)
                reasons[count++] = (reason){.first = file};
            *(at < count ? &reasons[at].files : &others) += 1;
        }
    }
    if (count)
        gm_page_heading(page, "Not predicted");
    for (size_t i = 0; i < count; i++)
        write_reason(page, &reasons[i]);
    if (others)
        gm_page_item(page, "- ", "and %zu more, which --json lists", others);
}

static void write_copies(gm_page *page, const json_t *copies) {
    gm_task *task = page->task;
    if (!json_array_size(copies))
        return;
    gm_page_heading(page, "Copies, in all");
    gm_table table = gm_table_start(page, "lrrr", "kind|runs|bytes|measured");
    GM_EACH_ITEM (copy, copies) {
        gm_table_cell(&table, "%s", gm_get_text(copy, "kind"));
        gm_table_cell(&table, "%s", gm_count_at(task, copy, "runs", ""));
        gm_table_cell(&table, "%s", gm_si_at(task, copy, "bytes", "B"));
        gm_table_cell(&table, "%s", time_or_dash(task, copy, "measured_total_us"));
    }
    gm_table_end(&table);
}

void gm_write_ranking(gm_page *page, const json_t *result) {
    const json_t *kernels = gm_get(result, "kernels");
    size_t count = GM_MIN(json_array_size(kernels), (size_t)gm_get_number(result, "top"));
    if (count) {
        rows all = choose_rows(page, kernels, count);
        write_shares(page, kernels, count, all);
        write_counters(page, all);
        write_reasons(page, kernels);
    }
    write_copies(page, gm_get(result, "copies"));
}
