/* Nsight Compute's CSV: the details page, with a row for each metric, and the raw page, with a row
 * of units and then one for each launch. */
#include "src/inspect/nsight.h"

#include "model/base/text.h"
#include "src/compiler/log_lines.h"

#include <string.h>

enum { MOST_COLUMNS = 100000, MOST_LINES_IN_A_ROW = 50 };

typedef enum role {
    ID,
    PROCESS,
    NAME,
    BLOCK,
    GRID,
    CAPABILITY,
    METRIC,
    UNIT,
    VALUE,
    RULE,
    ROLES
} role;

static const char *const headings[ROLES][2] = {{"ID"},
                                               {"Process ID"},
                                               {"Kernel Name", "Function Name"},
                                               {"Block Size"},
                                               {"Grid Size"},
                                               {"CC"},
                                               {"Metric Name"},
                                               {"Metric Unit"},
                                               {"Metric Value"},
                                               {"Rule Description"}};

typedef struct raw_column {
    size_t position;
    gm_nsight_column meaning;
} raw_column;

typedef struct reader {
    gm_nsight page;
    gm_log_lines lines;
    gm_text row;           /* its cells, each followed by a NUL */
    GM_LIST(size_t) cells; /* where each starts */
    bool is_cut_short, has_prefix, has_units, has_launch;
    char separator;          /* 0 before the header */
    size_t positions[ROLES]; /* SIZE_MAX where there is no such column */
    GM_LIST(const char *) names;
    GM_LIST(raw_column) raw_columns;
    gm_names launches; /* of the details page, by process, id and name */
    gm_text key;
} reader;

static const char *cell_at(const reader *in, size_t position) {
    return position < in->cells.count ? in->row.bytes + in->cells.items[position] : "";
}

static const char *cell(const reader *in, role which) {
    return cell_at(in, in->positions[which]);
}

/* quoted: '"' (other | '""')* '"', which may go on in the next line */
static const char *read_quoted(reader *in, const char *at) {
    for (int lines = 1;;) {
        size_t length = strcspn(at, "\"");
        gm_write(&in->row, at, length);
        at += length;
        if (*at && at[1] != '"')
            return at + 1;
        gm_write(&in->row, *at ? "\"" : " ", 1);
        at = *at ? at + 2 : ++lines <= MOST_LINES_IN_A_ROW ? gm_next_log_line(&in->lines) : NULL;
        if (!at) {
            in->is_cut_short = true;
            return "";
        }
    }
}

static void split(reader *in, const char *at) {
    const char stops[] = {in->separator, '\0'};
    in->row.length = in->cells.count = 0;
    in->is_cut_short = false;
    at += in->has_prefix ? strcspn(at, "\"") : 0;
    do {
        size_t start = in->row.length;
        at += strspn(at, " ");
        if (*at == '"')
            at = read_quoted(in, at + 1);
        gm_write(&in->row, at, strcspn(at, stops));
        at += strcspn(at, stops);
        while (in->row.length > start && in->row.bytes[in->row.length - 1] == ' ')
            in->row.length--;
        gm_write(&in->row, "", 1);
        GM_PUSH(in->row.task, in->cells, start + strspn(in->row.bytes + start, " "));
    } while (*at++ && in->cells.count < MOST_COLUMNS);
}

static const char *find_letters(const char *line, const char *word) {
    for (const char *at = line; (at = strchr(at, ' ')) != NULL; at++) {
        char candidate[16] = {0};
        size_t before = strcspn(word, " "), length = strlen(word);
        if ((size_t)(at - line) < before || (at[1] | ' ') != (word[before + 1] | ' '))
            continue;
        memcpy(candidate, at - before, strnlen(at - before, length));
        if (gm_same_letters(candidate, word))
            return at - before;
    }
    return NULL;
}

/* The separator beside the heading of the kernels' names, or 0 where the line is no header. */
static char separator_of(const char *line) {
    for (size_t i = 0; i < 2; i++) {
        const char *heading = find_letters(line, headings[NAME][i]);
        if (!heading)
            continue;
        const char *after = heading + strlen(headings[NAME][i]), *before = heading;
        after += strspn(after, "\" ");
        while (!*after && before > line && strchr("\" ", before[-1]))
            before--;
        const char *mark = *after || before == line ? after : before - 1;
        if (*mark && strchr(",;\t|", *mark))
            return *mark;
    }
    return 0;
}

/* The user interface exports a heading as "name [unit]", with no row of units. */
static void learn_raw_columns(reader *in, bool from_row) {
    gm_task *task = in->row.task;
    bool has_brackets = false;
    in->raw_columns.count = 0;
    for (size_t i = 0; i < in->names.count; i++) {
        const char *name = in->names.items[i], *bracket = gm_after(name, " [");
        const char *unit = from_row ? cell_at(in, i) : "";
        if (bracket)
            unit = gm_substring(task, bracket, strcspn(bracket, "]"));
        has_brackets |= bracket != NULL;
        raw_column column = {i};
        if (gm_nsight_column_for(gm_substring(task, name, strcspn(name, " ")), unit,
                                 &column.meaning))
            GM_PUSH(task, in->raw_columns, column);
    }
    if (!from_row && !has_brackets)
        gm_note(
            in->page.all,
            "The profile has no row of units, so its times, sizes and percentages are left out.");
    in->has_units = true;
}

static void read_header(reader *in, const char *line, char separator) {
    gm_task *task = in->row.task;
    const char *first = strstr(line, "\"ID\"");
    in->separator = separator;
    in->has_prefix = first && first > line && first == strchr(line, '"') && first[-1] != separator;
    in->launches = (gm_names){0};
    in->names.count = 0;
    split(in, line);
    for (role each = ID; each < ROLES; each++)
        in->positions[each] = SIZE_MAX;
    for (size_t i = 0; i < in->cells.count; i++) {
        const char *heading = cell_at(in, i);
        GM_PUSH(task, in->names, gm_substring(task, heading, strlen(heading)));
        for (role each = ID; each < ROLES; each++)
            for (size_t k = 0; k < 2 && headings[each][k]; k++)
                if (gm_same_letters(heading, headings[each][k]))
                    in->positions[each] = i;
    }
    in->has_units = in->has_launch = false;
}

static gm_nsight_launch *start_launch(reader *in, uint32_t line) {
    gm_nsight_launch *launch = gm_nsight_start(&in->page, cell(in, NAME), line);
    if (*cell(in, ID))
        launch->profile->id = gm_format(in->row.task, "%.20s", cell(in, ID));
    gm_nsight_extents(cell(in, BLOCK), launch->kernel.block);
    gm_nsight_extents(cell(in, GRID), launch->kernel.grid);
    gm_nsight_capability(&in->page, launch, cell(in, CAPABILITY));
    return launch;
}

static gm_nsight_launch *read_details_row(reader *in, uint32_t line) {
    gm_task *task = in->row.task;
    gm_nsight_column column;
    in->key.length = 0;
    gm_print(&in->key, "%s\n%s\n%s", cell(in, PROCESS), cell(in, ID), cell(in, NAME));
    gm_nsight_launch *launch = gm_names_find(&in->launches, in->key.bytes, in->key.length);
    if (!launch) {
        launch = start_launch(in, line);
        gm_names_set(task, &in->launches, gm_substring(task, in->key.bytes, in->key.length),
                     in->key.length, launch);
    }
    gm_observe_number(&in->page.style, cell(in, VALUE));
    if (gm_nsight_column_for(cell(in, METRIC), cell(in, UNIT), &column))
        gm_nsight_value(&in->page, launch, &column, cell(in, VALUE), line);
    gm_nsight_rule(launch, cell(in, RULE));
    return launch;
}

static gm_nsight_launch *read_raw_row(reader *in, uint32_t line) {
    gm_nsight_launch *launch = start_launch(in, line);
    for (size_t i = 0; i < in->cells.count; i++)
        if (i != in->positions[CAPABILITY] && i != in->positions[BLOCK] && i != in->positions[GRID])
            gm_observe_number(&in->page.style, cell_at(in, i));
    GM_EACH (raw_column, column, in->raw_columns)
        gm_nsight_value(&in->page, launch, &column->meaning, cell_at(in, column->position), line);
    in->is_cut_short |=
        in->raw_columns.count &&
        in->raw_columns.items[in->raw_columns.count - 1].position >= in->cells.count;
    return launch;
}

/* The profiled program's own output may come between the rows. */
static void read_row(reader *in, const char *text) {
    uint32_t line = in->lines.place.line;
    bool is_details = in->positions[METRIC] != SIZE_MAX;
    if (!strchr(text, in->separator) || strstr(text, "==PROF=="))
        return;
    split(in, text);
    bool is_blank = in->row.length == in->cells.count;
    bool has_id = in->positions[ID] == SIZE_MAX || gm_is_digit(*cell(in, ID));
    if (!is_details && !in->has_launch && !is_blank && !*cell(in, NAME) &&
        in->cells.count > in->positions[NAME])
        learn_raw_columns(in, true);
    if (!*cell(in, NAME) || !has_id)
        return;
    if (!is_details && !in->has_units)
        learn_raw_columns(in, false);
    in->has_launch = true;
    gm_nsight_launch *launch = (is_details ? read_details_row : read_raw_row)(in, line);
    if (in->is_cut_short)
        launch->kernel.unreadable = gm_format(in->row.task, "line %u is cut short", line);
}

void gm_find_in_nsight_csv(gm_findings *all, const gm_source *csv) {
    reader in = {{all, csv}, {all->task, csv}, {all->task}, .key = {all->task}};
    if (!find_letters(csv->text, headings[NAME][0]) && !find_letters(csv->text, headings[NAME][1]))
        return;
    for (const char *line; (line = gm_next_log_line(&in.lines)) != NULL;) {
        char separator = separator_of(line);
        if (separator)
            read_header(&in, line, separator);
        else if (in.separator)
            read_row(&in, line);
    }
    gm_nsight_finish(&in.page);
}
