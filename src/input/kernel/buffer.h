/* Buffers, and the arguments that point into them: TYPE:COUNT[:FILL], or [(TYPE *)]NAME[+EXPR]. */
#ifndef GM_SRC_INPUT_KERNEL_BUFFER_H
#define GM_SRC_INPUT_KERNEL_BUFFER_H

#include "src/input/kernel/kernel.h"
#include "src/input/kernel/words.h"

/* It joins the launch when something first points into it. */
typedef struct gm_named_buffer {
    gm_snippet name, text;
    bool is_from_flag;
    uint32_t number; /* in the launch, from 1; 0 until then */
    gm_element_type element;
} gm_named_buffer;

/* What follows `with`: the pointers, tensor maps and textures that a buffer or a symbol holds. */
typedef struct gm_held_text {
    gm_snippet text;
    const char *name;
    gm_location location;
    uint64_t bytes;
} gm_held_text;

typedef struct gm_buffer_table {
    GM_LIST(gm_named_buffer) named;
    GM_LIST(gm_held_text) held; /* read last, as it may point to more buffers, or in a circle */
} gm_buffer_table;

/* False for a param, and for a word such as null that is an argument by itself. */
bool gm_can_name_buffer(const gm_kernel_context *context, const char *name);
/* A flag replaces the kernel file's buffer of the same name. */
void gm_name_buffers(const gm_kernel_context *context, gm_assignments flags, gm_assignments file);
/* After all that can point to them is read. */
void gm_check_unused_buffers(const gm_kernel_context *context);

bool gm_is_buffer_text(const char *text);
/* A buffer, or a pointer into a named one. */
bool gm_is_pointer_text(const gm_kernel_context *context, const char *text);

/* Takes ` with {...}` off a buffer's text, and returns the braces. Their text is NULL for none. */
gm_snippet gm_take_held(gm_task *task, gm_snippet *text);
/* Sets the size and the fill. `usual` is the type of a bare `buffer`. */
gm_buffer gm_read_buffer(const gm_kernel_context *context, gm_snippet text, gm_type usual,
                         uint64_t seed);

/* What takes a pointer, a tensor map or a texture. */
typedef struct gm_pointer_target {
    const char *name;
    gm_type usual;
    gm_location location;
} gm_pointer_target;

typedef struct gm_pointee {
    uint32_t buffer;
    uint64_t offset;
    gm_element_type element; /* of the pointer's cast, or else of the buffer */
} gm_pointee;

/* Adds the buffer to the launch, if it is new. */
gm_pointee gm_read_pointer(const gm_kernel_context *context, gm_snippet text,
                           gm_pointer_target target);
/* Adds a pointer to the launch. */
void gm_add_pointer(const gm_kernel_context *context, gm_location location, gm_pointee pointee);
/* What to write in place of `text`, which is no pointer. */
const char *gm_pointer_hint(const gm_kernel_context *context, const char *text);

#endif
