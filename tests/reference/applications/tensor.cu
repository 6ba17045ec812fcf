// Tensor-core and asynchronous pipelines. ../applications.jsonl holds their launches and
// measurements.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>
#include <stdint.h>
#define KERNEL extern "C" __global__ void

__device__ void load_matrices(uint32_t (&r)[4], const half *row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
                 : "r"((uint32_t)__cvta_generic_to_shared(row)));
}

__device__ void multiply(float (&c)[4], const uint32_t (&a)[4], uint32_t b0, uint32_t b1) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, "
                 "{%8,%9}, {%0,%1,%2,%3};"
                 : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

// Where chunk `chunk` (8 halves) of a 32-wide row lies in a tile.
template <bool SWIZZLED> __device__ int tile_offset(int row, int chunk) {
    return SWIZZLED ? row * 32 + (chunk ^ (row / 2 % 4)) * 8 : row * 40 + chunk * 8;
}

// C = A * B^T: 128x128 per block, 64x32 per warp, 32 deep per stage.
template <int STAGES, bool SWIZZLED>
__device__ void hgemm_staged(const half *a, const half *b, float *c, int n, int k) {
    extern __shared__ __align__(128) half tiles[];
    constexpr int TILE = 128 * (SWIZZLED ? 32 : 40);
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32, top = warp / 4 * 64, left = warp % 4 * 32;
    a += (size_t)blockIdx.y * 128 * k;
    b += (size_t)blockIdx.x * 128 * k;
    auto fetch = [&](int step) {
        half *stage = tiles + step % STAGES * 2 * TILE;
        if (step * 32 < k)
            for (int pass = 0; pass < 2; pass++) {
                int row = pass * 64 + threadIdx.x / 4, chunk = threadIdx.x % 4;
                int to = tile_offset<SWIZZLED>(row, chunk), from = row * k + step * 32 + chunk * 8;
                __pipeline_memcpy_async(stage + to, a + from, 16);
                __pipeline_memcpy_async(stage + TILE + to, b + from, 16);
            }
        __pipeline_commit();
    };
    float acc[4][4][4] = {};
    for (int step = 0; step < STAGES - 1; step++)
        fetch(step);
    for (int step = 0; step < k / 32; step++) {
        __pipeline_wait_prior(STAGES - 2);
        __syncthreads();
        fetch(step + STAGES - 1);
        const half *stage = tiles + step % STAGES * 2 * TILE;
#pragma unroll
        for (int part = 0; part < 2; part++) {
            uint32_t fa[4][4], fb[2][4];
            for (int i = 0; i < 4; i++)
                load_matrices(fa[i], stage + tile_offset<SWIZZLED>(top + i * 16 + lane % 16,
                                                                   part * 2 + lane / 16));
            for (int j = 0; j < 2; j++)
                load_matrices(fb[j], stage + TILE +
                                         tile_offset<SWIZZLED>(left + j * 16 + lane % 16,
                                                               part * 2 + lane / 16));
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++)
                    multiply(acc[i][j], fa[i], fb[j / 2][j % 2], fb[j / 2][j % 2 + 2]);
        }
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) {
            size_t at = (size_t)(blockIdx.y * 128 + top + i * 16 + lane / 4) * n +
                        blockIdx.x * 128 + left + j * 8 + lane % 4 * 2;
            *reinterpret_cast<float2 *>(c + at) = make_float2(acc[i][j][0], acc[i][j][1]);
            *reinterpret_cast<float2 *>(c + at + 8 * n) = make_float2(acc[i][j][2], acc[i][j][3]);
        }
}

KERNEL hgemm_swizzled(const half *a, const half *b, float *c, int n, int k) {
    hgemm_staged<3, true>(a, b, c, n, k);
}

KERNEL hgemm_padded(const half *a, const half *b, float *c, int n, int k) {
    hgemm_staged<2, false>(a, b, c, n, k);
}

// 64x64 per block and 32x32 per warp, staged through shared memory by ordinary loads.
KERNEL wmma_shared(const half *a, const half *b, float *c, int n, int k) {
    using namespace nvcuda;
    __shared__ __align__(32) half ta[64][40], tb[32][72];
    int warp = threadIdx.x / 32, top = warp / 2 * 32, left = warp % 2 * 32;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> acc[2][2];
    for (int i = 0; i < 4; i++)
        wmma::fill_fragment(acc[i / 2][i % 2], 0.0f);
    for (int base = 0; base < k; base += 32) {
        for (int i = threadIdx.x; i < 256; i += 128) {
            *(uint4 *)&ta[i / 4][i % 4 * 8] =
                *(const uint4 *)&a[(blockIdx.y * 64 + i / 4) * k + base + i % 4 * 8];
            *(uint4 *)&tb[i / 8][i % 8 * 8] =
                *(const uint4 *)&b[(base + i / 8) * n + blockIdx.x * 64 + i % 8 * 8];
        }
        __syncthreads();
        for (int depth = 0; depth < 32; depth += 16) {
            wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> fa[2];
            wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> fb[2];
            for (int i = 0; i < 2; i++) {
                wmma::load_matrix_sync(fa[i], &ta[top + i * 16][depth], 40);
                wmma::load_matrix_sync(fb[i], &tb[depth][left + i * 16], 72);
            }
            for (int i = 0; i < 2; i++)
                for (int j = 0; j < 2; j++)
                    wmma::mma_sync(acc[i][j], fa[i], fb[j], acc[i][j]);
        }
        __syncthreads();
    }
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++)
            wmma::store_matrix_sync(c + (blockIdx.y * 64 + top + i * 16) * n + blockIdx.x * 64 +
                                        left + j * 16,
                                    acc[i][j], n, wmma::mem_row_major);
}

// A 16-tap filter over a stream, with the next tile on its way while this one is filtered.
KERNEL fir_double_buffered(const float *in, const float *taps, float *out, int tiles) {
    __shared__ float window[2][256 + 16];
    float weight[16];
    for (int j = 0; j < 16; j++)
        weight[j] = taps[j];
    int t = threadIdx.x, first = blockIdx.x * tiles * 256;
    for (int tile = -1; tile < tiles; tile++) {
        if (tile + 1 < tiles)
            for (int i = t; i < 256 + 16; i += 256)
                __pipeline_memcpy_async(&window[(tile + 1) & 1][i],
                                        &in[first + (tile + 1) * 256 + i], 4);
        __pipeline_commit();
        if (tile < 0)
            continue;
        __pipeline_wait_prior(1);
        __syncthreads();
        float sum = 0;
        for (int j = 0; j < 16; j++)
            sum += weight[j] * window[tile & 1][t + j];
        out[first + tile * 256 + t] = sum;
        __syncthreads();
    }
}
