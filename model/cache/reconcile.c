/* A block and its neighbours are a small sample, and the address ranges show where it has misled.
 * A footprint above its range means reuse that was not seen: within the block, or by distant
 * blocks. One just below its range is taken to fill it. */
#include "model/cache/probes.h"

static void turn_into_reuses(gm_touches *touches, double kept) {
    touches->reuses[gm_bin_within_wave(kept)] += (1 - kept) * gm_first_touches(touches);
    for (int i = 0; i < GM_SHARINGS; i++)
        touches->first[i] *= kept;
}

/* In a sampled loop, what is new in one iteration is taken to be new in the skipped ones. A block
 * that would then outgrow its own range comes back to the same bytes instead. */
static void fit_into_block_range(gm_survey *survey, gm_stream *stream) {
    const gm_outline *typical = gm_outline_block(survey, survey->typical);
    double most = stream->block_range, share = 0;
    GM_EACH_SITE (site, stream, survey) {
        most += GM_LINE_BYTES;
        share += typical[site].sectors / stream->sectors;
    }
    for (gm_grain grain = 0; grain < GM_GRAINS; grain++) {
        double kept = most / (share * gm_first_touches(&stream->touches[grain]));
        if (kept * SOMEWHAT_MORE > 1)
            continue;
        GM_EACH_SITE (site, stream, survey)
            turn_into_reuses(&survey->sites[site].touches[grain], kept);
        turn_into_reuses(&stream->touches[grain], kept);
        stream->reuse[grain].unshared *= kept;
        for (int axis = 0; axis < survey->axis_count; axis++)
            stream->reuse[grain].after[axis] *= kept;
    }
}

static double shared_by_chance(const gm_survey *survey, const gm_stream *stream, gm_grain grain) {
    double touched = gm_first_touches(&stream->touches[grain]);
    return touched * fmin(touched / survey->blocks / stream->whole_range, 1);
}

/* Blocks share some random addresses by chance. What distant ones share beyond that is popular. */
static void resolve_randomness(const gm_survey *survey, gm_stream *stream) {
    stream->crowding = 1;
    for (gm_grain grain = 0; grain < GM_GRAINS; grain++)
        for (int axis = 0; axis < survey->axis_count; axis++) {
            gm_reuse *reuse = &stream->reuse[grain];
            double bytes = fmin(reuse->after[axis], shared_by_chance(survey, stream, grain));
            reuse->after[axis] -= bytes;
            reuse->unshared += bytes;
        }
    double popular = (stream->popular_bytes - shared_by_chance(survey, stream, GM_GRANULES)) /
                     gm_first_touches(stream->touches);
    if (popular > LEAST_POPULAR && popular < MOST_POPULAR)
        stream->skew = 1 - log2(2 - popular);
}

/* Neighbours may share nearly all while the addresses jump ahead now and then, between the blocks
 * that were run. Such a stream is taken to fill its range as densely as one block fills its own. */
static void allow_for_jumps(const gm_survey *survey, gm_stream *stream) {
    for (gm_grain grain = 0; grain < GM_GRAINS; grain++) {
        gm_reuse *reuse = &stream->reuse[grain];
        double touched = gm_first_touches(&stream->touches[grain]),
               density = fmin(touched / survey->blocks / stream->block_range, 1),
               least = fmin(density * stream->whole_range, touched / 2);
        if (least <= reuse->unshared)
            continue;
        for (int axis = 0; axis < survey->axis_count; axis++)
            reuse->after[axis] *= (touched - least) / (touched - reuse->unshared);
        reuse->unshared = least;
    }
}

/* Crowding is judged from the range of a wave's first requests. Where addresses jump between the
 * blocks that were run, as behind a remainder loop that only some enter, that range is too small.
 * So crowding may explain why a footprint outgrows the whole range, but no more. */
static void limit_crowding(gm_stream *stream) {
    double most = gm_first_touches(&stream->touches[GM_GRANULES]) / stream->whole_range;
    if (most > SOMEWHAT_MORE)
        stream->crowding = fmin(stream->crowding, most);
}

/* Whether the footprint outgrows the range, with nothing in a wave's own range to say why.
 * Addresses that only look random may have a pattern, if blocks seldom meet by chance. */
static bool has_unexplained_reuse(const gm_survey *survey, const gm_stream *stream) {
    if (stream->is_random &&
        (stream->depends_on_data || shared_by_chance(survey, stream, GM_GRANULES) >
                                        OFTEN_BY_CHANCE * gm_first_touches(stream->touches)))
        return false;
    return stream->region &&
           stream->reuse[GM_GRANULES].unshared > SOMEWHAT_MORE * stream->whole_range &&
           stream->range[GM_WAVE_BIN] >
               SOMEWHAT_MORE * stream->whole_range * survey->wave / survey->blocks;
}

/* As in a transpose by a flat index, blocks may share with others that are not beside them. That
 * matters only where L2 cannot keep everything. */
static void find_distant_sharing(gm_survey *survey) {
    bool *wanted = GM_NEW(&survey->scratch, bool, survey->stream_count), any = false;
    double ranges = 0;
    GM_EACH_STREAM (stream, survey) {
        ranges += fmin(stream->whole_range, stream->reuse[GM_LINES].unshared);
        any |= wanted[stream->index] = has_unexplained_reuse(survey, stream);
    }
    if (!any || 2 * ranges < survey->gpu->l2.effective_size)
        return;
    gm_scan_for_sharers(survey, wanted);
    GM_EACH_STREAM (stream, survey)
        for (gm_grain grain = 0; grain < GM_GRAINS && stream->distant_lag > 0; grain++) {
            gm_reuse *reuse = &stream->reuse[grain];
            reuse->distant = fmax(reuse->unshared - stream->whole_range, 0);
            reuse->unshared -= reuse->distant;
            stream->is_random = false;
        }
}

/* What a block shares with the next hangs on its alignment. So a footprint that nearly fills its
 * range does fill it, as does one that asks for just that many bytes. */
static void round_up_to_range(gm_stream *stream) {
    gm_reuse *granules = &stream->reuse[GM_GRANULES];
    bool asks_for_all = fabs(stream->requested_bytes / stream->whole_range - 1) < EXACTLY_RANGE;
    if (granules->after[0] > 0 &&
        (asks_for_all || granules->unshared > FILLS_RANGE * stream->whole_range))
        granules->unshared = fmax(granules->unshared, stream->whole_range);
}

static bool has_range(const gm_stream *stream) {
    return stream->region && stream->block_range > 0 && isfinite(stream->whole_range) &&
           stream->reuse[GM_GRANULES].unshared > 0;
}

void gm_reconcile(gm_survey *survey) {
    GM_EACH_STREAM (stream, survey)
        if (has_range(stream))
            fit_into_block_range(survey, stream);
    find_distant_sharing(survey);
    GM_EACH_STREAM (stream, survey) {
        if (has_range(stream) && stream->is_random) {
            resolve_randomness(survey, stream);
        } else if (has_range(stream) && stream->distant_lag <= 0) {
            if (stream->is_nonlinear && !stream->is_patchy) {
                allow_for_jumps(survey, stream);
                limit_crowding(stream);
            }
            round_up_to_range(stream);
        }
    }
}
