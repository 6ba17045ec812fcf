/* A launch's checksum: FNV-1a over a kernel file's values, its source and its data. Comments,
 * quotes, line ends and the order of keys do not count. Files hold it, so it must never change. */
#include "src/input/kernel/measured.h"

#include <string.h>

#define LARGEST_FILE ((size_t)1 << 30)
#define FNV_OFFSET UINT64_C(0xcbf29ce484222325)
#define FNV_PRIME UINT64_C(0x100000001b3)

typedef struct summing {
    gm_task *task;
    const char *path;
    const gm_memory_file *files;
} summing;

static uint64_t add_bytes(uint64_t sum, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        sum = (sum ^ ((const uint8_t *)bytes)[i]) * FNV_PRIME;
    return sum;
}

static uint64_t add_text(uint64_t sum, const char *text) {
    return add_bytes(sum, text, strlen(text) + 1);
}

static uint64_t add_sum(uint64_t sum, uint64_t other) {
    for (int shift = 0; shift < 64; shift += 8)
        sum = (sum ^ (uint8_t)(other >> shift)) * FNV_PRIME;
    return sum;
}

typedef struct named_file {
    const summing *job;
    const char *spelled;
    bool is_text;
    uint64_t sum;
} named_file;

static void sum_file(gm_task *task, void *data) {
    named_file *file = data;
    const char *path = gm_path_beside(task, file->job->path, file->spelled);
    const gm_memory_file *given = gm_find_memory_file(file->job->files, file->spelled);
    if (!given && !gm_is_plain_file(path))
        return;
    gm_bytes bytes = given ? (gm_bytes){given->bytes, given->size}
                           : gm_read_bytes(task, path, GM_NOWHERE, LARGEST_FILE);
    if (file->is_text) {
        const gm_source *text = gm_source_from_memory(task, path, bytes.bytes, bytes.size);
        bytes = (gm_bytes){(const uint8_t *)text->text, text->size};
    }
    file->sum = add_bytes(FNV_OFFSET, bytes.bytes, bytes.size);
}

/* One that cannot be read counts as 0, and is for the analysis to complain of. */
static uint64_t add_file(const summing *job, uint64_t sum, const char *spelled, bool is_text) {
    gm_task scratch = gm_scratch(job->task);
    named_file file = {.job = job, .spelled = spelled, .is_text = is_text};
    gm_try(&scratch, sum_file, &file, NULL);
    gm_release(scratch.arena);
    return add_sum(sum, file.sum);
}

static uint64_t sum_scalar(const summing *job, const char *text) {
    uint64_t sum = add_text(FNV_OFFSET, text);
    for (; (text = strchr(text, ':')); text++) {
        if (!gm_starts_with(text, ":file=") && !gm_starts_with(text, ":head="))
            continue;
        const char *path = strchr(text, '=') + 1;
        sum = add_file(job, sum, gm_substring(job->task, path, strcspn(path, ",}) \n")), false);
    }
    return sum;
}

/* These tell of the launch, and are no part of it. */
static bool is_about_launch(const char *key) {
    return !strcmp(key, "measured") || !strcmp(key, "notes") || !strcmp(key, "left_out");
}

static uint64_t sum_node(const summing *job, const gm_yaml *node, bool is_root) {
    if (node->kind != GM_YAML_LIST && node->kind != GM_YAML_MAP)
        return sum_scalar(job, node->text);
    uint64_t sum = FNV_OFFSET;
    for (size_t i = 0; i < node->count; i++) {
        const char *key = node->kind == GM_YAML_MAP ? node->keys[i]->text : NULL;
        if (is_root && key && is_about_launch(key))
            continue;
        uint64_t value = sum_node(job, node->items[i], false);
        sum = key ? sum + add_sum(add_text(FNV_OFFSET, key), value) : add_sum(sum, value);
    }
    return sum;
}

static const char *checksum_of(const summing *job, const gm_yaml *root) {
    const gm_yaml *source = gm_yaml_find(root, "source");
    uint64_t sum = sum_node(job, root, true);
    if (source)
        sum = add_file(job, sum, gm_yaml_text(job->task, source, "'source'"), true);
    return gm_format(job->task, "%016llx", (unsigned long long)sum);
}

const char *gm_launch_checksum(gm_task *task, const char *path, const char *text) {
    const gm_yaml *root =
        gm_yaml_parse(task, gm_source_from_memory(task, path, text, strlen(text)));
    return checksum_of(&(summing){.task = task, .path = path},
                       gm_yaml_expect(task, root, GM_YAML_MAP, "a kernel file"));
}

const char *gm_checksum_of_kernel(gm_task *task, const gm_kernel *kernel) {
    return checksum_of(&(summing){.task = task, .path = kernel->path, .files = kernel->files},
                       kernel->file);
}
