// Coalesced traffic to DRAM and L2.
#include "cuda/probes/common.cuh"

enum Direction { READ, WRITE, COPY };

// The grid strides over `count` vectors of N words, with DEPTH of them in flight in each thread.
// `count` is a multiple of what a block takes at a time.
template <Direction DIRECTION, int N, int DEPTH> HELPER void stream(Arguments a) {
    const Words<N> *in = reinterpret_cast<const Words<N> *>(a.data);
    Words<N> *out = reinterpret_cast<Words<N> *>(a.out);
    uint32_t sum = 0, indices = 0, count = 0;
#pragma unroll 1
    for (uint32_t i = blockIdx.x * blockDim.x * DEPTH + threadIdx.x; i < a.settings.count;
         i += thread_count() * DEPTH) {
        Words<N> v[DEPTH];
        for (int k = 0; k < DEPTH; k++) {
            uint32_t at = i + k * blockDim.x;
            v[k] = DIRECTION == WRITE ? Words<N>::at(at) : load<N>(in + at);
        }
        for (int k = 0; k < DEPTH; k++) {
            uint32_t at = i + k * blockDim.x;
            if (DIRECTION == READ)
                sum += v[k].sum(), indices += at, count++;
            else
                out[at] = v[k];
        }
    }
    finish(a, sum == Words<N>::expected(indices, count));
}

// Named for the bytes that a thread has in flight.
#define STREAMS(bytes, N, DEPTH)                                                                   \
    LEAN_PROBE(read_##bytes) {                                                                     \
        stream<READ, N, DEPTH>(a);                                                                 \
    }                                                                                              \
    LEAN_PROBE(write_##bytes) {                                                                    \
        stream<WRITE, N, DEPTH>(a);                                                                \
    }                                                                                              \
    LEAN_PROBE(copy_##bytes) {                                                                     \
        stream<COPY, N, DEPTH>(a);                                                                 \
    }

STREAMS(4, 1, 1)
STREAMS(8, 2, 1)
STREAMS(16, 4, 1)
STREAMS(32, 4, 2)
STREAMS(64, 4, 4)

// `out` must hold `count` words of the pattern.
PROBE(check_pattern) {
    bool right = true;
    for (uint32_t i = thread_rank(); i < a.settings.count; i += thread_count())
        right &= a.out[i] == pattern(i);
    expect(a, right);
}

constexpr uint32_t TILE_VECTORS = GM_TILE_BYTES / 16;

// A set of `count` tiles, over and over. Block b makes `rounds` visits, in turn to the `width`
// tiles from b * `width` on. With one visit per block and a large grid, every SM comes to see the
// whole set, in order; with a grid that is resident at once, each keeps to its own part.
template <class Visit> HELPER void visit_tiles(Arguments a, Visit visit) {
    uint32_t first = blockIdx.x * a.settings.width % a.settings.count;
#pragma unroll 1
    for (uint32_t round = 0, tile = 0; round < a.settings.rounds; round++) {
#pragma unroll
        for (uint32_t k = 0; k < TILE_VECTORS; k += GM_TILE_THREADS)
            visit((first + tile) * TILE_VECTORS + k + threadIdx.x);
        tile = tile + 1 == a.settings.width ? 0 : tile + 1;
    }
}

PROBE(reread) {
    uint32_t sum = 0, indices = 0, count = 0;
    visit_tiles(a, [&](uint32_t i) {
        sum += load_past_l1<4>(reinterpret_cast<const uint4 *>(a.data) + i).sum();
        indices += i, count++;
    });
    finish(a, sum == Words<4>::expected(indices, count));
}

PROBE(rewrite) {
    visit_tiles(a, [&](uint32_t i) { reinterpret_cast<Words<4> *>(a.out)[i] = Words<4>::at(i); });
    finish(a, true);
}

// One block moves `count` vectors, a multiple of 4096, between itself and L2, `rounds` times.
template <Direction DIRECTION> HELPER void move_alone(Arguments a) {
    uint32_t sum = 0, indices = 0, count = 0;
    Stopwatch watch;
#pragma unroll 1
    for (uint32_t round = 0; round < a.settings.rounds; round++) {
#pragma unroll 1
        for (uint32_t first = threadIdx.x; first < a.settings.count; first += 4096) {
#pragma unroll
            for (uint32_t k = 0; k < 4096; k += 1024) {
                uint32_t i = first + k;
                if (DIRECTION == WRITE) {
                    reinterpret_cast<Words<4> *>(a.out)[i] = Words<4>::at(i);
                } else {
                    sum += load_past_l1<4>(reinterpret_cast<const uint4 *>(a.data) + i).sum();
                    indices += i, count++;
                }
            }
        }
    }
    watch.stop(a);
    finish(a, sum == Words<4>::expected(indices, count));
}

PROBE(__launch_bounds__(1024) read_alone) {
    move_alone<READ>(a);
}

PROBE(__launch_bounds__(1024) write_alone) {
    move_alone<WRITE>(a);
}

// The reads of a tiled matmul. In each of `rounds` steps a block takes DEPTH vectors per thread
// from its row's panel and from its column's, and meets at a barrier. The grid is `width` blocks
// wide; with `mode` every block has two panels of its own. A panel is `count` vectors, a power of
// two.
template <int DEPTH> HELPER void read_panels(Arguments a) {
    uint32_t width = a.settings.width, sum = 0, indices = 0, at = threadIdx.x;
    uint32_t panels[] = {a.settings.mode ? 2 * blockIdx.x : width + blockIdx.x / width,
                         a.settings.mode ? 2 * blockIdx.x + 1 : blockIdx.x % width};
#pragma unroll 1
    for (uint32_t round = 0; round < a.settings.rounds; round++) {
        Words<4> v[2 * DEPTH];
        for (int k = 0; k < 2 * DEPTH; k++) {
            uint32_t i = panels[k % 2] * a.settings.count +
                         ((at + k / 2 * GM_TILE_THREADS) & (a.settings.count - 1));
            v[k] = load_past_l1<4>(reinterpret_cast<const uint4 *>(a.data) + i);
            indices += i;
        }
        uint32_t step_sum = 0;
        for (int k = 0; k < 2 * DEPTH; k++)
            step_sum += v[k].sum();
        // The barrier's operand makes it wait for the loads.
        sum += step_sum + (__syncthreads_or(step_sum == 1) & a.settings.step);
        at += DEPTH * GM_TILE_THREADS;
    }
    finish(a, sum == Words<4>::expected(indices, 2 * DEPTH * a.settings.rounds));
}

#define PANELS(depth)                                                                              \
    PROBE(panels_##depth) {                                                                        \
        read_panels<depth>(a);                                                                     \
    }

PANELS(1)
PANELS(2)
PANELS(4)

// Each visit reads two tiles of `data` and writes one of `out`, which take about equally long.
PROBE(reread_and_rewrite) {
    const uint4 *in = reinterpret_cast<const uint4 *>(a.data);
    uint32_t sum = 0, indices = 0, count = 0, set = a.settings.count * TILE_VECTORS;
    visit_tiles(a, [&](uint32_t i) {
        sum += load_past_l1<4>(in + i).sum() + load_past_l1<4>(in + set + i).sum();
        indices += 2 * i + set, count += 2;
        reinterpret_cast<Words<4> *>(a.out)[i] = Words<4>::at(i);
    });
    finish(a, sum == Words<4>::expected(indices, count));
}

// One block of 32 warps reads `rounds` times GM_ACCESS_STEPS requests per warp, all of a round in
// flight together. SHARERS in a row ask for the same line, each with its words in another order.
template <int SHARERS> HELPER void pend(Arguments a) {
    constexpr uint32_t LINES = GM_ACCESS_STEPS / SHARERS;
    uint32_t sum = 0, indices = 0;
    Stopwatch watch;
#pragma unroll 1
    for (uint32_t round = 0; round < a.settings.rounds; round++) {
        uint32_t first = (round * 32 + threadIdx.x / 32) * LINES * 32, v[GM_ACCESS_STEPS];
        for (int k = 0; k < GM_ACCESS_STEPS; k++) {
            const uint32_t *words = a.data + first + (lane() ^ k % SHARERS);
            v[k] = load<1>(words + k / SHARERS * 32).word[0];
            indices += first + (lane() ^ k % SHARERS) + k / SHARERS * 32;
        }
        __syncwarp();
        for (int k = 0; k < GM_ACCESS_STEPS; k++)
            sum += v[k];
    }
    watch.stop(a);
    finish(a, sum == pattern(indices));
}

#define PENDING(sharers)                                                                           \
    PROBE(__launch_bounds__(1024, 1) pending_##sharers) {                                          \
        pend<sharers>(a);                                                                          \
    }

PENDING(1)
PENDING(2)
PENDING(4)
