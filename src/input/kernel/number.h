/* A number in an argument or a fill: an expression of the params, inf or nan. */
#ifndef GM_SRC_INPUT_KERNEL_NUMBER_H
#define GM_SRC_INPUT_KERNEL_NUMBER_H

#include "src/input/kernel/kernel.h"

/* With `real`, 1/3 is not 0. */
gm_number gm_read_number(const gm_kernel_context *context, gm_snippet text, bool real);
/* Its bits as a `type`, which it must fit. Messages call what takes it `name`. */
uint64_t gm_read_scalar(const gm_kernel_context *context, gm_snippet text, gm_type type,
                        const char *name);
/* The same, as little-endian bytes. */
void gm_write_scalar(const gm_kernel_context *context, gm_snippet text, gm_type type,
                     const char *name, uint8_t *bytes);

#endif
