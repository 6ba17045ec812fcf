/* Preprocessed text has no comments, and its only directives are pragmas and the line markers,
 * such as `# 12 "file.h" 2`, that say whose text follows. */
#include "src/input/toolkit/preprocessed.h"

#include "src/input/toolkit/diagnostics.h"

#include <stdlib.h>

typedef struct scanner {
    gm_task *task;
    char *at;
    const char *file; /* NULL within a library's */
    uint32_t line;
} scanner;

static bool is_in_name(char c) {
    return gm_is_digit(c) || c == '_' || c == '$' || (gm_lower(c) >= 'a' && gm_lower(c) <= 'z') ||
           (unsigned char)c > 0x7f;
}

static void read_directive(scanner *in) {
    char *after;
    uint32_t line = (uint32_t)strtoul(in->at + 1, &after, 10);
    if (in->at[1] == ' ' && after > in->at + 1 && gm_starts_with(after, " \"")) {
        gm_text file = {in->task};
        for (after += 2; *after && *after != '"' && *after != '\n'; after++) {
            after += after[0] == '\\' && after[1];
            gm_write(&file, after, 1);
        }
        const char *name = gm_text_string(&file);
        in->file = gm_is_library_path(name) || !strcmp(name, GM_INSTANCE_ALIAS) ? NULL : name;
        in->line = line - 1;
    }
    in->at += strcspn(in->at, "\n");
}

/* One that is not closed ends with its line. */
static char *after_literal(char *at) {
    char quote = *at++;
    while (*at && *at != quote && *at != '\n')
        at += 1 + (at[0] == '\\' && at[1] && at[1] != '\n');
    return at + (*at == quote);
}

/* R"mark( ... )mark" */
static char *after_raw_string(gm_task *task, char *quote) {
    size_t length = strcspn(quote + 1, "( \n");
    char *end = strstr(quote, gm_format(task, ")%.*s\"", (int)length, quote + 1));
    return end ? end + length + 2 : quote + strlen(quote);
}

static char *after_token(gm_task *task, char *start) {
    char *at = start;
    if (*at == '"' || *at == '\'')
        return after_literal(at);
    if (!is_in_name(*at))
        return at + 1 + (at[0] == ':' && at[1] == ':');
    while (is_in_name(*at) || (gm_is_digit(*start) && *at == '\''))
        at++;
    return *at == '"' && at[-1] == 'R' ? after_raw_string(task, at) : at;
}

const gm_word_token *gm_own_tokens(gm_task *task, char *preprocessed) {
    scanner in = {.task = task, .at = preprocessed};
    GM_LIST(gm_word_token) tokens = {0};
    while (*in.at) {
        if (*in.at == '#' && (in.at == preprocessed || in.at[-1] == '\n')) {
            read_directive(&in);
        } else if ((unsigned char)*in.at <= ' ') {
            in.line += *in.at++ == '\n';
        } else if (!in.file) {
            in.at += strcspn(in.at, "\n");
        } else {
            char *end = after_token(task, in.at);
            GM_PUSH(task, tokens,
                    (gm_word_token){.text = in.at,
                                    .length = (size_t)(end - in.at),
                                    .file = in.file,
                                    .line = in.line,
                                    .is_name = is_in_name(*in.at) && !gm_is_digit(*in.at)});
            for (; in.at < end; in.at++)
                in.line += *in.at == '\n';
        }
    }
    GM_PUSH(task, tokens, (gm_word_token){0});
    return tokens.items;
}
