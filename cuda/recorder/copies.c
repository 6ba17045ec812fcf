/* Copies and memsets. The driver has dozens of functions for them, which differ mostly in where
 * they keep the same few parameters. A function that holds the host has those of its asynchronous
 * twin, without the stream at the end. */
#include "cuda/recorder/recorder.h"

#include <string.h>

/* A CUDA array has no address. */
enum { ARRAY = -1 };

/* Offsets among the parameters. */
typedef struct layout {
    ptrdiff_t to, from, count, rows, stream;
    uint32_t element_bytes; /* of a memset */
} layout;

static uint64_t field(const gm_call *call, ptrdiff_t at) {
    uint64_t value;
    memcpy(&value, (const char *)call->params + at, sizeof value);
    return value;
}

static gm_log_pointer side(CUmemorytype type, const void *host, CUdeviceptr device) {
    if (type == CU_MEMORYTYPE_ARRAY)
        return (gm_log_pointer){.memory = GM_LOG_ON_DEVICE};
    gm_log_pointer found = gm_locate(type == CU_MEMORYTYPE_HOST ? (uintptr_t)host : device);
    return found.address < found.base + found.size ? found : (gm_log_pointer){0};
}

static gm_log_pointer side_at(const gm_call *call, ptrdiff_t at) {
    return at == ARRAY ? side(CU_MEMORYTYPE_ARRAY, NULL, 0)
                       : side(CU_MEMORYTYPE_UNIFIED, NULL, field(call, at));
}

static void log_copy(const gm_call *call, gm_log_copy copy, ptrdiff_t stream_at) {
    CUstream stream = NULL;
    bool is_async = strstr(call->hook->name, "Async") != NULL;
    if (is_async)
        memcpy(&stream, (const char *)call->params + stream_at, sizeof(CUstream));
    if (!copy.bytes || gm_is_capturing(call, stream))
        return;
    copy.call = gm_describe_call(call, stream);
    copy.holds_host = !is_async && !copy.is_memset &&
                      (copy.from.memory != GM_LOG_ON_DEVICE || copy.to.memory != GM_LOG_ON_DEVICE);
    GM_LOG(GM_LOG_COPY, GM_PIECE(copy));
    if (!is_async && !copy.is_memset)
        gm_collect_new_times();
}

static void after_linear(const gm_call *call) {
    const layout *at = call->hook->detail;
    gm_log_copy copy = {.to = side_at(call, at->to),
                        .bytes = field(call, at->count),
                        .is_memset = at->element_bytes != 0};
    if (copy.is_memset)
        copy.bytes *= at->element_bytes * (at->rows ? field(call, at->rows) : 1);
    else
        copy.from = side_at(call, at->from);
    log_copy(call, copy, at->stream);
}

/* From any of the driver's structs for a copy with a shape. */
#define SHAPED(copy, depth)                                                                        \
    ((gm_log_copy){.from = side((copy)->srcMemoryType, (copy)->srcHost, (copy)->srcDevice),        \
                   .to = side((copy)->dstMemoryType, (copy)->dstHost, (copy)->dstDevice),          \
                   .bytes = (copy)->WidthInBytes * (copy)->Height * (depth)})

gm_log_copy gm_describe_3d_copy(const CUDA_MEMCPY3D *copy) {
    return SHAPED(copy, copy->Depth);
}

static void after_2d(const gm_call *call) {
    const CUDA_MEMCPY2D *copy = ((const cuMemcpy2D_v2_params *)call->params)->pCopy;
    log_copy(call, SHAPED(copy, 1), offsetof(cuMemcpy2DAsync_v2_params, hStream));
}

static void after_3d(const gm_call *call) {
    const CUDA_MEMCPY3D *copy = ((const cuMemcpy3D_v2_params *)call->params)->pCopy;
    log_copy(call, gm_describe_3d_copy(copy), offsetof(cuMemcpy3DAsync_v2_params, hStream));
}

static void after_3d_peer(const gm_call *call) {
    const CUDA_MEMCPY3D_PEER *copy = ((const cuMemcpy3DPeer_params *)call->params)->pCopy;
    log_copy(call, SHAPED(copy, copy->Depth), offsetof(cuMemcpy3DPeerAsync_params, hStream));
}

static void after_batch(const gm_call *call) {
    gm_log_problem("Copies by %s were not recorded.", call->hook->name);
}

#define AT(call, member) offsetof(call##_params, member)
#define TWINS(name, twin, ...)                                                                     \
    {#name, .after = after_linear,                                                                 \
     .detail = &(const layout){__VA_ARGS__, .stream = AT(twin, hStream)}},                         \
    {                                                                                              \
#twin, .after = after_linear, .detail = &(const layout) {                                  \
            __VA_ARGS__, .stream = AT(twin, hStream)                                               \
        }                                                                                          \
    }
#define COPIES(name, twin, to_at, from_at)                                                         \
    TWINS(name, twin, .to = (to_at), .from = (from_at), .count = AT(twin, ByteCount))
#define ARRAY_COPY(name, to_at, from_at)                                                           \
    {                                                                                              \
#name, .after = after_linear, .detail = &(const layout) {                                  \
            .to = (to_at), .from = (from_at), .count = AT(name, ByteCount)                         \
        }                                                                                          \
    }
#define MEMSETS(bits)                                                                              \
    TWINS(cuMemsetD##bits##_v2, cuMemsetD##bits##Async, .element_bytes = (bits) / 8,               \
          .count = AT(cuMemsetD##bits##Async, N)),                                                 \
        TWINS(cuMemsetD2D##bits##_v2, cuMemsetD2D##bits##Async, .element_bytes = (bits) / 8,       \
              .count = AT(cuMemsetD2D##bits##Async, Width),                                        \
              .rows = AT(cuMemsetD2D##bits##Async, Height))

const gm_hook gm_copy_hooks[] = {
    COPIES(cuMemcpy, cuMemcpyAsync, 0, AT(cuMemcpy, src)),
    COPIES(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, 0, AT(cuMemcpyHtoD_v2, srcHost)),
    COPIES(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, 0, AT(cuMemcpyDtoH_v2, srcDevice)),
    COPIES(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, 0, AT(cuMemcpyDtoD_v2, srcDevice)),
    COPIES(cuMemcpyPeer, cuMemcpyPeerAsync, 0, AT(cuMemcpyPeer, srcDevice)),
    COPIES(cuMemcpyHtoA_v2, cuMemcpyHtoAAsync_v2, ARRAY, AT(cuMemcpyHtoA_v2, srcHost)),
    COPIES(cuMemcpyAtoH_v2, cuMemcpyAtoHAsync_v2, 0, ARRAY),
    ARRAY_COPY(cuMemcpyDtoA_v2, ARRAY, AT(cuMemcpyDtoA_v2, srcDevice)),
    ARRAY_COPY(cuMemcpyAtoD_v2, 0, ARRAY),
    ARRAY_COPY(cuMemcpyAtoA_v2, ARRAY, ARRAY),
    MEMSETS(8),
    MEMSETS(16),
    MEMSETS(32),
    {"cuMemcpy2D_v2", .after = after_2d},
    {"cuMemcpy2DUnaligned_v2", .after = after_2d},
    {"cuMemcpy2DAsync_v2", .after = after_2d},
    {"cuMemcpy3D_v2", .after = after_3d},
    {"cuMemcpy3DAsync_v2", .after = after_3d},
    {"cuMemcpy3DPeer", .after = after_3d_peer},
    {"cuMemcpy3DPeerAsync", .after = after_3d_peer},
    {"cuMemcpyBatchAsync", .after = after_batch},
    {"cuMemcpyBatchAsync_v2", .after = after_batch},
    {"cuMemcpy3DBatchAsync", .after = after_batch},
    {"cuMemcpy3DBatchAsync_v2", .after = after_batch},
    {0}};
