/* Special registers. */
#include "src/front/ptx/lower.h"

enum { AXES = 3 };

/* Each list is in the order of its enum. */
static const char VECTORS[] =
    "%tid %ntid %ctaid %nctaid %clusterid %nclusterid %cluster_ctaid %cluster_nctaid";
typedef enum vector { CLUSTER = GM_LANE / AXES, CLUSTERS, BLOCK_IN_CLUSTER, CLUSTER_DIM } vector;

static const char OF_CLUSTERS[] = "%cluster_ctarank %cluster_nctarank %is_explicit_cluster";
typedef enum of_cluster { RANK, RANKS, IS_EXPLICIT } of_cluster;

/* From GM_LANE on. */
static const char SCALARS[] =
    "%laneid %warpid %lanemask_eq %lanemask_lt %lanemask_le %lanemask_gt %lanemask_ge "
    "%smid %nsmid %dynamic_smem_size %total_smem_size";

/* How those begin that are as cheap to read as a clock, and as unknown. */
static const char *const COUNTERS[] = {"%clock",          "%globaltimer",       "%pm",
                                       "%gridid",         "%nwarpid",           "%aggr_smem_size",
                                       "%reserved_smem_", "%current_graph_exec"};

static gm_value special(gm_ptx_lowering *l, uint32_t which, gm_type type) {
    return gm_emit_value(
        &l->builder,
        (gm_inst){GM_OP_SPECIAL, gm_types[type].bits == 64 ? GM_U64 : GM_U32, .mode = which});
}

static gm_value unknown(gm_ptx_lowering *l, const gm_ptx_token *name) {
    return gm_ptx_unknown(l, gm_substring(l->builder.task, name->text, name->length),
                          GM_AFFECTS_TIME);
}

static gm_value cluster_axis(gm_ptx_lowering *l, vector which, uint32_t axis) {
    uint32_t fixed = l->builder.program->bounds.required_cluster[axis];
    gm_value extent = fixed ? gm_ptx_number(l, fixed) : special(l, GM_CLUSTER_DIM + axis, GM_U32);
    if (which == CLUSTER_DIM)
        return extent;
    gm_value blocks = special(l, (which == CLUSTERS ? GM_GRID_DIM : GM_BLOCK_INDEX) + axis, GM_U32);
    return gm_ptx_part(l, which == BLOCK_IN_CLUSTER ? GM_OP_REM : GM_OP_DIV, GM_U32, blocks,
                       extent);
}

static gm_value cluster_scalar(gm_ptx_lowering *l, of_cluster which) {
    gm_value value = gm_ptx_number(l, which == RANKS);
    for (uint32_t axis = AXES; axis--;) {
        value = gm_ptx_part(l, GM_OP_MUL, GM_U32, value, cluster_axis(l, CLUSTER_DIM, axis));
        if (which == RANK)
            value =
                gm_ptx_part(l, GM_OP_ADD, GM_U32, value, cluster_axis(l, BLOCK_IN_CLUSTER, axis));
    }
    return value;
}

gm_value gm_ptx_cluster_blocks(gm_ptx_lowering *l) {
    return cluster_scalar(l, RANKS);
}

static gm_value is_explicit_cluster(gm_ptx_lowering *l) {
    const gm_program *program = l->builder.program;
    if (program->bounds.needs_cluster || program->bounds.required_cluster[0])
        return gm_ptx_number(l, 1);
    return gm_emit_value(&l->builder,
                         (gm_inst){GM_OP_COMPARE, GM_PRED, GM_U32, .mode = GM_GREATER,
                                   GM_SOURCES(cluster_scalar(l, RANKS), gm_ptx_number(l, 1))});
}

static int vector_named(const gm_ptx_token *name) {
    return gm_word_index(VECTORS, name->text, gm_ptx_stem_length(name));
}

bool gm_ptx_is_special_vector(const gm_ptx_token *name) {
    return vector_named(name) >= 0 && gm_ptx_stem_length(name) == name->length;
}

gm_value gm_ptx_special_element(gm_ptx_lowering *l, const gm_ptx_token *name, uint32_t axis,
                                gm_type type) {
    uint32_t which = (uint32_t)vector_named(name);
    if (axis == AXES)
        return gm_ptx_number(l, 0);
    return which < CLUSTER ? special(l, which * AXES + axis, type)
                           : cluster_axis(l, (vector)which, axis);
}

/* Compilers number their registers, so a name that ends otherwise may be newer than the tables. */
static bool may_be_new(const gm_ptx_lowering *l, const gm_ptx_token *name) {
    return gm_ptx_is_newer(l->parser.module) && name->text[0] == '%' &&
           !gm_is_digit(name->text[gm_ptx_stem_length(name) - 1]);
}

gm_value gm_ptx_special(gm_ptx_lowering *l, const gm_ptx_atom *atom, gm_type type) {
    const gm_ptx_token *name = &atom->token;
    int axis = gm_ptx_element_named(name);
    if (axis >= 0 && vector_named(name) >= 0)
        return gm_ptx_special_element(l, name, (uint32_t)axis, type);
    int which = gm_word_index(SCALARS, name->text, name->length);
    if (which >= 0)
        return special(l, GM_LANE + (uint32_t)which, type);
    which = gm_word_index(OF_CLUSTERS, name->text, name->length);
    if (which >= 0)
        return which == IS_EXPLICIT ? is_explicit_cluster(l) : cluster_scalar(l, (of_cluster)which);
    for (size_t i = 0; i < GM_COUNT(COUNTERS); i++)
        if (gm_starts_with(name->text, COUNTERS[i]))
            return special(l, GM_CLOCK, type);
    if (gm_word_index("%envreg1 %envreg2", name->text, name->length) >= 0) {
        l->builder.program->is_cooperative = true;
        return special(l, GM_GRID_WORKSPACE, type);
    }
    if (!gm_starts_with(name->text, "%envreg") && !may_be_new(l, name))
        gm_ptx_refuse(l, atom, "a register");
    return unknown(l, name);
}
