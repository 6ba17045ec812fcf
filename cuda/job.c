#include "cuda/job.h"

#include "cuda/counters.h"
#include "cuda/microkernels.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_RUNS = 21, FEWEST_DEFAULT_RUNS = 3 };
static const double default_seconds = 1;

void gm_load_image(gm_session *session, const void *image, const char *entry,
                   gm_loaded_job *loaded) {
    if (session->failed)
        return;
    char log[1024] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)(sizeof log - 1)}; /* NOLINT(performance-no-int-to-ptr) */
    CUresult result =
        session->driver.cuModuleLoadDataEx(&loaded->module, image, 2, options, values);
    if (result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
        gm_cuda_fail(session, GM_UNAVAILABLE, "update the driver, or use an older compiler",
                     "the NVIDIA driver is too old for this kernel's PTX");
    if (result == CUDA_ERROR_INVALID_PTX || result == CUDA_ERROR_NO_BINARY_FOR_GPU)
        gm_cuda_fail(session, GM_INVALID, NULL, "the driver cannot compile the PTX for the %s:\n%s",
                     session->backend.facts.name, log);
    gm_cuda_check(session, result, "cuModuleLoadDataEx");
    CU(session, cuModuleGetFunction, &loaded->launch.function, loaded->module, entry);
}

static void copy_arguments(gm_session *session, gm_loaded_job *loaded) {
    const gm_job *job = loaded->job;
    void **arguments = gm_cuda_alloc(session, job->argument_count, sizeof *arguments);
    loaded->launch.arguments = arguments;
    for (size_t i = 0; !session->failed && i < job->argument_count; i++) {
        arguments[i] = gm_cuda_alloc(session, job->arguments[i].size, 1);
        if (arguments[i] && job->arguments[i].bytes)
            memcpy(arguments[i], job->arguments[i].bytes, job->arguments[i].size);
    }
}

void gm_load_job(gm_session *session, const gm_job *job, gm_loaded_job *loaded,
                 gm_reading *reading) {
    *loaded = (gm_loaded_job){job, .launch.dynamic_smem = job->dynamic_smem,
                              .launch.is_cooperative = job->is_cooperative};
    memcpy(loaded->launch.cluster, job->cluster, sizeof job->cluster);
    memcpy(loaded->launch.grid, job->grid, sizeof job->grid);
    memcpy(loaded->launch.block, job->block, sizeof job->block);
    if (job->ptx)
        gm_load_image(session, job->ptx, job->entry, loaded);
    else
        gm_load_source(session, job, loaded);
    gm_describe_launch(session, &loaded->launch, reading);
    if (reading->driver_blocks > 0) {
        copy_arguments(session, loaded);
        gm_load_memory(session, loaded);
    }
}

void gm_unload_job(gm_session *session, gm_loaded_job *loaded) {
    for (size_t i = 0; loaded->launch.arguments && i < loaded->job->argument_count; i++)
        free(loaded->launch.arguments[i]);
    free(loaded->launch.arguments);
    gm_unload_memory(session, loaded);
    if (loaded->module)
        session->driver.cuModuleUnload(loaded->module);
}

uint32_t gm_default_runs(double seconds) {
    if (seconds * DEFAULT_RUNS <= default_seconds)
        return DEFAULT_RUNS;
    uint32_t runs = (uint32_t)(default_seconds / seconds);
    return runs > FEWEST_DEFAULT_RUNS ? runs : FEWEST_DEFAULT_RUNS;
}

static void measure(gm_session *session, gm_loaded_job *loaded, gm_method method,
                    gm_reading *reading) {
    gm_timed_work trial = {loaded->launch, .data = loaded};
    double first = gm_time_run(session, &trial, false);
    reading->errors = gm_review_memory(session, loaded);
    trial.restore = gm_restore_memory;
    method.runs = method.runs ? method.runs : gm_default_runs(first);
    if (!method.cold)
        gm_time_run(session, &trial, false);
    gm_time_trial(session, &trial, method, reading);
    gm_read_counters(session, &trial, method, reading);
}

gm_status gm_run_job(gm_backend *backend, const gm_job *job, gm_method method, gm_reading *reading,
                     gm_error *error) {
    gm_session *session = gm_cuda_enter(backend, error);
    gm_loaded_job loaded;
    *reading = (gm_reading){0};
    gm_free_probe_buffers(session);
    gm_load_job(session, job, &loaded, reading);
    if (!session->failed && reading->driver_blocks > 0)
        measure(session, &loaded, method, reading);
    gm_unload_job(session, &loaded);
    return gm_cuda_leave(session);
}
