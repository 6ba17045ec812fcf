/* Branches that split warps. */
#include "model/advice/adviser.h"

#include <math.h>

/* Of a branch's runs; and of a warp's lanes, that are still in a loop. */
static const double OFTEN = 0.2, FEW_LANES = 0.75;

/* A branch that seldom splits a warp parts the busy threads from the rest, which are together. */
static const gm_site *worst_branch(const gm_adviser *adviser) {
    double lanes = fmin(adviser->analysis->needs.threads, GM_WARP_SIZE);
    const gm_site *worst = NULL;
    GM_EACH (const gm_site, site, adviser->analysis->sites) {
        const gm_site_counts *counts = &site->counts;
        bool matters = counts->divergent >= OFTEN * counts->requests ||
                       counts->lanes < FEW_LANES * lanes * counts->requests;
        if (site->kind == GM_SITE_BRANCH && matters &&
            counts->divergent > (worst ? worst->counts.divergent : 0))
            worst = site;
    }
    return worst;
}

void gm_advise_on_divergence(gm_adviser *adviser) {
    const gm_analysis *analysis = adviser->analysis;
    const gm_site *branch = worst_branch(adviser);
    if (!branch)
        return;
    double lanes = analysis->counters.thread_instructions / analysis->counters.warp_instructions;
    gm_trial *trial = gm_propose(adviser, "group_work", branch->place);
    trial->is_flaw = trial->advice.upper_bound = trial->what_if.lanes_agree = true;
    trial->advice.change =
        branch->depends_on_data
            ? "Group the work by the way it branches: sort or partition the items first"
            : "Group the work so that the branch depends on the warp (threadIdx.x / 32), not on "
              "the lane";
    trial->advice.caveat =
        "Items go to other threads than now, and must stay in an order that coalesces.";
    trial->advice.detail =
        gm_format(adviser->task,
                  "%s%s splits the warp %.0f%% of the time, and %.1f of 32 lanes work on the "
                  "average instruction. This is the time with no warp split.",
                  branch->text ? "The branch on " : "The branch", branch->text ? branch->text : "",
                  100 * branch->counts.divergent / branch->counts.requests, lanes);
    if (lanes * GM_LEAST_GAIN > GM_WARP_SIZE)
        gm_set_bound(trial, analysis->time.seconds * lanes / GM_WARP_SIZE);
}
