/* mbarrier objects, and the instructions besides bulk copies that signal one. */
#include "src/front/ptx/lower.h"

enum { RESPONSE_BYTES = 16 };

void gm_ptx_signal(gm_ptx_lowering *l, gm_mbarrier action, gm_value barrier, gm_value b,
                   gm_value c) {
    gm_value zero = gm_ptx_number(l, 0);
    gm_ptx_do(l, (gm_inst){GM_OP_MBARRIER, GM_U32, .mode = action,
                           .flags = l->mnemonic->flags & GM_CLUSTER,
                           GM_SOURCES(barrier, b ? b : zero, c ? c : zero)});
}

static gm_value barrier_at(gm_ptx_lowering *l, uint32_t operand) {
    gm_space space = l->mnemonic->space;
    if (space && space != GM_SPACE_SHARED)
        gm_ptx_misfit(l, l->statement->at, "an mbarrier lies in shared memory");
    return gm_ptx_whole_address(l, operand, space);
}

/* init, inval, expect_tx and complete_tx: [barrier] {, count} */
void gm_ptx_change_barrier(gm_ptx_lowering *l) {
    gm_value barrier = barrier_at(l, 0);
    if (gm_ptx_has(l->mnemonic, "inval"))
        gm_ptx_signal(l, GM_MBARRIER_INVALIDATE, barrier, GM_NO_VALUE, GM_NO_VALUE);
    else if (gm_ptx_has(l->mnemonic, "init"))
        gm_ptx_signal(l, GM_MBARRIER_INIT, barrier, gm_ptx_source(l, 1, GM_U32), GM_NO_VALUE);
    else
        gm_ptx_signal(
            l, gm_ptx_has(l->mnemonic, "expect_tx") ? GM_MBARRIER_EXPECT : GM_MBARRIER_COMPLETE,
            barrier, GM_NO_VALUE, gm_ptx_source(l, 1, GM_U32));
}

/* state, [barrier] {, count or bytes}. To release to the cluster takes a fence. */
void gm_ptx_arrive(gm_ptx_lowering *l) {
    const gm_ptx_mnemonic *mnemonic = l->mnemonic;
    gm_value sources[] = {barrier_at(l, 1), gm_ptx_number(l, 1), gm_ptx_number(l, 0)};
    if (gm_ptx_has(mnemonic, "expect_tx"))
        sources[2] = gm_ptx_source(l, 2, GM_U32);
    else if (l->statement->operand_count > 2)
        sources[1] = gm_ptx_source(l, 2, GM_U32);
    if (gm_ptx_has(mnemonic, "cluster") && !gm_ptx_has(mnemonic, "relaxed"))
        gm_ptx_do(l, (gm_inst){GM_OP_FENCE, .mode = GM_SCOPE_CLUSTER});
    gm_inst inst = {.op = GM_OP_MBARRIER,
                    .type = GM_U64,
                    .mode =
                        gm_ptx_has(mnemonic, "arrive_drop") ? GM_MBARRIER_DROP : GM_MBARRIER_ARRIVE,
                    .flags = mnemonic->flags & GM_CLUSTER,
                    .sources = sources,
                    .source_count = GM_COUNT(sources)};
    if (gm_ptx_spells(&gm_ptx_atom_at(l, 0)->token, "_"))
        gm_ptx_do(l, inst);
    else
        gm_ptx_finish(l, inst);
}

/* is_over, [barrier], state or parity {, time limit}. Bit 0 of a state is its phase's parity. */
void gm_ptx_test_barrier(gm_ptx_lowering *l) {
    gm_value barrier = barrier_at(l, 1);
    gm_value phase = gm_ptx_source(l, 2, gm_ptx_has(l->mnemonic, "parity") ? GM_U32 : GM_U64);
    if (l->statement->operand_count > 3)
        gm_ptx_source(l, 3, GM_U32);
    gm_ptx_registers results = gm_ptx_destinations(l, GM_PRED);
    gm_ptx_assign(l, results.items[0],
                  (gm_inst){GM_OP_MBARRIER, GM_PRED, .mode = GM_MBARRIER_TEST,
                            GM_SOURCES(barrier, phase, gm_ptx_number(l, 0))});
    for (size_t i = 1; i < results.count; i++) /* whether an error was reported */
        gm_ptx_copy(l, results.items[i], GM_PRED, gm_ptx_number(l, 0));
}

void gm_ptx_pending_count(gm_ptx_lowering *l) {
    gm_value state = gm_ptx_resize(l, gm_ptx_source(l, 1, GM_U64), GM_U64, GM_U32, GM_FREE);
    gm_ptx_finish(l, (gm_inst){GM_OP_SHR, GM_U32, GM_SOURCES(state, gm_ptx_number(l, 1))});
}

void gm_ptx_arrive_after_copies(gm_ptx_lowering *l) {
    gm_ptx_signal(l, GM_MBARRIER_AFTER_COPIES, barrier_at(l, 0),
                  gm_ptx_number(l, gm_ptx_has(l->mnemonic, "noinc")), GM_NO_VALUE);
}

/* st.async and red.async: [address], value {, [barrier]}. Those to global memory have none. */
void gm_ptx_async_write(gm_ptx_lowering *l) {
    if (l->mnemonic->opcode->op == GM_OP_STORE)
        gm_ptx_store(l);
    else
        gm_ptx_reduction(l);
    if (!gm_ptx_has(l->mnemonic, "mbarrier::complete_tx::bytes"))
        return;
    uint32_t bytes = l->mnemonic->vector * l->mnemonic->types[0].count * gm_type_bytes(l->type);
    gm_ptx_signal(l, GM_MBARRIER_COMPLETE, barrier_at(l, 2), GM_NO_VALUE, gm_ptx_number(l, bytes));
}

static gm_value all_blocks(gm_ptx_lowering *l) {
    gm_value one = gm_ptx_number(l, 1);
    gm_value beyond = gm_ptx_part(l, GM_OP_SHL, GM_U32, one, gm_ptx_cluster_blocks(l));
    return gm_ptx_part(l, GM_OP_SUB, GM_U32, beyond, one);
}

/* [response], [barrier]. A request to take over a cluster that has not started may always be
 * refused, and here it is: each cluster of the grid then does its own work. */
void gm_ptx_try_cancel(gm_ptx_lowering *l) {
    l->builder.program->takes_over_clusters = true;
    barrier_at(l, 0);
    bool reaches_all = gm_ptx_has(l->mnemonic, "multicast::cluster::all");
    gm_ptx_signal(l, GM_MBARRIER_COMPLETE, barrier_at(l, 1),
                  reaches_all ? all_blocks(l) : GM_NO_VALUE, gm_ptx_number(l, RESPONSE_BYTES));
}

void gm_ptx_query_cancel(gm_ptx_lowering *l) {
    gm_ptx_operand_at(l, 1);
    gm_ptx_sources_from(l, 1);
    gm_type type = gm_ptx_has(l->mnemonic, "is_canceled") ? GM_PRED : GM_U32;
    gm_ptx_registers results = gm_ptx_destinations(l, type);
    GM_EACH (gm_ptx_register, result, results)
        gm_ptx_copy(l, *result, type, gm_ptx_number(l, 0));
}
