// Layers of neural networks. ../applications.jsonl holds their launches and measurements.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <stdint.h>
#define KERNEL extern "C" __global__ void

__device__ float warp_sum(float v) {
    for (int offset = 16; offset > 0; offset >>= 1)
        v += __shfl_xor_sync(0xffffffff, v, offset);
    return v;
}

__device__ float block_sum(float v) {
    __shared__ float partial[32];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    v = warp_sum(v);
    __syncthreads();
    if (lane == 0)
        partial[warp] = v;
    __syncthreads();
    return warp_sum(lane < blockDim.x / 32 ? partial[lane] : 0.0f);
}

KERNEL layer_norm(const float *x, const float *gamma, const float *beta, float *y, int cols) {
    x += (size_t)blockIdx.x * cols;
    y += (size_t)blockIdx.x * cols;
    float sum = 0;
    for (int i = threadIdx.x; i < cols; i += blockDim.x)
        sum += x[i];
    float mean = block_sum(sum) / cols, squares = 0;
    for (int i = threadIdx.x; i < cols; i += blockDim.x)
        squares += (x[i] - mean) * (x[i] - mean);
    float scale = rsqrtf(block_sum(squares) / cols + 1e-5f);
    for (int i = threadIdx.x; i < cols; i += blockDim.x)
        y[i] = (x[i] - mean) * scale * gamma[i] + beta[i];
}

KERNEL bias_gelu_half2(const half2 *x, const half2 *bias, half2 *y, int cols, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float2 v = __half22float2(__hadd2(x[i], bias[i % cols]));
    v.x = 0.5f * v.x * (1.0f + tanhf(0.79788456f * (v.x + 0.044715f * v.x * v.x * v.x)));
    v.y = 0.5f * v.y * (1.0f + tanhf(0.79788456f * (v.y + 0.044715f * v.y * v.y * v.y)));
    y[i] = __float22half2_rn(v);
}

KERNEL adam_step(float *weights, const float *grads, float *m, float *v, float rate, float beta1,
                 float beta2, float correction1, float correction2, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float g = grads[i];
    float mi = beta1 * m[i] + (1 - beta1) * g, vi = beta2 * v[i] + (1 - beta2) * g * g;
    m[i] = mi;
    v[i] = vi;
    weights[i] -= rate * (mi / correction1) / (sqrtf(vi / correction2) + 1e-8f);
}

KERNEL embedding_lookup(const int *tokens, const float *table, const float *positions, float *out,
                        int dim, int length) {
    int token = tokens[blockIdx.x], position = blockIdx.x % length;
    for (int d = threadIdx.x; d < dim; d += blockDim.x)
        out[(size_t)blockIdx.x * dim + d] =
            table[(size_t)token * dim + d] + positions[position * dim + d];
}

KERNEL conv2d_direct(const float *__restrict__ in, const float *__restrict__ weights,
                     float *__restrict__ out, int channels, int filters, int height, int width) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int image = blockIdx.z / filters, filter = blockIdx.z % filters;
    if (x >= width || y >= height)
        return;
    float sum = 0;
    for (int c = 0; c < channels; c++)
        for (int dy = -1; dy <= 1; dy++)
            for (int dx = -1; dx <= 1; dx++) {
                int iy = y + dy, ix = x + dx;
                if (iy >= 0 && iy < height && ix >= 0 && ix < width)
                    sum += in[((image * channels + c) * height + iy) * width + ix] *
                           weights[(filter * channels + c) * 9 + (dy + 1) * 3 + dx + 1];
            }
    out[(blockIdx.z * height + y) * width + x] = fmaxf(sum, 0.0f);
}

KERNEL max_pool(const float *in, float *out, int height, int width, int total) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= total)
        return;
    int out_w = width / 2, out_h = height / 2;
    int x = i % out_w, y = i / out_w % out_h, plane = i / (out_w * out_h);
    float best = -INFINITY;
    for (int iy = max(2 * y - 1, 0); iy < min(2 * y + 2, height); iy++)
        for (int ix = max(2 * x - 1, 0); ix < min(2 * x + 2, width); ix++)
            best = fmaxf(best, in[(plane * height + iy) * width + ix]);
    out[i] = best;
}

// One warp per output; eight 4-bit weights per word, and a scale per 128 weights.
KERNEL gemv_int4(const uint32_t *__restrict__ weights, const half *__restrict__ scales,
                 const half *__restrict__ x, half *y, int cols) {
    int row = blockIdx.x * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int word = threadIdx.x; word < cols / 8; word += 32) {
        uint32_t packed = weights[row * (cols / 8) + word];
        float scale = __half2float(scales[row * (cols / 128) + word / 16]);
        uint4 raw = reinterpret_cast<const uint4 *>(x)[word];
        const half *values = reinterpret_cast<const half *>(&raw);
#pragma unroll
        for (int j = 0; j < 8; j++)
            sum += scale * ((int)(packed >> 4 * j & 15) - 8) * __half2float(values[j]);
    }
    sum = warp_sum(sum);
    if (threadIdx.x == 0)
        y[row] = __float2half(sum);
}

// A thread per query, with keys and values staged in tiles and a running softmax. Causal.
KERNEL attention_causal(const float *q, const float *k, const float *v, float *out, int length) {
    constexpr int DIM = 32, TILE = 64;
    __shared__ float keys[TILE][DIM], values[TILE][DIM];
    size_t head = (size_t)blockIdx.y * length * DIM;
    int row = blockIdx.x * TILE + threadIdx.x;
    float query[DIM], acc[DIM] = {}, top = -INFINITY, total = 0;
    for (int d = 0; d < DIM; d++)
        query[d] = q[head + row * DIM + d] * 0.1767767f;
    for (int start = 0; start <= blockIdx.x * TILE; start += TILE) {
        for (int i = threadIdx.x; i < TILE * DIM; i += TILE) {
            keys[i / DIM][i % DIM] = k[head + start * DIM + i];
            values[i / DIM][i % DIM] = v[head + start * DIM + i];
        }
        __syncthreads();
        for (int j = 0; j < TILE && start + j <= row; j++) {
            float score = 0;
            for (int d = 0; d < DIM; d++)
                score += query[d] * keys[j][d];
            float next = fmaxf(top, score), keep = __expf(top - next), p = __expf(score - next);
            total = total * keep + p;
            for (int d = 0; d < DIM; d++)
                acc[d] = acc[d] * keep + p * values[j][d];
            top = next;
        }
        __syncthreads();
    }
    for (int d = 0; d < DIM; d++)
        out[head + row * DIM + d] = acc[d] / total;
}

KERNEL rotary_embedding(__nv_bfloat16 *x, int heads, int dim) {
    __nv_bfloat16 *head = x + ((size_t)blockIdx.x * heads + blockIdx.y) * dim;
    int i = threadIdx.x;
    float angle = blockIdx.x * __powf(10000.0f, -2.0f * i / dim), s, c;
    __sincosf(angle, &s, &c);
    float a = __bfloat162float(head[i]), b = __bfloat162float(head[i + dim / 2]);
    head[i] = __float2bfloat16(a * c - b * s);
    head[i + dim / 2] = __float2bfloat16(a * s + b * c);
}

KERNEL batch_norm_statistics(const float *x, float *mean, float *variance, int batch, int pixels) {
    float sum = 0, squares = 0;
    for (int n = 0; n < batch; n++)
        for (int i = threadIdx.x; i < pixels; i += blockDim.x) {
            float v = x[((size_t)n * gridDim.x + blockIdx.x) * pixels + i];
            sum += v;
            squares += v * v;
        }
    sum = block_sum(sum) / (batch * pixels);
    squares = block_sum(squares) / (batch * pixels);
    if (threadIdx.x == 0) {
        mean[blockIdx.x] = sum;
        variance[blockIdx.x] = squares - sum * sum;
    }
}

KERNEL im2col(const float *image, float *columns, int channels, int size, int window) {
    int out = size - window + 1, i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= channels * out * out)
        return;
    int x = i % out, y = i / out % out, c = i / out / out;
    for (int ky = 0; ky < window; ky++)
        for (int kx = 0; kx < window; kx++)
            columns[(((c * window + ky) * window + kx) * out + y) * out + x] =
                image[(c * size + y + ky) * size + x + kx];
}

KERNEL gemm_dp4a(const int *__restrict__ a, const int *__restrict__ b, int *c, int n, int words) {
    int col = blockIdx.x * blockDim.x + threadIdx.x,
        row = (blockIdx.y * blockDim.y + threadIdx.y) * 4;
    int sum[4] = {};
    for (int k = 0; k < words; k++) {
        int right = b[k * n + col];
        for (int r = 0; r < 4; r++)
            sum[r] = __dp4a(a[(row + r) * words + k], right, sum[r]);
    }
    for (int r = 0; r < 4; r++)
        c[(row + r) * n + col] = sum[r];
}
