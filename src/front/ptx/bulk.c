/* Bulk copies, plain and of tensors, and the tensor maps that a kernel builds for them. */
#include "src/front/ptx/lower.h"

enum { MAX_TENSOR_RANK = 5, FOUR_ROWS_COORDINATES = 5, UNIT_BYTES = 16 };

typedef struct copy {
    gm_inst inst;
    gm_value sources[GM_BULK_COORDINATES + 2 * MAX_TENSOR_RANK];
    uint32_t next_operand;
} copy;

/* The first space that the mnemonic names is where the data goes, and the last where it is from. */
static gm_space destination_space(const gm_ptx_mnemonic *mnemonic) {
    for (const char *dot = strchr(mnemonic->text, '.'); dot; dot = strchr(dot + 1, '.')) {
        gm_space space = gm_ptx_space_named(dot + 1, strcspn(dot + 1, "."));
        if (space)
            return space;
    }
    return GM_SPACE_GENERIC;
}

static gm_bulk direction_of(const gm_ptx_lowering *l) {
    gm_space to = destination_space(l->mnemonic), from = l->mnemonic->space;
    if (gm_ptx_has(l->mnemonic, "prefetch"))
        return GM_BULK_PREFETCH;
    if (to == GM_SPACE_GLOBAL && from == GM_SPACE_SHARED)
        return GM_BULK_STORE;
    if (to == GM_SPACE_SHARED && from == GM_SPACE_GLOBAL)
        return GM_BULK_LOAD;
    if (!gm_ptx_has(l->mnemonic, "shared::cluster") || !gm_ptx_has(l->mnemonic, "shared::cta") ||
        gm_ptx_has(l->mnemonic, "tensor"))
        gm_ptx_misfit(l, l->statement->at,
                      "a bulk copy goes between .global and shared memory, or from .shared::cta "
                      "to .shared::cluster");
    return GM_BULK_TO_CLUSTER;
}

static void read_tensor_form(const gm_ptx_lowering *l, gm_inst *inst) {
    const gm_ptx_mnemonic *mnemonic = l->mnemonic;
    inst->rank = (uint8_t)(1 + gm_ptx_which(mnemonic, "1d 2d 3d 4d 5d"));
    if (!inst->rank)
        gm_ptx_misfit(l, l->statement->at, "a copy of a tensor needs its rank, from .1d to .5d");
    gm_ptx_require(l, gm_ptx_which(mnemonic, "im2col::w im2col::w::128") < 0);
    if (gm_ptx_which(mnemonic, "im2col im2col_no_offs") >= 0)
        inst->box = GM_BOX_IM2COL;
    if (gm_ptx_which(mnemonic, "tile::gather4 tile::scatter4") >= 0)
        inst->box = GM_BOX_FOUR_ROWS;
    if (inst->box == GM_BOX_IM2COL ? inst->rank < 3 : inst->box && inst->rank != 2)
        gm_ptx_misfit(l, l->statement->at,
                      gm_format(l->scratch, "%.200s has no form of this rank", mnemonic->text));
}

static void append_sources(copy *made, const gm_value *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        made->sources[made->inst.source_count++] = values[i];
}

/* [map, {coordinates}] */
static void read_box(gm_ptx_lowering *l, copy *made) {
    uint32_t count = made->inst.box == GM_BOX_FOUR_ROWS ? FOUR_ROWS_COORDINATES : made->inst.rank;
    gm_ptx_values parts = gm_ptx_object_at(l, made->next_operand++);
    gm_ptx_expect_count(l, parts.count - 1, count, "coordinates");
    made->sources[GM_BULK_FAR] = parts.items[0];
    append_sources(made, parts.items + 1, count);
}

static void read_far_side(gm_ptx_lowering *l, copy *made) {
    gm_space space = made->inst.mode == GM_BULK_TO_CLUSTER ? GM_SPACE_SHARED : GM_SPACE_GLOBAL;
    if (made->inst.rank)
        read_box(l, made);
    else
        made->sources[GM_BULK_FAR] = gm_ptx_whole_address(l, made->next_operand++, space);
}

static void read_size(gm_ptx_lowering *l, copy *made) {
    const gm_ptx_atom *size = gm_ptx_atom_at(l, made->next_operand++);
    if (gm_ptx_is_integer(&size->token) && size->token.bits % UNIT_BYTES)
        gm_ptx_refuse(l, size, "a multiple of 16");
    made->sources[GM_BULK_BYTES] = gm_ptx_read(l, size, GM_U32);
}

/* {offsets} {blocks} {cache policy} {mask of bytes}, each where a modifier calls for it. The mask
 * would change what a store writes. */
static void read_options(gm_ptx_lowering *l, copy *made) {
    if (gm_ptx_has(l->mnemonic, "im2col")) {
        gm_ptx_values offsets = {0};
        gm_ptx_sources(l, made->next_operand++, GM_U16, &offsets);
        gm_ptx_expect_count(l, offsets.count, made->inst.rank - 2U, "offsets");
        append_sources(made, offsets.items, offsets.count);
    }
    if (gm_ptx_has(l->mnemonic, "multicast::cluster"))
        made->sources[GM_BULK_BLOCKS] = gm_ptx_source(l, made->next_operand++, GM_U16);
    if (gm_ptx_has(l->mnemonic, "L2::cache_hint"))
        gm_ptx_source(l, made->next_operand++, GM_U64);
    gm_ptx_require(l, !gm_ptx_has(l->mnemonic, "cp_mask"));
    gm_ptx_expect_count(l, l->statement->operand_count, made->next_operand, "operands");
}

/* to, from {, size} {, barrier}, and then the options */
void gm_ptx_bulk_copy(gm_ptx_lowering *l) {
    gm_ptx_require_architecture(l, 90);
    gm_bulk direction = direction_of(l);
    copy made = {.inst = {.op = GM_OP_BULK_COPY,
                          .type = l->type,
                          .mode = direction,
                          .flags = gm_ptx_pair_flag(l) |
                                   (gm_ptx_has(l->mnemonic, "reduce") ? GM_REDUCES : 0),
                          .reduction = (uint8_t)l->mnemonic->mode,
                          .source_count = GM_BULK_COORDINATES}};
    for (uint32_t i = 0; i < GM_BULK_COORDINATES; i++)
        made.sources[i] = gm_ptx_number(l, 0);
    if (gm_ptx_has(l->mnemonic, "tensor"))
        read_tensor_form(l, &made.inst);
    if (direction != GM_BULK_LOAD)
        read_far_side(l, &made);
    if (direction != GM_BULK_PREFETCH)
        made.sources[GM_BULK_SHARED] =
            gm_ptx_whole_address(l, made.next_operand++, GM_SPACE_SHARED);
    if (direction == GM_BULK_LOAD)
        read_far_side(l, &made);
    if (!made.inst.rank)
        read_size(l, &made);
    if (direction == GM_BULK_LOAD || direction == GM_BULK_TO_CLUSTER)
        made.sources[GM_BULK_BARRIER] =
            gm_ptx_whole_address(l, made.next_operand++, GM_SPACE_SHARED);
    read_options(l, &made);
    made.inst.sources = made.sources;
    gm_ptx_do(l, made.inst);
}

/* [map] {, dimension}, value */
void gm_ptx_replace_in_map(gm_ptx_lowering *l) {
    gm_map_field field = (gm_map_field)l->mnemonic->mode;
    bool has_dimension = field >= GM_MAP_BOX && field <= GM_MAP_ELEMENT_STRIDE;
    gm_ptx_expect_count(l, l->statement->operand_count, 2U + has_dimension, "operands");
    uint64_t dimension = has_dimension ? gm_ptx_immediate(l, 1) : 0;
    if (dimension >= MAX_TENSOR_RANK)
        gm_ptx_refuse(l, gm_ptx_atom_at(l, 1), "a dimension from 0 to 4");
    gm_value map = gm_ptx_whole_address(l, 0, l->mnemonic->space);
    gm_value value = gm_ptx_source(l, 1U + has_dimension, l->type);
    gm_ptx_do(l, (gm_inst){GM_OP_SET_TENSOR_MAP, l->type, .space = l->mnemonic->space,
                           .mode = field, GM_SOURCES(map, value), .rank = (uint8_t)dimension});
}

/* [to], [from], 128. The copy is released to the whole of its scope. */
void gm_ptx_copy_map(gm_ptx_lowering *l) {
    gm_value to = gm_ptx_whole_address(l, 0, GM_SPACE_GLOBAL);
    gm_value from = gm_ptx_whole_address(l, 1, GM_SPACE_SHARED);
    if (gm_ptx_immediate(l, 2) != 128)
        gm_ptx_refuse(l, gm_ptx_atom_at(l, 2), "128");
    gm_ptx_do(l, (gm_inst){GM_OP_COPY_TENSOR_MAP, GM_U64, GM_SOURCES(to, from)});
}
