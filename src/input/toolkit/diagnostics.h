/* What nvcc prints when it fails. */
#ifndef GM_SRC_INPUT_TOOLKIT_DIAGNOSTICS_H
#define GM_SRC_INPUT_TOOLKIT_DIAGNOSTICS_H

#include "src/input/toolkit/compiler.h"

/* What nvcc is told that the request's source, and the lines that instantiate it, are called. */
#define GM_SOURCE_ALIAS "gpumodel-source.cu"
#define GM_INSTANCE_ALIAS "gpumodel-instance.cu"
#define GM_WISHES_ALIAS "gpumodel-wishes.cu"

/* The file that nvcc names, with its text where that can be read. `data` is the request. */
gm_ptx_source_finder gm_compiled_source;

typedef struct gm_diagnostic {
    const char *whole, *file, *message;
    uint32_t line, column; /* 0 where it has none */
} gm_diagnostic;

typedef GM_LIST(gm_diagnostic) gm_diagnostics;

/* Those of the preprocessor and of nvcc's front end. */
gm_diagnostics gm_errors_in(gm_task *task, const char *output);
/* The header that the preprocessor stopped for, or NULL. */
const char *gm_missing_header(gm_task *task, const char *output);

/* Fails with GM_UNAVAILABLE where `output` shows that a part of the toolkit is missing. */
void gm_check_installation(gm_task *task, const char *output);
/* Fails with the first error in `output`, at its place. `absent` names the headers that it had to
 * do without, or is NULL. */
_Noreturn void gm_fail_to_compile(gm_task *task, const gm_compile_request *request,
                                  const char *output, const char *absent);

#endif
