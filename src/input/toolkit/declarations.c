/* This is no parser of C++: it follows brackets, and reads the words outside them. A declaration
 * ends at a semicolon, or with the body of a function. Its name is the last one before its
 * parameters, extents, initialiser or body. By now __global__ and its kin are attributes. */
#include "src/input/toolkit/declarations.h"

/* What the words outside all brackets have shown so far. */
typedef struct outline {
    const gm_word_token *name;
    bool is_named; /* no later word can be the name */
    bool is_kernel, is_for_device, is_constexpr, is_const, is_type;
    bool has_parameters, has_initializer, has_body;
} outline;

/* Brackets of all kinds count alike, so that one of them out of place does little harm. */
static const gm_word_token *after_brackets(const gm_word_token *at) {
    for (size_t depth = 0; at->text; at++) {
        depth += gm_token_is(at, "( [ {");
        if (gm_token_is(at, ") ] }") && --depth == 0)
            return at + 1;
    }
    return at;
}

static const gm_word_token *after_next(const gm_word_token *at) {
    return gm_token_is(at, "( [ {") ? after_brackets(at) : at + 1;
}

static const gm_word_token *after_angles(const gm_word_token *at) {
    for (size_t depth = 0; at->text && !gm_token_is(at, "; }"); at = after_next(at)) {
        depth += gm_token_is(at, "<");
        if (gm_token_is(at, ">") && --depth == 0)
            return at + 1;
    }
    return at;
}

static bool takes_brackets(const gm_word_token *at) {
    return gm_token_is(at, "__attribute__ __declspec alignas decltype noexcept __typeof__") &&
           gm_token_is(at + 1, "(");
}

/* A declaration starts with a type, and no type is followed by one of these. */
static bool starts_statement(const gm_word_token *at) {
    if (!at->is_name)
        return !gm_token_is(at, "[ ::");
    if (takes_brackets(at) || gm_token_is(at, "static_assert"))
        return false;
    bool is_launch = gm_token_is(at + 1, "<") && gm_token_is(at + 2, "<");
    return is_launch || gm_token_is(at + 1, "( = . + - ;") ||
           gm_token_is(at, "else do try return delete");
}

/* The use of an unknown macro may have no semicolon, so the end of a line ends it too. */
static const gm_word_token *after_statement(const gm_word_token *at) {
    do
        at = after_next(at);
    while (at->text && at->line == at[-1].line && !gm_token_is(at - 1, "; }"));
    return at;
}

static const gm_word_token *read_attribute(outline *seen, const gm_word_token *at) {
    const gm_word_token *end = after_brackets(at + 1);
    for (; at < end; at++) {
        seen->is_kernel |= gm_token_is(at, "global");
        seen->is_for_device |= gm_token_is(at, "device constant shared managed");
    }
    return end;
}

static void read_word(outline *seen, const gm_word_token *at) {
    seen->is_constexpr |= gm_token_is(at, "constexpr consteval");
    seen->is_const |= gm_token_is(at, "const");
    seen->is_type |=
        gm_token_is(at, "typedef using struct class union enum namespace concept static_assert");
    if (seen->is_named || gm_token_is(at, "final"))
        return;
    seen->is_named = gm_token_is(at, "operator static_assert");
    seen->name = seen->is_named ? NULL : at;
}

/* Moves past one word, or one pair of brackets. */
static const gm_word_token *read_part(outline *seen, const gm_word_token *at) {
    if (seen->has_initializer)
        return after_next(at);
    if (takes_brackets(at))
        return read_attribute(seen, at);
    if (gm_token_is(at, "<") && !seen->is_named)
        return after_angles(at);
    if (gm_token_is(at, "[") && gm_token_is(at + 1, "["))
        return after_brackets(at);
    if (at->is_name)
        read_word(seen, at);
    bool is_in_operator = seen->is_named && !seen->name && !seen->has_parameters;
    seen->has_initializer = gm_token_is(at, "=") && !is_in_operator && !seen->has_parameters;
    seen->has_parameters |= gm_token_is(at, "(");
    seen->has_body |= gm_token_is(at, "{");
    seen->is_named |= gm_token_is(at, "( [ { = : ,");
    return after_next(at);
}

static gm_declaration_kind kind_of(const outline *seen) {
    bool is_function = seen->has_parameters && seen->has_body;
    if (seen->is_kernel && is_function)
        return GM_DECLARES_KERNEL;
    bool is_common = seen->is_kernel || seen->is_for_device || seen->is_constexpr ||
                     (!is_function && (seen->is_type || seen->is_const));
    return is_common ? GM_DECLARES_COMMON : GM_DECLARES_HOST;
}

static gm_declaration read_declaration(gm_task *task, const gm_word_token *first) {
    outline seen = {0};
    const gm_word_token *at = first;
    while (at->text && !gm_token_is(at, "}")) {
        at = read_part(&seen, at);
        /* A constructor's members may be initialised in braces, before its body. */
        bool ends_function = seen.has_parameters && seen.has_body && gm_token_is(at - 1, "}") &&
                             !gm_token_is(at, "{ ,");
        if (ends_function || gm_token_is(at - 1, ";"))
            break;
    }
    if (gm_token_is(first, "typedef") && at - first > 2 && at[-2].is_name)
        seen.name = at - 2;
    return (gm_declaration){
        .kind = kind_of(&seen),
        .first = first,
        .end = at,
        .name = seen.name ? gm_substring(task, seen.name->text, seen.name->length) : "",
        .has_body = seen.has_body,
        .is_template = gm_token_is(first, "template")};
}

/* An unknown macro just before a kernel may give its launch bounds. So it stays a part of the
 * kernel, which nvcc then refuses. */
static gm_declaration read_statement(gm_task *task, const gm_word_token *first) {
    const gm_word_token *end = after_statement(first);
    bool is_macro =
        first->is_name && gm_token_is(first + 1, "(") && end == after_brackets(first + 1);
    gm_declaration next = {0};
    if (is_macro && end->text && !starts_statement(end) && !gm_token_is(end, "template"))
        next = read_declaration(task, end);
    if (!next.first || next.kind != GM_DECLARES_KERNEL)
        return (gm_declaration){.first = first, .end = end, .name = ""};
    next.first = first;
    return next;
}

/* After `namespace a::b {` or `extern "C" {`, or NULL where neither starts here. */
static const gm_word_token *inside_scope(const gm_word_token *at) {
    at += gm_token_is(at, "inline");
    if (gm_token_is(at, "extern") && at[1].text && at[1].text[0] == '"')
        at += 2;
    else if (gm_token_is(at, "namespace"))
        while (at->is_name || gm_token_is(at, "::"))
            at = takes_brackets(at) ? after_brackets(at + 1) : at + 1;
    else
        return NULL;
    return gm_token_is(at, "{") ? at + 1 : NULL;
}

gm_declarations gm_split_declarations(gm_task *task, const gm_word_token *tokens) {
    gm_declarations all = {0};
    size_t open_scopes = 0;
    for (const gm_word_token *at = tokens; at->text;) {
        const gm_word_token *inside = inside_scope(at);
        if (inside) {
            open_scopes++;
            at = inside;
        } else if (open_scopes && gm_token_is(at, "}")) {
            open_scopes--;
            at++;
        } else {
            gm_declaration one =
                starts_statement(at) ? read_statement(task, at) : read_declaration(task, at);
            GM_PUSH(task, all, one);
            at = one.end;
        }
    }
    return all;
}
