#include "kernel_flags.h"

static gm_result *run(gm_cli *cli) {
    gm_analyze_options options = gm_cli_analysis(cli);
    gm_launch_options launch = gm_cli_launch(cli);
    const gm_device *device = gm_cli_device(cli);
    gm_result *result;
    gm_cli_check(cli,
                 gm_analyze(gm_cli_kernel(cli), device, &launch, &options, &result, &cli->error));
    return result;
}

static const gm_cli_option options[] = {GM_CLI_KERNEL_OPTIONS,
                                        GM_CLI_ANALYSIS_OPTIONS,
                                        {"--no-advice", NULL, "do not look for changes that pay"},
                                        {NULL}};

const gm_cli_command gm_analyze_command = {
    .summary = "How long does a kernel take, why, and what should change?",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .details = "FILE is a sketch or a kernel file (.yaml), CUDA source (.cu) or PTX (.ptx). Give a "
               "source by itself to have its kernels and their parameters listed.\n"
               "FILL is random (the default), below=N, iota, zero or file=PATH.",
    .examples = "gpumodel analyze examples/transpose.yaml --set pad=1\n"
                "gpumodel analyze examples/saxpy.cu --grid 4096 --block 256 --arg 1048576 "
                "--arg 2.0 --arg f32:1048576 --arg f32:1048576",
    .options = options,
    .device = true,
    .svg = true,
    .html = true,
    .run = run};
