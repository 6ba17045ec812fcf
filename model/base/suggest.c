#include "model/base/text.h"

#include <string.h>

enum { LONGEST_NAME = 64 };

/* Edits from one name to the other, where swapping two neighbours is one and case is free. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    unsigned char cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            int best = (int)(i + j);
            if (i && j) {
                best = cost[i - 1][j - 1] + (gm_lower(a[i - 1]) != gm_lower(b[j - 1]));
                best = GM_MIN(best, GM_MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            }
            if (i > 1 && j > 1 && gm_lower(a[i - 1]) == gm_lower(b[j - 2]) &&
                gm_lower(a[i - 2]) == gm_lower(b[j - 1]))
                best = GM_MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[a_length][b_length];
}

void gm_suggest(gm_suggestion *suggestion, const char *name) {
    size_t typed_length = strlen(suggestion->typed), length = strlen(name);
    if (typed_length > LONGEST_NAME || length > LONGEST_NAME)
        return;
    size_t distance = edit_distance(suggestion->typed, typed_length, name, length);
    size_t longer = GM_MAX(typed_length, length);
    if (distance >= longer || distance > (longer + 2) / 3)
        return;
    if (!suggestion->best || distance < suggestion->distance) {
        suggestion->best = name;
        suggestion->distance = distance;
    }
}

const char *gm_suggestion_hint(gm_task *task, const gm_suggestion *suggestion,
                               const char *otherwise) {
    return suggestion->best ? gm_format(task, "did you mean '%s'?", suggestion->best) : otherwise;
}
