/* From --arg and --symbol to the bytes that a kernel is handed. */
#include "tests/support/kernels.h"

static const char source[] =
    "struct view { float *data; int count; double scale; };\n"
    "__constant__ float weights[4];\n"
    "__constant__ int limit;\n"
    "__global__ void scale(const float *in, float *out, int n, float a) { *out = *in * a + n; }\n"
    "__global__ void widths(char c, unsigned short s, size_t l, double d, half h, bool b) {}\n"
    "__global__ void records(view v, int2 at) { v.data[at.x] = v.scale; }\n"
    "__global__ void lookup(int *index) { *index = weights[*index] + limit; }\n"
    "typedef struct { float x, y; const int *columns; double z; } table;\n"
    "struct pair { int both[2]; };\n"
    "__global__ void rows(const table t, pair p) {}\n";

#define CALL(name, ...) LAUNCH(.kernel = name, .grid = "1", .block = "32", __VA_ARGS__)

static const gm_kernel *kernels(void) {
    return kernel_from("k.cu", source, NULL);
}

static uint64_t bits_at(const gm_bound_kernel *bound, size_t parameter, size_t offset,
                        size_t size) {
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits |= (uint64_t)bound->launch.arguments[parameter][offset + i] << 8 * i;
    return bits;
}

START_TEST(numbers_take_their_parameters_types) {
    const gm_bound_kernel *bound = instance_of(
        kernels(), CALL("widths", .args = WORDS("-1", "65535", "1 << 40", "1/4", "-2", "true")));
    ck_assert_uint_eq(bits_at(bound, 0, 0, 1), 0xff);
    ck_assert_uint_eq(bits_at(bound, 1, 0, 2), 0xffff);
    ck_assert_uint_eq(bits_at(bound, 2, 0, 8), UINT64_C(1) << 40);
    ck_assert_uint_eq(bits_at(bound, 3, 0, 8), 0x3fd0000000000000);
    ck_assert_uint_eq(bits_at(bound, 4, 0, 2), 0xc000);
    ck_assert_uint_eq(bits_at(bound, 5, 0, 1), 1);
}

START_TEST(an_unsigned_parameter_takes_all_64_bits) {
    const gm_bound_kernel *bound = instance_of(
        kernels(), CALL("widths", .args = WORDS("0", "0", "0x9E3779B97F4A7C15", "0", "0", "0")));
    ck_assert_uint_eq(bits_at(bound, 2, 0, 8), 0x9E3779B97F4A7C15);
}

START_TEST(names_and_order_mix) {
    const gm_bound_kernel *bound = instance_of(
        kernels(), CALL("scale", .params = WORDS("count=3*100"),
                        .args = WORDS("a = -inf", "F16:count:iota", "n=count", "buffer")));
    const gm_buffer *buffers = bound->launch.buffers.items;
    ck_assert_uint_eq(bits_at(bound, 2, 0, 4), 300);
    ck_assert_uint_eq(bits_at(bound, 3, 0, 4), 0xff800000);
    ck_assert_uint_eq(bound->launch.buffers.count, 2);
    ck_assert_str_eq(buffers[0].name, "in");
    ck_assert(buffers[0].bytes == 600 && buffers[0].fill.type == GM_F16);
    ck_assert(buffers[0].fill.kind == GM_FILL_IOTA);
    ck_assert(buffers[1].is_unsized && buffers[1].fill.type == GM_F32);
    ck_assert_uint_eq(bound->launch.pointers.items[1].parameter, 1);
    ck_assert_uint_ne(buffers[0].fill.seed, buffers[1].fill.seed);
}

START_TEST(structs_are_laid_out_as_in_c) {
    const gm_bound_kernel *bound = instance_of(
        kernels(), CALL("records", .args = WORDS("{f32:8, 7, (double)0.5}", "{ 1, -2 }")));
    ck_assert_uint_eq(bound->launch.buffers.items[0].bytes, 32);
    ck_assert_uint_eq(bits_at(bound, 0, 8, 4), 7);
    ck_assert_uint_eq(bits_at(bound, 0, 16, 8), 0x3fe0000000000000);
    ck_assert_uint_eq(bits_at(bound, 1, 0, 8), 0xfffffffe00000001);
    const gm_error *error =
        refusal_of(kernels(), CALL("records", .args = WORDS("{f32:8, 7, (float)0.5}", "{1, 2}")));
    assert_contains(error->message, "'v' has 24 bytes, but {pointer, int, f32} has 16");
    assert_contains(error->hint, "(double)");
}

START_TEST(members_take_their_declared_names_and_types) {
    const gm_bound_kernel *bound =
        instance_of(kernels(), CALL("rows", .args = WORDS("{2, 3, buffer, 4}", "{2, 3}")));
    ck_assert_uint_eq(bits_at(bound, 0, 0, 8), 0x4040000040000000);
    ck_assert_uint_eq(bits_at(bound, 0, 16, 8), 0x4010000000000000);
    ck_assert_str_eq(bound->launch.buffers.items[0].name, "t.columns");
    ck_assert_int_eq(bound->launch.buffers.items[0].fill.type, GM_S32);
    /* The members of `pair` are an array's elements, so the numbers tell their types. */
    ck_assert_uint_eq(bits_at(bound, 1, 0, 8), 0x300000002);
    assert_contains(refusal_of(kernels(), CALL("rows", .args = NULL))->hint,
                    "'t={NUMBER,NUMBER,i32:COUNT,NUMBER}' --arg 'p={FIELD,...}'");
}

START_TEST(vector_members_have_cudas_alignment) {
    const gm_kernel *kernel = kernel_from(
        "k.cu", "struct s { char c; short2 at; int n; int4 box; };\n__global__ void k(s v) {}",
        NULL);
    const gm_bound_kernel *bound =
        instance_of(kernel, CALL("k", .args = WORDS("{1, {2, 3}, 4, {5, 6, 7, 8}}")));
    ck_assert_uint_eq(bits_at(bound, 0, 4, 8), 0x400030002);
    ck_assert_uint_eq(bits_at(bound, 0, 16, 8), 0x600000005);
}

START_TEST(padding_that_no_field_explains_is_mentioned) {
    const gm_kernel *kernel =
        kernel_from("k.cu", "struct s { int n; int2 at; };\n__global__ void k(s v) {}", NULL);
    assert_contains(
        instance_of(kernel, CALL("k", .args = WORDS("{1, 2, 3}")))->assumptions.items[0],
        "its last 4 bytes to be padding");
}

START_TEST(a_parameter_may_have_the_name_of_a_type) {
    const gm_kernel *kernel = kernel_from(
        "k.cu", "__global__ void k(long half, const uint, unsigned long int *int2) {}", NULL);
    assert_contains(refusal_of(kernel, CALL("k", .args = NULL))->hint,
                    "--arg half=NUMBER --arg NUMBER --arg int2=u64:COUNT");
    ck_assert_uint_eq(
        bits_at(instance_of(kernel, CALL("k", .args = WORDS("-1", "2", "null"))), 0, 0, 8),
        UINT64_MAX);
}

START_TEST(a_struct_with_two_definitions_is_typed_by_its_values) {
    const gm_kernel *kernel = kernel_from("k.cu",
                                          "#if 0\nstruct s { float a; float *p; };\n"
                                          "#else\nstruct s { int a; float *p; };\n#endif\n"
                                          "__global__ void k(s v) {}\n",
                                          NULL);
    ck_assert_uint_eq(bits_at(instance_of(kernel, CALL("k", .args = WORDS("{2, null}"))), 0, 0, 4),
                      2);
}

static const struct {
    const char *args[6], *message;
} refusals[] = {{{"f32:1", "f32:1", "2.0", "1"}, "'n' is an integer"},
                {{"f32:1", "f32:1", "1 << 31", "1"}, "does not fit 'n'"},
                {{"f32:1", "f32:1", "1", "1e39"}, "does not fit 'a'"},
                {{"f32:1", "f32:1", "1,024", "1"}, "ambiguous"},
                {{"f32:1", "f32:1", "f32:1", "1"}, "'n' is a number"},
                {{"1024", "f32:1", "1", "1"}, "'in' is a pointer"},
                {{"", "f32:1", "1", "1"}, "'in' has no value"},
                {{"f33:1", "f32:1", "1", "1"}, "unknown type 'f33'"},
                {{"f32:", "f32:1", "1", "1"}, "count has no value"},
                {{"f32:-1", "f32:1", "1", "1"}, "at least 0"},
                {{"f32:1:ones", "f32:1", "1", "1"}, "unknown fill 'ones'"},
                {{"{null", "f32:1", "1", "1"}, "no closing"},
                {{"null", "null", "1", "1", "1"}, "takes 4 arguments, not 5"},
                {{"n=1", "n=2"}, "'n' is given twice"},
                {{"count=1"}, "no parameter 'count'"}};

START_TEST(wrong_argument_is_refused) {
    const gm_error *error = refusal_of(kernels(), CALL("scale", .args = refusals[_i].args));
    assert_contains(error->message, refusals[_i].message);
    ck_assert_str_eq(error->file, "--arg");
}

static gm_memory_file npy(const char *header, size_t data_bytes) {
    gm_text file = {test_task()};
    gm_write(&file, "\x93NUMPY\x01\x00\x76\x00", 10);
    gm_print(&file, "%-117s\n", header);
    for (size_t i = 0; i < data_bytes; i++)
        gm_write(&file, &(char){(char)i}, 1);
    return (gm_memory_file){"index.npy", file.bytes, file.length};
}

#define HEADER(descr, order) "{'descr': '" descr "', 'fortran_order': " order ", 'shape': (2,), }"
#define FROM_FILE(file, argument)                                                                  \
    CALL("lookup", .args = WORDS(argument), .files = (gm_memory_file[]){file, {0}})

START_TEST(files_fill_buffers) {
    const gm_bound_kernel *bound =
        instance_of(kernels(), FROM_FILE(npy(HEADER("<i4", "False"), 8), "i32:2:file=index.npy"));
    ck_assert_uint_eq(gm_fill_read(&bound->launch.buffers.items[0].fill, 4, 4), 0x07060504);
    const char *argument = gm_format(test_task(), "u8:4:file=%s", write_file("a:b,c", "ABCD"));
    bound = instance_of(kernels(), CALL("lookup", .args = WORDS(argument)));
    ck_assert_uint_eq(gm_fill_read(&bound->launch.buffers.items[0].fill, 0, 4), 0x44434241);
}

static const struct {
    const char *header;
    size_t bytes;
    const char *message;
} wrong_arrays[] = {
    {HEADER("<i8", "False"), 16, "holds int64, not i32"},
    {HEADER(">i4", "False"), 8, "big-endian"},
    {HEADER("<i4", "True"), 8, "column-major"},
    {"{'descr': '<i4', 'fortran_order': False, 'shape': (3, 1)}", 12, "holds 3 i32 values, not 2"},
    {HEADER("<i4", "False"), 7, "cut short"},
    {"{'descr': [('x', '<i4')]}", 8, "plain numbers"},
    {"{}", 8, "not a .npy file"}};

START_TEST(wrong_array_is_refused) {
    gm_memory_file file = npy(wrong_arrays[_i].header, wrong_arrays[_i].bytes);
    assert_contains(refusal_of(kernels(), FROM_FILE(file, "i32:2:file=index.npy"))->message,
                    wrong_arrays[_i].message);
}

START_TEST(appended_arrays_give_the_first_or_all) {
    gm_memory_file one = npy(HEADER("<i4", "False"), 8);
    gm_text twice = {test_task()};
    gm_write(&twice, one.bytes, one.size);
    gm_write(&twice, one.bytes, one.size);
    gm_memory_file file = {one.path, twice.bytes, twice.length};
    const gm_bound_kernel *first = instance_of(kernels(), FROM_FILE(file, "i32:2:file=index.npy"));
    ck_assert_uint_eq(gm_fill_read(&first->launch.buffers.items[0].fill, 4, 4), 0x07060504);
    const gm_bound_kernel *all = instance_of(kernels(), FROM_FILE(file, "i32:4:file=index.npy"));
    ck_assert_uint_eq(gm_fill_read(&all->launch.buffers.items[0].fill, 8, 4), 0x03020100);
    /* As many as its bytes would be, with the second header. */
    assert_contains(refusal_of(kernels(), FROM_FILE(file, "i32:36:file=index.npy"))->message,
                    "2 arrays, with 2 values in the first and 4 in all");
    file = npy(HEADER("<i4", "False"), 12);
    first = instance_of(kernels(), FROM_FILE(file, "i32:2:file=index.npy"));
    ck_assert_uint_eq(first->launch.buffers.items[0].fill.size, 8);
    assert_contains(refusal_of(kernels(), FROM_FILE(file, "i32:3:file=index.npy"))->message,
                    "last 4 bytes are no part of the array");
}

START_TEST(array_cut_short_is_refused) {
    gm_memory_file file = npy(HEADER("<i4", "False"), 8);
    const gm_kernel *kernel = kernels();
    while (file.size--)
        ck_assert_int_eq(refusal_of(kernel, FROM_FILE(file, "i32:2:file=index.npy"))->status,
                         GM_INVALID);
}

START_TEST(symbols_take_buffers_and_numbers) {
    const gm_bound_kernel *bound =
        instance_of(kernels(), CALL("lookup", .args = WORDS("i32:1"),
                                    .symbols = WORDS("weights=f32:3:iota", "limit=-2")));
    const gm_symbol_fill *symbols = bound->launch.symbols.items;
    ck_assert_str_eq(bound->program->variables.items[symbols[0].variable - 1].name, "weights");
    ck_assert_uint_eq(gm_fill_read(&symbols[0].fill, 8, 8), 0x40000000); /* 2.0f, then nothing */
    ck_assert_uint_eq(gm_fill_read(&symbols[1].fill, 0, 4), 0xfffffffe);
    assert_contains(refusal_of(kernels(), CALL("lookup", .args = WORDS("i32:1"),
                                               .symbols = WORDS("weights=f32:5")))
                        ->message,
                    "'weights' has 16 bytes, but f32:5 has 20");
}

START_TEST(flags_replace_a_files_arguments) {
    const gm_memory_file files[] = {{"k.cu", source, sizeof source - 1}, {0}};
    const gm_kernel *kernel = kernel_from("folder/k.yaml",
                                          "format: 1\nsource: k.cu\nkernel: scale\n"
                                          "params: {n: 64, twice: 2 * n}\ngrid: n / 32\nblock: 32\n"
                                          "args: [f32:twice, null, n, 1]\n",
                                          files);
    const gm_bound_kernel *bound =
        instance_of(kernel, LAUNCH(.params = WORDS("n=128"), .args = WORDS("n=5"), .block = "8x4"));
    ck_assert_uint_eq(bound->launch.buffers.items[0].bytes, 1024);
    ck_assert_uint_eq(bits_at(bound, 2, 0, 4), 5);
    ck_assert(bound->launch.grid[0] == 4 && bound->launch.block[1] == 4);
    assert_contains(refusal_of(kernel, LAUNCH(.args = WORDS("null")))->message, "3 more arguments");
}

START_TEST(command_to_fill_in_is_quoted) {
    const gm_kernel *kernel = kernel_from("it's $(here).cu", source, NULL);
    const gm_error *error = refusal_of(kernel, LAUNCH(.block = "32"));
    assert_contains(error->message, "\nscale\nwidths\nrecords\nlookup");
    assert_contains(error->hint, "\ngpumodel analyze 'it'\\''s $(here).cu' --compiler builtin "
                                 "--kernel NAME --grid BLOCKS --block 32");
    error = refusal_of(kernel, LAUNCH(.kernel = "scale", .args = WORDS("n=1 << 4")));
    assert_contains(error->message, "needs --grid, --block and 3 more arguments");
    assert_contains(error->message, "\nconst float *in\nfloat *out\nint n\nfloat a");
    assert_contains(error->hint,
                    "--arg in=f32:COUNT --arg out=f32:COUNT --arg 'n=1 << 4' --arg a=NUMBER");
    assert_contains(refusal_of(kernel, LAUNCH(.kernel = "sclae"))->hint, "did you mean 'scale'?");
    assert_contains(refusal_of(kernel, LAUNCH(.params = WORDS("TILE=4")))->hint, "-D TILE");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, numbers_take_their_parameters_types);
    tcase_add_test(tests, an_unsigned_parameter_takes_all_64_bits);
    tcase_add_test(tests, names_and_order_mix);
    tcase_add_test(tests, structs_are_laid_out_as_in_c);
    tcase_add_test(tests, members_take_their_declared_names_and_types);
    tcase_add_test(tests, vector_members_have_cudas_alignment);
    tcase_add_test(tests, padding_that_no_field_explains_is_mentioned);
    tcase_add_test(tests, a_parameter_may_have_the_name_of_a_type);
    tcase_add_test(tests, a_struct_with_two_definitions_is_typed_by_its_values);
    tcase_add_loop_test(tests, wrong_argument_is_refused, 0, GM_COUNT(refusals));
    tcase_add_test(tests, files_fill_buffers);
    tcase_add_loop_test(tests, wrong_array_is_refused, 0, GM_COUNT(wrong_arrays));
    tcase_add_test(tests, appended_arrays_give_the_first_or_all);
    tcase_add_test(tests, array_cut_short_is_refused);
    tcase_add_test(tests, symbols_take_buffers_and_numbers);
    tcase_add_test(tests, flags_replace_a_files_arguments);
    tcase_add_test(tests, command_to_fill_in_is_quoted);
}
