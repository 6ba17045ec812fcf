/* The command's CPU time and peak memory on each shape of input: at its usual size, at 10 times
 * that, and past its limit. Arguments: a part of the names to run, and another factor than 10. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for wait4() */
#include "tests/robustness/shapes.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_SECONDS = 10 };

#ifdef __APPLE__
static const double RSS_PER_MIB = 1 << 20;
#else
static const double RSS_PER_MIB = 1 << 10;
#endif

typedef struct cost {
    double seconds, mib;
    int status;
} cost;

_Noreturn static void become(const char *const *words) {
    int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    setrlimit(RLIMIT_CPU, &(struct rlimit){MOST_SECONDS, MOST_SECONDS});
    execve(words[0], (char **)words, (char *[]){"CUDA_HOME=/none", "PATH=/none", NULL});
    _exit(EXIT_FAILURE);
}

static cost measure(gm_task *task, const shape *chosen, size_t size) {
    const char *const *words = write_shape(task, chosen, size, BUILD_ROOT);
    pid_t child = fork();
    if (child == 0)
        become(words);
    struct rusage used;
    int status;
    if (child < 0 || wait4(child, &status, 0, &used) < 0)
        gm_fail(task, GM_NOWHERE, "cannot run %s", words[0]);
    return (cost){(double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                      (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6,
                  (double)used.ru_maxrss / RSS_PER_MIB,
                  WIFEXITED(status) ? WEXITSTATUS(status) : -1};
}

static void print_cost(cost one, int expected) {
    printf(" %7.0f ms %5.0f MiB%s", one.seconds * 1000, one.mib,
           one.status == expected ? " " : "!");
}

static void run_shapes(gm_task *task, void *data) {
    char **arguments = data;
    size_t factor = arguments[0] && arguments[1] ? strtoul(arguments[1], NULL, 10) : 10;
    printf("%-29s %7s %21s %20zux %7s %21s\n", "! is an unexpected status", "size", "usual", factor,
           "ratio", "past the limit");
    for (const shape *each = shapes; each < shapes + shape_count; each++) {
        if (arguments[0] && !strstr(each->name, arguments[0]))
            continue;
        printf("%-29s", each->name);
        if (each->usual) {
            cost usual = measure(task, each, each->usual),
                 large = measure(task, each, each->usual * factor);
            printf(" %7zu", each->usual);
            print_cost(usual, 0);
            print_cost(large, 0);
            printf(" %7.1f", large.seconds / usual.seconds);
        }
        if (each->excessive) {
            printf("%*s", each->usual ? 0 : 60, "");
            print_cost(measure(task, each, each->excessive), 2);
        }
        printf("\n");
        fflush(stdout);
        remove(gm_format(task, BUILD_ROOT "/%s", each->file));
    }
}

int main(int count, char **arguments) {
    gm_arena arena = {0};
    gm_error error;
    gm_status status = gm_run(&arena, run_shapes, arguments + (count > 0), &error);
    gm_release(&arena);
    if (status != GM_OK)
        fprintf(stderr, "%s\n", error.message);
    return status;
}
