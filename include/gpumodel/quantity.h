/* Numbers as people type them: "48KiB", "1.1 ms", "2*7e9", "32x8".
 *
 * A number is a C expression, and may carry a unit in any letter case, with or without a space.
 * "1,500" is refused as ambiguous. In each call, `name` is what an error gives as its file, such as
 * "--bytes". Any thread may call these at any time.
 */
#ifndef GPUMODEL_QUANTITY_H
#define GPUMODEL_QUANTITY_H

#include <gpumodel/common.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum gm_quantity {
    GM_QUANTITY_NUMBER = 0,       /* no unit */
    GM_QUANTITY_BYTES = 1,        /* bytes: GB is decimal and GiB binary */
    GM_QUANTITY_SHARED_BYTES = 2, /* bytes of shared memory: K, KB and KiB are all 1024 */
    GM_QUANTITY_TIME = 3,         /* seconds; the text must have a unit */
    GM_QUANTITY_FREQUENCY = 4,    /* Hz */
    GM_QUANTITY_BANDWIDTH = 5,    /* bytes per second */
    GM_QUANTITY_FLOPS = 6,        /* operations: "14 GFLOP" */
    GM_QUANTITY_FLOP_RATE = 7,    /* FLOP/s */
    GM_QUANTITY_CYCLES = 8,
    GM_QUANTITY_PERCENT = 9 /* "50" and "50%" are both 50 */
} gm_quantity;

/* A finite value that is not negative, in the unit named above. */
GM_API gm_status gm_parse_quantity(const char *name, const char *text, gm_quantity kind,
                                   double *value, gm_error *error);

/* A whole number from `least` to `most`. Without a unit, division is C's, on integers. */
GM_API gm_status gm_parse_whole(const char *name, const char *text, gm_quantity kind, int64_t least,
                                int64_t most, int64_t *value, gm_error *error);

/* A block or grid: "256", "32,8" or "32x8x2". Each extent is at least 1, as are missing ones. */
GM_API gm_status gm_parse_dimensions(const char *name, const char *text, uint32_t extents[3],
                                     gm_error *error);

#ifdef __cplusplus
}
#endif
#endif
