// What every microkernel is made of.
#pragma once

#include "cuda/probes/probe.h"

#define PROBE(name) extern "C" __global__ void name(const __grid_constant__ gm_probe_arguments a)
// Few enough registers for an SM to hold as many threads as it can.
#define LEAN_PROBE(name) PROBE(__maxnreg__(32) name)
// With a tensor map or a texture.
#define PROBE_OF(name, object)                                                                     \
    extern "C" __global__ void name(const __grid_constant__ gm_probe_arguments a, object)
#define HELPER static __device__ __forceinline__

using Arguments = const gm_probe_arguments &;

// Word i of a buffer. Its bits toggle like random data, and a sum of words is the pattern of the
// sum of their indices, which makes a check cost one addition per load.
HELPER uint32_t pattern(uint32_t i) {
    return i * 0x9E3779B1U;
}

// A bijection of the numbers up to `mask`, which is one less than a power of two.
HELPER uint32_t scramble(uint32_t i, uint32_t mask) {
    i = i * 0x2C1B3C6DU & mask;
    i ^= i >> (__popc(mask) + 1) / 2;
    i = i * 0x297A2D39U & mask;
    return i ^ i >> (__popc(mask) + 1) / 2;
}

HELPER uint32_t thread_rank() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

HELPER uint32_t thread_count() {
    return gridDim.x * blockDim.x;
}

HELPER uint32_t lane() {
    return threadIdx.x % 32;
}

HELPER uint64_t nanoseconds() {
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

HELPER uint32_t cycles() {
    uint32_t now;
    asm volatile("mov.u32 %0, %%clock;" : "=r"(now) : : "memory");
    return now;
}

HELPER void add(uint64_t &total, uint64_t value) {
    atomicAdd(reinterpret_cast<unsigned long long *>(&total), value);
}

HELPER void expect(Arguments a, bool right) {
    if (!right)
        add(a.report->errors, 1);
}

HELPER void finish(Arguments a, bool right) {
    expect(a, right);
    if (blockIdx.x == gridDim.x - 1 && threadIdx.x == 0)
        add(a.report->launches, 1);
}

// Times a whole block, from barrier to barrier.
struct Stopwatch {
    uint64_t first_nanosecond;
    uint32_t first_cycle;

    __device__ Stopwatch() {
        __syncthreads();
        first_nanosecond = nanoseconds();
        first_cycle = cycles();
    }

    __device__ void stop(Arguments a) const {
        // A plain barrier lets a warp run on until it needs the others.
        if (__syncthreads_count(true) && thread_rank() == 0) {
            uint32_t last_cycle = cycles();
            a.report->nanoseconds = nanoseconds() - first_nanosecond;
            a.report->cycles = last_cycle - first_cycle;
        }
    }
};

// What a lane moves in one access.
template <int N> struct alignas(4 * N) Words {
    uint32_t word[N];

    // Vector `index` of the pattern.
    static __device__ Words at(uint32_t index) {
        Words words;
        for (int k = 0; k < N; k++)
            words.word[k] = pattern(index * N + k);
        return words;
    }

    __device__ uint32_t sum() const {
        uint32_t total = 0;
        for (int k = 0; k < N; k++)
            total += word[k];
        return total;
    }

    // The sum of `count` vectors of the pattern whose indices add up to `indices`.
    static __device__ uint32_t expected(uint32_t indices, uint32_t count) {
        return pattern(indices * N * N + count * (N * (N - 1) / 2));
    }
};

// Loads that the compiler neither drops nor merges.
#define DEFINE_LOAD(name, opcode, Address, constraint)                                             \
    template <int N> HELPER Words<N> name(Address address) {                                       \
        Words<N> v;                                                                                \
        if constexpr (N == 1)                                                                      \
            asm volatile(opcode ".u32 %0, [%1];" : "=r"(v.word[0]) : constraint(address));         \
        else if constexpr (N == 2)                                                                 \
            asm volatile(opcode ".v2.u32 {%0, %1}, [%2];"                                          \
                         : "=r"(v.word[0]), "=r"(v.word[1])                                        \
                         : constraint(address));                                                   \
        else                                                                                       \
            asm volatile(opcode ".v4.u32 {%0, %1, %2, %3}, [%4];"                                  \
                         : "=r"(v.word[0]), "=r"(v.word[1]), "=r"(v.word[2]), "=r"(v.word[3])      \
                         : constraint(address));                                                   \
        return v;                                                                                  \
    }

DEFINE_LOAD(load, "ld.global", const void *, "l")
DEFINE_LOAD(load_past_l1, "ld.global.cg", const void *, "l")
DEFINE_LOAD(load_shared, "ld.volatile.shared", uint32_t, "r")
