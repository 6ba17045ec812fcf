/* The backend itself, over mock_driver.c, mock_cupti.c and the real NVRTC. */
#include "src/host/file.h"
#include "tests/commands/card/cards.h"

#include <stdlib.h>
#include <unistd.h>

static const struct {
    const char *driver, *message, *hint;
} unusable[] = {{"stub", "no NVIDIA driver was found", "install NVIDIA's driver"},
                {"old", "driver is too old: it supports CUDA 11.4", "update the driver"},
                {"no_device", "it finds no GPU", "nvidia-smi"},
                {"pascal", "(sm_61) is older than any GPU", "an older CUDA Toolkit"},
                {"crowded", "too little of the GPU's memory is free", "nvidia-smi"}};

START_TEST(each_missing_thing_has_its_message) {
    setenv("MOCK_DRIVER", unusable[_i].driver, 1);
    unsetenv("CUDA_VISIBLE_DEVICES");
    const char *path = temporary_path("mine.yaml");
    run done = GPUMODEL("calibrate", "-o", path, "--json");
    assert_status(done, 3);
    assert_contains(done.err, unusable[_i].message);
    assert_contains(gm_get_text(done.json, "error.hint"), unusable[_i].hint);
    ck_assert(!gm_path_exists(path));
}

/* A file that cannot be loaded hides whatever driver this machine has. */
START_TEST(no_driver_has_its_message) {
    write_file("libcuda.so.1", "");
    setenv("LD_LIBRARY_PATH", temporary_path(""), 1);
    run done = GPUMODEL("validate");
    assert_status(done, 3);
    assert_contains(done.err, "no NVIDIA driver was found");
    done = GPUMODEL("measure", "tests/reference/sketches/gather.yaml", "--emit");
    assert_status(done, 0);
}

START_TEST(a_card_is_chosen_by_number) {
    run done = GPUMODEL("validate", "--only", "device", "--gpu", "1", "--json");
    assert_status(done, 0);
    ck_assert_str_eq(gm_get_text(done.json, "card.name"), "Mock GPU 1");
    ck_assert_str_eq(gm_get_text(done.json, "device"), "mock-gpu-1");
    done = GPUMODEL("validate", "--gpu", "2");
    assert_status(done, 3);
    assert_contains(done.err, "there is no GPU 2: the driver finds 2");
}

START_TEST(denied_counters_are_explained) {
    setenv("MOCK_CUPTI", "35", 1);
    run done = GPUMODEL("validate", "--only", "device,coalescing");
    assert_status(done, 0);
    assert_contains(done.out, "the driver denies this user the GPU's counters");
    assert_contains(done.out, "NVreg_RestrictProfilingToAdminUsers=0");
    assert_contains(done.out, "20 more");
}

START_TEST(an_older_card_skips_what_it_lacks) {
    run done = GPUMODEL("validate", "--only", "roofline", "--json");
    const json_t *check = find_item(done.json, "checks", "name", "tensor-fp16 by mma.sync");
    ck_assert_str_eq(gm_get_text(check, "verdict"), "skipped");
    ck_assert_uint_eq(count_checks(done.json, NULL, "skipped"), 1);
}

START_TEST(a_microkernel_that_finds_a_wrong_result_fails) {
    setenv("MOCK_DRIVER", "miscount", 1);
    run done = GPUMODEL("calibrate", "--only", "shared");
    assert_status(done, 1);
    assert_contains(done.out, "wrong result in shared/load_16");
}

/* The mock runs no kernel, so `out` is not what each of these should leave. */
START_TEST(the_output_of_whole_kernels_is_checked) {
    run done = GPUMODEL("validate", "--only", "divergence");
    assert_status(done, 1);
    assert_contains(done.out, "wrong result in cold plain/two_sides");
}

START_TEST(a_replay_answers_as_the_card_did) {
    const char *path = temporary_path("recording.json");
    run live = GPUMODEL("calibrate", "--json", "--curves", "--record", path);
    assert_status(live, 0);
    run replayed = GPUMODEL("calibrate", "--json", "--curves", "--replay", path);
    ck_assert(json_equal(gm_get(live.json, "curves"), gm_get(replayed.json, "curves")));
    ck_assert_str_eq(gm_get_text(live.json, "device_file"),
                     gm_get_text(replayed.json, "device_file"));
    assert_within(
        gm_get_number(find_item(live.json, "figures", "field", "launch.block_interval"), "value"),
        10e-9, 0.001);
}

static const char *counting_kernel(void) {
    return write_file("count.ptx", ".version 7.0\n.target sm_75\n.address_size 64\n"
                                   ".visible .entry count(.param .u64 words) { ret; }\n");
}

#define COUNT(...)                                                                                 \
    GPUMODEL("measure", counting_kernel(), "--grid=101", "--block=64", "--regs=32",                \
             "--arg=u32:1000000:iota", __VA_ARGS__)

/* The warm-up, three timed runs and two passes for the counters. */
START_TEST(every_run_finds_the_first_data) {
    setenv("MOCK_LOG", temporary_path("log"), 1);
    run done = COUNT("--runs=3", "--json");
    assert_status(done, 0);
    ck_assert_str_eq(read_file(temporary_path("log")), "0 1\n0 1\n0 1\n0 1\n0 1\n0 1\n");
    ck_assert_double_eq(gm_get_number(done.json, "measured.time.runs"), 3);
    assert_within(gm_get_number(done.json, "measured.time.event_us"), 4, 1e-4);
    double empty =
        gm_get_number(GPUMODEL("devices", "sm_75", "--json").json, "launch.empty_kernel");
    assert_within(gm_get_number(done.json, "measured.time.us"), 1 + empty * 1e6, 1e-4);
    ck_assert_double_eq(gm_get_number(done.json, "measured.shared.wavefronts"), 3000);
    ck_assert(json_is_null(gm_get(done.json, "measured.dram.read_bytes")));
}

/* The mock logs the two words that its first argument points to. */
START_TEST(arguments_point_into_shared_and_empty_buffers) {
    setenv("MOCK_LOG", temporary_path("log"), 1);
    const char *kernel = write_file(
        "count.ptx",
        ".version 7.0\n.target sm_75\n.address_size 64\n"
        ".visible .entry count(.param .u64 from, .param .u64 all, .param .u64 none) { ret; }\n");
    run done =
        GPUMODEL("measure", kernel, "--grid=1", "--block=64", "--regs=32", "--runs=1",
                 "--no-counters", "--buffer=b=u32:100:iota", "--arg=b+7", "--arg=b", "--arg=u32:0");
    assert_status(done, 0);
    ck_assert_str_eq(read_file(temporary_path("log")), "7 8\n7 8\n");
}

START_TEST(a_fault_on_the_card_is_the_kernels) {
    setenv("MOCK_DRIVER", "fault", 1);
    run done = COUNT("--no-counters");
    assert_status(done, 2);
    assert_contains(done.err, "the kernel failed on the GPU");
}

START_TEST(a_timeout_is_the_watchdogs) {
    setenv("MOCK_DRIVER", "timeout", 1);
    run done = COUNT("--no-counters");
    assert_status(done, 3);
    assert_contains(done.err, "the driver's watchdog stopped it");
}

/* The numbers are those of cupti_result.h. */
static const char *const refusals[][2] = {{"43", "MIG"},
                                          {"45", "WSL"},
                                          {"33", "(vGPU) has no counters"},
                                          {"40", "the hypervisor denies"},
                                          {"41", "confidential computing"},
                                          {"26", "another program holds"},
                                          {"vgpu", "the hypervisor denies"},
                                          {"wsl", "WSL"},
                                          {"older", "the CUPTI library is older"},
                                          {"999", "failed with CUPTI_ERROR_MOCK"}};

START_TEST(each_refusal_of_counters_has_its_cause) {
    setenv("MOCK_CUPTI", refusals[_i][0], 1);
    run done = COUNT("--runs=1", "--no-model", "--json");
    assert_status(done, 0);
    assert_contains(gm_get_text(done.json, "counters.reason"), refusals[_i][1]);
}

/* The command asks for the library of its own toolkit's version. */
START_TEST(a_cupti_that_is_too_old_is_not_called_missing) {
    for (int version = 12; version < 20; version++)
        ck_assert_int_eq(symlink(MOCKS "/liboldest_cupti.so",
                                 temporary_path(gm_format(test_task(), "libcupti.so.%d", version))),
                         0);
    setenv("LD_LIBRARY_PATH", gm_format(test_task(), "%s:" MOCKS, temporary_path("")), 1);
    run done = COUNT("--runs=1", "--no-model", "--json");
    assert_contains(gm_get_text(done.json, "counters.reason"),
                    "too old: it lacks cuptiRangeProfilerEnable");
}

START_TEST(dram_is_counted_under_the_names_of_the_rtx_50) {
    setenv("MOCK_CUPTI", "rtx50", 1);
    run done = COUNT("--runs=1", "--no-model", "--json");
    ck_assert_double_eq(gm_get_number(done.json, "measured.dram.read_bytes"), 1000);
    ck_assert_double_eq(gm_get_number(done.json, "measured.dram.write_bytes"), 1000);
}

static const json_t *calibrated_mock(const char *driver) {
    const char *path = temporary_path("mock.yaml");
    setenv("MOCK_DRIVER", driver, 1);
    run done = GPUMODEL("calibrate", "--only=launch", "-o", path);
    assert_status(done, 0);
    return GPUMODEL("devices", path, "--json").json;
}

START_TEST(an_unknown_architecture_has_the_drivers_limits) {
    const json_t *device = calibrated_mock("future");
    ck_assert_str_eq(gm_get_text(device, "compute_capability"), "14.5");
    ck_assert_double_eq(gm_get_number(device, "limits.threads"), 1024);
    ck_assert_double_eq(gm_get_number(device, "limits.blocks"), 12);
    ck_assert_double_eq(gm_get_number(device, "limits.registers"), 1 << 17);
    ck_assert_double_eq(gm_get_number(device, "limits.smem"), 120 << 10);
}

START_TEST(an_integrated_cards_bandwidth_is_not_the_drivers) {
    const json_t *figure =
        find_item(calibrated_mock("integrated"), "figures", "field", "dram.bandwidth");
    ck_assert_str_eq(gm_get_text(figure, "basis"), "assumed");
    ck_assert_double_ne(gm_get_number(figure, "value"), 320e9);
}

/* The mock's kernel takes as long as an empty one: above the first floor, under the second. */
START_TEST(a_floor_is_wrong_only_where_the_card_beats_it) {
    const char *path = write_file(
        "floor.ptx",
        gm_format(test_task(),
                  ".version 7.0\n.target sm_75\n.address_size 64\n"
                  ".visible .entry wait(.param .u64 image) { .reg .b64 t; .reg .b32 r<4>;\n"
                  "ld.param.u64 t, [image]; nanosleep.u32 %d; sust.p.1d.b32.trap [t, {0}], {r0}; }",
                  _i ? 100000 : 1));
    run done = GPUMODEL("measure", path, "--grid=1", "--block=32", "--regs=32", "--arg=1",
                        "--no-counters", "--json");
    assert_status(done, 0);
    ck_assert(gm_get_flag(done.json, "time.lower_bound"));
    double error = gm_get_number(done.json, "comparisons[0].error_percent");
    ck_assert(_i ? error > 0 : isnan(error));
}

START_TEST(buffers_must_fit_the_free_memory) {
    run done = GPUMODEL("measure", "tests/reference/sketches/vector_add.yaml");
    assert_status(done, 3);
    assert_contains(done.err, "take 768 MiB, and the GPU has 200 MiB free");
}

/* Only the copy of the first data, which there may be no room for, can fail and not stop it. */
START_TEST(each_driver_call_may_fail) {
    int failures = 0, call = 0;
    for (int successes = 0; successes < 40 && ++call < 1000;) {
        setenv("MOCK_FAIL_AT", gm_format(test_task(), "%d", call), 1);
        run done = COUNT("--runs=1", "--no-counters", "--no-model");
        if (done.status != 0) {
            assert_status(done, 3);
            assert_contains(done.err, "failed with CUDA_ERROR_MOCK");
        }
        failures += done.status != 0;
        successes += done.status == 0;
    }
    ck_assert_int_ge(failures, call - 41);
    ck_assert_int_gt(failures, 100);
}

START_TEST(nvcc_and_nvrtc_compile_a_sketch_with_half_and_a_constant_array) {
    const char *path = write_file("half.yaml", "format: 1\nkernel: scale\ngrid: 4\nblock: 64\n"
                                               "arrays:\n"
                                               "  x: {type: half, shape: [4, 64]}\n"
                                               "  by: {type: float, shape: 4, space: constant}\n"
                                               "body: |\n"
                                               "  int i = blockIdx.x * 64 + threadIdx.x;\n"
                                               "  x[i] = __float2half(by[blockIdx.x] * M_PI);\n");
    run done = GPUMODEL("measure", path, "--cache", "warm", _i ? "--compiler=builtin" : NULL);
    assert_status(done, 0);
    ck_assert_int_eq(strstr(done.out, "Compiled with NVRTC") != NULL, _i);
    assert_contains(done.out, "from a warm L2");
}

START_TEST(nvrtc_compiles_what_the_builtin_reader_read) {
    const char *path = write_file("fill.cu", "__constant__ float value[1];\n"
                                             "namespace lib { __global__ void fill(float *x) {\n"
                                             "    x[threadIdx.x] = value[0] * SCALE;\n} }\n");
    run done = GPUMODEL("measure", path, "--compiler=builtin", "--kernel=lib::fill", "-DSCALE=3",
                        "--grid=1", "--block=32", "--arg=f32:32", "--symbol=value=f32:1");
    assert_status(done, 0);
}

START_TEST(nvrtc_is_given_no_host_code) {
    const char *path = write_file(
        "program.cu",
        "#include <stdint.h>\n#include <float.h>\n#include <vector>\n#include <cuda_fp16.h>\n"
        "#define BOTH __host__ __device__\nusing namespace std;\n"
        "struct Timer { vector<double> laps; };\nstatic Timer timer;\n"
        "enum { WIDTH = 32 };\nnamespace maths { BOTH float least() { return -FLT_MAX; } }\n"
        "__global__ void clear(half *x, uint32_t n) {\n"
        "#if WIDTH_IS_UNDEFINED\n    nonsense\n#endif\n"
        "    if (threadIdx.x < n * WIDTH) x[threadIdx.x] = __float2half(maths::least());\n}\n"
        "template <class T> void run(T *x) {\n#ifdef X\n    timer.laps.clear();\n#endif\n"
        "    clear<<<1, WIDTH>>>(x, 1);\n}\ntemplate void run<half>(half *);\n"
        "int main() { half *x; cudaMalloc(&x, 64); run(x); }\n");
    run done = GPUMODEL("measure", path, "--compiler=builtin", "--runs=1", "--no-counters");
    assert_status(done, 0);
}

static run measure_with_flags(const char *flags, const char *option, const char *further) {
    write_file("half.cu", "__global__ void half(float *x) { x[threadIdx.x] /= 3; }\n");
    const char *text = gm_format(test_task(),
                                 "format: 1\nkernel: half\nsource: half.cu\ngrid: 1\nblock: 32\n"
                                 "args: ['f32:32']\nflags: [%s]\n",
                                 flags);
    return GPUMODEL("measure", write_file("half.yaml", text), option, temporary_path("run.json"),
                    further);
}

START_TEST(a_recording_answers_only_for_its_compiler_flags) {
    run done = measure_with_flags("-O3", "--record", NULL);
    assert_status(done, 0);
    done = measure_with_flags("-O3", "--replay", NULL);
    assert_status(done, 0);
    assert_contains(measure_with_flags("-use_fast_math", "--replay", NULL).err,
                    "does not have this launch");
    assert_contains(measure_with_flags("-O3", "--replay", "--compiler-flag=-use_fast_math").err,
                    "does not have this launch");
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, use_mocks, NULL);
    tcase_add_loop_test(tests, each_missing_thing_has_its_message, 0, GM_COUNT(unusable));
    tcase_add_test(tests, no_driver_has_its_message);
    tcase_add_test(tests, a_card_is_chosen_by_number);
    tcase_add_test(tests, denied_counters_are_explained);
    tcase_add_test(tests, an_older_card_skips_what_it_lacks);
    tcase_add_test(tests, a_microkernel_that_finds_a_wrong_result_fails);
    tcase_add_test(tests, the_output_of_whole_kernels_is_checked);
    tcase_add_test(tests, a_replay_answers_as_the_card_did);
    tcase_add_test(tests, every_run_finds_the_first_data);
    tcase_add_test(tests, arguments_point_into_shared_and_empty_buffers);
    tcase_add_test(tests, a_fault_on_the_card_is_the_kernels);
    tcase_add_test(tests, a_timeout_is_the_watchdogs);
    tcase_add_loop_test(tests, each_refusal_of_counters_has_its_cause, 0, GM_COUNT(refusals));
    tcase_add_test(tests, a_cupti_that_is_too_old_is_not_called_missing);
    tcase_add_test(tests, dram_is_counted_under_the_names_of_the_rtx_50);
    tcase_add_test(tests, an_unknown_architecture_has_the_drivers_limits);
    tcase_add_test(tests, an_integrated_cards_bandwidth_is_not_the_drivers);
    tcase_add_loop_test(tests, a_floor_is_wrong_only_where_the_card_beats_it, 0, 2);
    tcase_add_test(tests, buffers_must_fit_the_free_memory);
    tcase_add_test(tests, each_driver_call_may_fail);
    tcase_add_loop_test(tests, nvcc_and_nvrtc_compile_a_sketch_with_half_and_a_constant_array, 0,
                        2);
    tcase_add_test(tests, nvrtc_compiles_what_the_builtin_reader_read);
    tcase_add_test(tests, nvrtc_is_given_no_host_code);
    tcase_add_test(tests, a_recording_answers_only_for_its_compiler_flags);
}
