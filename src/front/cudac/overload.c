/* Chooses among functions of one name. Each argument has a cost by C++'s ranks, and the least sum
 * wins; then a plain function, then the most specialised template. */
#include "src/front/cudac/reader.h"

enum {
    EXACT,
    ADDS_CONST,
    PROMOTED = 1 << 6,
    CONVERTED = 1 << 12,
    BY_A_CLASS = 1 << 18,
    IMPOSSIBLE = 1 << 24
};

static uint64_t cost_of_pointing(const gm_c_type *to, const gm_c_type *from) {
    if (!gm_c_same_type(to, from)) {
        int distance = gm_c_base_distance(from, to);
        if (distance > 0)
            return CONVERTED + (uint64_t)distance;
        return to->kind == GM_C_VOID || from->kind == GM_C_VOID ? CONVERTED + PROMOTED : IMPOSSIBLE;
    }
    unsigned wanted = gm_c_innermost(to)->qualifiers, given = gm_c_innermost(from)->qualifiers;
    if (given & ~wanted & (GM_C_CONST | GM_C_VOLATILE) || !gm_c_same_variety(to, from))
        return BY_A_CLASS; /* wrong, but a clearer error may follow */
    return wanted & ~given & (GM_C_CONST | GM_C_VOLATILE) ? ADDS_CONST : EXACT;
}

static bool is_half(const gm_c_type *type) {
    return type->scalar == GM_F16 || type->scalar == GM_BF16;
}

/* Between two arithmetic types that differ. A half is a class to a compiler. */
static uint64_t cost_of_arithmetic(const gm_c_type *to, const gm_c_type *from) {
    const gm_c_variety *enumeration = gm_c_is_enum(from) ? from->variety : NULL;
    if (gm_types[to->scalar].half || gm_types[from->scalar].half || gm_c_is_enum(to) ||
        (enumeration && enumeration->is_scoped))
        return IMPOSSIBLE;
    if (is_half(to) || is_half(from))
        return BY_A_CLASS;
    if (enumeration && enumeration->underlying && gm_c_identical_types(to, enumeration->underlying))
        return PROMOTED - 1;
    const gm_c_type *promoted =
        from->scalar == GM_F32 ? gm_c_scalar(GM_F64) : gm_c_arithmetic_type(from, from);
    return gm_c_identical_types(to, promoted) ? PROMOTED : CONVERTED;
}

static uint64_t cost_of_standard_conversion(const gm_c_type *to, const gm_c_type *from) {
    if (to->kind == GM_C_POINTER && from->target)
        return cost_of_pointing(to->target, from->target);
    if (to->kind == GM_C_ARITHMETIC && from->kind == GM_C_ARITHMETIC)
        return gm_c_identical_types(to, from) ? EXACT : cost_of_arithmetic(to, from);
    if (gm_c_same_type(to, from))
        return EXACT;
    if (gm_c_base_distance(from, to) > 0)
        return cost_of_pointing(to, from);
    if (to->scalar == GM_PRED && from->target)
        return CONVERTED + 2 * PROMOTED; /* worse than to any other pointer */
    bool converts = to->kind == GM_C_AUTO || gm_c_are_index_vectors(to, from);
    if (to->kind == GM_C_POINTER && gm_c_is_integer(from))
        return CONVERTED + PROMOTED;
    return converts ? CONVERTED : IMPOSSIBLE;
}

static bool a_class_converts(gm_c_reader *reader, const gm_c_type *to, gm_c_value value) {
    gm_c_call call = {.arguments = &value, .count = 1, .is_conversion = true};
    return gm_c_choose(reader, gm_c_member_functions(reader, to, GM_C_CONSTRUCTOR, false), call)
               .function ||
           gm_c_choose_conversion(reader, value, to, true).function;
}

static uint64_t cost_of_passing(gm_c_reader *reader, const gm_c_type *to, gm_c_value value,
                                bool is_conversion) {
    const gm_c_type *from = value.type;
    if (to->kind == GM_C_REFERENCE) {
        bool is_rvalue = to->is_rvalue;
        to = to->target;
        bool takes_temporaries = is_rvalue || gm_c_innermost(to)->qualifiers & GM_C_CONST;
        uint64_t cost = to->kind == GM_C_AUTO ? CONVERTED : cost_of_pointing(to, from);
        if (!takes_temporaries && !gm_c_is_lvalue(value))
            cost += BY_A_CLASS;
        if (is_rvalue && gm_c_is_lvalue(value))
            cost += ADDS_CONST + 1;
        if ((gm_c_base_distance(from, to) >= 0 && from->variety == to->variety) ||
            !takes_temporaries)
            return cost;
    }
    uint64_t cost = cost_of_standard_conversion(to, from);
    if (cost < IMPOSSIBLE || is_conversion)
        return cost;
    return a_class_converts(reader, to, value) ? BY_A_CLASS : IMPOSSIBLE;
}

/* An operator's first operand is the object of a member. */
static gm_c_call as_seen_by(gm_c_entity entity, gm_c_call call) {
    if (call.is_operator && entity.scope->type && !entity.item->is_friend) {
        call.object = *call.arguments++;
        call.count--;
    }
    call.is_operator = false;
    return call;
}

static uint64_t cost_of_calling(gm_c_reader *reader, const gm_c_function *function,
                                gm_c_call call) {
    if (call.count > function->parameters.count)
        return IMPOSSIBLE;
    uint64_t cost = EXACT;
    if (function->object && call.object.type) {
        unsigned wanted = function->object->qualifiers, given = call.object.type->qualifiers;
        cost = given & ~wanted & GM_C_CONST ? BY_A_CLASS : wanted & ~given ? ADDS_CONST : EXACT;
    }
    for (size_t i = 0; i < function->parameters.count && cost < IMPOSSIBLE; i++) {
        const gm_c_parameter *each = &function->parameters.items[i];
        if (i < call.count)
            cost +=
                cost_of_passing(reader, each->declared.type, call.arguments[i], call.is_conversion);
        else if (!each->fallback)
            cost += IMPOSSIBLE;
    }
    return cost;
}

/* A specialisation is no candidate: it takes the place of its template's instance. */
static bool is_candidate(gm_c_entity entity) {
    const gm_c_item *item = entity.item;
    return gm_c_runs_on_device(entity) && !(item->head && gm_c_is(item->head + 1, ">"));
}

static gm_c_choice candidate(gm_c_reader *reader, gm_c_entity entity, gm_c_call call) {
    const gm_c_item *item = entity.item;
    if (!is_candidate(entity) || (call.template_arguments && !item->head) ||
        (call.is_conversion && item->is_explicit))
        return (gm_c_choice){0};
    gm_c_deduced deduced = {0};
    if (item->head)
        deduced = gm_c_deduce_call(
            reader, item, call.template_arguments ? *call.template_arguments : (gm_c_arguments){0},
            call.arguments, call.count);
    if (deduced.has_conflict)
        return (gm_c_choice){0};
    gm_c_choice choice = {.function = gm_c_instance(reader, entity, deduced.arguments),
                          .generality = item->head ? 1 + deduced.generality : 0};
    if (choice.function)
        choice.cost = cost_of_calling(reader, choice.function, call);
    return choice;
}

/* Negative where `a` is the better. The user's function wins a tie with a builtin header's, since
 * those headers declare more than a file may have included. */
static int compare(gm_c_choice a, gm_c_choice b) {
    if (a.cost != b.cost)
        return a.cost < b.cost ? -1 : 1;
    if (a.generality != b.generality)
        return a.generality < b.generality ? -1 : 1;
    return a.function->is_library - b.function->is_library;
}

static void consider(gm_c_choice *best, gm_c_choice other) {
    if (!other.function || other.cost >= IMPOSSIBLE)
        return;
    int order = best->function ? compare(other, *best) : -1;
    if (order < 0) {
        *best = other;
    } else if (order == 0) {
        bool is_redeclared = !(other.function->body && best->function->body) &&
                             gm_c_same_parameters(other.function, best->function);
        best->is_tied |= !is_redeclared;
    }
}

/* Whether it is a cast to T &&, or a call of a function that returns one, as std::move does. */
static bool is_moved(const gm_c_node *node) {
    if (node->kind == GM_C_CAST)
        return node->type->is_rvalue;
    if (node->kind != GM_C_CALL || !node->symbol)
        return false;
    GM_EACH (const gm_c_entity, each, node->symbol->functions)
        if (each->item->id > each->item->first && gm_c_is(each->item->id - 1, "&&"))
            return true;
    return false;
}

gm_c_choice gm_c_choose(gm_c_reader *reader, gm_c_entities functions, gm_c_call call) {
    gm_c_choice best = {0};
    size_t viable = 0;
    gm_c_spend(&reader->parser, reader->builder.place, functions.count);
    GM_EACH (const gm_c_entity, each, functions) {
        gm_c_choice other = candidate(reader, *each, as_seen_by(*each, call));
        viable += other.function && other.cost < IMPOSSIBLE;
        consider(&best, other);
    }
    for (size_t i = 0; functions.count > 1 && viable != 1 && i < call.count; i++)
        if (call.arguments[i].node && is_moved(call.arguments[i].node))
            GM_C_REFUSE(reader, "a choice among overloads for a T &&, such as std::move gives,");
    return best;
}

bool gm_c_needs_class_conversion(gm_c_choice choice) {
    return choice.cost >= BY_A_CLASS;
}

gm_c_choice gm_c_choose_conversion(gm_c_reader *reader, gm_c_value object, const gm_c_type *type,
                                   bool is_implicit) {
    gm_c_choice best = {0};
    gm_c_entities functions = gm_c_member_functions(reader, object.type, GM_C_CONVERSION, true);
    GM_EACH (const gm_c_entity, each, functions) {
        if (each->item->head)
            GM_C_REFUSE(reader, "a template that converts %s", GM_C_TYPE_TEXT(reader, object));
        gm_c_choice choice =
            candidate(reader, *each, (gm_c_call){.object = object, .is_conversion = is_implicit});
        if (!choice.function)
            continue;
        const gm_c_type *result = choice.function->declared.type;
        if (result->kind == GM_C_REFERENCE)
            result = result->target;
        /* The object decides first, and then the result. */
        choice.generality = type ? cost_of_standard_conversion(type, result) : EXACT;
        if (choice.generality < IMPOSSIBLE)
            consider(&best, choice);
    }
    return best;
}

gm_c_value gm_c_call_chosen(gm_c_reader *reader, gm_c_choice choice, gm_c_call call) {
    if (choice.is_tied && choice.generality)
        GM_C_REFUSE(reader, "the choice between the functions named '%.80s'", call.name);
    if (choice.is_tied)
        GM_C_FAIL(reader, "cast the arguments to the types of one of them",
                  "several functions named '%.80s' fit these arguments equally", call.name);
    gm_c_function function = gm_c_definition(reader, choice.function);
    if (!function.body)
        GM_C_REFUSE(reader, "'%.80s', whose body is not in this file,", call.name);
    if (choice.function->declared.type->is_rvalue && (call.object.type || call.is_operator))
        GM_C_REFUSE(reader, "a member function or an operator that returns a T &&");
    if (call.is_operator && function.object) {
        call.object = *call.arguments++;
        call.count--;
    }
    return gm_c_inline(reader, &function, call);
}
