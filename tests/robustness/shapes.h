/* Inputs that can be made as large as one likes, each in a way that could take quadratic time, a
 * deep stack or all memory. */
#ifndef GM_TESTS_ROBUSTNESS_SHAPES_H
#define GM_TESTS_ROBUSTNESS_SHAPES_H

#include "model/base/text.h"

typedef struct shape {
    const char *name;
    const char *command; /* the words before the file */
    const char *file;
    /* What stands between « and » is repeated. There '§' is the turn, from 1, and '¶' the one
     * before; elsewhere '§' is the size. */
    const char *text;
    size_t usual;        /* a size that is large in real use, or 0 */
    size_t excessive;    /* a size past a limit, or 0 */
    const char *refusal; /* part of the message for that */
} shape;

extern const shape shapes[];
extern const int shape_count;

/* Writes the input in `folder`, and returns the command line that reads it. */
const char *const *write_shape(gm_task *task, const shape *chosen, size_t size, const char *folder);

#endif
