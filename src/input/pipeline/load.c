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

typedef struct kernel_loading {
    const loading *job;
    const gm_yaml *spelled;
    gm_named_kernel *named;
} kernel_loading;

static void load_kernel(gm_task *task, void *data) {
    const kernel_loading *one = data;
    const char *path = one->named->path, *spelled = one->spelled->text;
    const gm_memory_file *file = gm_find_memory_file(one->job->options.files, spelled);
    const gm_source *source = file ? gm_source_from_memory(task, path, file->bytes, file->size)
                                   : gm_read_source(task, path, one->spelled->place);
    const gm_kernel *kernel = parse_kernel(task, one->job, source);
    if (!kernel->file)
        gm_fail_hint(
            task, one->spelled->place,
            "name a kernel file that gives it as 'source', with 'grid', 'block' and 'args'",
            "'%.200s' does not say how to launch it", spelled);
    one->named->kernel = kernel;
}

static void add_kernel(gm_task *task, const gm_yaml *root, const gm_yaml *node, void *data) {
    const loading *job = data;
    gm_names *kernels = &job->pipeline->kernels;
    const char *spelled = gm_yaml_text(task, node, "'kernel'");
    if (gm_names_find(kernels, spelled, strlen(spelled)))
        return;
    if (kernels->count == GM_MAX_PIPELINE_KERNELS)
        gm_fail(task, node->place, "a pipeline names at most %d kernel files",
                GM_MAX_PIPELINE_KERNELS);
    gm_named_kernel *named = GM_NEW(task, gm_named_kernel, 1);
    named->path = gm_path_beside(task, job->pipeline->path, spelled);
    gm_names_set(task, kernels, spelled, strlen(spelled), named);
    gm_error error;
    if (gm_try(task, load_kernel, &(kernel_loading){.job = job, .spelled = node, .named = named},
               &error))
        return;
    if (!gm_yaml_find(root, "captured"))
        gm_fail_with(task, &error);
    named->error = gm_copy(task, &error, 1, sizeof error);
}

const char *gm_pipeline_path(gm_task *task, const char *path) {
    if (!gm_is_folder(path))
        return gm_format(task, "%s", path);
    return gm_format(task, "%s%spipeline.yaml", path, path[strlen(path) - 1] == '/' ? "" : "/");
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
    pipeline->path =
        job->text ? gm_format(task, "%s", job->path) : gm_pipeline_path(task, job->path);
    if (strcmp(pipeline->path, job->path) != 0 && !gm_path_exists(pipeline->path))
        gm_fail_hint(task, GM_NOWHERE, "give a pipeline file, or a folder from 'gpumodel capture'",
                     "'%s' is a folder with no pipeline.yaml", job->path);
    const gm_source *source =
        job->text ? gm_source_from_memory(task, pipeline->path, job->text->bytes, job->text->size)
                  : gm_read_source(task, pipeline->path, GM_NOWHERE);
    const gm_kernel *kernel = is_cuda(source) ? parse_kernel(task, job, source) : NULL;
    if (kernel && gm_has_host_code(kernel) && !kernel->file)
        pipeline->source = kernel;
    else
        pipeline->file = gm_read_pipeline_file(task, source, add_kernel, job);
    pipeline->captured = gm_yaml_find(pipeline->file, "captured");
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

const char *gm_pipeline_measured_on(const gm_pipeline *pipeline) {
    const gm_yaml *device = pipeline ? gm_yaml_find(pipeline->captured, "device") : NULL;
    return device ? device->text : NULL;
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
    if (!gm_is_pipeline(task, gm_read_source_if_text(task, gm_pipeline_path(task, path))))
        gm_fail(task, GM_NOWHERE, "no steps");
}

int gm_is_pipeline_file(const char *path) {
    gm_arena arena = {0};
    bool has_steps = path && gm_run(&arena, require_pipeline, (void *)path, NULL) == GM_OK;
    gm_release(&arena);
    return has_steps;
}
