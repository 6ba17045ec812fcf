/* Running a sequence of launches, copies and host work, timed by the host's clock. */
#ifndef GM_CUDA_SEQUENCE_H
#define GM_CUDA_SEQUENCE_H

#include "cuda/job.h"

/* What an action has beyond its description. */
typedef struct gm_loaded_action {
    CUevent done;      /* where another action waits for it */
    CUgraphExec graph; /* where it is the first of one */
    size_t graph_end;
    bool joins_graph; /* it is its stream's first in a graph that is launched on another */
} gm_loaded_action;

typedef struct gm_copy_memory {
    CUdeviceptr device;
    void *pinned, *pageable;
    uint64_t largest; /* of the copies */
    uint64_t pinned_bytes, pinned_offset;
} gm_copy_memory;

typedef struct gm_loaded_sequence {
    gm_session *session;
    const gm_sequence *sequence;
    gm_loaded_job *jobs;
    gm_loaded_action *actions;
    CUstream *streams;
    CUevent link; /* between a graph's streams */
    CUfunction stand_in, empty;
    CUdeviceptr zeros; /* that stand-ins read */
    uint32_t zero_vectors, next_vector;
    gm_copy_memory copies[GM_DO_COPY_COUNT];
} gm_loaded_sequence;

/* Captures each run of actions that do not hold the host. */
void gm_capture_graphs(gm_loaded_sequence *loaded);
/* Issues every action and waits for all, and returns the seconds that this took. */
double gm_issue_sequence(gm_loaded_sequence *loaded);

gm_status gm_run_sequence(gm_backend *backend, const gm_sequence *sequence, uint32_t runs,
                          gm_reading *reading, gm_error *error);

#endif
