/* The declarations of a file, its namespaces and its records. */
#include "src/front/launches/syntax/parser.h"

enum { EFFORT_PER_TOKEN = 12, LEAST_EFFORT = 20000, MAX_NAMESAKES = 256, MAX_SPACE = 256 };

/* The last word of the type that a declarator builds on, and how many pointers it adds. */
static const char *type_word(const h_node *type, int *pointers) {
    for (; type && type->kind >= H_CONST; type = type->a)
        *pointers += type->kind == H_POINTER || type->kind == H_ARRAY;
    return type ? type->text : "";
}

static bool has_same_parameters(const h_declaration *a, const h_declaration *b) {
    if (a->parameters.count != b->parameters.count ||
        a->template_parameters.count != b->template_parameters.count || a->specialised ||
        b->specialised || (a->flags ^ b->flags) & H_KEEPS_OBJECT)
        return false;
    for (size_t i = 0; i < a->parameters.count; i++) {
        int ours = 0, theirs = 0;
        if (!gm_h_same(type_word(a->parameters.items[i]->type, &ours),
                       type_word(b->parameters.items[i]->type, &theirs)) ||
            ours != theirs)
            return false;
    }
    return true;
}

static void inherit_defaults(h_declarations to, h_declarations from) {
    for (size_t i = 0; i < to.count && i < from.count; i++)
        if (!to.items[i]->value)
            to.items[i]->value = from.items[i]->value;
}

/* Folds a declaration into an earlier one of the same thing, and returns whether it did. */
static bool redeclare(h_declaration *earlier, h_declaration *later) {
    if (earlier->kind != later->kind || earlier->owner != later->owner ||
        earlier->token->is_library != later->token->is_library ||
        !gm_h_same(earlier->space, later->space))
        return false;
    if (later->kind == H_VARIABLE && !later->specialised) {
        if (later->value || earlier->flags & H_EXTERN) {
            earlier->value = later->value ? later->value : earlier->value;
            earlier->type = later->type;
            earlier->flags &= later->flags | ~(uint32_t)H_EXTERN;
        }
        return true;
    }
    if (later->kind != H_FUNCTION || (earlier->text.first && later->text.first) ||
        !has_same_parameters(earlier, later))
        return false;
    if (later->text.first) {
        inherit_defaults(later->parameters, earlier->parameters);
        inherit_defaults(later->template_parameters, earlier->template_parameters);
        later->flags |= earlier->flags;
        later->namesake = earlier->namesake;
        *earlier = *later;
    }
    return true;
}

/* In `void a::f()`, `a` is a record or else a namespace. */
static void qualify(h_parser *in, h_declaration *declared, const h_node *qualifier) {
    for (h_declaration *at = gm_h_named(in->file, qualifier->text); at; at = at->namesake) {
        if (at->kind == H_RECORD && !at->specialised) {
            declared->owner = at;
            declared->space = at->space;
            if (qualifier->has_arguments && !declared->template_parameters.count)
                at->flags |= H_ODD_LAYOUT; /* one instance has a member of its own */
            if (qualifier->has_arguments) {
                declared->template_parameters.count = 0;
                declared->flags &= ~(uint32_t)H_TEMPLATE;
            }
            return;
        }
    }
    const char *space = "";
    for (; qualifier; qualifier = qualifier->a)
        space = gm_format(in->task, "%s::%s", qualifier->text, space);
    declared->space = gm_format(in->task, "%s%s", in->space, space);
}

static void add_to_file(h_parser *in, h_declaration *declared) {
    h_file *file = in->file;
    h_declaration *first = gm_h_named(file, declared->name),
                  *earlier = *declared->name ? first : NULL;
    bool has_body = declared->text.first && !declared->token->is_library;
    for (int i = 0; earlier && !redeclare(earlier, declared); i++)
        earlier = i < MAX_NAMESAKES ? earlier->namesake : NULL;
    if (has_body)
        GM_PUSH(in->task, file->functions, earlier ? earlier : declared);
    if (earlier)
        return;
    if (declared->owner)
        GM_PUSH(in->task, declared->owner->members, declared);
    if (declared->kind == H_VARIABLE && !declared->owner && !declared->token->is_library)
        GM_PUSH(in->task, file->globals, declared);
    if (declared->kind == H_VARIABLE && declared->flags & (H_ON_DEVICE | H_CONSTANT | H_MANAGED))
        GM_PUSH(in->task, file->symbols, declared);
    else if (declared->kind == H_VARIABLE && declared->flags & H_EXTERN)
        GM_PUSH(in->task, file->externs, declared);
    declared->namesake = first;
    gm_names_set(in->task, &file->names, declared->name, strlen(declared->name), declared);
}

void gm_h_publish(h_parser *in, h_declaration *declared, const h_node *name) {
    bool is_value = declared->kind == H_VARIABLE || declared->kind == H_FUNCTION ||
                    declared->kind == H_ENUMERATOR;
    declared->owner = declared->flags & H_FRIEND ? NULL : in->record;
    if (name && name->a && !in->in_function)
        qualify(in, declared, name->a);
    if (declared->kind == H_FUNCTION && declared->owner &&
        gm_h_same(declared->name, declared->owner->name))
        declared->name = "()";
    /* A function may share its name with a template or a struct. */
    if (declared->kind != H_FUNCTION || !gm_h_role(in, declared->name))
        gm_h_set_role(in, declared->name, is_value ? H_VALUE_NAME : H_TYPE_NAME);
    if (in->defined && (declared->kind != H_FUNCTION || !in->in_function))
        GM_PUSH(in->task, *in->defined, declared);
    if (in->in_function)
        declared->flags |= H_LOCAL;
    else if (declared->flags & H_INSTANTIATION)
        GM_PUSH(in->task, in->file->instantiations, declared);
    else
        add_to_file(in, declared);
}

static void nested(h_parser *in, const char *space) {
    const h_token *end = in->at->after;
    const char *outer = in->space;
    if (!gm_h_is(in->at, "{") || strlen(space) > MAX_SPACE || !gm_h_descend(in)) {
        gm_h_mismatch(in);
        return;
    }
    in->space = space;
    in->at++;
    gm_h_parse_declarations(in, end - 1);
    in->space = outer;
    in->at = end;
    in->depth--;
}

static void namespace_definition(h_parser *in) {
    const char *space = in->space;
    while (gm_h_is_identifier(in->at) && strlen(space) <= MAX_SPACE) {
        space = gm_format(in->task, "%s%s::", space, in->at++->text);
        gm_h_accept(in, "::");
    }
    nested(in, space);
}

static void outer_declaration(h_parser *in) {
    if (gm_h_accept(in, ";"))
        return;
    if (gm_h_among(in->at->text, "public private protected") && gm_h_is(in->at + 1, ":")) {
        in->at += 2;
        return;
    }
    if (gm_h_is(in->at, "extern") && in->at[1].kind == GM_C_STRING) {
        in->at += 2;
        if (gm_h_is(in->at, "{")) {
            nested(in, in->space);
            return;
        }
    }
    if (gm_h_accept(in, "namespace")) {
        namespace_definition(in);
        return;
    }
    h_declarations found = {0};
    gm_h_parse_declaration(in, &found);
    if (!gm_h_is(in->at - 1, "}"))
        gm_h_expect(in, ";");
}

/* It ends at a semicolon or a body. A call is a macro whose header was not found. */
static const h_token *end_of_declaration(const h_token *at, const h_token *end) {
    if (gm_h_is(at, "}"))
        return at + 1;
    if (at->kind == GM_C_WORD && gm_h_is(at + 1, "("))
        return at[1].after;
    for (; at < end; at = at->after)
        if (gm_h_among(at->text, "; {"))
            return at->after;
    return end;
}

static bool is_plain_variable(const h_declaration *declared) {
    return declared->kind == H_VARIABLE && declared->type->kind != H_CONST && !declared->flags;
}

/* Among a fragment's statements, a declaration of plain variables is one too. */
static bool try_loose_statement(h_parser *in) {
    const h_token *start = in->at;
    size_t hidden_count = in->hidden.count;
    in->in_function = true;
    const h_node *node = gm_h_parse_statement(in);
    in->in_function = false;
    bool is_statement = node->kind != H_UNREAD;
    if (node->kind == H_DECLARATIONS) {
        is_statement = node->declarations.count;
        GM_EACH (h_declaration *const, declared, node->declarations) {
            (*declared)->flags &= ~(uint32_t)H_LOCAL;
            is_statement &= is_plain_variable(*declared);
        }
    }
    if (is_statement && !in->has_failed) {
        GM_PUSH(in->task, in->loose->list, node);
        return true;
    }
    gm_h_mismatch(in);
    gm_h_backtrack(in, start);
    gm_h_leave_scope(in, hidden_count);
    return false;
}

void gm_h_parse_declarations(h_parser *in, const h_token *end) {
    while (in->at < end) {
        const h_token *start = in->at;
        if (in->loose && !in->depth && try_loose_statement(in))
            continue;
        if (gm_h_descend(in)) {
            outer_declaration(in);
            in->depth--;
        }
        if (!gm_h_backtrack(in, start) && in->at > start)
            continue;
        in->at = end_of_declaration(start, end);
        if (in->record)
            in->record->flags |= H_ODD_LAYOUT;
    }
}

static bool has_loose_statements(h_span text) {
    for (const h_token *at = text.first; at < text.end; at = at->after)
        if (gm_h_opens_launch(at) || gm_h_is(at, "for"))
            return true;
    return false;
}

/* They become the body of a function. */
static void add_loose_statements(h_parser *in) {
    h_nodes statements = in->loose->list;
    if (!statements.count)
        return;
    h_declaration *function = gm_h_declaration(in, H_FUNCTION);
    function->name = "the file";
    function->token = statements.items[0]->span.first;
    function->text = (h_span){function->token, statements.items[statements.count - 1]->span.end};
    in->loose->span = function->text;
    function->body = in->loose;
    GM_PUSH(in->task, in->file->functions, function);
}

static h_span parse_text(h_parser *in, const gm_c_token *tokens, bool is_library) {
    h_span text = gm_h_tokens(in->task, tokens, is_library);
    in->at = text.first;
    in->end = text.end;
    in->effort_left = LEAST_EFFORT + EFFORT_PER_TOKEN * (size_t)(text.end - text.first);
    if (has_loose_statements(text))
        in->loose = gm_h_node(in, H_BLOCK, text.first);
    gm_h_parse_declarations(in, text.end);
    if (in->loose)
        add_loose_statements(in);
    return text;
}

const h_file *gm_h_parse(gm_task *task, const gm_c_token *prelude, const gm_c_token *tokens) {
    h_parser in = {.task = task, .file = GM_NEW(task, h_file, 1), .space = ""};
    in.file->library = parse_text(&in, prelude, true);
    in.file->text = parse_text(&in, tokens, false);
    return in.file;
}
