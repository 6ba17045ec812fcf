#include "model/calc/layout.h"

enum { BANK_CYCLE_BITS = 7, BANK_CYCLE_BYTES = 1 << BANK_CYCLE_BITS, LONGEST_SHIFT = 16 };

uint64_t gm_relocate(const gm_layout *layout, uint64_t offset) {
    if (layout->pad_bytes)
        offset += offset / layout->row_bytes * layout->pad_bytes;
    return offset ^ (offset >> layout->shift & ((UINT64_C(1) << layout->bits) - 1) << layout->base);
}

static bool clears_request(const gm_layout *layout, const gm_shared_request *request) {
    uint64_t moved[GM_WARP_SIZE] = {0};
    uint32_t last = request->bytes - 1;
    for (uint32_t lane = 0; lane < GM_WARP_SIZE; lane++) {
        if (!(request->active >> lane & 1))
            continue;
        moved[lane] = gm_relocate(layout, request->addresses[lane]);
        bool whole = gm_relocate(layout, request->addresses[lane] + last) == moved[lane] + last;
        if (moved[lane] % request->bytes || !whole)
            return false;
    }
    gm_banking cost = gm_bank_request(moved, request->active, request->bytes, request->op);
    return cost.wavefronts == cost.ideal_wavefronts;
}

/* `*hardest` is the request that the last layout failed on, and most likely fails this one. */
static bool clears_all(const gm_layout *layout, const gm_shared_request *requests, size_t count,
                       size_t *hardest) {
    for (size_t tried = 0; tried < count; tried++, *hardest = (*hardest + 1) % count)
        if (!clears_request(layout, &requests[*hardest]))
            return false;
    return true;
}

gm_layout gm_find_padding(const gm_shared_request *requests, size_t count, uint32_t element_bytes,
                          uint32_t row_bytes) {
    size_t hardest = 0;
    /* Banks repeat, so a longer padding can do nothing new. */
    for (uint32_t elements = 1; row_bytes && elements < BANK_CYCLE_BYTES; elements++) {
        gm_layout layout = {row_bytes, elements * element_bytes};
        if (layout.pad_bytes % BANK_CYCLE_BYTES == 0)
            break;
        if (clears_all(&layout, requests, count, &hardest))
            return layout;
    }
    return (gm_layout){0};
}

/* A swizzle must not split a word, an element or a lane's bytes. */
static uint32_t lowest_base(const gm_shared_request *requests, size_t count,
                            uint32_t element_bytes) {
    uint32_t widest = element_bytes > GM_BANK_BYTES ? element_bytes : GM_BANK_BYTES;
    for (size_t i = 0; i < count; i++)
        widest = requests[i].bytes > widest ? requests[i].bytes : widest;
    return (uint32_t)__builtin_ctz(widest);
}

gm_layout gm_find_swizzle(const gm_shared_request *requests, size_t count, uint32_t element_bytes) {
    if (element_bytes & (element_bytes - 1))
        return (gm_layout){0};
    size_t hardest = 0;
    uint32_t lowest = lowest_base(requests, count, element_bytes);
    gm_layout layout = {0};
    for (layout.bits = 1; lowest + layout.bits <= BANK_CYCLE_BITS; layout.bits++)
        for (layout.base = lowest; layout.base + layout.bits <= BANK_CYCLE_BITS; layout.base++)
            for (layout.shift = layout.bits; layout.shift <= LONGEST_SHIFT; layout.shift++)
                if (clears_all(&layout, requests, count, &hardest))
                    return layout;
    return (gm_layout){0};
}
