/* Matching --arg with a kernel's parameters, and --symbol with its variables. */
#ifndef GM_SRC_KERNEL_ARGUMENTS_H
#define GM_SRC_KERNEL_ARGUMENTS_H

#include "src/kernel/kernel.h"
#include "src/kernel/signature.h"

/* The instance has its program. Fails where the grid or block is missing too, so that one message
 * asks for all that is. */
void gm_settle_arguments(const gm_use *use, gm_parameters parameters);
void gm_settle_symbols(const gm_use *use);

#endif
