// Recommenders, language models and training. ../applications.jsonl holds their launches.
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

// The scores must not be negative, so that their bits sort as they do.
__device__ int block_argmax(float score, int index) {
    __shared__ unsigned long long partial[32];
    unsigned long long best = (unsigned long long)__float_as_uint(score) << 32 | index;
    for (int step = 16; step; step /= 2)
        best = max(best, __shfl_xor_sync(~0u, best, step));
    __syncthreads();
    if (threadIdx.x % 32 == 0)
        partial[threadIdx.x / 32] = best;
    __syncthreads();
    best = threadIdx.x % 32 < blockDim.x / 32 ? partial[threadIdx.x % 32] : 0;
    for (int step = 16; step; step /= 2)
        best = max(best, __shfl_xor_sync(~0u, best, step));
    return (uint32_t)best;
}

KERNEL dot_interaction(const __half *features, __half *out, int samples) {
    using namespace nvcuda::wmma;
    __shared__ __align__(32) float products[4][32][36];
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32, sample = blockIdx.x * 4 + warp;
    if (sample >= samples)
        return;
    const __half *x = features + sample * 32 * 128;
    fragment<accumulator, 16, 16, 16, float> sums[3];
    for (int t = 0; t < 3; t++)
        fill_fragment(sums[t], 0);
    for (int k = 0; k < 128; k += 16) {
        fragment<matrix_a, 16, 16, 16, __half, row_major> a[2];
        fragment<matrix_b, 16, 16, 16, __half, col_major> b[2];
        for (int t = 0; t < 2; t++) {
            load_matrix_sync(a[t], x + t * 16 * 128 + k, 128);
            load_matrix_sync(b[t], x + t * 16 * 128 + k, 128);
        }
        for (int t = 0; t < 3; t++)
            mma_sync(sums[t], a[(t + 1) / 2], b[t / 2], sums[t]);
    }
    for (int t = 0; t < 3; t++)
        store_matrix_sync(&products[warp][(t + 1) / 2 * 16][t / 2 * 16], sums[t], 36,
                          mem_row_major);
    __syncwarp();
    for (int row = 1; row < 32; row++)
        if (lane < row)
            out[sample * 496 + row * (row - 1) / 2 + lane] = products[warp][row][lane];
}

KERNEL factorisation_machine(const int *ids, const float *linear, const float *factors, float *out,
                             int samples, int fields) {
    int sample = blockIdx.x * blockDim.y + threadIdx.y;
    if (sample >= samples)
        return;
    float sum = 0, squares = 0, first_order = 0;
    for (int f = 0; f < fields; f++) {
        int id = ids[sample * fields + f];
        float v = factors[id * 32 + threadIdx.x];
        sum += v;
        squares += v * v;
    }
    for (int f = threadIdx.x; f < fields; f += 32)
        first_order += linear[ids[sample * fields + f]];
    float logit = warp_sum(first_order + 0.5f * (sum * sum - squares));
    if (threadIdx.x == 0)
        out[sample] = 1 / (1 + expf(-logit));
}

KERNEL pairwise_ranking_step(const int *who, const int2 *pairs, float *users, float *items,
                             int triples, float rate, float decay) {
    int lane = threadIdx.x % 32, warps = gridDim.x * blockDim.x / 32;
    for (int t = (blockIdx.x * blockDim.x + threadIdx.x) / 32; t < triples; t += warps) {
        float *user = users + who[t] * 64 + lane, *liked = items + pairs[t].x * 64 + lane;
        float *other = items + pairs[t].y * 64 + lane, u[2], p[2], q[2], margin = 0;
        for (int k = 0; k < 2; k++) {
            u[k] = user[32 * k];
            p[k] = liked[32 * k];
            q[k] = other[32 * k];
            margin += u[k] * (p[k] - q[k]);
        }
        float g = 1 / (1 + __expf(warp_sum(margin)));
        for (int k = 0; k < 2; k++) {
            atomicAdd(user + 32 * k, rate * (g * (p[k] - q[k]) - decay * u[k]));
            atomicAdd(liked + 32 * k, rate * (g * u[k] - decay * p[k]));
            atomicAdd(other + 32 * k, rate * (-g * u[k] - decay * q[k]));
        }
    }
}

KERNEL shifted_windows(const __half *in, __half *out, int size, int channels, int window,
                       int shift) {
    int x = blockIdx.x, y = blockIdx.y, image = blockIdx.z, across = size / window;
    int from = (image * size + (y + shift) % size) * size + (x + shift) % size;
    int tile = (image * across + y / window) * across + x / window;
    int to = (tile * window + y % window) * window + x % window;
    for (int c = threadIdx.x; c < channels; c += blockDim.x)
        out[to * channels + c] = in[from * channels + c];
}

KERNEL roi_align(const float *features, const float4 *boxes, float *out, int total, int channels,
                 int size, int pooled) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < total; i += gridDim.x * blockDim.x) {
        int px = i % pooled, py = i / pooled % pooled, c = i / pooled / pooled % channels;
        float4 box = boxes[i / pooled / pooled / channels];
        float left = box.x * 0.75f * size, bin_x = (1 + box.z * 0.25f * size) / pooled;
        float top = box.y * 0.75f * size, bin_y = (1 + box.w * 0.25f * size) / pooled, sum = 0;
        const float *plane = features + c * size * size;
        for (int sy = 0; sy < 2; sy++)
            for (int sx = 0; sx < 2; sx++) {
                float x = fminf(left + (px + 0.25f + 0.5f * sx) * bin_x, size - 1);
                float y = fminf(top + (py + 0.25f + 0.5f * sy) * bin_y, size - 1);
                int x0 = x, y0 = y, x1 = min(x0 + 1, size - 1), y1 = min(y0 + 1, size - 1);
                float u = x - x0, v = y - y0;
                sum += (1 - v) * ((1 - u) * plane[y0 * size + x0] + u * plane[y0 * size + x1]) +
                       v * ((1 - u) * plane[y1 * size + x0] + u * plane[y1 * size + x1]);
            }
        out[i] = sum / 4;
    }
}

KERNEL response_norm(const float *in, float *out, int channels, int pixels, float alpha,
                     float beta) {
    int pixel = blockIdx.x * blockDim.x + threadIdx.x;
    if (pixel >= pixels)
        return;
    const float *x = in + blockIdx.y * channels * pixels + pixel;
    float *y = out + blockIdx.y * channels * pixels + pixel;
    float window = x[0] * x[0] + x[pixels] * x[pixels];
    for (int c = 0; c < channels; c++) {
        if (c + 2 < channels)
            window += x[(c + 2) * pixels] * x[(c + 2) * pixels];
        if (c >= 3)
            window -= x[(c - 3) * pixels] * x[(c - 3) * pixels];
        y[c * pixels] = x[c * pixels] * powf(2 + alpha * window, -beta);
    }
}

KERNEL weight_norm_backward(const float *v, const float *dw, const float *gain, const float *norm,
                            float *dv, float *dgain, int columns) {
    int row = blockIdx.x, base = row * columns;
    float dot = 0;
    for (int i = threadIdx.x; i < columns; i += blockDim.x)
        dot += v[base + i] * dw[base + i];
    dot = block_sum(dot);
    float inverse = 1 / (norm[row] + 1e-6f), scale = gain[row] * inverse;
    if (threadIdx.x == 0)
        dgain[row] = dot * inverse;
    for (int i = threadIdx.x; i < columns; i += blockDim.x)
        dv[base + i] = scale * (dw[base + i] - v[base + i] * dot * inverse * inverse);
}

KERNEL guided_denoise_step(const __half2 *conditional, const __half2 *plain, __half2 *latents,
                           int pairs, float guidance, float alpha, float next_alpha) {
    float keep = sqrtf(next_alpha / alpha);
    __half2 a = __float2half2_rn(keep), g = __float2half2_rn(guidance);
    __half2 b = __float2half2_rn(sqrtf(1 - next_alpha) - keep * sqrtf(1 - alpha));
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < pairs; i += gridDim.x * blockDim.x) {
        __half2 noise = __hfma2(g, __hsub2(conditional[i], plain[i]), plain[i]);
        latents[i] = __hfma2(a, latents[i], __hmul2(b, noise));
    }
}

KERNEL sample_tokens(const __nv_bfloat16 *logits, int *tokens, int vocabulary, float temperature,
                     uint32_t seed) {
    float best = 0;
    int choice = 0;
    for (int i = threadIdx.x; i < vocabulary; i += blockDim.x) {
        uint32_t at = blockIdx.x * vocabulary + i, h = (at ^ seed) * 0x9e3779b1u;
        h = (h ^ h >> 16) * 0x85ebca6bu;
        h = (h ^ h >> 13) * 0xc2b2ae35u;
        float uniform = ((h >> 9) + 0.5f) / 8388608;
        float score = expf(__bfloat162float(logits[at]) / temperature) / -logf(uniform);
        if (score > best) {
            best = score;
            choice = i;
        }
    }
    choice = block_argmax(best, choice);
    if (threadIdx.x == 0)
        tokens[blockIdx.x] = choice;
}

KERNEL estimate_advantages(const float *rewards, const float *values, const uint8_t *alive,
                           float *advantages, int steps, int agents, float gamma, float lambda) {
    int agent = blockIdx.x * blockDim.x + threadIdx.x;
    if (agent >= agents)
        return;
    float advantage = 0, next = values[steps * agents + agent];
    for (int t = steps - 1; t >= 0; t--) {
        int i = t * agents + agent;
        float discount = alive[i] ? gamma : 0, value = values[i];
        advantage = rewards[i] + discount * (next + lambda * advantage) - value;
        advantages[i] = advantage;
        next = value;
    }
}

KERNEL ctc_forward(const float *costs, const int *labels, float *alphas, int frames, int classes,
                   int length) {
    __shared__ float previous[2][256];
    int s = threadIdx.x, states = 2 * length + 1;
    const int *text = labels + blockIdx.x * length;
    int label = s < states && s % 2 ? text[s / 2] + 1 : 0;
    bool skips = s >= 3 && label && text[s / 2 - 1] + 1 != label;
    previous[0][s] = s == 0 ? 0 : -1e30f;
    for (int t = 0; t < frames; t++) {
        __syncthreads();
        if (s >= states)
            continue;
        const float *p = previous[t % 2];
        float a = p[s], b = s ? p[s - 1] : -1e30f, c = skips ? p[s - 2] : -1e30f;
        float top = fmaxf(a, fmaxf(b, c));
        float alpha = top + logf(expf(a - top) + expf(b - top) + expf(c - top)) -
                      costs[(blockIdx.x * frames + t) * classes + label];
        previous[1 - t % 2][s] = alpha;
        alphas[(blockIdx.x * frames + t) * states + s] = alpha;
    }
}

KERNEL lora_expand(const float *low, const uint4 *adapters, const int *which, __nv_bfloat16 *out,
                   int columns, float scale) {
    __shared__ float x[16];
    int token = blockIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    if (threadIdx.x < 16)
        x[threadIdx.x] = low[token * 16 + threadIdx.x];
    __syncthreads();
    float sum = 0;
    for (int part = 0; part < 2; part++) {
        uint4 packed = adapters[(which[token] * columns + column) * 2 + part];
        const __nv_bfloat162 *w = (const __nv_bfloat162 *)&packed;
        for (int k = 0; k < 4; k++) {
            float2 pair = __bfloat1622float2(w[k]);
            sum += pair.x * x[8 * part + 2 * k] + pair.y * x[8 * part + 2 * k + 1];
        }
    }
    int i = token * columns + column;
    out[i] = __float2bfloat16(__bfloat162float(out[i]) + scale * sum);
}

KERNEL prune_two_of_four(const float4 *weights, __half2 *kept, uint8_t *positions, int groups) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= groups)
        return;
    float4 group = weights[i];
    float w[4] = {group.x, group.y, group.z, group.w};
    int first = 0, second = 1;
    for (int k = 2; k < 4; k++) {
        if (fabsf(w[k]) <= fminf(fabsf(w[first]), fabsf(w[second])))
            continue;
        if (fabsf(w[first]) < fabsf(w[second]))
            first = second;
        second = k;
    }
    kept[i] = __floats2half2_rn(w[first], w[second]);
    positions[i] = first | second << 2;
}

__device__ void mma_tf32(float *c, const uint32_t *a, const uint32_t *b) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

KERNEL dilated_conv_tf32(const float *in, const float *weights, float *out, int channels,
                         int dilation) {
    __shared__ __align__(16) float xs[64][36], ws[64][36];
    int warp = threadIdx.x / 32, group = threadIdx.x % 32 / 4, member = threadIdx.x % 4;
    int time = blockIdx.x * 64, filter = blockIdx.y * 64;
    int row = warp / 2 * 32 + group, column = warp % 2 * 32;
    float sums[2][4][4] = {};
    for (int tap = 0; tap < 3; tap++)
        for (int base = 0; base < channels; base += 32) {
            for (int i = threadIdx.x; i < 512; i += 128) {
                int r = i / 8, k = i % 8 * 4, t = time + r - tap * dilation;
                *(float4 *)&xs[r][k] = t < 0 ? make_float4(0, 0, 0, 0)
                                             : *(const float4 *)&in[t * channels + base + k];
                *(float4 *)&ws[r][k] =
                    *(const float4 *)&weights[((filter + r) * 3 + tap) * channels + base + k];
            }
            __syncthreads();
#pragma unroll
            for (int k = 0; k < 32; k += 8) {
                uint32_t a[2][4], b[4][2];
                for (int e = 0; e < 8; e++) {
                    a[e / 4][e % 4] = __float_as_uint(
                        xs[row + e / 4 * 16 + e % 2 * 8][k + member + e % 4 / 2 * 4]);
                    b[e / 2][e % 2] =
                        __float_as_uint(ws[column + e / 2 * 8 + group][k + member + e % 2 * 4]);
                }
                for (int m = 0; m < 2; m++)
                    for (int n = 0; n < 4; n++)
                        mma_tf32(sums[m][n], a[m], b[n]);
            }
            __syncthreads();
        }
    for (int m = 0; m < 2; m++)
        for (int n = 0; n < 4; n++)
            for (int h = 0; h < 2; h++)
                *(float2 *)&out[(time + row + 16 * m + 8 * h) * channels + filter + column + 8 * n +
                                2 * member] =
                    make_float2(fmaxf(sums[m][n][2 * h], 0), fmaxf(sums[m][n][2 * h + 1], 0));
}

KERNEL farthest_points(const float *clouds, float *distances, int *chosen, int points, int picks) {
    const float *cloud = clouds + blockIdx.x * points * 3;
    float *nearest = distances + blockIdx.x * points;
    int last = 0;
    for (int pick = 0; pick < picks; pick++) {
        float x = cloud[3 * last], y = cloud[3 * last + 1], z = cloud[3 * last + 2], best = 0;
        int index = 0;
        for (int i = threadIdx.x; i < points; i += blockDim.x) {
            float dx = cloud[3 * i] - x, dy = cloud[3 * i + 1] - y, dz = cloud[3 * i + 2] - z;
            float d = fminf(dx * dx + dy * dy + dz * dz, pick ? nearest[i] : 1e10f);
            nearest[i] = d;
            if (d > best) {
                best = d;
                index = i;
            }
        }
        last = block_argmax(best, index);
        if (threadIdx.x == 0)
            chosen[blockIdx.x * picks + pick] = last;
    }
}

KERNEL quantised_distances(const uint4 *codes, const float *tables, float *out, int vectors) {
    __shared__ float table[16 * 256];
    for (int i = threadIdx.x; i < 16 * 256; i += blockDim.x)
        table[i] = tables[blockIdx.y * 16 * 256 + i];
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < vectors; i += gridDim.x * blockDim.x) {
        uint4 code = codes[i];
        uint32_t words[4] = {code.x, code.y, code.z, code.w};
        float sum = 0;
#pragma unroll
        for (int m = 0; m < 16; m++)
            sum += table[m * 256 + (words[m / 4] >> m % 4 * 8 & 255)];
        out[blockIdx.y * vectors + i] = sum;
    }
}

KERNEL composite_rays(const float4 *samples, float *colours, int steps, float spacing) {
    int ray = blockIdx.x * blockDim.y + threadIdx.y, lane = threadIdx.x;
    float carried = 1, r = 0, g = 0, b = 0;
    for (int s = lane; s < steps; s += 32) {
        float4 sample = samples[ray * steps + s];
        float clear = __expf(-sample.w * spacing), through = clear;
        for (int step = 1; step < 32; step *= 2) {
            float before = __shfl_up_sync(~0u, through, step);
            if (lane >= step)
                through *= before;
        }
        float weight = carried * through / clear * (1 - clear);
        r += weight * sample.x;
        g += weight * sample.y;
        b += weight * sample.z;
        carried *= __shfl_sync(~0u, through, 31);
    }
    r = warp_sum(r);
    g = warp_sum(g);
    b = warp_sum(b);
    if (lane < 3)
        colours[3 * ray + lane] = lane == 0 ? r : lane == 1 ? g : b;
}

KERNEL adafactor_moments(const float *gradient, float *rows, float *columns, int width) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    float column = 0;
    for (int y = blockIdx.y * 32; y < blockIdx.y * 32 + 32; y++) {
        float g = gradient[y * width + x], square = g * g + 1e-30f, row = warp_sum(square);
        column += square;
        if (threadIdx.x % 32 == 0)
            atomicAdd(&rows[y], row);
    }
    atomicAdd(&columns[x], column);
}
