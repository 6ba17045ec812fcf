/* What the program owns, and its exit. */
#include "frame.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct gm_cli_owned {
    struct gm_cli_owned *older;
    void (*release)(void *);
    void *resource;
};

void gm_cli_defer(gm_cli *cli, void (*release)(void *), void *resource) {
    struct gm_cli_owned *owned = malloc(sizeof *owned);
    if (!owned) {
        release(resource);
        gm_cli_fail(cli, NULL, "out of memory");
    }
    *owned = (struct gm_cli_owned){cli->owned, release, resource};
    cli->owned = owned;
}

void *gm_cli_alloc(gm_cli *cli, size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        gm_cli_fail(cli, NULL, "out of memory");
    gm_cli_defer(cli, free, memory);
    return memory;
}

const char *gm_cli_format(gm_cli *cli, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = gm_cli_alloc(cli, size, 1);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void gm_cli_exit(gm_cli *cli, int status) {
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "gpumodel: error: cannot write standard output: %s\n", strerror(errno));
        status = GM_INVALID;
    }
    while (cli->owned) {
        struct gm_cli_owned *owned = cli->owned;
        cli->owned = owned->older;
        owned->release(owned->resource);
        free(owned);
    }
    exit(status);
}
