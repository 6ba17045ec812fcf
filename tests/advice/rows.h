/* The launches of tests/reference/kernels.jsonl, through the public API. */
#ifndef GM_TESTS_ADVICE_ROWS_H
#define GM_TESTS_ADVICE_ROWS_H

#include <gpumodel/analysis.h>
#include <jansson.h>

/* The caller frees both. Each ends the program on an error. */
gm_kernel *kernel_of_row(const json_t *row, const char *compiler);
gm_result *analyze_row(const gm_kernel *kernel, const gm_device *device, const json_t *row,
                       int with_advice);

#endif
