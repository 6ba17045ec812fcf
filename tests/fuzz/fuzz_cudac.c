/* CUDA C, through the whole model. An input's first byte says what the rest is: 'c' a constant
 * expression, 'i' an index, 's' a sketch's body, and anything else a .cu file. */
#include "src/front/cudac/cudac.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_KERNELS = 4 };

typedef struct kernel {
    const gm_cudac_file *file;
    size_t number;
} kernel;

static const gm_param items[] = {{"n", {false, 64, 64}}, {"dt", {true, 0, 0.5}}};
static const gm_params params = {items, GM_COUNT(items)};

static const gm_sketch_array arrays[] = {
    {{"int", GM_S32, 1, 4}, {"a", .space = GM_SPACE_GLOBAL, 4096, 4, .rank = 1, {1024}}},
    {{"float4", GM_F32, 4, 16}, {"m", .space = GM_SPACE_GLOBAL, 4096, 16, .rank = 2, {16, 16}}},
    {{"half", GM_F16, 1, 2}, {"s", .space = GM_SPACE_SHARED, 2048, 2, .rank = 2, {32, 32}}},
};

static void read_kernel(gm_task *task, void *data) {
    const kernel *chosen = data;
    analyze_program(task, gm_cudac_kernel(task, chosen->file, chosen->number));
}

static void read_file(gm_task *task, const gm_source *source) {
    kernel each = {gm_cudac_read(task, source, (gm_cudac_options){.architecture = 90})};
    for (; each.number < gm_cudac_kernel_count(each.file) && each.number < MOST_KERNELS;
         each.number++)
        attempt(read_kernel, &each);
}

void fuzz(gm_task *task, gm_bytes input) {
    const gm_source *source = gm_source_from_memory(task, "fuzz", input.bytes + 1, input.size - 1);
    gm_snippet text = {source->text, {source, 1, 1}};
    const gm_index_name names[] = {{"i", {"threadIdx.x", {source}}}, {"self", text}};
    const char *in_c;
    switch (input.bytes[0]) {
    case 'c': gm_cudac_constant(task, text, params, input.size % 2); break;
    case 'i': gm_cudac_index(task, text, names, GM_COUNT(names)); break;
    case 's':
        analyze_program(task,
                        gm_cudac_sketch(task, "k", text, params, arrays, GM_COUNT(arrays), &in_c));
        break;
    default: read_file(task, source);
    }
}
