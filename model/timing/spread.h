/* The spread of memory's latency, by stratified sampling. Independent draws would make a short
 * simulation noisy, so each round draws every quantile once, in a random order. */
#ifndef GM_MODEL_TIMING_SPREAD_H
#define GM_MODEL_TIMING_SPREAD_H

#include <stdint.h>

enum { GM_STRATA = 32, GM_REMEMBERED_SPANS = 256 };

/* The scale of Gumbel's distribution over its standard deviation: sqrt(6) / pi. */
#define GM_SCALE_OF_DEVIATION 0.7797

typedef struct gm_stratum_order {
    uint8_t order[GM_STRATA];
    uint32_t drawn;
} gm_stratum_order;

/* Requests to one span of addresses share a deviation. */
typedef struct gm_spread {
    float quantiles[GM_STRATA];
    uint64_t draws;
    struct gm_span_draw {
        uint64_t span;
        double until;
        float deviation;
    } recent[GM_REMEMBERED_SPANS];
} gm_spread;

void gm_start_spread(gm_spread *spread, uint64_t seed);

/* From Gumbel's distribution, in which each doubling of the loads adds the same to the slowest, as
 * measured; with mean 0 and scale 1. A span keeps its deviation for `hold` cycles from `now`. */
double gm_deviation(gm_spread *spread, gm_stratum_order *strata, uint64_t span, double now,
                    double hold);

#endif
