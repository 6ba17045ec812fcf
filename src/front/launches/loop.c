/* Loops.
 *
 * Iterations are read one by one while the condition is known and they are few. The rest are read
 * all at once: the body is read from the state at its head, which is joined with the state at its
 * end, until that loses nothing more. What the last such pass finds holds for every iteration.
 *
 * Where a counter goes by a fixed step to a fixed limit, the number of iterations is known too.
 * Then the steps of that pass become a counted loop, and its writes may become fills. */
#include "src/front/launches/reader.h"

enum {
    SHORT_LOOP = 1024, /* iterations that are read one by one, if they give the GPU no work */
    SHORT_INNER_LOOP = 16,
    FUEL = 40000,         /* the effort that such a loop may take for that */
    FEW_REPEATS = 64,     /* iterations that give the GPU work, and are read one by one */
    MOST_REPEATS = 2048,  /* the same, where reading them at once would lose something */
    MOST_DIFFERENT = 1024 /* among those */
};

typedef struct loop {
    const h_node *node; /* or NULL, for `callee` */
    h_value callee;
    const h_token *token;
    h_exit broken;
    h_repeat last; /* not yet among the reader's steps */
    size_t different, first_effort;
    bool gives_work;
} loop;

static h_value test(h_reader *in, const loop *it, const h_doubt *doubt) {
    if (!it->node)
        return gm_h_unknown(gm_h_number_type(GM_PRED), doubt);
    return it->node->a ? gm_h_test(in, it->node->a) : gm_h_integer(GM_PRED, 1);
}

static void body(h_reader *in, const loop *it, const h_doubt *doubt) {
    if (!it->node) {
        h_values arguments = {0};
        GM_EACH (h_declaration *const, parameter,
                 it->callee.callable->candidates.items[0]->parameters)
            GM_PUSH(in->task, arguments, gm_h_unknown(&gm_h_opaque_type, doubt));
        gm_h_call(in, it->callee, arguments);
        return;
    }
    const h_scope *scope = in->scope;
    h_path path = in->path;
    size_t jumps = in->jumps;
    h_exit continued = {.scope = scope}, *outer = in->call->continued;
    in->call->continued = &continued;
    gm_h_execute(in, it->node->b);
    in->call->continued = outer;
    in->scope = scope;
    gm_h_arrive(in, &continued);
    gm_h_rejoin(in, path, jumps);
}

static void advance(h_reader *in, const loop *it) {
    if (it->node && it->node->c)
        gm_h_execute(in, it->node->c);
}

/* No setting can stand for a value while it changes from one iteration to the next. */
static const h_doubt *change_in_loop(h_reader *in, const loop *it, h_cause **cause) {
    *cause = GM_NEW(in->task, h_cause, 1);
    **cause = (h_cause){"a value that changes in a loop", it->token->place, .is_final = true};
    h_doubt *doubt = GM_NEW(in->task, h_doubt, 1);
    doubt->reason = *cause;
    return doubt;
}

static void start_pass(h_reader *in, const h_mark *mark, h_state head, bool is_unsure) {
    in->state = head;
    in->path = (h_path){.outer = gm_h_either(in, mark->path.outer, mark->path.guard),
                        .test = mark->path.test,
                        .is_unsure = is_unsure};
    in->steps.count = mark->steps;
}

static bool widen(h_reader *in, h_state *head, const h_doubt *why) {
    bool has_lost = false;
    *head = gm_h_join(in, *head, gm_h_snapshot(in), why, &has_lost);
    return has_lost;
}

/* Returns false, having changed nothing, where the loop turns out not to be counted. */
static bool read_counted(h_reader *in, const loop *it, const h_counting *count) {
    h_mark mark = gm_h_mark(in);
    h_cause *cause;
    const h_doubt *changing = change_in_loop(in, it, &cause);
    h_counter *counter = GM_NEW(in->task, h_counter, 1);
    h_slope *slope = GM_NEW(in->task, h_slope, 1);
    *counter = (h_counter){count->trips, in->counter_count++, .first_draw = in->draw_count + 1,
                           .first_id = (uint32_t)in->objects.count, .is_active = true};
    slope->start = (int64_t)count->first.bits;
    slope->by[counter->level] = count->step;
    slope->counters[counter->level] = counter;
    h_value index = {.type = count->first.type, .doubt = changing, .slope = slope};
    gm_h_store(in, count->variable, index);

    h_state head = gm_h_snapshot(in);
    bool is_counted;
    do {
        h_value limit;
        int64_t step;
        start_pass(in, &mark, head, false);
        in->writes.count = mark.writes;
        gm_h_read_bounds(in, it->node, &limit, &step);
        body(in, it, changing);
        is_counted = in->state.is_live && in->jumps == mark.jumps && step == count->step &&
                     gm_h_same_value(&limit, &count->limit) &&
                     gm_h_load(in, count->variable).slope == slope;
    } while (is_counted && widen(in, &head, changing));

    in->counter_count--;
    in->path = mark.path;
    if (is_counted) {
        h_value last = count->first;
        last.bits += count->trips * (uint64_t)count->step;
        last.settings |= count->limit.settings;
        gm_h_finish_fills(in, mark.writes, counter);
        gm_h_store(in, count->variable, last);
    } else {
        gm_h_take_back(in, &mark);
    }
    counter->is_active = cause->is_final = false;
    return is_counted;
}

/* Returns what the number of iterations depends on. If that is open scalars alone, then so do the
 * values that change. */
static const h_doubt *read_uncounted(h_reader *in, loop *it, const h_doubt *doubt) {
    h_mark mark = gm_h_mark(in);
    h_cause *cause;
    const h_doubt *changing = change_in_loop(in, it, &cause);
    const h_doubt *why = doubt && !doubt->reason ? doubt : changing;
    h_state head = mark.state;
    do {
        start_pass(in, &mark, head, true);
        h_value goes_on = test(in, it, doubt);
        h_state tested = gm_h_snapshot(in);
        if (goes_on.doubt || !goes_on.bits) {
            h_path path = in->path;
            in->path.guard = why;
            gm_h_jump(in, &it->broken);
            in->path = path;
        }
        if (goes_on.doubt || goes_on.bits) {
            in->state = tested;
            body(in, it, doubt ? doubt : changing);
            advance(in, it);
        }
    } while (widen(in, &head, why));
    in->state.is_live = false;
    doubt = doubt ? doubt : gm_h_doubt(in, "when a loop ends");
    in->path = mark.path;
    in->path.guard = gm_h_either(in, why, in->path.guard);
    in->path.test = it->token;
    cause->is_final = false;
    return doubt;
}

/* Adds the steps from `first` on to the loop's. */
static void collect(h_reader *in, loop *it, size_t first, gm_host_count count,
                    const h_doubt *condition) {
    if (in->steps.count == first)
        return;
    h_repeat latest = gm_h_cut_steps(in, first, count, it->token->place);
    it->gives_work = true;
    if (gm_h_same_steps(&it->last, &latest, it->different > MOST_DIFFERENT)) {
        it->last.count.value += count.value;
        if (gm_host_is_known(it->last.count.doubt))
            it->last.count.doubt = count.doubt;
        return;
    }
    gm_h_put_steps(in, &it->last);
    if (condition)
        gm_h_add_condition(&latest, gm_h_export_doubt(in, condition));
    it->last = latest;
    it->different++;
}

/* Reads all the iterations that are left, if they are counted and that is the best way. */
static bool try_counted(h_reader *in, loop *it, bool is_forced) {
    h_counting count = gm_h_count_loop(in, it->node);
    uint64_t few = it->gives_work       ? FEW_REPEATS
                   : in->loop_depth > 1 ? SHORT_INNER_LOOP
                                        : SHORT_LOOP;
    if (count.trips <= (is_forced ? 0 : few))
        return false;
    h_mark mark = gm_h_mark(in);
    bool was_hurried = in->is_hurried;
    in->is_hurried |= !it->gives_work;
    bool is_counted = read_counted(in, it, &count);
    in->is_hurried = was_hurried;
    if (!is_counted)
        return false;
    if (in->steps.count == mark.steps)
        return true;
    h_repeat rest = {in->steps.items + mark.steps, in->steps.count - mark.steps};
    if (!is_forced && !gm_h_same_steps(&it->last, &rest, count.trips <= MOST_REPEATS)) {
        gm_h_take_back(in, &mark);
        it->gives_work = true;
        return false;
    }
    in->mattered |= count.limit.settings | count.first.settings;
    collect(in, it, mark.steps, (gm_host_count){count.trips}, NULL);
    return true;
}

static void read_rest(h_reader *in, loop *it, const h_doubt *doubt) {
    size_t first = in->steps.count;
    bool was_hurried = in->is_hurried;
    in->is_hurried |= it->node && !it->gives_work;
    doubt = read_uncounted(in, it, doubt);
    in->is_hurried = was_hurried;
    if (in->steps.count > first)
        collect(in, it, first, (gm_host_count){.doubt = gm_h_export_doubt(in, doubt)}, doubt);
}

/* Reads one iteration, and returns why it is not sure that another follows, or NULL. */
static const h_doubt *read_one(h_reader *in, loop *it, h_value goes_on) {
    h_path path = in->path;
    size_t first = in->steps.count, jumps = in->jumps;
    gm_host_count count = {1};
    if (goes_on.doubt) {
        h_state tested = gm_h_snapshot(in);
        in->path.guard = gm_h_either(in, goes_on.doubt, path.guard);
        gm_h_jump(in, &it->broken);
        in->state = tested;
        in->path = path;
        in->path.is_unsure = true;
    }
    body(in, it, NULL);
    advance(in, it);
    if (in->steps.count > first) {
        in->mattered |= goes_on.settings;
        count.doubt = gm_h_export_doubt(in, goes_on.doubt);
    }
    collect(in, it, first, count, goes_on.doubt);
    const h_doubt *doubt = goes_on.doubt;
    if (in->jumps != jumps) {
        doubt = gm_h_either(in, doubt, in->path.guard);
        doubt = doubt ? doubt : gm_h_doubt(in, "when a loop ends");
    }
    if (in->state.is_live)
        in->path = path;
    else
        in->path.guard = gm_h_either(in, goes_on.doubt, in->path.guard);
    return doubt;
}

static bool is_long(const h_reader *in, const loop *it, size_t done) {
    if (it->gives_work)
        return done > MOST_REPEATS || it->different > MOST_DIFFERENT || gm_h_is_weary(in);
    return in->effort - it->first_effort > FUEL || gm_h_is_weary(in);
}

static void iterate(h_reader *in, loop *it) {
    bool skips_test = gm_h_same(it->node->text, "do");
    for (size_t done = 0; in->state.is_live; done++) {
        bool must_end = done ? is_long(in, it, done) : in->is_hurried && !skips_test;
        /* Two like iterations show that swapped buffers are alike. The first may stand apart. */
        bool has_settled = done <= 3 && it->last.count.value == 2;
        if ((must_end || done == 0 || has_settled) && try_counted(in, it, must_end))
            return;
        h_mark mark = must_end ? gm_h_mark(in) : (h_mark){0};
        h_value goes_on = !done && skips_test ? gm_h_integer(GM_PRED, 1) : test(in, it, NULL);
        if (!goes_on.doubt && !goes_on.bits)
            return;
        if (must_end) {
            gm_h_take_back(in, &mark);
            read_rest(in, it, goes_on.doubt);
            return;
        }
        const h_doubt *doubt = read_one(in, it, goes_on);
        if (!doubt || !in->state.is_live)
            continue;
        if (skips_test && it->node->a->kind == H_LITERAL && !it->node->a->literal.integer) {
            in->path.guard = doubt;
            return;
        }
        read_rest(in, it, doubt);
    }
}

static void run(h_reader *in, loop *it, const h_doubt *why) {
    h_path path = in->path;
    size_t jumps = in->jumps;
    h_exit *outer = in->call->broken;
    if (!in->loop_depth++)
        in->settled_steps = in->steps.count;
    it->first_effort = in->effort;
    in->call->broken = &it->broken;
    it->broken.scope = in->scope;
    if (it->node)
        iterate(in, it);
    else
        read_rest(in, it, why);
    in->call->broken = outer;
    gm_h_put_steps(in, &it->last);
    gm_h_arrive(in, &it->broken);
    gm_h_rejoin(in, path, jumps);
    in->loop_depth--;
}

void gm_h_execute_loop(h_reader *in, const h_node *node) {
    run(in, &(loop){.node = node, .token = in->site}, NULL);
}

void gm_h_call_repeatedly(h_reader *in, h_value callee, const h_doubt *why) {
    run(in, &(loop){.callee = callee, .token = in->site}, why);
}
