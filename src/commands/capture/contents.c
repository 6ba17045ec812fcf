/* Puts a buffer's contents together from the pieces that the recorder saved. */
#include "src/commands/capture/plan.h"

static uint64_t end_of(const gm_log_contents *piece) {
    return piece->address + piece->size;
}

/* The pieces come stretch by stretch, and the stretches in no order. */
static bool is_covered(const gm_recorded_launch *launch, uint64_t start, uint64_t end) {
    for (uint64_t before = 0; start < end && start != before;) {
        before = start;
        GM_EACH (const gm_log_contents, piece, launch->contents)
            if (start - piece->address < piece->size)
                start = end_of(piece);
    }
    return start >= end;
}

/* What decides runs from its pointer to the next. */
static bool has_what_decides(const gm_recorded_launch *launch, const gm_planned_memory *memory) {
    uint64_t end = memory->start + memory->used;
    if (!memory->first)
        return is_covered(launch, memory->start, end);
    const gm_target *beyond = launch->plan->targets.items + launch->plan->targets.count;
    for (const gm_target *target = memory->first, *next = target;
         target < beyond && target->buffer == memory->first->buffer; target++) {
        while (next < beyond && next->pointer.address <= target->pointer.address)
            next++;
        if (target->decides &&
            !is_covered(launch, target->pointer.address,
                        next < beyond ? GM_MIN(next->pointer.address, end) : end))
            return false;
    }
    return true;
}

gm_bytes gm_gather_contents(gm_task *task, const gm_recording *recording,
                            const gm_recorded_launch *launch, const gm_planned_memory *memory,
                            bool *is_missing) {
    uint64_t start = memory->start, end = start, limit = start + memory->kept;
    *is_missing |= memory->used > memory->kept || !has_what_decides(launch, memory);
    GM_EACH (const gm_log_contents, piece, launch->contents)
        if (piece->blob && piece->address < limit)
            end = GM_MAX(end, GM_MIN(end_of(piece), limit));
    size_t size = (size_t)(end - start);
    uint8_t *bytes = GM_NEW(task, uint8_t, size + 1);
    gm_task scratch = gm_scratch(task);
    GM_EACH (const gm_log_contents, piece, launch->contents) {
        uint64_t from = GM_MAX(piece->address, start), to = GM_MIN(end_of(piece), end);
        if (!piece->blob || from >= to)
            continue;
        gm_bytes blob = gm_read_blob(&scratch, recording, piece->blob);
        if (blob.size == piece->size)
            memcpy(bytes + (from - start), blob.bytes + (from - piece->address), to - from);
        else
            *is_missing = true;
        gm_release(scratch.arena);
    }
    while (size && !bytes[size - 1])
        size--;
    return (gm_bytes){bytes, size};
}

uint64_t gm_hash_contents(const gm_recorded_launch *launch, uint64_t start, uint64_t end) {
    uint64_t hash = 0;
    GM_EACH (const gm_log_contents, piece, launch->contents)
        if (piece->address < end && end_of(piece) > start)
            hash += gm_hash(gm_hash(piece->address - start + piece->size) + piece->blob);
    return hash;
}

bool gm_may_be_stale(const gm_recorded_launch *launch) {
    GM_EACH (const gm_target, target, launch->plan->targets)
        GM_EACH (const uint64_t, address, launch->shared_in_graph)
            if (target->decides && target->pointer.address == *address)
                return true;
    return false;
}
