/* Spin loops round an mbarrier become waits. A test is a wait if, when it fails, every path comes
 * to the same test again with no effect on the way but to sleep, or else traps. A walk from the
 * test follows those paths, and folds the branches that its failure decides. The wait then always
 * succeeds, and the simplifier removes the loop. */
#include "model/compile/passes/passes.h"
#include "model/ir/arithmetic/arithmetic.h"

typedef struct known_value {
    gm_value value;
    gm_value constant; /* or GM_NO_VALUE where the path has made it unknown again */
} known_value;

typedef struct walk {
    gm_graph *graph;
    gm_task scratch;
    const gm_inst *test;
    GM_LIST(known_value) known; /* along the path; the latest holds */
    uint32_t steps;
} walk;

static gm_value on_path(const walk *pass, gm_value value) {
    for (size_t i = pass->known.count; i--;)
        if (pass->known.items[i].value == value)
            return pass->known.items[i].constant;
    return gm_is_constant(pass->graph, value) ? value : GM_NO_VALUE;
}

static void note(walk *pass, gm_value value, gm_value constant) {
    if (constant || on_path(pass, value))
        GM_PUSH(&pass->scratch, pass->known, (known_value){value, constant});
}

static gm_value evaluate(walk *pass, const gm_inst *inst) {
    if (!gm_is_arithmetic(inst->op))
        return GM_NO_VALUE;
    gm_value sources[GM_MAX_ARITHMETIC_SOURCES];
    gm_inst folded = *inst;
    folded.sources = sources;
    gm_value choice = inst->op == GM_OP_SELECT ? on_path(pass, inst->sources[2]) : GM_NO_VALUE;
    if (choice)
        return on_path(pass, inst->sources[!(gm_def(pass->graph, choice)->bits & 1)]);
    for (uint32_t i = 0; i < inst->source_count; i++) {
        sources[i] = on_path(pass, inst->sources[i]);
        if (!sources[i])
            return GM_NO_VALUE;
    }
    return gm_fold_constants(pass->graph, &folded);
}

static bool is_same_test(const gm_inst *test, const gm_inst *inst) {
    return inst->op == GM_OP_MBARRIER && inst->mode >= GM_MBARRIER_TEST &&
           inst->sources[0] == test->sources[0] && inst->sources[1] == test->sources[1] &&
           (!inst->guard || inst->guard == test->guard);
}

/* Whether the next test would be of another barrier or phase. */
static bool changes_test(const gm_inst *test, const gm_inst *inst) {
    for (uint32_t i = 0; i < inst->result_count; i++)
        if (inst->results[i] == test->sources[0] || inst->results[i] == test->sources[1])
            return true;
    return false;
}

static bool always_traps(const gm_block *block) {
    GM_EACH_INST (inst, block)
        if (inst->op == GM_OP_TRAP && !inst->guard)
            return true;
    return false;
}

static bool only_passes_time(const gm_inst *inst) {
    return !gm_has_effect(inst) || inst->op == GM_OP_SLEEP || inst->op == GM_OP_BRANCH ||
           inst->op == GM_OP_TRAP || inst->op == GM_OP_CHECK_INDEX;
}

/* From position `first` of `block`, which the path has entered from `previous`. */
static bool only_tests_again(walk *pass, const gm_block *previous, const gm_block *block,
                             size_t first) {
    if (previous && always_traps(block))
        return true;
    for (size_t at = first; at < block->insts.count; at++) {
        const gm_inst *inst = block->insts.items[at];
        if (is_same_test(pass->test, inst))
            return true;
        if (++pass->steps > GM_MAX_SPIN_STEPS || !only_passes_time(inst) ||
            changes_test(pass->test, inst))
            return false;
        if (inst->op == GM_OP_PHI)
            note(pass, inst->results[0],
                 on_path(pass, inst->sources[gm_edge_index(previous, block)]));
        else if (inst->result_count)
            note(pass, inst->results[0], evaluate(pass, inst));
    }
    const gm_inst *branch = gm_branch_of(block);
    gm_value decided = branch ? on_path(pass, branch->sources[0]) : GM_NO_VALUE;
    size_t known = pass->known.count;
    bool does = block->next[0] && ++pass->steps <= GM_MAX_SPIN_STEPS;
    for (uint64_t arm = 0; does && arm < 2 && block->next[arm]; arm++) {
        if (!decided || (gm_def(pass->graph, decided)->bits & 1) != arm)
            does = only_tests_again(pass, block, block->next[arm], 0);
        pass->known.count = known;
    }
    return does;
}

static bool is_spun_on(walk *pass, const gm_block *block, size_t at) {
    const gm_inst *test = pass->test = block->insts.items[at];
    if (test->op != GM_OP_MBARRIER || test->mode != GM_MBARRIER_TEST)
        return false;
    pass->steps = 0;
    pass->known.count = 0;
    note(pass, test->results[0], gm_graph_constant(pass->graph, 0));
    if (test->guard)
        note(pass, test->guard, gm_graph_constant(pass->graph, 1));
    return only_tests_again(pass, NULL, block, at + 1);
}

bool gm_find_waits(gm_graph *graph) {
    walk pass = {.graph = graph, .scratch = gm_scratch(graph->task)};
    bool changed = false;
    GM_EACH_BLOCK (block, graph)
        for (size_t at = 0; at < block->insts.count; at++) {
            if (!is_spun_on(&pass, block, at))
                continue;
            gm_inst *test = block->insts.items[at], wait = *test;
            wait.mode = GM_MBARRIER_WAIT;
            wait.type = GM_U32;
            wait.result_count = 0;
            gm_insert(graph, block, at++, wait);
            gm_make_copy(graph, test, gm_graph_constant(graph, 1));
            changed = true;
        }
    gm_release(pass.scratch.arena);
    return changed;
}
