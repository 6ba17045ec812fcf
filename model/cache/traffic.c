/* L2 holds what was touched most lately. So it keeps the footprint of some last stretch of time,
 * and what misses is the rate at which a footprint of that length still grows. Time is in waves. */
#include "model/cache/streams.h"

#include <math.h>

/* Replacement is not exactly by age: the result is the mean over this many capacities. */
enum { CAPACITIES = 5, ORDERLY_FRONTS = 3, BISECTIONS = 30 };
/* Where a stream's blocks together fill this share of its sectors, none has to be read first. */
static const double FILLED = 0.9;

static double span_of(const gm_survey *survey, const gm_stream *stream, double blocks) {
    size_t rung = 0;
    while (rung + 1 < survey->rung_count && survey->rungs[rung] < blocks)
        rung++;
    if (!rung || isinf(stream->span[rung]))
        return stream->span[rung];
    double along =
        (blocks - survey->rungs[rung - 1]) / (survey->rungs[rung] - survey->rungs[rung - 1]);
    return stream->span[rung - 1] + fmin(along, 1) * (stream->span[rung] - stream->span[rung - 1]);
}

/* Of a run of blocks, a piece is new to those that have no block to share it with before them. */
static double unshared_bytes(const gm_survey *survey, const gm_stream *stream, double blocks) {
    double bytes = 0;
    for (int sharing = 0; sharing < GM_SHARINGS; sharing++) {
        double alone = 1, distance = 1, new_to = 0;
        for (int axis = 0; axis < GM_AXES; distance *= survey->launch->grid[axis++])
            if (sharing >> axis & 1) {
                new_to += alone * (1 - 1 / stream->group[axis]) * fmin(blocks, distance) *
                          (1 - fmin(blocks, survey->blocks) / survey->blocks);
                alone /= stream->group[axis];
            }
        bytes += stream->touches.first[sharing] / survey->blocks * (new_to + alone * blocks);
    }
    return bytes;
}

static bool is_random(const gm_survey *survey, const gm_stream *stream) {
    return stream->depends_on_data && stream->span[0] > stream->span[survey->rung_count - 1] / 2;
}

static double within_span(const gm_survey *survey, const gm_stream *stream, double bytes,
                          double span) {
    if (span <= 0 || isinf(span))
        return bytes;
    return is_random(survey, stream) ? span * -expm1(-bytes / span) : fmin(bytes, span);
}

/* What the stream touches for the first time in a stretch of `waves`. */
static double footprint(const gm_survey *survey, const gm_stream *stream, double waves) {
    double wave = survey->question->wave, blocks = fmax(waves, 1) * wave;
    double bytes = unshared_bytes(survey, stream, blocks);
    if (waves < 1)
        bytes = waves * fmin(bytes, gm_first_touches(&stream->touches) / survey->blocks * wave /
                                        fmax(stream->crowding, 1));
    return within_span(survey, stream, bytes, span_of(survey, stream, blocks));
}

/* Within a block's life, what it comes back to after a while takes room as if it were new. */
static double room_taken(const gm_survey *survey, const gm_stream *stream, double waves) {
    double first = gm_first_touches(&stream->touches), stretch = waves;
    if (first <= 0)
        return 0;
    for (int bin = 0; bin < GM_REUSE_BINS; bin++)
        stretch += stream->touches.again[bin] / first * fmin(waves, ldexp(1, -bin));
    return footprint(survey, stream, waves < 1 ? fmin(stretch, 1) : waves);
}

static double total_room(const gm_survey *survey, double waves) {
    double bytes = 0;
    for (const gm_stream *pair = survey->streams; pair < survey->streams + survey->stream_count;
         pair += 2)
        bytes += fmax(room_taken(survey, pair, waves), room_taken(survey, pair + 1, waves));
    return bytes;
}

/* How long a line that is not touched again stays in L2. */
static double residence(const gm_survey *survey, double capacity) {
    double high = survey->blocks / survey->question->wave, low = ldexp(1, -BISECTIONS);
    if (total_room(survey, high) <= capacity)
        return INFINITY;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = sqrt(low * high);
        *(total_room(survey, middle) <= capacity ? &low : &high) = middle;
    }
    return low;
}

typedef struct misses {
    double first_wave, first;    /* of first touches: in the first wave, and in all */
    double again[GM_REUSE_BINS]; /* the share of each bin */
    double kept;                 /* of what was written, still in L2 at the end */
    double crowd;                /* blocks of a wave that wait for one fetch */
} misses;

static void add_misses(const gm_survey *survey, const gm_stream *stream, double stays,
                       misses *sum) {
    double waves = survey->blocks / survey->question->wave, all = footprint(survey, stream, waves),
           wave = footprint(survey, stream, 1);
    if (isinf(stays)) {
        bool is_warm = survey->question->warm && !stream->writes;
        sum->first += is_warm ? 0 : all / CAPACITIES;
        sum->first_wave += is_warm ? 0 : wave / CAPACITIES;
        sum->kept += all / CAPACITIES;
        return;
    }
    double held = footprint(survey, stream, stays),
           step = stays < 1 ? fmin(stays / 8, (1 - stays) / 2) : fmin(stays / 2, waves - stays);
    double growth = step > 0 ? fmax(footprint(survey, stream, stays + step) - held, 0) / step : 0;
    sum->first +=
        fmin(fmax(all, held + (waves - stays) * growth), gm_first_touches(&stream->touches)) /
        CAPACITIES;
    sum->first_wave += fmax(wave, stays < 1 ? held + (1 - stays) * growth : 0) / CAPACITIES;
    sum->kept += held / CAPACITIES;
    for (int bin = 0; bin < GM_REUSE_BINS; bin++)
        sum->again[bin] += fmin(fmax(0.5 - bin - log2(stays), 0), 1) / CAPACITIES;
}

static misses *find_misses(gm_task *task, const gm_survey *survey) {
    const gm_gpu *gpu = survey->question->gpu;
    misses *all = GM_NEW(task, misses, survey->stream_count);
    double middle = gpu->l2.half_miss_size, reach = 2 * fmax(middle - gpu->l2.effective_size, 0);
    for (int i = 0; i < CAPACITIES; i++) {
        double stays = residence(survey, middle + reach * (2.0 * i / (CAPACITIES - 1) - 1));
        for (size_t s = 0; s < survey->stream_count; s++)
            if (survey->streams[s].is_used)
                add_misses(survey, &survey->streams[s], stays, &all[s]);
    }
    for (size_t s = 0; s < survey->stream_count; s++) {
        const gm_stream *stream = &survey->streams[s];
        double wave = gm_first_touches(&stream->touches) / survey->blocks * survey->question->wave;
        all[s].crowd = all[s].first_wave > 0 && !is_random(survey, stream)
                           ? fmax(wave / all[s].first_wave, 1)
                           : 1;
    }
    return all;
}

/* Misses fall first on what no neighbour shares. */
static double site_misses(const gm_touches *site, const gm_touches *stream, double bytes) {
    double shared = gm_first_touches(stream) - stream->first[0],
           on_own = fmin(bytes, stream->first[0]);
    return (on_own > 0 ? on_own * site->first[0] / stream->first[0] : 0) +
           (shared > 0 ? (bytes - on_own) * (gm_first_touches(site) - site->first[0]) / shared : 0);
}

/* The share of written sectors that L2 has to read, because no one writes all of them in time. */
static double fill_share(const gm_survey *survey, const gm_stream *stream, const misses *missed) {
    if (stream->piece_bytes <= 0 || missed->first <= 0)
        return 0;
    double useful = gm_first_touches(&stream->touches) * stream->useful_bytes / stream->piece_bytes;
    bool is_filled =
        !stream->has_atomics && !is_random(survey, stream) && useful >= FILLED * missed->first;
    return is_filled ? 0 : stream->unfilled_bytes / stream->piece_bytes;
}

typedef struct assigner {
    const gm_survey *survey;
    const misses *missed;
    double disorder; /* the share of pages that are opened anew although they are swept in order */
    double written_back; /* the share of written bytes that leaves L2 before the kernel ends */
} assigner;

static gm_dram_share share_of(const assigner *pass, size_t site, double first_bytes,
                              double part_of_grid, double crowd) {
    const gm_survey *survey = pass->survey;
    const gm_stream *stream = survey->stream_of[site];
    const misses *missed = &pass->missed[stream - survey->streams];
    const gm_touches *touches = &survey->touches[site];
    double requests = survey->question->total->sites[site].requests, again = 0;
    for (int bin = 0; bin < GM_REUSE_BINS; bin++)
        again += touches->again[bin] * missed->again[bin];
    first_bytes /= part_of_grid;
    double bytes =
        (site_misses(touches, &stream->touches, first_bytes) + again / missed->crowd) / requests;
    if (stream->writes) {
        double filled = bytes * fill_share(survey, stream, missed) *
                        (stream->has_atomics ? !survey->question->warm || pass->written_back > 0
                                             : pass->written_back);
        return (gm_dram_share){filled, bytes * pass->written_back,
                               stream->has_atomics ? filled : 0};
    }
    double awaited = site_misses(touches, &stream->touches,
                                 fmin(first_bytes * crowd, gm_first_touches(&stream->touches)));
    return (gm_dram_share){bytes, 0, (awaited + again) / requests};
}

static double atomic_units(const gm_survey *survey, const gm_stream *stream) {
    double units = ceil(span_of(survey, stream, survey->question->wave) /
                        survey->question->gpu->l2.atomic_span);
    return fmax(stream->hottest_share > 0 ? fmin(units, 1 / stream->hottest_share) : units, 1);
}

static gm_site_traffic assign_site(const assigner *pass, size_t site, gm_dram_traffic *total) {
    const gm_survey *survey = pass->survey;
    const gm_stream *stream = survey->stream_of[site];
    const misses *missed = &pass->missed[stream - survey->streams];
    double first = survey->question->wave / survey->blocks,
           in_first = fmin(missed->first_wave, missed->first);
    gm_site_traffic traffic = {share_of(pass, site, in_first, first, missed->crowd), .scatter = 1,
                               .atomic_units = atomic_units(survey, stream)};
    traffic.later = first < 1 ? share_of(pass, site, missed->first - in_first, 1 - first,
                                         pow(missed->crowd, 0.5))
                              : traffic.first_wave;
    double touched = gm_first_touches(&stream->touches);
    traffic.shared_share = touched > 0 ? 1 - stream->touches.first[0] / touched : 0;
    if (stream->piece_bytes > 0)
        traffic.scatter = stream->busy_bytes / stream->piece_bytes;
    double opening = gm_page_opening_bytes(survey->question->gpu) / (GM_PAGE_LINES * GM_LINE_BYTES);
    traffic.scatter =
        fmax(traffic.scatter, 1 + opening * (stream->is_dispersed ? 1 : pass->disorder));
    double requests = survey->question->total->sites[site].requests;
    double read = requests * (first * traffic.first_wave.read + (1 - first) * traffic.later.read);
    double written =
        requests * (first * traffic.first_wave.written + (1 - first) * traffic.later.written);
    traffic.read_bytes = read;
    total->read_bytes += read;
    total->write_bytes += written;
    total->busy_bytes += (read + written) * traffic.scatter;
    return traffic;
}

/* From a warm cache, what the launch before left unwritten leaves in its place. */
static double share_written_back(const gm_survey *survey, const misses *missed) {
    double written = 0, kept = 0;
    for (size_t s = 1; s < survey->stream_count; s += 2) {
        written += missed[s].first;
        kept += missed[s].kept * (1 - fill_share(survey, &survey->streams[s], &missed[s]) *
                                          (missed[s].kept < missed[s].first * (1 - 1e-9)) / 2);
        for (int bin = 0; bin < GM_REUSE_BINS; bin++)
            written +=
                survey->streams[s].touches.again[bin] * missed[s].again[bin] / missed[s].crowd;
    }
    const gm_gpu *gpu = survey->question->gpu;
    if (written > kept * (1 + 1e-9))
        kept *= fmin(gpu->l2.effective_size / gpu->l2.half_miss_size, 1);
    kept = fmin(kept, gpu->l2.write_back_size);
    if (written <= kept * (1 + 1e-9))
        return 0;
    return survey->question->warm ? 1 : 1 - kept / written;
}

/* DRAM's best rates are those of a copy or a sum. More fronts than that close each other's pages.
 */
static double find_disorder(const gm_survey *survey, const misses *missed) {
    double total = 0, fronts = 0;
    for (size_t s = 0; s < survey->stream_count; s++)
        total += missed[s].first;
    for (size_t s = 0; s < survey->stream_count; s++)
        fronts += missed[s].first > total / 50 ? survey->streams[s].fronts : 0;
    return fronts > ORDERLY_FRONTS ? 1 * (1 - ORDERLY_FRONTS / fronts) : 0;
}

static bool find_streams(gm_task *task, gm_survey *survey) {
    const gm_plan *plan = survey->question->plan;
    const gm_run_notes *notes = gm_executor_notes(survey->question->executor);
    survey->stream_count = 2 * ((size_t)plan->graph->layout.region_count + 1);
    survey->streams = GM_NEW(task, gm_stream, survey->stream_count);
    survey->stream_of = GM_NEW(task, gm_stream *, plan->sites.count);
    survey->touches = GM_NEW(task, gm_touches, plan->sites.count);
    bool any = false;
    for (size_t site = 0; site < plan->sites.count; site++) {
        const gm_inst *inst = plan->sites.items[site];
        if (survey->question->total->sites[site].sectors <= 0)
            continue;
        uint32_t region =
            notes->site_spaces[site] == GM_SPACE_LOCAL ? 0 : notes->site_regions[site];
        bool writes = inst->op == GM_OP_STORE || inst->op == GM_OP_ATOMIC;
        gm_stream *stream = survey->stream_of[site] = &survey->streams[2 * region + writes];
        stream->region = region;
        stream->writes = writes;
        stream->has_atomics |= inst->op == GM_OP_ATOMIC;
        stream->depends_on_data |=
            (plan->values[inst->sources[inst->op == GM_OP_COPY_ASYNC]].taint & GM_FROM_DATA) != 0;
        any = stream->is_used = true;
    }
    return any;
}

gm_dram_traffic gm_find_dram_traffic(gm_task *task, const gm_traffic_question *question) {
    const gm_launch *launch = question->plan->graph->launch;
    gm_dram_traffic traffic = {.sites = GM_NEW(task, gm_site_traffic, question->plan->sites.count)};
    gm_survey survey = {question, launch, (double)gm_grid_blocks(launch)};
    if (!find_streams(task, &survey))
        return traffic;
    gm_find_touches(task, &survey);
    gm_find_spans(task, &survey);
    assigner pass = {&survey, find_misses(task, &survey)};
    pass.disorder = find_disorder(&survey, pass.missed);
    pass.written_back = share_written_back(&survey, pass.missed);
    for (size_t site = 0; site < question->plan->sites.count; site++)
        if (survey.stream_of[site])
            traffic.sites[site] = assign_site(&pass, site, &traffic);
    return traffic;
}
