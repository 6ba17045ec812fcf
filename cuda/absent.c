/* The whole backend of a build without the CUDA Toolkit. */
#include "cuda/backend.h"
#include "cuda/recorder.h"

gm_status gm_backend_open(uint32_t ordinal, gm_backend **backend, gm_error *error) {
    (void)ordinal;
    *backend = NULL;
    *error = (gm_error){
        .status = GM_UNAVAILABLE,
        .message = "this gpumodel was built without the CUDA backend, so it cannot use a GPU",
        .hint = "install the CUDA Toolkit (12.6 or later), put nvcc on PATH, and build again with "
                "meson setup --wipe build -Dcuda=enabled"};
    return GM_UNAVAILABLE;
}

gm_status gm_find_recorder(gm_recorder *recorder, gm_error *error) {
    gm_backend *none;
    *recorder = (gm_recorder){0};
    return gm_backend_open(0, &none, error);
}
