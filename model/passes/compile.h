/* The passes that stand in for nvcc and ptxas. */
#ifndef GM_MODEL_PASSES_COMPILE_H
#define GM_MODEL_PASSES_COMPILE_H

#include "model/ir/graph.h"

/* The finished graph. As a compiler's, the code does not depend on the launch's shape or numbers.
 */
gm_graph *gm_run_passes(gm_task *task, const gm_program *program, const gm_launch *launch);

#endif
