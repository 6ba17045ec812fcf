#include "model/cache/probes.h"

/* A loop's first and last iterations are always run, and they hold its extremes unless its
 * addresses wrap round. The typical block is run at length for that. */
enum { BRIEF_QUOTA = 1 };
/* In the executor's steps. */
enum { SEARCH_WORK = 60000 };

void gm_widen(gm_interval *range, gm_interval other) {
    if (!range->end)
        *range = other;
    if (other.end) {
        range->start = GM_MIN(range->start, other.start);
        range->end = GM_MAX(range->end, other.end);
    }
}

gm_interval gm_between(gm_interval inner, gm_interval outer, double along) {
    if (!inner.end || along >= 1)
        return outer;
    return (gm_interval){inner.start - (uint64_t)(along * (double)(inner.start - outer.start)),
                         inner.end + (uint64_t)(along * (double)(outer.end - inner.end))};
}

typedef struct warp_progress {
    uint32_t warp; /* from 1 */
    double requests, pace;
    uint64_t start;
} warp_progress;

static void add_request(gm_outline *outline, warp_progress *seen, uint32_t warp,
                        const gm_request *request) {
    uint64_t origin = request->line * GM_LINE_BYTES;
    gm_interval range = {origin + request->pattern->lowest, origin + request->pattern->highest + 1};
    gm_widen(&outline->all, range);
    if (seen->warp != warp + 1) {
        *seen = (warp_progress){warp + 1, 0, -1, range.start};
        gm_widen(&outline->first, range);
        outline->first_bytes += request->pattern->sectors * GM_SECTOR_BYTES;
    } else if (seen->pace < 0) {
        seen->pace = fabs((double)(int64_t)(range.start - seen->start));
    }
    outline->travel = fmax(outline->travel, seen->pace * seen->requests);
    outline->sectors += request->weight * (double)request->pattern->sectors;
    seen->requests += request->weight;
}

static const gm_outline *run(gm_prober *prober, uint64_t block, bool is_glimpse) {
    const gm_survey *survey = prober->survey;
    bool at_length = !is_glimpse && block == survey->typical;
    gm_outline *found = GM_NEW(&prober->scratch, gm_outline, survey->site_count);
    gm_task recorder = gm_scratch(&prober->scratch);
    gm_block_trace trace =
        gm_run_block(survey->question->executor,
                     &(gm_block_run){block, at_length ? survey->question->quota : BRIEF_QUOTA,
                                     at_length ? 0.5 : 1, NULL, &recorder, GM_RECORD_LIMIT,
                                     .first_warp_only = is_glimpse && prober->first_warp_will_do});
    warp_progress *seen = GM_NEW(&recorder, warp_progress, survey->site_count);
    for (uint32_t warp = 0; warp < trace.warp_count; warp++)
        GM_EACH (gm_request, request, trace.warps[warp].requests)
            if (survey->sites[request->site].stream && request->pattern &&
                request->pattern->line_count)
                add_request(&found[request->site], &seen[request->site], warp, request);
    gm_release(recorder.arena);
    return found;
}

static const gm_outline *recall(gm_prober *prober, uint64_t block, bool is_glimpse) {
    uint64_t *position = gm_map_at(&prober->scratch, &prober->positions[is_glimpse], block);
    if (!*position) {
        const gm_outline *found = run(prober, block, is_glimpse);
        GM_PUSH(&prober->scratch, prober->known, found);
        *position = prober->known.count;
    }
    return prober->known.items[*position - 1];
}

const gm_outline *gm_outline_block(gm_prober *prober, uint64_t block) {
    return recall(prober, block, false);
}

const gm_outline *gm_glimpse_block(gm_prober *prober, uint64_t block) {
    return recall(prober, block, true);
}

bool gm_may_search(const gm_prober *prober) {
    return gm_executor_notes(prober->survey->question->executor)->work < prober->work_limit;
}

static bool first_warp_meets_every_stream(gm_prober *prober) {
    const gm_survey *survey = prober->survey;
    const gm_outline *whole = recall(prober, survey->typical, false),
                     *warp = run(prober, survey->typical, true);
    bool *is_met = GM_NEW(&prober->scratch, bool, survey->stream_count);
    for (size_t site = 0; site < survey->site_count; site++)
        if (warp[site].all.end)
            is_met[survey->sites[site].stream - survey->streams] = true;
    for (size_t site = 0; site < survey->site_count; site++)
        if (whole[site].all.end && !is_met[survey->sites[site].stream - survey->streams])
            return false;
    return true;
}

gm_prober gm_new_prober(gm_task *task, gm_survey *survey) {
    gm_prober prober = {gm_scratch(task), survey, .first_warp_will_do = true};
    prober.first_warp_will_do = first_warp_meets_every_stream(&prober);
    return prober;
}

void gm_allow_search(gm_prober *prober) {
    prober->work_limit = gm_executor_notes(prober->survey->question->executor)->work + SEARCH_WORK;
}
