/* The footprint of one block, line by line. */
#include "model/cache/streams.h"

#include <math.h>

enum { SECTORS = GM_LINE_BYTES / GM_SECTOR_BYTES, ALL_SECTORS = (1 << SECTORS) - 1 };
/* The bytes that DRAM serves without opening another page, for what scatter costs. */
enum { PAGE_LINES = 4, HOT_ENOUGH = 64 };

typedef struct touched_line {
    uint64_t line;
    gm_stream *streams[2];          /* reading and writing */
    uint8_t sectors[2];             /* read and written by this block */
    uint8_t neighbours[2][GM_AXES]; /* and by each neighbour */
    uint32_t written[SECTORS];      /* bytes */
    float last[2], weight[2];       /* when in the block's life, and for how many it stands */
    float atomics;
} touched_line;

typedef struct footprint {
    gm_task scratch;
    gm_survey *survey;
    gm_map index; /* from a line to its position, from 1 */
    GM_LIST(touched_line) lines;
    uint32_t piece_sectors;
    double *sectors_seen; /* by site */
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

static void touch(footprint *print, const gm_request *request, const gm_line_access *access,
                  int axis, float time) {
    gm_stream *stream = print->survey->stream_of[request->site];
    touched_line *line = line_at(print, request->line + access->line);
    bool writes = stream->writes;
    uint32_t sectors = whole_pieces(gm_sector_mask(access), writes ? 1 : print->piece_sectors);
    if (axis < GM_AXES) {
        line->neighbours[writes][axis] |= sectors;
        return;
    }
    gm_touches *touches = &print->survey->touches[request->site];
    uint32_t known = line->sectors[writes] | (writes ? 0 : line->sectors[1]);
    for (uint32_t sector = 0; sector < SECTORS; sector++) {
        const uint8_t *others = line->neighbours[writes];
        if ((sectors & ~known) >> sector & 1)
            touches->first[(others[0] >> sector & 1) | (others[1] >> sector & 1) << 1 |
                           (others[2] >> sector & 1) << 2] += request->weight * GM_SECTOR_BYTES;
        line->written[sector] |= writes ? access->byte_masks[sector] : 0;
    }
    float since = fabsf(time - (writes ? line->last[1] : fmaxf(line->last[0], line->last[1])));
    if (sectors & known && since * (1 << (GM_REUSE_BINS - 1)) > 1)
        touches->again[lroundf(-log2f(fminf(since, 1)))] +=
            request->weight * bytes_of(sectors & known);
    if (!line->sectors[writes])
        line->weight[writes] = request->weight;
    line->streams[writes] = stream;
    line->sectors[writes] |= sectors;
    line->last[writes] = time;
    if (request->pattern->atomic_passes)
        line->atomics += request->weight * (float)request->pattern->atomic_passes /
                         (float)request->pattern->line_count;
}

typedef struct reader {
    const gm_request *next, *end;
    double done, total;
} reader;

/* The warps advance side by side, each by its share of its own requests. */
static void add_block(footprint *print, uint64_t block, int axis) {
    enum { SLICES = 256 };
    const gm_traffic_question *question = print->survey->question;
    gm_task recorder = gm_scratch(&print->scratch);
    gm_block_trace trace =
        gm_run_block(question->executor, &(gm_block_run){block, question->quota, 0.5, NULL,
                                                         &recorder, GM_RECORD_LIMIT});
    reader *readers = GM_NEW(&recorder, reader, trace.warp_count);
    for (uint32_t i = 0; i < trace.warp_count; i++)
        GM_EACH (gm_request, request, trace.warps[i].requests) {
            readers[i].next = trace.warps[i].requests.items;
            readers[i].end = request + 1;
            readers[i].total += request->weight;
        }
    for (int slice = 1; slice <= SLICES; slice++)
        for (reader *warp = readers; warp < readers + trace.warp_count; warp++)
            for (; warp->next != warp->end &&
                   (slice == SLICES || warp->done * SLICES < warp->total * slice);
                 warp->next++) {
                const gm_request *request = warp->next;
                bool counts = request->pattern && print->survey->stream_of[request->site];
                for (uint32_t i = 0; counts && i < request->pattern->line_count; i++)
                    touch(print, request, &request->pattern->lines[i], axis,
                          (float)(warp->done / warp->total));
                if (counts && axis == GM_AXES)
                    print->sectors_seen[request->site] +=
                        request->weight * (double)request->pattern->sectors;
                warp->done += request->weight;
            }
    gm_release(recorder.arena);
}

static uint32_t all_sectors(const touched_line *line, bool writes) {
    const uint8_t *others = line->neighbours[writes];
    return line->sectors[writes] | others[0] | others[1] | others[2];
}

/* A lone piece takes DRAM longer than one in order, by less the more of its page is wanted. Where
 * whole lines lie in a regular pattern, other blocks are taken to fill their pages. */
static double busy_bytes(footprint *print, const touched_line *line, bool writes) {
    const gm_gpu *gpu = print->survey->question->gpu;
    double bytes = bytes_of(line->sectors[writes]), piece = gpu->dram.access_bytes, page = 0;
    if (all_sectors(line, writes) == ALL_SECTORS && !line->streams[writes]->depends_on_data)
        return bytes;
    for (uint64_t i = 0; i < PAGE_LINES; i++) {
        const uint64_t *position =
            gm_map_find(&print->index, line->line / PAGE_LINES * PAGE_LINES + i);
        uint32_t sectors = position ? all_sectors(&print->lines.items[*position - 1], writes) : 0;
        page += sectors ? fmax(bytes_of(sectors), piece) : 0;
    }
    double page_bytes = PAGE_LINES * GM_LINE_BYTES,
           lone_extra = piece * (gpu->dram.read_bandwidth / gpu->dram.scattered_bandwidth - 1);
    bytes *= fmax(1, piece / bytes_of(all_sectors(line, writes)));
    return bytes + fmax(lone_extra, 0) * (page_bytes - page) / (page_bytes - piece) * bytes / page;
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
        for (uint64_t i = 0; i < unit_lines; i++) {
            const uint64_t *position =
                gm_map_find(&print->index, line->line / unit_lines * unit_lines + i);
            load += position ? print->lines.items[*position - 1].atomics : 0;
        }
        gm_stream *stream = line->streams[1];
        stream->hottest_share =
            fmax(stream->hottest_share, load / totals[stream - print->survey->streams]);
    }
}

/* A site that the block did not reach is taken to touch only new sectors. */
static void scale_to_grid(footprint *print, size_t site) {
    gm_survey *survey = print->survey;
    gm_touches *touches = &survey->touches[site], *sum = &survey->stream_of[site]->touches;
    double sectors = survey->question->total->sites[site].sectors, scale = 1;
    if (print->sectors_seen[site] > 0)
        scale = sectors / print->sectors_seen[site];
    else
        touches->first[0] = sectors * GM_SECTOR_BYTES;
    for (int i = 0; i < GM_SHARINGS; i++)
        sum->first[i] += touches->first[i] *= scale;
    for (int i = 0; i < GM_REUSE_BINS; i++)
        sum->again[i] += touches->again[i] *= scale;
}

double gm_first_touches(const gm_touches *touches) {
    double sum = 0;
    for (int i = 0; i < GM_SHARINGS; i++)
        sum += touches->first[i];
    return sum;
}

void gm_find_touches(gm_task *task, gm_survey *survey) {
    const gm_traffic_question *question = survey->question;
    footprint print = {gm_scratch(task), survey};
    print.piece_sectors =
        (uint32_t)fmin(fmax(question->gpu->dram.access_bytes / GM_SECTOR_BYTES, 1), SECTORS);
    print.sectors_seen = GM_NEW(&print.scratch, double, question->plan->sites.count);
    for (int axis = 0; axis < GM_AXES; axis++) {
        uint32_t index[GM_AXES];
        gm_coordinates(survey->launch->grid, question->block, index);
        index[axis] += index[axis] ? -1 : 1;
        if (index[axis] < survey->launch->grid[axis])
            add_block(&print, gm_block_number(survey->launch->grid, index), axis);
    }
    add_block(&print, question->block, GM_AXES);
    GM_EACH (touched_line, line, print.lines)
        for (int writes = 0; writes < 2; writes++)
            if (line->sectors[writes])
                describe_line(&print, line, writes);
    find_hot_units(&print);
    for (size_t site = 0; site < question->plan->sites.count; site++)
        if (survey->stream_of[site])
            scale_to_grid(&print, site);
    gm_release(print.scratch.arena);
}
