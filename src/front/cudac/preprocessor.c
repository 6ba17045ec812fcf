/* Directives. A header's tokens are read in place of its #include. One of the user's that is not
 * found is passed over, since a kernel seldom needs it, but it is noted, and so is each name that a
 * later #if takes for undefined. */
#include "src/front/cudac/preprocessor.h"

#include "src/front/cudac/constant.h"
#include "src/front/cudac/headers/search.h"

enum { MAX_INCLUDE_DEPTH = 100, MAX_TOKENS_READ = 3000000, MAX_ASSUMED_BYTES = 200 };

typedef struct condition {
    gm_place place;
    bool is_live, is_decided, has_else;
    bool is_assumed; /* a missing header might have decided it otherwise */
} condition;

typedef struct open_file {
    gm_c_header *header;
    size_t outer_conditions;
    uint32_t depth;
    const struct open_file *includer;
} open_file;

typedef struct preprocessor {
    gm_task *task;
    gm_params params;
    gm_c_macros macros;
    gm_c_headers headers;
    const open_file *file;
    size_t tokens_read;
    gm_names assumed_undefined;
    GM_LIST(condition) conditions;
    gm_c_tokens waiting; /* the text since the macros last changed, not yet expanded */
    gm_c_tokens out;
    gm_c_preprocessed result;
} preprocessor;

static void read_file(preprocessor *in, gm_c_header *header);

static bool is_live(const preprocessor *in) {
    return !in->conditions.count || in->conditions.items[in->conditions.count - 1].is_live;
}

static void flush(preprocessor *in) {
    if (in->waiting.count)
        gm_c_expand(&in->macros, in->waiting.items, in->waiting.count, &in->out);
    in->waiting.count = 0;
}

static bool is_defined(const preprocessor *in, const gm_c_token *name) {
    if (name->kind != GM_C_WORD)
        gm_fail(in->task, name->place, "expected a macro's name here");
    return gm_names_find(&in->macros.names, name->text, strlen(name->text)) ||
           gm_c_is(name, "__has_include");
}

/* Names that start with an underscore are the compiler's, and WIN32 and WIN64 a build's. */
static void assume_undefined(preprocessor *in, const gm_c_token *name) {
    if (!in->result.own_header || name->text[0] == '_' ||
        gm_c_among(name->text, "false WIN32 WIN64"))
        return;
    in->conditions.items[in->conditions.count - 1].is_assumed = true;
    const char *others = in->result.assumed_undefined;
    size_t length = strlen(name->text);
    if (gm_names_find(&in->assumed_undefined, name->text, length) ||
        (others && strchr(others, '.')))
        return;
    gm_names_set(in->task, &in->assumed_undefined, name->text, length, in);
    in->result.assumed_undefined =
        others ? gm_format(in->task, "%s, %.80s", others,
                           strlen(others) < MAX_ASSUMED_BYTES ? name->text : "...")
               : gm_format(in->task, "%.80s", name->text);
}

static bool test_defined(preprocessor *in, const gm_c_token *name) {
    if (is_defined(in, name))
        return true;
    assume_undefined(in, name);
    return false;
}

/* The name is written out, or else macros make it. */
static gm_c_header_name header_name(preprocessor *in, const gm_c_token *first,
                                    const gm_c_token *end) {
    if (first->kind == GM_C_WORD) {
        gm_c_tokens expanded = {0};
        gm_c_expand(&in->macros, first, (size_t)(end - first), &expanded);
        GM_PUSH(in->task, expanded, gm_c_made_token(end, GM_C_END, ""));
        first = expanded.items;
    }
    return gm_c_read_header_name(in->task, &first);
}

static bool has_header(preprocessor *in, const gm_c_token *first, const gm_c_token *end) {
    gm_c_header_name name = header_name(in, first, end);
    return gm_c_is_standard_header(name) || gm_c_find_header(&in->headers, name);
}

/* test: "defined" (word | "(" word ")") | "__has_include" "(" header-name ")" */
static gm_c_tokens without_tests(preprocessor *in, const gm_c_token *at) {
    gm_c_tokens out = {0};
    for (;; at++) {
        gm_c_token token = *at;
        if (gm_c_is(at, "defined")) {
            bool has_brackets = gm_c_is(at + 1, "(");
            at += 1 + has_brackets;
            token = gm_c_made_token(&token, GM_C_NUMBER, test_defined(in, at) ? "1" : "0");
            if (has_brackets && !gm_c_is(++at, ")"))
                gm_fail(in->task, at->place, "expected ')' after the macro's name");
        } else if (gm_c_is(at, "__has_include") && gm_c_is(at + 1, "(")) {
            const gm_c_token *close = gm_c_after_brackets(in->task, at + 1) - 1;
            token = gm_c_made_token(at, GM_C_NUMBER, has_header(in, at + 2, close) ? "1" : "0");
            at = close;
        }
        GM_PUSH(in->task, out, token);
        if (token.kind == GM_C_END)
            return out;
    }
}

static void refuse_param(const preprocessor *in, const gm_c_token *name) {
    for (size_t i = 0; i < in->params.count; i++)
        if (gm_c_is(name, in->params.items[i].name))
            gm_fail_hint(in->task, name->place, "use a plain if, which costs nothing on a param",
                         "'%.80s' is a param, which the preprocessor cannot see", name->text);
}

/* Names that are left count as 0, with any arguments, as in __has_feature(x). */
static bool holds(preprocessor *in, const gm_c_token *line) {
    gm_c_tokens written = without_tests(in, line), expanded = {0}, numbers = {0};
    gm_c_expand(&in->macros, written.items, written.count, &expanded);
    expanded = without_tests(in, expanded.items);
    GM_EACH (const gm_c_token, at, expanded) {
        gm_c_token token = *at;
        if (at->kind == GM_C_WORD && !gm_c_is(at, "true")) {
            refuse_param(in, at);
            assume_undefined(in, at);
            token = gm_c_made_token(at, GM_C_NUMBER, "0");
            if (gm_c_is(at + 1, "("))
                at = gm_c_after_brackets(in->task, at + 1) - 1;
        }
        GM_PUSH(in->task, numbers, token);
    }
    return gm_c_condition_holds(in->task, numbers.items);
}

/* guard: "#" "ifndef" word "#" "define" word, with no value. `next` starts its second line. */
static bool is_guard(const gm_c_token *line, const gm_c_token *next) {
    return gm_c_is(line, "ifndef") && gm_c_is(next, "#") && gm_c_is(next + 1, "define") &&
           next[2].kind == GM_C_WORD && gm_c_is(next + 2, line[1].text) && next[3].starts_line;
}

static bool branch_holds(preprocessor *in, const gm_c_token *line, const gm_c_token *next) {
    if (gm_c_among(line->text, "if elif"))
        return holds(in, line + 1);
    if (gm_c_is(line, "else"))
        return true;
    refuse_param(in, line + 1);
    if (is_guard(line, next))
        return !is_defined(in, line + 1);
    return test_defined(in, line + 1) == !strstr(line->text, "ndef");
}

static void conditional(preprocessor *in, const gm_c_token *line, const gm_c_token *next) {
    if (line->text[0] == 'i') {
        condition opened = {line->place, .is_decided = !is_live(in)};
        GM_PUSH(in->task, in->conditions, opened);
    }
    if (in->conditions.count == in->file->outer_conditions)
        gm_fail(in->task, line->place, "this #%s has no #if", line->text);
    if (gm_c_is(line, "endif")) {
        in->conditions.count--;
        return;
    }
    condition *open = &in->conditions.items[in->conditions.count - 1];
    if (open->has_else)
        gm_fail(in->task, line->place, "this #%s comes after the #else", line->text);
    open->has_else = gm_c_is(line, "else");
    open->is_live = !open->is_decided && branch_holds(in, line, next);
    open->is_decided |= open->is_live;
}

/* `line` follows the word pragma. What it stands for is placed at `use`. */
static void pragma(preprocessor *in, const gm_c_token *line, const gm_c_token *use,
                   gm_c_tokens *out) {
    in->result.packs_structs |= gm_c_is(line, "pack");
    if (!gm_c_among(line->text, "unroll nounroll"))
        return;
    GM_PUSH(in->task, *out, gm_c_made_token(use, GM_C_UNROLL, "#pragma unroll"));
    GM_PUSH(in->task, *out, gm_c_made_token(use, GM_C_PUNCTUATOR, "("));
    if (gm_c_is(line, "nounroll"))
        GM_PUSH(in->task, *out, gm_c_made_token(use, GM_C_NUMBER, "1"));
    for (const gm_c_token *at = line + 1; at->kind != GM_C_END; at++)
        GM_PUSH(in->task, *out, gm_c_made_token(use == line ? at : use, at->kind, at->text));
    GM_PUSH(in->task, *out, gm_c_made_token(use, GM_C_PUNCTUATOR, ")"));
}

static void check_nesting(const preprocessor *in, const gm_c_header *header,
                          gm_c_header_name name) {
    if (in->file->depth < MAX_INCLUDE_DEPTH && in->tokens_read <= MAX_TOKENS_READ)
        return;
    for (const open_file *file = in->file; file; file = file->includer)
        if (strcmp(file->header->source->text, header->source->text) == 0)
            gm_fail_hint(in->task, name.place, "start it with #pragma once",
                         "this #include is part of a cycle: '%.200s' includes itself without end",
                         name.path);
    if (in->file->depth == MAX_INCLUDE_DEPTH)
        gm_fail(in->task, name.place, "headers are nested more than %d deep here",
                MAX_INCLUDE_DEPTH);
    gm_fail_hint(in->task, name.place, "start each with #pragma once",
                 "the headers are included so often that they come to over %d tokens",
                 MAX_TOKENS_READ);
}

static void include(preprocessor *in, const gm_c_token *operand, const gm_c_token *end) {
    gm_c_header_name name = header_name(in, operand, end);
    gm_c_header *header = gm_c_find_header(&in->headers, name);
    if (!header && !gm_c_is_standard_header(name) && !in->result.own_header)
        in->result.own_header = gm_format(in->task, name.is_quoted ? "\"%s\"" : "<%s>", name.path);
    if (!header || header->is_read_once)
        return;
    in->tokens_read += header->tokens.count;
    check_nesting(in, header, name);
    flush(in);
    read_file(in, header);
}

_Noreturn static void fail_as_told(const preprocessor *in, const gm_c_token *line,
                                   const gm_c_token *last) {
    const char *message = gm_c_written(in->task, line, last);
    GM_EACH (const condition, open, in->conditions)
        if (open->is_assumed)
            gm_fail_hint(in->task, line->place,
                         gm_format(in->task,
                                   "the header %.200s was not found, and may define %s; give its "
                                   "folder with -I",
                                   in->result.own_header, in->result.assumed_undefined),
                         "#%s", message);
    gm_fail(in->task, line->place, "#%s", message);
}

static void directive(preprocessor *in, const gm_c_token *line, const gm_c_token *last) {
    const gm_c_token *operand = line + 1;
    if (gm_c_among(line->text, "define undef"))
        flush(in);
    if (gm_c_is(line, "define")) {
        gm_c_define(&in->macros, operand);
    } else if (gm_c_is(line, "undef")) {
        if (is_defined(in, operand))
            gm_names_set(in->task, &in->macros.names, operand->text, strlen(operand->text), NULL);
    } else if (gm_c_is(line, "pragma")) {
        in->file->header->is_read_once |= gm_c_is(operand, "once");
        pragma(in, operand, operand, &in->waiting);
    } else if (gm_c_is(line, "include")) {
        const gm_c_token *end = operand;
        while (end->kind != GM_C_END)
            end++;
        include(in, operand, end);
    } else if (gm_c_is(line, "error")) {
        fail_as_told(in, line, last);
    } else if (line->kind == GM_C_WORD &&
               !gm_c_among(line->text, "line warning include_next ident")) {
        gm_fail_hint(in->task, line->place, "a comment in C starts with //",
                     "unknown directive '#%.80s'", line->text);
    }
}

/* Returns the first token of the next line. */
static const gm_c_token *directive_line(preprocessor *in, const gm_c_token *hash) {
    size_t count = 0;
    while (!hash[count + 1].starts_line)
        count++;
    gm_c_token *line = gm_copy(in->task, hash + 1, count + 1, sizeof *line);
    line[count] = gm_c_made_token(hash + count, GM_C_END, "");
    if (gm_c_among(line->text, "if ifdef ifndef elif elifdef elifndef else endif"))
        conditional(in, line, hash + count + 1);
    else if (is_live(in))
        directive(in, line, hash + count);
    return hash + count + 1;
}

static void predefine(preprocessor *in, const char *definition) {
    static const gm_source source = {"-D"};
    size_t name = strcspn(definition, "=");
    const char *line = gm_format(in->task, "%.*s %s", (int)name, definition,
                                 definition[name] ? definition + name + 1 : "1");
    gm_c_define(&in->macros, gm_c_lex(in->task, (gm_snippet){line, {&source}}).items);
}

/* pragma-operator: "_Pragma" "(" string ")". The result starts with `out`. */
static const gm_c_token *with_pragma_operators(preprocessor *in, gm_c_tokens out) {
    GM_EACH (const gm_c_token, at, in->out) {
        if (!gm_c_is(at, "_Pragma") || !gm_c_is(at + 1, "(") || at[2].kind != GM_C_STRING ||
            !gm_c_is(at + 3, ")")) {
            GM_PUSH(in->task, out, *at);
            continue;
        }
        gm_snippet text = {gm_substring(in->task, at[2].text + 1, strlen(at[2].text) - 2),
                           at->place};
        gm_c_count_tokens(&in->macros, at, 8 + strlen(text.text));
        pragma(in, gm_c_lex(in->task, text).items, at, &in->waiting);
        if (in->waiting.count)
            gm_c_expand(&in->macros, in->waiting.items, in->waiting.count, &out);
        in->waiting.count = 0;
        at += 3;
    }
    return out.items;
}

static void read_file(preprocessor *in, gm_c_header *header) {
    open_file file = {.header = header,
                      .outer_conditions = in->conditions.count,
                      .depth = in->file ? in->file->depth + 1 : 0,
                      .includer = in->file};
    in->file = &file;
    for (const gm_c_token *at = header->tokens.items; at->kind != GM_C_END;) {
        if (at->starts_line && gm_c_is(at, "#")) {
            at = directive_line(in, at);
            continue;
        }
        if (is_live(in))
            GM_PUSH(in->task, in->waiting, *at);
        at++;
    }
    if (in->conditions.count > file.outer_conditions)
        gm_fail(in->task, in->conditions.items[in->conditions.count - 1].place,
                "this #if has no #endif");
    flush(in);
    in->file = file.includer;
}

static gm_c_preprocessed read_all(preprocessor *in, gm_c_header *file, const char *const *defines,
                                  size_t define_count) {
    for (size_t i = 0; i < define_count; i++)
        predefine(in, defines[i]);
    read_file(in, file);
    GM_PUSH(in->task, in->out, file->tokens.items[file->tokens.count - 1]);
    in->result.written = file->tokens.items;
    uint32_t architecture = in->result.architecture = in->headers.options.architecture;
    in->result.tokens = with_pragma_operators(
        in,
        architecture ? gm_c_builtin_headers(in->task, &in->out, architecture) : (gm_c_tokens){0});
    in->result.macros = in->macros.names;
    return in->result;
}

gm_c_preprocessed gm_c_preprocess(gm_task *task, gm_snippet text, const char *const *defines,
                                  size_t define_count, gm_params params) {
    preprocessor in = {.task = task, .params = params, .macros = {task}, .headers = {task}};
    return read_all(&in, &(gm_c_header){.tokens = gm_c_lex(task, text)}, defines, define_count);
}

gm_c_preprocessed gm_c_preprocess_file(gm_task *task, const gm_source *source,
                                       gm_cudac_options options) {
    /* CUDA 13.0 with GCC on 64-bit Linux. */
    static const char *const predefined[] = {"__CUDACC__",
                                             "__NVCC__",
                                             "__cplusplus=201703L",
                                             "__CUDACC_VER_MAJOR__=13",
                                             "__CUDACC_VER_MINOR__=0",
                                             "CUDA_VERSION=13000",
                                             "CUDART_VERSION=13000",
                                             "__CUDA_RUNTIME_H__",
                                             "__DRIVER_TYPES_H__",
                                             "__GNUC__=12",
                                             "__linux__",
                                             "__unix__",
                                             "__x86_64__",
                                             "__LP64__"};
    preprocessor in = {.task = task, .macros = {task}, .headers = {task, options}};
    for (size_t i = 0; i < GM_COUNT(predefined); i++)
        predefine(&in, predefined[i]);
    if (options.architecture)
        predefine(&in, gm_format(task, "__CUDA_ARCH__=%u0", options.architecture));
    return read_all(&in, gm_c_add_header(&in.headers, source), options.defines,
                    options.define_count);
}
