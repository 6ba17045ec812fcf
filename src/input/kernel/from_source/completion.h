/* What the flags and the kernel file leave out of a launch, taken from the host code. It is written
 * as flags would give it, so the rest of the binding cannot tell the two apart. */
#ifndef GM_SRC_INPUT_KERNEL_FROM_SOURCE_COMPLETION_H
#define GM_SRC_INPUT_KERNEL_FROM_SOURCE_COMPLETION_H

#include "src/input/kernel/from_source/host_code.h"
#include "src/input/kernel/signature.h"

/* What a launch lacks that no flag gives, as far as can be told without its kernel. */
gm_host_doubt gm_doubt_of_launch(const gm_kernel_context *context, const gm_host_launch *launch);

/* Asks for what the kernel or the template arguments of `context->launch` depend on, if anything.
 */
void gm_require_instance(const gm_kernel_context *context);

/* The options with the rest of `context->launch`; without one, with the kernel's default arguments.
 * The bound kernel has its program, and gets its origin. Asks for what is still missing. */
gm_launch_options gm_complete_launch(const gm_kernel_context *context, gm_parameters parameters);

#endif
