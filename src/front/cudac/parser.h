/* A cursor over tokens, and the syntax of expressions. */
#ifndef GM_SRC_FRONT_CUDAC_PARSER_H
#define GM_SRC_FRONT_CUDAC_PARSER_H

#include "src/front/cudac/token.h"
#include "src/front/cudac/type.h"

/* So that 512 KiB of stack is enough. A call or a declaration takes the stack of several levels. */
enum { GM_C_MAX_NESTING = 300, GM_C_CALL_NESTING = 4 };

typedef struct gm_c_parser {
    gm_task *task;
    const gm_c_token *at;
    uint32_t depth;
    uint64_t steps;
    struct gm_c_reader *reader;    /* knows the declared names; NULL in a constant expression */
    const gm_c_token *half_closed; /* a ">>" that has closed one list of a template's arguments */
    bool is_in_angles;             /* so a ">" ends the expression */
} gm_c_parser;

typedef enum gm_c_node_kind {
    GM_C_LITERAL,
    GM_C_TEXT,
    GM_C_NAME,
    GM_C_PREFIX,
    GM_C_POSTFIX,
    GM_C_BINARY,
    GM_C_ASSIGNMENT,
    GM_C_CONDITIONAL,
    GM_C_COMMA,
    GM_C_CALL,      /* of `name`, with `items`; of a member where there is an object a */
    GM_C_SUBSCRIPT, /* a[b] */
    GM_C_MEMBER,    /* a.name or a->name */
    GM_C_CAST,      /* of a to `type` */
    GM_C_SIZEOF,    /* or alignof, of `type` or else of a */
    GM_C_LAMBDA,
    GM_C_BRACES /* `items`, as an initialiser or as the arguments of `type` */
} gm_c_node_kind;

typedef struct gm_c_node {
    gm_c_node_kind kind;
    const gm_c_token *token; /* the operator, or the thing itself */
    const gm_c_token *first, *last;
    const char *name; /* with its namespaces */
    const gm_c_type *type;
    const struct gm_c_node *a, *b, *c;
    GM_LIST(const struct gm_c_node *) items;
    const struct gm_c_symbol
        *symbol; /* what `name` stands for; NULL where it is CUDA's or unknown */
    const struct gm_c_arguments *arguments; /* of a function template, where they are written */
} gm_c_node;

static inline bool gm_c_is_logical(const gm_c_node *node) {
    return node->kind == GM_C_BINARY && gm_c_among(node->token->text, "&& ||");
}

typedef GM_LIST(const gm_c_node *) gm_c_chain;

/* `node`, its left operand, that one's, and so on for as long as they are links. A flat a + b + c
 * is a tree as deep as it is long, so it is walked in a loop. */
gm_c_chain gm_c_left_chain(gm_c_parser *parser, const gm_c_node *node,
                           bool (*is_link)(const gm_c_node *));

/* Returns the current token and moves on, but never past the end. */
const gm_c_token *gm_c_take(gm_c_parser *parser);
bool gm_c_accept(gm_c_parser *parser, const char *text);
const gm_c_token *gm_c_expect(gm_c_parser *parser, const char *text);
const gm_c_token *gm_c_expect_word(gm_c_parser *parser);
void gm_c_expect_end(gm_c_parser *parser);
_Noreturn void gm_c_expected(gm_c_parser *parser, const char *what);
/* Fails because `what` is C++ or CUDA that only a compiler reads. */
_Noreturn void gm_c_refuse(const gm_c_parser *parser, gm_place place, const char *what);
/* What to do about text that cannot be parsed, or NULL. */
const char *gm_c_syntax_hint(const gm_c_parser *parser);
/* Bounds the time and memory that any text can cost. */
void gm_c_spend(gm_c_parser *parser, gm_place place, uint64_t steps);
/* Every recursion lies between these. */
void gm_c_enter(gm_c_parser *parser, gm_place place);
void gm_c_leave(gm_c_parser *parser);

/* Adds what stands between a string's quotes, with its escapes read. */
void gm_c_read_string(gm_text *bytes, const gm_c_token *token);

/* The token after the bracket that closes `open`. */
const gm_c_token *gm_c_skip_brackets(gm_c_parser *parser, const gm_c_token *open);

typedef struct gm_c_name {
    const char *text;                       /* without the arguments of templates */
    const struct gm_c_symbol *symbol;       /* or NULL */
    const struct gm_c_arguments *arguments; /* of a function template, or NULL */
    bool is_qualified;
} gm_c_name;

/* qualified-name: "::"? word arguments? ("::" word arguments?)* */
gm_c_name gm_c_qualified_name(gm_c_parser *parser);
const struct gm_c_arguments *gm_c_template_arguments(gm_c_parser *parser);
/* "<" type-name ">" */
const gm_c_type *gm_c_type_in_angles(gm_c_parser *parser);
/* Whether the "<" that comes next opens the arguments of `object.name`. */
bool gm_c_names_member_template(gm_c_parser *parser, const gm_c_node *object, const char *name);
const gm_c_node *gm_c_expression(gm_c_parser *parser);
const gm_c_node *gm_c_conditional(gm_c_parser *parser);
/* An assignment, or a list in braces. */
const gm_c_node *gm_c_initializer(gm_c_parser *parser);
/* The list in brackets or braces that makes a value of `type`. */
const gm_c_node *gm_c_construction(gm_c_parser *parser, const gm_c_type *type);

/* Fails where `name`, which is before a "<", is unknown: it may be a template. */
void gm_c_check_not_template(gm_c_parser *parser, gm_place place, gm_c_name name);
bool gm_c_starts_type(gm_c_parser *parser);
/* A type as in a cast. */
const gm_c_type *gm_c_type_name(gm_c_parser *parser);
/* A type as before the brackets of a functional cast. */
const gm_c_type *gm_c_simple_type(gm_c_parser *parser);

#endif
