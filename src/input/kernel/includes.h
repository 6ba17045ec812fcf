/* Finds the headers that the built-in reader opens. */
#ifndef GM_SRC_INPUT_KERNEL_INCLUDES_H
#define GM_SRC_INPUT_KERNEL_INCLUDES_H

#include "src/input/kernel/kernel.h"

typedef struct gm_header_search {
    const gm_kernel *kernel;
    gm_words folders; /* as -I */
} gm_header_search;

/* `data` is a gm_header_search. What it finds belongs to the kernel. */
gm_header_finder gm_find_header;

#endif
