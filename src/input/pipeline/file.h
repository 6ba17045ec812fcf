/* A loaded pipeline file. */
#ifndef GM_SRC_INPUT_PIPELINE_FILE_H
#define GM_SRC_INPUT_PIPELINE_FILE_H

#include "model/base/map.h"
#include "model/base/text.h"
#include "src/input/quantity/quantity.h"

#include <gpumodel/pipeline.h>

enum { GM_MAX_PIPELINE_KERNELS = 8192 };

/* In a capture, one that cannot be loaded costs only its own answer. */
typedef struct gm_named_kernel {
    const char *path;
    const gm_kernel *kernel; /* or NULL, */
    const gm_error *error;   /* and why */
} gm_named_kernel;

struct gm_pipeline {
    gm_arena arena;
    const char *path;
    const gm_yaml *file;     /* or NULL, */
    const gm_kernel *source; /* where the steps are those of a CUDA source's host code */
    gm_names kernels;        /* gm_named_kernel, by path as the steps spell it */
    const gm_yaml *captured; /* or NULL, unless it is a capture */
};

/* Which key makes a step what it is. */
typedef enum gm_step_form {
    GM_FORM_GROUP,
    GM_FORM_KERNEL,
    GM_FORM_COPY,
    GM_FORM_MEMSET,
    GM_FORM_TIME,
    GM_FORM_HOST,
    GM_FORM_SYNCHRONIZE,
    GM_FORM_WORK
} gm_step_form;

extern const char *const gm_launch_modes[];

/* Checks all that does not depend on the params or the device, and calls `visit` with the path in
 * each step that names a kernel file. */
typedef void gm_kernel_visitor(gm_task *task, const gm_yaml *root, const gm_yaml *path, void *data);
const gm_yaml *gm_read_pipeline_file(gm_task *task, const gm_source *source,
                                     gm_kernel_visitor *visit, void *data);
gm_step_form gm_form_of_step(gm_task *task, const gm_yaml *step);

/* The pipeline file in a capture's folder, or `path` itself where that is no folder. */
const char *gm_pipeline_path(gm_task *task, const char *path);
/* Whether `source`, which may be NULL, is YAML with `steps`, valid or not. */
bool gm_is_pipeline(gm_task *task, const gm_source *source);

#endif
