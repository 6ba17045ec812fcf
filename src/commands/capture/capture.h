/* gm_capture() without its search for a GPU. */
#ifndef GM_SRC_COMMANDS_CAPTURE_CAPTURE_H
#define GM_SRC_COMMANDS_CAPTURE_CAPTURE_H

#include "cuda/recorder.h"

#include <gpumodel/capture.h>

/* As gm_find_recorder(). */
typedef gm_status gm_recorder_finder(gm_recorder *recorder, gm_error *error);

gm_status gm_capture_with(gm_recorder_finder *find, const char *folder, const char *const *command,
                          const gm_capture_options *options, gm_result **result, gm_error *error);

#endif
