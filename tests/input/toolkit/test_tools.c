/* Finding the toolkit's programs, with scripts in their places. */
#include "src/host/process.h"
#include "tests/support/kernels.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* As pip lays out nvidia-cuda-nvcc 13 and nvidia-cuda-nvcc-cu12. */
#define WHEEL_13 "/lib/python3.11/site-packages/nvidia/cu13/bin/"
#define WHEEL_12 "/lib/python3.9/dist-packages/nvidia/cuda_nvcc/bin/"

static const char *install(const char *name, const char *script) {
    for (const char *at = name; (at = strchr(at, '/')); at++)
        mkdir(temporary_path(gm_substring(test_task(), name, (size_t)(at - name))), 0700);
    const char *path = write_file(name, gm_format(test_task(), "#!/bin/sh\n%s\n", script));
    ck_assert_int_eq(chmod(path, 0700), 0);
    return path;
}

static void set(const char *variable, const char *value) {
    ck_assert_int_eq(value ? setenv(variable, value, 1) : unsetenv(variable), 0);
}

static void clear_environment(void) {
    static const char *const variables[] = {
        "CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONUSERBASE", "HOME", "PATH"};
    for (size_t i = 0; i < GM_COUNT(variables); i++)
        set(variables[i], NULL);
}

/* No real toolkit has a program of this name. */
static const char *found(void) {
    const char *path = gm_find_tool(test_task(), "tool");
    return path ? path : "nothing";
}

static const char *const environments[][3] = {{"VIRTUAL_ENV", "e[1]", "e[1]"},
                                              {"CONDA_PREFIX", "e", "e"},
                                              {"PYTHONUSERBASE", "e", "e"},
                                              {"HOME", "e", "e/.local"},
                                              {"PATH", "e/bin", "e"}};

START_TEST(a_wheel_is_found_in_each_kind_of_environment) {
    clear_environment();
    const char *const *one = environments[_i];
    const char *older = install(gm_format(test_task(), "%s" WHEEL_12 "tool", one[2]), "");
    ck_assert_str_eq(found(), "nothing");
    set(one[0], temporary_path(one[1]));
    ck_assert_str_eq(found(), older);
    const char *newer = install(gm_format(test_task(), "%s" WHEEL_13 "tool", one[2]), "");
    ck_assert_str_eq(found(), newer);
    set("CUDA_HOME", "/none");
    ck_assert_str_eq(found(), strcmp(one[0], "PATH") == 0 ? newer : "nothing");
}

START_TEST(nothing_is_found_in_the_current_folder) {
    clear_environment();
    install("tool", "");
    install("." WHEEL_13 "tool", "");
    install(".venv" WHEEL_13 "tool", "");
    ck_assert_int_eq(chdir(temporary_path(".")), 0);
    set("PATH", ".::./:bin");
    set("VIRTUAL_ENV", ".venv");
    ck_assert_str_eq(found(), "nothing");
}

START_TEST(the_builtin_reader_stands_in_unless_nvcc_was_asked_for) {
    clear_environment();
    install("e" WHEEL_13 "nvcc", "echo 'nvcc fatal   : Cannot find compiler gcc in PATH'; exit 1");
    set("PATH", temporary_path("e/bin"));
    set("CUDA_HOME", "/none");
    const char *path = write_file("k.cu", "__global__ void k() {}");
    run done = GPUMODEL("analyze", path, "--grid=1", "--block=1", "--json");
    ck_assert_str_eq(gm_get_text(answer_of(done), "reader"), "builtin");
    assert_contains(done.out, "stands in, since nvcc cannot compile anything here");
    done = GPUMODEL("analyze", path, "--grid=1", "--block=1", "--compiler=nvcc");
    ck_assert_int_eq(done.status, 3);
    assert_contains(done.err, "install g++");
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_wheel_is_found_in_each_kind_of_environment, 0,
                        GM_COUNT(environments));
    tcase_add_test(tests, nothing_is_found_in_the_current_folder);
    tcase_add_test(tests, the_builtin_reader_stands_in_unless_nvcc_was_asked_for);
}
