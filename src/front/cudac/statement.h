/* What the kinds of statement share. */
#ifndef GM_SRC_FRONT_CUDAC_STATEMENT_H
#define GM_SRC_FRONT_CUDAC_STATEMENT_H

#include "src/front/cudac/reader.h"

/* statement.c */

void gm_c_scoped_statement(gm_c_reader *reader);
void gm_c_simple_statement(gm_c_reader *reader);

/* condition.c */

/* The first of `words` from here on that lies in no brackets opened here, or else the end. */
const gm_c_token *gm_c_next_outside_brackets(gm_c_parser *parser, const char *words);
gm_c_declared gm_c_named_declarator(gm_c_parser *parser);
bool gm_c_condition_declares(gm_c_parser *parser);
/* From after a "(" to after its ")". Where they declare something, these leave a new scope open. */
const gm_c_node *gm_c_condition(gm_c_reader *reader);
const gm_c_node *gm_c_condition_with_statement(gm_c_reader *reader);

/* loop.c */

/* From the keyword. */
void gm_c_loop(gm_c_reader *reader, uint16_t unroll);
/* After the pragma. */
void gm_c_unrolled(gm_c_reader *reader);

/* assembly.c */

/* After the keyword. */
void gm_c_assembly(gm_c_reader *reader);
/* Marks the loads and stores from `mark` on as inline PTX. */
void gm_c_make_opaque(gm_c_reader *reader, size_t mark);

#endif
