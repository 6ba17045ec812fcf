/* Three sweeps, each of which relies on those before it: edges; dominators and loops; then values.
 * The last notes where every value is really defined, and holds each use against that. */
#include "model/ir/verify.h"

#include "model/ir/effects.h"
#include "model/ir/print.h"

typedef struct verifier {
    gm_task *task;
    const gm_graph *graph;
    uint32_t *position; /* by value: of its instruction in its block, from 1; 0 for none */
    const gm_block *block;
    const gm_inst *inst; /* or NULL */
    const char *problem;
} verifier;

/* Notes the first problem. Returns whether there has been none. */
static bool require(verifier *check, bool holds, const char *otherwise) {
    if (!holds && !check->problem) {
        gm_text text = {check->task};
        gm_print(&text, "block %u: %s", check->block->index, otherwise);
        if (check->inst) {
            gm_print(&text, ": ");
            gm_print_inst(&text, check->graph, check->inst);
        }
        check->problem = gm_text_string(&text);
    }
    return !check->problem;
}

static bool is_in_graph(const gm_graph *graph, const gm_block *block) {
    return block && block->index < graph->blocks.count &&
           graph->blocks.items[block->index] == block;
}

static size_t edges_between(const gm_block *from, const gm_block *to) {
    return (size_t)(from->next[0] == to) + (from->next[1] == to);
}

/* Each predecessor is listed once, so the lists hold every edge if they hold as many as there are.
 */
static void check_edges(verifier *check) {
    const gm_graph *graph = check->graph;
    gm_task scratch = gm_scratch(check->task);
    size_t *entering = GM_NEW(&scratch, size_t, graph->blocks.count);
    const gm_block **listed_by = GM_NEW(&scratch, const gm_block *, graph->blocks.count);
    GM_EACH_BLOCK (block, graph) {
        check->block = block;
        require(check, is_in_graph(graph, block), "its index is not its position");
        require(check, block->next[0] || !block->next[1], "it has only a second successor");
        for (int arm = 0; arm < 2 && block->next[arm]; arm++)
            if (require(check, is_in_graph(graph, block->next[arm]),
                        "a successor is not in the graph"))
                entering[block->next[arm]->index]++;
    }
    for (size_t i = 0; i < graph->blocks.count && !check->problem; i++) {
        const gm_block *block = check->block = graph->blocks.items[i];
        require(check, block->previous.count == entering[i], "its predecessors are not its edges");
        require(check, !i == !entering[i], "only the first block has no predecessor");
        GM_EACH_OF (gm_block, from, block->previous)
            if (require(check,
                        is_in_graph(graph, from) && edges_between(from, block) == 1 &&
                            listed_by[from->index] != block,
                        "a predecessor does not lead to it exactly once"))
                listed_by[from->index] = block;
    }
    gm_release(scratch.arena);
}

static void check_dominator(verifier *check, const gm_block *block) {
    const gm_block *dominator = block->dominator;
    if (!block->index || !require(check,
                                  is_in_graph(check->graph, dominator) && dominator != block &&
                                      gm_dominates(dominator, block),
                                  "it is not under its dominator in the tree"))
        return;
    GM_EACH_OF (gm_block, from, block->previous)
        require(check, gm_dominates(dominator, from), "a path to it avoids its dominator");
}

static void check_loop(verifier *check, const gm_block *block) {
    const gm_loop *loop = block->loop;
    require(check, !loop || gm_in_loop(loop, block), "it lies outside its loop");
    if (gm_is_header(block))
        require(check,
                block->previous.count == 2 && edges_between(loop->latch, block) &&
                    edges_between(loop->preheader, block) && !loop->preheader->next[1],
                "a loop is entered only from its preheader and its latch");
    GM_EACH_OF (gm_block, from, block->previous)
        require(check,
                from->index < block->index || check->graph->is_irreducible ||
                    (gm_is_header(block) && from == loop->latch),
                "an edge leads back to it, and not from its loop's latch");
}

/* Of the operations that always take as many; otherwise -1. */
static int source_count_of(gm_op op) {
    switch (op) {
    case GM_OP_ADDRESS: return 0;
    case GM_OP_MOV:
    case GM_OP_NEG:
    case GM_OP_NOT:
    case GM_OP_LOAD:
    case GM_OP_BRANCH: return 1;
    case GM_OP_ADD:
    case GM_OP_SUB:
    case GM_OP_MUL:
    case GM_OP_DIV:
    case GM_OP_REM:
    case GM_OP_AND:
    case GM_OP_OR:
    case GM_OP_XOR:
    case GM_OP_SHL:
    case GM_OP_SHR:
    case GM_OP_MAP_TO_RANK:
    case GM_OP_SET_TENSOR_MAP:
    case GM_OP_COPY_TENSOR_MAP:
    case GM_OP_COMPARE: return 2;
    case GM_OP_MBARRIER:
    case GM_OP_FMA:
    case GM_OP_SELECT: return 3;
    default: return -1;
    }
}

static void check_form(verifier *check, const gm_block *block, size_t at, size_t phis) {
    const gm_inst *inst = block->insts.items[at];
    bool is_phi = inst->op == GM_OP_PHI, closes = block->next[1] && at + 1 == block->insts.count;
    int sources = source_count_of(inst->op);
    require(check, inst->op != GM_OP_LABEL && inst->op != GM_OP_EXIT,
            "a graph has edges in place of labels and exits");
    require(check, !is_phi || at < phis, "a PHI follows another instruction");
    require(check, !is_phi || (inst->source_count == block->previous.count && !inst->guard),
            "a PHI has one source for each predecessor, and no guard");
    require(check, closes == (inst->op == GM_OP_BRANCH && !(inst->flags & GM_FREE)),
            "a branch ends a block that has two successors, and no other");
    require(check, sources < 0 || inst->source_count == (uint32_t)sources,
            "it has the wrong number of sources");
    require(check, !gm_is_access(inst) || inst->source_count, "an access has no address");
    require(check, !(is_phi || gm_is_arithmetic(inst->op)) || inst->result_count == 1,
            "it must have one result");
    require(check, inst->variable <= check->graph->layout.region_count || gm_is_access(inst),
            "it names no variable");
}

static void check_definitions(verifier *check, const gm_block *block) {
    require(check, block->insts.count || !block->next[1], "it has two successors and no branch");
    for (size_t at = 0, phis = gm_count_phis(block); at < block->insts.count; at++) {
        const gm_inst *inst = check->inst = block->insts.items[at];
        check_form(check, block, at, phis);
        for (uint32_t i = 0; i < inst->result_count; i++) {
            gm_value result = inst->results[i];
            if (!require(check, result && result < check->graph->values.count,
                         "a result is no value"))
                return;
            const gm_definition *def = gm_def(check->graph, result);
            require(check, !def->is_constant, "a constant is assigned");
            require(check, !check->position[result], "a value is defined twice");
            require(check, def->inst == inst && def->block == block,
                    "a result's definition is recorded elsewhere");
            check->position[result] = (uint32_t)at + 1;
        }
    }
}

/* `value` is read in `block`, after the first `passed` of its instructions. */
static void check_use(verifier *check, gm_value value, const gm_block *block, size_t passed) {
    if (!require(check, value && value < check->graph->values.count, "a source is no value") ||
        gm_is_constant(check->graph, value) ||
        !require(check, check->position[value], "a source is never defined"))
        return;
    const gm_block *home = gm_def(check->graph, value)->block;
    require(check, home == block ? check->position[value] <= passed : gm_dominates(home, block),
            "a source's definition does not dominate its use");
}

static void check_uses(verifier *check, const gm_block *block) {
    for (size_t at = 0; at < block->insts.count; at++) {
        gm_inst *inst = block->insts.items[at];
        check->inst = inst;
        GM_EACH_USE (use, inst)
            if (inst->op == GM_OP_PHI)
                check_use(check, *use, block->previous.items[use - inst->sources], SIZE_MAX);
            else
                check_use(check, *use, block, at);
    }
}

static void check_each_block(verifier *check, void (*rule)(verifier *, const gm_block *)) {
    for (size_t i = 0; i < check->graph->blocks.count && !check->problem; i++) {
        check->block = check->graph->blocks.items[i];
        check->inst = NULL;
        rule(check, check->block);
    }
}

const char *gm_verify_graph(gm_task *task, const gm_graph *graph) {
    gm_task scratch = gm_scratch(task);
    verifier check = {
        .task = task, .graph = graph, .position = GM_NEW(&scratch, uint32_t, graph->values.count)};
    check_edges(&check);
    check_each_block(&check, check_dominator);
    check_each_block(&check, check_loop);
    check_each_block(&check, check_definitions);
    check_each_block(&check, check_uses);
    gm_release(scratch.arena);
    return check.problem;
}

__attribute__((weak)) void gm_after_pass(const gm_graph *graph, const char *pass) {
    (void)graph, (void)pass;
}
