/* Initialisation: by lists, by constructors and by default. */
#include "src/front/launches/objects/parts.h"

static void clear(h_reader *in, h_value location) {
    gm_h_fill(in, location, gm_h_integer(GM_U8, 0), gm_h_size_value(location.type));
}

static bool has_constructor(const h_type *type) {
    GM_EACH (h_declaration *const, member, type->record->declaration->members)
        if (gm_h_same((*member)->name, "()") &&
            ((*member)->text.first || (*member)->parameters.count))
            return true;
    return false;
}

static const char *designator(const h_list *list, size_t index) {
    bool is_plain = list->syntax && list->syntax->list.count == list->values.count;
    const h_node *item = is_plain ? list->syntax->list.items[index] : NULL;
    return item && item->kind == H_DESIGNATED ? item->text : NULL;
}

/* Whether the item is for the first part of `type`, whose braces are left out. */
static bool elides_braces(const h_type *type, const h_value *item) {
    if (!gm_h_is_aggregate(type) || item->type->kind == H_IS_LIST ||
        item->type->kind == H_IS_OPAQUE)
        return false;
    if (type->kind == H_IS_ARRAY)
        return item->type->kind != H_IS_ARRAY || type->element->kind != H_IS_NUMBER;
    return !has_constructor(type) && item->type->record != type->record;
}

static void fill_parts(h_reader *in, h_value whole, const h_list *list, size_t *next) {
    for (size_t i = 0; *next < list->values.count; i++) {
        const char *name = whole.type->record ? designator(list, *next) : NULL;
        h_value target, item = list->values.items[*next];
        gm_h_spend(in, 1);
        if (!name && i >= gm_h_part_count(whole.type))
            return;
        if (!name)
            target = gm_h_part(whole, i);
        else if (!gm_h_find_member(in, whole, name, NULL, &target) || target.category != H_LOCATION)
            target = gm_h_temporary(in, &gm_h_opaque_type);
        if (!name && elides_braces(target.type, &item)) {
            fill_parts(in, target, list, next);
        } else {
            gm_h_initialise(in, target, item);
            ++*next;
        }
    }
}

static void lose(h_reader *in, h_value location, h_values arguments) {
    const char *what =
        gm_format(in->task, "the constructor of %.80s", gm_h_spelling(in, location.type));
    bool is_standard = gm_h_is_standard(location.type);
    bool is_library =
        location.type->record && location.type->record->declaration->token->is_library;
    h_value result = gm_h_call_unread(in, what, arguments,
                                      is_standard || is_library ? H_MAY_KEEP : H_MAY_DO_ANYTHING);
    gm_h_forget(in, location, false, result.doubt);
}

/* A library's container takes a list in braces as an array. */
static bool take_as_array(h_reader *in, h_value location, const h_list *list) {
    h_value element, result;
    if (!list->syntax || list->syntax->kind != H_BRACES || !list->values.count ||
        !gm_h_has_member(location.type, "__from_array") ||
        !gm_h_find_member(in, location, "value_type", NULL, &element))
        return false;
    h_value count = gm_h_integer(GM_U64, list->values.count);
    h_value array = gm_h_convert(in, (h_value){.type = &gm_h_list_type, .list = list},
                                 gm_h_array_of(in, element.type, count));
    h_values arguments = gm_h_one_value(in, array);
    GM_PUSH(in->task, arguments, count);
    return gm_h_call_member(in, location, "__from_array", arguments, &result);
}

static bool has_copy_constructor(h_reader *in, h_value location, h_value source) {
    h_value found;
    if (!gm_h_find_member(in, location, "()", NULL, &found) || !found.callable)
        return false;
    const h_declaration *chosen =
        gm_h_choose(in, found.callable, gm_h_one_value(in, source)).function;
    const h_node *type = chosen && chosen->text.first && chosen->parameters.count
                             ? chosen->parameters.items[0]->type
                             : NULL;
    while (type && type->kind != H_NAME)
        type = type->kind == H_POINTER ? NULL : type->a;
    return type && gm_h_same(type->text, chosen->owner->name);
}

static bool takes_lists(const h_type *type) {
    GM_EACH (h_declaration *const, member, type->record->declaration->members) {
        const h_node *first =
            (*member)->parameters.count ? (*member)->parameters.items[0]->type : NULL;
        while (first && first->kind != H_NAME)
            first = first->a;
        if (first && gm_h_same(first->text, "initializer_list") && gm_h_same((*member)->name, "()"))
            return true;
    }
    return false;
}

static void construct(h_reader *in, h_value location, h_values arguments) {
    h_value result, *only = arguments.count == 1 ? arguments.items : NULL;
    uint64_t offset = 0;
    if (only && only->category == H_LOCATION &&
        gm_h_find_base(in, only->type->record, location.type->record, &offset) &&
        (only->is_temporary || !has_copy_constructor(in, location, *only))) {
        gm_h_copy_parts(in, location, gm_h_moved(*only, offset, location.type), gm_h_initialise);
    } else if (only && only->type->kind == H_IS_OPAQUE) {
        h_value value = gm_h_load(in, *only); /* it may be one of these, or a number */
        gm_h_forget(in, location, false, value.doubt);
    } else if (!gm_h_call_member(in, location, "()", arguments, &result)) {
        lose(in, location, arguments);
    }
}

static void from_list(h_reader *in, h_value location, const h_list *list) {
    const h_type *type = location.type;
    size_t count = list->values.count, next = 0;
    if (type->kind == H_IS_OPAQUE ||
        (type->record && list->syntax && list->syntax->kind == H_BRACES && takes_lists(type))) {
        lose(in, location, list->values);
    } else if (!gm_h_is_aggregate(type)) {
        gm_h_initialise(in, location, count ? list->values.items[0] : gm_h_integer(GM_S32, 0));
    } else if (type->record && take_as_array(in, location, list)) {
        return;
    } else if (type->record && count &&
               (has_constructor(type) || list->values.items[0].type->record == type->record)) {
        construct(in, location, list->values);
    } else {
        clear(in, location);
        gm_h_initialise_by_default(in, location);
        fill_parts(in, location, list, &next);
    }
}

static void initialise(h_reader *in, h_value location, h_value value) {
    const h_type *type = location.type;
    if (type->kind == H_IS_REFERENCE) {
        if (value.type->kind == H_IS_LIST && value.list && value.list->values.count)
            value = value.list->values.items[0];
        location.type = gm_h_derived(in, H_IS_POINTER, type);
        gm_h_store(in, location,
                   value.category == H_LOCATION
                       ? gm_h_address(in, value)
                       : gm_h_unknown(location.type, gm_h_doubt(in, "a reference")));
    } else if (value.type->kind == H_IS_LIST && value.list) {
        from_list(in, location, value.list);
    } else if (type->record) {
        construct(in, location, gm_h_one_value(in, value));
    } else if (type->kind != H_IS_ARRAY) {
        gm_h_store(in, location, gm_h_convert(in, value, type));
    } else if (gm_h_same_type(type, value.type)) {
        gm_h_copy_parts(in, location, value, gm_h_initialise);
    } else if (value.type->kind == H_IS_ARRAY && !value.type->doubt && !type->doubt) {
        clear(in, location); /* after a string that is shorter */
        gm_h_copy_bytes(in, location, value,
                        gm_h_size_value(value.type->count < type->count ? value.type : type));
    } else {
        gm_h_forget(in, location, false, gm_h_doubt(in, "the letters of a string"));
    }
}

void gm_h_initialise(h_reader *in, h_value location, h_value value) {
    gm_h_spend(in, in->depth < H_MAX_DEPTH ? 1 : SIZE_MAX);
    in->depth++;
    initialise(in, location, value);
    in->depth--;
}

bool gm_h_has_constructors(h_reader *in, const h_type *type) {
    gm_h_spend(in, 1);
    if (type->kind == H_IS_ARRAY)
        return gm_h_has_constructors(in, type->element);
    if (!type->record || has_constructor(type))
        return type->record;
    GM_EACH (const h_field, field, type->record->fields)
        if ((field->declaration && field->declaration->value) ||
            gm_h_has_constructors(in, field->type))
            return true;
    return false;
}

void gm_h_initialise_by_default(h_reader *in, h_value location) {
    h_value result;
    const h_type *type = location.type;
    if (!gm_h_has_constructors(in, type))
        return;
    if (type->record) {
        if (!gm_h_has_member(type, "()") ||
            !gm_h_call_member(in, location, "()", (h_values){0}, &result))
            gm_h_initialise_members(in, location, NULL);
    } else if (gm_h_part_count(type) > MAX_CONSTRUCTED) {
        gm_h_forget(in, location, false, gm_h_doubt(in, "an element of a long array"));
    } else {
        for (size_t i = 0; i < type->count; i++)
            gm_h_initialise_by_default(in, gm_h_part(location, i));
    }
}

static const h_node *initialiser_of(h_reader *in, const h_declaration *constructor,
                                    const char *name, const h_type *type) {
    for (size_t i = 0; constructor && i < constructor->initialisers.count; i++) {
        const h_node *item = constructor->initialisers.items[i];
        gm_h_spend(in, 1);
        if (*name ? gm_h_same(item->a->text, name)
                  : gm_h_same_type(gm_h_resolve(in, item->a), type))
            return item->b;
    }
    return NULL;
}

void gm_h_initialise_members(h_reader *in, h_value self, const h_declaration *constructor) {
    const h_record *record = self.type->record;
    const h_node *delegated = initialiser_of(in, constructor, "", self.type);
    if (delegated) {
        gm_h_initialise(in, self, gm_h_evaluate(in, delegated));
        return;
    }
    const h_scope *scope = in->scope;
    h_context context = *record->scope->context;
    context.self = self;
    GM_EACH (const h_field, field, record->fields) {
        h_value location = gm_h_moved(self, field->offset, field->type);
        const h_node *value = initialiser_of(in, constructor, field->name, field->type);
        if (!value && field->declaration && field->declaration->value) {
            value = field->declaration->value;
            in->scope = gm_h_start_scope(in, record->scope, context);
        }
        if (value)
            gm_h_initialise(in, location, gm_h_evaluate(in, value));
        else
            gm_h_initialise_by_default(in, location);
        in->scope = scope;
    }
}
