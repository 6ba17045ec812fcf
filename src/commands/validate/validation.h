/* A validation in progress. Each group sets predictions beside measurements. */
#ifndef GM_SRC_COMMANDS_VALIDATE_VALIDATION_H
#define GM_SRC_COMMANDS_VALIDATE_VALIDATION_H

#include "src/commands/card/card.h"

#include <math.h>

typedef struct gm_validation {
    gm_bench bench;
    const gm_device *device;
    const gm_gpu *gpu, *card; /* that is predicted for, and that the card is known as */
    const char *file;         /* of cuda/probes, the last that was read */
    const gm_kernel *kernels; /* of that file */
    size_t passed, missed, skipped;
} gm_validation;

typedef struct gm_check {
    const char *group, *name, *unit;
    double predicted, measured; /* the check is skipped where one is NaN */
    double low, high;           /* what may be measured; both 0 for the prediction exactly */
    bool by_counter;
    const char *skipped; /* why it cannot be made, or NULL */
} gm_check;

void gm_add_check(gm_validation *validation, gm_check check);

/* The groups; `work` is a gm_validation. */
void gm_validate_roofline(void *work);
void gm_validate_occupancy(void *work);
void gm_validate_coalescing(void *work);
void gm_validate_banks(void *work);
void gm_validate_divergence(void *work);
void gm_validate_time(void *work);
void gm_validate_bulk(void *work);
void gm_validate_barriers(void *work);
void gm_validate_clusters(void *work);
void gm_validate_textures(void *work);
void gm_validate_power(void *work);

#endif
