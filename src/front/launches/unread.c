/* Code that is not read: a function without a body, or a statement that the parser could not take.
 * All that it may write is forgotten: what its arguments reach, the variables that its tokens name,
 * and, as far as its manners allow, what has escaped and the globals that other files can name. */
#include "src/front/launches/reader.h"

typedef struct forgetting {
    const h_doubt *why;
    const h_scope *scope;          /* for local names, or NULL */
    const h_declaration *function; /* or NULL */
} forgetting;

static void forget_named(h_reader *in, h_value named, const h_token *token, const h_doubt *why) {
    if (named.category == H_TYPE || (named.type->kind == H_IS_NUMBER && gm_h_is_only_read(token)))
        return;
    if (named.type->kind == H_IS_FUNCTION || named.type->kind == H_IS_LIST) {
        h_value value = gm_h_load(in, named);
        gm_h_escape(in, &value);
    }
    gm_h_forget(in, named, true, why);
}

static void forget_global(h_reader *in, const h_token *token, const h_declaration *named,
                          void *data) {
    const forgetting *it = data;
    if (named->kind != H_VARIABLE || named->flags & H_CONSTEXPR)
        return;
    if (!named->owner) {
        forget_named(in, gm_h_meaning(in, named, NULL, NULL), token, it->why);
    } else if (named->flags & H_STATIC && !(named->owner->flags & H_TEMPLATE) &&
               !named->owner->owner) {
        const h_type *owner = gm_h_meaning(in, named->owner, NULL, NULL).type;
        if (owner->record)
            forget_named(in, gm_h_meaning(in, named, owner, NULL), token, it->why);
    }
}

/* Returns whether the text may launch a kernel. */
static bool forget_mentioned(h_reader *in, h_span text, forgetting it) {
    for (const h_token *at = text.first; it.scope && at < text.end; at++) {
        gm_h_spend(in, 1);
        const h_scope *local =
            at->kind == GM_C_WORD ? gm_h_find_local(in, it.scope, at->text) : NULL;
        if (local)
            forget_named(in, local->value, at, it.why);
    }
    if (it.scope && it.scope->context->self.type)
        gm_h_forget(in, it.scope->context->self, true, it.why);
    return gm_h_each_mention(in, it.function, text, forget_global, &it);
}

bool gm_h_forget_variables(h_reader *in, const h_callable *callable, const h_doubt *why) {
    bool may_launch = false;
    GM_EACH (h_declaration *const, function, callable->candidates)
        if ((*function)->text.first && !(*function)->token->is_library &&
            !gm_h_is_device_code(*function))
            may_launch |= forget_mentioned(in, (*function)->text,
                                           (forgetting){why, callable->closure, *function});
    return may_launch;
}

void gm_h_forget_callees(h_reader *in, h_span text, const h_doubt *why) {
    forget_mentioned(in, text, (forgetting){why});
}

/* What code in other files may write: all that has escaped, and the globals that it can name. */
static void forget_linked(h_reader *in, const h_doubt *why) {
    gm_h_forget_escaped(in, false, why);
    GM_EACH (h_declaration *const, global, in->file->globals) {
        gm_h_spend(in, 1);
        if (!((*global)->flags & (H_STATIC | H_CONSTEXPR | H_ON_DEVICE | H_CONSTANT)) &&
            (*global)->type->kind != H_CONST)
            gm_h_forget(in, gm_h_meaning(in, *global, NULL, NULL), false, why);
    }
}

/* What even a library may write: the variables that have escaped, and those declared extern. */
static void forget_shared(h_reader *in, const h_doubt *why) {
    for (size_t i = 0; i < in->escaped_functions.count; i++)
        gm_h_forget_variables(in, in->escaped_functions.items[i], why);
    gm_h_forget_escaped(in, true, why);
    GM_EACH (h_declaration *const, declared, in->file->externs)
        if (!((*declared)->flags & H_EXTERN) && !(*declared)->owner)
            gm_h_forget(in, gm_h_meaning(in, *declared, NULL, NULL), false, why);
}

static void run_callback(h_reader *in, h_value function, const h_doubt *why) {
    const h_declaration *first = function.callable->candidates.items[0];
    if (function.callable->closure && first->body && in->depth < H_MAX_DEPTH / 2)
        gm_h_call_repeatedly(in, function, why);
    else if (gm_h_forget_variables(in, function.callable, why))
        gm_h_note_unread(in, first->name);
}

static void pass_by_value(h_reader *in, h_value value, bool is_kept, const h_doubt *why) {
    value = gm_h_load(in, value);
    if (value.type->kind == H_IS_LIST && value.list) {
        GM_EACH (const h_value, item, value.list->values)
            pass_by_value(in, *item, is_kept, why);
    } else if (value.type->kind == H_IS_FUNCTION && value.callable) {
        run_callback(in, value, why);
        if (is_kept)
            gm_h_escape(in, &value);
    } else if (value.type->kind != H_IS_NUMBER) {
        if (value.type->record)
            value.type = gm_h_with_const(in, value.type, true);
        gm_h_forget(in, value, is_kept, why);
    }
}

void gm_h_hand_over(h_reader *in, h_value value, const h_doubt *why) {
    if (value.category != H_TYPE)
        pass_by_value(in, value, true, why);
}

/* A pointer that has no buffer, and whose address is handed out, is there to be given one. */
static h_value awaited_pointer(h_reader *in, h_value location) {
    if (location.category != H_LOCATION || location.type->kind != H_IS_POINTER ||
        location.type->is_const || !location.object || location.doubt)
        return (h_value){0};
    const h_contents *contents = gm_h_contents(in, location.object);
    h_value old = gm_h_load(in, location);
    return gm_h_is_zero(&old) || (old.doubt && !contents->runs.count && !contents->rest)
               ? location
               : (h_value){0};
}

static bool is_buffer(h_reader *in, h_value argument) {
    h_value value = argument.type->kind == H_IS_POINTER || gm_h_is_aggregate(argument.type)
                        ? gm_h_load(in, argument)
                        : (h_value){0};
    if (!value.type || !value.object)
        return value.type && value.doubt && value.type->kind == H_IS_POINTER &&
               value.type->element->kind != H_IS_OPAQUE && !value.type->element->record;
    return !value.object->is_const &&
           !(value.object->type && value.object->type->kind == H_IS_NUMBER);
}

/* `types` are the parameters', where those are known. Returns whether a pointer that the call
 * gives may point into one of the arguments. */
static bool pass(h_reader *in, h_values arguments, const h_type **types, h_manners manners,
                 const h_doubt *why) {
    h_values awaited = {0};
    size_t buffers = 0;
    for (size_t i = 0; i < arguments.count; i++) {
        h_value argument = arguments.items[i];
        const h_type *type = types ? types[i] : NULL;
        bool is_by_reference = argument.category == H_LOCATION &&
                               (type ? type->kind == H_IS_REFERENCE && !type->element->is_const
                                     : manners <= H_MAY_BIND);
        h_value out = argument.category == H_VALUE && argument.type->kind == H_IS_POINTER
                          ? awaited_pointer(in, gm_h_target(in, argument))
                      : is_by_reference && type ? awaited_pointer(in, argument)
                                                : (h_value){0};
        if (out.type)
            GM_PUSH(in->task, awaited, out);
        buffers += !out.type && argument.category != H_TYPE && is_buffer(in, argument);
        if (type && type->kind == H_IS_POINTER && argument.type->element)
            argument = gm_h_convert(in, argument, type);
        if (argument.category != H_TYPE &&
            (!is_by_reference || argument.type->kind == H_IS_FUNCTION))
            pass_by_value(in, argument, manners != H_MAY_WRITE && !out.type, why);
        if (is_by_reference)
            gm_h_forget(in, argument, argument.type->kind != H_IS_NUMBER && !out.type, why);
    }
    if (manners != H_MAY_WRITE)
        forget_shared(in, why);
    if (manners == H_MAY_DO_ANYTHING)
        forget_linked(in, why);
    GM_EACH (const h_value, out, awaited)
        if (!buffers)
            gm_h_store(in, *out, gm_h_foreign_buffer(in, out->type, why));
    return buffers;
}

h_value gm_h_call_unread(h_reader *in, const char *what, h_values arguments, h_manners manners) {
    h_value result = gm_h_unknown(&gm_h_opaque_type, gm_h_doubt(in, "the result of %s", what));
    if (!in->is_peeking)
        result.is_temporary =
            !pass(in, arguments, NULL, manners, gm_h_doubt(in, "what %s may write", what));
    return result;
}

h_value gm_h_skip_call(h_reader *in, const h_choice *choice, h_values arguments) {
    const h_declaration *function = choice->function;
    const h_doubt *why = gm_h_doubt(in, "what %.80s() may write", function->name);
    const h_scope *scope = in->scope;
    const h_type **types = GM_NEW(in->task, const h_type *, arguments.count);
    in->scope = choice->scope;
    for (size_t i = 0;
         !choice->is_ambiguous && i < GM_MIN(arguments.count, function->parameters.count); i++)
        types[i] = gm_h_resolve(in, function->parameters.items[i]->type);
    const h_type *type = gm_h_resolve(in, function->type);
    in->scope = scope;

    h_manners manners = function->text.first ? H_MAY_BIND : H_MAY_DO_ANYTHING;
    bool may_alias = pass(in, arguments, types, manners, why) || function->text.first;
    bool may_launch =
        function->text.first
            ? forget_mentioned(in, function->text, (forgetting){why, choice->scope, function})
            : gm_h_has_device_memory(in, arguments);
    if (choice->scope->context->self.type)
        gm_h_forget(in, choice->scope->context->self, true, why);
    if (may_launch)
        gm_h_note_unread(in, function->name);
    h_value result =
        gm_h_unknown(&gm_h_opaque_type, gm_h_doubt(in, "the result of %.80s()", function->name));
    result.is_temporary = !may_alias;
    if (type->kind == H_IS_REFERENCE)
        return gm_h_target(in, gm_h_unknown(gm_h_derived(in, H_IS_POINTER, type), result.doubt));
    return type->kind == H_IS_AUTO || type->kind == H_IS_VOID ? result
                                                              : gm_h_convert(in, result, type);
}

bool gm_h_has_device_memory(h_reader *in, h_values arguments) {
    GM_EACH (const h_value, argument, arguments) {
        const h_object *object =
            argument->type->kind == H_IS_POINTER ? gm_h_load(in, *argument).object : NULL;
        if (object && (object->memory == GM_HOST_DEVICE || object->memory == GM_HOST_MANAGED))
            return true;
    }
    return false;
}

/* The statement may declare this name anew. */
static bool may_declare(const h_token *at) {
    return at->kind == GM_C_WORD && gm_h_among(at[1].text, "= ; , ( { [ ]") &&
           (at[-1].kind == GM_C_WORD || gm_h_among(at[-1].text, "* & > , ["));
}

static void may_jump(h_reader *in, const char *word, const h_doubt *why) {
    h_call *call = in->call;
    h_exit *target = gm_h_same(word, "break")      ? call->broken
                     : gm_h_same(word, "continue") ? call->continued
                                                   : &call->returned;
    if (!target || !call->function || (target == &call->returned && call->depth == 1))
        return;
    h_fork fork = gm_h_fork(in, why);
    if (target == &call->returned) {
        h_value result = gm_h_unknown(&gm_h_opaque_type, why);
        call->result = target->count ? gm_h_join_values(in, &call->result, &result, why) : result;
    }
    gm_h_jump(in, target);
    gm_h_other_arm(in, &fork);
    gm_h_end_fork(in, &fork);
}

h_value gm_h_skip(h_reader *in, const h_node *node) {
    gm_h_visit(in, node->span.first);
    h_value result = gm_h_unknown(&gm_h_opaque_type, gm_h_doubt(in, "code that was not read"));
    if (in->is_peeking || !in->state.is_live)
        return result;
    gm_h_spend(in, in->depth < H_MAX_DEPTH + 10 ? 1 : SIZE_MAX);
    in->depth++;
    if (forget_mentioned(in, node->span, (forgetting){result.doubt, in->scope}))
        gm_h_note_unread(in, "code that was not read");
    bool has_call = false;
    for (const h_token *at = node->span.first; at < node->span.end; at++) {
        has_call |= gm_h_is(at, "(");
        if (gm_h_among(at->text, "return break continue goto"))
            may_jump(in, at->text, result.doubt);
        if (gm_h_is(at, "goto"))
            in->cut_short = result.doubt;
    }
    if (has_call) {
        forget_shared(in, result.doubt);
        forget_linked(in, result.doubt);
    }
    in->depth--;
    return result;
}

void gm_h_skip_statement(h_reader *in, const h_node *node) {
    h_value result = gm_h_skip(in, node);
    for (const h_token *at = node->span.first + 1; at < node->span.end;
         at = gm_h_is(at, "[") ? at + 1 : at->after) {
        if (!may_declare(at))
            continue;
        /* A variable that has been forgotten can stand for either. */
        const h_scope *local = gm_h_find_local(in, in->scope, at->text);
        const h_object *object = local ? local->value.object : NULL;
        const h_declaration *global = gm_h_named(in->file, at->text);
        if (local || (global && global->kind != H_FUNCTION)) {
            if (object)
                gm_h_forget(in, local->value, true, result.doubt);
            h_value unknown = gm_h_target(in, result);
            gm_h_bind(in, at->text, unknown);
        }
    }
}
