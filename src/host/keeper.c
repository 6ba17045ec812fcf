/* The folder that a compiler works in, which must not outlast the process, however that ends.
 *
 * A library cannot have signal handlers, and none runs on SIGKILL or a crash. So each folder has a
 * keeper: a shell that reads a pipe whose other end only this process holds. When the process ends
 * the pipe closes, and the keeper stops the compilers and removes the folder. It leads a process
 * group that the compilers join, so one signal reaches all that they started, and the signal that
 * ends this process's group spares the keeper. When all goes well it is killed unused.
 * A folder's name ends with its keeper's process id. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): pipe2 */
#include "src/host/keeper.h"

#include "src/host/file.h"
#include "src/host/process.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* A compiler that is dying can still make a file while the folder is being emptied. */
static const char KEEPER[] =
    "trap '' TERM; read -r line; kill -s TERM 0; "
    "for try in 1 2 3 4 5; do command -p rm -rf -- \"$1$$\" && break; done; "
    "kill -s KILL 0";

typedef struct keeper {
    pid_t id;
    int lifeline; /* our end of its pipe */
} keeper;

static int open_streams(posix_spawn_file_actions_t *actions, const gm_child *child) {
    int failure = child->input >= 0
                      ? posix_spawn_file_actions_adddup2(actions, child->input, 0)
                      : posix_spawn_file_actions_addopen(actions, 0, "/dev/null", O_RDONLY, 0);
    if (!failure)
        failure = posix_spawn_file_actions_addopen(actions, 1, child->output,
                                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
    return failure ? failure : posix_spawn_file_actions_adddup2(actions, 1, 2);
}

/* Whatever the host program blocks or ignores, its compilers must hear the keeper, and be able to
 * wait for their own children. */
static void set_group_and_signals(posix_spawnattr_t *attributes, pid_t group) {
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(attributes, &signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGCHLD);
    posix_spawnattr_setsigdefault(attributes, &signals);
    posix_spawnattr_setpgroup(attributes, group);
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                             POSIX_SPAWN_SETPGROUP);
}

int gm_spawn(const gm_child *child, pid_t *started) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int failure = posix_spawn_file_actions_init(&actions);
    if (failure)
        return failure;
    if (!(failure = open_streams(&actions, child)) &&
        !(failure = posix_spawnattr_init(&attributes))) {
        set_group_and_signals(&attributes, child->group);
        failure = posix_spawn(started, child->words[0], &actions, &attributes,
                              (char *const *)child->words, (char *const *)child->environment);
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

int gm_wait_for(pid_t child) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

static int open_pipe(int ends[2]) {
#ifdef __APPLE__
    return pipe(ends) || fcntl(ends[0], F_SETFD, FD_CLOEXEC) || fcntl(ends[1], F_SETFD, FD_CLOEXEC);
#else
    return pipe2(ends, O_CLOEXEC);
#endif
}

/* Returns 0 or an errno value. */
static int start_keeper(keeper *started, const char *stem) {
    int ends[2];
    if (open_pipe(ends) != 0)
        return errno;
    gm_child shell = {.words = (const char *const[]){"/bin/sh", "-c", KEEPER, "sh", stem, NULL},
                      .environment = (const char *const[]){NULL},
                      .input = ends[0],
                      .output = "/dev/null"};
    int failure = gm_spawn(&shell, &started->id);
    close(ends[0]);
    if (failure)
        close(ends[1]);
    started->lifeline = ends[1];
    return failure;
}

static void dismiss_keeper(void *resource) {
    const keeper *unused = resource;
    kill(-unused->id, SIGKILL);
    gm_wait_for(unused->id);
    close(unused->lifeline);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void gm_remove_tree(const char *path) {
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void remove_folder(void *path) {
    gm_remove_tree(path);
}

static const char *parent_folder(void) {
    const char *parent = getenv("TMPDIR");
    bool is_fit = parent && *parent == '/' && gm_is_plain_word(parent) && !strchr(parent, ',') &&
                  gm_is_folder(parent);
    return is_fit ? parent : "/tmp";
}

/* The keeper comes first, so that the folder is never without one. That rules out mkdtemp(). */
const char *gm_temporary_folder(gm_task *task) {
    const char *parent = parent_folder();
    keeper *its_keeper = GM_NEW(task, keeper, 1);
    uint64_t name = 0;
    int failure = getentropy(&name, sizeof name) == 0 ? 0 : errno;
    const char *stem = gm_format(task, "%s/gpumodel-%016" PRIx64 "-", parent, name);
    if (failure || (failure = start_keeper(its_keeper, stem)))
        gm_fail_unavailable(task, GM_NOWHERE, NULL, "cannot start /bin/sh for the compiler: %s",
                            gm_system_error(task, failure));
    gm_defer(task, dismiss_keeper, its_keeper);
    const char *folder = gm_format(task, "%s%ld", stem, (long)its_keeper->id);
    if (mkdir(folder, 0700) != 0)
        gm_fail_unavailable(task, GM_NOWHERE, "set TMPDIR to a folder that you can write to",
                            "cannot make a folder in '%s' for the compiler: %s", parent,
                            gm_system_error(task, errno));
    gm_defer(task, remove_folder, (void *)folder);
    return folder;
}

pid_t gm_group_of_folder(const char *folder) {
    return (pid_t)strtol(strrchr(folder, '-') + 1, NULL, 10);
}
