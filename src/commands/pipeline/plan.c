/* From a loaded pipeline to its schedule. */
#include "model/streams/in_program.h"
#include "model/streams/lru.h"
#include "src/commands/pipeline/pipeline.h"
#include "src/input/kernel/params.h"

#include <math.h>
#include <string.h>

static gm_params resolve_params(const gm_pipeline_plan *plan) {
    gm_kernel holder = {.file = plan->pipeline->file};
    return gm_resolve_params(&(gm_kernel_context){
        .task = plan->task, .kernel = &holder, .options = {.params = plan->options.params}});
}

static gm_launch_mode resolve_mode(const gm_pipeline_plan *plan) {
    const gm_yaml *mode = gm_yaml_find(plan->pipeline->file, "launch");
    size_t chosen = mode ? gm_yaml_choice(plan->task, mode, gm_launch_modes, "'launch'") : 0;
    if (plan->options.launch) {
        gm_snippet text = gm_argument(plan->task, "--launch", plan->options.launch);
        gm_yaml flag = {GM_YAML_SCALAR, true, text.start, text.text, text};
        chosen = gm_yaml_choice(plan->task, &flag, gm_launch_modes, "the launch");
    }
    return (gm_launch_mode)chosen;
}

static void resolve_launch_cost(gm_pipeline_plan *plan) {
    gm_task *task = plan->task;
    const gm_yaml *node = gm_yaml_find(plan->pipeline->file, "launch_cost");
    plan->has_launch_cost = node || plan->options.launch_cost;
    plan->platform.call = plan->platform.gpu->launch.stream;
    if (!plan->has_launch_cost)
        return;
    gm_snippet text = plan->options.launch_cost
                          ? gm_argument(task, "--launch-cost", plan->options.launch_cost)
                          : gm_yaml_expression(task, node, "'launch_cost'");
    plan->platform.call =
        gm_read_quantity(task, text, GM_QUANTITY_TIME, plan->params, "the launch cost");
    if (plan->platform.call > 1)
        gm_fail(task, text.start, "the launch cost is over the limit of one second");
}

static void resolve_first_line(gm_pipeline_plan *plan) {
    gm_task *task = plan->task;
    if (!plan->options.from_line)
        return;
    gm_snippet text = gm_argument(task, "--from-line", plan->options.from_line);
    if (!plan->pipeline->file)
        gm_fail(task, text.start, "--from-line is for a pipeline file, and %s is CUDA source",
                plan->pipeline->path);
    const gm_yaml *last = plan->pipeline->file;
    for (const gm_yaml *steps; (steps = gm_yaml_find(last, "steps")) && steps->count;)
        last = steps->items[steps->count - 1];
    plan->first_line = (uint32_t)gm_read_whole(task, text, GM_QUANTITY_NUMBER, GM_NO_PARAMS, 1,
                                               last->place.line, "--from-line");
    GM_PUSH(task, plan->notes,
            gm_format(task, "The steps above line %u are left out.", plan->first_line));
}

static const char *name_of(gm_task *task, const gm_pipeline *pipeline) {
    const gm_yaml *name = gm_yaml_find(pipeline->file, "pipeline");
    const char *slash = strrchr(pipeline->path, '/');
    return name ? gm_yaml_text(task, name, "'pipeline'") : slash ? slash + 1 : pipeline->path;
}

static void follow_caches(gm_pipeline_plan *plan, gm_pipeline_step *root) {
    gm_place_kernels(plan);
    gm_guess_uses(plan);
    gm_follow_caches(plan->task, plan->platform.gpu, root, (uint32_t)plan->allocations.count);
    gm_cost_occasions(plan);
}

static void schedule(gm_pipeline_plan *plan) {
    gm_task *task = plan->task;
    gm_time_kernels(&plan->operations);
    plan->schedule = gm_schedule_operations(task, &plan->operations, plan->platform);
    if (isnan(plan->schedule.seconds))
        gm_refuse_cycle(task, &plan->operations, &plan->schedule);
    plan->usage =
        gm_usage_of(task, &plan->operations, &plan->schedule, (uint32_t)plan->steps.count);
}

gm_pipeline_plan *gm_plan_pipeline(gm_task *task, const gm_pipeline *pipeline,
                                   const gm_device *device, const gm_pipeline_options *options) {
    if (!pipeline)
        gm_fail(task, GM_NOWHERE, "the pipeline is NULL");
    gm_pipeline_plan *plan = GM_NEW(task, gm_pipeline_plan, 1);
    gm_gpu gpu = gm_gpu_in_program(gm_device_whole_gpu(task, device, "a pipeline"));
    gm_device *running = gm_copy(task, device, 1, sizeof *device);
    running->gpu = gpu;
    *plan = (gm_pipeline_plan){.task = task,
                               .pipeline = pipeline,
                               .device = running,
                               .name = name_of(task, pipeline),
                               .platform = {.gpu = &running->gpu}};
    gm_read_options(task, &plan->options, sizeof plan->options, options);
    plan->params = resolve_params(plan);
    resolve_launch_cost(plan);
    resolve_first_line(plan);
    gm_snippet top = gm_argument(task, "--top", plan->options.top ? plan->options.top : "20");
    plan->top =
        (uint32_t)gm_read_whole(task, top, GM_QUANTITY_NUMBER, GM_NO_PARAMS, 1, INT32_MAX, "--top");
    gm_launch_mode mode = resolve_mode(plan);
    if (plan->options.entry && !pipeline->source)
        gm_fail(task, GM_NOWHERE, "--entry is for CUDA source, and %s is a pipeline file",
                pipeline->path);
    if (gm_yaml_find(pipeline->captured, "gpu"))
        plan->captured_on = gm_read_measuring_gpu(task, pipeline->captured, "'captured'");
    plan->is_same_gpu = gm_is_measuring_gpu(task, plan->captured_on, device);
    gm_pipeline_step *root = pipeline->source ? gm_read_host_steps(plan) : gm_read_steps(plan);
    gm_analyze_pipeline_kernels(plan);
    plan->operation_count = gm_count_operations(root);
    bool is_unrolled = !pipeline->captured || plan->operation_count <= GM_MAX_OPERATIONS;
    plan->operations.mode = mode;
    if (is_unrolled)
        plan->operations =
            gm_unroll_steps(task, root, (uint32_t)GM_MAX(plan->stream_labels.count, 1), mode);
    if (!plan->failures.count || pipeline->captured)
        follow_caches(plan, root);
    plan->is_scheduled = is_unrolled && !plan->failures.count;
    if (plan->is_scheduled)
        schedule(plan);
    return plan;
}
