/* Types, with the sizes that they have on a 64-bit Linux host. */
#include "src/front/launches/reader.h"

enum { MAX_DEPTH = 24, HANDLE_BYTES = 8 };

#define MAX_BYTES (UINT64_C(1) << 50)
/* The room that an array of unknown length is given inside a record. */
#define UNCOUNTED_BYTES (UINT64_C(1) << 40)

const h_type gm_h_void_type = {H_IS_VOID, .name = "void"};
const h_type gm_h_auto_type = {H_IS_AUTO, .name = "auto"};
const h_type gm_h_function_type = {H_IS_FUNCTION, .name = "__function"};
const h_type gm_h_list_type = {H_IS_LIST, .name = "{}"};
const h_type gm_h_tensor_type = {H_IS_TENSOR, .name = "__tensor"};

static const h_cause unread_cause = {.text = "a type that was not read"};
static const h_doubt unread = {.reason = &unread_cause};
const h_type gm_h_opaque_type = {H_IS_OPAQUE, .name = "?", .doubt = &unread};

#define NUMBER(type, spelling)                                                                     \
    { H_IS_NUMBER, .scalar = (type), .name = (spelling) }

static const h_type numbers[GM_TYPE_COUNT] = {[GM_PRED] = NUMBER(GM_PRED, "bool"),
                                              [GM_U8] = NUMBER(GM_U8, "unsigned char"),
                                              [GM_S8] = NUMBER(GM_S8, "char"),
                                              [GM_U16] = NUMBER(GM_U16, "unsigned short"),
                                              [GM_S16] = NUMBER(GM_S16, "short"),
                                              [GM_U32] = NUMBER(GM_U32, "unsigned int"),
                                              [GM_S32] = NUMBER(GM_S32, "int"),
                                              [GM_U64] = NUMBER(GM_U64, "unsigned long"),
                                              [GM_S64] = NUMBER(GM_S64, "long"),
                                              [GM_F16] = NUMBER(GM_F16, "__half"),
                                              [GM_BF16] = NUMBER(GM_BF16, "__nv_bfloat16"),
                                              [GM_F32] = NUMBER(GM_F32, "float"),
                                              [GM_F64] = NUMBER(GM_F64, "double"),
                                              [GM_E4M3] = NUMBER(GM_E4M3, "__nv_fp8_e4m3"),
                                              [GM_E5M2] = NUMBER(GM_E5M2, "__nv_fp8_e5m2")};
static const h_type twins[] = {NUMBER(GM_S8, "signed char"), NUMBER(GM_S64, "long long"),
                               NUMBER(GM_U64, "unsigned long long")};

const h_type *gm_h_number_type(gm_type scalar) {
    return &numbers[scalar];
}

const h_type *gm_h_builtin_type(const char *name) {
    static const h_type *const others[] = {&gm_h_void_type, &gm_h_function_type, &gm_h_tensor_type,
                                           &twins[0],       &twins[1],           &twins[2]};
    for (size_t i = 0; i < GM_COUNT(numbers); i++)
        if (numbers[i].name && gm_h_same(numbers[i].name, name))
            return &numbers[i];
    for (size_t i = 0; i < GM_COUNT(others); i++)
        if (gm_h_same(others[i]->name, name))
            return others[i];
    return NULL;
}

static const h_type *kept(h_reader *in, h_type type) {
    return type.depth > MAX_DEPTH ? &gm_h_opaque_type : gm_copy(in->task, &type, 1, sizeof type);
}

const h_type *gm_h_opaque(h_reader *in, const char *name, const h_doubt *doubt) {
    return kept(in, (h_type){H_IS_OPAQUE, .name = name, .doubt = doubt});
}

const h_type *gm_h_with_const(h_reader *in, const h_type *type, bool is_const) {
    if (type->is_const == is_const || type->kind == H_IS_REFERENCE)
        return type;
    h_type changed = *type;
    changed.is_const = is_const;
    if (type->kind == H_IS_ARRAY)
        changed.element = gm_h_with_const(in, type->element, is_const);
    return kept(in, changed);
}

static uint32_t depth_of(const h_type *type) {
    return type->record ? type->record->depth : type->depth;
}

const h_type *gm_h_derived(h_reader *in, h_kind kind, const h_type *element) {
    if (element->kind == H_IS_REFERENCE)
        element = element->element;
    return kept(in, (h_type){kind, .element = element, .depth = element->depth + 1});
}

const h_type *gm_h_array_of(h_reader *in, const h_type *element, h_value count) {
    h_type array = {H_IS_ARRAY,          element->is_const,    .element = element,
                    .count = count.bits, .doubt = count.doubt, .depth = depth_of(element) + 1};
    if (!count.doubt && count.bits > MAX_BYTES / GM_MAX(gm_h_size(element), 1))
        array.doubt = gm_h_doubt(in, "an array that is too large");
    if (element->record && !element->record->is_complete)
        return &gm_h_opaque_type;
    return kept(in, array);
}

const h_type *gm_h_decayed(h_reader *in, const h_type *type) {
    if (type->kind == H_IS_REFERENCE)
        type = type->element;
    return type->kind == H_IS_ARRAY ? gm_h_derived(in, H_IS_POINTER, type->element)
                                    : gm_h_with_const(in, type, false);
}

const char *gm_h_spelling(h_reader *in, const h_type *type) {
    if (!type->element)
        return type->is_const ? gm_format(in->task, "const %s", type->name) : type->name;
    const char *element = gm_h_spelling(in, type->element);
    if (type->kind == H_IS_ARRAY)
        return gm_format(in->task, "%s[%llu]", element, (unsigned long long)type->count);
    return gm_format(in->task, "%s %s%s", element, type->kind == H_IS_POINTER ? "*" : "&",
                     type->is_const ? "const" : "");
}

/* The outermost const does not count. */
bool gm_h_same_type(const h_type *a, const h_type *b) {
    if (a->kind != b->kind || a->doubt || b->doubt || a->count != b->count)
        return false;
    if (a->element)
        return a->element->is_const == b->element->is_const &&
               gm_h_same_type(a->element, b->element);
    if (a->record)
        return a->record == b->record;
    return a->enumeration == b->enumeration && gm_h_same(a->name, b->name);
}

uint64_t gm_h_size(const h_type *type) {
    switch (type->kind) {
    case H_IS_VOID: return 1;
    case H_IS_NUMBER: return gm_type_bytes(type->scalar);
    case H_IS_ARRAY: return type->doubt ? UNCOUNTED_BYTES : type->count * gm_h_size(type->element);
    case H_IS_RECORD: return type->record->size;
    default: return HANDLE_BYTES;
    }
}

uint64_t gm_h_alignment(const h_type *type) {
    return type->kind == H_IS_ARRAY    ? gm_h_alignment(type->element)
           : type->kind == H_IS_RECORD ? type->record->align
                                       : gm_h_size(type);
}

const h_doubt *gm_h_size_doubt(h_reader *in, const h_type *type) {
    switch (type->kind) {
    case H_IS_VOID:
    case H_IS_NUMBER:
    case H_IS_POINTER:
    case H_IS_FUNCTION:
    case H_IS_REFERENCE: return NULL;
    case H_IS_ARRAY: return type->doubt ? type->doubt : gm_h_size_doubt(in, type->element);
    case H_IS_RECORD:
        if (type->record->is_complete)
            return type->record->doubt;
        break;
    default: break;
    }
    return type->doubt ? type->doubt : gm_h_doubt(in, "the size of %.80s", type->name);
}

h_value gm_h_size_of(h_reader *in, const h_type *type) {
    h_value size = gm_h_integer(GM_U64, gm_h_size(type));
    size.doubt = gm_h_size_doubt(in, type);
    return size;
}
