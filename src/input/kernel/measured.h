/* What a kernel file says of a launch that ran: its times, and the resources that it had. */
#ifndef GM_SRC_INPUT_KERNEL_MEASURED_H
#define GM_SRC_INPUT_KERNEL_MEASURED_H

#include "src/input/device/device.h"
#include "src/input/kernel/kernel.h"

typedef struct gm_measuring_gpu {
    const char *name;   /* as CUDA has it */
    const char *device; /* the id of the built-in device, or NULL */
} gm_measuring_gpu;

/* Seconds, and NaN where the file does not say. */
typedef struct gm_measured_time {
    gm_measuring_gpu gpu;
    double count, median, p10, p90, total;
} gm_measured_time;

typedef enum gm_validity {
    GM_NOT_MEASURED,
    GM_MEASURED_HERE,
    GM_MEASURED_ELSEWHERE, /* this launch, but on another GPU */
    GM_MEASURED_BEFORE_EDIT
} gm_validity;

/* The `gpu` and `device` of a map, which `what` names. */
gm_measuring_gpu gm_read_measuring_gpu(gm_task *task, const gm_yaml *map, const char *what);
bool gm_is_measuring_gpu(gm_task *task, gm_measuring_gpu gpu, const gm_device *device);

/* The `measured` of a kernel file, which may be NULL. The GPU's name is NULL where it has none. */
gm_measured_time gm_read_measured_time(gm_task *task, const gm_yaml *file);
/* Whether that is the time of the launch that is now asked about. */
gm_validity gm_validity_of(const gm_kernel_context *context, const gm_device *device);

/* For `measured.checksum`. `text` is a kernel file whose source and data lie as seen from `path`.
 */
const char *gm_launch_checksum(gm_task *task, const char *path, const char *text);
/* The same for a loaded kernel file. */
const char *gm_checksum_of_kernel(gm_task *task, const gm_kernel *kernel);

/* Why the kernel has no code to analyse, as a clause; or NULL. */
const char *gm_why_no_ptx(const gm_kernel *kernel);
/* A list of sentences, or a single one, under `notes` in a map that may be NULL. */
gm_words gm_read_notes(gm_task *task, const gm_yaml *map);
/* Whether contents that decide addresses or branches were not recorded. */
bool gm_is_data_missing(gm_task *task, const gm_yaml *file);

/* Adds to the bound kernel the file's `static_smem`, `stack`, `spills`, `cooperative`, `notes`,
 * `left_out` and `data_missing`. */
void gm_take_recorded_figures(const gm_kernel_context *context);
/* Of a kernel with no PTX, which has no program: its name, shape, resources and buffers. */
gm_bound_kernel *gm_bind_without_ptx(const gm_kernel_context *context);

#endif
