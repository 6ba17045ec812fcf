// The engine for bulk copies, as one warp sees it. A kernel takes `rounds` steps of `width` bytes.
#include "cuda/probes/async.cuh"

// One lane keeps `step` stages in flight, and refills each as soon as it is full. The others leave.
// The last stage must then hold at each word the pattern of `source(step, word)`.
template <class Fill, class Source> HELPER void ring(Arguments a, Fill fill, Source source) {
    uint32_t bytes = a.settings.width, depth = a.settings.step, steps = a.settings.rounds;
    uint32_t full = make_barriers(1), stage = 0, parity = 1;
    if (!is_elected())
        return;
    uint32_t start = cycles();
#pragma unroll 1
    for (uint32_t step = 0; step < steps + depth; step++) {
        uint32_t barrier = full + 8 * stage;
        if (step >= depth)
            await(barrier, parity);
        if (step < steps) {
            arrive_expecting(barrier, bytes);
            fill(step, shared_address(staged) + stage * bytes, barrier);
        }
        if (++stage == depth)
            stage = 0, parity ^= 1;
    }
    a.report->cycles = cycles() - start;
    for (uint32_t i = 0; i < bytes / 4; i++)
        expect(a, staged[(steps - 1) % depth * bytes / 4 + i] == pattern(source(steps - 1, i)));
    add(a.report->launches, 1);
}

// The steps go round `count` chunks, a power of two, which are `pitch` bytes apart.
HELPER uint32_t chunk(Arguments a, uint32_t step) {
    return (step & (a.settings.count - 1)) * (a.settings.pitch / 4);
}

template <class Fill> HELPER void ring_of_chunks(Arguments a, Fill fill) {
    ring(a, fill, [&](uint32_t step, uint32_t i) { return chunk(a, step) + i; });
}

PROBE(loads) {
    ring_of_chunks(a, [&](uint32_t step, uint32_t to, uint32_t barrier) {
        bulk_load(to, a.data + chunk(a, step), a.settings.width, barrier);
    });
}

// The first word of the same chunks by ordinary loads, each of which waits for the one before.
PROBE(ordinary_loads) {
    const uint32_t *at = a.data;
    uint32_t value = 0;
    Stopwatch watch;
#pragma unroll 8
    for (uint32_t step = 0; step < a.settings.rounds; step++) {
        at = a.data + chunk(a, step);
        value =
            load_past_l1<1>(reinterpret_cast<const char *>(at) + uint64_t(value) * a.settings.mode)
                .word[0];
    }
    bool right = value == pattern(at - a.data);
    watch.stop(a);
    finish(a, right);
}

// A stage is made of many small copies.
PROBE(burst) {
    uint32_t each = a.settings.width / GM_BURST_COPIES;
    ring_of_chunks(a, [&](uint32_t step, uint32_t to, uint32_t barrier) {
        const char *from = reinterpret_cast<const char *>(a.data + chunk(a, step));
#pragma unroll
        for (int k = 0; k < GM_BURST_COPIES; k++)
            bulk_load(to + k * each, from + k * each, each, barrier);
    });
}

struct alignas(64) TensorMap {
    char opaque[128];
};

// A stage is a box whose rows have four words, and a chunk gives its column.
PROBE_OF(boxes, const __grid_constant__ TensorMap map) {
    auto fill = [&](uint32_t step, uint32_t to, uint32_t barrier) {
        asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                     " [%0], [%1, {%2, %3}], [%4];"
                     :
                     : "r"(to), "l"(&map), "r"(chunk(a, step)), "r"(0), "r"(barrier)
                     : "memory");
    };
    ring(a, fill, [&](uint32_t step, uint32_t i) {
        return i / 4 * GM_IMAGE_WIDTH + chunk(a, step) + i % 4;
    });
}

// Each step writes the start of `out`, and waits until at most PENDING are under way.
template <int PENDING, bool ADDS> HELPER void drain(Arguments a) {
    uint32_t bytes = a.settings.width, from = shared_address(staged);
    for (uint32_t i = threadIdx.x; i < bytes / 4; i += blockDim.x)
        staged[i] = ADDS ? 1 : pattern(i);
    publish();
    Stopwatch watch;
    if (threadIdx.x == 0) {
        for (uint32_t step = 0; step < a.settings.rounds; step++) {
            if (ADDS)
                asm volatile("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32"
                             " [%0], [%1], %2;"
                             :
                             : "l"(a.out), "r"(from), "r"(bytes)
                             : "memory");
            else
                asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
                             :
                             : "l"(a.out), "r"(from), "r"(bytes)
                             : "memory");
            asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group %0;"
                         :
                         : "n"(PENDING));
        }
        asm volatile("cp.async.bulk.wait_group 0;");
    }
    watch.stop(a);
    finish(a, true);
}

PROBE(store_and_wait) {
    drain<0, false>(a);
}

PROBE(stores) {
    drain<7, false>(a);
}

PROBE(reductions) {
    drain<7, true>(a);
}
