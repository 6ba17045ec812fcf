/* Variables and their addresses. A variable is first taken to fit in registers, and a pointer to
 * stay in one space; where later code shows otherwise, that is noted for the next attempt. */
#include "src/front/cudac/reader.h"

gm_c_value gm_c_from_parts(const gm_c_type *type, const gm_value *parts) {
    return type->scalar ? (gm_c_value){type, .bits = *parts} : (gm_c_value){type, .parts = parts};
}

gm_c_value gm_c_new_variable(gm_c_reader *reader, const gm_c_type *type, gm_variable variable) {
    uint32_t natural = gm_c_align(type);
    variable.bytes = gm_c_bytes(type);
    variable.align = GM_MAX(variable.align, natural);
    variable.type = gm_c_sole_scalar(type);
    variable.element_bytes = (uint32_t)gm_c_bytes(gm_c_innermost(type));
    variable.place = reader->builder.place;
    for (const gm_c_type *at = type; at->kind == GM_C_ARRAY && type->length; at = at->target) {
        if (variable.rank == GM_MAX_RANK)
            GM_C_FAIL(reader, NULL, "an array can have at most %d dimensions", GM_MAX_RANK);
        variable.shape[variable.rank++] = at->length;
    }
    gm_c_spend(&reader->parser, variable.place, 2);
    return (gm_c_value){type, GM_C_MEMORY, .origin = {variable.space},
                        .variable = gm_add_variable(&reader->builder, variable)};
}

gm_c_value gm_c_locate(gm_c_reader *reader, gm_c_value value) {
    gm_space space = value.origin.space;
    if (value.storage == GM_C_MEMORY && !value.bits)
        value.bits = gm_c_compute(reader, (gm_inst){GM_OP_ADDRESS, gm_c_address_type(space),
                                                    .space = space, .variable = value.variable});
    return value;
}

static void learn(gm_c_reader *reader, const gm_c_local *local, uint64_t need) {
    *gm_map_at(reader->task, &reader->lessons->needs, local->serial) |= need;
    reader->lessons->is_new = true;
}

static gm_c_value local_memory(gm_c_reader *reader, const gm_c_type *type, const char *name,
                               uint32_t align) {
    gm_variable variable = {name, .space = GM_SPACE_LOCAL, .align = align};
    return gm_c_new_variable(reader, type, variable);
}

gm_c_value gm_c_new_local(gm_c_reader *reader, const gm_c_type *type, const char *name,
                          uint32_t align) {
    uint64_t serial = ++reader->local_count;
    const uint64_t *learnt = gm_map_find(&reader->lessons->needs, serial);
    uint64_t needs = learnt ? *learnt : 0;
    if (needs & GM_C_NEEDS_MEMORY || !gm_c_fits_registers(type))
        return local_memory(reader, type, name, align);
    gm_value *registers = gm_c_new_parts(reader, type);
    for (uint64_t i = 0, count = gm_c_scalar_count(type); i < count; i++)
        registers[i] = gm_new_register(&reader->builder);
    gm_c_local *local = GM_NEW(reader->task, gm_c_local, 1);
    local->serial = serial;
    local->has_origin =
        type->kind != GM_C_POINTER || needs & GM_C_NEEDS_GENERIC || reader->lessons->is_all_generic;
    return (gm_c_value){type, GM_C_REGISTERS, .parts = registers, .local = local};
}

static gm_type register_type(gm_c_value variable, gm_type type) {
    return variable.type->kind == GM_C_POINTER ? gm_c_address_type(variable.local->origin.space)
                                               : type;
}

static gm_c_value read_registers(gm_c_reader *reader, gm_c_value variable, const gm_c_type *type) {
    if (variable.half)
        return (gm_c_value){type,
                            .bits = gm_c_unpack_half(reader, *variable.parts, variable.half == 2)};
    gm_value *parts = gm_c_new_parts(reader, type);
    const gm_c_leaf *leaves = gm_c_leaves(reader, type);
    for (size_t i = 0; leaves[i].type; i++)
        parts[i] = GM_C_OP(reader, MOV, register_type(variable, leaves[i].type), variable.parts[i]);
    gm_c_value copy = gm_c_from_parts(type, parts);
    variable.local->has_origin = true;
    copy.origin = variable.local->origin;
    return copy;
}

static gm_c_value decayed(gm_c_reader *reader, gm_c_value array) {
    gm_c_value element = gm_c_in_memory(reader, array);
    element.type = array.type->target;
    return gm_c_address(reader, element);
}

gm_c_value gm_c_read(gm_c_reader *reader, gm_c_value value) {
    if (value.type->kind == GM_C_ARRAY)
        return decayed(reader, value);
    if (value.type->kind == GM_C_VOID)
        GM_C_FAIL(reader, NULL, "this has type void, so it has no value");
    const gm_c_type *type = gm_c_unqualified(reader->task, value.type);
    if (value.constants)
        return gm_c_from_parts(type, value.constants);
    if (value.storage == GM_C_REGISTERS)
        return read_registers(reader, value, type);
    if (value.storage == GM_C_TEMPORARY) {
        value.type = type;
        return value;
    }
    if (!gm_c_bytes(type))
        GM_C_FAIL(reader, NULL, "%s is not defined", GM_C_TYPE_TEXT(reader, value));
    gm_value *parts = gm_c_new_parts(reader, type);
    gm_c_load(reader, value, 0, parts);
    return gm_c_from_parts(type, parts);
}

static gm_c_value with_origin_of(gm_c_reader *reader, gm_c_local *local, gm_c_value pointer) {
    if (!local->has_origin)
        local->origin = pointer.origin;
    local->has_origin = true;
    if (local->origin.space == GM_SPACE_GENERIC)
        return gm_c_generic(reader, pointer);
    if (local->origin.space != pointer.origin.space ||
        local->origin.is_read_only > pointer.origin.is_read_only)
        learn(reader, local, GM_C_NEEDS_GENERIC);
    return pointer;
}

static void write_half(gm_c_reader *reader, gm_c_value target, gm_value bits) {
    gm_value selector = gm_c_bits(reader, target.half == 1 ? 0x3254 : 0x5410);
    gm_c_move(reader, GM_U32, *target.parts,
              GM_C_OP(reader, PRMT, GM_U32, *target.parts, bits, selector));
}

void gm_c_write(gm_c_reader *reader, gm_c_value target, gm_c_value temporary) {
    reader->write_count++;
    if (target.storage == GM_C_MEMORY) {
        temporary = gm_c_generic(reader, temporary);
        gm_c_store(reader, gm_c_locate(reader, target), gm_c_parts(&temporary));
        return;
    }
    if (target.half) {
        write_half(reader, target, temporary.bits);
        return;
    }
    if (target.type->kind == GM_C_POINTER)
        temporary = with_origin_of(reader, target.local, temporary);
    const gm_c_leaf *leaves = gm_c_leaves(reader, target.type);
    for (size_t i = 0; leaves[i].type; i++)
        gm_c_move(reader, register_type(target, leaves[i].type), target.parts[i],
                  gm_c_parts(&temporary)[i]);
}

gm_c_value gm_c_materialised(gm_c_reader *reader, gm_c_value value) {
    value.is_expiring = false;
    if (value.storage != GM_C_TEMPORARY)
        return value;
    gm_c_value variable = gm_c_locate(reader, gm_c_new_local(reader, value.type, "a temporary", 0));
    gm_c_write(reader, variable, value);
    return variable;
}

gm_c_value gm_c_in_memory(gm_c_reader *reader, gm_c_value value) {
    if (value.storage == GM_C_MEMORY)
        return gm_c_locate(reader, value);
    if (value.storage == GM_C_REGISTERS)
        learn(reader, value.local, GM_C_NEEDS_MEMORY);
    gm_c_value copy = gm_c_locate(reader, local_memory(reader, value.type, "a temporary", 0));
    gm_c_write(reader, copy, value.type->kind == GM_C_ARRAY ? value : gm_c_read(reader, value));
    return copy;
}

gm_c_value gm_c_address(gm_c_reader *reader, gm_c_value value) {
    value = gm_c_in_memory(reader, value);
    gm_type type = gm_c_address_type(value.origin.space);
    if (value.offset)
        value.bits =
            GM_C_OP(reader, ADD, type, value.bits, gm_c_integer(reader, type, value.offset).bits);
    const gm_c_type *pointer = gm_c_derive(reader->task, GM_C_POINTER, value.type, 0);
    gm_c_check_size(reader->task, reader->builder.place, pointer);
    return (gm_c_value){pointer, .bits = value.bits, .origin = value.origin,
                        .subscripts = value.subscripts};
}

gm_c_value gm_c_dereference(gm_c_reader *reader, gm_c_value pointer) {
    pointer = gm_c_read(reader, pointer);
    if (pointer.type->kind != GM_C_POINTER)
        GM_C_FAIL(reader, NULL, "expected a pointer, but this has type %s",
                  GM_C_TYPE_TEXT(reader, pointer));
    if (pointer.type->target->kind == GM_C_VOID)
        GM_C_FAIL(reader, "cast it to the type that it points to", "this is a pointer to void");
    return (gm_c_value){pointer.type->target, GM_C_MEMORY, pointer.bits, .origin = pointer.origin,
                        .subscripts = pointer.subscripts};
}
