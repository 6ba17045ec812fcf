/* An open card. The first failure of an operation sticks: every later CU() is skipped, so code runs
 * straight through, and releases what it holds with unchecked calls. */
#ifndef GM_CUDA_SESSION_H
#define GM_CUDA_SESSION_H

#include "cuda/backend.h"

#include <cuda.h>

#define GM_DRIVER_CALLS(X)                                                                         \
    X(cuInit)                                                                                      \
    X(cuGetErrorName)                                                                              \
    X(cuGetErrorString)                                                                            \
    X(cuDeviceGetCount)                                                                            \
    X(cuDeviceGet)                                                                                 \
    X(cuDeviceGetName)                                                                             \
    X(cuDeviceGetAttribute)                                                                        \
    X(cuCtxCreate)                                                                                 \
    X(cuCtxDestroy)                                                                                \
    X(cuCtxPushCurrent)                                                                            \
    X(cuCtxPopCurrent)                                                                             \
    X(cuStreamCreate)                                                                              \
    X(cuStreamDestroy)                                                                             \
    X(cuStreamWaitEvent)                                                                           \
    X(cuStreamSynchronize)                                                                         \
    X(cuStreamBeginCapture)                                                                        \
    X(cuStreamEndCapture)                                                                          \
    X(cuGraphInstantiateWithFlags)                                                                 \
    X(cuGraphLaunch)                                                                               \
    X(cuGraphExecDestroy)                                                                          \
    X(cuGraphDestroy)                                                                              \
    X(cuEventCreate)                                                                               \
    X(cuEventDestroy)                                                                              \
    X(cuEventSynchronize)                                                                          \
    X(cuEventRecord)                                                                               \
    X(cuEventElapsedTime)                                                                          \
    X(cuMemGetInfo)                                                                                \
    X(cuMemAlloc)                                                                                  \
    X(cuMemFree)                                                                                   \
    X(cuMemAllocHost)                                                                              \
    X(cuMemFreeHost)                                                                               \
    X(cuMemsetD8Async)                                                                             \
    X(cuMemcpyHtoDAsync)                                                                           \
    X(cuMemcpyDtoHAsync)                                                                           \
    X(cuMemcpyDtoDAsync)                                                                           \
    X(cuModuleLoadDataEx)                                                                          \
    X(cuModuleUnload)                                                                              \
    X(cuModuleGetFunction)                                                                         \
    X(cuModuleGetGlobal)                                                                           \
    X(cuFuncGetAttribute)                                                                          \
    X(cuFuncSetAttribute)                                                                          \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor)                                                 \
    X(cuOccupancyMaxActiveClusters)                                                                \
    X(cuTensorMapEncodeTiled)                                                                      \
    X(cuArray3DCreate)                                                                             \
    X(cuArrayDestroy)                                                                              \
    X(cuMemcpy3DAsync)                                                                             \
    X(cuTexObjectCreate)                                                                           \
    X(cuTexObjectDestroy)                                                                          \
    X(cuSurfObjectCreate)                                                                          \
    X(cuSurfObjectDestroy)                                                                         \
    X(cuLaunchKernelEx)

/* For a table of the functions of a library that is opened at run time. The headers define many a
 * name as a versioned one, which is then both the member and the symbol. */
#define GM_CALL_MEMBER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
#define GM_QUOTE(name) #name
#define GM_CALL_SYMBOL(name) GM_QUOTE(name),

typedef struct gm_driver {
    GM_DRIVER_CALLS(GM_CALL_MEMBER)
} gm_driver;

enum { GM_MAX_PROBE_FILES = 24, GM_HARNESS_THREADS = 256 };

typedef struct gm_session {
    gm_backend backend;
    gm_error *error; /* of the operation in progress */
    bool entered, failed;
    void *library;
    gm_driver driver;
    uint32_t ordinal;
    CUcontext context;
    CUstream stream;
    CUevent start, stop;
    CUmodule probe_modules[GM_MAX_PROBE_FILES];
    CUdeviceptr report, zeros, data, out; /* the last two only while microkernels need them */
    bool data_is_pattern;
    void *staging;           /* pinned, for filling buffers */
    double empty_seconds[2]; /* by warm and cold; 0 until measured */
    struct gm_profiler *profiler;
} gm_session;

/* Calls the driver, unless something has failed. */
#define CU(session, call, ...)                                                                     \
    (void)(!(session)->failed && gm_cuda_check(session, (session)->driver.call(__VA_ARGS__), #call))
bool gm_cuda_check(gm_session *session, CUresult result, const char *call);
/* `hint` may be NULL. */
void gm_cuda_fail(gm_session *session, gm_status status, const char *hint, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
/* Zeroed host memory, or NULL after a failure. */
void *gm_cuda_alloc(gm_session *session, size_t count, size_t size);

/* Around each operation: the context is current only between them. */
gm_session *gm_cuda_enter(gm_backend *backend, gm_error *error);
gm_status gm_cuda_leave(gm_session *session);

/* A library of the CUDA Toolkit, such as "nvrtc", or NULL. */
void *gm_open_toolkit_library(const char *name);
/* The folder of the first toolkit that has `file`, such as "include/cuda_fp16.h", or NULL. */
const char *gm_toolkit_with(const char *file);
/* Fills a table of GM_CALL_MEMBERs. Returns the first symbol that is missing, or NULL. */
const char *gm_find_calls(void *library, const char *const *symbols, size_t count, void *table);
void gm_load_driver(gm_session *session);
/* Starts the driver, and fails where it finds none. */
int gm_count_cards(gm_session *session);

#endif
