/* Every public call, in small uses whose answers must not depend on the circumstances. */
#ifndef GM_TESTS_ROBUSTNESS_CALLS_H
#define GM_TESTS_ROBUSTNESS_CALLS_H

#include <gpumodel/analysis.h>
#include <gpumodel/pipeline.h>
#include <stdbool.h>

/* What the uses share. */
typedef struct handles {
    gm_device *device;
    gm_kernel *sketch, *source, *program, *ptx;
    gm_pipeline *pipeline, *program_steps;
    gm_result *result; /* of the sketch */
    const char *scratch_file, *recording_file;
    const char *recordings[2]; /* of validate and calibrate */
} handles;

typedef struct use {
    const char *name;
    /* May leave *result NULL. */
    gm_status (*run)(const handles *shared, gm_result **result, gm_error *error);
    bool reaches_outside; /* it reads or writes files */
} use;

extern const use uses[];
extern const int use_count;

/* They last for the test. */
handles open_handles(void);
/* Puts kernels and a pipeline that have not been used yet in a copy of those. */
gm_status load_kernels(handles *all, gm_error *error);
void free_kernels(handles *all);

/* Runs a use, writes its answer in every format, and gives a hash of those. Allocates nothing
 * itself. */
gm_status run_use(const use *chosen, const handles *shared, uint64_t *digest, gm_error *error);

#endif
