/* A tensor map as 128 bytes of memory. The hardware's form is not documented, and a kernel may only
 * copy the bytes or change them through tensormap.replace, so the model has a form of its own. */
#ifndef GM_MODEL_IR_TENSOR_MAP_H
#define GM_MODEL_IR_TENSOR_MAP_H

#include "model/ir/descriptors.h"
#include "model/ir/opcodes.h"

/* Where a field lies, for one dimension. It holds the number that tensormap.replace takes. */
typedef struct gm_map_slot {
    uint32_t at, bytes;
} gm_map_slot;

gm_map_slot gm_map_slot_of(gm_map_field field, uint32_t dimension);

/* `address` is that of the tensor. */
void gm_pack_tensor_map(const gm_tensor_map *map, uint64_t address,
                        uint8_t bytes[GM_TENSOR_MAP_BYTES]);
/* Sets `offset` to the tensor's address. Returns false where the bytes hold no map. */
bool gm_unpack_tensor_map(const uint8_t bytes[GM_TENSOR_MAP_BYTES], gm_tensor_map *map);

#endif
