#include "src/host/program.h"

#include "src/host/file.h"
#include "src/host/keeper.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { PAUSE_NANOSECONDS = 5000000 };

extern char **environ;

_Noreturn static void fail_to_run(gm_task *task, const char *name, int number) {
    bool is_here = !strchr(name, '/') && gm_is_plain_file(name);
    gm_fail_hint(task, GM_NOWHERE,
                 is_here ? gm_format(task, "for the one in this folder, write ./%s", name) : NULL,
                 "cannot run '%s': %s", name, gm_system_error(task, number));
}

/* Returns 0 or an errno value. */
static int why_not_runnable(const char *path) {
    return access(path, X_OK) != 0 ? errno : gm_is_folder(path) ? EISDIR : 0;
}

void gm_check_program(gm_task *task, const char *name) {
    const char *folders = getenv("PATH");
    int failure = strchr(name, '/') ? why_not_runnable(name) : folders ? ENOENT : 0;
    for (const char *at = strchr(name, '/') ? NULL : folders; at && failure;) {
        int length = (int)strcspn(at, ":");
        if (!why_not_runnable(
                gm_format(task, "%.*s/%s", GM_MAX(length, 1), length ? at : ".", name)))
            failure = 0;
        at = at[length] ? at + length + 1 : NULL;
    }
    if (failure)
        fail_to_run(task, name, failure);
}

static gm_words environment_with(gm_task *task, gm_words settings) {
    gm_words environment = {0};
    gm_add_words(task, &environment, settings);
    for (char **variable = environ; variable && *variable; variable++) {
        bool is_replaced = false;
        GM_EACH (const char *const, setting, settings)
            is_replaced |= !strncmp(*setting, *variable, strcspn(*setting, "=") + 1);
        if (!is_replaced)
            GM_PUSH(task, environment, *variable);
    }
    GM_PUSH(task, environment, NULL);
    return environment;
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void stop_program(void *resource) {
    const gm_running_program *program = resource;
    if (program->id && !program->has_ended) {
        kill((pid_t)program->id, SIGKILL);
        gm_wait_for((pid_t)program->id);
    }
}

gm_running_program *gm_start_program(gm_task *task, const char *const *command, gm_words settings) {
    gm_running_program *program = GM_NEW(task, gm_running_program, 1);
    gm_words environment = environment_with(task, settings);
    gm_defer(task, stop_program, program);
    program->started = seconds_now();
    pid_t child;
    int failure = posix_spawnp(&child, command[0], NULL, NULL, (char *const *)command,
                               (char *const *)environment.items);
    if (failure)
        fail_to_run(task, command[0], failure);
    program->id = child;
    return program;
}

/* Where the host program ignores SIGCHLD there is no status to be had, and it is 0. */
bool gm_has_ended(gm_task *task, gm_running_program *program) {
    int status = 0;
    nanosleep(&(struct timespec){.tv_nsec = PAUSE_NANOSECONDS}, NULL);
    gm_check_cancel(task);
    if (waitpid((pid_t)program->id, &status, WNOHANG) == 0)
        return false;
    program->status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    program->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    program->seconds = seconds_now() - program->started;
    return program->has_ended = true;
}
