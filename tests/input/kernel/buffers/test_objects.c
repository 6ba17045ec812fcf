/* Tensor maps, textures, fields by offset, and what buffers and symbols hold. */
#include "src/input/kernel/descriptors.h"
#include "tests/support/kernels.h"

static const char ptx[] =
    ".version 8.0\n.target sm_90\n.address_size 64\n"
    ".const .align 64 .b8 table[256];\n"
    ".visible .entry map(.param .align 64 .b8 map_param_0[128]) { ret; }\n"
    ".visible .entry word(.param .u64 word_param_0) { ret; }\n"
    ".visible .entry whole(.param .align 128 .b8 whole_param_0[384]) { ret; }\n"
    ".visible .entry symbol() { .reg .b32 r; ld.const.u32 r, [table]; ret; }\n"
    ".visible .entry triton(.param .align 64 .b8 triton_param_0[128], .param .u32 triton_param_1,\n"
    "  .param .u32 triton_param_2, .param .u64 triton_param_3, .param .u64 triton_param_4,\n"
    "  .param .u32 triton_param_5) { ret; }\n";

#define CALL(name, ...)                                                                            \
    LAUNCH(.kernel = name, .grid = "1", .block = "32", .registers = "16", __VA_ARGS__)

static const gm_kernel *kernels(void) {
    return kernel_from("k.ptx", ptx, NULL);
}

static const gm_launch *launch_of(gm_launch_options options) {
    return &instance_of(kernels(), options)->launch;
}

START_TEST(a_map_is_written_outermost_first_in_elements) {
    const gm_launch *launch = launch_of(CALL(
        "map", .params = WORDS("M=100", "K=72"), .buffers = WORDS("a=bf16:1<<20"),
        .args = WORDS("tensor_map(a+8, shape=3xMxK, strides=0x80x1, box=1x16x32, swizzle=64)")));
    const gm_tensor_map *map = launch->tensor_maps.items;
    ck_assert_uint_eq(launch->pointers.count, 0);
    ck_assert_uint_eq(map->offset, 16);
    ck_assert_uint_eq(map->type, GM_TENSOR_BF16);
    ck_assert_uint_eq(map->swizzle, GM_SWIZZLE_64);
    ck_assert_mem_eq(map->extents, ((const uint64_t[]){72, 100, 3}), 3 * sizeof(uint64_t));
    ck_assert_mem_eq(map->strides + 1, ((const uint64_t[]){160, 0}), 2 * sizeof(uint64_t));
    ck_assert_mem_eq(map->box, ((const uint32_t[]){32, 16, 1}), 3 * sizeof(uint32_t));
}

static const char *const spelled[] = {
    "tensor_map(a, type=f32, shape=1024, box=64)",
    "tensor_map(a, type=tf32, shape=8x16x64, strides=2048x128x1, box=2x4x8, element_strides=1x2x1, "
    "swizzle=32, interleave=32, l2_promotion=256, off_edge=nan)",
    "tensor_map(a, type=u4_padded, shape=4x256, box=4x128, swizzle=128_atom_32)",
    "texture(a, type=i16, shape=100)",
    "texture(a, type=f32, shape=100, memory=array, address=border)",
    "texture(a, type=half4, shape=10x20, pitch=192, address=wrap/mirror, filter=linear, "
    "coordinates=normalized)",
    "texture(a, type=uchar4, shape=12x8x8, layout=layered_cubemap, read=normalized)"};

START_TEST(an_object_is_spelled_as_it_was_read) {
    const gm_launch *launch =
        launch_of(CALL("word", .buffers = WORDS("a=u8:1<<20"), .args = WORDS(spelled[_i])));
    ck_assert_str_eq(launch->textures.count
                         ? gm_spell_texture(test_task(), "a", launch->textures.items)
                         : gm_spell_tensor_map(test_task(), "a", launch->tensor_maps.items),
                     spelled[_i]);
}

START_TEST(a_pointer_to_a_map_gets_a_buffer_that_holds_it) {
    const gm_launch *launch =
        launch_of(CALL("word", .args = WORDS("tensor_map(f32:64, shape=64, box=16)")));
    const gm_tensor_map *map = launch->tensor_maps.items;
    ck_assert_uint_eq(map->location.holder, GM_HELD_IN_BUFFER);
    ck_assert_uint_eq(map->location.index, launch->pointers.items[0].buffer);
    ck_assert_uint_eq(launch->buffers.items[map->location.index].bytes, 128);
    ck_assert_uint_eq(launch->buffers.items[map->buffer].bytes, 256);
}

START_TEST(fields_lie_by_the_rules_of_c_or_at_their_offsets) {
    const char *map = "tensor_map(f32:64, shape=64, box=16)";
    const gm_launch *launch = launch_of(
        CALL("whole", .args = WORDS(gm_format(test_task(), "{7, texture(f32:8), %s, 9}", map))));
    ck_assert_uint_eq(launch->textures.items[0].location.at, 8);
    ck_assert_uint_eq(launch->tensor_maps.items[0].location.at, 128);
    ck_assert_uint_eq(launch->arguments[0][256], 9);
    launch = launch_of(CALL(
        "whole", .args = WORDS(gm_format(test_task(), "{@5=(u8)1, 2,\n@64=%s, @376=u8:4}", map))));
    ck_assert_mem_eq(launch->arguments[0], "\0\0\0\0\0\1\0\0\2\0\0\0", 12);
    ck_assert_uint_eq(launch->tensor_maps.items[0].location.at, 64);
    ck_assert_uint_eq(launch->pointers.items[0].at, 376);
}

START_TEST(buffers_may_point_to_each_other) {
    const gm_launch *launch = launch_of(
        CALL("word", .buffers = WORDS("a=u64:4:iota with {@8=b+1}", "b=u64:2 with {a, b}"),
             .args = WORDS("a")));
    ck_assert_uint_eq(launch->buffers.count, 2);
    ck_assert_uint_eq(launch->buffers.items[0].fill.kind, GM_FILL_IOTA);
    ck_assert_uint_eq(launch->stored_pointers.count, 3);
    const gm_stored_pointer *stored = launch->stored_pointers.items;
    ck_assert(stored[0].location.at == 8 && stored[0].buffer == 1 && stored[0].offset == 8);
    ck_assert(stored[2].location.index == 1 && stored[2].location.at == 8 && stored[2].buffer == 1);
}

START_TEST(a_stored_pointer_is_followed) {
    const char *path = write_file("k.cu", "__global__ void k(float **rows) {\n"
                                          "  rows[1][threadIdx.x] = 0; }\n");
    const json_t *answer = answer_of(GPUMODEL("analyze", path, "--compiler=builtin", "--json",
                                              "--grid=1", "--block=32", "--buffer", "data=f32:64",
                                              "--arg", "u64:2 with {data, data+1}"));
    ck_assert_double_eq(gm_get_number(answer, "global.store.sectors"), 5);
    ck_assert(!gm_get_flag(answer, "time.lower_bound"));
}

START_TEST(a_symbol_holds_objects_and_pointers) {
    const gm_launch *launch = launch_of(CALL(
        "symbol", .symbols = WORDS("table={@8=f32:4, @128=tensor_map(u8:64, shape=64, box=16)}")));
    ck_assert_uint_eq(launch->stored_pointers.items[0].location.holder, GM_HELD_IN_SYMBOL);
    ck_assert_uint_eq(launch->tensor_maps.items[0].location.index,
                      launch->symbols.items[0].variable);
    ck_assert_uint_eq(launch->tensor_maps.items[0].location.at, 128);
}

START_TEST(a_head_leaves_zeros_after_it) {
    const gm_memory_file files[] = {{.path = "start", .bytes = "\1\2", .size = 2}, {0}};
    const gm_launch *launch =
        launch_of(CALL("word", .args = WORDS("u8:64:head=start"), .files = files));
    ck_assert_uint_eq(gm_fill_read(&launch->buffers.items[0].fill, 0, 4), 0x201);
    ck_assert_uint_eq(launch->buffers.items[0].bytes, 64);
}

static const struct {
    const char *kernel, *argument, *message;
} mistakes[] = {
    {"map", "f32:64", "is a tensor map, so it cannot be f32:64"},
    {"map", "tensor_map(f32:64, box=16)", "needs 'shape'"},
    {"map", "tensor_map(f32:64, shape=64)", "needs 'box'"},
    {"map", "tensor_map(shape=64, box=16)", "takes a buffer first"},
    {"map", "tensor_map(null, shape=64, box=16)", "expected a buffer"},
    {"map", "tensor_map(f32:64, shape=64, box=16", "no closing ')'"},
    {"map", "tensor_map(f32:64, shape=8,8, box=16)", "expected KEY=VALUE"},
    {"map", "tensor_map(f32:64, shape=64, box=16, swizle=32)", "not a key of tensor_map()"},
    {"map", "tensor_map(f32:64, shape=64, box=16, box=16)", "given twice"},
    {"map", "tensor_map(f32:64, shape=1x1x1x1x1x64, box=16)", "more than 5 axes"},
    {"map", "tensor_map(f32:64, shape=8x8, box=8)", "but 'box' has 1"},
    {"map", "tensor_map(f32:64, shape=8x8, strides=1x8, box=8x8)", "last stride"},
    {"map", "tensor_map(f32:64, shape=8x6, box=4x4)", "24 bytes, which is not a multiple of 16"},
    {"map", "tensor_map(f32:64, shape=64, box=64, swizzle=128)", "more than the swizzle's 128"},
    {"word", "texture(f32:64, shape=8x9)", "spans 288 bytes"},
    {"word", "texture(f64:64)", "cannot be double"},
    {"word", "texture(buffer)", "needs 'shape'"},
    {"word", "texture(f32:64, shape=8x8, memory=linear)", "one axis"},
    {"word", "u8:8 with {@8=f32:1}", "this field ends at byte 16"},
    {"word", "u8:16 with {@4=f32:1}", "not a multiple of 8"},
    {"word", "u8:16 with {1}", "'with' takes pointers"},
    {"word", "u8:8 with {u8:8 with {u8:8}}", "needs a name"},
    {"whole", "{@8=1, @10=2}", "ends at byte 12"},
    {"whole", "{@8}", "expected @OFFSET=VALUE"},
    {"whole", "{@32=tensor_map(f32:64, shape=64, box=16)}", "not a multiple of 64"}};

START_TEST(a_mistake_has_its_cause) {
    const gm_error *error =
        refusal_of(kernels(), CALL(mistakes[_i].kernel, .args = WORDS(mistakes[_i].argument)));
    assert_contains(error->message, mistakes[_i].message);
}

typedef struct attempt {
    const gm_kernel *kernel;
    const gm_gpu *gpu;
    const char *object;
} attempt;

static void bind_object(gm_task *task, void *data) {
    const attempt *job = data;
    const gm_bound_kernel *bound = gm_bind_kernel(
        task, job->kernel,
        &CALL("word", .buffers = WORDS("a=u8:20<<30"), .args = WORDS(job->object)), job->gpu);
    if (bound->obstacle)
        gm_fail(task, GM_NOWHERE, "%s", bound->obstacle);
}

/* The file has random objects, with what cuTensorMapEncodeTiled(), or cudaMalloc3DArray() and
 * cudaCreateTextureObject(), returned for them on an H200 under CUDA 13.0. It has none with a pitch
 * that is shorter than a row, which the runtime takes and we refuse. */
START_TEST(the_driver_refuses_the_same_objects) {
    attempt job = {.kernel = kernels(), .gpu = &device_named("h200-sxm")->gpu};
    const json_t *rows = read_jsonl("tests/input/kernel/buffers/verdicts.jsonl");
    ck_assert_uint_ge(json_array_size(rows), 200);
    GM_EACH_ITEM (row, rows) {
        job.object = gm_get_text(row, "object");
        bool is_taken = gm_try(test_task(), bind_object, &job, NULL);
        ck_assert_msg(is_taken == (gm_get_number(row, "status") == 0), "%s", job.object);
    }
}

static const gm_kernel *triton_kernel(void) {
    static const char json[] =
        "{\"num_warps\": 1, \"shared\": 0, \"num_ctas\": 2, \"parameter_names\": [\"a\"],"
        " \"tensordesc_meta\": [{\"swizzle\": 3, \"elem_type\": 10, \"block_size\": [8, 64]}]}";
    const gm_memory_file files[] = {{.path = "k.json", .bytes = json, .size = sizeof json - 1},
                                    {0}};
    return kernel_from("k.ptx", ptx, files);
}

START_TEST(tritons_json_gives_the_box_and_the_extents_follow) {
    const gm_launch *launch =
        &instance_of(
             triton_kernel(),
             CALL("triton", .args = WORDS("tensor_map(buffer, shape=10x64, strides=72)", "5")))
             ->launch;
    const gm_tensor_map *map = launch->tensor_maps.items;
    ck_assert(map->type == GM_TENSOR_BF16 && map->box[1] == 8 && map->swizzle == GM_SWIZZLE_128);
    ck_assert_uint_eq(launch->cluster[0], 2);
    const uint8_t expected[] = {10, 64, 72, 1, 5};
    for (size_t i = 0; i < GM_COUNT(expected); i++)
        ck_assert_uint_eq(launch->arguments[i + 1][0], expected[i]);
}

START_TEST(tritons_json_shapes_the_question_and_checks_the_answer) {
    assert_contains(refusal_of(triton_kernel(), CALL("triton", .args = NULL))->hint,
                    "--arg 'a=tensor_map(bf16:COUNT, shape=ROWSxCOLUMNS)' --arg NUMBER");
    const gm_error *error =
        refusal_of(triton_kernel(),
                   CALL("triton", .args = WORDS("tensor_map(buffer, shape=8x64, box=4x64)", "5")));
    assert_contains(error->message, "box=8x64, swizzle=128");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_map_is_written_outermost_first_in_elements);
    tcase_add_loop_test(tests, an_object_is_spelled_as_it_was_read, 0, GM_COUNT(spelled));
    tcase_add_test(tests, a_pointer_to_a_map_gets_a_buffer_that_holds_it);
    tcase_add_test(tests, fields_lie_by_the_rules_of_c_or_at_their_offsets);
    tcase_add_test(tests, buffers_may_point_to_each_other);
    tcase_add_test(tests, a_stored_pointer_is_followed);
    tcase_add_test(tests, a_symbol_holds_objects_and_pointers);
    tcase_add_test(tests, a_head_leaves_zeros_after_it);
    tcase_add_loop_test(tests, a_mistake_has_its_cause, 0, GM_COUNT(mistakes));
    tcase_add_test(tests, the_driver_refuses_the_same_objects);
    tcase_add_test(tests, tritons_json_gives_the_box_and_the_extents_follow);
    tcase_add_test(tests, tritons_json_shapes_the_question_and_checks_the_answer);
}
