/* Running any kernel. */
#ifndef GM_CUDA_JOB_H
#define GM_CUDA_JOB_H

#include "cuda/descriptors.h"
#include "cuda/timing.h"

typedef struct gm_loaded_memory {
    CUdeviceptr address;
    uint64_t bytes;
    CUdeviceptr original; /* a copy of what it held at first, or 0 */
    bool changes;         /* a launch may leave something else there */
} gm_loaded_memory;

typedef struct gm_loaded_job {
    const gm_job *job;
    CUmodule module;
    gm_cuda_launch launch;
    gm_loaded_memory *memory;    /* one for each of the job's */
    gm_loaded_texture *textures; /* likewise */
} gm_loaded_job;

/* Compiles and loads a job's code, and describes it in `reading`. If a block of it fits an SM, its
 * memory is filled and `launch` is ready. Unload it whether or not this fails. */
void gm_load_job(gm_session *session, const gm_job *job, gm_loaded_job *loaded,
                 gm_reading *reading);
void gm_unload_job(gm_session *session, gm_loaded_job *loaded);

/* The steps of that. An image is PTX or a cubin. */
void gm_load_image(gm_session *session, const void *image, const char *entry,
                   gm_loaded_job *loaded);
void gm_load_source(gm_session *session, const gm_job *job, gm_loaded_job *loaded);
void gm_load_memory(gm_session *session, gm_loaded_job *loaded);
void gm_unload_memory(gm_session *session, gm_loaded_job *loaded);
void gm_create_textures(gm_session *session, gm_loaded_job *loaded);
void gm_destroy_textures(gm_session *session, gm_loaded_job *loaded);
/* Writes addresses, tensor maps and handles into the arguments and over the memory's fill. */
void gm_place_objects(gm_session *session, const gm_loaded_job *loaded);

/* After the first launch: finds what it changed, and returns how many memories are not as the job
 * expects. */
uint32_t gm_review_memory(gm_session *session, gm_loaded_job *loaded);
/* Queues putting back what a launch changes. */
void gm_restore_memory(gm_session *session, void *loaded_job);

/* How often to time what takes `seconds`. */
uint32_t gm_default_runs(double seconds);

gm_status gm_run_job(gm_backend *backend, const gm_job *job, gm_method method, gm_reading *reading,
                     gm_error *error);

#endif
