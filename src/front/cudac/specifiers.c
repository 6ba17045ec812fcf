/* What stands before a declarator: the base type, qualifiers, storage and attributes. */
#include "src/front/cudac/reader.h"

enum { MAX_ALIGNMENT = 1 << 16 };

/* The words of C's own types, counted. */
typedef struct type_words {
    const gm_c_token *base;
    unsigned longs, shorts, signs;
    bool is_unsigned;
} type_words;

#define BASE_WORDS "void bool _Bool char int float double auto"
#define SIZE_WORDS "long short signed unsigned"
#define TAG_WORDS "struct union class enum"

unsigned gm_c_qualifier(const gm_c_token *token) {
    if (gm_c_is(token, "const"))
        return GM_C_CONST;
    if (gm_c_among(token->text, "volatile __volatile__"))
        return GM_C_VOLATILE;
    return gm_c_among(token->text, "__restrict__ __restrict") ? GM_C_RESTRICT : 0;
}

/* NULL where the token is not a storage keyword. */
static const unsigned *keyword(const gm_c_token *token) {
    static const struct {
        const char *words;
        unsigned bit;
    } keywords[] = {{"typedef", GM_C_TYPEDEF},
                    {"static", GM_C_STATIC},
                    {"extern", GM_C_EXTERN},
                    {"constexpr", GM_C_CONSTEXPR},
                    {"__shared__", GM_C_SHARED},
                    {"__constant__", GM_C_CONSTANT},
                    {"__device__ __managed__", GM_C_DEVICE},
                    {"__global__ __host__ inline __inline __inline__ __forceinline__ __noinline__ "
                     "__inline_hint__ __grid_constant__ register friend"}};
    for (size_t i = 0; i < GM_COUNT(keywords); i++)
        if (gm_c_among(token->text, keywords[i].words))
            return &keywords[i].bit;
    return NULL;
}

static uint32_t attribute_number(gm_c_parser *parser, const char *what) {
    gm_place place = parser->at->place;
    if (!parser->reader)
        gm_c_refuse(parser, place, what);
    int64_t value = gm_c_lower_constant(parser->reader, gm_c_conditional(parser), what);
    if (value < 0 || value > MAX_ALIGNMENT)
        gm_fail(parser->task, place, "%s cannot be %lld", what, (long long)value);
    return (uint32_t)value;
}

/* alignment: "(" (type-name | constant) ")" */
static void alignment(gm_c_parser *parser, gm_c_declared *declared) {
    const gm_c_token *open = gm_c_expect(parser, "(");
    uint32_t align = gm_c_starts_type(parser) ? gm_c_align(gm_c_type_name(parser))
                                              : attribute_number(parser, "an alignment");
    if (align & (align - 1))
        gm_fail(parser->task, open[1].place, "an alignment must be a power of two, not %u", align);
    declared->align = GM_MAX(declared->align, align);
    gm_c_expect(parser, ")");
}

/* bounds: "(" constant ("," constant)* ")", of which there may be `most` */
static void bounds(gm_c_parser *parser, uint32_t *const *values, size_t most) {
    gm_c_expect(parser, "(");
    for (size_t i = 0; i < most && (!i || gm_c_accept(parser, ",")); i++)
        *values[i] = attribute_number(parser, "a launch bound");
    gm_c_expect(parser, ")");
}

/* cluster: "(" ")" | bounds. With no size, each launch has to give one. */
static void cluster_size(gm_c_parser *parser, gm_c_declared *declared) {
    uint32_t *size = declared->bounds.required_cluster;
    gm_place place = parser->at->place;
    declared->bounds.needs_cluster = true;
    if (gm_c_is(parser->at, "(") && gm_c_is(parser->at + 1, ")")) {
        parser->at += 2;
        return;
    }
    size[1] = size[2] = 1;
    bounds(parser, (uint32_t *[]){size, size + 1, size + 2}, 3);
    if (!size[0] || !size[1] || !size[2])
        gm_fail(parser->task, place, "a cluster needs at least one block in each dimension");
}

/* gnu-attributes: "((" (word arguments? ","?)* "))" */
static void gnu_attributes(gm_c_parser *parser, gm_c_declared *declared) {
    gm_c_expect(parser, "(");
    for (gm_c_expect(parser, "("); !gm_c_accept(parser, ")"); gm_c_accept(parser, ",")) {
        const gm_c_token *name = gm_c_expect_word(parser);
        if (gm_c_among(name->text, "aligned __aligned__"))
            alignment(parser, declared);
        else if (!gm_c_among(name->text, "always_inline noinline unused used const pure"))
            gm_c_refuse(parser, name->place,
                        gm_format(parser->task, "the attribute '%.80s'", name->text));
    }
    gm_c_expect(parser, ")");
}

static bool starts_attribute(const gm_c_token *token) {
    return gm_c_among(token->text, GM_C_ATTRIBUTE_WORDS) ||
           (gm_c_is(token, "[") && gm_c_is(token + 1, "["));
}

void gm_c_attributes(gm_c_parser *parser, gm_c_declared *declared) {
    while (starts_attribute(parser->at)) {
        const gm_c_token *word = gm_c_take(parser);
        if (gm_c_is(word, "["))
            parser->at = gm_c_skip_brackets(parser, word);
        else if (gm_c_is(word, "__launch_bounds__"))
            bounds(parser,
                   (uint32_t *[]){&declared->bounds.max_threads, &declared->bounds.min_blocks,
                                  &declared->bounds.max_cluster_blocks},
                   3);
        else if (gm_c_is(word, "__maxnreg__"))
            bounds(parser, (uint32_t *[]){&declared->bounds.max_registers}, 1);
        else if (gm_c_is(word, "__cluster_dims__"))
            cluster_size(parser, declared);
        else if (gm_c_is(word, "__attribute__"))
            gnu_attributes(parser, declared);
        else
            alignment(parser, declared);
    }
}

static bool add_type_word(type_words *words, const gm_c_token *token) {
    if (!words->base && gm_c_among(token->text, BASE_WORDS)) {
        words->base = token;
        return true;
    }
    words->longs += gm_c_is(token, "long");
    words->shorts += gm_c_is(token, "short");
    words->signs += gm_c_among(token->text, "signed unsigned");
    words->is_unsigned |= gm_c_is(token, "unsigned");
    return gm_c_among(token->text, SIZE_WORDS);
}

static const gm_c_type *type_of_words(gm_c_parser *parser, type_words words, gm_place place) {
    static const gm_c_type deduced = {GM_C_AUTO};
    const char *base = words.base ? words.base->text : "int";
    unsigned sizes = words.longs + words.shorts;
    if (*base == 'd' && words.longs == 1 && sizes == 1 && !words.signs)
        gm_c_refuse(parser, place, "long double");
    if (words.signs > 1 || words.longs > 2 || (words.shorts && sizes > 1) ||
        (sizes && *base != 'i') || (words.signs && !gm_c_among(base, "int char")))
        gm_fail(parser->task, place, "these words do not make a type");
    if (!gm_c_among(base, "int char")) {
        gm_type scalar = *base == 'v' ? GM_VOID : GM_PRED;
        scalar = *base == 'f' ? GM_F32 : *base == 'd' ? GM_F64 : scalar;
        return *base == 'a' ? &deduced : gm_c_scalar(scalar);
    }
    static const gm_type integers[][2] = {
        {GM_S8, GM_U8}, {GM_S16, GM_U16}, {GM_S32, GM_U32}, {GM_S64, GM_U64}};
    size_t size = *base == 'c' ? 0 : words.shorts ? 1 : words.longs ? 3 : 2;
    gm_type scalar = integers[size][words.is_unsigned];
    bool is_twin = *base == 'c' ? words.signs : words.longs == 1;
    return is_twin ? gm_c_twin(scalar) : gm_c_scalar(scalar);
}

/* Takes the next name where it is a type's. */
static const gm_c_type *named_type(gm_c_parser *parser) {
    const gm_c_token *start = parser->at;
    if (start->kind != GM_C_WORD && !gm_c_is(start, "::"))
        return NULL;
    const gm_c_token *half_closed = parser->half_closed;
    gm_c_name name = gm_c_qualified_name(parser);
    gm_c_reader *reader = parser->reader;
    const gm_c_type *type = name.symbol && name.symbol->is_type ? name.symbol->value.type : NULL;
    if (!name.symbol && !(reader && gm_c_is_index_name(reader, name.text)))
        type = gm_c_builtin_type(parser->task, gm_c_plain_name(name.text));
    if (!type) {
        parser->at = start;
        parser->half_closed = half_closed;
    }
    return type;
}

/* decltype: "decltype" "(" expression ")" */
static const gm_c_type *type_of_expression(gm_c_parser *parser) {
    const gm_c_token *word = gm_c_take(parser);
    if (!parser->reader)
        gm_c_refuse(parser, word->place, "decltype");
    gm_c_expect(parser, "(");
    if (gm_c_is(parser->at, "auto"))
        gm_c_refuse(parser, word->place, "decltype(auto)");
    const gm_c_type *type = gm_c_declared_type_of(parser->reader, gm_c_expression(parser));
    gm_c_expect(parser, ")");
    return type;
}

static const gm_c_type *other_type(gm_c_parser *parser) {
    if (gm_c_among(parser->at->text, TAG_WORDS))
        return gm_c_tagged_type(parser);
    if (gm_c_is(parser->at, "decltype"))
        return type_of_expression(parser);
    gm_c_accept(parser, "typename");
    const gm_c_token *start = parser->at;
    const gm_c_type *type = named_type(parser);
    if (type)
        return type;
    if (gm_c_among(start->text, "template virtual mutable explicit namespace"))
        gm_c_refuse(parser, start->place, gm_format(parser->task, "'%s'", start->text));
    if (start->kind != GM_C_WORD || !parser->reader)
        gm_c_expected(parser, "a type");
    parser->reader->builder.place = start->place;
    gm_c_fail_unknown(parser->reader, "type", gm_c_qualified_name(parser).text);
}

/* specifiers: (attribute | qualifier | keyword | type-word | tagged-type | decltype | name)+ */
gm_c_declared gm_c_specifiers(gm_c_parser *parser) {
    gm_c_declared declared = {0};
    gm_place place = parser->at->place;
    type_words words = {0};
    unsigned qualifiers = 0;
    bool has_words = false;
    for (gm_c_enter(parser, place);;) {
        gm_c_attributes(parser, &declared);
        const gm_c_token *token = parser->at;
        if (gm_c_qualifier(token))
            qualifiers |= gm_c_qualifier(token);
        else if (keyword(token))
            declared.keywords |= *keyword(token);
        else if (!declared.type && add_type_word(&words, token))
            has_words = true;
        else if (declared.type || has_words)
            break;
        else
            declared.type = other_type(parser);
        if (parser->at == token)
            parser->at += 1 + (gm_c_is(token, "extern") && token[1].kind == GM_C_STRING);
        gm_c_spend(parser, place, 1);
    }
    gm_c_leave(parser);
    const gm_c_type *type = has_words ? type_of_words(parser, words, place) : declared.type;
    declared.type = gm_c_qualify(parser->task, type, qualifiers);
    return declared;
}

bool gm_c_starts_type(gm_c_parser *parser) {
    const gm_c_token *start = parser->at, *half_closed = parser->half_closed;
    bool is_type =
        gm_c_qualifier(start) ||
        gm_c_among(start->text, BASE_WORDS " " SIZE_WORDS " " TAG_WORDS " decltype typename") ||
        named_type(parser);
    parser->at = start;
    parser->half_closed = half_closed;
    return is_type;
}

/* Whether a statement begins with a temporary, as `Op()(a, b);` and `V{1}.put(p);` do. */
static bool starts_with_temporary(gm_c_parser *parser) {
    const gm_c_token *start = parser->at, *open = named_type(parser) ? parser->at : NULL;
    parser->at = start;
    return open &&
           (gm_c_is(open, "{") || (gm_c_is(open, "(") && !gm_c_among(open[1].text, "* &") &&
                                   gm_c_among(gm_c_skip_brackets(parser, open)->text, ". -> (")));
}

bool gm_c_starts_declaration(gm_c_parser *parser) {
    const gm_c_token *at = parser->at;
    if (starts_with_temporary(parser) ||
        (gm_c_is(at, "void") && gm_c_is(at + 1, "(") && !gm_c_is(at + 2, "*")))
        return false;
    return keyword(at) || starts_attribute(at) || gm_c_among(at->text, "using static_assert") ||
           gm_c_starts_type(parser) ||
           (at->kind == GM_C_WORD && at[1].kind == GM_C_WORD && !at[1].starts_line &&
            !gm_c_among(at->text, "sizeof new delete throw"));
}

const gm_c_type *gm_c_simple_type(gm_c_parser *parser) {
    return gm_c_specifiers(parser).type;
}
