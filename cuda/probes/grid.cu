// The barrier of a cooperative launch.
#include "cuda/probes/common.cuh"

#include <cooperative_groups.h>

// `rounds` barriers. Each block counts itself in before them, and must find all the others after.
PROBE(barriers) {
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    if (threadIdx.x == 0)
        atomicAdd(a.out, 1);
    grid.sync();
    bool all_came = load_past_l1<1>(a.out).word[0] % gridDim.x == 0;
    Stopwatch watch;
    for (uint32_t i = 0; i < a.settings.rounds; i++)
        grid.sync();
    watch.stop(a);
    finish(a, all_came);
}

// An ordinary kernel, as in plain.cu.
extern "C" __global__ void meet(const unsigned *in, unsigned *out, unsigned steps) {
    unsigned word = in[thread_rank()];
    for (unsigned step = 0; step < steps; step++)
        cooperative_groups::this_grid().sync();
    out[thread_rank()] = word;
}
