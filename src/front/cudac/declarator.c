/* Declarators: the pointers, references and dimensions around a name. */
#include "src/front/cudac/reader.h"

enum { MAX_TYPE_DEPTH = 64, MAX_BYTES_LOG2 = 40 };

void gm_c_check_size(gm_task *task, gm_place place, const gm_c_type *type) {
    if (type->depth + (type->record ? type->record->depth : 0) > MAX_TYPE_DEPTH)
        gm_fail(task, place, "this type is nested more than %d deep", MAX_TYPE_DEPTH);
    uint64_t bytes = type->record ? type->record->bytes : 0;
    if ((type->kind == GM_C_ARRAY &&
         __builtin_mul_overflow(type->length, gm_c_bytes(type->target), &bytes)) ||
        bytes >> MAX_BYTES_LOG2)
        gm_fail(task, place, "this type takes a terabyte or more");
}

static const gm_c_type *derived(gm_c_parser *parser, gm_c_type_kind kind, const gm_c_type *target,
                                uint64_t length) {
    gm_place place = parser->at[-1].place;
    if (target->kind == GM_C_REFERENCE || (kind == GM_C_ARRAY && !gm_c_bytes(target)))
        gm_fail(parser->task, place, "there can be no %s %s",
                kind == GM_C_ARRAY ? "array of" : "pointer or reference to",
                gm_c_type_text(parser->task, target));
    const gm_c_type *type = gm_c_derive(parser->task, kind, target, length);
    gm_c_check_size(parser->task, place, type);
    return type;
}

/* A reference to a reference collapses into one. */
static const gm_c_type *reference(gm_c_parser *parser, const gm_c_type *target, bool is_rvalue) {
    gm_c_type type =
        target->kind == GM_C_REFERENCE ? *target : *derived(parser, GM_C_REFERENCE, target, 0);
    type.is_rvalue = is_rvalue && (target->kind != GM_C_REFERENCE || target->is_rvalue);
    return gm_copy(parser->task, &type, 1, sizeof type);
}

/* pointers: (("*" | "&" | "&&") qualifier*)* */
const gm_c_type *gm_c_pointers(gm_c_parser *parser, const gm_c_type *type) {
    while (gm_c_among(parser->at->text, "* & &&")) {
        const gm_c_token *sign = gm_c_take(parser);
        type = gm_c_is(sign, "*") ? derived(parser, GM_C_POINTER, type, 0)
                                  : reference(parser, type, gm_c_is(sign, "&&"));
        while (gm_c_qualifier(parser->at))
            type = gm_c_qualify(parser->task, type, gm_c_qualifier(gm_c_take(parser)));
    }
    return type;
}

static uint64_t array_length(gm_c_parser *parser) {
    gm_place place = parser->at->place;
    if (!parser->reader)
        gm_c_refuse(parser, place, "an array type");
    int64_t length =
        gm_c_lower_constant(parser->reader, gm_c_conditional(parser), "an array's length");
    if (length < 1)
        gm_fail(parser->task, place, "an array's length must be positive, not %lld",
                (long long)length);
    return (uint64_t)length;
}

/* dimensions: ("[" constant? "]")* */
static const gm_c_type *dimensions(gm_c_parser *parser, const gm_c_type *type) {
    if (!gm_c_is(parser->at, "[") || gm_c_is(parser->at + 1, "["))
        return type;
    gm_c_enter(parser, gm_c_take(parser)->place);
    uint64_t length = gm_c_is(parser->at, "]") ? 0 : array_length(parser);
    gm_c_expect(parser, "]");
    type = derived(parser, GM_C_ARRAY, dimensions(parser, type), length);
    gm_c_leave(parser);
    return type;
}

/* Whether `(*name)[` or `(*name)(` comes next, and not a cast's operand as in `float(*p)`. */
static bool starts_inner_declarator(gm_c_parser *parser) {
    return gm_c_is(parser->at, "(") && gm_c_among(parser->at[1].text, "* &") &&
           gm_c_among(gm_c_skip_brackets(parser, parser->at)->text, "[ (");
}

/* inner-declarator: "(" declarator ")" dimensions */
static gm_c_declared inner_declarator(gm_c_parser *parser, gm_c_declared declared) {
    const gm_c_token *open = parser->at;
    parser->at = gm_c_skip_brackets(parser, open);
    if (gm_c_is(parser->at, "("))
        gm_c_refuse(parser, open->place, "a function pointer");
    declared.type = dimensions(parser, declared.type);
    const gm_c_token *end = parser->at;
    parser->at = open + 1;
    gm_c_enter(parser, open->place);
    declared = gm_c_declarator(parser, declared);
    gm_c_leave(parser);
    gm_c_expect(parser, ")");
    parser->at = end;
    return declared;
}

/* declarator: pointers (inner-declarator | word? dimensions) attribute* */
gm_c_declared gm_c_declarator(gm_c_parser *parser, gm_c_declared declared) {
    declared.type = gm_c_pointers(parser, declared.type);
    gm_c_attributes(parser, &declared);
    if (starts_inner_declarator(parser))
        return inner_declarator(parser, declared);
    const gm_c_type *base =
        declared.type->kind == GM_C_REFERENCE ? declared.type->target : declared.type;
    if (base->kind == GM_C_AUTO && gm_c_is(parser->at, "["))
        gm_c_refuse(parser, parser->at->place, "a structured binding");
    if (parser->at->kind == GM_C_WORD)
        declared.name = gm_c_take(parser);
    declared.type = dimensions(parser, declared.type);
    gm_c_attributes(parser, &declared);
    return declared;
}

/* type-name: specifiers declarator */
const gm_c_type *gm_c_type_name(gm_c_parser *parser) {
    gm_c_declared declared = gm_c_declarator(parser, gm_c_specifiers(parser));
    if (declared.name)
        gm_fail(parser->task, declared.name->place, "unexpected '%.80s' after a type",
                declared.name->text);
    return declared.type;
}
