// Stands in for a kernel that is known only by its work or its time.
#include "cuda/probes/common.cuh"

static constexpr uint32_t in_flight = 4;

HELPER uint64_t joined(uint32_t high, uint32_t low) {
    return uint64_t{high} << 32 | low;
}

// Reads pitch:count vectors of 16 bytes from `step` on, within the first `width` (a power of two)
// of `data`, which holds zeros. It lasts at least mode:rounds nanoseconds.
LEAN_PROBE(stand_in) {
    uint64_t start = nanoseconds(), vectors = joined(a.settings.pitch, a.settings.count);
    uint32_t sum = 0;
    for (uint64_t first = thread_rank(); first < vectors; first += in_flight * thread_count()) {
#pragma unroll
        for (uint32_t k = 0; k < in_flight; k++) {
            uint64_t i = first + k * thread_count();
            uint32_t at = (a.settings.step + uint32_t(i)) & (a.settings.width - 1);
            if (i < vectors)
                sum += load_past_l1<4>(reinterpret_cast<const uint4 *>(a.data) + at).sum();
        }
    }
    expect(a, sum == 0);
    // The other warps keep their places on the SM meanwhile.
    while (threadIdx.x == 0 && nanoseconds() - start < joined(a.settings.mode, a.settings.rounds)) {
    }
    __syncthreads();
}
