/* ldmatrix, stmatrix, movmatrix, mma and wgmma. An MMA's sources are A, B and the accumulator in
 * that order, and then whatever else the instruction reads. */
#include "src/ptx/lower.h"

static bool has_plain_shape(const gm_ptx_lowering *l) {
    return l->mnemonic->shape[0] == 8 && l->mnemonic->shape[1] == 8 && l->type == GM_U16;
}

static gm_inst matrix_access(gm_ptx_lowering *l, uint32_t operand, gm_ptx_values *sources) {
    gm_ptx_address address = gm_ptx_address_at(l, operand, l->mnemonic->space);
    gm_ptx_require(l, l->mnemonic->vector <= 4 &&
                          (address.space == GM_SPACE_SHARED || !address.space));
    if (!address.space)
        address.base =
            gm_ptx_part_of(l, (gm_inst){GM_OP_FROM_GENERIC, GM_U64, .space = GM_SPACE_SHARED,
                                        GM_SOURCES(address.base)});
    GM_PUSH(l->scratch, *sources, address.base);
    return (gm_inst){l->mnemonic->opcode->op, GM_U32, .space = GM_SPACE_SHARED,
                     .flags = l->mnemonic->flags & GM_TRANSPOSE, .offset = address.offset};
}

static void emit_with(gm_ptx_lowering *l, gm_inst inst, gm_ptx_values results,
                      gm_ptx_values sources) {
    inst.results = results.items;
    inst.result_count = (uint32_t)results.count;
    inst.sources = sources.items;
    inst.source_count = (uint32_t)sources.count;
    gm_ptx_do(l, inst);
}

void gm_ptx_ldmatrix(gm_ptx_lowering *l) {
    if (!has_plain_shape(l)) {
        gm_ptx_unmodelled(l);
        return;
    }
    gm_ptx_values sources = {0}, results = gm_ptx_results(l, GM_U32);
    gm_ptx_require(l, results.count == l->mnemonic->vector);
    gm_inst inst = matrix_access(l, 1, &sources);
    emit_with(l, inst, results, sources);
}

void gm_ptx_stmatrix(gm_ptx_lowering *l) {
    if (!has_plain_shape(l)) {
        gm_ptx_unmodelled(l);
        return;
    }
    gm_ptx_values sources = {0};
    gm_inst inst = matrix_access(l, 0, &sources);
    gm_ptx_require(l, gm_ptx_sources(l, 1, GM_U32, &sources) == l->mnemonic->vector);
    emit_with(l, inst, (gm_ptx_values){0}, sources);
}

static gm_value part_with(gm_ptx_lowering *l, gm_op op, gm_value value, uint32_t number) {
    return gm_ptx_part(l, op, GM_U32, value, gm_ptx_number(l, number));
}

/* Lane i holds row i / 4, columns 2 (i % 4) and the next. So it takes half i / 4 % 2 of lanes
 * 8 (i % 4) + i / 8 and the fourth after that. */
gm_value gm_ptx_transpose(gm_ptx_lowering *l, gm_value fragment) {
    gm_value lane = gm_ptx_lane(l), halves[2];
    gm_value column = part_with(l, GM_OP_SHL, part_with(l, GM_OP_AND, lane, 3), 3);
    gm_value first = gm_ptx_part(l, GM_OP_OR, GM_U32, column, part_with(l, GM_OP_SHR, lane, 3));
    gm_value shift = part_with(l, GM_OP_SHL, part_with(l, GM_OP_AND, lane, 4), 2);
    for (uint32_t i = 0; i < 2; i++) {
        gm_value from = part_with(l, GM_OP_OR, first, 4 * i);
        gm_value word =
            gm_emit_value(&l->builder, (gm_inst){GM_OP_SHUFFLE, GM_U32, .mode = GM_SHUFFLE_INDEX,
                                                 .flags = i ? GM_FREE : 0, .guard = l->guard,
                                                 GM_SOURCES(fragment, from, gm_ptx_number(l, 31))});
        halves[i] = gm_ptx_part(l, GM_OP_SHR, GM_U32, word, shift);
    }
    return gm_ptx_pack(l, halves, 2, 16);
}

void gm_ptx_movmatrix(gm_ptx_lowering *l) {
    gm_ptx_finish(l, (gm_inst){GM_OP_MOV, GM_U32, .flags = GM_FREE,
                               GM_SOURCES(gm_ptx_transpose(l, gm_ptx_source(l, 1, GM_U32)))});
}

static gm_inst multiplication(const gm_ptx_lowering *l) {
    const gm_ptx_mnemonic *mnemonic = l->mnemonic;
    gm_ptx_require(l, mnemonic->type_count >= 3 && mnemonic->shape[2]);
    return (gm_inst){GM_OP_MMA, l->type, mnemonic->types[1].type,
                     .flags = mnemonic->flags & GM_SPARSE,
                     .shape = {mnemonic->shape[0], mnemonic->shape[1], mnemonic->shape[2]}};
}

void gm_ptx_mma(gm_ptx_lowering *l) {
    gm_inst inst = multiplication(l);
    /* In this shape each quarter of the warp multiplies matrices of its own. */
    if (inst.from == GM_F16 && inst.shape[2] == 4)
        inst.shape[0] = inst.shape[1] = 16;
    gm_ptx_values sources = {0};
    for (uint32_t i = 1; i < GM_MAX(l->statement->operand_count, 4U); i++)
        gm_ptx_sources(l, i, GM_VOID, &sources);
    emit_with(l, inst, gm_ptx_results(l, GM_VOID), sources);
}

void gm_ptx_wgmma(gm_ptx_lowering *l) {
    gm_inst inst = multiplication(l);
    inst.flags |= GM_WARPGROUP | (gm_ptx_operand_at(l, 1)->kind == GM_PTX_SCALAR ? GM_SHARED_A : 0);
    gm_ptx_values sources = {0};
    for (uint32_t i = 1; i <= 3; i++)
        gm_ptx_sources(l, i % 3, GM_VOID, &sources);
    for (uint32_t i = 3; i < l->statement->operand_count; i++)
        gm_ptx_sources(l, i, GM_VOID, &sources);
    emit_with(l, inst, gm_ptx_results(l, GM_VOID), sources);
}
