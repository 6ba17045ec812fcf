// How fast a scheduler issues ordinary code: mixes over 20 registers that fill no pipe. A mix is a
// group of 8 instructions, and a segment GM_SEGMENT_STEPS instructions of such groups.
#include "cuda/probes/common.cuh"

constexpr int SIZE = 10, GROUPS = GM_SEGMENT_STEPS / 8;

struct Registers {
    float f[SIZE];
    uint32_t u[SIZE];

    __device__ explicit Registers(uint32_t seed) {
        for (int k = 0; k < SIZE; k++) {
            u[k] = scramble(seed * SIZE + k, ~0U);
            f[k] = u[k] * 0x1p-33F;
        }
    }

    __device__ float &real(int n) {
        return f[n % SIZE];
    }
    __device__ uint32_t &whole(int n) {
        return u[n % SIZE];
    }

    __device__ uint32_t digest() const {
        uint32_t sum = 0;
        for (int k = 0; k < SIZE; k++)
            sum = sum * 31 + u[k] + __float_as_uint(f[k]);
        return sum;
    }
};

// FFMA, IMAD and LOP3 with three distinct sources each.
HELPER void three_sources(Registers &r, int group) {
    for (int n = 4 * group; n < 4 * group + 4; n += 2) {
        r.real(n) = __fmaf_rn(r.real(n), r.real(n + 3), r.real(n + 5));
        r.whole(n) = r.whole(n) * r.whole(n + 1) + r.whole(n + 4);
        r.real(n + 1) = __fmaf_rn(r.real(n + 1), r.real(n + 4), r.real(n + 2));
        r.whole(n + 1) = (r.whole(n + 1) & r.whole(n + 2)) ^ r.whole(n + 5);
    }
}

// Four FFMAs and three shifts with two sources each, and then a fifth FFMA or a wide multiply.
template <bool WIDE> HELPER void two_sources(Registers &r, int group) {
    for (int k = 0; k < 5 - WIDE; k++) {
        int n = 5 * group + k;
        r.real(n) = __fmaf_rn(r.real(n), r.real(n + 3), r.real(n));
        if (k < 3)
            r.whole(n + 2) = __funnelshift_l(r.whole(n + 2), r.whole(n + 5), 7);
    }
    if (WIDE) {
        uint64_t product = uint64_t(r.whole(5 * group + 7)) * r.whole(5 * group + 8);
        r.whole(5 * group) = uint32_t(product), r.whole(5 * group + 1) = uint32_t(product >> 32);
    }
}

// Unrolled, so that the registers stay out of local memory.
template <void MIX(Registers &, int)> HELPER void run_segment(Registers &r) {
#pragma unroll
    for (int group = 0; group < GROUPS; group++)
        MIX(r, group);
}

// `rounds` times through a loop of `width` segments, up to MOST. Warps join it at different places,
// and `samples` adds up their instructions. The same work in a rolled loop checks the result;
// `step` is 1, and keeps the two apart.
template <int MOST, void MIX(Registers &, int)> HELPER void issue(Arguments a) {
    const uint32_t first_skipped = threadIdx.x / 32 * 7 % a.settings.width;
    Registers fast(threadIdx.x);
    Stopwatch watch;
#pragma unroll 1
    for (uint32_t round = 0, skipped = first_skipped; round < a.settings.rounds;
         round++, skipped = 0) {
#pragma unroll
        for (uint32_t segment = 0; segment < MOST; segment++) {
            if (segment == a.settings.width)
                break;
            if (segment < skipped)
                continue;
            run_segment<MIX>(fast);
        }
    }
    watch.stop(a);
    uint32_t segments = a.settings.rounds * a.settings.width - first_skipped;
    Registers plain(threadIdx.x * a.settings.step);
#pragma unroll 1
    for (uint32_t segment = 0; segment < segments; segment++)
        run_segment<MIX>(plain);
    if (lane() == 0)
        add(a.report->samples, segments * GM_SEGMENT_STEPS);
    finish(a, fast.digest() == plain.digest());
}

PROBE(__launch_bounds__(1024) mix_of_three) {
    issue<GM_SHORT_SEGMENTS, three_sources>(a);
}

PROBE(__launch_bounds__(1024) mix_with_wide) {
    issue<GM_SHORT_SEGMENTS, two_sources<true>>(a);
}

PROBE(__launch_bounds__(1024) mix_of_two) {
    issue<GM_LONG_SEGMENTS, two_sources<false>>(a);
}
