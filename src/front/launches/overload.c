/* Choosing among functions of one name. Each argument costs more the less its type is the
 * parameter's, and the cheapest function wins. A type that is not known may fit exactly or
 * barely, so the choice is made both ways. Where those differ, or there is a tie, none wins. */
#include "src/front/launches/reader.h"

enum {
    FOR_TEMPLATE = 1,
    FOR_LIBRARY = 2,
    FOR_CONST = 4,
    FOR_PROMOTION = 16,
    FOR_CONVERSION = 32,
    FOR_CONSTRUCTOR = 256,
    NEVER = 1 << 20
};

static bool is_vague(const h_type *type) {
    return type->kind == H_IS_OPAQUE || type->kind == H_IS_AUTO;
}

/* `vague` is what a type that is not known costs. */
static int pointer_cost(const h_type *to, const h_type *from, int vague) {
    if (from->is_const && !to->is_const && !is_vague(to))
        return FOR_CONSTRUCTOR;
    if (gm_h_same_type(to, from))
        return to->is_const != from->is_const ? FOR_CONST : 0;
    if (is_vague(to) || is_vague(from))
        return to->kind == H_IS_AUTO ? 0 : vague;
    bool may_convert = to->kind == H_IS_VOID || from->kind == H_IS_VOID ||
                       (to->record && from->record) || (to->element && from->element);
    return may_convert ? FOR_CONVERSION : NEVER;
}

static int cost_of(h_reader *in, const h_type *to, const h_value *argument, int vague) {
    const h_type *from = gm_h_decayed(in, argument->type);
    to = gm_h_decayed(in, to);
    if (to->kind == H_IS_AUTO || gm_h_same_type(to, from))
        return to->kind == H_IS_AUTO ? FOR_CONST : 0;
    if (is_vague(to) || is_vague(from))
        return vague;
    if (to->kind == H_IS_POINTER && from->kind == H_IS_POINTER)
        return pointer_cost(to->element, from->element, vague);
    if (to->kind == H_IS_NUMBER && from->kind == H_IS_NUMBER) {
        bool is_promotion = (to->scalar == GM_S32 && gm_h_is_integer(from) &&
                             gm_h_size(from) <= 4 && from->scalar != GM_U32) ||
                            (to->scalar == GM_F64 && from->scalar == GM_F32);
        return is_promotion ? FOR_PROMOTION : FOR_CONVERSION;
    }
    if (to->record || from->record || from->kind == H_IS_LIST || to->kind == H_IS_TENSOR)
        return FOR_CONSTRUCTOR;
    bool may_convert = to->kind == H_IS_NUMBER
                           ? to->scalar == GM_PRED
                           : from->kind == H_IS_FUNCTION ||
                                 (argument->category == H_VALUE && gm_h_is_zero(argument));
    return may_convert ? FOR_CONVERSION : NEVER;
}

static bool takes(const h_declaration *function, size_t count) {
    const h_declarations *parameters = &function->parameters;
    for (size_t i = count; i < parameters->count; i++)
        if (!parameters->items[i]->value && !(parameters->items[i]->flags & H_PACK))
            return false;
    return count <= parameters->count || function->flags & H_VARIADIC ||
           (parameters->count && parameters->items[parameters->count - 1]->flags & H_PACK);
}

static const h_scope *home_of(h_reader *in, const h_callable *callable,
                              const h_declaration *function) {
    if (callable->closure)
        return callable->closure;
    if (!callable->record)
        return gm_h_start_scope(in, NULL, (h_context){function->space});
    const h_scope *scope = callable->record->record->scope;
    h_context context = *scope->context;
    if (!(function->flags & H_STATIC))
        context.self = callable->self;
    return gm_h_start_scope(in, scope, context);
}

static bool bind_arguments(h_reader *in, const h_callable *callable, h_choice *choice,
                           h_values arguments) {
    const h_declaration *function = choice->function;
    const h_declarations *parameters = &function->template_parameters;
    h_value *deduced = GM_NEW(in->task, h_value, parameters->count);
    for (size_t i = 0; parameters->count && i < arguments.count && i < function->parameters.count;
         i++) {
        const h_node *pattern = function->parameters.items[i]->type;
        const h_type *type = arguments.items[i].type;
        if (pattern && pattern->kind != H_REFERENCE)
            type = gm_h_decayed(in, type);
        gm_h_deduce(in, parameters, pattern, gm_h_type_value(type), deduced);
    }
    return gm_h_bind_template(in, parameters, callable->template_arguments, deduced,
                              &choice->template_arguments);
}

static int try_candidate(h_reader *in, const h_callable *callable, h_choice *choice,
                         h_values arguments, int vague) {
    const h_declaration *function = choice->function;
    if (function->specialised || !takes(function, arguments.count))
        return NEVER;
    in->scope = home_of(in, callable, function);
    if (!bind_arguments(in, callable, choice, arguments))
        return NEVER;
    choice->scope = in->scope;
    int cost = (function->template_parameters.count ? FOR_TEMPLATE : 0) +
               (function->token->is_library ? FOR_LIBRARY : 0);
    if (callable->self.type && callable->self.type->is_const == !(function->flags & H_KEEPS_OBJECT))
        cost += FOR_CONST;
    for (size_t i = 0; callable->candidates.count > 1 && cost < NEVER && i < arguments.count &&
                       i < function->parameters.count;
         i++)
        cost += cost_of(in, gm_h_resolve(in, function->parameters.items[i]->type),
                        &arguments.items[i], vague);
    return GM_MIN(cost, NEVER);
}

static void take_specialisation(h_reader *in, const h_callable *callable, h_choice *choice) {
    bool is_undecided = false;
    GM_EACH (h_declaration *const, special, callable->candidates) {
        if (!(*special)->specialised ||
            (*special)->parameters.count != choice->function->parameters.count)
            continue;
        const h_doubt *doubt = NULL;
        gm_h_spell_arguments(in, choice->template_arguments, &doubt);
        in->scope = home_of(in, callable, *special);
        h_truth fits =
            doubt ? H_UNDECIDED : gm_h_specialises(in, *special, choice->template_arguments);
        is_undecided |= fits == H_UNDECIDED && !((*special)->flags & H_KERNEL);
        if (fits == H_TRUE) {
            choice->function = *special;
            choice->scope = in->scope;
            return;
        }
    }
    choice->is_ambiguous |= is_undecided;
}

static h_choice cheapest(h_reader *in, const h_callable *callable, h_values arguments, int vague) {
    h_choice best = {0};
    int least = NEVER;
    GM_EACH (h_declaration *const, candidate, callable->candidates) {
        h_choice choice = {*candidate};
        gm_h_spend(in, 1);
        int cost = try_candidate(in, callable, &choice, arguments, vague);
        if (cost < least) {
            best = choice;
            least = cost;
        } else if (cost == least && best.function) {
            /* A prototype that is spelt otherwise than its definition is no rival. */
            best.is_ambiguous |= !best.function->text.first == !(*candidate)->text.first;
            if (!best.is_ambiguous && (*candidate)->text.first)
                best = choice;
        }
    }
    return best;
}

h_choice gm_h_choose(h_reader *in, const h_callable *callable, h_values arguments) {
    const h_scope *scope = in->scope;
    h_choice best = cheapest(in, callable, arguments, 0);
    if (best.function && !best.function->token->is_library && callable->candidates.count > 1)
        best.is_ambiguous |=
            cheapest(in, callable, arguments, FOR_CONSTRUCTOR).function != best.function;
    if (best.function && best.function->template_parameters.count)
        take_specialisation(in, callable, &best);
    in->scope = scope;
    return best;
}
