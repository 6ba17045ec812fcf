/* The pages that Nsight Compute prints in a terminal, or a part of one that was pasted. */
#include "src/inspect/nsight.h"

#include "src/compiler/log_lines.h"

#include <string.h>

enum { LONGEST_METRIC_LINE = 400, FEWEST_NAMELESS_METRICS = 2 };

typedef struct reader {
    gm_nsight page;
    gm_log_lines lines;
    gm_nsight_launch *launch;
    bool in_rule;
} reader;

static bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

/* Nsight Compute indents every line, so what it wrote starts after two blanks or more. */
static const char *after_last_gap(const char *line, const char *end) {
    const char *start = line + strspn(line, " \t");
    for (const char *at = start; at + 1 < end; at++)
        if (at[0] == '\t' || (at[0] == ' ' && at[1] == ' '))
            start = at + 1 + (at[0] == ' ');
    return start;
}

static const char *last_before(const char *start, const char *end, const char *phrase) {
    for (const char *at = end; at-- > start;)
        if (!strncmp(at, phrase, strlen(phrase)))
            return at;
    return NULL;
}

/* heading: name (' ' grid 'x' block)? (', ' date)? ', Context ' N ', Stream ' N ... (', CC ' cc)?
 */
static void read_heading(reader *in, const char *line, const char *context) {
    uint32_t grid[3] = {0}, block[3] = {0};
    const char *cross = last_before(line, context, ")x("), *end = context;
    const char *open = cross ? last_before(line, cross, " (") : NULL;
    const char *date = last_before(line, context, ", 20");
    if (open && gm_nsight_extents(open + 1, grid) && gm_nsight_extents(cross + 2, block))
        end = open;
    else if (date && context - date == (long)strlen(", 2021-Jan-01 10:00:00"))
        end = date;
    const char *name = after_last_gap(line, end), *capability = gm_after(context, ", CC ");
    in->launch = gm_nsight_start(
        &in->page, name < end ? gm_substring(in->lines.task, name, (size_t)(end - name)) : NULL,
        in->lines.place.line);
    memcpy(in->launch->kernel.grid, grid, sizeof grid);
    memcpy(in->launch->kernel.block, block, sizeof block);
    gm_nsight_capability(&in->page, in->launch, capability ? capability : "");
}

/* Where the last figure starts, with the blanks that some locales put between its thousands. */
static char *find_value(char *line) {
    char *value = line + strlen(line);
    for (;;) {
        while (value > line && !is_blank(value[-1]))
            value--;
        bool goes_on = value - line > 2 && gm_is_digit(value[-2]) &&
                       (strspn(value, "0123456789") == 3 || *value == '(');
        if (!goes_on)
            return value;
        value--;
    }
}

/* Ends the text before the blanks at `at`. */
static char *cut_before(const char *line, char *at) {
    while (at > line && is_blank(at[-1]))
        *--at = '\0';
    return at;
}

static bool is_metric(const char *line, const char *end, const char *unit,
                      gm_nsight_column *column) {
    return gm_nsight_column_for(after_last_gap(line, end), unit, column) && !column->is_device_name;
}

/* metric: label unit? value */
static bool read_metric(reader *in, const char *text) {
    char line[LONGEST_METRIC_LINE + 1] = {0};
    gm_nsight_column column;
    if (strlen(text) > LONGEST_METRIC_LINE)
        return false;
    memcpy(line, text, strlen(text) + 1);
    char *value = find_value(line), *end = cut_before(line, value), *unit = end;
    if (*value < '0' || *value > '9' || end == line)
        return false;
    if (!is_metric(line, end, "", &column)) {
        while (unit > line && !is_blank(unit[-1]))
            unit--;
        if (unit == line || !is_metric(line, cut_before(line, unit), unit, &column))
            return false;
    }
    gm_observe_number(&in->page.style, value);
    if (!in->launch)
        in->launch = gm_nsight_start(&in->page, NULL, in->lines.place.line);
    gm_nsight_value(&in->page, in->launch, &column, value, in->lines.place.line);
    return true;
}

/* A rule's sentences are wrapped, and a prefix must not come between their words. */
static void read_rule(reader *in, const char *line) {
    const char *text = line + strspn(line, " \t");
    const char *gap = strstr(text, "    ");
    in->in_rule =
        (in->in_rule || strstr(line, "OPT ") || strstr(line, "WRN ")) && !strstr(line, "Section:");
    if (in->in_rule && in->launch)
        gm_nsight_rule(in->launch, gap ? gap : text);
}

static void read_line(reader *in, const char *line) {
    const char *context = strstr(line, ", Context ");
    const char *device = gm_after(line, "device__attribute_display_name ");
    if (context && strstr(context, ", Stream "))
        read_heading(in, line, context);
    else if (device && in->launch)
        gm_nsight_value(&in->page, in->launch, &(gm_nsight_column){.is_device_name = true},
                        device + strspn(device, " \t"), in->lines.place.line);
    else if (!read_metric(in, line))
        read_rule(in, line);
}

void gm_find_in_nsight_text(gm_findings *all, const gm_source *text) {
    static const char *const signs[] = {
        ", Context ",   "Section: ",           "Metric Name ", "Registers Per Thread ",
        " Throughput ", "__time_duration.sum "};
    reader in = {{all, text}, {all->task, text}};
    bool has_sign = false;
    for (size_t i = 0; i < GM_COUNT(signs); i++)
        has_sign = has_sign || strstr(text->text, signs[i]);
    for (const char *line; has_sign && (line = gm_next_log_line(&in.lines)) != NULL;)
        read_line(&in, line);
    /* Any log can have a line such as "Duration 3 s". */
    const gm_nsight_launch *first = in.page.launches.count ? in.page.launches.items[0] : NULL;
    if (first && !first->kernel.symbol && first->entries.count < FEWEST_NAMELESS_METRICS) {
        in.page.launches.items++;
        in.page.launches.count--;
    }
    gm_nsight_finish(&in.page);
}
