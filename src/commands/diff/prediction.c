/* Each launch of a source is analysed by itself, on as many threads as there are cores, so that one
 * which cannot be answered costs the comparison only that launch. */
#include "src/commands/diff/prediction.h"

#include "src/host/workers.h"
#include "src/input/kernel/from_source/launches.h"
#include "src/input/pipeline/file.h"
#include "src/input/toolkit/names.h"
#include "src/input/toolkit/records/fatbin.h"

#include <gpumodel/analysis.h>

enum { MOST_LAUNCHES = 256 };

static void release_kernel(void *kernel) {
    gm_kernel_free(kernel);
}

static void release_pipeline(void *pipeline) {
    gm_pipeline_free(pipeline);
}

gm_prediction_options gm_prediction_options_of(gm_task *task, const gm_diff_options *options) {
    gm_prediction_options known;
    gm_read_options(task, &known.kernel, sizeof known.kernel, options->kernel);
    gm_read_options(task, &known.launch, sizeof known.launch, options->launch);
    gm_read_options(task, &known.pipeline, sizeof known.pipeline, options->pipeline);
    known.kernel.size = sizeof known.kernel;
    known.launch.size = sizeof known.launch;
    known.pipeline.size = sizeof known.pipeline;
    return known;
}

gm_prediction gm_prediction_for(gm_kernel_records *inputs, const char *path, gm_bytes file) {
    gm_task *task = inputs->task;
    const char *name = gm_input_name(path);
    return (gm_prediction){
        .path = name,
        .bytes = file,
        .is_on_disk =
            name == path && !gm_find_memory_file(inputs->files, path) && gm_is_plain_file(path),
        .is_pipeline =
            !gm_is_binary(file) &&
            gm_is_pipeline(task, gm_source_from_memory(task, name, file.bytes, file.size))};
}

static const gm_device *device_of(gm_task *task, const gm_prediction *asked,
                                  const char *measured_on) {
    return asked->is_device_default && measured_on
               ? gm_device_named(task, measured_on, GM_NOWHERE, NULL)
               : asked->device;
}

const json_t *gm_predict_pipeline(gm_task *task, const gm_prediction *asked) {
    gm_pipeline_options settings = asked->options.pipeline;
    settings.no_advice = 1;
    settings.strict = 0;
    settings.exact |= gm_get_flag(asked->saved, "exact");
    gm_pipeline *pipeline;
    gm_result *result;
    gm_error error;
    if (gm_pipeline_parse(asked->path, asked->bytes.bytes, asked->bytes.size,
                          &asked->options.kernel, &pipeline, &error))
        gm_fail_with(task, &error);
    gm_defer(task, release_pipeline, pipeline);
    if (gm_schedule_pipeline(pipeline, device_of(task, asked, gm_pipeline_measured_on(pipeline)),
                             &settings, &result, &error))
        gm_fail_with(task, &error);
    return gm_keep_result(task, result);
}

static const gm_kernel *load(gm_task *task, const gm_prediction *asked) {
    gm_kernel_options reading = asked->options.kernel;
    if (!reading.compiler && gm_text_is(asked->saved, "reader", "builtin"))
        reading.compiler = "builtin";
    gm_kernel *kernel;
    gm_error error;
    if (asked->is_on_disk ? gm_kernel_load(asked->path, &reading, &kernel, &error)
                          : gm_kernel_parse(asked->path, asked->bytes.bytes, asked->bytes.size,
                                            &reading, &kernel, &error))
        gm_fail_with(task, &error);
    gm_defer(task, release_kernel, kernel);
    return kernel;
}

typedef struct outcome {
    const char *pick; /* or NULL, where the flags or the kernel file give the launch */
    gm_result *result;
    gm_error error;
} outcome;

typedef struct batch {
    const gm_prediction *asked;
    const gm_kernel *kernel;
    GM_LIST(outcome) outcomes;
} batch;

static bool analyze(size_t index, void *data) {
    const batch *job = data;
    const gm_prediction *asked = job->asked;
    outcome *one = &job->outcomes.items[index];
    gm_analyze_options settings = {.size = sizeof settings,
                                   .warm_cache = gm_text_is(asked->saved, "cache", "warm"),
                                   .exact = gm_get_flag(asked->saved, "exact"),
                                   .no_advice = 1};
    gm_launch_options launch = asked->options.launch;
    launch.pick = one->pick;
    return gm_analyze(job->kernel, asked->device, &launch, &settings, &one->result, &one->error) !=
           GM_NO_MEMORY;
}

static void release_results(void *data) {
    GM_EACH (const outcome, one, ((batch *)data)->outcomes)
        gm_result_free(one->result);
}

/* Of the launches that were found, up to the limit; or else of the one that was given. */
static const batch *analyze_all(const gm_kernel_context *context, const gm_prediction *asked,
                                gm_source_launches found) {
    gm_task *task = context->task;
    batch *job = gm_copy(task, &(batch){.asked = asked, .kernel = context->kernel}, 1, sizeof *job);
    for (size_t i = 0; i < GM_MIN(found.count, (size_t)MOST_LAUNCHES); i++)
        GM_PUSH(task, job->outcomes,
                (outcome){.pick = gm_format(task, "%u", found.items[i].number)});
    if (!found.count)
        GM_PUSH(task, job->outcomes, (outcome){.pick = NULL});
    gm_defer(task, release_results, job);
    gm_run_jobs(task, analyze, job, job->outcomes.count, &(gm_sweep_options){0});
    GM_EACH (const outcome, one, job->outcomes)
        if (!one->result && one->error.status == GM_NO_MEMORY)
            gm_fail_no_memory(task);
    return job;
}

static gm_standing standing_of(gm_task *task, const batch *done, size_t index, const char *name) {
    if (index >= done->outcomes.count)
        return gm_unanswered_standing(
            name, gm_format(task, "only a file's first %d launches are analysed", MOST_LAUNCHES));
    const outcome *one = &done->outcomes.items[index];
    return one->result ? gm_standings_of(task, done->asked->path, one->result->root).items[0]
                       : gm_failed_standing(task, name, &one->error);
}

static bool has_kernel(gm_task *task, gm_standings all, const char *name) {
    GM_EACH (const gm_standing, one, all)
        if (one->name && !strcmp(gm_plain_name(task, one->name), gm_plain_name(task, name)))
            return true;
    return false;
}

/* `error` is what the file as a whole was refused with, or NULL. */
static void add_unlaunched(const gm_kernel_context *context, const gm_error *error,
                           gm_standings *all) {
    gm_task *task = context->task;
    for (size_t i = 0; i < context->host->kernel_count; i++) {
        const char *name = context->host->kernels[i].name;
        gm_place place = context->host->kernels[i].place;
        if (place.source != context->kernel->source || has_kernel(task, *all, name))
            continue;
        gm_standing one = gm_unanswered_standing(name, "no launch of it was found");
        one.line = place.line;
        one.defined_in = place.source->name;
        one.is_unlaunched = true;
        one.error = error;
        GM_PUSH(task, *all, one);
    }
}

static const char *file_defining(const gm_kernel_context *context, const char *name) {
    const char *plain = gm_plain_name(context->task, name);
    for (size_t i = 0; i < context->host->kernel_count; i++) {
        const gm_host_kernel *kernel = &context->host->kernels[i];
        if (kernel->place.source && !strcmp(gm_plain_name(context->task, kernel->name), plain))
            return kernel->place.source->name;
    }
    return NULL;
}

static gm_standings standings_of(const gm_kernel_context *context, const batch *done,
                                 gm_source_launches found) {
    gm_task *task = context->task;
    gm_standings all = {0};
    GM_EACH (const gm_source_launch, launch, found) {
        const char *name = launch->first->kernel ? launch->first->kernel : "an unknown kernel";
        gm_standing one = standing_of(task, done, all.count, name);
        one.defined_in = file_defining(context, name);
        if (launch->first->place.source == context->kernel->source)
            one.line = launch->first->place.line;
        GM_PUSH(task, all, one);
    }
    return all;
}

gm_standings gm_predict(gm_task *task, const gm_prediction *given) {
    if (given->is_pipeline)
        return gm_standings_of(task, given->path, gm_predict_pipeline(task, given));
    const gm_kernel *kernel = load(task, given);
    gm_prediction *asked = gm_copy(task, given, 1, sizeof *given);
    asked->device = device_of(task, given, gm_kernel_measured_on(kernel));
    const gm_launch_options *launch = &asked->options.launch;
    gm_kernel_context context = gm_begin_binding(
        task, kernel, launch, gm_device_whole_gpu(task, asked->device, "an analysis"));
    gm_source_launches found = gm_find_launches(&context);
    const batch *done = analyze_all(&context, asked, found);
    gm_standings all = standings_of(&context, done, found);
    const gm_error *error = NULL;
    if (!all.count) {
        gm_standing only = standing_of(task, done, 0, NULL);
        error = only.error;
        if (context.host && only.name)
            only.defined_in = file_defining(&context, only.name);
        if (!error)
            GM_PUSH(task, all, only);
    }
    if (context.host && !context.kernel->file && !launch->kernel && !launch->pick)
        add_unlaunched(&context, error, &all);
    if (!all.count)
        gm_fail_with(task, error);
    GM_EACH (gm_standing, one, all)
        one->is_among_launches = all.count > 1;
    return all;
}
