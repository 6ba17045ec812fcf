#include "model/exec/executor.h"

#include <string.h>

void gm_add_counts(gm_site_counts *sum, const gm_site_counts *counts, double weight) {
    sum->requests += weight * counts->requests;
    sum->lanes += weight * counts->lanes;
    sum->requested_bytes += weight * counts->requested_bytes;
    sum->sectors += weight * counts->sectors;
    sum->ideal_sectors += weight * counts->ideal_sectors;
    sum->lines += weight * counts->lines;
    sum->wavefronts += weight * counts->wavefronts;
    sum->ideal_wavefronts += weight * counts->ideal_wavefronts;
    sum->divergent += weight * counts->divergent;
    sum->singled_out += weight * counts->singled_out;
    sum->copies += weight * counts->copies;
    sum->shared_bytes += weight * counts->shared_bytes;
    sum->remote_requests += weight * counts->remote_requests;
    sum->remote_bytes += weight * counts->remote_bytes;
}

gm_tally gm_new_tally(gm_task *task, const gm_plan *plan) {
    return (gm_tally){GM_NEW(task, gm_site_counts, plan->sites.count),
                      GM_NEW(task, gm_block_counts, plan->graph->blocks.count)};
}

void gm_clear_tally(gm_tally *tally, const gm_plan *plan) {
    memset(tally->sites, 0, plan->sites.count * sizeof *tally->sites);
    memset(tally->blocks, 0, plan->graph->blocks.count * sizeof *tally->blocks);
}

void gm_add_tally(gm_tally *sum, const gm_tally *tally, const gm_plan *plan, double weight) {
    for (size_t i = 0; i < plan->sites.count; i++)
        gm_add_counts(&sum->sites[i], &tally->sites[i], weight);
    for (size_t i = 0; i < plan->graph->blocks.count; i++) {
        sum->blocks[i].visits += weight * tally->blocks[i].visits;
        sum->blocks[i].lanes += weight * tally->blocks[i].lanes;
    }
}
