/* The sides of `diff` that have to be analysed first: sources, kernel files and pipelines. */
#ifndef GM_SRC_COMMANDS_DIFF_PREDICTION_H
#define GM_SRC_COMMANDS_DIFF_PREDICTION_H

#include "src/commands/diff/diff.h"
#include "src/host/process.h"

/* The caller's options, as this version of the library has them. */
typedef struct gm_prediction_options {
    gm_kernel_options kernel;
    gm_launch_options launch;
    gm_pipeline_options pipeline;
} gm_prediction_options;

gm_prediction_options gm_prediction_options_of(gm_task *task, const gm_diff_options *options);

typedef struct gm_prediction {
    const char *path;
    gm_bytes bytes;  /* of the file */
    bool is_on_disk; /* as a plain file, so that what is beside it counts */
    bool is_pipeline;
    const gm_device *device;
    bool is_device_default; /* so a capture keeps the GPU that measured it */
    gm_prediction_options options;
    const json_t *saved; /* the other side, whose way of analysing is followed; or NULL */
} gm_prediction;

/* `file` is read once, since it may be a pipe. */
gm_prediction gm_prediction_for(gm_kernel_records *inputs, const char *path, gm_bytes file);

/* A standing for each launch, answered or not, and for each kernel that has none. Fails where the
 * file cannot be read at all. */
gm_standings gm_predict(gm_task *task, const gm_prediction *given);
/* The result of a prediction that is a pipeline's. */
const json_t *gm_predict_pipeline(gm_task *task, const gm_prediction *asked);

/* project.c */

/* The sources and kernel files under a folder, sorted. */
gm_words gm_project_files(gm_kernel_records *inputs, const char *folder);
/* Without `anywhere`, those in hidden folders and in a build system's own do not count. */
bool gm_has_cubins(gm_kernel_records *inputs, const char *folder, bool anywhere);
/* Predicts those of both folders. */
void gm_predict_projects(gm_kernel_records *inputs, const char *const folders[2],
                         const gm_device *device, const gm_diff_options *options,
                         gm_standings sides[2]);

#endif
