#include "src/front/cudac/type.h"

#include <string.h>

const gm_c_type *gm_c_scalar(gm_type scalar) {
#define SCALAR(name) [name] = { GM_C_ARITHMETIC, name }
    static const gm_c_type scalars[GM_TYPE_COUNT] = {
        SCALAR(GM_PRED), SCALAR(GM_U8),  SCALAR(GM_S8),  SCALAR(GM_U16),   SCALAR(GM_S16),
        SCALAR(GM_U32),  SCALAR(GM_S32), SCALAR(GM_U64), SCALAR(GM_S64),   SCALAR(GM_F16),
        SCALAR(GM_BF16), SCALAR(GM_F32), SCALAR(GM_F64), SCALAR(GM_F16X2), SCALAR(GM_BF16X2)};
    return &scalars[scalar];
}

const gm_c_type *gm_c_twin(gm_type scalar) {
    static const gm_c_variety names[] = {{"signed char"}, {"long"}, {"unsigned long"}};
    static const gm_c_type twins[] = {{GM_C_ARITHMETIC, GM_S8, .variety = &names[0]},
                                      {GM_C_ARITHMETIC, GM_S64, .variety = &names[1]},
                                      {GM_C_ARITHMETIC, GM_U64, .variety = &names[2]}};
    for (size_t i = 0; i < GM_COUNT(twins); i++)
        if (twins[i].scalar == scalar)
            return &twins[i];
    return gm_c_scalar(scalar);
}

static const gm_c_type *keep(gm_task *task, gm_c_type type) {
    return gm_copy(task, &type, 1, sizeof type);
}

const gm_c_type *gm_c_derive(gm_task *task, gm_c_type_kind kind, const gm_c_type *target,
                             uint64_t length) {
    return keep(task, (gm_c_type){kind, kind == GM_C_ARRAY ? GM_VOID : GM_U64,
                                  .depth = target->depth + 1, .target = target, .length = length});
}

const gm_c_type *gm_c_qualify(gm_task *task, const gm_c_type *type, unsigned qualifiers) {
    if (!(qualifiers & ~type->qualifiers) || type->kind == GM_C_REFERENCE)
        return type;
    gm_c_type qualified = *type;
    if (type->kind == GM_C_ARRAY)
        qualified.target = gm_c_qualify(task, type->target, qualifiers);
    else
        qualified.qualifiers |= qualifiers;
    return keep(task, qualified);
}

const gm_c_type *gm_c_unqualified(gm_task *task, const gm_c_type *type) {
    gm_c_type plain = *type;
    plain.qualifiers = 0;
    return type->qualifiers ? keep(task, plain) : type;
}

const gm_c_type *gm_c_innermost(const gm_c_type *type) {
    while (type->kind == GM_C_ARRAY)
        type = type->target;
    return type;
}

const gm_c_type *gm_c_new_record(gm_task *task, const char *name) {
    gm_c_record *record = GM_NEW(task, gm_c_record, 1);
    *record = (gm_c_record){.name = name, .align = 1};
    return keep(task, (gm_c_type){GM_C_RECORD, .record = record});
}

void gm_c_add_field(gm_task *task, gm_c_record *record, gm_c_field field, uint32_t align) {
    const gm_c_record *inner = gm_c_innermost(field.type)->record;
    uint32_t depth = field.type->depth + (inner ? inner->depth : 0) + 1;
    uint32_t natural = gm_c_align(field.type);
    align = GM_MAX(align, natural);
    field.offset = record->is_union ? 0 : GM_ALIGN_UP(record->bytes, align);
    field.first_scalar = record->scalar_count;
    bool is_empty_base = field.is_base && !gm_c_scalar_count(field.type);
    uint64_t end = field.offset + (is_empty_base ? 0 : gm_c_bytes(field.type));
    record->bytes = GM_MAX(record->bytes, end);
    record->align = GM_MAX(record->align, align);
    record->depth = GM_MAX(record->depth, depth);
    record->needs_memory |= record->is_union || !gm_c_fits_registers(field.type);
    gm_type scalar = gm_c_sole_scalar(field.type);
    record->scalar = !record->scalar_count || record->scalar == scalar ? scalar : GM_VOID;
    record->scalar_count += gm_c_scalar_count(field.type);
    GM_PUSH(task, record->fields, field);
    gm_names_set(task, &record->field_numbers, field.name, strlen(field.name),
                 gm_copy(task, &record->fields.count, 1, sizeof(size_t)));
}

void gm_c_complete_record(gm_c_record *record, uint32_t align) {
    record->align = GM_MAX(record->align, align);
    record->bytes = GM_ALIGN_UP(GM_MAX(record->bytes, 1), record->align);
    if (record->is_union)
        record->scalar_count = record->bytes / GM_MIN(record->align, 4);
    record->is_complete = true;
}

const gm_c_field *gm_c_find_field(const gm_c_record *record, const char *name) {
    const size_t *number = gm_names_find(&record->field_numbers, name, strlen(name));
    return number ? &record->fields.items[*number - 1] : NULL;
}

uint64_t gm_c_bytes(const gm_c_type *type) {
    if (type->kind == GM_C_ARRAY)
        return type->length * gm_c_bytes(type->target);
    if (type->record)
        return type->record->is_complete ? type->record->bytes : 0;
    return gm_type_bytes(type->scalar);
}

uint32_t gm_c_align(const gm_c_type *type) {
    type = gm_c_innermost(type);
    return type->record ? type->record->align : GM_MAX(gm_type_bytes(type->scalar), 1);
}

uint64_t gm_c_scalar_count(const gm_c_type *type) {
    if (type->kind == GM_C_ARRAY)
        return type->length * gm_c_scalar_count(type->target);
    return type->record ? type->record->scalar_count : type->scalar != GM_VOID;
}

gm_type gm_c_sole_scalar(const gm_c_type *type) {
    type = gm_c_innermost(type);
    if (type->record)
        return type->record->scalar;
    gm_type half = gm_types[type->scalar].half;
    return half ? half : type->scalar == GM_PRED ? GM_U8 : type->scalar;
}

bool gm_c_fits_registers(const gm_c_type *type) {
    return type->record ? !type->record->needs_memory : type->kind != GM_C_ARRAY;
}

bool gm_c_same_type(const gm_c_type *a, const gm_c_type *b) {
    if (a->kind != b->kind || a->scalar != b->scalar || a->length != b->length)
        return false;
    if (a->kind == GM_C_RECORD)
        return a->record == b->record || (a->record->is_builtin && b->record->is_builtin &&
                                          strcmp(a->record->name, b->record->name) == 0);
    return !a->target || gm_c_same_type(a->target, b->target);
}

bool gm_c_same_variety(const gm_c_type *a, const gm_c_type *b) {
    return a->target ? gm_c_same_variety(a->target, b->target) : a->variety == b->variety;
}

bool gm_c_identical_types(const gm_c_type *a, const gm_c_type *b) {
    if (!gm_c_same_type(a, b) || !gm_c_same_variety(a, b) || a->is_rvalue != b->is_rvalue)
        return false;
    for (; a->target; a = a->target, b = b->target)
        if ((a->target->qualifiers ^ b->target->qualifiers) & (GM_C_CONST | GM_C_VOLATILE))
            return false;
    return true;
}

const char *gm_c_type_text(gm_task *task, const gm_c_type *type) {
    static const char *const scalars[GM_TYPE_COUNT] = {[GM_VOID] = "void",
                                                       [GM_PRED] = "bool",
                                                       [GM_U8] = "unsigned char",
                                                       [GM_S8] = "char",
                                                       [GM_U16] = "unsigned short",
                                                       [GM_S16] = "short",
                                                       [GM_U32] = "unsigned",
                                                       [GM_S32] = "int",
                                                       [GM_U64] = "unsigned long long",
                                                       [GM_S64] = "long long",
                                                       [GM_F16] = "half",
                                                       [GM_BF16] = "__nv_bfloat16",
                                                       [GM_F32] = "float",
                                                       [GM_F64] = "double",
                                                       [GM_F16X2] = "half2",
                                                       [GM_BF16X2] = "__nv_bfloat162"};
    if (type->kind == GM_C_ARRAY)
        return gm_format(task, "%s[]", gm_c_type_text(task, type->target));
    if (type->target)
        return gm_format(task, "%s %c", gm_c_type_text(task, type->target),
                         type->kind == GM_C_POINTER ? '*' : '&');
    if (type->kind == GM_C_AUTO)
        return "auto";
    if (type->variety)
        return type->variety->name;
    return type->record ? type->record->name : scalars[type->scalar];
}
