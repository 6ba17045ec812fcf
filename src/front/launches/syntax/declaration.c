/* One declaration, in a file, a record or a function. */
#include "src/front/launches/syntax/parser.h"

static h_declaration *parameter(h_parser *in, h_ending ending) {
    h_declaration *declared = gm_h_declaration(in, H_VARIABLE);
    bool in_function = in->in_function;
    in->in_function = true;
    const h_node *base = gm_h_parse_specifiers(in, &declared->flags);
    in->in_function = in_function;
    if (!base)
        gm_h_mismatch(in);
    gm_h_parse_declarator(in, base, declared);
    if (*declared->name && gm_h_is(in->at, "(")) {
        in->at = in->at->after;
        declared->type = gm_h_node(in, H_SIGNATURE, declared->token);
    }
    gm_h_set_role(in, declared->name, H_VALUE_NAME);
    if (gm_h_accept(in, "="))
        declared->value = gm_h_parse_until(in, ending);
    return declared;
}

void gm_h_parse_parameters(h_parser *in, h_declaration *function) {
    gm_h_expect(in, "(");
    if (gm_h_is(in->at, "void") && gm_h_is(in->at + 1, ")"))
        in->at++;
    while (!in->has_failed && !gm_h_accept(in, ")")) {
        if (gm_h_accept(in, "...")) {
            function->flags |= H_VARIADIC;
            continue;
        }
        h_declaration *declared = parameter(in, H_ENDS_PLAINLY);
        GM_PUSH(in->task, function->parameters, declared);
        if (!gm_h_is(in->at, ")"))
            gm_h_expect(in, ",");
    }
}

static void member_initialisers(h_parser *in, h_declaration *constructor) {
    do {
        h_node *node = gm_h_node(in, H_CONSTRUCT, in->at);
        node->a = gm_h_parse_name(in, true);
        node->b = gm_h_parse_list(in);
        GM_PUSH(in->task, constructor->initialisers, gm_h_finish(in, node));
    } while (gm_h_accept(in, ","));
}

static void function_body(h_parser *in, h_declaration *function) {
    function->text = (h_span){in->at, in->at->after};
    if (!gm_h_is_device_code(function)) {
        bool in_function = in->in_function;
        h_declaration *record = in->record;
        in->in_function = true;
        in->record = NULL;
        function->body = gm_h_parse_block(in);
        if (gm_h_backtrack(in, function->text.first))
            function->body = NULL;
        in->in_function = in_function;
        in->record = record;
    }
    in->at = function->text.end;
}

void gm_h_parse_function_tail(h_parser *in, h_declaration *function) {
    for (;;) {
        gm_h_skip_attributes(in);
        if (gm_h_accept(in, "->")) {
            function->type = gm_h_parse_type(in);
        } else if (gm_h_among(in->at->text, "noexcept throw") && gm_h_is(in->at + 1, "(")) {
            in->at = in->at[1].after;
        } else if (gm_h_among(in->at->text, "const volatile noexcept override final mutable &")) {
            function->flags |= gm_h_is(in->at++, "const") ? H_KEEPS_OBJECT : 0;
        } else {
            break;
        }
    }
    if (gm_h_accept(in, ":"))
        member_initialisers(in, function);
    if (gm_h_is(in->at, "{"))
        function_body(in, function);
}

static h_declaration *template_parameter(h_parser *in) {
    bool is_type =
        gm_h_among(in->at->text, "typename class") && !gm_h_among(in->at[2].text, ":: <");
    if (!is_type)
        return parameter(in, H_ENDS_AT_ANGLE);
    in->at++;
    h_declaration *declared = gm_h_declaration(in, H_ALIAS);
    if (gm_h_accept(in, "..."))
        declared->flags |= H_PACK;
    if (gm_h_is_identifier(in->at))
        declared->name = in->at++->text;
    gm_h_set_role(in, declared->name, H_TYPE_NAME);
    if (gm_h_accept(in, "="))
        declared->value = gm_h_parse_type(in);
    return declared;
}

/* What the declarators of one declaration have in common. */
typedef struct opening {
    uint32_t flags;
    h_declarations template_parameters;
    const h_node *base;
} opening;

static void template_heads(h_parser *in, opening *common) {
    if (gm_h_is(in->at, "extern") && gm_h_is(in->at + 1, "template"))
        in->at++;
    while (gm_h_accept(in, "template")) {
        common->template_parameters = (h_declarations){0};
        if (!gm_h_accept(in, "<")) {
            common->flags |= H_INSTANTIATION;
            return;
        }
        common->flags |= H_TEMPLATE;
        while (!in->has_failed && !gm_h_accept(in, ">")) {
            h_declaration *declared = template_parameter(in);
            GM_PUSH(in->task, common->template_parameters, declared);
            if (!gm_h_is(in->at, ">"))
                gm_h_expect(in, ",");
        }
    }
}

static void use_namespace(h_parser *in, const h_node *space) {
    for (; space; space = space->a)
        gm_names_set(in->task, &in->file->used_namespaces, space->text, strlen(space->text),
                     in->file);
}

static void using_declaration(h_parser *in, const opening *common) {
    if (gm_h_accept(in, "namespace")) {
        use_namespace(in, gm_h_parse_name(in, true));
    } else if (gm_h_is(in->at + 1, "=")) {
        h_declaration *alias = gm_h_declaration(in, H_ALIAS);
        alias->name = in->at->text;
        alias->flags = common->flags;
        alias->template_parameters = common->template_parameters;
        in->at += 2;
        alias->type = gm_h_parse_type(in);
        gm_h_publish(in, alias, NULL);
    } else {
        const h_node *name = gm_h_parse_name(in, true);
        use_namespace(in, name->a);
        if (!in->in_function)
            return;
        h_declaration *alias = gm_h_declaration(in, H_ALIAS);
        alias->name = name->text;
        alias->flags = H_USING;
        alias->value = name;
        GM_PUSH(in->task, *in->defined, alias);
    }
}

/* `T name(...)` declares a variable if what is in the parentheses is no list of parameters. */
static bool try_function(h_parser *in, h_declaration *declared) {
    const h_token *open = in->at;
    bool names_type = gm_h_starts_type(open + 1) || gm_h_is(open + 1, ")") ||
                      gm_h_role(in, open[1].text) == H_TYPE_NAME;
    if (!gm_h_is(open, "(") || (in->in_function && !names_type) ||
        (gm_h_role(in, open[1].text) == H_VALUE_NAME && gm_h_among(open->after->text, "; ,") &&
         !in->record))
        return false;
    size_t hidden_count = in->hidden.count;
    gm_h_parse_parameters(in, declared);
    bool is_function = !gm_h_backtrack(in, open);
    if (!is_function && (gm_h_is(open->after, "{") || declared->flags & H_KERNEL)) {
        in->at = open->after;
        declared->parameters.count = 0;
        declared->flags |= H_VARIADIC;
        is_function = true;
    }
    if (is_function) {
        declared->kind = H_FUNCTION;
        gm_h_parse_function_tail(in, declared);
        if (gm_h_accept(in, "="))
            gm_h_take(in);
    }
    gm_h_leave_scope(in, hidden_count);
    return is_function;
}

static void initialiser(h_parser *in, h_declaration *variable) {
    if (in->record && gm_h_accept(in, ":")) {
        gm_h_parse_assignment(in);
        variable->type = gm_h_node(in, H_UNREAD, variable->token);
    }
    const h_token *start = in->at;
    if (gm_h_accept(in, "="))
        variable->value = gm_h_parse_until(in, H_ENDS_PLAINLY);
    else if (gm_h_among(start->text, "( {"))
        variable->value = gm_h_parse_list(in);
    if (!variable->value || !gm_h_backtrack(in, start))
        return;
    while (in->at != in->end && !gm_h_among(in->at->text, "; } )"))
        in->at = in->at->after;
    variable->value = gm_h_node(in, H_UNREAD, start);
    for (const h_token *at = start; at < in->at; at = at->after)
        if (gm_h_is(at, ","))
            gm_h_mismatch(in); /* it may declare more */
}

static h_declaration *declarator(h_parser *in, const opening *common, const h_node **name) {
    h_declaration *declared = gm_h_declaration(in, H_VARIABLE);
    declared->flags = common->flags;
    declared->template_parameters = common->template_parameters;
    *name = gm_h_parse_declarator(in, common->base, declared);
    if (!*name)
        gm_h_mismatch(in);
    else if ((*name)->has_arguments)
        declared->specialised = *name;
    if (try_function(in, declared)) {
        if (common->flags & H_TYPEDEF)
            declared->type = gm_h_node(in, H_SIGNATURE, declared->token);
    } else if (common->base) {
        initialiser(in, declared);
    } else {
        gm_h_mismatch(in);
    }
    if (common->flags & H_TYPEDEF)
        declared->kind = H_ALIAS;
    return declared;
}

/* The struct or enum that the specifiers define takes the template's parameters, or a typedef's
 * name. With no name and no declarator, it is a member whose own members are the record's. */
static void complete_definition(h_parser *in, const opening *common) {
    h_declaration *defined = common->base->declaration;
    defined->template_parameters = common->template_parameters;
    defined->flags |= common->flags & H_TEMPLATE;
    if (*defined->name)
        return;
    if (common->flags & H_TYPEDEF && gm_h_is_identifier(in->at)) {
        defined->name = in->at->text;
    } else if (in->record && defined->kind == H_RECORD && gm_h_is(in->at, ";")) {
        h_declaration *member = gm_h_declaration(in, H_VARIABLE);
        member->type = common->base;
        gm_h_publish(in, member, NULL);
    }
}

static void declarators(h_parser *in, opening *common) {
    const h_node *alignment = in->record && !in->in_function ? gm_h_parse_alignment(in) : NULL;
    common->base = gm_h_parse_specifiers(in, &common->flags);
    if (common->base && common->base->kind == H_DEFINED)
        complete_definition(in, common);
    if (common->base && gm_h_is(in->at, ";") &&
        (common->base->kind == H_DEFINED || !in->in_function))
        return;
    if (!common->base && in->in_function)
        gm_h_mismatch(in);
    do {
        const h_node *name = NULL;
        h_declaration *declared = declarator(in, common, &name);
        if (in->has_failed)
            return;
        declared->alignment = alignment;
        gm_h_publish(in, declared, name);
    } while (gm_h_accept(in, ","));
}

void gm_h_parse_declaration(h_parser *in, h_declarations *found) {
    h_declarations *outer = in->defined;
    size_t hidden_count = in->hidden.count;
    opening common = {0};
    in->defined = found;
    template_heads(in, &common);
    if (gm_h_accept(in, "using"))
        using_declaration(in, &common);
    else
        declarators(in, &common);
    in->defined = outer;
    if (!(common.flags & H_TEMPLATE))
        return;
    gm_h_leave_scope(in, hidden_count);
    GM_EACH (h_declaration *, declared, *found)
        gm_h_set_role(in, (*declared)->name, H_TEMPLATE_NAME);
}
