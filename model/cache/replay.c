/* The misses of a persistent grid. Its blocks each go through many tiles, and share each with other
 * blocks than the last, which no survey of neighbours can show. But they are few. So all are run,
 * for as much of their lives as a budget allows, and their reads are replayed in step through an
 * LRU cache. Only the lines whose hash is small are kept, each standing for those left out (spatial
 * sampling). A Fenwick tree over the time of each line's last use gives its reuse distance. */
#include "model/cache/probes.h"

#include <stdlib.h>

typedef struct line_read {
    uint64_t line;
    float time;
    uint32_t block, stream, sectors;
} line_read;

typedef struct held_line {
    size_t used;               /* the number of its last read, from 1 */
    double room;               /* that it and those that it stands for take */
    double written;            /* the room that writes had taken by then */
    float fetched_at, fetched; /* when it last missed, and how likely that was */
    uint32_t sectors, seen;    /* that it has, and that it has ever had */
    bool is_copied;
} held_line;

typedef struct stream_replay {
    double scale; /* all its reads over those of the warps that are run; 0 if none of those reads */
    double unseen; /* of the sectors that missed, those that no one had read before */
    double read, missed, awaited; /* sectors; a block also waits for what another is fetching */
} stream_replay;

typedef struct replay {
    gm_survey *survey;
    gm_task scratch;
    double kept_share; /* of the lines */
    GM_LIST(line_read) reads;
    stream_replay *streams;
    double *rooms; /* the Fenwick tree, by the number of a read */
} replay;

/* Tiles that are copied more than once. Only of those does one warp show what all do: it takes the
 * same part of each tile in every block. */
static bool is_shared_read(const gm_survey *survey, const gm_stream *stream) {
    return !stream->writes && stream->region &&
           gm_copies_ahead(survey->question->plan->sites.items[stream->main_site]) &&
           stream->sectors * GM_SECTOR_BYTES > SOMEWHAT_MORE * stream->whole_range;
}

/* The most that a stream can touch. The survey's range may fall short of it. */
static double extent_of(const gm_survey *survey, const gm_stream *stream) {
    const gm_region *region = &survey->question->plan->graph->layout.regions[stream->region];
    return fmin(fmax(stream->whole_range, (double)region->bytes),
                stream->sectors * GM_SECTOR_BYTES);
}

/* The share of what the launch touched at its start that has left L2 by its end. */
static double share_outlasted(const gm_survey *survey) {
    double room = 0;
    GM_EACH_STREAM (stream, survey)
        room += extent_of(survey, stream);
    return gm_share_evicted(survey->gpu, room);
}

/* One wave, whose blocks share tiles that are not all in L2 from the start. */
static bool is_persistent(const gm_survey *survey) {
    bool is_wanted = false;
    GM_EACH_STREAM (stream, survey)
        is_wanted |= is_shared_read(survey, stream);
    return is_wanted && (double)gm_grid_blocks(survey->launch) <= survey->question->wave &&
           (!survey->question->warm || share_outlasted(survey) > 0);
}

static void find_scales(replay *pass) {
    gm_survey *survey = pass->survey;
    const gm_outline *all = gm_outline_block(survey, survey->typical),
                     *run = gm_glimpse_block(survey, survey->typical);
    double lines = 0;
    GM_EACH_STREAM (stream, survey) {
        double of_all = 0, of_run = 0;
        GM_EACH_SITE (site, stream, survey) {
            of_all += all[site].sectors;
            of_run += run[site].sectors;
        }
        if (stream->writes || !stream->region || (of_run <= 0 && of_all > 0))
            continue;
        /* The typical block reads none of what another of its cluster multicasts to it. */
        pass->streams[stream->index].scale = of_run > 0 ? fmax(round(of_all / of_run), 1) : 1;
        lines += stream->sectors / GM_LINE_SECTORS / pass->streams[stream->index].scale;
    }
    pass->kept_share = fmin(fmax(REPLAYED_READS / fmax(lines, 1), LEAST_KEPT_SHARE), 1);
}

static void keep_reads(replay *pass, const gm_request *request, uint32_t block) {
    const gm_stream *stream = pass->survey->sites[request->site].stream;
    if (!stream || !pass->streams[stream->index].scale)
        return;
    uint64_t below = (uint64_t)(pass->kept_share * 0x1p32);
    for (uint32_t i = 0; i < request->pattern->line_count; i++) {
        const gm_line_access *access = &request->pattern->lines[i];
        uint64_t line = request->line + access->line;
        if (gm_hash(line) >> 32 < below)
            GM_PUSH(&pass->scratch, pass->reads,
                    (line_read){.line = line,
                                .time = request->time,
                                .block = block,
                                .stream = (uint32_t)stream->index,
                                .sectors = gm_sector_mask(access)});
    }
}

static void run_blocks(replay *pass) {
    uint64_t blocks = gm_grid_blocks(pass->survey->launch);
    for (uint32_t block = 0; block < blocks; block++) {
        gm_task recorder = gm_scratch(&pass->scratch);
        gm_block_run run = {.block = block,
                            .recorder = &recorder,
                            .record_limit = RECORD_LIMIT,
                            .first_warp_only = true,
                            .budget = REPLAY_WORK / blocks + 1};
        gm_block_trace trace = gm_run_block(pass->survey->question->executor, &run);
        for (uint32_t warp = 0; warp < trace.warp_count; warp++)
            GM_EACH (const gm_request, request, trace.warps[warp].requests)
                if (request->pattern)
                    keep_reads(pass, request, block);
        gm_release(recorder.arena);
    }
}

static int by_time(const void *first, const void *second) {
    const line_read *a = first, *b = second;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    if (a->block != b->block)
        return a->block < b->block ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

static void add_room(replay *pass, size_t number, double room) {
    for (; number <= pass->reads.count; number += number & -number)
        pass->rooms[number] += room;
}

static double room_up_to(const replay *pass, size_t number) {
    double room = 0;
    for (; number; number &= number - 1)
        room += pass->rooms[number];
    return room;
}

/* `written` is the room that writes have taken so far. */
static void replay_read(replay *pass, size_t number, held_line *held, double written) {
    const gm_gpu *gpu = pass->survey->gpu;
    const line_read *read = &pass->reads.items[number - 1];
    stream_replay *stream = &pass->streams[read->stream];
    double gone = 1, half_copied = gm_half_copied(gpu);
    if (held->used) {
        double distance = room_up_to(pass, number) - room_up_to(pass, held->used);
        gone = gm_share_evicted(gpu, distance + written - held->written);
        add_room(pass, held->used, -held->room);
    }
    uint32_t sectors = gm_whole_granules(read->sectors, gpu->dram.access_bytes);
    stream->read += __builtin_popcount(read->sectors);
    double missed = __builtin_popcount(sectors & ~held->sectors) +
                    gone * __builtin_popcount(sectors & held->sectors);
    stream->missed += missed;
    stream->unseen += __builtin_popcount(sectors & ~held->seen);
    if (gone >= 1)
        *held = (held_line){.seen = held->seen};
    if (missed > 0) {
        held->fetched_at = read->time;
        held->fetched = (float)missed / (float)__builtin_popcount(sectors);
    }
    if (read->time - held->fetched_at < FETCH_REQUESTS)
        stream->awaited += (double)held->fetched * __builtin_popcount(sectors);
    held->is_copied |= (gm_hash(read->line) ^ gm_hash(read->block + 1)) & 1;
    held->room = GM_LINE_BYTES * stream->scale / pass->kept_share *
                 (1 + (held->is_copied ? 2 * half_copied : 0)) / (1 + half_copied);
    held->sectors |= sectors;
    held->seen |= sectors;
    held->used = number;
    held->written = written;
    add_room(pass, number, held->room);
}

/* The writes are taken to be spread evenly among the reads. */
static void replay_reads(replay *pass) {
    double writes = 0, reads = 0, written = 0;
    GM_EACH_STREAM (stream, pass->survey) {
        writes += stream->writes ? fmin(stream->reuse[GM_LINES].unshared, stream->whole_range) : 0;
        reads += pass->streams[stream->index].scale ? stream->sectors : 0;
    }
    qsort(pass->reads.items, pass->reads.count, sizeof(line_read), by_time);
    pass->rooms = GM_NEW(&pass->scratch, double, pass->reads.count + 1);
    gm_map positions = {0};
    GM_LIST(held_line) held = {0};
    GM_PUSH(&pass->scratch, held, (held_line){0}); /* so that positions are from 1 */
    for (size_t i = 0; i < pass->reads.count; i++) {
        const line_read *read = &pass->reads.items[i];
        uint64_t *position = gm_map_at(&pass->scratch, &positions, read->line);
        if (!*position) {
            GM_PUSH(&pass->scratch, held, (held_line){0});
            *position = held.count - 1;
        }
        replay_read(pass, i + 1, &held.items[*position], written);
        written += writes / reads * __builtin_popcount(read->sectors) *
                   pass->streams[read->stream].scale / pass->kept_share;
    }
}

/* The rest of the blocks' lives goes as the part that was run. But once the whole buffer has been
 * read, what was new in that part is old. */
static void set_misses(const gm_survey *survey, const gm_stream *stream, const stream_replay *found,
                       gm_misses *missed) {
    double scale = stream->sectors * GM_SECTOR_BYTES / found->read;
    double old = fmax(found->unseen * scale - extent_of(survey, stream), 0);
    double bytes = found->missed * scale - old * (1 - share_outlasted(survey));
    double first = gm_first_touches(stream->touches), reused = 0;
    for (size_t bin = 0; bin < GM_WAVE_BIN; bin++)
        reused += stream->touches->reuses[bin];
    bytes = fmax(bytes, missed->wave_working_set);
    missed->first = missed->first_wave = fmin(bytes, first);
    missed->crowd = found->awaited / found->missed;
    for (size_t bin = 0; bin < GM_WAVE_BIN; bin++)
        missed->reuses[bin] = reused > 0 ? fmin((bytes - missed->first) / reused, 1) : 0;
}

/* What is written stays until the lines that come in after it have filled L2. */
static void limit_kept_writes(const gm_survey *survey, gm_misses *missed) {
    double half_copied = gm_half_copied(survey->gpu), incoming = 0;
    GM_EACH_STREAM (stream, survey)
        incoming += missed[stream->index].first *
                    (stream->writes ? 1 : (1 + 2 * half_copied) / (1 + half_copied));
    GM_EACH_STREAM (stream, survey)
        if (stream->writes)
            missed[stream->index].kept =
                missed[stream->index].first * fmin(survey->gpu->l2.half_miss_size / incoming, 1);
}

void gm_replay_persistent_grid(gm_survey *survey, gm_misses *missed) {
    if (!is_persistent(survey))
        return;
    replay pass = {.survey = survey, .scratch = gm_scratch(&survey->scratch)};
    pass.streams = GM_NEW(&pass.scratch, stream_replay, survey->stream_count);
    find_scales(&pass);
    run_blocks(&pass);
    if (pass.reads.count)
        replay_reads(&pass);
    GM_EACH_STREAM (stream, survey) {
        const stream_replay *found = &pass.streams[stream->index];
        if (is_shared_read(survey, stream) && found->read > LEAST_REPLAYED)
            set_misses(survey, stream, found, &missed[stream->index]);
    }
    limit_kept_writes(survey, missed);
    gm_release(pass.scratch.arena);
}
