#include "src/compiler/log_lines.h"

#include "model/base/text.h"

#include <stdlib.h>
#include <string.h>

/* escape: ESC '[' parameters final | ESC ']' text (BEL | ESC) | ESC '(' any | ESC any */
static size_t escape_length(const char *at) {
    if (at[1] == ']') {
        size_t length = strcspn(at + 1, "\a\x1b\n") + 1;
        return length + (at[length] == '\a');
    }
    size_t length = 1;
    if (at[1] == '[')
        length = 2 + strspn(at + 2, "0123456789;:?");
    else if (at[1] == '(')
        length = 2;
    return length + (at[length] && at[length] != '\n');
}

const char *gm_next_log_line(gm_log_lines *lines) {
    const char *at = lines->source->text + lines->next;
    gm_text *line = &lines->line;
    for (; *at == '\n'; at++)
        lines->place.line++;
    if (!*at)
        return NULL;
    line->task = lines->task;
    line->length = 0;
    gm_write(line, "", 0);
    while (*at && *at != '\n') {
        size_t length = strcspn(at + 1, "\n\x1b\xc2") + 1;
        if (*at == '\x1b')
            length = escape_length(at);
        else if (at[0] == '\xc2' && at[1] == '\xa0')
            gm_write(line, " ", 1), length = 2;
        else
            gm_write(line, at, length);
        at += length;
    }
    while (line->length && strchr(" \t", line->bytes[line->length - 1]))
        line->bytes[--line->length] = '\0';
    lines->next = (size_t)(at - lines->source->text) + (*at == '\n');
    lines->place = (gm_place){lines->source, lines->place.line + 1, 1};
    return line->bytes;
}

bool gm_take_count(const char **text, uint32_t *count) {
    size_t digits = strspn(*text, "0123456789");
    if (!digits || digits > 9)
        return false;
    *count = 0;
    for (; gm_is_digit(**text); ++*text)
        *count = *count * 10 + (uint32_t)(**text - '0');
    return true;
}

uint32_t gm_log_job(const char *line, const char *end) {
    for (const char *word = line; word < end; word += strcspn(word, " \t")) {
        word += strspn(word, " \t");
        const char *at = word + (*word == '#');
        uint32_t job;
        if (word < end && gm_take_count(&at, &job) && *at == (*word == '#' ? ' ' : '>'))
            return job;
    }
    return 0;
}

const char *gm_after(const char *text, const char *phrase) {
    const char *found = strstr(text, phrase);
    return found ? found + strlen(phrase) : NULL;
}

typedef struct gm_pairing_event {
    gm_pair pair; /* a name has no figures */
    uint32_t job;
    size_t order;
    bool is_withdrawn, is_matched;
} event;

size_t gm_pairing_name(gm_task *task, gm_pairing *pairing, uint32_t job, size_t owner) {
    GM_PUSH(task, pairing->events, (event){{owner}, job, pairing->events.count});
    return pairing->events.count - 1;
}

void gm_pairing_withdraw(gm_pairing *pairing, size_t handle) {
    pairing->events.items[handle].is_withdrawn = true;
}

void gm_pairing_figures(gm_task *task, gm_pairing *pairing, uint32_t job, const char *figures,
                        gm_place place) {
    gm_pair pair = {SIZE_MAX, gm_substring(task, figures, strlen(figures)), false, place};
    GM_PUSH(task, pairing->events, (event){pair, job, pairing->events.count});
}

static int by_job_then_order(const void *left, const void *right) {
    const event *a = left, *b = right;
    if (a->job != b->job)
        return a->job < b->job ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* As with brackets. What is left over lost its other line. */
static void match(gm_task *task, event *events, size_t count) {
    size_t *open = GM_NEW(task, size_t, count), depth = 0;
    for (size_t i = 0; i < count; i++) {
        if (i && events[i].job != events[i - 1].job)
            depth = 0;
        if (events[i].is_withdrawn)
            continue;
        if (!events[i].pair.figures)
            open[depth++] = i;
        else if (depth)
            events[i].is_matched = events[open[--depth]].is_matched = true;
    }
}

/* Where several names wait at once, any of the figures may be any one's. */
static void settle_group(gm_task *task, const event *first, const event *last, gm_pairs *pairs) {
    bool is_mixed = false;
    for (const event *each = first; each < last; each++)
        is_mixed |= each->is_matched && each->pair.figures &&
                    strcmp(each->pair.figures, last->pair.figures) != 0;
    for (const event *each = first; each < last; each++)
        if (each->is_matched && !each->pair.figures)
            GM_PUSH(task, *pairs,
                    (gm_pair){each->pair.owner, is_mixed ? NULL : last->pair.figures, is_mixed,
                              last->pair.place});
}

gm_pairs gm_pairing_settle(gm_task *task, gm_pairing *pairing) {
    gm_pairs pairs = {0};
    if (!pairing->events.count)
        return pairs;
    qsort(pairing->events.items, pairing->events.count, sizeof(event), by_job_then_order);
    match(task, pairing->events.items, pairing->events.count);
    const event *first = NULL;
    size_t waiting = 0;
    GM_EACH (event, each, pairing->events) {
        if (!each->is_matched && !each->is_withdrawn)
            GM_PUSH(task, pairs, each->pair);
        else if (each->is_matched && !each->pair.figures)
            first = waiting++ ? first : each;
        else if (each->is_matched && --waiting == 0)
            settle_group(task, first, each, &pairs);
    }
    return pairs;
}
