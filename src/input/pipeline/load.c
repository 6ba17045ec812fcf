/* The pipeline handle. */
#include "src/input/kernel/from_source/host_code.h"
#include "src/input/pipeline/file.h"
#include "src/result/result.h"

#include <string.h>

typedef struct loading {
    const char *path;
    const gm_memory_file *text; /* NULL to read the path */
    const gm_kernel_options *given;
    gm_pipeline **out, *pipeline;
    gm_kernel_options options;
} loading;

static void release_kernel(void *kernel) {
    gm_kernel_free(kernel);
}

static gm_kernel *parse_kernel(gm_task *task, const loading *job, const gm_source *source) {
    gm_kernel *kernel;
    gm_error error;
    if (gm_kernel_parse(source->name, source->text, source->size, &job->options, &kernel, &error) !=
        GM_OK)
        gm_fail_with(task, &error);
    gm_defer(task, release_kernel, kernel);
    return kernel;
}

/* A pipe has no ending, so its text decides. */
static bool is_cuda(const gm_source *source) {
    const char *ending = gm_file_ending(source->name);
    return gm_same_letters(ending, ".cu") || gm_same_letters(ending, ".cuh") ||
           (strstr(source->text, "__global__") && !gm_has_line_starting(source->text, "format:"));
}

static void load_kernel(gm_task *task, const gm_yaml *named, void *data) {
    loading *job = data;
    gm_names *kernels = &job->pipeline->kernels;
    const char *spelled = gm_yaml_text(task, named, "'kernel'");
    if (gm_names_find(kernels, spelled, strlen(spelled)))
        return;
    if (kernels->count == GM_MAX_PIPELINE_KERNELS)
        gm_fail(task, named->place, "a pipeline names at most %d kernel files",
                GM_MAX_PIPELINE_KERNELS);
    const char *path = gm_path_beside(task, job->path, spelled);
    const gm_memory_file *file = gm_find_memory_file(job->options.files, spelled);
    const gm_source *source = file ? gm_source_from_memory(task, path, file->bytes, file->size)
                                   : gm_read_source(task, path, named->place);
    gm_kernel *kernel = parse_kernel(task, job, source);
    if (!kernel->file)
        gm_fail_hint(
            task, named->place,
            "name a kernel file that gives it as 'source', with 'grid', 'block' and 'args'",
            "'%.200s' does not say how to launch it", spelled);
    gm_names_set(task, kernels, spelled, strlen(spelled), kernel);
}

static void load(gm_task *task, void *data) {
    loading *job = data;
    if (!job->out || !job->path || (job->text && !job->text->bytes))
        gm_fail(task, GM_NOWHERE, "the pipeline's path, its text or the pointer to set is NULL");
    gm_read_options(task, &job->options, sizeof job->options, job->given);
    job->options.size = sizeof job->options;
    for (const gm_memory_file *file = job->options.files; file && file->path; file++)
        if (!file->bytes && file->size)
            gm_fail(task, GM_NOWHERE, "the bytes of '%s' are NULL", file->path);
    gm_pipeline *pipeline = job->pipeline = GM_NEW(task, gm_pipeline, 1);
    pipeline->path = gm_format(task, "%s", job->path);
    const gm_source *source =
        job->text ? gm_source_from_memory(task, pipeline->path, job->text->bytes, job->text->size)
                  : gm_read_source(task, pipeline->path, GM_NOWHERE);
    const gm_kernel *kernel = is_cuda(source) ? parse_kernel(task, job, source) : NULL;
    if (kernel && gm_has_host_code(kernel) && !kernel->file)
        pipeline->source = kernel;
    else
        pipeline->file = gm_read_pipeline_file(task, source, load_kernel, job);
}

static gm_status open_pipeline(loading job, gm_error *error) {
    gm_arena arena = {0};
    if (job.out)
        *job.out = NULL;
    gm_status status = gm_run(&arena, load, &job, error);
    if (status != GM_OK || !job.out) {
        gm_release(&arena);
        return status;
    }
    job.pipeline->arena = arena;
    *job.out = job.pipeline;
    return GM_OK;
}

gm_status gm_pipeline_load(const char *path, const gm_kernel_options *options,
                           gm_pipeline **pipeline, gm_error *error) {
    return open_pipeline((loading){.path = path, .text = NULL, .given = options, .out = pipeline},
                         error);
}

gm_status gm_pipeline_parse(const char *name, const void *text, size_t size,
                            const gm_kernel_options *options, gm_pipeline **pipeline,
                            gm_error *error) {
    gm_memory_file file = {name, size ? text : "", size};
    return open_pipeline((loading){name, &file, options, pipeline}, error);
}

void gm_pipeline_free(gm_pipeline *pipeline) {
    if (pipeline)
        gm_release(&pipeline->arena);
}

static void require_steps(gm_task *task, void *source) {
    const gm_yaml *root = gm_yaml_expect(task, gm_yaml_parse(task, source), GM_YAML_MAP, "it");
    gm_yaml_require(task, root, "steps", "it");
}

bool gm_is_pipeline(gm_task *task, const gm_source *source) {
    return source && strstr(source->text, "steps") &&
           gm_try(task, require_steps, (void *)source, NULL);
}

static void require_pipeline(gm_task *task, void *path) {
    if (!gm_is_pipeline(task, gm_read_source_if_text(task, path)))
        gm_fail(task, GM_NOWHERE, "no steps");
}

int gm_is_pipeline_file(const char *path) {
    gm_arena arena = {0};
    bool has_steps = path && gm_run(&arena, require_pipeline, (void *)path, NULL) == GM_OK;
    gm_release(&arena);
    return has_steps;
}
