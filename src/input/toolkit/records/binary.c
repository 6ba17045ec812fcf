/* The kernels of a program or library. One that was built with -rdc holds each kernel twice, before
 * and after the device's link, and each file that uses a template holds a copy of it. */
#include "src/input/toolkit/records/fatbin.h"

#include "model/base/text.h"

static const char *key_of(gm_task *task, const gm_kernel_record *kernel) {
    return gm_format(task, "%s %s", kernel->symbol, kernel->arch);
}

static gm_kernel_record_list all_kernels(gm_task *task, const gm_binary *binary) {
    gm_kernel_record_list kernels = {0};
    GM_EACH (const gm_image, image, binary->images) {
        if (image->is_ptx)
            continue;
        gm_kernel_record_list more = gm_kernels_in_image(task, binary, image);
        GM_EACH (const gm_kernel_record, kernel, more)
            GM_PUSH(task, kernels, *kernel);
    }
    return kernels;
}

static size_t modules_without_cubin(const gm_binary *binary) {
    size_t count = 0;
    bool has_cubin = false;
    for (size_t i = 0; i < binary->images.count; i++) {
        const gm_image *image = &binary->images.items[i];
        has_cubin |= !image->is_ptx;
        if (i + 1 == binary->images.count || image[1].module != image->module) {
            count += !has_cubin;
            has_cubin = false;
        }
    }
    return count;
}

void gm_find_in_binary(gm_kernel_records *all, const gm_binary *binary) {
    gm_task *task = all->task;
    gm_kernel_record_list kernels = all_kernels(task, binary);
    size_t unassembled = modules_without_cubin(binary);
    if (!kernels.count && unassembled)
        gm_fail_hint(task, GM_NOWHERE,
                     "give it to 'gpumodel analyze', or build it with -arch=sm_90 or the like",
                     "'%s' holds only PTX, which has no registers until it is assembled",
                     binary->path);
    if (!kernels.count)
        gm_fail(task, GM_NOWHERE, "there is no kernel in '%s'", binary->path);
    if (unassembled)
        gm_note(all, "Modules of %s that hold only PTX are left out (%zu); analyze takes them.",
                binary->path, unassembled);
    gm_names linked = {0};
    GM_EACH (gm_kernel_record, kernel, kernels) {
        const char *key = key_of(task, kernel);
        if (!kernel->is_provisional)
            gm_names_set(task, &linked, key, strlen(key), kernel);
    }
    GM_EACH (const gm_kernel_record, kernel, kernels) {
        const char *key = key_of(task, kernel);
        if (!kernel->is_provisional || !gm_names_find(&linked, key, strlen(key)))
            gm_merge_kernel_record(all, kernel);
    }
}
