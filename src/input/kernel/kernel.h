/* A loaded kernel, and the context in which it is bound to a launch and a device. */
#ifndef GM_SRC_INPUT_KERNEL_KERNEL_H
#define GM_SRC_INPUT_KERNEL_KERNEL_H

#include "model/base/text.h"
#include "src/host/file.h"
#include "src/host/process.h"
#include "src/input/kernel/bound_kernel.h"
#include "src/input/quantity/quantity.h"
#include "src/input/toolkit/triton.h"

struct gm_kernel {
    gm_arena arena;
    const char *path;
    gm_reader reader;
    const gm_yaml *file;     /* NULL where the source was loaded by itself */
    const gm_source *source; /* CUDA or PTX; NULL for a sketch */
    bool is_source_in_memory;
    const gm_triton_metadata *triton;
    const struct gm_cubin *cubin; /* or NULL */
    /* The program or library that was loaded, or NULL. `source` then has only its name. */
    const struct gm_binary *binary;
    const struct gm_compile_entry *recorded; /* in a compile_commands.json; or NULL */
    /* As the caller gave them. */
    const char *compiler, *compile_commands;
    gm_words include_folders, defines, compiler_flags;
    const gm_memory_file *files;
    struct gm_memo *memo; /* the only part that changes */
};

typedef struct gm_kernel_context {
    gm_task *task;
    const gm_kernel *kernel;
    gm_launch_options options;
    const gm_gpu *gpu;
    gm_bound_kernel *bound; /* what has been resolved so far */
} gm_kernel_context;

/* The entry of `files`, which may be NULL, for `path`; or NULL. */
const gm_memory_file *gm_find_memory_file(const gm_memory_file *files, const char *path);

/* Checks all of a kernel file that does not depend on its params. */
const gm_yaml *gm_read_kernel_file(gm_task *task, const gm_source *source);
/* The items of a list, or a single value by itself; none for NULL or an empty value. */
gm_yaml gm_yaml_as_list(gm_task *task, const gm_yaml *node, const char *what);

/* Both set the bound kernel's name and program, and what a GPU needs to run it. */
void gm_resolve_sketch(const gm_kernel_context *context);
/* Also sets the launch, and the obstacle of PTX for another architecture. */
void gm_resolve_source(const gm_kernel_context *context);

/* Sets the grid, block, dynamic shared memory and registers that are given, and leaves the rest. */
void gm_resolve_dimensions(const gm_kernel_context *context);

void gm_add_assumption(const gm_kernel_context *context, const char *format, ...) GM_PRINTF(2, 3);
void gm_note_unused_work(const gm_kernel_context *context);

#endif
