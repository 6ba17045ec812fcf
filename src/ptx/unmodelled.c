/* Instructions that the model names but does not run. */
#include "src/ptx/lower.h"

static uint32_t effects_of(const gm_ptx_mnemonic *mnemonic) {
    uint32_t effects = mnemonic->opcode->effects;
    if (gm_ptx_has(mnemonic, "shared::cluster") && mnemonic->opcode->lower)
        effects &= ~(uint32_t)GM_AFFECTS_GLOBAL;
    return effects | GM_AFFECTS_TIME;
}

static bool names_registers(const gm_ptx_lowering *l, const gm_ptx_operand *operand) {
    for (uint32_t i = 0, index; i < operand->count; i++) {
        const gm_ptx_symbol *symbol = gm_ptx_find(l, &operand->atoms[i], &index);
        if (symbol ? symbol->kind != GM_PTX_REGISTER
                   : !gm_ptx_spells(&operand->atoms[i].token, "_"))
            return false;
    }
    return operand->kind <= GM_PTX_VECTOR;
}

/* It reads the operands from `first` on, so that what leads to it is still counted. */
static void emit_unmodelled(gm_ptx_lowering *l, uint32_t first, gm_ptx_values results) {
    gm_ptx_values sources = {0};
    for (uint32_t i = first; i < l->statement->operand_count; i++)
        gm_ptx_sources(l, i, GM_VOID, &sources);
    gm_ptx_do(l, (gm_inst){GM_OP_UNMODELLED, GM_U64, .mode = effects_of(l->mnemonic),
                           .result_count = (uint32_t)results.count, (uint32_t)sources.count,
                           results.items, sources.items, .text = l->mnemonic->text});
}

void gm_ptx_unmodelled(gm_ptx_lowering *l) {
    bool has_results = l->mnemonic->opcode->operands[0] == 'd' && l->statement->operand_count &&
                       names_registers(l, l->statement->operands);
    emit_unmodelled(l, has_results, has_results ? gm_ptx_results(l, GM_VOID) : (gm_ptx_values){0});
}

/* A wait that reports whether it is over: it is, so that the loop around it ends. */
void gm_ptx_unmodelled_wait(gm_ptx_lowering *l) {
    emit_unmodelled(l, 1, (gm_ptx_values){0});
    gm_ptx_finish(l,
                  (gm_inst){GM_OP_MOV, GM_PRED, .flags = GM_FREE, GM_SOURCES(gm_ptx_number(l, 1))});
}
