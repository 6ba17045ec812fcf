/* A preprocessor names the files that it read, but not those that it looked for in vain, and a file
 * that appears in such a place changes the compile. There are three kinds of them: a header's name
 * in each folder that is searched before its own, a name in quotes beside the file that includes
 * it, and a name that __has_include asks about, in every folder. The last two are found by scanning
 * the text, with no regard for comments or #if, which can only add places. */
#include "src/input/toolkit/headers.h"

#include "src/host/file.h"
#include "src/input/toolkit/log_lines.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const char LIST_END[] = "End of search list.\n";

static void add_input(gm_headers *headers, const char *path) {
    size_t length = strlen(path);
    if (gm_names_find(&headers->known, path, length))
        return;
    gm_names_set(headers->task, &headers->known, path, length, (void *)path);
    GM_PUSH(headers->task, headers->inputs, path);
}

/* One missing folder stands for all that could be in it. */
static void add_place(gm_headers *headers, const char *folder, const char *name) {
    gm_text path = {headers->task};
    gm_print(&path, "%s", folder);
    for (size_t length; *name && gm_path_exists(gm_text_string(&path)); name += length) {
        name += *name == '/';
        length = strcspn(name, "/");
        gm_print(&path, "/%.*s", (int)length, name);
    }
    add_input(headers, gm_text_string(&path));
}

/* GCC names a system header by its real path where that is shorter. */
static void add_folder(gm_headers *headers, const char *text, const char *stops) {
    const char *folder = gm_substring(headers->task, text, strcspn(text, stops));
    char real[PATH_MAX];
    GM_PUSH(headers->task, headers->folders, folder);
    if (realpath(folder, real) && strcmp(real, folder) != 0)
        GM_PUSH(headers->task, headers->folders, gm_format(headers->task, "%s", real));
}

void gm_add_listed_folders(gm_headers *headers, const char *output) {
    static const char missing[] = "ignoring nonexistent directory \"";
    const char *end = strstr(output, LIST_END);
    bool is_in_list = false;
    for (const char *line = output; end && line < end; line += strcspn(line, "\n") + 1) {
        if (strncmp(line, missing, sizeof missing - 1) == 0)
            add_folder(headers, line + sizeof missing - 1, "\"\n");
        else if (is_in_list && *line == ' ')
            add_folder(headers, line + 1, "\n");
        is_in_list |= gm_starts_with(line, "#include ");
    }
}

const char *gm_after_listed_folders(const char *output) {
    for (const char *rest; (rest = gm_after(output, LIST_END));)
        output = rest;
    /* GCC closes with its variables, as NAME=VALUE. */
    while (output[strspn(output, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_")] == '=' && strchr(output, '\n'))
        output = strchr(output, '\n') + 1;
    return output;
}

static const char *skip_blanks(const char *at) {
    return at + strspn(at, " \t");
}

/* The name in "name" or <name>, or NULL. In a file of options the quotes have a backslash. */
static const char *header_name(gm_task *task, const char *at) {
    at += *at == '\\';
    if (*at != '"' && *at != '<')
        return NULL;
    return gm_substring(task, at + 1, strcspn(at + 1, *at == '"' ? "\\\"\n" : ">\n"));
}

/* `beside` is the folder of the file that asks, or NULL. */
static void seek(gm_headers *headers, const char *name, const char *beside) {
    if (*name == '/') {
        add_input(headers, name);
        return;
    }
    if (beside)
        add_place(headers, beside, name);
    GM_EACH (const char *, folder, headers->folders)
        add_place(headers, *folder, name);
}

/* The '(' after the next __has_include or __has_include_next, or after a macro that wraps one
 * under a name such as LIB_HAS_INCLUDE. NULL where there is none. */
static const char *next_question(const char *text) {
    for (const char *at = text; (at = strchr(at, '_')); at++) {
        if (!gm_starts_with(at, "_has_include") && !gm_starts_with(at, "_HAS_INCLUDE"))
            continue;
        const char *after = skip_blanks(at + 12 + strspn(at + 12, "_nextNEXT"));
        if (*after == '(')
            return after;
    }
    return NULL;
}

static const char *directive_in(const char *line, const char *name) {
    line = skip_blanks(line);
    if (*line != '#' || !gm_starts_with(skip_blanks(line + 1), name))
        return NULL;
    return skip_blanks(skip_blanks(line + 1) + strlen(name));
}

/* Where a macro gives the name, only the preprocessor knows it. */
static void scan_questions(gm_headers *headers, const char *line, const char *beside,
                           bool is_library) {
    const char *macro = directive_in(line, "define"), *question = next_question(line);
    if (macro && question == macro + strcspn(macro, "( \t"))
        return;
    for (; question; question = next_question(question)) {
        const char *name = header_name(headers->task, skip_blanks(question + 1));
        if (name)
            seek(headers, name, beside);
        headers->is_incomplete |= !name && !is_library;
    }
}

static void scan_include(gm_headers *headers, const char *line, const char *beside) {
    const char *operand = directive_in(line, "include");
    if (!operand || !beside || *operand == '<' || gm_starts_with(operand, "_next"))
        return;
    const char *name = header_name(headers->task, operand);
    if (name)
        add_place(headers, beside, name);
    else /* it could be any name, so the folder's own state stands for them */
        add_input(headers, beside);
}

static void scan(gm_headers *headers, const char *text, const char *beside, bool is_library) {
    if (is_library && !next_question(text))
        return;
    gm_text line = {headers->task};
    for (const char *at = text; *at; at += *at == '\n') {
        size_t length = strcspn(at, "\n");
        line.length = 0;
        gm_write(&line, at, length);
        scan_questions(headers, gm_text_string(&line), beside, is_library);
        if (!is_library)
            scan_include(headers, gm_text_string(&line), beside);
        at += length;
    }
}

void gm_add_absent_header(gm_headers *headers, const char *name) {
    seek(headers, name, NULL);
}

static void note_target_tests(gm_headers *headers, const char *text) {
    headers->tests_specific_target |= strstr(text, "__CUDA_ARCH_FEAT_SM") ||
                                      strstr(text, "__CUDA_ARCH_SPECIFIC__") ||
                                      strstr(text, "__CUDA_ARCH_FAMILY_SPECIFIC__");
}

void gm_add_sought_in(gm_headers *headers, const char *text) {
    note_target_tests(headers, text);
    scan(headers, text, NULL, false);
}

void gm_add_header(gm_headers *headers, const char *path) {
    gm_task *task = headers->task;
    add_input(headers, path);
    for (size_t i = 0; i < headers->folders.count; i++) {
        size_t length = strlen(headers->folders.items[i]);
        if (strncmp(path, headers->folders.items[i], length) != 0)
            continue;
        if (path[length] == '/' || (length && path[length - 1] == '/'))
            for (size_t k = 0; k < i; k++)
                add_place(headers, headers->folders.items[k],
                          path + length + (path[length] == '/'));
    }
    gm_task scratch = gm_scratch(task);
    gm_bytes text = gm_read_bytes(&scratch, path, GM_NOWHERE, GM_MAX_TEXT_BYTES);
    scan(headers, (const char *)text.bytes, gm_path_beside(task, path, "."),
         gm_is_library_path(path));
    if (!strstr(path, "/bin/../") && !strstr(path, "/include/cccl/"))
        note_target_tests(headers, (const char *)text.bytes);
    gm_release(scratch.arena);
}
