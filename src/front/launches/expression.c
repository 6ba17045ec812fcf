/* Expressions, but for operators and calls. */
#include "src/front/launches/reader.h"

static h_value null_pointer(h_reader *in) {
    return gm_h_zero(gm_h_derived(in, H_IS_POINTER, &gm_h_void_type));
}

static h_value literal(h_reader *in, const h_node *node) {
    gm_c_literal written = node->literal;
    if (written.type == GM_VOID)
        return null_pointer(in);
    if (gm_types[written.type].is_float)
        return (h_value){.type = gm_h_number_type(written.type), .real = written.real};
    h_value value = gm_h_integer(written.type, written.integer);
    if (strstr(node->text, "ll") || strstr(node->text, "LL"))
        value.type = gm_h_builtin_type(written.type == GM_U64 ? "unsigned long long" : "long long");
    return value;
}

static bool ends_with(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

/* It is from a header that was not read. It may be a number that a setting can give. */
static h_value undeclared(h_reader *in, const h_node *name) {
    if (gm_h_same(name->text, "NULL"))
        return null_pointer(in);
    if (ends_with(name->text, "_SUCCESS") || ends_with(name->text, "Success"))
        return gm_h_integer(GM_S32, 0);
    if (name->a || name->has_arguments)
        return gm_h_unknown(&gm_h_opaque_type,
                            gm_h_doubt(in, "%.80s%.80s", gm_h_qualifier(in, name), name->text));
    return gm_h_open_scalar(in, name->text, &gm_h_opaque_type,
                            "a name that the file uses but does not declare");
}

static h_value name(h_reader *in, const h_node *node) {
    h_value found, self = in->scope->context->self;
    if (self.type && gm_h_same(node->text, "this"))
        return gm_h_address(in, self);
    if (!gm_h_find(in, node, &found))
        return undeclared(in, node);
    if (found.type->kind == H_IS_LIST && found.list && !found.list->syntax && in->pack_index &&
        in->pack_index <= found.list->values.count)
        return found.list->values.items[in->pack_index - 1];
    return found;
}

static const h_list *pack_in(h_reader *in, h_span span) {
    for (const h_token *at = span.first; at < span.end; at++) {
        const h_scope *local = gm_h_find_local(in, in->scope, at->text);
        gm_h_spend(in, 1);
        if (local && local->value.type->kind == H_IS_LIST && local->value.list &&
            !local->value.list->syntax)
            return local->value.list;
    }
    return NULL;
}

h_values gm_h_evaluate_list(h_reader *in, h_nodes nodes) {
    h_values values = {0};
    size_t outer = in->pack_index;
    GM_EACH (const h_node *const, node, nodes) {
        const h_list *pack = (*node)->kind == H_EXPANSION ? pack_in(in, (*node)->span) : NULL;
        for (size_t i = 0; i < (pack ? pack->values.count : 1); i++) {
            in->pack_index = pack ? i + 1 : outer;
            h_value value = gm_h_evaluate(in, pack ? (*node)->a : *node);
            GM_PUSH(in->task, values, value);
        }
    }
    in->pack_index = outer;
    return values;
}

static h_value list(h_reader *in, const h_node *node) {
    h_list items = {gm_h_evaluate_list(in, node->list), node};
    return (h_value){.type = &gm_h_list_type, .list = gm_copy(in->task, &items, 1, sizeof items)};
}

h_value gm_h_member(h_reader *in, h_value object, const h_node *name) {
    h_value found;
    if (object.category == H_LOCATION && gm_h_find_member(in, object, name->text, name, &found))
        return found;
    /* It is somewhere in the object. What the prelude leaves out touches none of what it has. */
    h_value unread = {.type = &gm_h_opaque_type,
                      .category = H_LOCATION,
                      .object = object.category == H_LOCATION ? object.object : NULL,
                      .doubt = gm_h_doubt(in, "the member %.80s", name->text)};
    if (object.type->record && object.type->record->declaration->token->is_library)
        unread.object = gm_h_new_object(in, &gm_h_opaque_type);
    return unread;
}

static h_value member(h_reader *in, const h_node *node) {
    h_value object = gm_h_evaluate(in, node->a);
    if (gm_h_same(node->text, "->"))
        object = gm_h_dereference(in, object, "operator->");
    return gm_h_member(in, object, node->b);
}

static h_value size_of(h_reader *in, const h_node *operand) {
    const h_type *type = gm_h_peek(in, operand).type;
    type = type->kind == H_IS_REFERENCE ? type->element : type;
    if (type->kind == H_IS_OPAQUE && type->doubt && !strpbrk(type->name, "?:<"))
        return gm_h_open_scalar(in, gm_format(in->task, "sizeof_%s", type->name),
                                gm_h_number_type(GM_U64),
                                gm_format(in->task, "sizeof(%s)", type->name));
    return gm_h_size_of(in, type);
}

static h_value allocation(h_reader *in, const h_node *node) {
    const h_type *type = gm_h_resolve(in, node->a), *size_type = gm_h_number_type(GM_U64);
    h_value count =
        node->b ? gm_h_convert(in, gm_h_evaluate(in, node->b), size_type) : gm_h_integer(GM_U64, 1);
    h_value bytes = gm_h_binary(in, "*", gm_h_size_of(in, type), count);
    const h_type *whole = node->b ? gm_h_array_of(in, type, count) : type;
    h_object *object = gm_h_allocate(in, type->record || !node->b ? whole : NULL, bytes);
    if (node->c)
        gm_h_initialise(in, gm_h_location(object, whole), gm_h_evaluate(in, node->c));
    else
        gm_h_initialise_by_default(in, gm_h_location(object, whole));
    return gm_h_address(in, gm_h_location(object, type));
}

static h_value cast(h_reader *in, const h_node *node) {
    const h_type *type = gm_h_resolve(in, node->a);
    h_value value = gm_h_evaluate(in, node->b);
    if (type->kind == H_IS_REFERENCE && value.category == H_LOCATION) {
        const h_type *pointer = gm_h_derived(in, H_IS_POINTER, type);
        return gm_h_target(in, gm_h_convert(in, gm_h_address(in, value), pointer));
    }
    if (type->kind == H_IS_VOID)
        return gm_h_void();
    return gm_h_convert(in, value, type->kind == H_IS_ARRAY ? type : gm_h_decayed(in, type));
}

/* Like the end of the program, it puts no condition on what follows. */
static h_value thrown(h_reader *in) {
    if (in->thrown && !in->is_peeking)
        *in->thrown = gm_h_join(in, *in->thrown, gm_h_snapshot(in), NULL, NULL);
    in->state.is_live = false;
    return gm_h_void();
}

static h_value dispatch(h_reader *in, const h_node *node) {
    if (node->kind >= H_BUILTIN && node->kind <= H_SIGNATURE)
        return gm_h_type_value(gm_h_resolve(in, node));
    switch (node->kind) {
    case H_LITERAL: return literal(in, node);
    case H_STRING: return gm_h_string(in, node);
    case H_NAME: return name(in, node);
    case H_PREFIX:
    case H_POSTFIX:
    case H_BINARY:
    case H_ASSIGN:
    case H_INDEX:
    case H_CONDITIONAL: return gm_h_operate(in, node);
    case H_CALL: return gm_h_evaluate_call(in, node);
    case H_LAUNCH: return gm_h_evaluate_launch(in, node);
    case H_MEMBER: return member(in, node);
    case H_CAST:
    case H_CONSTRUCT: return cast(in, node);
    case H_BRACES:
    case H_PARENTHESES: return list(in, node);
    case H_DESIGNATED: return gm_h_evaluate(in, node->a);
    case H_SIZEOF: return size_of(in, node->a);
    case H_NEW: return allocation(in, node);
    case H_LAMBDA: return gm_h_make_lambda(in, node);
    case H_THROW: return thrown(in);
    default: return gm_h_skip(in, node);
    }
}

h_value gm_h_evaluate(h_reader *in, const h_node *node) {
    gm_h_spend(in, 1);
    if (in->depth >= H_MAX_DEPTH - 20)
        return gm_h_skip(in, node);
    size_t first_id = in->objects.count;
    in->depth++;
    h_value value = dispatch(in, node);
    in->depth--;
    gm_h_note_temporary(in, &value, first_id);
    return value;
}

h_value gm_h_value_of(h_reader *in, const h_node *node) {
    return gm_h_load(in, gm_h_evaluate(in, node));
}

h_value gm_h_test(h_reader *in, const h_node *node) {
    return gm_h_convert(in, gm_h_evaluate(in, node), gm_h_number_type(GM_PRED));
}

h_value gm_h_peek(h_reader *in, const h_node *node) {
    h_mark mark = gm_h_mark(in);
    bool was_peeking = in->is_peeking;
    const h_doubt *cut_short = in->cut_short;
    in->is_peeking = true;
    h_value value = gm_h_evaluate(in, node);
    in->is_peeking = was_peeking;
    in->cut_short = cut_short;
    gm_h_take_back(in, &mark);
    return value;
}
