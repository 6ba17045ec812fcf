/* What blocks that never ran would add, were every lane at their branch to run them in place of the
 * side that it took. A loop or a call may be any amount of work. But where both sides write the
 * same buffer, they are two ways to make one output, which then counts once however it is written.
 */
#include "model/analysis/effort.h"

#include <math.h>

typedef struct scales {
    const gm_counted_launch *launch;
    const gm_graph *graph;
    /* By region: the bytes that the side which ran stored there, and whether the other would. */
    double *stored;
    bool *is_stored_again;
} scales;

static bool stores_globally(const scales *job, const gm_inst *inst) {
    return inst->op == GM_OP_STORE && gm_lane_bytes(job->launch, inst) > 0;
}

static uint32_t region_of(const scales *job, const gm_inst *access) {
    const gm_layout *layout = &job->graph->layout;
    return access->variable <= layout->region_count ? gm_memory_of(layout, access->variable) : 0;
}

static bool stores_same_output(const scales *job, const gm_inst *inst) {
    return stores_globally(job, inst) && job->stored[region_of(job, inst)] > 0;
}

/* That side is spared where it is the only way into its blocks. */
static gm_effort weigh_other_side(const scales *job, const gm_effort *spent,
                                  const gm_block *other) {
    gm_effort sum = {0};
    for (size_t i = other->index; i < job->graph->blocks.count && other->previous.count == 1; i++) {
        if (!gm_dominates(other, job->graph->blocks.items[i]))
            continue;
        gm_add_effort(&sum, spent[i], 1);
        GM_EACH (const gm_step, step, job->launch->plan->blocks[i].steps)
            if (step->site != GM_NO_SITE && stores_globally(job, step->inst))
                job->stored[region_of(job, step->inst)] +=
                    job->launch->sample->total.sites[step->site].lanes *
                    gm_access_bytes(step->inst);
    }
    return sum;
}

typedef struct loop_traits {
    uint64_t accesses; /* a bit for each kind of access to each array, by a hash */
    bool ends_by_data, computes, copies_out;
} loop_traits;

static loop_traits traits_of(const scales *job, const gm_loop *loop) {
    loop_traits traits = {0};
    GM_EACH_LOOP_BLOCK (block, job->graph, loop) {
        traits.ends_by_data |= gm_may_leave(loop, block) &&
                               gm_site_taint(job->launch->plan, gm_branch_of(block)) & GM_FROM_DATA;
        GM_EACH_INST (inst, block) {
            if (gm_makes_request(inst))
                traits.accesses |= UINT64_C(1) << gm_hash(gm_hash(inst->op) + inst->variable) % 64;
            traits.copies_out |= stores_same_output(job, inst);
            traits.computes |= job->launch->code->flops[inst->number].flops > 0;
        }
    }
    return traits;
}

/* Unrolling leaves a loop for the remainder beside the main one, and data may need only one of
 * them. Line information would show that they are one. */
static bool has_twin_that_ran(const scales *job, const gm_loop *loop) {
    enum { NEAR = 3 };
    loop_traits own = traits_of(job, loop);
    size_t end = GM_MIN((size_t)loop->index + NEAR + 1, job->graph->loops.count);
    for (size_t i = loop->index - GM_MIN(loop->index, (uint32_t)NEAR); i < end && own.ends_by_data;
         i++) {
        const gm_loop *other = job->graph->loops.items[i];
        if (other == loop || other->parent != loop->parent ||
            job->launch->sample->total.blocks[other->header->index].visits <= 0)
            continue;
        loop_traits its = traits_of(job, other);
        if (its.ends_by_data && its.accesses == own.accesses && its.computes == own.computes)
            return true;
    }
    return false;
}

/* Not a loop that waits for others, nor one that just copies out as many results as there are. */
static bool is_open_ended(const scales *job, const gm_loop *loop) {
    loop_traits traits = traits_of(job, loop);
    return job->launch->plan->loops[loop->index].wait == GM_WAIT_NONE &&
           !(traits.copies_out && traits.ends_by_data && !traits.computes);
}

static gm_effort weigh_block(const scales *job, const gm_block *block, gm_block_counts runs) {
    gm_effort effort = {.cycles = runs.visits * gm_visit_cycles(job->launch, block)};
    const gm_loop *loop = block->loop;
    if (loop && (block == loop->header || block == loop->latch) && is_open_ended(job, loop))
        effort.cycles = INFINITY;
    GM_EACH_INST (inst, block) {
        if (inst->op == GM_OP_UNMODELLED && inst->mode & (GM_AFFECTS_SHARED | GM_AFFECTS_FLOPS))
            effort.cycles = INFINITY;
        if (!stores_same_output(job, inst)) {
            effort.bytes += runs.lanes * gm_lane_bytes(job->launch, inst);
        } else if (!job->is_stored_again[region_of(job, inst)]) {
            job->is_stored_again[region_of(job, inst)] = true;
            effort.bytes += job->stored[region_of(job, inst)];
        }
    }
    return effort;
}

gm_effort gm_idle_effort(gm_task *scratch, const gm_counted_launch *launch, const gm_effort *spent,
                         const gm_block *branching, int side, gm_block_list blocks) {
    const gm_graph *graph = launch->plan->graph;
    scales job = {.launch = launch,
                  .graph = graph,
                  .stored = GM_NEW(scratch, double, graph->layout.region_count + 1),
                  .is_stored_again = GM_NEW(scratch, bool, graph->layout.region_count + 1)};
    gm_effort added = {0};
    gm_add_effort(&added, weigh_other_side(&job, spent, branching->next[!side]), -1);
    GM_EACH_OF (gm_block, block, blocks)
        if (gm_is_header(block) &&
            gm_is_in_plain_ptx(graph->program, gm_branch_of(branching)->place) &&
            has_twin_that_ran(&job, block->loop))
            return (gm_effort){0};
    GM_EACH_OF (gm_block, block, blocks)
        gm_add_effort(&added,
                      weigh_block(&job, block, launch->sample->total.blocks[branching->index]), 1);
    return added;
}
