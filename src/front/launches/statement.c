/* Statements, but for loops and switches. */
#include "src/front/launches/reader.h"

static bool is_jumped_back_to(h_reader *in, const h_node *label) {
    const h_token *end = in->call->function->text.end;
    gm_h_spend(in, (size_t)(end - label->span.end) / 16);
    for (const h_token *at = label->span.end; at < end; at++)
        if (gm_h_is(at, "goto") && gm_h_is(at + 1, label->text))
            return true;
    return false;
}

/* A label that is jumped back to starts a loop that is not read as one. */
static void reach_label(h_reader *in, const h_node *label) {
    GM_EACH (h_goto, pending, in->call->gotos) {
        if (gm_h_same(pending->label, label->text) && pending->exit.count) {
            /* A mark may still hold the old list. */
            size_t at = (size_t)(pending - in->call->gotos.items), count = in->call->gotos.count;
            in->call->gotos.items = gm_copy(in->task, pending - at, count, sizeof *pending);
            in->call->gotos.capacity = count;
            gm_h_spend(in, count);
            gm_h_arrive(in, &in->call->gotos.items[at].exit);
            reach_label(in, label);
            return;
        }
    }
    if (in->state.is_live && is_jumped_back_to(in, label)) {
        gm_h_skip(in, &(h_node){.span = {label->span.first, in->call->function->text.end}});
        in->cut_short = gm_h_doubt(in, "a loop that is made of goto");
    }
}

static void go_to(h_reader *in, const h_node *node) {
    enum { MAX_GOTOS = 200 };
    h_goto pending = {node->text};
    gm_h_spend(in, in->call->gotos.count < MAX_GOTOS ? 1 : SIZE_MAX);
    gm_h_jump(in, &pending.exit);
    GM_PUSH(in->task, in->call->gotos, pending);
}

void gm_h_execute_item(h_reader *in, const h_node *item) {
    if (item->kind == H_LABEL)
        reach_label(in, item);
    else
        gm_h_execute(in, item);
}

static void block(h_reader *in, const h_node *node) {
    const h_scope *outer = in->scope;
    GM_EACH (const h_node *const, item, node->list) {
        if (!in->state.is_live && !in->call->gotos.count)
            break;
        gm_h_execute_item(in, *item);
    }
    gm_h_unwind(in, outer, NULL);
    in->scope = outer;
}

static void arm(h_reader *in, const h_node *node) {
    const h_scope *outer = in->scope;
    if (node)
        gm_h_execute(in, node);
    in->scope = outer;
}

static void branch(h_reader *in, const h_node *node) {
    size_t temporaries = in->temporaries.count;
    h_value test = gm_h_test(in, node->a);
    gm_h_end_temporaries(in, temporaries);
    if (!test.doubt) {
        in->mattered |= in->counter_count ? 0 : test.settings;
        arm(in, test.bits ? node->b : node->c);
        return;
    }
    gm_h_visit(in, node->span.first);
    h_fork fork = gm_h_fork(in, test.doubt);
    arm(in, node->b);
    gm_h_other_arm(in, &fork);
    arm(in, node->c);
    gm_h_end_fork(in, &fork);
}

static void attempt(h_reader *in, const h_node *node) {
    h_state thrown = {0}, *outer = in->thrown;
    in->thrown = &thrown;
    gm_h_execute(in, node->a);
    in->thrown = outer;
    for (size_t i = 0; thrown.is_live && i < node->list.count; i++) {
        h_fork fork = gm_h_fork(in, gm_h_doubt(in, "whether an exception is thrown"));
        gm_h_other_arm(in, &fork);
        in->state = thrown;
        gm_h_execute(in, node->list.items[i]);
        gm_h_end_fork(in, &fork);
    }
}

static h_value returned_value(h_reader *in, const h_node *node) {
    const h_type *type = in->call->result_type;
    h_value value = gm_h_evaluate(in, node);
    if (type->kind == H_IS_REFERENCE && value.category == H_LOCATION)
        return value;
    /* A local variable is moved out, not copied. */
    value.is_temporary |=
        node->kind == H_NAME && value.object && value.object->call == in->call->id;
    const h_type *inner = type;
    while (inner->element)
        inner = inner->element;
    if (inner->kind == H_IS_AUTO || inner->kind == H_IS_LIST)
        type = value.type;
    return type->kind == H_IS_VOID ? gm_h_void() : gm_h_convert(in, value, gm_h_decayed(in, type));
}

/* A return from the entry ends the program, which is taken for an error's doing. But one with
 * success, in a loop, is how that loop may end. */
static void leave(h_reader *in, const h_node *node) {
    h_call *call = in->call;
    h_value value = node->a ? returned_value(in, node->a) : gm_h_void();
    gm_h_unwind(in, call->returned.scope,
                node->a && node->a->kind == H_NAME ? gm_h_peek(in, node->a).object : NULL);
    if (call->depth == 1 && !(in->loop_depth && (!node->a || gm_h_is_zero(&value))))
        in->state.is_live = false;
    if (!in->state.is_live)
        return;
    if (call->returned.count) {
        const h_doubt *why = gm_h_either(in, call->returned.guard, in->path.guard);
        value = gm_h_join_values(in, &call->result, &value, why);
    }
    call->result = value;
    gm_h_jump(in, &call->returned);
}

static void dispatch(h_reader *in, const h_node *node) {
    h_exit *target = node->kind == H_BREAK ? in->call->broken : in->call->continued;
    size_t temporaries = in->temporaries.count;
    switch (node->kind) {
    case H_BLOCK: block(in, node); break;
    case H_DECLARATIONS:
        GM_EACH (h_declaration *const, declared, node->declarations)
            gm_h_declare(in, *declared);
        gm_h_end_temporaries(in, temporaries);
        break;
    case H_IF: branch(in, node); break;
    case H_LOOP: gm_h_execute_loop(in, node); break;
    case H_SWITCH: gm_h_execute_switch(in, node); break;
    case H_TRY: attempt(in, node); break;
    case H_GOTO: go_to(in, node); break;
    case H_RETURN: leave(in, node); break;
    case H_BREAK:
    case H_CONTINUE:
        if (target) {
            gm_h_unwind(in, target->scope, NULL);
            gm_h_jump(in, target);
        }
        break;
    case H_UNREAD: gm_h_skip_statement(in, node); break;
    case H_CASE:
    case H_LABEL: break;
    default: gm_h_evaluate(in, node); gm_h_end_temporaries(in, temporaries);
    }
}

void gm_h_execute(h_reader *in, const h_node *node) {
    if (!in->state.is_live)
        return;
    gm_h_spend(in, 1);
    gm_h_visit(in, node->span.first);
    if (in->depth >= H_MAX_DEPTH) {
        gm_h_skip(in, node);
        return;
    }
    in->depth++;
    dispatch(in, node);
    in->depth--;
}
