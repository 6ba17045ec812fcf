// What runs around a timed kernel.
#include "cuda/probes/common.cuh"

// Writes `count` words of the pattern.
PROBE(fill) {
    for (uint32_t i = thread_rank(); i < a.settings.count; i += thread_count())
        a.data[i] = pattern(i);
}

// Adds up `count` words of `out`, which with `mode` are floats that hold whole numbers.
PROBE(add_up) {
    uint64_t sum = 0;
    for (uint32_t i = thread_rank(); i < a.settings.count; i += thread_count())
        sum += a.settings.mode ? uint32_t(__uint_as_float(a.out[i])) : a.out[i];
    if (sum)
        add(a.report->total, sum);
}

// Replaces what L2 holds with clean lines of zeros.
extern "C" __global__ void evict(uint4 *zeros) {
    if (load<4>(zeros + thread_rank()).sum())
        __trap();
}

extern "C" __global__ void compare(const uint8_t *first, const uint8_t *second, uint64_t bytes,
                                   uint32_t *differ) {
    bool same = true;
    for (uint64_t i = thread_rank(); i < bytes; i += thread_count())
        same &= first[i] == second[i];
    if (!same)
        *differ = 1;
}

// Keeps the GPU busy while the host queues what is to be timed.
extern "C" __global__ void hold(uint32_t duration_cycles) {
    for (uint32_t start = cycles(); cycles() - start < duration_cycles;) {
    }
}

extern "C" __global__ void nothing() {}
