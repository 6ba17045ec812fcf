/* JSON that a user hands over. */
#ifndef GM_SRC_INPUT_JSON_H
#define GM_SRC_INPUT_JSON_H

#include "model/base/task.h"

#include <jansson.h>

/* The value lasts as long as the task's arena. Where the text is not JSON, the message starts with
 * `refusal`; `hint` may be NULL. */
json_t *gm_parse_json(gm_task *task, const gm_source *source, const char *refusal,
                      const char *hint);

#endif
