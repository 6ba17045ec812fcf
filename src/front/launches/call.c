/* Calls of functions, member functions and lambdas whose bodies can be read. */
#include "src/front/launches/reader.h"

enum { MAX_RECURSION = 14, MAX_RECURSIVE_CALLS = 300, CALL_DEPTH = H_MAX_DEPTH - 60 };

static void bind_parameters(h_reader *in, const h_declaration *function, h_values arguments) {
    for (size_t i = 0; i < function->parameters.count; i++) {
        const h_declaration *parameter = function->parameters.items[i];
        if (parameter->flags & H_PACK) {
            h_list *pack = GM_NEW(in->task, h_list, 1);
            for (size_t rest = i; rest < arguments.count; rest++) {
                h_value item = gm_h_make_variable(in, parameter, gm_h_resolve(in, parameter->type),
                                                  arguments.items[rest], true);
                GM_PUSH(in->task, pack->values, item);
            }
            gm_h_bind(in, parameter->name, (h_value){.type = &gm_h_list_type, .list = pack});
            return;
        }
        const h_type *type = gm_h_resolve(in, parameter->type);
        h_value value = i < arguments.count ? arguments.items[i]
                        : parameter->value  ? gm_h_evaluate(in, parameter->value)
                                            : (h_value){0};
        h_value variable = gm_h_make_variable(in, parameter, type, value, true);
        gm_h_bind_object(in, parameter->name, variable, variable.object != value.object);
    }
}

/* Recursion is followed only while it surely happens, and not far. */
static bool may_enter(h_reader *in, const h_declaration *function) {
    size_t active = 0;
    for (const h_call *call = in->call; call; call = call->caller) {
        if (call->function != function)
            continue;
        if (!active++ && (in->path.guard || in->path.outer != call->outer))
            return false;
    }
    in->recursions += active > 0;
    return in->depth < CALL_DEPTH && active < MAX_RECURSION &&
           (!active || in->recursions < MAX_RECURSIVE_CALLS);
}

static h_value unknown_result(h_reader *in, const h_type *type, const h_doubt *doubt) {
    if (type->kind == H_IS_REFERENCE)
        return gm_h_target(in, gm_h_unknown(gm_h_derived(in, H_IS_POINTER, type), doubt));
    return gm_h_unknown(type->kind == H_IS_AUTO ? &gm_h_opaque_type : type, doubt);
}

/* A goto whose label was never reached, as one inside a nested block is not. */
static void settle_gotos(h_reader *in, h_call *call) {
    GM_EACH (h_goto, pending, call->gotos) {
        if (!pending->exit.count)
            continue;
        in->cut_short = gm_h_doubt(in, "a goto that was not followed");
        gm_h_arrive(in, &pending->exit);
        gm_h_skip(in, call->function->body);
    }
}

static void run_body(h_reader *in, h_call *call, h_values arguments) {
    const h_declaration *function = call->function;
    h_value self = in->scope->context->self;
    call->returned.scope = in->scope;
    bind_parameters(in, function, arguments);
    call->result_type = gm_h_resolve(in, function->type);
    if (self.type && gm_h_same(function->name, "()"))
        gm_h_initialise_members(in, self, function);
    const h_scope *scope = in->scope;
    gm_h_execute(in, function->body);
    in->scope = scope;
    gm_h_unwind(in, call->returned.scope, NULL);
    settle_gotos(in, call);
    if (!call->returned.count || (in->state.is_live && call->result.type->kind != H_IS_VOID))
        call->result = call->result_type->kind == H_IS_VOID || !function->type
                           ? gm_h_void()
                           : unknown_result(in, call->result_type, gm_h_void().doubt);
    gm_h_arrive(in, &call->returned);
}

h_value gm_h_invoke(h_reader *in, const h_choice *choice, h_values arguments) {
    const h_declaration *function = choice->function;
    const h_scope *scope = in->scope;
    if ((in->is_peeking && !function->token->is_library) || !in->state.is_live) {
        in->scope = choice->scope;
        const h_type *type = gm_h_resolve(in, function->type);
        in->scope = scope;
        return unknown_result(in, type, gm_h_void().doubt);
    }
    if (!function->body || choice->is_ambiguous || !may_enter(in, function))
        return gm_h_skip_call(in, choice, arguments);

    h_path path = in->path;
    const h_token *site = in->site;
    size_t jumps = in->jumps, pack_index = in->pack_index;
    h_call call = {function,
                   in->call,
                   ++in->call_count,
                   in->call->depth + 1,
                   .outer = gm_h_either(in, path.guard, path.outer),
                   .template_arguments = choice->template_arguments};
    in->is_called[function->index] = true;
    in->path = (h_path){NULL, call.outer, path.test, path.is_unsure || path.guard};
    in->scope = choice->scope;
    in->call = &call;
    in->pack_index = 0;
    in->depth++;
    run_body(in, &call, arguments);
    in->depth--;
    in->pack_index = pack_index;
    in->call = call.caller;
    in->scope = scope;
    in->site = site;
    gm_h_rejoin(in, path, jumps);
    return gm_h_without_local_names(in, call.result, call.id);
}

static bool is_virtual(h_reader *in, const h_record *record, const char *name) {
    gm_h_spend(in, 1 + record->declaration->members.count / 16);
    GM_EACH (h_declaration *const, member, record->declaration->members)
        if ((*member)->flags & H_VIRTUAL && gm_h_same((*member)->name, name))
            return true;
    GM_EACH (const h_field, base, record->fields)
        if (!base->declaration && base->type->record && is_virtual(in, base->type->record, name))
            return true;
    return false;
}

/* A virtual function is that of the object's own type. It is NULL where that is not known. */
static const h_callable *overrider(h_reader *in, const h_callable *callable) {
    const h_declaration *function = callable->candidates.items[0];
    const h_object *object = callable->self.object;
    h_value found;
    if (!callable->self.type || callable->is_qualified ||
        !is_virtual(in, callable->record->record, function->name))
        return callable;
    /* In its constructor an object has the constructor's type. */
    if (in->call->function && gm_h_same(in->call->function->name, "()") &&
        in->scope->context->self.object == object)
        return callable;
    if (!object || !object->type || !object->type->record || object->is_foreign ||
        callable->self.doubt || callable->self.bits ||
        !gm_h_find_member(in, gm_h_location(callable->self.object, object->type), function->name,
                          NULL, &found) ||
        found.type->kind != H_IS_FUNCTION || found.category != H_VALUE)
        return NULL;
    return found.callable;
}

static h_values with_first(h_reader *in, h_value first, h_values rest) {
    h_values all = {0};
    GM_PUSH(in->task, all, first);
    GM_EACH (const h_value, value, rest)
        GM_PUSH(in->task, all, *value);
    return all;
}

static h_value construct(h_reader *in, const h_type *type, h_values arguments) {
    h_list list = {arguments};
    if (arguments.count == 1 && !type->record)
        return gm_h_convert(in, arguments.items[0], type);
    return gm_h_convert(
        in, (h_value){.type = &gm_h_list_type, .list = gm_copy(in->task, &list, 1, sizeof list)},
        type);
}

h_value gm_h_call(h_reader *in, h_value callee, h_values arguments) {
    h_value result;
    if (callee.category == H_TYPE)
        return construct(in, callee.type, arguments);
    if (callee.type->record && gm_h_call_member(in, callee, "operator()", arguments, &result))
        return result;
    bool is_object = callee.type->kind == H_IS_OPAQUE || callee.type->record;
    h_value function = gm_h_load(in, callee);
    if (function.type->kind != H_IS_FUNCTION || !function.callable) {
        if (!is_object)
            gm_h_note_unread(in, "a function that is called through a pointer");
        /* A distribution writes only itself and its engine. */
        bool is_random =
            gm_h_is_standard(callee.type) && strstr(callee.type->name, "_distribution");
        return gm_h_call_unread(in, "a call through a pointer or an object",
                                is_object ? with_first(in, callee, arguments) : arguments,
                                is_random ? H_MAY_BIND : H_MAY_DO_ANYTHING);
    }
    const h_callable *callable = overrider(in, function.callable);
    h_choice choice = gm_h_choose(in, callable ? callable : function.callable, arguments);
    choice.is_ambiguous |= !callable;
    if (choice.function && !choice.is_ambiguous)
        return gm_h_invoke(in, &choice, arguments);
    callable = function.callable;
    const char *name = gm_format(in->task, "%.80s()", callable->candidates.items[0]->name);
    bool is_library = callable->candidates.items[0]->token->is_library;
    if (gm_h_forget_variables(in, callable, gm_h_doubt(in, "what %s does", name)))
        gm_h_note_unread(in, name);
    return gm_h_call_unread(
        in, name, callable->self.type ? with_first(in, callable->self, arguments) : arguments,
        is_library && !callable->self.type ? H_MAY_WRITE : H_MAY_BIND);
}

bool gm_h_call_member(h_reader *in, h_value object, const char *name, h_values arguments,
                      h_value *result) {
    h_value found;
    if (object.category != H_LOCATION || !gm_h_find_member(in, object, name, NULL, &found) ||
        found.category != H_VALUE || found.type->kind != H_IS_FUNCTION || !found.callable)
        return false;
    h_choice choice = gm_h_choose(in, found.callable, arguments);
    if (choice.function)
        *result = gm_h_invoke(in, &choice, arguments);
    return choice.function;
}

static h_value member_call(h_reader *in, const h_node *call) {
    const h_node *name = call->a->b;
    h_value object = gm_h_evaluate(in, call->a->a), found;
    if (gm_h_same(call->a->text, "->") && object.type->kind != H_IS_TENSOR)
        object = gm_h_dereference(in, object, "operator->");
    h_values arguments = gm_h_evaluate_list(in, call->list);
    gm_h_visit(in, name->span.first);
    if (object.type->kind == H_IS_TENSOR)
        return gm_h_call_tensor(in, gm_h_convert(in, object, &gm_h_tensor_type), name, arguments);
    if (object.type->kind == H_IS_POINTER && gm_h_same(name->text, "get"))
        return gm_h_load(in, object); /* a thrust::device_ptr */
    if (object.category == H_LOCATION && gm_h_find_member(in, object, name->text, name, &found))
        return gm_h_call(in, found, arguments);
    if (object.type->kind == H_IS_OPAQUE && gm_h_same(name->text, "data_ptr"))
        return gm_h_call_tensor(in, gm_h_new_tensor(in), name, arguments);
    const char *what = gm_format(in->task, "%.80s()", name->text);
    bool is_standard = gm_h_is_standard(object.type) && !gm_h_same(name->text, "swap");
    const h_doubt *why = gm_h_doubt(in, "what %s does", what);
    if (object.category == H_LOCATION)
        gm_h_forget(in, object, false, why);
    if (!is_standard)
        gm_h_forget_callees(in, (h_span){name->span.first, name->span.first + 1}, why);
    h_value result =
        gm_h_call_unread(in, what, arguments, is_standard ? H_MAY_KEEP : H_MAY_DO_ANYTHING);
    result.is_temporary = false; /* it may point into the object */
    return result;
}

h_value gm_h_evaluate_call(h_reader *in, const h_node *call) {
    if (call->a->kind == H_MEMBER)
        return member_call(in, call);
    h_value callee;
    if (call->a->kind != H_NAME)
        callee = gm_h_evaluate(in, call->a);
    else if (!gm_h_find(in, call->a, &callee))
        callee = (h_value){0};
    h_values arguments = gm_h_evaluate_list(in, call->list);
    gm_h_visit(in, call->span.first);
    if (call->a->kind == H_NAME)
        gm_h_find_associated(in, call->a, arguments, &callee);
    return callee.type ? gm_h_call(in, callee, arguments)
                       : gm_h_call_library(in, call->a, arguments);
}
