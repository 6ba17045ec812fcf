/* The result of an analysis, its report, and the calls that give it. */
#include "src/commands/analyze/metrics.h"
#include "tests/support/kernels.h"

#include <pthread.h>
#include <stdio.h>

static const json_t *site_with(const json_t *result, const char *key, const char *value) {
    const json_t *sites = gm_get(result, "sites");
    for (size_t i = 0; i < json_array_size(sites); i++) {
        const char *text = gm_get_text(json_array_get(sites, i), key);
        if (text && strcmp(text, value) == 0)
            return json_array_get(sites, i);
    }
    ck_abort_msg("no site has %s as its %s", value, key);
    return NULL;
}

START_TEST(site_has_its_line_and_its_ideal) {
    const json_t *result = answer_of(GPUMODEL("analyze", "examples/transpose.yaml", "--json"));
    const json_t *site = site_with(result, "text", "tile[col][row]");
    ck_assert_str_eq(gm_get_text(site, "source"), "out[left + row][top + col] = tile[col][row];");
    ck_assert_str_eq(gm_get_text(site, "space"), "shared");
    assert_within(gm_get_number(site, "line"), 22, 0);
    assert_within(gm_get_number(site, "wavefronts_per_request"), 32, 0);
    assert_within(gm_get_number(site, "ideal_wavefronts_per_request"), 1, 0);
    assert_within(gm_get_number(site, "excess"), 32, 0);
    const char *quoted = gm_format(test_task(), "listing[0].lines[%.0f]",
                                   22 - gm_get_number(result, "listing[0].first_line"));
    assert_contains(gm_get_text(result, quoted), gm_get_text(site, "source"));
}

START_TEST(a_site_has_its_verdict) {
    const char *path = write_file(
        "k.yaml",
        "format: 1\nkernel: k\ngrid: 1\nblock: 32\n"
        "arrays: {a: {type: int, shape: 1024}, s: {type: int, shape: 1024, space: shared}}\n"
        "body: |\n  int i = threadIdx.x;\n  s[i] = a[32 * i];\n  __syncthreads();\n"
        "  if (i & 1) atomicAdd(&a[0], s[32 * i]);\n");
    const json_t *result = answer_of(GPUMODEL("analyze", path, "--json"));
    static const char *const expected[][3] = {{"text", "s[i]", "ok"},
                                              {"text", "a[32 * i]", "uncoalesced"},
                                              {"text", "s[32 * i]", "conflicts"},
                                              {"kind", "branch", "divergent"}};
    for (size_t i = 0; i < GM_COUNT(expected); i++)
        ck_assert_str_eq(gm_get_text(site_with(result, expected[i][0], expected[i][1]), "verdict"),
                         expected[i][2]);
}

static const char *const screens[][2] = {{"transpose", "32 wavefronts     1  conflicts"},
                                         {"transpose_naive", "32 sectors        4  uncoalesced"},
                                         {"divergent_branch", "100% split         0%  divergent"},
                                         {"matmul_tiled", "8 KiB of shared memory"}};

START_TEST(report_fits_one_screen) {
    run done = GPUMODEL("analyze", gm_format(test_task(), "examples/%s.yaml", screens[_i][0]));
    ck_assert_ptr_eq(strstr(done.out, screens[_i][0]), done.out);
    assert_contains(done.out, screens[_i][1]);
    size_t lines = 0;
    for (const char *line = done.out; *line; line += strcspn(line, "\n") + 1, lines++)
        ck_assert_uint_le(strcspn(line, "\n"), 80);
    ck_assert_uint_le(lines, 50);
}

static const char *const verdicts[][3] = {{"transpose", "pad=0", "bank_conflicts"},
                                          {"vector_add", "threads=32", "block_dispatch"},
                                          {"vector_add", "n=32", "launch_overhead"},
                                          {"array_of_structs", "dt=1.0", "dram_bandwidth"},
                                          {"divergent_branch", "group=1", "divergence"}};

START_TEST(verdict_names_the_limiter) {
    const char *path = gm_format(test_task(), "examples/%s.yaml", verdicts[_i][0]);
    const json_t *result = answer_of(GPUMODEL("analyze", path, "--set", verdicts[_i][1], "--json"));
    ck_assert_str_eq(gm_get_text(result, "time.limiter"), verdicts[_i][2]);
    ck_assert_double_lt(gm_get_number(result, "time.low_us"), gm_get_number(result, "time.us"));
    ck_assert_double_gt(gm_get_number(result, "time.high_us"), gm_get_number(result, "time.us"));
    const char *report = GPUMODEL("analyze", path, "--set", verdicts[_i][1]).out;
    assert_contains(gm_substring(test_task(), report, strcspn(report, "\n")),
                    gm_get_text(result, "time.limited_by"));
    bool is_at_roof = strcmp(verdicts[_i][2], "dram_bandwidth") == 0;
    ck_assert_int_eq(strstr(report, "-bound") != NULL, is_at_roof);
    assert_contains(read_file("docs/analyze.md"), verdicts[_i][2]);
}

START_TEST(names_stay_text) {
    const char *path = write_file(
        "bell.yaml", "format: 1\nkernel: \"\\e[2J%s\"\ngrid: 1\nblock: 1\nbody: 'int i = 0;'\n");
    run done = GPUMODEL("analyze", path);
    ck_assert_int_eq(done.status, 0);
    ck_assert_ptr_null(strchr(done.out, '\x1b'));
    assert_contains(done.out, "\\x1b[2J%s");
}

static const char bulk_copy[] =
    ".version 8.0\n.target sm_90\n.address_size 64\n"
    ".visible .entry bulk(.param .u64 to) {\n"
    "    .reg .b64 %rd<2>;\n"
    "    .shared .align 16 .b8 stage[256];\n"
    "    ld.param.u64 %rd1, [to];\n"
    "    cp.async.bulk.global.shared::cta.bulk_group.cp_mask [%rd1], [stage], 256, 255;\n"
    "    ret;\n"
    "}\n";

START_TEST(strict_fails_on_an_incomplete_figure) {
#define BULK "analyze", path, "--grid=1", "--block=1", "--regs=16", "--arg=u8:256"
    const char *path = write_file("bulk.ptx", bulk_copy);
    run done = GPUMODEL(BULK);
    ck_assert_int_eq(done.status, 0);
    assert_contains(done.out, "cp.async.bulk");
    assert_contains(done.out, "incomplete");
    done = GPUMODEL(BULK, "--strict", "--json");
    ck_assert_int_eq(done.status, 1);
    ck_assert_str_eq(gm_get_text(done.json, "incomplete[0]"), "time.us");
    assert_within(gm_get_number(done.json, "unmodelled[0].line"), 8, 0);
    ck_assert_int_eq(GPUMODEL("analyze", "examples/vector_add.yaml", "--strict").status, 0);
}

START_TEST(metrics_page_has_the_table) {
    const char *page = read_file("docs/json.md");
    const json_t *result = answer_of(GPUMODEL("analyze", "examples/vector_add.yaml", "--json"));
    for (const gm_metric *metric = gm_metrics; metric->name; metric++) {
        const char *dot = strrchr(metric->name, '.');
        assert_contains(page, gm_format(test_task(), "%s`", dot ? dot + 1 : metric->name));
        ck_assert_msg(gm_get(result, metric->name), "%s is not in the result", metric->name);
    }
}

typedef struct sharer {
    const gm_kernel *kernel;
    const gm_device *device;
    char setting[16];
    double sectors;
} sharer;

static void *analyze_shared(void *data) {
    sharer *job = data;
    gm_result *result;
    gm_analyze(job->kernel, job->device, &LAUNCH(.params = WORDS(job->setting)), NULL, &result,
               NULL);
    job->sectors = gm_result_number(result, "global.load.sectors");
    gm_result_free(result);
    return NULL;
}

START_TEST(threads_share_a_kernel) {
    enum { THREADS = 8 };
    const char source[] = "__global__ void k(float *a) { a[0] += a[32 + threadIdx.x * STRIDE]; }";
    const gm_kernel *kernel = kernel_from(
        "k.yaml",
        "format: 1\nsource: k.cu\nparams: {s: 1}\ndefines: [STRIDE=s]\ngrid: 1\nblock: 32\n"
        "args: [f32:1024]\n",
        (gm_memory_file[]){{"k.cu", source, sizeof source - 1}, {0}});
    pthread_t threads[THREADS];
    sharer jobs[THREADS];
    for (int i = 0; i < THREADS; i++) {
        jobs[i] = (sharer){kernel, i ? jobs[0].device : device_named("h100-sxm")};
        snprintf(jobs[i].setting, sizeof jobs[i].setting, "s=%d", 1 << i % 4);
        ck_assert_int_eq(pthread_create(&threads[i], NULL, analyze_shared, &jobs[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        assert_within(jobs[i].sectors, 1 + (4 << i % 4), 0);
    }
    ck_assert_ptr_eq(instance_of(kernel, LAUNCH(.params = WORDS("s=2")))->program,
                     instance_of(kernel, LAUNCH(.params = WORDS("s=1+1"), .grid = "2"))->program);
}

START_TEST(calls_refuse_what_is_missing) {
    const gm_device *device = device_named("h100-sxm");
    const gm_kernel *kernel = kernel_from("add.yaml", read_file("examples/vector_add.yaml"), NULL);
    gm_result *result;
    gm_kernel *loaded;
    ck_assert_int_eq(gm_analyze(NULL, device, NULL, NULL, &result, NULL), GM_INVALID);
    ck_assert_int_eq(gm_analyze(kernel, NULL, NULL, NULL, &result, NULL), GM_INVALID);
    ck_assert_int_eq(gm_analyze(kernel, device, NULL, NULL, NULL, NULL), GM_INVALID);
    ck_assert_int_eq(gm_analyze(kernel, device, &(gm_launch_options){0}, NULL, &result, NULL),
                     GM_INVALID);
    ck_assert_int_eq(gm_sweep(kernel, NULL, NULL, NULL, NULL, &result, NULL), GM_INVALID);
    ck_assert_ptr_null(result);
    ck_assert_int_eq(gm_kernel_load(NULL, NULL, &loaded, NULL), GM_INVALID);
    ck_assert_int_eq(gm_kernel_parse("a.yaml", NULL, 4, NULL, &loaded, NULL), GM_INVALID);
    ck_assert_ptr_null(loaded);
    gm_kernel_free(NULL);
}

START_TEST(a_device_of_unknown_memory_says_so) {
    const char *device = write_file("d.yaml", "format: 1\ndevice: d\nextends: sm_86\nsms: 46\n"
                                              "clock: 1.7 GHz\ndram: {bandwidth: 448 GB/s}\n");
    assert_contains(GPUMODEL("analyze", "examples/vector_add.yaml", "--device", device).out,
                    "the buffers are taken to fit");
}

static const json_t *column_sums(int width, int height, const char *grid) {
    const char *sketch = gm_format(
        test_task(),
        "format: 1\nkernel: sums\nparams: {w: %d, h: %d}\ngrid: %s\nblock: [32, 4]\n"
        "arrays: {in: {type: float, shape: [64, h, w]}, out: {type: float, shape: [h, w]}}\n"
        "body: |\n"
        "  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 4 + threadIdx.y;\n"
        "  if (x >= w || y >= h) return;\n"
        "  float sum = 0;\n"
        "  for (int k = 0; k < 64; k++) sum += in[y * w * 64 + k * w + x];\n"
        "  out[y][x] = sum;\n",
        width, height, grid);
    return answer_of(GPUMODEL("analyze", write_file("k.yaml", sketch), "--no-advice", "--json"));
}

START_TEST(idle_blocks_at_the_end_of_the_grid_hide_no_work) {
    assert_within(gm_get_number(column_sums(512, 4, "17"), "time.us"),
                  gm_get_number(column_sums(512, 4, "16"), "time.us"), 0.05);
    assert_within(gm_get_number(column_sums(160, 80, "[5, 21]"), "dram.read_bytes"),
                  64 * 160 * 80 * sizeof(float), 0.02);
}

START_TEST(an_index_that_wraps_round_reads_the_whole_array) {
    const char *roll = write_file(
        "k.yaml", "format: 1\nkernel: roll\nparams: {n: 4194304}\ngrid: n / 256\nblock: 256\n"
                  "arrays: {in: {type: float, shape: n}, out: {type: float, shape: n}}\n"
                  "body: |\n"
                  "  int i = blockIdx.x * 256 + threadIdx.x;\n"
                  "  out[i] = in[(i + n / 3) % n];\n");
    const json_t *result = answer_of(GPUMODEL("analyze", roll, "--no-advice", "--json"));
    assert_within(gm_get_number(result, "dram.read_bytes"), 4194304 * sizeof(float), 0.02);
}

START_TEST(a_kernel_inside_l2_is_not_set_under_the_compute_roof) {
    run done = GPUMODEL("analyze", "examples/vector_add.yaml", "--set=n=65536", "--cache=warm");
    assert_contains(done.out, "no DRAM traffic");
}

START_TEST(work_that_nothing_uses_is_mentioned) {
    for (int stores = 0; stores < 2; stores++) {
        const char *path = write_file(
            "k.yaml", gm_format(test_task(),
                                "format: 1\nkernel: k\ngrid: 1\nblock: 32\narrays:\n"
                                "  a: {type: float3, shape: 32}\nbody: |\n"
                                "  float3 v = a[threadIdx.x];\n  float x = v.x * v.x;\n  %s\n",
                                stores ? "a[0].y = x;" : ""));
        ck_assert_int_eq(!strstr(GPUMODEL("analyze", path).out, "Nothing uses what line 8"),
                         stores);
    }
}

START_TEST(a_whole_power_of_a_float_is_taken_in_double) {
    const char *path = write_file("k.cu", "__global__ void k(float *a) { a[0] = pow(a[1], 2); }");
    const json_t *result = answer_of(GPUMODEL("analyze", path, "--compiler=builtin", "--grid=1",
                                              "--block=1", "--arg=f32:2", "--json"));
    ck_assert_double_gt(gm_get_number(result, "flops.fp64"), 0);
}

START_TEST(a_buffer_of_another_type_is_mentioned) {
    const char *path = write_file("k.cu", "__global__ void k(int *a) { a[0] = 1; }");
    for (int is_float = 0; is_float < 2; is_float++) {
        run done = GPUMODEL("analyze", path, "--compiler=builtin", "--grid=1", "--block=1",
                            is_float ? "--arg=f32:1" : "--arg=u32:1");
        ck_assert_int_eq(strstr(done.out, "points to i32 but is given f32") != NULL, is_float);
    }
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_buffer_of_another_type_is_mentioned);
    tcase_add_test(tests, a_whole_power_of_a_float_is_taken_in_double);
    tcase_add_test(tests, work_that_nothing_uses_is_mentioned);
    tcase_add_test(tests, a_kernel_inside_l2_is_not_set_under_the_compute_roof);
    tcase_add_test(tests, an_index_that_wraps_round_reads_the_whole_array);
    tcase_add_test(tests, idle_blocks_at_the_end_of_the_grid_hide_no_work);
    tcase_add_test(tests, a_device_of_unknown_memory_says_so);
    tcase_add_test(tests, site_has_its_line_and_its_ideal);
    tcase_add_loop_test(tests, report_fits_one_screen, 0, GM_COUNT(screens));
    tcase_add_loop_test(tests, verdict_names_the_limiter, 0, GM_COUNT(verdicts));
    tcase_add_test(tests, a_site_has_its_verdict);
    tcase_add_test(tests, names_stay_text);
    tcase_add_test(tests, strict_fails_on_an_incomplete_figure);
    tcase_add_test(tests, metrics_page_has_the_table);
    tcase_add_test(tests, threads_share_a_kernel);
    tcase_add_test(tests, calls_refuse_what_is_missing);
}
