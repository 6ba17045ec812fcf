#include "frame.h"

/* In the order of the help. */
const gm_cli_entry gm_cli_commands[] = {
    {"occupancy", &gm_occupancy_command},
    {"roofline", &gm_roofline_command},
    {"coalesce", &gm_coalesce_command},
    {"banks", &gm_banks_command},
    {"analyze", &gm_analyze_command},
    {"sweep", &gm_sweep_command},
    {"pipeline", &gm_pipeline_command},
    {"inspect", &gm_inspect_command},
    {"diff", &gm_diff_command},
    {"devices", &gm_devices_command},
    {"validate", &gm_validate_command},
    {"measure", &gm_measure_command},
    {"calibrate", &gm_calibrate_command},
    {"capture", &gm_capture_command},
    {NULL},
};
