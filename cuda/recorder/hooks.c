/* The way in. The driver calls InitializeInjection() from cuInit(), and from then on CUPTI reports
 * just those of the driver's functions that have a hook. The runtime, static or not, is built on
 * them. */
#include "cuda/recorder/recorder.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A newer CUPTI than the one compiled with has more of them. */
enum { MOST_CALLBACKS = 2048 };

gm_recorder_calls gm_cuda;

static struct {
    const gm_hook *hook;
    bool is_per_thread;
} callbacks[MOST_CALLBACKS];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool is_in_hook;

void gm_lock_hooks(void) {
    pthread_mutex_lock(&lock);
}

void gm_unlock_hooks(void) {
    pthread_mutex_unlock(&lock);
}

static void on_driver_call(CUpti_CallbackId id, const CUpti_CallbackData *data) {
    const gm_hook *hook = id < MOST_CALLBACKS ? callbacks[id].hook : NULL;
    if (!hook || is_in_hook)
        return;
    bool is_before = data->callbackSite == CUPTI_API_ENTER;
    CUresult result = is_before ? CUDA_SUCCESS : *(const CUresult *)data->functionReturnValue;
    void (*run)(const gm_call *) = is_before ? hook->before : hook->after;
    if (!run || result != CUDA_SUCCESS)
        return;
    is_in_hook = true;
    gm_lock_hooks();
    run(&(gm_call){.params = data->functionParams,
                   .hook = hook,
                   .context = data->context,
                   .correlation = data->correlationId,
                   .is_per_thread = callbacks[id].is_per_thread});
    gm_unlock_hooks();
    is_in_hook = false;
}

static void CUPTIAPI on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *data) {
    (void)unused, (void)domain;
    int programs_errno = errno;
    if (gm_log_is_open())
        on_driver_call(id, data);
    errno = programs_errno;
}

static const gm_hook *hook_named(const char *name, size_t length) {
    static const gm_hook *const lists[] = {gm_code_hooks,   gm_copy_hooks,   gm_graph_hooks,
                                           gm_launch_hooks, gm_memory_hooks, gm_object_hooks,
                                           gm_stream_hooks};
    for (size_t i = 0; i < sizeof lists / sizeof(const gm_hook *); i++)
        for (const gm_hook *hook = lists[i]; hook->name; hook++)
            if (strlen(hook->name) == length && !memcmp(hook->name, name, length))
                return hook;
    return NULL;
}

static CUptiResult subscribe(void) {
    CUpti_SubscriberHandle subscriber;
    CUptiResult result = gm_cuda.cuptiSubscribe(&subscriber, on_callback, NULL);
    for (uint32_t id = 1; result == CUPTI_SUCCESS && id < MOST_CALLBACKS; id++) {
        const char *name = NULL;
        if (gm_cuda.cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) || !name)
            continue;
        const char *suffix = strstr(name, "_pt");
        callbacks[id].is_per_thread = suffix != NULL;
        callbacks[id].hook = hook_named(name, suffix ? (size_t)(suffix - name) : strlen(name));
        if (callbacks[id].hook)
            result = gm_cuda.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
    }
    return result;
}

static bool find_call(void *library, const char *symbol, void *member) {
    void *address = library ? dlsym(library, symbol) : NULL;
    memcpy(member, &address, sizeof address);
    if (!address)
        gm_log_problem("Nothing was recorded in a process whose driver or CUPTI lacks %s.", symbol);
    return address != NULL;
}

/* Two copies of CUPTI cannot share a process, so one that the program has or would find, as
 * PyTorch does, comes before the toolkit's. */
static bool find_calls(void) {
    char soname[32];
    snprintf(soname, sizeof soname, "libcupti.so.%d", CUDA_VERSION / 1000);
    const char *path = getenv(GM_LOG_CUPTI_VARIABLE);
    void *driver = dlopen("libcuda.so.1", RTLD_NOW), *cupti = dlopen(soname, RTLD_NOW);
    if (!cupti && path)
        cupti = dlopen(path, RTLD_NOW);
#define QUOTE(name) #name
#define IN_DRIVER(name) find_call(driver, QUOTE(name), &gm_cuda.name) &&
#define IN_CUPTI(name) find_call(cupti, QUOTE(name), &gm_cuda.name) &&
    return GM_RECORDER_DRIVER_CALLS(IN_DRIVER) GM_RECORDER_CUPTI_CALLS(IN_CUPTI) true;
}

__attribute__((visibility("default"))) int InitializeInjection(void);

int InitializeInjection(void) {
    static bool has_started;
    const char *folder = getenv(GM_LOG_FOLDER_VARIABLE), *cause = "an unknown error";
    if (has_started || !folder)
        return 1;
    has_started = true;
    if (!gm_open_log(folder) || !find_calls())
        return 1;
    CUptiResult result = subscribe();
    if (result || (result = gm_start_timing())) {
        gm_cuda.cuptiGetResultString(result, &cause);
        gm_log_problem("CUPTI refused to record a process, with %s. Another profiler may be at "
                       "work in it.",
                       cause);
    }
    return 1;
}
