/* Follows the log while the program runs, to answer its questions, and so that it takes little room
 * however long that is. */
#include "src/commands/capture/recording.h"

#include "cuda/recorder/mapping.h"
#include "src/host/listing.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct segment {
    gm_recording *recording;
    gm_recorded_process *process;
    uint8_t *bytes; /* mapped, since the recorder may be adding to them */
    size_t size;
    bool is_complete;
} segment;

static const char *segment_path(gm_task *task, const gm_recording *recording,
                                const gm_recorded_process *process, unsigned number) {
    return gm_format(task, "%s/%s.%u", recording->folder, process->name, number);
}

static void take_records(gm_task *task, void *data) {
    const segment *in = data;
    gm_recorded_process *process = in->process;
    in->recording->task = task;
    while (process->offset + sizeof(gm_log_header) <= in->size) {
        const gm_log_header *header = (const gm_log_header *)(in->bytes + process->offset);
        size_t size = __atomic_load_n(&header->size, __ATOMIC_ACQUIRE);
        bool is_whole = size >= sizeof *header && size <= in->size - process->offset;
        if (!size || (!is_whole && !in->is_complete))
            return;
        if (!is_whole)
            gm_fail(task, GM_NOWHERE, "a record is cut short");
        gm_take_record(in->recording, process, header->kind,
                       (gm_bytes){(const uint8_t *)(header + 1), size - sizeof *header});
        process->offset += GM_ALIGN_UP(size, 8U);
    }
}

static void unmap(void *resource) {
    const segment *mapped = resource;
    munmap(mapped->bytes, mapped->size);
}

/* Its size stays 0 where it cannot be read. */
static void map_segment(gm_task *scratch, segment *into, const char *path) {
    into->bytes = gm_map_file(path, MAP_SHARED, &into->size);
    if (into->bytes)
        gm_defer(scratch, unmap, into);
}

static void take_segment(gm_task *scratch, segment *in, const char *path) {
    gm_recording *recording = in->recording;
    gm_task *task = recording->task;
    map_segment(scratch, in, path);
    gm_error error;
    in->process->is_damaged = !gm_try(task, take_records, in, &error);
    recording->task = task;
    if (in->process->is_damaged)
        gm_note_capture(recording, "The log of %s is damaged, so its end is missing: %s.",
                        in->process->command, error.message);
    else if (!in->size && in->is_complete)
        gm_note_capture(recording, "The log of %s ends early: the disk may have been full.",
                        in->process->command);
}

static void follow(gm_task *scratch, gm_recording *recording, gm_recorded_process *process,
                   bool is_over) {
    for (;; process->segment++, process->offset = 0) {
        const char *path = segment_path(scratch, recording, process, process->segment);
        bool has_next =
            gm_path_exists(segment_path(scratch, recording, process, process->segment + 1));
        segment in = {recording, process, .is_complete = has_next || is_over};
        if (!process->is_damaged)
            take_segment(scratch, gm_copy(scratch, &in, 1, sizeof in), path);
        if (!has_next)
            return;
        remove(path);
        gm_release(scratch->arena);
    }
}

static int by_name(const void *a, const void *b) {
    return strcmp((*(gm_recorded_process *const *)a)->name,
                  (*(gm_recorded_process *const *)b)->name);
}

static bool is_known(const gm_recording *recording, const char *name, size_t length) {
    GM_EACH (gm_recorded_process *const, process, recording->processes)
        if (!strncmp((*process)->name, name, length) && !(*process)->name[length])
            return true;
    return false;
}

static void find_processes(gm_task *scratch, gm_recording *recording) {
    gm_task *task = recording->task;
    DIR *listing = gm_open_listing(scratch, recording->folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const char *name = entry->d_name;
        size_t length = strcspn(name, ".");
        if (!gm_starts_with(name, GM_LOG_SEGMENT_PREFIX) || is_known(recording, name, length))
            continue;
        gm_recorded_process *process = GM_NEW(task, gm_recorded_process, 1);
        *process =
            (gm_recorded_process){.name = gm_substring(task, name, length), .command = "a process"};
        GM_PUSH(task, recording->processes, process);
    }
    if (recording->processes.count)
        qsort(recording->processes.items, recording->processes.count, sizeof(gm_recorded_process *),
              by_name);
}

void gm_read_log(gm_task *scratch, gm_recording *recording, bool is_over) {
    find_processes(scratch, recording);
    GM_EACH (gm_recorded_process *const, process, recording->processes)
        follow(scratch, recording, *process, is_over);
    gm_release(scratch->arena);
}

gm_bytes gm_read_blob(gm_task *task, const gm_recording *recording, uint64_t blob) {
    const char *path = gm_format(task, GM_LOG_BLOB_FORMAT, recording->folder, blob);
    return gm_is_plain_file(path) ? gm_read_bytes(task, path, GM_NOWHERE, GM_MAX_TEXT_BYTES)
                                  : (gm_bytes){(const uint8_t *)"", 0};
}
