/* The host code of a .cu file is scheduled as the steps that one would write for it by hand. */
#include "tests/commands/pipeline/pipelines.h"

/* Two lines. `h` is pinned and `p` pageable, and each of the buffers has 50 MB. */
#define PROLOGUE                                                                                   \
    "__global__ void zero(char *v) { v[blockIdx.x * 256 + threadIdx.x] = 0; }\n"                   \
    "int main(int argc, char **argv) { const size_t B = 50000000; char *d, *e, *h, *p = (char "    \
    "*)malloc(B); cudaMalloc(&d, B); cudaMalloc(&e, B); cudaMallocHost(&h, B); cudaStream_t s, "   \
    "t; cudaStreamCreate(&s); cudaStreamCreateWithFlags(&t, cudaStreamNonBlocking); cudaEvent_t "  \
    "x; cudaEventCreate(&x);\n"
#define UP(stream) "cudaMemcpyAsync(d, h, B, cudaMemcpyHostToDevice, " #stream ");"
#define DOWN(stream) "cudaMemcpyAsync(h, e, B, cudaMemcpyDeviceToHost, " #stream ");"
#define UP_STEP "copy: to_device, bytes: 50 MB, memory: pinned"
#define DOWN_STEP "copy: to_host, bytes: 50 MB, memory: pinned"

static run run_on(const char *body, const char *flag) {
    const char *path = write_file("app.cu", gm_format(test_task(), PROLOGUE "%s }", body));
    return GPUMODEL("pipeline", path, "--compiler=builtin", "--device", ROUND, "--json", flag);
}

static const struct {
    const char *body, *steps;
} cases[] = {
    {"cudaMemcpy(d, p, B, cudaMemcpyHostToDevice); cudaMemcpy(e, d, B, cudaMemcpyDeviceToDevice);",
     "{copy: to_device, bytes: 50 MB}, {copy: on_device, bytes: 50 MB}"},
    {"cudaMemcpy(d, h, B, cudaMemcpyHostToDevice);" DOWN(t),
     "{" UP_STEP ", name: a}, {host: 0 us, after: a}, {" DOWN_STEP ", stream: 2}"},
    {UP(s) DOWN(t), "{" UP_STEP ", stream: 1}, {" DOWN_STEP ", stream: 2}"},
    /* The default stream takes turns with a blocking one, but not with the other kind. */
    {UP(s) DOWN(0), "{" UP_STEP ", stream: 1, name: a}, {" DOWN_STEP ", after: a}"},
    {UP(0) DOWN(s), "{" UP_STEP ", name: a}, {" DOWN_STEP ", stream: 1, after: a}"},
    {UP(0) DOWN(t), "{" UP_STEP "}, {" DOWN_STEP ", stream: 2}"},
    {UP(s) "cudaEventRecord(x, s); cudaStreamWaitEvent(t, x, 0);" DOWN(t),
     "{" UP_STEP ", stream: 1, name: a}, {" DOWN_STEP ", stream: 2, after: a}"},
    {UP(s) "cudaEventRecord(x, s);" UP(s) "cudaEventSynchronize(x);" DOWN(t),
     "{" UP_STEP ", stream: 1, name: a}, {" UP_STEP
     ", stream: 1}, {host: 0 us, after: a}, {" DOWN_STEP ", stream: 2}"},
    {"for (int i = 0; i < 500; i++) { cudaMemset(d, 0, B); cudaDeviceSynchronize(); }",
     "{repeat: 500, steps: [{bytes: 50 MB}, {synchronize: all}]}"},
    /* Each turn waits for the one before it. */
    {"for (int i = 0; i < 2; i++) { cudaStreamSynchronize(s);" DOWN(t) UP(s) "}",
     "{" DOWN_STEP ", stream: 2}, {" UP_STEP
     ", stream: 1, name: a}, {host: 0 us, after: a}, {" DOWN_STEP ", stream: 2}, {" UP_STEP
     ", stream: 1}"},
    {"for (int i = 0; i < 50; i++) {" UP(s) DOWN(0) "}",
     "{repeat: 50, steps: [{" UP_STEP "}, {" DOWN_STEP "}]}"},
};

START_TEST(host_code_takes_as_long_as_its_steps) {
    const json_t *read = json_of(run_on(cases[_i].body, NULL));
    assert_figure(read, "time.us", gm_get_number(schedule_of(cases[_i].steps), "time.us"));
    ck_assert(!gm_get_flag(read, "time.lower_bound"));
}
END_TEST

START_TEST(only_the_same_memory_is_warm) {
    const json_t *result = json_of(run_on("for (int i = 0; i < 1000; i++) zero<<<64, 256>>>(d);\n"
                                          "zero<<<64, 256>>>(d + 16384);",
                                          NULL));
    ck_assert_str_eq(gm_get_text(result, "steps[0].name"), "zero");
    assert_figure(result, "steps[0].runs", 1000);
    assert_figure(result, "steps[0].warm_runs", 999);
    assert_figure(result, "steps[1].line", 4);
    assert_figure(result, "steps[1].warm_runs", 0);
    assert_contains(gm_get_text(result, "assumptions[2]"), "Read with no compiler");
}
END_TEST

START_TEST(what_is_unknown_makes_a_floor) {
    const json_t *result =
        json_of(run_on(UP(0) "\nfor (int i = 0; i < turns() + 1; i++) zero<<<1, 256>>>(d);", NULL));
    ck_assert(gm_get_flag(result, "time.lower_bound"));
    assert_figure(result, "time.left_out[0].line", 4);
    assert_figure(result, "time.us", 1010);
}
END_TEST

START_TEST(open_count_is_asked_for) {
    const char *body =
        "int steps = atoi(argv[1]); for (int i = 0; i < steps; i++) zero<<<1, 256>>>(d);";
    run done = run_on(body, NULL);
    ck_assert_int_eq(done.status, 2);
    assert_contains(done.err, "gpumodel pipeline ");
    assert_contains(done.err, "--set steps=NUMBER");
    assert_figure(json_of(run_on(body, "--set=steps=70")), "operations", 70);
}
END_TEST

START_TEST(entry_chooses_a_launcher) {
    static const char text[] = "__global__ void zero(char *v) { v[threadIdx.x] = 0; }\n"
                               "void once(char *v) { zero<<<1, 32>>>(v); }\n"
                               "void twice(char *v) { zero<<<1, 32>>>(v); zero<<<1, 64>>>(v); }";
    gm_kernel_options reading = {.size = sizeof reading, .compiler = "builtin"};
    gm_pipeline_options options = {.size = sizeof options};
    gm_pipeline *pipeline;
    gm_result *result;
    gm_error error;
    ck_assert_int_eq(gm_pipeline_parse("-", text, strlen(text), &reading, &pipeline, NULL), GM_OK);
    ck_assert_int_eq(gm_schedule_pipeline(pipeline, device_named("t4"), &options, &result, &error),
                     GM_INVALID);
    assert_contains(error.message, "--entry:\nonce\ntwice");
    options.entry = "twice";
    ck_assert_int_eq(gm_schedule_pipeline(pipeline, device_named("t4"), &options, &result, NULL),
                     GM_OK);
    assert_figure(result->root, "operations", 2);
    gm_result_free(result);
    gm_pipeline_free(pipeline);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, host_code_takes_as_long_as_its_steps, 0, GM_COUNT(cases));
    tcase_add_test(tests, only_the_same_memory_is_warm);
    tcase_add_test(tests, what_is_unknown_makes_a_floor);
    tcase_add_test(tests, open_count_is_asked_for);
    tcase_add_test(tests, entry_chooses_a_launcher);
}
