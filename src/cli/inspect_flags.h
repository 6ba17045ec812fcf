/* The flags that `inspect` and `diff` share. */
#ifndef GM_SRC_CLI_INSPECT_FLAGS_H
#define GM_SRC_CLI_INSPECT_FLAGS_H

#include "cli.h"

#include <gpumodel/inspect.h>

/* Rows for a table of options, which must also have --block, --dynamic-smem and --kernel. */
/* clang-format off */
#define GM_CLI_INSPECT_OPTIONS                                                                     \
    {"--launches", "FILE", "a YAML list of {kernel: GLOB, block: B, dynamic_smem: S}"},            \
    {"--arch", "ARCH", "only kernels built for this architecture, such as sm_90"}
/* clang-format on */

gm_inspect_options gm_cli_inspect(gm_cli *cli);

#endif
