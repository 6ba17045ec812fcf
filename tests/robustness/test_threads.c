/* Threads that share a device, kernels and a result get the answers that one thread does. Under
 * ThreadSanitizer this also shows that they do not race. */
#include "tests/robustness/calls.h"
#include "tests/support/support.h"

#include <gpumodel/report.h>
#include <pthread.h>

enum { THREADS = 4, SAVES = 200, STACK_BYTES = 8 << 20 };

typedef struct worker {
    const use *chosen;
    const handles *shared;
    pthread_t thread;
    gm_status status;
    uint64_t digest;
    gm_error error;
} worker;

static void *work(void *data) {
    worker *self = data;
    self->status = run_use(self->chosen, self->shared, &self->digest, &self->error);
    return NULL;
}

/* The kernels are fresh, so the threads also meet where a kernel is first read. */
START_TEST(threads_get_the_same_answer) {
    handles shared = open_handles();
    worker alone = {&uses[_i], &shared}, workers[THREADS];
    pthread_attr_t attributes;
    work(&alone);
    ck_assert_int_eq(load_kernels(&shared, NULL), GM_OK);
    ck_assert(!pthread_attr_init(&attributes) &&
              !pthread_attr_setstacksize(&attributes, STACK_BYTES));
    for (worker *each = workers; each < workers + THREADS; each++) {
        *each = (worker){&uses[_i], &shared};
        ck_assert(!pthread_create(&each->thread, &attributes, work, each));
    }
    for (worker *each = workers; each < workers + THREADS; each++) {
        ck_assert(!pthread_join(each->thread, NULL));
        ck_assert_msg(each->status == GM_OK, "%s: %s", uses[_i].name, each->error.message);
        ck_assert_msg(each->digest == alone.digest, "%s: the answer differs", uses[_i].name);
    }
    pthread_attr_destroy(&attributes);
    free_kernels(&shared);
}
END_TEST

static void *save_often(void *path) {
    for (int i = 0; i < SAVES; i++)
        if (gm_save_report(path, "text", NULL) != GM_OK)
            return path;
    return NULL;
}

START_TEST(threads_save_into_one_folder) {
    pthread_t threads[THREADS];
    const char *paths[THREADS];
    for (int i = 0; i < THREADS; i++)
        paths[i] = temporary_path(gm_format(test_task(), "%d.txt", i));
    for (int i = 0; i < THREADS; i++)
        ck_assert(!pthread_create(&threads[i], NULL, save_often, (void *)paths[i]));
    for (int i = 0; i < THREADS; i++) {
        void *failed;
        ck_assert(!pthread_join(threads[i], &failed) && !failed);
        ck_assert_str_eq(read_file(paths[i]), "text");
    }
}
END_TEST

static void count_run(const char *step, size_t done, size_t total, void *runs) {
    (void)step, (void)done, (void)total;
    ++*(int *)runs;
}

START_TEST(a_sweep_on_threads_ranks_as_on_one) {
    handles shared = open_handles();
    gm_launch_options launch = {sizeof launch,
                                .params = (const char *[]){"n=1,2,3,4,5,6,7,8", NULL}};
    gm_result *results[2];
    int runs = 0;
    for (int i = 0; i < 2; i++) {
        gm_sweep_options options = {sizeof options, i ? 1 : THREADS, count_run, &runs};
        ck_assert_int_eq(gm_sweep(shared.sketch, (const gm_device *[]){shared.device, NULL},
                                  &launch, NULL, &options, &results[i], NULL),
                         GM_OK);
    }
    ck_assert_int_eq(runs, 16);
    ck_assert(json_equal(results[0]->root, results[1]->root));
    gm_result_free(results[0]);
    gm_result_free(results[1]);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, threads_get_the_same_answer, 0, use_count);
    tcase_add_test(tests, threads_save_into_one_folder);
    tcase_add_test(tests, a_sweep_on_threads_ranks_as_on_one);
}
