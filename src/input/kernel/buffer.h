/* Buffers, and the arguments that point into them: TYPE:COUNT[:FILL], or [(TYPE *)]NAME[+EXPR]. */
#ifndef GM_SRC_INPUT_KERNEL_BUFFER_H
#define GM_SRC_INPUT_KERNEL_BUFFER_H

#include "src/input/kernel/kernel.h"
#include "src/input/kernel/words.h"

/* It joins the launch when an argument first points into it. */
typedef struct gm_named_buffer {
    gm_snippet name, text;
    bool is_from_flag;
    uint32_t number; /* in the launch, from 1; 0 until then */
    uint32_t element_bytes;
} gm_named_buffer;

typedef GM_LIST(gm_named_buffer) gm_named_buffers;

/* False for a param, and for a word such as null that is an argument by itself. */
bool gm_can_name_buffer(const gm_kernel_context *context, const char *name);
/* A flag replaces the kernel file's buffer of the same name. */
gm_named_buffers gm_name_buffers(const gm_kernel_context *context, gm_assignments flags,
                                 gm_assignments file);
/* After the arguments are read. */
void gm_check_unused_buffers(const gm_kernel_context *context, gm_named_buffers named);

bool gm_is_buffer_text(const char *text);
/* A buffer, or a pointer into a named one. */
bool gm_is_pointer_text(gm_named_buffers named, const char *text);

/* Sets the size and the fill. `usual` is the type of a bare `buffer`. */
gm_buffer gm_read_buffer(const gm_kernel_context *context, gm_snippet text, gm_type usual,
                         uint64_t seed);

/* The argument, or field of one, that takes a pointer. */
typedef struct gm_pointer_target {
    const char *name;
    gm_type usual;
    uint32_t parameter, at;
} gm_pointer_target;

/* Adds the pointer to the launch, and its buffer if that is new. Returns the buffer. */
const gm_buffer *gm_add_pointer(const gm_kernel_context *context, gm_named_buffers named,
                                gm_snippet text, gm_pointer_target target);

#endif
