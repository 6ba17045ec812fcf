/* A launch is identified before the driver gets it, while its buffers are still as it will find
 * them, and logged as a run once the driver has accepted it. Each aligned word of its arguments
 * that lies in an allocation is taken for a pointer, so those within structs are found too. */
#include "cuda/recorder/recorder.h"

#include <stdlib.h>
#include <string.h>

/* The launch that this thread is in the middle of. Its memory is kept for the next. */
static _Thread_local gm_launch_request pending;
static _Thread_local size_t pending_room;

void gm_gather_arguments(gm_launch_request *request, void **each, void **extra) {
    const gm_function *function = request->function;
    const char *packed = NULL;
    size_t packed_size = 0;
    for (; !each && extra && *extra != CU_LAUNCH_PARAM_END; extra += 2)
        if ((uintptr_t)*extra == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT)
            packed = extra[1];
        else if ((uintptr_t)*extra == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT && extra[1])
            packed_size = *(const size_t *)extra[1];
    memset(request->arguments, 0, function->argument_bytes);
    for (uint32_t i = 0; i < function->figures.parameters; i++) {
        gm_log_parameter parameter = function->parameters[i];
        if (each && each[i])
            memcpy(request->arguments + parameter.at, each[i], parameter.size);
        else if (packed && parameter.at + parameter.size <= packed_size)
            memcpy(request->arguments + parameter.at, packed + parameter.at, parameter.size);
    }
}

static void find_pointers(gm_launch_request *request) {
    const gm_function *function = request->function;
    request->run.pointers = 0;
    for (uint32_t i = 0; i < function->figures.parameters; i++) {
        gm_log_parameter parameter = function->parameters[i];
        for (uint32_t at = (parameter.at + 7) / 8 * 8; at + 8 <= parameter.at + parameter.size;
             at += 8) {
            uint64_t word;
            memcpy(&word, request->arguments + at, sizeof word);
            gm_log_pointer pointer = gm_locate(word);
            pointer.at = at;
            if (pointer.size)
                request->pointers[request->run.pointers++] = pointer;
        }
    }
}

void gm_log_request(gm_log_kind kind, uint32_t id, const gm_launch_request *request) {
    gm_log_launch launch = {.id = id,
                            .function = request->function->figures.id,
                            .pointers = request->run.pointers,
                            .argument_bytes = request->function->argument_bytes,
                            .shape = request->shape};
    GM_LOG(kind, GM_PIECE(launch), {request->pointers, launch.pointers * sizeof(gm_log_pointer)},
           {request->arguments, launch.argument_bytes});
}

bool gm_identify_launch(const gm_call *call, CUstream stream, gm_launch_request *request) {
    find_pointers(request);
    request->answer = gm_ask_about(request);
    if (!gm_match_launch(request))
        return false;
    gm_log_request(GM_LOG_LAUNCH, request->run.launch, request);
    if (gm_snapshot(request, gm_plain_stream(call, stream)))
        request->run.flags |= GM_LOG_DISTURBED;
    gm_expect_new_time();
    return true;
}

void gm_log_run_of(const gm_launch_request *request) {
    GM_LOG(GM_LOG_RUN, GM_PIECE(request->run),
           {request->pointers, request->run.pointers * sizeof(gm_log_pointer)});
}

static bool make_room(size_t argument_bytes) {
    if (argument_bytes < pending_room)
        return true;
    free(pending.pointers);
    size_t words = argument_bytes / 8 + 1;
    pending.pointers = malloc(words * (sizeof(gm_log_pointer) + 8));
    pending.arguments = pending.pointers ? (uint8_t *)(pending.pointers + words) : NULL;
    pending_room = pending.pointers ? 8 * words : 0;
    return pending_room != 0;
}

static void begin(const gm_call *call, CUfunction handle, gm_log_shape shape, CUstream stream,
                  void **each, void **extra) {
    pending.function = NULL;
    gm_function *function = gm_is_capturing(call, stream) ? NULL : gm_find_function(call, handle);
    if (!function || !make_room(function->argument_bytes))
        return;
    pending.function = function;
    pending.shape = shape;
    pending.run = (gm_log_run){.call = gm_describe_call(call, stream)};
    gm_gather_arguments(&pending, each, extra);
    gm_identify_launch(call, stream, &pending);
}

static void finish(const gm_call *call) {
    (void)call;
    if (pending.function)
        gm_log_run_of(&pending);
    pending.function = NULL;
}

static void before_launch(const gm_call *call) {
    const cuLaunchKernel_params *params = call->params;
    begin(call, params->f, GM_SHAPE_OF(params), params->hStream, params->kernelParams,
          params->extra);
}

static void before_cooperative(const gm_call *call) {
    const cuLaunchCooperativeKernel_params *params = call->params;
    gm_log_shape shape = GM_SHAPE_OF(params);
    shape.is_cooperative = true;
    begin(call, params->f, shape, params->hStream, params->kernelParams, NULL);
}

void gm_apply_attribute(gm_log_shape *shape, CUlaunchAttributeID id,
                        const CUlaunchAttributeValue *value) {
    if (id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
        shape->is_cooperative = value->cooperative != 0;
    if (id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) {
        shape->cluster[0] = value->clusterDim.x;
        shape->cluster[1] = value->clusterDim.y;
        shape->cluster[2] = value->clusterDim.z;
    }
}

static void before_configured(const gm_call *call) {
    const cuLaunchKernelEx_params *params = call->params;
    const CUlaunchConfig *config = params->config;
    if (!config)
        return;
    gm_log_shape shape = GM_SHAPE_OF(config);
    for (unsigned i = 0; config->attrs && i < config->numAttrs; i++)
        gm_apply_attribute(&shape, config->attrs[i].id, &config->attrs[i].value);
    begin(call, params->f, shape, config->hStream, params->kernelParams, params->extra);
}

static void after_obsolete(const gm_call *call) {
    gm_log_problem("Launches by %s, which is obsolete, were not recorded.", call->hook->name);
}

const gm_hook gm_launch_hooks[] = {
    {"cuLaunchKernel", before_launch, finish},
    {"cuLaunchKernelEx", before_configured, finish},
    {"cuLaunchCooperativeKernel", before_cooperative, finish},
    {"cuLaunchCooperativeKernelMultiDevice", .after = after_obsolete},
    {"cuLaunch", .after = after_obsolete},
    {"cuLaunchGrid", .after = after_obsolete},
    {"cuLaunchGridAsync", .after = after_obsolete},
    {0}};
