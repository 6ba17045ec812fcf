/* The recorder is a library that the driver loads into the user's program. CUPTI calls it before
 * and after the driver's functions, and it writes what they did to the log of log.h. It reads the
 * program's memory and never writes it. Whatever goes wrong, it gives up quietly and the program
 * runs on. */
#ifndef GM_CUDA_RECORDER_RECORDER_H
#define GM_CUDA_RECORDER_RECORDER_H

#include "cuda/recorder/log.h"
#include "cuda/recorder/table.h"

#include <cupti.h>

#define GM_RECORDER_DRIVER_CALLS(X)                                                                \
    X(cuArray3DGetDescriptor)                                                                      \
    X(cuCtxGetDevice)                                                                              \
    X(cuDeviceGetAttribute)                                                                        \
    X(cuDeviceGetName)                                                                             \
    X(cuEventCreate)                                                                               \
    X(cuEventDestroy)                                                                              \
    X(cuEventQuery)                                                                                \
    X(cuEventRecord)                                                                               \
    X(cuFuncGetAttribute)                                                                          \
    X(cuFuncGetModule)                                                                             \
    X(cuFuncGetName)                                                                               \
    X(cuFuncGetParamInfo)                                                                          \
    X(cuFuncLoad)                                                                                  \
    X(cuGraphChildGraphNodeGetGraph)                                                               \
    X(cuGraphGetNodes)                                                                             \
    X(cuGraphKernelNodeGetAttribute)                                                               \
    X(cuGraphKernelNodeGetParams)                                                                  \
    X(cuGraphMemAllocNodeGetParams)                                                                \
    X(cuGraphMemcpyNodeGetParams)                                                                  \
    X(cuGraphMemsetNodeGetParams)                                                                  \
    X(cuGraphNodeGetDependencies)                                                                  \
    X(cuGraphNodeGetType)                                                                          \
    X(cuKernelGetFunction)                                                                         \
    X(cuKernelGetLibrary)                                                                          \
    X(cuMemGetAddressRange)                                                                        \
    X(cuMemcpyAsync)                                                                               \
    X(cuMipmappedArrayGetLevel)                                                                    \
    X(cuModuleGetGlobal)                                                                           \
    X(cuPointerGetAttribute)                                                                       \
    X(cuStreamCreate)                                                                              \
    X(cuStreamDestroy)                                                                             \
    X(cuStreamIsCapturing)                                                                         \
    X(cuStreamSynchronize)                                                                         \
    X(cuThreadExchangeStreamCaptureMode)

#define GM_RECORDER_CUPTI_CALLS(X)                                                                 \
    X(cuptiActivityEnable)                                                                         \
    X(cuptiActivityFlushAll)                                                                       \
    X(cuptiActivityGetNextRecord)                                                                  \
    X(cuptiActivityRegisterCallbacks)                                                              \
    X(cuptiEnableCallback)                                                                         \
    X(cuptiGetCallbackName)                                                                        \
    X(cuptiGetResultString)                                                                        \
    X(cuptiSubscribe)

#define GM_RECORDER_MEMBER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
typedef struct gm_recorder_calls {
    GM_RECORDER_DRIVER_CALLS(GM_RECORDER_MEMBER)
    GM_RECORDER_CUPTI_CALLS(GM_RECORDER_MEMBER)
} gm_recorder_calls;

extern gm_recorder_calls gm_cuda;

/* ---- hooks.c ---- */

/* One call of a driver's function. */
typedef struct gm_call {
    const void *params; /* CUPTI's struct for that function */
    const struct gm_hook *hook;
    CUcontext context;
    uint32_t correlation;
    bool is_per_thread; /* the null stream is the thread's own */
} gm_call;

/* Hooks run under one lock. `after` runs only where the call succeeded. */
typedef struct gm_hook {
    const char *name; /* without "_ptsz" or "_ptds" */
    void (*before)(const gm_call *call), (*after)(const gm_call *call);
    const void *detail;
} gm_hook;

/* Each ends with one that has no name. */
extern const gm_hook gm_code_hooks[], gm_copy_hooks[], gm_graph_hooks[], gm_launch_hooks[],
    gm_memory_hooks[], gm_object_hooks[], gm_stream_hooks[];

/* For a hook that has long to wait, or calls the dynamic loader: a library's constructor holds the
 * loader's lock, and may call the driver. */
void gm_unlock_hooks(void);
void gm_lock_hooks(void);

/* ---- log.c ---- */

typedef struct gm_piece {
    const void *bytes;
    size_t size;
} gm_piece;

bool gm_open_log(const char *folder);
/* False in a forked child, and once the log cannot be written. */
bool gm_log_is_open(void);
void gm_close_log(void);
const char *gm_log_folder(void);
/* "log-PROCESS" */
const char *gm_log_name(void);
void gm_log_pieces(gm_log_kind kind, const gm_piece *pieces, size_t count);
#define GM_LOG(kind, ...)                                                                          \
    gm_log_pieces(kind, (gm_piece[]){__VA_ARGS__},                                                 \
                  sizeof((gm_piece[]){__VA_ARGS__}) / sizeof(gm_piece))
#define GM_PIECE(object)                                                                           \
    { &(object), sizeof(object) }
/* Each sentence is logged once. */
void gm_log_problem(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Returns the blob's name, or 0. Adds to `stored` the bytes that this took on disk. */
uint64_t gm_log_blob(const void *bytes, size_t size, uint64_t *stored);
/* Of the room for contents, which all processes share. Returns what has been spent in all. */
uint64_t gm_spend_budget(uint64_t bytes);

/* ---- streams.c ---- */

/* The GPU of the call's context. */
const gm_log_device *gm_device_of(const gm_call *call);
/* The stream as the recorder's own calls must name it. */
CUstream gm_plain_stream(const gm_call *call, CUstream stream);
/* Whether its work goes into a graph, and does not run now. */
bool gm_is_capturing(const gm_call *call, CUstream stream);
gm_log_call gm_describe_call(const gm_call *call, CUstream stream);

/* ---- memory.c ---- */

/* Its `size` is 0 where the address is in no allocation of CUDA's, nor at the end of one. */
gm_log_pointer gm_locate(uint64_t address);
/* A graph's own allocation, which the driver knows only while the graph runs. */
void gm_add_graph_allocation(uint64_t base, uint64_t size);

/* ---- code.c and images.c ---- */

typedef struct gm_function {
    gm_log_function figures;
    char *symbol;
    gm_log_parameter *parameters;
    uint32_t argument_bytes;
    bool may_have_ptx;
    CUmodule module;
    uint32_t launches; /* distinct ones */
    uint32_t questions;
} gm_function;

/* The handle may be a CUkernel. NULL for a function that is not to be recorded. It may let go of
 * the hooks' lock meanwhile. */
gm_function *gm_find_function(const gm_call *call, CUfunction handle);

/* The code that a module was loaded from. */
typedef struct gm_code {
    const void *unsaved; /* the wrapper of a fat binary within the program */
    uint64_t *blobs;
    uint32_t blob_count, newer_ptx;
    char *file, *triton_cache;
} gm_code;

/* Each adds to the code's blobs. A `size` of 0 is found from the image. */
void gm_save_image(gm_code *code, const void *image, size_t size, uint32_t architecture);
void gm_save_image_file(gm_code *code, const char *path, uint32_t architecture);
bool gm_is_wrapper(const void *image);

/* ---- launches.c, questions.c and distinct.c ---- */

typedef struct gm_launch_request {
    gm_function *function;
    gm_log_shape shape;
    uint8_t *arguments;          /* padded with zeros to a multiple of 8 */
    gm_log_pointer *pointers;    /* with room for one in each 8 bytes of those */
    const gm_log_answer *answer; /* or NULL */
    gm_log_run run;
} gm_launch_request;

/* From any of the driver's structs that describe a launch. */
#define GM_SHAPE_OF(params)                                                                        \
    ((gm_log_shape){.grid = {(params)->gridDimX, (params)->gridDimY, (params)->gridDimZ},          \
                    .block = {(params)->blockDimX, (params)->blockDimY, (params)->blockDimZ},      \
                    .dynamic_smem = (params)->sharedMemBytes})
void gm_apply_attribute(gm_log_shape *shape, CUlaunchAttributeID id,
                        const CUlaunchAttributeValue *value);
/* Fills the request's arguments from either of the forms that the driver takes. */
void gm_gather_arguments(gm_launch_request *request, void **each, void **extra);
/* Finds its pointers and its distinct launch. A new one is logged with the contents of its
 * buffers, as they are once the stream's earlier work is done; and then this returns true. */
bool gm_identify_launch(const gm_call *call, CUstream stream, gm_launch_request *request);
/* As a launch or a question. */
void gm_log_request(gm_log_kind kind, uint32_t id, const gm_launch_request *request);
/* NULL where its code is not known. It may let go of the hooks' lock meanwhile. */
const gm_log_answer *gm_ask_about(const gm_launch_request *request);
void gm_log_run_of(const gm_launch_request *request);
/* Sets the run's launch and flags. Returns whether the launch is a new one. */
bool gm_match_launch(gm_launch_request *request);

/* ---- snapshot.c ---- */

/* Returns whether it read anything. It lets go of the hooks' lock meanwhile. */
bool gm_snapshot(const gm_launch_request *request, CUstream stream);

/* ---- copies.c ---- */

gm_log_copy gm_describe_3d_copy(const CUDA_MEMCPY3D *copy);

/* ---- times.c ---- */

CUptiResult gm_start_timing(void);
/* The next time that the host waits for the GPU, the times so far are to be logged. */
void gm_expect_new_time(void);
void gm_collect_new_times(void);
uint64_t gm_node_label(const char *symbol, const uint32_t grid[3]);

#endif
