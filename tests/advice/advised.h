/* Finding advice in a result. */
#ifndef GM_TESTS_ADVICE_ADVISED_H
#define GM_TESTS_ADVICE_ADVISED_H

#include "tests/support/support.h"

/* The best of that kind, or NULL. */
static inline const json_t *find_advice(const json_t *result, const char *kind) {
    const json_t *list = gm_get(result, "advice");
    for (size_t i = 0; i < json_array_size(list); i++)
        if (strcmp(gm_get_text(json_array_get(list, i), "kind"), kind) == 0)
            return json_array_get(list, i);
    return NULL;
}

static inline const json_t *advice_of_kind(const json_t *result, const char *kind) {
    const json_t *advice = find_advice(result, kind);
    ck_assert_msg(advice, "%s is given no advice of kind %s", gm_get_text(result, "kernel"), kind);
    return advice;
}

#endif
