/* The syntax of host code. The parser takes any tokens: a statement that it cannot read becomes an
 * H_UNREAD node, and a declaration that it cannot read is left out. */
#ifndef GM_SRC_FRONT_LAUNCHES_SYNTAX_SYNTAX_H
#define GM_SRC_FRONT_LAUNCHES_SYNTAX_SYNTAX_H

#include "model/base/map.h"
#include "src/front/cudac/token.h"

/* Each `>>` is two tokens, as it may close two lists of template arguments. There is a token of the
 * kind GM_C_END before the first and after the last. */
typedef struct h_token {
    const char *text;
    gm_c_token_kind kind;
    bool is_joined;              /* the first half of a `>>` */
    bool is_library;             /* from the prelude, not from the user's text */
    uint8_t packing;             /* the alignment that #pragma pack allows here, or 0 */
    const struct h_token *after; /* the next token, or the one after the bracket that this opens */
    gm_place place;
} h_token;

/* Tokens from `first` up to but not including `end`. */
typedef struct h_span {
    const h_token *first, *end;
} h_span;

static inline bool gm_h_same(const char *a, const char *b) {
    return a[0] == b[0] && strcmp(a, b) == 0;
}

static inline bool gm_h_is(const h_token *token, const char *text) {
    return gm_h_same(token->text, text);
}

/* Like gm_c_among(), but faster on long lists. */
bool gm_h_among(const char *word, const char *words);

static inline bool gm_h_opens_launch(const h_token *token) {
    return gm_h_is(token, "<<") && gm_h_is(token + 1, "<") && !gm_h_is(token - 1, "operator");
}

typedef enum h_syntax {
    H_UNREAD,
    /* Expressions. An operator is in `text`. */
    H_LITERAL,
    H_STRING,
    H_NAME,        /* a::text<list> */
    H_PREFIX,      /* text a */
    H_POSTFIX,     /* a text */
    H_BINARY,      /* a text b */
    H_ASSIGN,      /* a text= b */
    H_CONDITIONAL, /* a ? b : c */
    H_CALL,        /* a(list) */
    H_LAUNCH,      /* a<<<b>>>(list) */
    H_INDEX,       /* a[b] */
    H_MEMBER,      /* a text b */
    H_CAST,        /* (a)b */
    H_CONSTRUCT,   /* a b, where b is a list */
    H_BRACES,      /* {list} */
    H_PARENTHESES, /* (list), as an initialiser */
    H_DESIGNATED,  /* .text = a */
    H_SIZEOF,      /* sizeof a */
    H_NEW,         /* new a[b] c */
    H_LAMBDA,      /* [captures] declaration */
    H_EXPANSION,   /* a... */
    H_THROW,
    /* Types, with H_NAME. */
    H_BUILTIN, /* text */
    H_AUTO,
    H_DECLTYPE,  /* decltype(a) */
    H_DEFINED,   /* declaration, a struct or enum that is defined here */
    H_CONST,     /* const a */
    H_POINTER,   /* a * */
    H_REFERENCE, /* a & */
    H_ARRAY,     /* a[b] */
    H_SIGNATURE, /* a(...) */
    /* Statements, with expressions. */
    H_BLOCK,        /* {list} */
    H_DECLARATIONS, /* declarations */
    H_IF,           /* if (a) b else c */
    H_LOOP,         /* for (; a; c) b, or with the text "do" */
    H_SWITCH,       /* switch (a) b */
    H_TRY,          /* try a, with a list of handlers */
    H_CASE,         /* case a:, or default: */
    H_LABEL,        /* text: */
    H_GOTO,         /* goto text */
    H_RETURN,       /* return a */
    H_BREAK,
    H_CONTINUE
} h_syntax;

typedef struct h_node h_node;
typedef struct h_declaration h_declaration;
typedef GM_LIST(const h_node *) h_nodes;
typedef GM_LIST(h_declaration *) h_declarations;

struct h_node {
    h_syntax kind;
    bool has_arguments; /* a name has <...> */
    bool is_tagged;     /* a name follows struct, class, union or enum */
    bool is_rooted;     /* a name starts with :: */
    const char *text;
    h_span span;
    const h_node *a, *b, *c;
    union {
        h_nodes list;
        h_declarations declarations;
        gm_c_literal literal;
        h_declaration *declaration;
    };
};

typedef enum h_declared {
    H_VARIABLE, /* also a member, a parameter, and a template's value parameter */
    H_FUNCTION,
    H_ALIAS, /* also a template's type parameter */
    H_RECORD,
    H_ENUM,
    H_ENUMERATOR
} h_declared;

enum {
    H_STATIC = 1 << 0,
    H_EXTERN = 1 << 1,
    H_CONSTEXPR = 1 << 2,
    H_TYPEDEF = 1 << 3,
    H_VIRTUAL = 1 << 4,
    H_KERNEL = 1 << 5,
    H_ON_DEVICE = 1 << 6,
    H_ON_HOST = 1 << 7,
    H_CONSTANT = 1 << 8,
    H_MANAGED = 1 << 9,
    H_FRIEND = 1 << 10,
    H_PACK = 1 << 11,
    H_VARIADIC = 1 << 12,
    H_UNION = 1 << 13,
    H_SCOPED = 1 << 14,
    H_ODD_LAYOUT = 1 << 15, /* bit fields, attributes, or members that could not be read */
    H_TEMPLATE = 1 << 16,
    H_INSTANTIATION = 1 << 17,
    H_LOCAL = 1 << 18,
    H_KEEPS_OBJECT = 1 << 19, /* a const member function */
    H_USING = 1 << 20         /* an alias for the name that is its `value` */
};

struct h_declaration {
    h_declared kind;
    uint32_t flags;
    const char *name;        /* "" where it has none; a constructor's is "()" */
    const h_token *token;    /* the name, or where it would be */
    const char *space;       /* "" or "a::b::" */
    h_declaration *owner;    /* the record or enum that it is a member of */
    const h_node *type;      /* a function's is that of its result */
    const h_node *value;     /* an initialiser or default */
    const h_node *alignment; /* of a record or a member, from alignas(); or NULL */
    h_declarations template_parameters;
    const h_node *specialised; /* its name with the arguments that it is specialised for */

    h_declarations parameters;
    h_nodes initialisers; /* a constructor's, as H_CONSTRUCT; a record's bases */
    h_span text;          /* of a function's body, which is parsed only if the host may run it */
    const h_node *body;

    h_declarations members;
    int64_t distance; /* of an enumerator, from the last one with a value, which is its `value` */

    h_declaration *namesake; /* in h_file.names */
    size_t index;            /* among all that the file has */
};

typedef struct h_file {
    h_span text, library;
    gm_names names;           /* the last of all with that name outside functions, members too */
    gm_names used_namespaces; /* those of any using-directive or using-declaration */
    h_declarations functions; /* the user's, with a body */
    h_declarations symbols;   /* __device__ and __constant__ variables */
    h_declarations globals, externs, instantiations;
    size_t declaration_count;
} h_file;

const h_file *gm_h_parse(gm_task *task, const gm_c_token *prelude, const gm_c_token *tokens);

static inline h_declaration *gm_h_named(const h_file *file, const char *name) {
    return gm_names_find(&file->names, name, strlen(name));
}

static inline bool gm_h_is_main(const h_declaration *function) {
    return gm_h_same(function->name, "main") && !function->owner && !*function->space;
}

static inline bool gm_h_is_device_code(const h_declaration *function) {
    return function->flags & H_KERNEL ||
           (function->flags & (H_ON_DEVICE | H_ON_HOST | H_CONSTEXPR)) == H_ON_DEVICE;
}

#endif
