/* Atomic writes: the bytes go to a draft in the same folder, which is synced and then linked or
 * renamed into place. */
#include "src/host/file.h"

#include "model/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DRAFT_NAMES = 1000 };

_Noreturn static void fail_to_write(gm_task *task, const char *path, int number) {
    if (number == EEXIST)
        gm_fail_hint(task, GM_NOWHERE, "choose another name, or overwrite it with --force",
                     "'%s' already exists", path);
    gm_fail(task, GM_NOWHERE, "cannot write '%s': %s", path, gm_system_error(task, number));
}

void gm_check_writable(gm_task *task, const char *path, bool overwrite) {
    struct stat status;
    if (!path || !*path)
        gm_fail(task, GM_NOWHERE, "the name of the file to write is empty");
    if (gm_was_read(path))
        gm_fail_hint(task, GM_NOWHERE, "choose another name for the output",
                     "writing '%s' would overwrite a file that this run reads", path);
    if (stat(path, &status) == 0) {
        if (S_ISDIR(status.st_mode))
            fail_to_write(task, path, EISDIR);
        if (S_ISREG(status.st_mode) && !overwrite)
            fail_to_write(task, path, EEXIST);
        if (access(path, W_OK) != 0)
            fail_to_write(task, path, errno);
    } else if (access(gm_path_beside(task, path, "."), W_OK) != 0) {
        fail_to_write(task, path, errno);
    }
}

int gm_write_and_close(int descriptor, const void *contents, size_t size, bool sync) {
    const char *bytes = contents;
    int failure = 0;
    while (size && !failure) {
        ssize_t done = write(descriptor, bytes, GM_MIN(size, (size_t)1 << 30));
        if (done >= 0) {
            bytes += done;
            size -= (size_t)done;
        } else if (errno != EINTR) {
            failure = errno;
        }
    }
    if (!failure && sync && fsync(descriptor) != 0 && errno != EINVAL)
        failure = errno;
    return close(descriptor) != 0 && !failure ? errno : failure;
}

/* This and the next return 0 or an errno value.
 * link() refuses to replace a file; where there are no hard links, a check has to do. On success
 * the draft's name is free again, and another thread may take it at once. */
static int publish(const char *draft, const char *path, bool overwrite) {
    if (!overwrite && link(draft, path) == 0) {
        unlink(draft);
        return 0;
    }
    if (!overwrite && (errno == EEXIST || gm_path_exists(path)))
        return EEXIST;
    return rename(draft, path) == 0 ? 0 : errno;
}

/* EAGAIN where the draft's name is taken. */
static int write_draft(const char *draft, const char *path, const struct stat *old,
                       gm_bytes contents, bool overwrite) {
    int descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return errno == EEXIST ? EAGAIN : errno;
    if (old)
        fchmod(descriptor, old->st_mode & 0777);
    int failure = gm_write_and_close(descriptor, (const char *)contents.bytes, contents.size, true);
    if (!failure)
        failure = publish(draft, path, overwrite);
    if (failure)
        unlink(draft);
    return failure;
}

/* An interrupt of this thread waits until there is no draft to leave behind. */
static int write_through_draft(gm_task *task, const char *path, const struct stat *old,
                               const void *bytes, size_t size, bool overwrite) {
    sigset_t interrupts, before;
    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGINT);
    sigaddset(&interrupts, SIGTERM);
    sigaddset(&interrupts, SIGHUP);
    int failure = EAGAIN;
    for (int attempt = 0; attempt < DRAFT_NAMES && failure == EAGAIN; attempt++) {
        const char *name = gm_format(task, ".gpumodel-%ld-%d", (long)getpid(), attempt);
        const char *draft = gm_path_beside(task, path, name);
        pthread_sigmask(SIG_BLOCK, &interrupts, &before);
        failure = write_draft(draft, path, old, (gm_bytes){bytes, size}, overwrite);
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    }
    return failure == EAGAIN ? EMFILE : failure;
}

/* So that a symbolic link stays one. */
static const char *link_target(gm_task *task, const char *path) {
    char *target = realpath(path, NULL);
    if (!target && errno == ENOMEM)
        gm_fail_no_memory(task);
    if (!target)
        return path;
    gm_defer(task, free, target);
    return target;
}

static void write_file(gm_task *task, const char *path, const void *bytes, size_t size,
                       bool overwrite) {
    struct stat old;
    int failure;
    if (stat(path, &old) != 0) {
        failure = write_through_draft(task, path, NULL, bytes, size, overwrite);
    } else if (S_ISREG(old.st_mode)) {
        failure = write_through_draft(task, link_target(task, path), &old, bytes, size, overwrite);
    } else {
        int descriptor = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
        failure = descriptor < 0 ? errno : gm_write_and_close(descriptor, bytes, size, false);
    }
    if (failure)
        fail_to_write(task, path, failure);
}

void gm_write_file(gm_task *task, const char *path, const void *bytes, size_t size,
                   bool overwrite) {
    gm_check_writable(task, path, overwrite);
    write_file(task, path, bytes, size, overwrite);
}

void gm_write_own_file(gm_task *task, const char *path, const void *bytes, size_t size) {
    write_file(task, path, bytes, size, true);
}
