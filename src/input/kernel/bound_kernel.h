/* A kernel with its parameters, arguments and device resolved: what is analysed or measured. */
#ifndef GM_SRC_INPUT_KERNEL_BOUND_KERNEL_H
#define GM_SRC_INPUT_KERNEL_BOUND_KERNEL_H

#include "model/gpu/gpu.h"
#include "model/gpu/obstacles.h"
#include "model/ir/launch.h"
#include "src/front/cudac/cudac.h"
#include "src/host/process.h"

#include <gpumodel/kernel.h>

typedef enum gm_reader {
    GM_READER_SKETCH,
    GM_READER_BUILTIN,
    GM_READER_NVCC,
    GM_READER_PTX
} gm_reader;

/* Where a launch comes from. */
typedef struct gm_launch_origin {
    const char *from; /* "flags", "file" or "source"; the rest is only for the last */
    const struct gm_source_launch *launch;
    const char *condition; /* what decides whether it runs; NULL where it surely does */
    gm_words arguments;    /* the arguments, buffers and symbols that it gave, as NAME=VALUE */
    gm_words overridden;   /* the parts and parameters that flags or a kernel file gave */
    const char *flags;     /* that give the same launch; or NULL */
    uint64_t open;         /* after a failure: the host code's open scalars that it lacks */
} gm_launch_origin;

typedef struct gm_bound_kernel {
    const char *name;
    const char *path; /* of the file that was loaded */
    gm_reader reader;
    const char *compiled; /* by nvcc: "whole" or "device_code"; else NULL */
    gm_params params;
    const gm_program *program;
    gm_launch launch;
    gm_launch_origin origin;
    const char *registers_from, *spills_from; /* "ptxas" or "cubin"; NULL where neither says */
    bool is_arch_specific; /* PTX for sm_90a or the like, whose static shared memory may pass 48 KiB
                            */
    gm_words assumptions;
    /* Why it cannot launch on this device, or NULL: PTX for another architecture, a grid or block
     * beyond the device's or the kernel's limits, variables beyond CUDA's, buffers beyond the
     * device's memory. Whether a block's registers and shared memory fit an SM is for the analysis
     * to say. */
    const char *obstacle;

    /* To run it on a GPU: `ptx` where there is some, else CUDA source for NVRTC, and the entry's
     * name there. The entry's parameters are the program's, then a pointer for each of
     * `pointer_variables`: a sketch's global arrays, as variable numbers. A sketch's entry is
     * extern "C", and its constant arrays are found by their variables' `symbol`. With
     * GM_READER_BUILTIN the source is the user's file, and `entry` a C++ name. */
    const char *ptx, *cuda, *entry;
    uint32_t architecture; /* for which GM_READER_BUILTIN read the source */
    GM_LIST(uint32_t) pointer_variables;
} gm_bound_kernel;

/* `options` is the caller's own struct, or NULL. The bound kernel points into the kernel. Fails
 * where the host code has several launches to choose from. */
gm_bound_kernel *gm_bind_kernel(gm_task *task, const gm_kernel *kernel,
                                const gm_launch_options *options, const gm_gpu *gpu);
/* The grid and block, with no registers or shared memory yet. */
gm_launch_shape gm_shape_of(const gm_launch *launch);
/* Of the variables in one space, with their alignment; not of dynamic shared memory. */
double gm_declared_bytes(const gm_program *program, gm_space space);
/* Why the device refuses the bound kernel's grid, block, variables or buffers, as a clause; or
 * NULL. */
const char *gm_find_obstacle(gm_task *task, const gm_bound_kernel *bound, const gm_gpu *gpu);

#endif
