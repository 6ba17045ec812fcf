/* One compile, as nvcc.c and salvage.c share it. */
#ifndef GM_SRC_INPUT_TOOLKIT_NVCC_H
#define GM_SRC_INPUT_TOOLKIT_NVCC_H

#include "src/input/toolkit/flags.h"
#include "src/input/toolkit/headers.h"

typedef struct gm_compilation {
    gm_task *task;
    const gm_compile_request *request;
    const char *nvcc, *folder;
    uint32_t architecture; /* the nearest to the request's that this nvcc has */
    gm_sorted_flags flags;
    gm_headers headers;
    gm_text source, options;
} gm_compilation;

/* The files in its folder go by their endings: "cu" is the source, "options" the preprocessor's,
 * "cup" the preprocessed source and "ptx" the product. */
void gm_write_work_file(const gm_compilation *c, const char *ending, const char *text);
char *gm_read_work_file(const gm_compilation *c, const char *ending);

/* From "cu" to "cup". */
gm_tool_run gm_preprocess(const gm_compilation *c);
/* From "cu" or "cup" to "ptx". */
gm_tool_run gm_make_ptx(const gm_compilation *c, const char *ending);
/* Adds what "cu" includes to the headers. */
void gm_list_headers(gm_compilation *c);

/* Makes "ptx" of the device code of a file that failed with `output`, or fails as the kernels do.
 * Returns remarks for gm_read_remarks(), to be put before the PTX. */
const char *gm_salvage(gm_compilation *c, const char *output);
/* Returns what follows them. */
const char *gm_read_remarks(gm_task *task, const char *product, gm_compiled *compiled);

#endif
