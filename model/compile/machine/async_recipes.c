/* The machine code of bulk copies, barriers, textures and tensor memory, as ptxas 13 makes it. The
 * copy unit takes its operands from consecutive uniform registers, so most need a move. A NOP holds
 * the issue slot of an access that has no request of its own. */
#include "model/compile/machine/stages.h"

static gm_recipe bulk_recipe(const gm_inst *inst) {
    bool reduces = inst->flags & GM_REDUCES;
    if (inst->mode == GM_BULK_PREFETCH)
        return inst->rank ? "(UMOV) UTMAPF" : "UBLKPF";
    if (!inst->rank)
        return reduces ? "(UMOV) (USHF) UBLKRED" : "(UMOV) (USHF) UBLKCP";
    if (inst->mode == GM_BULK_LOAD)
        return "(UMOV) (UMOV) UTMALDG";
    return reduces ? "(UMOV) UTMAREDG" : "(UMOV) UTMASTG";
}

/* A parity goes to the top bit. The branch is to the loop that tries again. */
static gm_recipe mbarrier_recipe(const gm_inst *inst) {
    switch (inst->mode) {
    case GM_MBARRIER_INIT: return "(UIADD3) (USHF) (USHF) SYNCS";
    case GM_MBARRIER_AFTER_COPIES: return "ARRIVES";
    case GM_MBARRIER_AFTER_PRODUCTS: return "UTCBAR";
    case GM_MBARRIER_TEST: return "SHF SYNCS";
    case GM_MBARRIER_WAIT: return "SHF SYNCS (BRA)";
    default: return "SYNCS";
    }
}

static gm_recipe texture_recipe(const gm_inst *inst) {
    static const gm_recipe recipes[] = {
        [GM_TEXTURE_FETCH] = "TEX",  [GM_TEXTURE_GATHER] = "TLD4",  [GM_SURFACE_LOAD] = "SULD",
        [GM_SURFACE_STORE] = "SUST", [GM_SURFACE_REDUCE] = "SURED", [GM_TEXTURE_EXTENT] = "TXQ"};
    return inst->mode == GM_TEXTURE_FETCH && inst->from == GM_S32 ? "TLD" : recipes[inst->mode];
}

gm_recipe gm_async_recipe(const gm_inst *inst) {
    static const gm_recipe tensor_memory[] = {[GM_TENSOR_ALLOCATE] = "UTCATOMSWS",
                                              [GM_TENSOR_RELEASE] = "UTCATOMSWS",
                                              [GM_TENSOR_LOAD] = "LDTM",
                                              [GM_TENSOR_STORE] = "STTM",
                                              [GM_TENSOR_COPY] = "UTCCP"};
    bool arrives = inst->mode == GM_SPLIT_ARRIVE;
    switch (inst->op) {
    case GM_OP_BULK_COPY: return bulk_recipe(inst);
    case GM_OP_MBARRIER: return mbarrier_recipe(inst);
    case GM_OP_SET_TENSOR_MAP: return "(NOP) (LOP3) ST";
    case GM_OP_COPY_TENSOR_MAP: return "(S2R) (IADD3) (IADD3) (NOP) ATOM";
    case GM_OP_CLUSTER_BARRIER: return arrives ? "UCGABAR_ARV" : "UCGABAR_WAIT (CCTL.IVALL)";
    case GM_OP_GRID_BARRIER:
        return arrives ? "(S2R) (VOTEU) (FLO) (POPC) (IMAD) (ISETP) (NOP) (ERRBAR) (CGAERRBAR) ATOM"
                       : "LD (CCTL.IVALL) (YIELD) (LOP3) (ISETP) (BRA)";
    case GM_OP_TEXTURE: return texture_recipe(inst);
    case GM_OP_TENSOR_MEMORY: return tensor_memory[inst->mode];
    case GM_OP_MAP_TO_RANK: return "PRMT";
    case GM_OP_RANK_OF: return "SHF";
    default: return NULL;
    }
}
