/* The four calculators: occupancy, the roofline, coalescing and bank conflicts.
 *
 * Each answers with what its command prints as JSON, whose keys are in docs/json.md. Threads
 * may make these calls at once, with one device.
 */
#ifndef GPUMODEL_CALCULATORS_H
#define GPUMODEL_CALCULATORS_H

#include <gpumodel/device.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum gm_occupancy_flag {
    GM_OCCUPANCY_NO_OPT_IN = 1,   /* the kernel has not opted in to more than 48 KiB a block */
    GM_OCCUPANCY_NO_BARRIERS = 2, /* it uses no barrier at all */
    GM_OCCUPANCY_CARVEOUT = 4     /* carveout_percent is set */
} gm_occupancy_flag;

typedef struct gm_occupancy_options {
    size_t size;
    uint32_t block[3];                  /* threads; 0 means 1 in y and z */
    uint32_t grid[3];                   /* blocks, likewise; 0 in x means no grid */
    uint32_t registers;                 /* per thread; 0 leaves registers out of account */
    uint32_t static_smem, dynamic_smem; /* bytes per block, without what the driver reserves */
    uint32_t barriers;                  /* per block, at most 16; 1 by default */
    uint32_t carveout_percent;          /* the preferred share of the most shared memory */
    uint32_t flags;                     /* gm_occupancy_flag values, ORed */
    /* The curve that the text report shows: "block", "regs", "smem" or NULL. With "block", a
     * block of 0 threads means the best one. */
    const char *sweep;
    uint32_t cluster[3];     /* blocks; 0 means 1 in y and z, and in x no clusters */
    uint32_t tensor_columns; /* of tensor memory, per block: a multiple of 32 */
} gm_occupancy_options;

/* A launch that is impossible is an answer too: see gm_result_failed(). */
GM_API gm_status gm_occupancy(const gm_device *device, const gm_occupancy_options *options,
                              gm_result **result, gm_error *error);

/* Only the blocks that fit on an SM, 0 where the launch is impossible. It allocates nothing, so it
 * suits an inner loop. */
GM_API gm_status gm_blocks_per_sm(const gm_device *device, const gm_occupancy_options *options,
                                  uint32_t *blocks, gm_error *error);

typedef struct gm_roofline_options {
    size_t size;
    const char *pipe;        /* "fp32" by default, or what a library would use for `dtype` */
    const char *dtype;       /* "fp64", "fp32", "tf32", "fp16", "bf16", "fp8", "int8" or "fp4" */
    double flops;            /* an FMA is 2 */
    double bytes;            /* read from and written to DRAM */
    uint64_t matmul[3];      /* M, N and K, in place of `flops` and `bytes` */
    double measured_seconds; /* 0 for none */
} gm_roofline_options;

/* The device must be a whole GPU, not an architecture alone. */
GM_API gm_status gm_roofline(const gm_device *device, const gm_roofline_options *options,
                             gm_result **result, gm_error *error);

/* One access by each warp of a block. Give `index` or `addresses`. */
typedef struct gm_access_options {
    size_t size;
    /* An element index in C, over threadIdx, blockIdx, blockDim, lane, warp, tid and `names`. */
    const char *index;
    const char *const *names;  /* "NAME=EXPRESSION" */
    const uint64_t *addresses; /* 32 of them, in bytes */
    /* For gm_banks(): "load" (default), "store", "ldmatrix.x1", "ldmatrix.x2" or "ldmatrix.x4". */
    const char *op;
    uint32_t idle_lanes;    /* bit i is set where lane i takes no part */
    uint32_t bytes;         /* per lane: 1, 2, 4 (default), 8 or 16; for ldmatrix, per element */
    uint32_t element_bytes; /* the index's unit; `bytes` by default */
    uint32_t block[3];      /* threads; one warp by default, and 0 means 1 in y and z */
    uint64_t row;           /* for gm_banks(): elements in a row to pad; inferred by default */
} gm_access_options;

/* The sectors and lines that the worst warp touches in global memory. */
GM_API gm_status gm_coalesce(const gm_device *device, const gm_access_options *options,
                             gm_result **result, gm_error *error);

/* The wavefronts that the worst warp takes in shared memory, and a layout that needs fewer. */
GM_API gm_status gm_banks(const gm_device *device, const gm_access_options *options,
                          gm_result **result, gm_error *error);

#ifdef __cplusplus
}
#endif
#endif
