/* Declarations of variables and of types' names. */
#include "src/front/cudac/reader.h"

enum { DYNAMIC_SMEM_ALIGNMENT = 16 };

const gm_c_type *gm_c_deduce(gm_c_reader *reader, const gm_c_type *declared,
                             const gm_c_type *given) {
    gm_task *task = reader->task;
    const gm_c_type *base = declared;
    while (base->target)
        base = base->target;
    if (base->kind != GM_C_AUTO)
        return declared;
    if (!given || given->kind == GM_C_VOID)
        GM_C_FAIL(reader, NULL, "auto needs a value to take its type from");
    if (declared->kind == GM_C_REFERENCE) {
        gm_c_type reference = *declared;
        reference.target = gm_c_qualify(task, given, base->qualifiers);
        return gm_copy(task, &reference, 1, sizeof reference);
    }
    if (given->kind == GM_C_ARRAY)
        given = gm_c_derive(task, GM_C_POINTER, given->target, 0);
    if (declared->kind == GM_C_POINTER && given->kind != GM_C_POINTER)
        GM_C_FAIL(reader, NULL, "expected a pointer, not %s", gm_c_type_text(task, given));
    return gm_c_qualify(task, gm_c_unqualified(task, given), declared->qualifiers);
}

static gm_c_value referent(gm_c_reader *reader, const gm_c_type *reference, gm_c_value value) {
    const gm_c_type *type = reference->target;
    if (!value.type)
        GM_C_FAIL(reader, NULL, "a reference needs something to refer to");
    bool is_const = gm_c_innermost(type)->qualifiers & GM_C_CONST;
    if (!is_const && value.node && value.node->kind == GM_C_CONDITIONAL)
        GM_C_REFUSE(reader, "a reference to the result of ?:");
    if (gm_c_base_distance(value.type, type) >= 0 &&
        (!is_const || value.type->variety == type->variety)) {
        value = gm_c_as_base(reader, value, type);
    } else {
        if (!is_const && !reference->is_rvalue)
            GM_C_FAIL(reader, NULL, "a reference to %s cannot refer to %s",
                      gm_c_type_text(reader->task, type), GM_C_TYPE_TEXT(reader, value));
        value = gm_c_convert(reader, value, type);
    }
    value.type = type;
    value.is_expiring = false;
    return reference->is_rvalue && !is_const ? gm_c_materialised(reader, value) : value;
}

static gm_c_value converted(gm_c_reader *reader, gm_c_value initial, const gm_c_type *type) {
    if (type->kind != GM_C_ARRAY)
        return gm_c_convert(reader, initial, type);
    if (initial.storage != GM_C_TEMPORARY || !gm_c_same_type(initial.type, type))
        GM_C_FAIL(reader, NULL, "an array's values go in braces");
    return initial;
}

static void require_size(gm_c_reader *reader, gm_c_declared declared) {
    if (!gm_c_bytes(declared.type))
        GM_C_FAIL(reader,
                  declared.keywords & GM_C_SHARED
                      ? "give it a length, or declare it extern for dynamic shared memory"
                      : NULL,
                  "the size of '%.80s' is not known", declared.name->text);
}

static bool is_constant(const gm_c_reader *reader, gm_c_value temporary) {
    for (uint64_t i = 0, count = gm_c_scalar_count(temporary.type); i < count; i++)
        if (!gm_c_known(reader, gm_c_parts(&temporary)[i]))
            return false;
    return true;
}

/* The numbers in a constexpr array, whose elements are constants; NULL for any other variable. */
static const gm_value *constants_of(const gm_c_reader *reader, gm_c_declared declared,
                                    gm_c_value initial) {
    const gm_c_type *element = gm_c_innermost(declared.type);
    bool holds_numbers = declared.type->kind == GM_C_ARRAY && element->kind == GM_C_ARITHMETIC &&
                         !gm_types[element->scalar].half;
    return holds_numbers && declared.keywords & GM_C_CONSTEXPR && initial.type &&
                   is_constant(reader, initial)
               ? initial.parts
               : NULL;
}

static gm_c_value local_value(gm_c_reader *reader, gm_c_declared declared, gm_c_value initial) {
    const gm_c_type *type = declared.type;
    if (type->kind == GM_C_REFERENCE)
        return referent(reader, type, initial);
    require_size(reader, declared);
    if (initial.is_expiring && gm_c_same_type(initial.type, type) && !declared.align) {
        initial.type = type;
        return gm_c_materialised(reader, initial);
    }
    if (initial.type)
        initial = converted(reader, initial, type);
    if (initial.type && type->qualifiers & GM_C_CONST && gm_c_fits_registers(type))
        return (gm_c_value){type, .bits = initial.bits, initial.parts, .origin = initial.origin};
    gm_c_value variable = gm_c_new_local(reader, type, declared.name->text, declared.align);
    /* An undefined value would otherwise seem to be carried round an enclosing loop. Empty braces
     * give zeros, and a dim3 the ones that its constructor does. */
    if (initial.type)
        gm_c_write(reader, variable, initial);
    else if (variable.storage == GM_C_REGISTERS && type->kind != GM_C_POINTER)
        gm_c_write(reader, variable,
                   gm_c_class_of(type)
                       ? gm_c_zero(reader, type)
                       : gm_c_lower_braces(reader, &(gm_c_node){GM_C_BRACES}, type));
    if (!initial.type)
        gm_c_set_defaults(reader, variable);
    variable.constants = constants_of(reader, declared, initial);
    return variable;
}

void gm_c_declare_local(gm_c_reader *reader, gm_c_declared declared, gm_c_value initial) {
    declared.type = gm_c_deduce(reader, declared.type, initial.type);
    gm_c_bind(reader, declared.name->text,
              (gm_c_symbol){local_value(reader, declared, initial), .is_automatic = true,
                            .is_reference = declared.type->kind == GM_C_REFERENCE});
}

static gm_fill fill_of(gm_c_reader *reader, gm_c_value initial) {
    uint64_t size = gm_c_bytes(initial.type);
    gm_c_spend(&reader->parser, reader->builder.place, size / 64);
    uint8_t *bytes = GM_NEW(reader->task, uint8_t, size);
    const gm_c_leaf *leaves = gm_c_leaves(reader, initial.type);
    for (size_t i = 0; leaves[i].type; i++) {
        uint64_t bits = *gm_c_known(reader, gm_c_parts(&initial)[i]);
        for (uint32_t byte = 0; byte < gm_type_bytes(leaves[i].type); byte++)
            bytes[leaves[i].offset + byte] = (uint8_t)(bits >> 8 * byte);
    }
    return (gm_fill){GM_FILL_BYTES, GM_U8, .bytes = bytes, .size = size};
}

static gm_variable static_variable(gm_c_reader *reader, gm_c_declared declared,
                                   gm_c_value initial) {
    gm_variable variable = {declared.name->text, declared.name->text, GM_SPACE_GLOBAL,
                            .align = declared.align, .fill = {GM_FILL_ZERO, GM_U8}};
    if (declared.keywords & GM_C_CONSTANT)
        variable.space = GM_SPACE_CONSTANT;
    if (declared.keywords & GM_C_SHARED) {
        if (initial.type)
            GM_C_FAIL(reader, "let threads store its values, then call __syncthreads()",
                      "a __shared__ variable cannot have an initial value");
        variable.space = GM_SPACE_SHARED;
        variable.is_dynamic = declared.keywords & GM_C_EXTERN && !gm_c_bytes(declared.type);
    }
    if (variable.is_dynamic)
        variable.align = GM_MAX(variable.align, DYNAMIC_SMEM_ALIGNMENT);
    else
        require_size(reader, declared);
    if (initial.type)
        variable.fill = fill_of(reader, initial);
    return variable;
}

/* There is one of it for each instance of a template, however often its function is inlined. The
 * tokens of a builtin header's function are copied for each call, but keep their text. */
static uint64_t identity_of(const gm_c_reader *reader, const gm_c_token *name) {
    const gm_c_scope *scope = reader->scope;
    while (scope && scope->kind == GM_C_IN_BLOCK)
        scope = scope->outer;
    return gm_hash((uintptr_t)scope) ^ (name->is_builtin ? (uintptr_t)name->text : (uintptr_t)name);
}

static gm_c_value static_value(gm_c_reader *reader, gm_c_declared declared, gm_c_value initial) {
    const gm_c_type *type = declared.type;
    const char *name = declared.name->text;
    bool is_on_device = declared.keywords & (GM_C_SHARED | GM_C_CONSTANT | GM_C_DEVICE);
    bool is_const = gm_c_innermost(type)->qualifiers & GM_C_CONST;
    if (reader->scope->kind != GM_C_IN_BLOCK && !is_on_device && !(is_const && initial.type))
        GM_C_FAIL(reader, "pass it as an argument, or make it const, __constant__ or __device__",
                  "'%.80s' is a host variable, which a kernel cannot use", name);
    if (initial.type)
        initial = gm_c_generic(reader, converted(reader, initial, type));
    if (type->kind == GM_C_REFERENCE || (initial.type && !is_constant(reader, initial)))
        GM_C_REFUSE(reader, "'%.80s', whose initial value is not a plain constant,", name);
    if (initial.type && is_const && gm_c_fits_registers(type))
        return (gm_c_value){type, .bits = initial.bits, initial.parts};
    gm_variable variable = static_variable(reader, declared, initial);
    uint64_t *number =
        gm_map_at(reader->task, &reader->statics, identity_of(reader, declared.name));
    if (!*number)
        *number = gm_c_new_variable(reader, type, variable).variable;
    return (gm_c_value){type, GM_C_MEMORY, .origin = {variable.space},
                        .variable = (uint32_t)*number,
                        .constants = constants_of(reader, declared, initial)};
}

/* initial-value: ("=" initializer | construction)? */
static gm_c_value initial_value(gm_c_reader *reader, const gm_c_type *type) {
    gm_c_parser *parser = &reader->parser;
    if (gm_c_is(parser->at, "(")) {
        const gm_c_token *open = gm_c_take(parser);
        if (gm_c_is(parser->at, ")") || (gm_c_starts_type(parser) && gm_c_simple_type(parser) &&
                                         !gm_c_among(parser->at->text, "( {")))
            GM_C_REFUSE(reader, "a function inside a kernel");
        parser->at = open;
    }
    if (gm_c_among(parser->at->text, "( {"))
        return gm_c_lower(reader, gm_c_construction(parser, type));
    if (!gm_c_accept(parser, "="))
        return (gm_c_value){0};
    const gm_c_node *node = gm_c_initializer(parser);
    if (type->kind == GM_C_AUTO || type->kind == GM_C_REFERENCE)
        reader->row = type->target && type->target->scalar ? NULL : node;
    return gm_c_lower_for(reader, node, type);
}

static void declare(gm_c_reader *reader, gm_c_declared declared) {
    reader->builder.place = declared.name->place;
    if (declared.keywords & GM_C_TYPEDEF) {
        if (gm_c_is(reader->parser.at, "("))
            GM_C_REFUSE(reader, "a function type");
        gm_c_record *record = declared.type->record;
        if (record && gm_c_among(record->name, "struct union"))
            record->name = declared.name->text;
        gm_c_bind(reader, declared.name->text, (gm_c_symbol){{declared.type}, .is_type = true});
        return;
    }
    if (reader->scope->kind == GM_C_IN_CLASS && !(declared.keywords & GM_C_STATIC)) {
        gm_c_declare_field(reader, declared);
        return;
    }
    if (reader->scope->kind == GM_C_IN_TEMPLATE && gm_c_is(reader->parser.at, "<"))
        gm_c_template_arguments(&reader->parser); /* of a specialisation, which has been chosen */
    if (declared.keywords & GM_C_CONSTEXPR)
        declared.type = gm_c_qualify(reader->task, declared.type, GM_C_CONST);
    bool is_local =
        reader->scope->kind == GM_C_IN_BLOCK && !(declared.keywords & ~(unsigned)GM_C_CONSTEXPR);
    gm_c_checkpoint start = gm_c_checkpoint_here(reader);
    gm_c_value initial = initial_value(reader, declared.type);
    reader->builder.place = declared.name->place;
    if (!is_local && !initial.type && gm_c_sets_defaults(declared.type) &&
        !(declared.keywords & GM_C_SHARED))
        initial = gm_c_lower_braces(reader, &(gm_c_node){GM_C_BRACES}, declared.type);
    if (!is_local || declared.type->qualifiers & GM_C_CONST)
        initial = gm_c_evaluated(reader, start, initial);
    if (declared.type->kind == GM_C_ARRAY && !declared.type->length && initial.type &&
        initial.type->kind == GM_C_ARRAY)
        declared.type =
            gm_c_derive(reader->task, GM_C_ARRAY, declared.type->target, initial.type->length);
    if (is_local) {
        gm_c_declare_local(reader, declared, initial);
        return;
    }
    declared.type = gm_c_deduce(reader, declared.type, initial.type);
    gm_c_bind(reader, declared.name->text, (gm_c_symbol){static_value(reader, declared, initial)});
}

static gm_c_scope *named_namespace(gm_c_reader *reader) {
    gm_c_name name = gm_c_qualified_name(&reader->parser);
    if (!name.symbol && strcmp(name.text, "std") != 0)
        GM_C_REFUSE(reader, "the namespace '%.80s'", name.text);
    return name.symbol ? name.symbol->members : NULL;
}

/* using: "using" (word "=" type-name | "namespace" qualified-name | qualified-name) */
static void using(gm_c_reader *reader) {
    gm_c_parser *parser = &reader->parser;
    if (gm_c_accept(parser, "namespace")) {
        gm_c_scope *used = named_namespace(reader);
        if (used)
            GM_PUSH(reader->task, reader->scope->used, used);
    } else if (parser->at->kind == GM_C_WORD && gm_c_is(parser->at + 1, "=")) {
        const char *name = gm_c_take(parser)->text;
        gm_c_take(parser);
        gm_c_bind(reader, name, (gm_c_symbol){{gm_c_type_name(parser)}, .is_type = true});
    } else {
        gm_c_accept(parser, "typename");
        gm_c_name name = gm_c_qualified_name(parser);
        if (name.symbol)
            gm_c_bind(reader, parser->at[-1].text, *name.symbol);
        else if (strchr(gm_c_plain_name(name.text), ':'))
            GM_C_REFUSE(reader, "'%.80s'", name.text);
    }
}

/* namespace-alias: "namespace" word "=" qualified-name */
static void namespace_alias(gm_c_reader *reader) {
    const char *name = gm_c_expect_word(&reader->parser)->text;
    gm_c_expect(&reader->parser, "=");
    const gm_c_symbol *symbol = gm_c_qualified_name(&reader->parser).symbol;
    /* One of an unread header is refused where a member is named. */
    gm_c_bind(reader, name, (gm_c_symbol){.members = symbol ? symbol->members : NULL});
}

/* variables: specifiers (declarator initial-value ","?)* */
static void variables(gm_c_reader *reader) {
    gm_c_parser *parser = &reader->parser;
    gm_c_declared specifiers = gm_c_specifiers(parser);
    const gm_c_record *record = specifiers.type->record;
    if (gm_c_is(parser->at, ";") && record && gm_c_among(record->name, "struct union")) {
        if (reader->scope->kind != GM_C_IN_CLASS)
            GM_C_REFUSE(reader, "a %s with no name", record->name);
        gm_c_declare_field(reader, specifiers);
    }
    for (bool more = !gm_c_is(parser->at, ";"); more; more = gm_c_accept(parser, ",")) {
        gm_c_declared declared = gm_c_declarator(parser, specifiers);
        if (!declared.name && gm_c_is(parser->at, ":"))
            gm_c_refuse(parser, parser->at->place, "a bit-field");
        if (!declared.name)
            gm_c_expected(parser, "a name");
        declare(reader, declared);
    }
}

/* static-assertion: "static_assert" "(" constant ("," string)? ")" */
static void static_assertion(gm_c_reader *reader) {
    const gm_c_node *list = gm_c_construction(&reader->parser, NULL);
    if (list->items.count && !gm_c_lower_constant(reader, list->items.items[0], "an assertion"))
        GM_C_FAIL(reader, NULL, "static_assert%s fails", gm_c_node_text(reader, list));
}

/* declaration: (using | namespace-alias | static-assertion | variables) ";" */
void gm_c_declaration(gm_c_reader *reader) {
    gm_c_parser *parser = &reader->parser;
    reader->builder.place = parser->at->place;
    if (gm_c_accept(parser, "using"))
        using(reader);
    else if (gm_c_accept(parser, "namespace"))
        namespace_alias(reader);
    else if (gm_c_accept(parser, "static_assert"))
        static_assertion(reader);
    else
        variables(reader);
    gm_c_expect(parser, ";");
}
