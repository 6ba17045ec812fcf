/* JSON that a user hands over. */
#ifndef GM_SRC_INPUT_JSON_H
#define GM_SRC_INPUT_JSON_H

#include "model/base/task.h"

#include <jansson.h>

typedef struct gm_parsed_json {
    json_t *root; /* lasts as long as the task's arena; NULL where the text is not JSON */
    const char *problem;
    gm_place place; /* of the problem */
} gm_parsed_json;

/* `flags` are json_loadb()'s. Fails where there are too many values. */
gm_parsed_json gm_parse_json(gm_task *task, const gm_source *source, size_t flags);

#endif
