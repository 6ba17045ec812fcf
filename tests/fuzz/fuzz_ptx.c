/* The input is read as PTX, as a mangled name, and as Triton's JSON. */
#include "src/compiler/names.h"
#include "src/compiler/triton.h"
#include "src/input/file.h"
#include "src/ptx/ptx.h"

enum { MAX_KERNELS = 8 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const gm_source *source_of(gm_task *task, const gm_bytes *input) {
    return gm_source_from_memory(task, "input", input->bytes, input->size);
}

static void read_ptx(gm_task *task, void *input) {
    const gm_ptx_module *module = gm_ptx_parse(task, source_of(task, input), NULL, NULL);
    for (size_t i = 0; i < GM_MIN(gm_ptx_kernel_count(module), (size_t)MAX_KERNELS); i++)
        gm_triton_scratch_parameters(gm_ptx_kernel(task, module, i));
}

static void read_name(gm_task *task, void *input) {
    const char *symbol = source_of(task, input)->text;
    gm_match_name(task, gm_plain_name(task, symbol), symbol);
}

static void read_json(gm_task *task, void *input) {
    gm_read_triton_metadata(task, source_of(task, input));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    gm_work *const readers[] = {read_ptx, read_name, read_json};
    for (size_t i = 0; i < GM_COUNT(readers); i++) {
        gm_arena arena = {0};
        gm_run(&arena, readers[i], &(gm_bytes){data, size}, NULL);
        gm_release(&arena);
    }
    return 0;
}
