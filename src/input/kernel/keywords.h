/* An argument in the form of a call: NAME(BUFFER, KEY=VALUE, ...). */
#ifndef GM_SRC_INPUT_KERNEL_KEYWORDS_H
#define GM_SRC_INPUT_KERNEL_KEYWORDS_H

#include "src/input/kernel/kernel.h"
#include "src/input/kernel/words.h"

typedef struct gm_call_form {
    const char *name, *example;
    const char *const *keys;
    size_t key_count;
} gm_call_form;

typedef struct gm_keyword_call {
    const gm_kernel_context *context;
    const gm_call_form *form;
    gm_snippet whole, buffer;
    gm_snippet *values; /* for each of the form's keys; the text is NULL where it is not given */
} gm_keyword_call;

bool gm_is_call_of(const char *text, const char *name);
gm_keyword_call gm_read_call(const gm_kernel_context *context, gm_snippet text,
                             const gm_call_form *form);

/* Where the key's value is, or else the call. */
gm_place gm_keyword_place(const gm_keyword_call *call, size_t key);
void gm_require_keyword(const gm_keyword_call *call, size_t key);
/* The position of `word` among `names`. It is the key's value, or a part of that. */
size_t gm_keyword_choice(const gm_keyword_call *call, size_t key, gm_snippet word,
                         const char *const *names, size_t count);
/* Reads up to `most` numbers that are written outermost first, and stores them innermost first.
 * Returns how many: 0 where the key is not given. */
uint32_t gm_keyword_extents(const gm_keyword_call *call, size_t key, uint64_t *extents,
                            uint32_t most);
/* The inverse: ", KEY=AxB". */
void gm_spell_extents(gm_text *text, const char *key, const uint64_t *extents, uint32_t count);

#define GM_REFUSE_KEY(call, key, hint, ...)                                                        \
    gm_fail_hint((call)->context->task, gm_keyword_place(call, key), hint, __VA_ARGS__)
#define GM_KEY_CHOICE(call, key, names)                                                            \
    gm_keyword_choice(call, key, (call)->values[key], names, GM_COUNT(names))

#endif
