/* One argument: a number, null, a pointer, or a struct of those. */
#ifndef GM_SRC_INPUT_KERNEL_VALUE_H
#define GM_SRC_INPUT_KERNEL_VALUE_H

#include "src/input/kernel/buffer.h"
#include "src/input/kernel/signature.h"

/* The parameter's bytes. Its pointers join the launch, as those of parameter `index`. */
const uint8_t *gm_read_value(const gm_kernel_context *context, gm_named_buffers named,
                             gm_snippet text, const gm_parameter *parameter, uint32_t index);
/* The bytes that a pointer to shared memory is given, as a number or a buffer; 0 for null. */
uint64_t gm_read_shared_size(const gm_kernel_context *context, gm_snippet text,
                             const gm_parameter *parameter);
/* Whether it takes {VALUE,...}. */
bool gm_is_struct_parameter(const gm_parameter *parameter);

#endif
