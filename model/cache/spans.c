/* The range of addresses that longer and longer stretches of the launch cover. It bounds their
 * footprint, and so reveals reuse between blocks that are not neighbours. */
#include "model/cache/ladder.h"

/* A few blocks can miss the ends of a buffer: a span above this share of it is taken for all. */
static const double NEARLY_ALL = 0.7;

static double region_bytes(const gm_region *region) {
    return region->bytes ? ceil((double)region->bytes / GM_SECTOR_BYTES) * GM_SECTOR_BYTES
                         : INFINITY;
}

/* A stream that chooses between buffers may reach any of them. */
static double buffer_bytes(const gm_survey *survey, const gm_stream *stream) {
    const gm_layout *layout = &survey->question->plan->graph->layout;
    if (!stream->has_several_buffers)
        return region_bytes(&layout->regions[stream->region]);
    double bytes = 0;
    for (uint32_t i = 1; i <= layout->region_count; i++)
        bytes +=
            layout->regions[i].space == GM_SPACE_GLOBAL ? region_bytes(&layout->regions[i]) : 0;
    return bytes;
}

/* An index that wraps round has its extremes in the middle of the grid, between the rungs. */
static bool is_any_span_in_doubt(gm_ladder *ladder) {
    const gm_survey *survey = ladder->survey;
    gm_measure_run(ladder, INFINITY);
    GM_EACH_STREAM (stream, survey) {
        double span = ladder->bytes[stream - survey->streams];
        if (stream->is_curved && stream->reuse[GM_PIECES].unshared > 1.1 * span &&
            span <= NEARLY_ALL * buffer_bytes(survey, stream))
            return true;
    }
    return false;
}

/* Whether blocks like the typical one account for the stream, so that the rungs have seen it. */
static bool is_surveyed(const gm_ladder *ladder, size_t stream, bool *wraps) {
    const gm_outline *typical = gm_outline_block(ladder->prober, ladder->survey->typical);
    double sectors = 0;
    GM_EACH (gm_site_range, at, ladder->ranges)
        if (at->stream == stream) {
            sectors += typical[at->site].sectors;
            *wraps |= typical[at->site].travel > 2 * gm_length(typical[at->site].all);
        }
    return 2 * sectors * ladder->survey->blocks >= ladder->survey->streams[stream].sectors;
}

/* A few blocks already cover much of the whole span, and in no order. */
static bool is_random(gm_ladder *ladder, const gm_stream *stream) {
    size_t at = stream - ladder->survey->streams,
           few = GM_MIN(ladder->rungs.count - 1, GM_MAX(ladder->rungs.count / 2, 3));
    if (!stream->is_curved && !stream->depends_on_data)
        return false;
    if (stream->depends_on_data && 2 * stream->block_span > stream->whole_span)
        return true;
    gm_measure_run(ladder, ladder->rungs.items[few].blocks);
    return 3 * ladder->bytes[at] > stream->whole_span &&
           gm_is_erratic(ladder->prober, stream->main_site);
}

static void settle_spans(gm_ladder *ladder, gm_stream *stream) {
    const gm_survey *survey = ladder->survey;
    double buffer = buffer_bytes(survey, stream), found = stream->whole_span;
    bool is_rough = stream->is_curved || stream->depends_on_data,
         is_known = is_surveyed(ladder, stream - survey->streams, &is_rough) &&
                    !stream->has_several_buffers;
    stream->is_random = !stream->has_several_buffers && is_random(ladder, stream);
    stream->whole_span = !is_known || (is_rough && found > NEARLY_ALL * buffer) ? buffer : found;
    if (!stream->region) /* each block takes over the local memory of the one before */
        stream->whole_span =
            gm_first_touches(&stream->touches[GM_PIECES]) * survey->wave / survey->blocks;
    bool is_flat = !is_known || !stream->region || stream->is_random || stream->is_patchy;
    for (size_t step = 0; step <= GM_WAVE_STEP; step++)
        stream->sweep[step] =
            is_flat ? stream->whole_span : stream->sweep[step] * stream->whole_span / found;
    for (size_t step = GM_WAVE_STEP; step < survey->steps; step++)
        stream->span[step] =
            is_flat ? stream->whole_span : stream->span[step] * stream->whole_span / found;
}

void gm_find_spans(gm_task *task, gm_prober *prober) {
    gm_survey *survey = prober->survey;
    gm_ladder ladder = gm_climb_ladder(prober);
    if (is_any_span_in_doubt(&ladder))
        gm_look_between_rungs(&ladder);
    gm_find_sweeps(&ladder);
    gm_measure_run(&ladder, 1);
    GM_EACH_STREAM (stream, survey) {
        stream->block_span = ladder.bytes[stream - survey->streams];
        stream->span = GM_NEW(task, double, survey->steps);
    }
    for (size_t step = GM_WAVE_STEP; step < survey->steps; step++) {
        gm_measure_run(&ladder, gm_waves_at(step) * survey->wave);
        GM_EACH_STREAM (stream, survey)
            stream->whole_span = stream->span[step] = ladder.bytes[stream - survey->streams];
    }
    GM_EACH_STREAM (stream, survey)
        settle_spans(&ladder, stream);
}
