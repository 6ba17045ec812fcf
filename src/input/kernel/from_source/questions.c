#include "src/input/kernel/from_source/questions.h"

#include "src/input/device/builtin.h"
#include "src/input/kernel/build.h"
#include "src/input/kernel/prompt.h"

#include <stdio.h>
#include <string.h>

bool gm_is_settled(gm_task *task, gm_wants *wants, gm_unknown_part part) {
    if (part.doubt.reason)
        GM_PUSH(task, wants->unknown, part);
    else
        wants->open |= part.doubt.open;
    return gm_host_is_known(part.doubt);
}

/* NULL for the default one. A device does not know the path of its file. */
static const char *device_word(const gm_gpu *gpu) {
    for (const gm_builtin *builtin = gm_builtin_gpus; builtin->id; builtin++)
        if (strcmp(builtin->id, gpu->id) == 0)
            return strcmp(gpu->id, GM_DEFAULT_DEVICE) == 0 ? NULL : gpu->id;
    return "DEVICE_FILE";
}

const char *gm_command_to_fill_in(const gm_kernel_context *context, const gm_wants *wants) {
    gm_task *task = context->task;
    gm_kernel_context given = *context;
    GM_EACH (const gm_unknown_part, part, wants->unknown)
        if (strcmp(part->flag, "--kernel") == 0)
            given.options.kernel = NULL;
    gm_text line = gm_given_command(&given);
    gm_add_flag(&line, "--device", device_word(context->gpu));
    for (size_t i = 0; i < context->host->open_count; i++)
        if (wants->open >> i & 1)
            gm_add_flag(&line, "--set", gm_format(task, "%s=NUMBER", context->host->open[i].name));
    GM_EACH (const gm_unknown_part, part, wants->unknown)
        gm_add_flag(&line, part->flag, part->placeholder);
    return line.bytes;
}

/* A kernel file declares the params that it may be given. */
static const char *hint_for(const gm_kernel_context *context, const gm_wants *wants) {
    gm_text hint = {context->task};
    gm_print(&hint, "fill in what is in capitals:");
    bool needs_params = context->kernel->file && wants->open;
    const char *lead = "\nparams: {";
    for (size_t i = 0; needs_params && i < context->host->open_count; i++)
        if (wants->open >> i & 1) {
            gm_print(&hint, "%s%s: NUMBER", lead, context->host->open[i].name);
            lead = ", ";
        }
    gm_wants flags = *wants;
    flags.open = needs_params ? 0 : wants->open;
    gm_print(&hint, "%s", needs_params ? "}" : "");
    if (flags.open || flags.unknown.count)
        gm_print(&hint, "\n%s", gm_command_to_fill_in(context, &flags));
    return hint.bytes;
}

typedef struct header_search {
    gm_kernel_context context;
    const char *missing;
} header_search;

static void find_missing_header(gm_task *task, void *data) {
    header_search *job = data;
    job->context.task = task;
    job->missing = gm_cudac_unread_header(
        gm_cudac_read(task, job->context.kernel->source, gm_reading_of(task, &job->context, 0)));
}

/* What such a header declares may write anything that it is given. */
static const char *missing_header_note(const gm_kernel_context *context) {
    header_search job = {.context = *context};
    if (!gm_try(context->task, find_missing_header, &job, NULL) || !job.missing)
        return "";
    return gm_format(context->task,
                     "\nThe header %.200s was not found, and may settle more; -I gives its folder.",
                     job.missing);
}

void gm_ask_for_wants(const gm_kernel_context *context, gm_place place, const char *subject,
                      const gm_wants *wants) {
    gm_task *task = context->task;
    gm_words lines = {0};
    for (size_t i = 0; i < context->host->open_count; i++) {
        const gm_host_open *open = &context->host->open[i];
        if (wants->open >> i & 1)
            GM_PUSH(task, lines,
                    gm_format(task, "%s: %s (%s)", open->name, open->origin,
                              gm_line_phrase(context, open->place)));
    }
    GM_EACH (const gm_unknown_part, part, wants->unknown)
        GM_PUSH(task, lines,
                gm_format(task, "%s is unknown, as it depends on %s", part->what,
                          gm_doubt_phrase(context, part->doubt)));
    const char *problem =
        wants->unknown.count
            ? gm_format(task, "the file does not give all of %s", subject)
            : gm_format(task, "the file leaves %s open, for %s",
                        lines.count > 4
                            ? gm_format(task, "%zu scalars", lines.count)
                            : gm_doubt_phrase(context, (gm_host_doubt){.open = wants->open}),
                        subject);
    gm_fail_hint(task, place, hint_for(context, wants), "%s:%s%s", problem,
                 gm_as_lines(task, lines), missing_header_note(context));
}

void gm_name_launch_in_error(const gm_kernel_context *context, gm_error *error) {
    const gm_launch_origin *origin = &context->bound->origin;
    size_t used = strlen(error->hint), room = sizeof error->hint - used;
    if (!origin->launch)
        return;
    bool has_flags = origin->flags && strlen(origin->flags) < room / 2 &&
                     strcmp(context->command, "analyze") == 0;
    snprintf(error->hint + used, room, "%sthe launch is that of %s%s%s", used ? "\n" : "",
             gm_line_phrase(context, origin->launch->first->place),
             has_flags ? ", and flags replace any part of it:\n" : "",
             has_flags ? origin->flags : "");
}

gm_words gm_kernels_of(gm_task *task, gm_source_launches launches) {
    gm_names seen = {0};
    gm_words kernels = {0};
    GM_EACH (gm_source_launch, launch, launches) {
        const char *name = launch->first->kernel;
        if (!name || gm_names_find(&seen, name, strlen(name)))
            continue;
        gm_names_set(task, &seen, name, strlen(name), launch);
        GM_PUSH(task, kernels, name);
    }
    return kernels;
}

const char *gm_launch_lines(const gm_kernel_context *context, gm_source_launches launches) {
    gm_words lines = {0};
    GM_EACH (const gm_source_launch, launch, launches)
        GM_PUSH(context->task, lines,
                gm_format(context->task, "%u: %.150s on %s", launch->number,
                          launch->first->kernel ? launch->first->instance : "an unknown kernel",
                          gm_line_phrase(context, launch->first->place)));
    return gm_as_lines(context->task, lines);
}

void gm_ask_for_launch(const gm_kernel_context *context, gm_source_launches launches) {
    gm_task *task = context->task;
    gm_place place = {.source = context->kernel->source};
    gm_words kernels = gm_kernels_of(task, launches);
    if (kernels.count > 1)
        gm_ask_for_kernel(context, place, "say which kernel, with --kernel", NULL, kernels);
    gm_fail_hint(task, place, "add --pick NUMBER; 'gpumodel analyze' sets them side by side",
                 "say which launch, with --pick:%s", gm_launch_lines(context, launches));
}
