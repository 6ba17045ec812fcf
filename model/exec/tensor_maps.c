/* Tensor maps in memory: reading one, and building one on the device. */
#include "model/exec/memory.h"
#include "model/exec/requests.h"

enum { WORD = 8 };

const gm_tensor_map *gm_tensor_map_at(gm_executor *executor, uint64_t address) {
    gm_known_map *known = &executor->maps[gm_hash(address) % GM_KNOWN_MAPS];
    if (known->address != address || known->as_of != executor->map_changes) {
        uint8_t bytes[GM_TENSOR_MAP_BYTES];
        for (uint32_t at = 0; at < GM_TENSOR_MAP_BYTES; at += WORD) {
            uint64_t word = gm_read_memory(executor, address / WORD * WORD + at, WORD);
            for (uint32_t i = 0; i < WORD; i++)
                bytes[at + i] = (uint8_t)(word >> 8 * i);
        }
        known->address = address;
        known->as_of = executor->map_changes;
        known->is_valid = gm_unpack_tensor_map(bytes, &known->map);
    }
    return known->is_valid ? &known->map : NULL;
}

static uint64_t address_in(uint64_t address, gm_space space) {
    return (space == GM_SPACE_SHARED ? (uint32_t)address : address) / WORD * WORD;
}

void gm_change_tensor_map(gm_executor *executor, gm_warp *warp, const gm_inst *inst,
                          uint32_t mask) {
    const gm_lanes *to = gm_register(executor, warp, inst->sources[0]),
                   *from = gm_register(executor, warp, inst->sources[1]);
    executor->map_changes++;
    executor->notes.work += GM_SLOW_STEP;
    if (inst->op == GM_OP_SET_TENSOR_MAP) {
        gm_map_slot slot = gm_map_slot_of(inst->mode, inst->rank);
        GM_EACH_LANE (lane, mask)
            gm_write_memory(executor, address_in(gm_lane(to, lane), inst->space) + slot.at,
                            slot.bytes, gm_lane(from, lane));
        return;
    }
    uint32_t lane = __builtin_ctz(mask);
    uint64_t source = address_in(gm_lane(from, lane), GM_SPACE_SHARED);
    for (uint32_t at = 0; at < GM_TENSOR_MAP_BYTES; at += WORD)
        gm_write_memory(executor, address_in(gm_lane(to, lane), GM_SPACE_GLOBAL) + at, WORD,
                        gm_read_memory(executor, source + at, WORD));
}
