/* The libraries are opened at run time, as the toolkit's are: only one kind of input needs them,
 * and the compilers that make that input come with them. */
#include "src/host/decompress.h"

#include "model/base/text.h"

#include <dlfcn.h>

typedef size_t zstd_function(void *out, size_t room, const void *packed, size_t size);
typedef int lz4_function(const char *packed, char *out, int size, int room);

#ifdef __APPLE__
static const char *const folders[] = {"", "/opt/homebrew/lib/", "/usr/local/lib/"};
static const char ending[] = ".1.dylib";
#else
static const char *const folders[] = {""};
static const char ending[] = ".so.1";
#endif

static void close_library(void *library) {
    dlclose(library);
}

/* `function` points to a pointer to one. */
static void find_function(gm_task *task, const char *name, const char *symbol, void *function) {
    void *library = NULL;
    for (size_t i = 0; !library && i < GM_COUNT(folders); i++)
        library = dlopen(gm_format(task, "%slib%s%s", folders[i], name, ending),
                         RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (library)
        gm_defer(task, close_library, library);
    void *address = library ? dlsym(library, symbol) : NULL;
    if (!address)
        gm_fail_unavailable(
            task, GM_NOWHERE,
            gm_format(task, "install the package %s, or build with nvcc -no-compress", name),
            "the device code is compressed, and lib%s%s is not installed", name, ending);
    memcpy(function, &address, sizeof address);
}

bool gm_decompress(gm_task *task, gm_codec codec, gm_bytes packed, uint8_t *out, size_t size) {
    if (codec == GM_ZSTANDARD) {
        zstd_function *zstd;
        find_function(task, "zstd", "ZSTD_decompress", &zstd);
        return zstd(out, size, packed.bytes, packed.size) == size;
    }
    lz4_function *lz4;
    find_function(task, "lz4", "LZ4_decompress_safe", &lz4);
    return lz4((const char *)packed.bytes, (char *)out, (int)packed.size, (int)size) == (int)size;
}
