#include "src/kernel/arguments.h"
#include "src/kernel/params.h"
#include "src/result/result.h"

/* Past what any GPU has, so that too many is an answer and not an error. */
enum { MOST_REGISTERS = 1 << 16, MOST_SHARED_BYTES = 1 << 30 };

void gm_add_assumption(const gm_use *use, const char *format, ...) {
    gm_text text = {use->task};
    va_list arguments;
    va_start(arguments, format);
    gm_vprint(&text, format, arguments);
    va_end(arguments);
    GM_PUSH(use->task, use->instance->assumptions, gm_text_string(&text));
}

/* What a flag gives, and failing that a key of the kernel file. */
typedef struct setting {
    const char *flag, *given, *key;
} setting;

static void settle_extents(const gm_use *use, setting from, uint32_t extents[3]) {
    gm_task *task = use->task;
    gm_params params = use->instance->params;
    const gm_yaml *node = gm_yaml_find(use->kernel->file, from.key);
    if (from.given)
        gm_read_dimensions(task, gm_argument(task, from.flag, from.given), params, from.flag,
                           extents);
    else if (node)
        gm_yaml_dimensions(task, node, params, gm_format(task, "'%s'", from.key), extents);
}

static void settle_amount(const gm_use *use, setting from, gm_quantity kind, int64_t least,
                          int64_t most, uint32_t *amount) {
    gm_task *task = use->task;
    const gm_yaml *node = gm_yaml_find(use->kernel->file, from.key);
    if (!from.given && !node)
        return;
    const char *what = from.given ? from.flag : gm_format(task, "'%s'", from.key);
    gm_snippet text =
        from.given ? gm_argument(task, what, from.given) : gm_yaml_expression(task, node, what);
    *amount = (uint32_t)gm_read_whole(task, text, kind, use->instance->params, least, most, what);
}

void gm_settle_dimensions(const gm_use *use) {
    const gm_launch_options *options = &use->options;
    gm_launch *launch = &use->instance->launch;
    settle_extents(use, (setting){"--grid", options->grid, "grid"}, launch->grid);
    settle_extents(use, (setting){"--block", options->block, "block"}, launch->block);
    settle_amount(use, (setting){"--dynamic-smem", options->dynamic_smem, "dynamic_smem"},
                  GM_QUANTITY_SHARED_BYTES, 0, MOST_SHARED_BYTES, &launch->dynamic_smem);
    settle_amount(use, (setting){"--regs", options->registers, "registers"}, GM_QUANTITY_NUMBER, 1,
                  MOST_REGISTERS, &launch->registers);
}

gm_instance *gm_instantiate(gm_task *task, const gm_kernel *kernel,
                            const gm_launch_options *options, const gm_gpu *gpu) {
    if (!kernel)
        gm_fail(task, GM_NOWHERE, "the kernel is NULL");
    gm_instance *instance = GM_NEW(task, gm_instance, 1);
    gm_use use = {task, kernel, .gpu = gpu, .instance = instance};
    gm_read_options(task, &use.options, sizeof use.options, options);
    instance->path = kernel->path;
    instance->reader = kernel->reader;
    instance->params = gm_settle_params(&use);
    if (kernel->reader == GM_READER_SKETCH)
        gm_settle_sketch(&use);
    else
        gm_settle_source(&use);
    gm_settle_symbols(&use);
    gm_note_unused_work(&use);
    if (!instance->obstacle)
        instance->obstacle = gm_find_obstacle(task, instance, gpu);
    return instance;
}
