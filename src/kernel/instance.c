#include "src/kernel/arguments.h"
#include "src/kernel/params.h"
#include "src/result/result.h"

/* Past what any GPU has, so that too many is an answer and not an error. */
enum { MOST_REGISTERS = 1 << 16, MOST_SHARED_BYTES = 1 << 30 };

void gm_add_assumption(const gm_request *request, const char *format, ...) {
    gm_text text = {request->task};
    va_list arguments;
    va_start(arguments, format);
    gm_vprint(&text, format, arguments);
    va_end(arguments);
    GM_PUSH(request->task, request->instance->assumptions, gm_text_string(&text));
}

/* What a flag gives, and failing that a key of the kernel file. */
typedef struct setting {
    const char *flag, *given, *key;
} setting;

static void settle_extents(const gm_request *request, setting from, uint32_t extents[3]) {
    gm_task *task = request->task;
    gm_params params = request->instance->params;
    const gm_yaml *node = gm_yaml_find(request->kernel->file, from.key);
    if (from.given)
        gm_read_dimensions(task, gm_argument(task, from.flag, from.given), params, from.flag,
                           extents);
    else if (node)
        gm_yaml_dimensions(task, node, params, gm_format(task, "'%s'", from.key), extents);
}

static void settle_amount(const gm_request *request, setting from, gm_quantity kind, int64_t least,
                          int64_t most, uint32_t *amount) {
    gm_task *task = request->task;
    const gm_yaml *node = gm_yaml_find(request->kernel->file, from.key);
    if (!from.given && !node)
        return;
    const char *what = from.given ? from.flag : gm_format(task, "'%s'", from.key);
    gm_snippet text =
        from.given ? gm_argument(task, what, from.given) : gm_yaml_expression(task, node, what);
    *amount =
        (uint32_t)gm_read_whole(task, text, kind, request->instance->params, least, most, what);
}

void gm_settle_dimensions(const gm_request *request) {
    const gm_launch_options *options = &request->options;
    gm_launch *launch = &request->instance->launch;
    settle_extents(request, (setting){"--grid", options->grid, "grid"}, launch->grid);
    settle_extents(request, (setting){"--block", options->block, "block"}, launch->block);
    settle_amount(request, (setting){"--dynamic-smem", options->dynamic_smem, "dynamic_smem"},
                  GM_QUANTITY_SHARED_BYTES, 0, MOST_SHARED_BYTES, &launch->dynamic_smem);
    settle_amount(request, (setting){"--regs", options->registers, "registers"}, GM_QUANTITY_NUMBER,
                  1, MOST_REGISTERS, &launch->registers);
}

gm_instance *gm_instantiate(gm_task *task, const gm_kernel *kernel,
                            const gm_launch_options *options, const gm_gpu *gpu) {
    if (!kernel)
        gm_fail(task, GM_NOWHERE, "the kernel is NULL");
    gm_instance *instance = GM_NEW(task, gm_instance, 1);
    gm_request request = {task, kernel, .gpu = gpu, .instance = instance};
    gm_read_options(task, &request.options, sizeof request.options, options);
    instance->path = kernel->path;
    instance->reader = kernel->reader;
    instance->params = gm_settle_params(&request);
    if (kernel->reader == GM_READER_SKETCH)
        gm_settle_sketch(&request);
    else
        gm_settle_source(&request);
    gm_settle_symbols(&request);
    if (!instance->obstacle)
        instance->obstacle = gm_find_obstacle(task, instance, gpu);
    return instance;
}
