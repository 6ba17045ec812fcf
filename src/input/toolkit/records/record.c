#include "src/input/toolkit/records/record.h"

#include "model/base/text.h"
#include "src/input/toolkit/log_lines.h"

#include <math.h>
#include <string.h>

const char *const gm_origin_names[GM_ORIGIN_COUNT] = {"ptxas",  "nvlink", "cuobjdump", "cubin",
                                                      "triton", "nsight", "nvprof"};

gm_kernel_record gm_new_kernel_record(gm_origin origin, const char *symbol, const char *file,
                                      uint32_t line) {
    return (gm_kernel_record){.symbol = symbol,
                              .origin = origin,
                              .file = file,
                              .line = line,
                              .copies = 1,
                              .registers = NAN,
                              .barriers = NAN,
                              .static_smem = NAN,
                              .dynamic_smem = NAN,
                              .stack = NAN,
                              .spill_stores = NAN,
                              .spill_loads = NAN,
                              .parameter_bank = NAN,
                              .max_threads = NAN};
}

static bool merge_repeat(gm_kernel_records *all, const gm_kernel_record *kernel) {
    if (!kernel->symbol || kernel->unreadable || kernel->error)
        return false;
    const char *key =
        gm_format(all->task, "%s %s %d %d %.0f %.0f %.0f %.0f %.0f %.0f", kernel->symbol,
                  kernel->arch ? kernel->arch : "", kernel->origin, kernel->is_provisional,
                  kernel->registers, kernel->barriers, kernel->static_smem, kernel->stack,
                  kernel->spill_stores, kernel->spill_loads);
    const size_t *earlier = gm_names_find(&all->repeats, key, strlen(key));
    if (earlier)
        all->kernels.items[*earlier].copies += kernel->copies;
    else
        gm_names_set(all->task, &all->repeats, key, strlen(key),
                     gm_copy(all->task, &all->kernels.count, 1, sizeof all->kernels.count));
    return earlier;
}

static void append(gm_kernel_records *all, const gm_kernel_record *kernel) {
    if (all->kernels.count == GM_MAX_KERNEL_RECORDS)
        gm_fail_hint(all->task, GM_NOWHERE, "inspect it in parts",
                     "'%s' takes the input over the limit of %d kernels", kernel->file,
                     GM_MAX_KERNEL_RECORDS);
    GM_PUSH(all->task, all->kernels, *kernel);
}

void gm_merge_kernel_record(gm_kernel_records *all, const gm_kernel_record *kernel) {
    if (!merge_repeat(all, kernel))
        append(all, kernel);
}

void gm_add_kernel_record(gm_kernel_records *all, const gm_kernel_record *kernel) {
    if (kernel->origin < GM_FROM_CUBIN)
        gm_merge_kernel_record(all, kernel);
    else
        append(all, kernel);
}

void gm_note(gm_kernel_records *all, const char *format, ...) {
    gm_text note = {all->task};
    va_list arguments;
    va_start(arguments, format);
    gm_vprint(&note, format, arguments);
    va_end(arguments);
    if (gm_names_find(&all->noted, note.bytes, note.length))
        return;
    gm_names_set(all->task, &all->noted, note.bytes, note.length, note.bytes);
    GM_PUSH(all->task, all->notes, note.bytes);
}

uint32_t gm_arch_number(const char *arch) {
    const char *digits = arch ? gm_after(arch, "sm_") : NULL;
    uint32_t number;
    return digits && gm_take_count(&digits, &number) ? number : 0;
}
