/* A launch from host code whose kernel indexes by integers that the file does not fix. */
#ifndef GM_SRC_COMMANDS_ANALYZE_INDICES_H
#define GM_SRC_COMMANDS_ANALYZE_INDICES_H

#include "src/commands/analyze/analyzed_launch.h"

/* As gm_analyze_bound_kernel(). Where random integers lead out of range and narrower ones do not,
 * the answer is for those, and has a bound kernel of its own that says so. */
gm_analyzed_launch gm_analyze_with_indices(gm_task *task, const gm_bound_kernel *bound,
                                           const gm_device *device, gm_analysis_settings settings);

#endif
