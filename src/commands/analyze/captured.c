#include "src/commands/analyze/captured.h"

#include "src/commands/analyze/analyzed_launch.h"

#include <math.h>

void gm_put_captured(gm_node root, const gm_kernel *kernel, gm_validity validity) {
    if (validity == GM_NOT_MEASURED)
        return;
    gm_measured_time time = gm_read_measured_time(root.task, kernel->file);
    gm_node node = gm_put_object(root, "captured");
    bool is_edited = validity == GM_MEASURED_BEFORE_EDIT;
    double us = is_edited ? NAN : 1e6;
    gm_put_text(node, "gpu", time.gpu.name);
    gm_put_flag(node, "applies", validity == GM_MEASURED_HERE);
    gm_put_flag(node, "edited", is_edited);
    gm_put_flag(node, "data_missing", gm_is_data_missing(root.task, kernel->file));
    gm_put_count(node, "count", is_edited ? NAN : time.count);
    gm_put_number(node, "median_us", time.median * us);
    gm_put_number(node, "p10_us", time.p10 * us);
    gm_put_number(node, "p90_us", time.p90 * us);
    gm_put_number(node, "total_us", time.total * us);
}

static void put_resources(gm_node node, const gm_bound_kernel *bound) {
    const gm_launch *launch = &bound->launch;
    double spills = (double)launch->spill_store_bytes + launch->spill_load_bytes;
    gm_put_count(node, "registers", launch->registers ? (double)launch->registers : NAN);
    gm_put_text(node, "registers_from", bound->registers_from ? bound->registers_from : "given");
    gm_put_count(node, "static_smem", launch->static_smem);
    gm_put_count(node, "dynamic_smem", launch->dynamic_smem);
    gm_put_count(node, "spill_bytes", launch->has_spill_figures ? spills : NAN);
    gm_put_text(node, "spills_from", bound->spills_from);
    gm_put_count(node, "stack_bytes", launch->has_stack_figure ? (double)launch->stack_bytes : NAN);
}

void gm_put_without_analysis(gm_node root, const gm_bound_kernel *bound, const gm_device *device) {
    gm_launch_shape shape = gm_shape_of(&bound->launch);
    shape.needs.registers = bound->launch.registers;
    shape.needs.static_smem = bound->launch.static_smem;
    shape.needs.dynamic_smem = bound->launch.dynamic_smem;
    shape.obstacle = bound->obstacle;
    gm_put_subject(root, &(gm_analyzed_launch){.device = device, .bound = bound});
    if (!bound->program)
        gm_put_text(root, "reader", NULL);
    gm_put_text(root, "cache", NULL);
    gm_put_number(root, "time.us", NAN);
    gm_put_flag(root, "time.lower_bound", false);
    put_resources(gm_put_object(root, "resources"), bound);
    const char *obstacle =
        bound->launch.registers ? gm_put_occupancy(root, &device->gpu, &shape) : NULL;
    if (obstacle)
        gm_put_failure(root, obstacle);
    gm_node list = gm_put_list(root, "assumptions");
    GM_EACH (const char *const, sentence, bound->assumptions)
        gm_put_text(list, NULL, *sentence);
}

static bool has_any(const char *const *list) {
    return list && *list;
}

void gm_put_without_ptx(gm_node root, const gm_kernel_context *context, const gm_device *device,
                        bool is_strict) {
    const gm_launch_options *given = &context->options;
    if (given->kernel || has_any(given->args) || has_any(given->buffers) || has_any(given->symbols))
        gm_fail(root.task, GM_NOWHERE,
                "%s has no PTX, so flags can change only its shape and its resources",
                context->kernel->path);
    const gm_bound_kernel *bound = gm_bind_without_ptx(context);
    gm_put_without_analysis(root, bound, device);
    gm_put_text(root, "no_ptx", gm_why_no_ptx(context->kernel));
    gm_put_captured(root, context->kernel, gm_validity_of(context, device));
    gm_put_list(root, "advice");
    if (is_strict)
        gm_put_failure(root, "it has no PTX, so its time cannot be predicted");
}
