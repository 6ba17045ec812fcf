// The clock that is left to SMs whose tensor cores are busy with wgmma, beside reads of L2.
#include "cuda/probes/async.cuh"

#include <cuda_fp16.h>

constexpr uint32_t PANELS = 4, PANEL_BYTES = 16384, MULTIPLIERS = 256, RESULTS = 64;
static_assert(PANELS * PANEL_BYTES == GM_POWER_STAGE_BYTES, "the operands fill one stage");

#define FOUR(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])
#define SIXTEEN(i) FOUR(i), FOUR(i + 4), FOUR(i + 8), FOUR(i + 12)

// 64 x 128 x 16, from two panels with a swizzle of 128 bytes. It takes 64 cycles of an SM.
HELPER void multiply(float (&d)[RESULTS], uint32_t a, uint32_t b) {
    const uint64_t layout = 1ULL << 16 | 64ULL << 32 | 1ULL << 62;
    asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
                 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
                 "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
                 "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
                 "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
                 "}, %64, %65, 1, 1, 1, 0, 0;"
                 : SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48)
                 : "l"(layout | a >> 4), "l"(layout | b >> 4)
                 : "memory");
}

// Two warpgroups that each do this take GM_POWER_STEP_CYCLES a round, at best.
HELPER float multiply_rounds(uint32_t rounds) {
    float d[RESULTS] = {}, sum = 0;
#pragma unroll 1
    for (uint32_t i = 0; i < rounds * PANELS; i++) {
        uint32_t a = shared_address(staged) + i % PANELS * PANEL_BYTES;
        uint32_t b = shared_address(staged) + (i % PANELS ^ 1) * PANEL_BYTES;
        asm volatile("wgmma.fence.sync.aligned;" : : : "memory");
#pragma unroll
        for (int k = 0; k < 4; k++)
            multiply(d, a + 32 * k, b + 32 * k);
        asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
                     :
                     :
                     : "memory");
    }
#pragma unroll
    for (float &value : d) {
        asm volatile("" : "+f"(value) : : "memory");
        sum += fabsf(value);
    }
    return sum;
}

// `width` bytes in each step, through two stages.
HELPER void read_steadily(Arguments a, uint32_t full) {
    uint32_t start = cycles(), steps = a.settings.rounds;
    for (uint32_t step = 0; step < steps + 2; step++) {
        uint32_t stage = step % 2, chunk = (step * 37 + blockIdx.x) % gridDim.x;
        if (step >= 2)
            await(full + 8 * stage, (step / 2 - 1) & 1);
        if (step >= steps)
            continue;
        while (cycles() - start < step * GM_POWER_STEP_CYCLES)
            __nanosleep(20);
        arrive_expecting(full + 8 * stage, a.settings.width);
        bulk_load(shared_address(staged) + (1 + stage) * GM_POWER_STAGE_BYTES,
                  a.data + chunk * (GM_POWER_STAGE_BYTES / 4), a.settings.width, full + 8 * stage);
    }
}

// A block has two warpgroups and a warp. The operands are random, from -1 to 1, and the two
// warpgroups must agree on their product.
PROBE(__launch_bounds__(MULTIPLIERS + 32) draw) {
    __shared__ float sums[MULTIPLIERS];
    for (uint32_t i = threadIdx.x; i < GM_POWER_STAGE_BYTES / 2; i += blockDim.x)
        reinterpret_cast<__half *>(staged)[i] = scramble(i, 0xffffff) / 0x1p23f - 1;
    uint32_t full = make_barriers(1);
    publish();
    Stopwatch watch;
    if (threadIdx.x < MULTIPLIERS)
        sums[threadIdx.x] = multiply_rounds(a.settings.rounds);
    else if (threadIdx.x == MULTIPLIERS && a.settings.width)
        read_steadily(a, full);
    watch.stop(a);
    uint32_t i = threadIdx.x % (MULTIPLIERS / 2);
    finish(a, sums[i] > 0 && sums[i] == sums[i + MULTIPLIERS / 2]);
}
