/* The parser's tokens, its position, and the roles of names. */
#include "src/front/launches/syntax/parser.h"

enum { MAX_DEPTH = 120 };

bool gm_h_among(const char *word, const char *words) {
    for (const char *at = *word ? strstr(words, word) : NULL; at; at = strstr(at + 1, word)) {
        char after = at[strlen(word)];
        if ((at == words || at[-1] == ' ') && (!after || after == ' '))
            return true;
    }
    return false;
}

static void pair_brackets(gm_task *task, h_token *first, h_token *end) {
    GM_LIST(h_token *) open = {0};
    for (h_token *at = first; at < end; at++) {
        at->after = at + 1;
        if (at->kind != GM_C_PUNCTUATOR)
            continue;
        if (strchr("([{", at->text[0])) {
            at->after = end;
            GM_PUSH(task, open, at);
        } else if (strchr(")]}", at->text[0]) && open.count) {
            open.items[--open.count]->after = at + 1;
        }
    }
    end->after = end;
}

h_span gm_h_tokens(gm_task *task, const gm_c_token *tokens, bool is_library) {
    size_t count = 0;
    for (const gm_c_token *at = tokens; at->kind != GM_C_END; at++)
        count += 1 + gm_c_is(at, ">>");
    enum { MARGIN = 4 }; /* so that a rule may look a few tokens either way */
    h_token *all = GM_NEW(task, h_token, count + 2 * MARGIN), *out = all + MARGIN;
    for (size_t i = 0; i < count + 2 * MARGIN; i++)
        all[i] = (h_token){.text = "", .is_library = is_library, .after = all + i};
    for (const gm_c_token *at = tokens; at->kind != GM_C_END; at++) {
        h_token token = {at->text, at->kind, .is_library = is_library, .packing = at->packing,
                         .place = at->place};
        if (at->kind == GM_C_UNROLL) {
            while (at[1].kind != GM_C_END && !gm_c_is(at, "("))
                at++;
            for (size_t depth = 1; depth && at[1].kind != GM_C_END; at++)
                depth = depth + gm_c_is(at + 1, "(") - gm_c_is(at + 1, ")");
            continue;
        }
        /* Blanks may stand between the chevrons of a launch. */
        if (gm_c_is(at, "<") && gm_c_is(at + 1, "<") && gm_c_is(at + 2, "<")) {
            token.text = "<<";
            at++;
        }
        if (gm_c_is(at, ">>")) {
            token.text = ">";
            *out = token;
            out++->is_joined = true;
        }
        *out++ = token;
    }
    pair_brackets(task, all + MARGIN, out);
    return (h_span){all + MARGIN, out};
}

void gm_h_mismatch(h_parser *in) {
    in->has_failed = true;
    in->at = in->end;
}

bool gm_h_backtrack(h_parser *in, const h_token *start) {
    if (!in->has_failed)
        return false;
    in->has_failed = start == in->end;
    in->at = start;
    return true;
}

const h_token *gm_h_take(h_parser *in) {
    if (in->at != in->end)
        return in->at++;
    gm_h_mismatch(in);
    return in->end;
}

bool gm_h_accept(h_parser *in, const char *text) {
    if (!gm_h_is(in->at, text))
        return false;
    in->at++;
    return true;
}

void gm_h_expect(h_parser *in, const char *text) {
    if (!gm_h_accept(in, text))
        gm_h_mismatch(in);
}

bool gm_h_descend(h_parser *in) {
    if (in->has_failed || in->depth == MAX_DEPTH || !in->effort_left) {
        gm_h_mismatch(in);
        return false;
    }
    in->effort_left--;
    in->depth++;
    return true;
}

h_node *gm_h_node(h_parser *in, h_syntax kind, const h_token *first) {
    in->effort_left -= in->effort_left > 0;
    h_node *node = GM_NEW(in->task, h_node, 1);
    *node = (h_node){.kind = kind, .text = "", .span = {first, in->at}};
    return node;
}

h_node *gm_h_operation(h_parser *in, h_syntax kind, const char *text, const h_node *a,
                       const h_node *b) {
    h_node *node = gm_h_node(in, kind, a->span.first);
    node->text = text;
    node->a = a;
    node->b = b;
    return node;
}

h_node *gm_h_finish(const h_parser *in, h_node *node) {
    node->span.end = in->at;
    return node;
}

h_declaration *gm_h_declaration(h_parser *in, h_declared kind) {
    in->effort_left -= in->effort_left > 0;
    h_declaration *declared = GM_NEW(in->task, h_declaration, 1);
    *declared = (h_declaration){.kind = kind,
                                .name = "",
                                .token = in->at,
                                .space = in->space,
                                .index = in->file->declaration_count++};
    return declared;
}

static const h_role roles[] = {H_NO_ROLE, H_VALUE_NAME, H_TYPE_NAME, H_TEMPLATE_NAME};

h_role gm_h_role(const h_parser *in, const char *name) {
    const h_role *role = gm_names_find(&in->roles, name, strlen(name));
    return role ? *role : H_NO_ROLE;
}

void gm_h_set_role(h_parser *in, const char *name, h_role role) {
    size_t length = strlen(name);
    GM_PUSH(in->task, in->hidden, (h_hidden){name, gm_names_find(&in->roles, name, length)});
    gm_names_set(in->task, &in->roles, name, length, (void *)&roles[role]);
}

void gm_h_leave_scope(h_parser *in, size_t hidden_count) {
    while (in->hidden.count > hidden_count) {
        h_hidden last = in->hidden.items[--in->hidden.count];
        gm_names_set(in->task, &in->roles, last.name, strlen(last.name), last.role);
    }
}

bool gm_h_is_identifier(const h_token *token) {
    return token->kind == GM_C_WORD && !gm_h_starts_type(token) &&
           !gm_h_among(token->text, "return new delete sizeof throw if else for while do switch "
                                    "case default break continue goto try catch using namespace "
                                    "template operator true false nullptr asm static_cast "
                                    "reinterpret_cast const_cast dynamic_cast");
}
