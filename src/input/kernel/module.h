/* A source file, parsed or compiled for one device and one set of macros. */
#ifndef GM_SRC_INPUT_KERNEL_MODULE_H
#define GM_SRC_INPUT_KERNEL_MODULE_H

#include "src/input/kernel/kernel.h"
#include "src/input/kernel/signature.h"
#include "src/input/toolkit/flags.h"

typedef struct gm_module {
    const char *key;                /* in the kernel's memo */
    const gm_ptx_module *ptx;       /* or NULL, */
    const gm_cudac_file *cuda;      /* where the built-in reader parsed it */
    gm_words symbols;               /* of its kernels */
    size_t instance;                /* the kernel that is the template asked for */
    const char *template_arguments; /* of that, for the built-in reader: "<128, 8>" */
    const char *nvcc_version;
    const char *extent; /* what nvcc compiled: "whole" or "device_code"; else NULL */
    gm_words notes;     /* on how it was read, as sentences */
    gm_words defines, flags;
    const gm_compiled *compiled;   /* by nvcc, or NULL */
    const gm_error *nvcc_failure;  /* for which the built-in reader stood in, or NULL */
    const struct gm_cubin *cubin;  /* that goes with the PTX, or NULL */
    struct gm_embedded **embedded; /* of a binary's list: where each kernel is */
    uint32_t register_cap;         /* of a binary's PTX, where no flag gives another; or 0 */
} gm_module;

typedef struct gm_entry {
    const gm_program *program;
    const char *name; /* as people write it */
    gm_parameters parameters;
} gm_entry;

/* All three are made once, and belong to the kernel. `instance` is a template to instantiate, or
 * NULL, and `register_cap` a -maxrregcount to add, or 0. */
const gm_module *gm_open_module(const gm_kernel_context *context, const char *instance);
const gm_entry *gm_open_entry(const gm_kernel_context *context, const gm_module *module,
                              size_t kernel);
const gm_assembled *gm_assemble_entry(const gm_kernel_context *context, const gm_module *module,
                                      size_t kernel, uint32_t register_cap);

/* The module to open the entry of a chosen kernel from, with *kernel set to its place there. That
 * is another one only for a binary, whose module just lists the kernels of all its parts. Fails
 * for a kernel that did not compile. */
const gm_module *gm_module_holding(const gm_kernel_context *context, const gm_module *module,
                                   size_t *kernel);

static inline uint32_t gm_architecture_of(const gm_gpu *gpu) {
    return gpu->major * 10 + gpu->minor;
}

#endif
