/* The flags that `coalesce` and `banks` share. */
#ifndef GM_SRC_CLI_ACCESS_H
#define GM_SRC_CLI_ACCESS_H

#include "cli.h"

#include <gpumodel/calculators.h>

/* clang-format off */
#define GM_CLI_ACCESS_OPTIONS                                                                      \
    {"--bytes", "W", "bytes per lane: 1, 2, 4 (default), 8 or 16"},                                \
    {"--element-bytes", "N", "the index's unit where it is not W, as under a float4 cast"},        \
    {"--block", "B", "threads per block: 256, 32,8 or 32x8; one warp by default"},                 \
    {"--set", "NAME=EXPR", "a name for the index to use; may differ by thread", .repeats = true},  \
    {"--addresses", "LIST", "32 byte addresses in place of EXPR, with - for an idle lane"}
/* clang-format on */

#define GM_CLI_ACCESS_DETAILS                                                                      \
    "EXPR is an element index in C, as pasted from a kernel, over threadIdx, blockIdx, blockDim, " \
    "lane, warp, tid (the thread's rank in its block) and --set names. The answer is for the "     \
    "worst warp among a sample of blocks."

gm_access_options gm_cli_access_options(gm_cli *cli);

#endif
