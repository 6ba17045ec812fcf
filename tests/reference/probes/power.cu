// What the SMs draw, and the clock that it leaves them; and which blocks' reads of L2 are merged.
#include "common.cuh"
#include <cstdio>
#include <cstdlib>
#include <cuda_fp16.h>
#include <vector>

#define EIGHT(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3]), "+f"(d[i + 4]), "+f"(d[i + 5]), "+f"(d[i + 6]), "+f"(d[i + 7])
__device__ __forceinline__ void multiply(float *d, unsigned a, unsigned b) {
    const unsigned long long swizzled = 1ull << 16 | 64ull << 32 | 1ull << 62;
    asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63}, %64, %65, 1, 1, 1, 0, 0;"
                 : EIGHT(0), EIGHT(8), EIGHT(16), EIGHT(24), EIGHT(32), EIGHT(40), EIGHT(48), EIGHT(56)
                 : "l"(swizzled | a >> 4), "l"(swizzled | b >> 4) : "memory");
}
__device__ inline void load(unsigned to, const char *from, int bytes, unsigned barrier) {
    expect(barrier, bytes);
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                 ::"r"(to), "l"(from), "r"(bytes), "r"(barrier) : "memory");
}
// In each step of 2048 cycles, two warpgroups keep the tensor cores busy for `products` quarters, and
// one thread reads `bytes` from L2.
__global__ __launch_bounds__(288) void draw(const char *in, int products, int bytes, int steps) {
    unsigned full = make_barriers(1), start = clock();
    for (int i = threadIdx.x; i < 4096; i += 288) ((int4 *)tile)[i] = ((const int4 *)in)[i];
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    if (threadIdx.x < 256) {
        float d[64] = {};
        for (int step = 0; step < steps; step++) {
            while (int((unsigned)clock() - start) < step * 2048) __nanosleep(20);
#pragma unroll 1
            for (int i = 0; i < products; i++) {
                asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
                for (int k = 0; k < 4; k++) multiply(d, address(tile) + i * 16384 + 32 * k, address(tile) + (i ^ 1) * 16384 + 32 * k);
                asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
            }
        }
        float sum = 0;
#pragma unroll
        for (int i = 0; i < 64; i++) { asm volatile("" : "+f"(d[i])::"memory"); sum += d[i]; }
        keep(sum);
    } else if (threadIdx.x == 256 && bytes) {
        for (int step = 0; step < steps + 2; step++) {
            if (step >= 2) await(full + step % 2 * 8, (step / 2 - 1) & 1);
            if (step >= steps) continue;
            while (int((unsigned)clock() - start) < step * 2048) __nanosleep(20);
            load(address(tile) + 65536 + step % 2 * 65536, in + (step * 37 + blockIdx.x) % 132 * 65536, bytes, full + step % 2 * 8);
        }
    }
}
// `sharers` blocks, each `stride` from the last, read the same chunks through a ring of four.
__global__ void share(const char *in, int sharers, int stride, int steps) {
    unsigned full = make_barriers(1);
    int group = blockIdx.x / (sharers * stride) * stride + blockIdx.x % stride;
    for (int step = 0; threadIdx.x == 0 && step < steps + 4; step++) {
        if (step >= 4) await(full + step % 4 * 8, (step / 4 - 1) & 1);
        if (step < steps) load(address(tile) + step % 4 * 8192, in + size_t(group * steps + step) % 16384 * 8192, 8192, full + step % 4 * 8);
    }
}
int main() {
    std::vector<__half> values(4 << 20);
    char *in;
    cudaMalloc(&in, 128 << 20);
    cudaFuncSetAttribute(draw, cudaFuncAttributeMaxDynamicSharedMemorySize, 200 << 10);
    cudaFuncSetAttribute(share, cudaFuncAttributeMaxDynamicSharedMemorySize, 200 << 10);
    for (int fill = 0; fill < 3; fill++) {
        for (__half &value : values) value = fill == 0 ? drand48() : fill == 1 ? 2 * drand48() - 1 : 0;
        for (int i = 0; i < 16; i++) cudaMemcpy(in + i * (8 << 20), values.data(), 8 << 20, cudaMemcpyHostToDevice);
        for (int products = fill ? 4 : 1; products <= 4; products++)
            for (int bytes : {0, 32768, 61440}) printf("draw/fill%d,products%d,%dB\n", fill, products, bytes), draw<<<132, 288, 200 << 10>>>(in, products, bytes, 160);
    }
    for (int sharers : {2, 4, 8, 16})
        for (int stride : {1, 2, 4, 8, 16})
            if (sharers * stride <= 128) printf("share/%d,stride%d\n", sharers, stride), share<<<128, 32, 200 << 10>>>(in, sharers, stride, 128);
    for (int resident : {1, 2, 4})
        for (int stride : {1, 8}) printf("share/8,stride%d,resident%d\n", stride, resident), share<<<4096, 32, (200 << 10) / resident>>>(in, 8, stride, 32);
    return cudaDeviceSynchronize();
}
