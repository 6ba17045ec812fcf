/* Making, comparing and joining values. */
#include "src/front/launches/reader.h"

h_value gm_h_unknown(const h_type *type, const h_doubt *doubt) {
    return (h_value){
        .type = type, .category = gm_h_is_aggregate(type) ? H_LOCATION : H_VALUE, .doubt = doubt};
}

h_value gm_h_integer(gm_type type, uint64_t bits) {
    return (h_value){.type = gm_h_number_type(type), .bits = (uint64_t)gm_extend(bits, type)};
}

h_value gm_h_zero(const h_type *type) {
    return (h_value){.type = type};
}

h_value gm_h_void(void) {
    static const h_cause cause = {.text = "a value of no type"};
    static const h_doubt doubt = {.reason = &cause};
    return gm_h_unknown(&gm_h_void_type, &doubt);
}

h_value gm_h_location(h_object *object, const h_type *type) {
    return (h_value){.type = type, .category = H_LOCATION, .object = object};
}

h_value gm_h_moved(h_value location, uint64_t bytes, const h_type *type) {
    location.type = type;
    location.bits += bytes;
    location.extent = 0;
    if (bytes)
        location.slope = NULL;
    return location;
}

h_value gm_h_address(h_reader *in, h_value location) {
    location.category = H_VALUE;
    location.type = gm_h_derived(in, H_IS_POINTER, location.type);
    return location;
}

h_value gm_h_target(h_reader *in, h_value pointer) {
    if (pointer.type->kind != H_IS_POINTER) {
        const h_doubt *doubt = pointer.doubt ? pointer.doubt : gm_h_doubt(in, "an unread operator");
        return (h_value){.type = &gm_h_opaque_type, .category = H_LOCATION, .doubt = doubt};
    }
    pointer.category = H_LOCATION;
    pointer.type = pointer.type->element;
    pointer.is_temporary = false;
    if (!pointer.object && !pointer.doubt)
        pointer.doubt = gm_h_doubt(in, "what a null pointer points to");
    return pointer;
}

bool gm_h_is_zero(const h_value *value) {
    return !value->doubt && !value->bits && !value->object && !value->callable;
}

static bool same_callable(const h_callable *a, const h_callable *b) {
    return a == b || (a && b && !a->closure && !b->closure && !a->record && !b->record &&
                      !a->template_arguments.count && !b->template_arguments.count &&
                      a->candidates.items[0] == b->candidates.items[0]);
}

bool gm_h_same_value(const h_value *a, const h_value *b) {
    if (a->doubt || b->doubt || a->type->kind != b->type->kind || a->category != b->category)
        return false;
    if (a->type->kind == H_IS_FUNCTION && a->category == H_VALUE)
        return same_callable(a->callable, b->callable);
    return a->type->scalar == b->type->scalar && a->bits == b->bits && a->object == b->object &&
           a->callable == b->callable;
}

double gm_h_real(const h_value *number) {
    const gm_type_info *info = &gm_types[number->type->scalar];
    return info->is_float    ? number->real
           : info->is_signed ? (double)(int64_t)number->bits
                             : (double)number->bits;
}

h_truth gm_h_truth(const h_value *value) {
    if (value->type->kind == H_IS_POINTER && value->object)
        return value->object->may_be_null ? H_UNDECIDED : H_TRUE;
    if (value->doubt)
        return H_UNDECIDED;
    if (value->type->kind == H_IS_NUMBER)
        return gm_h_real(value) != 0 ? H_TRUE : H_FALSE;
    return gm_h_is_zero(value) ? H_FALSE : H_TRUE;
}

static bool is_untouched(const h_value *a, const h_value *b) {
    return a->doubt && a->doubt == b->doubt && a->type->kind == b->type->kind &&
           a->object == b->object && a->slope == b->slope && a->below == b->below &&
           a->draw == b->draw && a->is_exact == b->is_exact;
}

h_value gm_h_join_values(h_reader *in, const h_value *a, const h_value *b, const h_doubt *why) {
    h_value joined = *a;
    if (!gm_h_same_value(a, b) && !is_untouched(a, b)) {
        if (!why)
            why = gm_h_doubt(in, "which way the program went");
        joined = gm_h_unknown(a->type, gm_h_either(in, gm_h_either(in, a->doubt, b->doubt), why));
        joined.category = a->category;
        if (a->object && a->object == b->object && a->type->kind == b->type->kind) {
            joined.object = a->object;
        } else {
            gm_h_escape(in, a);
            gm_h_escape(in, b);
        }
    }
    joined.extent = a->extent == b->extent ? joined.extent : 0;
    joined.settings = a->settings | b->settings;
    return joined;
}
