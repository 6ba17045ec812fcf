#include "model/passes/compile.h"

#include "model/passes/passes.h"

/* Each round undoes one level of nesting: of loops, branches, or pointers kept in variables. */
enum { MAX_ROUNDS = 8 };

static bool run(gm_graph *graph, bool (*pass)(gm_graph *)) {
    bool changed = pass(graph);
    if (changed)
        gm_simplify(graph);
    return changed;
}

static void settle_addresses(gm_graph *graph) {
    int rounds = 0;
    do {
        gm_find_regions(graph);
        if (!run(graph, gm_fold_offsets))
            gm_remove_dead_code(graph);
    } while (++rounds < MAX_ROUNDS && run(graph, gm_promote_locals));
    gm_find_regions(graph);
}

static void tidy(gm_graph *graph) {
    settle_addresses(graph);
    gm_hoist_invariants(graph);
    for (int rounds = 0; rounds < MAX_ROUNDS && run(graph, gm_reuse_loads); rounds++)
        continue;
}

static bool unroll_partly(gm_graph *graph, bool as_ptxas) {
    if (!gm_unroll_partly(graph, as_ptxas))
        return false;
    gm_simplify(graph);
    tidy(graph);
    return true;
}

static void predicate(gm_graph *graph) {
    for (int rounds = 0; rounds < MAX_ROUNDS && run(graph, gm_predicate_branches); rounds++)
        continue;
}

static bool save_accesses_once(gm_graph *graph) {
    bool changed = run(graph, gm_store_after_sides);
    changed |= run(graph, gm_load_before_sides);
    changed |= run(graph, gm_carry_loads);
    changed |= run(graph, gm_carry_changed_loads);
    changed |= run(graph, gm_store_after_loops);
    return run(graph, gm_drop_overwritten_stores) || changed;
}

static void save_accesses(gm_graph *graph) {
    for (int rounds = 0; rounds < MAX_ROUNDS && save_accesses_once(graph); rounds++)
        tidy(graph);
}

static void act_as_nvcc(gm_graph *graph) {
    run(graph, gm_narrow_arithmetic);
    run(graph, gm_combine);
    save_accesses(graph);
    for (int rounds = 0; rounds < MAX_ROUNDS && run(graph, gm_unroll_fully); rounds++) {
        tidy(graph);
        run(graph, gm_combine);
        save_accesses(graph);
    }
    unroll_partly(graph, false);
    if (run(graph, gm_reduce_strides))
        tidy(graph);
    run(graph, gm_combine);
    run(graph, gm_shorten_divisions);
}

static void act_as_ptxas(gm_graph *graph) {
    if (run(graph, gm_choose_from_registers))
        tidy(graph);
    predicate(graph);
    if (!graph->is_irreducible)
        gm_postpone_work(graph);
    if (unroll_partly(graph, true))
        unroll_partly(graph, true); /* the loops around those that are gone */
    run(graph, gm_contract_fmas);
    gm_merge_accesses(graph);
    gm_hoist_invariants(graph);
    gm_simplify(graph);
    if (!graph->is_irreducible)
        gm_sink_parameters(graph);
}

gm_graph *gm_run_passes(gm_task *task, const gm_program *program, const gm_launch *launch) {
    gm_graph *graph = gm_build_graph(task, program, launch);
    gm_enter_ssa(graph);
    gm_simplify(graph);
    tidy(graph);
    if (!program->is_compiled)
        act_as_nvcc(graph);
    act_as_ptxas(graph);
    gm_add_spills(graph);
    gm_find_regions(graph);
    gm_number_insts(graph);
    return graph;
}
