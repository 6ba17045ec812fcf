/* A library that loads a module as it is opened, while another thread is loading one too. */
#include "tests/commands/capture/mock_gpu.h"

#include <pthread.h>
#include <time.h>

static void *load(void *unused) {
    mock_load("");
    return unused;
}

__attribute__((constructor)) static void start(void) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, load, NULL) == 0)
        pthread_detach(thread);
    nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    load(NULL);
}
