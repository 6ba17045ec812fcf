/* The two codecs of nvcc's fat binaries. */
#ifndef GM_SRC_HOST_DECOMPRESS_H
#define GM_SRC_HOST_DECOMPRESS_H

#include "src/host/file.h"

typedef enum gm_codec { GM_ZSTANDARD, GM_LZ4_BLOCK } gm_codec;

/* Returns whether `packed` is sound and fills `out` exactly. Both are under 2 GiB. */
bool gm_decompress(gm_codec codec, gm_bytes packed, uint8_t *out, size_t size);

#endif
