/* Texture and surface objects. Layered cube maps, multisampling, levels of detail, offsets and
 * formatted surface writes are not modelled, nor are the references that a module declares. */
#include "src/front/ptx/lower.h"

enum { AXES = 3, CHANNELS = 4 };

/* PTX puts a layer first, and pads three coordinates to four. */
static const char GEOMETRIES[] = "1d 2d 3d a1d a2d cube";
static const struct geometry {
    uint8_t rank, written;
    bool is_layered;
} SHAPES[] = {{1, 1, false}, {2, 2, false}, {3, 4, false},
              {2, 2, true},  {3, 4, true},  {3, 4, false}};

static gm_ptx_values object_at(gm_ptx_lowering *l, uint32_t operand) {
    uint32_t index;
    const gm_ptx_symbol *symbol = gm_ptx_find(l, gm_ptx_operand_at(l, operand)->atoms, &index);
    gm_ptx_require(l, !symbol || symbol->kind != GM_PTX_OPAQUE);
    gm_ptx_values parts = gm_ptx_object_at(l, operand);
    const uint64_t *parameter = gm_map_find(&l->parameters, parts.items[0]);
    if (parameter)
        l->builder.program->variables.items[*parameter - 1].handle = GM_HANDLE_TEXTURE;
    return parts;
}

/* [object, {coordinates}], as the first four of `sources`. */
static gm_inst read_texel(gm_ptx_lowering *l, gm_texture_op mode, uint32_t operand,
                          gm_ptx_values *sources) {
    int which = gm_ptx_which(l->mnemonic, GEOMETRIES);
    gm_ptx_require(l, which >= 0);
    const struct geometry *shape = &SHAPES[which];
    gm_ptx_values parts = object_at(l, operand);
    gm_ptx_require(l, parts.count != shape->written + 2U); /* with a sampler of its own */
    gm_ptx_expect_count(l, parts.count - 1, shape->written, "coordinates");
    GM_PUSH(l->scratch, *sources, parts.items[0]);
    for (uint32_t axis = 0; axis < AXES; axis++)
        GM_PUSH(l->scratch, *sources,
                axis < shape->rank ? parts.items[1 + (axis + shape->is_layered) % shape->rank]
                                   : gm_ptx_number(l, 0));
    return (gm_inst){GM_OP_TEXTURE,
                     l->type,
                     GM_S32,
                     .mode = mode,
                     .flags = shape->is_layered ? GM_LAYERED : 0,
                     .rank = shape->rank};
}

/* tex and tld4: {channels}, [object, {coordinates}] */
void gm_ptx_texture(gm_ptx_lowering *l) {
    const gm_ptx_mnemonic *mnemonic = l->mnemonic;
    bool gathers = strcmp(mnemonic->opcode->name, "tld4") == 0;
    gm_ptx_operand_at(l, 1);
    gm_ptx_require(l, l->statement->operand_count == 2 && mnemonic->type_count == 2 &&
                          mnemonic->vector == CHANNELS &&
                          gm_ptx_operand_at(l, 0)->count <= CHANNELS);
    gm_ptx_values sources = {0};
    gm_inst inst = read_texel(l, gathers ? GM_TEXTURE_GATHER : GM_TEXTURE_FETCH, 1, &sources);
    inst.from = mnemonic->types[1].type == GM_F32 ? GM_F32 : GM_S32;
    gm_ptx_values results = gm_ptx_results(l, l->type);
    gm_ptx_expect_count(l, results.count, CHANNELS, "results");
    gm_ptx_do_with(l, inst, results, sources);
}

/* suld.b {elements}, [object, {coordinates}], and sust.b and sured.b the other way round. */
void gm_ptx_surface(gm_ptx_lowering *l) {
    const gm_ptx_mnemonic *mnemonic = l->mnemonic;
    gm_ptx_require(l, gm_ptx_has(mnemonic, "b"));
    bool loads = mnemonic->opcode->operands[0] == 'd';
    gm_texture_op mode = loads                     ? GM_SURFACE_LOAD
                         : mnemonic->opcode->modes ? GM_SURFACE_REDUCE
                                                   : GM_SURFACE_STORE;
    gm_ptx_values sources = {0}, results = {0};
    gm_inst inst = read_texel(l, mode, loads, &sources);
    inst.bytes = mnemonic->vector * gm_type_bytes(l->type);
    inst.reduction = (uint8_t)mnemonic->mode;
    if (loads)
        results = gm_ptx_results(l, l->type);
    size_t count = loads ? results.count : gm_ptx_sources(l, 1, l->type, &sources);
    gm_ptx_expect_count(l, count, mnemonic->vector, "values");
    gm_ptx_do_with(l, inst, results, sources);
}

/* txq and suq: answer, [object] */
void gm_ptx_query_texture(gm_ptx_lowering *l) {
    int axis = gm_ptx_which(l->mnemonic, "width height depth");
    gm_ptx_operand_at(l, 1);
    gm_ptx_require(l, axis >= 0 && l->statement->operand_count == 2);
    gm_ptx_finish(l, (gm_inst){GM_OP_TEXTURE, GM_U32, .mode = GM_TEXTURE_EXTENT,
                               GM_SOURCES(object_at(l, 1).items[0]), .rank = (uint8_t)axis});
}
