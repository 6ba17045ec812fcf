/* A pipeline with its params and device resolved, and its schedule. */
#ifndef GM_SRC_COMMANDS_PIPELINE_PIPELINE_H
#define GM_SRC_COMMANDS_PIPELINE_PIPELINE_H

#include "model/streams/schedule.h"
#include "src/commands/analyze/analyzed_launch.h"
#include "src/input/kernel/from_source/host_code.h"
#include "src/input/pipeline/file.h"

/* A kernel file with one set of params. Steps that name the same one share its memory. */
typedef struct gm_pipeline_kernel {
    const gm_kernel *kernel;
    gm_analyzed_launch cold;
    const gm_analysis *warm; /* NULL until a step needs it */
    uint32_t number, first_step;
} gm_pipeline_kernel;

/* A step that is not a group. */
typedef struct gm_planned_step {
    gm_pipeline_step *step;
    gm_step_form form;
    const gm_kernel *file;      /* NULL unless it names a kernel file */
    gm_pipeline_kernel *kernel; /* NULL also where the step is left out */
} gm_planned_step;

/* Its analysis whose time is only a floor, or NULL. `kernel` may be NULL. */
static inline const gm_analysis *gm_floor_of(const gm_pipeline_kernel *kernel) {
    if (kernel && gm_is_floor(kernel->cold.analysis))
        return kernel->cold.analysis;
    return kernel && kernel->warm && gm_is_floor(kernel->warm) ? kernel->warm : NULL;
}

/* Whether it, or a group that holds it, has `repeat: 0`. */
static inline bool gm_is_left_out(const gm_pipeline_step *step) {
    while (step && step->repeat)
        step = step->parent;
    return step != NULL;
}

typedef struct gm_pipeline_plan {
    gm_task *task;
    const gm_pipeline *pipeline;
    const gm_device *device;
    gm_pipeline_options options;
    const char *name;
    const char *entry; /* the function of a source's host code that it starts at; or NULL */
    gm_params params;
    gm_platform platform;
    bool has_launch_cost;
    GM_LIST(gm_planned_step) steps;
    GM_LIST(gm_pipeline_kernel *) kernels;
    gm_names kernels_by_settings, kernels_by_values; /* of the params, after the path */
    gm_map steps_by_memory;                          /* of host code: the first to use it, from 1 */
    GM_LIST(uint32_t) stream_labels;
    gm_map streams;                 /* from a label to its number, from 1 */
    gm_words notes;                 /* on how the host code and its kernels were read */
    GM_LIST(gm_omission) omissions; /* of host code that is not among the steps */
    GM_LIST(const char *) failures; /* with any, there is no schedule */
    gm_operations operations;
    gm_schedule schedule;
    gm_schedule_usage usage;
} gm_pipeline_plan;

/* `options` is the caller's own struct, or NULL. */
gm_pipeline_plan *gm_plan_pipeline(gm_task *task, const gm_pipeline *pipeline,
                                   const gm_device *device, const gm_pipeline_options *options);
/* Its parts. The first two return the group of all steps, of a file and of a source. */
gm_pipeline_step *gm_read_steps(gm_pipeline_plan *plan);
gm_pipeline_step *gm_read_host_steps(gm_pipeline_plan *plan);
/* The step has its kind, name and bytes. */
void gm_cost_copy(gm_pipeline_plan *plan, gm_pipeline_step *step);
void gm_add_planned_step(gm_pipeline_plan *plan, gm_planned_step planned);
/* Steps with one `memory` key point to the same memory. */
void gm_add_launched_kernel(gm_pipeline_plan *plan, const gm_kernel_context *context,
                            const gm_host_launch *launch, uint64_t memory,
                            gm_planned_step *planned);
void gm_add_pipeline_kernel(gm_pipeline_plan *plan, const gm_yaml *node, gm_planned_step *planned);
void gm_analyze_warm_kernels(gm_pipeline_plan *plan);

/* All that `pipeline` answers but the advice. */
void gm_put_pipeline(gm_node root, const gm_pipeline_plan *plan);
void gm_put_pipeline_advice(gm_node root, const gm_pipeline_plan *plan);

/* A stretch of work on one track: 0 is the host, and then come the streams. */
typedef struct gm_span {
    const gm_pipeline_step *step;
    gm_activity activity;
    uint32_t track;
    double start, end;
    bool critical, is_graph;
} gm_span;

typedef GM_LIST(gm_span) gm_spans;

/* Those of each track are in the order of time. */
gm_spans gm_spans_of(const gm_pipeline_plan *plan);
const char *gm_span_name(const gm_span *span);
bool gm_is_floor_span(const gm_pipeline_plan *plan, const gm_span *span);
const char *gm_activity_name(gm_activity activity);
const char *gm_track_name(const gm_pipeline_plan *plan, uint32_t track);
void gm_put_timeline(gm_node root, const gm_pipeline_plan *plan);

#endif
