/* Barriers while a block runs: their phases, who waits for them, and what the trace keeps. */
#ifndef GM_MODEL_EXEC_PHASES_H
#define GM_MODEL_EXEC_PHASES_H

#include "model/exec/plan.h"
#include "model/exec/trace.h"

/* What a signal tells of the iteration that made it: see pace.c. */
typedef struct gm_pace {
    const gm_loop *leader; /* NULL where it tells nothing */
    double weight;
    uint64_t time;   /* at which the leader signalled */
    bool is_relayed; /* by a warp that follows */
} gm_pace;

/* A phase that has a barrier of its own in the trace. */
typedef struct gm_recorded_phase {
    uint64_t ordinal;
    uint32_t barrier; /* 0 for an unused entry */
    bool is_awaited;
} gm_recorded_phase;

enum { GM_RECENT_PHASES = 4, GM_MBARRIER_BYTES = 8 };

typedef struct gm_live_barrier {
    gm_barrier_state state;
    uint64_t ordinal; /* of the open phase, counted across initialisations */
    gm_pace open_pace, pace;
    gm_recorded_phase recent[GM_RECENT_PHASES]; /* by ordinal, modulo their number */
    uint32_t waiters;
    /* Of an mbarrier. */
    uint32_t address, index;
    const gm_inst *init; /* NULL until it is initialised, and once it is invalidated */
    bool has_peers;      /* another block has signalled it */
    uint64_t announced;  /* bytes, in the open phase */
} gm_live_barrier;

/* What one lane sends to the mbarrier at one offset, in each block of `ranks`. */
typedef struct gm_signal {
    uint32_t lane, ranks;
    uint64_t address;
    uint32_t arrivals, drops;
    int64_t bytes; /* as for gm_signal_barrier() */
    bool is_multicast;
} gm_signal;

#endif
