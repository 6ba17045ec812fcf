/* What code may touch, judged by its tokens alone. A word stands for every function and global of
 * that name, and the bodies of those functions are searched in turn, each once. */
#include "src/front/launches/reader.h"

typedef struct mention {
    const h_token *token;
    const h_declaration *named;
} mention;

/* The file's functions and variables that some text names. */
typedef struct h_mentions {
    GM_LIST(mention) list;
    bool has_launch;
} h_mentions;

/* To name a record may be to make one, and to destroy it. */
static void add_constructors(h_reader *in, gm_task *task, h_mentions *found, mention record) {
    gm_h_spend(in, record.named->members.count / 4);
    GM_EACH (h_declaration *const, member, record.named->members)
        if ((*member)->text.first && strchr("(~", (*member)->name[0]))
            GM_PUSH(task, found->list, (mention){record.token, *member});
}

static h_mentions *scan(h_reader *in, gm_task *task, h_span text) {
    h_mentions *found = GM_NEW(task, h_mentions, 1);
    gm_h_spend(in, 1 + (size_t)(text.end - text.first) / 4);
    for (const h_token *at = text.first; at < text.end; at++) {
        found->has_launch |= gm_h_is_launch(at);
        const h_declaration *named = at->kind == GM_C_WORD ? gm_h_named(in->file, at->text) : NULL;
        for (; named; named = named->namesake) {
            bool is_global =
                named->kind == H_VARIABLE && (!named->owner || named->flags & H_STATIC);
            gm_h_spend(in, 1);
            if (!named->token->is_library && (is_global || named->text.first))
                GM_PUSH(task, found->list, (mention){at, named});
            if (!named->token->is_library && named->kind == H_RECORD)
                add_constructors(in, task, found, (mention){at, named});
        }
    }
    return found;
}

static const h_mentions *mentions_of(h_reader *in, const h_declaration *function) {
    h_mentions **kept = &in->survey->mentions[function->index];
    if (!*kept)
        *kept = scan(in, in->survey->task, function->text);
    return *kept;
}

bool gm_h_each_mention(h_reader *in, const h_declaration *function, h_span text, h_mention *report,
                       void *data) {
    GM_LIST(const h_mentions *) waiting = {0};
    gm_map seen = {0};
    bool has_launch = false, is_on_device = function && gm_h_is_device_code(function);
    const h_mentions *first = function ? mentions_of(in, function) : scan(in, in->task, text);
    GM_PUSH(in->task, waiting, first);
    if (function)
        in->is_skipped[function->index] = true;
    while (waiting.count) {
        const h_mentions *next = waiting.items[--waiting.count];
        gm_h_spend(in, 1 + next->list.count / 2);
        has_launch |= next->has_launch;
        GM_EACH (const mention, each, next->list) {
            const h_declaration *named = each->named;
            if (named->kind == H_VARIABLE) {
                report(in, each->token, named, data);
            } else if ((is_on_device || !gm_h_is_device_code(named)) &&
                       !(*gm_map_at(in->task, &seen, named->index))++) {
                const h_mentions *inner = mentions_of(in, named);
                GM_PUSH(in->task, waiting, inner);
                in->is_skipped[named->index] |= !is_on_device;
            }
        }
    }
    return has_launch;
}

bool gm_h_is_launch(const h_token *token) {
    return gm_h_opens_launch(token) ||
           (token->text[0] == 'c' &&
            gm_h_among(token->text,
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
    while (gm_h_is(before, "(") && gm_h_among(before[-1].text, "( &"))
        before--;
    return gm_h_among(after->text, "= += -= *= /= %= &= |= ^= <<= >>= ++ --") ||
           gm_h_among(before->text, "++ --") || before[-1].is_joined ||
           (gm_h_is(before, "&") && !ends_operand(before - 1));
}

bool gm_h_is_only_read(const h_token *token) {
    static const char operators[] = "+ - * / % < > <= >= == != << && || ? | ^";
    return !gm_h_is_written(token) &&
           (gm_h_among(token[1].text, operators) || gm_h_is(token + 1, "]") ||
            (gm_h_among(token[-1].text, operators) && !gm_h_is(token - 1, "?")));
}

static bool takes_reference(h_reader *in, const char *name, size_t index) {
    for (const h_declaration *at = gm_h_named(in->file, name); at; at = at->namesake) {
        const h_node *type =
            index < at->parameters.count ? at->parameters.items[index]->type : NULL;
        gm_h_spend(in, 1);
        if (type && type->kind == H_REFERENCE && type->a && type->a->kind != H_CONST)
            return true;
    }
    return false;
}

/* Whether it is an argument that one of the file's functions takes by reference. */
static bool is_bound(h_reader *in, const h_token *token) {
    size_t index = 0, depth = 0;
    if (!gm_h_among(token[-1].text, "( ,") || !gm_h_among(after_operand(token)->text, ", )"))
        return false;
    for (const h_token *at = token - 1; at->kind != GM_C_END && !gm_h_is(at, ";"); at--) {
        gm_h_spend(in, 1);
        if (!depth && gm_h_among(at->text, "( [ {"))
            return takes_reference(in, at[-1].text, index);
        depth = depth + gm_h_among(at->text, ") ] }") - gm_h_among(at->text, "( [ {");
        index += !depth && gm_h_is(at, ",");
    }
    return false;
}

bool gm_h_is_written_anywhere(h_reader *in, const h_declaration *global) {
    gm_h_spend(in, (size_t)(in->file->text.end - in->file->text.first) / 64);
    for (const h_token *at = in->file->text.first; at < in->file->text.end; at++)
        if (at != global->token && gm_h_is(at, global->name) &&
            (gm_h_is_written(at) || strstr(at[-2].text, "Symbol") || is_bound(in, at)))
            return true;
    return false;
}
