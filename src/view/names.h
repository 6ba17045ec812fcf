/* The names of kernels, at a length that a sentence or a table can hold. */
#ifndef GM_SRC_VIEW_NAMES_H
#define GM_SRC_VIEW_NAMES_H

#include "src/view/page.h"

/* Each in at most about `columns`. Names that differ still do. */
const char **gm_abbreviate_names(gm_page *page, const char *const *names, size_t count,
                                 size_t columns);
/* The `kernel` of a result, for a sentence. */
const char *gm_kernel_in_sentence(gm_page *page, const json_t *result);

#endif
