/* Runs CUDA C through the public API, on an H100. */
#ifndef GM_TESTS_FRONT_CUDAC_RUN_H
#define GM_TESTS_FRONT_CUDAC_RUN_H

#include "tests/support/support.h"

#include <gpumodel/analysis.h>

typedef struct outcome {
    const gm_result *result; /* NULL after an error */
    gm_error error;
} outcome;

const outcome *run_text(const char *name, const char *text, const gm_kernel_options *options,
                        const gm_launch_options *launch);
/* One warp of a body, whose line 1 is the file's line BODY_LINE and whose column 1 is 3. It has the
 * params n = 64, big = 2^32 and dt = 0.5, and these arrays, of which all but the last two count up
 * from 0: int ids[1024], float a[1024], float m[16][64], float4 v[64], half h[256],
 * __constant__ int c[64], float out[1024] and __shared__ int s[32][32]. */
const outcome *run_body(const char *body);
enum { BODY_LINE = 16 };
/* One warp of a file's kernel `k(int *ids)`, where ids[1024] counts up from 0. */
const outcome *run_file(const char *text);

/* A figure of a run that must have succeeded. */
double figure(const outcome *ran, const char *name);

/* Checks that `fact` holds in every lane after `before`, and that its opposite is seen to fail. In
 * both, `lane` is the int threadIdx.x, and `zero` a 0 that cannot be folded. With `file_scope`,
 * they are in a file's kernel; without, in a sketch. */
void assert_fact(const char *file_scope, const char *before, const char *fact);

typedef struct marked_text {
    const char *text;
    uint32_t line, column;
} marked_text;

/* The text without its @, and where that stood. */
marked_text without_mark(const char *text);
/* Checks that a file is left to nvcc, with `message` and at the place of its @. */
void assert_refused(const char *text, const char *message);

#endif
