/* Reads what a new launch will find in those of its buffers and variables that decide an address or
 * a branch. Most launches have none, and so run undisturbed.
 *
 * An allocation may be a pool of many tensors, so what is read runs from each pointer to the next
 * or to the allocation's end, and a little way before the first. No stretch may take more than a
 * part of the budget that is left, so that the last launches still get their share. Pointers near
 * the start of a stretch, as in a table of rows, are followed too. */
#include "cuda/recorder/recorder.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    LEAD_BYTES = 64 << 10,
    SHORTEST_STRETCH = 16 << 10,
    PARTS_OF_BUDGET = 8,
    READS_FOR_EACH_STORE = 4, /* what is stored already costs time, though no space */
    SEARCHED_BYTES = 64 << 10,
    MOST_STORED = 256,
    PATIENCE_MS = 5000,
    LEAST_PATIENCE_MS = 100,
    POLLS_IN_MS = 20
};

typedef struct snapshot {
    uint32_t launch;
    CUstream stream; /* our own */
    char *chunk;
    bool has_read;
    gm_log_pointer *pointers; /* the arguments', and then those that were found in memory */
    size_t count, capacity;
} snapshot;

static uint64_t longest_stretch(void) {
    const char *text = getenv(GM_LOG_BUDGET_VARIABLE);
    uint64_t budget = text ? strtoull(text, NULL, 10) : 0, used = gm_spend_budget(0);
    uint64_t part = used < budget ? (budget - used) / PARTS_OF_BUDGET : 0;
    return !budget                   ? 0
           : part > SHORTEST_STRETCH ? part / SHORTEST_STRETCH * SHORTEST_STRETCH
                                     : SHORTEST_STRETCH;
}

/* A stream may be waiting for something that the host will do only after this launch. */
static bool wait_for(CUstream stream) {
    static atomic_int patience = PATIENCE_MS;
    CUevent event;
    if (gm_cuda.cuEventCreate(&event, CU_EVENT_DISABLE_TIMING))
        return false;
    CUresult state = gm_cuda.cuEventRecord(event, stream);
    struct timespec start, now;
    clock_gettime(CLOCK_MONOTONIC, &start);
    while (!state && (state = gm_cuda.cuEventQuery(event)) == CUDA_ERROR_NOT_READY) {
        clock_gettime(CLOCK_MONOTONIC, &now);
        if ((now.tv_sec - start.tv_sec) * 1000 + (now.tv_nsec - start.tv_nsec) / 1000000 >
            patience) {
            patience = patience / 2 > LEAST_PATIENCE_MS ? patience / 2 : LEAST_PATIENCE_MS;
            gm_log_problem("A stream stayed busy for too long to read the buffers of its next "
                           "launch. If it was waiting for the host, its time includes that wait.");
            break;
        }
        nanosleep(&(struct timespec){.tv_nsec = 1000000 / POLLS_IN_MS}, NULL);
        state = CUDA_SUCCESS;
    }
    gm_cuda.cuEventDestroy(event);
    return state == CUDA_SUCCESS;
}

static void find_stored(snapshot *job, uint64_t address, size_t size) {
    gm_lock_hooks();
    for (size_t at = -address % 8; at + 8 <= size && at < SEARCHED_BYTES; at += 8) {
        uint64_t word;
        memcpy(&word, job->chunk + at, sizeof word);
        gm_log_stored record = {job->launch, address + at, gm_locate(word)};
        if (!record.pointer.size)
            continue;
        GM_LOG(GM_LOG_STORED, GM_PIECE(record));
        if (job->count < job->capacity)
            job->pointers[job->count++] = record.pointer;
    }
    gm_unlock_hooks();
}

static void save(snapshot *job, uint64_t address, uint64_t end, bool follows) {
    uint64_t longest = longest_stretch();
    end = end - address > longest ? address + longest : end;
    while (address < end) {
        size_t size = end - address < GM_LOG_CHUNK_BYTES ? end - address : GM_LOG_CHUNK_BYTES;
        if (gm_cuda.cuMemcpyAsync((uintptr_t)job->chunk, address, size, job->stream) ||
            gm_cuda.cuStreamSynchronize(job->stream))
            return;
        job->has_read = true;
        if (follows)
            find_stored(job, address, size);
        follows = false;
        uint64_t stored = 0;
        bool is_zeros = !job->chunk[0] && !memcmp(job->chunk, job->chunk + 1, size - 1);
        gm_log_contents record = {.launch = job->launch,
                                  .address = address,
                                  .size = size,
                                  .blob = is_zeros ? 0 : gm_log_blob(job->chunk, size, &stored)};
        if (!is_zeros && !record.blob)
            return;
        GM_LOG(GM_LOG_CONTENTS, GM_PIECE(record));
        gm_spend_budget(stored ? stored : size / READS_FOR_EACH_STORE);
        address += size;
    }
}

static void save_from_pointer(snapshot *job, size_t index, bool follows) {
    const gm_log_pointer *pointer = &job->pointers[index];
    uint64_t address = pointer->address, end = pointer->base + pointer->size;
    bool is_first = true;
    for (size_t i = 0; i < job->count; i++) {
        uint64_t other = job->pointers[i].address;
        if (other == address && i < index)
            return;
        end = other > address && other < end ? other : end;
        is_first &= other >= address || other < pointer->base;
    }
    save(job, address, end, follows);
    if (is_first)
        save(job, address - pointer->base > LEAD_BYTES ? address - LEAD_BYTES : pointer->base,
             address, false);
}

static void save_variables(snapshot *job, const char *names, CUmodule module, bool follows) {
    for (const char *name = names; *name; name += strlen(name) + 1) {
        CUdeviceptr address;
        size_t size;
        if (gm_cuda.cuModuleGetGlobal(&address, &size, module, name))
            continue;
        gm_log_variable record = {.launch = job->launch, .address = address, .size = size};
        GM_LOG(GM_LOG_VARIABLE, GM_PIECE(record), {name, strlen(name) + 1});
        save(job, address, address + size, follows);
    }
}

static bool decides(const gm_launch_request *request, const gm_log_pointer *pointer) {
    bool found = false;
    for (uint32_t i = 0; i < request->run.pointers; i++)
        found |= request->pointers[i].address == pointer->address &&
                 request->answer->words[request->pointers[i].at / 8].decides;
    return found;
}

static const char *variables_of(const gm_launch_request *request) {
    return (const char *)(request->answer->words + request->function->argument_bytes / 8);
}

static bool has_contents(const gm_launch_request *request) {
    bool found = request->answer && *variables_of(request);
    for (uint32_t i = 0; request->answer && i < request->run.pointers; i++)
        found |= request->answer->words[request->pointers[i].at / 8].decides;
    return found;
}

static void save_all(snapshot *job, const gm_launch_request *request, CUmodule module) {
    bool follows = request->answer->uses_stored_pointers;
    memcpy(job->pointers, request->pointers, job->count * sizeof *job->pointers);
    save_variables(job, variables_of(request), module, follows);
    for (size_t i = 0; i < request->run.pointers; i++)
        if (decides(request, &job->pointers[i]))
            save_from_pointer(job, i, follows);
    for (size_t i = request->run.pointers; request->answer->stored_ones_decide && i < job->count;
         i++)
        save_from_pointer(job, i, true);
}

/* The relaxed mode keeps these calls from spoiling a graph that is being captured elsewhere. */
bool gm_snapshot(const gm_launch_request *request, CUstream stream) {
    CUmodule module = request->function->module;
    if (!has_contents(request) || !longest_stretch())
        return false;
    gm_unlock_hooks();
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    gm_cuda.cuThreadExchangeStreamCaptureMode(&mode);
    snapshot job = {.launch = request->run.launch,
                    .chunk = malloc(GM_LOG_CHUNK_BYTES),
                    .count = request->run.pointers,
                    .capacity = request->run.pointers + (size_t)MOST_STORED};
    job.pointers = calloc(job.capacity, sizeof *job.pointers);
    if (job.chunk && job.pointers && wait_for(stream) &&
        !gm_cuda.cuStreamCreate(&job.stream, CU_STREAM_NON_BLOCKING)) {
        save_all(&job, request, module);
        gm_cuda.cuStreamDestroy(job.stream);
    }
    free(job.chunk);
    free(job.pointers);
    gm_cuda.cuThreadExchangeStreamCaptureMode(&mode);
    gm_lock_hooks();
    return job.has_read;
}
