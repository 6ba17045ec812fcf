/* nvcc and ptxas, run without a shell, from where gm_find_tool() finds them. Results are cached by
 * content, and threads may call all this at once. */
#ifndef GM_SRC_INPUT_TOOLKIT_COMPILER_H
#define GM_SRC_INPUT_TOOLKIT_COMPILER_H

#include "src/front/ptx/ptx.h"
#include "src/host/process.h"
#include "src/input/toolkit/ptxas_log.h"

typedef struct gm_compile_request {
    const gm_source *source; /* its text is what is compiled, whether or not it is a file */
    const char *folder;      /* where its #include "..." looks first, or NULL */
    gm_words includes;       /* folders, as for -I */
    gm_words defines;        /* NAME or NAME=VALUE, as for -D */
    gm_words flags;          /* for nvcc; an -arch among them overrides `architecture` */
    const char *instance;    /* a template to instantiate, such as "sgemm<128,8>", or NULL */
    uint32_t architecture;   /* the device's: 90 for sm_90 */
    gm_words last_includes;  /* folders that come after the system's */
    gm_words wishes;         /* more instances, each of which is made only if it compiles */
} gm_compile_request;

typedef struct gm_lost_kernel {
    const char *name, *error; /* the second for gm_fail_to_compile() */
} gm_lost_kernel;

typedef struct gm_compiled {
    const gm_source *ptx;
    /* Its target is the nearest that this nvcc has. Its places point into the request's source,
     * which must outlive it, and into the headers. */
    const gm_ptx_module *module;
    size_t instance;     /* the module's kernel that the request's `instance` names */
    const char *version; /* of nvcc: "13.0.88" */
    bool was_cached;
    /* Where only the device code was compiled: a sentence that says why, the headers that were not
     * found or NULL, and the kernels that did not compile even so. */
    const char *note, *absent;
    GM_LIST(gm_lost_kernel) lost;
} gm_compiled;

/* Fails with the compiler's first error where that is the kernels' own, and with GM_UNAVAILABLE
 * where there is no nvcc, or it cannot get as far as them. */
gm_compiled gm_compile_cuda(gm_task *task, const gm_compile_request *request);

/* The module's kernel for one of the request's `wishes`, or the count of kernels. */
size_t gm_wished_kernel(gm_task *task, const gm_ptx_module *module, size_t wish);

typedef struct gm_assemble_request {
    const gm_ptx_module *module;
    size_t kernel;
    uint32_t architecture; /* the device's */
    gm_words flags;        /* nvcc's, of which those that reach ptxas count */
} gm_assemble_request;

typedef struct gm_assembled {
    gm_ptxas_kernel kernel; /* its `arch` is the nearest that this ptxas has */
    const char *version;    /* of ptxas */
    /* NULL, or why there are no figures: "ptxas is not installed", or what it refused. */
    const char *failure;
    /* Where ptxas refused the PTX itself, rather than its version or target: the line at fault. */
    gm_place invalid_at;
} gm_assembled;

/* What ptxas allots to one kernel. */
gm_assembled gm_assemble(gm_task *task, const gm_assemble_request *request);

#endif
