/* The headers of one run of the preprocessor. */
#ifndef GM_SRC_FRONT_CUDAC_HEADERS_SEARCH_H
#define GM_SRC_FRONT_CUDAC_HEADERS_SEARCH_H

#include "model/base/map.h"
#include "src/front/cudac/cudac.h"
#include "src/front/cudac/token.h"

typedef struct gm_c_header_name {
    const char *path; /* as it is written, without its quotes or angle brackets */
    bool is_quoted;
    gm_place place;
} gm_c_header_name;

/* Files with the same text are one header, so #pragma once holds whatever path leads to it. */
typedef struct gm_c_header {
    const gm_source *source;
    gm_c_tokens tokens;
    bool is_read_once;
} gm_c_header;

typedef struct gm_c_headers {
    gm_task *task;
    gm_cudac_options options;
    gm_names by_name, by_text;
    size_t byte_count, token_count, look_count;
} gm_c_headers;

/* header-name: string | "<" anything ">". Moves `*at` past it. */
gm_c_header_name gm_c_read_header_name(gm_task *task, const gm_c_token **at);
gm_c_header *gm_c_add_header(gm_c_headers *headers, const gm_source *source);
/* The user's file of that name, or NULL. */
gm_c_header *gm_c_find_header(gm_c_headers *headers, gm_c_header_name name);

/* builtin.c */

bool gm_c_is_builtin_header(const char *name);
/* The tokens of the reader's own headers that `source` needs, with no GM_C_END. */
gm_c_tokens gm_c_builtin_headers(gm_task *task, const gm_c_tokens *source, uint32_t architecture);

/* standard.c */

/* Whether it comes with C, C++, the system, the CUDA Toolkit or PyTorch. */
bool gm_c_is_standard_header(gm_c_header_name name);

#endif
