/* A box lies in shared memory row after row. With a swizzle, each row takes at least the swizzle's
 * span, and pieces of 16 bytes or more trade places within a span by the number of their line. */
#include "model/exec/box.h"

#include "model/base/task.h"

enum { PADDED_GROUP = 16 /* values, and the bytes that they take in shared memory */ };

gm_bulk_box gm_contiguous_box(uint64_t address, uint32_t bytes) {
    return (gm_bulk_box){.tensor = address,
                         .extents = {bytes},
                         .counts = {bytes},
                         .steps = {1},
                         .rank = 1,
                         .type = GM_TENSOR_U8};
}

gm_bulk_box gm_tensor_box(const gm_tensor_map *map, gm_box form, const int64_t *coordinates) {
    gm_bulk_box box = {.tensor = map->offset,
                       .rank = map->rank,
                       .type = map->type,
                       .swizzle = map->swizzle,
                       .fills_nan = map->fills_nan,
                       .has_chosen_rows = form == GM_BOX_FOUR_ROWS};
    for (uint32_t i = 0; i < map->rank; i++) {
        box.strides[i] = map->strides[i];
        box.extents[i] = map->extents[i];
        box.start[i] = coordinates[i];
        box.steps[i] = i ? map->element_strides[i] : 1; /* a row is always dense */
        box.counts[i] = (map->box[i] + box.steps[i] - 1) / box.steps[i];
    }
    for (size_t i = 0; box.has_chosen_rows && i < GM_COUNT(box.chosen_rows); i++) {
        box.chosen_rows[i] = coordinates[i + 1];
        box.counts[1] = GM_COUNT(box.chosen_rows);
    }
    return box;
}

uint64_t gm_box_rows(const gm_bulk_box *box) {
    uint64_t rows = 1;
    for (uint32_t i = 1; i < box->rank; i++)
        rows *= box->counts[i];
    return rows;
}

uint64_t gm_box_bytes(const gm_bulk_box *box) {
    return gm_box_rows(box) * box->counts[0] * gm_tensor_types[box->type].bits / 8;
}

static uint64_t row_pitch(const gm_bulk_box *box) {
    uint64_t bytes = (uint64_t)box->counts[0] * gm_tensor_types[box->type].shared_bits / 8;
    return GM_MAX(bytes, box->rank > 1 ? gm_swizzle_span(box->swizzle) : 0);
}

uint64_t gm_box_span(const gm_bulk_box *box) {
    return gm_box_rows(box) * row_pitch(box);
}

/* The address of the element at column 0. Returns false where the row lies off the edge. */
static bool find_row(const gm_bulk_box *box, uint64_t row, uint64_t *address) {
    *address = box->tensor;
    for (uint32_t i = 1; i < box->rank; i++) {
        uint64_t nth = row % box->counts[i];
        int64_t at = box->has_chosen_rows ? box->chosen_rows[nth % GM_COUNT(box->chosen_rows)]
                                          : box->start[i] + (int64_t)(nth * box->steps[i]);
        if ((uint64_t)at >= box->extents[i])
            return false;
        *address += (uint64_t)at * box->strides[i];
        row /= box->counts[i];
    }
    return true;
}

gm_byte_run gm_box_row(const gm_bulk_box *box, uint64_t row) {
    int64_t first = GM_MAX(box->start[0], 0),
            end = GM_MIN(box->start[0] + box->counts[0], (int64_t)box->extents[0]);
    uint64_t address, bits = gm_tensor_types[box->type].bits;
    if (first >= end || !find_row(box, row, &address))
        return (gm_byte_run){0};
    return (gm_byte_run){.address = address + (uint64_t)first * bits / 8,
                         .bytes = ((uint64_t)(end - first) * bits + 7) / 8};
}

/* It is its own inverse. */
static uint64_t swizzled(gm_swizzle swizzle, uint64_t address) {
    uint64_t line = address >> 7;
    switch (swizzle) {
    case GM_SWIZZLE_32: return address ^ (line & 1) << 4;
    case GM_SWIZZLE_64: return address ^ (line & 3) << 4;
    case GM_SWIZZLE_128: return address ^ (line & 7) << 4;
    case GM_SWIZZLE_128_ATOM_32: return address ^ (line & 3) << 5;
    case GM_SWIZZLE_128_ATOM_32_FLIP_8: return address ^ (line & 3) << 5 ^ (line & 1) << 3;
    case GM_SWIZZLE_128_ATOM_64: return address ^ (line & 1) << 6;
    default: return address;
    }
}

gm_box_byte gm_box_source(const gm_bulk_box *box, uint64_t shared, uint64_t *global) {
    const gm_tensor_type_info *type = &gm_tensor_types[box->type];
    uint64_t offset = swizzled(box->swizzle, shared) - box->shared, pitch = row_pitch(box);
    if (offset >= gm_box_span(box))
        return GM_BYTE_PADDING;
    uint64_t within = offset % pitch;
    if (type->shared_bits != type->bits) {
        uint64_t packed = (uint64_t)PADDED_GROUP * type->bits / 8;
        if (within % PADDED_GROUP >= packed)
            return GM_BYTE_PADDING;
        within = within / PADDED_GROUP * packed + within % PADDED_GROUP;
    }
    if (within * 8 >= (uint64_t)box->counts[0] * type->bits)
        return GM_BYTE_PADDING;
    int64_t column = box->start[0] + (int64_t)(within * 8 / type->bits);
    if ((uint64_t)column >= box->extents[0] || !find_row(box, offset / pitch, global))
        return GM_BYTE_OFF_EDGE;
    *global += (uint64_t)(box->start[0] * type->bits / 8) + within;
    return GM_BYTE_INSIDE;
}
