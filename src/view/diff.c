#include "src/view/floor.h"
#include "src/view/sections.h"

#include <string.h>

/* A file that could not be read has no kernel's name. */
static const char *label_of(gm_page *page, const json_t *kernel) {
    const char *file = gm_get_text(kernel, "file");
    double line = gm_get_number(kernel, "line");
    if (!gm_get_text(kernel, "name"))
        return file;
    if (file && gm_get_flag(kernel, "captured"))
        return file;
    if (!file && !(line > 0))
        return gm_kernel_label(page, kernel);
    const char *name = gm_short_name(page, kernel);
    if (!(line > 0))
        return gm_format(page->task, "%s (%s)", name, file);
    return gm_format(page->task, "%s (%s%s%.0f)", name, file ? file : "line ", file ? ":" : "",
                     line);
}

/* " They differ in params and launch." */
static const char *kinds_phrase(gm_task *task, const json_t *differences) {
    GM_LIST(const char *) kinds = {0};
    GM_EACH_ITEM (difference, differences) {
        const char *kind = gm_get_text(difference, "kind");
        size_t at = 0;
        while (at < kinds.count && strcmp(kinds.items[at], kind) != 0)
            at++;
        if (at == kinds.count)
            GM_PUSH(task, kinds, kind);
    }
    return kinds.count ? gm_format(task, " They differ in %s.",
                                   gm_show_series(task, kinds.items, kinds.count, "and"))
                       : "";
}

static const char *verdict_phrase(gm_page *page, const json_t *result) {
    const char *subject = gm_get_text(result, "subject");
    if (gm_get_flag(result, "program.regressed") && gm_get_number(result, "regressed") == 0)
        return gm_styled(page, GM_BAD, "The program got worse.");
    if (gm_text_is(result, "verdict", "worse"))
        return gm_styled(page, GM_BAD, "%s got worse.",
                         gm_plural_at(page->task, result, "regressed", subject));
    if (gm_text_is(result, "verdict", "nothing_compared"))
        return gm_styled(page, GM_BAD, "Nothing was compared.");
    if (gm_text_is(result, "verdict", "unlike"))
        return gm_styled(page, GM_BAD, "The two are not alike, so the code is not judged.");
    if (gm_text_is(result, "verdict", "time_unjudged"))
        return gm_styled(page, GM_WARN, "The time of %s cannot be judged.",
                         gm_plural_at(page->task, result, "unjudged_times", subject));
    if (gm_text_is(result, "verdict", "incomplete"))
        return gm_styled(page, GM_BAD, "The comparison is incomplete.");
    if (gm_text_is(result, "verdict", "partial"))
        return gm_styled(page, GM_WARN, "None that could be compared got worse.");
    return gm_styled(page, GM_GOOD, "No %s got worse.", subject);
}

static void write_verdict(gm_page *page, const json_t *result) {
    gm_task *task = page->task;
    const char *devices = gm_series_phrase(task, gm_get(result, "judged_on"));
    gm_text line = {task};
    gm_print(&line, "%s", verdict_phrase(page, result));
    if (gm_get_number(result, "compared") > 0 && !gm_text_is(result, "verdict", "unlike"))
        gm_print(&line, " Compared %s%s%s.",
                 gm_plural_at(task, result, "compared", gm_get_text(result, "subject")),
                 *devices ? " on " : "", devices);
    if (gm_text_is(result, "verdict", "ok") && gm_get_number(result, "timed") == 0 &&
        !gm_get(result, "program"))
        gm_print(&line, " That is by occupancy and spills alone.");
    if (gm_get_number(result, "compared") > 0 && gm_get_count(result, "unanswered"))
        gm_print(&line, " Left out %zu.", gm_get_count(result, "unanswered"));
    gm_print(&line, "%s", kinds_phrase(task, gm_get(result, "differences")));
    gm_write_headline(page, line.bytes);
    if (gm_get(result, "program"))
        gm_page_paragraph(page, "%s.", gm_get_text(result, "program.text"));
    gm_page_list(page, NULL, gm_get(result, "problems"));
}

static void write_differences(gm_page *page, const json_t *result) {
    enum { MOST_SHOWN = 20 };
    const json_t *differences = gm_get(result, "differences");
    size_t count = json_array_size(differences);
    if (count)
        gm_page_heading(page, "Besides the code");
    for (size_t i = 0; i < count && i < MOST_SHOWN; i++) {
        const json_t *one = json_array_get(differences, i);
        bool is_among_others = gm_get_number(result, "compared") > 1;
        gm_page_item(page, "- ", "%s%s%s", is_among_others ? label_of(page, one) : "",
                     is_among_others ? ": " : "", gm_get_text(one, "text"));
    }
    if (count > MOST_SHOWN)
        gm_page_item(page, "- ", "and %zu more, which --json lists", count - MOST_SHOWN);
}

static void write_changes(gm_page *page, const json_t *kernels, const char *effect,
                          const char *heading) {
    GM_EACH_ITEM (kernel, kernels) {
        const json_t *changes = gm_get(kernel, "changes");
        GM_EACH_ITEM (change, changes) {
            if (!gm_text_is(change, "effect", effect))
                continue;
            if (heading)
                gm_page_heading(page, "%s", heading);
            heading = NULL;
            gm_page_item(page, "- ", "%s %s.", label_of(page, kernel), gm_get_text(change, "text"));
        }
    }
}

static void write_unpaired(gm_page *page, const json_t *kernels, const char *heading) {
    if (json_array_size(kernels))
        gm_page_heading(page, "%s", heading);
    GM_EACH_ITEM (kernel, kernels) {
        const char *remark = "";
        if (gm_get_text(kernel, "problem"))
            remark = gm_styled(page, GM_WARN, ", which cannot launch");
        else if (gm_get_number(kernel, "resources.spill_bytes") > 0)
            remark = gm_styled(page, GM_WARN, ", which spills");
        gm_page_item(page, "- ", "%s%s", label_of(page, kernel), remark);
    }
}

static void write_unanswered(gm_page *page, const json_t *kernels) {
    if (json_array_size(kernels))
        gm_page_heading(page, "Not compared");
    GM_EACH_ITEM (kernel, kernels) {
        const char *side = gm_get_text(kernel, "side");
        gm_page_item(page, "- ", "%s%s: %s.", label_of(page, kernel),
                     strcmp(side, "both") ? gm_format(page->task, ", on the %s side", side) : "",
                     gm_get_text(kernel, "reason"));
    }
}

static void write_text(gm_page *page, const json_t *result) {
    const json_t *kernels = gm_get(result, "kernels");
    write_verdict(page, result);
    write_differences(page, result);
    write_changes(page, kernels, "worse", "Worse");
    write_changes(page, kernels, "notable", "Worth a look");
    write_changes(page, kernels, "better", "Better");
    write_unpaired(page, gm_get(result, "added"), "Added");
    write_unpaired(page, gm_get(result, "removed"), "Removed");
    write_unanswered(page, gm_get(result, "unanswered"));
    gm_page_list(page, "Assumptions", gm_get(result, "assumptions"));
}

const gm_view gm_diff_view = {write_text};
