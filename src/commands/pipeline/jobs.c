/* A pipeline's analyses, on all cores. Each has an arena and an error of its own. */
#include "src/commands/pipeline/pipeline.h"
#include "src/host/workers.h"

typedef struct batch {
    const gm_pipeline_options *options;
    const char *activity;
    gm_work *work;
    char *items;
    size_t size;
    gm_arena **arenas;
    gm_error *errors;
} batch;

static bool run_job(size_t index, void *data) {
    const batch *all = data;
    gm_error *error = &all->errors[index];
    error->status = gm_run(all->arenas[index], all->work, all->items + index * all->size, error);
    return error->status != GM_NO_MEMORY;
}

static void pass_on_progress(const char *step, size_t done, size_t total, void *data) {
    const batch *all = data;
    (void)step;
    if (all->options->progress)
        all->options->progress(all->activity, done, total, all->options->progress_data);
}

const gm_error **gm_work_on_each(const gm_pipeline_plan *plan, const char *activity, gm_work *work,
                                 void *items, size_t count, size_t size) {
    gm_task *task = plan->task, scratch = gm_scratch(task);
    batch all = {.options = &plan->options,
                 .activity = activity,
                 .work = work,
                 .items = items,
                 .size = size,
                 .arenas = GM_NEW(&scratch, gm_arena *, count),
                 .errors = GM_NEW(&scratch, gm_error, count)};
    for (size_t i = 0; i < count; i++)
        all.arenas[i] = gm_scratch(task).arena;
    gm_run_jobs(task, run_job, &all, count,
                &(gm_sweep_options){.threads = plan->options.threads,
                                    .progress = pass_on_progress,
                                    .progress_data = &all});
    const gm_error **errors = GM_NEW(task, const gm_error *, count);
    for (size_t i = 0; i < count; i++) {
        if (all.errors[i].status == GM_NO_MEMORY)
            gm_fail_no_memory(task);
        if (all.errors[i].status != GM_OK)
            errors[i] = gm_copy(task, &all.errors[i], 1, sizeof(gm_error));
    }
    gm_release(scratch.arena);
    return errors;
}
