/* Numbers with units, and dimensions, as <gpumodel/quantity.h> describes them. `what` names the
 * value in a message: "'registers'". */
#ifndef GM_SRC_INPUT_QUANTITY_QUANTITY_H
#define GM_SRC_INPUT_QUANTITY_QUANTITY_H

#include "src/front/cudac/cudac.h"
#include "src/input/yaml/yaml.h"

#include <gpumodel/quantity.h>

#define GM_NO_PARAMS ((gm_params){0})

/* Finite and not negative. */
double gm_read_quantity(gm_task *task, gm_snippet text, gm_quantity kind, gm_params params,
                        const char *what);
int64_t gm_read_whole(gm_task *task, gm_snippet text, gm_quantity kind, gm_params params,
                      int64_t least, int64_t most, const char *what);

/* Splits AxB, or A,B in brackets or not, into at most `most` expressions. Returns how many. */
size_t gm_split_extents(gm_task *task, gm_snippet text, gm_params params, const char *what,
                        gm_snippet *parts, size_t most);
/* Both return how many extents were given. */
size_t gm_read_dimensions(gm_task *task, gm_snippet text, gm_params params, const char *what,
                          uint32_t extents[3]);
/* From such text, or from a list of up to three expressions. */
size_t gm_yaml_dimensions(gm_task *task, const gm_yaml *node, gm_params params, const char *what,
                          uint32_t extents[3]);

/* The part of `text` that starts at `offset`, with its place. */
gm_snippet gm_snippet_part(gm_task *task, gm_snippet text, size_t offset, size_t length);

/* In the unit that suits it, to `digit_count` significant digits: "3352 GB/s", "48 KiB". */
const char *gm_quantity_text(gm_task *task, double value, gm_quantity kind, int digit_count);

#endif
