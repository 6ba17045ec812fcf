/* Emits instructions, and folds those on constants, since C needs their values as it is read. */
#include "model/ir/arithmetic/arithmetic.h"
#include "model/ir/effects.h"
#include "src/front/cudac/reader.h"

static gm_inst placed(const gm_c_reader *reader, gm_inst inst) {
    if (!inst.place.source)
        inst.place = reader->builder.place;
    if (!inst.place.caller && reader->frame)
        inst.place.caller = reader->frame->call;
    return inst;
}

void gm_c_emit(gm_c_reader *reader, gm_inst inst) {
    gm_c_spend(&reader->parser, reader->builder.place, 1);
    gm_emit(&reader->builder, placed(reader, inst));
}

const uint64_t *gm_c_known(const gm_c_reader *reader, gm_value value) {
    const gm_value_info *info = &reader->builder.program->values.items[value];
    return info->is_constant ? &info->bits : NULL;
}

static gm_value folded(gm_c_reader *reader, const gm_inst *inst) {
    uint64_t sources[GM_MAX_ARITHMETIC_SOURCES] = {0};
    for (uint32_t i = 0; i < inst->source_count; i++) {
        const uint64_t *known = gm_c_known(reader, inst->sources[i]);
        if (!known)
            return GM_NO_VALUE;
        sources[i] = *known;
    }
    if (gm_is_integer_division(inst) && !sources[1])
        return GM_NO_VALUE;
    return gm_c_bits(reader, gm_evaluate(inst, sources));
}

gm_value gm_c_compute(gm_c_reader *reader, gm_inst inst) {
    gm_value result = gm_is_arithmetic(inst.op) ? folded(reader, &inst) : GM_NO_VALUE;
    if (result)
        return result;
    gm_c_spend(&reader->parser, reader->builder.place, 1);
    return gm_emit_value(&reader->builder, placed(reader, inst));
}

void gm_c_move(gm_c_reader *reader, gm_type type, gm_value to, gm_value from) {
    gm_c_emit(reader, (gm_inst){GM_OP_MOV, type, GM_RESULTS(to), GM_SOURCES(from)});
}

gm_value gm_c_compare(gm_c_reader *reader, uint32_t relations, gm_type type, gm_value a,
                      gm_value b) {
    return gm_c_compute(
        reader, (gm_inst){GM_OP_COMPARE, GM_PRED, type, .mode = relations, GM_SOURCES(a, b)});
}

gm_value gm_c_bits(gm_c_reader *reader, uint64_t bits) {
    return gm_constant(&reader->builder, bits);
}

gm_c_value gm_c_integer(gm_c_reader *reader, gm_type type, int64_t value) {
    return gm_c_temporary(type, gm_c_bits(reader, (uint64_t)value & gm_type_mask(type)));
}

gm_c_value gm_c_real(gm_c_reader *reader, gm_type type, double value) {
    return gm_c_temporary(type, gm_c_bits(reader, gm_float_bits(value, type, GM_ROUND_NEAREST)));
}

void gm_c_label(gm_c_reader *reader, uint32_t label) {
    gm_c_emit(reader, (gm_inst){GM_OP_LABEL, .label = label});
}

void gm_c_jump(gm_c_reader *reader, uint32_t label) {
    gm_c_emit(reader, (gm_inst){GM_OP_BRANCH, .label = label});
}

const char *gm_c_node_text(gm_c_reader *reader, const gm_c_node *node) {
    if (!node || gm_c_is_in_library(reader))
        return NULL;
    return gm_c_written(reader->task, node->first, node->last);
}

void gm_c_branch(gm_c_reader *reader, gm_c_test test, bool when, uint32_t label) {
    gm_value guard = when ? test.predicate : GM_C_OP(reader, NOT, GM_PRED, test.predicate);
    const uint64_t *known = gm_c_known(reader, guard);
    if (!known)
        gm_c_emit(reader,
                  (gm_inst){GM_OP_BRANCH, .guard = guard, .label = label,
                            .place = test.first->place,
                            .text = test.first->is_builtin
                                        ? NULL
                                        : gm_c_written(reader->task, test.first, test.last)});
    else if (*known)
        gm_c_jump(reader, label);
}

size_t gm_c_mark(const gm_c_reader *reader) {
    return reader->builder.program->insts.count;
}

gm_c_code gm_c_cut(gm_c_reader *reader, size_t mark) {
    gm_program *program = reader->builder.program;
    gm_c_code code = {.count = program->insts.count - mark};
    if (code.count)
        code.insts =
            gm_copy(reader->task, program->insts.items + mark, code.count, sizeof(gm_inst));
    program->insts.count = mark;
    return code;
}

void gm_c_paste(gm_c_reader *reader, gm_c_code code) {
    for (size_t i = 0; i < code.count; i++)
        gm_c_emit(reader, code.insts[i]);
}
