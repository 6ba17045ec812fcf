#include "src/input/kernel/choice.h"

#include "src/input/kernel/params.h"
#include "src/input/kernel/prompt.h"
#include "src/input/toolkit/names.h"

#include <string.h>

enum { LONGEST_NAME = 1 << 16 };

static const char *template_argument(gm_task *task, gm_snippet text, gm_params params) {
    for (size_t i = 0; i < params.count; i++) {
        if (!gm_mentions(text.text, params.items[i].name))
            continue;
        gm_number value = gm_cudac_constant(task, text, params, false);
        return value.is_float ? gm_number_in_c(task, value)
                              : gm_format(task, "%lld", (long long)value.integer);
    }
    return text.text;
}

/* "sgemm<tile, 8>" becomes "sgemm<128, 8>". */
static const char *with_params(gm_task *task, gm_snippet name, gm_params params) {
    const char *open = strchr(name.text, '<'), *close = strrchr(name.text, '>');
    if (!open || !close || close < open || !params.count)
        return name.text;
    gm_snippet inside =
        gm_snippet_part(task, name, (size_t)(open + 1 - name.text), (size_t)(close - open - 1));
    gm_snippets parts = gm_split(task, inside, ',', SIZE_MAX);
    gm_text resolved = {task};
    gm_write(&resolved, name.text, (size_t)(open + 1 - name.text));
    for (size_t i = 0; i < parts.count; i++)
        gm_print(&resolved, "%s%s", i ? ", " : "", template_argument(task, parts.items[i], params));
    gm_print(&resolved, "%s", close);
    return resolved.bytes;
}

static gm_snippet asked_name(const gm_kernel_context *context) {
    const gm_yaml *in_file = gm_yaml_find(context->kernel->file, "kernel");
    gm_snippet name = {0};
    if (context->options.kernel)
        name = gm_argument(context->task, "--kernel", context->options.kernel);
    else if (in_file)
        name = in_file->snippet;
    if (name.text && strlen(name.text) > LONGEST_NAME)
        gm_fail(context->task, name.start,
                "the kernel's name is longer than the limit of %d characters", LONGEST_NAME);
    if (name.text)
        name.text = with_params(context->task, gm_snippet_from(context->task, name, 0),
                                context->bound->params);
    return name;
}

/* Overloads are told apart by their parameters, and what differs only in a tag by its symbol. */
static gm_words names_to_show(gm_task *task, gm_words symbols) {
    gm_words names = {0};
    GM_EACH (const char *, symbol, symbols)
        GM_PUSH(task, names, gm_display_name(task, *symbol));
    for (int round = 0; round < 2; round++) {
        gm_names first = {0};
        for (size_t i = 0; i < names.count; i++) {
            const char *name = names.items[i];
            const char **same = gm_names_find(&first, name, strlen(name));
            if (!same) {
                gm_names_set(task, &first, name, strlen(name), &symbols.items[i]);
                continue;
            }
            names.items[i] = round ? symbols.items[i] : gm_demangle(task, symbols.items[i]);
            names.items[same - symbols.items] = round ? *same : gm_demangle(task, *same);
        }
    }
    return names;
}

static gm_template_names templates_of(const gm_kernel_context *context, const gm_module *module) {
    if (!module->compiled)
        return (gm_template_names){0};
    return gm_find_kernel_templates(context->task, context->kernel->source);
}

_Noreturn static void ask_among_all(const gm_kernel_context *context, const gm_module *module,
                                    gm_snippet name) {
    gm_task *task = context->task;
    const gm_source *source = context->kernel->source;
    gm_words names = names_to_show(task, module->symbols);
    gm_template_names templates = templates_of(context, module);
    GM_EACH (const char *const, template, templates) {
        if (name.text && strcmp(*template, name.text) == 0)
            gm_fail_hint(task, name.start,
                         gm_format(task, "give its arguments, in quotes: '%s<...>'", name.text),
                         "'%s' is a template", name.text);
        GM_PUSH(task, names, gm_format(task, "%s<...>", *template));
    }
    if (!names.count)
        gm_fail_hint(task, (gm_place){source},
                     module->cuda || module->nvcc_version ? "a kernel is a __global__ function"
                                                          : "a kernel is an .entry",
                     "there is no kernel in this file");
    if (!name.text)
        gm_ask_for_kernel(context, (gm_place){source}, "say which kernel, with --kernel", NULL,
                          names);
    gm_suggestion suggestion = {name.text};
    GM_EACH (const char *const, known, names)
        gm_suggest(&suggestion, *known);
    gm_ask_for_kernel(context, name.start,
                      gm_format(task, "%s has no kernel '%.200s'. It has", source->name, name.text),
                      gm_suggestion_hint(task, &suggestion, NULL), names);
}

_Noreturn static void need_compiler(gm_task *task, gm_place place, const char *what) {
    gm_fail_unavailable(task, place,
                        "install the CUDA Toolkit and use --compiler nvcc, or compile the file "
                        "elsewhere with 'nvcc -ptx -lineinfo' and give the .ptx file",
                        "%s needs a compiler", what);
}

static size_t kernel_named(const gm_kernel_context *context, const gm_module *module,
                           gm_snippet name) {
    gm_task *task = context->task;
    gm_name_match best = GM_NAME_DIFFERS;
    gm_words tied = {0};
    size_t chosen = 0;
    for (size_t i = 0; i < module->symbols.count; i++) {
        gm_name_match match = gm_match_name(task, name.text, module->symbols.items[i]);
        if (match > best) {
            best = match;
            chosen = i;
            tied.count = 0;
        }
        if (match == best)
            GM_PUSH(task, tied, module->symbols.items[i]);
    }
    if (best == GM_NAME_DIFFERS)
        ask_among_all(context, module, name);
    if (tied.count > 1 && module->cuda && strcmp(tied.items[0], tied.items[1]) == 0)
        need_compiler(task, name.start, "an overloaded kernel");
    if (tied.count > 1)
        gm_ask_for_kernel(context, name.start,
                          gm_format(task, "'%.200s' could be any of these", name.text), NULL,
                          names_to_show(task, tied));
    return chosen;
}

static gm_choice choose(const gm_kernel_context *context) {
    gm_snippet name = asked_name(context);
    if (name.text && strchr(name.text, '<') && context->kernel->reader != GM_READER_PTX) {
        const gm_module *module =
            gm_open_module(context, gm_display_name(context->task, name.text));
        return (gm_choice){module, module->instance};
    }
    const gm_module *module = gm_open_module(context, NULL);
    if (name.text)
        return (gm_choice){module, kernel_named(context, module, name)};
    if (module->symbols.count != 1)
        ask_among_all(context, module, name);
    return (gm_choice){module, 0};
}

gm_choice gm_choose_kernel(const gm_kernel_context *context) {
    gm_choice choice = choose(context);
    choice.module = gm_module_holding(context, choice.module, &choice.kernel);
    return choice;
}
