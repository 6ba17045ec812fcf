/* A kernel's parameters as its author knows them. PTX keeps neither their names nor their types. */
#ifndef GM_SRC_INPUT_KERNEL_SIGNATURE_H
#define GM_SRC_INPUT_KERNEL_SIGNATURE_H

#include "model/ir/program.h"

typedef struct gm_parameter gm_parameter;
typedef GM_LIST(gm_parameter) gm_parameters;

struct gm_parameter {
    const gm_variable *variable;
    const char *name;        /* in the source, else in the program */
    const char *declaration; /* "const float *x", or NULL */
    bool is_pointer;         /* false where that is not known */
    gm_type type;   /* of a number, of a struct's fields or of what it points to; or GM_VOID */
    uint32_t align; /* of a member, since a vector's is more than its elements'; else 0 */
    const gm_variable
        *shared_array;     /* that it points to, as OpenCL's __local pointers do; or NULL */
    gm_parameters members; /* of a plain struct that the same file defines; with no `variable` */
    gm_handle handle;      /* that it is, or points to */
    const struct gm_triton_descriptor *compiled_map; /* or NULL */
    /* Triton passes a map's extents and strides after it. This is how far back the map is, or 0. */
    uint32_t implied_by;
};

/* `near` is about where CUDA source defines the kernel `plain_name`, or GM_NOWHERE. */
gm_parameters gm_read_signature(gm_task *task, const gm_program *program, gm_place near,
                                const char *plain_name);

/* As the source declares them, with no `variable`. A template has these before it has a program. */
gm_parameters gm_declared_parameters(gm_task *task, gm_place near, const char *plain_name);

typedef GM_LIST(const char *) gm_template_names;
/* The kernels that CUDA source declares as templates, which have no code until instantiated. */
gm_template_names gm_find_kernel_templates(gm_task *task, const gm_source *source);

#endif
