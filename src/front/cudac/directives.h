/* What the preprocessor's directives share. */
#ifndef GM_SRC_FRONT_CUDAC_DIRECTIVES_H
#define GM_SRC_FRONT_CUDAC_DIRECTIVES_H

#include "src/front/cudac/headers/search.h"
#include "src/front/cudac/preprocessor.h"

typedef struct gm_c_open_condition {
    gm_place place;
    bool is_live, is_decided, has_else;
    bool is_assumed; /* a missing header might have decided it otherwise */
} gm_c_open_condition;

typedef struct gm_c_open_file {
    gm_c_header *header;
    size_t outer_conditions;
    uint32_t depth;
    const char *uncopied; /* the rest of its text, which the whole text still lacks */
    struct gm_c_open_file *includer;
} gm_c_open_file;

typedef struct gm_c_preprocessor {
    gm_task *task;
    gm_params params;
    bool is_for_host;
    gm_c_macros macros;
    gm_c_headers headers;
    gm_c_open_file *file;
    size_t tokens_read;
    gm_names assumed_undefined, saved_macros;
    gm_text whole;
    GM_LIST(gm_c_open_condition) conditions;
    gm_c_tokens waiting; /* the text since the macros last changed, not yet expanded */
    gm_c_tokens out;
    gm_c_preprocessed result;
} gm_c_preprocessor;

/* A `line` starts after its # and ends in GM_C_END. */

/* preprocessor.c */

/* Expands the text that waits. */
void gm_c_flush(gm_c_preprocessor *in);
void gm_c_preprocess_lines(gm_c_preprocessor *in, gm_c_header *header);

/* directive_if.c */

bool gm_c_is_live(const gm_c_preprocessor *in);
bool gm_c_is_defined(const gm_c_preprocessor *in, const gm_c_token *name);
/* `next` starts the line after it. */
void gm_c_conditional_directive(gm_c_preprocessor *in, const gm_c_token *line,
                                const gm_c_token *next);
/* #error, whose message ends at `last`. */
_Noreturn void gm_c_error_directive(const gm_c_preprocessor *in, const gm_c_token *line,
                                    const gm_c_token *last);

/* directive_value.c */

/* The condition of a #if, as numbers and operators that end in GM_C_END. */
bool gm_c_condition_holds(gm_task *task, const gm_c_token *tokens);

/* directive_include.c */

gm_c_header_name gm_c_expand_header_name(gm_c_preprocessor *in, const gm_c_token *first,
                                         const gm_c_token *end);
/* `hash` and `last` are the ends of the directive in the file's own tokens. */
void gm_c_include(gm_c_preprocessor *in, const gm_c_token *operand, const gm_c_token *hash,
                  const gm_c_token *last);
/* Adds the open file to the whole text, up to `end` or else to its own end. */
void gm_c_copy_text(gm_c_preprocessor *in, const char *end);

/* directive_pragma.c */

/* `line` follows the word pragma. */
void gm_c_pragma(gm_c_preprocessor *in, const gm_c_token *line);
/* `out`, and then all that has been expanded, with _Pragma read and each token's packing set. */
const gm_c_token *gm_c_apply_pragmas(gm_c_preprocessor *in, gm_c_tokens out);

#endif
