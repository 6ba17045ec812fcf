/* Folders of Triton's kernels and other cubins. */
#include "src/input/toolkit/records/record.h"

#include "model/base/text.h"
#include "src/input/toolkit/records/folder.h"
#include "src/input/toolkit/triton.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_METADATA = 1 << 20 };

/* The reading of one file, whose failure makes a kernel unreadable and lets the others go on. */
typedef struct attempt {
    gm_kernel_records *all;
    const char *path;
    const gm_source *json;
    const gm_triton_metadata *metadata;
    gm_kernel_record_list kernels;
} attempt;

static bool ends_with(const char *text, const char *ending) {
    size_t length = strlen(text);
    return length >= strlen(ending) && !strcmp(text + length - strlen(ending), ending);
}

/* Returns NULL, or why it failed. */
static const char *try_to(gm_task *task, gm_work *work, attempt *job) {
    gm_error error;
    return gm_try(task, work, job, &error) ? NULL : gm_format(task, "%s", error.message);
}

/* Only the figures are kept, so that a large cache needs little memory. */
static void read_cubin(gm_task *task, void *data) {
    attempt *job = data;
    gm_task scratch = gm_scratch(task);
    gm_kernel_records source = {&scratch, job->all->files};
    gm_bytes bytes = gm_input_bytes(&source, job->path, GM_MAX_INPUT_BYTES);
    if (!gm_is_elf(bytes))
        gm_fail(task, GM_NOWHERE, "'%s' is not a cubin", job->path);
    job->kernels = gm_copy_cubin_kernels(task, gm_read_cubin(&scratch, job->path, bytes));
    gm_release(scratch.arena);
}

static void read_metadata(gm_task *task, void *data) {
    attempt *job = data;
    gm_task scratch = gm_scratch(task);
    gm_kernel_records source = {&scratch, job->all->files};
    gm_bytes bytes = gm_input_bytes(&source, job->path, LARGEST_METADATA);
    job->json = gm_source_from_memory(task, job->path, bytes.bytes, bytes.size);
    gm_release(scratch.arena);
    job->metadata = gm_read_triton_metadata(task, job->json);
}

static void add_unreadable(gm_kernel_records *all, gm_origin origin, const char *path,
                           const char *why) {
    gm_kernel_record kernel =
        gm_new_kernel_record(origin, gm_with_ending(all->task, gm_file_name(path), ""), path, 0);
    kernel.unreadable = why;
    gm_add_kernel_record(all, &kernel);
}

static void add_triton_kernel(gm_kernel_records *all, const char *path,
                              const gm_triton_metadata *metadata) {
    gm_task *task = all->task;
    attempt cubin = {all, gm_with_ending(task, path, ".cubin")};
    gm_kernel_record kernel = gm_new_kernel_record(GM_FROM_TRITON, metadata->name, path, 0);
    const char *failure = try_to(task, read_cubin, &cubin);
    kernel.arch = metadata->architecture ? gm_format(task, "sm_%u", metadata->architecture) : NULL;
    kernel.unreadable = gm_format(task, "Triton's JSON has no register count, and %s",
                                  failure ? failure : "the cubin beside it lacks this kernel");
    GM_EACH (gm_kernel_record, compiled, cubin.kernels)
        if (!failure && (cubin.kernels.count == 1 || !strcmp(compiled->symbol, metadata->name)))
            kernel = *compiled;
    kernel.origin = GM_FROM_TRITON;
    kernel.file = path;
    kernel.block[0] = metadata->threads;
    kernel.block[1] = kernel.block[2] = 1;
    kernel.dynamic_smem = metadata->dynamic_smem;
    if (metadata->blocks_per_cluster > 1)
        gm_note(all, "Blocks that launch in clusters may reach less than the occupancy shown.");
    gm_add_kernel_record(all, &kernel);
}

bool gm_find_in_triton(gm_kernel_records *all, const gm_source *json) {
    const gm_triton_metadata *metadata =
        json->size <= LARGEST_METADATA ? gm_read_triton_metadata(all->task, json) : NULL;
    if (metadata)
        add_triton_kernel(all, json->name, metadata);
    return metadata;
}

/* JSON with none of Triton's other files beside it may be anyone's. */
static bool read_json(gm_kernel_records *all, const char *path) {
    gm_task *task = all->task;
    attempt job = {all, path};
    const char *failure = try_to(task, read_metadata, &job);
    if (job.metadata) {
        add_triton_kernel(all, path, job.metadata);
        return true;
    }
    bool is_damaged = gm_input_exists(all, gm_with_ending(task, path, ".ttir")) ||
                      (failure && gm_input_exists(all, gm_with_ending(task, path, ".cubin")));
    if (is_damaged)
        add_unreadable(all, GM_FROM_TRITON, path,
                       failure ? failure : "its JSON is not Triton's for an NVIDIA GPU");
    return is_damaged;
}

static void read_bare_cubin(gm_kernel_records *all, const char *path) {
    attempt job = {all, path};
    const char *failure = try_to(all->task, read_cubin, &job);
    if (failure)
        add_unreadable(all, GM_FROM_CUBIN, path, failure);
    for (size_t i = 0; !failure && i < job.kernels.count; i++)
        gm_add_kernel_record(all, &job.kernels.items[i]);
}

static bool is_wanted(const char *path, bool is_folder) {
    bool is_json = ends_with(path, ".json") && !gm_starts_with(gm_file_name(path), "__grp__");
    return is_folder || is_json || ends_with(path, ".cubin");
}

/* NAME.json comes just before NAME.cubin. */
static int by_stem(const void *left, const void *right) {
    const char *a = *(const char *const *)left, *b = *(const char *const *)right;
    size_t a_stem = (size_t)(strrchr(a, '.') - a), b_stem = (size_t)(strrchr(b, '.') - b);
    int order = strncmp(a, b, GM_MIN(a_stem, b_stem));
    return order ? order : a_stem != b_stem ? (a_stem < b_stem ? -1 : 1) : strcmp(b, a);
}

void gm_find_in_folder(gm_kernel_records *all, const char *path) {
    gm_words paths = gm_inputs_under(all, path, is_wanted);
    size_t before = all->kernels.count;
    const char *taken = "";
    if (paths.count)
        qsort(paths.items, paths.count, sizeof(char *), by_stem);
    for (size_t i = 0; i < paths.count; i++) {
        const char *file = paths.items[i];
        if (ends_with(file, ".json"))
            taken = read_json(all, file) ? gm_with_ending(all->task, file, ".cubin") : "";
        else if (strcmp(file, taken) != 0)
            read_bare_cubin(all, file);
    }
    if (all->kernels.count == before)
        gm_fail_hint(all->task, GM_NOWHERE,
                     "Triton keeps them in TRITON_CACHE_DIR, or else ~/.triton/cache; for logs, "
                     "name the files; sources are compared with another folder of them",
                     "there is no Triton kernel or cubin under '%s'", path);
}
