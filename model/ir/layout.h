/* Where a launch's memory lies. All spaces share one range of addresses, so a generic address is
 * the same number as the address in its own space. */
#ifndef GM_MODEL_IR_LAYOUT_H
#define GM_MODEL_IR_LAYOUT_H

#include "model/ir/launch.h"

/* Shared, local, constant and parameter memory each have a window below 2^32. Each global region
 * has a window of its own, so an address tells which one it was meant for. */
enum { GM_WINDOW_BITS = 30, GM_GLOBAL_WINDOW_BITS = 44, GM_SHARED_START = 1024 };
/* A shared address that is GM_RANKED names a block of the cluster, by the bits that the hardware
 * uses for it. Any other is the block's own. */
enum { GM_RANKED = 1 << 29, GM_RANK_SHIFT = 24, GM_RANK_LIMIT = 32, GM_EVEN_RANKS = 0x55555555 };
/* The handle of the launch's first texture. The others follow. */
enum { GM_FIRST_TEXTURE_HANDLE = 1 << 20 };

/* A variable or a buffer. A compiler does not see the launch, and tells pointers apart even where
 * they point into one buffer. So each pointer after a buffer's first has an alias: a region with
 * the same bytes, which only the compiler takes for another. */
typedef struct gm_region {
    const char *name;
    gm_space space;
    uint64_t start, bytes;
    gm_fill fill;
    bool is_restrict;
    bool is_unsized;             /* global memory of unstated size, with no `bytes` */
    uint32_t alias_of;           /* the buffer's region, or 0 */
    const gm_variable *variable; /* NULL for a buffer */
} gm_region;

typedef struct gm_layout {
    gm_region *regions; /* from 1: the program's variables, the launch's buffers, then aliases */
    uint32_t region_count;
    uint64_t static_smem;
    uint64_t end[GM_SPACE_COUNT]; /* of what is used in each window below 2^32 */
    uint8_t *parameters;          /* the parameter window's bytes */
    gm_map pointers;              /* from a pointer's address in that window to its region */
    /* By address, the 8-byte words of symbols and buffers that hold a pointer, a tensor map or a
     * texture's handle in place of their fill. */
    gm_map objects;
} gm_layout;

gm_layout gm_lay_out(gm_task *task, const gm_program *program, const gm_launch *launch);

uint64_t gm_window_start(gm_space space);
gm_space gm_space_of(uint64_t address);
/* The region that holds `address`, or for global memory that it was meant for; 0 for none. */
uint32_t gm_region_of(const gm_layout *layout, uint64_t address);
/* The region whose memory `region` names: itself, unless it is an alias. */
static inline uint32_t gm_memory_of(const gm_layout *layout, uint32_t region) {
    return layout->regions[region].alias_of ? layout->regions[region].alias_of : region;
}
/* `buffer` counts from 0. */
static inline uint32_t gm_buffer_region(const gm_program *program, uint32_t buffer) {
    return (uint32_t)program->variables.count + 1 + buffer;
}

static inline uint64_t gm_within_block(uint64_t address) {
    return address & GM_RANKED ? address % (1 << GM_RANK_SHIFT) : address;
}

static inline uint64_t gm_in_block(uint64_t address, uint32_t rank) {
    return address % (1 << GM_RANK_SHIFT) | GM_RANKED | (uint64_t)rank << GM_RANK_SHIFT;
}

/* Up to 8 bytes of the parameter window; zeros beyond it. */
uint64_t gm_read_parameter(const gm_layout *layout, uint64_t address, uint32_t bytes);

#endif
