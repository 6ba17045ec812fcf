#include "model/ir/tensor_map.h"

#include "model/base/task.h"

enum { LONGEST_BOX_SIDE = 256, LONGEST_ELEMENT_STRIDE = 8, INTERLEAVE_UNIT = 16 };

/* In the order of PTX's numbers. */
static const gm_tensor_type ptx_types[] = {
    GM_TENSOR_U8,       GM_TENSOR_U16, GM_TENSOR_U32,       GM_TENSOR_S32,
    GM_TENSOR_U64,      GM_TENSOR_S64, GM_TENSOR_F16,       GM_TENSOR_F32,
    GM_TENSOR_F32_FTZ,  GM_TENSOR_F64, GM_TENSOR_BF16,      GM_TENSOR_TF32,
    GM_TENSOR_TF32_FTZ, GM_TENSOR_U4,  GM_TENSOR_U4_PADDED, GM_TENSOR_U6_PADDED};

gm_map_slot gm_map_slot_of(gm_map_field field, uint32_t dimension) {
    dimension = GM_MIN(dimension, GM_TENSOR_MAX_RANK - 1);
    switch (field) {
    case GM_MAP_ADDRESS: return (gm_map_slot){.at = 0, .bytes = 8};
    case GM_MAP_STRIDE: return (gm_map_slot){.at = 8 + 8 * dimension, .bytes = 8};
    case GM_MAP_EXTENT: return (gm_map_slot){.at = 48 + 4 * dimension, .bytes = 4};
    case GM_MAP_BOX: return (gm_map_slot){.at = 68 + 4 * dimension, .bytes = 4};
    case GM_MAP_ELEMENT_STRIDE: return (gm_map_slot){.at = 88 + 4 * dimension, .bytes = 4};
    default: return (gm_map_slot){.at = 108 + field, .bytes = 1};
    }
}

static void put(uint8_t *bytes, gm_map_field field, uint32_t dimension, uint64_t value) {
    gm_map_slot slot = gm_map_slot_of(field, dimension);
    for (uint32_t i = 0; i < slot.bytes; i++)
        bytes[slot.at + i] = (uint8_t)(value >> 8 * i);
}

static uint64_t get(const uint8_t *bytes, gm_map_field field, uint32_t dimension) {
    gm_map_slot slot = gm_map_slot_of(field, dimension);
    uint64_t value = 0;
    for (uint32_t i = slot.bytes; i--;)
        value = value << 8 | bytes[slot.at + i];
    return value;
}

void gm_pack_tensor_map(const gm_tensor_map *map, uint64_t address,
                        uint8_t bytes[GM_TENSOR_MAP_BYTES]) {
    put(bytes, GM_MAP_ADDRESS, 0, address);
    put(bytes, GM_MAP_RANK, 0, map->rank - 1);
    for (uint32_t i = 0; i < map->rank; i++) {
        put(bytes, GM_MAP_EXTENT, i, map->extents[i]);
        put(bytes, GM_MAP_BOX, i, map->box[i]);
        put(bytes, GM_MAP_ELEMENT_STRIDE, i, GM_MAX(map->element_strides[i], 1));
        if (i)
            put(bytes, GM_MAP_STRIDE, i - 1, map->strides[i]);
    }
    for (size_t number = 0; number < GM_COUNT(ptx_types); number++)
        if (ptx_types[number] == map->type)
            put(bytes, GM_MAP_ELEMENT_TYPE, 0, number);
    uint32_t mode = GM_MIN(map->swizzle, GM_SWIZZLE_128);
    put(bytes, GM_MAP_SWIZZLE, 0, mode);
    put(bytes, GM_MAP_SWIZZLE_ATOMICITY, 0, map->swizzle - mode);
    put(bytes, GM_MAP_INTERLEAVE, 0, map->interleave / INTERLEAVE_UNIT);
    put(bytes, GM_MAP_FILL, 0, map->fills_nan);
}

static bool unpack_dimension(const uint8_t *bytes, gm_tensor_map *map, uint32_t i) {
    uint64_t extent = get(bytes, GM_MAP_EXTENT, i);
    map->extents[i] = extent ? extent : UINT64_C(1) << 32;
    map->box[i] = (uint32_t)get(bytes, GM_MAP_BOX, i);
    map->element_strides[i] = (uint32_t)get(bytes, GM_MAP_ELEMENT_STRIDE, i);
    map->strides[i] = i ? get(bytes, GM_MAP_STRIDE, i - 1) : 0;
    return map->box[i] && map->box[i] <= LONGEST_BOX_SIDE && map->element_strides[i] &&
           map->element_strides[i] <= LONGEST_ELEMENT_STRIDE;
}

bool gm_unpack_tensor_map(const uint8_t bytes[GM_TENSOR_MAP_BYTES], gm_tensor_map *map) {
    uint64_t type = get(bytes, GM_MAP_ELEMENT_TYPE, 0), mode = get(bytes, GM_MAP_SWIZZLE, 0);
    uint64_t swizzle =
        mode + (mode == GM_SWIZZLE_128 ? get(bytes, GM_MAP_SWIZZLE_ATOMICITY, 0) : 0);
    *map =
        (gm_tensor_map){.offset = get(bytes, GM_MAP_ADDRESS, 0),
                        .rank = (uint32_t)get(bytes, GM_MAP_RANK, 0) + 1,
                        .interleave = (uint32_t)get(bytes, GM_MAP_INTERLEAVE, 0) * INTERLEAVE_UNIT,
                        .fills_nan = get(bytes, GM_MAP_FILL, 0)};
    if (type >= GM_COUNT(ptx_types) || mode > GM_SWIZZLE_128 || swizzle >= GM_SWIZZLE_COUNT ||
        map->rank > GM_TENSOR_MAX_RANK)
        return false;
    map->type = ptx_types[type];
    map->swizzle = (gm_swizzle)swizzle;
    for (uint32_t i = 0; i < map->rank; i++)
        if (!unpack_dimension(bytes, map, i))
            return false;
    return true;
}
