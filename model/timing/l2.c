/* L2 as four first-come, first-served queues, and one more for each buffer's atomics. It serves all
 * SMs, so a request takes as long there as it and its like from the other SMs do together. */
#include "model/timing/in_flight.h"

/* The engines of the SMs are not in step, so a bulk copy may use in a burst what its SM has just
 * left unused: a token bucket, one latency deep. */
static double use_stage(const gm_in_flight *flight, gm_l2_stage stage, double cycles) {
    gm_memory_system *memory = &flight->sm->memory;
    double *busiest = &flight->sm->busy[GM_UNIT_L2];
    memory->l2_busy[stage] += flight->weight * cycles;
    *busiest = gm_later(*busiest, memory->l2_busy[stage]);
    double unused = flight->is_bulk ? fmin(flight->sm->gpu->l2.latency, flight->now) : 0;
    double done =
        gm_later(gm_serve(&memory->l2_free[stage], cycles, flight->now - unused), flight->now);
    memory->drained = gm_later(memory->drained, done);
    return done;
}

/* L2's figures are for all SMs at once. */
static double with_peers(const gm_in_flight *flight, double cycles) {
    return cycles * flight->sm->memory.slowdown * flight->peers / flight->sm->gpu->sms;
}

static double cycles_at(const gm_gpu *gpu, double bytes, double bandwidth) {
    return bytes * gpu->sms * gpu->sustained_clock / bandwidth;
}

/* With few SMs at work, each one's own port limits it. */
static double use_l2(const gm_in_flight *flight, double tags, double with_all, double alone) {
    double cycles = gm_later(with_peers(flight, with_all), alone);
    flight->sm->issuing->busy[GM_UNIT_L2] += flight->weight * cycles;
    use_stage(flight, flight->writes ? GM_L2_READS : GM_L2_WRITES,
              cycles * gm_later(2 * flight->sm->gpu->l2.duplex - 1, 0));
    return gm_later(use_stage(flight, GM_L2_TAGS, with_peers(flight, tags)),
                    use_stage(flight, flight->writes ? GM_L2_WRITES : GM_L2_READS, cycles));
}

void gm_cross_fabric(const gm_in_flight *flight, double bytes) {
    const gm_gpu *gpu = flight->sm->gpu;
    double bandwidth = gm_later(gpu->l2.write_bandwidth, gpu->dram.read_bandwidth);
    if (bytes <= 0 || gpu->l2.half_miss_size >= gpu->l2.size)
        return;
    use_stage(flight, GM_L2_FABRIC, with_peers(flight, cycles_at(gpu, bytes, bandwidth)));
    /* A tile that several SMs copy is read once more, by the other half. */
    if (flight->is_bulk && !flight->writes)
        use_stage(flight, GM_L2_READS,
                  with_peers(flight, cycles_at(gpu, bytes, gpu->l2.read_bandwidth)));
}

double gm_read_l2(const gm_in_flight *flight, uint32_t sectors) {
    const gm_gpu *gpu = flight->sm->gpu;
    double bytes = sectors * GM_SECTOR_BYTES, own = 1 - flight->merged;
    double cycles = gm_later(gpu->l2.line_cycles, cycles_at(gpu, bytes, gpu->l2.read_bandwidth));
    double alone = flight->is_bulk ? 0 : gm_later(1, bytes / gpu->l2.sm_read_bandwidth);
    return use_l2(flight, own * gpu->l2.line_cycles, own * cycles, alone);
}

/* With all SMs at work. */
static double write_cycles(const gm_in_flight *flight) {
    const gm_gpu *gpu = flight->sm->gpu;
    const gm_pattern *pattern = flight->request->pattern;
    double whole_line = cycles_at(gpu, GM_LINE_BYTES, gpu->l2.write_bandwidth);
    double further_sector = gm_later(whole_line - gpu->l2.write_line_cycles, 0) / 3;
    double cycles = pattern->line_count * gpu->l2.write_line_cycles +
                    (pattern->sectors - pattern->line_count) * further_sector +
                    pattern->partial_sectors *
                        gm_later(gpu->l2.partial_write_cycles - gpu->l2.write_line_cycles, 0);
    if (flight->sm->question->plan->sites.items[flight->request->site]->flags & GM_SPILL)
        cycles /= gpu->l2.spill_write_share;
    return cycles;
}

static double write_tags(const gm_in_flight *flight) {
    const gm_gpu *gpu = flight->sm->gpu;
    return flight->request->pattern->line_count * gpu->l2.line_cycles * gpu->l2.write_tag_lookups;
}

double gm_write_l2(const gm_in_flight *flight) {
    const gm_gpu *gpu = flight->sm->gpu;
    const gm_pattern *pattern = flight->request->pattern;
    double cycles = write_cycles(flight);
    double alone = gm_later(pattern->sectors, gpu->l2.port_min_sectors * pattern->line_count) *
                   GM_SECTOR_BYTES / gpu->l2.sm_write_bandwidth;
    /* The cost grows evenly from one SM to all. */
    return use_l2(flight, write_tags(flight), cycles,
                  alone + gm_later(with_peers(flight, cycles - alone), 0));
}

/* Per pass of a request. A floating-point sum must be through before the next of its sector. */
static double unit_cycles(const gm_in_flight *flight, const gm_inst *atomic) {
    const gm_gpu *gpu = flight->sm->gpu;
    double peers = flight->peers, least = 1.0 / flight->request->pattern->line_count;
    double cycles = gpu->l2.atomic_cycles * gm_later(peers / flight->traffic->atomic_units, least);
    if (!gm_types[atomic->type].is_float)
        return cycles;
    double share =
        gm_later(1 / flight->traffic->atomic_sectors, flight->traffic->hottest_sector_share);
    return gm_later(cycles, gpu->l2.float_atomic_cycles * peers * share);
}

/* Returns when the units that hold the buffer are through. */
static double queue_atomics(const gm_in_flight *flight, const gm_inst *atomic) {
    gm_sm *sm = flight->sm;
    gm_buffer_state *buffer = flight->site->buffer;
    double passes = flight->request->pattern->atomic_passes,
           scattered = passes * sm->gpu->l2.atomic_sector_cycles,
           queued = passes * unit_cycles(flight, atomic), units = flight->traffic->atomic_units;
    /* Spans fall on L2's slices by a hash, so the fullest slice has more than its share of them.
     * That excess fades as the root of their number. */
    queued += with_peers(flight, scattered) * (1 - 1 / units) / sqrt(1 + units / sm->gpu->sms);
    sm->issuing->busy[GM_UNIT_ATOMICS] += flight->weight * queued;
    buffer->atomics_busy += flight->weight * queued;
    sm->busy[GM_UNIT_ATOMICS] = gm_later(sm->busy[GM_UNIT_ATOMICS], buffer->atomics_busy);
    /* After the first wave the SMs are out of step: a token bucket, as deep as the block's age. */
    double done = gm_serve(&buffer->atomics_free, queued,
                           flight->block->is_in_first_wave ? flight->now : flight->block->started);
    sm->memory.drained = gm_later(sm->memory.drained, done);
    return done;
}

double gm_update_l2(const gm_in_flight *flight, const gm_inst *atomic) {
    const gm_gpu *gpu = flight->sm->gpu;
    double passes = flight->request->pattern->atomic_passes,
           scattered = passes * gpu->l2.atomic_sector_cycles, done = queue_atomics(flight, atomic);
    return gm_later(use_l2(flight, scattered, scattered, gpu->l2.port_min_sectors * passes), done);
}

/* The engine's own pace stands for the SM's port. */
double gm_write_l2_in_bulk(const gm_in_flight *flight, const gm_inst *copy) {
    if (!(copy->flags & GM_REDUCES))
        return use_l2(flight, write_tags(flight), write_cycles(flight), 0);
    double cycles = write_cycles(flight) / flight->sm->gpu->bulk.reduce_share;
    double done = queue_atomics(flight, copy);
    return gm_later(use_l2(flight, write_tags(flight), cycles, 0), done);
}
