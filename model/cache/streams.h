/* A stream is all that a launch reads of one buffer, or all that it writes to one. */
#ifndef GM_MODEL_CACHE_STREAMS_H
#define GM_MODEL_CACHE_STREAMS_H

#include "model/cache/traffic.h"

enum {
    GM_AXES = 3,
    GM_SHARINGS = 1 << GM_AXES, /* bit a: the block before along axis a touches it too */
    GM_REUSE_BINS = 12,         /* bin i: touched again after about 2^-i of the block's life */
    GM_MAX_RUNGS = 72,
    GM_RECORD_LIMIT = 1 << 14
};

/* Bytes, in the pieces that DRAM moves, for the whole grid. */
typedef struct gm_touches {
    double first[GM_SHARINGS]; /* that their block had not touched before */
    double again[GM_REUSE_BINS];
} gm_touches;

typedef struct gm_stream {
    uint32_t region; /* 0 for local memory */
    bool writes, is_used, has_atomics, depends_on_data;
    gm_touches touches;
    /* Of one block's footprint. */
    double piece_bytes, useful_bytes; /* the pieces, and the bytes of them that it touches */
    double unfilled_bytes;            /* in sectors that it writes in part without reading them */
    double busy_bytes;                /* the pieces at what they cost DRAM */
    double hottest_share;             /* of its atomics, on the busiest unit that others use too */
    double group[GM_AXES];            /* blocks in a row along each axis that can share a piece */
    /* Bytes that the addresses of the first so many blocks span: see gm_survey's `rungs`. */
    double span[GM_MAX_RUNGS];
    size_t rungs_seen, last_rung_seen; /* those whose last block touches it; the latest, from 1 */
    uint32_t fronts;                   /* separate ranges that a wave sweeps at once */
    bool is_dispersed; /* a wave's requests lie far apart, as where each warp has a row */
    double crowding;   /* how many blocks of a wave must be at the same address at the same time */
} gm_stream;

typedef struct gm_survey {
    const gm_traffic_question *question;
    const gm_launch *launch;
    double blocks;
    gm_stream *streams; /* twice the region, plus 1 for writes */
    size_t stream_count;
    gm_stream **stream_of; /* by site; NULL where it does not reach L2 */
    gm_touches *touches;   /* by site */
    double rungs[GM_MAX_RUNGS];
    size_t rung_count;
} gm_survey;

static inline uint32_t gm_sector_mask(const gm_line_access *line) {
    return (line->byte_masks[0] != 0) | (line->byte_masks[1] != 0) << 1 |
           (line->byte_masks[2] != 0) << 2 | (line->byte_masks[3] != 0) << 3;
}

/* The bytes that DRAM serves without opening another page. */
enum { GM_PAGE_LINES = 4 };

/* What opening a page costs, as the bytes that could be moved meanwhile. */
static inline double gm_page_opening_bytes(const gm_gpu *gpu) {
    double slowdown = gpu->dram.read_bandwidth / gpu->dram.scattered_bandwidth;
    return slowdown > 1 ? gpu->dram.access_bytes * (slowdown - 1) : 0;
}

double gm_first_touches(const gm_touches *touches);
/* Compares the typical block's addresses with its own earlier ones and with its neighbours'. */
void gm_find_touches(gm_task *task, gm_survey *survey);
/* Sets each stream's `span`, `group` and `crowding`. */
void gm_find_spans(gm_task *task, gm_survey *survey);

#endif
