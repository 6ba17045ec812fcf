/* Hash tables in an arena. All zeros is an empty table. */
#ifndef GM_MODEL_BASE_MAP_H
#define GM_MODEL_BASE_MAP_H

#include "model/base/task.h"

static inline uint64_t gm_hash(uint64_t x) {
    x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93U;
    x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93U;
    return x ^ (x >> 32);
}

uint64_t gm_hash_bytes(const void *bytes, size_t length);

/* The `n`th of a sequence that spreads evenly over [0, 1), and differs from axis to axis (0 to 3).
 */
double gm_spread_evenly(uint64_t n, int axis);

/* From any 64-bit key to a 64-bit value. */
typedef struct gm_map {
    struct gm_map_entry {
        uint64_t key, value;
    } * entries;
    size_t count, capacity;
    bool has_zero;
    uint64_t zero_value;
} gm_map;

/* The key's value, or NULL. */
uint64_t *gm_map_find(gm_map *map, uint64_t key);
/* The key's value, added as 0 where it is new. Valid until the next addition. */
uint64_t *gm_map_at(gm_task *task, gm_map *map, uint64_t key);
void gm_map_clear(gm_map *map);

/* From a name to a pointer. The table keeps the name's address, not a copy. */
typedef struct gm_names {
    struct gm_name_entry {
        const char *name;
        size_t length;
        void *value;
    } * entries;
    size_t count, capacity;
} gm_names;

/* The name's value, or NULL. */
void *gm_names_find(const gm_names *names, const char *name, size_t length);
void gm_names_set(gm_task *task, gm_names *names, const char *name, size_t length, void *value);

#endif
