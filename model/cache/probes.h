/* Brief runs of single blocks, which show where in its buffer each site is. */
#ifndef GM_MODEL_CACHE_PROBES_H
#define GM_MODEL_CACHE_PROBES_H

#include "model/cache/streams.h"

typedef struct gm_interval {
    uint64_t start, end; /* empty where `end` is 0 */
} gm_interval;

void gm_widen(gm_interval *range, gm_interval other);
/* Part of the way from an interval to one that holds it. */
gm_interval gm_between(gm_interval inner, gm_interval outer, double along);

static inline double gm_length(gm_interval range) {
    return (double)(range.end - range.start);
}

/* The address range of one site in one block. */
typedef struct gm_outline {
    gm_interval all, first; /* of all its requests, and of each warp's first */
    double first_bytes;     /* that those ask for */
    double sectors;
} gm_outline;

/* By site. */
const gm_outline *gm_outline_block(gm_survey *survey, uint64_t block);
/* A glimpse is the same for as little of the block as shows where each site starts. */
const gm_outline *gm_glimpse_block(gm_survey *survey, uint64_t block);
/* A search has a budget, and settles for a rougher answer when that is spent. */
void gm_allow_search(gm_survey *survey);
bool gm_may_search(const gm_survey *survey);

/* Sets the survey's `axes`, `blocks` and `wave`, and each stream's `is_nonlinear`. */
void gm_find_axes(gm_survey *survey);
/* Whether a site's addresses jump about from block to block along some axis. */
bool gm_is_erratic(gm_survey *survey, size_t site);
/* Sets each stream's `reuse`, from its sites' touches. */
void gm_find_sharing(gm_survey *survey);
/* Sets each stream's ranges, and all that follows them in gm_stream. */
void gm_find_ranges(gm_task *task, gm_survey *survey);
/* Looks for the nearest block, neighbours aside, that shares bytes with the typical one. Sets
 * `distant_lag` for those of the `wanted` streams in which it finds one. */
void gm_scan_for_sharers(gm_survey *survey, bool *wanted);
/* Corrects each stream's `touches` and `reuse` where its ranges show them wrong. */
void gm_reconcile(gm_survey *survey);
/* Replaces the misses of the reads that its blocks share, if the grid is persistent. */
void gm_replay_persistent_grid(gm_survey *survey, gm_misses *missed);

#endif
