#include "src/input/kernel/prompt.h"

#include "model/base/units.h"
#include "src/input/kernel/descriptors.h"
#include "src/input/kernel/fill.h"
#include "src/input/kernel/from_source/host_code.h"
#include "src/input/kernel/value.h"
#include "src/input/kernel/words.h"

#include <string.h>

/* Of a list, so that the rest of a message still fits a gm_error. */
enum { LIST_BYTES = 1500 };

const char *gm_as_lines(gm_task *task, gm_words items) {
    gm_text lines = {task};
    size_t shown = 0;
    for (; shown < items.count && lines.length < LIST_BYTES; shown++)
        gm_print(&lines, "\n%.200s", items.items[shown]);
    if (shown < items.count)
        gm_print(&lines, "\nand %zu more", items.count - shown);
    return gm_text_string(&lines);
}

static const char *kind_of(gm_task *task, const gm_parameter *parameter) {
    const gm_variable *variable = parameter->variable;
    if (parameter->handle)
        return parameter->handle == GM_HANDLE_TEXTURE ? "a texture or surface"
               : parameter->is_pointer                ? "a pointer to a tensor map"
                                                      : "a tensor map";
    if (parameter->implied_by)
        return "an extent or stride of that map (optional)";
    if (parameter->is_pointer)
        return "a pointer";
    if (gm_is_struct_parameter(parameter))
        return gm_format(task, "a struct of %llu bytes", (unsigned long long)variable->bytes);
    if (gm_types[variable->type].is_float)
        return variable->bytes == 8 ? "a double" : "a float";
    return variable->bytes == 8 ? "a pointer or a 64-bit integer" : "an integer";
}

const char *gm_parameter_list(gm_task *task, gm_parameters parameters) {
    gm_words lines = {0};
    GM_EACH (const gm_parameter, parameter, parameters)
        GM_PUSH(task, lines,
                parameter->declaration
                    ? parameter->declaration
                    : gm_format(task, "%s: %s", parameter->name, kind_of(task, parameter)));
    return lines.count ? gm_format(task, "Its parameters are:%s", gm_as_lines(task, lines))
                       : "It has no parameters.";
}

void gm_add_flag(gm_text *line, const char *flag, const char *value) {
    if (value)
        gm_print(line, " %s %s", flag, gm_shell_word(line->task, value));
}

static void add_flags(gm_text *line, const char *flag, const char *const *values, size_t count) {
    for (size_t i = 0; values && i < count && values[i]; i++)
        gm_add_flag(line, flag, values[i]);
}

void gm_add_launch_flags(gm_text *line, const gm_launch_options *options) {
    add_flags(line, "--set", options->params, SIZE_MAX);
    gm_add_flag(line, "--kernel", options->kernel);
    gm_add_flag(line, "--pick", options->pick);
    gm_add_flag(line, "--grid", options->grid);
    gm_add_flag(line, "--block", options->block);
    gm_add_flag(line, "--cluster", options->cluster);
    gm_add_flag(line, "--dynamic-smem", options->dynamic_smem);
    gm_add_flag(line, "--regs", options->registers);
    add_flags(line, "--symbol", options->symbols, SIZE_MAX);
    add_flags(line, "--buffer", options->buffers, SIZE_MAX);
    add_flags(line, "--arg", options->args, SIZE_MAX);
}

gm_text gm_given_command(const gm_kernel_context *context) {
    const gm_kernel *kernel = context->kernel;
    gm_text line = {context->task};
    gm_print(&line, "gpumodel %s %s%s", context->command,
             kernel->path[0] == '-' && kernel->path[1] ? "./" : "",
             gm_shell_word(context->task, kernel->path));
    gm_add_flag(&line, "--compiler", kernel->compiler);
    gm_add_flag(&line, "--compile-commands", kernel->compile_commands);
    add_flags(&line, "-I", kernel->include_folders.items, kernel->include_folders.count);
    add_flags(&line, "-D", kernel->defines.items, kernel->defines.count);
    GM_EACH (const char *const, flag, kernel->compiler_flags)
        gm_print(&line, " --compiler-flag=%s", gm_shell_word(context->task, *flag));
    gm_add_launch_flags(&line, &context->options);
    return line;
}

static bool lacks_cluster(const gm_bound_kernel *bound) {
    return bound->program && bound->program->bounds.needs_cluster && !bound->launch.cluster[0];
}

/* With capitals for a grid or block that neither the flags nor the host code can give. */
static const char *command_hint(const gm_kernel_context *context, gm_launch_options options,
                                bool asks_for_shape) {
    const gm_launch *launch = &context->bound->launch;
    gm_kernel_context filled = *context;
    filled.options = options;
    if (asks_for_shape) {
        filled.options.grid = launch->grid[0] ? options.grid : "BLOCKS";
        filled.options.block = launch->block[0] ? options.block : "THREADS";
        filled.options.cluster = lacks_cluster(context->bound) ? "BLOCKS" : options.cluster;
    }
    return gm_format(context->task, "fill in what is in capitals:\n%s",
                     gm_given_command(&filled).bytes);
}

void gm_ask_for_kernel(const gm_kernel_context *context, gm_place place, const char *problem,
                       const char *hint, gm_words kernels) {
    gm_launch_options options = context->options;
    options.kernel = "NAME";
    gm_words gaps = context->host && !context->host->launch_count ? gm_gaps_in_host_code(context)
                                                                  : (gm_words){0};
    if (!hint && context->kernel->file)
        hint = "choose one with 'kernel: NAME'";
    else if (!hint)
        hint = command_hint(context, options, !context->host || !context->host->launch_count);
    gm_fail_hint(context->task, place, hint, "%s:%s%s", problem,
                 gm_as_lines(context->task, kernels), gm_as_lines(context->task, gaps));
}

const char *gm_placeholder(gm_task *task, const gm_parameter *parameter) {
    if (parameter->handle == GM_HANDLE_TENSOR_MAP)
        return gm_tensor_map_placeholder(task, parameter->compiled_map);
    if (parameter->handle == GM_HANDLE_TEXTURE)
        return "texture(TYPE:COUNT, shape=HEIGHTxWIDTH)";
    if (parameter->is_pointer)
        return gm_format(task, "%s:COUNT",
                         parameter->type ? gm_buffer_type_name(task, parameter->type) : "TYPE");
    if (!parameter->variable) /* a member */
        return parameter->type ? "NUMBER" : "FIELD";
    gm_text fields = {task};
    GM_EACH (const gm_parameter, member, parameter->members)
        gm_print(&fields, "%s%s", fields.length ? "," : "", gm_placeholder(task, member));
    if (fields.length || gm_is_struct_parameter(parameter))
        return gm_format(task, "{%s}", fields.length ? fields.bytes : "FIELD,...");
    return parameter->variable->bytes == 8 && !parameter->type ? "BUFFER_OR_NUMBER" : "NUMBER";
}

static const char *argument_text(gm_task *task, const gm_parameter *parameter, const char *given) {
    const char *value = given ? given : gm_placeholder(task, parameter);
    bool has_own_name = !strstr(parameter->name, "param_") && gm_is_name(parameter->name);
    return has_own_name ? gm_format(task, "%s=%s", parameter->name, value) : value;
}

static const char *file_lines(const gm_kernel_context *context, gm_words arguments) {
    const gm_launch *launch = &context->bound->launch;
    gm_text lines = {context->task};
    gm_print(&lines, "fill in what is in capitals:%s%s%s\nargs: [",
             launch->grid[0] ? "" : "\ngrid: BLOCKS", launch->block[0] ? "" : "\nblock: THREADS",
             lacks_cluster(context->bound) ? "\ncluster: BLOCKS" : "");
    for (size_t i = 0; i < arguments.count; i++)
        gm_print(&lines, "%s%s", i ? ", " : "", gm_yaml_quote(context->task, arguments.items[i]));
    gm_print(&lines, "]");
    return lines.bytes;
}

/* Sentences, each with a space after it. */
static const char *why_no_launch(const gm_kernel_context *context) {
    gm_words gaps = gm_gaps_in_host_code(context);
    gm_text text = {context->task};
    if (context->host && !gaps.count && !context->bound->launch.grid[0])
        gm_print(&text, "No launch of it was found in the file. ");
    GM_EACH (const char *const, sentence, gaps)
        gm_print(&text, "%s ", *sentence);
    return gm_text_string(&text);
}

void gm_ask_for_missing(const gm_kernel_context *context, gm_parameters parameters,
                        const gm_snippet *values) {
    gm_task *task = context->task;
    const gm_bound_kernel *bound = context->bound;
    const gm_yaml *file = context->kernel->file;
    gm_words missing = {0}, arguments = {0};
    size_t given = 0;
    for (size_t i = 0; i < parameters.count; i++) {
        if (parameters.items[i].implied_by && !values[i].text)
            continue;
        given += values[i].text != NULL;
        GM_PUSH(task, arguments, argument_text(task, &parameters.items[i], values[i].text));
    }
    if (!bound->launch.grid[0])
        GM_PUSH(task, missing, file ? "'grid'" : "--grid");
    if (!bound->launch.block[0])
        GM_PUSH(task, missing, file ? "'block'" : "--block");
    if (lacks_cluster(bound))
        GM_PUSH(task, missing, file ? "'cluster'" : "--cluster");
    if (given < arguments.count)
        GM_PUSH(task, missing,
                gm_format(task, "%zu %sargument%s (%s)", arguments.count - given,
                          given ? "more " : "", arguments.count - given == 1 ? "" : "s",
                          file ? "'args'" : "--arg"));
    if (!missing.count)
        return;
    gm_launch_options options = context->options;
    GM_PUSH(task, arguments, NULL);
    options.args = arguments.items;
    arguments.count--;
    const gm_yaml *list = gm_yaml_find(file, "args");
    gm_place place = file ? (list ? list : file)->place : (gm_place){context->kernel->source};
    gm_fail_hint(task, place,
                 file ? file_lines(context, arguments) : command_hint(context, options, true),
                 "%.200s needs %s. %s%s", bound->name,
                 gm_show_series(task, missing.items, missing.count, "and"), why_no_launch(context),
                 gm_parameter_list(task, parameters));
}
