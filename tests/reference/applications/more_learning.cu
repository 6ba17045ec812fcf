// Layers of neural networks. ../applications.jsonl holds their launches and measurements.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>
#include <stdint.h>
#define KERNEL extern "C" __global__ void

template <class Op> __device__ float reduce_warp(float v, Op op) {
    for (int mask = 16; mask; mask /= 2)
        v = op(v, __shfl_xor_sync(~0u, v, mask));
    return v;
}

template <class Op> __device__ float reduce_block(float v, Op op) {
    __shared__ float warps[32];
    v = reduce_warp(v, op);
    if (threadIdx.x % 32 == 0)
        warps[threadIdx.x / 32] = v;
    __syncthreads();
    v = warps[0];
    for (int w = 1; w < blockDim.x / 32; w++)
        v = op(v, warps[w]);
    __syncthreads();
    return v;
}

struct Sum {
    __device__ float operator()(float a, float b) const {
        return a + b;
    }
};
struct Max {
    __device__ float operator()(float a, float b) const {
        return fmaxf(a, b);
    }
};

// Eight values per thread, held in registers between the two passes.
KERNEL add_rms_norm(const uint4 *x, uint4 *residual, const uint4 *gain, uint4 *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    uint4 a = x[i], b = residual[i], g = gain[threadIdx.x];
    half2 *values = reinterpret_cast<half2 *>(&a);
    float squares = 0;
    for (int j = 0; j < 4; j++) {
        values[j] = __hadd2(values[j], reinterpret_cast<half2 *>(&b)[j]);
        float2 v = __half22float2(values[j]);
        squares += v.x * v.x + v.y * v.y;
    }
    residual[i] = a;
    half2 scale = __float2half2_rn(rsqrtf(reduce_block(squares, Sum()) / (8 * blockDim.x) + 1e-6f));
    for (int j = 0; j < 4; j++)
        values[j] = __hmul2(__hmul2(values[j], scale), reinterpret_cast<half2 *>(&g)[j]);
    out[i] = a;
}

KERNEL swiglu(const __nv_bfloat16 *in, __nv_bfloat16 *out, int dim) {
    size_t token = blockIdx.x;
    for (int i = threadIdx.x; i < dim; i += blockDim.x) {
        float gate = in[token * 2 * dim + i], up = in[token * 2 * dim + dim + i];
        out[token * dim + i] = gate / (1.0f + expf(-gate)) * up;
    }
}

KERNEL cross_entropy(const float *logits, const int *targets, float *losses, int classes) {
    const float *row = logits + (size_t)blockIdx.x * classes;
    float top = -INFINITY, sum = 0;
    for (int i = threadIdx.x; i < classes; i += blockDim.x) {
        float next = fmaxf(top, row[i]);
        sum = sum * expf(top - next) + expf(row[i] - next);
        top = next;
    }
    float overall = reduce_block(top, Max());
    sum = reduce_block(sum * expf(top - overall), Sum());
    if (threadIdx.x == 0)
        losses[blockIdx.x] = logf(sum) + overall - row[targets[blockIdx.x]];
}

KERNEL depthwise_conv(const float *__restrict__ in, const float *__restrict__ weights,
                      float *__restrict__ out, int size) {
    int c = threadIdx.x, channels = blockDim.x, x = blockIdx.x % size, y = blockIdx.x / size,
        padded = size + 4;
    float sum = 0;
    for (int ky = 0; ky < 5; ky++)
        for (int kx = 0; kx < 5; kx++)
            sum += in[((blockIdx.y * padded + y + ky) * padded + x + kx) * channels + c] *
                   weights[(ky * 5 + kx) * channels + c];
    out[(blockIdx.y * size * size + blockIdx.x) * channels + c] = sum;
}

KERNEL global_average_pool(const float *in, float *out, int pixels, int planes) {
    int plane = blockIdx.x * blockDim.x + threadIdx.x;
    if (plane >= planes)
        return;
    float sum = 0;
    for (int i = 0; i < pixels; i++)
        sum += in[plane * pixels + i];
    out[plane] = sum / pixels;
}

KERNEL embedding_backward(const int *tokens, const float *grad, float *table, int dim) {
    int position = blockIdx.x * blockDim.y + threadIdx.y, token = tokens[position];
    for (int d = threadIdx.x; d < dim; d += blockDim.x)
        atomicAdd(&table[token * dim + d], grad[position * dim + d]);
}

KERNEL sgd_momentum(float4 *__restrict__ weights, const float4 *__restrict__ grads,
                    float4 *__restrict__ velocity, float rate, float momentum, int quads) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < quads; i += gridDim.x * blockDim.x) {
        float4 w = weights[i], g = grads[i], v = velocity[i];
        v = make_float4(momentum * v.x + g.x, momentum * v.y + g.y, momentum * v.z + g.z,
                        momentum * v.w + g.w);
        velocity[i] = v;
        weights[i] =
            make_float4(w.x - rate * v.x, w.y - rate * v.y, w.z - rate * v.z, w.w - rate * v.w);
    }
}

KERNEL gemv_int8(const int4 *__restrict__ weights, const int4 *__restrict__ x, const float *scales,
                 float *y, int chunks) {
    int row = blockIdx.x * 8 + threadIdx.x / 32, sum = 0;
    for (int i = threadIdx.x % 32; i < chunks; i += 32) {
        int4 w = weights[row * chunks + i], v = x[i];
        sum = __dp4a(w.x, v.x, __dp4a(w.y, v.y, __dp4a(w.z, v.z, __dp4a(w.w, v.w, sum))));
    }
    sum = __reduce_add_sync(~0u, sum);
    if (threadIdx.x % 32 == 0)
        y[row] = sum * scales[row];
}

KERNEL quantise_rows(const float *in, int8_t *out, float *scales, int cols) {
    size_t row = (size_t)blockIdx.x * cols;
    float largest = 0;
    for (int i = threadIdx.x; i < cols; i += blockDim.x)
        largest = fmaxf(largest, fabsf(in[row + i]));
    largest = reduce_block(largest, Max());
    if (threadIdx.x == 0)
        scales[blockIdx.x] = largest / 127;
    for (int i = threadIdx.x; i < cols; i += blockDim.x)
        out[row + i] = __float2int_rn(in[row + i] * (127 / largest));
}

// One new token per sequence attends to a cache of its own length. A block per head.
KERNEL attention_decode(const half2 *q, const half2 *keys, const half *values, const int *extra,
                        half *out, int capacity) {
    extern __shared__ float scores[];
    int head = blockIdx.y * gridDim.x + blockIdx.x, length = 256 + extra[blockIdx.y],
        lane = threadIdx.x % 32;
    half2 q0 = q[head * 64 + lane], q1 = q[head * 64 + 32 + lane];
    for (int t = threadIdx.x / 32; t < length; t += 4) {
        const half2 *key = keys + ((size_t)head * capacity + t) * 64;
        float2 product = __half22float2(__hfma2(q0, key[lane], __hmul2(q1, key[32 + lane])));
        float score = reduce_warp(product.x + product.y, Sum());
        if (lane == 0)
            scores[t] = __expf(score * 0.088f);
    }
    __syncthreads();
    float sum = 0, total = 0;
    for (int t = 0; t < length; t++) {
        sum += scores[t] * __half2float(values[((size_t)head * capacity + t) * 128 + threadIdx.x]);
        total += scores[t];
    }
    out[head * 128 + threadIdx.x] = __float2half(sum / total);
}

KERNEL lstm_cell(const float *gates, float *cell, float *hidden, int size) {
    int j = blockIdx.x * blockDim.x + threadIdx.x, at = blockIdx.y * size + j;
    const float *g = gates + blockIdx.y * 4 * size + j;
    auto sigmoid = [](float v) { return 1.0f / (1.0f + expf(-v)); };
    float c = sigmoid(g[size]) * cell[at] + sigmoid(g[0]) * tanhf(g[2 * size]);
    cell[at] = c;
    hidden[at] = sigmoid(g[3 * size]) * tanhf(c);
}

// The mask comes from a counter-based generator of ten multiply rounds.
KERNEL dropout(const float4 *in, float4 *out, uint32_t seed, float p) {
    uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
    uint4 r = {i, 0, 0, 0};
    for (uint32_t round = 0, k0 = seed, k1 = 0; round < 10;
         round++, k0 += 0x9e3779b9, k1 += 0xbb67ae85)
        r = {__umulhi(0xcd9e8d57, r.z) ^ r.y ^ k0, 0xcd9e8d57 * r.z,
             __umulhi(0xd2511f53, r.x) ^ r.w ^ k1, 0xd2511f53 * r.x};
    float4 v = in[i];
    float scale = 1 / (1 - p);
    auto keep = [&](float value, uint32_t bits) {
        return bits * 0x1p-32f > p ? value * scale : 0.0f;
    };
    out[i] = make_float4(keep(v.x, r.x), keep(v.y, r.y), keep(v.z, r.z), keep(v.w, r.w));
}

// C = A * B^T in bfloat16: 128x64 per block, 32x64 per warp, two stages of 64.
KERNEL linear_bf16(const __nv_bfloat16 *a, const __nv_bfloat16 *b, float *c, int n, int k) {
    using namespace nvcuda::wmma;
    extern __shared__ __align__(128) __nv_bfloat16 stages[][192][72];
    int warp = threadIdx.x / 32;
    auto fetch = [&](int step) {
#pragma unroll
        for (int pass = 0; pass < 12; pass++) {
            int row = pass * 16 + threadIdx.x / 8, col = threadIdx.x % 8 * 8;
            const __nv_bfloat16 *from =
                pass < 8 ? a + (blockIdx.y * 128 + row) * k : b + (blockIdx.x * 64 + row - 128) * k;
            __pipeline_memcpy_async(&stages[step & 1][row][col], from + step * 64 + col, 16);
        }
        __pipeline_commit();
    };
    fragment<accumulator, 16, 16, 16, float> acc[2][4];
    for (int i = 0; i < 8; i++)
        fill_fragment(acc[i / 4][i % 4], 0.0f);
    fetch(0);
    for (int step = 0; step < k / 64; step++) {
        __pipeline_wait_prior(0);
        __syncthreads();
        if (step + 1 < k / 64)
            fetch(step + 1);
#pragma unroll
        for (int depth = 0; depth < 64; depth += 16) {
            fragment<matrix_a, 16, 16, 16, __nv_bfloat16, row_major> fa[2];
            fragment<matrix_b, 16, 16, 16, __nv_bfloat16, col_major> fb;
            for (int i = 0; i < 2; i++)
                load_matrix_sync(fa[i], &stages[step & 1][warp * 32 + i * 16][depth], 72);
            for (int j = 0; j < 4; j++) {
                load_matrix_sync(fb, &stages[step & 1][128 + j * 16][depth], 72);
                for (int i = 0; i < 2; i++)
                    mma_sync(acc[i][j], fa[i], fb, acc[i][j]);
            }
        }
    }
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 4; j++)
            store_matrix_sync(c + (blockIdx.y * 128 + warp * 32 + i * 16) * n + blockIdx.x * 64 +
                                  j * 16,
                              acc[i][j], n, mem_row_major);
}

// Each warp keeps 16 queries in registers and finds their best score among all keys of 64 values.
KERNEL best_match_mma(const uint32_t *queries, const uint4 *keys, float *best, int count) {
    __shared__ __align__(16) uint32_t tile[64][36];
    int lane = threadIdx.x % 32, row = blockIdx.x * 64 + threadIdx.x / 32 * 16 + lane / 4;
    uint32_t a[4][4];
    for (int k = 0; k < 4; k++)
        for (int r = 0; r < 4; r++)
            a[k][r] = queries[(row + r % 2 * 8) * 32 + k * 8 + r / 2 * 4 + lane % 4];
    float upper = 0, lower = 0;
    for (int base = 0; base < count; base += 64) {
        for (int i = threadIdx.x; i < 512; i += 128)
            *(uint4 *)&tile[i / 8][i % 8 * 4] = keys[base * 8 + i];
        __syncthreads();
        for (int j = 0; j < 8; j++) {
            float c[4] = {};
            for (int k = 0; k < 4; k++) {
                const uint32_t *b = &tile[j * 8 + lane / 4][k * 8 + lane % 4];
                asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, "
                    "{%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                    : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
                    : "r"(a[k][0]), "r"(a[k][1]), "r"(a[k][2]), "r"(a[k][3]), "r"(b[0]), "r"(b[4]));
            }
            upper = fmaxf(upper, fmaxf(c[0], c[1]));
            lower = fmaxf(lower, fmaxf(c[2], c[3]));
        }
        __syncthreads();
    }
    for (int mask = 1; mask < 4; mask *= 2) {
        upper = fmaxf(upper, __shfl_xor_sync(~0u, upper, mask));
        lower = fmaxf(lower, __shfl_xor_sync(~0u, lower, mask));
    }
    if (lane % 4 == 0) {
        best[row] = upper;
        best[row + 8] = lower;
    }
}
