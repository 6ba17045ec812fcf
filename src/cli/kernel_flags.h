/* The flags of the commands that take a kernel. */
#ifndef GM_SRC_CLI_KERNEL_FLAGS_H
#define GM_SRC_CLI_KERNEL_FLAGS_H

#include "cli.h"

#include <gpumodel/analysis.h>

/* Rows for a table of options. */
/* clang-format off */
#define GM_CLI_SET_OPTION                                                                          \
    {"--set", "NAME=VALUE", "change one of the file's params", .repeats = true}
#define GM_CLI_LAUNCH_OPTIONS                                                                      \
    {"--kernel", "NAME", "which kernel of a source: saxpy, or 'sgemm<128,8>'"},                    \
    {"--grid", "G", "blocks: 4096, 64,64 or 64x64"},                                               \
    {"--block", "B", "threads per block: 256, 32,8 or 32x8"},                                      \
    {"--arg", "VALUE", "the next argument, or NAME=VALUE: a number, null, '{VALUE,...}' or a "     \
                       "buffer TYPE:COUNT[:FILL], such as f32:1048576", .repeats = true},          \
    {"--symbol", "NAME=BUFFER", "fill a __constant__ or __device__ variable", .repeats = true},    \
    {"--dynamic-smem", "S", "dynamic shared memory per block, such as 48KiB"},                     \
    {"--regs", "R", "registers per thread; by default from ptxas, else estimated",                 \
     .alias = "--registers"},                                                                      \
    {"--compiler", "nvcc|builtin", "who reads a .cu file; by default nvcc where there is one"},    \
    {"-I", "FOLDER", "where nvcc looks for headers", .repeats = true},                             \
    {"-D", "NAME[=VALUE]", "define a macro", .repeats = true},                                     \
    {"--compiler-flag", "FLAG", "pass a flag to nvcc", .repeats = true}
#define GM_CLI_KERNEL_OPTIONS GM_CLI_SET_OPTION, GM_CLI_LAUNCH_OPTIONS
#define GM_CLI_ANALYSIS_OPTIONS                                                                    \
    {"--cache", "cold|warm", "what L2 holds at the start; cold by default"},                       \
    {"--exact", NULL, "run every block and iteration, not a sample"},                              \
    {"--strict", NULL, "exit with status 1 where a figure is incomplete"}
/* clang-format on */

/* The first operand, loaded. It lasts until the exit. */
gm_kernel *gm_cli_kernel(gm_cli *cli);
gm_kernel_options gm_cli_kernel_options(gm_cli *cli);
gm_launch_options gm_cli_launch(gm_cli *cli);
gm_analyze_options gm_cli_analysis(gm_cli *cli);

#endif
