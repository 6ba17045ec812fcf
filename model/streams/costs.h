/* What an operation costs beyond its own work, and what its work takes. Times are seconds. */
#ifndef GM_MODEL_STREAMS_COSTS_H
#define GM_MODEL_STREAMS_COSTS_H

#include "model/analysis/analysis.h"
#include "model/streams/steps.h"

typedef struct gm_platform {
    const gm_gpu *gpu;
    double call; /* the host's time to issue a kernel, a copy or a graph */
} gm_platform;

/* Alone on an idle GPU, an operation takes call + flight + gap + work + flight. */
typedef struct gm_overheads {
    double flight; /* from the host to the GPU, and again back */
    double gap;    /* from when it may start until it does */
} gm_overheads;

gm_overheads gm_overheads_of(const gm_gpu *gpu, gm_launch_mode mode, const gm_operation *operation);
/* Of its direction of the host link, that a copy keeps busy. */
double gm_link_share(const gm_gpu *gpu, const gm_operation *copy);
/* With nothing else running. */
double gm_work_seconds(const gm_gpu *gpu, const gm_operation *operation);

gm_kernel_cost gm_cost_of_analysis(const gm_gpu *gpu, const gm_analysis *analysis);
/* A kernel at its roof: the pipe's peak, or the best rate of DRAM. */
gm_kernel_cost gm_cost_of_work(const gm_gpu *gpu, gm_peak pipe, double flops, double bytes);
gm_kernel_cost gm_cost_of_device_copy(const gm_gpu *gpu, double bytes);
/* `share` is how much of the GPU it fills. */
gm_kernel_cost gm_cost_of_time(double seconds, double share);

/* Whether each thread reads its own elements and writes its own, with no exchange or reuse. */
bool gm_is_elementwise(const gm_analysis *analysis);

#endif
