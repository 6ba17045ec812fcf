/* What a survey of a few blocks finds out about a launch. Its terms:
 *
 *   stream      all that the launch reads of one buffer, or all that it writes to one
 *   site        one memory instruction
 *   footprint   the bytes that one block touches
 *   range       the addresses from a site's lowest to its highest; a stream's is their union
 *   reuse time  the time between two touches of the same bytes
 *   lag         the distance between two blocks in launch order
 *   neighbour   the block before along an axis of the grid */
#ifndef GM_MODEL_CACHE_STREAMS_H
#define GM_MODEL_CACHE_STREAMS_H

#include "model/base/map.h"
#include "model/cache/thresholds.h"
#include "model/cache/traffic.h"

#include <math.h>

/* In a sharing, bit a says that the block before along axis a touches the same bytes. */
enum { GM_MAX_AXES = 5, GM_SHARINGS = 1 << GM_MAX_AXES };

/* Time is in waves, each the life of a block, and in logarithmic bins from 2^-11 of one. */
enum { GM_BINS_PER_DOUBLING = 4, GM_WAVE_BIN = 11 * GM_BINS_PER_DOUBLING };

static inline double gm_waves_at(size_t bin) {
    return exp2(((double)bin - GM_WAVE_BIN) / GM_BINS_PER_DOUBLING);
}

static inline size_t gm_bin_within_wave(double waves) {
    return (size_t)fmin(fmax(GM_WAVE_BIN + GM_BINS_PER_DOUBLING * log2(waves), 0), GM_WAVE_BIN - 1);
}

/* DRAM moves fetch granules, but L2 makes room for whole lines. */
typedef enum gm_grain { GM_GRANULES, GM_LINES, GM_GRAINS } gm_grain;

/* Bytes, for the whole grid. */
typedef struct gm_touches {
    double first[GM_SHARINGS];  /* that their block had not touched before */
    double reuses[GM_WAVE_BIN]; /* that it had: a histogram of their reuse times */
} gm_touches;

/* A stream's first touches, by which block touched the same bytes last. */
typedef struct gm_reuse {
    double after[GM_MAX_AXES]; /* the one before along an axis */
    double distant;            /* the one `distant_lag` before */
    double unshared;           /* none of those */
} gm_reuse;

typedef struct gm_stream {
    size_t index;    /* twice the region, plus 1 for writes */
    uint32_t region; /* 0 for local memory */
    bool writes, is_used, has_atomics, depends_on_data;
    bool has_several_buffers; /* a site chooses between them, so that ranges tell nothing */
    double sectors, requested_bytes;
    size_t main_site; /* that with the most sectors */
    gm_touches touches[GM_GRAINS];
    gm_reuse reuse[GM_GRAINS];
    double distant_lag;   /* blocks */
    double popular_bytes; /* of its first touches, those that a far block makes too */
    /* Of one block's footprint. */
    double granule_bytes, useful_bytes; /* the granules, and the bytes of them that it touches */
    double unfilled_bytes;              /* in sectors that it writes in part without reading them */
    double busy_bytes;                  /* the granules at what they cost DRAM */
    double hottest_share;        /* of its atomics, on the busiest unit that far blocks use too */
    double hottest_sector_share; /* the same on one sector */
    /* The bytes of its address range: during a window of time, for one block, and in all. */
    double sweep[GM_WAVE_BIN + 1]; /* by bin, within a wave */
    double *range;                 /* by bin, from a wave on */
    double block_range, whole_range;
    uint64_t lowest, end; /* the addresses between which the blocks that were run touch it */
    bool is_patchy;       /* some blocks do not touch it */
    bool is_nonlinear;    /* its addresses do not move in step with the block's index */
    bool is_random;       /* they land anywhere in their range */
    double skew;       /* though more often in some places: n blocks touch n^(1 - skew) as much */
    uint32_t fronts;   /* separate ranges that a wave sweeps at once */
    bool is_dispersed; /* a wave's requests lie far apart, as where each warp has a row */
    double crowding;   /* how many blocks of a wave must be at the same address at the same time */
} gm_stream;

/* A digit of the block's number: an axis of the grid, or a part that the kernel cuts one into. */
typedef struct gm_axis {
    uint64_t stride;
    uint32_t extent;
    uint32_t first, last; /* the blocks outside these are idle */
    uint32_t typical;
    double lag;        /* busy blocks from one index to the next */
    bool is_linear;    /* addresses move in step with the index */
    bool has_odd_ends; /* though not in the first or last block, as where they are clamped */
} gm_axis;

typedef struct gm_site_survey {
    gm_stream *stream;      /* NULL where it does not reach L2 */
    gm_touches *touches;    /* by grain */
    double requests, twins; /* of the typical block: all, and those that a neighbour makes too */
} gm_site_survey;

/* How much of a block is run. A brief run has only the first and last iterations of each loop. */
typedef enum gm_depth { GM_AT_LENGTH, GM_BRIEFLY, GM_FIRST_WARP_BRIEFLY, GM_DEPTHS } gm_depth;

typedef struct gm_survey {
    const gm_traffic_question *question;
    const gm_gpu *gpu;
    const gm_launch *launch;
    uint64_t typical; /* block */
    gm_stream *streams;
    size_t stream_count;
    gm_site_survey *sites;
    size_t site_count;
    gm_axis axes[GM_MAX_AXES]; /* in launch order; at least one */
    int axis_count;
    double blocks, wave; /* busy ones: in all, and at once */
    size_t bins;         /* the last of which outlasts the launch */
    /* The probes that have been run. */
    gm_task scratch;
    gm_map positions[GM_DEPTHS]; /* from a block to its place in `known`, from 1 */
    GM_LIST(const struct gm_outline *) known;
    uint64_t work_limit;
} gm_survey;

#define GM_EACH_STREAM(stream, survey)                                                             \
    for (gm_stream * (stream) = (survey)->streams;                                                 \
         (stream) < (survey)->streams + (survey)->stream_count; (stream)++)                        \
        if ((stream)->is_used)
#define GM_EACH_SITE(site, of_stream, survey)                                                      \
    for (size_t site = 0; (site) < (survey)->site_count; (site)++)                                 \
        if ((survey)->sites[site].stream == (of_stream))

static inline uint32_t gm_sector_mask(const gm_line_access *line) {
    return (line->byte_masks[0] != 0) | (line->byte_masks[1] != 0) << 1 |
           (line->byte_masks[2] != 0) << 2 | (line->byte_masks[3] != 0) << 3;
}

/* The sectors of a line, with the others of their granules. */
static inline uint32_t gm_whole_granules(uint32_t sectors, double granule_bytes) {
    const uint32_t even = 0x5, all = 0xf;
    if (granule_bytes <= GM_SECTOR_BYTES || !sectors)
        return sectors;
    return granule_bytes < GM_LINE_BYTES ? sectors | (sectors & even) << 1 | (sectors >> 1 & even)
                                         : all;
}

static inline uint32_t gm_grain_bytes(const gm_gpu *gpu, const gm_stream *stream, gm_grain grain) {
    double granule = stream->writes ? GM_SECTOR_BYTES : gpu->dram.access_bytes;
    return grain == GM_LINES ? GM_LINE_BYTES
                             : (uint32_t)fmin(fmax(granule, GM_SECTOR_BYTES), GM_LINE_BYTES);
}

/* What opening a page costs, as the bytes that could be moved meanwhile. */
static inline double gm_page_opening_bytes(const gm_gpu *gpu) {
    double slowdown = gpu->dram.read_bandwidth / gpu->dram.scattered_bandwidth;
    return slowdown > 1 ? gpu->dram.access_bytes * (slowdown - 1) : 0;
}

gm_block_trace gm_trace_block(const gm_survey *survey, gm_task *recorder, uint64_t block,
                              gm_depth depth);
uint64_t gm_find_typical_block(gm_task *task, const gm_traffic_question *question);
/* The block at `index` along an axis, and where `block` is along the others. */
uint64_t gm_block_along(const gm_survey *survey, uint64_t block, int axis, uint32_t index);

double gm_first_touches(const gm_touches *touches);
/* Compares the typical block's addresses with its own earlier ones and with its neighbours'. */
void gm_find_touches(gm_task *task, gm_survey *survey);

/* Bytes that a stream moves between L2 and DRAM, or would if none were kept at the end. */
typedef struct gm_misses {
    double first_wave, first;          /* of first touches: in the first wave, and in all */
    double reuses[GM_WAVE_BIN];        /* the share of each bin's reuses */
    double wave_working_set, distinct; /* of one wave, and of all */
    double kept;                       /* still in L2 at the end */
    double crowd;                      /* blocks of a wave that wait for one fetch */
} gm_misses;

/* The room that second copies add to a set of which one block reads each line, as a share of it. */
double gm_half_copied(const gm_gpu *gpu);
/* Of the lines that are used again after `room` bytes of others, the share that has left L2. */
double gm_share_evicted(const gm_gpu *gpu, double room);
/* By stream. */
gm_misses *gm_find_misses(gm_task *task, const gm_survey *survey);

/* Bytes that L2 writes to DRAM for each byte that a launch writes, and that it reads from there. */
typedef struct gm_write_backs {
    double per_written, per_read;
} gm_write_backs;

gm_touched_ranges gm_list_touched_ranges(gm_task *task, const gm_survey *survey,
                                         const gm_misses *missed);
/* Takes off the misses of what L2 holds at the question's `start`. */
void gm_spare_resident(const gm_survey *survey, gm_misses *missed);
/* `from_empty` is the share of its writes that the launch would push out of an empty L2. */
gm_write_backs gm_share_write_backs(const gm_survey *survey, const gm_misses *missed,
                                    double from_empty);

#endif
