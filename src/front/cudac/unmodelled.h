/* Calls that the model names but does not run, which make the time a floor. */
#ifndef GM_SRC_FRONT_CUDAC_UNMODELLED_H
#define GM_SRC_FRONT_CUDAC_UNMODELLED_H

#include "src/front/cudac/value.h"

gm_c_value gm_c_call_printf(gm_c_reader *reader, const gm_c_node *node);
/* A launch, or a call of the device runtime. It is reported as `verb` and then `name`. */
gm_c_value gm_c_call_runtime(gm_c_reader *reader, const gm_c_node *node, const char *verb,
                             const char *name);

#endif
