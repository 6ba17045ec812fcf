/* PTX, Triton's files, nvcc, and sketches written as CUDA. */
#include "tests/support/kernels.h"

#include <sys/stat.h>

#define TRITON_MATMUL                                                                              \
    "analyze", "tests/reference/triton_matmul.ptx", "--grid=2x2", "--regs=117", "--arg=f16:65536", \
        "--arg=f16:65536", "--arg=f16:65536", "--arg=256", "--json"

START_TEST(triton_needs_only_a_grid_and_its_own_arguments) {
    const json_t *result = answer_of(GPUMODEL(TRITON_MATMUL));
    assert_within(gm_get_number(result, "launch.block[0]"), 256, 0);
    assert_within(gm_get_number(result, "resources.dynamic_smem"), 98304, 0);
    assert_within(gm_get_number(result, "flops.tensor"), 2.0 * 256 * 256 * 256, 0);
    ck_assert_str_eq(gm_get_text(result, "roofline.pipe"), "tensor-fp16");
}

START_TEST(ptx_binds_the_block_and_the_architecture) {
    run done = GPUMODEL(TRITON_MATMUL, "--block=128");
    ck_assert_int_eq(done.status, 1);
    assert_contains(gm_get_text(done.json, "failures[0]"), "a block of 256x1x1");
    static const char *const others[] = {"a100-sxm-80gb", "5090"};
    for (size_t i = 0; i < GM_COUNT(others); i++) {
        done = GPUMODEL(TRITON_MATMUL, "--device", others[i]);
        ck_assert_int_eq(done.status, 1);
        assert_contains(gm_get_text(done.json, "failures[0]"), "the PTX is for sm_90a");
    }
}

START_TEST(triton_is_read_from_memory) {
    const char *ptx = read_file("tests/reference/triton_softmax.ptx");
    const char *json = read_file("tests/reference/triton_softmax.json");
    gm_launch_options launch =
        LAUNCH(.grid = "4", .registers = "36", .args = WORDS("buffer", "buffer", "4096"));
    const gm_memory_file files[] = {{"softmax.json", json, strlen(json)}, {0}};
    const gm_bound_kernel *with = instance_of(kernel_from("softmax.ptx", ptx, files), launch);
    const gm_bound_kernel *without = instance_of(kernel_from("softmax.ptx", ptx, NULL), launch);
    ck_assert(with->launch.block[0] == 256 && with->launch.dynamic_smem == 32);
    ck_assert(without->launch.block[0] == 256 && without->launch.dynamic_smem == 0);
    assert_contains(without->assumptions.items[0], "--dynamic-smem");
}

static const char templates[] =
    "#include \"step.h\"\n"
    "template <class T, int stride> __global__ void __launch_bounds__(64) gather(\n"
    "        const T *__restrict__ from, T *to, long long shift = 0) {\n"
    "    to[threadIdx.x] = from[threadIdx.x * stride * STEP * SCALE + shift];\n"
    "}\n"
    "namespace a { __global__ void fill(int *to) { *to = 1; } }\n"
    "namespace b { __global__ void fill(int *to) { *to = 2; } }\n"
    "__global__ void clear(float *narrow) { narrow[threadIdx.x] = 0; }\n"
    "__global__ void clear(double *wide) { wide[threadIdx.x] = 0; }\n";

static const char *write_templates(void) {
    write_file("step.h", "#define STEP 2\n");
    return write_file("gather.cu", templates);
}

START_TEST(params_reach_templates_and_macros) {
    require_tool("nvcc");
    write_templates();
    const char *path =
        write_file("gather.yaml", "format: 1\nsource: gather.cu\nkernel: gather<float, s + 1>\n"
                                  "params: {s: 1, SCALE: 1}\ndefines: [SCALE]\ngrid: 1\nblock: 32\n"
                                  "args: {to: 'f32:32', from: 'f32:1024', shift: 0}\n");
    const json_t *result = answer_of(GPUMODEL("analyze", path, "--json"));
    ck_assert_str_eq(gm_get_text(result, "resources.registers_from"), "ptxas");
    ck_assert_str_eq(gm_get_text(result, "sites[0].array"), "from");
    assert_within(gm_get_number(result, "sites[0].line"), 4, 0);
    assert_within(gm_get_number(result, "global.load.sectors"), 16, 0);
    result = answer_of(GPUMODEL("analyze", path, "--set=SCALE=2", "--json"));
    assert_within(gm_get_number(result, "global.load.sectors"), 32, 0);
    run done = GPUMODEL("analyze", path, "--block=128");
    ck_assert_int_eq(done.status, 1);
    assert_contains(done.out, "__launch_bounds__");
}

START_TEST(kernels_are_chosen_by_any_name) {
    require_tool("nvcc");
    const char *path = write_templates();
#define CHOOSE(name)                                                                               \
    GPUMODEL("analyze", path, "-DSCALE=1", "--grid=1", "--block=1", "--arg=i32:1", "--json",       \
             "--kernel", name)
    ck_assert_str_eq(gm_get_text(answer_of(CHOOSE("b::fill")), "kernel"), "b::fill");
    ck_assert_str_eq(gm_get_text(answer_of(CHOOSE("_ZN1a4fillEPi")), "kernel"), "a::fill");
    assert_contains(CHOOSE("fill").err, "could be any of these");
    assert_contains(CHOOSE("clear").err, "clear(double*)");
    ck_assert_str_eq(gm_get_text(answer_of(CHOOSE("clear(float *)")), "sites[0].array"), "narrow");
    assert_contains(GPUMODEL("analyze", path, "-DSCALE=1", "--kernel=clear(double*)").err,
                    "wide=f64:COUNT");
    assert_contains(CHOOSE("gather").err, "'gather' is a template");
    assert_contains(CHOOSE("scatter").err, "gather<...>");
}

START_TEST(the_builtin_reader_takes_templates_but_not_overloads) {
    const char *path = write_templates();
    const json_t *result = answer_of(
        GPUMODEL("analyze", path, "--compiler=builtin", "--kernel=gather<int,2>", "-DSCALE=1",
                 "--grid=1", "--block=32", "--arg=i32:1024", "--arg=i32:32", "--arg=0", "--json"));
    assert_within(gm_get_number(result, "global.load.sectors"), 16, 0);
    assert_contains(GPUMODEL("analyze", path, "--compiler=builtin", "--kernel=gathre<int,2>").err,
                    "did you mean 'gather'");
    run done = GPUMODEL("analyze", path, "--compiler=builtin", "--kernel=clear");
    ck_assert_int_eq(done.status, 3);
}

static const char mixed_sketch[] =
    "format: 1\nkernel: a b\nparams: {n: 64, gain: 0.1, far: 1 << 40, y1: 3}\ngrid: n\nblock: n\n"
    "arrays:\n"
    "  in: {type: half, shape: [n, n]}\n"
    "  out: {type: float2, shape: [n, n]}\n"
    "  taps: {type: float, shape: [2, 2], space: constant}\n"
    "  tile: {type: uint32_t, shape: [n, 2], space: shared}\n"
    "body: |\n"
    "  uint8_t t = threadIdx.x; // in[t]\n"
    "  tile[t][1] = far >> 40;\n"
    "  __syncthreads();\n"
    "  float x = fminf(__half2float(in[t][blockIdx.x]), FLT_MAX) * gain + taps[y1];\n"
    "  out[blockIdx.x * n + t] = cuConjf(make_float2(x, tile[2 * (n - 1 - t) + 1]));\n";

START_TEST(sketch_and_its_cuda_agree) {
    require_tool("nvcc");
    const char *path = write_file("mixed.yaml", mixed_sketch);
    const gm_bound_kernel *bound =
        instance_of(kernel_from(path, mixed_sketch, NULL), LAUNCH(.kernel = "a b"));
    ck_assert_str_eq(bound->entry, "sketch_a_b");
    ck_assert_uint_eq(bound->pointer_variables.count, 2);
    const json_t *sketch = answer_of(GPUMODEL("analyze", path, "--json"));
    const json_t *compiled =
        answer_of(GPUMODEL("analyze", write_file("mixed.cu", bound->cuda), "--grid=64",
                           "--block=64", "--arg=f16:4096", "--arg=float2:4096", "--json"));
    /* 128 warps: a sector for each lane's load, 8 bytes a lane stored, two 2-way conflicts. */
    for (int i = 0; i < 2; i++) {
        const json_t *result = i ? compiled : sketch;
        assert_within(gm_get_number(result, "global.load.sectors"), 128 * 32, 0);
        assert_within(gm_get_number(result, "global.store.sectors"), 128 * 8, 0);
        assert_within(gm_get_number(result, "shared.wavefronts"), 128 * 4, 0);
    }
}

START_TEST(a_compilers_flag_may_be_spelled_like_one_of_ours) {
    const char *path = write_file("k.cu", "__global__ void k(int *a) { a[threadIdx.x * S] = 0; }");
    const json_t *result =
        answer_of(GPUMODEL("analyze", path, "--compiler=builtin", "--compiler-flag", "-DS=2",
                           "--grid=1", "--block=32", "--arg=i32:64", "--json"));
    assert_within(gm_get_number(result, "global.store.sectors"), 8, 0);
}

START_TEST(the_builtin_reader_takes_macros_in_every_spelling) {
    const char *path =
        write_file("k.cu", "__global__ void k(int *a) { a[threadIdx.x * S * T] = 0; }");
    run done = GPUMODEL("analyze", path, "--compiler=builtin", "--compiler-flag=-D",
                        "--compiler-flag=S=2", "--compiler-flag=--define-macro=T=2",
                        "--compiler-flag=-O3", "--grid=1", "--block=32", "--arg=i32:128", "--json");
    assert_within(gm_get_number(answer_of(done), "global.store.sectors"), 16, 0);
    assert_contains(done.out, "have no effect: -O3.");
}

START_TEST(the_builtin_reader_refuses_the_flags_that_nvcc_would_not_get) {
    static const char *const flags[][2] = {{"-c", "-c chooses nvcc's output"},
                                           {"-O3;", "nvcc would hand to a shell"}};
    run done =
        GPUMODEL("analyze", write_file("k.cu", "__global__ void k() {}"), "--compiler=builtin",
                 "--compiler-flag", flags[_i][0], "--grid=1", "--block=32");
    ck_assert_int_eq(done.status, 2);
    assert_contains(done.err, flags[_i][1]);
}

START_TEST(a_sketch_says_that_nvcc_did_not_read_it) {
    assert_contains(GPUMODEL("analyze", "examples/stencil.yaml", "--compiler=nvcc").out,
                    "A sketch is read with no compiler");
}

/* The text is in memory, under a name that is no file. */
static bool finds_header(const char *name, const char *folder, const gm_memory_file *files) {
    const char *text = gm_format(test_task(),
                                 "#include \"%s\"\n"
                                 "__global__ void k(int *a) { a[0] = FOUND; }",
                                 name);
    gm_kernel_options options = {.size = sizeof options,
                                 .compiler = "builtin",
                                 .include_folders = WORDS(folder),
                                 .files = files};
    gm_kernel *kernel;
    gm_result *result;
    ck_assert_int_eq(
        gm_kernel_parse(temporary_path("unsaved.cu"), text, strlen(text), &options, &kernel, NULL),
        GM_OK);
    gm_status status =
        gm_analyze(kernel, device_named("h100-sxm"),
                   &LAUNCH(.grid = "1", .block = "1", .args = WORDS("i32:1")), NULL, &result, NULL);
    gm_result_free(result);
    gm_kernel_free(kernel);
    return status == GM_OK;
}

START_TEST(text_in_memory_reaches_only_the_folders_that_were_named) {
    static const char define[] = "#define FOUND 1\n";
    const char *outside = write_file("outside.h", define), *folder = temporary_path("named");
    ck_assert_int_eq(mkdir(folder, 0700), 0);
    write_file("named/inside.h", define);
    ck_assert(finds_header("inside.h", folder, NULL));
    ck_assert(!finds_header("outside.h", folder, NULL));
    ck_assert(!finds_header("../outside.h", folder, NULL));
    ck_assert(!finds_header(outside, folder, NULL));
    static const char outer[] = "#include \"../inner.h\"\n";
    const gm_memory_file files[] = {
        {"a/b/outer.h", outer, strlen(outer)}, {"./a/inner.h", define, strlen(define)}, {0}};
    ck_assert(finds_header("a/b/outer.h", NULL, files));
    ck_assert(finds_header("outer.h", "a/b", files));
}

static void write_in(const char *folder, const char *name, const char *text) {
    mkdir(temporary_path(folder), 0700);
    write_file(gm_format(test_task(), "%s/%s", folder, name), text);
}

static run analyze_lesson(void) {
    return GPUMODEL("analyze", temporary_path("course/day2/k.cu"), "--compiler=builtin", "--grid=1",
                    "--block=32", "--arg=i32:256", "--json");
}

START_TEST(a_header_is_found_nearby_only_where_there_is_no_doubt) {
    write_in("course", ".git", "");
    write_in("course/day2", "k.cu",
             "#include \"step.h\"\n__global__ void k(int *a) { a[threadIdx.x * STEP] = 0; }");
    write_in("course/day1", "step.h", "#define STEP 8");
    write_in("include", "step.h", "#define STEP 8");
    ck_assert_int_ne(analyze_lesson().status, 0);
    write_in("course/utils", "step.h", "#include \"two.h\"\n#define STEP TWO");
    write_in("course/include", "two.h", "#define TWO 2");
    run done = analyze_lesson();
    assert_within(gm_get_number(answer_of(done), "global.store.sectors"), 8, 0);
    assert_contains(done.out, "course/utils; -I chooses another");
    write_in("course/include", "step.h", "#define STEP 4");
    ck_assert_int_ne(analyze_lesson().status, 0);
}

START_TEST(a_header_in_angle_brackets_is_found_nearby_too) {
    write_in("course", ".git", "");
    write_in("course/day2", "k.cu",
             "#include <math.h>\n#include <step.h>\n"
             "__global__ void k(int *a) { a[threadIdx.x * STEP] = 0; }");
    write_in("course/Common", "step.h", "#define STEP 2");
    write_in("course/src", "math.h", "#error not the one of C");
    run done = analyze_lesson();
    assert_within(gm_get_number(answer_of(done), "global.store.sectors"), 8, 0);
    ck_assert_ptr_null(strstr(done.out, "math.h"));
}

START_TEST(the_folder_of_one_header_does_not_settle_another) {
    write_in("course", ".git", "");
    write_in("course/day2", "k.cu",
             "#include \"only.h\"\n#include \"step.h\"\n#include \"math.h\"\n"
             "__global__ void k(int *a) { a[threadIdx.x * STEP] = 0; }");
    write_in("course/utils", "only.h", "");
    write_in("course/utils", "step.h", "#define STEP 2");
    write_in("course/src", "math.h", "#error not the one of C");
    assert_contains(analyze_lesson().out, "only.h and step.h were taken from");
    write_in("course/include", "step.h", "#define STEP 4");
    ck_assert_int_ne(analyze_lesson().status, 0);
}

START_TEST(a_project_may_have_a_folder_named_as_the_toolkits) {
    write_in("cuda", "notes", "");
    write_in("cuda/include", "own.h", "#define FOUND 1\n");
    ck_assert(finds_header("own.h", temporary_path("cuda/include"), NULL));
}

START_TEST(an_output_never_replaces_a_header) {
    const char *header = write_file("sizes.html", "#define FOUND 1\n");
    const char *path = write_file("k.cu", "#include \"sizes.html\"\n__global__ void k() {}");
    run done =
        GPUMODEL("analyze", path, "--compiler=builtin", "--grid=1", "--block=1", "--html", header);
    ck_assert_int_eq(done.status, 2);
    assert_contains(done.err, "overwrite");
    ck_assert_str_eq(read_file(header), "#define FOUND 1\n");
}

START_TEST(what_is_passed_over_is_mentioned) {
    const char *path = write_file("k.cu", "#include \"sizes.h\"\n__global__ void k() {}");
    assert_contains(GPUMODEL("analyze", path, "--compiler=builtin", "--grid=1", "--block=1").out,
                    "\"sizes.h\" was not found");
    assert_contains(GPUMODEL(TRITON_MATMUL, "--compiler-flag=--use_fast_math").out,
                    "already compiled");
}

/* CUDA 13.0's ptxas reports no stack frame for the larger array, and 40 bytes for the smaller. */
static const struct local_array {
    const char *words, *use;
    bool is_in_memory;
} local_arrays[] = {{"-DM=32", "s = r[t % M] + r[t / 3 % M] + r[t / 5 % M];", false},
                    {"-DM=10", "for (int k = 0; k < w; k++) s += r[(k + t) % M];", true}};

START_TEST(the_stack_frame_says_where_a_local_array_is) {
    require_tool("nvcc");
    const struct local_array *array = &local_arrays[_i];
    const char *path =
        write_file("k.cu", gm_format(test_task(),
                                     "__global__ void k(float *out, const float *a, int w) {\n"
                                     "int t = threadIdx.x; float r[M], s = 0;\n"
                                     "for (int k = 0; k < M; k++) r[k] = a[k]; %s out[t] = s; }",
                                     array->use));
    const json_t *result =
        answer_of(GPUMODEL("analyze", path, array->words, "--grid=1", "--block=32", "--arg=f32:32",
                           "--arg=f32:32", "--arg=40", "--json"));
    ck_assert_int_eq(gm_get_number(result, "local.load.sectors") > 0, array->is_in_memory);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, what_is_passed_over_is_mentioned);
    tcase_add_test(tests, the_builtin_reader_takes_macros_in_every_spelling);
    tcase_add_loop_test(tests, the_builtin_reader_refuses_the_flags_that_nvcc_would_not_get, 0, 2);
    tcase_add_test(tests, a_sketch_says_that_nvcc_did_not_read_it);
    tcase_add_test(tests, a_compilers_flag_may_be_spelled_like_one_of_ours);
    tcase_add_test(tests, triton_needs_only_a_grid_and_its_own_arguments);
    tcase_add_test(tests, ptx_binds_the_block_and_the_architecture);
    tcase_add_test(tests, triton_is_read_from_memory);
    tcase_add_test(tests, the_builtin_reader_takes_templates_but_not_overloads);
    tcase_add_test(tests, text_in_memory_reaches_only_the_folders_that_were_named);
    tcase_add_test(tests, a_header_in_angle_brackets_is_found_nearby_too);
    tcase_add_test(tests, a_header_is_found_nearby_only_where_there_is_no_doubt);
    tcase_add_test(tests, the_folder_of_one_header_does_not_settle_another);
    tcase_add_test(tests, a_project_may_have_a_folder_named_as_the_toolkits);
    tcase_add_test(tests, an_output_never_replaces_a_header);
    tcase_add_test(tests, params_reach_templates_and_macros);
    tcase_add_test(tests, kernels_are_chosen_by_any_name);
    tcase_add_test(tests, sketch_and_its_cuda_agree);
    tcase_add_loop_test(tests, the_stack_frame_says_where_a_local_array_is, 0, 2);
}
