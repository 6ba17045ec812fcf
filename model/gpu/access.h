/* What one warp's request costs in global and in shared memory. Only lanes in `active` are read;
 * their addresses are multiples of `bytes`, which is 1, 2, 4, 8 or 16, or 32 for global memory. */
#ifndef GM_MODEL_GPU_ACCESS_H
#define GM_MODEL_GPU_ACCESS_H

#include "model/gpu/gpu.h"

enum { GM_LINE_SECTORS = GM_LINE_BYTES / GM_SECTOR_BYTES };
enum { GM_BANKS = 32, GM_BANK_BYTES = 4, GM_MATRIX_ROWS = 8, GM_MATRIX_ROW_BYTES = 16 };

static inline uint32_t gm_bank_of(uint64_t address) {
    return address / GM_BANK_BYTES % GM_BANKS;
}

typedef struct gm_line_access {
    uint64_t line;          /* address / 128 */
    uint32_t byte_masks[4]; /* the bytes touched in each sector */
} gm_line_access;

typedef struct gm_coalescing {
    uint32_t sectors, lines, ideal_sectors, distinct_bytes;
    gm_line_access line[GM_WARP_SIZE]; /* the first `lines`, in order of first use */
} gm_coalescing;

void gm_coalesce_request(const uint64_t addresses[GM_WARP_SIZE], uint32_t active, uint32_t bytes,
                         gm_coalescing *out);

typedef enum gm_shared_op {
    GM_SHARED_LOAD,
    GM_SHARED_STORE,
    GM_SHARED_MATRIX /* ldmatrix and stmatrix: 16 bytes, with 8 active lanes per matrix */
} gm_shared_op;

typedef struct gm_banking {
    uint32_t wavefronts, ideal_wavefronts;
    uint32_t group_lanes; /* lanes that are served together */
} gm_banking;

gm_banking gm_bank_request(const uint64_t addresses[GM_WARP_SIZE], uint32_t active, uint32_t bytes,
                           gm_shared_op op);

/* One order in which a request can be served: each active lane's wavefront, from 0. */
void gm_bank_schedule(const uint64_t addresses[GM_WARP_SIZE], uint32_t active, uint32_t group_lanes,
                      uint32_t wavefronts[GM_WARP_SIZE]);

#endif
