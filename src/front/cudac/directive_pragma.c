/* #pragma and _Pragma. Those that concern the code become tokens, since a macro may carry them to
 * another place. Any that is not known is passed over, as a compiler does. */
#include "src/front/cudac/directives.h"

#define PACK "#pragma pack"

static void unroll(gm_task *task, const gm_c_token *line, const gm_c_token *use, gm_c_tokens *out) {
    GM_PUSH(task, *out, gm_c_made_token(use, GM_C_UNROLL, "#pragma unroll"));
    GM_PUSH(task, *out, gm_c_made_token(use, GM_C_PUNCTUATOR, "("));
    if (gm_c_is(line, "nounroll"))
        GM_PUSH(task, *out, gm_c_made_token(use, GM_C_NUMBER, "1"));
    for (const gm_c_token *at = line + 1; at->kind != GM_C_END; at++)
        GM_PUSH(task, *out, gm_c_made_token(use == line ? at : use, at->kind, at->text));
    GM_PUSH(task, *out, gm_c_made_token(use, GM_C_PUNCTUATOR, ")"));
}

/* One token, such as "#pragma pack(push,1)". */
static void pack(gm_task *task, const gm_c_token *line, const gm_c_token *use, gm_c_tokens *out) {
    gm_text text = {task};
    gm_print(&text, PACK);
    for (const gm_c_token *at = line + 1; at->kind != GM_C_END; at++)
        gm_print(&text, "%s", at->text);
    GM_PUSH(task, *out, gm_c_made_token(use, GM_C_STRAY, gm_text_string(&text)));
}

/* An OpenMP region that every thread runs whole, unlike a loop or sections, which they share. */
static bool is_parallel_region(const gm_c_token *line) {
    return gm_c_is(line + 1, "parallel") && !gm_c_among(line[2].text, "for sections");
}

/* A mark before each variable of which the threads get copies, and one for a parallel region. */
static void openmp(gm_task *task, const gm_c_token *line, const gm_c_token *use, gm_c_tokens *out) {
    bool is_private = false;
    for (const gm_c_token *at = line + 1; at->kind != GM_C_END; at++) {
        if (gm_c_among(at->text, "( )"))
            is_private = gm_c_is(at, "(") && gm_c_among(at[-1].text, "private firstprivate");
        if (is_private && at->kind == GM_C_WORD) {
            GM_PUSH(task, *out, gm_c_made_token(use, GM_C_STRAY, "#pragma omp private"));
            GM_PUSH(task, *out, gm_c_made_token(use, GM_C_WORD, at->text));
        }
    }
    if (is_parallel_region(line))
        GM_PUSH(task, *out, gm_c_made_token(use, GM_C_STRAY, "#pragma omp parallel"));
}

/* What `line` stands for is placed at `use`. */
static void leave_tokens(gm_c_preprocessor *in, const gm_c_token *line, const gm_c_token *use) {
    if (gm_c_among(line->text, "unroll nounroll"))
        unroll(in->task, line, use, &in->waiting);
    else if (gm_c_is(line, "pack"))
        pack(in->task, line, use, &in->waiting);
    else if (in->is_for_host && gm_c_is(line, "omp"))
        openmp(in->task, line, use, &in->waiting);
}

typedef struct saved_macro {
    void *macro; /* NULL where it was undefined */
    struct saved_macro *earlier;
} saved_macro;

/* saving: ("push_macro" | "pop_macro") "(" string ")" */
static void save_or_restore(gm_c_preprocessor *in, const gm_c_token *line) {
    if (!gm_c_is(line + 1, "(") || line[2].kind != GM_C_STRING)
        return;
    size_t length = strlen(line[2].text) - 2;
    const char *name = gm_substring(in->task, line[2].text + 1, length);
    saved_macro *last = gm_names_find(&in->saved_macros, name, length);
    gm_c_flush(in);
    if (gm_c_is(line, "push_macro")) {
        saved_macro now = {.macro = gm_names_find(&in->macros.names, name, length),
                           .earlier = last};
        gm_names_set(in->task, &in->saved_macros, name, length,
                     gm_copy(in->task, &now, 1, sizeof now));
    } else if (last) {
        gm_names_set(in->task, &in->macros.names, name, length, last->macro);
        gm_names_set(in->task, &in->saved_macros, name, length, last->earlier);
    }
}

void gm_c_pragma(gm_c_preprocessor *in, const gm_c_token *line) {
    if (gm_c_is(line, "once"))
        in->file->header->is_read_once = true;
    else if (gm_c_among(line->text, "push_macro pop_macro"))
        save_or_restore(in, line);
    else
        leave_tokens(in, line, line);
}

/* pragma-operator: "_Pragma" "(" string ")" */
static void add_with_operators(gm_c_preprocessor *in, gm_c_tokens *out) {
    GM_EACH (const gm_c_token, at, in->out) {
        if (!gm_c_is(at, "_Pragma") || !gm_c_is(at + 1, "(") || at[2].kind != GM_C_STRING ||
            !gm_c_is(at + 3, ")")) {
            GM_PUSH(in->task, *out, *at);
            continue;
        }
        gm_snippet text = {gm_substring(in->task, at[2].text + 1, strlen(at[2].text) - 2),
                           at->place};
        gm_c_count_tokens(&in->macros, at, 8 + strlen(text.text));
        leave_tokens(in, gm_c_lex(in->task, text).items, at);
        if (in->waiting.count)
            gm_c_expand(&in->macros, in->waiting.items, in->waiting.count, out);
        in->waiting.count = 0;
        at += 3;
    }
}

typedef struct packing {
    uint8_t now;
    GM_LIST(uint8_t) pushed;
    bool is_lost; /* after a form with a name, so the tightest is assumed */
} packing;

/* form: "(" ("push" | "pop" | "show" | ("push" ",")? number)? ")" */
static void repack(gm_task *task, packing *state, const char *form) {
    bool pushes = gm_starts_with(form, "(push");
    if (pushes)
        GM_PUSH(task, state->pushed, state->now);
    if (gm_c_among(form, "(push) (show)"))
        return;
    if (strcmp(form, "(pop)") == 0) {
        if (state->pushed.count)
            state->now = state->pushed.items[--state->pushed.count];
        return;
    }
    const char *number = form + (pushes ? strlen("(push") : 0);
    number += *number != '\0';
    int power = gm_word_index(") 1) 2) 4) 8) 16)", number, strlen(number));
    state->is_lost |= power < 0;
    state->now = power > 0 ? (uint8_t)(1 << (power - 1)) : 0;
}

const gm_c_token *gm_c_apply_pragmas(gm_c_preprocessor *in, gm_c_tokens out) {
    add_with_operators(in, &out);
    packing state = {0};
    gm_c_token *kept = out.items;
    GM_EACH (gm_c_token, at, out) {
        at->packing = state.is_lost ? 1 : state.now;
        if (at->kind == GM_C_STRAY && gm_starts_with(at->text, PACK))
            repack(in->task, &state, at->text + strlen(PACK));
        else
            *kept++ = *at;
    }
    return out.items;
}
