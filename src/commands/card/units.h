/* The figures of the bulk-copy engine, of barriers, of clusters and of the texture unit. Each comes
 * from microkernels of its own, so `calibrate` sets it and `validate` checks it in the same way. */
#ifndef GM_SRC_COMMANDS_CARD_UNITS_H
#define GM_SRC_COMMANDS_CARD_UNITS_H

#include "src/commands/card/card.h"

typedef struct gm_unit_figure {
    const char *group, *field, *unit;
    const char *method;
    double (*measure)(const gm_bench *bench); /* NaN where it cannot be */
    const char *needs; /* what came with compute capability 9.0, or NULL where every GPU has it */
    double slack;      /* cycles, for a small difference, or what depends on the SMs chosen */
} gm_unit_figure;

extern const gm_unit_figure gm_unit_figures[];
extern const size_t gm_unit_figure_count;

static inline bool gm_card_has_clusters(const gm_bench *bench) {
    return bench->facts->major >= GM_FIRST_WITH_CLUSTERS;
}

/* The clusters of `size` blocks that the driver fits on the card, with `slots` to an SM or, for 0,
 * as many as it likes. Sets `*smem` to the dynamic shared memory of such a block. */
gm_reading gm_take_clusters(const gm_bench *bench, uint32_t size, uint32_t slots, uint32_t *smem);
/* Fills in the sizes of the sets of SMs that share clusters, largest first, and returns how many
 * there are; 0 unless they hold every SM. */
uint32_t gm_measure_gpcs(const gm_bench *bench, uint32_t sizes[GM_MAX_GPCS]);

/* The figures `droop.tensor` and `droop.l2`, against the card's own `gpu`. Only Hopper has wgmma.
 */
typedef struct gm_droop {
    double tensor, l2;
} gm_droop;

gm_droop gm_measure_droop(const gm_bench *bench, const gm_gpu *gpu);

static inline bool gm_card_has_wgmma(const gm_bench *bench) {
    return bench->facts->major == 9 && bench->facts->minor == 0;
}

#endif
