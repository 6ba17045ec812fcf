/* From the syntax of a type to the type, and the layout of records. */
#include "src/front/launches/reader.h"

enum { MAX_NAME = 600, MAX_NESTING = 12 };

#define MAX_RECORD_BYTES (UINT64_C(1) << 50)

static const h_type *named(h_reader *in, const h_node *name) {
    h_value found;
    if (gm_h_find(in, name, &found))
        return found.category == H_TYPE ? found.type : &gm_h_opaque_type;
    const h_doubt *doubt = NULL;
    const char *arguments =
        name->has_arguments ? gm_h_spell_arguments(in, gm_h_template_arguments(in, name), &doubt)
                            : "";
    for (const h_node *part = name->a; part; part = part->a)
        doubt = part->has_arguments ? gm_h_opaque_type.doubt : doubt;
    if (strlen(arguments) > MAX_NAME)
        return &gm_h_opaque_type;
    return gm_h_opaque(
        in, gm_format(in->task, "%s%s%s", gm_h_qualifier(in, name), name->text, arguments), doubt);
}

static const h_type *array(h_reader *in, const h_node *node) {
    const h_type *size_type = gm_h_number_type(GM_U64);
    h_value count = node->b ? gm_h_convert(in, gm_h_evaluate(in, node->b), size_type)
                            : gm_h_unknown(size_type, gm_h_doubt(in, "the length of an array"));
    return gm_h_array_of(in, gm_h_resolve(in, node->a), count);
}

static const h_type *resolve(h_reader *in, const h_node *node) {
    const h_type *type;
    switch (node->kind) {
    case H_NAME: return named(in, node);
    case H_BUILTIN: type = gm_h_builtin_type(node->text); return type ? type : &gm_h_opaque_type;
    case H_AUTO: return &gm_h_auto_type;
    case H_DECLTYPE: return gm_h_peek(in, node->a).type;
    case H_CONST: return gm_h_with_const(in, gm_h_resolve(in, node->a), true);
    case H_REFERENCE: return gm_h_derived(in, H_IS_REFERENCE, gm_h_resolve(in, node->a));
    case H_ARRAY: return array(in, node);
    case H_SIGNATURE: return &gm_h_function_type;
    case H_POINTER:
        type = gm_h_resolve(in, node->a);
        return node->a && node->a->kind == H_SIGNATURE ? type
                                                       : gm_h_derived(in, H_IS_POINTER, type);
    case H_DEFINED:
        if (node->declaration->kind == H_ENUM)
            return gm_h_enum_type(in, node->declaration);
        return gm_h_record_type(in, node->declaration, (h_values){0});
    default: return &gm_h_opaque_type;
    }
}

const h_type *gm_h_resolve(h_reader *in, const h_node *type) {
    if (!type)
        return &gm_h_auto_type;
    if (in->depth >= H_MAX_DEPTH)
        return &gm_h_opaque_type;
    gm_h_spend(in, 1);
    in->depth++;
    const h_type *resolved = resolve(in, type);
    in->depth--;
    return resolved;
}

static const char *full_name(h_reader *in, const h_declaration *declared) {
    const h_type *owner = declared->owner ? in->scope->context->record : NULL;
    return owner ? gm_format(in->task, "%s::%s", owner->name, declared->name)
                 : gm_format(in->task, "%s%s", declared->space, declared->name);
}

/* A local type may depend on the call that it is in. */
static const char *key_of(h_reader *in, const h_declaration *declared, const char *name) {
    return gm_format(in->task, "%zu %u %s", declared->index,
                     declared->flags & H_LOCAL ? in->call->id : 0, name);
}

/* The first of int, unsigned and long that holds every enumerator. */
static gm_type wide_enough(h_reader *in, const h_declaration *declared) {
    int64_t least = 0, greatest = 0;
    GM_EACH (h_declaration *const, item, declared->members) {
        if (!(*item)->value || (*item)->distance)
            continue;
        h_value value = gm_h_load(in, gm_h_peek(in, (*item)->value));
        if (value.doubt || !gm_h_is_integer(value.type))
            continue;
        if (value.type->scalar == GM_U64 && value.bits > INT64_MAX)
            return GM_U64;
        least = GM_MIN(least, (int64_t)value.bits);
        greatest = GM_MAX(greatest, (int64_t)value.bits);
    }
    if (least >= INT32_MIN && greatest <= INT32_MAX)
        return GM_S32;
    return least >= 0 && greatest <= UINT32_MAX ? GM_U32 : GM_S64;
}

const h_type *gm_h_enum_type(h_reader *in, const h_declaration *declared) {
    const char *name = full_name(in, declared), *key = key_of(in, declared, name);
    h_type *type = gm_names_find(&in->records, key, strlen(key));
    if (type)
        return type;
    const h_type *base = declared->type ? gm_h_resolve(in, declared->type) : NULL;
    if (base && !gm_h_is_integer(base))
        return &gm_h_opaque_type;
    type = GM_NEW(in->task, h_type, 1);
    *type = (h_type){H_IS_NUMBER, .scalar = base ? base->scalar : GM_S32, .name = name,
                     .enumeration = declared};
    gm_names_set(in->task, &in->records, key, strlen(key), type);
    if (!base && !(declared->flags & H_SCOPED))
        type->scalar = wide_enough(in, declared);
    return type;
}

static bool is_empty_base(const h_field *field) {
    return !field->declaration && field->type->record && !field->type->record->fields.count;
}

/* What alignas() asks for; 1 without one. */
static uint64_t asked_alignment(h_reader *in, h_record *record, const h_declaration *declared) {
    if (!declared || !declared->alignment)
        return 1;
    h_value align = gm_h_value_of(in, declared->alignment);
    if (!align.doubt && gm_h_is_integer(align.type) && align.bits <= 4096)
        return align.bits;
    record->doubt = gm_h_doubt(in, "the size of %.80s", record->declaration->name);
    return 1;
}

static void add_field(h_reader *in, h_record *record, h_field field) {
    const h_record *inner = field.type->record;
    uint32_t depth = inner ? inner->depth : field.type->depth;
    if ((inner && !inner->is_complete) || depth >= MAX_NESTING ||
        gm_h_size(field.type) > MAX_RECORD_BYTES - record->size || field.type->kind == H_IS_AUTO) {
        field.type = &gm_h_opaque_type;
        depth = 0;
    }
    uint64_t asked = asked_alignment(in, record, field.declaration);
    uint64_t align = GM_MAX(gm_h_alignment(field.type), asked);
    record->has_gaps |= asked > gm_h_alignment(field.type);
    uint64_t size = is_empty_base(&field) ? 0 : gm_h_size(field.type);
    if (!(record->declaration->flags & H_UNION) && record->size)
        field.offset = GM_ALIGN_UP(record->size, align);
    record->size = GM_MIN(GM_MAX(record->size, field.offset + size), MAX_RECORD_BYTES);
    record->align = GM_MAX(record->align, align);
    record->depth = GM_MAX(record->depth, depth + 1);
    record->doubt = gm_h_either(in, record->doubt, gm_h_size_doubt(in, field.type));
    GM_PUSH(in->task, record->fields, field);
}

static bool has_padding_at_end(const h_record *record) {
    const h_field *last =
        record->fields.count ? &record->fields.items[record->fields.count - 1] : NULL;
    return last && last->offset + gm_h_size(last->type) < record->size;
}

static bool starts_with_empty_base(const h_record *record) {
    return record && record->fields.count && is_empty_base(record->fields.items);
}

static void lay_out(h_reader *in, h_record *record) {
    const h_declaration *declared = record->declaration;
    bool is_odd = declared->flags & H_ODD_LAYOUT;
    GM_EACH (const h_node *const, base, declared->initialisers)
        add_field(in, record, (h_field){"", gm_h_resolve(in, *base)});
    /* Members may go in the padding at the end of a base, or may not. */
    GM_EACH (const h_field, base, record->fields)
        is_odd |= base->type->record && has_padding_at_end(base->type->record);
    bool has_empty_base = starts_with_empty_base(record);
    GM_EACH (h_declaration *const, at, declared->members) {
        const h_declaration *member = *at;
        is_odd |= member->flags & H_VIRTUAL;
        if (member->kind != H_VARIABLE || member->flags & H_STATIC)
            continue;
        is_odd |= member->flags & H_ODD_LAYOUT;
        add_field(in, record,
                  (h_field){member->name, gm_h_resolve(in, member->type), .declaration = member});
    }
    /* Two empty bases of one type cannot share an address. */
    GM_EACH (const h_field, field, record->fields)
        is_odd |= has_empty_base && field->declaration && !field->offset &&
                  starts_with_empty_base(field->type->record);
    is_odd |= declared->token->packing && declared->token->packing < record->align;
    uint64_t asked = asked_alignment(in, record, declared);
    record->align = GM_MAX(record->align, asked);
    record->size = GM_ALIGN_UP(GM_MAX(record->size, 1), record->align);
    if (is_odd)
        record->doubt = gm_h_doubt(in, "the size of %.80s", declared->name);
    record->is_complete = true;
}

const h_type *gm_h_record_type(h_reader *in, const h_declaration *declared, h_values arguments) {
    const h_doubt *doubt = NULL;
    const char *name = full_name(in, declared);
    if (declared->flags & H_TEMPLATE)
        name = gm_format(in->task, "%s%s", name, gm_h_spell_arguments(in, arguments, &doubt));
    if (strlen(name) > MAX_NAME)
        return &gm_h_opaque_type;
    const char *key = key_of(in, declared, name);
    h_type *type = gm_names_find(&in->records, key, strlen(key));
    if (type)
        return type;
    h_record *record = GM_NEW(in->task, h_record, 1);
    type = GM_NEW(in->task, h_type, 1);
    *type = (h_type){H_IS_RECORD, .name = name, .record = record};
    *record = (h_record){declared, .arguments = arguments, .align = 1, .identity_doubt = doubt};
    gm_names_set(in->task, &in->records, key, strlen(key), type);

    const h_scope *scope = in->scope;
    h_context context = {declared->space, type, .enclosing = scope->context};
    in->scope = record->scope = gm_h_start_scope(in, scope, context);
    lay_out(in, record);
    in->scope = scope;
    return type;
}
