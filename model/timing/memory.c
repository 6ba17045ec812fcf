/* A global request's way through L1, L2 and DRAM. L2 and DRAM serve all SMs, so a request takes as
 * long there as it and its like from the other SMs do together. */
#include "model/cache/streams.h"
#include "model/timing/sm.h"

/* Cycles of work that can wait before each unit without holding up the warps. */
enum { LOAD_STORE_QUEUE = 32 };
enum { MOST_UNCLAIMED = 4 * GM_WARP_SIZE * GM_LINE_BYTES };
/* The bytes that share most of the spread of DRAM's latency, and all of it. */
enum { NEAR, FAR };
enum { FAR_SPAN = 4096, NEAR_SPAN = 512 };
/* After this many DRAM latencies, the warps of a resident block have drifted out of launch order.
 */
enum { DRIFT_LATENCIES = 8 };
/* Of the wait in a queue: it is 14% longer for each doubling of a block's bytes. */
static const double QUEUE_SPREAD = 0.2;
static const double MOST_ORDERED_LOAD = 0.99, MOST_DRIFTING_LOAD = 0.96;

static gm_site_state *new_sites(gm_task *task, const gm_timing_question *question) {
    const gm_plan *plan = question->plan;
    const gm_run_notes *notes = gm_executor_notes(question->executor);
    gm_site_state *sites = GM_NEW(task, gm_site_state, plan->sites.count);
    double *unclaimed = GM_NEW(task, double, (size_t)plan->graph->layout.region_count + 1);
    GM_EACH_BLOCK (block, plan->graph)
        GM_EACH (gm_step, step, plan->blocks[block->index].steps) {
            if (step->site == GM_NO_SITE)
                continue;
            bool is_local = notes->site_spaces[step->site] == GM_SPACE_LOCAL;
            sites[step->site].unclaimed =
                unclaimed + (is_local ? 0 : notes->site_regions[step->site]);
            sites[step->site].loop = block->loop ? block->loop->index + 1 : 0;
        }
    return sites;
}

void gm_start_memory(gm_sm *sm) {
    const gm_timing_question *question = sm->question;
    const gm_gpu *gpu = sm->gpu;
    gm_memory_system *memory = &sm->memory;
    memory->l1 = gm_new_l1(sm->task, question->l1_bytes);
    memory->pending_size = (uint32_t)fmin(fmax(gpu->l1.pending_requests, 1), UINT16_MAX);
    memory->pending = GM_NEW(sm->task, double, memory->pending_size);
    memory->sites = new_sites(sm->task, question);
    for (int scale = NEAR; scale <= FAR; scale++)
        gm_start_spread(&memory->spreads[scale], 2 * question->seed + scale + 1);
    /* Turning the bus round between reads and writes costs most where they are even. */
    double bytes = question->dram->read_bytes + question->dram->write_bytes;
    double writes = bytes > 0 ? question->dram->write_bytes / bytes : 0,
           mix = 4 * writes * (1 - writes);
    double unmixed = writes > 0.5 ? gpu->dram.write_bandwidth : gpu->dram.read_bandwidth;
    memory->dram_rate = (unmixed + cbrt(mix) * (gpu->dram.copy_bandwidth - unmixed)) / sm->clock;
    mix = fmin(2 * writes, 1);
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
    gm_use_unit(sm, GM_UNIT_LOAD_STORE, weight * cycles);
    return serve(&sm->memory.load_store_free, cycles, now);
}

void gm_publish_queues(gm_sm *sm) {
    const gm_memory_system *memory = &sm->memory;
    double shared = memory->load_store_free - LOAD_STORE_QUEUE;
    double global = gm_later(gm_memory_drained(memory) - sm->gpu->l2.latency, memory->stores_held);
    for (uint32_t i = 0; i < sm->scheduler_count; i++) {
        sm->schedulers[i].free[GM_QUEUE_SHARED] = shared;
        sm->schedulers[i].free[GM_QUEUE_GLOBAL] =
            gm_later(gm_later(shared, global), memory->loads_held);
    }
}

/* Other SMs are not in step with this one, so it may use in a burst what it left unused a moment
 * before. Returns when DRAM has served the bytes. */
static double use_dram(gm_sm *sm, double bytes, double now, double weight) {
    gm_memory_system *memory = &sm->memory;
    double cycles = bytes / memory->dram_rate, latency = sm->gpu->dram.latency;
    gm_use_unit(sm, GM_UNIT_DRAM, weight * cycles);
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
    double of_best = fmin(load, MOST_DRIFTING_LOAD);
    double ordered = -memory->ordered_queue * log1p(-fmin(load, MOST_ORDERED_LOAD)),
           drifting = memory->drifting_queue * of_best / (1 - of_best);
    double drift = fmin((sm->progress.elapsed - block->started_elapsed) /
                            (DRIFT_LATENCIES * (gpu->dram.latency + ordered)),
                        1);
    return ordered + drift * gm_later(drifting - ordered, 0);
}

typedef struct journey {
    gm_sm *sm;
    const gm_resident_block *block;
    const gm_request *request;
    gm_site_state *site;
    double now, weight;
    double queueing; /* negative until it is needed */
    double dram_served;
    bool writes;
    double merged; /* the share of its reads that those of other SMs make needless */
} journey;

/* A span is drawn anew after a while: an iteration may stand for skipped ones, in other spans. */
static double deviation(const journey *trip, int scale, uint64_t line) {
    const uint64_t spans[] = {[NEAR] = NEAR_SPAN, [FAR] = FAR_SPAN};
    return gm_deviation(&trip->sm->memory.spreads[scale], &trip->site->decks[scale],
                        line * GM_LINE_BYTES / spans[scale], trip->now, trip->sm->gpu->l2.latency);
}

/* In a grid of one wave no other SM takes over, so the one that is furthest away sets the time. */
static double near_deviation(const journey *trip, uint64_t line) {
    return deviation(trip, NEAR, line) +
           (trip->sm->block_count <= trip->sm->question->resident ? 0.5 : 0);
}

/* L2 can wait on only so many misses. Beyond that they queue before it, and hits behind them. */
static double latency_of_hit(const journey *trip, uint64_t line) {
    const gm_gpu *gpu = trip->sm->gpu;
    double queueing = gm_later(trip->queueing, trip->sm->memory.dram_free - trip->now);
    return gpu->l2.latency + gpu->dram.near_spread / M_LN2 * near_deviation(trip, line) +
           gm_later(queueing - 0.5 * gpu->dram.latency, 0);
}

/* The calibration's blocks each wait for the slowest of about four spans. */
static double latency_of_miss(const journey *trip, uint64_t line) {
    const gm_gpu *gpu = trip->sm->gpu;
    const double scale_of_deviation = 0.7797, spans_in_calibration = 4;
    double near = gpu->dram.near_spread / M_LN2,
           all = gpu->dram.latency_spread * scale_of_deviation;
    double own = near_deviation(trip, line), shared = deviation(trip, FAR, line);
    return gpu->dram.latency + sqrt(gm_later(all * all - near * near, 0)) * shared + near * own +
           trip->queueing * (1 + QUEUE_SPREAD * own) /
               (1 + QUEUE_SPREAD * log(spans_in_calibration));
}

/* L2's figures are for all SMs at once; with fewer, each SM's own port limits it. */
static double use_l2(const journey *trip, double cycles_with_all, double cycles_alone) {
    gm_sm *sm = trip->sm;
    double cycles = gm_later(
        cycles_with_all * sm->memory.slowdown * trip->block->peers / sm->gpu->sms, cycles_alone);
    gm_memory_system *memory = &sm->memory;
    double on_other_side = cycles * gm_later(2 * sm->gpu->l2.duplex - 1, 0);
    memory->l2_busy[trip->writes] += trip->weight * cycles;
    memory->l2_busy[!trip->writes] += trip->weight * on_other_side;
    sm->issuing->busy[GM_UNIT_L2] += trip->weight * cycles;
    sm->busy[GM_UNIT_L2] = gm_later(memory->l2_busy[0], memory->l2_busy[1]);
    serve(&memory->l2_free[!trip->writes], on_other_side, trip->now);
    return serve(&memory->l2_free[trip->writes], cycles, trip->now);
}

/* `unread` sectors would come from DRAM, if the line is one of those that miss in L2. */
static double fetch(journey *trip, uint64_t line, uint32_t sectors, uint32_t unread) {
    gm_sm *sm = trip->sm;
    const gm_gpu *gpu = sm->gpu;
    double bytes = sectors * GM_SECTOR_BYTES;
    double sent = use_l2(trip,
                         (1 - trip->merged) *
                             gm_later(gpu->l2.line_cycles, bytes * gpu->sms * gpu->sustained_clock /
                                                               gpu->l2.read_bandwidth),
                         gm_later(1, bytes / gpu->l2.sm_read_bandwidth));
    trip->site->missed[trip->block->is_in_first_wave] +=
        trip->weight * sectors * (1 - trip->merged);
    if (trip->queueing < 0)
        trip->queueing = queueing(sm, trip->block, trip->now);
    double pieces = unread * GM_SECTOR_BYTES, slowdown = sm->memory.slowdown;
    double *due = trip->site->awaited >= pieces / 2 ? &trip->site->awaited : trip->site->unclaimed;
    if (!unread || *due < pieces / 2)
        return sent + latency_of_hit(trip, line) * slowdown;
    *due -= pieces;
    return gm_later(trip->dram_served + gpu->dram.latency * slowdown,
                    sent + latency_of_miss(trip, line) * slowdown);
}

/* With the other sectors of the pieces in which DRAM is read. */
static uint32_t whole_pieces(const gm_gpu *gpu, uint32_t sectors) {
    const uint32_t even = 0x5, all = 0xf;
    if (gpu->dram.access_bytes <= GM_SECTOR_BYTES || !sectors)
        return sectors;
    return gpu->dram.access_bytes < GM_LINE_BYTES
               ? sectors | (sectors & even) << 1 | (sectors >> 1 & even)
               : all;
}

static double load(journey *trip, const gm_inst *inst) {
    gm_sm *sm = trip->sm;
    const gm_pattern *pattern = trip->request->pattern;
    double done = 0;
    uint32_t extra = pattern->extra_sectors;
    for (uint32_t i = 0; i < pattern->line_count; i++) {
        uint64_t address = trip->request->line + pattern->lines[i].line;
        gm_l1_line bypassed = {0};
        gm_l1_line *line =
            inst->flags & (GM_BYPASS_L1 | GM_VOLATILE)
                ? &bypassed
                : gm_use_line(&sm->memory.l1, address, trip->site->loop, trip->weight);
        uint32_t missing = gm_sector_mask(&pattern->lines[i]) & ~line->sectors;
        if (missing) {
            uint32_t unread =
                whole_pieces(sm->gpu, missing) & ~whole_pieces(sm->gpu, line->sectors);
            line->filled =
                gm_later(line->filled, fetch(trip, address, __builtin_popcount(missing) + extra,
                                             __builtin_popcount(unread)));
            line->sectors |= missing;
            extra = 0;
        }
        done = gm_later(done, line->filled);
    }
    return done;
}

/* A load that waits takes an entry of a queue. When that is full, the next waits for the oldest. */
static void hold_entry(gm_memory_system *memory, double until) {
    memory->pending[memory->next_pending] = until;
    memory->next_pending =
        memory->next_pending + 1 < memory->pending_size ? memory->next_pending + 1 : 0;
    memory->loads_held = gm_later(memory->loads_held, memory->pending[memory->next_pending]);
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
    gm_use_unit(sm, GM_UNIT_ATOMICS, trip->weight * queued);
    double sent =
        use_l2(trip, pattern->atomic_passes * gpu->l2.atomic_sector_cycles, pattern->atomic_passes);
    return gm_later(sent, serve(&sm->memory.atomics_free, queued, trip->now));
}

/* The footprints give a line's miss to the site that is first in program order. Where that one
 * finds the line in L1, another site of the buffer has fetched it, and is the one to wait. */
static void expect_misses(const gm_gpu *gpu, gm_site_state *site, double bytes) {
    double surplus = gm_later(site->awaited - gpu->dram.access_bytes, 0);
    *site->unclaimed = fmin(*site->unclaimed + surplus, MOST_UNCLAIMED);
    site->awaited += bytes - surplus;
}

double gm_access_global(gm_sm *sm, gm_resident_warp *warp, const gm_inst *inst,
                        const gm_request *request, double now, double weight) {
    const gm_gpu *gpu = sm->gpu;
    const gm_pattern *pattern = request->pattern;
    const gm_site_traffic *traffic = &sm->question->dram->sites[request->site];
    const gm_dram_share *dram =
        warp->block->is_in_first_wave ? &traffic->first_wave : &traffic->later;
    double cycles = gm_later((inst->op == GM_OP_COPY_ASYNC ? 1 : pattern->bank_cycles) *
                                 GM_LINE_BYTES / gpu->l1.bandwidth,
                             pattern->line_count * fmin(gpu->l1.line_cycles, 0.25));
    double through = gm_use_load_store(sm, cycles, now, weight);
    journey trip = {
        sm, warp->block, request, &sm->memory.sites[request->site], through - cycles, weight, -1};
    trip.writes = inst->op == GM_OP_STORE || inst->op == GM_OP_ATOMIC;
    trip.merged = dram->merged;
    trip.site->sectors[warp->block->is_in_first_wave] += weight * pattern->sectors;
    expect_misses(gpu, trip.site, dram->awaited);
    if (dram->read + dram->written > 0)
        trip.dram_served =
            use_dram(sm, (dram->read + dram->written) * traffic->scatter * warp->block->peers,
                     trip.now, weight);
    if (!trip.writes) {
        double hit = through + gpu->l1.latency - 1, done = load(&trip, inst);
        if (done > hit && inst->op == GM_OP_LOAD)
            hold_entry(&sm->memory, done);
        return gm_later(done, hit);
    }

    double sent = inst->op == GM_OP_STORE ? store(&trip) : update(&trip, traffic);
    if (dram->written > 0)
        sm->memory.stores_held = trip.dram_served - 12 * gpu->dram.latency;
    warp->drained = through + gpu->l1.latency;
    warp->stored = sent + gpu->l2.latency / 2;
    return sent + (dram->awaited > pattern->sectors * GM_SECTOR_BYTES / 2.0 ? gpu->dram.latency
                                                                            : gpu->l2.latency);
}
