/* What `ptxas -v` prints. */
#ifndef GM_SRC_COMPILER_PTXAS_LOG_H
#define GM_SRC_COMPILER_PTXAS_LOG_H

#include "model/base/task.h"

typedef struct gm_ptxas_kernel {
    const char *symbol; /* demangled, where the log has been through c++filt */
    const char *arch;   /* "sm_90a" */
    uint32_t registers, static_smem;
    uint32_t barriers;
    bool has_barriers; /* older versions do not count them */
    uint32_t stack_bytes, spill_store_bytes, spill_load_bytes;
    gm_place place; /* of its first line in the log */
} gm_ptxas_kernel;

typedef GM_LIST(gm_ptxas_kernel) gm_ptxas_kernels;

/* Every kernel whose report is complete, in order. Other lines are passed over. */
gm_ptxas_kernels gm_read_ptxas_log(gm_task *task, const gm_source *log);

#endif
