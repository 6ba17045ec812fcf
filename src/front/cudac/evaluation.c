/* Constant expressions. Plain arithmetic is folded as it is emitted. What is left, such as the loop
 * of a constexpr function, is run here: if it needs nothing from outside itself, its result takes
 * the place of its instructions. */
#include "model/ir/arithmetic/arithmetic.h"
#include "model/ir/effects.h"
#include "src/front/cudac/reader.h"

enum { MAX_STEPS = 100000 };

typedef struct machine {
    gm_c_reader *reader;
    gm_c_checkpoint start;
    gm_map registers, labels; /* a label's position is counted from 1 */
} machine;

gm_c_checkpoint gm_c_checkpoint_here(const gm_c_reader *reader) {
    return (gm_c_checkpoint){gm_c_mark(reader), (gm_value)reader->builder.program->values.count};
}

static const uint64_t *value_of(machine *in, gm_value value) {
    const uint64_t *known = gm_c_known(in->reader, value);
    return known ? known : gm_map_find(&in->registers, value);
}

static bool compute(machine *in, const gm_inst *inst) {
    if (!gm_is_arithmetic(inst->op) || inst->guard || inst->results[0] < in->start.first_value)
        return false;
    uint64_t sources[GM_MAX_ARITHMETIC_SOURCES] = {0};
    for (uint32_t i = 0; i < inst->source_count; i++) {
        const uint64_t *source = value_of(in, inst->sources[i]);
        if (!source)
            return false;
        sources[i] = *source;
    }
    if (gm_is_integer_division(inst) && !sources[1])
        return false;
    *gm_map_at(in->reader->task, &in->registers, inst->results[0]) = gm_evaluate(inst, sources);
    return true;
}

/* Moves `*next` to the label where the branch is taken. */
static bool branch(machine *in, const gm_inst *inst, size_t *next) {
    const uint64_t *guard = inst->guard ? value_of(in, inst->guard) : &(uint64_t){true};
    const uint64_t *target = gm_map_find(&in->labels, inst->label);
    if (guard && target && *guard & 1)
        *next = *target;
    return guard && target;
}

static bool run(machine *in) {
    gm_c_reader *reader = in->reader;
    const gm_inst *insts = reader->builder.program->insts.items;
    size_t end = gm_c_mark(reader), next = in->start.mark;
    for (size_t i = next; i < end; i++)
        if (insts[i].op == GM_OP_LABEL)
            *gm_map_at(reader->task, &in->labels, insts[i].label) = i + 1;
    for (size_t steps = 0; next < end; steps++) {
        const gm_inst *inst = &insts[next++];
        gm_c_spend(&reader->parser, reader->builder.place, steps % 8 == 7);
        bool is_done = inst->op == GM_OP_LABEL ||
                       (inst->op == GM_OP_BRANCH ? branch(in, inst, &next) : compute(in, inst));
        if (!is_done || steps == MAX_STEPS)
            return false;
    }
    return true;
}

gm_c_value gm_c_evaluated(gm_c_reader *reader, gm_c_checkpoint start, gm_c_value value) {
    bool is_own =
        value.storage == GM_C_TEMPORARY || (value.storage == GM_C_REGISTERS && value.is_expiring);
    if (!value.type || !is_own || gm_c_mark(reader) == start.mark)
        return value;
    machine in = {reader, start};
    uint64_t count = gm_c_scalar_count(value.type);
    if (!count || !run(&in))
        return value;
    gm_value *parts = gm_c_new_parts(reader, value.type);
    for (uint64_t i = 0; i < count; i++) {
        const uint64_t *bits = value_of(&in, gm_c_parts(&value)[i]);
        if (!bits)
            return value;
        parts[i] = gm_c_bits(reader, *bits);
    }
    gm_c_cut(reader, start.mark);
    return gm_c_from_parts(value.type, parts);
}

gm_c_value gm_c_constant_value(gm_c_reader *reader, const gm_c_node *node, const char *what) {
    gm_c_checkpoint start = gm_c_checkpoint_here(reader);
    gm_c_value value =
        gm_c_evaluated(reader, start, gm_c_operand(reader, gm_c_lower(reader, node)));
    if (value.constants)
        value = gm_c_read(reader, value);
    bool is_plain = value.storage == GM_C_TEMPORARY &&
                    (gm_c_is_integer(value.type) ||
                     (value.type->kind == GM_C_POINTER && value.bits == gm_c_bits(reader, 0)));
    if (is_plain && gm_c_known(reader, value.bits))
        return (gm_c_value){value.type, .bits = value.bits};
    const char *text = gm_c_written(reader->task, node->first, node->last);
    /* A call or an array's element may be a constant to a compiler. */
    for (const gm_c_token *at = node->first; reader->file && at <= node->last; at++)
        if (gm_c_among(at->text, "[ ("))
            gm_c_refuse(&reader->parser, node->first->place,
                        gm_format(reader->task, "%s that is computed as '%s'", what, text));
    gm_fail_hint(reader->task, node->first->place,
                 reader->file ? "use a number, a macro or a const int"
                              : "use a number, a param or a const int",
                 "%s must be a constant integer, and '%s' is not", what, text);
}

int64_t gm_c_lower_constant(gm_c_reader *reader, const gm_c_node *node, const char *what) {
    gm_c_value value = gm_c_constant_value(reader, node, what);
    return gm_extend(*gm_c_known(reader, value.bits), value.type->scalar);
}
