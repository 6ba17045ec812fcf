/* Layouts of a shared array that clear its bank conflicts. */
#ifndef GM_MODEL_CALC_LAYOUT_H
#define GM_MODEL_CALC_LAYOUT_H

#include "model/calc/access.h"

#include <stddef.h>

typedef struct gm_shared_request {
    uint64_t addresses[GM_WARP_SIZE]; /* from the array's start */
    uint32_t active, bytes;
    gm_shared_op op;
} gm_shared_request;

/* All zeros leaves an array as it is. */
typedef struct gm_layout {
    uint32_t row_bytes, pad_bytes; /* each row is followed by the padding */
    /* CuTe's Swizzle<bits, base, shift> of the byte offset: the `bits` bits from `base` up are
     * XORed with those `shift` places higher. */
    uint32_t bits, base, shift;
} gm_layout;

uint64_t gm_relocate(const gm_layout *layout, uint64_t offset);

/* The least padding, in whole elements, that keeps every request aligned and frees it of conflicts.
 * pad_bytes is 0 where there is none. */
gm_layout gm_find_padding(const gm_shared_request *requests, size_t count, uint32_t element_bytes,
                          uint32_t row_bytes);

/* The swizzle of fewest bits that does the same; bits is 0 where there is none. It moves bytes
 * within aligned pieces of 1 << (base + bits), so the array's size must be a multiple of that. */
gm_layout gm_find_swizzle(const gm_shared_request *requests, size_t count, uint32_t element_bytes);

#endif
