#include "src/host/workers.h"

#include <pthread.h>
#include <unistd.h>

/* The readers recurse, and a Mac's threads have only 512 KiB by default. */
enum { STACK_BYTES = 8 << 20, MOST_THREADS = 256 };

typedef struct queue {
    gm_worker_function *job;
    void *data;
    const gm_sweep_options *options;
    const gm_task *task;
    size_t count, next, done;
    pthread_mutex_t lock;
} queue;

static void *work(void *data) {
    queue *jobs = data;
    gm_watch_cancel_flag(jobs->task->cancel);
    pthread_mutex_lock(&jobs->lock);
    while (jobs->next < jobs->count && !gm_is_cancelled(jobs->task)) {
        size_t index = jobs->next++;
        pthread_mutex_unlock(&jobs->lock);
        bool goes_on = jobs->job(index, jobs->data);
        pthread_mutex_lock(&jobs->lock);
        if (!goes_on)
            jobs->next = jobs->count;
        jobs->done++;
        if (jobs->options->progress)
            jobs->options->progress("runs", jobs->done, jobs->count, jobs->options->progress_data);
    }
    pthread_mutex_unlock(&jobs->lock);
    return NULL;
}

static size_t start_threads(pthread_t *threads, size_t wanted, queue *jobs) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes))
        return 0;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    size_t started = 0;
    while (started < wanted && !pthread_create(&threads[started], &attributes, work, jobs))
        started++;
    pthread_attr_destroy(&attributes);
    return started;
}

void gm_run_jobs(gm_task *task, gm_worker_function *job, void *data, size_t count,
                 const gm_sweep_options *options) {
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    size_t wanted = options->threads ? options->threads : (size_t)GM_MAX(cores, 1L);
    wanted = GM_MIN(GM_MIN(wanted, count), (size_t)MOST_THREADS);
    pthread_t threads[MOST_THREADS];
    queue jobs = {.job = job, .data = data, .options = options, .task = task, .count = count};
    if (pthread_mutex_init(&jobs.lock, NULL))
        gm_fail_no_memory(task);
    size_t started = start_threads(threads, wanted ? wanted - 1 : 0, &jobs);
    work(&jobs);
    while (started)
        pthread_join(threads[--started], NULL);
    pthread_mutex_destroy(&jobs.lock);
    gm_check_cancel(task);
}
