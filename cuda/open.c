/* Opening and closing a card. Nothing here or elsewhere changes one of its settings. */
#include "cuda/counters.h"
#include "cuda/job.h"
#include "cuda/microkernels.h"
#include "cuda/sequence.h"

#include <dlfcn.h>
#include <stdlib.h>

enum { LARGEST_PROBE_BYTES = 1 << 30 };

static CUdevice choose_card(gm_session *session) {
    int count = gm_count_cards(session);
    CUdevice device = 0;
    if (session->ordinal >= (uint32_t)count)
        gm_cuda_fail(session, GM_UNAVAILABLE, "cards are numbered from 0",
                     "there is no GPU %u: the driver finds %d", session->ordinal, count);
    CU(session, cuDeviceGet, &device, (int)session->ordinal);
    return device;
}

static uint64_t attribute(gm_session *session, CUdevice device, CUdevice_attribute which) {
    int value = 0;
    CU(session, cuDeviceGetAttribute, &value, which, device);
    return (uint64_t)value;
}

static void read_facts(gm_session *session, CUdevice device) {
    gm_card_facts *facts = &session->backend.facts;
    CU(session, cuDeviceGetName, facts->name, sizeof facts->name - 1, device);
#define ATTRIBUTE(name) attribute(session, device, CU_DEVICE_ATTRIBUTE_##name)
    facts->major = ATTRIBUTE(COMPUTE_CAPABILITY_MAJOR);
    facts->minor = ATTRIBUTE(COMPUTE_CAPABILITY_MINOR);
    facts->sms = ATTRIBUTE(MULTIPROCESSOR_COUNT);
    facts->clock = ATTRIBUTE(CLOCK_RATE) * 1000;
    facts->threads_per_sm = ATTRIBUTE(MAX_THREADS_PER_MULTIPROCESSOR);
    facts->smem_per_block_opt_in = ATTRIBUTE(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    facts->blocks_per_sm = ATTRIBUTE(MAX_BLOCKS_PER_MULTIPROCESSOR);
    facts->registers_per_sm = ATTRIBUTE(MAX_REGISTERS_PER_MULTIPROCESSOR);
    facts->registers_per_block = ATTRIBUTE(MAX_REGISTERS_PER_BLOCK);
    facts->smem_per_sm = ATTRIBUTE(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
    facts->integrated = ATTRIBUTE(INTEGRATED);
    facts->l2_bytes = ATTRIBUTE(L2_CACHE_SIZE);
    facts->copy_engines = ATTRIBUTE(ASYNC_ENGINE_COUNT);
    /* The clock is in kHz, and data moves on both of its edges. */
    facts->dram_bandwidth = ATTRIBUTE(MEMORY_CLOCK_RATE) * 2000;
    facts->dram_bandwidth *= ATTRIBUTE(GLOBAL_MEMORY_BUS_WIDTH) / 8;
}

static void read_memory_facts(gm_session *session) {
    gm_card_facts *facts = &session->backend.facts;
    size_t available = 0, total = 0;
    CU(session, cuMemGetInfo, &available, &total);
    facts->dram_bytes = total;
    facts->probe_bytes = LARGEST_PROBE_BYTES;
    while (facts->probe_bytes > available / 5 * 2)
        facts->probe_bytes /= 2;
}

/* A context of its own, so that a kernel that faults leaves the caller's alone. */
static void create_context(gm_session *session, CUdevice device) {
#if CUDA_VERSION >= 13000
    CU(session, cuCtxCreate, &session->context, NULL, CU_CTX_SCHED_SPIN, device);
#else
    CU(session, cuCtxCreate, &session->context, CU_CTX_SCHED_SPIN, device);
#endif
    session->entered = !session->failed;
    CU(session, cuStreamCreate, &session->stream, CU_STREAM_NON_BLOCKING);
    CU(session, cuEventCreate, &session->start, CU_EVENT_DEFAULT);
    CU(session, cuEventCreate, &session->stop, CU_EVENT_DEFAULT);
}

/* The context takes its memory, modules, streams and events with it. */
static void close_session(gm_backend *backend) {
    gm_session *session = (gm_session *)backend;
    gm_close_counters(session);
    if (session->context)
        session->driver.cuCtxDestroy(session->context);
    if (session->library)
        dlclose(session->library);
    free(session);
}

gm_status gm_backend_open(uint32_t ordinal, gm_backend **backend, gm_error *error) {
    *backend = NULL;
    gm_session *session = gm_cuda_alloc(&(gm_session){.error = error}, 1, sizeof *session);
    if (!session)
        return GM_NO_MEMORY;
    *session = (gm_session){.backend = {.open_counters = gm_open_counters,
                                        .run_probe = gm_run_probe,
                                        .run_job = gm_run_job,
                                        .time_host = gm_time_host,
                                        .run_sequence = gm_run_sequence,
                                        .probe_ptx = gm_probe_ptx,
                                        .close = close_session},
                            .error = error,
                            .ordinal = ordinal};
    gm_load_driver(session);
    if (!session->failed) {
        CUdevice device = choose_card(session);
        read_facts(session, device);
        create_context(session, device);
        gm_prepare_timing(session);
        read_memory_facts(session);
    }
    gm_status status = gm_cuda_leave(session);
    if (status == GM_OK)
        *backend = &session->backend;
    else
        close_session(&session->backend);
    return status;
}
