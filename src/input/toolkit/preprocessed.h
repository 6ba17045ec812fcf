/* The tokens of the user's own files in what `nvcc -E` writes. */
#ifndef GM_SRC_INPUT_TOOLKIT_PREPROCESSED_H
#define GM_SRC_INPUT_TOOLKIT_PREPROCESSED_H

#include "model/base/text.h"

/* A name, a number, a literal, "::", or any other single character. */
typedef struct gm_word_token {
    char *text; /* in the preprocessed text; NULL after the last token */
    size_t length;
    const char *file;
    uint32_t line;
    bool is_name;
} gm_word_token;

const gm_word_token *gm_own_tokens(gm_task *task, char *preprocessed);

/* `words` has one space between them. */
static inline bool gm_token_is(const gm_word_token *token, const char *words) {
    return token->text && gm_word_index(words, token->text, token->length) >= 0;
}

#endif
