#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
    if (chdir(SOURCE_ROOT) || unsetenv("GPUMODEL_DEVICE") ||
        setenv("GPUMODEL_CACHE", BUILD_ROOT "/test-cache", 1)) {
        perror(SOURCE_ROOT);
        return EXIT_FAILURE;
    }
    const char *slash = argc ? strrchr(argv[0], '/') : NULL;
    Suite *suite = suite_create(slash ? slash + 1 : "gpumodel");
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 900); /* catches a hang; no test is about speed */
    add_tests(tests);
    suite_add_tcase(suite, tests);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
