/* What code may touch, judged by its tokens alone. */
#include "src/front/launches/reader.h"

bool gm_h_each_mention(h_reader *in, h_span text, h_mention *report, void *data) {
    GM_LIST(h_span) waiting = {0};
    gm_map seen = {0};
    bool has_launch = false;
    GM_PUSH(in->task, waiting, text);
    while (waiting.count) {
        text = waiting.items[--waiting.count];
        gm_h_spend(in, 1 + (size_t)(text.end - text.first) / 8);
        for (const h_token *at = text.first; at < text.end; at++) {
            has_launch |= gm_h_is_launch(at);
            const h_declaration *named =
                at->kind == GM_C_WORD ? gm_h_named(in->file, at->text) : NULL;
            for (; named; named = named->namesake) {
                gm_h_spend(in, 1);
                if (named->token->is_library)
                    continue;
                if (report)
                    report(in, at, named, data);
                if (named->text.first && !(*gm_map_at(in->task, &seen, named->index))++)
                    GM_PUSH(in->task, waiting, named->text);
            }
        }
    }
    return has_launch;
}

bool gm_h_is_launch(const h_token *token) {
    return gm_h_opens_launch(token) ||
           (token->text[0] == 'c' &&
            gm_c_among(token->text,
                       "cudaLaunchKernel cudaLaunchCooperativeKernel cudaLaunchKernelEx"));
}

bool gm_h_names_any(h_span text, const h_declarations *declarations) {
    for (const h_token *at = text.first; at < text.end; at++)
        GM_EACH (h_declaration *const, declared, *declarations)
            if (gm_h_is(at, (*declared)->name))
                return true;
    return false;
}

/* After any subscripts and members. */
static const h_token *after_operand(const h_token *token) {
    const h_token *at = token + 1;
    while (gm_h_is(at, "[") || gm_h_is(at, ".") || gm_h_is(at, "->"))
        at = gm_h_is(at, "[") || at[1].kind == GM_C_END ? at->after : at + 2;
    return at;
}

static bool ends_operand(const h_token *token) {
    return token->kind == GM_C_NUMBER || gm_h_is(token, "]") ||
           (token->kind == GM_C_WORD && !gm_h_is(token, "return"));
}

bool gm_h_is_written(const h_token *token) {
    const h_token *before = token - 1, *after = after_operand(token);
    while (gm_h_is(before, "(") && gm_c_among(before[-1].text, "( &"))
        before--;
    return gm_c_among(after->text, "= += -= *= /= %= &= |= ^= <<= >>= ++ --") ||
           gm_c_among(before->text, "++ --") || before[-1].is_joined ||
           (gm_h_is(before, "&") && !ends_operand(before - 1));
}

bool gm_h_is_only_read(const h_token *token) {
    static const char operators[] = "+ - * / % < > <= >= == != << && || ? | ^";
    return !gm_h_is_written(token) &&
           (gm_c_among(token[1].text, operators) || gm_h_is(token + 1, "]") ||
            (gm_c_among(token[-1].text, operators) && !gm_h_is(token - 1, "?")));
}
