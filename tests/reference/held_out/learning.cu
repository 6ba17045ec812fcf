// Neural networks and optimisers. ../held_out.jsonl holds their launches and measurements.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>
#include <stdint.h>
#define KERNEL extern "C" __global__ void

using namespace nvcuda;

__device__ float warp_sum(float x) {
    for (int step = 16; step; step /= 2)
        x += __shfl_xor_sync(~0u, x, step);
    return x;
}

__device__ float block_sum(float x) {
    __shared__ float parts[32];
    x = warp_sum(x);
    __syncthreads();
    if (threadIdx.x % 32 == 0)
        parts[threadIdx.x / 32] = x;
    __syncthreads();
    return warp_sum(threadIdx.x % 32 < blockDim.x / 32 ? parts[threadIdx.x % 32] : 0);
}

KERNEL lion_update(float *master, __nv_bfloat16 *weights, float *momentum,
                   const __nv_bfloat16 *gradients, int n, float rate, float decay) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        float g = __bfloat162float(gradients[i]), m = momentum[i];
        float w = master[i] * (1 - rate * decay) - copysignf(rate, 0.9f * m + 0.1f * g);
        momentum[i] = 0.99f * m + 0.01f * g;
        master[i] = w;
        weights[i] = __float2bfloat16(w);
    }
}

KERNEL dequantise_nf4(const uint8_t *packed, const float *scales, const float *codebook,
                      __half2 *weights, int pairs) {
    __shared__ float levels[16];
    if (threadIdx.x < 16)
        levels[threadIdx.x] = codebook[threadIdx.x];
    __syncthreads();
    for (int k = 0; k < 4; k++) {
        int i = (blockIdx.x * 4 + k) * blockDim.x + threadIdx.x;
        if (i < pairs) {
            float scale = scales[i / 32];
            int byte = packed[i];
            weights[i] = __floats2half2_rn(scale * levels[byte >> 4], scale * levels[byte & 15]);
        }
    }
}

KERNEL conv_transposed(const float *in, const float *filters, float *out, int channels, int side) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int c = 0; c < channels; c++)
        for (int j = (y + 1) % 2; j < 4; j += 2)
            for (int i = (x + 1) % 2; i < 4; i += 2) {
                int u = (x + 1 - i) / 2, v = (y + 1 - j) / 2;
                if (u >= 0 && u < side && v >= 0 && v < side)
                    sum += in[(c * side + v) * side + u] *
                           filters[(c * gridDim.z + blockIdx.z) * 16 + j * 4 + i];
            }
    out[(blockIdx.z * 2 * side + y) * 2 * side + x] = fmaxf(sum, 0);
}

KERNEL excite_and_add(const __half2 *branch, const __half2 *gates, __half2 *trunk, int n,
                      int pairs, int pixels) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float2 gate = __half22float2(gates[i / (pairs * pixels) * pairs + i % pairs]);
    float2 x = __half22float2(branch[i]), skip = __half22float2(trunk[i]);
    trunk[i] = __floats2half2_rn(fmaxf(skip.x + x.x / (1 + __expf(-gate.x)), 0),
                                 fmaxf(skip.y + x.y / (1 + __expf(-gate.y)), 0));
}

KERNEL expert_matmul(const __half *tokens, const int *order, const int *experts,
                     const __half *weights, float *out, int n, int depth) {
    __shared__ __align__(32) __half a[64][72], b[64][72];
    int warp = threadIdx.x / 32, top = warp / 2 * 32, left = warp % 2 * 32;
    const __half *w = weights + ((size_t)experts[blockIdx.y] * n + blockIdx.x * 64) * depth;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[2][2];
    for (int t = 0; t < 4; t++)
        wmma::fill_fragment(sums[t / 2][t % 2], 0.0f);
    for (int k0 = 0; k0 < depth; k0 += 64) {
        for (int r = threadIdx.x / 8, c = threadIdx.x % 8 * 8; r < 64; r += 16) {
            int token = order[blockIdx.y * 64 + r];
            *(uint4 *)&a[r][c] = *(const uint4 *)&tokens[token * depth + k0 + c];
            *(uint4 *)&b[r][c] = *(const uint4 *)&w[r * depth + k0 + c];
        }
        __syncthreads();
        for (int k = 0; k < 64; k += 16) {
            wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> x[2];
            wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::col_major> y[2];
            for (int t = 0; t < 2; t++) {
                wmma::load_matrix_sync(x[t], &a[top + 16 * t][k], 72);
                wmma::load_matrix_sync(y[t], &b[left + 16 * t][k], 72);
            }
            for (int t = 0; t < 4; t++)
                wmma::mma_sync(sums[t / 2][t % 2], x[t / 2], y[t % 2], sums[t / 2][t % 2]);
        }
        __syncthreads();
    }
    float *corner = out + (blockIdx.y * 64 + top) * n + blockIdx.x * 64 + left;
    for (int t = 0; t < 4; t++)
        wmma::store_matrix_sync(corner + t / 2 * 16 * n + t % 2 * 16, sums[t / 2][t % 2], n,
                                wmma::mem_row_major);
}

__device__ void multiply_bytes(int *c, const unsigned *a, const unsigned *b) {
    asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

KERNEL pointwise_conv_int8(const unsigned *pixels, const unsigned *filters, const float *scales,
                           __half2 *out, int outputs, int words) {
    int group = threadIdx.x / 4, part = threadIdx.x % 4, first = blockIdx.y * 64;
    int row = (blockIdx.x * blockDim.y + threadIdx.y) * 16 + group, sums[8][4] = {};
    for (int k = part; k < words; k += 8) {
        const unsigned *p = pixels + row * words + k;
        unsigned a[4] = {p[0], p[8 * words], p[4], p[8 * words + 4]};
        for (int t = 0; t < 8; t++) {
            const unsigned *f = filters + (first + 8 * t + group) * words + k;
            unsigned b[2] = {f[0], f[4]};
            multiply_bytes(sums[t], a, b);
        }
    }
    for (int t = 0; t < 8; t++)
        for (int h = 0; h < 2; h++) {
            int c = first + 8 * t + 2 * part;
            out[((row + 8 * h) * outputs + c) / 2] = __floats2half2_rn(
                1e-4f * scales[c] * sums[t][2 * h], 1e-4f * scales[c + 1] * sums[t][2 * h + 1]);
        }
}

KERNEL merge_attention_splits(const float *partial, const float *log_sums, __half *out,
                              int splits) {
    const float *logs = log_sums + blockIdx.x * splits;
    float top = -INFINITY, total = 0, sum = 0;
    for (int s = 0; s < splits; s++)
        top = fmaxf(top, logs[s]);
    for (int s = 0; s < splits; s++) {
        float weight = __expf(logs[s] - top);
        total += weight;
        sum += weight * partial[(blockIdx.x * splits + s) * blockDim.x + threadIdx.x];
    }
    out[blockIdx.x * blockDim.x + threadIdx.x] = __float2half(sum / total);
}

KERNEL graph_attention(const float4 *features, const float2 *scores, const int *neighbours,
                       const int *degrees, float4 *out, int nodes, int pitch) {
    int node = blockIdx.x * blockDim.y + threadIdx.y;
    if (node >= nodes)
        return;
    float own = scores[node].x, total = 1e-9f;
    float4 sum = make_float4(0, 0, 0, 0);
    for (int e = 0; e < degrees[node]; e++) {
        int other = neighbours[node * pitch + e];
        float logit = own - scores[other].y, w = expf(logit > 0 ? logit : 0.2f * logit);
        float4 f = features[other * 32 + threadIdx.x];
        sum = make_float4(sum.x + w * f.x, sum.y + w * f.y, sum.z + w * f.z, sum.w + w * f.w);
        total += w;
    }
    out[node * 32 + threadIdx.x] =
        make_float4(sum.x / total, sum.y / total, sum.z / total, sum.w / total);
}

KERNEL distillation_loss(const __half *student, const __half *teacher, float *losses, int classes,
                         float temperature) {
    // The logits are soft-capped, so their exponentials cannot overflow.
    size_t row = (size_t)blockIdx.x * classes;
    float student_total = 0, teacher_total = 0, cross = 0;
    for (int c = threadIdx.x; c < classes; c += blockDim.x) {
        float s = __half2float(student[row + c]) / temperature;
        float t = __half2float(teacher[row + c]) / temperature, p = expf(t);
        student_total += expf(s);
        teacher_total += p;
        cross += p * (t - s);
    }
    student_total = block_sum(student_total);
    teacher_total = block_sum(teacher_total);
    cross = block_sum(cross);
    if (threadIdx.x == 0)
        losses[blockIdx.x] = cross / teacher_total + logf(student_total / teacher_total);
}

KERNEL hadamard_rotate(__half *rows, int n) {
    extern __shared__ float values[];
    __half *row = rows + (size_t)blockIdx.x * n;
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        values[i] = __half2float(row[i]);
    for (int span = 1; span < n; span *= 2) {
        __syncthreads();
        for (int k = threadIdx.x; k < n / 2; k += blockDim.x) {
            int i = 2 * k - (k & (span - 1));
            float a = values[i], b = values[i + span];
            values[i] = a + b;
            values[i + span] = a - b;
        }
    }
    __syncthreads();
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        row[i] = __float2half(values[i] * rsqrtf(n));
}

KERNEL pool_and_normalise(const __half *states, const int *lengths, float *embeddings, int pitch) {
    int length = 1 + lengths[blockIdx.x];
    float sum = 0;
    for (int t = 0; t < length; t++)
        sum += __half2float(states[(blockIdx.x * pitch + t) * blockDim.x + threadIdx.x]);
    float mean = sum / length;
    embeddings[blockIdx.x * blockDim.x + threadIdx.x] = mean * rsqrtf(block_sum(mean * mean));
}

KERNEL short_conv_silu(const __nv_bfloat16 *__restrict__ in, const float4 *__restrict__ taps,
                       __nv_bfloat16 *__restrict__ out, int channels, int chunk) {
    int c = blockIdx.x * blockDim.x + threadIdx.x, start = blockIdx.y * chunk;
    float4 w = taps[c];
    float past[3];
    for (int k = 0; k < 3; k++)
        past[k] = start + k < 3 ? 0 : __bfloat162float(in[(start + k - 3) * channels + c]);
    for (int t = start; t < start + chunk; t++) {
        float x = __bfloat162float(in[t * channels + c]);
        float y = w.x * past[0] + w.y * past[1] + w.z * past[2] + w.w * x;
        out[t * channels + c] = __float2bfloat16(y / (1 + __expf(-y)));
        past[0] = past[1];
        past[1] = past[2];
        past[2] = x;
    }
}

KERNEL late_interaction(const float *query, const float *documents, float *scores, int tokens) {
    __shared__ float q[32][129], d[8][128], best[8][32];
    int x = threadIdx.x % 32, y = threadIdx.x / 32;
    for (int i = threadIdx.x; i < 32 * 128; i += 256)
        q[i / 128][i % 128] = query[i];
    float top = -INFINITY;
    for (int t = 0; t < tokens; t += 8) {
        for (int k = x; k < 128; k += 32)
            d[y][k] = documents[(blockIdx.x * tokens + t + y) * 128 + k];
        __syncthreads();
        float dot = 0;
        for (int k = 0; k < 128; k++)
            dot += q[x][k] * d[y][k];
        top = fmaxf(top, dot);
        __syncthreads();
    }
    best[y][x] = top;
    __syncthreads();
    if (y == 0) {
        for (int k = 1; k < 8; k++)
            top = fmaxf(top, best[k][x]);
        top = warp_sum(top);
        if (x == 0)
            scores[blockIdx.x] = top;
    }
}

KERNEL extract_patches(const uint8_t *images, __half *patches, int n, int side, int patch) {
    int across = side / patch, size = 3 * patch * patch;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        int k = i % size, token = i / size, colour = k / (patch * patch);
        int x = token % across * patch + k % patch, y = token / across * patch + k / patch % patch;
        patches[i] = __float2half((images[(y * side + x) * 3 + colour] - 127.5f) * 0.0157f);
    }
}
