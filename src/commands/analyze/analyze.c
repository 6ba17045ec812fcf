#include "src/commands/analyze/launches.h"
#include "src/commands/analyze/sections.h"

typedef struct question {
    const gm_kernel *kernel;
    const gm_device *device;
    const gm_launch_options *launch;
    const gm_analyze_options *options;
} question;

static void analyze(gm_task *task, gm_node root, void *data) {
    const question *asked = data;
    gm_analyze_options options;
    gm_read_options(task, &options, sizeof options, asked->options);
    gm_analysis_settings settings = gm_settings_of(&options);
    settings.keeps_code = !options.no_advice;
    const gm_gpu *gpu = gm_device_whole_gpu(task, asked->device, "a kernel's analysis");
    gm_kernel_context context = gm_begin_binding(task, asked->kernel, asked->launch, gpu);
    gm_source_launches found = gm_find_launches(&context);
    if (found.count)
        context.launch = found.count == 1
                             ? found.items
                             : gm_put_launches(root, &context, found, asked->device, &options);
    gm_analyzed_launch analyzed = gm_analyze_found_launch(context, asked->device, settings);
    gm_put_analysis(root, &analyzed);
    gm_put_advice(root, &analyzed);
    if (options.strict)
        gm_fail_if_incomplete(root, &analyzed);
}

gm_status gm_analyze(const gm_kernel *kernel, const gm_device *device,
                     const gm_launch_options *launch, const gm_analyze_options *options,
                     gm_result **result, gm_error *error) {
    return gm_answer("analyze", analyze, &(question){kernel, device, launch, options}, result,
                     error);
}
