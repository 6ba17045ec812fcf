// Layers of neural networks. ../applications.jsonl holds their launches and measurements.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>
#include <stdint.h>
#define KERNEL extern "C" __global__ void

__device__ float warp_sum(float x) {
    for (int step = 16; step; step /= 2)
        x += __shfl_xor_sync(~0u, x, step);
    return x;
}

__device__ float block_sum(float x) {
    __shared__ float partial[32];
    x = warp_sum(x);
    __syncthreads();
    if (threadIdx.x % 32 == 0)
        partial[threadIdx.x / 32] = x;
    __syncthreads();
    return warp_sum(threadIdx.x % 32 < blockDim.x / 32 ? partial[threadIdx.x % 32] : 0);
}

KERNEL group_norm(const float *in, const float *gamma, const float *beta, float *out, int channels,
                  int pixels) {
    int size = channels * pixels, base = (blockIdx.y * gridDim.x + blockIdx.x) * size;
    float sum = 0, squares = 0;
    for (int i = threadIdx.x; i < size; i += blockDim.x) {
        float x = in[base + i];
        sum += x;
        squares += x * x;
    }
    float mean = block_sum(sum) / size;
    float scale = rsqrtf(block_sum(squares) / size - mean * mean + 1e-5f);
    for (int i = threadIdx.x; i < size; i += blockDim.x) {
        int c = blockIdx.x * channels + i / pixels;
        out[base + i] = (in[base + i] - mean) * scale * gamma[c] + beta[c];
    }
}

KERNEL softmax_backward(const __nv_bfloat16 *y, const __nv_bfloat16 *dy, __nv_bfloat16 *dx,
                        int columns) {
    int base = (blockIdx.x * blockDim.y + threadIdx.y) * columns;
    float dot = 0;
    for (int i = threadIdx.x; i < columns; i += 32)
        dot += __bfloat162float(y[base + i]) * __bfloat162float(dy[base + i]);
    dot = warp_sum(dot);
    for (int i = threadIdx.x; i < columns; i += 32)
        dx[base + i] = __float2bfloat16(__bfloat162float(y[base + i]) *
                                        (__bfloat162float(dy[base + i]) - dot));
}

KERNEL route_top2(const float *logits, int2 *chosen, float2 *gates, int tokens, int experts) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    if (t >= tokens)
        return;
    float first = -INFINITY, second = -INFINITY;
    int2 which = {0, 0};
    for (int e = 0; e < experts; e++) {
        float x = logits[t * experts + e];
        if (x > first) {
            second = first;
            first = x;
            which = make_int2(e, which.x);
        } else if (x > second) {
            second = x;
            which.y = e;
        }
    }
    float gate = 1 / (1 + expf(second - first));
    chosen[t] = which;
    gates[t] = make_float2(gate, 1 - gate);
}

KERNEL pixel_shuffle(const __half *in, __half *out, int width, int height, int factor, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    int x = i % (width * factor), y = i / (width * factor) % (height * factor);
    int c = i / (width * height * factor * factor);
    int plane = (c * factor + y % factor) * factor + x % factor;
    out[i] = in[(plane * height + y / factor) * width + x / factor];
}

KERNEL winograd_input(const float *in, float *out, int size, int tiles_across, int tiles) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    if (t >= tiles)
        return;
    int x = t % tiles_across * 2, y = t / tiles_across % tiles_across * 2;
    const float *p = in + (t / (tiles_across * tiles_across) * size + y) * size + x;
    float d[4][4];
    for (int i = 0; i < 4; i++) {
        d[0][i] = p[i] - p[2 * size + i];
        d[1][i] = p[size + i] + p[2 * size + i];
        d[2][i] = p[2 * size + i] - p[size + i];
        d[3][i] = p[size + i] - p[3 * size + i];
    }
    for (int j = 0; j < 4; j++) {
        out[(4 * j + 0) * tiles + t] = d[j][0] - d[j][2];
        out[(4 * j + 1) * tiles + t] = d[j][1] + d[j][2];
        out[(4 * j + 2) * tiles + t] = d[j][2] - d[j][1];
        out[(4 * j + 3) * tiles + t] = d[j][1] - d[j][3];
    }
}

KERNEL selective_scan(const float *__restrict__ x, const float *__restrict__ delta,
                      const float *__restrict__ a, const float *__restrict__ b,
                      const float *__restrict__ c, float *__restrict__ y, int width, int steps) {
    int d = blockIdx.x * blockDim.x + threadIdx.x;
    float state[16] = {0}, decay[16];
    for (int n = 0; n < 16; n++)
        decay[n] = -expf(a[d * 16 + n]);
    for (int t = blockIdx.y * steps; t < (blockIdx.y + 1) * steps; t++) {
        float dt = log1pf(expf(delta[t * width + d])), input = dt * x[t * width + d], sum = 0;
        for (int n = 0; n < 16; n++) {
            state[n] = __expf(dt * decay[n]) * state[n] + input * b[t * 16 + n];
            sum += state[n] * c[t * 16 + n];
        }
        y[t * width + d] = sum;
    }
}

KERNEL overlap_masks(const float4 *boxes, uint64_t *masks, float threshold) {
    __shared__ float4 others[64];
    others[threadIdx.x] = boxes[blockIdx.x * 64 + threadIdx.x];
    __syncthreads();
    int i = blockIdx.y * 64 + threadIdx.x;
    float4 a = boxes[i];
    uint64_t mask = 0;
    for (int j = blockIdx.x == blockIdx.y ? threadIdx.x + 1 : 0; j < 64; j++) {
        float4 b = others[j];
        float w = fmaxf(fminf(a.x + a.z, b.x + b.z) - fmaxf(a.x, b.x), 0);
        float h = fmaxf(fminf(a.y + a.w, b.y + b.w) - fmaxf(a.y, b.y), 0);
        if (w * h > threshold * (a.z * a.w + b.z * b.w - w * h))
            mask |= 1ull << j;
    }
    masks[i * gridDim.x + blockIdx.x] = mask;
}

KERNEL append_kv_cache(const uint4 *keys, const uint4 *values, const int *slots, uint4 *key_cache,
                       uint4 *value_cache, int width) {
    size_t from = (size_t)blockIdx.x * width, to = (size_t)slots[blockIdx.x] * width;
    for (int i = threadIdx.x; i < width; i += blockDim.x) {
        key_cache[to + i] = keys[from + i];
        value_cache[to + i] = values[from + i];
    }
}

KERNEL focal_loss(const float *logits, const int *labels, float *loss, int classes, int count) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        float p = 1 / (1 + expf(-logits[i]));
        if (labels[i / classes] == i % classes)
            loss[i] = -0.25f * powf(1 - p, 1.5f) * logf(p);
        else
            loss[i] = -0.75f * powf(p, 1.5f) * logf(1 - p);
    }
}

KERNEL weight_gradient(const float *x, const float *dy, float *dw, int batch, int inputs,
                       int outputs) {
    __shared__ float xs[16][64], ds[16][64];
    int id = threadIdx.y * 16 + threadIdx.x;
    float sum[4][4] = {};
    for (int first = 0; first < batch; first += 16) {
        for (int i = id; i < 1024; i += 256) {
            xs[i / 64][i % 64] = x[(first + i / 64) * inputs + blockIdx.x * 64 + i % 64];
            ds[i / 64][i % 64] = dy[(first + i / 64) * outputs + blockIdx.y * 64 + i % 64];
        }
        __syncthreads();
        for (int k = 0; k < 16; k++)
            for (int j = 0; j < 4; j++)
                for (int i = 0; i < 4; i++)
                    sum[j][i] += ds[k][threadIdx.y + 16 * j] * xs[k][threadIdx.x + 16 * i];
        __syncthreads();
    }
    for (int j = 0; j < 4; j++)
        for (int i = 0; i < 4; i++)
            dw[(blockIdx.y * 64 + threadIdx.y + 16 * j) * inputs + blockIdx.x * 64 + threadIdx.x +
               16 * i] += sum[j][i];
}

KERNEL attention_scores(const __half *q, const __half *k, float *scores, int length) {
    using namespace nvcuda::wmma;
    int row = blockIdx.z * length + blockIdx.y * 64 + threadIdx.y * 16;
    fragment<matrix_a, 16, 16, 16, __half, row_major> queries[4];
    for (int d = 0; d < 4; d++)
        load_matrix_sync(queries[d], q + row * 64 + d * 16, 64);
    for (int column = blockIdx.x * 64; column < blockIdx.x * 64 + 64; column += 16) {
        fragment<accumulator, 16, 16, 16, float> sum;
        fill_fragment(sum, 0);
        for (int d = 0; d < 4; d++) {
            fragment<matrix_b, 16, 16, 16, __half, col_major> keys;
            load_matrix_sync(keys, k + (blockIdx.z * length + column) * 64 + d * 16, 64);
            mma_sync(sum, queries[d], keys, sum);
        }
        for (int i = 0; i < sum.num_elements; i++)
            sum.x[i] *= 0.125f;
        store_matrix_sync(scores + row * length + column, sum, length, mem_row_major);
    }
}

KERNEL gradient_norm(const float4 *gradient, float *total, int count) {
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        float4 g = gradient[i];
        sum += g.x * g.x + g.y * g.y + g.z * g.z + g.w * g.w;
    }
    sum = block_sum(sum);
    if (threadIdx.x == 0)
        atomicAdd(total, sum);
}
