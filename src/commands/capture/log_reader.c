/* Follows the log while the program runs, so that it takes little room however long that is. */
#include "src/commands/capture/recording.h"

#include "src/host/listing.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct segment_job {
    gm_recording *recording;
    gm_recorded_process *process;
    size_t size;
} segment_job;

static const char *segment_path(gm_task *task, const gm_recording *recording,
                                const gm_recorded_process *process, unsigned number) {
    return gm_format(task, "%s/%s.%u", recording->folder, process->name, number);
}

static void take_records(gm_task *task, void *data) {
    const segment_job *job = data;
    const uint8_t *bytes = job->recording->segment;
    job->recording->task = task;
    for (size_t at = 0; at + sizeof(gm_log_header) <= job->size;) {
        gm_log_header header;
        memcpy(&header, bytes + at, sizeof header);
        if (!header.size)
            break;
        if (header.size < sizeof header || header.size > job->size - at)
            gm_fail(task, GM_NOWHERE, "a record is cut short");
        gm_take_record(job->recording, job->process, header.kind,
                       (gm_bytes){bytes + at + sizeof header, header.size - sizeof header});
        at += GM_ALIGN_UP((size_t)header.size, 8U);
    }
}

/* Returns its size, which is 0 where it cannot be read. */
static size_t read_segment(uint8_t *into, const char *path) {
    FILE *file = gm_is_plain_file(path) ? fopen(path, "rbe") : NULL;
    size_t size = file ? fread(into, 1, GM_LOG_SEGMENT_BYTES, file) : 0;
    if (file)
        fclose(file);
    return size;
}

static void take_segment(gm_recording *recording, gm_recorded_process *process, const char *path) {
    gm_task *task = recording->task;
    segment_job job = {recording, process, read_segment(recording->segment, path)};
    gm_error error;
    bool is_sound = gm_try(task, take_records, &job, &error);
    recording->task = task;
    process->is_damaged = !is_sound;
    if (!is_sound)
        gm_note_capture(recording, "The log of %s is damaged, so its end is missing: %s.",
                        process->command, error.message);
    else if (!job.size)
        gm_note_capture(recording, "The log of %s ends early: the disk may have been full.",
                        process->command);
}

static void follow(gm_task *scratch, gm_recording *recording, gm_recorded_process *process,
                   bool is_over) {
    for (;; process->next_segment++) {
        const char *path = segment_path(scratch, recording, process, process->next_segment);
        const char *next = segment_path(scratch, recording, process, process->next_segment + 1);
        bool has_next = gm_path_exists(next);
        if (!has_next && !(is_over && gm_path_exists(path)))
            return;
        if (!process->is_damaged)
            take_segment(recording, process, path);
        remove(path);
        if (!has_next)
            return;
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
    if (!recording->segment)
        recording->segment = gm_alloc(recording->task, GM_LOG_SEGMENT_BYTES / 8, 8);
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
