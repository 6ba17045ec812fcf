/* Conversions from one type to another. */
#include "src/front/launches/objects/parts.h"

static h_value as_pointer(h_reader *in, h_value value, const h_type *type) {
    if (value.type->kind == H_IS_FUNCTION)
        return value;
    if (value.type->kind == H_IS_POINTER) {
        uint64_t offset = 0;
        if (value.object && type->element->record)
            if (!gm_h_find_base(in, value.type->element->record, type->element->record, &offset) &&
                value.type->element->record &&
                gm_h_find_base(in, type->element->record, value.type->element->record, &offset))
                offset = -offset;
        value.extent = type->element->record ? 0 : value.extent;
        value.bits += offset;
        value.type = type;
        return value;
    }
    if (value.type->kind == H_IS_OPAQUE && value.is_exact && value.doubt && value.doubt->count)
        return gm_h_undeclared_buffer(in, type, value.doubt);
    if (value.type->kind == H_IS_OPAQUE && value.is_temporary && type->kind == H_IS_POINTER) {
        value = gm_h_foreign_buffer(in, type, value.doubt);
        value.object->may_be_null = true;
        return value;
    }
    if (gm_h_is_zero(&value))
        return gm_h_zero(type);
    return gm_h_unknown(type, value.doubt ? value.doubt : gm_h_doubt(in, "an address"));
}

static h_value as_scalar(h_reader *in, h_value value, const h_type *type) {
    if (type->kind == H_IS_TENSOR)
        return value.type->kind == H_IS_TENSOR && value.tensor ? value : gm_h_new_tensor(in);
    if (type->kind == H_IS_NUMBER)
        return gm_h_convert_number(in, value, type);
    if (type->kind == H_IS_POINTER)
        return as_pointer(in, value, type);
    if (type->kind == H_IS_FUNCTION && (value.type->kind == H_IS_FUNCTION || gm_h_is_zero(&value)))
        return value.type->kind == H_IS_FUNCTION ? value : gm_h_zero(type);
    const h_doubt *doubt = gm_h_either(
        in, value.doubt, gm_h_doubt(in, "a value of type %.80s", gm_h_spelling(in, type)));
    if (value.type->kind == H_IS_FUNCTION)
        gm_h_hand_over(in, value, doubt);
    gm_h_escape(in, &value);
    return gm_h_unknown(type, doubt);
}

h_value gm_h_convert(h_reader *in, h_value value, const h_type *type) {
    if (type->record && value.type->record == type->record && value.is_temporary)
        return value;
    if (gm_h_is_aggregate(type) || (value.type->kind == H_IS_LIST && value.list)) {
        h_value location = gm_h_temporary(in, type);
        gm_h_initialise(in, location, value);
        return gm_h_is_aggregate(type) ? location : gm_h_load(in, location);
    }
    h_value converted;
    if (value.type->record && value.category == H_LOCATION) {
        if (gm_h_call_member(in, value, "operator", (h_values){0}, &converted) &&
            !converted.type->record)
            return as_scalar(in, gm_h_load(in, converted), type);
        converted = gm_h_unknown(&gm_h_opaque_type, gm_h_doubt(in, "a conversion"));
        gm_h_hand_over(in, value, converted.doubt);
        return as_scalar(in, converted, type);
    }
    return as_scalar(in, gm_h_load(in, value), type);
}
