/* The work watches a flag of its own, which a thread sets at the deadline or when the task is
 * cancelled. */
#include "src/host/deadline.h"

#include <pthread.h>
#include <time.h>

enum { PAUSE_NANOSECONDS = 2000000 };

typedef struct watch {
    const gm_task *task;
    double seconds;
    gm_cancel_flag flag;
} watch;

static void *keep_watch(void *data) {
    watch *own = data;
    gm_task view = {.cancel = &own->flag};
    for (long pauses = (long)(own->seconds * 1e9 / PAUSE_NANOSECONDS);
         pauses > 0 && !gm_is_cancelled(&view) && !gm_is_cancelled(own->task); pauses--)
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NANOSECONDS}, NULL);
    gm_cancel(&own->flag);
    return NULL;
}

gm_status gm_try_for(gm_task *task, double seconds, gm_work *work, void *data) {
    watch own = {.task = task, .seconds = seconds};
    pthread_t watcher;
    if (pthread_create(&watcher, NULL, keep_watch, &own) != 0)
        return GM_CANCELLED;
    const gm_cancel_flag *before = gm_watch_cancel_flag(&own.flag);
    gm_status status = gm_run(task->arena, work, data, NULL);
    gm_watch_cancel_flag(before);
    gm_cancel(&own.flag);
    pthread_join(watcher, NULL);
    gm_check_cancel(task);
    return status;
}
