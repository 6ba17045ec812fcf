/* Bulk copies. Each lane's copy is a box, which is checked, counted and recorded. It lands at once:
 * the executor keeps only the order of things, and timing finds how long they take. */
#include "model/exec/cluster.h"
#include "model/exec/faults.h"
#include "model/exec/memory.h"
#include "model/exec/requests.h"
#include "model/exec/waiting.h"
#include "model/ir/arithmetic/arithmetic.h"

enum { BULK_ALIGNMENT = 16, BOX_ALIGNMENT = 128, COPY_WORK = 6 };
/* More than any shared memory holds. A prefetch may ask for it, and nothing checks that. */
enum { LARGEST_COPY = 1 << 20 };

static uint64_t operand(const gm_executor *executor, const gm_warp *warp, const gm_inst *inst,
                        uint32_t source, uint32_t lane) {
    return source < inst->source_count
               ? gm_lane(gm_register(executor, warp, inst->sources[source]), lane)
               : 0;
}

/* Returns false where the copy's tensor map is not one that the model knows. */
static bool find_box(gm_executor *executor, const gm_warp *warp, const gm_inst *inst, uint32_t lane,
                     gm_bulk_box *box) {
    uint64_t far = operand(executor, warp, inst, GM_BULK_FAR, lane);
    if (!inst->rank) {
        *box = gm_contiguous_box(inst->mode == GM_BULK_TO_CLUSTER ? (uint32_t)far : far,
                                 (uint32_t)operand(executor, warp, inst, GM_BULK_BYTES, lane));
    } else {
        const gm_tensor_map *map = gm_tensor_map_at(executor, far);
        if (!map || map->interleave || inst->box == GM_BOX_IM2COL)
            return false;
        if (map->rank != inst->rank) {
            gm_report_copy(executor, warp, inst, lane,
                           "give the tensor map as many dimensions as the copy has coordinates",
                           "has %u coordinates for a tensor map of %u dimensions", inst->rank,
                           map->rank);
            return false;
        }
        int64_t coordinates[GM_TENSOR_MAX_RANK];
        for (uint32_t i = 0; i < GM_TENSOR_MAX_RANK; i++)
            coordinates[i] = (int32_t)operand(executor, warp, inst, GM_BULK_COORDINATES + i, lane);
        *box = gm_tensor_box(map, inst->box, coordinates);
    }
    box->shared = (uint32_t)operand(executor, warp, inst, GM_BULK_SHARED, lane);
    return true;
}

static void check_shared_side(gm_executor *executor, const gm_warp *warp, const gm_inst *inst,
                              uint32_t lane, uint64_t address, uint64_t bytes, bool writes) {
    uint32_t alignment = inst->rank ? BOX_ALIGNMENT : BULK_ALIGNMENT;
    gm_check_rank(executor, warp, inst, lane, address);
    gm_check_span(executor, warp, inst, lane, (gm_byte_run){gm_within_block(address), bytes},
                  GM_SPACE_SHARED, writes);
    if (address % alignment)
        gm_report_copy(executor, warp, inst, lane, "align the array in shared memory with alignas",
                       "is misaligned: it starts %u bytes past a multiple of %u in shared memory",
                       (uint32_t)(address % alignment), alignment);
}

static void check_box(gm_executor *executor, const gm_warp *warp, const gm_inst *inst,
                      uint32_t lane, const gm_bulk_box *box) {
    uint64_t bytes = gm_box_bytes(box),
             start = box->tensor + (uint64_t)(box->start[0] * gm_tensor_types[box->type].bits / 8);
    if (!inst->rank && bytes % BULK_ALIGNMENT)
        gm_report_copy(executor, warp, inst, lane, "round its size up, or copy the rest otherwise",
                       "has %u bytes, which is no multiple of 16", (uint32_t)bytes);
    if (inst->mode != GM_BULK_PREFETCH)
        check_shared_side(executor, warp, inst, lane, box->shared, bytes,
                          inst->mode == GM_BULK_LOAD);
    if (inst->mode == GM_BULK_TO_CLUSTER)
        check_shared_side(executor, warp, inst, lane, box->tensor, bytes, true);
    else if (start % BULK_ALIGNMENT)
        gm_report_copy(executor, warp, inst, lane,
                       inst->rank ? "make the innermost coordinate a multiple of 16 bytes"
                                  : "align the index, or copy the first elements otherwise",
                       "is misaligned: it starts %u bytes past a multiple of 16 in global memory",
                       (uint32_t)(start % BULK_ALIGNMENT));
    for (uint32_t i = 0; inst->mode == GM_BULK_STORE && i < box->rank; i++)
        if (box->start[i] < 0)
            gm_report_copy(executor, warp, inst, lane,
                           "only a load may start before the tensor's edge",
                           "stores at the coordinate %d", (int32_t)box->start[i]);
}

static void check_global_side(gm_executor *executor, const gm_warp *warp, const gm_inst *inst,
                              uint32_t lane, const gm_bulk_box *box) {
    for (uint64_t row = 0; row < gm_box_rows(box); row++)
        gm_check_span(executor, warp, inst, lane, gm_box_row(box, row), GM_SPACE_GLOBAL,
                      inst->mode == GM_BULK_STORE);
}

/* From shared memory, element by element. */
static void send_values(gm_executor *executor, const gm_inst *inst, const gm_bulk_box *box) {
    gm_type type = inst->rank ? gm_tensor_types[box->type].scalar : inst->type;
    bool reduces = inst->flags & GM_REDUCES;
    uint32_t bytes = reduces || inst->rank ? GM_MAX(gm_type_bytes(type), 1) : GM_BANK_BYTES;
    for (uint64_t at = 0, span = gm_box_span(box), to; at < span; at += bytes) {
        if (gm_box_source(box, box->shared + at, &to) != GM_BYTE_INSIDE)
            continue;
        uint64_t value = gm_read_shared(executor, box->shared + at, bytes);
        if (reduces)
            value = gm_atomic_result(inst->reduction, type, gm_read_memory(executor, to, bytes),
                                     value, 0);
        gm_write_memory(executor, to, bytes, value);
        executor->notes.work++;
    }
}

/* Moves the values that are needed, and signals the barrier in each block that receives them. */
static void land(gm_executor *executor, gm_warp *warp, const gm_step *step, uint32_t lane,
                 gm_bulk_box box, gm_request *request) {
    const gm_inst *inst = step->inst;
    uint32_t blocks = (uint16_t)operand(executor, warp, inst, GM_BULK_BLOCKS, lane);
    uint64_t barrier = (uint32_t)operand(executor, warp, inst, GM_BULK_BARRIER, lane);
    if (step->computes && inst->mode != GM_BULK_LOAD)
        send_values(executor, inst, &box);
    if (inst->mode != GM_BULK_LOAD && inst->mode != GM_BULK_TO_CLUSTER)
        return;
    request->receivers = (uint8_t)GM_MAX(__builtin_popcount(blocks), 1);
    uint32_t ranks = gm_receivers(executor, warp, inst, lane, blocks, box.shared);
    box.shared = gm_within_block(box.shared);
    GM_EACH_LANE (rank, inst->mode == GM_BULK_LOAD ? ranks : 0) {
        uint64_t there = gm_in_block(box.shared, rank);
        if (step->computes)
            gm_land_box(executor, gm_home_of(executor, there), &box);
        if (step->computes || warp->weight > 0)
            gm_mark_payload(executor, there, gm_box_span(&box), step->computes ? NULL : inst);
    }
    gm_signal_mbarriers(
        executor, warp, step,
        (gm_signal){.lane = lane,
                    .address = gm_within_block(barrier),
                    .ranks = gm_receivers(executor, warp, inst, lane, blocks, barrier),
                    .bytes = -(int64_t)gm_box_bytes(&box),
                    .is_multicast = blocks != 0},
        request);
}

static void count(gm_executor *executor, const gm_warp *warp, const gm_step *step,
                  const gm_request *request) {
    const gm_pattern *pattern = request->pattern;
    gm_site_counts *counts = &executor->run.tally->sites[step->site];
    gm_count_pattern(counts, pattern, warp->weight);
    counts->copies += warp->weight * pattern->copies;
    counts->shared_bytes += warp->weight * pattern->shared_bytes;
    executor->notes.site_spaces[step->site] = pattern->space;
    if (pattern->space == GM_SPACE_SHARED) {
        counts->remote_requests += warp->weight;
        counts->remote_bytes += warp->weight * pattern->shared_bytes;
    } else if (pattern->line_count) {
        uint64_t first = request->line * GM_LINE_BYTES + pattern->lowest;
        gm_note_region(&executor->notes, step->site,
                       gm_space_of(first) == GM_SPACE_GLOBAL
                           ? gm_region_of(&executor->graph->layout, first)
                           : 0);
    }
}

static bool leaves_its_buffer(const gm_executor *executor, const gm_request *request) {
    const gm_pattern *pattern = request->pattern;
    return pattern->line_count &&
           !gm_is_within_buffer(executor,
                                (gm_byte_run){request->line * GM_LINE_BYTES + pattern->lowest,
                                              pattern->highest - pattern->lowest + 1});
}

/* Where doing it twice would change nothing, ptxas issues one copy for all lanes that are alike. */
static uint32_t issuing_lanes(const gm_executor *executor, const gm_warp *warp, const gm_inst *inst,
                              uint32_t mask) {
    if (gm_is_synchronising(inst) || inst->flags & GM_REDUCES)
        return mask;
    uint32_t issuing = 0;
    for (; mask; mask &= ~gm_lanes_alike(executor, warp, inst, mask))
        issuing |= mask & -mask;
    return issuing;
}

void gm_run_bulk_copy(gm_executor *executor, gm_warp *warp, const gm_step *step, uint32_t mask) {
    const gm_inst *inst = step->inst;
    bool is_counted = step->site != GM_NO_SITE && !gm_is_silent(executor, warp);
    if (!is_counted && !step->computes && !executor->is_in_step)
        return;
    gm_request request = {.site = step->site, .weight = (float)warp->weight, .receivers = 1};
    gm_bulk_box *boxes = executor->boxes;
    uint32_t lanes[GM_WARP_SIZE], made = 0;
    GM_EACH_LANE (lane, issuing_lanes(executor, warp, inst, mask)) {
        executor->notes.work += COPY_WORK;
        if (!find_box(executor, warp, inst, lane, &boxes[made])) {
            gm_note_undescribed(executor, step);
            continue;
        }
        if (is_counted)
            check_box(executor, warp, inst, lane, &boxes[made]);
        if (gm_box_span(&boxes[made]) > LARGEST_COPY)
            continue;
        land(executor, warp, step, lane, boxes[made], &request);
        lanes[made++] = lane;
    }
    if (is_counted && made) {
        request.kind = GM_REQUEST_BULK_COPY;
        request.pattern = gm_find_bulk_pattern(executor, inst, boxes, made, &request.line);
        request.is_remote = inst->mode == GM_BULK_TO_CLUSTER;
        bool is_suspect = inst->mode != GM_BULK_PREFETCH && leaves_its_buffer(executor, &request);
        for (uint32_t i = 0; is_suspect && i < made; i++)
            check_global_side(executor, warp, inst, lanes[i], &boxes[i]);
        count(executor, warp, step, &request);
    }
    gm_record_request(executor, warp, request);
}
