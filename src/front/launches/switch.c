/* A switch. Its statements are read once, in order, on a path that starts dead. The state at the
 * head joins that path at each label that may be the one. */
#include "src/front/launches/reader.h"

/* Whether every label is one of the block's own statements, or is in a switch of its own. */
static bool has_plain_cases(h_reader *in, const h_node *body) {
    if (body->kind != H_BLOCK)
        return false;
    gm_h_spend(in, (size_t)(body->span.end - body->span.first) / 16);
    GM_EACH (const h_node *const, item, body->list) {
        for (const h_token *at = (*item)->span.first;
             (*item)->kind != H_CASE && at < (*item)->span.end && !gm_h_is(at, "switch"); at++)
            if (gm_h_is(at, "case") || gm_h_is(at, "default"))
                return false;
    }
    return true;
}

/* Sets `may_enter` for each label that may be the one. Returns why that is not sure, or NULL. */
static const h_doubt *find_cases(h_reader *in, h_value value, h_nodes items, bool *may_enter,
                                 bool *may_miss) {
    const h_doubt *doubt = NULL;
    *may_miss = true;
    for (size_t i = 0; i < items.count && *may_miss; i++) {
        if (items.items[i]->kind != H_CASE || !items.items[i]->a)
            continue;
        h_value same = gm_h_binary(in, "==", value, gm_h_value_of(in, items.items[i]->a));
        may_enter[i] = same.doubt || same.bits;
        *may_miss = same.doubt || !same.bits;
        doubt = gm_h_either(in, doubt, same.doubt);
    }
    for (size_t i = 0; i < items.count && *may_miss; i++) {
        may_enter[i] |= items.items[i]->kind == H_CASE && !items.items[i]->a;
        *may_miss = items.items[i]->kind != H_CASE || items.items[i]->a;
    }
    return doubt;
}

void gm_h_execute_switch(h_reader *in, const h_node *node) {
    if (!has_plain_cases(in, node->b)) {
        gm_h_skip(in, node);
        return;
    }
    h_value value = gm_h_value_of(in, node->a);
    h_nodes items = node->b->list;
    bool *may_enter = GM_NEW(in->task, bool, items.count), may_miss;
    const h_doubt *doubt = find_cases(in, value, items, may_enter, &may_miss);
    in->mattered |= value.settings;
    gm_h_visit(in, node->span.first);

    const h_scope *scope = in->scope;
    h_exit broken = {.scope = scope}, *outer = in->call->broken;
    h_fork fork = gm_h_fork(in, doubt);
    in->call->broken = &broken;
    in->state.is_live = false;
    for (size_t i = 0; i < items.count; i++) {
        if (may_enter[i])
            in->state = gm_h_join(in, gm_h_snapshot(in), fork.start, doubt, NULL);
        gm_h_execute_item(in, items.items[i]);
    }
    in->call->broken = outer;
    in->scope = scope;
    gm_h_arrive(in, &broken);
    gm_h_other_arm(in, &fork);
    in->state.is_live &= may_miss;
    gm_h_end_fork(in, &fork);
}
