#include "tests/robustness/calls.h"

#include "model/base/map.h"
#include "tests/support/support.h"

#include <gpumodel/calculators.h>
#include <gpumodel/hardware.h>
#include <gpumodel/inspect.h>
#include <gpumodel/pipeline.h>
#include <gpumodel/quantity.h>
#include <gpumodel/report.h>
#include <stdlib.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define OUTPUT "tests/reference/tool-output/"
#define USE(name) static gm_status name(const handles *shared, gm_result **result, gm_error *error)

#pragma GCC diagnostic ignored "-Wunused-parameter" /* each use needs only some */
/* NOLINTBEGIN(misc-unused-parameters) */

static const char device_file[] = "format: 1\ndevice: small\nextends: h100-sxm\nsms: 2\n"
                                  "clock: &fast 1.5 GHz\nsustained_clock: *fast\n";
static const char sketch_file[] = "format: 1\n"
                                  "kernel: k\n"
                                  "params: {n: 2, gain: 0.5}\n"
                                  "grid: n\n"
                                  "block: 32\n"
                                  "arrays:\n"
                                  "  a: {type: float, shape: n * 64}\n"
                                  "  s: {type: float, shape: [32, 32], space: shared}\n"
                                  "body: |\n"
                                  "  int t = threadIdx.x;\n"
                                  "  for (int i = 0; i < n; i++) s[t][i] = a[i * 64 + 2 * t];\n"
                                  "  __syncthreads();\n"
                                  "  if (s[t][0] > 0.25f) a[t] = gain;\n";
static const char source_file[] = "#define AT(i) a[i]\n"
                                  "__global__ void k(float *a) { AT(threadIdx.x) += 1.5f; }\n";
/* Of its three launches, one needs narrower indices and one an open scalar. */
static const char program_file[] =
    "__global__ void k(int *a, int *b) { b[threadIdx.x] = b[a[threadIdx.x]]; }\n"
    "void run(int n) { int *a; cudaMalloc(&a, 16); int *b = a + 1;\n"
    "k<<<1, 1>>>(a, b); cudaMemset(a, 0, 16); k<<<1, 1>>>(a, a); k<<<n, 1>>>(a, b); }\n";

static const char pipeline_file[] =
    "format: 1\npipeline: p\nsteps:\n"
    "  - {name: up, copy: to_device, bytes: 1.5 MiB, memory: pageable, stream: 1}\n"
    "  - {repeat: 3, steps: [{kernel: k.yaml, after: up}, {host: 2.5 us}]}\n"
    "  - {flops: 1e9, bytes: 1 MB}\n";

static gm_status analyze(const gm_kernel *kernel, const handles *shared, gm_result **result,
                         gm_error *error) {
    gm_launch_options launch = {sizeof launch, .grid = "2", .block = "32", .args = WORDS("f32:32")};
    return gm_analyze(kernel, shared->device, &launch, NULL, result, error);
}

USE(parse_quantities) {
    double seconds = 0;
    gm_status status = gm_parse_quantity("t", "1.5 * 2 s", GM_QUANTITY_TIME, &seconds, error);
    if (status == GM_OK)
        status = gm_parse_whole("n", "1.5KiB", GM_QUANTITY_BYTES, 1536, 1536, &(int64_t){0}, error);
    if (status == GM_OK)
        status = gm_parse_dimensions("b", "32x8", (uint32_t[3]){0}, error);
    return status == GM_OK && seconds != 3 ? GM_INVALID : status;
}

USE(report_an_error) {
    gm_error failure;
    char *text = NULL;
    gm_device *device;
    if (gm_device_open("h100", &device, &failure) == GM_NO_MEMORY)
        return (*error = failure).status;
    gm_report_options options = {sizeof options, GM_REPORT_JSON};
    gm_status status = gm_report_error(&failure, &options, &text, error);
    gm_free(text);
    return status;
}

USE(save_a_report) {
    return gm_save_report(shared->scratch_file, "text", error);
}

USE(describe_a_device) {
    gm_device *device;
    gm_status status = gm_device_parse("d.yaml", device_file, strlen(device_file), &device, error);
    if (status == GM_OK)
        status = gm_device_describe(device, result, error);
    gm_device_free(device);
    return status;
}

USE(list_devices) {
    return gm_device_list(result, error);
}

USE(occupancy) {
    gm_occupancy_options options = {sizeof options, {128}, {1000}, 40, 3000};
    gm_status status = gm_blocks_per_sm(shared->device, &options, &(uint32_t){0}, error);
    return status == GM_OK ? gm_occupancy(shared->device, &options, result, error) : status;
}

USE(roofline) {
    gm_roofline_options options = {sizeof options, .dtype = "fp16", .matmul = {512, 512, 64}};
    return gm_roofline(shared->device, &options, result, error);
}

USE(coalesce) {
    gm_access_options options = {sizeof options, "i * 3", WORDS("i=threadIdx.x")};
    return gm_coalesce(shared->device, &options, result, error);
}

USE(banks) {
    gm_access_options options = {sizeof options, "lane * 32"};
    return gm_banks(shared->device, &options, result, error);
}

USE(analyze_a_sketch) {
    return gm_analyze(shared->sketch, shared->device, NULL, NULL, result, error);
}

USE(analyze_a_source) {
    return analyze(shared->source, shared, result, error);
}

USE(analyze_launches) {
    gm_analyze_options options = {sizeof options, .no_advice = 1};
    return gm_analyze(shared->program, shared->device, NULL, &options, result, error);
}

USE(list_kernels) {
    return gm_list_kernels(shared->program, shared->device, NULL, result, error);
}

USE(analyze_ptx) {
    gm_launch_options launch = {sizeof launch, .grid = "2", .block = "32",
                                .args = WORDS("u32:256:below=64", "40")};
    return gm_analyze(shared->ptx, shared->device, &launch, NULL, result, error);
}

USE(load_files) {
    gm_kernel *kernel;
    gm_status status = gm_kernel_load("examples/saxpy.yaml", NULL, &kernel, error);
    gm_kernel_free(kernel);
    if (status == GM_OK)
        status = gm_kernel_load("tests/reference/triton_add.ptx", NULL, &kernel, error);
    else
        kernel = NULL;
    gm_kernel_free(kernel);
    return status;
}

USE(sweep) {
    gm_launch_options launch = {sizeof launch, .params = WORDS("n=1,2")};
    gm_sweep_options options = {sizeof options, 1};
    return gm_sweep(shared->sketch, (const gm_device *[]){shared->device, NULL}, &launch, NULL,
                    &options, result, error);
}

USE(schedule_a_pipeline) {
    char *trace = NULL;
    gm_status status = gm_trace_pipeline(shared->pipeline, shared->device, NULL, &trace, error);
    gm_free(trace);
    return status == GM_OK
               ? gm_schedule_pipeline(shared->pipeline, shared->device, NULL, result, error)
               : status;
}

USE(schedule_host_code) {
    gm_pipeline_options options = {sizeof options, .params = WORDS("n=1")};
    return gm_schedule_pipeline(shared->program_steps, shared->device, &options, result, error);
}

USE(load_a_pipeline) {
    static const char path[] = "examples/pipelines/serial.yaml";
    gm_pipeline *pipeline;
    gm_is_pipeline_file(path);
    gm_status status = gm_pipeline_load(path, NULL, &pipeline, error);
    gm_pipeline_free(pipeline);
    return status;
}

USE(emit_a_sketch) {
    return gm_measure_source(shared->sketch, shared->device, NULL, result, error);
}

USE(inspect_logs) {
    static const char launches[] = "[{kernel: 'r*', block: 128}]";
    const gm_memory_file files[] = {{"launches.yaml", launches, sizeof launches - 1}, {0}};
    gm_inspect_options options = {sizeof options, "256", .launches = files[0].path, .files = files};
    return gm_inspect(WORDS(OUTPUT "ptxas-rdc.log", OUTPUT "cuobjdump-unlinked.txt"), NULL,
                      &options, result, error);
}

USE(inspect_a_cache) {
    return gm_inspect(WORDS("tests/commands/inspect/data/triton-cache/75M53GOEGUWK"), NULL, NULL,
                      result, error);
}

USE(compare_a_profile) {
    static const char text[] = "  k (2, 1, 1)x(32, 1, 1), Context 1, Stream 7, Device 0, CC 9.0\n"
                               "    Section: GPU Speed Of Light Throughput\n"
                               "    Duration                         us         2.50\n"
                               "    Registers Per Thread  register/thread       16\n";
    const gm_memory_file files[] = {{"profile.txt", text, sizeof text - 1}, {0}};
    gm_inspect_options options = {sizeof options, .files = files};
    gm_result *profile;
    gm_status status = gm_inspect(WORDS(files[0].path), NULL, &options, &profile, error);
    if (status == GM_OK)
        status = gm_compare_profile(shared->result, profile, result, error);
    gm_result_free(profile);
    return status;
}

USE(diff_a_saved_result) {
    char *saved;
    gm_report_options json = {sizeof json, GM_REPORT_JSON};
    gm_status status = gm_report(shared->result, &json, &saved, error);
    if (status != GM_OK)
        return status;
    const gm_memory_file files[] = {
        {"old.json", saved, strlen(saved)}, {"new.yaml", sketch_file, sizeof sketch_file - 1}, {0}};
    gm_inspect_options inspect = {sizeof inspect, .files = files};
    gm_diff_options options = {sizeof options, .inspect = &inspect};
    status = gm_diff(files[0].path, files[1].path, shared->device, &options, result, error);
    gm_free(saved);
    return status;
}

USE(make_a_card) {
    gm_card *card;
    gm_status status = gm_card_create(NULL, &card, error);
    gm_card_free(card);
    return status;
}

USE(copy_a_recording) {
    gm_card *card;
    char *text = NULL;
    gm_status status = gm_card_load(shared->recording_file, NULL, &card, error);
    if (status == GM_OK)
        status = gm_card_recording(card, &text, error);
    gm_free(text);
    gm_card_free(card);
    return status;
}

typedef enum card_job { VALIDATE, CALIBRATE, MEASURE } card_job;

static gm_status use_card(card_job job, const handles *shared, gm_result **result,
                          gm_error *error) {
    const char *text = shared->recordings[job == CALIBRATE];
    gm_validate_options validate = {sizeof validate, "device,roofline"};
    gm_calibrate_options calibrate = {sizeof calibrate, "copies"};
    gm_card *card;
    gm_status status = gm_card_parse(NULL, text, strlen(text), NULL, &card, error);
    if (status == GM_OK)
        status = job == VALIDATE ? gm_validate(card, NULL, &validate, result, error)
                 : job == CALIBRATE
                     ? gm_calibrate(card, &calibrate, result, error)
                     : gm_measure(card, shared->sketch, NULL, NULL, NULL, result, error);
    gm_card_free(card);
    return status;
}

USE(validate) {
    return use_card(VALIDATE, shared, result, error);
}

USE(calibrate) {
    return use_card(CALIBRATE, shared, result, error);
}

/* The recording lacks this kernel, which is found once the model has run. */
USE(measure) {
    gm_status status = use_card(MEASURE, shared, result, error);
    return status == GM_NO_MEMORY ? status : GM_OK;
}
/* NOLINTEND(misc-unused-parameters) */

#define INSIDE(name)                                                                               \
    { #name, name }
#define OUTSIDE(name)                                                                              \
    { #name, name, true }

const use uses[] = {
    INSIDE(parse_quantities),
    INSIDE(report_an_error),
    OUTSIDE(save_a_report),
    INSIDE(describe_a_device),
    INSIDE(list_devices),
    INSIDE(occupancy),
    INSIDE(roofline),
    INSIDE(coalesce),
    INSIDE(banks),
    INSIDE(analyze_a_sketch),
    INSIDE(analyze_a_source),
    INSIDE(analyze_launches),
    INSIDE(list_kernels),
    INSIDE(analyze_ptx),
    OUTSIDE(load_files),
    INSIDE(sweep),
    INSIDE(schedule_a_pipeline),
    INSIDE(schedule_host_code),
    OUTSIDE(load_a_pipeline),
    INSIDE(emit_a_sketch),
    OUTSIDE(inspect_logs),
    OUTSIDE(inspect_a_cache),
    INSIDE(compare_a_profile),
    INSIDE(diff_a_saved_result),
    INSIDE(make_a_card),
    OUTSIDE(copy_a_recording),
    INSIDE(validate),
    INSIDE(calibrate),
    INSIDE(measure),
};
const int use_count = GM_COUNT(uses);

gm_status load_kernels(handles *all, gm_error *error) {
    const gm_memory_file files[] = {{"k.yaml", sketch_file, sizeof sketch_file - 1}, {0}};
    gm_kernel_options builtin = {sizeof builtin, "builtin"},
                      in_memory = {sizeof builtin, .files = files};
    gm_status status =
        gm_kernel_parse("k.yaml", sketch_file, strlen(sketch_file), NULL, &all->sketch, error);
    if (status == GM_OK)
        status = gm_kernel_parse("k.cu", source_file, strlen(source_file), &builtin, &all->source,
                                 error);
    if (status == GM_OK)
        status = gm_kernel_parse("p.cu", program_file, strlen(program_file), &builtin,
                                 &all->program, error);
    if (status == GM_OK)
        status = gm_pipeline_parse("p.cu", program_file, strlen(program_file), &builtin,
                                   &all->program_steps, error);
    if (status == GM_OK)
        status = gm_pipeline_parse("p.yaml", pipeline_file, strlen(pipeline_file), &in_memory,
                                   &all->pipeline, error);
    return status == GM_OK ? gm_kernel_load("tests/fuzz/seeds/ptx/loop.ptx", NULL, &all->ptx, error)
                           : status;
}

void free_kernels(handles *all) {
    gm_kernel_free(all->sketch);
    gm_kernel_free(all->source);
    gm_kernel_free(all->program);
    gm_kernel_free(all->ptx);
    gm_pipeline_free(all->program_steps);
    gm_pipeline_free(all->pipeline);
}

static void close_handles(void *resource) {
    handles *all = resource;
    gm_result_free(all->result);
    free_kernels(all);
    gm_device_free(all->device);
}

/* A recording's card, and its lines that mention one of `words`. */
static const char *recorded(const char *command, const char *const *words) {
    gm_task *task = test_task();
    const char *at =
        read_file(gm_format(task, "tests/commands/card/recordings/h100-sxm/%s.json", command));
    gm_text text = {task};
    for (int number = 1; *at; number++, at += strcspn(at, "\n") + 1) {
        const char *line = gm_substring(task, at, strcspn(at, "\n"));
        bool is_kept = number <= 3;
        for (const char *const *word = words; *word; word++)
            is_kept |= strstr(line, *word) != NULL;
        gm_print(&text, "%s\n", is_kept ? line : "");
    }
    gm_print(&text, "\"end\": {}}");
    return gm_text_string(&text);
}

handles open_handles(void) {
    handles *all = GM_NEW(test_task(), handles, 1);
    gm_error error;
    gm_defer(test_task(), close_handles, all);
    setenv("PATH", "/none", 1); /* so that no compiler is started */
    setenv("CUDA_HOME", "/none", 1);
    ck_assert_msg(!gm_device_parse(NULL, device_file, strlen(device_file), &all->device, &error) &&
                      !load_kernels(all, &error) &&
                      !gm_analyze(all->sketch, all->device, NULL, NULL, &all->result, &error),
                  "%s", error.message);
    all->scratch_file = temporary_path("report.txt");
    all->recordings[0] = recorded("validate", WORDS("roofline/"));
    all->recordings[1] = recorded("calibrate", WORDS("\"pinned", "\"pageable"));
    all->recording_file = write_file("card.json", recorded("validate", WORDS("\"counters")));
    return *all;
}

gm_status run_use(const use *chosen, const handles *shared, uint64_t *digest, gm_error *error) {
    gm_result *result = NULL;
    gm_status status = chosen->run(shared, &result, error);
    *digest = 0;
    for (uint32_t format = 0; result && status == GM_OK && format <= GM_REPORT_HTML; format++) {
        char *text;
        gm_report_options options = {sizeof options, format};
        status = gm_report(result, &options, &text, error);
        if (status == GM_OK)
            *digest = gm_hash(*digest) + gm_hash_bytes(text, strlen(text));
        else if (status == GM_INVALID && format >= GM_REPORT_SVG) /* it has no picture or page */
            status = GM_OK;
        gm_free(text);
    }
    gm_result_free(result);
    return status;
}
