#include "cuda/session.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void gm_cuda_fail(gm_session *session, gm_status status, const char *hint, const char *format,
                  ...) {
    if (session->failed)
        return;
    session->failed = true;
    gm_error *error = session->error;
    *error = (gm_error){.status = status};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    snprintf(error->hint, sizeof error->hint, "%s", hint ? hint : "");
}

static bool is_kernel_fault(CUresult result) {
    return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_ASSERT ||
           (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED);
}

bool gm_cuda_check(gm_session *session, CUresult result, const char *call) {
    if (result == CUDA_SUCCESS)
        return true;
    const char *name = NULL, *meaning = NULL;
    session->driver.cuGetErrorName(result, &name);
    session->driver.cuGetErrorString(result, &meaning);
    name = name ? name : "an unknown error";
    meaning = meaning ? meaning : "the driver does not explain it";
    if (result == CUDA_ERROR_LAUNCH_TIMEOUT)
        gm_cuda_fail(session, GM_UNAVAILABLE,
                     "shorten the launch, or use a GPU that drives no display: the watchdog of one "
                     "that does allows a few seconds",
                     "the kernel ran past the GPU's time limit, and the driver's watchdog stopped "
                     "it (%s)",
                     name);
    else if (result == CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE)
        gm_cuda_fail(session, GM_INVALID, "launch fewer blocks; gpumodel analyze says how many fit",
                     "the GPU cannot hold all the blocks of this cooperative launch at once");
    else if (is_kernel_fault(result))
        gm_cuda_fail(
            session, GM_INVALID,
            "gpumodel analyze --exact checks every block; compute-sanitizer finds the line",
            "the kernel failed on the GPU: %s (%s)", meaning, name);
    else
        gm_cuda_fail(session, GM_UNAVAILABLE,
                     result == CUDA_ERROR_OUT_OF_MEMORY
                         ? "nvidia-smi shows what holds the card's memory"
                         : "nvidia-smi shows the state of the card and its driver",
                     "the GPU cannot be used: %s failed with %s (%s)", call, name, meaning);
    return false;
}

void *gm_cuda_alloc(gm_session *session, size_t count, size_t size) {
    void *memory = session->failed ? NULL : calloc(count ? count : 1, size);
    if (!memory)
        gm_cuda_fail(session, GM_NO_MEMORY, NULL, "out of memory");
    return memory;
}

gm_session *gm_cuda_enter(gm_backend *backend, gm_error *error) {
    gm_session *session = (gm_session *)backend;
    session->error = error;
    session->failed = false;
    CU(session, cuCtxPushCurrent, session->context);
    session->entered = !session->failed;
    return session;
}

gm_status gm_cuda_leave(gm_session *session) {
    CUcontext popped;
    if (session->entered)
        session->driver.cuCtxPopCurrent(&popped);
    session->entered = false;
    return session->failed ? (gm_status)session->error->status : GM_OK;
}
