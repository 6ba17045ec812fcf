/* Structs, classes, unions and enums. */
#include "src/front/launches/syntax/parser.h"

static void enumerators(h_parser *in, h_declaration *owner) {
    const h_declaration *last = NULL;
    gm_h_expect(in, "{");
    while (!in->has_failed && !gm_h_accept(in, "}")) {
        h_declaration *item = gm_h_declaration(in, H_ENUMERATOR);
        item->name = gm_h_take(in)->text;
        if (gm_h_accept(in, "=")) {
            item->value = gm_h_parse_until(in, H_ENDS_PLAINLY);
        } else if (last) {
            item->value = last->value;
            item->distance = last->distance + 1;
        }
        h_node *type = gm_h_node(in, H_DEFINED, item->token);
        type->declaration = owner;
        item->type = type;
        GM_PUSH(in->task, owner->members, item);
        if (!(owner->flags & H_SCOPED))
            gm_h_publish(in, item, NULL);
        last = item;
        if (!gm_h_is(in->at, "}"))
            gm_h_expect(in, ",");
    }
}

static void bases(h_parser *in, h_declaration *record) {
    do {
        for (; gm_h_among(in->at->text, "public private protected virtual"); in->at++)
            record->flags |= gm_h_is(in->at, "virtual") ? H_ODD_LAYOUT : 0;
        const h_node *base = gm_h_parse_name(in, true);
        GM_PUSH(in->task, record->initialisers, base);
    } while (gm_h_accept(in, ","));
}

static void members(h_parser *in, h_declaration *record) {
    if (!gm_h_is(in->at, "{") || !gm_h_descend(in)) {
        gm_h_mismatch(in);
        return;
    }
    h_parser outer = *in;
    const h_token *end = in->at->after;
    in->record = record;
    in->in_function = false;
    in->at++;
    gm_h_parse_declarations(in, end - 1);
    in->at = end;
    in->record = outer.record;
    in->in_function = outer.in_function;
    in->depth--;
    gm_h_leave_scope(in, outer.hidden.count);
}

const h_node *gm_h_parse_alignment(h_parser *in) {
    if (!gm_h_among(in->at->text, "alignas __align__"))
        return NULL;
    in->at++;
    const h_node *list = gm_h_parse_list(in);
    return list->list.count ? list->list.items[0] : NULL;
}

const h_node *gm_h_parse_tagged(h_parser *in) {
    const h_token *tag = in->at++;
    h_declaration *declared = gm_h_declaration(in, gm_h_is(tag, "enum") ? H_ENUM : H_RECORD);
    if (gm_h_is(tag, "union"))
        declared->flags |= H_UNION;
    if (gm_h_accept(in, "class") || gm_h_accept(in, "struct"))
        declared->flags |= H_SCOPED;
    declared->alignment = gm_h_parse_alignment(in);
    declared->flags |= gm_h_skip_attributes(in);
    h_node *name = gm_h_is_identifier(in->at) ? gm_h_parse_name(in, true) : NULL;
    gm_h_accept(in, "final");
    if (name && !gm_h_among(in->at->text, "{ :")) {
        name->is_tagged = true;
        return name;
    }
    declared->name = name ? name->text : "";
    declared->specialised = name && name->has_arguments ? name : NULL;
    if (gm_h_accept(in, ":")) {
        if (declared->kind == H_ENUM)
            declared->type = gm_h_parse_type(in);
        else
            bases(in, declared);
    }
    gm_h_publish(in, declared, NULL);
    (declared->kind == H_ENUM ? enumerators : members)(in, declared);
    declared->flags |= gm_h_skip_attributes(in);
    h_node *type = gm_h_node(in, H_DEFINED, tag);
    type->declaration = declared;
    return type;
}
