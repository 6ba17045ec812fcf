/* The lines of a tool's output, as they arrive through terminals, IDEs and CI systems. */
#ifndef GM_SRC_COMPILER_LOG_LINES_H
#define GM_SRC_COMPILER_LOG_LINES_H

#include "model/base/text.h"

/* Start it as {task, source}. */
typedef struct gm_log_lines {
    gm_task *task;
    const gm_source *source;
    size_t next;
    gm_place place;
    gm_text line;
} gm_log_lines;

/* The next line that is not empty, without colour codes or trailing blanks, and with no-break
 * spaces as spaces; NULL at the end. It is overwritten by the next call. Prefixes such as
 * timestamps stay. */
const char *gm_next_log_line(gm_log_lines *lines);

/* The job that Visual Studio ("2>") or Docker ("#14 ") names before `end`, or 0. */
uint32_t gm_log_job(const char *line, const char *end);

/* What follows the first `phrase` in `text`, or NULL. */
const char *gm_after(const char *text, const char *phrase);
/* Reads the digits at *text and moves past them. False where there are none, or too many. */
bool gm_take_count(const char **text, uint32_t *count);

/* Matches the lines that name a function with the later ones that give its figures and no name.
 * Parallel builds mix such lines, and logs get cut. All zeros is an empty one. */
typedef struct gm_pairing {
    GM_LIST(struct gm_pairing_event) events;
} gm_pairing;

typedef struct gm_pair {
    size_t owner;        /* as given to gm_pairing_name(), or SIZE_MAX for figures with no name */
    const char *figures; /* NULL where they are missing, or cannot be told from another's */
    bool is_mixed;       /* the second of those */
    gm_place place;      /* of the figures */
} gm_pair;

typedef GM_LIST(gm_pair) gm_pairs;

/* Returns a handle for gm_pairing_withdraw(). */
size_t gm_pairing_name(gm_task *task, gm_pairing *pairing, uint32_t job, size_t owner);
void gm_pairing_withdraw(gm_pairing *pairing, size_t handle);
void gm_pairing_figures(gm_task *task, gm_pairing *pairing, uint32_t job, const char *figures,
                        gm_place place);
gm_pairs gm_pairing_settle(gm_task *task, gm_pairing *pairing);

#endif
