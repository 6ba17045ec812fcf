/* The whole source for a web page, with each access and branch under its line. */
#include "src/report/analysis.h"
#include "src/report/html.h"

#include <math.h>
#include <string.h>

static const char *const cost_keys[] = {"sectors", "wavefronts"};

typedef struct lister {
    gm_page *page;
    const json_t *sites;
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
                           gm_cost_remark(list->page, site, key, cost, ideal),
                           gm_show_number(task, cost), gm_cost_unit(task, site, key, cost),
                           gm_show_number(task, ideal), gm_show_count(task, total)),
                 total / list->largest[which]);
}

static void write_site(const lister *list, size_t position) {
    gm_page *page = list->page;
    const json_t *site = json_array_get(list->sites, position);
    const char *label = gm_site_label(page->task, site);
    list->shown[position] = true;
    for (size_t which = 0; which < GM_COUNT(cost_keys); which++)
        write_cost(list, site, label, which);
    if (gm_get_number(site, "divergent") > 0)
        gm_html_cost(page, label,
                     gm_format(page->task, "%s: splits the warp %s of %s times",
                               gm_branch_remark(page, site),
                               gm_show_count(page->task, gm_get_number(site, "divergent")),
                               gm_show_count(page->task, gm_get_number(site, "requests"))),
                     NAN);
}

static bool same_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static void name_file(lister *list, const char *file) {
    if (!same_text(file, list->file))
        gm_page_paragraph(list->page, "%s",
                          gm_styled(list->page, GM_FAINT, "%s", file ? file : ""));
    list->file = file;
}

static void write_excerpt(lister *list, const json_t *excerpt) {
    const json_t *lines = gm_get(excerpt, "lines");
    gm_task *task = list->page->task;
    double first = gm_get_number(excerpt, "first_line"), count = (double)json_array_size(lines);
    GM_LIST(size_t) *sites_on = gm_alloc(task, json_array_size(lines), sizeof *sites_on);
    name_file(list, gm_get_text(excerpt, "file"));
    for (size_t i = 0; i < json_array_size(list->sites); i++) {
        const json_t *site = json_array_get(list->sites, i);
        double offset = gm_get_number(site, "line") - first;
        if (offset >= 0 && offset < count && same_text(gm_get_text(site, "file"), list->file))
            GM_PUSH(task, sites_on[(size_t)offset], i);
    }
    gm_page_gap(list->page);
    for (size_t i = 0; i < json_array_size(lines); i++) {
        gm_html_source(list->page, first + (double)i, json_string_value(json_array_get(lines, i)));
        GM_EACH (const size_t, position, sites_on[i])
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
        gm_html_source(list->page, gm_get_number(site, "line"), source ? source : "");
        write_site(list, i);
    }
}

void gm_write_listing(gm_page *page, const json_t *result) {
    const json_t *sites = gm_get(result, "sites"), *excerpts = gm_get(result, "listing");
    lister list = {page, sites, GM_NEW(page->task, bool, json_array_size(sites))};
    for (size_t i = 0; i < json_array_size(sites); i++)
        for (size_t which = 0; which < GM_COUNT(cost_keys); which++)
            list.largest[which] = fmax(list.largest[which],
                                       gm_get_number(json_array_get(sites, i), cost_keys[which]));
    gm_page_heading(page, "Source");
    for (size_t i = 0; i < json_array_size(excerpts); i++)
        write_excerpt(&list, json_array_get(excerpts, i));
    write_other_sites(&list);
    gm_page_paragraph(page, "%s",
                      gm_styled(page, GM_FAINT,
                                "A bar compares an access with the kernel's costliest of its kind. "
                                "Branches that never split a warp are not marked."));
}
