#include "src/input/kernel/cubin.h"

#include "src/input/kernel/module.h"

#include <math.h>
#include <string.h>

/* A copy or a checkout writes the two files in any order, but within this many seconds. */
static const double SAME_MOMENT = 0.1;

typedef struct gm_cubin {
    const char *path;
    const gm_memory_file *given; /* or NULL, where it is on disk */
    gm_kernel_record_list kernels;
    const char *problem; /* why none of it can be used, or NULL */
} gm_cubin;

static void read_kernels(gm_task *task, void *data) {
    gm_cubin *cubin = data;
    gm_bytes bytes = cubin->given ? (gm_bytes){cubin->given->bytes, cubin->given->size}
                                  : gm_read_bytes(task, cubin->path, GM_NOWHERE, GM_MAX_TEXT_BYTES);
    if (!gm_is_elf(bytes))
        gm_fail(task, GM_NOWHERE, "it is not a cubin");
    cubin->kernels = gm_read_cubin(task, cubin->path, bytes);
}

const gm_cubin *gm_load_cubin(gm_task *task, const gm_kernel *kernel, const char *spelled,
                              const char *path) {
    gm_cubin cubin = {.path = path, .given = gm_find_memory_file(kernel->files, spelled)};
    /* One on disk goes only with PTX that is on disk too. */
    if (!cubin.given && (!gm_is_plain_file(path) || kernel->is_source_in_memory ||
                         !gm_path_exists(kernel->source->name)))
        return NULL;
    gm_error error;
    if (!gm_try(task, read_kernels, &cubin, &error))
        cubin.problem = gm_format(task, "%s", error.message);
    else if (!cubin.given &&
             gm_modified_at(path) < gm_modified_at(kernel->source->name) - SAME_MOMENT)
        cubin.problem = "it is older than the PTX";
    return gm_copy(task, &cubin, 1, sizeof cubin);
}

const gm_cubin *gm_cubin_of(gm_task *task, const char *name, const gm_kernel_record *kernel) {
    gm_cubin cubin = {.path = name};
    if (kernel)
        GM_PUSH(task, cubin.kernels, *kernel);
    return gm_copy(task, &cubin, 1, sizeof cubin);
}

/* A cubin runs on its own architecture and, unless it is specific to that, on later minor ones. */
static bool runs_on(const char *arch, uint32_t device) {
    uint32_t built = gm_arch_number(arch);
    return built == device || (built < device && built / 10 == device / 10 && !strchr(arch, 'a'));
}

static double static_smem_of(const gm_kernel_record *found, const gm_gpu *gpu) {
    bool holds_reserved = gpu->major >= 9 && found->static_smem >= gpu->limits.smem_reserved;
    return found->static_smem - (holds_reserved ? gpu->limits.smem_reserved : 0);
}

/* With the most padding that ptxas could add. It drops some variables, and adds none. */
static double declared_bytes(const gm_program *program, gm_space space) {
    const double padding = 16;
    double bytes = gm_declared_bytes(program, space);
    GM_EACH (const gm_variable, variable, program->variables)
        bytes += variable->space == space ? fmax(variable->align, padding) : 0;
    return bytes;
}

static bool agrees_with(const gm_kernel_record *found, const gm_program *program,
                        const gm_gpu *gpu) {
    for (int axis = 0; axis < 3; axis++)
        if (GM_MAX(found->block[axis], 1U) != GM_MAX(program->bounds.required_block[axis], 1U))
            return false;
    return (isnan(found->max_threads) ? 0 : found->max_threads) == program->bounds.max_threads &&
           (!program->bounds.max_registers ||
            found->registers <= GM_MAX(program->bounds.max_registers, 24U)) &&
           static_smem_of(found, gpu) <= declared_bytes(program, GM_SPACE_SHARED);
}

static const char *problem_with(const gm_kernel_context *context, const gm_kernel_record *found) {
    if (!found)
        return "it does not hold this kernel";
    if (found->unreadable)
        return found->unreadable;
    if (found->is_provisional)
        return "it is yet to be linked";
    if (!runs_on(found->arch, gm_architecture_of(context->gpu)))
        return gm_format(context->task, "it is for %s", found->arch);
    if (found->registers > UINT16_MAX || !agrees_with(found, context->bound->program, context->gpu))
        return "its launch bounds or shared memory are not those of the PTX";
    return NULL;
}

bool gm_figures_from_cubin(const gm_kernel_context *context, const gm_cubin *cubin,
                           gm_ptxas_kernel *figures) {
    if (!cubin)
        return false;
    const gm_kernel_record *found = NULL;
    GM_EACH (const gm_kernel_record, kernel, cubin->kernels)
        if (strcmp(kernel->symbol, context->bound->entry) == 0)
            found = kernel;
    const char *problem = cubin->problem ? cubin->problem : problem_with(context, found);
    if (problem || !found) {
        gm_add_assumption(context, "%s is not used: %s.", cubin->path, problem);
        return false;
    }
    /* Older cubins do not mark their spills, which then show only as a stack that is too large. */
    double spills = found->spill_stores + found->spill_loads;
    bool has_spills =
        spills > 0 ||
        (spills == 0 && found->stack <= declared_bytes(context->bound->program, GM_SPACE_LOCAL));
    *figures =
        (gm_ptxas_kernel){.registers = (uint32_t)found->registers,
                          .static_smem = (uint32_t)static_smem_of(found, context->gpu),
                          .stack_bytes = (uint32_t)found->stack,
                          .spill_store_bytes = has_spills ? (uint32_t)found->spill_stores : 0,
                          .spill_load_bytes = has_spills ? (uint32_t)found->spill_loads : 0,
                          .has_spills = has_spills};
    return true;
}
