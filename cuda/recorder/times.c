/* Times come from CUPTI's activity records, which the GPU stamps as work starts and ends, with no
 * events among the program's work. CUPTI hands them over a buffer at a time, so a crash would lose
 * the last ones. They are therefore collected several times a second, whenever the host has waited
 * for a launch that is new, and at exit. */
#include "cuda/recorder/recorder.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BUFFER_BYTES = 256 << 10, PERIOD_MS = 250 };

/* Later versions of a record add only to its end. */
typedef CUpti_ActivityKernel9 kernel_record;
typedef CUpti_ActivityMemcpy5 copy_record;
typedef CUpti_ActivityMemset4 memset_record;

static pthread_mutex_t flushing = PTHREAD_MUTEX_INITIALIZER;
static bool has_ended;       /* under that lock */
static bool awaits_new_time; /* under the hooks' */

uint64_t gm_node_label(const char *symbol, const uint32_t grid[3]) {
    return gm_mix_bytes(gm_mix_bytes(0, symbol, strlen(symbol)), grid, 3 * sizeof *grid);
}

static void log_time(gm_log_time time, uint64_t start, uint64_t end) {
    time.nanoseconds = end - start;
    if (start && end >= start)
        GM_LOG(GM_LOG_TIME, GM_PIECE(time));
}

static void log_activity(const CUpti_Activity *activity) {
    if (activity->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
        const kernel_record *kernel = (const kernel_record *)activity;
        uint32_t grid[3] = {(uint32_t)kernel->gridX, (uint32_t)kernel->gridY,
                            (uint32_t)kernel->gridZ};
        uint64_t label = kernel->graphId && kernel->name ? gm_node_label(kernel->name, grid) : 0;
        log_time((gm_log_time){kernel->correlationId, .is_kernel = true, .label = label},
                 kernel->start, kernel->end);
    } else if (activity->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
        const copy_record *copy = (const copy_record *)activity;
        log_time((gm_log_time){copy->correlationId, .label = copy->bytes}, copy->start, copy->end);
    } else if (activity->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
        const memset_record *fill = (const memset_record *)activity;
        log_time((gm_log_time){fill->correlationId, .label = fill->bytes}, fill->start, fill->end);
    }
}

static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *size, size_t *most_records) {
    *buffer = malloc(BUFFER_BYTES);
    *size = *buffer ? BUFFER_BYTES : 0;
    *most_records = 0;
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t filled) {
    (void)context, (void)stream, (void)size;
    for (CUpti_Activity *activity = NULL;
         filled && gm_cuda.cuptiActivityGetNextRecord(buffer, filled, &activity) == CUPTI_SUCCESS;)
        log_activity(activity);
    free(buffer);
}

static bool flush(bool is_last) {
    if (!gm_log_is_open())
        return false;
    pthread_mutex_lock(&flushing);
    if (!has_ended)
        gm_cuda.cuptiActivityFlushAll(is_last ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
    has_ended |= is_last;
    bool goes_on = !has_ended;
    pthread_mutex_unlock(&flushing);
    return goes_on;
}

static void flush_at_exit(void) {
    flush(true);
}

static void *flush_often(void *unused) {
    do
        nanosleep(&(struct timespec){.tv_nsec = PERIOD_MS * 1000000L}, NULL);
    while (flush(false));
    return unused;
}

/* Handlers run last to first, and this one must precede those of CUPTI and the runtime, which have
 * all been registered by the first launch. */
static void start_flushing(void) {
    sigset_t all, programs;
    pthread_t thread;
    atexit(flush_at_exit);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &programs);
    if (pthread_create(&thread, NULL, flush_often, NULL) == 0)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &programs, NULL);
}

void gm_expect_new_time(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_flushing);
    awaits_new_time = true;
}

void gm_collect_new_times(void) {
    if (!awaits_new_time)
        return;
    awaits_new_time = false;
    gm_unlock_hooks();
    flush(false);
    gm_lock_hooks();
}

CUptiResult gm_start_timing(void) {
    static const CUpti_ActivityKind kinds[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                               CUPTI_ACTIVITY_KIND_MEMCPY,
                                               CUPTI_ACTIVITY_KIND_MEMSET};
    CUptiResult result = gm_cuda.cuptiActivityRegisterCallbacks(give_buffer, take_buffer);
    for (size_t i = 0; !result && i < sizeof kinds / sizeof *kinds; i++)
        result = gm_cuda.cuptiActivityEnable(kinds[i]);
    return result;
}
