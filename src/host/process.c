#include "src/host/process.h"

#include "src/host/file.h"
#include "src/host/keeper.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { POLL_NANOSECONDS = 2000000 };

extern char **environ;

bool gm_is_plain_word(const char *text) {
    for (; *text; text++)
        if ((unsigned char)*text <= ' ' || strchr("`$;&|<>()\"'\\*?[]{}!#~", *text))
            return false;
    return true;
}

/* The C locale keeps the host compiler's messages in the words that are looked for. */
static gm_words environment_for(gm_task *task, const char *folder) {
    gm_words environment = {0};
    GM_PUSH(task, environment, "LC_ALL=C");
    GM_PUSH(task, environment, gm_format(task, "TMPDIR=%s", folder));
    for (char **variable = environ; variable && *variable; variable++)
        if (!gm_starts_with(*variable, "LC_ALL=") && !gm_starts_with(*variable, "TMPDIR="))
            GM_PUSH(task, environment, *variable);
    GM_PUSH(task, environment, NULL);
    return environment;
}

/* Nothing wakes a thread when its flag is set, so one that watches a flag polls the child. */
static int wait_unless_cancelled(gm_task *task, pid_t child, pid_t group) {
    if (!task->cancel)
        return gm_wait_for(child);
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        if (gm_is_cancelled(task)) {
            kill(-group, SIGKILL);
            gm_wait_for(child);
            gm_fail_cancelled(task);
        }
        nanosleep(&(struct timespec){.tv_nsec = POLL_NANOSECONDS}, NULL);
    }
    return status;
}

gm_tool_run gm_run_tool(gm_task *task, gm_words command, const char *folder) {
    const char *log = gm_format(task, "%s/gpumodel.log", folder);
    gm_words environment = environment_for(task, folder);
    GM_PUSH(task, command, NULL);
    pid_t child;
    int failure = gm_spawn(&(gm_child){.words = command.items,
                                       .environment = environment.items,
                                       .input = -1,
                                       .output = log,
                                       .group = gm_group_of_folder(folder)},
                           &child);
    if (failure == ENOMEM)
        gm_fail_no_memory(task);
    if (failure)
        gm_fail_unavailable(task, GM_NOWHERE, "check the CUDA Toolkit's installation",
                            "cannot run '%s': %s", command.items[0],
                            gm_system_error(task, failure));
    int status = wait_unless_cancelled(task, child, gm_group_of_folder(folder));
    gm_bytes output = gm_read_bytes(task, log, GM_NOWHERE, GM_MAX_TEXT_BYTES);
    const char *text = (const char *)output.bytes;
    gm_source source = {command.items[0], text, strlen(text)};
    return (gm_tool_run){gm_copy(task, &source, 1, sizeof source), status == 0};
}

static const char *ask(gm_task *task, const char *tool, const char *folder, const char *option) {
    gm_words command = {0};
    GM_PUSH(task, command, tool);
    GM_PUSH(task, command, option);
    return gm_run_tool(task, command, folder).output->text;
}

const char *gm_tool_version(gm_task *task, const char *tool, const char *folder) {
    const char *version = strstr(ask(task, tool, folder, "--version"), ", V");
    return version ? gm_substring(task, version + 3, strspn(version + 3, "0123456789."))
                   : "of an unknown version";
}

uint32_t gm_nearest_architecture(gm_task *task, const char *tool, const char *folder,
                                 uint32_t wanted) {
    uint32_t below = 0, oldest = UINT32_MAX;
    for (const char *at = ask(task, tool, folder, "--help"); (at = strstr(at, "'sm_")); at++) {
        char *end;
        uint32_t architecture = (uint32_t)strtoul(at + 4, &end, 10);
        if (*end != '\'' || !architecture)
            continue;
        oldest = GM_MIN(oldest, architecture);
        below = architecture <= wanted ? GM_MAX(below, architecture) : below;
    }
    return below ? below : oldest < UINT32_MAX ? oldest : wanted;
}
