#include "tests/commands/capture/mock_gpu.h"

#include <cupti.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ALLOCATIONS = 16, ALIGNMENT = 512, PENDING = 1000, PARAMETERS = 4 };
enum { LOAD = 1, LAUNCH, SYNCHRONIZE, ENCODE, CALLS };

static const char *const call_names[CALLS] = {[LOAD] = "cuModuleLoadData",
                                              [LAUNCH] = "cuLaunchKernel",
                                              [SYNCHRONIZE] = "cuCtxSynchronize",
                                              [ENCODE] = "cuTensorMapEncodeTiled"};

static struct {
    char *base;
    size_t size;
} allocations[MOST_ALLOCATIONS];
static size_t allocation_count;

uint32_t mock_dynamic_smem;

static CUpti_CallbackFunc subscriber;
static CUpti_BuffersCallbackCompleteFunc take_buffer;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static CUpti_ActivityKernel9 pending[PENDING];
static size_t pending_count, handed_count;
static uint32_t correlation;

static void call(uint32_t id, const void *params) {
    CUresult result = CUDA_SUCCESS;
    CUpti_CallbackData data = {.callbackSite = CUPTI_API_ENTER,
                               .functionParams = params,
                               .functionReturnValue = &result,
                               .context = (CUcontext)allocations,
                               .correlationId = ++correlation};
    subscriber(NULL, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
    data.callbackSite = CUPTI_API_EXIT;
    subscriber(NULL, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
}

bool mock_has_subscriber(void) {
    return subscriber != NULL;
}

void *mock_allocate(size_t bytes) {
    char *base = aligned_alloc(ALIGNMENT, bytes);
    allocations[allocation_count].base = base;
    allocations[allocation_count++].size = bytes;
    return base ? memset(base, 0, bytes) : NULL;
}

void *mock_halve_last_allocation(void) {
    size_t half = allocations[allocation_count - 1].size /= 2;
    char *base = allocations[allocation_count - 1].base + half;
    allocations[allocation_count].base = base;
    allocations[allocation_count++].size = half;
    return base;
}

void *mock_load(const char *ptx) {
    static char modules[MOST_ALLOCATIONS], *next = modules;
    CUmodule module = (CUmodule)next++;
    call(LOAD, &(cuModuleLoadData_params){&module, ptx});
    return module;
}

void mock_launch(void *module, uint32_t blocks, void **arguments) {
    call(LAUNCH, &(cuLaunchKernel_params){module, blocks, 1, 1, 32, 1, 1, mock_dynamic_smem,
                                          .kernelParams = arguments});
    pthread_mutex_lock(&lock);
    pending[pending_count++] =
        (CUpti_ActivityKernel9){.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                .correlationId = correlation,
                                .start = 1,
                                .end = 1 + 1000ULL * blocks};
    int is_full = pending_count == PENDING;
    pthread_mutex_unlock(&lock);
    if (is_full)
        cuptiActivityFlushAll(0);
}

void mock_encode_map(void *map, void *floats, uint64_t count) {
    memset(map, 1, sizeof(CUtensorMap));
    memcpy(map, (void *)&floats, sizeof floats);
    call(ENCODE, &(cuTensorMapEncodeTiled_params){.tensorMap = map,
                                                  .tensorDataType = CU_TENSOR_MAP_DATA_TYPE_FLOAT32,
                                                  .tensorRank = 1,
                                                  .globalDim = &count,
                                                  .boxDim = &(cuuint32_t){32},
                                                  .elementStrides = &(cuuint32_t){1}});
}

void mock_synchronize(void) {
    call(SYNCHRONIZE, NULL);
}

CUptiResult cuptiActivityFlushAll(uint32_t flag) {
    pthread_mutex_lock(&lock);
    take_buffer(NULL, 0, NULL, 0, pending_count);
    pending_count = handed_count = 0;
    pthread_mutex_unlock(&lock);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t size, CUpti_Activity **record) {
    if (handed_count == pending_count)
        return CUPTI_ERROR_MAX_LIMIT_REACHED;
    *record = (CUpti_Activity *)&pending[handed_count++];
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc give,
                                           CUpti_BuffersCallbackCompleteFunc take) {
    take_buffer = take;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback,
                           void *data) {
    subscriber = callback;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char **name) {
    *name = id < CALLS ? call_names[id] : NULL;
    return *name ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUresult cuMemGetAddressRange(CUdeviceptr *base, size_t *size, CUdeviceptr address) {
    for (size_t i = 0; i < allocation_count; i++)
        if (address - (uintptr_t)allocations[i].base < allocations[i].size) {
            *base = (uintptr_t)allocations[i].base;
            *size = allocations[i].size;
            return CUDA_SUCCESS;
        }
    return CUDA_ERROR_NOT_FOUND;
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute which, CUdeviceptr address) {
    const char *given = getenv("MOCK_MEMORY"), *kind = given ? given : "";
    *(unsigned *)value = which == CU_POINTER_ATTRIBUTE_IS_MANAGED ? !strcmp(kind, "managed")
                         : !strcmp(kind, "host")                  ? CU_MEMORYTYPE_HOST
                                                                  : CU_MEMORYTYPE_DEVICE;
    return CUDA_SUCCESS;
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
    memcpy((void *)to, (const void *)from, size); /* NOLINT(performance-no-int-to-ptr) */
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice device) {
    *value = which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9 : 0;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
    snprintf(name, (size_t)size, "NVIDIA H100 80GB HBM3");
    return CUDA_SUCCESS;
}

CUresult cuFuncGetName(const char **name, CUfunction function) {
    *name = getenv("MOCK_SYMBOL") ? getenv("MOCK_SYMBOL") : "walk";
    return CUDA_SUCCESS;
}

CUresult cuFuncGetModule(CUmodule *module, CUfunction function) {
    *module = (CUmodule)function;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute which, CUfunction function) {
    *value = which == CU_FUNC_ATTRIBUTE_NUM_REGS ? 16 : 0;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *at, size_t *size) {
    *at = index < 3 ? 8 * index : 20;
    *size = index < 2 ? 8 : 4;
    return index < PARAMETERS ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
