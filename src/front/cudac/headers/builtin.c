/* The reader's own headers, which stand in for the toolkit's. Each is read where the source names
 * something of it, so it does not matter which header, found or missing, was to include it. Their
 * macros and the source's do not meet. */
#include "src/front/cudac/headers/search.h"
#include "src/front/cudac/preprocessor.h"

extern const unsigned char gm_header_cooperative_groups[], gm_header_group_algorithms[],
    gm_header_wmma[];

static const struct builtin_header {
    gm_source source;
    const char *prefix; /* of the names that call for it */
} builtin_headers[] = {
    {{"<cooperative_groups.h>", (const char *)gm_header_cooperative_groups}, "cooperative_groups"},
    {{"<cooperative_groups/reduce.h>", (const char *)gm_header_group_algorithms},
     "cooperative_groups"},
    {{"<mma.h>", (const char *)gm_header_wmma}, "nvcuda"},
};

static bool is_named(const gm_c_tokens *tokens, const char *prefix) {
    GM_EACH (const gm_c_token, token, *tokens)
        if (token->text[0] == *prefix && gm_starts_with(token->text, prefix))
            return true;
    return false;
}

gm_c_tokens gm_c_builtin_headers(gm_task *task, const gm_c_tokens *source, uint32_t architecture) {
    const char *const define = gm_format(task, "__CUDA_ARCH__=%u0", architecture);
    gm_c_tokens all = {0};
    for (size_t i = 0; i < GM_COUNT(builtin_headers); i++) {
        const struct builtin_header *header = &builtin_headers[i];
        if (!is_named(source, header->prefix))
            continue;
        gm_snippet text = {.text = header->source.text, .start = {&header->source, 1, 1}};
        const gm_c_token *at = gm_c_preprocess(task, text, &define, 1, (gm_params){0}).tokens;
        for (; at->kind != GM_C_END; at++) {
            GM_PUSH(task, all, *at);
            all.items[all.count - 1].is_builtin = true;
        }
    }
    return all;
}
