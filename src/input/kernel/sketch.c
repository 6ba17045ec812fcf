/* From a sketch's arrays and body to a program. */
#include "src/input/kernel/sketch.h"

#include "src/input/kernel/fill.h"
#include "src/input/kernel/words.h"

#include <string.h>

enum { GLOBAL_ALIGNMENT = 256 };

static gm_space read_space(gm_task *task, const gm_yaml *node) {
    static const char *const names[] = {"global", "shared", "constant", NULL};
    static const gm_space spaces[] = {GM_SPACE_GLOBAL, GM_SPACE_SHARED, GM_SPACE_CONSTANT};
    return node ? spaces[gm_yaml_choice(task, node, names, "'space'")] : GM_SPACE_GLOBAL;
}

static void read_shape(const gm_kernel_context *context, const gm_yaml *node, gm_variable *array) {
    gm_task *task = context->task;
    const char *what = gm_format(task, "an extent of '%s'", array->name);
    if (node->kind == GM_YAML_MAP)
        gm_yaml_expression(task, node, what);
    gm_yaml extents = gm_yaml_as_list(task, node, what);
    if (extents.count < 1 || extents.count > GM_MAX_RANK)
        gm_fail(task, node->place, "the shape of '%s' must have 1 to %d extents", array->name,
                GM_MAX_RANK);
    uint64_t most = array->space == GM_SPACE_GLOBAL ? GM_MAX_BUFFER_BYTES : UINT64_C(1) << 30;
    array->rank = (uint32_t)extents.count;
    array->bytes = array->element_bytes;
    for (size_t i = 0; i < extents.count; i++) {
        array->shape[i] =
            (uint64_t)gm_read_whole(task, gm_yaml_expression(task, extents.items[i], what),
                                    GM_QUANTITY_NUMBER, context->bound->params, 1, INT64_MAX, what);
        if (__builtin_mul_overflow(array->bytes, array->shape[i], &array->bytes) ||
            array->bytes > most)
            gm_fail(task, node->place, "'%s' is larger than the limit of %llu GiB", array->name,
                    (unsigned long long)(most >> 30));
    }
}

static void read_contents(const gm_kernel_context *context, const gm_yaml *node, uint64_t seed,
                          gm_variable *array) {
    if (array->space == GM_SPACE_SHARED) {
        if (node)
            gm_fail_hint(context->task, node->place, "store to it in the body",
                         "a shared array has no fill: a block starts with it undefined");
        return;
    }
    gm_snippet text = node ? gm_yaml_expression(context->task, node, "'fill'") : (gm_snippet){0};
    array->fill = gm_read_fill(context, text, (gm_fill_target){array->type, array->bytes, seed});
}

static gm_sketch_array read_array(const gm_kernel_context *context, const gm_yaml *arrays,
                                  size_t index) {
    gm_task *task = context->task;
    const gm_yaml *name = arrays->keys[index], *fields = arrays->items[index];
    gm_element_type element = gm_cudac_element_type(
        task, gm_yaml_expression(task, gm_yaml_find(fields, "type"), "'type'"));
    gm_variable array = {.name = name->text,
                         .space = read_space(task, gm_yaml_find(fields, "space")),
                         .align = element.align,
                         .type = element.scalar,
                         .element_bytes = gm_type_bytes(element.scalar) * element.count,
                         .place = name->place};
    if (array.space == GM_SPACE_GLOBAL) {
        array.align = GLOBAL_ALIGNMENT;
        array.is_restrict = true;
    } else if (array.space == GM_SPACE_CONSTANT) {
        array.symbol = gm_format(task, "constant_%s", array.name);
    }
    read_shape(context, gm_yaml_find(fields, "shape"), &array);
    read_contents(context, gm_yaml_find(fields, "fill"), index + 1, &array);
    return (gm_sketch_array){element, array};
}

static void read_arrays(const gm_kernel_context *context, gm_sketch *sketch) {
    const gm_yaml *arrays = gm_yaml_find(context->kernel->file, "arrays");
    for (size_t i = 0; arrays && i < arrays->count; i++) {
        gm_sketch_array array = read_array(context, arrays, i);
        GM_PUSH(context->task, sketch->arrays, array);
        if (array.variable.space == GM_SPACE_GLOBAL)
            GM_PUSH(context->task, context->bound->pointer_variables, (uint32_t)i + 1);
    }
}

/* The prefix keeps a sketch called exp or main clear of C's own names. */
static const char *entry_name(gm_task *task, const char *name) {
    gm_text entry = {task};
    gm_print(&entry, "sketch_%.100s", name);
    for (char *at = entry.bytes; *(at += gm_word_length(at));)
        *at = '_';
    return entry.bytes;
}

static void refuse_source_options(const gm_kernel_context *context, const char *name) {
    gm_task *task = context->task;
    const gm_launch_options *options = &context->options;
    if (options->kernel && strcmp(options->kernel, name) != 0)
        gm_fail_hint(task, gm_argument(task, "--kernel", options->kernel).start,
                     "leave --kernel out", "%s has only the kernel '%s'", context->kernel->path,
                     name);
    if (options->args && *options->args)
        gm_fail_hint(task, gm_argument(task, "--arg", *options->args).start,
                     "change its params with --set NAME=VALUE", "a sketch takes no arguments");
    if (options->buffers && *options->buffers)
        gm_fail_hint(task, gm_argument(task, "--buffer", *options->buffers).start,
                     "declare it under 'arrays'", "a sketch takes no buffers");
    if (context->kernel->compiler && strcmp(context->kernel->compiler, "nvcc") == 0)
        gm_add_assumption(context,
                          "A sketch is read with no compiler, whatever --compiler says. For "
                          "nvcc's figures, analyse what 'measure --emit' prints.");
}

void gm_resolve_sketch(const gm_kernel_context *context) {
    gm_task *task = context->task;
    const gm_yaml *file = context->kernel->file;
    gm_bound_kernel *bound = context->bound;
    bound->name = gm_yaml_find(file, "kernel")->text;
    refuse_source_options(context, bound->name);
    gm_resolve_dimensions(context);
    if (!bound->launch.grid[0])
        gm_yaml_require(task, file, "grid", "a sketch");
    if (!bound->launch.block[0])
        gm_yaml_require(task, file, "block", "a sketch");

    gm_sketch sketch = {entry_name(task, bound->name), gm_yaml_find(file, "body")->snippet,
                        bound->params};
    read_arrays(context, &sketch);
    bound->program = gm_cudac_sketch(task, bound->name, sketch.body, sketch.params,
                                     sketch.arrays.items, sketch.arrays.count, &sketch.body.text);
    bound->entry = sketch.entry;
    bound->cuda = gm_sketch_as_cuda(task, &sketch);
}
