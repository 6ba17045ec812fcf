/* Kernels: a sketch, a kernel file that names a source, CUDA source or PTX.
 *
 * Load a kernel once and use it as often as you like. Its parameters, launch and arguments are
 * given with each use, and what was read or compiled for one use is kept for the next. Threads may
 * share a kernel.
 */
#ifndef GPUMODEL_KERNEL_H
#define GPUMODEL_KERNEL_H

#include <gpumodel/common.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gm_kernel gm_kernel;

typedef struct gm_kernel_options {
    size_t size;
    /* Who reads CUDA source: "nvcc" or "builtin". The default is nvcc where there is one. */
    const char *compiler;
    const char *const *include_folders; /* as -I */
    const char *const *defines;         /* as -D: "NAME" or "NAME=VALUE" */
    const char *const *compiler_flags;  /* for nvcc, one word in each */
    const gm_memory_file *files; /* a kernel file's source, or the JSON beside Triton's PTX */
    /* A compile_commands.json, whose entry for the source adds its folders, macros and flags. */
    const char *compile_commands;
} gm_kernel_options;

/* One launch. Each field is written as the command line's flag is, may use the kernel's params, and
 * replaces what a kernel file says. What both leave out comes from a CUDA source's host code. */
typedef struct gm_launch_options {
    size_t size;
    const char *kernel;          /* which kernel of a source: "saxpy", "sgemm<128, 8>" */
    const char *const *params;   /* "NAME=VALUE", as --set */
    const char *grid, *block;    /* "256", "32,8" or "32x8" */
    const char *dynamic_smem;    /* bytes per block: "48KiB" */
    const char *registers;       /* per thread */
    const char *const *args;     /* "f32:1048576", "n=4096" */
    const char *const *symbols;  /* "NAME=BUFFER", for __constant__ and __device__ variables */
    const gm_memory_file *files; /* the data of `file=` fills */
    const char *const *buffers;  /* "NAME=BUFFER", which arguments such as "NAME+1" point into */
    const char *pick;            /* which launch of a source's host code, by its number: "2" */
    const char *cluster;         /* blocks in a cluster, where the kernel does not fix it: "2,1" */
} gm_launch_options;

/* Reads a .yaml, .cu or .ptx file. Its format is in docs/kernels.md. */
GM_API gm_status gm_kernel_load(const char *path, const gm_kernel_options *options,
                                gm_kernel **kernel, gm_error *error);

/* The same from `size` bytes of text. `name` stands for the path: messages show it, its ending
 * tells the kind of text, and the paths inside are relative to it. */
GM_API gm_status gm_kernel_parse(const char *name, const void *text, size_t size,
                                 const gm_kernel_options *options, gm_kernel **kernel,
                                 gm_error *error);

GM_API void gm_kernel_free(gm_kernel *kernel);

/* The device that a captured kernel was measured on, for gm_device_open(); else NULL. The text
 * belongs to the kernel. */
GM_API const char *gm_kernel_measured_on(const gm_kernel *kernel);

#ifdef __cplusplus
}
#endif
#endif
