/* Text in an arena. Numbers are written the same in every locale. */
#ifndef GM_MODEL_BASE_TEXT_H
#define GM_MODEL_BASE_TEXT_H

#include "model/base/task.h"

#include <string.h>

/* A growing string. Start it as {task}. */
typedef struct gm_text {
    gm_task *task;
    char *bytes;
    size_t length, capacity;
} gm_text;

/* Makes the text longer, and returns the new bytes for the caller to fill. */
char *gm_lengthen(gm_text *text, size_t length);
void gm_write(gm_text *text, const char *bytes, size_t length);
void gm_print(gm_text *text, const char *format, ...) GM_PRINTF(2, 3);
void gm_vprint(gm_text *text, const char *format, va_list arguments) GM_PRINTF(2, 0);
/* What has been written, NUL-terminated, and never NULL. */
const char *gm_text_string(const gm_text *text);

const char *gm_format(gm_task *task, const char *format, ...) GM_PRINTF(2, 3);
char *gm_substring(gm_task *task, const char *bytes, size_t length);

/* For ASCII alone, whatever the locale. */
static inline bool gm_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline int gm_lower(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

/* In any base up to 16. What is no digit gives 16. */
static inline unsigned gm_digit_value(char c) {
    if (gm_is_digit(c))
        return (unsigned)(c - '0');
    int letter = gm_lower(c);
    return letter >= 'a' && letter <= 'f' ? (unsigned)(letter - 'a' + 10) : 16;
}

static inline bool gm_starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* Equal but for the case of ASCII letters. */
bool gm_same_letters(const char *a, const char *b);
bool gm_has_line_starting(const char *text, const char *start);
/* The position of a word in a list that has one space between words, or -1. */
int gm_word_index(const char *list, const char *word, size_t length);

/* strtod() with a decimal point, whatever the locale. */
double gm_read_double(gm_task *task, const char *text, const char **end);

/* Finds the known name closest to a mistyped one. Start it as {typed}, and offer each name. */
typedef struct gm_suggestion {
    const char *typed, *best;
    size_t distance;
} gm_suggestion;

void gm_suggest(gm_suggestion *suggestion, const char *name);
/* "did you mean 'x'?" where a name is close enough, else `otherwise`, which may be NULL. */
const char *gm_suggestion_hint(gm_task *task, const gm_suggestion *suggestion,
                               const char *otherwise);

/* What follows a place in inlined code: " (called from line 9, from line 4 of a.cu)", or "". */
const char *gm_show_callers(gm_task *task, gm_place place);

/* Whether a file is the toolkit's, the system's or Triton's, and so not the user's own. */
bool gm_is_library_path(const char *path);

#endif
