/* A short run may spend most of its time in starting up, as a compiler that tunes its kernels does.
 * The steady kernels are those of the last launches, and the start-up ends with the last launch of
 * any other. It is one only if the steady kernels had begun by then, unlike in a series of phases.
 */
#include "src/commands/pipeline/ranking.h"

#include <math.h>

static const double last_share = 0.25; /* of the launches */
static const double least_share = 0.1; /* of the time, to be worth a word */
static const double most_new = 0.1;    /* of the launches after it */
static const double least_runs = 10;   /* after it, to be steady at all */

/* The outermost group that repeats it, or else itself. */
static const gm_pipeline_step *loop_of(const gm_pipeline_step *step) {
    const gm_pipeline_step *loop = step;
    for (; step; step = step->parent)
        loop = step->repeat > 1 ? step : loop;
    return loop;
}

/* All the steps of a loop run in its last turn, so it is taken whole. */
static bool *find_steady(gm_task *task, const gm_pipeline_plan *plan, const gm_ranking *ranking) {
    bool *is_steady = GM_NEW(task, bool, plan->kernels.count);
    double left = 0;
    GM_EACH (const gm_ranked_file, file, ranking->files)
        left += last_share * file->runs;
    const gm_pipeline_step *loop = NULL;
    for (size_t i = plan->steps.count; i--;) {
        const gm_planned_step *planned = &plan->steps.items[i];
        if (left <= 0 && loop_of(planned->step) != loop)
            break;
        loop = loop_of(planned->step);
        if (planned->kernel) {
            is_steady[planned->kernel->number] = true;
            left -= planned->runs;
        }
    }
    return is_steady;
}

void gm_put_startup(gm_node root, const gm_pipeline_plan *plan, const gm_ranking *ranking) {
    const bool *is_steady = find_steady(root.task, plan, ranking);
    size_t first = plan->steps.count;
    double runs = 0, new_runs = 0, seconds = 0;
    for (; first; first--) {
        const gm_pipeline_kernel *kernel = plan->steps.items[first - 1].kernel;
        if (kernel && !is_steady[kernel->number])
            break;
    }
    for (size_t i = first; i < plan->steps.count; i++) {
        const gm_planned_step *planned = &plan->steps.items[i];
        runs += planned->kernel ? planned->runs : 0;
        new_runs += planned->kernel && planned->kernel->first_step >= first ? planned->runs : 0;
    }
    GM_EACH (const gm_ranked_file, file, ranking->files)
        seconds += is_steady[file->kernel->number] ? 0 : fmax(file->total, 0);
    if (!first || runs < least_runs || new_runs > most_new * runs ||
        !(seconds > least_share * ranking->total))
        return;
    gm_put_number(root, "startup.percent", 100 * seconds / ranking->total);
    gm_put_count(root, "startup.next_line", plan->steps.items[first].step->place.line);
}
