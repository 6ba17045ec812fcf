/* The kernels of a program, a library or a fat binary, as one device would get them. */
#ifndef GM_SRC_INPUT_KERNEL_EMBEDDED_H
#define GM_SRC_INPUT_KERNEL_EMBEDDED_H

#include "src/input/kernel/module.h"
#include "src/input/toolkit/records/fatbin.h"

/* Fails where there is no PTX in it. */
const gm_binary *gm_load_binary(gm_task *task, const char *path, gm_bytes bytes);

/* Sets the module's `symbols` and `embedded`. */
void gm_list_embedded(gm_task *task, const gm_binary *binary, uint32_t architecture,
                      gm_module *module);

/* The PTX of one of the kernels that `list` has. Sets the notes, cubin and register cap of
 * `part`. Fails where the device would run code that has no PTX. */
const gm_source *gm_open_embedded(const gm_kernel_context *context, const gm_module *list,
                                  size_t kernel, gm_module *part);

#endif
