/* One kernel of a module: its program and parameters, and what ptxas allots to it. */
#include "src/input/kernel/module.h"

#include "src/input/kernel/memo.h"
#include "src/input/toolkit/names.h"

typedef struct opening {
    const gm_kernel_context *context;
    const gm_module *module;
    size_t kernel;
    uint32_t register_cap;
} opening;

/* The kernel may lie in a header, and PTX has only the source that its line table names. */
static gm_place definition_place(const gm_module *module, size_t kernel,
                                 const gm_program *program) {
    if (module->ptx) {
        gm_place place = gm_ptx_kernel_place(module->ptx, kernel);
        return place.source == gm_ptx_module_source(module->ptx) ? GM_NOWHERE : place;
    }
    GM_EACH (const gm_variable, variable, program->variables)
        if (variable->space == GM_SPACE_PARAM)
            return variable->place;
    return GM_NOWHERE;
}

typedef struct lowering {
    const gm_module *module;
    size_t kernel;
    const gm_program *program;
} lowering;

static void lower(gm_task *task, void *data) {
    lowering *job = data;
    const gm_module *module = job->module;
    if (module->ptx)
        job->program = gm_ptx_kernel(task, module->ptx, job->kernel);
    else if (module->template_arguments && job->kernel == module->instance)
        job->program =
            gm_cudac_instance(task, module->cuda, job->kernel, module->template_arguments);
    else
        job->program = gm_cudac_kernel(task, module->cuda, job->kernel);
}

static const gm_program *program_of(gm_task *task, const gm_module *module, size_t kernel) {
    lowering job = {.module = module, .kernel = kernel};
    gm_error error;
    if (gm_try(task, lower, &job, &error))
        return job.program;
    bool needs_nvcc = module->nvcc_failure && error.status == GM_UNAVAILABLE;
    gm_fail_with(task, needs_nvcc ? module->nvcc_failure : &error);
}

static void take_triton_signature(gm_parameters parameters, const gm_triton_metadata *triton) {
    for (size_t i = 0; i < GM_MIN(parameters.count, triton->parameter_names.count); i++)
        parameters.items[i].name = triton->parameter_names.items[i];
    size_t next = 0;
    for (size_t i = 0; i < parameters.count && next < triton->descriptors.count; i++) {
        if (parameters.items[i].variable->bytes != GM_TENSOR_MAP_BYTES)
            continue;
        const gm_triton_descriptor *descriptor = &triton->descriptors.items[next++];
        parameters.items[i].compiled_map = descriptor;
        for (uint32_t k = 1; k <= 2 * descriptor->rank && i + k < parameters.count; k++)
            parameters.items[i + k].implied_by = k;
    }
}

static const void *make_entry(gm_task *task, const void *data) {
    const opening *job = data;
    const gm_module *module = job->module;
    const char *symbol = module->symbols.items[job->kernel];
    gm_entry *entry = GM_NEW(task, gm_entry, 1);
    entry->program = program_of(task, module, job->kernel);
    bool is_template = module->cuda && gm_cudac_is_template(module->cuda, job->kernel);
    entry->name = is_template ? entry->program->name : gm_display_name(task, symbol);
    entry->parameters = gm_read_signature(task, entry->program,
                                          definition_place(module, job->kernel, entry->program),
                                          gm_plain_name(task, symbol));
    if (job->context->kernel->triton)
        take_triton_signature(entry->parameters, job->context->kernel->triton);
    return entry;
}

const gm_entry *gm_open_entry(const gm_kernel_context *context, const gm_module *module,
                              size_t kernel) {
    const char *key = gm_format(context->task, "entry %zu of %s", kernel, module->key);
    return gm_recall(context->task, context->kernel->memo, key, make_entry,
                     &(opening){context, .module = module, .kernel = kernel});
}

static const void *assemble(gm_task *task, const void *data) {
    const opening *job = data;
    const gm_module *module = job->module;
    gm_words flags = {0};
    GM_EACH (const char *const, flag, module->flags)
        GM_PUSH(task, flags, *flag);
    gm_sorted_flags sorted = gm_sort_flags(task, flags);
    uint32_t cap = job->register_cap;
    if (!cap && !gm_register_cap(task, &sorted))
        cap = module->register_cap;
    if (cap)
        GM_PUSH(task, flags, gm_format(task, "-maxrregcount=%u", cap));
    gm_assemble_request request = {.module = module->ptx,
                                   .kernel = job->kernel,
                                   .architecture = gm_architecture_of(job->context->gpu),
                                   .flags = flags};
    gm_assembled assembled = gm_assemble(task, &request);
    return gm_copy(task, &assembled, 1, sizeof assembled);
}

const gm_assembled *gm_assemble_entry(const gm_kernel_context *context, const gm_module *module,
                                      size_t kernel, uint32_t register_cap) {
    const char *key =
        gm_format(context->task, "ptxas sm_%u within %u entry %zu of %s",
                  gm_architecture_of(context->gpu), register_cap, kernel, module->key);
    return gm_recall(
        context->task, context->kernel->memo, key, assemble,
        &(opening){context, .module = module, .kernel = kernel, .register_cap = register_cap});
}
