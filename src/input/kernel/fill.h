/* What buffers and arrays hold. */
#ifndef GM_SRC_INPUT_KERNEL_FILL_H
#define GM_SRC_INPUT_KERNEL_FILL_H

#include "src/input/kernel/kernel.h"

/* Far beyond any GPU, and small enough that sums of sizes do not overflow. */
#define GM_MAX_BUFFER_BYTES (UINT64_C(1) << 50)

/* The memory to fill: a buffer of unstated size takes only the default. */
typedef struct gm_fill_target {
    gm_type type;
    uint64_t bytes, seed;
} gm_fill_target;

/* `text.text` is NULL for the default. */
gm_fill gm_read_fill(const gm_kernel_context *context, gm_snippet text, gm_fill_target target);

/* As an argument spells it: "i32". */
const char *gm_buffer_type_name(gm_task *task, gm_type type);

/* The elements of a .npy file, which must be of `type`. Any other file is all elements. Of
 * several arrays it gives the first, as NumPy does, or all together: whichever has `wanted` bytes.
 */
gm_bytes gm_npy_elements(gm_task *task, gm_bytes file, gm_type type, uint64_t wanted,
                         gm_snippet path);

#endif
