/* Follows the built-in variables through sums and products. threadIdx may reach anything else only
 * together with as many of blockIdx * blockDim. */
#include "model/advice/indexing.h"

#include "model/gpu/gpu.h"

typedef struct form {
    uint32_t special;   /* the gm_special that it is a copy of, unless 0 */
    uint64_t excess[3]; /* how many more of threadIdx it holds than of blockIdx * blockDim */
    bool is_from_grid, is_from_thread; /* gridDim.x or threadIdx.x went into it */
} form;

typedef struct tracer {
    gm_task *task;
    const gm_graph *graph;
    form *forms;
    gm_indexing found;
} tracer;

static void use_as_it_is(tracer *pass, gm_value value) {
    const form *used = &pass->forms[value];
    for (uint32_t axis = 0; axis < 3; axis++)
        if (used->excess[axis] || (used->special && used->special % 3 == axis))
            pass->found.is_free[axis] = false;
}

static form read_special(tracer *pass, const gm_inst *inst) {
    form read = {.is_from_grid = inst->mode == GM_GRID_DIM,
                 .is_from_thread = inst->mode == GM_THREAD_INDEX};
    if (inst->mode < GM_BLOCK_DIM) {
        read.excess[inst->mode] = 1;
        pass->found.place = pass->found.place.line ? pass->found.place : inst->place;
    } else if (inst->mode < GM_LANE) {
        read.special = inst->mode;
    } else if (inst->mode == GM_WARP) {
        pass->found.is_free[0] = pass->found.is_free[1] = pass->found.is_free[2] = false;
    }
    pass->found.uses_lanes |= inst->mode >= GM_LANE && inst->mode <= GM_LANE_MASK_GE;
    return read;
}

/* What a product or a shift multiplies its first source by; 0 unless that is constant. */
static uint64_t constant_factor(const gm_graph *graph, const gm_inst *inst) {
    const gm_definition *by = gm_def(graph, inst->sources[1]);
    return !by->is_constant ? 0 : inst->op == GM_OP_MUL ? by->bits : UINT64_C(1) << by->bits % 64;
}

static bool multiply(tracer *pass, const gm_inst *inst, form a, form b, form *product) {
    uint64_t factor = constant_factor(pass->graph, inst);
    uint32_t counted = GM_MAX(a.special, b.special), axis = counted % 3;
    if (!counted) {
        for (axis = 0; axis < 3; axis++)
            product->excess[axis] = a.excess[axis] * factor;
        return factor;
    }
    bool is_written = factor == pass->graph->launch->block[axis];
    if (counted < GM_BLOCK_INDEX ||
        (!is_written &&
         (inst->op != GM_OP_MUL || GM_MIN(a.special, b.special) != GM_BLOCK_DIM + axis)))
        return false;
    if (is_written)
        GM_PUSH(pass->task, pass->found.written_sizes,
                (gm_written_size){inst->number, axis, inst->place});
    product->excess[axis] = counted < GM_GRID_DIM ? UINT64_MAX : 0;
    return true;
}

static bool add(const gm_inst *inst, form a, form b, form *sum) {
    bool cancels = true;
    for (int axis = 0; axis < 3; axis++) {
        sum->excess[axis] = inst->op == GM_OP_SUB ? a.excess[axis] - b.excess[axis]
                                                  : a.excess[axis] + b.excess[axis];
        cancels &= !sum->excess[axis];
    }
    return !a.special && !b.special && (inst->op != GM_OP_OR || cancels);
}

/* threadIdx.x % 32 is the same in every block of whole warps. */
static bool is_lane(tracer *pass, const gm_inst *inst, form a) {
    const gm_definition *b = gm_def(pass->graph, inst->sources[1]);
    bool takes_lane =
        a.excess[0] && !a.excess[1] && !a.excess[2] && b->is_constant &&
        (inst->op == GM_OP_AND ? b->bits < GM_WARP_SIZE : b->bits && GM_WARP_SIZE % b->bits == 0);
    pass->found.takes_low_bits |= takes_lane;
    return takes_lane;
}

/* Returns false where the instruction is not one that keeps track of its sources. */
static bool follow(tracer *pass, const gm_inst *inst, form *result) {
    if (!gm_is_arithmetic(inst->op) || !gm_is_integer(inst->type))
        return false;
    form a = pass->forms[inst->sources[0]], b = pass->forms[inst->sources[inst->source_count > 1]];
    switch (inst->op) {
    case GM_OP_CVT:
    case GM_OP_MOV:
        *result = a;
        return inst->op == GM_OP_MOV || (gm_is_integer(inst->from) && gm_result_bits(inst) >= 32);
    case GM_OP_ADD:
    case GM_OP_SUB:
    case GM_OP_OR: return add(inst, a, b, result);
    case GM_OP_MUL:
    case GM_OP_SHL: return multiply(pass, inst, a, b, result);
    case GM_OP_AND:
    case GM_OP_REM: return is_lane(pass, inst, a);
    default: return false;
    }
}

static void note_effects(gm_indexing *found, const gm_inst *inst) {
    bool is_collective = (inst->op >= GM_OP_SHUFFLE && inst->op <= GM_OP_WARP_SYNC) ||
                         inst->op == GM_OP_MMA || gm_is_matrix_access(inst) ||
                         inst->op == GM_OP_UNMODELLED;
    bool may_be_shared =
        gm_is_access(inst) && (inst->space == GM_SPACE_SHARED || inst->space == GM_SPACE_GENERIC);
    found->counts_arrivals |= inst->op == GM_OP_MBARRIER || inst->op == GM_OP_BULK_COPY ||
                              inst->op == GM_OP_CLUSTER_BARRIER || inst->op == GM_OP_GRID_BARRIER ||
                              inst->op == GM_OP_TENSOR_MEMORY;
    found->elects_lanes |= inst->op == GM_OP_MBARRIER || inst->op == GM_OP_BULK_COPY;
    found->moves_registers |= inst->op == GM_OP_HINT && inst->mode;
    found->uses_lanes |= is_collective || (may_be_shared && inst->flags & GM_VOLATILE);
    if (may_be_shared || inst->op == GM_OP_BARRIER || inst->op == GM_OP_UNMODELLED ||
        inst->flags & GM_WARPGROUP || found->counts_arrivals)
        found->is_free[0] = found->is_free[1] = found->is_free[2] = false;
    if (inst->op == GM_OP_ATOMIC || inst->op == GM_OP_TEXTURE ||
        (gm_is_access(inst) && (inst->space == GM_SPACE_LOCAL || inst->flags & GM_VOLATILE)))
        found->is_elementary = false;
}

static void trace(tracer *pass, gm_inst *inst) {
    form result = {0};
    if (inst->op == GM_OP_SPECIAL) {
        result = read_special(pass, inst);
    } else if (!follow(pass, inst, &result)) {
        result = (form){0};
        GM_EACH_USE (use, inst)
            use_as_it_is(pass, *use);
    }
    GM_EACH_USE (use, inst) {
        const form *source = &pass->forms[*use];
        bool is_stored = inst->op == GM_OP_STORE && use != inst->sources && use != &inst->guard;
        pass->found.computes_from_index |= is_stored && source->is_from_thread;
        result.is_from_grid |= source->is_from_grid && !gm_is_access(inst);
        result.is_from_thread |= source->is_from_thread && !gm_is_access(inst);
    }
    for (uint32_t i = 0; i < inst->result_count; i++)
        pass->forms[inst->results[i]] = result;
    note_effects(&pass->found, inst);
    /* A barrier for some threads counts whole warps. */
    if (inst->op == GM_OP_BARRIER && inst->source_count > 1)
        pass->found.uses_lanes |= gm_def(pass->graph, inst->sources[1])->most != 0;
}

static void trace_loop_exit(tracer *pass, const gm_block *block) {
    if (!block->loop || !gm_may_leave(block->loop, block))
        return;
    const form *test = &pass->forms[gm_branch_of(block)->sources[0]];
    pass->found.strides_grid |= test->is_from_grid;
    pass->found.computes_from_index |= test->is_from_thread && !test->is_from_grid;
}

/* The second round sees what the back edges bring to the PHIs. */
gm_indexing gm_find_indexing(gm_task *task, const gm_graph *graph) {
    tracer pass = {.task = task,
                   .graph = graph,
                   .forms = GM_NEW(task, form, graph->values.count),
                   .found = {{true, true, true}, .is_elementary = true}};
    pass.found.counts_arrivals = graph->launch->cluster[0] || graph->launch->is_cooperative;
    for (int round = 0; round < 2; round++) {
        pass.found.written_sizes.count = 0;
        pass.found.computes_from_index = false;
        GM_EACH_BLOCK (block, graph) {
            GM_EACH_INST (inst, block)
                trace(&pass, inst);
            trace_loop_exit(&pass, block);
        }
    }
    return pass.found;
}
