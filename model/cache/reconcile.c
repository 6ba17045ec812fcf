/* A block and its neighbours are a small sample. The spans show where it has misled. */
#include "model/cache/probes.h"

static const double NEARLY_ALL = 0.88;
/* A footprint must exceed its span by this factor for that to be more than rounding. */
static const double SOMEWHAT_MORE = 1.2;

static void turn_into_returns(gm_touches *touches, double kept) {
    touches->again[gm_step_within_wave(kept)] += (1 - kept) * gm_first_touches(touches);
    for (int i = 0; i < GM_SHARINGS; i++)
        touches->first[i] *= kept;
}

/* In a sampled loop, what is new in one iteration is taken to be new in the skipped ones. A block
 * that would then outgrow its own span comes back to the same bytes instead. */
static void fit_into_block_span(gm_prober *prober, gm_stream *stream) {
    const gm_survey *survey = prober->survey;
    const gm_outline *typical = gm_outline_block(prober, survey->typical);
    double most = stream->block_span, share = 0;
    for (size_t site = 0; site < survey->site_count; site++)
        if (survey->sites[site].stream == stream) {
            most += GM_LINE_BYTES;
            share += typical[site].sectors / stream->sectors;
        }
    for (gm_grain grain = 0; grain < GM_GRAINS; grain++) {
        double kept = most / (share * gm_first_touches(&stream->touches[grain]));
        if (kept * SOMEWHAT_MORE > 1)
            continue;
        for (size_t site = 0; site < survey->site_count; site++)
            if (survey->sites[site].stream == stream)
                turn_into_returns(&survey->sites[site].touches[grain], kept);
        turn_into_returns(&stream->touches[grain], kept);
        stream->reuse[grain].unshared *= kept;
        for (int axis = 0; axis < survey->axis_count; axis++)
            stream->reuse[grain].after[axis] *= kept;
    }
}

static double shared_by_chance(const gm_survey *survey, const gm_stream *stream, gm_grain grain) {
    double touched = gm_first_touches(&stream->touches[grain]);
    return touched * fmin(touched / survey->blocks / stream->whole_span, 1);
}

/* Blocks share some random addresses by chance. What distant ones share beyond that is popular. */
static void settle_randomness(const gm_survey *survey, gm_stream *stream) {
    stream->crowding = 1;
    for (gm_grain grain = 0; grain < GM_GRAINS; grain++)
        for (int axis = 0; axis < survey->axis_count; axis++) {
            gm_reuse *reuse = &stream->reuse[grain];
            double bytes = fmin(reuse->after[axis], shared_by_chance(survey, stream, grain));
            reuse->after[axis] -= bytes;
            reuse->unshared += bytes;
        }
    double popular = (stream->popular_bytes - shared_by_chance(survey, stream, GM_PIECES)) /
                     gm_first_touches(stream->touches);
    if (popular > 0.05 && popular < 0.5)
        stream->skew = 1 - log2(2 - popular);
}

/* Neighbours may share nearly all while the addresses jump ahead now and then, between the blocks
 * that were run. Such a stream is taken to fill its span as densely as one block fills its own. */
static void allow_for_jumps(const gm_survey *survey, gm_stream *stream) {
    for (gm_grain grain = 0; grain < GM_GRAINS; grain++) {
        gm_reuse *reuse = &stream->reuse[grain];
        double touched = gm_first_touches(&stream->touches[grain]),
               density = fmin(touched / survey->blocks / stream->block_span, 1),
               least = fmin(density * stream->whole_span, touched / 2);
        if (least <= reuse->unshared)
            continue;
        for (int axis = 0; axis < survey->axis_count; axis++)
            reuse->after[axis] *= (touched - least) / (touched - reuse->unshared);
        reuse->unshared = least;
    }
}

/* Whether the footprint outgrows the span, with nothing in a wave's own span to say why. Addresses
 * that only look random may have a pattern, if blocks seldom meet by chance. */
static bool has_unexplained_reuse(const gm_survey *survey, const gm_stream *stream) {
    if (stream->is_random &&
        (stream->depends_on_data ||
         shared_by_chance(survey, stream, GM_PIECES) > gm_first_touches(stream->touches) / 3))
        return false;
    return stream->region &&
           stream->reuse[GM_PIECES].unshared > SOMEWHAT_MORE * stream->whole_span &&
           stream->span[GM_WAVE_STEP] >
               SOMEWHAT_MORE * stream->whole_span * survey->wave / survey->blocks;
}

/* As in a transpose by a flat index, blocks may share with others that are not beside them. That
 * matters only where L2 cannot keep everything. */
static void find_distant_sharing(gm_prober *prober) {
    const gm_survey *survey = prober->survey;
    bool *wanted = GM_NEW(&prober->scratch, bool, survey->stream_count), any = false;
    double spans = 0;
    GM_EACH_STREAM (stream, survey) {
        spans += fmin(stream->whole_span, stream->reuse[GM_LINES].unshared);
        any |= wanted[stream - survey->streams] = has_unexplained_reuse(survey, stream);
    }
    if (!any || 2 * spans < survey->question->gpu->l2.effective_size)
        return;
    gm_scan_for_sharers(prober, wanted);
    GM_EACH_STREAM (stream, survey)
        for (gm_grain grain = 0; grain < GM_GRAINS && stream->distant_lag > 0; grain++) {
            gm_reuse *reuse = &stream->reuse[grain];
            reuse->distant = fmax(reuse->unshared - stream->whole_span, 0);
            reuse->unshared -= reuse->distant;
            stream->is_random = false;
        }
}

/* What a block shares with the next hangs on its alignment. So a footprint that nearly fills its
 * span does fill it, as does one that asks for just that many bytes. */
static void round_up_to_span(gm_stream *stream) {
    gm_reuse *pieces = &stream->reuse[GM_PIECES];
    bool asks_for_all = fabs(stream->requested_bytes / stream->whole_span - 1) < 0.03;
    if (pieces->after[0] > 0 &&
        (asks_for_all || pieces->unshared > NEARLY_ALL * stream->whole_span))
        pieces->unshared = fmax(pieces->unshared, stream->whole_span);
}

static bool has_span(const gm_stream *stream) {
    return stream->region && stream->block_span > 0 && isfinite(stream->whole_span) &&
           stream->reuse[GM_PIECES].unshared > 0;
}

void gm_reconcile(gm_prober *prober) {
    GM_EACH_STREAM (stream, prober->survey)
        if (has_span(stream))
            fit_into_block_span(prober, stream);
    find_distant_sharing(prober);
    GM_EACH_STREAM (stream, prober->survey) {
        if (has_span(stream) && stream->is_random) {
            settle_randomness(prober->survey, stream);
        } else if (has_span(stream) && stream->distant_lag <= 0) {
            if (stream->is_curved && !stream->is_patchy)
                allow_for_jumps(prober->survey, stream);
            round_up_to_span(stream);
        }
    }
}
