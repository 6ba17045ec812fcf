/* Brief runs of single blocks, which show where in its buffer each site is. */
#ifndef GM_MODEL_CACHE_PROBES_H
#define GM_MODEL_CACHE_PROBES_H

#include "model/base/map.h"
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

/* Of one site in one block. */
typedef struct gm_outline {
    gm_interval all, first; /* of all its requests, and of each warp's first */
    double first_bytes;     /* that those ask for */
    double sectors;
    double travel; /* how far a warp would get at the pace of its first two requests */
} gm_outline;

typedef struct gm_prober {
    gm_task scratch;
    gm_survey *survey;
    gm_map positions[2]; /* from a block to its place in `known`, from 1: whole, and first warp */
    GM_LIST(const gm_outline *) known;
    bool first_warp_will_do;
    uint64_t work_limit;
} gm_prober;

gm_prober gm_new_prober(gm_task *task, gm_survey *survey);
/* By site. */
const gm_outline *gm_outline_block(gm_prober *prober, uint64_t block);
/* The same for as little of the block as shows where each site starts. */
const gm_outline *gm_glimpse_block(gm_prober *prober, uint64_t block);
/* A search has a budget, and settles for a rougher answer when that is spent. */
void gm_allow_search(gm_prober *prober);
bool gm_may_search(const gm_prober *prober);

/* Sets the survey's `axes`, `blocks` and `wave`, and each stream's `is_curved`. */
void gm_find_axes(gm_prober *prober);
/* Whether a site's addresses jump about from block to block along some axis. */
bool gm_is_erratic(gm_prober *prober, size_t site);
/* Sets each stream's `reuse`, from its sites' touches. */
void gm_find_sharing(gm_prober *prober);
/* Sets each stream's spans, and all that follows them in gm_stream. */
void gm_find_spans(gm_task *task, gm_prober *prober);
/* Looks for the nearest block, neighbours aside, that shares bytes with the typical one. Sets
 * `distant_lag` for those of the `wanted` streams in which it finds one. */
void gm_scan_for_sharers(gm_prober *prober, bool *wanted);
/* Corrects each stream's `touches` and `reuse` where its spans show them wrong. */
void gm_reconcile(gm_prober *prober);

#endif
