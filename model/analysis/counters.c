#include "model/analysis/counters.h"
#include "model/ir/product_cost.h"

#include <stdlib.h>
#include <string.h>

static void add_totals(gm_access_totals *totals, const gm_site_counts *counts) {
    totals->requests += counts->requests;
    totals->sectors += counts->sectors;
    totals->ideal_sectors += counts->ideal_sectors;
    totals->requested_bytes += counts->requested_bytes;
}

static void count_site(gm_counters *counters, const gm_site *site) {
    const gm_site_counts *counts = &site->counts;
    bool stores = site->kind == GM_SITE_STORE;
    if (site->kind == GM_SITE_BRANCH) {
        counters->branches += counts->requests;
        counters->divergent_branches += counts->divergent;
    } else if (site->space == GM_SPACE_GLOBAL) {
        add_totals(site->kind == GM_SITE_ATOMIC ? &counters->global_atomic
                   : stores                     ? &counters->global_store
                                                : &counters->global_load,
                   counts);
    } else if (site->space == GM_SPACE_LOCAL) {
        add_totals(stores ? &counters->local_store : &counters->local_load, counts);
    }
    if (site->space == GM_SPACE_SHARED || site->kind == GM_SITE_COPY_ASYNC) {
        counters->shared_requests += counts->requests;
        counters->shared_wavefronts += counts->wavefronts;
        counters->shared_ideal_wavefronts += counts->ideal_wavefronts;
    }
}

static gm_site_kind kind_of(const gm_inst *inst) {
    switch (inst->op) {
    case GM_OP_BRANCH: return GM_SITE_BRANCH;
    case GM_OP_ATOMIC: return GM_SITE_ATOMIC;
    case GM_OP_COPY_ASYNC: return GM_SITE_COPY_ASYNC;
    default: return gm_writes_memory(inst) ? GM_SITE_STORE : GM_SITE_LOAD;
    }
}

static gm_site describe(const gm_plan *plan, const gm_tally *tally, const gm_run_notes *notes,
                        size_t index) {
    const gm_inst *inst = plan->sites.items[index];
    gm_site site = {kind_of(inst),
                    notes->site_spaces[index],
                    inst->place,
                    inst->text,
                    plan->graph->layout.regions[notes->site_regions[index]].name,
                    gm_is_access(inst) ? gm_access_bytes(inst) : 0,
                    gm_site_taint(plan, inst) & GM_FROM_DATA,
                    tally->sites[index],
                    inst->flags & GM_SPILL};
    if (site.kind != GM_SITE_COPY_ASYNC &&
        (site.space == GM_SPACE_GLOBAL || site.space == GM_SPACE_LOCAL))
        site.counts.wavefronts = site.counts.ideal_wavefronts = 0;
    return site;
}

static int compare_text(const char *a, const char *b) {
    return a == b ? 0 : strcmp(a ? a : "", b ? b : "");
}

/* By the innermost place, then by each call that led there. */
static int compare_places(const gm_place *a, const gm_place *b) {
    for (; a && b; a = a->caller, b = b->caller) {
        int order =
            compare_text(a->source ? a->source->name : NULL, b->source ? b->source->name : NULL);
        order = order ? order : (a->line > b->line) - (a->line < b->line);
        order = order ? order : (a->column > b->column) - (a->column < b->column);
        if (order)
            return order;
    }
    return (a != NULL) - (b != NULL);
}

static int compare_sites(const void *first, const void *second) {
    const gm_site *a = first, *b = second;
    int order = compare_places(&a->place, &b->place);
    const int64_t differences[] = {(int64_t)a->kind - b->kind, (int64_t)a->space - b->space};
    for (size_t i = 0; !order && i < GM_COUNT(differences); i++)
        order = (differences[i] > 0) - (differences[i] < 0);
    return order ? order : compare_text(a->array, b->array);
}

static void merge_sites(gm_analysis *analysis) {
    gm_site *sites = analysis->sites.items;
    size_t kept = 0;
    if (analysis->sites.count)
        qsort(sites, analysis->sites.count, sizeof *sites, compare_sites);
    GM_EACH (gm_site, site, analysis->sites) {
        gm_site *last = kept ? &sites[kept - 1] : NULL;
        if (!last || compare_sites(last, site)) {
            sites[kept++] = *site;
            continue;
        }
        gm_add_counts(&last->counts, &site->counts, 1);
        last->bytes = GM_MAX(last->bytes, site->bytes);
        last->depends_on_data |= site->depends_on_data;
        last->text = last->text ? last->text : site->text;
    }
    analysis->sites.count = kept;
}

/* `runs` are those of the instruction's block, or its own where it has a guard. */
static void count_arithmetic(gm_task *task, gm_analysis *analysis, const gm_machine_code *code,
                             const gm_inst *inst, gm_block_counts runs) {
    gm_lane_flops work = code->flops[inst->number];
    analysis->counters.flops[work.peak] += work.flops * runs.lanes;
    double wavefronts = gm_operand_wavefronts(inst) * runs.visits;
    if (wavefronts > 0)
        GM_PUSH(task, analysis->sites,
                (gm_site){GM_SITE_MATRIX_OPERAND, GM_SPACE_SHARED, inst->place, inst->text,
                          .counts = {runs.visits, runs.lanes, wavefronts * GM_LINE_BYTES,
                                     .wavefronts = wavefronts, .ideal_wavefronts = wavefronts}});
}

void gm_collect_counters(gm_task *task, gm_analysis *analysis, const gm_plan *plan,
                         const gm_machine_code *code, const gm_tally *tally,
                         const gm_run_notes *notes) {
    GM_EACH_BLOCK (block, plan->graph) {
        gm_block_counts runs = tally->blocks[block->index];
        analysis->counters.warp_instructions +=
            runs.visits * (double)code->blocks[block->index].insts.count;
        analysis->spill_share += runs.visits * (double)code->blocks[block->index].spills.count;
        analysis->counters.thread_instructions +=
            runs.lanes * (double)code->blocks[block->index].insts.count;
        GM_EACH_INST (inst, block)
            if (!inst->guard)
                count_arithmetic(task, analysis, code, inst, runs);
    }
    analysis->spill_share /= analysis->counters.warp_instructions;
    for (size_t i = 0; i < plan->sites.count; i++) {
        const gm_inst *inst = plan->sites.items[i];
        const gm_site_counts *counts = &tally->sites[i];
        if (inst->guard)
            count_arithmetic(task, analysis, code, inst,
                             (gm_block_counts){counts->requests, counts->lanes});
        if (counts->requests > 0 &&
            (inst->op == GM_OP_BRANCH || (gm_is_access(inst) && inst->op != GM_OP_PREFETCH)))
            GM_PUSH(task, analysis->sites, describe(plan, tally, notes, i));
    }
    merge_sites(analysis);
    GM_EACH (gm_site, site, analysis->sites)
        count_site(&analysis->counters, site);
}
