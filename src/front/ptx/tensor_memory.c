/* tcgen05: tensor memory, and the products that sum into it. */
#include "src/front/ptx/lower.h"

#include "model/ir/product.h"

enum { WORD_BYTES = 4, WARP_LANES = 32, MAX_REGISTERS = 128, FIRST_ARCHITECTURE = 100 };

static void require_tensor_memory(const gm_ptx_lowering *l) {
    gm_ptx_target target = l->parser.module->target;
    if (target.architecture < FIRST_ARCHITECTURE || target.architecture >= 120 || !target.suffix)
        gm_ptx_fail_target(l, "sm_100a, sm_110a or the like");
}

static gm_inst operation(const gm_ptx_lowering *l, gm_tensor_memory_op mode, uint32_t bytes) {
    require_tensor_memory(l);
    return (gm_inst){GM_OP_TENSOR_MEMORY, GM_U32, .mode = mode, .flags = gm_ptx_pair_flag(l),
                     .bytes = bytes};
}

/* alloc [result], columns, and dealloc address, columns. Every allocation is given address 0. */
void gm_ptx_allocate_columns(gm_ptx_lowering *l) {
    bool allocates = gm_ptx_has(l->mnemonic, "alloc");
    gm_ptx_values sources = {0};
    GM_PUSH(l->scratch, sources, gm_ptx_source(l, 1, GM_U32));
    gm_ptx_do_with(l, operation(l, allocates ? GM_TENSOR_ALLOCATE : GM_TENSOR_RELEASE, 0),
                   (gm_ptx_values){0}, sources);
    if (!allocates) {
        gm_ptx_source(l, 0, GM_U32);
        return;
    }
    gm_ptx_address result = gm_ptx_address_at(l, 0, l->mnemonic->space);
    gm_ptx_do(l, (gm_inst){GM_OP_STORE, GM_U32, .space = GM_SPACE_SHARED, .flags = GM_VOLATILE,
                           GM_SOURCES(result.base, gm_ptx_number(l, 0)), .offset = result.offset});
}

/* Each lane's registers: .x1 to .x128, times what the shape holds. */
static uint32_t moved_registers(const gm_ptx_lowering *l) {
    int shape = gm_ptx_which(l->mnemonic, "16x64b 16x128b 16x256b 32x32b 16x32bx2");
    int repeats = gm_ptx_which(l->mnemonic, "x1 x2 x4 x8 x16 x32 x64 x128");
    uint32_t count = shape < 0 || repeats < 0 ? 0 : 1U << (repeats + (shape < 3 ? shape : 0));
    if (!count || count > MAX_REGISTERS)
        gm_ptx_misfit(l, l->statement->at,
                      gm_format(l->scratch, "%s has no form with this shape and count",
                                l->mnemonic->opcode->name));
    return count;
}

/* {registers} {, their minimum or maximum}, [address] {, offset} */
void gm_ptx_load_columns(gm_ptx_lowering *l) {
    uint32_t count = moved_registers(l), reduces = gm_ptx_has(l->mnemonic, "red");
    gm_ptx_values results = gm_ptx_results(l, GM_U32), sources = {0};
    gm_ptx_expect_count(l, results.count, count, "results");
    if (reduces)
        GM_PUSH(l->scratch, results, gm_ptx_written(l, gm_ptx_atom_at(l, 1), GM_U32).value);
    GM_PUSH(l->scratch, sources, gm_ptx_whole_address(l, 1 + reduces, GM_SPACE_SHARED));
    gm_ptx_do_with(l, operation(l, GM_TENSOR_LOAD, count * WORD_BYTES * WARP_LANES), results,
                   sources);
}

/* [address] {, offset}, {registers} */
void gm_ptx_store_columns(gm_ptx_lowering *l) {
    uint32_t count = moved_registers(l), last = 1 + gm_ptx_has(l->mnemonic, "16x32bx2");
    gm_ptx_values sources = {0};
    GM_PUSH(l->scratch, sources, gm_ptx_whole_address(l, 0, GM_SPACE_SHARED));
    gm_ptx_expect_count(l, gm_ptx_sources(l, last, GM_U32, &sources), count, "values");
    gm_ptx_do_with(l, operation(l, GM_TENSOR_STORE, count * WORD_BYTES * WARP_LANES),
                   (gm_ptx_values){0}, sources);
}

/* [address], descriptor. A shape is rows by bits. */
void gm_ptx_copy_columns(gm_ptx_lowering *l) {
    static const uint32_t bytes[] = {128 * 32, 4 * 32, 128 * 16, 64 * 16, 32 * 16};
    int shape = gm_ptx_which(l->mnemonic, "128x256b 4x256b 128x128b 64x128b 32x128b");
    if (shape < 0)
        gm_ptx_misfit(l, l->statement->at, "tcgen05.cp needs a shape, such as .128x256b");
    gm_ptx_operand_at(l, 1);
    gm_ptx_do_with(l, operation(l, GM_TENSOR_COPY, bytes[shape]), (gm_ptx_values){0},
                   gm_ptx_sources_from(l, 0));
}

/* [d], A, B {, [sparsity]}, instruction descriptor, and more. A in brackets is in tensor memory.
 * The kind fixes k, and the family of the operands' types. */
void gm_ptx_tensor_product(gm_ptx_lowering *l) {
    static const struct {
        gm_type type;
        uint16_t depth;
    } kinds[] = {{GM_F16, 16},  {GM_TF32, 8},  {GM_E4M3, 32}, {GM_S8, 32},
                 {GM_E4M3, 32}, {GM_E2M1, 64}, {GM_E2M1, 64}};
    require_tensor_memory(l);
    const gm_ptx_mnemonic *mnemonic = l->mnemonic;
    bool is_sparse = mnemonic->flags & GM_SPARSE;
    gm_ptx_values sources = {0};
    gm_ptx_operand_at(l, 4 + is_sparse);
    GM_PUSH(l->scratch, sources, gm_ptx_source(l, 3 + is_sparse, GM_U32));
    for (uint32_t i = 0; i < l->statement->operand_count; i++)
        gm_ptx_sources(l, i, GM_VOID, &sources);
    gm_inst inst = {
        .op = GM_OP_MMA,
        .type = GM_F32,
        .from = kinds[mnemonic->mode].type,
        .mode = FIRST_ARCHITECTURE | (gm_ptx_has(mnemonic, "block_scale") ? GM_MMA_SCALED : 0) |
                (gm_ptx_has(mnemonic, "ws") ? GM_MMA_STATIONARY : 0),
        .flags = GM_FROM_ONE_THREAD | gm_ptx_pair_flag(l) | (mnemonic->flags & GM_SPARSE) |
                 (gm_ptx_operand_at(l, 1)->kind == GM_PTX_ADDRESS ? 0 : GM_SHARED_A),
        .shape = {0, 0, (uint16_t)(kinds[mnemonic->mode].depth << is_sparse)}};
    gm_ptx_do_with(l, inst, (gm_ptx_values){0}, sources);
}

/* [barrier] {, blocks} */
void gm_ptx_commit_products(gm_ptx_lowering *l) {
    require_tensor_memory(l);
    gm_value barrier = gm_ptx_whole_address(l, 0, l->mnemonic->space);
    bool is_multicast = gm_ptx_has(l->mnemonic, "multicast::cluster");
    gm_ptx_signal(l, GM_MBARRIER_AFTER_PRODUCTS, barrier, GM_NO_VALUE,
                  is_multicast ? gm_ptx_source(l, 1, GM_U16) : GM_NO_VALUE);
}
