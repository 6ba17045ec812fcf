/* With no kernel file to declare its params, a --set is held to what uses it. */
#include "src/input/kernel/from_source/host_code.h"
#include "src/input/kernel/params.h"

#include <string.h>

static bool any_mentions(const char *const *texts, size_t count, const char *name) {
    for (size_t i = 0; texts && i < count && texts[i]; i++) {
        const char *extents = strstr(texts[i], "shape="); /* an x may join names in those */
        if (gm_mentions(texts[i], name) || (extents && strstr(extents + strlen("shape="), name)))
            return true;
    }
    return false;
}

/* An argument's own name is no use of a param. */
static bool any_value_mentions(gm_task *task, const char *const *texts, const char *name) {
    for (; texts && *texts; texts++)
        if (gm_mentions(gm_split_assignment(task, (gm_snippet){*texts}).value.text, name))
            return true;
    return false;
}

bool gm_flags_use_param(const gm_kernel_context *context, const char *name) {
    const gm_launch_options *options = &context->options;
    const gm_words *defines = &context->kernel->defines;
    const char *texts[] = {options->grid, options->block, options->dynamic_smem, options->registers,
                           options->cluster};
    bool is_used = any_mentions(options->args, SIZE_MAX, name) ||
                   any_mentions(options->symbols, SIZE_MAX, name) ||
                   any_mentions(options->buffers, SIZE_MAX, name) ||
                   any_mentions(defines->items, defines->count, name) ||
                   any_value_mentions(context->task, options->params, name) ||
                   gm_mentions(options->kernel, name);
    for (size_t i = 0; i < GM_COUNT(texts); i++) /* an x may join it to the extent before */
        is_used |= texts[i] && strstr(texts[i], name);
    return is_used;
}

static bool stands_for_macro(const gm_c_token *token, const char *name) {
    size_t length = strlen(name);
    return token->begin && (size_t)(token->end - token->begin) == length &&
           memcmp(token->begin, name, length) == 0 && !gm_c_is(token, name);
}

static bool names_argument(const gm_host_program *host, const char *name) {
    for (size_t i = 0; i < host->launch_count; i++)
        for (size_t k = 0; k < host->launches[i]->argument_count; k++) {
            const char *own = host->launches[i]->arguments[k].name;
            if (own && strcmp(own, name) == 0)
                return true;
        }
    return false;
}

/* Offers the open scalars, and the variables that the source gives a value. */
static const char *hint_from_host(const gm_kernel_context *context, const char *name) {
    gm_task *task = context->task;
    const gm_host_program *host = context->host;
    gm_suggestion suggestion = {name};
    for (size_t i = 0; i < host->open_count; i++)
        gm_suggest(&suggestion, host->open[i].name);
    for (const gm_c_token *token = gm_host_tokens_of(context); token->kind != GM_C_END; token++) {
        if (stands_for_macro(token, name))
            return gm_format(task,
                             "it is a macro: give it with -D %s=VALUE, where the file has an "
                             "#ifndef round its #define",
                             name);
        if (token->kind == GM_C_WORD && gm_c_is(token + 1, "=") && !gm_c_is(token, name) &&
            token->place.source == context->kernel->source)
            gm_suggest(&suggestion, token->text);
    }
    const char *open =
        host->open_count ? gm_format(task, "the file leaves open %s",
                                     gm_doubt_phrase(context, (gm_host_doubt){.open = UINT64_MAX}))
                         : NULL;
    if (names_argument(host, name))
        return gm_format(task, "it is a kernel's parameter: give it with --arg %s=VALUE%s%s", name,
                         open ? "; " : "", open ? open : "");
    return gm_suggestion_hint(task, &suggestion, open);
}

_Noreturn static void refuse_unused(const gm_kernel_context *context, gm_snippet name) {
    gm_task *task = context->task;
    const gm_host_program *host = context->host;
    const char *hint = host && host->launch_count ? hint_from_host(context, name.text) : NULL;
    if (!hint)
        hint = gm_format(
            task, "use it in --grid, --block, --arg or --kernel, or make it a macro with -D %s",
            name.text);
    gm_fail_hint(task, name.start, hint, "nothing uses '%s'", name.text);
}

void gm_check_settings(const gm_kernel_context *context) {
    if (context->kernel->file)
        return;
    for (size_t i = 0; i < context->bound->params.count; i++) {
        gm_snippet name = gm_read_setting(context->task, context->options.params[i]).name;
        gm_host_setting setting = context->host ? context->host->settings[i] : (gm_host_setting){0};
        if (setting.matters || setting.use == GM_HOST_FILLED ||
            gm_flags_use_param(context, name.text))
            continue;
        if (setting.use == GM_HOST_UNUSED)
            refuse_unused(context, name);
        gm_add_assumption(context, "Setting '%s' (%s) changes no launch or copy.", name.text,
                          gm_line_phrase(context, setting.place));
    }
}
