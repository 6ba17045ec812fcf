// Pointer chasing. `data` is `width` regions of `count` lines, each of which is one ring: line i
// points to line i + `step`, where `step` and `count` have no common factor.
#include "cuda/probes/common.cuh"

HELPER const void **line(Arguments a, uint32_t region, uint64_t position) {
    uint64_t index = uint64_t(region) * a.settings.count + position % a.settings.count;
    return reinterpret_cast<const void **>(a.data + index * 32);
}

PROBE(link_lines) {
    for (uint32_t i = thread_rank(); i < a.settings.width * a.settings.count; i += thread_count()) {
        uint32_t region = i / a.settings.count, position = i % a.settings.count;
        *line(a, region, position) = line(a, region, position + a.settings.step);
    }
}

// Each block reads all of its region, `rounds` times, which leaves in L2 what L2 can keep.
PROBE(touch_lines) {
    uint32_t region = blockIdx.x % a.settings.width, vectors = a.settings.count * 8;
    const uint4 *first = reinterpret_cast<const uint4 *>(line(a, region, 0));
    uint32_t at = (vectors / gridDim.x * blockIdx.x / 32 * 32 + threadIdx.x) % vectors, seen = 0;
    for (uint32_t i = 0; i < a.settings.rounds * vectors; i += blockDim.x) {
        seen |= load_past_l1<4>(first + at).sum();
        at = (at + blockDim.x) % vectors;
    }
    expect(a, seen != 0);
}

HELPER const void *follow(const void *pointer) {
    asm volatile("ld.global.u64 %0, [%0];" : "+l"(pointer));
    return pointer;
}

// One thread per block makes `mode` steps untimed, then `rounds` times GM_ACCESS_STEPS. Blocks that
// share a region walk different parts of its ring.
template <class Walk> HELPER void chase_with(Arguments a, Walk walk) {
    uint32_t region = blockIdx.x % a.settings.width, steps = a.settings.rounds * GM_ACCESS_STEPS;
    uint64_t first = uint64_t(blockIdx.x / a.settings.width) * steps;
    const void *pointer = line(a, region, first * a.settings.step);
    for (uint32_t i = 0; i < a.settings.mode; i++)
        pointer = follow(pointer);
    pointer = walk(pointer, steps);
    add(a.report->samples, steps);
    finish(a, pointer == line(a, region, (first + a.settings.mode + steps) * a.settings.step));
}

// Reports the cycles of all steps as `sum`.
PROBE(chase) {
    chase_with(a, [&](const void *pointer, uint32_t steps) {
        uint32_t start = cycles();
#pragma unroll 1
        for (uint32_t i = 0; i < steps; i += GM_ACCESS_STEPS) {
#pragma unroll
            for (int k = 0; k < GM_ACCESS_STEPS; k++)
                pointer = follow(pointer);
        }
        if (pointer)
            add(a.report->sum, cycles() - start);
        return pointer;
    });
}

// Times each step alone, which adds a constant to it: for the spread, not the mean. `most` adds up
// the slowest of every `pitch` steps.
PROBE(chase_each) {
    __shared__ const void *volatile arrived;
    chase_with(a, [&](const void *pointer, uint32_t steps) {
        uint64_t sum = 0, slowest = 0;
        uint32_t most = 0;
#pragma unroll 1
        for (uint32_t i = 0; i < steps; i++) {
            uint32_t start = cycles();
            arrived = pointer = follow(pointer);
            uint32_t taken = cycles() - start;
            sum += taken;
            most = max(most, taken);
            if ((i + 1) % a.settings.pitch == 0)
                slowest += most, most = 0;
        }
        add(a.report->sum, sum);
        add(a.report->most, slowest);
        return arrived;
    });
}

// The least that a kernel can do with memory: a word per thread from word `step` of `data` on.
PROBE(first_touch) {
    a.out[threadIdx.x] = a.data[a.settings.step + threadIdx.x] - pattern(a.settings.step);
}
