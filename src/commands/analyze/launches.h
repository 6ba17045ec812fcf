/* The launches of a source's host code, side by side. */
#ifndef GM_SRC_COMMANDS_ANALYZE_LAUNCHES_H
#define GM_SRC_COMMANDS_ANALYZE_LAUNCHES_H

#include "src/commands/analyze/analyzed_launch.h"
#include "src/input/kernel/from_source/launches.h"

/* Writes `launches`, `open` and `open_command`, and returns the launch that takes longest. Fails
 * where none can be answered. */
gm_analyzed_launch gm_put_launches(gm_node root, const gm_kernel_context *context,
                                   gm_source_launches launches, const gm_device *device,
                                   gm_analysis_settings settings, bool is_strict);

/* Writes `number`, `kernel` and `launch`, as far as the host code gives them. */
void gm_put_found_launch(gm_node node, const gm_source_launch *found);
/* Writes `open`: those of the host code's open scalars whose bits are set. */
void gm_put_open_scalars(gm_node node, const gm_host_program *host, uint64_t open);

#endif
