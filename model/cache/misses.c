/* L2 as an LRU cache, by a working-set model. Time is in waves of w blocks. W(T) is the working
 * set of a stream: the distinct bytes that it touches in a window of time T. L2 holds the last
 * window T* that fills its capacity C, so an access misses if its reuse time is longer than T*,
 * which stands for a reuse distance above C.
 *
 * A survey gives u, the bytes of a block that no earlier one touches; s[a], those that the block
 * lag[a] before it touched last; and R(T), the address range of a window. For N blocks in all:
 *
 *   U(n)   = min(u n + sum of s[a] min(n, lag[a]), u N)   the new bytes of n blocks in a row
 *   W(T)   = min(U(T w), R(T))                            or R (1 - exp(-U / R)) if random
 *   C      = sum over the buffers of W(T*)                in whole lines; this fixes T*
 *   misses = N (u + sum of s[a] where lag[a] > T* w) + the blocks' own reuses after over T*
 *
 * Within a wave U(T w) is the share of U(w) that a block gets through in T. Where R bounds W,
 * the misses after the first window are scaled by dR / dU. Replacement is not exactly by age, so
 * the result is a mean over several capacities. The test `lru_replay` holds it to a real LRU. */
#include "model/cache/streams.h"

static double all_waves(const gm_survey *survey) {
    return survey->blocks / survey->wave;
}

/* U(n). Bytes are new to the blocks of a run that have none before them to share them with. */
static double new_in_run(const gm_survey *survey, const gm_stream *stream, gm_grain grain,
                         double blocks) {
    const gm_reuse *reuse = &stream->reuse[grain];
    double bytes = reuse->unshared * blocks + reuse->distant * fmin(blocks, stream->distant_lag);
    for (int axis = 0; axis < survey->axis_count; axis++)
        bytes += reuse->after[axis] * fmin(blocks, survey->axes[axis].lag);
    return fmin(bytes / survey->blocks, reuse->unshared);
}

static double touched_by_wave(const gm_survey *survey, const gm_touches *touches) {
    return gm_first_touches(touches) / all_waves(survey);
}

/* The most that a stream can miss, where its blocks are known to crowd together. */
static double uncrowded(const gm_stream *stream, gm_grain grain) {
    return gm_first_touches(&stream->touches[grain]) / stream->crowding;
}

/* The share of its footprint that a block touches in a window: what it comes back to after longer
 * than that counts as if it were new. */
static double share_touched(const gm_touches *touches, size_t window) {
    double waves = gm_waves_at(window), share = waves, first = gm_first_touches(touches);
    for (size_t bin = 0; bin < GM_WAVE_BIN && share < 1 && first > 0; bin++)
        if (touches->reuses[bin] > 0)
            share += touches->reuses[bin] / first * gm_waves_at(GM_MIN(bin, window));
    return fmin(share, 1);
}

/* Two bounds on the working set of a window: U and R. */
typedef struct bounds {
    double unshared, range;
} bounds;

static double sweep_at(const gm_stream *stream, double share) {
    size_t below = gm_bin_within_wave(share);
    double along = (share - gm_waves_at(below)) / (gm_waves_at(below + 1) - gm_waves_at(below));
    double low = stream->sweep[below], high = stream->sweep[below + 1];
    return isinf(low) ? INFINITY : low + along * (high - low);
}

/* R is there to reveal reuse that neighbours do not show. Where they account for all of it, U is
 * exact, and R only errs: it is that of blocks which straddle no two groups of sharers. */
static bool is_explained(const gm_stream *stream) {
    return stream->region && !stream->is_nonlinear && !stream->depends_on_data &&
           CLEARLY_LESS * stream->reuse[GM_GRANULES].unshared < stream->whole_range;
}

static bounds within_wave(const gm_survey *survey, const gm_stream *stream, gm_grain grain,
                          size_t window) {
    double share = share_touched(&stream->touches[grain], window);
    return (bounds){.unshared = share * fmin(new_in_run(survey, stream, grain, survey->wave),
                                             uncrowded(stream, grain) / all_waves(survey)),
                    .range = is_explained(stream) ? stream->whole_range : sweep_at(stream, share)};
}

static bounds bounds_at(const gm_survey *survey, const gm_stream *stream, gm_grain grain,
                        size_t window) {
    if (window < GM_WAVE_BIN)
        return within_wave(survey, stream, grain, window);
    double waves = gm_waves_at(window);
    return (bounds){.unshared = fmin(new_in_run(survey, stream, grain, waves * survey->wave),
                                     uncrowded(stream, grain) * waves / all_waves(survey)),
                    .range = stream->range[window]};
}

/* Random addresses fill their range as balls fill bins, and popular ones come up more often. The
 * skew was seen in two blocks. */
static double within_range(const gm_survey *survey, const gm_stream *stream, bounds most) {
    if (!stream->is_random || isinf(most.range) || most.range <= 0 || most.unshared <= 0)
        return fmin(most.unshared, most.range);
    double blocks = most.unshared / stream->reuse[GM_GRANULES].unshared * survey->blocks;
    return most.range *
           -expm1(-most.unshared * pow(fmax(blocks / 2, 1), -stream->skew) / most.range);
}

static double working_set(const gm_survey *survey, const gm_stream *stream, gm_grain grain,
                          size_t window) {
    if (!stream->is_used)
        return 0;
    return within_range(survey, stream, bounds_at(survey, stream, grain, window));
}

static double whole_working_set(const gm_survey *survey, const gm_stream *stream) {
    double unshared = fmin(stream->reuse[GM_GRANULES].unshared, uncrowded(stream, GM_GRANULES));
    return within_range(survey, stream,
                        (bounds){.unshared = unshared, .range = stream->whole_range});
}

double gm_half_copied(const gm_gpu *gpu) {
    bool has_halves = gpu->l2.half_miss_size < gpu->l2.size;
    return has_halves ? fmin(fmax(gpu->l2.size / gpu->l2.effective_size - 1, 0), 0.5) : 0;
}

/* An L2 in two halves keeps a copy of a line in the far half once an SM there has read it. That is
 * why its capacity is below its size, where one block reads each line and so half are copied. */
static double with_copies(const gm_survey *survey, const gm_stream *stream, size_t window) {
    const gm_gpu *gpu = survey->gpu;
    const gm_touches *touches = &stream->touches[GM_LINES];
    double bytes = working_set(survey, stream, GM_LINES, window);
    if (bytes <= 0)
        return 0;
    double waves = window < GM_WAVE_BIN ? share_touched(touches, window) : gm_waves_at(window);
    double touched = touched_by_wave(survey, touches) * fmin(waves, all_waves(survey));
    double readers = fmax(touched / bytes, 1);
    double half_copied = gm_half_copied(gpu);
    return bytes * (1 + 2 * half_copied * (1 - exp2(-readers))) / (1 + half_copied);
}

static double room_taken(const gm_survey *survey, size_t window) {
    double bytes = 0;
    for (const gm_stream *pair = survey->streams; pair < survey->streams + survey->stream_count;
         pair += 2)
        bytes += fmax(with_copies(survey, pair, window),
                      working_set(survey, pair + 1, GM_LINES, window));
    return bytes;
}

/* The blocks of a wave run side by side, so they share even where nothing lasts a wave. Then only
 * those whose neighbour was in the wave before miss. */
static double share_missed(const gm_survey *survey, double lag, size_t window) {
    if (lag > fmax(gm_waves_at(window), 1) * survey->wave)
        return 1;
    return window < GM_WAVE_BIN ? fmin(lag * (ceil(all_waves(survey)) - 1) / survey->blocks, 1) : 0;
}

static double first_touches_missed(const gm_survey *survey, const gm_stream *stream,
                                   size_t window) {
    const gm_reuse *reuse = &stream->reuse[GM_GRANULES];
    double bytes =
        reuse->unshared + reuse->distant * share_missed(survey, stream->distant_lag, window);
    for (int axis = 0; axis < survey->axis_count; axis++)
        bytes += reuse->after[axis] * share_missed(survey, survey->axes[axis].lag, window);
    return fmin(bytes, uncrowded(stream, GM_GRANULES));
}

/* Of the bytes that would miss as far as neighbours show, those that do. Where the range bounds the
 * working set, only as many of the later ones miss as it still grows by. */
static double bounded_misses(const gm_survey *survey, const gm_stream *stream, size_t window,
                             double bytes) {
    bounds held = bounds_at(survey, stream, GM_GRANULES, window);
    bounds next = window < GM_WAVE_BIN ? within_wave(survey, stream, GM_GRANULES, window + 1)
                                       : bounds_at(survey, stream, GM_GRANULES, window + 1);
    double later = fmax(bytes - held.unshared, 0), growth = next.unshared - held.unshared;
    if (stream->is_random && held.unshared > 0) {
        double kept = within_range(survey, stream, held), more = held.unshared / 64;
        bounds grown = {.unshared = held.unshared + more, .range = held.range};
        return kept + later * (within_range(survey, stream, grown) - kept) / more;
    }
    if (held.range >= CLEARLY_LESS * held.unshared)
        return bytes;
    return held.range + (growth > 0 ? later * fmin((next.range - held.range) / growth, 1) : 0);
}

/* Where a line that is not touched again stays in L2 for `window`. */
static void add_misses(const gm_survey *survey, const gm_stream *stream, size_t window,
                       double weight, gm_misses *sum) {
    const gm_touches *touches = &stream->touches[GM_GRANULES];
    double whole = whole_working_set(survey, stream), reused = 0,
           wave = bounds_at(survey, stream, GM_GRANULES, GM_WAVE_BIN).unshared;
    for (size_t bin = window; bin < GM_WAVE_BIN; bin++)
        reused += touches->reuses[bin];
    /* What blocks come back to is shared as it was the first time. */
    double touched = touched_by_wave(survey, touches);
    double first = first_touches_missed(survey, stream, window),
           repeated = touched > 0 ? reused * (wave / touched) : reused;
    double missed = fmax(bounded_misses(survey, stream, window, first + repeated), whole);
    first = repeated > 0 ? fmax(missed * first / (first + repeated), whole) : missed;
    sum->first += weight * first;
    sum->first_wave +=
        weight * fmax(working_set(survey, stream, GM_GRANULES, GM_WAVE_BIN),
                      window < GM_WAVE_BIN ? bounded_misses(survey, stream, window, wave) : 0);
    sum->kept += weight * fmin(working_set(survey, stream, GM_GRANULES, window), whole);
    for (size_t bin = window; bin < GM_WAVE_BIN && reused > 0; bin++)
        sum->reuses[bin] += weight * (missed - first) / reused;
}

static void add_cold_misses(const gm_survey *survey, const gm_stream *stream, double weight,
                            gm_misses *sum) {
    double whole = whole_working_set(survey, stream);
    sum->kept += weight * whole;
    if (survey->question->warm && !stream->writes)
        return;
    sum->first += weight * whole;
    sum->first_wave += weight * working_set(survey, stream, GM_GRANULES, GM_WAVE_BIN);
}

/* `rooms` is by bin. The window that fills L2 lies between two of them. */
static void add_capacity(const gm_survey *survey, const double *rooms, double capacity,
                         gm_misses *all) {
    size_t over = 1;
    while (over + 1 < survey->bins && rooms[over] <= capacity)
        over++;
    bool all_fits = over + 1 == survey->bins;
    double along = rooms[over - 1] < capacity && !all_fits
                       ? (capacity - rooms[over - 1]) / (rooms[over] - rooms[over - 1])
                       : 0;
    GM_EACH_STREAM (stream, survey) {
        gm_misses *sum = &all[stream->index];
        if (all_fits) {
            add_cold_misses(survey, stream, 1.0 / CAPACITIES, sum);
        } else {
            add_misses(survey, stream, over - 1, (1 - along) / CAPACITIES, sum);
            add_misses(survey, stream, over, along / CAPACITIES, sum);
        }
    }
}

/* L2 keeps fewer bytes unwritten than it holds. Where the threads' spills are larger than that, the
 * rest goes to DRAM each time that it is rewritten, although it stays in L2. */
static void write_back_spills(const gm_survey *survey, gm_misses *all) {
    const gm_stream *stores = &survey->streams[1];
    if (!stores->is_used ||
        !(survey->question->plan->sites.items[stores->main_site]->flags & GM_SPILL))
        return;
    double written = working_set(survey, stores, GM_LINES, GM_WAVE_BIN),
           kept = survey->gpu->l2.write_back_size;
    for (size_t bin = 0; bin < GM_WAVE_BIN && written > kept; bin++)
        all[1].reuses[bin] = fmax(all[1].reuses[bin], 1 - kept / written);
}

static double capacity_at(const gm_gpu *gpu, int nth) {
    double middle = gpu->l2.half_miss_size, reach = 2 * fmax(middle - gpu->l2.effective_size, 0);
    return middle + reach * (2.0 * nth / (CAPACITIES - 1) - 1);
}

double gm_share_evicted(const gm_gpu *gpu, double room) {
    int outgrown = 0;
    while (outgrown < CAPACITIES && room > capacity_at(gpu, outgrown))
        outgrown++;
    return (double)outgrown / CAPACITIES;
}

gm_misses *gm_find_misses(gm_task *task, const gm_survey *survey) {
    const gm_gpu *gpu = survey->gpu;
    gm_misses *all = GM_NEW(task, gm_misses, survey->stream_count);
    double *rooms = GM_NEW(task, double, survey->bins);
    for (size_t window = 0; window < survey->bins; window++)
        rooms[window] = room_taken(survey, window);
    for (int i = 0; i < CAPACITIES; i++)
        add_capacity(survey, rooms, capacity_at(gpu, i), all);
    write_back_spills(survey, all);
    GM_EACH_STREAM (stream, survey) {
        gm_misses *missed = &all[stream->index];
        double wave = touched_by_wave(survey, &stream->touches[GM_GRANULES]);
        missed->wave_working_set = working_set(survey, stream, GM_GRANULES, GM_WAVE_BIN);
        missed->distinct = whole_working_set(survey, stream);
        missed->crowd =
            missed->first_wave > 0 && !stream->is_random ? fmax(wave / missed->first_wave, 1) : 1;
    }
    return all;
}
