/* A .cu file, cut into its declarations but not parsed further. */
#ifndef GM_SRC_FRONT_CUDAC_FILE_H
#define GM_SRC_FRONT_CUDAC_FILE_H

#include "src/front/cudac/outline.h"
#include "src/front/cudac/preprocessor.h"

struct gm_cudac_file {
    gm_c_preprocessed text;
    gm_c_outline global;
    gm_c_items kernels;
    GM_LIST(const char *) kernel_names; /* with their namespaces */
};

#endif
