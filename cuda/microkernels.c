#include "cuda/microkernels.h"

#include "cuda/build.h"
#include "cuda/counters.h"
#include "cuda/descriptors.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_RUNS = 7, SMALLEST_PROBE_BYTES = 64 << 20 };

#define DECLARE_FILE(name) extern const unsigned char gm_ptx_of_##name[];
GM_PROBE_FILES(DECLARE_FILE)

#define FILE_ENTRY(name) {#name, gm_ptx_of_##name},
static const struct {
    const char *name;
    const unsigned char *ptx;
} files[] = {GM_PROBE_FILES(FILE_ENTRY)};
_Static_assert(sizeof files / sizeof *files <= GM_MAX_PROBE_FILES, "a module for each file");

/* The file that `name` starts with. */
static size_t file_of(const char *name) {
    size_t length = strcspn(name, "/"), file = 0;
    while (file + 1 < sizeof files / sizeof *files &&
           (strncmp(files[file].name, name, length) != 0 || files[file].name[length]))
        file++;
    return file;
}

const char *gm_probe_ptx(const char *name) {
    return (const char *)files[file_of(name)].ptx;
}

static bool card_can_run(const gm_card_facts *facts, const char *ptx) {
    static const char directive[] = ".target sm_";
    const char *target = strstr(ptx, directive);
    if (!target)
        return false;
    char *suffix;
    uint64_t needed = strtoul(target + sizeof directive - 1, &suffix, 10);
    uint64_t card = facts->major * 10 + facts->minor;
    return *suffix == 'a' ? needed == card : needed <= card;
}

CUfunction gm_find_microkernel(gm_session *session, const char *name) {
    CUmodule *module = &session->probe_modules[file_of(name)];
    CUfunction function = NULL;
    if (!*module && card_can_run(&session->backend.facts, gm_probe_ptx(name)))
        CU(session, cuModuleLoadDataEx, module, gm_probe_ptx(name), 0, NULL, NULL);
    if (*module)
        CU(session, cuModuleGetFunction, &function, *module, name + strcspn(name, "/") + 1);
    return function;
}

void gm_allocate_probe_buffers(gm_session *session) {
    const gm_card_facts *facts = &session->backend.facts;
    if (facts->probe_bytes < SMALLEST_PROBE_BYTES || facts->probe_bytes < 4 * facts->l2_bytes)
        gm_cuda_fail(session, GM_UNAVAILABLE, "nvidia-smi shows what holds the card's memory",
                     "too little of the GPU's memory is free for buffers well beyond its L2");
    if (!session->data)
        CU(session, cuMemAlloc, &session->data, facts->probe_bytes);
    if (!session->out)
        CU(session, cuMemAlloc, &session->out, facts->probe_bytes);
}

void gm_free_probe_buffers(gm_session *session) {
    if (session->data)
        session->driver.cuMemFree(session->data);
    if (session->out)
        session->driver.cuMemFree(session->out);
    session->data = session->out = 0;
    session->data_is_pattern = false;
}

/* A launch together with the arguments that it points to. */
typedef struct bound_launch {
    gm_cuda_launch launch;
    gm_probe_arguments arguments;
    void *pointers[2]; /* a kernel with one parameter never reads the second */
} bound_launch;

static void bind(gm_session *session, const gm_probe_launch *probe, bound_launch *bound) {
    *bound = (bound_launch){
        .launch = {.function = probe->kernel ? gm_find_microkernel(session, probe->kernel) : NULL,
                   .grid = {probe->grid, 1, 1},
                   .block = {probe->block, 1, 1},
                   .dynamic_smem = probe->dynamic_smem,
                   .arguments = bound->pointers,
                   .cluster = {probe->cluster, 1, 1},
                   .is_cooperative = probe->is_cooperative},
        .arguments.settings = probe->settings,
        .pointers = {&bound->arguments}};
    memcpy(&bound->arguments.data, &session->data, sizeof session->data);
    memcpy(&bound->arguments.out, &session->out, sizeof session->out);
    memcpy(&bound->arguments.report, &session->report, sizeof session->report);
}

static void launch_bound(gm_session *session, void *data) {
    const bound_launch *bound = data;
    if (bound->launch.function)
        gm_launch_on(session, &bound->launch, session->stream);
}

static void launch_once(gm_session *session, const gm_probe_launch *probe) {
    bound_launch bound;
    bind(session, probe, &bound);
    launch_bound(session, &bound);
}

static void reset_buffers(gm_session *session) {
    const gm_card_facts *facts = &session->backend.facts;
    gm_probe_launch fill = {"harness/fill", (uint32_t)facts->sms * 8, GM_HARNESS_THREADS,
                            .settings.count = (uint32_t)(facts->probe_bytes / 4)};
    if (!session->data_is_pattern)
        launch_once(session, &fill);
    session->data_is_pattern = !session->failed;
    CU(session, cuMemsetD8Async, session->out, 0, facts->probe_bytes, session->stream);
    CU(session, cuMemsetD8Async, session->report, 0, sizeof(gm_probe_report), session->stream);
}

static gm_probe_report fetch_report(gm_session *session) {
    gm_probe_report report = {0};
    CU(session, cuMemcpyDtoHAsync, &report, session->report, sizeof report, session->stream);
    CU(session, cuStreamSynchronize, session->stream);
    return report;
}

/* Counters come from runs of their own, whose cycles and samples are left out. */
static void measure(gm_session *session, const gm_probe *probe, const gm_timed_work *trial,
                    gm_reading *reading) {
    gm_method method = probe->method;
    method.runs = method.runs ? method.runs : DEFAULT_RUNS;
    gm_time_run(session, trial, method.cold);
    CU(session, cuMemsetD8Async, session->report + offsetof(gm_probe_report, samples), 0,
       sizeof(gm_probe_report) - offsetof(gm_probe_report, samples), session->stream);
    gm_time_trial(session, trial, method, reading);
    gm_probe_report timed = fetch_report(session);
    gm_read_counters(session, trial, method, reading);
    launch_once(session, &probe->check);
    gm_probe_report last = fetch_report(session);
    reading->errors = (double)last.errors + (!probe->silent && timed.launches <= method.runs) +
                      (last.total != last.launches * probe->additions);
    reading->cycles = (double)timed.cycles;
    reading->nanoseconds = (double)timed.nanoseconds;
    reading->samples = (double)timed.samples;
    reading->sum = (double)timed.sum;
    reading->most = (double)timed.most;
}

static void run(gm_session *session, const gm_probe *probe, bound_launch *timed,
                gm_reading *reading) {
    bound_launch before;
    CUtensorMap map;
    gm_loaded_texture texture = {0};
    bind(session, &probe->before, &before);
    reset_buffers(session);
    launch_once(session, &probe->setup);
    session->data_is_pattern &= !probe->setup.kernel;
    if (probe->tensor_map)
        gm_encode_tensor_map(session, probe->tensor_map, session->data, &map);
    if (probe->texture)
        texture = gm_create_texture(session, &(gm_job_texture){*probe->texture}, session->data);
    timed->pointers[1] = probe->tensor_map ? (void *)&map : &texture.handle;
    measure(session, probe,
            &(gm_timed_work){timed->launch, .preload = launch_bound, .data = &before}, reading);
    timed->pointers[1] = NULL;
    gm_destroy_texture(session, &texture);
}

gm_status gm_run_probe(gm_backend *backend, const gm_probe *probe, gm_reading *reading,
                       gm_error *error) {
    gm_session *session = gm_cuda_enter(backend, error);
    *reading = (gm_reading){0};
    gm_allocate_probe_buffers(session);
    bound_launch timed;
    bind(session, &probe->timed, &timed);
    if (timed.launch.function)
        gm_describe_launch(session, &timed.launch, reading);
    if (reading->driver_blocks > 0)
        run(session, probe, &timed, reading);
    return gm_cuda_leave(session);
}
