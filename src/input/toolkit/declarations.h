/* The user's own declarations at the top level of a preprocessed file. */
#ifndef GM_SRC_INPUT_TOOLKIT_DECLARATIONS_H
#define GM_SRC_INPUT_TOOLKIT_DECLARATIONS_H

#include "src/input/toolkit/preprocessed.h"

typedef enum gm_declaration_kind {
    GM_DECLARES_NOTHING, /* a statement, or a macro that was not expanded */
    GM_DECLARES_HOST,    /* a function or variable that only the host can use */
    GM_DECLARES_COMMON,  /* a type, a constant, or a device function or variable */
    GM_DECLARES_KERNEL
} gm_declaration_kind;

typedef struct gm_declaration {
    gm_declaration_kind kind;
    const gm_word_token *first, *end;
    const char *name; /* without its scopes; "" for an operator or the like */
    bool has_body, is_template;
} gm_declaration;

typedef GM_LIST(gm_declaration) gm_declarations;

/* Those in namespaces too. It takes any text, and the namespaces' own tokens are in none. */
gm_declarations gm_split_declarations(gm_task *task, const gm_word_token *tokens);

#endif
