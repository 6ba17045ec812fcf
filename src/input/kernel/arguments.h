/* Matching --arg with a kernel's parameters, and --symbol with its variables. */
#ifndef GM_SRC_INPUT_KERNEL_ARGUMENTS_H
#define GM_SRC_INPUT_KERNEL_ARGUMENTS_H

#include "src/input/kernel/kernel.h"
#include "src/input/kernel/signature.h"

/* The bound kernel has its program. Fails where the grid or block is missing too, so that one
 * message asks for all that is. */
void gm_resolve_arguments(const gm_kernel_context *context, gm_parameters parameters);
void gm_resolve_symbols(const gm_kernel_context *context);

/* Each parameter's text, which is NULL where none is given. Named flags replace single arguments of
 * a kernel file, and unnamed ones its whole list. */
gm_snippet *gm_given_values(const gm_kernel_context *context, gm_parameters parameters);
/* Whether a flag or the kernel file gives `name` among its "buffers" or "symbols", as `key` says.
 */
bool gm_is_given(const gm_kernel_context *context, const char *key, const char *name);

#endif
