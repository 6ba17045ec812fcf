/* What the reader of host code finds in a source, as short text.
 *
 * A launch is `kernel<<<grid,block[,bytes]>>>(arguments)`, then its symbols, ` if` and what its
 * condition depends on, and ` xN` where it runs more than once. A pointer is
 * `name[:bytes][+offset][=contents]`. What is in doubt is `$name` for each open scalar, and `?`
 * where no setting will do. */
#ifndef GM_TESTS_FRONT_LAUNCHES_DESCRIBE_H
#define GM_TESTS_FRONT_LAUNCHES_DESCRIBE_H

#include "src/front/launches/launches.h"
#include "tests/support/support.h"

/* Every source is read after these kernels. */
#define KERNELS                                                                                    \
    "__global__ void k(long n) {} __global__ void f(float x) {} __global__ void p(void *a) {} "    \
    "__global__ void in(const void *a) {}\n"
#define MAIN(statements) "int main(int argc, char **argv) {" statements "}"

typedef struct host_case {
    const char *source, *expected;
    const char *settings; /* such as "n=4 m=8", or NULL */
} host_case;

/* On a GPU of 100 SMs. It is NULL where reading fails, and `error` then says why. */
const gm_host_program *read_host(const char *source, const char *settings, gm_error *error);
/* With "; " between them. */
const char *describe_launches(const gm_host_program *program);
const char *describe_steps(const gm_host_program *program);
void expect_launches(const host_case *test);

#endif
