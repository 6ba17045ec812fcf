/* The reader of PTX. */
#ifndef GM_SRC_FRONT_PTX_PTX_H
#define GM_SRC_FRONT_PTX_PTX_H

#include "model/ir/program.h"

/* A parsed module. It is immutable, so threads may lower kernels from one at once. */
typedef struct gm_ptx_module gm_ptx_module;

typedef struct gm_ptx_target {
    uint32_t architecture; /* 90 for sm_90 and sm_90a */
    char suffix;           /* 'a', 'f' or 0 */
    bool is_debug;         /* from nvcc -G, which ptxas does not optimise */
} gm_ptx_target;

/* Gives the source that a .file directive names, with its text where that can be had. */
typedef const gm_source *gm_ptx_source_finder(gm_task *task, const char *path, void *data);

/* The module points into `source`, which must outlive it. `find_source` may be NULL. */
const gm_ptx_module *gm_ptx_parse(gm_task *task, const gm_source *source,
                                  gm_ptx_source_finder *find_source, void *data);
gm_ptx_target gm_ptx_module_target(const gm_ptx_module *module);
const gm_source *gm_ptx_module_source(const gm_ptx_module *module);
size_t gm_ptx_kernel_count(const gm_ptx_module *module);
const char *gm_ptx_kernel_symbol(const gm_ptx_module *module, size_t kernel);
/* Where the source defines it, or else where the PTX does. */
gm_place gm_ptx_kernel_place(const gm_ptx_module *module, size_t kernel);
/* The kernel whose address initialises a variable of the module, or the count of kernels. */
size_t gm_ptx_kernel_in_variable(const gm_ptx_module *module, const char *variable);
/* The program points into the module. Its parameters are named as in the PTX. */
gm_program *gm_ptx_kernel(gm_task *task, const gm_ptx_module *module, size_t kernel);

/* Inline PTX: what its pieces in one kernel share. */
typedef struct gm_ptx_inline gm_ptx_inline;

/* A register of the kernel's program, under a name that a piece may use. */
typedef struct gm_ptx_binding {
    const char *name;
    gm_type type;
    gm_value value;
} gm_ptx_binding;

/* The pieces may use all that the architecture has, as under a target with the suffix a. */
gm_ptx_inline *gm_ptx_start_inline(gm_builder *builder, uint32_t architecture);
/* Appends the statements of `text`, all at the builder's place. Returns whether they are valid. */
bool gm_ptx_lower_inline(gm_ptx_inline *state, gm_builder *builder, const char *text,
                         const gm_ptx_binding *operands, size_t count, gm_error *error);

#endif
