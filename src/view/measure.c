#include "src/view/captured.h"
#include "src/view/floor.h"
#include "src/view/names.h"
#include "src/view/sections.h"

#include <math.h>
#include <string.h>

static void write_verdict(gm_page *page, const json_t *result) {
    gm_task *task = page->task;
    const char *pipeline = gm_get_text(result, "pipeline"), *device = gm_get_text(result, "device");
    const char *kernel = pipeline ? pipeline : gm_kernel_in_sentence(page, result);
    if (gm_get_count(result, "failures")) {
        gm_page_styled(page, GM_BAD, "%s cannot launch on %s.", kernel, device);
        gm_page_list(page, NULL, gm_get(result, "failures"));
        return;
    }
    gm_page_styled(page, GM_STRONG, "%s takes %s on %s.", kernel,
                   gm_time_at(page->task, result, "measured.time.us"),
                   gm_card_phrase(task, result));
    if (gm_is_lower_bound(result))
        gm_page_paragraph(page, "The model says %s on %s, which leaves out %s.",
                          gm_predicted_time(task, result), device,
                          gm_left_out_phrase(task, result));
    else if (gm_get(result, "time.us"))
        gm_page_paragraph(
            page, "The model says %s on %s (%s).", gm_time_at(page->task, result, "time.us"),
            device, gm_show_error(task, gm_get_number(result, "comparisons[0].error_percent")));
    gm_page_paragraph(page, "That is the median of %s from a %s L2; half took %s to %s.",
                      gm_plural_at(task, result, "measured.time.runs", "run"),
                      pipeline ? "cold" : gm_get_text(result, "cache"),
                      gm_time_at(page->task, result, "measured.time.first_quartile_us"),
                      gm_time_at(page->task, result, "measured.time.third_quartile_us"));
}

static void write_comparisons(gm_page *page, const json_t *result) {
    const json_t *rows = gm_get(result, "comparisons");
    if (!json_array_size(rows))
        return;
    gm_page_gap(page);
    gm_table table = gm_table_start(page, "lrrr", "|predicted|measured|error");
    GM_EACH_ITEM (row, rows) {
        double predicted = gm_get_number(row, "predicted"),
               measured = gm_get_number(row, "measured");
        if (isnan(predicted) && isnan(measured))
            continue;
        gm_table_cell(&table, "%s", gm_get_text(row, "metric"));
        gm_table_cell(&table, "%s%s", gm_get_flag(row, "lower_bound") ? "at least " : "",
                      gm_show_figure(page->task, predicted));
        gm_table_cell(&table, "%s", gm_show_figure(page->task, measured));
        gm_table_cell(&table, "%s", gm_show_error(page->task, gm_get_number(row, "error_percent")));
    }
    gm_table_end(&table);
}

static void write_source(gm_page *page, const char *source) {
    while (*source) {
        int length = (int)strcspn(source, "\n");
        gm_page_line(page, "%.*s", length, source);
        source += length + (source[length] == '\n');
    }
}

static void write_text(gm_page *page, const json_t *result) {
    if (gm_get_text(result, "source")) {
        write_source(page, gm_get_text(result, "source"));
        return;
    }
    write_verdict(page, result);
    if (gm_get(result, "pipeline")) {
        if (!gm_get_count(result, "failures"))
            gm_write_schedule(page, result, "The model's timeline");
        return;
    }
    write_comparisons(page, result);
    gm_page_gap(page);
    gm_write_captured(page, result);
    gm_write_origin(page, gm_get(result, "launch"));
    gm_write_card_notes(page, result);
}

const gm_view gm_measure_view = {write_text};
