/* The range of addresses that more and more blocks cover. It bounds their footprint, and so reveals
 * reuse between blocks that are not neighbours. */
#include "model/cache/streams.h"

#include <math.h>
#include <stdlib.h>

/* A loop's first and last iterations are always run, and they hold its extremes unless its
 * addresses wrap round. The first block is run at length for that. */
enum { BRIEF_QUOTA = 1, MOST_SITES_COMPARED = 64, SPREAD_PROBES = 12 };
/* A few blocks can miss the ends of a buffer: a span above this share of it is taken for all. */
static const double NEARLY_ALL = 0.7;

/* Of the range that a wave asks for at one moment, for DRAM to find it in order. */
static const double LEAST_DENSITY = 0.2;

typedef struct interval {
    uint64_t start, end; /* empty where `end` is 0 */
    const gm_stream *stream;
} interval;

typedef struct outline {
    interval *all, *first; /* by site: of all its requests, and of each warp's first */
    double *first_bytes;
} outline;

typedef struct surveyor {
    gm_task scratch;
    gm_survey *survey;
    size_t sites;
    gm_map outlines; /* from a block to a position in `known`, from 1 */
    GM_LIST(outline) known;
} surveyor;

static void widen(interval *range, interval other) {
    if (!range->end)
        *range = other;
    if (other.end) {
        range->start = GM_MIN(range->start, other.start);
        range->end = GM_MAX(range->end, other.end);
    }
}

static outline new_outline(surveyor *pass) {
    return (outline){GM_NEW(&pass->scratch, interval, pass->sites),
                     GM_NEW(&pass->scratch, interval, pass->sites),
                     GM_NEW(&pass->scratch, double, pass->sites)};
}

static outline outline_of(surveyor *pass, uint64_t block) {
    uint64_t *position = gm_map_at(&pass->scratch, &pass->outlines, block);
    if (*position)
        return pass->known.items[*position - 1];
    outline found = new_outline(pass);
    gm_task recorder = gm_scratch(&pass->scratch);
    gm_block_trace trace =
        gm_run_block(pass->survey->question->executor,
                     &(gm_block_run){block, block ? BRIEF_QUOTA : pass->survey->question->quota,
                                     block ? 1 : 0.5, NULL, &recorder, GM_RECORD_LIMIT});
    uint32_t *seen_by = GM_NEW(&recorder, uint32_t, pass->sites);
    for (uint32_t warp = 0; warp < trace.warp_count; warp++)
        GM_EACH (gm_request, request, trace.warps[warp].requests) {
            const gm_stream *stream = pass->survey->stream_of[request->site];
            if (!stream || !request->pattern || !request->pattern->line_count)
                continue;
            uint64_t origin = request->line * GM_LINE_BYTES;
            interval range = {
                (origin + request->pattern->lowest) / GM_SECTOR_BYTES * GM_SECTOR_BYTES,
                ((origin + request->pattern->highest) / GM_SECTOR_BYTES + 1) * GM_SECTOR_BYTES,
                stream};
            widen(&found.all[request->site], range);
            if (seen_by[request->site] <= warp)
                widen(&found.first[request->site], range);
            seen_by[request->site] = warp + 1;
            found.first_bytes[request->site] =
                fmax(found.first_bytes[request->site], request->pattern->sectors * GM_SECTOR_BYTES);
        }
    gm_release(recorder.arena);
    GM_PUSH(&pass->scratch, pass->known, found);
    *position = pass->known.count;
    return found;
}

static int by_stream_and_start(const void *first, const void *second) {
    const interval *a = first, *b = second;
    if (a->stream != b->stream)
        return (uintptr_t)a->stream < (uintptr_t)b->stream ? -1 : 1;
    return (a->start > b->start) - (a->start < b->start);
}

/* Sets each stream's span at a rung to the union of its sites' intervals. */
static void measure(surveyor *pass, const interval *by_site, size_t rung) {
    interval *sorted = gm_copy(&pass->scratch, by_site, pass->sites, sizeof *sorted);
    qsort(sorted, pass->sites, sizeof *sorted, by_stream_and_start);
    uint64_t covered = 0;
    for (size_t i = 0; i < pass->sites; i++) {
        if (!sorted[i].end)
            continue;
        covered = i && sorted[i - 1].stream == sorted[i].stream ? GM_MAX(covered, sorted[i].start)
                                                                : sorted[i].start;
        if (sorted[i].end > covered)
            pass->survey->streams[sorted[i].stream - pass->survey->streams].span[rung] +=
                (double)(sorted[i].end - covered);
        covered = GM_MAX(covered, sorted[i].end);
    }
}

static int by_size(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* One block, a row, a plane, a wave, the grid, and powers of 2 or more between them. */
static void choose_rungs(gm_survey *survey) {
    const uint32_t *grid = survey->launch->grid;
    double wanted[GM_MAX_RUNGS] = {1, grid[0], (double)grid[0] * grid[1], survey->question->wave,
                                   survey->blocks};
    size_t count = 5;
    int doublings = (int)ceil(log2(survey->blocks) / GM_MAX(survey->question->probes, 1));
    for (int power = doublings; doublings && ldexp(1, power) < survey->blocks; power += doublings)
        wanted[count++] = ldexp(1, power);
    qsort(wanted, count, sizeof *wanted, by_size);
    for (size_t i = 0; i < count; i++)
        if (!i || wanted[i] > wanted[i - 1])
            survey->rungs[survey->rung_count++] = wanted[i];
}

/* Whether no site before this one sweeps the same range. */
static bool is_new_front(const outline *wave, size_t site) {
    interval own = wave->first[site];
    for (size_t other = site; other-- && site - other < MOST_SITES_COMPARED;)
        if (wave->first[other].stream == own.stream && wave->first[other].start < own.end &&
            own.start < wave->first[other].end)
            return false;
    return true;
}

/* If a wave's first requests at a site all lie in a small range, many blocks must be asking for the
 * same bytes at once. */
static void find_crowding(surveyor *pass, const outline *wave) {
    gm_survey *survey = pass->survey;
    outline typical = outline_of(pass, survey->question->block);
    for (size_t site = 0; site < pass->sites; site++) {
        interval own = typical.first[site], all = wave->first[site];
        if (!own.end || !all.end)
            continue;
        double bytes = fmin((double)(own.end - own.start),
                            typical.first_bytes[site] * gm_block_warps(survey->launch));
        double density = bytes * survey->question->wave / (double)(all.end - all.start),
               crowding = fmax(density, 1);
        gm_stream *stream = survey->stream_of[site];
        stream->is_dispersed |= density < LEAST_DENSITY;
        stream->fronts += is_new_front(wave, site);
        stream->crowding = stream->crowding > 0 ? fmin(stream->crowding, crowding) : crowding;
    }
}

static void note_streams_seen(surveyor *pass, const outline *block, size_t rung) {
    gm_survey *survey = pass->survey;
    for (size_t site = 0; site < pass->sites; site++)
        if (block->all[site].end && survey->stream_of[site]->last_rung_seen != rung + 1) {
            survey->stream_of[site]->last_rung_seen = rung + 1;
            survey->stream_of[site]->rungs_seen++;
        }
}

static bool is_idle(surveyor *pass, uint64_t block) {
    outline found = outline_of(pass, block);
    for (size_t site = 0; site < pass->sites; site++)
        if (found.all[site].end)
            return false;
    return true;
}

/* A grid that was rounded up may end in blocks that touch nothing. */
static uint64_t last_busy_block(surveyor *pass) {
    const gm_survey *survey = pass->survey;
    const uint32_t *grid = survey->launch->grid;
    if (!is_idle(pass, (uint64_t)survey->blocks - 1))
        return (uint64_t)survey->blocks - 1;
    uint32_t at[GM_AXES];
    gm_coordinates(grid, survey->question->block, at);
    for (int axis = 0; axis < GM_AXES; axis++) {
        uint32_t busy = at[axis], idle = grid[axis];
        while (idle - busy > 1) {
            at[axis] = busy + (idle - busy) / 2;
            *(is_idle(pass, gm_block_number(grid, at)) ? &idle : &busy) = at[axis];
        }
        at[axis] = busy;
    }
    return gm_block_number(grid, at);
}

/* The span cuts a footprint that no neighbour shares, yet the buffer has room for more. */
static bool is_span_in_doubt(const gm_survey *survey, const gm_stream *stream) {
    double bytes = (double)survey->question->plan->graph->layout.regions[stream->region].bytes;
    double span = stream->span[survey->rung_count - 1];
    return stream->region && !stream->depends_on_data && stream->touches.first[0] > 1.1 * span &&
           (bytes == 0 || span <= NEARLY_ALL * bytes);
}

/* An index that wraps round has its extremes in the middle of the grid, between the rungs. */
static void look_between_rungs(surveyor *pass, interval *by_site) {
    gm_survey *survey = pass->survey;
    bool is_in_doubt = false;
    for (size_t i = 0; i < survey->stream_count; i++)
        is_in_doubt |= survey->streams[i].is_used && is_span_in_doubt(survey, &survey->streams[i]);
    if (!is_in_doubt)
        return;
    for (int probe = 0; probe < SPREAD_PROBES; probe++) {
        outline found =
            outline_of(pass, (uint64_t)((probe + 0.5) / SPREAD_PROBES * survey->blocks));
        for (size_t site = 0; site < pass->sites; site++)
            widen(&by_site[site], found.all[site]);
    }
    for (size_t i = 0; i < survey->stream_count; i++)
        survey->streams[i].span[survey->rung_count - 1] = 0;
    measure(pass, by_site, survey->rung_count - 1);
}

static void climb(surveyor *pass) {
    gm_survey *survey = pass->survey;
    outline so_far = new_outline(pass);
    for (size_t rung = 0; rung < survey->rung_count; rung++) {
        uint64_t last = (uint64_t)survey->rungs[rung] - 1, typical = survey->question->block;
        bool is_top = rung + 1 == survey->rung_count;
        outline next[2] = {outline_of(pass, is_top ? last_busy_block(pass) : last),
                           outline_of(pass, typical <= last ? typical : last)};
        for (size_t i = 0; i < 2 * pass->sites; i++) {
            widen(&so_far.all[i / 2], next[i % 2].all[i / 2]);
            widen(&so_far.first[i / 2], next[i % 2].first[i / 2]);
        }
        measure(pass, so_far.all, rung);
        note_streams_seen(pass, &next[0], rung);
        if (survey->rungs[rung] == survey->question->wave)
            find_crowding(pass, &so_far);
    }
    look_between_rungs(pass, so_far.all);
    for (size_t site = 0; site < pass->sites; site++)
        if (survey->stream_of[site] && !so_far.all[site].end)
            survey->stream_of[site]->span[survey->rung_count - 1] = INFINITY;
}

/* Where the first blocks touch nothing, as at a border, or work is uneven, spans come out short. */
static void settle_span(const gm_survey *survey, gm_stream *stream) {
    double bytes = (double)survey->question->plan->graph->layout.regions[stream->region].bytes;
    double *whole = &stream->span[survey->rung_count - 1];
    for (size_t rung = 0; rung < survey->rung_count; rung++) {
        if (!stream->region)
            stream->span[rung] = fmin(survey->rungs[rung], survey->question->wave) *
                                 gm_first_touches(&stream->touches) / survey->blocks;
        else if (2 * stream->rungs_seen <= survey->rung_count)
            stream->span[rung] = bytes > 0 ? bytes : INFINITY;
        else if (bytes > 0 && stream->span[rung] > NEARLY_ALL * bytes &&
                 stream->span[rung] >= 0.99 * fmin(*whole, bytes))
            stream->span[rung] = ceil(bytes / GM_SECTOR_BYTES) * GM_SECTOR_BYTES;
    }
}

static bool same_range(surveyor *pass, const gm_stream *stream, const uint32_t a[GM_AXES],
                       const uint32_t b[GM_AXES]) {
    interval ranges[2] = {{0}};
    for (int i = 0; i < 2; i++) {
        outline found = outline_of(pass, gm_block_number(pass->survey->launch->grid, i ? b : a));
        for (size_t site = 0; site < pass->sites; site++)
            if (pass->survey->stream_of[site] == stream)
                widen(&ranges[i], found.all[site]);
    }
    return ranges[0].start == ranges[1].start && ranges[0].end == ranges[1].end;
}

/* Blocks that share nearly everything with the one before do so in groups, often the whole axis. */
static double find_group(surveyor *pass, const gm_stream *stream, int axis) {
    uint32_t size = pass->survey->launch->grid[axis], first[GM_AXES], other[GM_AXES];
    double shared = 0;
    for (int sharing = 0; sharing < GM_SHARINGS; sharing++)
        shared += sharing >> axis & 1 ? stream->touches.first[sharing] : 0;
    if (shared < 0.9 * gm_first_touches(&stream->touches) || size < 3)
        return size;
    gm_coordinates(pass->survey->launch->grid, pass->survey->question->block, first);
    gm_coordinates(pass->survey->launch->grid, pass->survey->question->block, other);
    first[axis] = 0;
    uint32_t same = 0, differs = size;
    for (uint32_t probes = 0; differs - same > 1 && probes < 2 * pass->survey->question->probes;
         probes++) {
        other[axis] = differs == size ? GM_MIN((uint64_t)same * 4 + 1, size - 1)
                                      : same + (differs - same) / 2;
        *(same_range(pass, stream, first, other) ? &same : &differs) = other[axis];
    }
    return differs == size ? size : same + 1;
}

void gm_find_spans(gm_task *task, gm_survey *survey) {
    surveyor pass = {gm_scratch(task), survey, survey->question->plan->sites.count};
    choose_rungs(survey);
    climb(&pass);
    for (gm_stream *stream = survey->streams; stream < survey->streams + survey->stream_count;
         stream++) {
        if (!stream->is_used)
            continue;
        settle_span(survey, stream);
        for (int axis = 0; axis < GM_AXES; axis++)
            stream->group[axis] = find_group(&pass, stream, axis);
    }
    gm_release(pass.scratch.arena);
}
