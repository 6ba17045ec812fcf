// Simulation and numerical methods. ../applications.jsonl holds their launches and measurements.
#include <stdint.h>
#define KERNEL extern "C" __global__ void

KERNEL nbody_tiled(const float4 *bodies, float4 *accelerations, int n) {
    extern __shared__ float4 tile[];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 me = bodies[i], acc = {};
    for (int base = 0; base < n; base += blockDim.x) {
        tile[threadIdx.x] = bodies[base + threadIdx.x];
        __syncthreads();
#pragma unroll 8
        for (int j = 0; j < blockDim.x; j++) {
            float4 other = tile[j];
            float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
            float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 1e-4f),
                  s = other.w * inverse * inverse * inverse;
            acc.x += dx * s;
            acc.y += dy * s;
            acc.z += dz * s;
        }
        __syncthreads();
    }
    accelerations[i] = acc;
}

__device__ float normal_cdf(float d) {
    float k = 1.0f / (1.0f + 0.2316419f * fabsf(d));
    float tail =
        0.39894228f * expf(-0.5f * d * d) * k *
        (0.31938153f + k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302744f))));
    return d > 0 ? 1.0f - tail : tail;
}

KERNEL black_scholes(const float *spot, const float *strike, const float *years, float *call,
                     float *put, float rate, float volatility, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float s = 5 + 25 * spot[i], x = 1 + 99 * strike[i], t = 0.25f + 10 * years[i];
    float spread = volatility * sqrtf(t),
          d1 = (logf(s / x) + (rate + 0.5f * volatility * volatility) * t) / spread;
    float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread), discounted = x * expf(-rate * t);
    call[i] = s * n1 - discounted * n2;
    put[i] = discounted * (1 - n2) - s * (1 - n1);
}

__device__ float uniform(uint32_t &state) {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return (state >> 8) * (1.0f / 16777216);
}

KERNEL monte_carlo_pi(const uint32_t *seeds, unsigned long long *inside, int samples) {
    uint32_t state = seeds[blockIdx.x * blockDim.x + threadIdx.x] | 1, hits = 0;
    for (int i = 0; i < samples; i++) {
        float x = uniform(state), y = uniform(state);
        if (x * x + y * y <= 1.0f)
            hits++;
    }
    hits = __reduce_add_sync(0xffffffff, hits);
    if (threadIdx.x % 32 == 0)
        atomicAdd(inside, (unsigned long long)hits);
}

KERNEL mandelbrot(int *counts, int width, int height, int limit) {
    int px = blockIdx.x * blockDim.x + threadIdx.x, py = blockIdx.y * blockDim.y + threadIdx.y;
    if (px >= width || py >= height)
        return;
    float cx = -2.2f + 3.2f * px / width, cy = -1.0f + 2.0f * py / height, x = 0, y = 0;
    int count = 0;
    while (count < limit && x * x + y * y < 4.0f) {
        float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
        count++;
    }
    counts[py * width + px] = count;
}

// Marches along z with the column in registers and the plane in shared memory.
KERNEL heat_marching(const float *in, float *out, int nx, int ny, int nz) {
    __shared__ float plane[10][34];
    int tx = threadIdx.x + 1, ty = threadIdx.y + 1, stride = nx * ny;
    int i = (blockIdx.y * 8 + ty) * nx + blockIdx.x * 32 + tx + stride;
    float below = in[i - stride], here = in[i];
    for (int z = 1; z < nz - 1; z++, i += stride) {
        float above = in[i + stride];
        plane[ty][tx] = here;
        if (tx == 1)
            plane[ty][0] = in[i - 1];
        if (tx == 32)
            plane[ty][33] = in[i + 1];
        if (ty == 1)
            plane[0][tx] = in[i - nx];
        if (ty == 8)
            plane[9][tx] = in[i + nx];
        __syncthreads();
        out[i] = 0.4f * here + 0.1f * (below + above + plane[ty][tx - 1] + plane[ty][tx + 1] +
                                       plane[ty - 1][tx] + plane[ty + 1][tx]);
        __syncthreads();
        below = here;
        here = above;
    }
}

KERNEL lattice_boltzmann(const float *__restrict__ from, float *__restrict__ to, int nx, int ny,
                         float omega) {
    const int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
    float f[9], density = 0, ux = 0, uy = 0;
#pragma unroll
    for (int q = 0; q < 9; q++) {
        f[q] = from[(q * ny + (y - cy[q] + ny) % ny) * nx + (x - cx[q] + nx) % nx];
        density += f[q];
        ux += cx[q] * f[q];
        uy += cy[q] * f[q];
    }
    ux /= density;
    uy /= density;
#pragma unroll
    for (int q = 0; q < 9; q++) {
        float weight = q == 0  ? 4.0f / 9
                       : q < 5 ? 1.0f / 9
                               : 1.0f / 36,
              u = 3 * (cx[q] * ux + cy[q] * uy);
        float equilibrium = weight * density * (1 + u + 0.5f * u * u - 1.5f * (ux * ux + uy * uy));
        to[(q * ny + y) * nx + x] = f[q] + omega * (equilibrium - f[q]);
    }
}

KERNEL spmv_ell(const double *values, const int *columns, const double *x, double *y, int rows,
                int width) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    double sum = 0;
    for (int j = 0; j < width; j++)
        sum += values[j * rows + row] * x[columns[j * rows + row]];
    y[row] = sum;
}

// A warp per row, and rows of unequal length.
KERNEL spmv_warp_rows(const float *values, const int *columns, const int *lengths, const float *x,
                      float *y, int pitch) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    float sum = 0;
    for (int j = row * pitch + lane; j < row * pitch + lengths[row]; j += 32)
        sum += values[j] * __ldg(&x[columns[j]]);
    for (int offset = 16; offset > 0; offset /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, offset);
    if (lane == 0)
        y[row] = sum;
}

__device__ float2 rotate(float2 v, float turns) {
    float s, c;
    sincospif(2 * turns, &s, &c);
    return make_float2(v.x * c - v.y * s, v.x * s + v.y * c);
}

KERNEL fft_stockham_stage(const float2 *in, float2 *out, int n, int span) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, k = i & (span - 1), j = 2 * i - k;
    float2 a = in[i], b = rotate(in[i + n / 2], -0.5f * k / span);
    out[j] = make_float2(a.x + b.x, a.y + b.y);
    out[j + span] = make_float2(a.x - b.x, a.y - b.y);
}

KERNEL fft_shared_1024(float2 *data) {
    __shared__ float2 points[1024];
    data += blockIdx.x * 1024;
    for (int i = threadIdx.x; i < 1024; i += 512)
        points[__brev(i) >> 22] = data[i];
    for (int span = 1; span < 1024; span *= 2) {
        __syncthreads();
        int k = threadIdx.x & (span - 1), j = 2 * threadIdx.x - k;
        float2 a = points[j], b = rotate(points[j + span], -0.5f * k / span);
        points[j] = make_float2(a.x + b.x, a.y + b.y);
        points[j + span] = make_float2(a.x - b.x, a.y - b.y);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < 1024; i += 512)
        data[i] = points[i];
}

// A thread per system, with the systems interleaved.
KERNEL tridiagonal_solve(const double *lower, const double *diagonal, double *upper, double *rhs,
                         int systems, int n) {
    int s = blockIdx.x * blockDim.x + threadIdx.x;
    double c = 0, d = 0;
    for (int i = 0; i < n; i++) {
        int at = i * systems + s;
        double pivot = 4 + diagonal[at] - lower[at] * c;
        d = (rhs[at] - lower[at] * d) / pivot;
        c = upper[at] / pivot;
        upper[at] = c;
        rhs[at] = d;
    }
    for (int i = n - 2; i >= 0; i--) {
        d = rhs[i * systems + s] - upper[i * systems + s] * d;
        rhs[i * systems + s] = d;
    }
}

KERNEL lorenz_rk4(double *xs, double *ys, double *zs, double dt, int steps) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    double3 p = {xs[i], ys[i], zs[i]};
    auto slope = [](double3 v) {
        return double3{10 * (v.y - v.x), v.x * (28 - v.z) - v.y, v.x * v.y - 8.0 / 3 * v.z};
    };
    auto advance = [](double3 v, double3 k, double h) {
        return double3{v.x + h * k.x, v.y + h * k.y, v.z + h * k.z};
    };
    for (int step = 0; step < steps; step++) {
        double3 k1 = slope(p), k2 = slope(advance(p, k1, dt / 2)),
                k3 = slope(advance(p, k2, dt / 2)), k4 = slope(advance(p, k3, dt));
        p = advance(advance(advance(advance(p, k1, dt / 6), k2, dt / 3), k3, dt / 3), k4, dt / 6);
    }
    xs[i] = p.x;
    ys[i] = p.y;
    zs[i] = p.z;
}

KERNEL deposit_charge(const float2 *particles, float *grid, int cells, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float x = particles[i].x * cells, y = particles[i].y * cells;
    int ix = (int)x, iy = (int)y;
    float fx = x - ix, fy = y - iy, *corner = grid + iy * (cells + 1) + ix;
    atomicAdd(corner, (1 - fx) * (1 - fy));
    atomicAdd(corner + 1, fx * (1 - fy));
    atomicAdd(corner + cells + 1, (1 - fx) * fy);
    atomicAdd(corner + cells + 2, fx * fy);
}

KERNEL kmeans_assign(const float *points, const float *centres, int *labels, int n, int k,
                     int dim) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float best = INFINITY;
    int label = 0;
    for (int c = 0; c < k; c++) {
        float distance = 0;
        for (int d = 0; d < dim; d++) {
            float difference = points[i * dim + d] - centres[c * dim + d];
            distance += difference * difference;
        }
        if (distance < best) {
            best = distance;
            label = c;
        }
    }
    labels[i] = label;
}

// Rows grow longer down the matrix, so blocks differ in work.
KERNEL triangular_matvec(const double *matrix, const double *x, double *y, int n) {
    int row = blockIdx.x;
    double sum = 0;
    for (int col = threadIdx.x; col <= row; col += blockDim.x)
        sum += matrix[(size_t)row * n + col] * x[col];
    for (int offset = 16; offset > 0; offset /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, offset);
    if (threadIdx.x % 32 == 0)
        atomicAdd(&y[row], sum);
}
