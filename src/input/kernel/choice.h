/* Which kernel of a source is meant. */
#ifndef GM_SRC_INPUT_KERNEL_CHOICE_H
#define GM_SRC_INPUT_KERNEL_CHOICE_H

#include "src/input/kernel/module.h"

typedef struct gm_choice {
    const gm_module *module;
    size_t kernel;
} gm_choice;

/* What --kernel or the kernel file says, with the params resolved. Its text may be NULL. */
gm_snippet gm_asked_kernel(const gm_kernel_context *context);
gm_choice gm_choose_kernel(const gm_kernel_context *context);

#endif
