/* What an answer says of a launch that was captured. */
#ifndef GM_SRC_COMMANDS_ANALYZE_CAPTURED_H
#define GM_SRC_COMMANDS_ANALYZE_CAPTURED_H

#include "src/input/kernel/measured.h"
#include "src/result/result.h"

/* Writes `captured`, unless it has no measured time. That of an edited launch is withheld. */
void gm_put_captured(gm_node root, const gm_kernel *kernel, gm_validity validity);
/* The subject, resources, occupancy and assumptions of a launch that has no analysis. */
void gm_put_without_analysis(gm_node root, const gm_bound_kernel *bound, const gm_device *device);
/* All that `analyze` answers for a kernel with no PTX. */
void gm_put_without_ptx(gm_node root, const gm_kernel_context *context, const gm_device *device,
                        bool is_strict);

#endif
