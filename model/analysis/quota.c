/* How many iterations of long loops can be afforded. */
#include "model/analysis/sampling.h"
#include "model/exec/thresholds.h"

/* A loop's first and last iterations are run besides its quota. */
enum { UNSKIPPED = 4, MAX_QUOTA = 1 << 16 };

static double share_run(const gm_workload *workload, const gm_loop *loop, uint32_t quota) {
    double share = 1;
    for (; loop; loop = loop->parent) {
        double entries = workload->tally.blocks[loop->preheader->index].visits;
        double iterations = workload->tally.blocks[loop->header->index].visits;
        const gm_loop_plan *plan = &workload->plan->loops[loop->index];
        double unskipped = gm_is_ring(plan) ? 2 * RING_ITERATIONS : UNSKIPPED;
        if (plan->test.compare && iterations > entries * (1.25 * quota + unskipped))
            share *= entries * (quota + unskipped) / iterations;
    }
    return share;
}

double gm_cost_at_quota(const gm_workload *workload, const double *visit_costs, uint32_t quota) {
    double cost = 0;
    GM_EACH_BLOCK (block, workload->plan->graph)
        cost += workload->tally.blocks[block->index].visits * visit_costs[block->index] *
                share_run(workload, block->loop, quota);
    return cost;
}

uint32_t gm_affordable_quota(const gm_workload *workload, const double *visit_costs, uint32_t least,
                             double budget) {
    uint32_t quota = least;
    while (quota < MAX_QUOTA && gm_cost_at_quota(workload, visit_costs, quota * 2) <= budget)
        quota *= 2;
    return quota;
}
