/* The footprint of one block, line by line. */
#include "model/cache/streams.h"

enum { SECTORS = GM_LINE_BYTES / GM_SECTOR_BYTES, ALL_SECTORS = (1 << SECTORS) - 1 };
enum { HOT_ENOUGH = 64, TARGET = -1 /* in place of a neighbour's axis */ };

/* Of an unused line: from reading one piece of every line against one of every page. */
static const double HALF_USED_LINE = 0.15;

typedef struct touched_line {
    uint64_t line;
    gm_stream *streams[2];              /* reading and writing */
    uint8_t sectors[2];                 /* read and written by this block */
    uint8_t neighbours[2][GM_MAX_AXES]; /* and by each neighbour */
    uint32_t written[SECTORS];          /* bytes */
    float weight[2];                    /* for how many it stands */
    float last;                         /* when in the block's life it was touched */
    float longest_rest;                 /* between touches, since it was last written */
    float atomics;
} touched_line;

typedef struct footprint {
    gm_task scratch;
    gm_survey *survey;
    gm_map index; /* from a line to its position, from 1 */
    GM_LIST(touched_line) lines;
    gm_map requests;    /* the neighbours' */
    double *bytes_seen; /* by site */
} footprint;

static uint32_t whole_pieces(uint32_t sectors, uint32_t piece_sectors) {
    uint32_t piece = (1U << piece_sectors) - 1, whole = 0;
    for (; piece & ALL_SECTORS; piece <<= piece_sectors)
        whole |= sectors & piece ? piece : 0;
    return whole & ALL_SECTORS;
}

static double bytes_of(uint32_t sectors) {
    return __builtin_popcount(sectors) * GM_SECTOR_BYTES;
}

static touched_line *line_at(footprint *print, uint64_t line) {
    uint64_t *position = gm_map_at(&print->scratch, &print->index, line);
    if (!*position) {
        GM_PUSH(&print->scratch, print->lines, (touched_line){line});
        *position = print->lines.count;
    }
    return &print->lines.items[*position - 1];
}

static int sharing_of(const footprint *print, const uint8_t *neighbours, uint32_t sectors) {
    int sharing = 0;
    for (int axis = 0; axis < print->survey->axis_count; axis++)
        sharing |= (neighbours[axis] & sectors ? 1 : 0) << axis;
    return sharing;
}

static void count_touch(footprint *print, const gm_request *request, const touched_line *line,
                        uint32_t sectors, float time) {
    const gm_site_survey *site = &print->survey->sites[request->site];
    gm_touches *pieces = &site->touches[GM_PIECES], *lines = &site->touches[GM_LINES];
    bool writes = site->stream->writes;
    uint32_t known = line->sectors[writes] | (writes ? 0 : line->sectors[1]);
    for (uint32_t fresh = sectors & ~known; fresh; fresh &= fresh - 1)
        pieces->first[sharing_of(print, line->neighbours[writes], fresh & -fresh)] +=
            request->weight * GM_SECTOR_BYTES;
    if (!known) {
        lines->first[sharing_of(print, line->neighbours[writes], ALL_SECTORS)] +=
            request->weight * GM_LINE_BYTES;
        return;
    }
    float since = writes ? line->longest_rest : fabsf(time - line->last),
          step = GM_WAVE_STEP + GM_STEPS_PER_DOUBLING * log2f(since);
    if (step >= 0) {
        int bin = GM_MIN((int)step, GM_WAVE_STEP - 1);
        pieces->again[bin] += request->weight * bytes_of(sectors & known);
        lines->again[bin] += request->weight * GM_LINE_BYTES;
    }
}

static void touch(footprint *print, const gm_request *request, const gm_line_access *access,
                  int axis, float time) {
    gm_stream *stream = print->survey->sites[request->site].stream;
    touched_line *line = line_at(print, request->line + access->line);
    bool writes = stream->writes;
    uint32_t sectors = whole_pieces(
        gm_sector_mask(access),
        gm_grain_bytes(print->survey->question->gpu, stream, GM_PIECES) / GM_SECTOR_BYTES);
    if (axis != TARGET) {
        line->neighbours[writes][axis] |= sectors;
        return;
    }
    if (line->sectors[1])
        line->longest_rest = fmaxf(line->longest_rest, fabsf(time - line->last));
    count_touch(print, request, line, sectors, time);
    line->longest_rest = writes ? 0 : line->longest_rest;
    for (uint32_t sector = 0; writes && sector < SECTORS; sector++)
        line->written[sector] |= access->byte_masks[sector];
    if (!line->sectors[writes])
        line->weight[writes] = request->weight;
    line->streams[writes] = stream;
    line->sectors[writes] |= sectors;
    line->last = time;
    if (request->pattern->atomic_passes)
        line->atomics += request->weight * (float)request->pattern->atomic_passes /
                         (float)request->pattern->line_count;
}

static void add_request(footprint *print, const gm_request *request, int axis, float time) {
    const gm_pattern *pattern = request->pattern;
    gm_site_survey *site = &print->survey->sites[request->site];
    for (uint32_t i = 0; i < pattern->line_count; i++)
        touch(print, request, &pattern->lines[i], axis, time);
    uint64_t key = gm_hash(request->line * GM_LINE_BYTES + pattern->lowest) + pattern->sectors;
    if (axis != TARGET) {
        gm_map_at(&print->scratch, &print->requests, key);
        return;
    }
    print->bytes_seen[request->site] += request->weight * (double)pattern->requested_bytes;
    site->requests += request->weight;
    site->twins += gm_map_find(&print->requests, key) ? request->weight : 0;
}

/* The warps advance side by side, each by its share of its own requests. */
static void add_block(footprint *print, uint64_t block, int axis) {
    enum { SLICES = 256 };
    const gm_traffic_question *question = print->survey->question;
    gm_task recorder = gm_scratch(&print->scratch);
    gm_block_trace trace =
        gm_run_block(question->executor, &(gm_block_run){block, question->quota, 0.5, NULL,
                                                         &recorder, GM_RECORD_LIMIT});
    size_t *next = GM_NEW(&recorder, size_t, trace.warp_count);
    for (int slice = axis == TARGET ? 1 : SLICES; slice <= SLICES; slice++)
        for (uint32_t warp = 0; warp < trace.warp_count; warp++)
            for (const gm_warp_trace *path = &trace.warps[warp]; next[warp] < path->requests.count;
                 next[warp]++) {
                const gm_request *request = &path->requests.items[next[warp]];
                if (slice < SLICES && request->time * SLICES >= path->time * slice)
                    break;
                if (request->pattern && print->survey->sites[request->site].stream)
                    add_request(print, request, axis, (float)(request->time / path->time));
            }
    gm_release(recorder.arena);
}

/* The block before along each axis. With blocks to spare, those beside it in its row too. */
static void add_neighbours(footprint *print, uint64_t block, uint32_t in_row) {
    const gm_survey *survey = print->survey;
    for (int axis = 0; axis < survey->axis_count; axis++) {
        const gm_axis *along = &survey->axes[axis];
        uint32_t index = axis ? along->typical : in_row;
        if (along->first == along->last)
            continue;
        uint64_t before =
            gm_block_along(survey, block, axis, index > along->first ? index - 1 : index + 1);
        add_block(print, before, axis);
        for (int side = -1; side <= 1 && axis == 1 && survey->question->targets > 1; side += 2)
            if (in_row + side < survey->axes[0].extent)
                add_block(print, gm_block_along(survey, before, 0, in_row + side), axis);
    }
}

static uint32_t all_sectors(const touched_line *line, bool writes) {
    uint32_t sectors = line->sectors[writes];
    for (int axis = 0; axis < GM_MAX_AXES; axis++)
        sectors |= line->neighbours[writes][axis];
    return sectors;
}

static const touched_line *find_line(footprint *print, uint64_t line) {
    static const touched_line untouched;
    const uint64_t *position = gm_map_find(&print->index, line);
    return position ? &print->lines.items[*position - 1] : &untouched;
}

/* Blocks of one row run at about the same time, so what they continue is swept in order. */
static bool continues_row(footprint *print, const touched_line *line, bool writes) {
    for (uint64_t near = line->line - GM_PAGE_LINES + 1; near != line->line + GM_PAGE_LINES;
         near++) {
        const touched_line *other = find_line(print, near);
        if (other->neighbours[writes][0] & ~other->sectors[writes] &&
            !line->streams[writes]->depends_on_data)
            return true;
    }
    return false;
}

/* A lone piece takes DRAM longer than one in order, by less the more of its page is wanted. */
static double busy_bytes(footprint *print, const touched_line *line, bool writes) {
    const gm_gpu *gpu = print->survey->question->gpu;
    double bytes = bytes_of(line->sectors[writes]), piece = gpu->dram.access_bytes, idle_lines = 0;
    if (continues_row(print, line, writes))
        return bytes;
    double wanted = bytes_of(all_sectors(line, writes)), moved = fmax(wanted, piece);
    for (uint64_t i = 0; i < GM_PAGE_LINES; i++) {
        const touched_line *other =
            find_line(print, line->line / GM_PAGE_LINES * GM_PAGE_LINES + i);
        idle_lines += !other->sectors[writes]                         ? 1
                      : bytes_of(all_sectors(other, writes)) <= piece ? HALF_USED_LINE
                                                                      : 0;
    }
    double lone_extra = gm_page_opening_bytes(gpu);
    return (moved + lone_extra * fmin(idle_lines / (GM_PAGE_LINES - 1), 1) * piece / moved) *
           bytes / wanted;
}

static void describe_line(footprint *print, const touched_line *line, bool writes) {
    gm_stream *stream = line->streams[writes];
    stream->piece_bytes += line->weight[writes] * bytes_of(line->sectors[writes]);
    stream->busy_bytes += line->weight[writes] * busy_bytes(print, line, writes);
    for (uint32_t sector = 0; writes && sector < SECTORS; sector++) {
        uint32_t bytes = line->written[sector];
        stream->useful_bytes += line->weight[1] * (double)__builtin_popcount(bytes);
        if (bytes && (bytes != UINT32_MAX || stream->has_atomics) &&
            !(line->sectors[0] >> sector & 1))
            stream->unfilled_bytes += line->weight[1] * GM_SECTOR_BYTES;
    }
}

static void find_hot_units(footprint *print) {
    uint64_t unit_lines =
        (uint64_t)fmax(print->survey->question->gpu->l2.atomic_span / GM_LINE_BYTES, 1);
    double *totals = GM_NEW(&print->scratch, double, print->survey->stream_count);
    GM_EACH (touched_line, line, print->lines)
        if (line->atomics > 0)
            totals[line->streams[1] - print->survey->streams] += line->atomics;
    GM_EACH (touched_line, line, print->lines) {
        if (line->atomics <= HOT_ENOUGH * line->weight[1] || !line->neighbours[1][0])
            continue;
        double load = 0;
        for (uint64_t i = 0; i < unit_lines; i++)
            load += find_line(print, line->line / unit_lines * unit_lines + i)->atomics;
        gm_stream *stream = line->streams[1];
        stream->hottest_share =
            fmax(stream->hottest_share, load / totals[stream - print->survey->streams]);
    }
}

static void add_touches(gm_touches *sum, const gm_touches *touches, double weight) {
    for (gm_grain grain = 0; grain < GM_GRAINS; grain++) {
        for (int i = 0; i < GM_SHARINGS; i++)
            sum[grain].first[i] += weight * touches[grain].first[i];
        for (int i = 0; i < GM_WAVE_STEP; i++)
            sum[grain].again[i] += weight * touches[grain].again[i];
    }
}

/* Where the block saw little or nothing of a site, the rest is taken to be like its whole stream.
 * A stream that it did not see touches only new sectors. */
static void scale_to_grid(const footprint *print, gm_stream *stream) {
    const gm_survey *survey = print->survey;
    gm_touches seen[GM_GRAINS] = {0};
    double bytes_seen = 0, requested = 0;
    for (size_t site = 0; site < survey->site_count; site++)
        if (survey->sites[site].stream == stream) {
            add_touches(seen, survey->sites[site].touches, 1);
            bytes_seen += print->bytes_seen[site];
            requested += survey->question->total->sites[site].requested_bytes;
        }
    if (bytes_seen <= 0) {
        seen[GM_PIECES].first[0] = seen[GM_LINES].first[0] = stream->sectors * GM_SECTOR_BYTES;
        bytes_seen = requested;
    }
    for (size_t site = 0; site < survey->site_count; site++)
        if (survey->sites[site].stream == stream) {
            gm_touches *touches = survey->sites[site].touches;
            double bytes = survey->question->total->sites[site].requested_bytes,
                   own = print->bytes_seen[site],
                   scale = own > 0 ? fmin(bytes / own, 2 * requested / bytes_seen) : 0;
            add_touches(touches, touches, scale - 1);
            add_touches(touches, seen, fmax(bytes - scale * own, 0) / bytes_seen);
            add_touches(stream->touches, touches, 1);
        }
}

double gm_first_touches(const gm_touches *touches) {
    double sum = 0;
    for (int i = 0; i < GM_SHARINGS; i++)
        sum += touches->first[i];
    return sum;
}

static void add_target(footprint *print, uint32_t in_row) {
    uint64_t block = gm_block_along(print->survey, print->survey->typical, 0, in_row);
    gm_map_clear(&print->index);
    gm_map_clear(&print->requests);
    print->lines.count = 0;
    add_neighbours(print, block, in_row);
    add_block(print, block, TARGET);
    GM_EACH (touched_line, line, print->lines)
        for (int writes = 0; writes < 2; writes++)
            if (line->sectors[writes])
                describe_line(print, line, writes);
    find_hot_units(print);
}

void gm_find_touches(gm_task *task, gm_survey *survey) {
    static const int along_row[] = {0, 1, -2, -1}; /* so that every alignment is met once */
    const gm_traffic_question *question = survey->question;
    footprint print = {gm_scratch(task), survey};
    const gm_axis *row = &survey->axes[0];
    print.bytes_seen = GM_NEW(&print.scratch, double, question->plan->sites.count);
    for (uint32_t i = 0; i < GM_MIN(question->targets, GM_COUNT(along_row)); i++)
        if (!i ||
            (row->typical + along_row[i] > row->first && row->typical + along_row[i] <= row->last))
            add_target(&print, row->typical + along_row[i]);
    GM_EACH_STREAM (stream, survey)
        scale_to_grid(&print, stream);
    gm_release(print.scratch.arena);
}
