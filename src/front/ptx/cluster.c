/* A cluster's barrier, and the addresses of its blocks' shared memory. */
#include "src/front/ptx/lower.h"

/* An arrival releases unless it is relaxed, which takes a fence. */
void gm_ptx_cluster_barrier(gm_ptx_lowering *l) {
    gm_ptx_require_architecture(l, 90);
    if (l->mnemonic->mode == GM_SPLIT_ARRIVE && !gm_ptx_has(l->mnemonic, "relaxed"))
        gm_ptx_do(l, (gm_inst){GM_OP_FENCE, .mode = GM_SCOPE_CLUSTER});
    gm_ptx_do(l, (gm_inst){GM_OP_CLUSTER_BARRIER, .mode = l->mnemonic->mode});
}

void gm_ptx_map_to_rank(gm_ptx_lowering *l) {
    gm_value address = gm_ptx_source(l, 1, l->type), rank = gm_ptx_source(l, 2, GM_U32);
    gm_ptx_finish(l, (gm_inst){GM_OP_MAP_TO_RANK, l->type, GM_SOURCES(address, rank)});
}

void gm_ptx_rank_of(gm_ptx_lowering *l) {
    gm_ptx_finish(l, (gm_inst){GM_OP_RANK_OF, GM_U32, GM_SOURCES(gm_ptx_source(l, 1, l->type))});
}
