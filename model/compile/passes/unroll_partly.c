/* A counted loop gets a main loop of several iterations at a time, and keeps the remainder,
 * before or after it. */
#include "model/compile/passes/passes.h"
#include "model/compile/passes/unroll.h"

typedef struct writer {
    gm_graph *graph;
    gm_block *block;
    gm_type type;
    gm_place place;
    uint32_t flags;
} writer;

/* Constants fold at once, and then nothing is written. */
static gm_value emit(const writer *out, gm_inst inst) {
    inst.place = out->place;
    inst.flags |= out->flags;
    gm_value constant = gm_fold_constants(out->graph, &inst);
    return constant ? constant : gm_append_value(out->graph, out->block, inst);
}

static gm_value compute(const writer *out, gm_op op, gm_value a, gm_value b) {
    return emit(out, (gm_inst){op, out->type, GM_SOURCES(a, b)});
}

static gm_value is_nonzero(const writer *out, gm_value a) {
    return emit(out,
                (gm_inst){GM_OP_COMPARE, GM_PRED, .from = out->type, .mode = GM_LESS | GM_GREATER,
                          GM_SOURCES(a, gm_graph_constant(out->graph, 0))});
}

static gm_value choose(const writer *out, gm_value condition, gm_value a, gm_value b) {
    return emit(out,
                (gm_inst){GM_OP_SELECT, out->type, .flags = GM_FREE, GM_SOURCES(a, b, condition)});
}

/* A loop whose step is not positive is given as many trips as leave its end to its own test: one,
 * where the original loop comes last, and otherwise one round of the main loop. */
static gm_value count_trips(const writer *out, const gm_counted_loop *counted) {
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
        emit(out, (gm_inst){GM_OP_COMPARE, GM_PRED, .from = out->type == GM_U64 ? GM_S64 : GM_S32,
                            .mode = GM_GREATER, .flags = GM_FREE, GM_SOURCES(stride, zero)});
    gm_value later = compute(out, GM_OP_DIV, span, choose(out, advances, stride, one));
    gm_inst compare = counted->compare;
    compare.sources = (gm_value[]){first, counted->bound};
    gm_value trips = compute(out, GM_OP_ADD, later, gm_graph_constant(graph, 2));
    gm_value stuck = counted->has_remainder_first ? gm_graph_constant(graph, counted->factor) : one;
    return choose(out, emit(out, compare), choose(out, advances, trips, stuck), one);
}

static void branch_unless_zero(const writer *out, gm_value number, gm_block *taken,
                               gm_block *otherwise) {
    writer test = *out;
    test.flags = 0;
    gm_append(out->graph, out->block,
              (gm_inst){GM_OP_BRANCH, GM_SOURCES(is_nonzero(&test, number)), .place = out->place});
    gm_link(out->graph, out->block, 0, taken);
    gm_link(out->graph, out->block, 1, otherwise);
}

static writer before_loop(gm_graph *graph, const gm_counted_loop *counted) {
    return (writer){graph, counted->loop->preheader,
                    gm_types[counted->compare.from].bits == 64 ? GM_U64 : GM_U32,
                    gm_branch_of(counted->loop->latch)->place};
}

/* Iterations in a row. Only the last keeps its test, and only if asked to. */
static gm_iteration repeat(gm_graph *graph, const gm_loop *loop, uint64_t times, bool keeps_test) {
    gm_iteration all = gm_copy_iteration(graph, loop);
    for (uint64_t i = 1; i < times; i++) {
        gm_iteration copy = gm_copy_iteration(graph, loop);
        all.latch->insts.count--;
        gm_link(graph, all.latch, 0, copy.header);
        all.latch = copy.latch;
    }
    all.latch->insts.count -= !keeps_test;
    return all;
}

static gm_block *exit_of(const gm_loop *loop) {
    return loop->latch->next[loop->latch->next[0] == loop->header];
}

/* What is left over goes first, so the loop ends by its own test. */
static void unroll_exactly(gm_graph *graph, const gm_counted_loop *counted, bool as_ptxas) {
    const gm_loop *loop = counted->loop;
    gm_block *entry = loop->preheader;
    gm_unlink(entry, loop->header);
    if (counted->trips % counted->factor) {
        gm_iteration first = repeat(graph, loop, counted->trips % counted->factor, false);
        gm_link(graph, entry, 0, first.header);
        entry = first.latch;
    }
    bool repeats = counted->trips >= 2 * (uint64_t)counted->factor;
    gm_iteration body = repeat(graph, loop, counted->factor, repeats);
    int back = loop->latch->next[0] != loop->header;
    gm_link(graph, entry, 0, body.header);
    gm_link(graph, body.latch, repeats && !back, exit_of(loop));
    if (repeats)
        gm_link(graph, body.latch, back, body.header);
    body.header->unroll = repeats && (as_ptxas || loop->header->unroll);
}

/* Runs `times` iterations if that bit of the count is set. Leaves the writer after them. */
static void run_stage(writer *out, const gm_loop *loop, gm_value trips, uint32_t times) {
    gm_iteration stage = repeat(out->graph, loop, times, false);
    gm_block *after = gm_new_block(out->graph, loop->header->rank);
    branch_unless_zero(out, compute(out, GM_OP_AND, trips, gm_graph_constant(out->graph, times)),
                       stage.header, after);
    gm_link(out->graph, stage.latch, 0, after);
    out->block = after;
}

/* Of what ptxas leaves over, two run together and then one. A count that only ends on equality may
 * have wrapped round to 0, so there the original loop comes last. */
static void finish_in_stages(writer *out, const gm_counted_loop *counted, gm_value trips) {
    const gm_loop *loop = counted->loop;
    run_stage(out, loop, trips, 2);
    if (counted->compare.mode != (GM_LESS | GM_GREATER)) {
        run_stage(out, loop, trips, 1);
        gm_link(out->graph, out->block, 0, exit_of(loop));
        return;
    }
    gm_value one = gm_graph_constant(out->graph, 1), odd = compute(out, GM_OP_AND, trips, one);
    branch_unless_zero(out, choose(out, is_nonzero(out, trips), odd, one), loop->header,
                       exit_of(loop));
}

/* ptxas unrolls nvcc's main loop again, unless a pragma set its size, its step is a variable or it
 * has a counter of 64 bits. */
static bool is_final(const gm_graph *graph, const gm_counted_loop *counted) {
    return counted->loop->header->unroll || !gm_is_constant(graph, counted->step) ||
           (gm_types[counted->compare.from].bits == 64 && !counted->is_widened);
}

/* nvcc puts the remainder last only where the loop carries an integer that starts as a constant. */
static bool has_remainder_first(const gm_graph *graph, const gm_loop *loop) {
    GM_EACH_PHI (phi, loop->header) {
        const gm_inst *next = gm_def(graph, gm_next_value(loop, phi))->inst;
        if (gm_is_constant(graph, gm_initial_value(loop, phi)) && next && gm_is_integer(next->type))
            return false;
    }
    return true;
}

/* Counts `left` down at the end of the writer's block, and goes back to `header` until it is 0. */
static void count_down(const writer *out, gm_value left, gm_block *header, gm_block *after) {
    gm_append(out->graph, out->block,
              (gm_inst){GM_OP_SUB, out->type, .flags = out->flags, GM_RESULTS(left),
                        GM_SOURCES(left, gm_graph_constant(out->graph, 1)), .place = out->place});
    branch_unless_zero(out, left, header, after);
}

/* In a register of its own, even where it is a constant. */
static gm_value new_count(const writer *out, gm_op op, gm_value trips, uint32_t factor) {
    return gm_append_value(out->graph, out->block,
                           (gm_inst){op, out->type, .flags = out->flags,
                                     GM_SOURCES(trips, gm_graph_constant(out->graph, factor)),
                                     .place = out->place});
}

/* The main loop then ends by the loop's own test. Lanes with different remainders leave the first
 * loop at different places, so that their accesses no longer line up. */
static void unroll_after_remainder(gm_graph *graph, const gm_counted_loop *counted) {
    const gm_loop *loop = counted->loop;
    gm_iteration first = repeat(graph, loop, 1, false),
                 body = repeat(graph, loop, counted->factor, true);
    writer out = before_loop(graph, counted);
    gm_value trips = count_trips(&out, counted);
    gm_value left = new_count(&out, GM_OP_REM, trips, counted->factor);
    /* A count that only ends on equality may have wrapped round to 0. */
    gm_value rounds =
        choose(&out, is_nonzero(&out, trips), new_count(&out, GM_OP_DIV, trips, counted->factor),
               gm_graph_constant(graph, 1));
    gm_block *between = gm_new_block(graph, loop->header->rank);
    gm_unlink(out.block, loop->header);
    branch_unless_zero(&out, left, first.header, between);
    out.block = first.latch;
    count_down(&out, left, first.header, between);
    out.block = between;
    branch_unless_zero(&out, rounds, body.header, exit_of(loop));
    int back = loop->latch->next[0] != loop->header;
    gm_link(graph, body.latch, !back, exit_of(loop));
    gm_link(graph, body.latch, back, body.header);
    body.header->unroll = is_final(graph, counted);
    first.header->unroll = 1;
}

/* ptxas tests the loop's own counter against a nearer bound, so its counting is free. */
static void unroll(gm_graph *graph, const gm_counted_loop *counted, bool as_ptxas) {
    const gm_loop *loop = counted->loop;
    gm_block *rest = loop->header;
    gm_iteration body = repeat(graph, loop, counted->factor, false);
    writer out = before_loop(graph, counted);
    out.flags = as_ptxas ? GM_FREE : 0;
    gm_value trips = count_trips(&out, counted), factor = gm_graph_constant(graph, counted->factor);
    gm_value rounds = new_count(&out, GM_OP_DIV, trips, counted->factor);
    bool has_stages = as_ptxas && !rest->unroll;
    gm_block *after = gm_new_block(graph, rest->rank);
    gm_unlink(out.block, rest);
    branch_unless_zero(&out, rounds, body.header, has_stages ? after : rest);

    out.block = body.latch;
    count_down(&out, rounds, body.header, after);

    out.block = after;
    if (has_stages)
        finish_in_stages(&out, counted, trips);
    else
        branch_unless_zero(&out, compute(&out, GM_OP_REM, trips, factor), rest, exit_of(loop));
    body.header->unroll = as_ptxas || is_final(graph, counted);
    rest->unroll = 1;
}

static void choose_factor(gm_graph *graph, gm_counted_loop *counted, bool as_ptxas) {
    writer out = before_loop(graph, counted);
    if (gm_has_constant_trips(graph, counted)) {
        gm_value trips = count_trips(&out, counted);
        counted->trips = gm_def(graph, trips)->bits;
    }
    counted->factor =
        (as_ptxas ? gm_ptxas_factor : gm_nvcc_factor)(graph, counted->loop, counted->trips);
    counted->has_remainder_first = !as_ptxas && has_remainder_first(graph, counted->loop);
}

bool gm_unroll_partly(gm_graph *graph, bool as_ptxas) {
    GM_LIST(gm_counted_loop) chosen = {0};
    GM_EACH_OF (gm_loop, loop, graph->loops) {
        gm_counted_loop counted = {loop};
        bool is_inside_chosen =
            chosen.count && gm_in_loop(chosen.items[chosen.count - 1].loop, loop->header);
        if (is_inside_chosen || !gm_recognise_counter(graph, &counted, as_ptxas))
            continue;
        choose_factor(graph, &counted, as_ptxas);
        if (counted.factor > 1)
            GM_PUSH(graph->task, chosen, counted);
    }
    if (!chosen.count)
        return false;
    gm_leave_ssa(graph);
    GM_EACH (gm_counted_loop, counted, chosen)
        if (counted->trips >= counted->factor &&
            (as_ptxas || counted->trips % counted->factor == 0))
            unroll_exactly(graph, counted, as_ptxas);
        else if (counted->has_remainder_first)
            unroll_after_remainder(graph, counted);
        else
            unroll(graph, counted, as_ptxas);
    gm_enter_ssa(graph);
    return true;
}
