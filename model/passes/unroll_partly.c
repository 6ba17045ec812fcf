/* A counted loop gets a main loop of several iterations at a time, and keeps the remainder. */
#include "model/ir/induction.h"
#include "model/passes/passes.h"

/* Sizes before unrolling, as the compilers were seen to choose. */
enum { FACTOR = 4, NVCC_MAX_SIZE = 25, PTXAS_MAX_SIZE = 48, PTXAS_MAX_WITHOUT_LOADS = 22 };
enum { MAX_REQUESTED_SIZE = 4096 };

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

static bool recognise(gm_graph *graph, counted_loop *found, bool needs_constant_step) {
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
        return !needs_constant_step && direction == GM_LESS && found->cannot_wrap;
    int64_t step = gm_extend(gm_def(graph, found->step)->bits,
                             gm_types[found->compare.from].bits == 64 ? GM_S64 : GM_S32);
    found->counts_down = step < 0;
    if (found->compare.mode == (GM_LESS | GM_GREATER))
        return step == 1 || step == -1 || (step && graph->program->is_compiled);
    return step && direction == (found->counts_down ? GM_GREATER : GM_LESS);
}

static uint32_t choose_factor(const gm_graph *graph, const gm_loop *loop, bool as_ptxas) {
    uint32_t asked = loop->header->unroll, size = gm_loop_size(graph, loop);
    if (loop->header != loop->latch || asked == 1)
        return 1;
    if (asked && asked != GM_UNROLL_FULLY)
        return asked * size <= MAX_REQUESTED_SIZE ? asked : 1;
    uint32_t loads = 0;
    GM_EACH_INST (inst, loop->header) {
        if (as_ptxas && (gm_orders_memory(inst) || inst->op == GM_OP_MMA))
            return 1;
        loads += inst->op == GM_OP_LOAD;
    }
    if (as_ptxas)
        return size + loads <= (loads ? PTXAS_MAX_SIZE : PTXAS_MAX_WITHOUT_LOADS) ? FACTOR : 1;
    return size <= NVCC_MAX_SIZE ? FACTOR : size <= 2 * NVCC_MAX_SIZE ? FACTOR / 2 : 1;
}

typedef struct writer {
    gm_graph *graph;
    gm_block *block;
    gm_type type;
    gm_place place;
} writer;

static gm_value compute(const writer *out, gm_op op, gm_value a, gm_value b) {
    return gm_append_value(out->graph, out->block,
                           (gm_inst){op, out->type, GM_SOURCES(a, b), .place = out->place});
}

static gm_value differs(const writer *out, gm_value a, uint64_t b) {
    return gm_append_value(
        out->graph, out->block,
        (gm_inst){GM_OP_COMPARE, GM_PRED, out->type, .mode = GM_LESS | GM_GREATER,
                  GM_SOURCES(a, gm_graph_constant(out->graph, b)), .place = out->place});
}

static gm_value choose(const writer *out, gm_value condition, gm_value a, gm_value b) {
    return gm_append_value(
        out->graph, out->block,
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
        gm_append_value(graph, out->block,
                        (gm_inst){GM_OP_COMPARE, GM_PRED, out->type == GM_U64 ? GM_S64 : GM_S32,
                                  .mode = GM_GREATER, .flags = GM_FREE, GM_SOURCES(stride, zero)});
    gm_value later = compute(out, GM_OP_DIV, span, choose(out, advances, stride, one));
    gm_inst compare = counted->compare;
    compare.sources = (gm_value[]){first, counted->bound};
    gm_value trips = compute(out, GM_OP_ADD, later, gm_graph_constant(graph, 2));
    return choose(out, advances,
                  choose(out, gm_append_value(graph, out->block, compare), trips, one), one);
}

static void branch(const writer *out, gm_value condition, gm_block *taken, gm_block *otherwise) {
    gm_append(out->graph, out->block,
              (gm_inst){GM_OP_BRANCH, GM_SOURCES(condition), .place = out->place});
    gm_link(out->graph, out->block, 0, taken);
    gm_link(out->graph, out->block, 1, otherwise);
}

static void unroll(gm_graph *graph, const counted_loop *counted) {
    gm_block *body = counted->loop->header, *exit = body->next[body->next[0] == body];
    gm_block *main_loop = gm_new_block(graph, body->rank), *after = gm_new_block(graph, body->rank);
    writer out = {graph, counted->loop->preheader,
                  gm_types[counted->compare.from].bits == 64 ? GM_U64 : GM_U32,
                  gm_branch_of(body)->place};
    gm_value trips = count_trips(&out, counted), factor = gm_graph_constant(graph, counted->factor);
    gm_value rounds = compute(&out, GM_OP_DIV, trips, factor);
    gm_unlink(out.block, body);
    branch(&out, differs(&out, rounds, 0), main_loop, body);

    for (uint32_t copy = 0; copy < counted->factor; copy++)
        for (size_t i = 0; i + 1 < body->insts.count; i++)
            GM_PUSH(graph->task, main_loop->insts, gm_copy_inst(graph->task, body->insts.items[i]));
    out.block = main_loop;
    gm_append(graph, main_loop,
              (gm_inst){GM_OP_SUB, out.type, GM_RESULTS(rounds),
                        GM_SOURCES(rounds, gm_graph_constant(graph, 1)), .place = out.place});
    branch(&out, differs(&out, rounds, 0), main_loop, after);

    out.block = after;
    branch(&out, differs(&out, compute(&out, GM_OP_REM, trips, factor), 0), body, exit);
    main_loop->unroll = body->unroll || !gm_is_constant(graph, counted->step);
    body->unroll = 1;
}

bool gm_unroll_partly(gm_graph *graph, bool as_ptxas) {
    GM_LIST(counted_loop) chosen = {0};
    GM_EACH_OF (gm_loop, loop, graph->loops) {
        counted_loop counted = {loop, choose_factor(graph, loop, as_ptxas)};
        if (counted.factor > 1 && recognise(graph, &counted, as_ptxas))
            GM_PUSH(graph->task, chosen, counted);
    }
    if (!chosen.count)
        return false;
    gm_leave_ssa(graph);
    GM_EACH (counted_loop, counted, chosen)
        unroll(graph, counted);
    gm_enter_ssa(graph);
    return true;
}
