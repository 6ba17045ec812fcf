#include "model/base/task.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

gm_place gm_place_at(const gm_source *source, size_t offset) {
    gm_place place = {.source = source, .line = 1, .column = 1};
    for (size_t i = 0; i < offset; i++) {
        place.line += source->text[i] == '\n';
        place.column = source->text[i] == '\n' ? 1 : place.column + 1;
    }
    return place;
}

const char *gm_source_line(gm_place place, size_t *length) {
    if (!place.source || !place.source->text || !place.line)
        return NULL;
    const char *line = place.source->text;
    for (uint32_t number = 1; number < place.line; number++) {
        line = strchr(line, '\n');
        if (!line)
            return NULL;
        line++;
    }
    *length = strcspn(line, "\n");
    return line;
}

static void quote_line(gm_error *error, gm_place place) {
    size_t length;
    const char *line = gm_source_line(place, &length);
    if (!line)
        return;
    const size_t room = 160, lead = 60;
    size_t column = GM_MIN((size_t)place.column, length + 1);
    size_t skipped = length > room && column > lead ? column - lead : 0;
    memcpy(error->excerpt, line + skipped, GM_MIN(length - skipped, room));
    error->caret = (uint32_t)(column - skipped);
}

GM_PRINTF(5, 0)
static void describe(gm_error *error, gm_status status, gm_place place, const char *hint,
                     const char *format, va_list arguments) {
    /* The arguments may point into *error. */
    gm_error fresh = {.status = (int32_t)status, .line = place.line, .column = place.column};
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    snprintf(fresh.hint, sizeof fresh.hint, "%s", hint ? hint : "");
    if (place.source && place.source->name)
        snprintf(fresh.file, sizeof fresh.file, "%s", place.source->name);
    quote_line(&fresh, place);
    *error = fresh;
}

static const gm_error CANCELLED = {.status = GM_CANCELLED, .message = "cancelled"};

/* Once a task is cancelled, any other error may be an effect of that. Only a test's task has
 * nowhere to go. */
_Noreturn static void escape(gm_task *task) {
    if (gm_is_cancelled(task))
        *task->error = CANCELLED;
    if (!task->escape)
        abort();
    longjmp(*task->escape, 1);
}

#define FAIL(status, hint)                                                                         \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    describe(task->error, status, place, hint, format, arguments);                                 \
    va_end(arguments);                                                                             \
    escape(task)

void gm_fail(gm_task *task, gm_place place, const char *format, ...) {
    FAIL(GM_INVALID, NULL);
}

void gm_fail_hint(gm_task *task, gm_place place, const char *hint, const char *format, ...) {
    FAIL(GM_INVALID, hint);
}

void gm_fail_unavailable(gm_task *task, gm_place place, const char *hint, const char *format, ...) {
    FAIL(GM_UNAVAILABLE, hint);
}

void gm_fail_no_memory(gm_task *task) {
    *task->error = (gm_error){.status = GM_NO_MEMORY, .message = "out of memory"};
    escape(task);
}

void gm_fail_cancelled(gm_task *task) {
    gm_fail_with(task, &CANCELLED);
}

void gm_fail_with(gm_task *task, const gm_error *error) {
    memmove(task->error, error, sizeof *error);
    escape(task);
}
