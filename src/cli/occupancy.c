#include "cli.h"

#include <gpumodel/calculators.h>
#include <string.h>

/* A curve is drawn over one of the two, which then need not be given. */
static void require_unless_swept(gm_cli *cli, const char *flag) {
    const char *sweep = gm_cli_value(cli, "--sweep");
    if (!gm_cli_has(cli, flag) && !(sweep && strcmp(sweep, flag + strlen("--")) == 0))
        gm_cli_fail(cli,
                    "for example: gpumodel occupancy --block 256 --regs 64; nvcc -Xptxas -v prints "
                    "a kernel's registers",
                    "occupancy needs %s", flag);
}

static uint32_t read_flags(const gm_cli *cli, uint32_t barriers) {
    return (gm_cli_has(cli, "--no-opt-in") ? GM_OCCUPANCY_NO_OPT_IN : 0) |
           (gm_cli_has(cli, "--barriers") && !barriers ? GM_OCCUPANCY_NO_BARRIERS : 0) |
           (gm_cli_has(cli, "--carveout") ? GM_OCCUPANCY_CARVEOUT : 0);
}

static gm_result *run(gm_cli *cli) {
    gm_cli_choice(cli, "--sweep", (const char *const[]){"block", "regs", "smem", NULL});
    require_unless_swept(cli, "--block");
    require_unless_swept(cli, "--regs");
    gm_occupancy_options options = {sizeof options, .sweep = gm_cli_value(cli, "--sweep")};
    gm_cli_dimensions(cli, "--block", options.block);
    gm_cli_dimensions(cli, "--grid", options.grid);
    gm_cli_dimensions(cli, "--cluster", options.cluster);
    options.tensor_columns =
        gm_cli_whole(cli, "--tensor-columns", GM_QUANTITY_NUMBER, 0, INT32_MAX);
    options.registers = gm_cli_whole(cli, "--regs", GM_QUANTITY_NUMBER, 0, INT32_MAX);
    options.static_smem = gm_cli_whole(cli, "--smem", GM_QUANTITY_SHARED_BYTES, 0, INT32_MAX);
    options.dynamic_smem =
        gm_cli_whole(cli, "--dynamic-smem", GM_QUANTITY_SHARED_BYTES, 0, INT32_MAX);
    options.barriers = gm_cli_whole(cli, "--barriers", GM_QUANTITY_NUMBER, 0, 16);
    options.carveout_percent = gm_cli_whole(cli, "--carveout", GM_QUANTITY_PERCENT, 0, 100);
    options.flags = read_flags(cli, options.barriers);
    gm_result *result;
    gm_cli_check(cli, gm_occupancy(gm_cli_device(cli), &options, &result, &cli->error));
    return result;
}

static const gm_cli_option flags[] = {
    {"--block", "B", "threads per block: 256, 32,8 or 32x8"},
    {"--regs", "R", "registers per thread, as nvcc -Xptxas -v prints them", .alias = "--registers"},
    {"--smem", "S", "static shared memory per block: 4096, 48KiB"},
    {"--dynamic-smem", "S", "dynamic shared memory per block"},
    {"--barriers", "N", "named barriers per block, 0 to 16; 1 by default"},
    {"--carveout", "PERCENT", "the preferred share of the most shared memory"},
    {"--no-opt-in", NULL, "the kernel has not opted in to more than 48 KiB"},
    {"--grid", "G", "blocks in the grid, to see waves and the tail"},
    {"--cluster", "C", "blocks in a cluster, to see how many are active: 4 or 2,2,1"},
    {"--tensor-columns", "N", "columns of tensor memory that a block allocates"},
    {"--sweep", "WHAT", "show occupancy against block, regs or smem", .choices = "block|regs|smem"},
    {NULL}};

const gm_cli_command gm_occupancy_command = {
    .summary = "How many blocks fit on an SM, and what limits them?",
    .details = "--block and --regs are needed, except for the one that --sweep names. The exit "
               "status is 1 where the kernel cannot launch.",
    .examples = "gpumodel occupancy --block 256 --regs 64 --smem 16KiB\n"
                "gpumodel occupancy --block 128 --regs 96 --grid 1000 --device 4090\n"
                "gpumodel occupancy --block 384 --regs 168 --cluster 4 --grid 1024\n"
                "gpumodel occupancy --regs 80 --sweep block",
    .options = flags,
    .device = true,
    .svg = true,
    .run = run};
