/* The whole source for a web page, with each access and branch under its line. */
#include "src/view/html.h"
#include "src/view/sections.h"

#include <math.h>
#include <string.h>

static const char *const cost_keys[] = {"sectors", "wavefronts"};

typedef struct lister {
    gm_page *page;
    const json_t *sites, *lines;
    bool *shown;
    double largest[GM_COUNT(cost_keys)];
    const char *file;
} lister;

static void write_cost(const lister *list, const json_t *site, const char *label, size_t which) {
    gm_task *task = list->page->task;
    const char *key = cost_keys[which];
    double total = gm_get_number(site, key);
    double cost = gm_get_number(site, gm_format(task, "%s_per_request", key));
    double ideal = gm_get_number(site, gm_format(task, "ideal_%s_per_request", key));
    if (isnan(cost))
        return;
    gm_html_cost(list->page, label,
                 gm_format(task, "%s: %s %s per request (ideal %s), %s in all",
                           gm_site_verdict(list->page, site, key), gm_show_number(task, cost),
                           gm_cost_unit(task, site, key, cost), gm_show_number(task, ideal),
                           gm_show_count(task, total)),
                 total / list->largest[which]);
}

static void write_wait(gm_page *page, const json_t *site, const char *label) {
    gm_text text = {page->task};
    gm_print(&text, "%s by warps", gm_plural_at(page->task, site, "requests", "wait"));
    if (gm_get_text(site, "waits_for"))
        gm_print(&text, "; %s of all stalls are here, %s",
                 gm_percent_at(page->task, site, "wait_percent"), gm_wait_cause(site));
    gm_html_cost(page, label, text.bytes, NAN);
}

static void write_site(const lister *list, size_t position) {
    gm_page *page = list->page;
    const json_t *site = json_array_get(list->sites, position);
    const char *label = gm_site_label(page->task, site);
    const char *callers = gm_callers_phrase(page->task, site);
    label = callers ? gm_format(page->task, "%s, %s", label, callers) : label;
    list->shown[position] = true;
    for (size_t which = 0; which < GM_COUNT(cost_keys); which++)
        write_cost(list, site, label, which);
    if (gm_get(site, "copies") && !gm_get(site, "sectors"))
        gm_html_cost(
            page, label,
            gm_format(page->task, "%s in all", gm_count_at(page->task, site, "copies", "")), NAN);
    if (gm_get(site, "wait_percent"))
        write_wait(page, site, label);
    if (gm_get_number(site, "divergent") > 0)
        gm_html_cost(page, label,
                     gm_format(page->task, "%s: splits the warp %s of %s times",
                               gm_site_verdict(page, site, NULL),
                               gm_show_count(page->task, gm_get_number(site, "divergent")),
                               gm_show_count(page->task, gm_get_number(site, "requests"))),
                     NAN);
}

static bool same_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static void name_file(lister *list, const char *file) {
    if (!same_text(file, list->file))
        gm_page_styled(list->page, GM_FAINT, "%s", file ? file : "");
    list->file = file;
}

typedef GM_LIST(size_t) positions;

/* For each line of an excerpt, the positions of the entries that are about it. */
static positions *index_by_line(gm_task *task, const json_t *excerpt, const json_t *entries) {
    size_t count = gm_get_count(excerpt, "lines");
    positions *index = GM_NEW(task, positions, count);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        double offset = gm_get_number(entry, "line") - gm_get_number(excerpt, "first_line");
        if (offset >= 0 && offset < (double)count &&
            same_text(gm_get_text(entry, "file"), gm_get_text(excerpt, "file")))
            GM_PUSH(task, index[(size_t)offset], i);
    }
    return index;
}

static void write_excerpt(lister *list, const json_t *excerpt) {
    const json_t *texts = gm_get(excerpt, "lines");
    const positions *sites = index_by_line(list->page->task, excerpt, list->sites);
    const positions *costs = index_by_line(list->page->task, excerpt, list->lines);
    name_file(list, gm_get_text(excerpt, "file"));
    gm_page_gap(list->page);
    for (size_t i = 0; i < json_array_size(texts); i++) {
        const json_t *cost = costs[i].count ? json_array_get(list->lines, *costs[i].items) : NULL;
        gm_html_source(list->page, gm_get_number(excerpt, "first_line") + (double)i,
                       json_string_value(json_array_get(texts, i)),
                       gm_get_number(cost, "time_percent"));
        GM_EACH (const size_t, position, sites[i])
            write_site(list, *position);
    }
}

/* Those whose file could not be quoted, or lie beyond what was. */
static void write_other_sites(lister *list) {
    gm_page_gap(list->page);
    for (size_t i = 0; i < json_array_size(list->sites); i++) {
        const json_t *site = json_array_get(list->sites, i);
        const char *source = gm_get_text(site, "source");
        if (list->shown[i] || gm_get_number(site, "divergent") == 0)
            continue;
        name_file(list, gm_get_text(site, "file"));
        gm_html_source(list->page, gm_get_number(site, "line"), source ? source : "", NAN);
        write_site(list, i);
    }
}

void gm_write_listing(gm_page *page, const json_t *result) {
    const json_t *sites = gm_get(result, "sites"), *excerpts = gm_get(result, "listing");
    lister list = {.page = page,
                   .sites = sites,
                   .lines = gm_get(result, "lines"),
                   .shown = GM_NEW(page->task, bool, json_array_size(sites))};
    GM_EACH_ITEM (site, sites)
        for (size_t which = 0; which < GM_COUNT(cost_keys); which++)
            list.largest[which] = fmax(list.largest[which], gm_get_number(site, cost_keys[which]));
    gm_page_heading(page, "Source");
    GM_EACH_ITEM (excerpt, excerpts)
        write_excerpt(&list, excerpt);
    write_other_sites(&list);
    gm_page_styled(page, GM_FAINT,
                   "A percentage is the line's share of the time. A blue bar compares "
                   "an access with the costliest of its kind. "
                   "Branches that never split a warp are not marked.");
}
