#include "src/input/toolkit/diagnostics.h"

#include "model/base/text.h"
#include "src/front/cudac/headers/pytorch.h"
#include "src/host/file.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_QUOTED = 1500 };

const gm_source *gm_compiled_source(gm_task *task, const char *path, void *data) {
    const gm_compile_request *request = data;
    if (strcmp(gm_file_name(path), GM_SOURCE_ALIAS) == 0)
        return request->source;
    const gm_source *source = gm_read_source_if_text(task, path);
    return source ? source : gm_copy(task, &(gm_source){path}, 1, sizeof(gm_source));
}

void gm_check_installation(gm_task *task, const char *output) {
    static const char *const signs[] = {"Failed to preprocess host compiler",
                                        "unsupported GNU version",
                                        "unsupported clang version",
                                        "Cannot find compiler",
                                        "cicc: not found",
                                        "cannot execute 'cc1plus'",
                                        "cuda_runtime.h: No such file"};
    for (size_t i = 0; i < GM_COUNT(signs); i++)
        if (strstr(output, signs[i]))
            gm_fail_unavailable(
                task, GM_NOWHERE,
                "nvcc needs the whole CUDA Toolkit and a host compiler that it supports: install "
                "g++, name one with --compiler-flag=-ccbin=PATH, or use --compiler builtin",
                "nvcc cannot compile anything here: %.*s", (int)GM_MIN(strcspn(output, "\n"), 400U),
                output);
    if (strstr(output, "nv/target: No such file") || strstr(output, "'nv/target' file not found"))
        gm_fail_unavailable(task, GM_NOWHERE,
                            "run 'pip install nvidia-cuda-cccl', or use --compiler builtin",
                            "nvcc lacks the CCCL headers, which the toolkit's own include");
}

/* Where ": error" or the like starts in a line, or NULL. */
static const char *severity_in(const char *line) {
    static const char *const severities[] = {": error", ": fatal error", ": catastrophic error"};
    for (size_t i = 0; i < GM_COUNT(severities); i++)
        if (strstr(line, severities[i]))
            return strstr(line, severities[i]);
    return NULL;
}

/* Cuts ":12" or "(12)" off the end of `position`, and returns the number or 0. */
static uint32_t cut_number(char *position, char opening) {
    char *start = strrchr(position, opening), *end;
    uint32_t number = start ? (uint32_t)strtoul(start + 1, &end, 10) : 0;
    if (!number || strcmp(end, opening == '(' ? ")" : "") != 0)
        return 0;
    *start = 0;
    return number;
}

/* nvcc's front end writes "file(line)", and the host's preprocessor "file:line:column". */
static gm_diagnostic read_error(gm_task *task, const char *line, const char *severity) {
    char *position = gm_substring(task, line, (size_t)(severity - line));
    const char *colon = strstr(severity + 1, ": ");
    gm_diagnostic error = {.whole = line,
                           .file = position,
                           .message = colon ? colon + 2 : severity + 2,
                           .line = cut_number(position, '(')};
    if (!error.line) {
        uint32_t last = cut_number(position, ':'), first = cut_number(position, ':');
        error.line = first ? first : last;
        error.column = first ? last : 0;
    }
    return error;
}

gm_diagnostics gm_errors_in(gm_task *task, const char *output) {
    gm_diagnostics errors = {0};
    for (const char *at = output; *at; at += *at == '\n') {
        const char *line = gm_substring(task, at, strcspn(at, "\n"));
        const char *severity = line[0] == ' ' ? NULL : severity_in(line); /* indented: a quote */
        if (severity)
            GM_PUSH(task, errors, read_error(task, line, severity));
        at += strlen(line);
    }
    return errors;
}

/* GCC writes "name: No such file or directory", and Clang "'name' file not found". */
const char *gm_missing_header(gm_task *task, const char *output) {
    gm_diagnostics errors = gm_errors_in(task, output);
    GM_EACH (const gm_diagnostic, error, errors) {
        const char *name = error->message, *end = strstr(name, ": No such file");
        if (!end && *name == '\'')
            end = strstr(++name, "' file not found");
        if (end && error->line)
            return gm_substring(task, name, (size_t)(end - name));
    }
    return NULL;
}

/* Of a namespace that it does not know, nvcc says: name followed by "::" must be... */
static const char *hint_for_absent(const char *absent, gm_diagnostic error) {
    bool is_unknown = strstr(error.message, "\"::\"");
    const char *hint = is_unknown ? gm_pytorch_hint(absent) : NULL;
    return hint ? hint : "if the kernel needs a header, name its folder with -I";
}

_Noreturn static void fail_at(gm_task *task, const gm_compile_request *request, gm_diagnostic error,
                              const char *absent) {
    if (strcmp(gm_file_name(error.file), GM_INSTANCE_ALIAS) == 0)
        gm_fail_hint(task, (gm_place){request->source},
                     "write it as in C++, with its namespace and every template argument",
                     "nvcc cannot instantiate '%.200s': %.*s", request->instance, MAX_QUOTED,
                     error.message);
    gm_place place = {.line = error.line, .column = error.column};
    if (error.line)
        place.source = gm_compiled_source(task, error.file, (void *)request);
    if (absent)
        gm_fail_hint(task, place, hint_for_absent(absent, error),
                     "nvcc: %.*s (it did not find %.300s)", MAX_QUOTED, error.message, absent);
    const char *hint =
        gm_missing_header(task, error.whole) ? "name the header's folder with -I" : NULL;
    gm_fail_hint(task, place, hint, "nvcc: %.*s", MAX_QUOTED, error.message);
}

void gm_fail_to_compile(gm_task *task, const gm_compile_request *request, const char *output,
                        const char *absent) {
    gm_diagnostics errors = gm_errors_in(task, output);
    if (errors.count)
        fail_at(task, request, errors.items[0], absent);
    for (const char *at = output; *at; at += *at == '\n') {
        const char *line = gm_substring(task, at, strcspn(at, "\n"));
        if (gm_starts_with(line, "ptxas ") && strstr(line, ": ") && !strstr(line, " warning "))
            gm_fail_hint(task, (gm_place){request->source},
                         "check its inline assembly against the device's architecture",
                         "ptxas: %.*s", MAX_QUOTED, strstr(line, ": ") + 2);
        if (gm_starts_with(line, "nvcc fatal") && strstr(line, ": "))
            gm_fail_hint(task, GM_NOWHERE, request->flags.count ? "check the compiler flags" : NULL,
                         "nvcc: %.*s", MAX_QUOTED, strstr(line, ": ") + 2);
        at += strlen(line);
    }
    gm_fail(task, (gm_place){request->source}, "nvcc failed: %.*s", MAX_QUOTED,
            *output ? output : "it printed nothing");
}
