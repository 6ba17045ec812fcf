/* What of its input steers a kernel, found without running it. The executor's plan says which
 * values reach an address or a branch. Each pointer and variable is an origin, which spreads
 * through arithmetic, and origins that meet in an instruction are joined. A load whose result is
 * needed then makes the contents behind its address's origin decide. An address that came from
 * memory may point anywhere. One with neither, as from a null argument, points nowhere. A tensor
 * map in memory decides too, unless the kernel builds its own. */
#include "src/commands/capture/plan.h"

#include "model/compile/compile.h"
#include "model/exec/plan.h"
#include "src/front/ptx/ptx.h"

enum { WORD = 8 };

/* How a value owes to memory. */
typedef enum loaded { NOT_LOADED, FROM_LOADED, LOADED_POINTER } loaded;

typedef struct slicer {
    gm_task *task, *keeper; /* the second is for what the slice holds */
    const gm_recorded_launch *launch;
    gm_slice *slice;
    const gm_graph *graph;
    const gm_plan *plan;
    uint32_t *origin;    /* by value: a region, or 0 */
    loaded *loaded;      /* by value */
    uint32_t *joined_to; /* by region */
    bool *decides;       /* by region, for those that stand for their group */
    uint32_t *at;        /* by region: where a parameter starts among the arguments */
    bool all_decide, builds_maps;
} slicer;

static uint32_t group_of(const slicer *pass, uint32_t region) {
    while (pass->joined_to[region])
        region = pass->joined_to[region];
    return region;
}

/* Each pointer has a buffer of its own, in their order. The plan runs it, to see what passes
 * through shared memory. */
static const gm_launch *sketch_launch(slicer *pass, const gm_program *program) {
    gm_task *task = pass->task;
    const gm_recorded_launch *recorded = pass->launch;
    const gm_recorded_function *function = recorded->function;
    gm_launch *launch = GM_NEW(task, gm_launch, 1);
    memcpy(launch->grid, recorded->shape.grid, sizeof launch->grid);
    memcpy(launch->block, recorded->shape.block, sizeof launch->block);
    const uint32_t *cluster =
        recorded->shape.cluster[0] ? recorded->shape.cluster : program->bounds.required_cluster;
    memcpy(launch->cluster, cluster, sizeof launch->cluster);
    launch->dynamic_smem = recorded->shape.dynamic_smem;
    const uint8_t **arguments = GM_NEW(task, const uint8_t *, function->figures.parameters);
    launch->arguments = arguments;
    pass->at = GM_NEW(task, uint32_t, program->variables.count + 1);
    uint32_t position = 0;
    for (size_t i = 0; i < program->variables.count; i++) {
        const gm_variable *variable = &program->variables.items[i];
        if (variable->space != GM_SPACE_PARAM)
            continue;
        if (position == function->figures.parameters ||
            function->parameters[position].size != variable->bytes)
            gm_fail(task, GM_NOWHERE, "its parameters are not those of its PTX");
        gm_log_parameter parameter = function->parameters[position];
        pass->at[i + 1] = parameter.at;
        arguments[position] = recorded->arguments.bytes + parameter.at;
        if (variable->type && gm_type_bytes(variable->type) == variable->bytes)
            pass->slice->types[position] = variable->type;
        GM_EACH (const gm_log_pointer, pointer, recorded->pointers)
            if (pointer->at - parameter.at < parameter.size)
                GM_PUSH(task, launch->pointers,
                        (gm_pointer){.parameter = position,
                                     .at = pointer->at - parameter.at,
                                     .buffer = (uint32_t)(pointer - recorded->pointers.items)});
        position++;
    }
    while (launch->buffers.count < recorded->pointers.count)
        GM_PUSH(task, launch->buffers, (gm_buffer){.name = "buffer", .is_unsized = true});
    return launch;
}

static bool is_parameter(const slicer *pass, uint32_t region) {
    return region && pass->graph->layout.regions[region].space == GM_SPACE_PARAM;
}

/* Where a load reads among the arguments, or -1 where that is not fixed. */
static int64_t argument_read(const slicer *pass, const gm_inst *load) {
    const gm_inst *address = gm_made_by(pass->graph, load->sources[0], GM_OP_ADDRESS);
    return address && is_parameter(pass, address->variable)
               ? pass->at[address->variable] + load->offset
               : -1;
}

static bool passes_values_on(const gm_inst *inst) {
    return gm_is_arithmetic(inst->op) || inst->op == GM_OP_PHI || inst->op == GM_OP_TO_GENERIC ||
           inst->op == GM_OP_FROM_GENERIC;
}

/* A loaded word stays a pointer through choices and constant offsets. Anything else makes an index
 * of it. */
static loaded loaded_by(const slicer *pass, const gm_inst *inst) {
    if (inst->op == GM_OP_LOAD && argument_read(pass, inst) >= 0)
        return NOT_LOADED;
    if (inst->op == GM_OP_LOAD && inst->space != GM_SPACE_PARAM && gm_result_bits(inst) == 64)
        return LOADED_POINTER;
    if (!passes_values_on(inst))
        return inst->op == GM_OP_SPECIAL || inst->op == GM_OP_ADDRESS ? NOT_LOADED : FROM_LOADED;
    loaded most = NOT_LOADED;
    for (uint32_t i = 0; i < inst->source_count; i++)
        most = GM_MAX(most, pass->loaded[inst->sources[i]]);
    bool stays_pointer = !gm_is_arithmetic(inst->op) || inst->op == GM_OP_MOV ||
                         inst->op == GM_OP_SELECT ||
                         (inst->op == GM_OP_ADD && gm_is_constant(pass->graph, inst->sources[1]));
    return inst->op == GM_OP_COMPARE ? NOT_LOADED
           : stays_pointer           ? most
                                     : GM_MIN(most, FROM_LOADED);
}

static void spread_through(slicer *pass, gm_inst *inst) {
    pass->builds_maps |= inst->op == GM_OP_SET_TENSOR_MAP;
    for (uint32_t i = 0; i < inst->result_count; i++)
        pass->loaded[inst->results[i]] = loaded_by(pass, inst);
    if (inst->op == GM_OP_ADDRESS) {
        pass->origin[inst->results[0]] = inst->variable;
        return;
    }
    for (uint32_t i = 0; inst->op == GM_OP_LOAD && i < inst->result_count; i++) {
        uint32_t region = gm_def(pass->graph, inst->results[i])->region;
        if (inst->space == GM_SPACE_PARAM && region != GM_ANY_REGION)
            pass->origin[inst->results[i]] = region;
    }
    if (!passes_values_on(inst))
        return;
    uint32_t group = 0;
    for (uint32_t i = 0; i < inst->source_count; i++) {
        uint32_t other = group_of(pass, pass->origin[inst->sources[i]]);
        if (group && other && other != group)
            pass->joined_to[other] = group;
        group = group ? group : other;
    }
    if (inst->op != GM_OP_COMPARE && inst->result_count)
        pass->origin[inst->results[0]] = group;
}

static void use_bytes(const slicer *pass, uint64_t start, uint64_t size, bool are_needed) {
    for (uint64_t at = start; at - start < size && at < pass->launch->arguments.size; at++) {
        gm_word_use *word = &pass->slice->words[at / WORD];
        word->read_bytes |= (uint8_t)(1U << at % WORD);
        word->needed_bytes |= (uint8_t)((unsigned)are_needed << at % WORD);
    }
}

static void note_texture(const slicer *pass, const gm_inst *inst) {
    const gm_inst *load = gm_made_by(pass->graph, inst->sources[0], GM_OP_LOAD);
    int64_t at = load ? argument_read(pass, load) : -1;
    for (uint32_t i = 0; at >= 0 && load->results[i] != inst->sources[0]; i++)
        at += gm_type_bytes(load->type);
    if (at < 0 || (uint64_t)at >= pass->launch->arguments.size)
        return;
    gm_word_use *word = &pass->slice->words[at / WORD];
    word->is_surface |= inst->mode >= GM_SURFACE_LOAD && inst->mode <= GM_SURFACE_REDUCE;
    word->is_texture |= !word->is_surface;
}

static bool is_needed(const slicer *pass, const gm_inst *inst) {
    bool needed = inst->op == GM_OP_COPY_ASYNC && pass->plan->stores_tracked[inst->number];
    for (uint32_t i = 0; i < inst->result_count; i++)
        needed |= pass->plan->values[inst->results[i]].is_needed;
    return needed;
}

static void note_access(slicer *pass, const gm_inst *inst) {
    bool is_copy = inst->op == GM_OP_COPY_ASYNC || inst->op == GM_OP_BULK_COPY;
    gm_space space = is_copy ? GM_SPACE_GLOBAL : inst->space;
    uint32_t group = group_of(pass, pass->origin[inst->sources[is_copy]]);
    loaded source = pass->loaded[inst->sources[is_copy]];
    bool is_unknown = source >= (group ? LOADED_POINTER : FROM_LOADED) &&
                      (!space || space == GM_SPACE_GLOBAL || space == GM_SPACE_CONSTANT);
    bool reads_stored_map = inst->op == GM_OP_BULK_COPY && inst->rank &&
                            !is_parameter(pass, group) && !pass->builds_maps;
    pass->slice->uses_stored_pointers |= is_unknown || reads_stored_map;
    bool needed = is_needed(pass, inst) || reads_stored_map;
    int64_t at = inst->op == GM_OP_LOAD ? argument_read(pass, inst) : -1;
    if (at >= 0)
        use_bytes(pass, (uint64_t)at, gm_access_bytes(inst), needed);
    else if (inst->op == GM_OP_LOAD && (space == GM_SPACE_PARAM || is_parameter(pass, group)))
        use_bytes(pass, 0, UINT64_MAX, needed);
    if (!needed)
        return;
    pass->all_decide |= is_unknown;
    pass->decides[group] = true;
}

static void conclude(slicer *pass) {
    const gm_program *program = pass->graph->program;
    gm_slice *slice = pass->slice;
    uint32_t region = 0;
    GM_EACH (const gm_variable, variable, program->variables)
        if ((pass->decides[group_of(pass, ++region)] || pass->all_decide) &&
            (variable->space == GM_SPACE_GLOBAL || variable->space == GM_SPACE_CONSTANT))
            GM_PUSH(pass->keeper, slice->variables,
                    gm_format(pass->keeper, "%s",
                              variable->symbol ? variable->symbol : variable->name));
    GM_EACH (const gm_log_pointer, pointer, pass->launch->pointers) {
        gm_word_use *word = &slice->words[pointer->at / WORD];
        word->group = group_of(pass, ++region);
        word->decides = pass->decides[word->group] || pass->all_decide;
    }
    slice->stored_ones_decide = pass->all_decide;
}

static void take_slice(gm_task *task, void *data) {
    slicer *pass = data;
    gm_task keeper = {pass->keeper->arena, task->error, task->escape, task->cancel};
    pass->task = task;
    pass->keeper = &keeper;
    const gm_recorded_function *function = pass->launch->function;
    const char *ptx = function->code->ptx;
    const gm_ptx_module *module =
        gm_ptx_parse(task, gm_source_from_memory(task, "its PTX", ptx, strlen(ptx)), NULL, NULL);
    size_t kernel = 0;
    while (kernel < gm_ptx_kernel_count(module) &&
           strcmp(gm_ptx_kernel_symbol(module, kernel), function->symbol) != 0)
        kernel++;
    if (kernel == gm_ptx_kernel_count(module))
        gm_fail(task, GM_NOWHERE, "its PTX does not define it");
    const gm_program *program = gm_ptx_kernel(task, module, kernel);
    const gm_graph *graph = pass->graph =
        gm_run_passes(task, program, sketch_launch(pass, program));
    pass->plan = gm_make_plan(task, graph);
    pass->origin = GM_NEW(task, uint32_t, graph->values.count);
    pass->loaded = GM_NEW(task, loaded, graph->values.count);
    pass->joined_to = GM_NEW(task, uint32_t, graph->layout.region_count + 1);
    pass->decides = GM_NEW(task, bool, graph->layout.region_count + 1);
    for (int sweep = 0; sweep < 2; sweep++) /* the second is for the back edges */
        GM_EACH_BLOCK (block, graph)
            GM_EACH_INST (inst, block)
                spread_through(pass, inst);
    GM_EACH_BLOCK (block, graph)
        GM_EACH_INST (inst, block) {
            if (gm_is_access(inst) || inst->op == GM_OP_BULK_COPY)
                note_access(pass, inst);
            if (inst->op == GM_OP_UNMODELLED)
                use_bytes(pass, 0, UINT64_MAX, false);
            if (inst->op == GM_OP_TEXTURE)
                note_texture(pass, inst);
            pass->slice->texels_decide |= inst->op == GM_OP_TEXTURE &&
                                          inst->mode != GM_TEXTURE_EXTENT && is_needed(pass, inst);
        }
    conclude(pass);
    pass->keeper = NULL;
}

static const gm_slice *slice_launch(gm_task *task, const gm_recorded_launch *launch) {
    gm_slice *slice = GM_NEW(task, gm_slice, 1);
    slice->words = GM_NEW(task, gm_word_use, launch->arguments.size / WORD);
    slice->types = GM_NEW(task, gm_type, launch->function->figures.parameters);
    gm_task scratch = gm_scratch(task);
    slicer pass = {.keeper = task, .launch = launch, .slice = slice};
    gm_error error;
    if (!gm_try(&scratch, take_slice, &pass, &error)) {
        slice->error = gm_format(task, "%s", error.message);
        use_bytes(&pass, 0, UINT64_MAX, true);
    }
    gm_release(scratch.arena);
    return slice;
}

uint64_t gm_key_of_slice(const gm_recorded_launch *launch) {
    uint64_t key = gm_hash(launch->function->code->hash + launch->arguments.size);
    key = gm_hash(key + launch->function->figures.parameters);
    GM_EACH (const gm_log_pointer, pointer, launch->pointers)
        key = gm_hash(key + pointer->at);
    return key;
}

const gm_slice *gm_slice_of(gm_recording *recording, const gm_recorded_launch *launch) {
    if (!gm_code_of(recording, launch->function)->ptx)
        return NULL;
    uint64_t *known = gm_map_at(recording->task, &recording->slices, gm_key_of_slice(launch));
    if (!*known)
        *known = (uintptr_t)slice_launch(recording->task, launch);
    return (const gm_slice *)(uintptr_t)*known; /* NOLINT(performance-no-int-to-ptr) */
}
