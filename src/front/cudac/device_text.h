/* A .cu file as a compiler with no host side needs it, such as NVRTC. */
#ifndef GM_SRC_FRONT_CUDAC_DEVICE_TEXT_H
#define GM_SRC_FRONT_CUDAC_DEVICE_TEXT_H

#include "model/base/text.h"

/* `text` includes none of the user's headers. What the kernel `entry`, a C++ name, does not need is
 * blank in the result, and so are the headers of the host. All else keeps its line. */
const char *gm_cudac_device_text(gm_task *task, const char *text, const char *entry,
                                 uint32_t architecture);

#endif
