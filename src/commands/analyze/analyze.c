#include "src/commands/analyze/launches.h"
#include "src/commands/analyze/sections.h"
#include "src/input/kernel/from_source/questions.h"

typedef struct question {
    const gm_kernel *kernel;
    const gm_device *device;
    const gm_launch_options *launch;
    const gm_analyze_options *options;
} question;

typedef struct answer {
    gm_kernel_context context;
    const gm_device *device;
    gm_analyze_options options;
    gm_node root;
} answer;

static void analyze_launch(gm_task *task, void *data) {
    answer *job = data;
    job->context.task = task;
    gm_analysis_settings settings = gm_settings_of(&job->options);
    settings.keeps_code = !job->options.no_advice;
    gm_analyzed_launch analyzed = gm_analyze_chosen_launch(job->context, job->device, settings);
    gm_put_analysis(job->root, &analyzed);
    gm_put_advice(job->root, &analyzed);
    if (job->options.strict)
        gm_fail_if_incomplete(job->root, &analyzed);
}

static void analyze(gm_task *task, gm_node root, void *data) {
    const question *asked = data;
    answer job = {.device = asked->device, .root = root};
    gm_read_options(task, &job.options, sizeof job.options, asked->options);
    const gm_gpu *gpu = gm_device_whole_gpu(task, asked->device, "a kernel's analysis");
    job.context = gm_begin_binding(task, asked->kernel, asked->launch, gpu);
    gm_source_launches found = gm_find_launches(&job.context);
    if (found.count == 1)
        job.context.launch = found.items;
    else if (found.count)
        job.context.launch = gm_put_launches(root, &job.context, found, job.device, &job.options);
    gm_work_on_launch(&job.context, analyze_launch, &job);
}

gm_status gm_analyze(const gm_kernel *kernel, const gm_device *device,
                     const gm_launch_options *launch, const gm_analyze_options *options,
                     gm_result **result, gm_error *error) {
    return gm_answer("analyze", analyze, &(question){kernel, device, launch, options}, result,
                     error);
}
