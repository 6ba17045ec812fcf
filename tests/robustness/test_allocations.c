/* Each allocation of each public call fails in turn: those of the library, whose arenas here make
 * one for every request, and those of libyaml, Jansson and the C library. The call must say that
 * memory ran out or give its usual answer, and leave no memory or file behind.
 *
 * Starting a use again for each of its allocations would take quadratic time, so the process forks
 * at each, and the child sees it fail. Only a use that reaches outside the process starts again.
 *
 * A failure does harm where a function on the stack holds something and does not let it go. So an
 * allocation is tried if its stack has a call site that fewer than three failures have passed
 * through. With GPUMODEL_TEST_EFFORT above 1, all are. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for explicit_bzero() */
#include "tests/robustness/calls.h"
#include "tests/robustness/chance.h"
#include "tests/support/support.h"

#include <errno.h>
#include <execinfo.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name) */
void *__libc_malloc(size_t size), *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size), __libc_free(void *memory);
long __sysconf(int name);

static struct {
    bool is_forking, is_child, tries_all;
    long made, live;
    long from;      /* unless 0, the first allocation from this one on that is worth trying fails */
    long failed;    /* which that was */
    long first_bad; /* the first allocation whose child did not end well */
} heap;

static bool fork_child(void) {
    pid_t child = fork();
    int status = 1;
    if (child == 0) {
        heap.is_forking = false;
        return heap.is_child = true;
    }
    if (child < 0 || waitpid(child, &status, 0) < 0 || status) {
        heap.first_bad = heap.made;
        heap.is_forking = false;
    }
    return false;
}

static bool is_worth_trying(void) {
    static uint8_t tries[1 << 22]; /* by the hash of a return address */
    void *stack[256];
    uint8_t *counts[GM_COUNT(stack)];
    int depth = backtrace(stack, GM_COUNT(stack));
    bool is_worth = heap.tries_all;
    for (int i = 0; i < depth; i++) {
        counts[i] = &tries[gm_hash((uintptr_t)stack[i]) % sizeof tries];
        is_worth |= *counts[i] < 3;
    }
    for (int i = 0; is_worth && i < depth; i++)
        *counts[i] += *counts[i] < 3;
    return is_worth;
}

static bool fails(void) {
    heap.made++;
    bool is_its_turn = heap.is_forking || (heap.from && heap.made >= heap.from);
    if (!is_its_turn || !is_worth_trying() || (heap.is_forking && !fork_child()))
        return false;
    heap.from = 0;
    heap.failed = heap.made;
    errno = ENOMEM;
    return true;
}

static void *counted(void *memory) {
    heap.live += memory != NULL;
    return memory;
}

void *malloc(size_t size) {
    return fails() ? NULL : counted(__libc_malloc(size));
}

void *calloc(size_t count, size_t size) {
    return fails() ? NULL : counted(__libc_calloc(count, size));
}

void *realloc(void *memory, size_t size) {
    return !memory ? malloc(size) : fails() ? NULL : __libc_realloc(memory, size);
}

/* Overwrites it, so that a later use of it shows. */
void free(void *memory) {
    heap.live -= memory != NULL;
    if (memory)
        explicit_bzero(memory, GM_MIN(malloc_usable_size(memory), (size_t)1024));
    __libc_free(memory);
}

/* A fork takes only one thread along, so a table of launches must see one core. */
long sysconf(int name) {
    return name == _SC_NPROCESSORS_ONLN ? 1 : __sysconf(name);
}
/* NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name) */

typedef struct trial {
    const use *chosen;
    handles shared;
    uint64_t digest;
    long retry_period; /* after one failure in so many, the use is run again */
    gm_error error;
} trial;

static int next_descriptor(void) {
    int descriptor = dup(STDERR_FILENO);
    close(descriptor);
    return descriptor;
}

/* What went wrong, or NULL. A kernel keeps what it has read, so the use has handles of its own, and
 * after a failure they must still give the usual answer. */
static const char *attempt(trial *one, long from) {
    long live = heap.live;
    int descriptor = next_descriptor();
    uint64_t digest;
    handles fresh = one->shared;
    if (load_kernels(&fresh, &one->error))
        return one->error.message;
    heap.made = heap.failed = 0;
    heap.from = from;
    heap.is_forking = !from;
    gm_status status = run_use(one->chosen, &fresh, &digest, &one->error);
    heap.is_forking = false;
    heap.from = 0;
    if (status != GM_OK && status != GM_NO_MEMORY)
        return one->error.message;
    if (status == GM_OK && digest != one->digest)
        return "the answer differs";
    long made = heap.made;
    if (made % one->retry_period == 0 &&
        (run_use(one->chosen, &fresh, &digest, NULL) || digest != one->digest))
        return "the next answer differs";
    heap.made = made;
    free_kernels(&fresh);
    return heap.live != live                 ? "memory leaks"
           : next_descriptor() != descriptor ? "a file stays open"
                                             : NULL;
}

static void fail_in_children(trial *one) {
    const char *problem = attempt(one, 0);
    if (heap.is_child && problem)
        fprintf(stderr, "%s: %s\n", one->chosen->name, problem);
    if (heap.is_child)
        _exit(problem != NULL);
    ck_assert_msg(!problem, "%s: %s", one->chosen->name, problem);
    ck_assert_msg(!heap.first_bad, "%s, where allocation %ld fails", one->chosen->name,
                  heap.first_bad);
}

static void fail_in_turn(trial *one) {
    do {
        const char *problem = attempt(one, heap.failed + 1);
        ck_assert_msg(!problem, "%s, where allocation %ld fails: %s", one->chosen->name,
                      heap.failed, problem);
    } while (heap.failed);
}

START_TEST(each_allocation_may_fail) {
    trial one = {&uses[_i], open_handles()};
    heap.tries_all = seed_count(1) > 1;
    backtrace(&(void *){0}, 1); /* its first call loads a library */
    heap.made = 0;
    gm_status status = run_use(one.chosen, &one.shared, &one.digest, &one.error);
    one.retry_period = GM_MAX(64L, heap.made / 256);
    ck_assert_msg(status == GM_OK, "%s: %s", one.chosen->name, one.error.message);
    (one.chosen->reaches_outside ? fail_in_turn : fail_in_children)(&one);
    printf("%s: %ld allocations\n", one.chosen->name, heap.made);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_allocation_may_fail, 0, use_count);
}
