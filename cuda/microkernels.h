/* The embedded microkernels. */
#ifndef GM_CUDA_MICROKERNELS_H
#define GM_CUDA_MICROKERNELS_H

#include "cuda/timing.h"

/* `name` is as in gm_probe_launch. NULL after a failure, or where the card is too old for it. */
CUfunction gm_find_microkernel(gm_session *session, const char *name);

/* Allocates the session's `data` and `out`, unless it has them. */
void gm_allocate_probe_buffers(gm_session *session);
void gm_free_probe_buffers(gm_session *session);

/* The backend's functions of the same names. */
const char *gm_probe_ptx(const char *name);
gm_status gm_run_probe(gm_backend *backend, const gm_probe *probe, gm_reading *reading,
                       gm_error *error);
gm_status gm_time_host(gm_backend *backend, gm_host_work work, uint64_t amount, gm_reading *reading,
                       gm_error *error);

#endif
