/* #if and its kin. Once a header of the user's is missing, each name that a condition takes for
 * undefined is noted, since that header may have defined it. */
#include "src/front/cudac/directives.h"

enum { MAX_ASSUMED_BYTES = 200 };

bool gm_c_is_live(const gm_c_preprocessor *in) {
    return !in->conditions.count || in->conditions.items[in->conditions.count - 1].is_live;
}

bool gm_c_is_defined(const gm_c_preprocessor *in, const gm_c_token *name) {
    if (name->kind != GM_C_WORD)
        gm_fail(in->task, name->place, "expected a macro's name here");
    return gm_names_find(&in->macros.names, name->text, strlen(name->text)) ||
           gm_c_is(name, "__has_include");
}

/* Names that start with an underscore are the compiler's, and WIN32 and WIN64 a build's. */
static void assume_undefined(gm_c_preprocessor *in, const gm_c_token *name) {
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

static bool test_defined(gm_c_preprocessor *in, const gm_c_token *name) {
    if (gm_c_is_defined(in, name))
        return true;
    assume_undefined(in, name);
    return false;
}

static bool has_header(gm_c_preprocessor *in, const gm_c_token *first, const gm_c_token *end) {
    gm_c_header_name name = gm_c_expand_header_name(in, first, end);
    return gm_c_is_standard_header(name) || gm_c_find_header(&in->headers, name);
}

/* test: "defined" (word | "(" word ")") | "__has_include" "(" header-name ")" */
static gm_c_tokens without_tests(gm_c_preprocessor *in, const gm_c_token *at) {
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

static void refuse_param(const gm_c_preprocessor *in, const gm_c_token *name) {
    for (size_t i = 0; i < in->params.count; i++)
        if (gm_c_is(name, in->params.items[i].name))
            gm_fail_hint(in->task, name->place, "use a plain if, which costs nothing on a param",
                         "'%.80s' is a param, which the preprocessor cannot see", name->text);
}

/* Names that are left count as 0, with any arguments, as in __has_feature(x). */
static bool holds(gm_c_preprocessor *in, const gm_c_token *line) {
    gm_c_tokens written = without_tests(in, line), expanded = {0}, numbers = {0};
    gm_c_expand(&in->macros, written.items, written.count, &expanded);
    expanded = without_tests(in, expanded.items);
    GM_EACH (const gm_c_token, at, expanded) {
        gm_c_token token = *at;
        uint64_t limit;
        bool is_unsigned;
        if (at->kind == GM_C_WORD && gm_c_builtin_limit(at->text, &limit, &is_unsigned)) {
            bool is_negative = !is_unsigned && limit > INT64_MAX;
            if (is_negative)
                GM_PUSH(in->task, numbers, gm_c_made_token(at, GM_C_PUNCTUATOR, "~"));
            token = gm_c_made_token(at, GM_C_NUMBER,
                                    gm_format(in->task, "%llu%s",
                                              (unsigned long long)(is_negative ? ~limit : limit),
                                              is_unsigned ? "u" : ""));
        } else if (gm_c_is(at, "true")) {
            token = gm_c_made_token(at, GM_C_NUMBER, "1");
        } else if (at->kind == GM_C_WORD) {
            refuse_param(in, at);
            if (in->is_for_host && gm_c_is(at, "__CUDA_ARCH_LIST__"))
                gm_fail(in->task, at->place, "the value of %s is not known in host code", at->text);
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

static bool branch_holds(gm_c_preprocessor *in, const gm_c_token *line, const gm_c_token *next) {
    if (gm_c_among(line->text, "if elif"))
        return holds(in, line + 1);
    if (gm_c_is(line, "else"))
        return true;
    refuse_param(in, line + 1);
    if (is_guard(line, next))
        return !gm_c_is_defined(in, line + 1);
    return test_defined(in, line + 1) == !strstr(line->text, "ndef");
}

void gm_c_conditional_directive(gm_c_preprocessor *in, const gm_c_token *line,
                                const gm_c_token *next) {
    if (line->text[0] == 'i') {
        gm_c_open_condition opened = {line->place, .is_decided = !gm_c_is_live(in)};
        GM_PUSH(in->task, in->conditions, opened);
    }
    if (in->conditions.count == in->file->outer_conditions)
        gm_fail(in->task, line->place, "this #%s has no #if", line->text);
    if (gm_c_is(line, "endif")) {
        in->conditions.count--;
        return;
    }
    gm_c_open_condition *open = &in->conditions.items[in->conditions.count - 1];
    if (open->has_else)
        gm_fail(in->task, line->place, "this #%s comes after the #else", line->text);
    open->has_else = gm_c_is(line, "else");
    open->is_live = !open->is_decided && branch_holds(in, line, next);
    open->is_decided |= open->is_live;
}

_Noreturn void gm_c_error_directive(const gm_c_preprocessor *in, const gm_c_token *line,
                                    const gm_c_token *last) {
    const char *message = gm_c_written(in->task, line, last);
    GM_EACH (const gm_c_open_condition, open, in->conditions)
        if (open->is_assumed)
            gm_fail_hint(in->task, line->place,
                         gm_format(in->task,
                                   "the header %.200s was not found, and may define %s; give its "
                                   "folder with -I",
                                   in->result.own_header, in->result.assumed_undefined),
                         "#%s", message);
    gm_fail(in->task, line->place, "#%s", message);
}
