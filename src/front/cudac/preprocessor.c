/* Directives, line by line. The text between them waits, and is expanded when the macros change. */
#include "src/front/cudac/directives.h"

void gm_c_flush(gm_c_preprocessor *in) {
    if (in->waiting.count)
        gm_c_expand(&in->macros, in->waiting.items, in->waiting.count, &in->out);
    in->waiting.count = 0;
}

/* `line` follows the word pragma. What it stands for is placed at `use`. */
static void pragma(gm_c_preprocessor *in, const gm_c_token *line, const gm_c_token *use,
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

static void directive(gm_c_preprocessor *in, const gm_c_token *line, const gm_c_token *last) {
    const gm_c_token *operand = line + 1;
    if (gm_c_among(line->text, "define undef"))
        gm_c_flush(in);
    if (gm_c_is(line, "define")) {
        gm_c_define(&in->macros, operand);
    } else if (gm_c_is(line, "undef")) {
        if (gm_c_is_defined(in, operand))
            gm_names_set(in->task, &in->macros.names, operand->text, strlen(operand->text), NULL);
    } else if (gm_c_is(line, "pragma")) {
        in->file->header->is_read_once |= gm_c_is(operand, "once");
        pragma(in, operand, operand, &in->waiting);
    } else if (gm_c_is(line, "include")) {
        const gm_c_token *end = operand;
        while (end->kind != GM_C_END)
            end++;
        gm_c_include(in, operand, end);
    } else if (gm_c_is(line, "error")) {
        gm_c_error_directive(in, line, last);
    } else if (line->kind == GM_C_WORD &&
               !gm_c_among(line->text, "line warning include_next ident")) {
        gm_fail_hint(in->task, line->place, "a comment in C starts with //",
                     "unknown directive '#%.80s'", line->text);
    }
}

/* Returns the first token of the next line. */
static const gm_c_token *directive_line(gm_c_preprocessor *in, const gm_c_token *hash) {
    size_t count = 0;
    while (!hash[count + 1].starts_line)
        count++;
    gm_c_token *line = gm_copy(in->task, hash + 1, count + 1, sizeof *line);
    line[count] = gm_c_made_token(hash + count, GM_C_END, "");
    if (gm_c_among(line->text, "if ifdef ifndef elif elifdef elifndef else endif"))
        gm_c_conditional_directive(in, line, hash + count + 1);
    else if (gm_c_is_live(in))
        directive(in, line, hash + count);
    return hash + count + 1;
}

static void predefine(gm_c_preprocessor *in, const char *definition) {
    static const gm_source source = {"-D"};
    size_t name = strcspn(definition, "=");
    const char *line = gm_format(in->task, "%.*s %s", (int)name, definition,
                                 definition[name] ? definition + name + 1 : "1");
    gm_c_define(&in->macros, gm_c_lex(in->task, (gm_snippet){line, {&source}}).items);
}

/* pragma-operator: "_Pragma" "(" string ")". The result starts with `out`. */
static const gm_c_token *with_pragma_operators(gm_c_preprocessor *in, gm_c_tokens out) {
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

void gm_c_preprocess_lines(gm_c_preprocessor *in, gm_c_header *header) {
    gm_c_open_file file = {.header = header,
                           .outer_conditions = in->conditions.count,
                           .depth = in->file ? in->file->depth + 1 : 0,
                           .includer = in->file};
    in->file = &file;
    for (const gm_c_token *at = header->tokens.items; at->kind != GM_C_END;) {
        if (at->starts_line && gm_c_is(at, "#")) {
            at = directive_line(in, at);
            continue;
        }
        if (gm_c_is_live(in))
            GM_PUSH(in->task, in->waiting, *at);
        at++;
    }
    if (in->conditions.count > file.outer_conditions)
        gm_fail(in->task, in->conditions.items[in->conditions.count - 1].place,
                "this #if has no #endif");
    gm_c_flush(in);
    in->file = file.includer;
}

static gm_c_preprocessed read_all(gm_c_preprocessor *in, gm_c_header *file,
                                  const char *const *defines, size_t define_count) {
    for (size_t i = 0; i < define_count; i++)
        predefine(in, defines[i]);
    gm_c_preprocess_lines(in, file);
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
    gm_c_preprocessor in = {.task = task, .params = params, .macros = {task}, .headers = {task}};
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
    gm_c_preprocessor in = {.task = task, .macros = {task}, .headers = {task, options}};
    for (size_t i = 0; i < GM_COUNT(predefined); i++)
        predefine(&in, predefined[i]);
    if (options.architecture)
        predefine(&in, gm_format(task, "__CUDA_ARCH__=%u0", options.architecture));
    return read_all(&in, gm_c_add_header(&in.headers, source), options.defines,
                    options.define_count);
}
