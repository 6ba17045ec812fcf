#include "src/input/kernel/arguments.h"

#include "src/input/kernel/prompt.h"
#include "src/input/kernel/value.h"
#include "src/input/kernel/words.h"

#include <string.h>

enum { LARGEST_PARTIAL_SYMBOL = 256 << 20, SYMBOL_SEEDS = 1 << 20, SHARED_ARRAY_ALIGN = 16 };

static gm_snippet value_in_file(gm_task *task, const gm_yaml *node) {
    if (node->kind == GM_YAML_NULL)
        return (gm_snippet){*node->text ? "null" : "", node->place};
    if (node->kind != GM_YAML_SCALAR)
        gm_fail_hint(task, node->place,
                     "put it in quotes: \"{1, 2}\" for a struct, \"f32:n\" for a buffer",
                     "an argument must be a single value, but YAML reads it as a %s",
                     node->kind == GM_YAML_MAP ? "map" : "list");
    return node->snippet;
}

/* A list of VALUE or NAME=VALUE, or a map from names to values. */
static gm_assignments from_file(const gm_kernel_context *context, const char *key) {
    gm_task *task = context->task;
    const gm_yaml *node = gm_yaml_find(context->kernel->file, key);
    bool is_map = node && node->kind == GM_YAML_MAP;
    gm_yaml list = is_map ? *node : gm_yaml_as_list(task, node, key);
    gm_assignments given = {0};
    for (size_t i = 0; i < list.count; i++) {
        gm_snippet text = value_in_file(task, list.items[i]);
        GM_PUSH(task, given,
                is_map ? (gm_assignment){list.keys[i]->snippet, gm_snippet_from(task, text, 0)}
                       : gm_split_assignment(task, text));
    }
    return given;
}

static gm_assignments from_flags(gm_task *task, const char *flag, const char *const *texts) {
    gm_assignments given = {0};
    for (; texts && *texts; texts++)
        GM_PUSH(task, given, gm_split_assignment(task, gm_argument(task, flag, *texts)));
    return given;
}

static bool has_name(gm_assignments given, const char *name) {
    GM_EACH (const gm_assignment, item, given)
        if (item->name.text && strcmp(item->name.text, name) == 0)
            return true;
    return false;
}

bool gm_is_given(const gm_kernel_context *context, const char *key, const char *name) {
    const gm_launch_options *options = &context->options;
    gm_assignments flags = strcmp(key, "buffers") == 0
                               ? from_flags(context->task, "--buffer", options->buffers)
                               : from_flags(context->task, "--symbol", options->symbols);
    return has_name(flags, name) || has_name(from_file(context, key), name);
}

static size_t parameter_named(const gm_kernel_context *context, gm_parameters parameters,
                              gm_snippet name) {
    gm_suggestion suggestion = {name.text};
    for (size_t i = 0; i < parameters.count; i++) {
        const gm_parameter *parameter = &parameters.items[i];
        const char *in_program = parameter->variable->name;
        if (strcmp(parameter->name, name.text) == 0 ||
            (in_program && strcmp(in_program, name.text) == 0))
            return i;
        gm_suggest(&suggestion, parameter->name);
    }
    gm_fail_hint(context->task, name.start, gm_suggestion_hint(context->task, &suggestion, NULL),
                 "%s has no parameter '%s'. %s", context->bound->name, name.text,
                 gm_parameter_list(context->task, parameters));
}

static size_t scratch_count(const gm_kernel_context *context, size_t parameters) {
    const gm_kernel *kernel = context->kernel;
    if (kernel->reader != GM_READER_PTX)
        return 0;
    if (kernel->triton)
        return GM_MIN(kernel->triton->scratch_count, parameters);
    return context->bound->program ? gm_triton_scratch_parameters(context->bound->program) : 0;
}

/* Whether so few arguments leave out the extents and strides that Triton passes with a map. */
static bool leaves_out_implied(const gm_kernel_context *context, gm_parameters parameters,
                               size_t given) {
    size_t others = 0;
    GM_EACH (const gm_parameter, parameter, parameters)
        others += !parameter->implied_by;
    return given <= others && given + scratch_count(context, parameters.count) < parameters.count;
}

/* Each parameter's value, or none. Unnamed ones go, in order, to the parameters that are left. */
static gm_snippet *match(const gm_kernel_context *context, gm_parameters parameters,
                         gm_assignments given) {
    gm_task *task = context->task;
    gm_snippet *values = GM_NEW(task, gm_snippet, parameters.count);
    GM_EACH (const gm_assignment, argument, given) {
        if (!argument->name.text)
            continue;
        size_t index = parameter_named(context, parameters, argument->name);
        if (values[index].text)
            gm_fail(task, argument->name.start, "'%s' is given twice", argument->name.text);
        values[index] = argument->value;
    }
    size_t next = 0;
    bool is_short = leaves_out_implied(context, parameters, given.count);
    GM_EACH (const gm_assignment, argument, given) {
        if (argument->name.text)
            continue;
        while (next < parameters.count &&
               (values[next].text || (is_short && parameters.items[next].implied_by)))
            next++;
        if (next == parameters.count)
            gm_fail(task, argument->value.start, "%s takes %zu argument%s, not %zu. %s",
                    context->bound->name, parameters.count, parameters.count == 1 ? "" : "s",
                    given.count, gm_parameter_list(task, parameters));
        values[next] = argument->value;
    }
    return values;
}

gm_snippet *gm_given_values(const gm_kernel_context *context, gm_parameters parameters) {
    gm_assignments flags = from_flags(context->task, "--arg", context->options.args);
    gm_snippet *values = match(context, parameters, flags);
    GM_EACH (const gm_assignment, flag, flags)
        if (!flag->name.text)
            return values;
    const gm_snippet *in_file = match(context, parameters, from_file(context, "args"));
    for (size_t i = 0; i < parameters.count; i++)
        if (!values[i].text)
            values[i] = in_file[i];
    return values;
}

static void add_triton_scratch(const gm_kernel_context *context, size_t first, size_t count,
                               gm_snippet *values) {
    const gm_triton_metadata *triton = context->kernel->triton;
    const uint32_t *grid = context->bound->launch.grid;
    double blocks = (double)grid[0] * grid[1] * grid[2];
    for (size_t i = first; i < count; i++) {
        double bytes = triton ? (double)triton->scratch_bytes[i - first] * blocks : 0;
        if (!values[i].text)
            values[i] =
                gm_argument(context->task, "Triton's scratch",
                            bytes > 0 ? gm_format(context->task, "u8:%.0f:zero", bytes) : "null");
    }
}

/* Triton counts padded 4-bit values in bytes. */
static gm_snippet implied_value(const gm_kernel_context *context, const gm_parameter *parameter,
                                uint32_t index) {
    GM_EACH (const gm_tensor_map, map, context->bound->launch.tensor_maps) {
        if (map->location.holder != GM_HELD_IN_ARGUMENT ||
            map->location.index != index - parameter->implied_by)
            continue;
        uint32_t bits = gm_tensor_types[map->type].bits, unit = GM_MAX(bits, 8U);
        uint32_t axis = map->rank - 1 - (parameter->implied_by - 1) % map->rank;
        uint64_t extent = axis ? map->extents[axis] : map->extents[0] * bits / unit;
        uint64_t stride = axis ? map->strides[axis] * 8 / unit : 1;
        uint64_t value = parameter->implied_by <= map->rank ? extent : stride;
        return gm_argument(context->task, "--arg",
                           gm_format(context->task, "%llu", (unsigned long long)value));
    }
    return gm_argument(context->task, "--arg", "");
}

/* OpenCL's __local pointers lie one after another in the dynamic shared memory. Those that were
 * given no size share what the others leave of it. Each argument is an offset. */
static void place_shared_arrays(const gm_kernel_context *context, gm_parameters parameters,
                                const gm_snippet *values, const uint8_t **arguments) {
    uint64_t *sizes = GM_NEW(context->task, uint64_t, parameters.count);
    uint64_t align = SHARED_ARRAY_ALIGN, sized = 0, unsized = 0, end = 0;
    for (size_t i = 0; i < parameters.count; i++)
        if (parameters.items[i].shared_array)
            align = GM_MAX(align, parameters.items[i].shared_array->align);
    for (size_t i = 0; i < parameters.count; i++)
        if (parameters.items[i].shared_array) {
            sizes[i] = gm_read_shared_size(context, values[i], &parameters.items[i]);
            sized += GM_ALIGN_UP(sizes[i], align);
            unsized += !sizes[i];
        }
    uint32_t *total = &context->bound->launch.dynamic_smem;
    uint64_t share = unsized && *total > sized ? (*total - sized) / unsized / align * align : 0;
    for (size_t i = 0; i < parameters.count; i++)
        if (parameters.items[i].shared_array) {
            uint64_t start = GM_ALIGN_UP(end, align);
            uint8_t *bytes = GM_NEW(context->task, uint8_t,
                                    GM_MAX(parameters.items[i].variable->bytes, sizeof start));
            for (size_t k = 0; k < sizeof start; k++)
                bytes[k] = (uint8_t)(start >> 8 * k);
            arguments[i] = bytes;
            end = start + (sizes[i] ? sizes[i] : share);
        }
    *total = (uint32_t)GM_MIN(GM_MAX(*total, end), UINT32_MAX);
}

void gm_resolve_arguments(const gm_kernel_context *context, gm_parameters parameters) {
    gm_snippet *values = gm_given_values(context, parameters);
    gm_parameters own = parameters;
    own.count -= scratch_count(context, own.count);
    gm_ask_for_missing(context, own, values);
    add_triton_scratch(context, own.count, parameters.count, values);
    gm_name_buffers(context, from_flags(context->task, "--buffer", context->options.buffers),
                    from_file(context, "buffers"));
    const uint8_t **arguments = GM_NEW(context->task, const uint8_t *, parameters.count);
    for (uint32_t i = 0; i < parameters.count; i++) {
        const gm_parameter *parameter = &parameters.items[i];
        if (!values[i].text)
            values[i] = implied_value(context, parameter, i);
        if (!parameter->shared_array)
            arguments[i] = gm_read_value(context, values[i], parameter,
                                         (gm_location){.holder = GM_HELD_IN_ARGUMENT, .index = i});
    }
    place_shared_arrays(context, parameters, values, arguments);
    context->bound->launch.arguments = arguments;
}

static uint32_t variable_named(const gm_kernel_context *context, gm_snippet name) {
    gm_task *task = context->task;
    const gm_program *program = context->bound->program;
    gm_suggestion suggestion = {name.text};
    gm_text known = {task};
    GM_EACH (const gm_variable, variable, program->variables) {
        if (!variable->name ||
            (variable->space != GM_SPACE_GLOBAL && variable->space != GM_SPACE_CONSTANT))
            continue;
        if (strcmp(variable->name, name.text) == 0 ||
            (variable->symbol && strcmp(variable->symbol, name.text) == 0))
            return (uint32_t)(variable - program->variables.items) + 1;
        gm_suggest(&suggestion, variable->name);
        gm_print(&known, "%s%s", known.length ? ", " : "it uses ", variable->name);
    }
    gm_fail_hint(
        task, name.start, gm_suggestion_hint(task, &suggestion, known.length ? known.bytes : NULL),
        "%s uses no __constant__ or __device__ variable '%s'", context->bound->name, name.text);
}

static gm_fill value_as_fill(const gm_kernel_context *context, gm_snippet text,
                             const gm_variable *variable, gm_location location) {
    gm_parameter target = {variable, variable->name,
                           .type = variable->type == GM_U8 ? GM_VOID : variable->type};
    const uint8_t *bytes = gm_read_value(context, text, &target, location);
    return (gm_fill){GM_FILL_BYTES, GM_U8, .bytes = bytes, .size = variable->bytes,
                     .text = text.text};
}

/* A buffer that is shorter than the variable leaves zeros after it. */
static gm_fill buffer_as_fill(const gm_kernel_context *context, gm_snippet text,
                              const gm_variable *variable, gm_location location) {
    gm_held_text held = {.text = gm_take_held(context->task, &text),
                         .name = variable->name,
                         .location = location,
                         .bytes = variable->bytes};
    if (held.text.text)
        GM_PUSH(context->task, context->buffers->held, held);
    gm_buffer buffer = gm_read_buffer(context, text, variable->type ? variable->type : GM_F32,
                                      SYMBOL_SEEDS + location.index);
    if (buffer.is_unsized || buffer.bytes == variable->bytes)
        return buffer.fill;
    if (buffer.bytes > variable->bytes || buffer.bytes > LARGEST_PARTIAL_SYMBOL)
        gm_fail(context->task, text.start, "'%s' has %llu bytes, but %.80s has %llu",
                variable->name, (unsigned long long)variable->bytes, text.text,
                (unsigned long long)buffer.bytes);
    uint8_t *bytes = GM_NEW(context->task, uint8_t, buffer.bytes);
    gm_fill_bytes(&buffer.fill, 0, bytes, buffer.bytes);
    return (gm_fill){GM_FILL_BYTES, buffer.fill.type, .bytes = bytes, .size = buffer.bytes,
                     .text = buffer.fill.text};
}

/* The first `kept` fills are from flags, and stand whatever a kernel file says. */
static void add_symbols(const gm_kernel_context *context, gm_assignments given, size_t kept) {
    gm_bound_kernel *bound = context->bound;
    GM_EACH (const gm_assignment, symbol, given) {
        if (!symbol->name.text)
            gm_fail_hint(context->task, symbol->value.start, "write it as in weights=f32:25",
                         "expected NAME=BUFFER, not '%.80s'", symbol->value.text);
        uint32_t number = variable_named(context, symbol->name);
        size_t at = 0, count = bound->launch.symbols.count;
        while (at < count && bound->launch.symbols.items[at].variable != number)
            at++;
        if (at < kept)
            continue;
        if (at < count)
            gm_fail(context->task, symbol->name.start, "'%s' is given twice", symbol->name.text);
        const gm_variable *variable = &bound->program->variables.items[number - 1];
        gm_location location = {.holder = GM_HELD_IN_SYMBOL, .index = number};
        gm_fill fill = gm_is_buffer_text(symbol->value.text)
                           ? buffer_as_fill(context, symbol->value, variable, location)
                           : value_as_fill(context, symbol->value, variable, location);
        GM_PUSH(context->task, bound->launch.symbols, (gm_symbol_fill){number, fill});
    }
}

void gm_resolve_symbols(const gm_kernel_context *context) {
    add_symbols(context, from_flags(context->task, "--symbol", context->options.symbols), 0);
    add_symbols(context, from_file(context, "symbols"), context->bound->launch.symbols.count);
}
