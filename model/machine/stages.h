/* The stages of gm_generate_code(). */
#ifndef GM_MODEL_MACHINE_STAGES_H
#define GM_MODEL_MACHINE_STAGES_H

#include "model/machine/machine.h"

/* How a value of the graph is used by instructions that the machine runs. */
typedef struct gm_usage {
    uint32_t uses, uses_in_sums, uses_in_wide_products, uses_as_shared_address;
    bool is_fused;         /* its instruction becomes part of those that use it */
    bool absorbs;          /* its instruction has taken in one of its sources' */
    bool absorbs_multiply; /* and that was not a shift */
    bool is_uniform; /* the same in all of a block's threads, so it needs none of their registers */
} gm_usage;

gm_usage *gm_find_fusions(gm_task *task, const gm_graph *graph);
/* A 64-bit product of two 32-bit numbers. */
bool gm_is_wide_product(const gm_graph *graph, const gm_inst *inst);
bool gm_scales_by_shift(const gm_graph *graph, const gm_inst *product);

/* One letter for each machine instruction. A capital waits for the capital before it, and the last
 * gives the result; a small letter waits only for the sources.
 *
 *   A  ALU          I  IMAD        E  either        S  special function    C  conversion
 *   F  FP32 FMA     M  FP32 add or multiply         N  FP32, no FLOP       B  issue slot only
 *   D  FP64 FMA     P  FP64 add or multiply         Q  FP64, no FLOP       K  constant
 *   H  FP16 FMA     G  FP16 add or multiply         J  FP16, no FLOP       T  tensor
 *   W  IMAD with a wide or high result          X  memory, shuffle or synchronisation
 *   R  a branch past a slow path, which nothing is scheduled across */
typedef const char *gm_recipe;

gm_recipe gm_arithmetic_recipe(const gm_graph *graph, const gm_usage *usage, const gm_inst *inst);
/* The part of a division by a variable that depends on the divisor alone, or "". */
gm_recipe gm_reciprocal_recipe(const gm_graph *graph, const gm_inst *inst);

void gm_select_instructions(gm_task *task, gm_machine_code *code, const gm_gpu *gpu);
void gm_set_delays(gm_task *task, gm_machine_code *code, const gm_gpu *gpu);

/* Positions count the machine instructions of all blocks in order. */
typedef struct gm_liveness {
    uint32_t *last_use; /* by tag: the position after which it is dead */
    uint32_t *pressure; /* by position: the registers that are live before it */
    uint32_t most;
} gm_liveness;

gm_liveness gm_find_liveness(gm_task *task, const gm_machine_code *code);
/* Reorders each block to hide latency, within `registers` live at once. Returns the most used. */
uint32_t gm_schedule(gm_task *task, gm_machine_code *code, const gm_gpu *gpu,
                     const gm_liveness *liveness, uint32_t registers);

#endif
