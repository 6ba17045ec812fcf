#ifndef GM_SRC_CUDAC_CONSTANT_H
#define GM_SRC_CUDAC_CONSTANT_H

#include "src/cudac/cudac.h"
#include "src/cudac/token.h"

/* gm_cudac_constant() of tokens that end in GM_C_END. */
gm_number gm_c_evaluate_tokens(gm_task *task, const gm_c_token *tokens, gm_params params,
                               bool real);

#endif
