/* The ways in which the rules append to the program. */
#include "src/front/ptx/lower.h"

gm_inst gm_ptx_inst(const gm_ptx_lowering *l) {
    const gm_ptx_mnemonic *mnemonic = l->mnemonic;
    return (gm_inst){mnemonic->opcode->op,     l->type,
                     .space = mnemonic->space, .rounding = mnemonic->rounding,
                     .mode = mnemonic->mode,   .flags = mnemonic->flags};
}

void gm_ptx_do(gm_ptx_lowering *l, gm_inst inst) {
    inst.guard = l->guard;
    gm_emit(&l->builder, inst);
}

void gm_ptx_do_with(gm_ptx_lowering *l, gm_inst inst, gm_ptx_values results,
                    gm_ptx_values sources) {
    inst.results = results.items;
    inst.result_count = (uint32_t)results.count;
    inst.sources = sources.items;
    inst.source_count = (uint32_t)sources.count;
    gm_ptx_do(l, inst);
}

void gm_ptx_assign(gm_ptx_lowering *l, gm_ptx_register result, gm_inst inst) {
    gm_value narrow;
    uint32_t bits = gm_types[result.type].bits;
    if (gm_types[inst.type].is_signed && bits > gm_types[inst.type].bits) {
        narrow = gm_emit_value(&l->builder, inst);
        inst = (gm_inst){GM_OP_CVT,        gm_ptx_unsigned(bits), inst.type,
                         .flags = GM_FREE, .sources = &narrow,    .source_count = 1};
    }
    inst.results = &result.value;
    inst.result_count = 1;
    gm_ptx_do(l, inst);
}

void gm_ptx_finish(gm_ptx_lowering *l, gm_inst inst) {
    gm_ptx_assign(l, gm_ptx_written(l, gm_ptx_atom_at(l, 0), inst.type), inst);
}

void gm_ptx_copy(gm_ptx_lowering *l, gm_ptx_register result, gm_type type, gm_value value) {
    gm_ptx_assign(l, result, (gm_inst){GM_OP_MOV, type, .flags = GM_FREE, GM_SOURCES(value)});
}

static gm_value emit_pair(gm_ptx_lowering *l, gm_inst inst, gm_value a, gm_value b) {
    inst.sources = (gm_value[]){a, b};
    inst.source_count = b ? 2 : 1;
    return gm_emit_value(&l->builder, inst);
}

gm_value gm_ptx_step(gm_ptx_lowering *l, gm_op op, gm_type type, gm_value a, gm_value b) {
    return emit_pair(l, (gm_inst){op, type}, a, b);
}

gm_value gm_ptx_part(gm_ptx_lowering *l, gm_op op, gm_type type, gm_value a, gm_value b) {
    return emit_pair(l, (gm_inst){op, type, .flags = GM_FREE}, a, b);
}

gm_value gm_ptx_part_of(gm_ptx_lowering *l, gm_inst inst) {
    inst.flags |= GM_FREE;
    return gm_emit_value(&l->builder, inst);
}

gm_value gm_ptx_resize(gm_ptx_lowering *l, gm_value value, gm_type from, gm_type to,
                       uint32_t flags) {
    return emit_pair(l, (gm_inst){GM_OP_CVT, to, from, .flags = flags}, value, GM_NO_VALUE);
}

gm_type gm_ptx_unsigned(uint32_t bits) {
    return bits > 32 ? GM_U64 : bits > 16 ? GM_U32 : bits > 8 ? GM_U16 : GM_U8;
}

gm_value gm_ptx_piece(gm_ptx_lowering *l, gm_value value, gm_type whole, uint32_t bits,
                      uint32_t index) {
    whole = gm_ptx_unsigned(gm_types[whole].bits);
    if (index)
        value = gm_ptx_part(l, GM_OP_SHR, whole, value, gm_ptx_number(l, bits * index));
    if (bits < 8)
        return gm_ptx_part(l, GM_OP_AND, whole, value, gm_ptx_number(l, (1U << bits) - 1));
    return gm_ptx_resize(l, value, whole, gm_ptx_unsigned(bits), GM_FREE);
}

gm_value gm_ptx_pack(gm_ptx_lowering *l, const gm_value *pieces, uint32_t count, uint32_t bits) {
    gm_type piece = gm_ptx_unsigned(bits), whole = gm_ptx_unsigned(bits * count);
    gm_value packed = gm_ptx_resize(l, pieces[0], piece, whole, GM_FREE);
    for (uint32_t i = 1; i < count; i++) {
        gm_value wide = gm_ptx_resize(l, pieces[i], piece, whole, GM_FREE);
        gm_value placed = gm_ptx_part(l, GM_OP_SHL, whole, wide, gm_ptx_number(l, bits * i));
        packed = gm_ptx_part(l, GM_OP_OR, whole, packed, placed);
    }
    return packed;
}

gm_value gm_ptx_lane(gm_ptx_lowering *l) {
    return gm_emit_value(&l->builder, (gm_inst){GM_OP_SPECIAL, GM_U32, .mode = GM_LANE});
}

gm_value gm_ptx_unknown(gm_ptx_lowering *l, const char *text, uint32_t effects) {
    return gm_emit_value(&l->builder,
                         (gm_inst){GM_OP_UNMODELLED, GM_U64, .mode = effects, .flags = GM_READ_ONLY,
                                   .guard = l->guard, .text = text});
}
