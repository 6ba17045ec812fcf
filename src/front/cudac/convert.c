/* C's conversions. */
#include "src/front/cudac/reader.h"

gm_type gm_c_promoted(gm_type type) {
    return !gm_types[type].is_float && gm_types[type].bits < 32 ? GM_S32 : type;
}

gm_type gm_c_common_type(gm_type a, gm_type b) {
    a = gm_c_promoted(a);
    b = gm_c_promoted(b);
    const gm_type_info *left = &gm_types[a], *right = &gm_types[b];
    if (left->half || right->half)
        return left->half ? a : b;
    if (left->is_float != right->is_float)
        return left->is_float ? a : b;
    if (left->bits != right->bits)
        return left->bits > right->bits ? a : b;
    if (left->is_float)
        return a == b ? a : GM_F32;
    return left->is_signed ? b : a;
}

static bool is_long_long(const gm_c_type *type) {
    if (gm_c_is_enum(type))
        return type->variety->underlying && is_long_long(type->variety->underlying);
    return !type->variety && gm_c_bytes(type) == 8;
}

const gm_c_type *gm_c_arithmetic_type(const gm_c_type *a, const gm_c_type *b) {
    gm_type scalar = gm_c_common_type(a->scalar, b->scalar);
    return is_long_long(a) || is_long_long(b) ? gm_c_scalar(scalar) : gm_c_twin(scalar);
}

gm_value gm_c_convert_bits(gm_c_reader *reader, gm_value bits, gm_type from, gm_type to) {
    const gm_type_info *source = &gm_types[from], *target = &gm_types[to];
    if (from == to || (!source->is_float && !target->is_float && source->bits == target->bits))
        return bits;
    if (to == GM_PRED)
        return gm_c_compare(reader, GM_LESS | GM_GREATER | (source->is_float ? GM_UNORDERED : 0),
                            from, bits, gm_c_bits(reader, 0));
    if (from == GM_PRED) {
        gm_value one = target->is_float ? gm_c_real(reader, to, 1).bits : gm_c_bits(reader, 1);
        return GM_C_OP(reader, SELECT, to, one, gm_c_bits(reader, 0), bits);
    }
    bool truncates = source->is_float && !target->is_float;
    /* nvcc saturates to 32 bits and keeps the low ones. */
    if (truncates && target->bits < 32) {
        gm_type wide = target->is_signed ? GM_S32 : GM_U32;
        return gm_c_convert_bits(reader, gm_c_convert_bits(reader, bits, from, wide), wide, to);
    }
    return gm_c_compute(reader, (gm_inst){GM_OP_CVT, to, from,
                                          .rounding = truncates ? GM_ROUND_ZERO : GM_ROUND_NEAREST,
                                          GM_SOURCES(bits)});
}

gm_value gm_c_pack_halves(gm_c_reader *reader, gm_value low, gm_value high) {
    return GM_C_OP(reader, PRMT, GM_U32, low, high, gm_c_bits(reader, 0x5410));
}

gm_value gm_c_unpack_half(gm_c_reader *reader, gm_value pair, bool is_high) {
    if (is_high)
        return GM_C_OP(reader, SHR, GM_U32, pair, gm_c_bits(reader, 16));
    return gm_c_convert_bits(reader, pair, GM_U32, GM_U16);
}

gm_c_value gm_c_generic(gm_c_reader *reader, gm_c_value pointer) {
    gm_space space = pointer.origin.space;
    if (pointer.type->kind != GM_C_POINTER || space == GM_SPACE_GENERIC)
        return pointer;
    gm_value wide = gm_c_convert_bits(reader, pointer.bits, gm_c_address_type(space), GM_U64);
    gm_inst inst = {GM_OP_TO_GENERIC, GM_U64, .space = space, GM_SOURCES(wide)};
    return (gm_c_value){pointer.type, .bits = gm_c_compute(reader, inst)};
}

static bool is_number(const gm_c_type *type) {
    return type->kind == GM_C_ARITHMETIC && !gm_types[type->scalar].half;
}

static bool keeps_its_bits(const gm_c_type *from, const gm_c_type *to) {
    if (from->kind == GM_C_POINTER && to->kind == GM_C_POINTER &&
        (from->target->kind == GM_C_VOID || to->target->kind == GM_C_VOID ||
         gm_c_base_distance(from->target, to->target) > 0))
        return true;
    return gm_c_same_type(from, to) || gm_c_are_index_vectors(from, to);
}

_Noreturn static void fail_to_convert(gm_c_reader *reader, const gm_c_type *from,
                                      const gm_c_type *to) {
    const gm_c_class *class = gm_c_class_of(from);
    if (class && (class->lambda || class->function.count))
        GM_C_REFUSE(reader, "this use of %s", from->record->name);
    const char *hint = NULL;
    if (from->kind == GM_C_POINTER)
        hint = to->kind == GM_C_POINTER ? "cast the pointer" : "is a subscript or a * missing?";
    else if (to->kind == GM_C_POINTER)
        hint = "is an & missing?";
    else if (from->record && is_number(to))
        hint = "name one of its members, such as .x";
    GM_C_FAIL(reader, hint, "cannot convert %s to %s", gm_c_type_text(reader->task, from),
              gm_c_type_text(reader->task, to));
}

gm_c_value gm_c_convert(gm_c_reader *reader, gm_c_value value, const gm_c_type *type) {
    /* A condition may use an explicit conversion. */
    gm_c_value own = gm_c_convert_class(reader, value, type, type->scalar == GM_PRED);
    value = gm_c_read(reader, own.type ? own : value);
    const gm_c_type *from = value.type;
    type = gm_c_unqualified(reader->task, type);
    if (keeps_its_bits(from, type)) {
        value.type = type;
        return value;
    }
    if (is_number(from) && is_number(type))
        return (gm_c_value){
            type, .bits = gm_c_convert_bits(reader, value.bits, from->scalar, type->scalar)};
    if (from->kind == GM_C_POINTER && type->scalar == GM_PRED)
        return gm_c_temporary(
            GM_PRED, gm_c_convert_bits(reader, gm_c_generic(reader, value).bits, GM_U64, GM_PRED));
    if (type->kind == GM_C_POINTER && gm_c_is_integer(from) && value.bits == gm_c_bits(reader, 0))
        return (gm_c_value){type, .bits = value.bits};
    fail_to_convert(reader, from, type);
}

gm_value gm_c_as(gm_c_reader *reader, gm_c_value value, gm_type type) {
    return gm_c_convert(reader, value, gm_c_scalar(type)).bits;
}

gm_c_value gm_c_cast(gm_c_reader *reader, gm_c_value value, const gm_c_type *type) {
    if (type->kind == GM_C_VOID)
        return gm_c_temporary(GM_VOID, GM_NO_VALUE);
    if (type->kind == GM_C_REFERENCE) {
        if (gm_c_base_distance(value.type, type->target) > 0)
            value = gm_c_as_base(reader, value, type->target);
        if (!gm_c_same_type(value.type, type->target))
            value = gm_c_in_memory(reader, value);
        value.constants = NULL;
        value.type = type->target;
        value.variable = 0;
        return value;
    }
    gm_c_value own = gm_c_convert_class(reader, value, type, true);
    value = gm_c_read(reader, own.type ? own : value);
    if (type->kind == GM_C_POINTER && gm_c_is_integer(value.type))
        return (gm_c_value){type, .bits = gm_c_as(reader, value, GM_U64)};
    if (value.type->kind == GM_C_POINTER && type->kind == GM_C_POINTER)
        value.type = type;
    else if (value.type->kind == GM_C_POINTER && gm_c_is_integer(type))
        value = gm_c_temporary(GM_U64, gm_c_generic(reader, value).bits);
    return gm_c_convert(reader, value, type);
}
