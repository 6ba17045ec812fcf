/* A counted loop gets a main loop of several iterations at a time, and keeps the remainder. */
#include "model/ir/induction.h"
#include "model/passes/passes.h"
#include "model/passes/unroll.h"

/* The loop repeats while counter + offset has not passed the bound. */
typedef struct counted_loop {
    const gm_loop *loop;
    uint32_t factor;
    gm_inst compare;
    gm_value initial, step, offset, bound;
    bool counts_down, cannot_wrap;
} counted_loop;

/* The other addend, where `sum` is `value` plus something invariant. */
static gm_value addend(gm_graph *graph, const gm_loop *loop, gm_value sum, gm_value value) {
    const gm_inst *add = gm_made_by(graph, sum, GM_OP_ADD);
    if (sum == value)
        return gm_graph_constant(graph, 0);
    for (int i = 0; add && i < 2; i++)
        if (add->sources[i] == value && gm_is_invariant(graph, loop, add->sources[!i]))
            return add->sources[!i];
    return GM_NO_VALUE;
}

static bool find_counter(gm_graph *graph, counted_loop *found, gm_value tested) {
    GM_EACH_INST (phi, found->loop->header) {
        if (phi->op != GM_OP_PHI || gm_result_bits(phi) != gm_types[found->compare.from].bits)
            continue;
        found->initial = gm_initial_value(found->loop, phi);
        found->step = addend(graph, found->loop, gm_next_value(found->loop, phi), phi->results[0]);
        found->offset = addend(graph, found->loop, tested, phi->results[0]);
        const gm_inst *advance = gm_def(graph, gm_next_value(found->loop, phi))->inst;
        found->cannot_wrap = advance && advance->flags & GM_NO_WRAP;
        if (found->step && found->offset)
            return true;
    }
    return false;
}

static uint32_t mirrored(uint32_t comparison) {
    return (comparison & GM_EQUAL) | (comparison & GM_LESS ? GM_GREATER : 0) |
           (comparison & GM_GREATER ? GM_LESS : 0);
}

static bool has_constant_trips(const gm_graph *graph, const counted_loop *counted) {
    return gm_is_constant(graph, counted->initial) && gm_is_constant(graph, counted->step) &&
           gm_is_constant(graph, counted->offset) && gm_is_constant(graph, counted->bound);
}

/* An unsigned counter that steps over its bound goes on, as in `for (i = 9u; i >= 0; i--)`. */
static bool may_wrap_round(const gm_graph *graph, const counted_loop *counted, int64_t step,
                           bool as_ptxas) {
    bool meets_bound = (step == 1 || step == -1) && !(counted->compare.mode & GM_EQUAL);
    if (meets_bound || counted->cannot_wrap || graph->program->is_compiled)
        return false;
    if (counted->counts_down && !gm_types[counted->compare.from].is_signed)
        return true;
    return !as_ptxas && !has_constant_trips(graph, counted);
}

static bool recognise(gm_graph *graph, counted_loop *found, bool as_ptxas) {
    gm_loop_test test = gm_counted_test(graph, found->loop);
    if (!test.compare || gm_types[test.compare->from].bits < 32)
        return false;
    bool bound_first = gm_is_invariant(graph, found->loop, test.compare->sources[0]);
    found->compare = *test.compare;
    found->compare.mode = bound_first ? mirrored(test.repeats) : test.repeats;
    found->bound = test.compare->sources[!bound_first];
    if (!gm_is_invariant(graph, found->loop, found->bound) ||
        !find_counter(graph, found, test.compare->sources[bound_first]))
        return false;
    uint32_t direction = found->compare.mode & ~(uint32_t)GM_EQUAL;
    if (!gm_is_constant(graph, found->step))
        return !as_ptxas && direction == GM_LESS && found->cannot_wrap;
    int64_t step = gm_extend(gm_def(graph, found->step)->bits,
                             gm_types[found->compare.from].bits == 64 ? GM_S64 : GM_S32);
    found->counts_down = step < 0;
    if (found->compare.mode == (GM_LESS | GM_GREATER))
        return step == 1 || step == -1 || (step && graph->program->is_compiled);
    return step && direction == (found->counts_down ? GM_GREATER : GM_LESS) &&
           !may_wrap_round(graph, found, step, as_ptxas);
}

typedef struct writer {
    gm_graph *graph;
    gm_block *block;
    gm_type type;
    gm_place place;
} writer;

/* Constants fold at once, and then nothing is written. */
static gm_value emit(const writer *out, gm_inst inst) {
    inst.place = out->place;
    gm_value constant = gm_fold_constants(out->graph, &inst);
    return constant ? constant : gm_append_value(out->graph, out->block, inst);
}

static gm_value compute(const writer *out, gm_op op, gm_value a, gm_value b) {
    return emit(out, (gm_inst){op, out->type, GM_SOURCES(a, b)});
}

static gm_value is_nonzero(const writer *out, gm_value a) {
    return emit(out, (gm_inst){GM_OP_COMPARE, GM_PRED, out->type, .mode = GM_LESS | GM_GREATER,
                               GM_SOURCES(a, gm_graph_constant(out->graph, 0))});
}

static gm_value choose(const writer *out, gm_value condition, gm_value a, gm_value b) {
    return emit(out,
                (gm_inst){GM_OP_SELECT, out->type, .flags = GM_FREE, GM_SOURCES(a, b, condition)});
}

/* A step that is not positive gives one trip, which leaves everything to the original loop. */
static gm_value count_trips(const writer *out, const counted_loop *counted) {
    gm_graph *graph = out->graph;
    gm_value zero = gm_graph_constant(graph, 0), one = gm_graph_constant(graph, 1);
    gm_value first = compute(out, GM_OP_ADD, counted->initial, counted->offset);
    gm_value stride =
        counted->counts_down ? compute(out, GM_OP_SUB, zero, counted->step) : counted->step;
    gm_value span = counted->counts_down ? compute(out, GM_OP_SUB, first, counted->bound)
                                         : compute(out, GM_OP_SUB, counted->bound, first);
    if (!(counted->compare.mode & GM_EQUAL))
        span = compute(out, GM_OP_SUB, span, one);
    gm_value advances =
        emit(out, (gm_inst){GM_OP_COMPARE, GM_PRED, out->type == GM_U64 ? GM_S64 : GM_S32,
                            .mode = GM_GREATER, .flags = GM_FREE, GM_SOURCES(stride, zero)});
    gm_value later = compute(out, GM_OP_DIV, span, choose(out, advances, stride, one));
    gm_inst compare = counted->compare;
    compare.sources = (gm_value[]){first, counted->bound};
    gm_value trips = compute(out, GM_OP_ADD, later, gm_graph_constant(graph, 2));
    return choose(out, advances, choose(out, emit(out, compare), trips, one), one);
}

static void branch(const writer *out, gm_value condition, gm_block *taken, gm_block *otherwise) {
    gm_append(out->graph, out->block,
              (gm_inst){GM_OP_BRANCH, GM_SOURCES(condition), .place = out->place});
    gm_link(out->graph, out->block, 0, taken);
    gm_link(out->graph, out->block, 1, otherwise);
}

static writer before_loop(gm_graph *graph, const counted_loop *counted) {
    return (writer){graph, counted->loop->preheader,
                    gm_types[counted->compare.from].bits == 64 ? GM_U64 : GM_U32,
                    gm_branch_of(counted->loop->latch)->place};
}

/* Iterations in a row, without their tests. */
static gm_iteration repeat(gm_graph *graph, const gm_loop *loop, uint32_t times) {
    gm_iteration all = gm_copy_iteration(graph, loop);
    all.latch->insts.count--;
    for (uint32_t i = 1; i < times; i++) {
        gm_iteration copy = gm_copy_iteration(graph, loop);
        copy.latch->insts.count--;
        gm_link(graph, all.latch, 0, copy.header);
        all.latch = copy.latch;
    }
    return all;
}

static void unroll(gm_graph *graph, const counted_loop *counted, bool as_ptxas) {
    const gm_loop *loop = counted->loop;
    gm_block *rest = loop->header, *exit = loop->latch->next[loop->latch->next[0] == rest];
    gm_iteration body = repeat(graph, loop, counted->factor);
    gm_block *after = gm_new_block(graph, rest->rank);
    writer out = before_loop(graph, counted);
    gm_value trips = count_trips(&out, counted), factor = gm_graph_constant(graph, counted->factor);
    gm_value rounds = gm_append_value(
        graph, out.block,
        (gm_inst){GM_OP_DIV, out.type, GM_SOURCES(trips, factor), .place = out.place});
    gm_unlink(out.block, rest);
    branch(&out, is_nonzero(&out, rounds), body.header, rest);

    out.block = body.latch;
    gm_append(graph, out.block,
              (gm_inst){GM_OP_SUB, out.type, GM_RESULTS(rounds),
                        GM_SOURCES(rounds, gm_graph_constant(graph, 1)), .place = out.place});
    branch(&out, is_nonzero(&out, rounds), body.header, after);

    out.block = after;
    branch(&out, is_nonzero(&out, compute(&out, GM_OP_REM, trips, factor)), rest, exit);
    /* What ptxas leaves over runs half as many at a time, and then singly. */
    body.header->unroll = as_ptxas || rest->unroll || !gm_is_constant(graph, counted->step);
    rest->unroll = as_ptxas && !rest->unroll && counted->factor > 2 ? counted->factor / 2 : 1;
}

static uint32_t choose_factor(gm_graph *graph, const counted_loop *counted, bool as_ptxas) {
    if (as_ptxas)
        return gm_ptxas_factor(counted->loop);
    writer out = before_loop(graph, counted);
    gm_value trips = has_constant_trips(graph, counted) ? count_trips(&out, counted) : GM_NO_VALUE;
    return gm_nvcc_factor(graph, counted->loop, gm_def(graph, trips)->bits);
}

bool gm_unroll_partly(gm_graph *graph, bool as_ptxas) {
    GM_LIST(counted_loop) chosen = {0};
    GM_EACH_OF (gm_loop, loop, graph->loops) {
        counted_loop counted = {loop};
        bool is_inside_chosen =
            chosen.count && gm_in_loop(chosen.items[chosen.count - 1].loop, loop->header);
        if (is_inside_chosen || !recognise(graph, &counted, as_ptxas))
            continue;
        counted.factor = choose_factor(graph, &counted, as_ptxas);
        if (counted.factor > 1)
            GM_PUSH(graph->task, chosen, counted);
    }
    if (!chosen.count)
        return false;
    gm_leave_ssa(graph);
    GM_EACH (counted_loop, counted, chosen)
        unroll(graph, counted, as_ptxas);
    gm_enter_ssa(graph);
    return true;
}
