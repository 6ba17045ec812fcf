/* The kernels of a source, with their parameters and the launches that its host code makes. */
#include "src/commands/analyze/launches.h"
#include "src/commands/analyze/sections.h"
#include "src/input/kernel/fill.h"
#include "src/input/kernel/from_source/completion.h"
#include "src/input/kernel/module.h"
#include "src/input/kernel/value.h"
#include "src/input/toolkit/names.h"

#include <math.h>

typedef struct question {
    const gm_kernel *kernel;
    const gm_device *device;
    const gm_launch_options *launch;
} question;

static const char *kind_of(const gm_parameter *parameter) {
    if (parameter->is_pointer)
        return "pointer";
    if (parameter->variable ? gm_is_struct_parameter(parameter) : parameter->members.count > 0)
        return "struct";
    if (!parameter->type && (!parameter->variable || parameter->variable->type == GM_U64))
        return NULL; /* PTX holds a pointer in an integer, and a template's type may be any */
    return "number";
}

static void put_parameters(gm_node node, gm_parameters parameters) {
    gm_node list = gm_put_list(node, "parameters");
    GM_EACH (const gm_parameter, parameter, parameters) {
        gm_node entry = gm_put_object(list, NULL);
        const gm_variable *variable = parameter->variable;
        const char *kind = kind_of(parameter);
        gm_type type = parameter->type;
        if (!type && variable && kind && strcmp(kind, "number") == 0)
            type = variable->type;
        gm_put_text(entry, "name", parameter->name);
        gm_put_text(entry, "declaration", parameter->declaration);
        gm_put_text(entry, "kind", kind);
        gm_put_text(entry, "type",
                    type ? gm_buffer_type_name(node.task, type == GM_PRED ? GM_U8 : type) : NULL);
        gm_put_count(entry, "bytes", variable ? (double)variable->bytes : NAN);
    }
}

typedef struct opening {
    gm_kernel_context context;
    const gm_module *module;
    size_t kernel;
    const gm_entry *entry;
} opening;

static void open_entry(gm_task *task, void *data) {
    opening *job = data;
    job->context.task = task;
    const gm_module *holder = gm_module_holding(&job->context, job->module, &job->kernel);
    job->entry = gm_open_entry(&job->context, holder, job->kernel);
}

static gm_place place_of(const gm_kernel_context *context, const char *name) {
    for (size_t i = 0; context->host && i < context->host->kernel_count; i++)
        if (gm_match_name(context->task, context->host->kernels[i].name, name) != GM_NAME_DIFFERS)
            return context->host->kernels[i].place;
    return (gm_place){.source = gm_has_host_code(context->kernel) ? context->kernel->source : NULL};
}

/* Without an entry, the parameters are as the source declares them. */
static gm_node put_kernel(gm_node list, const gm_kernel_context *context, const char *name,
                          const gm_entry *entry) {
    gm_node node = gm_put_object(list, NULL);
    gm_put_text(node, "name", name);
    put_parameters(node, entry ? entry->parameters
                               : gm_declared_parameters(list.task, place_of(context, name),
                                                        gm_plain_name(list.task, name)));
    return node;
}

static void put_module(gm_node list, const gm_kernel_context *context, const gm_module *module) {
    for (size_t i = 0; i < module->symbols.count; i++) {
        const char *symbol = module->symbols.items[i];
        bool is_template = module->cuda && gm_cudac_is_template(module->cuda, i);
        opening job = {.context = *context, .module = module, .kernel = i};
        gm_error error;
        bool is_read = is_template || gm_try(list.task, open_entry, &job, &error);
        gm_node node = put_kernel(list, context, gm_display_name(list.task, symbol), job.entry);
        gm_put_text(node, "symbol", module->cuda ? NULL : symbol);
        gm_put_flag(node, "template", is_template);
        gm_put_text(node, "unread", is_read ? NULL : error.message);
    }
    if (!module->compiled)
        return;
    gm_template_names templates = gm_find_kernel_templates(list.task, context->kernel->source);
    GM_EACH (const char *const, name, templates) {
        gm_node node = put_kernel(list, context, *name, NULL);
        gm_put_text(node, "symbol", NULL);
        gm_put_flag(node, "template", true);
        gm_put_text(node, "unread", NULL);
    }
}

static void put_launches(gm_node root, const gm_kernel_context *context) {
    gm_node list = gm_put_list(root, "launches");
    gm_source_launches all = context->host ? gm_all_launches(context) : (gm_source_launches){0};
    GM_EACH (const gm_source_launch, launch, all) {
        gm_node node = gm_put_object(list, NULL);
        gm_put_found_launch(node, launch);
        gm_put_open_scalars(node, context->host, gm_doubt_of_launch(context, launch->first).open);
    }
}

static void list_kernels(gm_task *task, gm_node root, void *data) {
    const question *asked = data;
    const gm_gpu *gpu = gm_device_whole_gpu(task, asked->device, "a list of kernels");
    gm_kernel_context context = gm_begin_binding(task, asked->kernel, asked->launch, gpu);
    if (context.kernel->reader == GM_READER_SKETCH)
        gm_fail(task, GM_NOWHERE, "%s is a sketch, which has no source with kernels to list",
                context.kernel->path);
    context.host = gm_has_host_code(context.kernel) ? gm_read_host_code(&context) : NULL;
    gm_check_settings(&context);
    gm_put_text(root, "device", gpu->id);
    gm_put_text(root, "file", context.kernel->source->name);
    put_module(gm_put_list(root, "kernels"), &context, gm_open_module(&context, NULL));
    put_launches(root, &context);
}

gm_status gm_list_kernels(const gm_kernel *kernel, const gm_device *device,
                          const gm_launch_options *launch, gm_result **result, gm_error *error) {
    return gm_answer("kernels", list_kernels, &(question){kernel, device, launch}, result, error);
}
