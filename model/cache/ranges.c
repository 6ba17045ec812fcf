/* R(T): the address range of longer and longer windows of the launch, read off the ladder. It
 * bounds the working set, and so reveals reuse between blocks that are not neighbours. Where the
 * rungs cannot be trusted, the range is the whole buffer at all times. */
#include "model/cache/ladder.h"

static double region_bytes(const gm_region *region) {
    bool is_unknown = region->is_unsized || region->space != GM_SPACE_GLOBAL;
    return is_unknown ? INFINITY : ceil((double)region->bytes / GM_SECTOR_BYTES) * GM_SECTOR_BYTES;
}

/* A stream that chooses between buffers may reach any of them. */
static double buffer_bytes(const gm_survey *survey, const gm_stream *stream) {
    const gm_layout *layout = &survey->question->plan->graph->layout;
    if (!stream->has_several_buffers)
        return region_bytes(&layout->regions[stream->region]);
    double bytes = 0;
    for (uint32_t i = 1; i <= layout->region_count; i++)
        if (layout->regions[i].space == GM_SPACE_GLOBAL && !layout->regions[i].alias_of)
            bytes += region_bytes(&layout->regions[i]);
    return bytes;
}

/* An index that wraps round has its extremes in the middle of the grid, between the rungs. */
static bool is_any_range_in_doubt(gm_ladder *ladder) {
    const gm_survey *survey = ladder->survey;
    gm_measure_run(ladder, INFINITY);
    GM_EACH_STREAM (stream, survey) {
        double range = ladder->bytes[stream->index];
        if (stream->is_nonlinear && stream->reuse[GM_GRANULES].unshared > SOMEWHAT_MORE * range &&
            range <= MOST_OF_BUFFER * buffer_bytes(survey, stream))
            return true;
    }
    return false;
}

/* Whether the rungs have seen the stream: blocks like the typical one account for it, and it is not
 * the work of a few blocks of which they met only that one. */
static bool is_surveyed(gm_survey *survey, const gm_stream *stream) {
    const gm_outline *typical = gm_outline_block(survey, survey->typical);
    double sectors = 0;
    GM_EACH_SITE (site, stream, survey)
        sectors += typical[site].sectors;
    if (stream->is_patchy && stream->whole_range <= stream->block_range)
        return 2 * sectors >= stream->sectors;
    return 2 * sectors * survey->blocks >= stream->sectors;
}

/* A few blocks already cover much of the whole range, and in no order. */
static bool is_random(gm_ladder *ladder, const gm_stream *stream) {
    size_t few = GM_MIN(ladder->rungs.count - 1, GM_MAX(ladder->rungs.count / 2, 3));
    if (!stream->is_nonlinear && !stream->depends_on_data)
        return false;
    if (stream->depends_on_data && stream->block_range > RANDOM_RANGE * stream->whole_range)
        return true;
    gm_measure_run(ladder, ladder->rungs.items[few].blocks);
    return ladder->bytes[stream->index] > RANDOM_RANGE * stream->whole_range &&
           gm_is_erratic(ladder->survey, stream->main_site);
}

static void resolve_ranges(gm_ladder *ladder, gm_stream *stream) {
    const gm_survey *survey = ladder->survey;
    double buffer = buffer_bytes(survey, stream), found = stream->whole_range;
    bool is_rough = stream->is_nonlinear || stream->depends_on_data;
    bool is_known = is_surveyed(ladder->survey, stream) && !stream->has_several_buffers;
    stream->is_random = !stream->has_several_buffers && is_random(ladder, stream);
    stream->whole_range =
        !is_known || (is_rough && found > MOST_OF_BUFFER * buffer) ? buffer : found;
    if (!stream->region) /* each block takes over the local memory of the one before */
        stream->whole_range =
            gm_first_touches(&stream->touches[GM_GRANULES]) * survey->wave / survey->blocks;
    bool is_flat = !is_known || !stream->region || stream->is_random || stream->is_patchy;
    for (size_t bin = 0; bin <= GM_WAVE_BIN; bin++)
        stream->sweep[bin] =
            is_flat ? stream->whole_range : stream->sweep[bin] * stream->whole_range / found;
    for (size_t bin = GM_WAVE_BIN; bin < survey->bins; bin++)
        stream->range[bin] =
            is_flat ? stream->whole_range : stream->range[bin] * stream->whole_range / found;
}

static void find_bounds(gm_ladder *ladder) {
    gm_measure_run(ladder, INFINITY);
    GM_EACH (const gm_site_range, at, ladder->ranges) {
        gm_stream *stream = &ladder->survey->streams[at->stream];
        gm_interval bounds = {.start = stream->lowest, .end = stream->end};
        gm_widen(&bounds, at->range);
        stream->lowest = bounds.start;
        stream->end = bounds.end;
    }
}

void gm_find_ranges(gm_task *task, gm_survey *survey) {
    gm_ladder ladder = gm_climb_ladder(survey);
    if (is_any_range_in_doubt(&ladder))
        gm_look_between_rungs(&ladder);
    find_bounds(&ladder);
    gm_find_sweeps(&ladder);
    gm_measure_run(&ladder, 1);
    GM_EACH_STREAM (stream, survey) {
        stream->block_range = ladder.bytes[stream->index];
        stream->range = GM_NEW(task, double, survey->bins);
    }
    for (size_t bin = GM_WAVE_BIN; bin < survey->bins; bin++) {
        gm_measure_run(&ladder, gm_waves_at(bin) * survey->wave);
        GM_EACH_STREAM (stream, survey)
            stream->whole_range = stream->range[bin] = ladder.bytes[stream->index];
    }
    GM_EACH_STREAM (stream, survey)
        resolve_ranges(&ladder, stream);
}
