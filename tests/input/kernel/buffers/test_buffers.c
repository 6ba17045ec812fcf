/* Arguments that share memory, and the fills that describe tables. */
#include "tests/accuracy/rows.h"
#include "tests/support/kernels.h"

static const char source[] =
    "struct span { const float *first, *last; int step; };\n"
    "__global__ void two(const float *in, float *out) { out[threadIdx.x] = in[threadIdx.x]; }\n"
    "__global__ void spans(span s, float *out) {\n"
    "  for (int i = 0; i < s.last - s.first; i += s.step) out[i] = s.first[i];\n"
    "}\n"
    "__global__ void again(const float *__restrict__ in, float *__restrict__ out) {\n"
    "  out[threadIdx.x + 32] = in[threadIdx.x]; out[threadIdx.x + 64] = in[threadIdx.x];\n"
    "}\n"
    "__global__ void relay(int *to, const int *from, float *out) {\n"
    "  to[threadIdx.x] = 8 * threadIdx.x; out[from[threadIdx.x]] = 1;\n"
    "}\n"
    "__global__ void csr(const int *start, const float *value, float *y) {\n"
    "  float sum = 0;\n"
    "  for (int j = start[threadIdx.x]; j < start[threadIdx.x + 1]; j++) sum += value[j];\n"
    "  y[threadIdx.x] = sum;\n"
    "}\n";

#define CALL(name, ...) LAUNCH(.kernel = name, .grid = "1", .block = "32", __VA_ARGS__)
#define ANALYZE(name, ...)                                                                         \
    GPUMODEL("analyze", write_file("k.cu", source), "--compiler=builtin", "--grid=1",              \
             "--block=32", "--json", "--kernel", name, __VA_ARGS__)

static const gm_kernel *kernels(void) {
    return kernel_from("k.cu", source, NULL);
}

static const struct {
    const char *buffer, *argument;
    uint64_t offset;
} offsets[] = {{"all=f32:64", "all", 0},          {"all=f32:64", "all + n - 1", 28},
               {"all=f32:64", "out=all+64", 256}, {"all=float4:64", "all+3", 48},
               {"all=f32:0", "all+0", 0},         {"all=f32:64", "(char *) all+3", 3},
               {"all=buffer", "all+n", 32},       {"all=u8:64", "(double*)all+8", 64}};

START_TEST(an_offset_counts_elements) {
    const gm_launch *launch =
        &instance_of(kernels(), CALL("two", .params = WORDS("n=8", "m=n"), .dynamic_smem = "m",
                                     .buffers = WORDS(offsets[_i].buffer),
                                     .args = WORDS("all", offsets[_i].argument)))
             ->launch;
    ck_assert_uint_eq(launch->buffers.count, 1);
    ck_assert_uint_eq(launch->pointers.count, 2);
    ck_assert_uint_eq(launch->pointers.items[1].parameter, 1);
    ck_assert_uint_eq(launch->pointers.items[1].offset, offsets[_i].offset);
}

static const struct {
    const char *buffers[3], *argument, *message, *hint;
} mistakes[] = {
    {{"all=f32:64"}, "all+65", "element 65 is outside the buffer 'all'", "from 0 to 64"},
    {{"all=f32:64"}, "all-1", "element -1 is outside", ""},
    {{"all=f32:64"}, "all+0.5", "whole number", ""},
    {{"all=f32:64"}, "all*2", "is a pointer", "all+OFFSET"},
    {{"total=f32:64"}, "totl+1", "is a pointer", "did you mean 'total'?"},
    {{NULL}, "all+1", "is a pointer", "--buffer all=TYPE:COUNT"},
    {{"all=f32:64"}, "f32:64", "no argument points into the buffer 'all'", "--arg all"},
    {{"all=f32:64", "all=f32:32"}, "all", "'all' is given twice", ""},
    {{"f32:64"}, "null", "expected NAME=BUFFER", "all=f32:1024"},
    {{"all=64"}, "all", "expected NAME=BUFFER", ""},
    {{"null=f32:64"}, "null", "already a value", "another name"},
    {{NULL}, "u8:9:sorted=256", "at most 255", ""},
    {{NULL}, "i32:1:sorted=5", "one element", "n + 1 offsets"},
    {{NULL}, "u8:9:all=256", "does not fit", ""},
    {{NULL}, "i32:2:{1, 2, 3}", "more than 2 values", "raise the count"},
    {{NULL}, "i32:2:{1", "no closing", "quotes"}};

START_TEST(a_mistake_has_its_cause_and_a_way_out) {
    const gm_error *error =
        refusal_of(kernels(), CALL("two", .buffers = mistakes[_i].buffers,
                                   .args = WORDS(mistakes[_i].argument, "f32:32")));
    assert_contains(error->message, mistakes[_i].message);
    assert_contains(error->hint, mistakes[_i].hint);
}

START_TEST(a_flag_replaces_a_kernel_files_buffer) {
    const gm_memory_file files[] = {{"k.cu", source, sizeof source - 1}, {0}};
    const gm_kernel *kernel =
        kernel_from("k.yaml",
                    "format: 1\nkernel: two\nsource: k.cu\nparams: {n: 32}\ngrid: 1\nblock: n\n"
                    "buffers: {all: \"f32:2*n\", spare: \"u8:1\"}\nargs: [all, all+n]\n",
                    files);
    const gm_launch *launch = &instance_of(kernel, LAUNCH(.buffers = NULL))->launch;
    ck_assert_uint_eq(launch->buffers.items[0].bytes, 256);
    launch = &instance_of(kernel, LAUNCH(.buffers = WORDS("all=f64:100")))->launch;
    ck_assert_uint_eq(launch->buffers.count, 1);
    ck_assert_uint_eq(launch->pointers.items[1].offset, 256);
}

START_TEST(fills_give_constants_and_lists) {
    const gm_bound_kernel *bound =
        instance_of(kernels(), CALL("two", .args = WORDS("f32:9:all=1.5", "i16:4:{1, -1}")));
    const gm_buffer *buffers = bound->launch.buffers.items;
    ck_assert_uint_eq(gm_fill_read(&buffers[0].fill, 28, 8), 0x3fc000003fc00000);
    ck_assert_uint_eq(gm_fill_read(&buffers[1].fill, 0, 8), 0xffff0001);
}

START_TEST(an_alias_takes_no_more_of_the_devices_memory) {
    ck_assert_ptr_null(instance_of(kernels(), CALL("two", .buffers = WORDS("all=f32:1.5e10"),
                                                   .args = WORDS("all", "all+1")))
                           ->obstacle);
    assert_contains(
        instance_of(kernels(), CALL("two", .args = WORDS("f32:1.5e10", "f32:1.5e10")))->obstacle,
        "buffers take");
}

START_TEST(a_difference_of_pointers_bounds_a_loop) {
    const json_t *answer = answer_of(
        ANALYZE("spans", "--buffer=all=f32:40", "--arg={all+10, all+40, 3}", "--arg=f32:30"));
    ck_assert_double_eq(gm_get_number(answer, "global.load.requests"), 10);
    answer =
        answer_of(ANALYZE("spans", "--buffer=none=f32:0", "--arg={none, none, 1}", "--arg=none"));
    ck_assert_double_eq(gm_get_number(answer, "global.load.requests"), 0);
}

START_TEST(a_fault_names_the_buffer) {
    assert_contains(
        ANALYZE("two", "--buffer=all=f32:32", "--arg=all", "--arg=all+1").err,
        "thread 31 of block 0 writes out of range: at byte 128 of 'all', which has 128");
    assert_contains(ANALYZE("two", "--arg=f32:0", "--arg=f32:32").err,
                    "at byte 0 of 'in', which has 0 bytes");
}

/* nvcc loads once, as it trusts __restrict__ and cannot see the launch. */
START_TEST(the_code_is_the_same_whatever_the_pointers_share) {
    const json_t *answer =
        answer_of(ANALYZE("again", "--buffer=all=f32:96", "--arg=all", "--arg=all"));
    ck_assert_double_eq(gm_get_number(answer, "global.load.requests"), 1);
}

/* The indices take 4 sectors, and then scatter the lanes over 32. */
START_TEST(a_store_is_seen_through_an_alias) {
    const json_t *answer = answer_of(
        ANALYZE("relay", "--buffer=all=i32:32:zero", "--arg=all", "--arg=all", "--arg=f32:256"));
    ck_assert_double_eq(gm_get_number(answer, "global.store.sectors"), 4 + 32);
}

START_TEST(sorted_offsets_cover_the_values_once) {
    const json_t *answer =
        answer_of(ANALYZE("csr", "--arg=i32:33:sorted=500", "--arg=f32:500", "--arg=f32:32"));
    ck_assert_double_eq(gm_get_number(answer, "flops.fp32"), 500);
    assert_contains(ANALYZE("csr", "--arg=i32:33", "--arg=f32:500", "--arg=f32:32").err,
                    "sorted=N");
}

START_TEST(recorded_launches_are_near_their_measurements) {
    json_t *rows = load_rows("pointers");
    const json_t *row = json_array_get(rows, _i), *measured = json_object_get(row, "measured");
    gm_kernel *kernel = kernel_of_row(row);
    gm_result *model = analyze_row(kernel, device_named(row_text(row, "device")), row, false);
    static const char *const keys[] = {"time.us", "global.load.sectors", "l2.read_sectors",
                                       "dram.read_bytes"};
    for (size_t i = 0; i < GM_COUNT(keys); i++)
        assert_within(gm_result_number(model, keys[i]),
                      json_number_value(json_object_get(measured, keys[i])), i ? 0.01 : 0.15);
    gm_result_free(model);
    gm_kernel_free(kernel);
    json_decref(rows);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, an_offset_counts_elements, 0, GM_COUNT(offsets));
    tcase_add_loop_test(tests, a_mistake_has_its_cause_and_a_way_out, 0, GM_COUNT(mistakes));
    tcase_add_test(tests, a_flag_replaces_a_kernel_files_buffer);
    tcase_add_test(tests, fills_give_constants_and_lists);
    tcase_add_test(tests, an_alias_takes_no_more_of_the_devices_memory);
    tcase_add_test(tests, a_difference_of_pointers_bounds_a_loop);
    tcase_add_test(tests, a_fault_names_the_buffer);
    tcase_add_test(tests, the_code_is_the_same_whatever_the_pointers_share);
    tcase_add_test(tests, a_store_is_seen_through_an_alias);
    tcase_add_test(tests, sorted_offsets_cover_the_values_once);
    tcase_add_loop_test(tests, recorded_launches_are_near_their_measurements, 0, 3);
}
