// Textbook and benchmark kernels. ../applications.jsonl holds their launches and measurements.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>
#include <stdint.h>
#define KERNEL extern "C" __global__ void

template <typename T> __device__ T warp_total(T value) {
    for (int step = 16; step > 0; step /= 2)
        value += __shfl_xor_sync(~0u, value, step);
    return value;
}

KERNEL matvec_thread_rows(const float *a, const float *x, float *y, int rows, int columns) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    float sum = 0;
    for (int j = 0; j < columns; j++)
        sum += a[row * columns + j] * x[j];
    y[row] = sum;
}

KERNEL matvec_thread_columns(const float *a, const float *x, float *y, int rows, int columns) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    if (column >= columns)
        return;
    for (int i = 0; i < rows; i++)
        y[column] += a[i * columns + column] * x[i];
}

KERNEL matvec_warp_rows(const float4 *__restrict__ a, const float4 *__restrict__ x, float *y,
                        int quads) {
    int row = blockIdx.x * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int j = threadIdx.x; j < quads; j += 32) {
        float4 u = a[row * quads + j], v = x[j];
        sum += u.x * v.x + u.y * v.y + u.z * v.z + u.w * v.w;
    }
    sum = warp_total(sum);
    if (threadIdx.x == 0)
        y[row] = sum;
}

KERNEL matvec_column_slices_f64(const double *a, const double *x, double *y, int columns) {
    __shared__ double slice[128];
    int column = blockIdx.x * blockDim.x + threadIdx.x, top = blockIdx.y * 128;
    for (int i = threadIdx.x; i < 128; i += blockDim.x)
        slice[i] = x[top + i];
    __syncthreads();
    double sum = 0;
#pragma unroll 8
    for (int i = 0; i < 128; i++)
        sum += a[(top + i) * columns + column] * slice[i];
    atomicAdd(y + column, sum);
}

KERNEL syrk_naive(const float *a, float *c, int n, int depth, float alpha, float beta) {
    int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * blockDim.y + threadIdx.y;
    if (i >= n || j >= n)
        return;
    c[i * n + j] *= beta;
    for (int k = 0; k < depth; k++)
        c[i * n + j] += alpha * a[i * depth + k] * a[j * depth + k];
}

KERNEL syrk_lower_tiled_f64(const double *a, double *c, int n, int depth, double alpha) {
    __shared__ double left[16][17], right[16][17];
    if (blockIdx.x > blockIdx.y)
        return;
    int tx = threadIdx.x, ty = threadIdx.y, i = blockIdx.y * 16 + ty, j = blockIdx.x * 16 + tx;
    double sum = 0;
    for (int base = 0; base < depth; base += 16) {
        left[ty][tx] = a[i * depth + base + tx];
        right[ty][tx] = a[(blockIdx.x * 16 + ty) * depth + base + tx];
        __syncthreads();
        for (int k = 0; k < 16; k++)
            sum += left[ty][k] * right[tx][k];
        __syncthreads();
    }
    if (j <= i)
        c[i * n + j] += alpha * sum;
}

KERNEL sgemm_thread_strips(const float *a, const float *b, float *c, int n, int depth) {
    __shared__ float as[64][8], bs[8][64];
    int t = threadIdx.x, column = t % 64, strip = t / 64;
    a += blockIdx.y * 64 * depth;
    b += blockIdx.x * 64;
    float sum[8] = {};
    for (int base = 0; base < depth; base += 8) {
        as[t / 8][t % 8] = a[t / 8 * depth + base + t % 8];
        bs[strip][column] = b[(base + strip) * n + column];
        __syncthreads();
        for (int k = 0; k < 8; k++) {
            float right = bs[k][column];
            for (int i = 0; i < 8; i++)
                sum[i] += as[strip * 8 + i][k] * right;
        }
        __syncthreads();
    }
    for (int i = 0; i < 8; i++)
        c[(blockIdx.y * 64 + strip * 8 + i) * n + blockIdx.x * 64 + column] = sum[i];
}

KERNEL __launch_bounds__(256)
    sgemm_vector_tiles(const float *a, const float *b, float *c, int n, int depth) {
    __shared__ __align__(16) float as[8][128], bs[8][128];
    int t = threadIdx.x, x = t % 16 * 8, y = t / 16 * 8;
    a += (blockIdx.y * 128 + t / 2) * depth + t % 2 * 4;
    b += t / 32 * n + blockIdx.x * 128 + t % 32 * 4;
    c += (blockIdx.y * 128 + y) * n + blockIdx.x * 128 + x;
    float sum[8][8] = {};
    for (int base = 0; base < depth; base += 8) {
        float4 v = *(const float4 *)(a + base);
        as[t % 2 * 4][t / 2] = v.x;
        as[t % 2 * 4 + 1][t / 2] = v.y;
        as[t % 2 * 4 + 2][t / 2] = v.z;
        as[t % 2 * 4 + 3][t / 2] = v.w;
        *(float4 *)&bs[t / 32][t % 32 * 4] = *(const float4 *)(b + base * n);
        __syncthreads();
#pragma unroll
        for (int k = 0; k < 8; k++)
            for (int i = 0; i < 8; i++)
                for (int j = 0; j < 8; j++)
                    sum[i][j] += as[k][y + i] * bs[k][x + j];
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < 8; j += 4)
            *(float4 *)(c + i * n + j) =
                make_float4(sum[i][j], sum[i][j + 1], sum[i][j + 2], sum[i][j + 3]);
}

KERNEL dgemm_thread_tiles(const double *a, const double *b, double *c, int n, int depth) {
    __shared__ double as[64][17], bs[16][64];
    int tx = threadIdx.x, ty = threadIdx.y, top = blockIdx.y * 64, left = blockIdx.x * 64;
    double sum[4][4] = {};
    for (int base = 0; base < depth; base += 16) {
        for (int i = 0; i < 64; i += 16) {
            as[ty + i][tx] = a[(top + ty + i) * depth + base + tx];
            bs[ty][tx + i] = b[(base + ty) * n + left + tx + i];
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++)
                    sum[i][j] += as[ty + 16 * i][k] * bs[k][tx + 16 * j];
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            c[(top + ty + 16 * i) * n + left + tx + 16 * j] = sum[i][j];
}

KERNEL sgemm_split_k(const float *a, const float *b, float *c, int n, int depth) {
    __shared__ float as[32][32], bs[32][32];
    int tx = threadIdx.x, ty = threadIdx.y, top = blockIdx.y * 32, column = blockIdx.x * 32 + tx;
    int share = depth / gridDim.z, first = blockIdx.z * share;
    float sum[4] = {};
    for (int base = first; base < first + share; base += 32) {
        for (int i = 0; i < 32; i += 8) {
            as[ty + i][tx] = a[(top + ty + i) * depth + base + tx];
            bs[ty + i][tx] = b[(base + ty + i) * n + column];
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < 32; k++)
            for (int i = 0; i < 4; i++)
                sum[i] += as[ty + 8 * i][k] * bs[k][tx];
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        atomicAdd(c + (top + ty + 8 * i) * n + column, sum[i]);
}

KERNEL matmul_batched_blocks(const float *a, const float *b, float *c, int n) {
    extern __shared__ float operands[];
    int t = threadIdx.y * n + threadIdx.x, at = blockIdx.x * n * n + t;
    float *as = operands, *bs = operands + n * n;
    as[t] = a[at];
    bs[t] = b[at];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += as[threadIdx.y * n + k] * bs[k * n + threadIdx.x];
    c[at] = sum;
}

KERNEL matmul_batched_3x3_f64(const double *__restrict__ a, const double *__restrict__ b,
                              double *__restrict__ c, int count) {
    int m = blockIdx.x * blockDim.x + threadIdx.x;
    if (m >= count)
        return;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            double sum = 0;
            for (int k = 0; k < 3; k++)
                sum += a[9 * m + 3 * i + k] * b[9 * m + 3 * k + j];
            c[9 * m + 3 * i + j] = sum;
        }
}

KERNEL wmma_global_tiles(const half *a, const half *b, float *c, int n, int depth) {
    using namespace nvcuda::wmma;
    int warp = threadIdx.x / 32;
    int top = blockIdx.y * 64 + warp / 2 * 32, left = blockIdx.x * 64 + warp % 2 * 32;
    fragment<matrix_a, 16, 16, 16, half, row_major> as[2];
    fragment<matrix_b, 16, 16, 16, half, col_major> bs[2];
    fragment<accumulator, 16, 16, 16, float> sum[2][2];
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++)
            fill_fragment(sum[i][j], 0.0f);
    for (int k = 0; k < depth; k += 16) {
        for (int i = 0; i < 2; i++) {
            load_matrix_sync(as[i], a + (top + 16 * i) * depth + k, depth);
            load_matrix_sync(bs[i], b + (left + 16 * i) * depth + k, depth);
        }
        for (int i = 0; i < 2; i++)
            for (int j = 0; j < 2; j++)
                mma_sync(sum[i][j], as[i], bs[j], sum[i][j]);
    }
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++)
            store_matrix_sync(c + (top + 16 * i) * n + left + 16 * j, sum[i][j], n, mem_row_major);
}

KERNEL lu_update_interior(float *m, int n, int offset) {
    __shared__ float upper[16][16], lower[16][16];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = offset + (blockIdx.y + 1) * 16 + ty, column = offset + (blockIdx.x + 1) * 16 + tx;
    upper[ty][tx] = m[(offset + ty) * n + column];
    lower[ty][tx] = m[row * n + offset + tx];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 16; k++)
        sum += lower[ty][k] * upper[k][tx];
    m[row * n + column] -= sum;
}

KERNEL convolve_rows(const float *__restrict__ in, const float *__restrict__ taps,
                     float *__restrict__ out, int width) {
    __shared__ float tile[4][160];
    int tx = threadIdx.x, ty = threadIdx.y;
    int x = blockIdx.x * 128 + tx, row = (blockIdx.y * 4 + ty) * width;
    for (int i = 0; i < 10; i++) {
        int from = x + 16 * (i - 1);
        tile[ty][tx + 16 * i] = from >= 0 && from < width ? in[row + from] : 0;
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < 8; i++) {
        float sum = 0;
        for (int k = 0; k < 17; k++)
            sum += taps[k] * tile[ty][tx + 16 * i + 8 + k];
        out[row + x + 16 * i] = sum;
    }
}

KERNEL convolve_columns(const float *__restrict__ in, const float *__restrict__ taps,
                        float *__restrict__ out, int width, int height) {
    __shared__ float tile[16][81];
    int tx = threadIdx.x, ty = threadIdx.y, x = blockIdx.x * 16 + tx, y = blockIdx.y * 64 + ty;
    for (int i = 0; i < 10; i++) {
        int from = y + 8 * (i - 1);
        tile[tx][ty + 8 * i] = from >= 0 && from < height ? in[from * width + x] : 0;
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < 8; i++) {
        float sum = 0;
        for (int k = 0; k < 17; k++)
            sum += taps[k] * tile[tx][ty + 8 * i + k];
        out[(y + 8 * i) * width + x] = sum;
    }
}

KERNEL convolve_1d_naive(const float *in, const float *taps, float *out, int n, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float sum = 0;
    for (int k = 0; k < count; k++) {
        int from = i - count / 2 + k;
        if (from >= 0 && from < n)
            sum += in[from] * taps[k];
    }
    out[i] = sum;
}

KERNEL stencil_7_cubes_f64(const double *in, double *out, int n, double centre, double side) {
    __shared__ double cube[8][8][8];
    int tx = threadIdx.x, ty = threadIdx.y, tz = threadIdx.z;
    int x = blockIdx.x * 6 + tx, y = blockIdx.y * 6 + ty, z = blockIdx.z * 6 + tz;
    if (x < n && y < n && z < n)
        cube[tz][ty][tx] = in[(z * n + y) * n + x];
    __syncthreads();
    if (min(tx, min(ty, tz)) < 1 || max(tx, max(ty, tz)) > 6 || max(x, max(y, z)) >= n - 1)
        return;
    out[(z * n + y) * n + x] =
        centre * cube[tz][ty][tx] +
        side * (cube[tz][ty][tx - 1] + cube[tz][ty][tx + 1] + cube[tz][ty - 1][tx] +
                cube[tz][ty + 1][tx] + cube[tz - 1][ty][tx] + cube[tz + 1][ty][tx]);
}

KERNEL stencil_27(const float *in, float *out, int n, float centre, float face, float edge,
                  float corner) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y,
        z = blockIdx.z * blockDim.z + threadIdx.z;
    if (min(x, min(y, z)) < 1 || max(x, max(y, z)) >= n - 1)
        return;
    float shells[4] = {};
#pragma unroll
    for (int dz = -1; dz <= 1; dz++)
        for (int dy = -1; dy <= 1; dy++)
            for (int dx = -1; dx <= 1; dx++)
                shells[dx * dx + dy * dy + dz * dz] += in[((z + dz) * n + y + dy) * n + x + dx];
    out[(z * n + y) * n + x] =
        centre * shells[0] + face * shells[1] + edge * shells[2] + corner * shells[3];
}

KERNEL hotspot(const float *power, const float *in, float *out, int n, int steps, float rate,
               float ambient) {
    __shared__ float heat[2][16][16];
    int tx = threadIdx.x, ty = threadIdx.y, inner = 16 - 2 * steps;
    int x = blockIdx.x * inner - steps + tx, y = blockIdx.y * inner - steps + ty;
    bool inside = x >= 0 && y >= 0 && x < n && y < n;
    int margin = min(min(tx, 15 - tx), min(ty, 15 - ty));
    int west = tx - (x > 0), east = tx + (x < n - 1), up = ty - (y > 0), down = ty + (y < n - 1);
    float source = inside ? power[y * n + x] : 0, value = inside ? in[y * n + x] : 0;
    for (int step = 0; step < steps; step++) {
        float(*old)[16] = heat[step & 1];
        old[ty][tx] = value;
        __syncthreads();
        if (inside && margin > step)
            value += rate * (source + 0.1f * (old[up][tx] + old[down][tx] - 2 * value) +
                             0.12f * (old[ty][west] + old[ty][east] - 2 * value) +
                             0.01f * (ambient - value));
    }
    if (inside && margin >= steps)
        out[y * n + x] = value;
}

KERNEL pathfinder(const int *wall, const int *in, int *out, int columns, int steps) {
    __shared__ int previous[256];
    int t = threadIdx.x, x = blockIdx.x * (256 - 2 * steps) - steps + t, margin = min(t, 255 - t);
    bool inside = x >= 0 && x < columns;
    int cost = inside ? in[x] : 0, west = t - (x > 0), east = t + (x < columns - 1);
    for (int step = 0; step < steps; step++) {
        previous[t] = cost;
        __syncthreads();
        if (inside && margin > step)
            cost = min(cost, min(previous[west], previous[east])) + wall[step * columns + x];
        __syncthreads();
    }
    if (inside && margin >= steps)
        out[x] = cost;
}

KERNEL srad_coefficients(const float *image, float *north, float *south, float *west, float *east,
                         float *coefficient, int n, float speckle) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int i = y * n + x;
    float here = image[i];
    float dn = image[max(y - 1, 0) * n + x] - here, ds = image[min(y + 1, n - 1) * n + x] - here;
    float dw = image[y * n + max(x - 1, 0)] - here, de = image[y * n + min(x + 1, n - 1)] - here;
    here += 0.01f;
    float gradient = (dn * dn + ds * ds + dw * dw + de * de) / (here * here);
    float laplacian = (dn + ds + dw + de) / here, mean = 1 + 0.25f * laplacian;
    float q = (0.5f * gradient - laplacian * laplacian / 16) / (mean * mean);
    coefficient[i] = __saturatef(1 / (1 + (q - speckle) / (speckle * (1 + speckle))));
    north[i] = dn;
    south[i] = ds;
    west[i] = dw;
    east[i] = de;
}

KERNEL mri_q(const float4 *__restrict__ samples, const float *x, const float *y, const float *z,
             float2 *q, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float px = x[i], py = y[i], pz = z[i], real = 0, imaginary = 0;
    for (int k = 0; k < count; k++) {
        float4 s = samples[k];
        float phase = 6.2831853f * (s.x * px + s.y * py + s.z * pz);
        real += s.w * __cosf(phase);
        imaginary += s.w * __sinf(phase);
    }
    q[i] = make_float2(real, imaginary);
}

KERNEL dot_product_f64(const double *a, const double *b, double *partial, int n) {
    extern __shared__ double sums[];
    int t = threadIdx.x;
    double sum = 0;
    for (int i = blockIdx.x * blockDim.x + t; i < n; i += gridDim.x * blockDim.x)
        sum += a[i] * b[i];
    sums[t] = sum;
    __syncthreads();
    for (int step = blockDim.x / 2; step > 0; step /= 2) {
        if (t < step)
            sums[t] += sums[t + step];
        __syncthreads();
    }
    if (t == 0)
        partial[blockIdx.x] = sums[0];
}

KERNEL dot_product_half2(const half2 *a, const half2 *b, float *total, int pairs) {
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < pairs; i += gridDim.x * blockDim.x) {
        float2 product = __half22float2(__hmul2(a[i], b[i]));
        sum += product.x + product.y;
    }
    sum = warp_total(sum);
    if (threadIdx.x % 32 == 0)
        atomicAdd(total, sum);
}

KERNEL argmax_rows(const float *logits, int *choice, int columns) {
    __shared__ float values[1024];
    __shared__ int places[1024];
    int t = threadIdx.x, place = 0;
    float best = -INFINITY;
    for (int j = t; j < columns; j += blockDim.x) {
        float v = logits[blockIdx.x * columns + j];
        if (v > best) {
            best = v;
            place = j;
        }
    }
    values[t] = best;
    places[t] = place;
    for (int step = blockDim.x / 2; step > 0; step /= 2) {
        __syncthreads();
        if (t < step && values[t + step] > values[t]) {
            values[t] = values[t + step];
            places[t] = places[t + step];
        }
    }
    if (t == 0)
        choice[blockIdx.x] = places[0];
}

KERNEL softmax_online(const float *in, float *out, int columns) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * columns, lane = threadIdx.x % 32;
    float top = -1e30f, sum = 0;
    for (int j = lane; j < columns; j += 32) {
        float v = in[row + j], next = fmaxf(top, v);
        sum = sum * expf(top - next) + expf(v - next);
        top = next;
    }
    for (int step = 16; step > 0; step /= 2) {
        float other = __shfl_xor_sync(~0u, top, step), next = fmaxf(top, other);
        sum = sum * expf(top - next) + __shfl_xor_sync(~0u, sum, step) * expf(other - next);
        top = next;
    }
    for (int j = lane; j < columns; j += 32)
        out[row + j] = expf(in[row + j] - top) / sum;
}

KERNEL layer_norm_backward_naive(const float *dy, const float *x, const float *weight,
                                 const float *mean, const float *rstd, float *dx, float *dweight,
                                 float *dbias, int width) {
    int row = blockIdx.x * blockDim.x + threadIdx.x, at = row * width;
    float centre = mean[row], scale = rstd[row], plain = 0, weighted = 0;
    for (int j = 0; j < width; j++) {
        float g = weight[j] * dy[at + j];
        plain += g;
        weighted += g * (x[at + j] - centre) * scale;
    }
    plain /= width;
    weighted /= width;
    for (int j = 0; j < width; j++) {
        float norm = (x[at + j] - centre) * scale, g = dy[at + j];
        atomicAdd(dbias + j, g);
        atomicAdd(dweight + j, g * norm);
        dx[at + j] = (weight[j] * g - plain - norm * weighted) * scale;
    }
}

KERNEL layer_norm_backward_warps(const float *dy, const float *x, const float *weight,
                                 const float *mean, const float *rstd, float *dx, float *dweight,
                                 float *dbias, int width) {
    extern __shared__ float gradients[];
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    for (int j = threadIdx.x; j < 2 * width; j += blockDim.x)
        gradients[j] = 0;
    __syncthreads();
    int at = row * width;
    float centre = mean[row], scale = rstd[row], plain = 0, weighted = 0;
    for (int j = lane; j < width; j += 32) {
        float g = weight[j] * dy[at + j];
        plain += g;
        weighted += g * (x[at + j] - centre) * scale;
    }
    plain = warp_total(plain) / width;
    weighted = warp_total(weighted) / width;
    for (int j = lane; j < width; j += 32) {
        float norm = (x[at + j] - centre) * scale, g = dy[at + j];
        atomicAdd(gradients + j, g);
        atomicAdd(gradients + width + j, g * norm);
        dx[at + j] = (weight[j] * g - plain - norm * weighted) * scale;
    }
    __syncthreads();
    for (int j = threadIdx.x; j < width; j += blockDim.x) {
        atomicAdd(dbias + j, gradients[j]);
        atomicAdd(dweight + j, gradients[width + j]);
    }
}

KERNEL bias_gradient_bf16(const __nv_bfloat16 *dy, float *dbias, int rows, int width) {
    __shared__ float partial[32][32];
    int column = blockIdx.x * 32 + threadIdx.x;
    float sum = 0;
    for (int i = threadIdx.y; i < rows; i += blockDim.y)
        sum += __bfloat162float(dy[i * width + column]);
    partial[threadIdx.y][threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.y > 0)
        return;
    for (int i = 1; i < blockDim.y; i++)
        sum += partial[i][threadIdx.x];
    dbias[column] += sum;
}

KERNEL permute_qkv(const float *in, float *q, float *k, float *v, int batch, int tokens, int heads,
                   int size) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= batch * heads * tokens * size)
        return;
    int d = i % size, token = i / size % tokens, head = i / (size * tokens) % heads;
    int sample = i / (size * tokens * heads), width = heads * size;
    int from = (sample * tokens + token) * 3 * width + head * size + d;
    q[i] = in[from];
    k[i] = in[from + width];
    v[i] = in[from + 2 * width];
}

KERNEL nchw_to_nhwc_naive(const float *in, float *out, int64_t count, int64_t channels,
                          int64_t pixels) {
    int64_t i = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    int64_t channel = i % channels, pixel = i / channels % pixels, image = i / channels / pixels;
    out[i] = in[(image * channels + channel) * pixels + pixel];
}

KERNEL nchw_to_nhwc_tiled_half(const half *in, half *out, int channels, int pixels) {
    __shared__ half tile[32][34];
    int tx = threadIdx.x, pixel = blockIdx.x * 32, channel = blockIdx.y * 32;
    int image = blockIdx.z * channels * pixels;
    for (int i = threadIdx.y; i < 32; i += blockDim.y)
        if (channel + i < channels && pixel + tx < pixels)
            tile[i][tx] = in[image + (channel + i) * pixels + pixel + tx];
    __syncthreads();
    for (int i = threadIdx.y; i < 32; i += blockDim.y)
        if (channel + tx < channels && pixel + i < pixels)
            out[image + (pixel + i) * channels + channel + tx] = tile[tx][i];
}

KERNEL concat_channels(const float *a, const float *b, float *out, int rows, int first,
                       int second) {
    int width = first + second;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < rows * width;
         i += gridDim.x * blockDim.x) {
        int row = i / width, j = i % width;
        out[i] = j < first ? a[row * first + j] : b[row * second + j - first];
    }
}

KERNEL cast_to_bf16(const float *in, __nv_bfloat16 *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = __float2bfloat16(in[i]);
}

KERNEL saxpy_float4(const float4 *x, float4 *y, int quads, float alpha) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < quads; i += gridDim.x * blockDim.x) {
        float4 u = x[i], v = y[i];
        y[i] = make_float4(alpha * u.x + v.x, alpha * u.y + v.y, alpha * u.z + v.z,
                           alpha * u.w + v.w);
    }
}

KERNEL histogram_joint(const float *x, const float *y, unsigned *counts, int n, int side) {
    extern __shared__ unsigned bins[];
    for (int j = threadIdx.x; j < side * side; j += blockDim.x)
        bins[j] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        int u = min(max(int(x[i] * side), 0), side - 1);
        int v = min(max(int(y[i] * side), 0), side - 1);
        atomicAdd(bins + v * side + u, 1u);
    }
    __syncthreads();
    for (int j = threadIdx.x; j < side * side; j += blockDim.x)
        if (bins[j])
            atomicAdd(counts + j, bins[j]);
}

KERNEL scatter_add(const float *values, const int *index, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd(out + index[i], values[i]);
}

// No fill gives ascending offsets of uneven spacing, so a row starts at a multiple of the mean
// length plus a shift that is less than it.
KERNEL spmv_csr_threads(const int *shift, const int *columns, const float *values, const float *x,
                        float *y, int rows, int mean) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    int end = (row + 1) * mean + shift[row + 1];
    float sum = 0;
    for (int j = row * mean + shift[row]; j < end; j++)
        sum += values[j] * x[columns[j]];
    y[row] = sum;
}

// Offsets are formed as in spmv_csr_threads, for the same reason.
KERNEL segment_sums(const int *shift, const float *values, float *sums, int mean) {
    int segment = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    int end = (segment + 1) * mean + shift[segment + 1];
    float sum = 0;
    for (int j = segment * mean + shift[segment] + lane; j < end; j += 32)
        sum += values[j];
    sum = warp_total(sum);
    if (lane == 0)
        sums[segment] = sum;
}
