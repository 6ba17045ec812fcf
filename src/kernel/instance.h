/* A kernel with its parameters, arguments and device settled: what is analysed or measured. */
#ifndef GM_SRC_KERNEL_INSTANCE_H
#define GM_SRC_KERNEL_INSTANCE_H

#include "model/ir/launch.h"

typedef struct gm_instance {
    const char *name;
    const gm_program *program;
    gm_launch launch;
    GM_LIST(const char *) assumptions;
    /* Why it cannot launch on this device (PTX for another architecture), or NULL. */
    const char *obstacle;

    /* To run it on a GPU: `ptx` where there is some, else CUDA source for NVRTC, and the entry's
     * name there. The entry's parameters are the program's, then a pointer for each of
     * `pointer_variables`: a sketch's global arrays, as variable numbers. */
    const char *ptx, *cuda, *entry;
    GM_LIST(uint32_t) pointer_variables;
} gm_instance;

#endif
