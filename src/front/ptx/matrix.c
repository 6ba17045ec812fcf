/* ldmatrix, stmatrix, movmatrix, mma and wgmma. An MMA's sources are A, B and the accumulator in
 * that order, and then whatever else the instruction reads. */
#include "src/front/ptx/matrix.h"

#include "model/base/text.h"

static bool has_plain_shape(const gm_ptx_lowering *l) {
    return l->mnemonic->shape[0] == 8 && l->mnemonic->shape[1] == 8 && l->type == GM_U16;
}

static gm_inst matrix_access(gm_ptx_lowering *l, uint32_t operand, gm_ptx_values *sources) {
    gm_ptx_address address = gm_ptx_address_at(l, operand, l->mnemonic->space);
    gm_ptx_require(l, l->mnemonic->vector <= 4 &&
                          (address.space == GM_SPACE_SHARED || !address.space));
    if (!address.space)
        address.base =
            gm_ptx_part_of(l, (gm_inst){GM_OP_FROM_GENERIC, GM_U64, .space = GM_SPACE_SHARED,
                                        GM_SOURCES(address.base)});
    GM_PUSH(l->scratch, *sources, address.base);
    return (gm_inst){l->mnemonic->opcode->op, GM_U32, .space = GM_SPACE_SHARED,
                     .flags = l->mnemonic->flags & GM_TRANSPOSE, .offset = address.offset};
}

void gm_ptx_ldmatrix(gm_ptx_lowering *l) {
    gm_ptx_require_architecture(l, 75);
    if (!has_plain_shape(l)) {
        gm_ptx_unmodelled(l);
        return;
    }
    gm_ptx_values sources = {0}, results = gm_ptx_results(l, GM_U32);
    gm_ptx_require(l, results.count == l->mnemonic->vector);
    gm_inst inst = matrix_access(l, 1, &sources);
    gm_ptx_do_with(l, inst, results, sources);
}

void gm_ptx_stmatrix(gm_ptx_lowering *l) {
    gm_ptx_require_architecture(l, 90);
    if (!has_plain_shape(l)) {
        gm_ptx_unmodelled(l);
        return;
    }
    gm_ptx_values sources = {0};
    gm_inst inst = matrix_access(l, 0, &sources);
    gm_ptx_require(l, gm_ptx_sources(l, 1, GM_U32, &sources) == l->mnemonic->vector);
    gm_ptx_do_with(l, inst, (gm_ptx_values){0}, sources);
}

static gm_value part_with(gm_ptx_lowering *l, gm_op op, gm_value value, uint32_t number) {
    return gm_ptx_part(l, op, GM_U32, value, gm_ptx_number(l, number));
}

/* Lane i holds row i / 4, columns 2 (i % 4) and the next. So it takes half i / 4 % 2 of lanes
 * 8 (i % 4) + i / 8 and the fourth after that. */
gm_value gm_ptx_transpose(gm_ptx_lowering *l, gm_value fragment) {
    gm_value lane = gm_ptx_lane(l), halves[2];
    gm_value column = part_with(l, GM_OP_SHL, part_with(l, GM_OP_AND, lane, 3), 3);
    gm_value first = gm_ptx_part(l, GM_OP_OR, GM_U32, column, part_with(l, GM_OP_SHR, lane, 3));
    gm_value shift = part_with(l, GM_OP_SHL, part_with(l, GM_OP_AND, lane, 4), 2);
    for (uint32_t i = 0; i < 2; i++) {
        gm_value from = part_with(l, GM_OP_OR, first, 4 * i);
        gm_value word =
            gm_emit_value(&l->builder, (gm_inst){GM_OP_SHUFFLE, GM_U32, .mode = GM_SHUFFLE_INDEX,
                                                 .flags = i ? GM_FREE : 0, .guard = l->guard,
                                                 GM_SOURCES(fragment, from, gm_ptx_number(l, 31))});
        halves[i] = gm_ptx_part(l, GM_OP_SHR, GM_U32, word, shift);
    }
    return gm_ptx_pack(l, halves, 2, 16);
}

void gm_ptx_movmatrix(gm_ptx_lowering *l) {
    gm_ptx_require_architecture(l, 75);
    gm_ptx_finish(l, (gm_inst){GM_OP_MOV, GM_U32, .flags = GM_FREE,
                               GM_SOURCES(gm_ptx_transpose(l, gm_ptx_source(l, 1, GM_U32)))});
}

typedef enum family { MMA, WMMA, WGMMA } family;

/* Operands by what they may be mixed with. */
typedef enum kind { NO_KIND, F16, BF16, TF32, F64, INT8, INT4, B1, FP8 } kind;

/* Every product of PTX 9.0. A sparse one has twice the k, and wgmma has many n. */
static const struct form {
    family family;
    kind kind;
    uint16_t m, n, k;
    uint32_t since, sparse_since; /* the first architecture that has it, or 0 */
} FORMS[] = {{MMA, F16, 8, 8, 4, 70},         {MMA, F16, 16, 8, 8, 75, 80},
             {MMA, F16, 16, 8, 16, 80, 80},   {MMA, BF16, 16, 8, 8, 80, 80},
             {MMA, BF16, 16, 8, 16, 80, 80},  {MMA, TF32, 16, 8, 4, 80, 80},
             {MMA, TF32, 16, 8, 8, 80, 80},   {MMA, F64, 8, 8, 4, 80},
             {MMA, F64, 16, 8, 4, 90},        {MMA, F64, 16, 8, 8, 90},
             {MMA, F64, 16, 8, 16, 90},       {MMA, INT8, 8, 8, 16, 75},
             {MMA, INT8, 16, 8, 16, 80, 80},  {MMA, INT8, 16, 8, 32, 80, 80},
             {MMA, INT4, 8, 8, 32, 75},       {MMA, INT4, 16, 8, 32, 80, 80},
             {MMA, INT4, 16, 8, 64, 80, 80},  {MMA, B1, 8, 8, 128, 75},
             {MMA, B1, 16, 8, 128, 80},       {MMA, B1, 16, 8, 256, 80},
             {MMA, FP8, 16, 8, 16, 89},       {MMA, FP8, 16, 8, 32, 89, 89},
             {MMA, FP8, 16, 8, 64, 120, 120}, {WMMA, F16, 16, 16, 16, 70},
             {WMMA, F16, 32, 8, 16, 70},      {WMMA, F16, 8, 32, 16, 70},
             {WMMA, BF16, 16, 16, 16, 80},    {WMMA, BF16, 32, 8, 16, 80},
             {WMMA, BF16, 8, 32, 16, 80},     {WMMA, INT8, 16, 16, 16, 72},
             {WMMA, INT8, 32, 8, 16, 72},     {WMMA, INT8, 8, 32, 16, 72},
             {WMMA, TF32, 16, 16, 8, 80},     {WMMA, F64, 8, 8, 4, 80},
             {WMMA, INT4, 8, 8, 32, 75},      {WMMA, B1, 8, 8, 128, 75},
             {WGMMA, F16, 64, 0, 16, 90, 90}, {WGMMA, BF16, 64, 0, 16, 90, 90},
             {WGMMA, TF32, 64, 0, 8, 90, 90}, {WGMMA, INT8, 64, 0, 32, 90, 90},
             {WGMMA, FP8, 64, 0, 32, 90, 90}, {WGMMA, B1, 64, 0, 256, 90}};

static kind kind_of(gm_type type) {
    static const kind kinds[GM_TYPE_COUNT] = {
        [GM_F16] = F16,  [GM_BF16] = BF16, [GM_TF32] = TF32, [GM_F64] = F64, [GM_S8] = INT8,
        [GM_U8] = INT8,  [GM_S4] = INT4,   [GM_U4] = INT4,   [GM_B1] = B1,   [GM_E4M3] = FP8,
        [GM_E5M2] = FP8, [GM_E3M2] = FP8,  [GM_E2M3] = FP8,  [GM_E2M1] = FP8};
    return kinds[type];
}

static bool can_sum(kind operands, gm_type sum) {
    switch (operands) {
    case F16:
    case FP8: return sum == GM_F32 || sum == GM_F16;
    case BF16:
    case TF32: return sum == GM_F32;
    case F64: return sum == GM_F64;
    default: return sum == GM_S32;
    }
}

/* 0 where there is no such product. */
static uint32_t first_architecture(family of, const gm_inst *product) {
    const uint16_t *shape = product->shape;
    for (const struct form *form = FORMS; form < FORMS + GM_COUNT(FORMS); form++)
        if (form->family == of && form->kind == kind_of(product->from) && form->m == shape[0] &&
            (form->n ? form->n == shape[1] : shape[1] % 8 == 0 && shape[1] <= 256) &&
            form->k == gm_dense_depth(product) && can_sum(form->kind, product->type))
            return product->flags & GM_SPARSE ? form->sparse_since : form->since;
    return 0;
}

/* Some products exist only on one architecture or family, and need a target with its suffix.
 * Returns those targets where the module's is none of them, and else NULL. */
static const char *missing_target(const gm_ptx_lowering *l, family of, const gm_inst *product) {
    gm_ptx_target target = l->parser.module->target;
    bool is_fp8 = kind_of(product->from) == FP8, is_sparse = product->flags & GM_SPARSE;
    if (of == WGMMA)
        return target.architecture == 90 && target.suffix == 'a' ? NULL : "sm_90a";
    if (is_fp8 && (gm_types[product->from].bits < 8 || product->mode & GM_MMA_SCALED ||
                   (is_sparse && product->type == GM_F16)))
        return target.architecture >= 120 && target.suffix ? NULL
                                                           : "sm_120a or another of its family";
    if (gm_ptx_has(l->mnemonic, "kind::f8f6f4"))
        return target.architecture >= 100 && target.suffix ? NULL : "sm_100a, sm_120a or the like";
    return NULL;
}

/* Without its operands. */
static gm_inst read_product(gm_ptx_lowering *l, family of) {
    const gm_ptx_mnemonic *mnemonic = l->mnemonic;
    gm_ptx_require(l, mnemonic->type_count >= (of == WMMA ? 2 : 3) && mnemonic->shape[2]);
    /* A wmma of f16 names only the types of D and C. */
    gm_type a = mnemonic->type_count > 2 ? mnemonic->types[1].type : GM_F16;
    gm_type b = mnemonic->type_count > 2 ? mnemonic->types[2].type : GM_F16;
    gm_inst product = {GM_OP_MMA,
                       l->type,
                       gm_types[b].bits < gm_types[a].bits ? b : a,
                       .mode = (gm_ptx_has(mnemonic, "xor") ? GM_MMA_XOR : 0) |
                               (gm_ptx_has(mnemonic, "block_scale") ? GM_MMA_SCALED : 0) |
                               (of == WMMA ? GM_MMA_WMMA : 0),
                       .flags = mnemonic->flags & GM_SPARSE,
                       .shape = {mnemonic->shape[0], mnemonic->shape[1], mnemonic->shape[2]}};
    uint32_t since = kind_of(a) == kind_of(b) ? first_architecture(of, &product) : 0;
    if (!since)
        gm_ptx_misfit(l, l->statement->at,
                      gm_format(l->scratch, "%s has no form with this shape and these types",
                                mnemonic->opcode->name));
    if (a == GM_B1 && !(product.mode & GM_MMA_XOR))
        since = GM_MAX(since, 80U);
    product.mode |= since;
    const char *needed = missing_target(l, of, &product);
    if (needed)
        gm_ptx_fail_target(l, needed);
    gm_ptx_require_architecture(l, since);
    return product;
}

gm_inst gm_ptx_read_wmma(gm_ptx_lowering *l) {
    return read_product(l, WMMA);
}

void gm_ptx_mma(gm_ptx_lowering *l) {
    gm_inst inst = read_product(l, MMA);
    if (gm_is_quartered(&inst))
        inst.shape[0] = inst.shape[1] = 16;
    gm_ptx_values sources = {0};
    for (uint32_t i = 1; i < GM_MAX(l->statement->operand_count, 4U); i++)
        gm_ptx_sources(l, i, GM_VOID, &sources);
    gm_ptx_do_with(l, inst, gm_ptx_results(l, GM_VOID), sources);
}

void gm_ptx_wgmma(gm_ptx_lowering *l) {
    gm_inst inst = read_product(l, WGMMA);
    inst.flags |= GM_WARPGROUP | (gm_ptx_operand_at(l, 1)->kind == GM_PTX_SCALAR ? GM_SHARED_A : 0);
    gm_ptx_values sources = {0};
    for (uint32_t i = 1; i <= 3; i++)
        gm_ptx_sources(l, i % 3, GM_VOID, &sources);
    for (uint32_t i = 3; i < l->statement->operand_count; i++)
        gm_ptx_sources(l, i, GM_VOID, &sources);
    gm_ptx_do_with(l, inst, gm_ptx_results(l, GM_VOID), sources);
}
