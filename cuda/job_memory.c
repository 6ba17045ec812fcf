/* A job's buffers and variables. What a launch changes is put back before the next, since a kernel
 * that appends, sorts or converges would otherwise do other work each time. */
#include "cuda/job.h"
#include "cuda/microkernels.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STAGING_BYTES = 64 << 20, SMALLEST_SHARE = 1 << 20, MOST_THREADS = 16 };

typedef struct share {
    const gm_job *job;
    const void *contents;
    uint64_t offset;
    uint8_t *out;
    size_t bytes;
    pthread_t thread;
    bool threaded;
} share;

static void *fill_share(void *data) {
    const share *part = data;
    part->job->fill(part->contents, part->offset, part->out, part->bytes);
    return NULL;
}

static void fill_in_parallel(share whole) {
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    size_t threads = cores < 1 ? 1 : cores < MOST_THREADS ? (size_t)cores : MOST_THREADS;
    size_t each = (whole.bytes / threads / SMALLEST_SHARE + 1) * SMALLEST_SHARE, count = 0;
    share parts[MOST_THREADS];
    for (size_t done = 0; done < whole.bytes; done += each) {
        share *part = &parts[count++];
        *part = (share){.job = whole.job,
                        .contents = whole.contents,
                        .offset = whole.offset + done,
                        .out = whole.out + done,
                        .bytes = each < whole.bytes - done ? each : whole.bytes - done};
        part->threaded =
            done + each < whole.bytes && pthread_create(&part->thread, NULL, fill_share, part) == 0;
        if (!part->threaded)
            fill_share(part);
    }
    for (size_t i = 0; i < count; i++)
        if (parts[i].threaded)
            pthread_join(parts[i].thread, NULL);
}

static void upload(gm_session *session, const gm_job *job, const void *contents,
                   CUdeviceptr address, uint64_t bytes) {
    if (!session->staging)
        CU(session, cuMemAllocHost, &session->staging, STAGING_BYTES);
    for (uint64_t done = 0; !session->failed && done < bytes; done += STAGING_BYTES) {
        size_t piece = bytes - done < STAGING_BYTES ? (size_t)(bytes - done) : STAGING_BYTES;
        fill_in_parallel((share){.job = job,
                                 .contents = contents,
                                 .offset = done,
                                 .out = session->staging,
                                 .bytes = piece});
        CU(session, cuMemcpyHtoDAsync, address + done, session->staging, piece, session->stream);
        CU(session, cuStreamSynchronize, session->stream);
    }
}

static void check_room(gm_session *session, const gm_job *job) {
    size_t available = 0, total = 0;
    uint64_t needed = 0;
    for (size_t i = 0; i < job->memory_count; i++)
        needed += job->memory[i].symbol ? 0 : job->memory[i].bytes;
    CU(session, cuMemGetInfo, &available, &total);
    if (needed > available)
        gm_cuda_fail(session, GM_UNAVAILABLE,
                     "use smaller buffers; nvidia-smi shows what holds the card's memory",
                     "the kernel's buffers take %llu MiB, and the GPU has %zu MiB free",
                     (unsigned long long)(needed >> 20), available >> 20);
}

/* A variable that the kernel never uses may have been dropped by the compiler. */
static void place(gm_session *session, CUmodule module, const gm_job_memory *wanted,
                  gm_loaded_memory *memory) {
    size_t bytes = wanted->bytes;
    if (!wanted->symbol) {
        CU(session, cuMemAlloc, &memory->address, bytes ? bytes : 1); /* the driver refuses 0 */
    } else {
        CUresult result =
            session->driver.cuModuleGetGlobal(&memory->address, &bytes, module, wanted->symbol);
        if (result == CUDA_ERROR_NOT_FOUND && wanted->contents)
            gm_cuda_fail(session, GM_INVALID, "make it a plain global, or compile with nvcc",
                         "the compiled kernel has no variable '%s' to fill", wanted->symbol);
        if (result == CUDA_ERROR_NOT_FOUND || !gm_cuda_check(session, result, "cuModuleGetGlobal"))
            bytes = 0;
    }
    memory->bytes = bytes;
}

/* Where there is no room for the copy, the host fills the memory again each time. */
static void keep_original(gm_session *session, gm_loaded_memory *memory) {
    memory->changes = memory->bytes > 0;
    if (memory->bytes &&
        session->driver.cuMemAlloc(&memory->original, memory->bytes) == CUDA_SUCCESS)
        CU(session, cuMemcpyDtoDAsync, memory->original, memory->address, memory->bytes,
           session->stream);
}

void gm_load_memory(gm_session *session, gm_loaded_job *loaded) {
    const gm_job *job = loaded->job;
    check_room(session, job);
    loaded->memory = gm_cuda_alloc(session, job->memory_count, sizeof *loaded->memory);
    for (size_t i = 0; !session->failed && i < job->memory_count; i++) {
        gm_loaded_memory *memory = &loaded->memory[i];
        place(session, loaded->module, &job->memory[i], memory);
        if (job->memory[i].contents)
            upload(session, job, job->memory[i].contents, memory->address, memory->bytes);
    }
    gm_create_textures(session, loaded);
    gm_place_objects(session, loaded);
    for (size_t i = 0; !session->failed && i < job->memory_count; i++)
        keep_original(session, &loaded->memory[i]);
}

static void drop_original(gm_session *session, gm_loaded_memory *memory) {
    if (memory->original)
        session->driver.cuMemFree(memory->original);
    memory->original = 0;
}

void gm_unload_memory(gm_session *session, gm_loaded_job *loaded) {
    gm_destroy_textures(session, loaded);
    for (size_t i = 0; loaded->memory && i < loaded->job->memory_count; i++) {
        drop_original(session, &loaded->memory[i]);
        if (loaded->memory[i].address && !loaded->job->memory[i].symbol)
            session->driver.cuMemFree(loaded->memory[i].address);
    }
    free(loaded->memory);
}

static bool differ(gm_session *session, CUdeviceptr first, CUdeviceptr second, uint64_t bytes) {
    uint32_t found = 0;
    CU(session, cuMemsetD8Async, session->report, 0, sizeof found, session->stream);
    gm_launch_harness(session, "harness/compare", (uint32_t)session->backend.facts.sms * 8,
                      GM_HARNESS_THREADS, (void *[]){&first, &second, &bytes, &session->report});
    CU(session, cuMemcpyDtoHAsync, &found, session->report, sizeof found, session->stream);
    CU(session, cuStreamSynchronize, session->stream);
    return found != 0;
}

static bool is_as_expected(gm_session *session, const gm_job *job, const void *expected,
                           const gm_loaded_memory *memory) {
    CUdeviceptr right = 0;
    CU(session, cuMemAlloc, &right, memory->bytes);
    upload(session, job, expected, right, memory->bytes);
    bool same = !differ(session, memory->address, right, memory->bytes);
    if (right)
        session->driver.cuMemFree(right);
    return same;
}

uint32_t gm_review_memory(gm_session *session, gm_loaded_job *loaded) {
    const gm_job *job = loaded->job;
    uint32_t wrong = 0;
    for (size_t i = 0; i < job->memory_count; i++) {
        gm_loaded_memory *memory = &loaded->memory[i];
        if (job->memory[i].expected)
            wrong += !is_as_expected(session, job, job->memory[i].expected, memory);
        if (memory->original)
            memory->changes = differ(session, memory->address, memory->original, memory->bytes);
        if (!memory->changes)
            drop_original(session, memory);
    }
    return wrong;
}

void gm_restore_memory(gm_session *session, void *loaded_job) {
    const gm_loaded_job *loaded = loaded_job;
    bool is_refilled = false;
    for (size_t i = 0; i < loaded->job->memory_count; i++) {
        const gm_loaded_memory *memory = &loaded->memory[i];
        const void *contents = loaded->job->memory[i].contents;
        if (memory->original) {
            CU(session, cuMemcpyDtoDAsync, memory->address, memory->original, memory->bytes,
               session->stream);
        } else if (memory->changes && contents) {
            upload(session, loaded->job, contents, memory->address, memory->bytes);
            is_refilled = true;
        }
    }
    if (is_refilled)
        gm_place_objects(session, loaded);
    for (size_t i = 0; i < loaded->job->texture_count; i++)
        gm_restore_texture(session, &loaded->textures[i]);
}
