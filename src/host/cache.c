/* An entry is a file of NUL-terminated fields: a checksum of the rest, the whole key, the version,
 * the product, and then the path and the state of each input. */
#include "src/host/cache.h"

#include "model/base/map.h"
#include "src/host/file.h"
#include "src/host/listing.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_CACHE_BYTES = 256 << 20, HASH_DIGITS = 16, DEEPEST_OPTIONS = 2 };

static const char ENDING[] = ".entry";

typedef struct job {
    const char *folder, *path, *started;
    const gm_text *key;
    gm_cache_entry entry;
} job;

static const char *cache_folder(gm_task *task) {
    const char *own = getenv("GPUMODEL_CACHE"), *caches = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (own && *own)
        return strcmp(own, "off") == 0 ? NULL : own;
    if (caches && *caches == '/')
        return gm_format(task, "%s/gpumodel", caches);
    return home && *home ? gm_format(task, "%s/.cache/gpumodel", home) : NULL;
}

static const char *digest(gm_task *task, const void *bytes, size_t size) {
    return gm_format(task, "%016" PRIx64, gm_hash_bytes(bytes, size));
}

static const char *stamp(gm_task *task, const char *path, const struct stat *status) {
    return gm_format(task, "%lld %.9f", (long long)status->st_size, gm_modified_at(path));
}

/* The user's files by their contents. The toolkit's are megabytes, and go by size and time. */
static const char *state_of(gm_task *task, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return "absent";
    gm_note_input(task, path);
    if (!S_ISREG(status.st_mode) || gm_is_library_path(path))
        return stamp(task, path, &status);
    gm_bytes contents = gm_read_bytes(task, path, GM_NOWHERE, GM_MAX_TEXT_BYTES);
    return digest(task, contents.bytes, contents.size);
}

void gm_add_to_key(gm_text *key, const char *part) {
    gm_print(key, "%zu:", strlen(part));
    gm_write(key, part, strlen(part));
}

void gm_add_tool_to_key(gm_text *key, const char *path) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    gm_add_to_key(key, path);
    gm_add_to_key(key, exists ? stamp(key->task, path, &status) : "");
    if (exists)
        gm_note_input(key->task, path);
}

static void add_flags(gm_text *key, const char *flags, int depth) {
    gm_task *task = key->task;
    gm_add_to_key(key, flags);
    for (size_t length; *flags; flags += length + (flags[length] != '\0')) {
        length = strcspn(flags, " \t\n,=@\"'");
        const char *word = gm_substring(task, flags, length);
        const gm_source *text = NULL;
        if (gm_is_plain_file(word) && access(word, X_OK) != 0)
            text = gm_read_source_if_text(task, word);
        if (text && depth < DEEPEST_OPTIONS)
            add_flags(key, text->text, depth + 1);
        else if (gm_is_plain_file(word))
            gm_add_tool_to_key(key, word);
    }
}

void gm_add_flags_to_key(gm_text *key, const char *flags) {
    add_flags(key, flags, 0);
}

gm_text gm_cache_key(gm_task *task, const char *tool) {
    gm_text key = {task};
    gm_add_to_key(&key, GM_VERSION_TEXT);
    gm_add_tool_to_key(&key, tool);
    return key;
}

/* At the end it stays on the NUL after the bytes. */
static const char *next_field(const char **at, const char *end) {
    const char *field = *at;
    *at += GM_MIN(strlen(field) + 1, (size_t)(end - field));
    return field;
}

static void read_entry(gm_task *task, void *data) {
    job *work = data;
    gm_bytes file = gm_read_bytes(task, work->path, GM_NOWHERE, MAX_CACHE_BYTES);
    const char *at = (const char *)file.bytes, *end = at + file.size;
    const char *checksum = next_field(&at, end);
    if (strcmp(checksum, digest(task, at, (size_t)(end - at))) != 0 ||
        strcmp(next_field(&at, end), gm_text_string(work->key)) != 0)
        return;
    const char *version = next_field(&at, end), *product = next_field(&at, end);
    while (at < end) {
        const char *state = state_of(task, next_field(&at, end));
        if (strcmp(state, next_field(&at, end)) != 0)
            return;
    }
    work->entry = (gm_cache_entry){version, product};
}

static void make_folders(gm_task *task, const char *folder) {
    for (const char *slash = strchr(folder + 1, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(gm_substring(task, folder, (size_t)(slash - folder)), 0700);
    mkdir(folder, 0700);
}

typedef struct kept_file {
    const char *path;
    time_t written;
    off_t bytes;
} kept_file;

static int newest_first(const void *a, const void *b) {
    time_t first = ((const kept_file *)a)->written, second = ((const kept_file *)b)->written;
    return (first < second) - (first > second);
}

static void drop_oldest(gm_task *task, const char *folder) {
    DIR *listing = gm_open_listing(task, folder);
    if (!listing)
        return;
    GM_LIST(kept_file) files = {0};
    for (const struct dirent *item; (item = readdir(listing));) {
        const char *name = item->d_name, *path = gm_format(task, "%s/%s", folder, name);
        struct stat status;
        if (strspn(name, "0123456789abcdef") == HASH_DIGITS &&
            strcmp(name + HASH_DIGITS, ENDING) == 0 && stat(path, &status) == 0)
            GM_PUSH(task, files, (kept_file){path, status.st_mtime, status.st_size});
    }
    if (files.count)
        qsort(files.items, files.count, sizeof *files.items, newest_first);
    off_t total = 0;
    GM_EACH (const kept_file, file, files)
        if ((total += file->bytes) > MAX_CACHE_BYTES)
            unlink(file->path);
}

static void write_field(gm_text *text, const char *field) {
    gm_write(text, field, strlen(field) + 1);
}

static void write_entry(gm_task *task, void *data) {
    const job *work = data;
    gm_text file = {task};
    write_field(&file, digest(task, "", 0));
    write_field(&file, gm_text_string(work->key));
    write_field(&file, work->entry.version);
    write_field(&file, work->entry.product);
    GM_EACH (const char *const, input, work->entry.inputs) {
        write_field(&file, *input);
        write_field(&file, state_of(task, *input));
        if (!gm_is_library_path(*input) && gm_modified_at(*input) > gm_modified_at(work->started))
            return;
    }
    const size_t head = HASH_DIGITS + 1;
    memcpy(file.bytes, digest(task, file.bytes + head, file.length - head), HASH_DIGITS);
    make_folders(task, work->folder);
    gm_write_own_file(task, work->path, file.bytes, file.length);
    drop_oldest(task, work->folder);
}

static void try_cache(gm_task *task, gm_work *use, job *work) {
    work->folder = cache_folder(task);
    if (!work->folder)
        return;
    work->path = gm_format(task, "%s/%s%s", work->folder,
                           digest(task, work->key->bytes, work->key->length), ENDING);
    gm_try(task, use, work, NULL);
}

gm_cache_entry gm_cache_find(gm_task *task, const gm_text *key) {
    job work = {.key = key};
    try_cache(task, read_entry, &work);
    return work.entry;
}

void gm_cache_keep(gm_task *task, const gm_text *key, const gm_cache_entry *entry,
                   const char *started) {
    try_cache(task, write_entry, &(job){.started = started, key, *entry});
}
