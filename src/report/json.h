/* A result as JSON text. */
#ifndef GM_SRC_REPORT_JSON_H
#define GM_SRC_REPORT_JSON_H

#include "model/base/text.h"

#include <jansson.h>

/* Indented, with each short list or object on one line, and in ASCII alone, so that it is as safe
 * on a terminal as a text report. */
void gm_write_json(gm_text *text, const json_t *root);
/* `string` is valid UTF-8. */
void gm_write_json_string(gm_text *text, const char *string);

#endif
