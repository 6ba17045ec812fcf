/* A libcuda.so.1 with no GPU behind it. It keeps real memory, refuses what the real driver would,
 * and of all kernels carries out only those that the tests look at.
 *
 * MOCK_DRIVER is old, stub, no_device, pascal, hopper, crowded, miscount, fault, timeout,
 * integrated or future. MOCK_FAIL_AT is the number, from 1, of a call that fails. MOCK_LOG is a
 * file that gets a line for each launch of the kernels of run_job(), and for each tensor map,
 * array, texture and surface.
 */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for MAP_ANONYMOUS */
#include "cuda/probes/probe.h"

#include <cuda.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { MOST_BLOCKS = 64, MOST_FUNCTIONS = 512, OPT_IN = 99 << 10, LARGE = 1 << 24 };
enum { TEXTURE_HANDLE = 71, SURFACE_HANDLE = 72 };

struct CUmod_st {
    bool is_microkernels;
};

struct CUfunc_st {
    char name[128];
    bool is_microkernel;
    int dynamic_smem, large_clusters;
};

static struct {
    int calls, depth;
    struct {
        char *start;
        size_t bytes;
    } blocks[MOST_BLOCKS];
    struct CUfunc_st functions[MOST_FUNCTIONS];
    double now, recorded[2];
} mock;

static bool is(const char *behaviour) {
    const char *chosen = getenv("MOCK_DRIVER");
    return chosen && strcmp(chosen, behaviour) == 0;
}

__attribute__((format(printf, 1, 2))) static void note(const char *format, ...) {
    const char *path = getenv("MOCK_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (!log)
        return;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(log, format, arguments);
    va_end(arguments);
    fclose(log);
}

static bool fails(void) {
    const char *at = getenv("MOCK_FAIL_AT");
    return at && ++mock.calls == strtol(at, NULL, 10);
}

#define MAY_FAIL()                                                                                 \
    if (fails())                                                                                   \
    return CUDA_ERROR_UNKNOWN
#define NEEDS_CONTEXT()                                                                            \
    if (!mock.depth)                                                                               \
        abort();                                                                                   \
    MAY_FAIL()
/* A call that only gives a value. */
#define GIVE(place, value) (fails() ? CUDA_ERROR_UNKNOWN : (*(place) = (value), CUDA_SUCCESS))

static char *memory_at(CUdeviceptr address, size_t bytes) {
    for (size_t i = 0; i < MOST_BLOCKS; i++) {
        uintptr_t offset = address - (uintptr_t)mock.blocks[i].start;
        if (mock.blocks[i].start && offset <= mock.blocks[i].bytes &&
            bytes <= mock.blocks[i].bytes - offset)
            return mock.blocks[i].start + offset;
    }
    abort();
}

CUresult cuDriverGetVersion(int *version) {
    *version = is("old") ? 11040 : CUDA_VERSION;
    return is("stub") ? CUDA_ERROR_STUB_LIBRARY : CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags) {
    MAY_FAIL();
    return is("no_device") ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

/* NVRTC and CUPTI ask for the driver's private functions. */
CUresult cuGetExportTable(const void **table, const CUuuid *id) {
    *table = NULL;
    return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuGetErrorName(CUresult result, const char **name) {
    *name = result == CUDA_ERROR_ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS" : "CUDA_ERROR_MOCK";
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult result, const char **meaning) {
    *meaning = "as the test asked";
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
    return GIVE(count, 2);
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    return GIVE(device, ordinal);
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
    MAY_FAIL();
    snprintf(name, (size_t)size, "Mock GPU %d", device);
    return CUDA_SUCCESS;
}

static int attribute_of_card(CUdevice_attribute which) {
    switch (which) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        return is("pascal") ? 6 : is("hopper") ? 9 : is("future") ? 14 : 7;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        return is("pascal") ? 1 : is("hopper") ? 0 : 5;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return 10;
    case CU_DEVICE_ATTRIBUTE_CLOCK_RATE: return 1500000;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: return 1024;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return OPT_IN;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR: return 12;
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR: return 1 << 17;
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK: return 1 << 16;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR: return 120 << 10;
    case CU_DEVICE_ATTRIBUTE_INTEGRATED: return is("integrated");
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: return 4 << 20;
    case CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT: return 2;
    case CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE: return 5000000;
    case CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH: return 256;
    default: abort();
    }
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice device) {
    return GIVE(value, attribute_of_card(which));
}

#if CUDA_VERSION >= 13000
CUresult cuCtxCreate(CUcontext *context, CUctxCreateParams *more, unsigned flags, CUdevice device) {
#else
CUresult cuCtxCreate(CUcontext *context, unsigned flags, CUdevice device) {
#endif
    MAY_FAIL();
    *context = (CUcontext)&mock;
    mock.depth++;
    return CUDA_SUCCESS;
}

/* Under MALLOC_PERTURB_ calloc() writes every page, and large buffers are mostly never used. */
static char *zeroed(size_t bytes) {
    if (bytes < LARGE)
        return calloc(bytes, 1);
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

static void free_block(size_t i) {
    if (mock.blocks[i].bytes < LARGE)
        free(mock.blocks[i].start);
    else
        munmap(mock.blocks[i].start, mock.blocks[i].bytes);
    memset(&mock.blocks[i], 0, sizeof mock.blocks[i]);
}

CUresult cuCtxDestroy(CUcontext context) {
    if (mock.depth)
        abort();
    for (size_t i = 0; i < MOST_BLOCKS; i++)
        free_block(i);
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
    return GIVE(&mock.depth, mock.depth + 1);
}

CUresult cuCtxPopCurrent(CUcontext *context) {
    if (!mock.depth--)
        abort();
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    return GIVE(stream, (CUstream)&mock);
}

#define NO_EFFECT(name, ...)                                                                       \
    CUresult name(__VA_ARGS__) {                                                                   \
        NEEDS_CONTEXT();                                                                           \
        return CUDA_SUCCESS;                                                                       \
    }
NO_EFFECT(cuStreamSynchronize, CUstream stream)
NO_EFFECT(cuStreamWaitEvent, CUstream stream, CUevent event, unsigned flags)
NO_EFFECT(cuEventSynchronize, CUevent event)
NO_EFFECT(cuStreamBeginCapture, CUstream stream, CUstreamCaptureMode mode)
NO_EFFECT(cuGraphLaunch, CUgraphExec graph, CUstream stream)

#define RELEASE(name, type)                                                                        \
    CUresult name(type handle) {                                                                   \
        return handle && mock.depth ? CUDA_SUCCESS : (abort(), CUDA_ERROR_INVALID_VALUE);          \
    }
RELEASE(cuGraphExecDestroy, CUgraphExec)
RELEASE(cuStreamDestroy, CUstream)
RELEASE(cuEventDestroy, CUevent)
RELEASE(cuGraphDestroy, CUgraph)
RELEASE(cuModuleUnload, CUmodule)

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph) {
    return GIVE(graph, (CUgraph)&mock);
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *ready, CUgraph graph, unsigned long long flags) {
    return GIVE(ready, (CUgraphExec)&mock);
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
    static size_t made;
    return GIVE(event, (CUevent)&mock.recorded[made++ % 2]);
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    return GIVE((double *)event, mock.now);
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent stop) {
    return GIVE(milliseconds, (float)((*(double *)stop - *(double *)start) * 1e3));
}

CUresult cuMemGetInfo(size_t *available, size_t *total) {
    *total = (size_t)1 << 30;
    return GIVE(available, is("crowded") ? 20 << 20 : 200 << 20);
}

CUresult cuMemAllocHost(void **memory, size_t bytes) {
    NEEDS_CONTEXT();
    size_t i = 0;
    while (mock.blocks[i].start)
        if (++i == MOST_BLOCKS || !bytes)
            abort();
    *memory = mock.blocks[i].start = zeroed(bytes);
    mock.blocks[i].bytes = bytes;
    return *memory ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
    return cuMemAllocHost((void **)address, bytes);
}

CUresult cuMemFree(CUdeviceptr address) {
    for (size_t i = 0; i < MOST_BLOCKS; i++) {
        if (address && (uintptr_t)mock.blocks[i].start == address) {
            free_block(i);
            return CUDA_SUCCESS;
        }
    }
    abort();
}

CUresult cuMemFreeHost(void *memory) {
    return cuMemFree((uintptr_t)memory);
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t bytes, CUstream stream) {
    NEEDS_CONTEXT();
    memset(memory_at(address, bytes), value, bytes < LARGE ? bytes : 0);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
    NEEDS_CONTEXT();
    memcpy(memory_at(to, bytes), from, bytes);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
    NEEDS_CONTEXT();
    memcpy(to, memory_at(from, bytes), bytes);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
    return cuMemcpyHtoDAsync(to, memory_at(from, bytes), bytes, stream);
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values) {
    static struct CUmod_st modules[] = {{true}, {false}};
    NEEDS_CONTEXT();
    if (memcmp(image, "\177ELF", 4) != 0 && !strstr(image, ".entry"))
        return CUDA_ERROR_INVALID_PTX;
    *module = &modules[count > 0]; /* only jobs ask for the compiler's log */
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    NEEDS_CONTEXT();
    struct CUfunc_st *found = mock.functions;
    while (*found->name && strcmp(found->name, name) != 0)
        found++;
    snprintf(found->name, sizeof found->name, "%s", name);
    found->is_microkernel = module->is_microkernels;
    *function = found;
    return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *bytes, CUmodule module, const char *name) {
    return cuMemAlloc(address, *bytes);
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute which, CUfunction function) {
    return GIVE(value, which == CU_FUNC_ATTRIBUTE_NUM_REGS                ? 32
                       : which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024
                       : which == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
                           ? function->dynamic_smem + (function->dynamic_smem ? 0 : 48 << 10)
                           : 0);
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute which, int value) {
    if (which == CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED)
        return GIVE(&function->large_clusters, value);
    return value > OPT_IN ? CUDA_ERROR_INVALID_VALUE : GIVE(&function->dynamic_smem, value);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int threads,
                                                     size_t smem) {
    return GIVE(blocks, 1024 / threads);
}

static unsigned cluster_blocks(const CUlaunchConfig *config) {
    for (unsigned i = 0; i < config->numAttrs; i++) {
        const CUlaunchAttributeValue *value = &config->attrs[i].value;
        if (config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
            return value->clusterDim.x * value->clusterDim.y * value->clusterDim.z;
    }
    return 0;
}

static bool is_cooperative(const CUlaunchConfig *config) {
    const CUlaunchAttribute *last = config->numAttrs ? &config->attrs[config->numAttrs - 1] : NULL;
    return last && last->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE && last->value.cooperative;
}

/* The 10 SMs are one GPC. */
CUresult cuOccupancyMaxActiveClusters(int *clusters, CUfunction function,
                                      const CUlaunchConfig *config) {
    unsigned size = cluster_blocks(config);
    if (!size || size > (function->large_clusters ? 10U : 8U))
        return CUDA_ERROR_INVALID_CLUSTER_SIZE;
    return GIVE(clusters, (int)(80 / size));
}

/* Its first word is the tensor's first. */
CUresult cuTensorMapEncodeTiled(CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank,
                                void *address, const cuuint64_t *extents, const cuuint64_t *strides,
                                const cuuint32_t *box, const cuuint32_t *steps,
                                CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
    NEEDS_CONTEXT();
    if ((uintptr_t)map % 64 || rank != 2)
        return CUDA_ERROR_INVALID_VALUE;
    memcpy(map, memory_at((uintptr_t)address, strides[0] * extents[1]), 4);
    note("map type=%d %dx%d stride=%d box=%ux%u swizzle=%d promotion=%d\n", type, (int)extents[0],
         (int)extents[1], (int)strides[0], box[0], box[1], swizzle, promotion);
    return CUDA_SUCCESS;
}

CUresult cuArray3DCreate(CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *shape) {
    note("array %zux%zux%zu channels=%u flags=%u\n", shape->Width, shape->Height, shape->Depth,
         shape->NumChannels, shape->Flags);
    return GIVE(array, (CUarray)&mock);
}

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D *copy, CUstream stream) {
    NEEDS_CONTEXT();
    memory_at(copy->srcDevice, copy->srcPitch * copy->srcHeight * copy->Depth);
    return copy->dstArray ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuTexObjectCreate(CUtexObject *texture, const CUDA_RESOURCE_DESC *resource,
                           const CUDA_TEXTURE_DESC *sampler, const CUDA_RESOURCE_VIEW_DESC *view) {
    note("texture resource=%d filter=%d\n", resource->resType, sampler->filterMode);
    return GIVE(texture, TEXTURE_HANDLE);
}

CUresult cuSurfObjectCreate(CUsurfObject *surface, const CUDA_RESOURCE_DESC *resource) {
    note("surface\n");
    return GIVE(surface, SURFACE_HANDLE);
}

RELEASE(cuArrayDestroy, CUarray)
RELEASE(cuTexObjectDestroy, CUtexObject)
RELEASE(cuSurfObjectDestroy, CUsurfObject)

static void run_microkernel(const char *name, unsigned warps, void **arguments) {
    if (strcmp(name, "compare") == 0) {
        size_t bytes = *(uint64_t *)arguments[2];
        *memory_at(*(CUdeviceptr *)arguments[3], 4) =
            memcmp(memory_at(*(CUdeviceptr *)arguments[0], bytes),
                   memory_at(*(CUdeviceptr *)arguments[1], bytes), bytes) != 0;
    } else if (strcmp(name, "hold") != 0 && strcmp(name, "evict") != 0 &&
               strcmp(name, "nothing") != 0 && strcmp(name, "stand_in") != 0) {
        const gm_probe_arguments *probe = arguments[0];
        probe->report->launches += strcmp(name, "add_up") != 0 && strcmp(name, "fill") != 0;
        if (strstr(name, "atomics"))
            probe->report->total += warps * probe->settings.width * probe->settings.rounds;
        probe->report->errors += is("miscount") && strcmp(name, "load_16") == 0;
        probe->report->cycles = 30000;
        probe->report->nanoseconds = 20000;
        probe->report->samples += 100000;
        probe->report->sum += 50000000;
    }
}

/* The kernel "count" adds 1 to the first word of its first argument, and logs what it found. "show"
 * logs how it was launched, and the first word of each of its two arguments. "follow" logs the word
 * that the pointer at the start of its buffer points to, and the word 64 bytes on. */
static void run_job(const char *name, const CUlaunchConfig *config, void **arguments) {
    if (!getenv("MOCK_LOG"))
        return;
    if (strcmp(name, "count") == 0) {
        uint32_t *words = (uint32_t *)memory_at(*(CUdeviceptr *)arguments[0], 8);
        note("%u %u\n", words[0]++, words[1]);
    } else if (strcmp(name, "show") == 0) {
        note("launch cluster=%u cooperative=%d %u %u\n", cluster_blocks(config),
             is_cooperative(config), *(uint32_t *)arguments[0], *(uint32_t *)arguments[1]);
    } else if (strcmp(name, "follow") == 0) {
        const char *table = memory_at(*(CUdeviceptr *)arguments[0], 68);
        note("%u %u\n", *(uint32_t *)memory_at(*(const CUdeviceptr *)table, 4),
             *(const uint32_t *)(table + 64));
    }
}

/* A launch takes 3 us, and 10 ns for each block after the first. */
CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **arguments,
                          void **extra) {
    NEEDS_CONTEXT();
    double blocks = (double)config->gridDimX * config->gridDimY * config->gridDimZ;
    unsigned threads = config->blockDimX * config->blockDimY * config->blockDimZ;
    unsigned smem = config->sharedMemBytes;
    if (blocks == 0 || !threads || threads > 1024 ||
        (smem > 48 << 10 && (int)smem > function->dynamic_smem))
        return CUDA_ERROR_INVALID_VALUE;
    mock.now += 3e-6 + 1e-8 * (blocks - 1);
    if (function->is_microkernel)
        run_microkernel(function->name, config->gridDimX * threads / 32, arguments);
    else if (is("timeout"))
        return CUDA_ERROR_LAUNCH_TIMEOUT;
    else if (is("fault"))
        return CUDA_ERROR_ILLEGAL_ADDRESS;
    else
        run_job(function->name, config, arguments);
    return CUDA_SUCCESS;
}
