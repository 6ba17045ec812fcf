/* Which allocation an address is in. The driver says, and its answers are kept until something is
 * freed. It takes each mapping of virtual memory for an allocation, so there the mappings that
 * adjoin within one reservation are joined: PyTorch's expandable segments lay tensors across them.
 */
#include "cuda/recorder/recorder.h"

#include <stdlib.h>

enum { CACHED_ADDRESSES = 4096, MOST_RANGES = 4096 };

/* Below and above these, a word is a number. */
static const uint64_t LOWEST_ADDRESS = 1ULL << 32, HIGHEST_ADDRESS = 1ULL << 57;

typedef struct range {
    uint64_t base, size;
} range;

typedef struct ranges {
    range items[MOST_RANGES];
    size_t count;
} ranges;

static struct {
    gm_log_pointer pointer;
    uint64_t epoch;
} cache[CACHED_ADDRESSES];
static uint64_t epoch = 1;
static ranges reservations, graph_allocations;
static range last_joined; /* in this epoch */

static bool holds(range extent, uint64_t address) {
    return address - extent.base < extent.size;
}

static range *range_with(ranges *list, uint64_t address) {
    for (size_t i = list->count; i--;)
        if (holds(list->items[i], address))
            return &list->items[i];
    return NULL;
}

static void add_range(ranges *list, range added) {
    range *old = range_with(list, added.base);
    if (old && old->base == added.base)
        *old = added;
    else if (list->count < MOST_RANGES)
        list->items[list->count++] = added;
}

static range ask_driver(uint64_t address) {
    CUdeviceptr base = 0;
    size_t size = 0;
    return gm_cuda.cuMemGetAddressRange(&base, &size, address) ? (range){0} : (range){base, size};
}

static range join_mappings(range found, range reserved) {
    if (holds(last_joined, found.base))
        return last_joined;
    range next;
    while (holds(reserved, found.base - 1) && (next = ask_driver(found.base - 1)).size)
        found = (range){next.base, found.base + found.size - next.base};
    while (holds(reserved, found.base + found.size) &&
           (next = ask_driver(found.base + found.size)).size)
        found.size = next.base + next.size - found.base;
    return last_joined = found;
}

static gm_log_pointer allocation_at(uint64_t address) {
    range found = ask_driver(address);
    const range *known = range_with(found.size ? &reservations : &graph_allocations, address);
    if (known)
        found = found.size ? join_mappings(found, *known) : *known;
    if (!found.size)
        return (gm_log_pointer){0};
    unsigned type = CU_MEMORYTYPE_DEVICE, is_managed = false;
    gm_cuda.cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address);
    gm_cuda.cuPointerGetAttribute(&is_managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, address);
    return (gm_log_pointer){.base = found.base,
                            .size = found.size,
                            .is_managed = is_managed != 0,
                            .memory =
                                type == CU_MEMORYTYPE_HOST ? GM_LOG_PINNED : GM_LOG_ON_DEVICE};
}

gm_log_pointer gm_locate(uint64_t address) {
    if (address < LOWEST_ADDRESS || address >= HIGHEST_ADDRESS)
        return (gm_log_pointer){0};
    size_t slot = (gm_mix(0, address) >> 20) % CACHED_ADDRESSES;
    if (cache[slot].epoch == epoch && cache[slot].pointer.address == address)
        return cache[slot].pointer;
    gm_log_pointer pointer = allocation_at(address);
    bool is_inside = pointer.size != 0;
    if (!is_inside)
        pointer = allocation_at(address - 1);
    if (pointer.size)
        pointer.address = address;
    if (is_inside) {
        cache[slot].pointer = pointer;
        cache[slot].epoch = epoch;
    }
    return pointer;
}

void gm_add_graph_allocation(uint64_t base, uint64_t size) {
    add_range(&graph_allocations, (range){base, size});
}

static void forget_answers(const gm_call *call) {
    (void)call;
    epoch++;
    last_joined = (range){0};
}

static void after_reserve(const gm_call *call) {
    const cuMemAddressReserve_params *params = call->params;
    add_range(&reservations, (range){*params->ptr, params->size});
}

static void after_release(const gm_call *call) {
    range *freed = range_with(&reservations, ((const cuMemAddressFree_params *)call->params)->ptr);
    if (freed)
        *freed = reservations.items[--reservations.count];
}

const gm_hook gm_memory_hooks[] = {{"cuMemAddressReserve", .after = after_reserve},
                                   {"cuMemAddressFree", .after = after_release},
                                   {"cuMemMap", .after = forget_answers},
                                   {"cuMemUnmap", .after = forget_answers},
                                   {"cuMemFree_v2", .after = forget_answers},
                                   {"cuMemFreeAsync", .after = forget_answers},
                                   {"cuMemFreeHost", .after = forget_answers},
                                   {"cuMemHostUnregister", .after = forget_answers},
                                   {"cuIpcCloseMemHandle", .after = forget_answers},
                                   {"cuCtxCreate_v2", .after = forget_answers},
                                   {"cuCtxCreate_v4", .after = forget_answers},
                                   {"cuDevicePrimaryCtxRetain", .after = forget_answers},
                                   {0}};
