#include "src/compiler/process.h"

#include "src/compiler/compiler.h"
#include "src/input/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

static const char *program_in(gm_task *task, const char *folder, size_t length, const char *name) {
    const char *path = gm_format(task, "%.*s/%s", (int)length, folder, name);
    return length && access(path, X_OK) == 0 && !gm_is_folder(path) ? path : NULL;
}

const char *gm_find_tool(gm_task *task, const char *name) {
    const char *found = NULL;
    for (const char *at = getenv("PATH"); at && *at && !found; at += *at == ':') {
        size_t length = strcspn(at, ":");
        found = program_in(task, at, length, name);
        at += length;
    }
    const char *home = getenv("CUDA_HOME"), *path = getenv("CUDA_PATH");
    const char *toolkit = home && *home ? home : path && *path ? path : "/usr/local/cuda";
    return found ? found
                 : program_in(task, toolkit, strlen(toolkit), gm_format(task, "bin/%s", name));
}

bool gm_is_plain_word(const char *text) {
    for (; *text; text++)
        if ((unsigned char)*text <= ' ' || strchr("`$;&|<>()\"'\\*?[]{}!#~", *text))
            return false;
    return true;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

static void remove_folder(void *path) {
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *gm_temporary_folder(gm_task *task) {
    const char *parent = getenv("TMPDIR");
    if (!parent || *parent != '/' || !gm_is_plain_word(parent) || strchr(parent, ',') ||
        !gm_is_folder(parent))
        parent = "/tmp";
    char *path = (char *)gm_format(task, "%s/gpumodel-XXXXXX", parent);
    if (!mkdtemp(path))
        gm_fail_unavailable(task, GM_NOWHERE, "set TMPDIR to a folder that you can write to",
                            "cannot make a folder in '%s' for the compiler: %s", parent,
                            gm_system_error(task, errno));
    gm_defer(task, remove_folder, path);
    return path;
}

/* The C locale keeps the host compiler's messages in the words that are looked for. */
static gm_command environment_for(gm_task *task, const char *folder) {
    gm_command environment = {0};
    GM_PUSH(task, environment, "LC_ALL=C");
    GM_PUSH(task, environment, gm_format(task, "TMPDIR=%s", folder));
    for (char **variable = environ; variable && *variable; variable++)
        if (strncmp(*variable, "LC_ALL=", 7) != 0 && strncmp(*variable, "TMPDIR=", 7) != 0)
            GM_PUSH(task, environment, *variable);
    GM_PUSH(task, environment, NULL);
    return environment;
}

/* Returns 0 or an errno value. */
static int start(pid_t *child, const gm_command *command, const gm_command *environment,
                 const char *log) {
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    if (failure)
        return failure;
    if (!(failure = posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0)) &&
        !(failure = posix_spawn_file_actions_addopen(&actions, 1, log, O_WRONLY | O_CREAT | O_TRUNC,
                                                     0600)) &&
        !(failure = posix_spawn_file_actions_adddup2(&actions, 1, 2)))
        failure = posix_spawn(child, command->items[0], &actions, NULL,
                              (char *const *)command->items, (char *const *)environment->items);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

gm_tool_run gm_run_tool(gm_task *task, gm_command command, const char *folder) {
    const char *log = gm_format(task, "%s/gpumodel.log", folder);
    gm_command environment = environment_for(task, folder);
    GM_PUSH(task, command, NULL);
    pid_t child;
    int failure = start(&child, &command, &environment, log);
    if (failure == ENOMEM)
        gm_fail_no_memory(task);
    if (failure)
        gm_fail_unavailable(task, GM_NOWHERE, "check the CUDA Toolkit's installation",
                            "cannot run '%s': %s", command.items[0],
                            gm_system_error(task, failure));
    /* A host program that ignores SIGCHLD leaves no status, and then the output has to tell. */
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    gm_bytes output = gm_read_bytes(task, log, GM_NOWHERE, GM_MAX_TEXT_BYTES);
    const char *text = (const char *)output.bytes;
    gm_source source = {command.items[0], text, strlen(text)};
    return (gm_tool_run){gm_copy(task, &source, 1, sizeof source), status == 0};
}

static const char *ask(gm_task *task, const char *tool, const char *folder, const char *option) {
    gm_command command = {0};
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
