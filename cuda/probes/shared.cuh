// What the shared-memory kernels have in common. Unless said otherwise, every warp makes `rounds`
// times GM_ACCESS_STEPS requests with the offsets in `lanes`.
#pragma once

#include "cuda/probes/common.cuh"

constexpr uint32_t WORDS = GM_SHARED_BYTES / 4;
__shared__ __align__(128) uint32_t words[WORDS];

HELPER uint32_t shared_address(uint32_t offset) {
    return uint32_t(__cvta_generic_to_shared(words)) + offset;
}

template <class Contents> HELPER void fill_shared(Contents contents) {
    for (uint32_t i = threadIdx.x; i < WORDS; i += blockDim.x)
        words[i] = contents(i);
}

template <class Request> HELPER void repeat(Arguments a, bool active, Request request) {
    Stopwatch watch;
#pragma unroll 1
    for (uint32_t round = 0; active && round < a.settings.rounds; round++) {
#pragma unroll
        for (int k = 0; k < GM_ACCESS_STEPS; k++)
            request();
    }
    watch.stop(a);
}

HELPER uint32_t requests(Arguments a) {
    return a.settings.rounds * GM_ACCESS_STEPS;
}
