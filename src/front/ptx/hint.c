/* Instructions that only advise the hardware. They take a slot to issue, and leave the answer
 * complete. */
#include "src/front/ptx/lower.h"

/* It reads its operands, so that what leads to it is still counted. */
void gm_ptx_hint(gm_ptx_lowering *l) {
    gm_ptx_values sources = gm_ptx_sources_from(l, 0);
    gm_ptx_do(l, (gm_inst){GM_OP_HINT, GM_U64, .sources = sources.items,
                           .source_count = (uint32_t)sources.count});
}

void gm_ptx_set_registers(gm_ptx_lowering *l) {
    uint64_t count = gm_ptx_immediate(l, 0);
    if (count < 24 || count > 256 || count % 8)
        gm_ptx_refuse(l, gm_ptx_atom_at(l, 0), "a multiple of 8 from 24 to 256");
    gm_ptx_do(l, (gm_inst){GM_OP_HINT, .mode = (uint32_t)count});
}

/* No access reads its cache policy, and ptxas makes each just once, on the uniform datapath. */
void gm_ptx_policy(gm_ptx_lowering *l) {
    gm_ptx_sources_from(l, 1);
    gm_ptx_finish(l, (gm_inst){GM_OP_MOV, GM_U64, GM_SOURCES(gm_ptx_number(l, 0))});
}
