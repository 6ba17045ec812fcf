/* The recorder of cuda/recorder is built into the library as bytes, so it is there however that was
 * installed. */
#ifndef GM_CUDA_RECORDER_H
#define GM_CUDA_RECORDER_H

#include <gpumodel/common.h>

typedef struct gm_recorder {
    const unsigned char *library; /* a shared one, for CUDA_INJECTION64_PATH */
    size_t size;
    char cupti[4096]; /* the path of the CUPTI that it is to use */
} gm_recorder;

/* Fails with GM_UNAVAILABLE where there is no GPU, no CUPTI or no recorder. */
gm_status gm_find_recorder(gm_recorder *recorder, gm_error *error);

#endif
