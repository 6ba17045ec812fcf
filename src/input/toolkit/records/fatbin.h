/* The device code in a program, a library, an object file or a fat binary. None of it is run. */
#ifndef GM_SRC_INPUT_TOOLKIT_RECORDS_FATBIN_H
#define GM_SRC_INPUT_TOOLKIT_RECORDS_FATBIN_H

#include "src/front/ptx/ptx.h"
#include "src/input/toolkit/records/record.h"

/* The PTX or the cubin of one source file, for one target. */
typedef struct gm_image {
    bool is_ptx;
    gm_ptx_target target;
    size_t module;         /* the source file's number, from 0; a module's images are adjacent */
    uint32_t register_cap; /* the -maxrregcount that goes with PTX, or 0 */
    gm_bytes stored;
    uint64_t flags, size; /* the second, once unpacked */
} gm_image;

typedef struct gm_binary {
    const char *path;
    GM_LIST(gm_image) images;
} gm_binary;

/* By its first bytes. A cubin is not one. */
bool gm_is_binary(gm_bytes bytes);
/* How many bytes of the input at `path` may be read: more for a binary than for text. */
size_t gm_input_limit(const char *path);

/* It points into `path` and `bytes`. Fails where they are damaged, or hold no PTX and no cubin. */
const gm_binary *gm_read_binary(gm_task *task, const char *path, gm_bytes bytes);
gm_bytes gm_unpack_image(gm_task *task, const gm_binary *binary, const gm_image *image);
/* Of a cubin. Only the figures stay in memory. */
gm_kernel_record_list gm_kernels_in_image(gm_task *task, const gm_binary *binary,
                                          const gm_image *image);

/* Adds the kernels of its cubins. */
void gm_find_in_binary(gm_kernel_records *all, const gm_binary *binary);

#endif
