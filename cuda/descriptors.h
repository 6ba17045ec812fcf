/* The driver's tensor maps, textures and surfaces. `buffer` is where the described buffer starts.
 */
#ifndef GM_CUDA_DESCRIPTORS_H
#define GM_CUDA_DESCRIPTORS_H

#include "cuda/session.h"

void gm_encode_tensor_map(gm_session *session, const gm_tensor_map *map, CUdeviceptr buffer,
                          CUtensorMap *encoded);

typedef struct gm_loaded_texture {
    unsigned long long handle; /* 0 until it is made */
    bool is_surface;
    CUDA_MEMCPY3D texels; /* from the buffer to the array, where there is one */
} gm_loaded_texture;

/* An array gets a copy of the buffer's texels. Destroy it whether or not this fails. */
gm_loaded_texture gm_create_texture(gm_session *session, const gm_job_texture *wanted,
                                    CUdeviceptr buffer);
/* Queues putting back what a launch may have written to a surface. */
void gm_restore_texture(gm_session *session, const gm_loaded_texture *texture);
void gm_destroy_texture(gm_session *session, const gm_loaded_texture *texture);

#endif
