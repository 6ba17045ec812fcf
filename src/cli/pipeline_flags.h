/* The flags of the commands that take a pipeline. */
#ifndef GM_SRC_CLI_PIPELINE_FLAGS_H
#define GM_SRC_CLI_PIPELINE_FLAGS_H

#include "cli.h"

#include <gpumodel/pipeline.h>

/* clang-format off */
#define GM_CLI_PIPELINE_OPTIONS                                                                    \
    {"--launch", "MODE", "how a pipeline's kernels are launched: stream, graph or synchronized",   \
     .choices = "stream|graph|synchronized"},                                                      \
    {"--launch-cost", "TIME", "the host's time for each of a pipeline's launches and copies, "     \
                              "such as a framework's 12us"}
/* clang-format on */

/* The first operand, loaded. It lasts until the exit. */
const gm_pipeline *gm_cli_pipeline(gm_cli *cli);
gm_pipeline_options gm_cli_pipeline_options(gm_cli *cli);

#endif
