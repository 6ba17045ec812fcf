/* What advice adds to the time of gm_analyze(), over the reference launches. Each kernel is loaded
 * and compiled beforehand, which is the hardest case for the ratio. Needs nvcc. */
#include "tests/advice/rows.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_ROWS = 256, REPEATS = 3 };
static const double MOST_MEDIAN_RATIO = 3;

static double fastest_seconds(const gm_kernel *kernel, const gm_device *device, const json_t *row,
                              int with_advice) {
    double fastest = 0;
    for (int i = 0; i < REPEATS; i++) {
        clock_t start = clock();
        gm_result_free(analyze_row(kernel, device, row, with_advice));
        double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
        fastest = i && fastest < seconds ? fastest : seconds;
    }
    return fastest;
}

static double ratio_of(const gm_device *device, const json_t *row) {
    gm_kernel *kernel = kernel_of_row(row, "nvcc");
    double without = fastest_seconds(kernel, device, row, 0),
           with = fastest_seconds(kernel, device, row, 1);
    printf("%-32s %8.2f %8.2f %6.2f\n", json_string_value(json_object_get(row, "case")),
           without * 1e3, with * 1e3, with / without);
    gm_kernel_free(kernel);
    return with / without;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(void) {
    gm_device *device;
    if (gm_device_open("h100-sxm", &device, NULL) != GM_OK)
        return EXIT_FAILURE;
    FILE *file = fopen("tests/reference/kernels.jsonl", "r");
    double ratios[MOST_ROWS] = {0};
    size_t count = 0;
    printf("%-32s %8s %8s %6s\n", "launch", "plain ms", "advised", "ratio");
    for (json_t *row;
         file && count < MOST_ROWS && (row = json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL));
         json_decref(row))
        ratios[count++] = ratio_of(device, row);
    gm_device_free(device);
    if (!file || fclose(file) || !count)
        return EXIT_FAILURE;
    qsort(ratios, count, sizeof *ratios, ascending);
    printf("%zu launches: median %.2fx, 90th percentile %.2fx, worst %.2fx\n", count,
           ratios[count / 2], ratios[count * 9 / 10], ratios[count - 1]);
    return ratios[count / 2] <= MOST_MEDIAN_RATIO ? EXIT_SUCCESS : EXIT_FAILURE;
}
