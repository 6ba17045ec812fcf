#include "src/view/sections.h"

static void write_verdict(gm_page *page, const json_t *result) {
    gm_task *task = page->task;
    const char *path = gm_get_text(result, "path"), *card = gm_card_phrase(task, result);
    const char *figures = gm_show_plural(task, (double)gm_get_count(result, "figures"), "figure");
    if (gm_get_count(result, "failures"))
        gm_page_paragraph(page, "%s no device file was made of %s.",
                          gm_styled(page, GM_BAD, "Failed:"), card);
    else if (path)
        gm_page_paragraph(page, "%s %s of %s, on top of %s. Pass it to --device.",
                          gm_styled(page, GM_STRONG, "Wrote %s:", path), figures, card,
                          gm_get_text(result, "extends"));
    else
        gm_page_paragraph(page, "%s of %s. -o FILE writes them as a device file.",
                          gm_styled(page, GM_STRONG, "Measured %s", figures), card);
    gm_page_list(page, NULL, gm_get(result, "failures"));
}

/* It is too wide for the table. */
static bool is_list(const json_t *figure) {
    return json_is_array(gm_get(figure, "value"));
}

static void write_figures(gm_page *page, const json_t *result) {
    gm_page_gap(page);
    gm_table table = gm_table_start(
        page, "lrrl", gm_format(page->task, "figure|now|in %s|", gm_get_text(result, "extends")));
    GM_EACH_ITEM (figure, gm_get(result, "figures")) {
        if (is_list(figure))
            continue;
        const char *before = gm_get_text(figure, "before.text");
        gm_table_cell(&table, "%s", gm_get_text(figure, "field"));
        gm_table_cell(&table, "%s", gm_get_text(figure, "text"));
        gm_table_cell(&table, "%s", before ? before : "-");
        gm_table_cell(&table, "%s",
                      before ? gm_styled(page, GM_FAINT, "%s", gm_get_text(figure, "before.basis"))
                             : "");
    }
    gm_table_end(&table);
    GM_EACH_ITEM (figure, gm_get(result, "figures"))
        if (is_list(figure))
            gm_page_paragraph(page, "%s: %s", gm_get_text(figure, "field"),
                              gm_get_text(figure, "text"));
}

static void write_curve(gm_page *page, const json_t *curve) {
    const json_t *columns = gm_get(curve, "columns"), *rows = gm_get(curve, "rows");
    gm_text layout = {page->task}, headings = {page->task};
    for (size_t i = 0; i < json_array_size(columns); i++) {
        gm_print(&layout, "r");
        gm_print(&headings, "%s%s", i ? "|" : "", json_string_value(json_array_get(columns, i)));
    }
    gm_page_heading(page, "%s", gm_get_text(curve, "name"));
    gm_table table = gm_table_start(page, gm_text_string(&layout), gm_text_string(&headings));
    for (size_t row = 0; row < json_array_size(rows); row++)
        for (size_t i = 0; i < json_array_size(columns); i++)
            gm_table_cell(
                &table, "%s",
                gm_show_figure(page->task,
                               gm_get_number(rows, gm_format(page->task, "[%zu][%zu]", row, i))));
    gm_table_end(&table);
}

static void write_text(gm_page *page, const json_t *result) {
    write_verdict(page, result);
    write_figures(page, result);
    gm_page_list(page, "Not measured, and so inherited", gm_get(result, "skipped"));
    gm_write_card_notes(page, result);
    GM_EACH_ITEM (curve, gm_get(result, "curves"))
        write_curve(page, curve);
}

const gm_view gm_calibrate_view = {write_text};
