/* What one launch does on one GPU. Counts are totals for the whole grid. */
#ifndef GM_MODEL_ANALYSIS_ANALYSIS_H
#define GM_MODEL_ANALYSIS_ANALYSIS_H

#include "model/calc/occupancy.h"
#include "model/exec/trace.h"

typedef enum gm_site_kind {
    GM_SITE_LOAD,
    GM_SITE_STORE,
    GM_SITE_ATOMIC,
    GM_SITE_COPY_ASYNC,     /* both a global load and a shared store */
    GM_SITE_MATRIX_OPERAND, /* wgmma's reads of shared memory */
    GM_SITE_BRANCH
} gm_site_kind;

/* An access or a branch of the source. */
typedef struct gm_site {
    gm_site_kind kind;
    gm_space space;
    gm_place place;
    const char *text;  /* as written, or NULL */
    const char *array; /* the buffer or variable, or NULL where unknown */
    uint32_t bytes;    /* per lane; the widest, where the compiler would merge accesses */
    bool depends_on_data;
    gm_site_counts counts;
} gm_site;

typedef struct gm_access_totals {
    double requests, sectors, ideal_sectors, requested_bytes;
} gm_access_totals;

typedef struct gm_counters {
    gm_access_totals global_load, global_store, global_atomic, local_load, local_store;
    double shared_requests, shared_wavefronts, shared_ideal_wavefronts;
    double branches, divergent_branches;
    double warp_instructions, thread_instructions;
    double flops[GM_PEAK_COUNT];
} gm_counters;

typedef struct gm_traffic {
    double l2_read_sectors, l2_write_sectors;
    double dram_read_bytes, dram_write_bytes;
} gm_traffic;

typedef struct gm_analysis_settings {
    bool exact, warm_cache;
} gm_analysis_settings;

typedef struct gm_analysis {
    gm_block_needs needs;
    bool registers_estimated;
    gm_residency residency;
    double global_bytes; /* of the buffers and global variables whose size is known */
    /* False where no block fits an SM; then nothing below is set. */
    bool ran;
    double blocks, blocks_run;
    bool loops_sampled, depends_on_data;
    gm_counters counters;
    gm_traffic traffic;
    GM_LIST(gm_site) sites; /* those that ran, in source order */
    GM_LIST(const char *) assumptions;
    uint32_t incomplete;         /* gm_effects */
    GM_LIST(gm_inst) unmodelled; /* those that ran: `text` and `place` name each */
} gm_analysis;

/* Fails on what would be an error on a GPU, such as an access out of range, and on an endless loop.
 * The grid and block are within the GPU's limits. */
gm_analysis *gm_analyze_launch(gm_task *task, const gm_program *program, const gm_launch *launch,
                               const gm_gpu *gpu, gm_analysis_settings settings);

#endif
