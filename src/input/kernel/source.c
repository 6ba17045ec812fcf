/* Binding a real kernel: CUDA source or PTX. */
#include "src/input/kernel/arguments.h"
#include "src/input/kernel/from_source/completion.h"
#include "src/input/kernel/from_source/host_code.h"
#include "src/input/kernel/resources.h"

#include <string.h>

/* PTX runs on its target and later ones; sm_90a only on 9.0, and sm_100f only within its family. */
static bool runs_on(gm_ptx_target target, uint32_t architecture) {
    if (target.suffix == 'a')
        return target.architecture == architecture;
    return target.architecture <= architecture &&
           (target.suffix != 'f' || target.architecture / 10 == architecture / 10);
}

static void check_target(const gm_kernel_context *context, const gm_module *module) {
    gm_ptx_target target = gm_ptx_module_target(module->ptx);
    uint32_t architecture = gm_architecture_of(context->gpu);
    const char *name = gm_format(context->task, "sm_%u%.1s", target.architecture, &target.suffix);
    context->bound->is_arch_specific = target.suffix != 0;
    if (target.is_debug)
        gm_add_assumption(context, "This is a debug build (-G), timed as if ptxas optimised it.");
    if (module->nvcc_version && !gm_sort_flags(context->task, module->flags).has_architecture) {
        if (target.architecture != architecture)
            gm_add_assumption(context, "Compiled for %s, the nearest to sm_%u that nvcc %s has.",
                              name, architecture, module->nvcc_version);
    } else if (!runs_on(target, architecture)) {
        context->bound->obstacle = gm_format(
            context->task, "the PTX is for %s, which does not run on sm_%u", name, architecture);
    }
}

static void take_triton_launch(const gm_kernel_context *context) {
    const gm_triton_metadata *triton = context->kernel->triton;
    gm_launch *launch = &context->bound->launch;
    launch->block[0] = triton->threads;
    launch->block[1] = launch->block[2] = 1;
    launch->dynamic_smem = triton->dynamic_smem;
    launch->is_cooperative = triton->is_cooperative;
    if (triton->blocks_per_cluster == 1)
        return;
    launch->cluster[0] = triton->blocks_per_cluster;
    launch->cluster[1] = launch->cluster[2] = 1;
    gm_add_assumption(context, "The grid counts blocks, and each of Triton's programs here has %u.",
                      triton->blocks_per_cluster);
}

/* What the launch leaves out, where the kernel fixes it. */
static void take_required_shape(gm_launch *launch, const gm_program *program) {
    for (int axis = 2; axis >= 0; axis--) {
        if (!launch->block[0] && program->bounds.required_block[0])
            launch->block[axis] = GM_MAX(program->bounds.required_block[axis], 1U);
        if (!launch->cluster[0] && program->bounds.required_cluster[0])
            launch->cluster[axis] = GM_MAX(program->bounds.required_cluster[axis], 1U);
    }
    launch->is_cooperative |= program->is_cooperative;
}

bool gm_uses_dynamic_smem(const gm_program *program) {
    GM_EACH (const gm_variable, variable, program->variables)
        if (variable->is_dynamic)
            return true;
    return false;
}

static void check_dynamic_smem(const gm_kernel_context *context) {
    if (!context->bound->launch.dynamic_smem && !context->kernel->triton &&
        !gm_gives_part(context, GM_PART_DYNAMIC_SMEM) &&
        gm_uses_dynamic_smem(context->bound->program))
        gm_add_assumption(context, "The extern __shared__ array has no bytes: see --dynamic-smem.");
}

/* NVRTC is handed one text, so the macros go on top of it. */
static const char *source_with_macros(gm_task *task, const char *source, gm_words defines) {
    if (!defines.count)
        return source;
    gm_text text = {task};
    GM_EACH (const char *const, define, defines) {
        int length = (int)strcspn(*define, "=");
        gm_print(&text, "#define %.*s %s\n", length, *define,
                 (*define)[length] ? *define + length + 1 : "1");
    }
    gm_print(&text, "#line 1\n%s", source);
    return text.bytes;
}

static void note_idle_flags(const gm_kernel_context *context, const gm_module *module) {
    gm_sorted_flags flags = gm_sort_flags(context->task, module->flags);
    gm_text idle = {context->task};
    for (size_t i = 0; i < flags.nvcc.count; i++) {
        const char *word = flags.nvcc.items[i], *cap = strstr(word, "-maxrregcount");
        if (!cap)
            gm_print(&idle, " %s", word);
        else if (!strchr(cap, '='))
            i++; /* its value */
    }
    if (idle.length)
        gm_add_assumption(context, "Without nvcc, these flags have no effect:%s.", idle.bytes);
}

static void note_missing_header(const gm_kernel_context *context, const gm_cudac_file *file) {
    const char *header = gm_cudac_unread_header(file), *macros = gm_cudac_assumed_undefined(file);
    if (header)
        gm_add_assumption(context, "The header %.200s was not found; -I gives its folder.", header);
    if (header && macros)
        gm_add_assumption(
            context,
            "An #if took these for undefined, though a missing header may define them: %.200s.",
            macros);
}

static void take_module(const gm_kernel_context *context, gm_choice choice) {
    gm_bound_kernel *bound = context->bound;
    const gm_module *module = choice.module;
    bound->entry = module->symbols.items[choice.kernel];
    bound->compiled = module->extent;
    GM_EACH (const char *const, note, module->notes)
        gm_add_assumption(context, "%s", *note);
    if (module->ptx) {
        bound->ptx = gm_ptx_module_source(module->ptx)->text;
        check_target(context, module);
        if (context->kernel->reader == GM_READER_PTX && module->flags.count)
            gm_add_assumption(context,
                              "PTX is already compiled: of the flags, only -maxrregcount, "
                              "-fmad, -rdc and -Xptxas count, and only for the registers.");
        return;
    }
    bound->reader = GM_READER_BUILTIN;
    bound->architecture = gm_architecture_of(context->gpu);
    bound->cuda =
        source_with_macros(context->task, gm_cudac_whole_text(module->cuda), module->defines);
    gm_add_assumption(context,
                      "Read with no compiler, so the instructions are an estimate of nvcc's.");
    note_missing_header(context, module->cuda);
    note_idle_flags(context, module);
}

void gm_resolve_source(gm_kernel_context *context) {
    gm_bound_kernel *bound = context->bound;
    if (context->kernel->triton)
        take_triton_launch(context);
    gm_resolve_dimensions(context);
    if (context->launch)
        gm_require_instance(context);
    gm_choice choice = gm_choose_kernel(context);
    const gm_entry *entry = gm_open_entry(context, choice.module, choice.kernel);
    bound->name = entry->name;
    bound->program = entry->program;
    take_required_shape(&bound->launch, entry->program);
    context->options = gm_complete_launch(context, entry->parameters);
    gm_resolve_dimensions(context);
    gm_resolve_arguments(context, entry->parameters);
    check_dynamic_smem(context);
    take_module(context, choice);
    /* NVRTC deduces nothing, so it needs the arguments that a launch or the defaults gave. */
    if (bound->cuda && (!strchr(bound->entry, '<') || strstr(bound->entry, ">(")))
        bound->entry = entry->program->name;
    gm_resolve_resources(context, choice);
    if (context->launch && !context->options.kernel && !context->options.pick)
        gm_add_words(context->task, &bound->assumptions, gm_gaps_in_host_code(context));
}
