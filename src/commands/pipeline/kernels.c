/* The steps that launch real kernels. Each different launch is analysed once from a cold L2, and
 * once from a warm one where a step finds it so. */
#include "src/commands/pipeline/pipeline.h"
#include "src/input/kernel/from_source/questions.h"
#include "src/input/kernel/params.h"

#include <string.h>

static const char *setting_of(const gm_pipeline_plan *plan, const gm_yaml *name,
                              const gm_yaml *value) {
    gm_task scratch = gm_scratch(plan->task);
    gm_number number = gm_cudac_constant(&scratch, gm_yaml_expression(&scratch, value, "a param"),
                                         plan->params, false);
    gm_release(scratch.arena);
    return gm_format(plan->task, "%s=%s", name->text, gm_number_in_c(plan->task, number));
}

static void require_param(gm_task *task, const gm_kernel *kernel, const gm_yaml *name) {
    const gm_yaml *declared = gm_yaml_find(kernel->file, "params");
    if (gm_yaml_find(declared, name->text))
        return;
    gm_suggestion suggestion = {name->text};
    for (size_t i = 0; declared && i < declared->count; i++)
        gm_suggest(&suggestion, declared->keys[i]->text);
    gm_fail_hint(task, name->place,
                 gm_suggestion_hint(task, &suggestion, "declare it under that file's 'params'"),
                 "%s has no param '%.80s'", kernel->path, name->text);
}

static void check_fit(gm_pipeline_plan *plan, const gm_analyzed_launch *analyzed,
                      const gm_pipeline_step *step) {
    gm_task *task = plan->task;
    if (analyzed->analysis->ran)
        return;
    gm_launch_shape shape = gm_shape_of(&analyzed->bound->launch);
    shape.needs = analyzed->analysis->needs;
    shape.obstacle = analyzed->bound->obstacle;
    GM_PUSH(task, plan->failures,
            gm_format(task, "%s (line %u): %s", step->name ? step->name : analyzed->bound->name,
                      step->place.line, gm_launch_obstacle(task, plan->platform.gpu, &shape)));
}

static gm_analysis_settings settings_for(const gm_pipeline_plan *plan) {
    return (gm_analysis_settings){.exact = plan->options.exact != 0};
}

static gm_pipeline_kernel *add_kernel(gm_pipeline_plan *plan, gm_analyzed_launch cold,
                                      const gm_pipeline_step *step) {
    gm_task *task = plan->task;
    if (plan->kernels.count == GM_MAX_PIPELINE_KERNELS)
        gm_fail(task, step->place, "a pipeline has at most %d different kernels and params",
                GM_MAX_PIPELINE_KERNELS);
    gm_pipeline_kernel *used = GM_NEW(task, gm_pipeline_kernel, 1);
    *used = (gm_pipeline_kernel){.kernel = cold.kernel,
                                 .cold = cold,
                                 .number = (uint32_t)plan->kernels.count,
                                 .first_step = step->number};
    GM_PUSH(task, plan->kernels, used);
    check_fit(plan, &used->cold, step);
    return used;
}

static void take_cost(const gm_pipeline_plan *plan, const gm_planned_step *planned) {
    const gm_analysis *analysis = planned->kernel->cold.analysis;
    gm_pipeline_step *step = planned->step;
    if (!analysis->ran)
        return;
    step->cold = gm_cost_of_analysis(plan->platform.gpu, analysis);
    step->footprint = gm_footprint_of(analysis);
    step->elements = gm_is_elementwise(analysis) ? analysis->blocks * analysis->needs.threads : 0;
}

static gm_words settings_of(const gm_pipeline_plan *plan, const gm_kernel *kernel,
                            const gm_yaml *params) {
    gm_words settings = {0};
    for (size_t i = 0; params && i < params->count; i++) {
        require_param(plan->task, kernel, params->keys[i]);
        GM_PUSH(plan->task, settings, setting_of(plan, params->keys[i], params->items[i]));
    }
    GM_PUSH(plan->task, settings, NULL);
    return settings;
}

/* The same whatever the order of the settings, and whether they repeat the file's own values. */
static const char *key_of_values(gm_task *task, const gm_kernel *kernel,
                                 const char *const *settings) {
    gm_task scratch = gm_scratch(task);
    gm_params params = gm_resolve_params(
        &(gm_kernel_context){.task = &scratch, .kernel = kernel, .options = {.params = settings}});
    gm_text key = {task};
    gm_print(&key, "%s", kernel->path);
    for (size_t i = 0; i < params.count; i++)
        gm_print(&key, "\n%s", gm_number_in_c(&scratch, params.items[i].value));
    gm_release(scratch.arena);
    return gm_text_string(&key);
}

static gm_pipeline_kernel *find_or_analyze(gm_pipeline_plan *plan, const gm_kernel *kernel,
                                           const char *const *settings,
                                           const gm_pipeline_step *step) {
    gm_task *task = plan->task;
    const char *written = kernel->path;
    for (const char *const *setting = settings; *setting; setting++)
        written = gm_format(task, "%s\n%s", written, *setting);
    gm_pipeline_kernel *used = gm_names_find(&plan->kernels_by_settings, written, strlen(written));
    if (used)
        return used;
    const char *values = key_of_values(task, kernel, settings);
    used = gm_names_find(&plan->kernels_by_values, values, strlen(values));
    gm_launch_options launch = {.size = sizeof launch, .params = settings};
    if (!used)
        used = add_kernel(
            plan, gm_analyze_kernel(task, kernel, plan->device, &launch, settings_for(plan)), step);
    gm_names_set(task, &plan->kernels_by_values, values, strlen(values), used);
    gm_names_set(task, &plan->kernels_by_settings, written, strlen(written), used);
    return used;
}

/* A step that is left out is not analysed: its params need not make a launch. */
void gm_add_pipeline_kernel(gm_pipeline_plan *plan, const gm_yaml *node, gm_planned_step *planned) {
    static const char *const warmths[] = {
        [GM_WARM_IF_KEPT] = "auto", [GM_ALWAYS_COLD] = "cold", [GM_ALWAYS_WARM] = "warm", NULL};
    gm_pipeline_step *step = planned->step;
    const gm_yaml *cache = gm_yaml_find(node, "cache");
    const char *path = gm_yaml_find(node, "kernel")->text;
    step->warmth =
        cache ? (gm_warmth)gm_yaml_choice(plan->task, cache, warmths, "'cache'") : GM_WARM_IF_KEPT;
    planned->file = gm_names_find(&plan->pipeline->kernels, path, strlen(path));
    gm_words settings = settings_of(plan, planned->file, gm_yaml_find(node, "params"));
    if (gm_is_left_out(step)) {
        step->name = step->name ? step->name : path;
        return;
    }
    gm_pipeline_kernel *used = planned->kernel =
        find_or_analyze(plan, planned->file, settings.items, step);
    step->name = step->name ? step->name : used->cold.bound->name;
    step->data = used->first_step;
    take_cost(plan, planned);
}

static gm_pipeline_kernel *launched_kernel(gm_pipeline_plan *plan, const gm_kernel_context *host,
                                           const gm_host_launch *launch,
                                           const gm_pipeline_step *step) {
    GM_EACH (gm_pipeline_kernel *const, known, plan->kernels) {
        const gm_host_launch *earlier = (*known)->cold.bound->origin.launch->first;
        if (earlier == launch || gm_is_same_launch(earlier, launch))
            return *known;
    }
    gm_source_launch *chosen = GM_NEW(plan->task, gm_source_launch, 1);
    chosen->first = launch;
    gm_analyzed_launch analyzed = gm_analyze_chosen_launch(gm_begin_again(plan->task, host, chosen),
                                                           plan->device, settings_for(plan));
    gm_add_words(plan->task, &plan->notes, analyzed.bound->assumptions);
    return add_kernel(plan, analyzed, step);
}

void gm_add_launched_kernel(gm_pipeline_plan *plan, const gm_kernel_context *context,
                            const gm_host_launch *launch, uint64_t memory,
                            gm_planned_step *planned) {
    gm_pipeline_step *step = planned->step;
    planned->kernel = launched_kernel(plan, context, launch, step);
    uint64_t *first =
        gm_map_at(plan->task, &plan->steps_by_memory, gm_hash(memory) + planned->kernel->number);
    *first = *first ? *first : step->number + 1;
    step->data = (uint32_t)*first - 1;
    step->name = planned->kernel->cold.bound->name;
    take_cost(plan, planned);
}

void gm_analyze_warm_kernels(gm_pipeline_plan *plan) {
    GM_EACH (const gm_operation, operation, plan->operations) {
        gm_pipeline_kernel *used = plan->steps.items[operation->step->number].kernel;
        if (used && operation->warm && !used->warm)
            used->warm =
                gm_analyze_bound_kernel(
                    plan->task, used->cold.bound, plan->device,
                    (gm_analysis_settings){.exact = used->cold.settings.exact, .warm_cache = true})
                    .analysis;
    }
    GM_EACH (const gm_planned_step, planned, plan->steps)
        if (planned->kernel && planned->kernel->warm)
            planned->step->warm = gm_cost_of_analysis(plan->platform.gpu, planned->kernel->warm);
}
