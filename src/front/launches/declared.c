/* What declarations stand for. A global is made when it is first used, with the value that it has
 * at the program's start. */
#include "src/front/launches/reader.h"

static bool has_auto(const h_type *type) {
    while (type->element)
        type = type->element;
    return type->kind == H_IS_AUTO;
}

static bool has_nested_lists(const h_list *list) {
    GM_EACH (const h_value, item, list->values)
        if (item->type->kind != H_IS_LIST)
            return false;
    return true;
}

/* With `auto`, and the length that `[]` leaves out, taken from the initialiser. */
static const h_type *completed(h_reader *in, const h_type *type, h_value value, bool is_unsized) {
    const h_list *list = value.type && value.type->kind == H_IS_LIST ? value.list : NULL;
    if (has_auto(type)) {
        if (!value.type || (list && !list->values.count))
            return &gm_h_opaque_type;
        const h_type *deduced = gm_h_decayed(in, list ? list->values.items[0].type : value.type);
        if (list && list->values.count > 1)
            deduced = gm_h_array_of(in, deduced, gm_h_integer(GM_U64, list->values.count));
        if (type->kind == H_IS_POINTER && deduced->kind == H_IS_OPAQUE)
            deduced = gm_h_derived(in, H_IS_POINTER, deduced);
        return gm_h_with_const(in, deduced, type->is_const);
    }
    if (type->kind == H_IS_ARRAY && is_unsized && value.type && value.type->kind == H_IS_ARRAY &&
        !value.type->doubt)
        return gm_h_array_of(in, type->element, gm_h_integer(GM_U64, value.type->count));
    if (type->kind == H_IS_ARRAY && is_unsized && list &&
        (!gm_h_is_aggregate(type->element) || has_nested_lists(list) ||
         (list->values.count && gm_h_same_type(list->values.items[0].type, type->element))))
        return gm_h_array_of(in, type->element, gm_h_integer(GM_U64, list->values.count));
    return type;
}

static h_value new_variable(h_reader *in, const h_declaration *declared, const h_type *type) {
    h_object *object = gm_h_new_object(in, type);
    if (!declared->token->is_library && !gm_starts_with(declared->name, "__")) {
        object->name = declared->name;
        object->token = declared->token;
    }
    object->is_variable = true;
    object->is_static = declared->flags & H_LOCAL && declared->flags & H_STATIC;
    object->call = in->call->id;
    object->depth = in->call->depth;
    object->bytes_doubt = gm_h_is_aggregate(type) ? gm_h_size_doubt(in, type) : NULL;
    if (declared->flags & (H_ON_DEVICE | H_CONSTANT | H_MANAGED))
        object->memory = GM_HOST_SYMBOL;
    return gm_h_location(object, type);
}

static bool binds_directly(const h_type *type, const h_value *value) {
    return value->category == H_LOCATION &&
           (!type->is_const || type->kind == H_IS_AUTO || type->kind == H_IS_OPAQUE ||
            gm_h_same_type(type, value->type)) &&
           (!type->record || !value->type->record || type->record == value->type->record ||
            !type->is_const);
}

static h_value bound_reference(h_reader *in, const h_type *type, h_value value) {
    if (type->record && value.type->record && type->record != value.type->record)
        return gm_h_target(
            in, gm_h_convert(in, gm_h_address(in, value), gm_h_derived(in, H_IS_POINTER, type)));
    if (value.type->kind == H_IS_OPAQUE && !has_auto(type) && !value.object)
        value.type = type;
    value.type = gm_h_with_const(in, value.type, type->is_const || value.type->is_const);
    value.is_temporary = false;
    return value;
}

h_value gm_h_make_variable(h_reader *in, const h_declaration *declared, const h_type *type,
                           h_value value, bool is_parameter) {
    if (type->kind == H_IS_REFERENCE) {
        type = type->element;
        if (value.type && binds_directly(type, &value))
            return bound_reference(in, type, value);
    }
    if (is_parameter && type->kind == H_IS_ARRAY)
        type = gm_h_decayed(in, type);
    type = completed(in, type, value,
                     declared->type && declared->type->kind == H_ARRAY && !declared->type->b);
    h_value location = new_variable(in, declared, type);
    if (!is_parameter && (declared->flags & H_STATIC || !in->call->function))
        gm_h_fill(in, location, gm_h_integer(GM_U8, 0), gm_h_integer(GM_U64, gm_h_size(type)));
    if (location.object->name && type->kind == H_IS_NUMBER)
        gm_h_offer(in, location.object, is_parameter);
    if (value.type)
        gm_h_initialise(in, location, value);
    else
        gm_h_initialise_by_default(in, location);
    location.object->is_const = type->is_const || declared->flags & H_CONSTEXPR;
    return location;
}

static h_value variable(h_reader *in, const h_declaration *declared) {
    const h_type *type = gm_h_resolve(in, declared->type);
    h_value value = declared->value ? gm_h_evaluate(in, declared->value) : (h_value){0};
    gm_h_visit(in, declared->token);
    return gm_h_make_variable(in, declared, type, value, false);
}

static bool depends_on_call(h_reader *in, const h_declaration *declared) {
    if (!(declared->flags & H_LOCAL) || !declared->value)
        return false;
    for (const h_token *at = declared->value->span.first; at < declared->value->span.end; at++) {
        const h_scope *local = gm_h_find_local(in, in->scope, at->text);
        gm_h_spend(in, 1);
        if (local && local->value.object && !local->value.object->is_const)
            return true;
    }
    return false;
}

/* Before a launcher is called, any other code may have run. */
static bool is_set_elsewhere(h_reader *in, const h_declaration *declared, h_value location) {
    if (location.category != H_LOCATION || !location.object)
        return false;
    /* This call may not be the one that initialises a local. */
    bool may_be_later = in->path.guard || in->path.outer || in->path.is_unsure;
    if ((declared->flags & H_EXTERN && !declared->value) ||
        (may_be_later && depends_on_call(in, declared)))
        return true;
    if (location.object->is_const || !in->entry || gm_h_is_main(in->entry) ||
        declared->token->is_library)
        return false;
    return !declared->value || gm_h_is_written_anywhere(in, declared);
}

/* Those of the calls in an initialiser whose reading was taken back. */
static void forget_effects(h_reader *in, h_span text) {
    for (const h_token *at = text.first; at < text.end; at++)
        if (at->kind == GM_C_WORD && gm_h_is(at + 1, "("))
            gm_h_forget_callees(in, (h_span){at, at + 1},
                                gm_h_doubt(in, "what %.80s() may write", at->text));
}

/* Unless its turn has come before main(), its initialiser is read on a path of its own. What that
 * makes is there on every path. */
static h_value static_variable(h_reader *in, const h_declaration *declared) {
    h_mark mark = gm_h_mark(in);
    size_t first_id = in->objects.count;
    bool is_in_turn = in->is_starting && !in->call->depth;
    bool is_peeking = in->is_peeking, is_hurried = in->is_hurried;
    h_call *call = in->call, outside = {.depth = 1};
    if (!(declared->flags & H_LOCAL)) {
        in->state = is_in_turn ? in->state : (h_state){.is_live = true};
        in->call = &outside;
    }
    in->is_peeking = in->is_hurried = false;
    h_value location = variable(in, declared);
    if (is_set_elsewhere(in, declared, location)) {
        location.object->is_const = false;
        gm_h_supply(in, location,
                    gm_h_doubt(in, "the global %.80s, which other code sets", declared->name));
    }
    gm_h_make_initial(in, first_id);
    in->call = call;

    in->is_peeking = is_peeking;
    in->is_hurried = is_hurried;
    if (!is_in_turn)
        gm_h_take_back(in, &mark);
    if (declared->flags & H_LOCAL && declared->value)
        forget_effects(in, declared->value->span);
    return location;
}

static h_value enumerator(h_reader *in, const h_declaration *declared) {
    h_value value = declared->value ? gm_h_value_of(in, declared->value) : gm_h_integer(GM_S32, 0);
    value = gm_h_binary(in, "+", value, gm_h_integer(GM_S64, (uint64_t)declared->distance));
    const h_type *type = gm_h_resolve(in, declared->type);
    h_value converted = gm_h_convert(in, value, type);
    return converted.bits == value.bits ? converted : value;
}

static const h_type *instance(h_reader *in, const h_declaration *declared, h_values given) {
    const h_scope *scope = in->scope;
    h_values arguments = {0};
    if (!gm_h_bind_template(in, &declared->template_parameters, given, NULL, &arguments))
        return &gm_h_opaque_type;
    if (declared->kind == H_ALIAS)
        return gm_h_resolve(in, declared->type);
    const h_declaration *chosen = declared;
    const h_scope *bound = in->scope;
    const h_doubt *doubt = NULL;
    gm_h_spell_arguments(in, arguments, &doubt);
    for (const h_declaration *at = gm_h_named(in->file, declared->name); at; at = at->namesake) {
        if (!at->specialised || at->kind != H_RECORD || at->owner != declared->owner ||
            !gm_h_same(at->space, declared->space))
            continue;
        in->scope = scope;
        h_truth fits = doubt ? H_UNDECIDED : gm_h_specialises(in, at, arguments);
        if (fits == H_FALSE)
            continue;
        if (fits == H_UNDECIDED || chosen != declared)
            return gm_h_opaque(in, declared->name, doubt ? doubt : gm_h_opaque_type.doubt);
        chosen = at;
        bound = in->scope;
    }
    in->scope = bound;
    return gm_h_record_type(in, chosen, arguments);
}

static h_value meaning_in_scope(h_reader *in, const h_declaration *declared, h_values given) {
    if (declared->kind == H_ENUM)
        return gm_h_type_value(gm_h_enum_type(in, declared));
    if (declared->kind == H_ENUMERATOR)
        return enumerator(in, declared);
    if (declared->kind != H_VARIABLE)
        return gm_h_type_value(instance(in, declared, given));
    if (declared->flags & H_TEMPLATE)
        return gm_h_unknown(&gm_h_opaque_type, gm_h_doubt(in, "a variable template"));
    return static_variable(in, declared);
}

/* Each instance of a function template has its own static variables. */
static h_value *remembered(h_reader *in, gm_map *map, const h_declaration *declared, bool *is_new) {
    uint64_t key = declared->index;
    if (declared->flags & H_LOCAL && in->call->template_arguments.count) {
        const h_doubt *doubt = NULL;
        const char *arguments = gm_h_spell_arguments(in, in->call->template_arguments, &doubt);
        key ^= gm_hash_bytes(arguments, strlen(arguments));
    }
    uint64_t *slot = gm_map_at(in->task, map, key);
    *is_new = !*slot;
    if (*is_new) {
        GM_PUSH(in->task, in->remembered, GM_NEW(in->task, h_value, 1));
        *slot = in->remembered.count;
    }
    return in->remembered.items[*slot - 1];
}

static const h_scope *home_of(h_reader *in, const h_declaration *declared, const h_type *owner) {
    if (declared->flags & H_LOCAL)
        return in->scope;
    return owner ? owner->record->scope : gm_h_start_scope(in, NULL, (h_context){declared->space});
}

h_value gm_h_meaning(h_reader *in, const h_declaration *declared, const h_type *owner,
                     const h_node *name) {
    h_value meaning = {0}, *kept = &meaning;
    bool is_new = true;
    const h_scope *scope = in->scope;
    if (declared->kind == H_ENUMERATOR) { /* its type may need its value */
        in->scope = home_of(in, declared, owner);
        gm_h_resolve(in, declared->type);
        in->scope = scope;
    }
    if (!(declared->flags & H_TEMPLATE) && declared->kind != H_RECORD)
        kept = remembered(in, owner ? &owner->record->statics : &in->meanings, declared, &is_new);
    if (!is_new)
        return kept->type ? *kept : gm_h_unknown(&gm_h_opaque_type, gm_h_opaque_type.doubt);
    h_values given = name ? gm_h_template_arguments(in, name) : (h_values){0};
    const h_token *site = in->site;
    in->scope = home_of(in, declared, owner);
    in->depth += 4; /* for the room that this takes on the stack */
    *kept = meaning_in_scope(in, declared, given);
    in->depth -= 4;
    in->scope = scope;
    in->site = site;
    return *kept;
}

void gm_h_declare(h_reader *in, const h_declaration *declared) {
    if (!in->state.is_live)
        return;
    gm_h_visit(in, declared->token);
    h_value found;
    if (declared->flags & H_USING) {
        /* Functions are found as if their whole namespace were used. */
        if (gm_h_find(in, declared->value, &found) && found.type->kind != H_IS_FUNCTION &&
            !declared->value->has_arguments && found.category != H_TYPE)
            gm_h_bind(in, declared->name, found);
    } else if (declared->kind != H_VARIABLE) {
        gm_h_bind(in, declared->name, meaning_in_scope(in, declared, (h_values){0}));
    } else if (declared->flags & H_EXTERN) {
        return;
    } else if (declared->flags & H_STATIC && !(declared->flags & H_CONSTEXPR) &&
               (declared->type->kind != H_CONST || depends_on_call(in, declared))) {
        found = gm_h_meaning(in, declared, NULL, NULL);
        if (in->call->function && in->is_skipped[in->call->function->index])
            gm_h_forget(in, found, false, gm_h_doubt(in, "a call that was not read"));
        gm_h_bind(in, declared->name, found);
    } else {
        h_value location = variable(in, declared);
        bool extends = location.object && location.object->is_transient;
        if (extends) /* a reference keeps a temporary alive */
            location.object->is_transient = false;
        gm_h_bind_object(in, declared->name, location,
                         extends || declared->type->kind != H_REFERENCE);
    }
}
