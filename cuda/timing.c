#include "cuda/timing.h"

#include "cuda/microkernels.h"

#include <stdlib.h>

enum {
    EVICTION_FACTOR = 4, /* times the size of L2, whose replacement is not strictly by age */
    HOLD_CYCLES = 200000,
    WAKE_CYCLES = 100000000,
    EMPTY_RUNS = 40,
    EMPTY_TRIM = 4,
    PORTABLE_CLUSTER = 8,
    MOST_ATTRIBUTES = 2
};

static uint64_t eviction_bytes(const gm_session *session) {
    return EVICTION_FACTOR * session->backend.facts.l2_bytes;
}

gm_cuda_launch gm_empty_launch(gm_session *session) {
    return (gm_cuda_launch){gm_find_microkernel(session, "harness/nothing"), {1, 1, 1}, {32, 1, 1}};
}

static CUlaunchConfig configure(const gm_cuda_launch *launch, CUstream stream,
                                CUlaunchAttribute attributes[MOST_ATTRIBUTES]) {
    unsigned count = 0;
    if (launch->cluster[0])
        attributes[count++] = (CUlaunchAttribute){
            .id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
            .value.clusterDim = {launch->cluster[0], launch->cluster[1], launch->cluster[2]}};
    if (launch->is_cooperative)
        attributes[count++] =
            (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1};
    return (CUlaunchConfig){.gridDimX = launch->grid[0],
                            .gridDimY = launch->grid[1],
                            .gridDimZ = launch->grid[2],
                            .blockDimX = launch->block[0],
                            .blockDimY = launch->block[1],
                            .blockDimZ = launch->block[2],
                            .sharedMemBytes = launch->dynamic_smem,
                            .hStream = stream,
                            .attrs = attributes,
                            .numAttrs = count};
}

void gm_launch_on(gm_session *session, const gm_cuda_launch *launch, CUstream stream) {
    CUlaunchAttribute attributes[MOST_ATTRIBUTES];
    CUlaunchConfig config = configure(launch, stream, attributes);
    CU(session, cuLaunchKernelEx, &config, launch->function, launch->arguments, NULL);
}

void gm_launch_harness(gm_session *session, const char *kernel, uint32_t grid, uint32_t block,
                       void **arguments) {
    gm_cuda_launch launch = {.function = gm_find_microkernel(session, kernel),
                             .grid = {grid, 1, 1},
                             .block = {block, 1, 1},
                             .dynamic_smem = 0,
                             .arguments = arguments};
    gm_launch_on(session, &launch, session->stream);
}

static void hold(gm_session *session, uint32_t cycles) {
    gm_launch_harness(session, "harness/hold", 1, 1, (void *[]){&cycles});
}

void gm_prepare_timing(gm_session *session) {
    const gm_card_facts *facts = &session->backend.facts;
    if (!gm_find_microkernel(session, "harness/hold"))
        gm_cuda_fail(session, GM_UNAVAILABLE,
                     "build gpumodel with an older CUDA Toolkit: 12.9 goes back to sm_70",
                     "the %s (sm_%d%d) is older than any GPU that this gpumodel was built for",
                     facts->name, (int)facts->major, (int)facts->minor);
    CU(session, cuMemAlloc, &session->report, sizeof(gm_probe_report));
    CU(session, cuMemAlloc, &session->zeros, eviction_bytes(session));
    CU(session, cuMemsetD8Async, session->zeros, 0, eviction_bytes(session), session->stream);
    hold(session, WAKE_CYCLES);
    CU(session, cuStreamSynchronize, session->stream);
}

static int function_attribute(gm_session *session, CUfunction function,
                              CUfunction_attribute which) {
    int value = 0;
    CU(session, cuFuncGetAttribute, &value, which, function);
    return value;
}

/* 0 where the card has no clusters of that size. */
static int count_clusters(gm_session *session, const gm_cuda_launch *launch) {
    CUlaunchAttribute attributes[MOST_ATTRIBUTES];
    CUlaunchConfig config = configure(launch, session->stream, attributes);
    int clusters = 0;
    if (session->backend.facts.major < GM_FIRST_WITH_CLUSTERS)
        return 0;
    if (launch->cluster[0] * launch->cluster[1] * launch->cluster[2] > PORTABLE_CLUSTER)
        CU(session, cuFuncSetAttribute, launch->function,
           CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
    if (session->failed)
        return 0;
    CUresult result =
        session->driver.cuOccupancyMaxActiveClusters(&clusters, launch->function, &config);
    if (result != CUDA_ERROR_INVALID_CLUSTER_SIZE)
        gm_cuda_check(session, result, "cuOccupancyMaxActiveClusters");
    return clusters;
}

void gm_describe_launch(gm_session *session, const gm_cuda_launch *launch, gm_reading *reading) {
#define ATTRIBUTE(name) function_attribute(session, launch->function, CU_FUNC_ATTRIBUTE_##name)
    reading->registers = ATTRIBUTE(NUM_REGS);
    reading->static_smem = ATTRIBUTE(SHARED_SIZE_BYTES);
    reading->local_bytes = ATTRIBUTE(LOCAL_SIZE_BYTES);
    int threads = (int)(launch->block[0] * launch->block[1] * launch->block[2]), blocks = 0;
    if (threads > ATTRIBUTE(MAX_THREADS_PER_BLOCK) ||
        reading->static_smem + launch->dynamic_smem >
            (double)session->backend.facts.smem_per_block_opt_in)
        return;
    if ((int)launch->dynamic_smem > ATTRIBUTE(MAX_DYNAMIC_SHARED_SIZE_BYTES))
        CU(session, cuFuncSetAttribute, launch->function,
           CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)launch->dynamic_smem);
    CU(session, cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, launch->function, threads,
       launch->dynamic_smem);
    if (blocks && launch->cluster[0])
        reading->driver_clusters = count_clusters(session, launch);
    reading->driver_blocks = launch->cluster[0] && !reading->driver_clusters ? 0 : blocks;
}

/* The hold lets the host queue the rest, so that its own speed is not timed. */
void gm_prepare_run(gm_session *session, const gm_timed_work *trial, bool cold) {
    if (trial->restore)
        trial->restore(session, trial->data);
    hold(session, HOLD_CYCLES);
    uint32_t vectors = (uint32_t)(eviction_bytes(session) / 16);
    if (cold)
        gm_launch_harness(session, "harness/evict", vectors / GM_HARNESS_THREADS,
                          GM_HARNESS_THREADS, (void *[]){&session->zeros});
    if (trial->preload)
        trial->preload(session, trial->data);
}

double gm_time_run(gm_session *session, const gm_timed_work *trial, bool cold) {
    float milliseconds = 0;
    gm_prepare_run(session, trial, cold);
    CU(session, cuEventRecord, session->start, session->stream);
    gm_launch_on(session, &trial->launch, session->stream);
    CU(session, cuEventRecord, session->stop, session->stream);
    CU(session, cuStreamSynchronize, session->stream);
    CU(session, cuEventElapsedTime, &milliseconds, session->start, session->stop);
    return milliseconds * 1e-3;
}

static int compare_doubles(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

void gm_summarize(double *seconds, uint32_t runs, gm_reading *reading) {
    qsort(seconds, runs, sizeof *seconds, compare_doubles);
    reading->runs = runs;
    reading->seconds = (seconds[(runs - 1) / 2] + seconds[runs / 2]) / 2;
    reading->first_quartile = seconds[runs / 4];
    reading->third_quartile = seconds[runs - 1 - runs / 4];
}

static void time_runs(gm_session *session, const gm_timed_work *trial, gm_method method,
                      gm_reading *reading) {
    double seconds[GM_MAX_RUNS];
    for (uint32_t run = 0; run < method.runs; run++)
        seconds[run] = gm_time_run(session, trial, method.cold);
    gm_summarize(seconds, method.runs, reading);
}

/* A trimmed mean: the runs fall on two values 200 ns apart, between which a median jumps. */
static double time_empty_kernel(gm_session *session, bool cold) {
    if (session->empty_seconds[cold] > 0)
        return session->empty_seconds[cold];
    gm_timed_work trial = {gm_empty_launch(session)};
    double seconds[EMPTY_RUNS], sum = 0;
    for (uint32_t run = 0; run < EMPTY_RUNS; run++)
        seconds[run] = gm_time_run(session, &trial, cold);
    qsort(seconds, EMPTY_RUNS, sizeof *seconds, compare_doubles);
    for (uint32_t run = EMPTY_TRIM; run < EMPTY_RUNS - EMPTY_TRIM; run++)
        sum += seconds[run];
    return session->empty_seconds[cold] = session->failed ? 0 : sum / (EMPTY_RUNS - 2 * EMPTY_TRIM);
}

void gm_time_trial(gm_session *session, const gm_timed_work *trial, gm_method method,
                   gm_reading *reading) {
    time_runs(session, trial, method, reading);
    reading->empty_seconds = time_empty_kernel(session, method.cold);
}
