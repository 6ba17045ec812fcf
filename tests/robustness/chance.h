/* Seeded choices, the same on every machine. */
#ifndef GM_TESTS_ROBUSTNESS_CHANCE_H
#define GM_TESTS_ROBUSTNESS_CHANCE_H

#include "model/base/map.h"

#include <stdlib.h>

typedef struct chance {
    uint64_t state;
} chance;

static inline chance chance_of(uint64_t seed) {
    return (chance){gm_hash(seed + 1)};
}

static inline uint32_t below(chance *dice, uint32_t limit) {
    return (uint32_t)(gm_hash(++dice->state) % limit);
}

#define ONE_OF(dice, array) ((array)[below(dice, GM_COUNT(array))])

/* How many seeds a property is tried with. GPUMODEL_TEST_EFFORT=100 tries 100 times as many. */
static inline int seed_count(int usual) {
    const char *effort = getenv("GPUMODEL_TEST_EFFORT");
    return usual * (effort ? (int)strtol(effort, NULL, 10) : 1);
}

#endif
