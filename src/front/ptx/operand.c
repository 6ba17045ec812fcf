/* An instruction's operands, checked and turned into values. */
#include "src/front/ptx/lower.h"

enum { HANDLE_ALIGN = 16 };

void gm_ptx_refuse(const gm_ptx_lowering *l, const gm_ptx_atom *atom, const char *what) {
    gm_place place = gm_ptx_place(l->parser.module->source, &atom->token);
    uint32_t index;
    if (atom->token.kind == GM_PTX_NAME && !gm_ptx_find(l, atom, &index))
        gm_fail(l->scratch, place, "'%.*s' is not declared as %s", GM_PTX_SPELLING(atom->token),
                what);
    gm_ptx_misfit(l, place,
                  gm_format(l->scratch, "%.200s needs %s here, not '%.*s'", l->mnemonic->text, what,
                            GM_PTX_SPELLING(atom->token)));
}

const gm_ptx_operand *gm_ptx_operand_at(const gm_ptx_lowering *l, uint32_t operand) {
    if (operand >= l->statement->operand_count)
        gm_ptx_misfit(l, l->statement->at,
                      gm_format(l->scratch, "%.200s has too few operands", l->mnemonic->text));
    return &l->statement->operands[operand];
}

const gm_ptx_atom *gm_ptx_atom_at(const gm_ptx_lowering *l, uint32_t operand) {
    const gm_ptx_operand *found = gm_ptx_operand_at(l, operand);
    gm_ptx_require(l, found->count == 1 && found->kind <= GM_PTX_VECTOR);
    return found->atoms;
}

/* The element that V.y names in a vector register. Other endings are the opcode's business. */
static uint32_t part_named(const gm_ptx_lowering *l, const gm_ptx_atom *atom,
                           const gm_ptx_symbol *symbol) {
    bool has_ending = gm_ptx_stem_length(&atom->token) < atom->token.length;
    if (symbol->width == 1) {
        if (has_ending && l->no_rule && l->mnemonic->opcode->lower != gm_ptx_video)
            gm_ptx_refuse(l, atom, "a whole register");
        return 0;
    }
    gm_ptx_require(l, has_ending);
    int part = gm_ptx_element_named(&atom->token);
    if (part < 0 || (uint32_t)part >= symbol->width)
        gm_ptx_refuse(l, atom, "one element of a vector");
    return (uint32_t)part;
}

static gm_ptx_register named_register(gm_ptx_lowering *l, const gm_ptx_atom *atom,
                                      const gm_ptx_symbol *symbol, uint32_t index, gm_type type) {
    uint32_t part = part_named(l, atom, symbol);
    if (type == GM_PRED && symbol->type != GM_PRED)
        gm_ptx_refuse(l, atom, "a predicate");
    if (gm_types[symbol->type].bits < gm_types[type].bits)
        gm_ptx_refuse(l, atom, gm_format(l->scratch, "a register of %u bits", gm_types[type].bits));
    return (gm_ptx_register){gm_ptx_register_of(l, l->frame, symbol, index, part), symbol->type};
}

static uint64_t offset_unit(const gm_ptx_atom *atom, const gm_ptx_symbol *symbol) {
    return atom->is_indexed && symbol ? gm_type_bytes(symbol->type) * symbol->width : 1;
}

static int64_t byte_offset(const gm_ptx_atom *atom, const gm_ptx_symbol *symbol) {
    return (int64_t)((uint64_t)atom->offset * offset_unit(atom, symbol));
}

/* Moves an array's address on by the register in its brackets, which ptxas takes as unsigned. */
static gm_value add_index(gm_ptx_lowering *l, const gm_ptx_atom *atom, const gm_ptx_symbol *array,
                          gm_value address, gm_type type) {
    if (!atom->index)
        return address;
    uint32_t number;
    const gm_ptx_symbol *symbol = gm_ptx_find(l, atom->index, &number);
    gm_type from = gm_ptx_unsigned(symbol ? gm_types[symbol->type].bits : 32);
    gm_value index = gm_ptx_resize(l, gm_ptx_read(l, atom->index, from), from, type, GM_FREE);
    gm_value bytes =
        gm_ptx_step(l, GM_OP_MUL, type, index, gm_ptx_number(l, offset_unit(atom, array)));
    return gm_ptx_step(l, GM_OP_ADD, type, address, bytes);
}

static gm_value address_of(gm_ptx_lowering *l, const gm_ptx_symbol *symbol, gm_type type) {
    if (symbol->kind != GM_PTX_VARIABLE) /* a handle, which only what is not modelled follows */
        return gm_ptx_number(l, (uint64_t)symbol->id * HANDLE_ALIGN);
    if (symbol->pointee.text)
        return gm_ptx_unknown(l,
                              gm_format(l->builder.task, "the addresses that %.*s starts with",
                                        GM_PTX_SPELLING(symbol->name)),
                              GM_AFFECTS_ALL);
    uint32_t variable = gm_ptx_variable_of(l, symbol);
    return gm_ptx_part_of(
        l, (gm_inst){GM_OP_ADDRESS, gm_types[type].bits == 32 ? GM_U32 : GM_U64,
                     .space = l->builder.program->variables.items[variable - 1].space,
                     .variable = variable});
}

gm_value gm_ptx_read(gm_ptx_lowering *l, const gm_ptx_atom *atom, gm_type type) {
    gm_type whole = type ? type : GM_U64;
    if (atom->token.kind != GM_PTX_NAME)
        return gm_ptx_number(l, gm_ptx_literal(&atom->token, whole));
    uint32_t index;
    const gm_ptx_symbol *symbol = gm_ptx_find(l, atom, &index);
    gm_value value;
    if (!symbol)
        value = gm_ptx_special(l, atom, type);
    else if (symbol->kind == GM_PTX_REGISTER)
        value = named_register(l, atom, symbol, index, type).value;
    else
        value = address_of(l, symbol, type);
    if (atom->is_inverted || atom->is_negated)
        value = gm_ptx_part(l, atom->is_inverted ? GM_OP_NOT : GM_OP_NEG,
                            atom->is_inverted ? GM_PRED : whole, value, GM_NO_VALUE);
    whole = gm_ptx_unsigned(gm_types[whole].bits);
    if (symbol)
        value = add_index(l, atom, symbol, value, whole);
    if (!atom->offset)
        return value;
    return gm_ptx_part(l, GM_OP_ADD, whole, value,
                       gm_ptx_number(l, (uint64_t)byte_offset(atom, symbol) & gm_type_mask(whole)));
}

gm_value gm_ptx_source(gm_ptx_lowering *l, uint32_t operand, gm_type type) {
    return gm_ptx_read(l, gm_ptx_atom_at(l, operand), type);
}

gm_ptx_registers gm_ptx_whole_vector(gm_ptx_lowering *l, const gm_ptx_atom *atom) {
    gm_ptx_registers parts = {0};
    uint32_t index;
    const gm_ptx_symbol *symbol = gm_ptx_find(l, atom, &index);
    if (!symbol || symbol->kind != GM_PTX_REGISTER || symbol->width == 1 ||
        memchr(atom->token.text, '.', atom->token.length))
        return parts;
    for (uint32_t i = 0; i < symbol->width; i++)
        GM_PUSH(l->scratch, parts,
                (gm_ptx_register){gm_ptx_register_of(l, l->frame, symbol, index, i), symbol->type});
    return parts;
}

void gm_ptx_read_all(gm_ptx_lowering *l, const gm_ptx_atom *atom, gm_type type,
                     gm_ptx_values *values) {
    uint32_t index;
    gm_ptx_registers parts = gm_ptx_whole_vector(l, atom);
    if (parts.count)
        GM_EACH (gm_ptx_register, part, parts)
            GM_PUSH(l->scratch, *values, part->value);
    else if (gm_ptx_spells(&atom->token, "_"))
        GM_PUSH(l->scratch, *values, gm_ptx_number(l, 0));
    else if (!gm_ptx_find(l, atom, &index) && gm_ptx_is_special_vector(&atom->token))
        for (uint32_t axis = 0; axis < 4; axis++)
            GM_PUSH(l->scratch, *values, gm_ptx_special_element(l, &atom->token, axis, type));
    else
        GM_PUSH(l->scratch, *values, gm_ptx_read(l, atom, type));
}

uint32_t gm_ptx_sources(gm_ptx_lowering *l, uint32_t operand, gm_type type, gm_ptx_values *values) {
    const gm_ptx_operand *found = gm_ptx_operand_at(l, operand);
    gm_ptx_require(l, found->kind <= GM_PTX_VECTOR || !type);
    size_t before = values->count;
    for (uint32_t i = 0; i < found->count; i++)
        gm_ptx_read_all(l, &found->atoms[i], type, values);
    return (uint32_t)(values->count - before);
}

gm_ptx_values gm_ptx_sources_from(gm_ptx_lowering *l, uint32_t first) {
    gm_ptx_values sources = {0};
    for (uint32_t i = first; i < l->statement->operand_count; i++)
        gm_ptx_sources(l, i, GM_VOID, &sources);
    return sources;
}

uint64_t gm_ptx_immediate(const gm_ptx_lowering *l, uint32_t operand) {
    const gm_ptx_atom *atom = gm_ptx_atom_at(l, operand);
    if (!gm_ptx_is_integer(&atom->token))
        gm_ptx_refuse(l, atom, "a whole number");
    return atom->token.bits;
}

gm_ptx_register gm_ptx_written(gm_ptx_lowering *l, const gm_ptx_atom *atom, gm_type type) {
    if (gm_ptx_spells(&atom->token, "_"))
        return (gm_ptx_register){gm_new_register(&l->builder)};
    uint32_t index;
    const gm_ptx_symbol *symbol = gm_ptx_find(l, atom, &index);
    if (!symbol || symbol->kind != GM_PTX_REGISTER || atom->offset || atom->is_inverted)
        gm_ptx_refuse(l, atom, "a register");
    return named_register(l, atom, symbol, index, type);
}

gm_ptx_registers gm_ptx_destinations(gm_ptx_lowering *l, gm_type type) {
    const gm_ptx_operand *found = gm_ptx_operand_at(l, 0);
    gm_ptx_require(l, found->kind <= GM_PTX_VECTOR);
    gm_ptx_registers registers = gm_ptx_whole_vector(l, found->atoms);
    for (uint32_t i = registers.count ? 1 : 0; i < found->count; i++)
        GM_PUSH(l->scratch, registers,
                gm_ptx_written(l, &found->atoms[i],
                               i && found->kind == GM_PTX_SCALAR ? GM_PRED : type));
    return registers;
}

gm_ptx_values gm_ptx_results(gm_ptx_lowering *l, gm_type type) {
    gm_ptx_registers registers = gm_ptx_destinations(l, type);
    gm_ptx_values values = {0};
    GM_EACH (gm_ptx_register, each, registers)
        GM_PUSH(l->scratch, values, each->value);
    return values;
}

void gm_ptx_note_pointer(gm_ptx_lowering *l, gm_value value) {
    const uint64_t *parameter = gm_map_find(&l->parameters, value);
    if (parameter)
        l->builder.program->variables.items[*parameter - 1].is_pointer = true;
}

static gm_ptx_address variable_address(gm_ptx_lowering *l, const gm_ptx_atom *atom,
                                       const gm_ptx_symbol *symbol, gm_space space) {
    if (space && space != symbol->space)
        gm_ptx_refuse(l, atom, gm_format(l->scratch, "a %s variable", gm_space_name(space)));
    uint32_t variable = gm_ptx_variable_of(l, symbol);
    return (gm_ptx_address){.base =
                                add_index(l, atom, symbol, address_of(l, symbol, GM_U64), GM_U64),
                            .offset = byte_offset(atom, symbol),
                            .space = l->builder.program->variables.items[variable - 1].space,
                            .variable = variable,
                            .symbol = symbol};
}

/* The passes count on offsets that are far from overflowing. */
static gm_ptx_address with_short_offset(gm_ptx_lowering *l, gm_ptx_address address) {
    if (address.offset >= INT32_MIN && address.offset <= INT32_MAX)
        return address;
    address.base =
        gm_ptx_step(l, GM_OP_ADD, GM_U64, address.base, gm_ptx_number(l, (uint64_t)address.offset));
    address.offset = 0;
    return address;
}

gm_ptx_address gm_ptx_address_at(gm_ptx_lowering *l, uint32_t operand, gm_space space) {
    const gm_ptx_operand *found = gm_ptx_operand_at(l, operand);
    gm_ptx_require(l, found->count == 1);
    uint32_t index;
    const gm_ptx_symbol *symbol = gm_ptx_find(l, found->atoms, &index);
    bool is_variable = symbol && symbol->kind == GM_PTX_VARIABLE;
    if (found->atoms->is_indexed ? !is_variable : found->kind != GM_PTX_ADDRESS)
        gm_ptx_refuse(l, found->atoms, "an address in brackets");
    if (is_variable)
        return with_short_offset(l, variable_address(l, found->atoms, symbol, space));
    if (space == GM_SPACE_PARAM && l->frame->caller && !gm_ptx_has(l->mnemonic, "param::entry"))
        space = GM_SPACE_LOCAL;
    if (space == GM_SPACE_CONSTANT && l->has_constant_buffers) /* those lie in global memory */
        space = GM_SPACE_GENERIC;
    gm_ptx_atom base = {found->atoms->token};
    gm_ptx_address address = {gm_ptx_read(l, &base, GM_VOID), found->atoms->offset, space};
    if (space == GM_SPACE_GLOBAL || space == GM_SPACE_GENERIC)
        gm_ptx_note_pointer(l, address.base);
    return with_short_offset(l, address);
}

gm_value gm_ptx_whole_address(gm_ptx_lowering *l, uint32_t operand, gm_space space) {
    gm_ptx_address address = gm_ptx_address_at(l, operand, space);
    if (!address.offset)
        return address.base;
    gm_type type = address.space == GM_SPACE_SHARED ? GM_U32 : GM_U64;
    return gm_ptx_part(l, GM_OP_ADD, type, address.base,
                       gm_ptx_number(l, (uint64_t)address.offset & gm_type_mask(type)));
}

gm_ptx_values gm_ptx_object_at(gm_ptx_lowering *l, uint32_t operand) {
    const gm_ptx_operand *found = gm_ptx_operand_at(l, operand);
    if (found->kind != GM_PTX_ADDRESS)
        gm_ptx_refuse(l, found->atoms, "an address in brackets");
    gm_ptx_values parts = {0};
    gm_ptx_sources(l, operand, GM_VOID, &parts);
    return parts;
}

void gm_ptx_expect_count(const gm_ptx_lowering *l, size_t found, uint32_t wanted,
                         const char *what) {
    if (found != wanted)
        gm_ptx_misfit(l, l->statement->at,
                      gm_format(l->scratch, "%.200s has the wrong number of %s: %zu, not %u",
                                l->mnemonic->text, what, found, wanted));
}
