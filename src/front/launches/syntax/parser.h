/* What the parser's files share. It descends recursively and backtracks: a rule that does not match
 * moves to the last token, where every loop ends, and whoever tried it goes back. */
#ifndef GM_SRC_FRONT_LAUNCHES_SYNTAX_PARSER_H
#define GM_SRC_FRONT_LAUNCHES_SYNTAX_PARSER_H

#include "src/front/launches/syntax/syntax.h"

/* What a name stands for decides how to read `(a) * b` and `a < b`. */
typedef enum h_role { H_NO_ROLE, H_VALUE_NAME, H_TYPE_NAME, H_TEMPLATE_NAME } h_role;

typedef struct h_hidden {
    const char *name;
    void *role;
} h_hidden;

typedef enum h_ending { H_ENDS_PLAINLY, H_ENDS_AT_ANGLE, H_ENDS_AT_CHEVRONS } h_ending;

typedef struct h_parser {
    gm_task *task;
    h_file *file;
    const h_token *at, *end;
    bool has_failed;
    h_ending ending;
    uint32_t depth;
    size_t effort_left;
    gm_names roles;
    GM_LIST(h_hidden) hidden; /* to put back when a scope ends */
    const char *space;
    h_declaration *record; /* whose members are being read */
    bool in_function;
    h_node *loose; /* gets the statements outside functions, where a pasted fragment has any */
    h_declarations *defined; /* gets the structs and enums that a statement defines */
} h_parser;

/* parser.c */

h_span gm_h_tokens(gm_task *task, const gm_c_token *tokens, bool is_library);
void gm_h_mismatch(h_parser *in);
/* Returns whether the rule failed, and then goes back to `start`. */
bool gm_h_backtrack(h_parser *in, const h_token *start);
const h_token *gm_h_take(h_parser *in);
bool gm_h_accept(h_parser *in, const char *text);
void gm_h_expect(h_parser *in, const char *text);
/* Each rule that may recur starts so, and lowers `depth` again if it got true. */
bool gm_h_descend(h_parser *in);
h_node *gm_h_node(h_parser *in, h_syntax kind, const h_token *first);
h_node *gm_h_operation(h_parser *in, h_syntax kind, const char *text, const h_node *a,
                       const h_node *b);
/* Ends its span here. */
h_node *gm_h_finish(const h_parser *in, h_node *node);
h_declaration *gm_h_declaration(h_parser *in, h_declared kind);
h_role gm_h_role(const h_parser *in, const char *name);
void gm_h_set_role(h_parser *in, const char *name, h_role role);
void gm_h_leave_scope(h_parser *in, size_t hidden_count);
bool gm_h_is_identifier(const h_token *token);

/* type.c */

bool gm_h_starts_type(const h_token *token);
/* Returns the flags that they stand for. */
uint32_t gm_h_skip_attributes(h_parser *in);
h_node *gm_h_parse_name(h_parser *in, bool is_type);
/* NULL where there is no type, as before a constructor. */
const h_node *gm_h_parse_specifiers(h_parser *in, uint32_t *flags);
/* Sets the type, name and token. It stops before a function's parameters. Returns the name. */
const h_node *gm_h_parse_declarator(h_parser *in, const h_node *base, h_declaration *declared);
const h_node *gm_h_parse_type(h_parser *in);

/* expression.c */

const h_node *gm_h_parse_expression(h_parser *in);
/* Without commas. It may be a list in braces. */
const h_node *gm_h_parse_assignment(h_parser *in);
const h_node *gm_h_parse_until(h_parser *in, h_ending ending);
/* In parentheses or braces. */
h_node *gm_h_parse_list(h_parser *in);

/* statement.c */

const h_node *gm_h_parse_statement(h_parser *in);
const h_node *gm_h_parse_block(h_parser *in);

/* record.c */

/* The operand of an alignas() that stands here, or NULL. */
const h_node *gm_h_parse_alignment(h_parser *in);
const h_node *gm_h_parse_tagged(h_parser *in);

/* declaration.c */

void gm_h_parse_parameters(h_parser *in, h_declaration *function);
/* From after the parameters to the end of the body, if there is one. */
void gm_h_parse_function_tail(h_parser *in, h_declaration *function);
void gm_h_parse_declaration(h_parser *in, h_declarations *found);

/* file.c */

/* Makes it known to its statement, its record or the file. */
void gm_h_publish(h_parser *in, h_declaration *declared, const h_node *name);
/* Those of a file, namespace or record, up to `end`. */
void gm_h_parse_declarations(h_parser *in, const h_token *end);

#endif
