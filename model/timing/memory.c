/* A global request's way through L1, L2 and DRAM. L2 and DRAM serve all SMs, so a request takes as
 * long there as it and its like from the other SMs do together. */
#include "model/cache/streams.h"
#include "model/timing/sm.h"

/* Cycles of work that can wait before each unit without holding up the warps. */
enum { LOAD_STORE_QUEUE = 48 };
/* The bytes whose DRAM latency rises and falls together. */
enum { LATENCY_SPAN = 256 };
/* After this many DRAM latencies, the warps of a resident block have drifted out of launch order.
 */
enum { DRIFT_LATENCIES = 12 };
static const double MOST_DRIFTING_LOAD = 0.96;

void gm_start_memory(gm_sm *sm) {
    const gm_timing_question *question = sm->question;
    const gm_gpu *gpu = sm->gpu;
    gm_memory_system *memory = &sm->memory;
    memory->l1 = gm_new_l1(sm->task, question->l1_bytes);
    memory->sites = GM_NEW(sm->task, gm_site_state, question->plan->sites.count);
    GM_EACH_BLOCK (block, question->plan->graph)
        GM_EACH (gm_step, step, question->plan->blocks[block->index].steps)
            if (step->site != GM_NO_SITE)
                memory->sites[step->site].loop = block->loop ? block->loop->index + 1 : 0;
    /* Turning the bus round between reads and writes costs most where they are even. */
    double bytes = question->dram->read_bytes + question->dram->write_bytes;
    double writes = bytes > 0 ? question->dram->write_bytes / bytes : 0,
           mix = 4 * writes * (1 - writes);
    double unmixed = writes > 0.5 ? gpu->dram.write_bandwidth : gpu->dram.read_bandwidth;
    memory->dram_rate = (unmixed + mix * (gpu->dram.copy_bandwidth - unmixed)) / sm->clock;
    mix = writes > 0.5 ? 1 : mix;
    memory->drifting_queue = gpu->dram.read_queue_cycles +
                             mix * (gpu->dram.copy_queue_cycles - gpu->dram.read_queue_cycles);
    memory->ordered_queue =
        gpu->dram.ordered_read_queue_cycles +
        mix * (gpu->dram.ordered_copy_queue_cycles - gpu->dram.ordered_read_queue_cycles);
    memory->slowdown = sm->clock / gpu->sustained_clock;
}

static double serve(double *free, double cycles, double now) {
    return *free = gm_later(*free, now) + cycles;
}

double gm_use_load_store(gm_sm *sm, double cycles, double now, double weight) {
    sm->busy[GM_UNIT_LOAD_STORE] += weight * cycles;
    return serve(&sm->memory.load_store_free, cycles, now);
}

void gm_publish_queues(gm_sm *sm) {
    const gm_memory_system *memory = &sm->memory;
    double shared = memory->load_store_free - LOAD_STORE_QUEUE;
    double global = gm_later(gm_later(memory->l2_free, memory->atomics_free) - sm->gpu->l2.latency,
                             memory->stores_held);
    for (uint32_t i = 0; i < sm->scheduler_count; i++) {
        sm->schedulers[i].free[GM_QUEUE_SHARED] = shared;
        sm->schedulers[i].free[GM_QUEUE_GLOBAL] = gm_later(shared, global);
    }
}

/* Other SMs are not in step with this one, so it may use in a burst what it left unused a moment
 * before. Returns when DRAM has served the bytes. */
static double use_dram(gm_sm *sm, double bytes, double now, double weight) {
    gm_memory_system *memory = &sm->memory;
    double cycles = bytes / memory->dram_rate, latency = sm->gpu->dram.latency;
    sm->busy[GM_UNIT_DRAM] += weight * cycles;
    double done =
        serve(&memory->dram_free, cycles, now - gm_later(0, fmin(latency, now - latency)));
    double at = gm_later(gm_later(done, now), memory->dram_load_at), window = 6 * latency;
    memory->dram_load =
        memory->dram_load * exp((memory->dram_load_at - at) / window) + cycles / window;
    memory->dram_load_at = at;
    return done;
}

static double queueing(const gm_sm *sm, const gm_resident_block *block, double now) {
    const gm_memory_system *memory = &sm->memory;
    const gm_gpu *gpu = sm->gpu;
    double idle = gm_later(now - memory->dram_load_at, 0), window = 6 * gpu->dram.latency;
    double load = memory->dram_load * exp(-idle / window) /
                  -expm1(-gm_later(memory->dram_load_at, window / 2) / window);
    double of_peak = fmin(load, 1) *
                     fmin(memory->dram_rate * sm->clock / gpu->dram.bandwidth, MOST_DRIFTING_LOAD);
    double of_best = fmin(load, MOST_DRIFTING_LOAD);
    double ordered = memory->ordered_queue * of_peak / (1 - of_peak),
           drifting = memory->drifting_queue * of_best / (1 - of_best);
    double drift = fmin((sm->progress.elapsed - block->started_elapsed) /
                            (DRIFT_LATENCIES * (gpu->dram.latency + ordered)),
                        1);
    return ordered + drift * gm_later(drifting - ordered, 0);
}

/* Gumbel's distribution: each doubling of the loads adds the same to the slowest, as measured. */
static double latency_deviation(const gm_gpu *gpu, uint64_t line) {
    const double scale = 0.7797, mean = 0.5772; /* of a standard deviation, and of that scale */
    double uniform =
        ((double)(gm_hash(line * GM_LINE_BYTES / LATENCY_SPAN) >> 40) + 0.5) / (1 << 24);
    return gpu->dram.latency_spread * scale * (-logf(-logf((float)fmin(uniform, 0.999))) - mean);
}

typedef struct journey {
    gm_sm *sm;
    const gm_resident_block *block;
    const gm_request *request;
    gm_site_state *site;
    double now, weight;
    double dram_done; /* when DRAM can have answered; 0 until that is asked */
    double dram_served;
} journey;

/* L2's figures are for all SMs at once; with fewer, each SM's own port limits it. */
static double use_l2(const journey *trip, double cycles_with_all, double cycles_alone) {
    gm_sm *sm = trip->sm;
    double cycles = gm_later(
        cycles_with_all * sm->memory.slowdown * trip->block->peers / sm->gpu->sms, cycles_alone);
    sm->busy[GM_UNIT_L2] += trip->weight * cycles;
    return serve(&sm->memory.l2_free, cycles, trip->now);
}

static double fetch(journey *trip, uint64_t line, uint32_t sectors) {
    gm_sm *sm = trip->sm;
    const gm_gpu *gpu = sm->gpu;
    double bytes = sectors * GM_SECTOR_BYTES;
    double sent = use_l2(trip,
                         gm_later(gpu->l2.line_cycles,
                                  bytes * gpu->sms * gpu->sustained_clock / gpu->l2.read_bandwidth),
                         gm_later(1, bytes / gpu->l2.sm_read_bandwidth));
    trip->site->missed += trip->weight * sectors;
    sm->progress.l2_sectors += trip->weight * sectors;
    double pieces = gm_later(bytes, gpu->dram.access_bytes);
    if (trip->site->awaited < pieces / 2)
        return sent + gpu->l2.latency * sm->memory.slowdown;
    trip->site->awaited -= pieces;
    if (!trip->dram_done)
        trip->dram_done =
            gm_later(trip->dram_served + gpu->dram.latency * sm->memory.slowdown,
                     trip->now + (gpu->dram.latency + queueing(sm, trip->block, trip->now)) *
                                     sm->memory.slowdown);
    return gm_later(trip->dram_done, sent + gpu->dram.latency * sm->memory.slowdown) +
           latency_deviation(gpu, line);
}

static double load(journey *trip, const gm_inst *inst) {
    gm_sm *sm = trip->sm;
    const gm_pattern *pattern = trip->request->pattern;
    double done = 0;
    uint32_t extra = pattern->extra_sectors, fills = 0;
    for (uint32_t i = 0; i < pattern->line_count; i++) {
        uint64_t address = trip->request->line + pattern->lines[i].line;
        gm_l1_line bypassed = {0};
        gm_l1_line *line =
            inst->flags & (GM_BYPASS_L1 | GM_VOLATILE)
                ? &bypassed
                : gm_use_line(&sm->memory.l1, address, trip->site->loop, trip->weight);
        uint32_t missing = gm_sector_mask(&pattern->lines[i]) & ~line->sectors;
        if (missing) {
            line->filled =
                gm_later(line->filled, fetch(trip, address, __builtin_popcount(missing) + extra));
            line->sectors |= missing;
            extra = 0;
            fills++;
        }
        done = gm_later(done, line->filled);
    }
    if (fills && inst->op != GM_OP_COPY_ASYNC)
        gm_use_load_store(sm, fills * 1, trip->now - LOAD_STORE_QUEUE, trip->weight);
    return done;
}

/* L1 writes through, and keeps whole sectors for later loads. */
static double store(journey *trip) {
    gm_sm *sm = trip->sm;
    const gm_gpu *gpu = sm->gpu;
    const gm_pattern *pattern = trip->request->pattern;
    double whole_line = GM_LINE_BYTES * gpu->sms * gpu->sustained_clock / gpu->l2.write_bandwidth;
    double further_sector = gm_later(whole_line - gpu->l2.write_line_cycles, 0) / 3;
    double cycles = pattern->line_count * gpu->l2.write_line_cycles +
                    (pattern->sectors - pattern->line_count) * further_sector +
                    pattern->partial_sectors *
                        gm_later(gpu->l2.partial_write_cycles - gpu->l2.write_line_cycles, 0);
    for (uint32_t i = 0; i < pattern->line_count; i++) {
        gm_l1_line *line = gm_use_line(&sm->memory.l1, trip->request->line + pattern->lines[i].line,
                                       trip->site->loop, trip->weight);
        for (uint32_t sector = 0; sector < GM_COUNT(pattern->lines[i].byte_masks); sector++)
            line->sectors |= (uint32_t)(pattern->lines[i].byte_masks[sector] == UINT32_MAX)
                             << sector;
    }
    return use_l2(trip, cycles, pattern->sectors * GM_SECTOR_BYTES / gpu->l2.sm_write_bandwidth);
}

static double update(journey *trip, const gm_site_traffic *traffic) {
    gm_sm *sm = trip->sm;
    const gm_gpu *gpu = sm->gpu;
    const gm_pattern *pattern = trip->request->pattern;
    double queued = pattern->atomic_passes * gpu->l2.atomic_cycles *
                    gm_later(trip->block->peers / traffic->atomic_units, 1.0 / pattern->line_count);
    sm->busy[GM_UNIT_ATOMICS] += trip->weight * queued;
    double sent =
        use_l2(trip, pattern->atomic_passes * gpu->l2.atomic_sector_cycles, pattern->atomic_passes);
    return gm_later(sent, serve(&sm->memory.atomics_free, queued, trip->now));
}

double gm_access_global(gm_sm *sm, gm_resident_warp *warp, const gm_inst *inst,
                        const gm_request *request, double now, double weight) {
    const gm_gpu *gpu = sm->gpu;
    const gm_pattern *pattern = request->pattern;
    const gm_site_traffic *traffic = &sm->question->dram->sites[request->site];
    const gm_dram_share *dram =
        warp->block->is_in_first_wave ? &traffic->first_wave : &traffic->later;
    double cycles = gm_later(pattern->bank_cycles * GM_LINE_BYTES / gpu->l1.bandwidth,
                             pattern->line_count * fmin(gpu->l1.line_cycles, 0.25));
    double through = gm_use_load_store(sm, cycles, now, weight);
    journey trip = {sm,    warp->block, request, &sm->memory.sites[request->site], through - cycles,
                    weight};
    trip.site->sectors += weight * pattern->sectors;
    trip.site->awaited = fmin(trip.site->awaited, GM_WARP_SIZE * GM_LINE_BYTES) + dram->awaited;
    if (dram->read + dram->written > 0)
        trip.dram_served =
            use_dram(sm, (dram->read + dram->written) * traffic->scatter * warp->block->peers,
                     trip.now, weight);
    if (inst->op != GM_OP_STORE && inst->op != GM_OP_ATOMIC)
        return gm_later(load(&trip, inst), through + gpu->l1.latency - 1);

    double sent = inst->op == GM_OP_STORE ? store(&trip) : update(&trip, traffic);
    if (dram->written > 0)
        sm->memory.stores_held = trip.dram_served - 12 * gpu->dram.latency;
    warp->drained = through + gpu->l1.latency;
    warp->stored = sent + gpu->l2.latency / 2;
    return sent + (dram->awaited > pattern->sectors * GM_SECTOR_BYTES / 2.0 ? gpu->dram.latency
                                                                            : gpu->l2.latency);
}
