/* Debian compiles Jansson's archive for programs, so it takes `stdin` to lie in the file that it is
 * linked into. In a shared library that is so only of this copy, which --wrap=stdin puts in its
 * place. */
#include <stdio.h>

extern FILE *__real_stdin;
__attribute__((visibility("hidden"))) FILE *__wrap_stdin;

__attribute__((constructor)) static void copy_stdin(void) {
    __wrap_stdin = __real_stdin;
}
