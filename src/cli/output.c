/* Results, errors and files on their way out. */
#include "frame.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static gm_report_options report_options(gm_report_format format, FILE *stream) {
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    bool colour = isatty(fileno(stream)) && !(no_colour && *no_colour) &&
                  !(terminal && strcmp(terminal, "dumb") == 0);
    return (gm_report_options){sizeof(gm_report_options), format, .colour = colour};
}

static void print_error(const gm_error *error, gm_report_format format, FILE *stream) {
    gm_report_options options = report_options(format, stream);
    char *text;
    if (gm_report_error(error, &options, &text, NULL) == GM_OK)
        fputs(text, stream);
    else
        fputs("gpumodel: error: out of memory\n", stderr);
    gm_free(text);
}

_Noreturn static void exit_with_error(gm_cli *cli) {
    fflush(stdout);
    print_error(&cli->error, GM_REPORT_TEXT, stderr);
    if (cli->json)
        print_error(&cli->error, GM_REPORT_JSON, stdout);
    gm_cli_exit(cli, cli->error.status == GM_UNAVAILABLE ? GM_UNAVAILABLE : GM_INVALID);
}

void gm_cli_check(gm_cli *cli, gm_status status) {
    if (status != GM_OK)
        exit_with_error(cli);
}

void gm_cli_fail(gm_cli *cli, const char *hint, const char *format, ...) {
    gm_error error = {.status = GM_INVALID};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    snprintf(error.hint, sizeof error.hint, "%s", hint ? hint : "");
    cli->error = error;
    exit_with_error(cli);
}

static bool write_and_close(FILE *file, const char *text) {
    if (!file)
        return false;
    bool written = fputs(text, file) != EOF;
    return fclose(file) == 0 && written;
}

/* Writes beside the file and renames, so that a failure leaves the old one. */
static bool replace_file(gm_cli *cli, const char *path, const char *text, const struct stat *old) {
    const char *temporary = gm_cli_format(cli, "%s.%ld.tmp", path, (long)getpid());
    FILE *file = fopen(temporary, "wx");
    if (!file)
        return false;
    if (old)
        fchmod(fileno(file), old->st_mode & 0777);
    if (write_and_close(file, text) && rename(temporary, path) == 0)
        return true;
    int cause = errno;
    remove(temporary);
    errno = cause;
    return false;
}

static bool write_file(gm_cli *cli, const char *path, const char *text) {
    struct stat old;
    if (stat(path, &old) != 0)
        return replace_file(cli, path, text, NULL);
    if (!S_ISREG(old.st_mode))
        return write_and_close(fopen(path, "w"), text);
    char *target = realpath(path, NULL); /* a link stays a link */
    gm_cli_defer(cli, free, target);
    return target && access(target, W_OK) == 0 && replace_file(cli, target, text, &old);
}

void gm_cli_write_file(gm_cli *cli, const char *path, const char *text) {
    if (!write_file(cli, path, text))
        gm_cli_fail(cli, NULL, "cannot write '%s': %s", path, strerror(errno));
}

static const char *report(gm_cli *cli, const gm_result *result, gm_report_format format) {
    gm_report_options options = report_options(format, stdout);
    char *text;
    gm_cli_check(cli, gm_report(result, &options, &text, &cli->error));
    gm_cli_defer(cli, gm_free, text);
    return text;
}

void gm_cli_print_result(gm_cli *cli, const gm_result *result) {
    if (gm_cli_has(cli, "--svg"))
        gm_cli_write_file(cli, gm_cli_value(cli, "--svg"), report(cli, result, GM_REPORT_SVG));
    if (gm_cli_has(cli, "--html"))
        gm_cli_write_file(cli, gm_cli_value(cli, "--html"), report(cli, result, GM_REPORT_HTML));
    fputs(report(cli, result, cli->json ? GM_REPORT_JSON : GM_REPORT_TEXT), stdout);
}
