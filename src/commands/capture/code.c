/* Finds each function's PTX. What was loaded is PTX, a fat binary with some, or a cubin. Triton
 * loads cubins, and keeps the PTX of each beside it in its cache. Failing that, a cubin that was
 * compiled with line information has a copy of its PTX, though without that information. */
#include "src/commands/capture/plan.h"

#include "src/commands/capture/ptx_cut.h"
#include "src/host/listing.h"
#include "src/input/toolkit/records/elf.h"
#include "src/input/toolkit/records/fatbin.h"

enum { LONGEST_TRITON_NAME = 150, MOST_MODULE_BYTES = 128 << 20 };

typedef struct blob_job {
    const gm_recording *recording;
    const gm_recorded_function *function;
    uint64_t blob;
    gm_ptx_outline *outline; /* or NULL */
} blob_job;

static const char *ptx_beside(gm_task *task, const char *cubin_path, gm_bytes cubin) {
    const char *path = gm_with_ending(task, cubin_path, ".ptx");
    if (!gm_is_plain_file(cubin_path) || !gm_is_plain_file(path))
        return NULL;
    gm_bytes found = gm_read_bytes(task, cubin_path, GM_NOWHERE, GM_MAX_TEXT_BYTES);
    bool is_same = found.size >= cubin.size && !memcmp(found.bytes, cubin.bytes, cubin.size);
    return is_same ? gm_read_source(task, path, GM_NOWHERE)->text : NULL;
}

static const char *ptx_in_cache(gm_task *task, const gm_recorded_function *function,
                                gm_bytes cubin) {
    const char *ptx = *function->file ? ptx_beside(task, function->file, cubin) : NULL;
    DIR *listing = ptx ? NULL : gm_open_listing(task, function->triton_cache);
    for (const struct dirent *entry; !ptx && listing && (entry = readdir(listing));)
        ptx = ptx_beside(task,
                         gm_format(task, "%s/%s/%.*s.cubin", function->triton_cache, entry->d_name,
                                   LONGEST_TRITON_NAME, function->symbol),
                         cubin);
    return ptx;
}

/* Its lines end with NULs. */
static const char *ptx_in_cubin(gm_task *task, gm_bytes cubin) {
    gm_elf elf = gm_elf_open(task, "a cubin", cubin);
    gm_elf_read_tables(&elf);
    GM_EACH (const gm_elf_section, section, elf.sections) {
        if (!gm_starts_with(section->name, ".nv_debug_ptx_txt") || section->offset > cubin.size ||
            section->size > cubin.size - section->offset)
            continue;
        char *text = gm_substring(task, (const char *)cubin.bytes + section->offset, section->size);
        for (size_t i = 0; i < section->size; i++)
            text[i] = (char)(text[i] ? text[i] : '\n');
        return text;
    }
    return NULL;
}

static void outline_blob(gm_task *task, void *data) {
    blob_job *job = data;
    gm_bytes bytes = gm_read_blob(task, job->recording, job->blob);
    const char *text = (const char *)bytes.bytes;
    if (gm_is_binary(bytes)) {
        const gm_binary *binary = gm_read_binary(task, "a module", bytes);
        text = (const char *)gm_unpack_image(task, binary, binary->images.items).bytes;
    } else if (gm_is_elf(bytes) && !(text = ptx_in_cache(task, job->function, bytes))) {
        text = ptx_in_cubin(task, bytes);
    }
    job->outline = text ? gm_outline_ptx(task, text) : NULL;
}

static const char *why_none(gm_task *task, const gm_recorded_function *function) {
    const char *holder = *function->file ? gm_file_name(function->file) : NULL;
    if (function->figures.newer_ptx)
        return gm_format(task, "the PTX in %s is for sm_%u, which this GPU cannot run",
                         holder ? holder : "its module", function->figures.newer_ptx);
    return holder ? gm_format(task, "%s holds only machine code for it", holder)
                  : "the program loaded only machine code for it";
}

/* Recent modules are kept, since their other kernels are likely to follow. */
static gm_ptx_outline *outline_of(gm_recording *recording, const gm_recorded_function *function,
                                  uint64_t blob) {
    gm_task *task = recording->task;
    gm_task modules = {recording->modules, task->error, task->escape, task->cancel};
    if (!gm_map_find(&recording->outlines, blob)) {
        if (modules.arena->total > MOST_MODULE_BYTES) {
            gm_release(modules.arena);
            gm_map_clear(&recording->outlines);
        }
        blob_job job = {recording, function, blob};
        gm_try(&modules, outline_blob, &job, NULL);
        *gm_map_at(task, &recording->outlines, blob) = (uintptr_t)job.outline;
    }
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return (gm_ptx_outline *)(uintptr_t)*gm_map_at(task, &recording->outlines, blob);
}

const gm_kernel_code *gm_code_of(gm_recording *recording, gm_recorded_function *function) {
    if (function->code)
        return function->code;
    gm_task *task = recording->task, scratch = gm_scratch(task);
    gm_kernel_code code = {.hash = gm_hash_bytes(function->symbol, strlen(function->symbol))};
    const char *ptx = NULL;
    for (uint32_t i = 0; !ptx && function->is_wanted && i < function->figures.blobs; i++) {
        gm_ptx_outline *outline = outline_of(recording, function, function->blobs[i]);
        ptx = outline ? gm_cut_ptx(&scratch, outline, function->symbol) : NULL;
    }
    if (ptx) {
        code.ptx = gm_substring(task, ptx, strlen(ptx));
        code.hash = gm_hash(code.hash) ^ gm_hash_bytes(ptx, strlen(ptx));
    } else {
        code.no_ptx = why_none(task, function);
    }
    gm_release(scratch.arena);
    return function->code = gm_copy(task, &code, 1, sizeof code);
}
