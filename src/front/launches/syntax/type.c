/* Names, specifiers and declarators. */
#include "src/front/launches/syntax/parser.h"

static const char builtin_words[] = "void bool char short int long float double signed unsigned";
static const char ignored_words[] =
    "inline __inline__ __inline __forceinline__ __forceinline __noinline__ volatile register "
    "mutable explicit typename thread_local __restrict__ __restrict __shared__ __grid_constant__ "
    "__extension__ __cdecl __stdcall";

bool gm_h_starts_type(const h_token *token) {
    return token->kind == GM_C_WORD &&
           (gm_h_among(token->text, builtin_words) ||
            gm_h_among(token->text,
                       "const volatile struct class union enum typename auto decltype"));
}

uint32_t gm_h_skip_attributes(h_parser *in) {
    for (uint32_t flags = 0;;) {
        if (gm_h_is(in->at, "[") && gm_h_is(in->at + 1, "[")) {
            in->at = in->at->after;
        } else if (gm_h_is(in->at + 1, "(") &&
                   gm_h_among(in->at->text, "__attribute__ __declspec alignas __align__ "
                                            "__launch_bounds__ __cluster_dims__ __maxnreg__")) {
            in->at = in->at[1].after;
            flags = H_ODD_LAYOUT;
        } else {
            return flags;
        }
    }
}

/* Such as `int()` is a value, unless the template `takes_signature`. */
static const h_node *template_argument(h_parser *in, bool takes_signature) {
    const h_token *start = in->at;
    if (gm_h_role(in, start->text) != H_VALUE_NAME) {
        const h_node *type = gm_h_parse_type(in);
        if (!gm_h_among(in->at->text, ", > ...") || (type->kind == H_SIGNATURE && !takes_signature))
            gm_h_mismatch(in);
        if (!gm_h_backtrack(in, start))
            return type;
    }
    const h_node *value = gm_h_parse_until(in, H_ENDS_AT_ANGLE);
    return gm_h_backtrack(in, start) ? gm_h_parse_type(in) : value;
}

static void template_arguments(h_parser *in, h_node *name) {
    gm_h_expect(in, "<");
    while (!in->has_failed && !gm_h_accept(in, ">")) {
        if (name->list.count)
            gm_h_expect(in, ",");
        const h_node *argument = template_argument(in, gm_h_same(name->text, "function"));
        if (gm_h_accept(in, "..."))
            argument = gm_h_node(in, H_UNREAD, argument->span.first);
        GM_PUSH(in->task, name->list, argument);
    }
    name->has_arguments = true;
}

/* After a name that was never declared, `<` opens arguments only if that reads well. */
static void try_template_arguments(h_parser *in, h_node *name, bool is_type) {
    h_role role = gm_h_role(in, name->text);
    bool is_member = name->a || gm_h_among(name->span.first[-1].text, ". -> template");
    if (!gm_h_is(in->at, "<") || (role == H_VALUE_NAME && !is_member))
        return;
    const h_token *start = in->at;
    template_arguments(in, name);
    if (!is_type && role != H_TEMPLATE_NAME) {
        if (!gm_h_among(in->at->text, "( :: { << ) , ;"))
            gm_h_mismatch(in);
        GM_EACH (const h_node *, argument, name->list)
            if ((*argument)->kind == H_BINARY && gm_h_among((*argument)->text, "&& ||"))
                gm_h_mismatch(in);
    }
    if (gm_h_backtrack(in, start)) {
        name->list.count = 0;
        name->has_arguments = false;
    }
}

/* A conversion function is called "operator", whatever its type. */
static const char *operator_name(h_parser *in) {
    gm_text name = {in->task};
    gm_print(&name, "operator");
    bool is_conversion = in->at->kind == GM_C_WORD && !gm_h_among(in->at->text, "new delete");
    for (int i = 0; i == 0 || (i < 8 && !gm_h_is(in->at, "(")); i++) {
        const h_token *token = gm_h_take(in);
        if (!is_conversion)
            gm_print(&name, "%s", token->text);
    }
    return gm_text_string(&name);
}

h_node *gm_h_parse_name(h_parser *in, bool is_type) {
    enum { MAX_PARTS = 16 };
    const h_token *first = in->at;
    bool is_rooted = gm_h_accept(in, "::");
    h_node *name = NULL;
    for (int parts = 0; !name || gm_h_accept(in, "::"); parts++) {
        h_node *part = gm_h_node(in, H_NAME, first);
        part->a = name;
        part->is_rooted = is_rooted;
        name = part;
        gm_h_accept(in, "template");
        if (gm_h_accept(in, "operator"))
            name->text = operator_name(in);
        else if (gm_h_accept(in, "~"))
            name->text = gm_format(in->task, "~%s", gm_h_take(in)->text);
        else if (gm_h_is_identifier(in->at) && parts < MAX_PARTS)
            name->text = gm_h_take(in)->text;
        else
            gm_h_mismatch(in);
        try_template_arguments(in, name, is_type);
        gm_h_finish(in, name);
    }
    return name;
}

static const h_node *wrap(h_parser *in, h_syntax kind, const h_node *inner) {
    h_node *node = gm_h_node(in, kind, inner ? inner->span.first : in->at);
    node->a = inner;
    return node;
}

static uint32_t flag_of(const h_token *token) {
    static const char in_order[] = "static extern constexpr typedef virtual __global__ __device__ "
                                   "__host__ __constant__ __managed__ friend";
    if (!gm_h_among(token->text, in_order))
        return 0;
    return 1U << gm_word_index(in_order, token->text, strlen(token->text));
}

typedef struct builtin {
    const char *base;
    int longs;
    bool is_seen, is_short, is_signed, is_unsigned;
} builtin;

static void add_builtin_word(builtin *type, const char *word) {
    type->is_seen = true;
    type->longs += gm_h_same(word, "long");
    type->is_short |= gm_h_same(word, "short");
    type->is_signed |= gm_h_same(word, "signed");
    type->is_unsigned |= gm_h_same(word, "unsigned");
    if (gm_h_among(word, "void bool char float double"))
        type->base = word;
}

static const char *builtin_spelling(gm_task *task, builtin type) {
    const char *base = type.base         ? type.base
                       : type.is_short   ? "short"
                       : type.longs == 1 ? "long"
                       : type.longs      ? "long long"
                                         : "int";
    const char *before = type.is_unsigned              ? "unsigned "
                         : type.base && type.is_signed ? "signed "
                         : type.base && type.longs     ? "long "
                                                       : NULL;
    return before ? gm_format(task, "%s%s", before, base) : base;
}

/* Such as the API in `API void f()`, whose header was not found. */
static bool is_stray_macro(const h_parser *in) {
    const h_token *at = in->at;
    if (in->in_function || gm_h_role(in, at->text) || at[1].kind != GM_C_WORD ||
        strpbrk(at->text, "abcdefghijklmnopqrstuvwxyz"))
        return false;
    return flag_of(at + 1) || gm_h_among(at[1].text, builtin_words) ||
           gm_h_among(at[-1].text, builtin_words);
}

/* NULL where the name is that of a constructor, and so belongs to the declarator. */
static const h_node *named_type(h_parser *in) {
    const h_token *start = in->at;
    const h_node *name = gm_h_parse_name(in, true);
    bool is_declared = !in->in_function && gm_h_is(in->at, "(") &&
                       !gm_h_among(in->at[1].text, "* &") && !gm_h_among(start[-1].text, "< , (");
    if (!is_declared || in->has_failed)
        return name;
    in->at = start;
    return NULL;
}

static const h_node *other_type(h_parser *in) {
    const h_token *start = in->at;
    if (gm_h_among(start->text, "struct class union enum"))
        return gm_h_parse_tagged(in);
    if (gm_h_accept(in, "auto"))
        return gm_h_node(in, H_AUTO, start);
    if (gm_h_accept(in, "decltype")) {
        const h_node *list = gm_h_parse_list(in);
        return list->list.count == 1 ? wrap(in, H_DECLTYPE, list->list.items[0])
                                     : gm_h_node(in, H_UNREAD, start);
    }
    return gm_h_is_identifier(start) || gm_h_is(start, "::") ? named_type(in) : NULL;
}

const h_node *gm_h_parse_specifiers(h_parser *in, uint32_t *flags) {
    const h_token *first = in->at;
    const h_node *type = NULL;
    builtin words = {0};
    bool is_const = false;
    for (;;) {
        *flags |= gm_h_skip_attributes(in);
        const h_token *at = in->at;
        if (at->kind != GM_C_WORD && !gm_h_is(at, "::"))
            break;
        if (flag_of(at) || gm_h_among(at->text, ignored_words) || is_stray_macro(in)) {
            *flags |= in->in_function && gm_h_is(at, "thread_local") ? H_STATIC : 0;
            *flags |= flag_of(in->at++);
        } else if (gm_h_accept(in, "const")) {
            is_const = true;
        } else if (!type && gm_h_among(at->text, builtin_words)) {
            add_builtin_word(&words, in->at++->text);
        } else {
            const h_node *other = type || words.is_seen ? NULL : other_type(in);
            if (!other)
                break;
            type = other;
        }
    }
    if (words.is_seen) {
        h_node *node = gm_h_node(in, H_BUILTIN, first);
        node->text = builtin_spelling(in->task, words);
        type = node;
    }
    return type && is_const ? wrap(in, H_CONST, type) : type;
}

static const h_node *pointers(h_parser *in, const h_node *type) {
    for (;;) {
        if (gm_h_accept(in, "*"))
            type = wrap(in, H_POINTER, type);
        else if (gm_h_accept(in, "&") || gm_h_accept(in, "&&"))
            type = wrap(in, H_REFERENCE, type);
        else if (gm_h_accept(in, "const"))
            type = wrap(in, H_CONST, type);
        else if (gm_h_among(in->at->text, ignored_words))
            in->at++;
        else
            return type;
    }
}

static const h_node *extents(h_parser *in, const h_node *element) {
    if (!gm_h_is(in->at, "[") || gm_h_is(in->at + 1, "[") || !gm_h_descend(in))
        return element;
    h_node *array = gm_h_node(in, H_ARRAY, in->at++);
    if (!gm_h_is(in->at, "]"))
        array->b = gm_h_parse_until(in, H_ENDS_PLAINLY);
    gm_h_expect(in, "]");
    array->a = extents(in, element);
    in->depth--;
    return array;
}

/* In `(*name)[4]` what follows the parentheses applies first. */
static const h_node *nested_declarator(h_parser *in, const h_node *type, h_declaration *declared) {
    const h_token *open = in->at;
    in->at = open->after;
    if (gm_h_is(in->at, "(")) {
        in->at = in->at->after;
        type = wrap(in, H_SIGNATURE, type);
    } else {
        type = extents(in, type);
    }
    const h_token *end = in->at;
    if (!gm_h_descend(in))
        return NULL;
    in->at = open + 1;
    const h_node *name = gm_h_parse_declarator(in, type, declared);
    gm_h_expect(in, ")");
    in->depth--;
    if (!in->has_failed)
        in->at = end;
    return name;
}

const h_node *gm_h_parse_declarator(h_parser *in, const h_node *base, h_declaration *declared) {
    declared->type = pointers(in, base);
    if (gm_h_is(in->at, "(") && gm_h_among(in->at[1].text, "* &") &&
        gm_h_among(in->at->after->text, "( ["))
        return nested_declarator(in, declared->type, declared);
    if (gm_h_accept(in, "..."))
        declared->flags |= H_PACK;
    declared->flags |= gm_h_skip_attributes(in);
    declared->token = in->at;
    const h_node *name = NULL;
    if (gm_h_is_identifier(in->at) || gm_h_among(in->at->text, "operator ~")) {
        name = gm_h_parse_name(in, true);
        declared->name = name->text;
        if (!name->has_arguments && !in->has_failed)
            declared->token = in->at - 1;
    }
    declared->type = extents(in, declared->type);
    declared->flags |= gm_h_skip_attributes(in);
    return name;
}

const h_node *gm_h_parse_type(h_parser *in) {
    const h_token *first = in->at;
    if (!gm_h_descend(in))
        return gm_h_node(in, H_UNREAD, first);
    h_declaration declared = {0};
    bool in_function = in->in_function;
    in->in_function = true;
    const h_node *base = gm_h_parse_specifiers(in, &declared.flags);
    in->in_function = in_function;
    if (!base || gm_h_parse_declarator(in, base, &declared) || declared.flags & H_PACK)
        gm_h_mismatch(in);
    if (gm_h_is(in->at, "(") && gm_h_is(in->at->after, ">")) {
        in->at = in->at->after;
        declared.type = wrap(in, H_SIGNATURE, declared.type);
    }
    in->depth--;
    return in->has_failed ? gm_h_node(in, H_UNREAD, first) : declared.type;
}
