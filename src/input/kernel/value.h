/* One argument: a number, null, a pointer, a tensor map, a texture, or a struct of those. */
#ifndef GM_SRC_INPUT_KERNEL_VALUE_H
#define GM_SRC_INPUT_KERNEL_VALUE_H

#include "src/input/kernel/buffer.h"
#include "src/input/kernel/signature.h"

/* The bytes of the parameter or symbol at `location`. Its pointers and objects join the launch. */
const uint8_t *gm_read_value(const gm_kernel_context *context, gm_snippet text,
                             const gm_parameter *parameter, gm_location location);
/* Adds to the launch what buffers and symbols hold after `with`. */
void gm_resolve_held(const gm_kernel_context *context);
/* The bytes that a pointer to shared memory is given, as a number or a buffer; 0 for null. */
uint64_t gm_read_shared_size(const gm_kernel_context *context, gm_snippet text,
                             const gm_parameter *parameter);
/* Whether it takes {VALUE,...}. */
bool gm_is_struct_parameter(const gm_parameter *parameter);

#endif
