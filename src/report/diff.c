#include "src/report/inspect_parts.h"

#include <string.h>

static size_t count_regressed(const json_t *kernels) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(kernels); i++)
        count += gm_get_flag(json_array_get(kernels, i), "regressed");
    return count;
}

static void write_verdict(gm_page *page, const json_t *result) {
    gm_task *task = page->task;
    double worse = (double)count_regressed(gm_get(result, "kernels"));
    double compared = gm_get_number(result, "compared");
    const char *subject = gm_get_text(result, "subject");
    const char *verdict = gm_styled(page, GM_GOOD, "No %s got worse.", subject);
    if (worse != 0)
        verdict = gm_styled(page, GM_BAD, "%s got worse.", gm_show_plural(task, worse, subject));
    else if (gm_get_count(result, "problems"))
        verdict = gm_styled(page, GM_BAD, "The comparison is incomplete.");
    else if (compared == 0)
        verdict = gm_styled(page, GM_WARN, "The two have no kernel in common.");
    const char *devices = gm_series_phrase(task, gm_get(result, "judged_on"));
    gm_page_paragraph(page, "%s Compared %s%s%s.", verdict, gm_show_plural(task, compared, subject),
                      *devices ? " on " : "", devices);
    gm_page_list(page, NULL, gm_get(result, "problems"));
}

static void write_changes(gm_page *page, const json_t *kernels, const char *effect,
                          const char *heading) {
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        const json_t *kernel = json_array_get(kernels, i), *changes = gm_get(kernel, "changes");
        for (size_t k = 0; k < json_array_size(changes); k++) {
            const json_t *change = json_array_get(changes, k);
            if (strcmp(gm_get_text(change, "effect"), effect) != 0)
                continue;
            if (heading)
                gm_page_heading(page, "%s", heading);
            heading = NULL;
            gm_page_item(page, "- ", "%s %s.", gm_kernel_label(page, kernel),
                         gm_get_text(change, "text"));
        }
    }
}

static void write_unpaired(gm_page *page, const json_t *kernels, const char *heading) {
    if (json_array_size(kernels))
        gm_page_heading(page, "%s", heading);
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        const json_t *kernel = json_array_get(kernels, i);
        const char *remark = "";
        if (gm_get_text(kernel, "problem"))
            remark = gm_styled(page, GM_WARN, ", which cannot launch");
        else if (gm_get_number(kernel, "resources.spill_bytes") > 0)
            remark = gm_styled(page, GM_WARN, ", which spills");
        gm_page_item(page, "- ", "%s%s", gm_kernel_label(page, kernel), remark);
    }
}

static void write_text(gm_page *page, const json_t *result) {
    const json_t *kernels = gm_get(result, "kernels");
    write_verdict(page, result);
    write_changes(page, kernels, "worse", "Worse");
    write_changes(page, kernels, "notable", "Worth a look");
    write_changes(page, kernels, "better", "Better");
    write_unpaired(page, gm_get(result, "added"), "Added");
    write_unpaired(page, gm_get(result, "removed"), "Removed");
    gm_page_list(page, "Assumptions", gm_get(result, "assumptions"));
}

const gm_view gm_diff_view = {write_text};
