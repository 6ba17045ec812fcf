/* NAME.cubin beside NAME.ptx, as Triton and `nvcc --keep` leave them, or the cubin beside
 * the PTX in a binary. */
#ifndef GM_SRC_INPUT_KERNEL_CUBIN_H
#define GM_SRC_INPUT_KERNEL_CUBIN_H

#include "src/input/kernel/kernel.h"
#include "src/input/toolkit/ptxas_log.h"
#include "src/input/toolkit/records/record.h"

/* `spelled` is its path as the caller's `files` would have it. NULL where there is none. */
const struct gm_cubin *gm_load_cubin(gm_task *task, const gm_kernel *kernel, const char *spelled,
                                     const char *path);

/* One that holds just this kernel, or for NULL none. `name` starts a sentence. */
const struct gm_cubin *gm_cubin_of(gm_task *task, const char *name, const gm_kernel_record *kernel);

/* The figures of the bound kernel. Returns false where there is no cubin, or where it is not
 * of this PTX for this device; an assumption then says why. */
bool gm_figures_from_cubin(const gm_kernel_context *context, const struct gm_cubin *cubin,
                           gm_ptxas_kernel *figures);

#endif
