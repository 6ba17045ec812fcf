/* Ordinary kernels of cuda/probes, which the card runs and the model reads as PTX. */
#ifndef GM_SRC_COMMANDS_VALIDATE_WHOLE_KERNEL_H
#define GM_SRC_COMMANDS_VALIDATE_WHOLE_KERNEL_H

#include "src/commands/validate/validation.h"

typedef struct gm_plain_launch {
    const char *file; /* of cuda/probes; NULL for "plain" */
    const char *kernel;
    uint64_t grid, block, in_words, out_words; /* no `out_words` for one per thread */
    const char *more[3];                       /* arguments after `in` and `out` */
    uint32_t image_width;                      /* where `in` is a texture */
    uint32_t dynamic_smem, cluster, counters;
    const char *skipped; /* why it is not run, or NULL */
} gm_plain_launch;

/* NaN for what is not known. */
typedef struct gm_outcome {
    double us, predicted_us, low_us, high_us;
    double instructions, predicted_instructions;
} gm_outcome;

/* A time passes where it lies in the model's own range. */
gm_outcome gm_check_time(gm_validation *validation, const char *group, const char *name,
                         gm_plain_launch launch);

static inline const char *gm_number_argument(const gm_validation *validation, uint64_t value) {
    return gm_format(validation->bench.task, "%llu", (unsigned long long)value);
}

#endif
