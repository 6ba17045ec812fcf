/* Picks a tile size for a kernel, as an autotuner would: load once, analyse often.
 *
 *     cc embed.c $(pkg-config --cflags --libs gpumodel) -o embed
 *     ./embed matmul_tiled.yaml h100-sxm
 */
#include <gpumodel/analysis.h>
#include <math.h>
#include <stdio.h>

/* The kernel's time in microseconds, or infinity where this tile cannot launch. */
static gm_status try_tile(const gm_kernel *kernel, const gm_device *device, int tile, double *time,
                          gm_error *error) {
    char setting[32];
    snprintf(setting, sizeof setting, "tile=%d", tile);
    const char *const params[] = {setting, NULL};
    gm_launch_options launch = {.size = sizeof launch, .params = params};
    gm_analyze_options options = {.size = sizeof options, .no_advice = 1};

    gm_result *result;
    gm_status status = gm_analyze(kernel, device, &launch, &options, &result, error);
    if (status != GM_OK)
        return status;
    *time = gm_result_failed(result) ? INFINITY : gm_result_number(result, "time.us");
    if (gm_result_failed(result))
        printf("%s: %s\n", setting, gm_result_text(result, "failures[0]"));
    else
        printf("%s: %.0f us, %.0f%% occupancy, %.0f sectors loaded\n", setting, *time,
               gm_result_number(result, "occupancy.percent"),
               gm_result_number(result, "global.load.sectors"));
    gm_result_free(result);
    return GM_OK;
}

static gm_status pick_tile(const gm_kernel *kernel, const gm_device *device, gm_error *error) {
    double best_time = INFINITY;
    int best_tile = 0;
    for (int tile = 8; tile <= 64; tile *= 2) {
        double time;
        gm_status status = try_tile(kernel, device, tile, &time, error);
        if (status != GM_OK)
            return status;
        if (time < best_time) {
            best_time = time;
            best_tile = tile;
        }
    }
    printf("best on %s: tile=%d\n", gm_device_id(device), best_tile);
    return GM_OK;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("usage: embed KERNEL_FILE [DEVICE]\n", stderr);
        return 2;
    }
    gm_error error;
    gm_kernel *kernel = NULL;
    gm_device *device = NULL;
    gm_status status = gm_device_open(argv[2], &device, &error);
    if (status == GM_OK)
        status = gm_kernel_load(argv[1], NULL, &kernel, &error);
    if (status == GM_OK)
        status = pick_tile(kernel, device, &error);
    if (status != GM_OK)
        fprintf(stderr, "embed: %s\n", error.message);
    gm_kernel_free(kernel);
    gm_device_free(device);
    return (int)status;
}
