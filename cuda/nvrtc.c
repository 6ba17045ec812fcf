/* CUDA source to code that the driver loads, with NVRTC. */
#include "cuda/job.h"

#include <dlfcn.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NVRTC_CALLS(X)                                                                             \
    X(nvrtcGetErrorString)                                                                         \
    X(nvrtcGetNumSupportedArchs)                                                                   \
    X(nvrtcGetSupportedArchs)                                                                      \
    X(nvrtcCreateProgram)                                                                          \
    X(nvrtcDestroyProgram)                                                                         \
    X(nvrtcAddNameExpression)                                                                      \
    X(nvrtcCompileProgram)                                                                         \
    X(nvrtcGetProgramLogSize)                                                                      \
    X(nvrtcGetProgramLog)                                                                          \
    X(nvrtcGetLoweredName)                                                                         \
    X(nvrtcGetCUBINSize)                                                                           \
    X(nvrtcGetCUBIN)                                                                               \
    X(nvrtcGetPTXSize)                                                                             \
    X(nvrtcGetPTX)

typedef struct compiler {
    gm_session *session;
    struct {
        NVRTC_CALLS(GM_CALL_MEMBER)
    } calls;
    nvrtcProgram program;
    bool knows_the_card; /* else it makes PTX for an older one */
} compiler;

#define NVRTC(nvrtc, call, ...)                                                                    \
    (void)(!(nvrtc)->session->failed && check(nvrtc, (nvrtc)->calls.call(__VA_ARGS__), #call))

static bool check(compiler *nvrtc, nvrtcResult result, const char *call) {
    if (result != NVRTC_SUCCESS)
        gm_cuda_fail(nvrtc->session, GM_UNAVAILABLE, NULL, "%s failed with %s", call,
                     nvrtc->calls.nvrtcGetErrorString(result));
    return result == NVRTC_SUCCESS;
}

static void choose_architecture(compiler *nvrtc, char *flag, size_t size) {
    const gm_card_facts *facts = &nvrtc->session->backend.facts;
    int count = 0, card = (int)(facts->major * 10 + facts->minor), nearest = 0;
    NVRTC(nvrtc, nvrtcGetNumSupportedArchs, &count);
    int *known = gm_cuda_alloc(nvrtc->session, (size_t)count, sizeof *known);
    NVRTC(nvrtc, nvrtcGetSupportedArchs, known);
    for (int i = 0; known && i < count; i++)
        if (known[i] <= card && known[i] > nearest)
            nearest = known[i];
    free(known);
    nvrtc->knows_the_card = nearest == card;
    /* The suffix admits the instructions that only this architecture has. */
    bool is_specific = nvrtc->knows_the_card && facts->major >= GM_FIRST_WITH_CLUSTERS;
    snprintf(flag, size, "-arch=%s_%d%s", nvrtc->knows_the_card ? "sm" : "compute", nearest,
             is_specific ? "a" : "");
}

static void fail_with_log(compiler *nvrtc) {
    size_t size = 0;
    NVRTC(nvrtc, nvrtcGetProgramLogSize, nvrtc->program, &size);
    char *log = gm_cuda_alloc(nvrtc->session, size + 1, 1);
    NVRTC(nvrtc, nvrtcGetProgramLog, nvrtc->program, log);
    if (log)
        gm_cuda_fail(
            nvrtc->session, GM_INVALID,
            "gpumodel measure --emit prints what it was given; device code that needs the host's "
            "headers needs nvcc",
            "NVRTC cannot compile the kernel:\n%s", log);
    free(log);
}

static void compile(compiler *nvrtc) {
    char architecture[32], include[4096], cccl[4096];
    choose_architecture(nvrtc, architecture, sizeof architecture);
    const char *root = gm_toolkit_with("include/cuda_fp16.h");
    snprintf(include, sizeof include, "-I%s/include", root ? root : "");
    snprintf(cccl, sizeof cccl, "-I%s/include/cccl", root ? root : "");
    const char *flags[] = {architecture, "-default-device", "-w", include, cccl};
    if (nvrtc->session->failed)
        return;
    nvrtcResult result =
        nvrtc->calls.nvrtcCompileProgram(nvrtc->program, sizeof flags / sizeof *flags, flags);
    if (result == NVRTC_ERROR_COMPILATION)
        fail_with_log(nvrtc);
    check(nvrtc, result, "nvrtcCompileProgram");
}

static void load_output(compiler *nvrtc, const gm_job *job, gm_loaded_job *loaded) {
    size_t size = 0;
    const char *entry = NULL;
    NVRTC(nvrtc, nvrtcGetLoweredName, nvrtc->program, job->entry, &entry);
    if (nvrtc->knows_the_card)
        NVRTC(nvrtc, nvrtcGetCUBINSize, nvrtc->program, &size);
    else
        NVRTC(nvrtc, nvrtcGetPTXSize, nvrtc->program, &size);
    char *image = gm_cuda_alloc(nvrtc->session, size, 1);
    if (nvrtc->knows_the_card)
        NVRTC(nvrtc, nvrtcGetCUBIN, nvrtc->program, image);
    else
        NVRTC(nvrtc, nvrtcGetPTX, nvrtc->program, image);
    gm_load_image(nvrtc->session, image, entry, loaded);
    free(image);
}

void gm_load_source(gm_session *session, const gm_job *job, gm_loaded_job *loaded) {
    static const char *const symbols[] = {NVRTC_CALLS(GM_CALL_SYMBOL)};
    compiler nvrtc = {session};
    void *library = gm_open_toolkit_library("nvrtc");
    if (!library || gm_find_calls(library, symbols, sizeof symbols / sizeof *symbols, &nvrtc.calls))
        gm_cuda_fail(session, GM_UNAVAILABLE,
                     "install the CUDA Toolkit, or set CUDA_HOME or LD_LIBRARY_PATH to where it is",
                     "compiling this kernel needs NVRTC (libnvrtc.so.%d), which was not found",
                     CUDA_VERSION / 1000);
    else
        NVRTC(&nvrtc, nvrtcCreateProgram, &nvrtc.program, job->cuda, job->path, 0, NULL, NULL);
    if (nvrtc.program) {
        NVRTC(&nvrtc, nvrtcAddNameExpression, nvrtc.program, job->entry);
        compile(&nvrtc);
        load_output(&nvrtc, job, loaded);
        nvrtc.calls.nvrtcDestroyProgram(&nvrtc.program);
    }
    if (library)
        dlclose(library);
}
