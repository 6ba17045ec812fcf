// Simulation and numerical methods. ../applications.jsonl holds their launches and measurements.
#include <stdint.h>
#define KERNEL extern "C" __global__ void

KERNEL acoustic_wave(const float *__restrict__ now, float *__restrict__ before,
                     const float *__restrict__ velocity, int n) {
    const float weights[5] = {-8.541667f, 1.6f, -0.2f, 0.025397f, -0.001786f};
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y,
        z = blockIdx.z * blockDim.z + threadIdx.z;
    if (min(x, min(y, z)) < 4 || max(x, max(y, z)) >= n - 4)
        return;
    int i = (z * n + y) * n + x;
    float laplacian = weights[0] * now[i];
    for (int r = 1; r <= 4; r++)
        laplacian += weights[r] * (now[i - r] + now[i + r] + now[i - r * n] + now[i + r * n] +
                                   now[i - r * n * n] + now[i + r * n * n]);
    before[i] = 2 * now[i] - before[i] + velocity[i] * laplacian;
}

KERNEL red_black_relax(double *u, const double *f, int n, int colour, double omega) {
    int y = blockIdx.y * blockDim.y + threadIdx.y + 1,
        x = 2 * (blockIdx.x * blockDim.x + threadIdx.x) + 1 + (y + colour) % 2;
    if (x >= n - 1 || y >= n - 1)
        return;
    int i = y * n + x;
    u[i] += omega * (0.25 * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] - f[i]) - u[i]);
}

KERNEL lennard_jones(const float4 *__restrict__ atoms, const int *__restrict__ neighbours,
                     float4 *forces, int n, int count, float cutoff2) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float4 me = atoms[i], force = {};
    for (int j = 0; j < count; j++) {
        float4 other = atoms[neighbours[j * n + i]];
        float dx = me.x - other.x, dy = me.y - other.y, dz = me.z - other.z,
              r2 = dx * dx + dy * dy + dz * dz + 0.01f;
        if (r2 < cutoff2) {
            float inverse2 = 1.0f / r2, inverse6 = inverse2 * inverse2 * inverse2,
                  f = inverse2 * inverse6 * (48 * inverse6 - 24);
            force.x += f * dx;
            force.y += f * dy;
            force.z += f * dz;
        }
    }
    forces[i] = force;
}

KERNEL coulomb_potential(const double *charges, double *potential, int count, double spacing) {
    int ix = blockIdx.x * blockDim.x + threadIdx.x, iy = blockIdx.y * blockDim.y + threadIdx.y;
    double sum = 0;
    for (int c = 0; c < count; c++) {
        double dx = ix * spacing - charges[3 * c], dy = iy * spacing - charges[3 * c + 1];
        sum += charges[3 * c + 2] / sqrt(dx * dx + dy * dy + 0.01);
    }
    potential[iy * gridDim.x * blockDim.x + ix] = sum;
}

KERNEL asian_option_paths(const uint64_t *seeds, float *payoffs, int steps, float drift,
                          float volatility) {
    int path = blockIdx.x * blockDim.x + threadIdx.x;
    uint64_t state = seeds[path];
    float price = 100, sum = 0;
    for (int step = 0; step < steps; step++) {
        state = state * 6364136223846793005ull + 1442695040888963407ull;
        float u = ((state >> 40) + 1) * 0x1p-24f, v = (state >> 16 & 0xffffff) * 0x1p-24f;
        price *= expf(drift + volatility * sqrtf(-2 * logf(u)) * cospif(2 * v));
        sum += price;
    }
    payoffs[path] = fmaxf(sum / steps - 100, 0);
}

KERNEL binomial_tree(const float *strikes, float *prices, float up, float down) {
    constexpr int STEPS = 512;
    __shared__ float levels[2][STEPS + 1];
    for (int i = threadIdx.x; i <= STEPS; i += blockDim.x)
        levels[0][i] = fmaxf(__expf(0.01f * (2 * i - STEPS)) - strikes[blockIdx.x], 0);
    for (int step = 0; step < STEPS; step++) {
        __syncthreads();
        for (int i = threadIdx.x; i < STEPS - step; i += blockDim.x)
            levels[~step & 1][i] = up * levels[step & 1][i + 1] + down * levels[step & 1][i];
    }
    if (threadIdx.x == 0)
        prices[blockIdx.x] = levels[0][0];
}

KERNEL spmv_diagonals(const double *values, const int *offsets, const double *x, double *y, int n,
                      int diagonals) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n)
        return;
    double sum = 0;
    for (int d = 0; d < diagonals; d++)
        sum += values[d * n + row] * x[row + offsets[d]];
    y[row] = sum;
}

// Sparse rows of unequal length times a dense matrix of 128 columns.
KERNEL sparse_times_dense(const int *lengths, const int *columns, const float *values,
                          const float *dense, float *out, int pitch) {
    int row = blockIdx.x;
    float sum = 0;
    for (int j = row * pitch, end = j + lengths[row]; j < end; j++)
        sum += values[j] * dense[columns[j] * blockDim.x + threadIdx.x];
    out[row * blockDim.x + threadIdx.x] = sum;
}

KERNEL fft_radix4_stage(double2 *data, const double2 *twiddles, int span) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, k = i % span;
    double2 *p = data + i / span * 4 * span + k, v[4], w = twiddles[k], power = w;
    auto times = [](double2 a, double2 b) {
        return double2{a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
    };
    v[0] = p[0];
    for (int j = 1; j < 4; j++, power = times(power, w))
        v[j] = times(p[j * span], power);
    double2 a = {v[0].x + v[2].x, v[0].y + v[2].y}, b = {v[0].x - v[2].x, v[0].y - v[2].y};
    double2 c = {v[1].x + v[3].x, v[1].y + v[3].y}, d = {v[1].y - v[3].y, v[3].x - v[1].x};
    p[0] = {a.x + c.x, a.y + c.y};
    p[span] = {b.x + d.x, b.y + d.y};
    p[2 * span] = {a.x - c.x, a.y - c.y};
    p[3 * span] = {b.x - d.x, b.y - d.y};
}

KERNEL cholesky_batched(float *matrices) {
    __shared__ float m[32][33];
    float *matrix = matrices + blockIdx.x * 1024;
    int t = threadIdx.x;
    for (int r = 0; r < 32; r++)
        m[r][t] = matrix[r * 32 + t] + (r == t ? 32.0f : 0.0f);
    __syncwarp();
    for (int k = 0; k < 32; k++) {
        float pivot = rsqrtf(m[k][k]);
        __syncwarp();
        if (t >= k)
            m[t][k] *= pivot;
        __syncwarp();
        for (int j = k + 1; j <= t; j++)
            m[t][j] -= m[t][k] * m[j][k];
        __syncwarp();
    }
    for (int r = 0; r < 32; r++)
        matrix[r * 32 + t] = m[r][t];
}

KERNEL transform_vertices(const float *matrices, const float3 *in, float3 *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    const float *m = matrices + 16 * i;
    float3 p = in[i];
    float r[4];
    for (int j = 0; j < 4; j++)
        r[j] = m[4 * j] * p.x + m[4 * j + 1] * p.y + m[4 * j + 2] * p.z + m[4 * j + 3];
    out[i] = make_float3(r[0] / r[3], r[1] / r[3], r[2] / r[3]);
}

KERNEL trace_spheres(const float4 *spheres, uchar4 *image, int count, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float dx = (x - 0.5f * width) / width, dy = (y - 0.5f * height) / width,
          dz = rsqrtf(dx * dx + dy * dy + 1), nearest = 1e9f;
    dx *= dz;
    dy *= dz;
    int hit = 0;
    for (int i = 0; i < count; i++) {
        float4 s = spheres[i];
        float cx = 4 * s.x - 2, cy = 4 * s.y - 2, cz = 3 + 2 * s.z,
              along = cx * dx + cy * dy + cz * dz;
        float discriminant = along * along - (cx * cx + cy * cy + cz * cz) + 0.05f * s.w;
        if (discriminant > 0 && along - sqrtf(discriminant) < nearest) {
            nearest = along - sqrtf(discriminant);
            hit = i;
        }
    }
    image[y * width + x] = make_uchar4(hit, hit * 3, 255 / nearest, 255);
}

KERNEL back_project(const float *__restrict__ sinogram, const float2 *__restrict__ directions,
                    float *image, int size, int angles, int detectors) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int a = 0; a < angles; a++) {
        float t = 0.7f * ((x - size / 2) * directions[a].x + (y - size / 2) * directions[a].y) +
                  detectors / 2;
        int cell = (int)t;
        const float *p = sinogram + a * detectors + cell;
        sum += p[0] + (t - cell) * (p[1] - p[0]);
    }
    image[y * size + x] = sum;
}

KERNEL column_moments(const float *table, float *sums, float *squares, int cols,
                      int rows_per_block) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0, square = 0;
    for (int r = 0; r < rows_per_block; r++) {
        float v = table[(size_t)(blockIdx.y * rows_per_block + r) * cols + col];
        sum += v;
        square += v * v;
    }
    atomicAdd(&sums[col], sum);
    atomicAdd(&squares[col], square);
}
