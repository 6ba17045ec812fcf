// The mbarrier. Each kernel is one block, and takes `rounds` steps.
#include "cuda/probes/async.cuh"

// The last arrival of all completes the phase.
PROBE(arrivals) {
    uint32_t barrier = make_barriers(blockDim.x * a.settings.rounds);
    time_steps(a, [=](uint32_t) { arrive(barrier); });
    finish(a, is_complete(barrier, 0));
}

// None of these has to wait.
PROBE(waits) {
    uint32_t barrier = make_barriers(1);
    time_steps(a, [=](uint32_t) { await(barrier, 1); });
    finish(a, !is_complete(barrier, 0));
}

// A step is a round trip between two warps, each of which waits on a barrier of its own.
PROBE(ping_pong) {
    uint32_t first = make_barriers(1), warp = threadIdx.x / 32;
    uint32_t mine = first + 8 * warp, theirs = first + 8 * !warp;
    time_steps(a, [=](uint32_t i) {
        if (lane() != 0)
            return;
        if (warp == 1)
            await(mine, i & 1);
        arrive(theirs);
        if (warp == 0)
            await(mine, i & 1);
    });
    finish(a, is_complete(mine, (a.settings.rounds - 1) & 1));
}
