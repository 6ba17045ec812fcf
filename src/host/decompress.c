#include "src/host/decompress.h"

#include <lz4.h>
#include <zstd.h>

bool gm_decompress(gm_codec codec, gm_bytes packed, uint8_t *out, size_t size) {
    if (codec == GM_ZSTANDARD)
        return ZSTD_decompress(out, size, packed.bytes, packed.size) == size;
    return LZ4_decompress_safe((const char *)packed.bytes, (char *)out, (int)packed.size,
                               (int)size) == (int)size;
}
