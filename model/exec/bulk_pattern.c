/* What the bulk copies of one instruction ask of global memory: the lines of their rows, clipped at
 * the tensor's edge. It is worked out once for all that have one shape and alignment. */
#include "model/exec/requests.h"

static int64_t clipped_start(const gm_bulk_box *box, uint32_t axis) {
    return GM_MAX(box->start[axis], 0);
}

/* The address of the box's first corner, or of the nearest point that is not below the tensor. */
static uint64_t corner_of(const gm_bulk_box *box) {
    uint64_t address =
        box->tensor + (uint64_t)clipped_start(box, 0) * gm_tensor_types[box->type].bits / 8;
    for (uint32_t i = 1; i < box->rank; i++)
        address += (uint64_t)clipped_start(box, i) * box->strides[i];
    return address;
}

/* Equal for boxes that have the same bytes about `origin`. */
static uint64_t hash_shape(const gm_bulk_box *box, uint64_t origin) {
    uint64_t hash = gm_hash(corner_of(box) - origin) + box->type;
    for (uint32_t i = 0; i < box->rank; i++) {
        int64_t length = (int64_t)box->counts[i] * box->steps[i],
                room = (int64_t)box->extents[i] - box->start[i];
        hash = gm_hash(hash + box->strides[i]) + (uint64_t)length * 16 + box->steps[i];
        hash = gm_hash(hash) + (uint64_t)GM_MIN(box->start[i], 0);
        hash = gm_hash(hash) + (uint64_t)GM_MAX(GM_MIN(room, length), 0);
    }
    for (uint64_t row = 0; box->has_chosen_rows && row < GM_COUNT(box->chosen_rows); row++) {
        gm_byte_run run = gm_box_row(box, row);
        hash = gm_hash(hash) + (run.bytes ? run.address - origin : 1);
    }
    return gm_hash(hash);
}

static uint32_t byte_bits(uint64_t first, uint64_t end) {
    return (uint32_t)((UINT64_C(1) << end) - (UINT64_C(1) << first));
}

static void add_run(gm_executor *executor, gm_pattern *pattern, gm_byte_run run, uint64_t line) {
    int64_t first = (int64_t)(run.address - line * GM_LINE_BYTES),
            last = (int64_t)((uint64_t)first + run.bytes - 1);
    if (!pattern->requested_bytes || first < (int64_t)pattern->lowest)
        pattern->lowest = (uint64_t)first;
    if (!pattern->requested_bytes || last > (int64_t)pattern->highest)
        pattern->highest = (uint64_t)last;
    pattern->requested_bytes += (uint32_t)run.bytes;
    while (run.bytes) {
        uint64_t within = run.address % GM_SECTOR_BYTES,
                 bytes = GM_MIN(run.bytes, GM_SECTOR_BYTES - within);
        gm_line_of(executor, run.address / GM_LINE_BYTES - line)
            ->byte_masks[run.address / GM_SECTOR_BYTES % GM_LINE_SECTORS] |=
            byte_bits(within, within + bytes);
        run.address += bytes;
        run.bytes -= bytes;
    }
}

/* A load goes to L2 in pieces of a line's length. Where those start inside a sector, each fetches
 * again the sector in which the one before ended. */
static uint32_t refetched_sectors(gm_byte_run run) {
    return run.address % GM_SECTOR_BYTES ? (uint32_t)((run.bytes - 1) / GM_LINE_BYTES) : 0;
}

static void add_box(gm_executor *executor, gm_pattern *pattern, const gm_inst *inst,
                    const gm_bulk_box *box, uint64_t line) {
    uint64_t rows = gm_box_rows(box);
    pattern->rows += (uint32_t)rows;
    pattern->shared_bytes += (uint32_t)gm_box_bytes(box);
    for (uint64_t row = 0; row < rows && inst->mode != GM_BULK_TO_CLUSTER; row++) {
        gm_byte_run run = gm_box_row(box, row);
        if (!run.bytes)
            continue;
        add_run(executor, pattern, run, line);
        pattern->extra_sectors += inst->mode == GM_BULK_LOAD ? refetched_sectors(run) : 0;
    }
}

const gm_pattern *gm_find_bulk_pattern(gm_executor *executor, const gm_inst *inst,
                                       const gm_bulk_box *boxes, uint32_t count, uint64_t *line) {
    bool is_global = inst->mode != GM_BULK_TO_CLUSTER;
    *line = corner_of(boxes) / GM_LINE_BYTES;
    uint64_t key = gm_hash(inst->op << 8 | inst->mode << 1 | !!(inst->flags & GM_REDUCES));
    for (uint32_t i = 0; i < count; i++)
        key = gm_hash(key) + hash_shape(&boxes[i], *line * GM_LINE_BYTES);
    const gm_pattern *known = gm_recall_pattern(executor, key);
    if (known)
        return known;

    gm_pattern head = {
        .space = is_global ? GM_SPACE_GLOBAL : GM_SPACE_SHARED, .lanes = count, .copies = count};
    gm_start_lines(executor);
    for (uint32_t i = 0; i < count; i++)
        add_box(executor, &head, inst, &boxes[i], *line);
    gm_pattern *pattern = gm_with_lines(executor, &head);
    if (!is_global) {
        pattern->requested_bytes = pattern->shared_bytes;
        pattern->sectors = (pattern->shared_bytes + GM_SECTOR_BYTES - 1) / GM_SECTOR_BYTES;
        pattern->ideal_sectors = pattern->sectors;
    }
    pattern->atomic_passes = inst->flags & GM_REDUCES && is_global ? pattern->sectors : 0;
    return gm_keep_pattern(executor, key, pattern);
}
