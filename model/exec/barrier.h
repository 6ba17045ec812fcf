/* One barrier, as the executor and timing both keep it. A phase is complete once all its arrivals
 * have come and no bytes are outstanding, and the next begins at once. That is an mbarrier. A named
 * barrier and a cluster's are the same with no bytes, and count warps. */
#ifndef GM_MODEL_EXEC_BARRIER_H
#define GM_MODEL_EXEC_BARRIER_H

#include <stdbool.h>
#include <stdint.h>

/* A block's named barriers. */
enum { GM_BARRIERS = 16 };

typedef struct gm_barrier_state {
    uint32_t expected, arrived;
    int64_t bytes;  /* announced and not landed; below 0 where they land first */
    uint64_t phase; /* how many are complete */
} gm_barrier_state;

/* Adds arrivals, and bytes: those announced above 0, and those that have landed below. Returns
 * whether that completes the phase. */
static inline bool gm_signal_barrier(gm_barrier_state *barrier, uint32_t arrivals, int64_t bytes) {
    barrier->arrived += arrivals;
    barrier->bytes += bytes;
    if (barrier->arrived < barrier->expected || barrier->bytes)
        return false;
    barrier->arrived = 0;
    barrier->phase++;
    return true;
}

#endif
