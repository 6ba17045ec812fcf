/* A search, block by block outwards, for others that touch the typical block's bytes. */
#include "model/cache/probes.h"

/* Of what neighbours leave unshared, so that it is more than edges or chance. */
static const double SHARED_ENOUGH = 0.5;

typedef struct scanner {
    gm_prober *prober;
    const bool *wanted;
    gm_map pieces; /* the typical block's: 1, or 0 where a block just before has them too */
    double *touched, *found; /* by stream, of the block that was run last */
} scanner;

typedef enum role { TYPICAL, NEIGHBOUR, CANDIDATE } role;

static void note_request(scanner *scan, const gm_request *request, role part) {
    const gm_survey *survey = scan->prober->survey;
    const gm_stream *stream = survey->sites[request->site].stream;
    size_t at = stream - survey->streams;
    uint32_t sectors = gm_grain_bytes(survey->question->gpu, stream, GM_PIECES) / GM_SECTOR_BYTES;
    for (uint32_t i = 0; i < request->pattern->line_count; i++) {
        const gm_line_access *line = &request->pattern->lines[i];
        for (uint32_t mask = gm_sector_mask(line); mask; mask &= mask - 1) {
            uint64_t key = (request->line + line->line) * GM_LINE_BYTES +
                           (uint64_t)(__builtin_ctz(mask) / sectors * 2) + stream->writes;
            uint64_t *is_own = part == TYPICAL
                                   ? gm_map_at(&scan->prober->scratch, &scan->pieces, key)
                                   : gm_map_find(&scan->pieces, key);
            if (is_own && part != CANDIDATE)
                *is_own = part == TYPICAL;
            scan->touched[at]++;
            scan->found[at] += is_own && *is_own;
        }
    }
}

static void run(scanner *scan, uint64_t block, role part) {
    const gm_survey *survey = scan->prober->survey;
    for (size_t i = 0; i < survey->stream_count; i++)
        scan->touched[i] = scan->found[i] = 0;
    gm_task recorder = gm_scratch(&scan->prober->scratch);
    gm_block_trace trace = gm_run_block(
        survey->question->executor,
        &(gm_block_run){block, 1, 1, NULL, &recorder, GM_RECORD_LIMIT,
                        .first_warp_only = part == CANDIDATE && scan->prober->first_warp_will_do});
    for (uint32_t warp = 0; warp < trace.warp_count; warp++)
        GM_EACH (gm_request, request, trace.warps[warp].requests) {
            const gm_stream *stream = survey->sites[request->site].stream;
            if (request->pattern && stream && scan->wanted[stream - survey->streams])
                note_request(scan, request, part);
        }
    gm_release(recorder.arena);
}

static bool is_neighbour(const gm_survey *survey, uint64_t lag) {
    for (int axis = 0; axis < survey->axis_count; axis++)
        if (lag == survey->axes[axis].stride)
            return true;
    return false;
}

static void leave_out_neighbours(scanner *scan) {
    const gm_survey *survey = scan->prober->survey;
    for (const gm_axis *axis = survey->axes; axis < survey->axes + survey->axis_count; axis++)
        if (axis->typical)
            run(scan, survey->typical - axis->stride, NEIGHBOUR);
}

void gm_scan_for_sharers(gm_prober *prober, bool *wanted) {
    const gm_survey *survey = prober->survey;
    scanner scan = {prober,
                    wanted,
                    {0},
                    GM_NEW(&prober->scratch, double, survey->stream_count),
                    GM_NEW(&prober->scratch, double, survey->stream_count)};
    run(&scan, survey->typical, TYPICAL);
    leave_out_neighbours(&scan);
    gm_allow_search(prober);
    uint64_t blocks = gm_grid_blocks(survey->launch);
    bool goes_on = true;
    for (uint64_t turn = 4; goes_on && turn / 2 < blocks && gm_may_search(prober); turn++) {
        uint64_t lag = turn / 2, block = turn % 2 ? survey->typical + lag : survey->typical - lag;
        if (block >= blocks || is_neighbour(survey, lag))
            continue;
        run(&scan, block, CANDIDATE);
        goes_on = false;
        GM_EACH_STREAM (stream, survey) {
            size_t at = stream - survey->streams;
            if (scan.found[at] * gm_first_touches(stream->touches) >
                SHARED_ENOUGH * scan.touched[at] * stream->touches->first[0]) {
                stream->distant_lag = (double)lag;
                wanted[at] = false;
            }
            goes_on |= wanted[at];
        }
    }
}
