/* What one bulk copy moves: a box of a tensor in global memory, and its bytes in shared memory. */
#ifndef GM_MODEL_EXEC_BOX_H
#define GM_MODEL_EXEC_BOX_H

#include "model/ir/tensor_map.h"

/* A box is rows along the innermost axis. Contiguous bytes are a box of one row. */
typedef struct gm_bulk_box {
    uint64_t tensor; /* its address */
    uint64_t strides[GM_TENSOR_MAX_RANK], extents[GM_TENSOR_MAX_RANK];
    int64_t start[GM_TENSOR_MAX_RANK];
    uint32_t counts[GM_TENSOR_MAX_RANK], steps[GM_TENSOR_MAX_RANK];
    int64_t chosen_rows[4]; /* of a gather or a scatter, in place of start[1] */
    bool has_chosen_rows;
    uint32_t rank;
    gm_tensor_type type;
    gm_swizzle swizzle;
    bool fills_nan;
    uint64_t shared; /* its address there */
} gm_bulk_box;

gm_bulk_box gm_contiguous_box(uint64_t address, uint32_t bytes);
/* `coordinates` are as a BULK_COPY of that form has them. */
gm_bulk_box gm_tensor_box(const gm_tensor_map *map, gm_box form, const int64_t *coordinates);

uint64_t gm_box_rows(const gm_bulk_box *box);
/* What it counts for on a barrier: all of it, whether it lies inside the tensor or not. */
uint64_t gm_box_bytes(const gm_bulk_box *box);
/* What it spans in shared memory, with any padding. */
uint64_t gm_box_span(const gm_bulk_box *box);

typedef struct gm_byte_run {
    uint64_t address, bytes;
} gm_byte_run;

/* The part of a row that lies inside the tensor. It may have no bytes. */
gm_byte_run gm_box_row(const gm_bulk_box *box, uint64_t row);

typedef enum gm_box_byte { GM_BYTE_INSIDE, GM_BYTE_OFF_EDGE, GM_BYTE_PADDING } gm_box_byte;

/* What lies at an address in its span of shared memory. Sets *global for a byte that is inside. */
gm_box_byte gm_box_source(const gm_bulk_box *box, uint64_t shared, uint64_t *global);

#endif
