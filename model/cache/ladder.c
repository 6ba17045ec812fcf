#include "model/cache/ladder.h"

#include <stdlib.h>

enum { SPREAD_PROBES = 12 };

/* A block that passes over a site, at a border or in a short loop, would be near its other ones. */
static void add_block(gm_ladder *ladder, gm_rung *box, uint64_t block) {
    const gm_outline *found = gm_outline_block(ladder->prober, block);
    gm_outline *streams = GM_NEW(ladder->scratch, gm_outline, ladder->survey->stream_count);
    GM_EACH (gm_site_range, at, ladder->ranges) {
        gm_widen(&streams[at->stream].all, found[at->site].all);
        gm_widen(&streams[at->stream].first, found[at->site].first);
    }
    GM_EACH (gm_site_range, at, ladder->ranges) {
        const gm_outline *own = found[at->site].all.end ? &found[at->site] : &streams[at->stream];
        ladder->survey->streams[at->stream].is_patchy |= !own->all.end;
        gm_widen(&box->sites[at->site].all, own->all);
        gm_widen(&box->sites[at->site].first, own->first);
    }
}

static gm_rung *add_rung(gm_ladder *ladder, double blocks) {
    size_t sites = ladder->survey->site_count;
    gm_rung box = {blocks, ladder->rungs.count
                               ? gm_copy(ladder->scratch,
                                         ladder->rungs.items[ladder->rungs.count - 1].sites, sites,
                                         sizeof(gm_outline))
                               : GM_NEW(ladder->scratch, gm_outline, sites)};
    GM_PUSH(ladder->scratch, ladder->rungs, box);
    return &ladder->rungs.items[ladder->rungs.count - 1];
}

typedef struct box {
    uint64_t low, high; /* the blocks at two opposite corners */
} box;

static void stretch(gm_ladder *ladder, box *corners, int axis, uint32_t first, uint32_t count) {
    const gm_survey *survey = ladder->survey;
    gm_rung *next = add_rung(ladder, count * survey->axes[axis].lag);
    corners->low = gm_block_along(survey, corners->low, axis, first);
    corners->high = gm_block_along(survey, corners->high, axis, first + count - 1);
    add_block(ladder, next, corners->low);
    add_block(ladder, next, corners->high);
}

/* Along an axis on which addresses are linear, its ends tell all. The sizes of the other boxes
 * avoid powers of two, which an index that wraps round would answer alike. */
static void climb(gm_ladder *ladder) {
    const gm_survey *survey = ladder->survey;
    double curved_blocks = 1;
    for (const gm_axis *axis = survey->axes; axis < survey->axes + survey->axis_count; axis++)
        curved_blocks *= axis->is_linear ? 1 : axis->extent;
    double growth = fmax(pow(curved_blocks, 1.0 / survey->question->probes), 1.9);
    box corners = {survey->typical, survey->typical};
    add_block(ladder, add_rung(ladder, 1), survey->typical);
    for (int at = 0; at < survey->axis_count; at++) {
        const gm_axis *axis = &survey->axes[at];
        uint32_t extent = axis->last - axis->first + 1;
        for (uint64_t count = (uint64_t)ceil(growth); count < extent && !axis->is_linear;
             count = (uint64_t)ceil((double)count * growth))
            stretch(ladder, &corners, at, GM_MIN(axis->typical, axis->last + 1 - count), count);
        if (axis->is_linear && axis->has_odd_ends && extent > 3)
            stretch(ladder, &corners, at, axis->first + 1, extent - 2);
        if (extent > 1)
            stretch(ladder, &corners, at, axis->first, extent);
    }
}

gm_ladder gm_climb_ladder(gm_prober *prober) {
    gm_survey *survey = prober->survey;
    gm_ladder ladder = {&prober->scratch, prober, survey};
    ladder.bytes = GM_NEW(ladder.scratch, double, survey->stream_count);
    for (size_t site = 0; site < survey->site_count; site++)
        if (survey->sites[site].stream)
            GM_PUSH(ladder.scratch, ladder.ranges,
                    (gm_site_range){{0}, survey->sites[site].stream - survey->streams, site});
    climb(&ladder);
    return ladder;
}

void gm_look_between_rungs(gm_ladder *ladder) {
    double blocks = (double)gm_grid_blocks(ladder->survey->launch);
    for (int probe = 0; probe < SPREAD_PROBES; probe++)
        add_block(ladder, &ladder->rungs.items[ladder->rungs.count - 1],
                  (uint64_t)((probe + 0.5) / SPREAD_PROBES * blocks));
}

static int by_stream_and_start(const void *first, const void *second) {
    const gm_site_range *a = first, *b = second;
    if (a->stream != b->stream)
        return a->stream < b->stream ? -1 : 1;
    return (a->range.start > b->range.start) - (a->range.start < b->range.start);
}

void gm_unite(gm_ladder *ladder) {
    gm_site_range *ranges = ladder->ranges.items;
    for (size_t i = 1; i < ladder->ranges.count; i++)
        if (by_stream_and_start(&ranges[i - 1], &ranges[i]) > 0)
            qsort(ranges, ladder->ranges.count, sizeof *ranges, by_stream_and_start);
    uint64_t covered = 0;
    for (size_t i = 0; i < ladder->ranges.count; i++) {
        if (!i || ranges[i - 1].stream != ranges[i].stream)
            ladder->bytes[ranges[i].stream] = (double)(covered = 0);
        uint64_t start = GM_MAX(covered, ranges[i].range.start / GM_SECTOR_BYTES),
                 end = (ranges[i].range.end + GM_SECTOR_BYTES - 1) / GM_SECTOR_BYTES;
        ladder->bytes[ranges[i].stream] +=
            end > start ? (double)(end - start) * GM_SECTOR_BYTES : 0;
        covered = GM_MAX(covered, end);
    }
}

gm_outline gm_outline_run(const gm_ladder *ladder, size_t site, double blocks) {
    const gm_rung *above = ladder->rungs.items;
    while (above->blocks < blocks && above + 1 < ladder->rungs.items + ladder->rungs.count)
        above++;
    if (above == ladder->rungs.items)
        return above->sites[site];
    const gm_rung *below = above - 1;
    double along = (blocks - below->blocks) / (above->blocks - below->blocks);
    return (gm_outline){gm_between(below->sites[site].all, above->sites[site].all, along),
                        gm_between(below->sites[site].first, above->sites[site].first, along)};
}

void gm_measure_run(gm_ladder *ladder, double blocks) {
    GM_EACH (gm_site_range, at, ladder->ranges)
        at->range = gm_outline_run(ladder, at->site, blocks).all;
    gm_unite(ladder);
}
