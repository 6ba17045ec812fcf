/* Turns each instruction of the graph into machine instructions, in program order. */
#include "model/machine/stages.h"

#include <string.h>

enum { WARPS_IN_GROUP = 4, WGMMA_ROWS = 64 };

typedef struct tags {
    uint32_t items[GM_MAX_DEPENDENCIES];
} tags;

typedef struct selector {
    gm_task *task;
    gm_machine_code *code;
    const gm_graph *graph;
    const gm_gpu *gpu;
    gm_usage *usage;
    tags *waits_for;    /* by value: the results that stand behind it */
    gm_map reciprocals; /* by divisor: the tag of its reciprocal */
    bool has_shared_base;
    uint32_t copies_in_block;
} selector;

static const struct letter {
    char name;
    gm_pipe pipe;
    uint32_t flops;
    gm_peak peak;
} letters[] = {
    {'A', GM_PIPE_ALU},
    {'I', GM_PIPE_IMAD},
    {'E', GM_PIPE_ALU_OR_IMAD},
    {'S', GM_PIPE_SFU},
    {'C', GM_PIPE_CONVERT},
    {'F', GM_PIPE_FP32, 2, GM_PEAK_FP32},
    {'M', GM_PIPE_FP32, 1, GM_PEAK_FP32},
    {'N', GM_PIPE_FP32},
    {'D', GM_PIPE_FP64, 2, GM_PEAK_FP64},
    {'P', GM_PIPE_FP64, 1, GM_PEAK_FP64},
    {'Q', GM_PIPE_FP64},
    {'H', GM_PIPE_FP16, 2, GM_PEAK_FP16},
    {'G', GM_PIPE_FP16, 1, GM_PEAK_FP16},
    {'J', GM_PIPE_FP16},
    {'W', GM_PIPE_WIDE_IMAD},
    {'R', GM_PIPE_BRANCH},
    {'K', GM_PIPE_CONSTANT},
    {'T', GM_PIPE_TENSOR},
    {'X', GM_PIPE_OTHER},
    {'B', GM_PIPE_NONE},
};

static const struct letter *letter_named(char name) {
    const struct letter *letter = letters;
    while (letter->name != (name & ~' ') && letter->name != 'B')
        letter++;
    return letter;
}

/* Where there are too many, the latest stay: they are the likeliest to be waited for. */
static void add_tag(tags *set, uint32_t tag) {
    uint32_t *oldest = set->items;
    for (uint32_t *item = set->items; item < set->items + GM_MAX_DEPENDENCIES; item++) {
        if (*item == tag)
            return;
        oldest = *item < *oldest ? item : oldest;
    }
    *oldest = GM_MAX(*oldest, tag);
}

static tags sources_of(const selector *pass, gm_inst *inst) {
    tags set = {0};
    GM_EACH_USE (use, inst)
        for (int i = 0; i < GM_MAX_DEPENDENCIES && pass->waits_for[*use].items[i]; i++)
            add_tag(&set, pass->waits_for[*use].items[i]);
    return set;
}

static uint32_t new_tag(selector *pass, uint32_t registers) {
    GM_PUSH(pass->task, pass->code->tag_registers, (uint8_t)GM_MIN(registers, UINT8_MAX));
    return pass->code->tag_registers.count - 1;
}

static uint32_t result_registers(const selector *pass, const gm_inst *inst) {
    if (!inst || !inst->result_count || inst->type == GM_PRED)
        return 0;
    /* Uniform registers mostly hold what no loop changes. */
    if (pass->usage[inst->results[0]].is_uniform &&
        !gm_def(pass->graph, inst->results[0])->block->loop)
        return 0;
    bool is_wide =
        gm_types[inst->type].bits == 64 && gm_def(pass->graph, inst->results[0])->most > UINT32_MAX;
    return inst->result_count * (is_wide ? 2 : 1);
}

static tags emit(selector *pass, const gm_block *block, const gm_inst *inst, gm_recipe recipe,
                 tags sources) {
    gm_machine_block *out = &pass->code->blocks[block->index];
    tags chain = sources;
    bool is_uniform = inst && inst->result_count && pass->usage[inst->results[0]].is_uniform;
    for (; *recipe; recipe++) {
        const struct letter *letter = letter_named(*recipe);
        bool on_chain = letter->name == *recipe;
        gm_machine_inst made = {inst, letter->pipe,
                                new_tag(pass, on_chain ? result_registers(pass, inst) : 0),
                                .request = out->request_count};
        if (is_uniform && (made.pipe == GM_PIPE_ALU || made.pipe == GM_PIPE_ALU_OR_IMAD ||
                           made.pipe == GM_PIPE_IMAD || made.pipe == GM_PIPE_WIDE_IMAD))
            made.pipe = GM_PIPE_NONE;
        memcpy(made.sources, (on_chain ? chain : sources).items, sizeof made.sources);
        GM_PUSH(pass->task, out->insts, made);
        if (on_chain)
            chain = (tags){{made.tag}};
        if (inst && letter->flops) {
            pass->code->flops[inst->number].flops +=
                (float)letter->flops * (gm_types[inst->type].half ? 2.0F : 1.0F);
            pass->code->flops[inst->number].peak = letter->peak;
        }
    }
    return chain;
}

static gm_peak tensor_peak(const gm_inst *mma) {
    switch (mma->from) {
    case GM_F64: return GM_PEAK_TENSOR_FP64;
    case GM_TF32: return GM_PEAK_TENSOR_TF32;
    case GM_F16:
        return mma->type == GM_F16 || mma->type == GM_F16X2 ? GM_PEAK_TENSOR_FP16_ACC16
                                                            : GM_PEAK_TENSOR_FP16;
    case GM_BF16: return GM_PEAK_TENSOR_BF16;
    case GM_E2M1: return GM_PEAK_TENSOR_FP4;
    default: return gm_types[mma->from].is_float ? GM_PEAK_TENSOR_FP8 : GM_PEAK_TENSOR_INT8;
    }
}

/* A sparse product counts the multiplications that are done, since the peaks are dense. */
static gm_lane_flops tensor_flops(const gm_inst *mma) {
    float flops =
        2.0F * (float)mma->shape[0] * (float)mma->shape[1] * (float)mma->shape[2] / GM_WARP_SIZE;
    return (gm_lane_flops){flops / (mma->flags & GM_WARPGROUP ? WARPS_IN_GROUP : 1) /
                               (mma->flags & GM_SPARSE ? 2 : 1),
                           tensor_peak(mma)};
}

double gm_operand_wavefronts(const gm_inst *mma) {
    if (mma->op != GM_OP_MMA || !(mma->flags & GM_WARPGROUP))
        return 0;
    double rows =
        mma->shape[1] +
        (mma->flags & GM_SHARED_A ? WGMMA_ROWS / (mma->flags & GM_SPARSE ? 2.0 : 1.0) : 0);
    return rows * mma->shape[2] * gm_types[mma->from].bits / 8 / GM_LINE_BYTES / WARPS_IN_GROUP;
}

/* From compute capability 9.0 a shared address includes the block's place in its cluster. */
static gm_recipe address_recipe(selector *pass, const gm_inst *inst) {
    gm_space space = pass->graph->layout.regions[inst->variable].space;
    if (space != GM_SPACE_SHARED || pass->gpu->major < 9)
        return space == GM_SPACE_GLOBAL ? "K" : "";
    bool is_first = !pass->has_shared_base;
    pass->has_shared_base = true;
    return is_first ? "bKB" : "bB";
}

static gm_recipe other_recipe(selector *pass, const gm_inst *inst) {
    switch (inst->op) {
    case GM_OP_SPECIAL: return "K";
    case GM_OP_ADDRESS: return address_recipe(pass, inst);
    case GM_OP_LOAD: return inst->space == GM_SPACE_PARAM ? "K" : "X";
    case GM_OP_MMA:
        pass->code->flops[inst->number] = tensor_flops(inst);
        return inst->flags & GM_WARPGROUP ? "X" : "T";
    case GM_OP_COPY_ASYNC: /* a run of them starts with three idle loads */
        return pass->copies_in_block++ ? "X" : "bbbX";
    case GM_OP_IN_SPACE:
    case GM_OP_VOTE:
    case GM_OP_ACTIVE_MASK: return "A";
    case GM_OP_SHUFFLE: return gm_types[inst->type].bits == 64 ? "xX" : "X";
    case GM_OP_CHECK_INDEX:
    case GM_OP_RESULT:
    case GM_OP_BRANCH: return "";
    case GM_OP_WARP_SYNC:
    case GM_OP_TRAP:
    case GM_OP_UNMODELLED: return "B";
    default: return "X";
    }
}

/* It is worked out once for each divisor, outside the loops that do not change that. */
static uint32_t reciprocal(selector *pass, const gm_block *block, const gm_inst *inst) {
    gm_recipe recipe = gm_reciprocal_recipe(pass->graph, inst);
    gm_value divisor = *recipe ? inst->sources[1] : GM_NO_VALUE;
    if (!divisor)
        return 0;
    while (block->loop && gm_is_invariant(pass->graph, block->loop, divisor))
        block = block->loop->preheader;
    uint64_t *known = gm_map_at(pass->task, &pass->reciprocals, divisor);
    if (!*known)
        *known = emit(pass, block, inst, recipe, pass->waits_for[divisor]).items[0];
    return *known;
}

static bool is_run(const selector *pass, const gm_inst *inst) {
    for (uint32_t i = 0; i < inst->result_count; i++)
        if (pass->usage[inst->results[i]].uses)
            return true;
    return gm_has_effect(inst);
}

static void select_inst(selector *pass, const gm_block *block, gm_inst *inst) {
    tags result = {0};
    if (inst->op == GM_OP_PHI) {
        result.items[0] = new_tag(pass, is_run(pass, inst) ? result_registers(pass, inst) : 0);
    } else if (is_run(pass, inst)) {
        tags sources = sources_of(pass, inst);
        add_tag(&sources, reciprocal(pass, block, inst));
        result =
            emit(pass, block, inst,
                 gm_is_arithmetic(inst->op) ? gm_arithmetic_recipe(pass->graph, pass->usage, inst)
                                            : other_recipe(pass, inst),
                 sources);
    }
    for (uint32_t i = 0; i < inst->result_count; i++)
        pass->waits_for[inst->results[i]] = result;
    pass->code->blocks[block->index].request_count += gm_makes_request(inst);
}

/* A PHI shares its source's register, unless both values have to be kept. */
static bool needs_move(const selector *pass, const gm_block *block, const gm_inst *phi,
                       gm_value source) {
    const gm_definition *def = gm_def(pass->graph, source);
    if (def->is_constant || source == phi->results[0])
        return def->is_constant;
    if (phi->type == GM_PRED || !block->loop || block->loop->header != block)
        return false;
    if (gm_in_loop(block->loop, def->block))
        return def->block == block && def->inst->op == GM_OP_PHI;
    return pass->usage[source].uses > 1 ||
           pass->usage[source].is_uniform != pass->usage[phi->results[0]].is_uniform;
}

static void feed_phis(selector *pass, const gm_block *block, const gm_block *next) {
    uint32_t zeros = 0;
    GM_EACH_INST (phi, next) {
        if (phi->op != GM_OP_PHI)
            break;
        gm_value source = phi->sources[gm_edge_index(block, next)];
        tags from = pass->waits_for[source];
        /* CS2R clears two registers at once. */
        bool clears = gm_is_constant(pass->graph, source) && !gm_def(pass->graph, source)->bits;
        if (is_run(pass, phi) && (clears ? zeros++ % 2 == 0 : needs_move(pass, next, phi, source)))
            from = emit(pass, block, NULL, "E", from);
        uint32_t latest = 0;
        for (int i = 0; i < GM_MAX_DEPENDENCIES; i++)
            latest = GM_MAX(latest, from.items[i]);
        GM_PUSH(pass->task, pass->code->blocks[block->index].copies,
                (gm_tag_copy){pass->waits_for[phi->results[0]].items[0], latest, next->index});
    }
}

static const gm_block *past_empty(const gm_machine_code *code, const gm_block *block) {
    while (block->next[0] && !block->next[1] && !code->blocks[block->index].insts.count &&
           block->next[0]->index > block->index)
        block = block->next[0];
    return block;
}

/* A branch that may split the warp is bracketed by BSSY and BSYNC, unless one side exits or
 * it is inside such a bracket already. */
static gm_recipe branch_recipe(const selector *pass, const gm_block *block) {
    const gm_block *ends[2] = {past_empty(pass->code, block->next[0]),
                               past_empty(pass->code, block->next[1])};
    bool exits = (!ends[0]->next[0] && !ends[0]->insts.count) ||
                 (!ends[1]->next[0] && !ends[1]->insts.count);
    bool is_latch = block->loop && block->loop->latch == block;
    const gm_inst *outer =
        block->previous.count == 1 ? gm_branch_of(block->previous.items[0]) : NULL;
    bool is_nested = outer && block->loop == block->previous.items[0]->loop && block->loop &&
                     !pass->usage[outer->sources[0]].is_uniform;
    return exits || is_latch || is_nested || pass->usage[gm_branch_of(block)->sources[0]].is_uniform
               ? "B"
               : "bbB";
}

static void end_blocks(selector *pass) {
    uint32_t following = UINT32_MAX;
    for (size_t i = pass->graph->blocks.count; i--;) {
        const gm_block *block = pass->graph->blocks.items[i];
        gm_machine_block *out = &pass->code->blocks[i];
        gm_inst *branch = gm_branch_of(block);
        out->falls_to = following;
        if (branch)
            emit(pass, block, branch, branch_recipe(pass, block), sources_of(pass, branch));
        else if (!block->next[0] || block->next[0]->index <= i ||
                 (out->insts.count && past_empty(pass->code, block->next[0])->index != following))
            emit(pass, block, NULL, "B", (tags){0});
        if (out->insts.count)
            following = i;
    }
}

void gm_select_instructions(gm_task *task, gm_machine_code *code, const gm_gpu *gpu) {
    const gm_graph *graph = code->graph;
    selector pass = {task,
                     code,
                     graph,
                     gpu,
                     gm_find_fusions(task, graph),
                     GM_NEW(task, tags, graph->values.count)};
    new_tag(&pass, 0);
    code->is_uniform = GM_NEW(task, bool, graph->values.count);
    for (size_t value = 0; value < graph->values.count; value++)
        code->is_uniform[value] = pass.usage[value].is_uniform;
    /* The stack pointer, and the descriptor of global memory. */
    emit(&pass, graph->blocks.items[0], NULL, graph->inst_count ? "kk" : "k", (tags){0});
    GM_EACH_BLOCK (block, graph) {
        pass.copies_in_block = 0;
        GM_EACH_INST (inst, block)
            select_inst(&pass, block, inst);
    }
    GM_EACH_BLOCK (block, graph)
        for (int side = 0; side < 2 && block->next[side]; side++)
            feed_phis(&pass, block, block->next[side]);
    end_blocks(&pass);
}
