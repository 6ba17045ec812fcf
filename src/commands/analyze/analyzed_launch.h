/* A bound kernel that has been through the model, and the result that describes it. */
#ifndef GM_SRC_COMMANDS_ANALYZE_ANALYZED_LAUNCH_H
#define GM_SRC_COMMANDS_ANALYZE_ANALYZED_LAUNCH_H

#include "model/analysis/analysis.h"
#include "src/commands/occupancy/section.h"
#include "src/input/device/device.h"
#include "src/input/kernel/kernel.h"
#include "src/result/result.h"

#include <gpumodel/analysis.h>

typedef struct gm_analyzed_launch {
    const gm_device *device;
    const gm_bound_kernel *bound;
    gm_analysis_settings settings;
    const gm_analysis *analysis; /* never NULL; it has not `ran` where the launch is impossible */
    const gm_kernel *kernel;     /* NULL where only the bound kernel was given */
} gm_analyzed_launch;

gm_analyzed_launch gm_analyze_bound_kernel(gm_task *task, const gm_bound_kernel *bound,
                                           const gm_device *device, gm_analysis_settings settings);
/* Finishes the binding first. An error, such as the kernel's fault, names the launch. */
gm_analyzed_launch gm_analyze_chosen_launch(gm_kernel_context context, const gm_device *device,
                                            gm_analysis_settings settings);
/* Binds the kernel first. `launch` is the caller's own struct, or NULL. */
gm_analyzed_launch gm_analyze_kernel(gm_task *task, const gm_kernel *kernel,
                                     const gm_device *device, const gm_launch_options *launch,
                                     gm_analysis_settings settings);

void gm_put_launch(gm_node node, const uint32_t grid[3], const uint32_t block[3]);
void gm_put_params(gm_node node, gm_params params);
/* The device, kernel, params and launch; it does not read `analysis`. */
void gm_put_subject(gm_node root, const gm_analyzed_launch *analyzed);
/* Those and every metric, with `failures` where it cannot launch. */
void gm_put_summary(gm_node root, const gm_analyzed_launch *analyzed);
void gm_put_assumptions(gm_node root, const gm_analyzed_launch *analyzed);
/* All that `analyze` answers but the advice. */
void gm_put_analysis(gm_node root, const gm_analyzed_launch *analyzed);
/* What --strict does, once the summary is written. */
void gm_fail_if_incomplete(gm_node root, const gm_analyzed_launch *analyzed);

gm_analysis_settings gm_settings_of(const gm_analyze_options *options);

#endif
