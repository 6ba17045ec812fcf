/* Programs written in a test, and the command run on them. */
#ifndef GM_TESTS_INPUT_KERNEL_FROM_SOURCE_SOURCES_H
#define GM_TESTS_INPUT_KERNEL_FROM_SOURCE_SOURCES_H

#include "tests/support/kernels.h"

/* One line, so that the line after it is line 2. */
#define COPY_KERNEL                                                                                \
    "__global__ void copy(float *out, const float *in, int n) { int i = blockIdx.x * blockDim.x "  \
    "+ threadIdx.x; if (i < n) out[i] = in[i]; }\n"
/* Also one line. */
#define MAIN_WITH_BUFFERS                                                                          \
    "int main() { int n = 4096; float *a, *b; cudaMalloc(&a, n * 4); cudaMalloc(&b, n * 4);\n"

/* Saves the text as app.cu, and runs the command on it with the built-in reader. */
run run_on(const char *command, const char *text, const char *const *flags);
#define ANALYZE(text, ...) run_on("analyze", text, WORDS("--no-advice", __VA_ARGS__))

/* Runs the command line in a hint through a shell, with 1024 for each NUMBER. */
run run_filled_in(const char *hint);

#define assert_text(node, path, expected) ck_assert_pstr_eq(gm_get_text(node, path), expected)
#define assert_number(node, path, expected) ck_assert_double_eq(gm_get_number(node, path), expected)

#endif
