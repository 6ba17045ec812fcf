/* The driver, NVRTC and CUPTI are opened at run time, so one binary runs with and without them. */
#include "cuda/build.h"
#include "cuda/session.h"
#include "src/host/toolkit.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* NVIDIA's libraries start threads, and cannot be unloaded safely. */
enum { OPEN_FLAGS = RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE, LONGEST_PATH = 4096 };

const char *gm_toolkit_with(const char *file) {
    const char *folder;
    char path[LONGEST_PATH];
    for (size_t i = 0; (folder = gm_toolkit_folder(i, GM_TOOLKIT_ROOT)); i++)
        if (snprintf(path, sizeof path, "%s/%s", folder, file) < (int)sizeof path &&
            access(path, R_OK) == 0)
            break;
    return folder;
}

void *gm_open_toolkit_library(const char *name) {
    static const char *const folders[] = {"lib64", "lib", "extras/CUPTI/lib64"};
    char soname[64], file[128], path[LONGEST_PATH];
    snprintf(soname, sizeof soname, "lib%s.so.%d", name, CUDA_VERSION / 1000);
    void *library = dlopen(soname, OPEN_FLAGS);
    for (size_t i = 0; !library && i < sizeof folders / sizeof *folders; i++) {
        snprintf(file, sizeof file, "%s/%s", folders[i], soname);
        const char *root = gm_toolkit_with(file);
        if (root) {
            snprintf(path, sizeof path, "%s/%s", root, file);
            library = dlopen(path, OPEN_FLAGS);
        }
    }
    return library;
}

const char *gm_find_calls(void *library, const char *const *symbols, size_t count, void *table) {
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(library, symbols[i]);
        if (!address)
            return symbols[i];
        memcpy((char *)table + i * sizeof address, &address, sizeof address);
    }
    return NULL;
}

static void fail_without_driver(gm_session *session, const char *cause) {
    gm_cuda_fail(session, GM_UNAVAILABLE,
                 "install NVIDIA's driver, or start the container with --gpus all; the other "
                 "commands need no GPU",
                 "no NVIDIA driver was found (%s)", cause);
}

/* The microkernels are PTX, which a driver older than the toolkit cannot compile. */
static void check_version(gm_session *session) {
    static const char *const symbol = "cuDriverGetVersion";
    __typeof__(cuDriverGetVersion) *get_version;
    int version = 0;
    if (gm_find_calls(session->library, &symbol, 1, &get_version) ||
        get_version(&version) != CUDA_SUCCESS)
        fail_without_driver(session, "libcuda.so.1 is only a stub");
    else if (version < CUDA_VERSION)
        gm_cuda_fail(session, GM_UNAVAILABLE,
                     "update the driver, or build gpumodel with a CUDA Toolkit no newer than it",
                     "the NVIDIA driver is too old: it supports CUDA %d.%d, and this gpumodel was "
                     "built with CUDA %d.%d",
                     version / 1000, version % 1000 / 10, CUDA_VERSION / 1000,
                     CUDA_VERSION % 1000 / 10);
    session->backend.facts.driver_version = version;
}

void gm_load_driver(gm_session *session) {
    static const char *const symbols[] = {GM_DRIVER_CALLS(GM_CALL_SYMBOL)};
    session->library = dlopen("libcuda.so.1", OPEN_FLAGS);
    if (!session->library) {
        fail_without_driver(session, dlerror());
        return;
    }
    check_version(session);
    const char *missing = gm_find_calls(session->library, symbols, sizeof symbols / sizeof *symbols,
                                        &session->driver);
    if (missing)
        gm_cuda_fail(session, GM_UNAVAILABLE, "update the driver",
                     "the NVIDIA driver is too old: it lacks %s", missing);
}

int gm_count_cards(gm_session *session) {
    int count = 0;
    CUresult started = session->driver.cuInit(0);
    if (started != CUDA_ERROR_NO_DEVICE && gm_cuda_check(session, started, "cuInit"))
        CU(session, cuDeviceGetCount, &count);
    if (!count)
        gm_cuda_fail(session, GM_UNAVAILABLE,
                     getenv("CUDA_VISIBLE_DEVICES")
                         ? "CUDA_VISIBLE_DEVICES is set, and may hide it"
                         : "nvidia-smi lists the cards; start a container with --gpus all",
                     "the NVIDIA driver is installed, but it finds no GPU");
    return count;
}
