#include "src/commands/card/job.h"

#include "src/front/cudac/device_text.h"
#include "src/input/kernel/kernel.h"
#include "src/input/toolkit/compiler.h"

#include <math.h>
#include <string.h>

typedef struct draft {
    gm_task *task;
    const gm_bound_kernel *bound;
    GM_LIST(gm_job_argument) arguments;
    GM_LIST(gm_job_memory) memory;
    GM_LIST(gm_job_pointer) pointers;
    GM_LIST(gm_tensor_map) tensor_maps;
    GM_LIST(gm_job_texture) textures;
    uint32_t *memory_of; /* by a variable's number */
} draft;

static void fill(const void *contents, uint64_t offset, uint8_t *out, size_t bytes) {
    gm_fill_bytes(contents, offset, out, bytes);
}

static void add_parameters(draft *job) {
    const gm_launch *launch = &job->bound->launch;
    GM_EACH (const gm_variable, variable, job->bound->program->variables)
        if (variable->space == GM_SPACE_PARAM)
            GM_PUSH(job->task, job->arguments,
                    (gm_job_argument){launch->arguments[job->arguments.count], variable->bytes});
    GM_EACH (const gm_buffer, buffer, launch->buffers) {
        if (buffer->is_unsized)
            gm_fail_hint(job->task, GM_NOWHERE, "give it as TYPE:COUNT, such as f32:1048576",
                         "the buffer '%s' needs a size to run on a GPU", buffer->name);
        GM_PUSH(job->task, job->memory,
                (gm_job_memory){.bytes = buffer->bytes, .contents = &buffer->fill});
    }
    GM_EACH (const gm_pointer, pointer, launch->pointers)
        GM_PUSH(job->task, job->pointers,
                (gm_job_pointer){.location = {GM_HELD_IN_ARGUMENT, pointer->parameter, pointer->at},
                                 .memory = pointer->buffer,
                                 .offset = pointer->offset});
}

static void add_sketch_arrays(draft *job) {
    GM_EACH (const uint32_t, number, job->bound->pointer_variables) {
        const gm_variable *array = &job->bound->program->variables.items[*number - 1];
        GM_PUSH(job->task, job->pointers,
                (gm_job_pointer){.location = {GM_HELD_IN_ARGUMENT, (uint32_t)job->arguments.count},
                                 .memory = (uint32_t)job->memory.count});
        GM_PUSH(job->task, job->memory,
                (gm_job_memory){.bytes = array->bytes, .contents = &array->fill});
        GM_PUSH(job->task, job->arguments, (gm_job_argument){NULL, sizeof(uint64_t)});
    }
}

/* A real kernel's variable starts as its source says, unless the launch fills it. */
static void add_variables(draft *job) {
    const gm_bound_kernel *bound = job->bound;
    bool is_sketch = bound->reader == GM_READER_SKETCH;
    for (uint32_t i = 0; i < bound->program->variables.count; i++) {
        const gm_variable *variable = &bound->program->variables.items[i];
        bool is_constant = variable->space == GM_SPACE_CONSTANT;
        if (is_sketch ? !is_constant || !variable->symbol
                      : !is_constant && variable->space != GM_SPACE_GLOBAL)
            continue;
        const gm_fill *contents = is_sketch ? &variable->fill : NULL;
        GM_EACH (const gm_symbol_fill, symbol, bound->launch.symbols)
            contents = symbol->variable == i + 1 ? &symbol->fill : contents;
        job->memory_of[i + 1] = (uint32_t)job->memory.count;
        GM_PUSH(job->task, job->memory,
                (gm_job_memory){.bytes = variable->bytes,
                                .symbol = variable->symbol ? variable->symbol : variable->name,
                                .contents = contents});
    }
}

/* The launch's buffers come first in the job's memory, so only a symbol's index changes. */
static gm_location in_job(const draft *job, gm_location location) {
    if (location.holder == GM_HELD_IN_SYMBOL)
        location.index = job->memory_of[location.index];
    return location;
}

static void add_objects(draft *job) {
    const gm_launch *launch = &job->bound->launch;
    GM_EACH (const gm_stored_pointer, pointer, launch->stored_pointers)
        GM_PUSH(job->task, job->pointers,
                (gm_job_pointer){.location = in_job(job, pointer->location),
                                 .memory = pointer->buffer,
                                 .offset = pointer->offset});
    GM_EACH (const gm_tensor_map, given, launch->tensor_maps) {
        gm_tensor_map map = *given;
        map.location = in_job(job, map.location);
        GM_PUSH(job->task, job->tensor_maps, map);
    }
    GM_EACH (const gm_texture, given, launch->textures) {
        gm_job_texture texture = {*given, gm_is_surface(job->task, job->bound->program, given)};
        texture.texture.location = in_job(job, given->location);
        GM_PUSH(job->task, job->textures, texture);
    }
}

const char *gm_source_for_card(gm_task *task, const gm_bound_kernel *bound) {
    if (bound->reader != GM_READER_BUILTIN)
        return bound->cuda;
    return gm_cudac_device_text(task, bound->cuda, bound->entry, bound->architecture);
}

gm_job gm_job_of(gm_task *task, const gm_bound_kernel *bound, gm_job_memory **memory) {
    draft parts = {task, bound,
                   .memory_of = GM_NEW(task, uint32_t, bound->program->variables.count + 1)};
    add_parameters(&parts);
    add_sketch_arrays(&parts);
    add_variables(&parts);
    add_objects(&parts);
    if (memory)
        *memory = parts.memory.items;
    gm_job job = {bound->ptx,
                  gm_source_for_card(task, bound),
                  bound->reader == GM_READER_SKETCH ? "emitted.cu" : bound->path,
                  bound->entry,
                  .dynamic_smem = bound->launch.dynamic_smem,
                  .arguments = parts.arguments.items,
                  .argument_count = parts.arguments.count,
                  .memory = parts.memory.items,
                  .memory_count = parts.memory.count,
                  .pointers = parts.pointers.items,
                  .pointer_count = parts.pointers.count,
                  .tensor_maps = parts.tensor_maps.items,
                  .tensor_map_count = parts.tensor_maps.count,
                  .textures = parts.textures.items,
                  .texture_count = parts.textures.count,
                  .is_cooperative = bound->launch.is_cooperative,
                  .fill = fill};
    memcpy(job.cluster, bound->launch.cluster, sizeof job.cluster);
    memcpy(job.grid, bound->launch.grid, sizeof job.grid);
    memcpy(job.block, bound->launch.block, sizeof job.block);
    return job;
}

typedef struct compilation {
    gm_job *job;
    uint32_t architecture;
} compilation;

static void compile_with_nvcc(gm_task *task, void *data) {
    const compilation *work = data;
    gm_job *job = work->job;
    gm_source *source = GM_NEW(task, gm_source, 1);
    *source = (gm_source){job->path, job->cuda, strlen(job->cuda)};
    gm_compile_request request = {source, .architecture = work->architecture};
    job->ptx = gm_compile_cuda(task, &request).ptx->text;
}

void gm_prefer_nvcc(const gm_bench *bench, const gm_kernel *kernel, gm_job *job) {
    if (job->ptx || bench->card->is_replay)
        return;
    compilation work = {job, (uint32_t)(bench->facts->major * 10 + bench->facts->minor)};
    bool refused = kernel->compiler && strcmp(kernel->compiler, "builtin") == 0;
    if (refused || kernel->source || gm_run(bench->task->arena, compile_with_nvcc, &work, NULL))
        gm_add_text(bench->root, "assumptions",
                    "Compiled with NVRTC, whose code can be a few percent slower than nvcc's.");
}

double gm_profiler_us(const gm_gpu *gpu, const gm_reading *reading, double event_seconds) {
    return (event_seconds - fmax(reading->empty_seconds - gpu->launch.empty_kernel, 0)) * 1e6;
}
