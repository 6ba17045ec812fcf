#include "model/cache/l1.h"

#include "model/base/map.h"
#include "model/gpu/gpu.h"

/* The table only remembers lines; it is large enough that age alone decides what hits. */
enum { WAYS = 4, MAX_SETS = 1 << 14 };

gm_l1 gm_new_l1(gm_task *task, double bytes) {
    gm_l1 cache = {.capacity = bytes / GM_LINE_BYTES};
    uint64_t sets = 1;
    while ((double)sets < cache.capacity / 2 && sets < MAX_SETS)
        sets *= 2;
    cache.lines = GM_NEW(task, gm_l1_line, sets * WAYS);
    cache.set_mask = sets - 1;
    return cache;
}

/* Within one loop the simulated iterations are consecutive; between loops, those skipped count. */
gm_l1_line *gm_use_line(gm_l1 *cache, uint64_t line, uint32_t loop, double weight) {
    gm_l1_line *set = cache->lines + (gm_hash(line) & cache->set_mask) * WAYS, *found = set;
    for (int way = 1; way < WAYS && found->line != line; way++)
        if (set[way].line == line || set[way].used < found->used)
            found = &set[way];
    double age = found->loop == loop ? cache->clock - found->used
                                     : cache->clock_in_full - found->used_in_full;
    if (found->line != line || age >= cache->capacity) {
        *found = (gm_l1_line){.line = line};
        age = cache->capacity;
    }
    /* It overtakes only the lines younger than itself. */
    cache->clock += age / cache->capacity;
    cache->clock_in_full += weight * age / cache->capacity;
    found->used = cache->clock;
    found->used_in_full = cache->clock_in_full;
    found->loop = loop;
    return found;
}

void gm_empty_l1(gm_l1 *cache) {
    cache->clock += cache->capacity;
    cache->clock_in_full += cache->capacity;
}
