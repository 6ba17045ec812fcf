/* The footprint of one block, line by line. */
#include "model/cache/streams.h"

#include <math.h>

enum { SECTORS = GM_LINE_BYTES / GM_SECTOR_BYTES, ALL_SECTORS = (1 << SECTORS) - 1 };
enum { HOT_ENOUGH = 64 };

/* Of an unused line: from reading one piece of every line against one of every page. */
static const double HALF_USED_LINE = 0.15;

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

/* The warps advance side by side, each by its share of its own requests. */
static void add_block(footprint *print, uint64_t block, int axis) {
    enum { SLICES = 256 };
    const gm_traffic_question *question = print->survey->question;
    gm_task recorder = gm_scratch(&print->scratch);
    gm_block_trace trace =
        gm_run_block(question->executor, &(gm_block_run){block, question->quota, 0.5, NULL,
                                                         &recorder, GM_RECORD_LIMIT});
    size_t *next = GM_NEW(&recorder, size_t, trace.warp_count);
    for (int slice = axis == GM_AXES ? 1 : SLICES; slice <= SLICES; slice++)
        for (uint32_t warp = 0; warp < trace.warp_count; warp++)
            for (const gm_warp_trace *path = &trace.warps[warp]; next[warp] < path->requests.count;
                 next[warp]++) {
                const gm_request *request = &path->requests.items[next[warp]];
                if (slice < SLICES && request->time * SLICES >= path->time * slice)
                    break;
                bool counts = request->pattern && print->survey->stream_of[request->site];
                for (uint32_t i = 0; counts && i < request->pattern->line_count; i++)
                    touch(print, request, &request->pattern->lines[i], axis,
                          (float)(request->time / path->time));
                if (counts && axis == GM_AXES)
                    print->sectors_seen[request->site] +=
                        request->weight * (double)request->pattern->sectors;
            }
    gm_release(recorder.arena);
}

/* The block before along each axis. With blocks to spare, those beside it in its row too. */
static void add_neighbours(footprint *print, uint64_t block, bool with_diagonals) {
    const uint32_t *grid = print->survey->launch->grid;
    for (int axis = 0; axis < GM_AXES; axis++)
        for (int side = axis == 1 && with_diagonals ? -1 : 0; side <= (axis == 1 && with_diagonals);
             side++) {
            uint32_t index[GM_AXES];
            gm_coordinates(grid, block, index);
            index[axis] += index[axis] ? -1 : 1;
            index[0] += side;
            if (index[axis] < grid[axis] && index[0] < grid[0])
                add_block(print, gm_block_number(grid, index), axis);
        }
}

static uint32_t all_sectors(const touched_line *line, bool writes) {
    const uint8_t *others = line->neighbours[writes];
    return line->sectors[writes] | others[0] | others[1] | others[2];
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

static void add_target(footprint *print, uint64_t block) {
    gm_map_clear(&print->index);
    print->lines.count = 0;
    add_neighbours(print, block, print->survey->question->targets > 1);
    add_block(print, block, GM_AXES);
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
    print.piece_sectors =
        (uint32_t)fmin(fmax(question->gpu->dram.access_bytes / GM_SECTOR_BYTES, 1), SECTORS);
    print.sectors_seen = GM_NEW(&print.scratch, double, question->plan->sites.count);
    for (uint32_t i = 0; i < GM_MIN(question->targets, GM_COUNT(along_row)); i++)
        if (question->block % survey->launch->grid[0] + along_row[i] < survey->launch->grid[0])
            add_target(&print, question->block + along_row[i]);
    for (size_t site = 0; site < question->plan->sites.count; site++)
        if (survey->stream_of[site])
            scale_to_grid(&print, site);
    gm_release(print.scratch.arena);
}
