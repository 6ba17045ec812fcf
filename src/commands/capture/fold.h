/* A long sequence as nested repeats, which are found as its items arrive. */
#ifndef GM_SRC_COMMANDS_CAPTURE_FOLD_H
#define GM_SRC_COMMANDS_CAPTURE_FOLD_H

#include "model/base/map.h"

/* An item, or else `count` turns of a body. */
typedef struct gm_folded {
    void *item;
    const struct gm_body *body;
    uint64_t count;
    uint32_t weight; /* about the lines that it takes to write */
} gm_folded;

typedef struct gm_body {
    gm_folded *parts;
    size_t count;
    uint64_t hash;
    uint32_t weight, depth;
    bool is_graph; /* each turn is one launch of a graph */
} gm_body;

/* All zeros is an empty sequence. */
typedef struct gm_fold {
    GM_LIST(struct gm_fold_entry) entries;
    gm_map latest; /* from a part's hash to its last position, from 1 */
    gm_map due;    /* from a length to the last repeat whose next turn would end there, from 1 */
    gm_map bodies; /* by their hashes */
    uint64_t weight;
} gm_fold;

/* Items are equal where their addresses are. */
void gm_fold_in(gm_task *task, gm_fold *fold, gm_folded part);
/* Empties the fold, and returns what it held. Equal sequences give the same body. */
const gm_body *gm_take_folded(gm_task *task, gm_fold *fold, bool is_graph);

#endif
