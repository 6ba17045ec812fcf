/* The user's flags for nvcc, sorted by who has to see them. */
#ifndef GM_SRC_COMPILER_FLAGS_H
#define GM_SRC_COMPILER_FLAGS_H

#include "src/compiler/compiler.h"
#include "src/compiler/process.h"

typedef struct gm_sorted_flags {
    gm_command includes, defines;
    gm_command nvcc, ptxas;
    bool has_architecture;
} gm_sorted_flags;

/* Fails on a flag that nvcc would let a shell interpret. */
gm_sorted_flags gm_sort_flags(gm_task *task, gm_arguments flags);

#endif
