/* A forward pass finds, for each value, which of the block's indices it comes from and how fast it
 * grows with them. A remainder of such a value repeats after a number of blocks, and the least
 * common multiple of those that reach a branch is the period. */
#include "model/analysis/period.h"

#include <math.h>

enum { FROM_THREAD = 1 << 3, FROM_ELSEWHERE = 1 << 4 };

/* Of a value. One that is the same for the whole launch has no sources. */
typedef struct origin {
    uint32_t sources;    /* a bit for each of the block's indices, and those above */
    double step;         /* the blocks over which it grows by 1 */
    uint32_t periods[3]; /* of the remainders that went into it; 0 for none */
} origin;

typedef struct finder {
    gm_executor *executor;
    const gm_plan *plan;
    origin *origins;
    uint32_t most;
} finder;

static uint64_t common_divisor(uint64_t a, uint64_t b) {
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* One that would make it too long is left out. */
static void add_period(uint32_t *period, double another, uint32_t most) {
    if (!(another >= 2 && another <= most))
        return;
    uint64_t own = GM_MAX(*period, 1),
             both = own / common_divisor(own, (uint64_t)another) * (uint64_t)another;
    if (both <= most)
        *period = (uint32_t)both;
}

/* The magnitude of an integer operation's operand, or 0 where the launch does not fix it. */
static double fixed_operand(const finder *pass, const gm_inst *inst, int which) {
    gm_value value = inst->sources[which];
    const gm_definition *made = gm_def(pass->plan->graph, value);
    if (!gm_is_integer(inst->type) || pass->origins[value].sources ||
        !(made->is_constant || pass->plan->values[value].slot))
        return 0;
    uint64_t bits = made->is_constant ? made->bits : gm_last_value(pass->executor, value);
    return fabs(gm_result_bits(inst) == 64 ? (double)(int64_t)bits : (double)(int32_t)bits);
}

static double either_fixed(const finder *pass, const gm_inst *inst) {
    return fmax(fixed_operand(pass, inst, 0), fixed_operand(pass, inst, 1));
}

/* 0 where it takes no remainder. nvcc writes x % c as x - x / c * c. */
static double divisor_of(const finder *pass, const gm_inst *inst) {
    if (inst->op == GM_OP_REM)
        return fixed_operand(pass, inst, 1);
    if (inst->op == GM_OP_AND)
        return exp2(ceil(log2(either_fixed(pass, inst) + 1)));
    if (inst->op == GM_OP_CVT && gm_is_integer(inst->type) && gm_is_integer(inst->from))
        return (double)GM_MIN(gm_type_mask(inst->type), gm_type_mask(inst->from)) + 1;
    bool takes_difference =
        inst->op == GM_OP_SUB || inst->op == GM_OP_ADD || inst->op == GM_OP_COMPARE;
    for (int side = 0; side < 2 && takes_difference; side++) {
        const gm_inst *product = gm_made_by(pass->plan->graph, inst->sources[side], GM_OP_MUL);
        const origin *whole = &pass->origins[inst->sources[!side]];
        if (product && pass->origins[product->sources[0]].step > whole->step)
            return either_fixed(pass, product);
    }
    return 0;
}

static double blocks_to_repeat(double step, double divisor) {
    if (step >= 1 || divisor > UINT32_MAX || step * UINT32_MAX < 1)
        return step >= 1 ? step * divisor : 0;
    return divisor / (double)common_divisor((uint64_t)divisor, (uint64_t)round(1 / step));
}

static double step_after(const finder *pass, const gm_inst *inst, double step) {
    switch (inst->op) {
    case GM_OP_MUL: return step / fmax(either_fixed(pass, inst), 1);
    case GM_OP_DIV: return step * fmax(fixed_operand(pass, inst, 1), 1);
    case GM_OP_SHL: return step / exp2(fmin(fixed_operand(pass, inst, 1), 64));
    case GM_OP_SHR: return step * exp2(fmin(fixed_operand(pass, inst, 1), 64));
    case GM_OP_MUL_HI: return INFINITY;
    default: return step;
    }
}

static origin own_origin(const gm_inst *inst) {
    if (inst->op == GM_OP_SPECIAL && inst->mode >= GM_BLOCK_INDEX && inst->mode < GM_GRID_DIM)
        return (origin){1U << (inst->mode - GM_BLOCK_INDEX), 1};
    if (inst->op == GM_OP_SPECIAL)
        return (origin){gm_tells_threads(inst) ? FROM_THREAD : 0, INFINITY};
    bool adds_nothing = gm_is_arithmetic(inst->op) || inst->op == GM_OP_ADDRESS ||
                        (inst->op == GM_OP_LOAD && inst->space == GM_SPACE_PARAM);
    return (origin){adds_nothing ? 0 : FROM_ELSEWHERE, INFINITY};
}

static origin origin_of(const finder *pass, gm_inst *inst) {
    origin found = own_origin(inst);
    GM_EACH_USE (use, inst) {
        const origin *source = &pass->origins[*use];
        found.sources |= source->sources;
        found.step = source->sources ? fmin(found.step, source->step) : found.step;
        for (int axis = 0; axis < 3; axis++)
            add_period(&found.periods[axis], source->periods[axis], pass->most);
    }
    for (int axis = 0; axis < 3; axis++)
        if ((found.sources & ~FROM_THREAD) == 1U << axis) {
            add_period(&found.periods[axis], blocks_to_repeat(found.step, divisor_of(pass, inst)),
                       pass->most);
            found.step = step_after(pass, inst, found.step);
        }
    return found;
}

static void lengthen(gm_period *period, int axis, uint32_t another, uint32_t most) {
    uint32_t others = period->blocks[(axis + 1) % 3] * period->blocks[(axis + 2) % 3];
    add_period(&period->blocks[axis], another, most / GM_MAX(others, 1));
}

gm_period gm_find_period(gm_task *task, gm_executor *executor, const gm_plan *plan, uint32_t unit,
                         uint32_t most) {
    finder pass = {executor, plan, GM_NEW(task, origin, plan->graph->values.count), most};
    GM_EACH_BLOCK (block, plan->graph)
        GM_EACH_INST (inst, block)
            for (uint32_t i = 0; i < inst->result_count; i++)
                pass.origins[inst->results[i]] =
                    i ? pass.origins[inst->results[0]] : origin_of(&pass, inst);
    gm_period found = {{1, 1, 1}};
    for (int axis = 0; axis < 3; axis++)
        GM_EACH_OF (gm_inst, site, plan->sites)
            lengthen(&found, axis, pass.origins[gm_condition_of(site)].periods[axis], most);
    for (int axis = 0; axis < 3; axis++)
        if (found.blocks[axis] > 1)
            lengthen(&found, axis, unit, most);
    return found;
}
