/* Lambdas. A closure is the scope as it is, with copies of what is captured by value. */
#include "src/front/launches/reader.h"

static bool is_copied(const h_node *lambda, const char *name) {
    const h_token *open = lambda->span.first;
    for (const h_token *at = open + 1; at < open->after; at++)
        if (gm_h_is(at, name))
            return !gm_h_is(at - 1, "&");
    return gm_h_is(open + 1, "=");
}

/* A static variable is never captured. */
static bool is_automatic(const h_value *value) {
    return value->category == H_LOCATION && !(value->object && value->object->is_static);
}

/* Whether a mutable lambda may change its copy of the variable. */
static bool may_change(h_reader *in, const h_node *lambda, const char *name, const h_type *type) {
    bool is_mutable = false;
    h_span body = lambda->declaration->text;
    for (const h_token *at = lambda->span.first; at < body.first; at = at->after)
        is_mutable |= gm_h_is(at, "mutable");
    for (const h_token *at = body.first; is_mutable && !type->is_const && at < body.end; at++) {
        gm_h_spend(in, 1);
        if (gm_h_is(at, name) && !gm_h_is_only_read(at))
            return true;
    }
    return false;
}

/* Copies of a closure share its captures here, so one that may change is never known. */
static h_value captured(h_reader *in, const h_node *lambda, const h_scope *local) {
    const h_type *type = local->value.type;
    if (may_change(in, lambda, local->name, type)) {
        const h_doubt *doubt = gm_h_doubt(in, "what a mutable lambda holds");
        gm_h_hand_over(in, local->value, doubt);
        return gm_h_unknown(type, doubt);
    }
    h_value copy = gm_h_temporary(in, type);
    gm_h_initialise(in, copy, local->value);
    copy.is_temporary = false;
    return copy;
}

h_value gm_h_make_lambda(h_reader *in, const h_node *lambda) {
    const h_scope *scope = in->scope;
    for (const h_token *at = lambda->span.first; at < lambda->span.end; at++) {
        const h_scope *local =
            at->kind == GM_C_WORD ? gm_h_find_local(in, in->scope, at->text) : NULL;
        gm_h_spend(in, 1);
        if (at < lambda->span.first->after && at->kind == GM_C_WORD && gm_h_is(at + 1, "=")) {
            gm_h_skip(in, &(h_node){.span = {at + 2, lambda->span.first->after}});
            gm_h_bind(in, at->text, gm_h_unknown(&gm_h_opaque_type, gm_h_doubt(in, "a capture")));
        } else if (local && is_automatic(&local->value) && is_copied(lambda, at->text) &&
                   local == gm_h_find_local(in, scope, at->text)) {
            gm_h_bind(in, at->text, captured(in, lambda, local));
        }
    }
    h_callable *callable = GM_NEW(in->task, h_callable, 1);
    GM_PUSH(in->task, callable->candidates, lambda->declaration);
    callable->closure = in->scope;
    in->scope = scope;
    return (h_value){.type = &gm_h_function_type, .callable = callable};
}
