/* The headers that a project's build would name with -I, where the user has not. */
#ifndef GM_SRC_INPUT_KERNEL_NEARBY_H
#define GM_SRC_INPUT_KERNEL_NEARBY_H

#include "src/input/kernel/kernel.h"

typedef struct gm_nearby {
    gm_words folders; /* to be searched after all others */
    gm_words notes;   /* a sentence for each */
} gm_nearby;

/* For the headers that a compiler would not find with `folders`, which must be
 * the same for every use of the kernel. The answer belongs to the kernel. */
const gm_nearby *gm_find_nearby(gm_task *task, const gm_kernel *kernel, gm_words folders);

#endif
