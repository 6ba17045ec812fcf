/* Adding instructions to a finished graph. */
#ifndef GM_MODEL_ADVICE_EDIT_H
#define GM_MODEL_ADVICE_EDIT_H

#include "model/ir/effects.h"

/* Appends to `block` whatever takes the place of `inst`, which is usually among it. */
typedef void gm_rewrite(gm_graph *graph, gm_block *block, gm_inst *inst, const void *data);

/* Empties each block, and fills it again through `rewrite`. */
void gm_rewrite_graph(gm_graph *graph, gm_rewrite *rewrite, const void *data);
/* Appends an instruction that was there before. */
void gm_keep_inst(gm_graph *graph, gm_block *block, gm_inst *inst);

#endif
