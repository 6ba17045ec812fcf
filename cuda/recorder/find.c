/* The one file here that is part of the library, and not of the recorder. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): dladdr */
#include "cuda/recorder.h"

#include "cuda/session.h"

#include <dlfcn.h>
#include <stdio.h>

extern const unsigned char gm_recorder_bytes[];
extern const unsigned long gm_recorder_bytes_size;

static void find_cupti(gm_session *session, gm_recorder *recorder) {
    void *library = gm_open_toolkit_library("cupti");
    void *function = library ? dlsym(library, "cuptiGetResultString") : NULL;
    Dl_info place;
    if (function && dladdr(function, &place))
        snprintf(recorder->cupti, sizeof recorder->cupti, "%s", place.dli_fname);
    else
        gm_cuda_fail(session, GM_UNAVAILABLE,
                     "set CUDA_HOME to a toolkit that has it, or put its folder on LD_LIBRARY_PATH",
                     "capture needs CUPTI, and libcupti.so.%d was not found", CUDA_VERSION / 1000);
    if (library)
        dlclose(library);
}

gm_status gm_find_recorder(gm_recorder *recorder, gm_error *error) {
    gm_session session = {.error = error};
    *recorder = (gm_recorder){.library = gm_recorder_bytes, .size = gm_recorder_bytes_size};
    gm_load_driver(&session);
    if (!session.failed)
        gm_count_cards(&session);
    if (!session.failed)
        find_cupti(&session, recorder);
    if (session.library)
        dlclose(session.library);
    return gm_cuda_leave(&session);
}
