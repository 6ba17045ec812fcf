/* Values that change by the same amount in every iteration of a loop. */
#ifndef GM_MODEL_IR_INDUCTION_H
#define GM_MODEL_IR_INDUCTION_H

#include "model/ir/graph.h"

/* The other operand, where `inst` adds or subtracts an invariant; or else GM_NO_VALUE. */
gm_value gm_varying_addend(const gm_graph *graph, const gm_loop *loop, const gm_inst *inst);

/* A PHI of the loop's header to which each iteration adds only what is invariant. */
bool gm_is_induction(const gm_graph *graph, const gm_loop *loop, const gm_inst *phi);

bool gm_leaves_only_at_latch(const gm_graph *graph, const gm_loop *loop);

/* The test that alone ends a loop, at its latch. */
typedef struct gm_loop_test {
    const gm_inst *compare; /* of integers that are linear in the iteration; NULL for none */
    uint32_t repeats;       /* the gm_comparison of its sources under which the loop goes on */
} gm_loop_test;

gm_loop_test gm_counted_test(const gm_graph *graph, const gm_loop *loop);

#endif
