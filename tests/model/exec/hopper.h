/* Kernels that use bulk copies, barriers and clusters, through the short names in hopper.c. */
#ifndef GM_TESTS_MODEL_EXEC_HOPPER_H
#define GM_TESTS_MODEL_EXEC_HOPPER_H

#include "model/analysis/analysis.h"
#include "tests/support/kernels.h"

/* The kernel `k`. Its body starts at line 2, and has `t`, `smem` and the mbarriers `bars`. */
const gm_bound_kernel *hopper_kernel(const char *parameters, const char *body,
                                     gm_launch_options launch);
/* On an H100. */
const gm_analysis *analysis_of(const gm_bound_kernel *kernel, bool exact);
const gm_error *fault_of(const gm_bound_kernel *kernel);

/* Fails on a floor. */
const gm_counters *counters_of(const gm_bound_kernel *kernel);

#endif
