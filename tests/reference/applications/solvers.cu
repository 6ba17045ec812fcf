// Fluids, particles and dense algebra. ../applications.jsonl holds their launches.
#include <stdint.h>
#define KERNEL extern "C" __global__ void

__device__ double warp_sum(double x) {
    for (int step = 16; step; step /= 2)
        x += __shfl_xor_sync(~0u, x, step);
    return x;
}

__device__ double square(double x) { return x * x; }

KERNEL sph_density(const float4 *particles, const int *extra, float *density, int n) {
    // A cell has 16 slots, of which 8 + extra are in use, with positions relative to its corner.
    int i = blockIdx.x * blockDim.x + threadIdx.x, cell = i / 16;
    if (cell >= n * n * n || i % 16 >= 8 + extra[cell])
        return;
    int x = cell % n, y = cell / n % n, z = cell / (n * n);
    float4 p = particles[i];
    float sum = 0;
    for (int w = max(z - 1, 0); w <= min(z + 1, n - 1); w++)
        for (int v = max(y - 1, 0); v <= min(y + 1, n - 1); v++)
            for (int u = max(x - 1, 0); u <= min(x + 1, n - 1); u++) {
                int other = (w * n + v) * n + u, count = 8 + extra[other];
                for (int j = 0; j < count; j++) {
                    float4 q = particles[other * 16 + j];
                    float dx = u - x + q.x - p.x, dy = v - y + q.y - p.y, dz = w - z + q.z - p.z;
                    float gap = 1 - dx * dx - dy * dy - dz * dz;
                    if (gap > 0)
                        sum += q.w * gap * gap * gap;
                }
            }
    density[i] = 1.5667f * sum;
}

__device__ float3 add_cross(float3 base, float3 a, float3 b, float scale) {
    return make_float3(base.x + scale * (a.y * b.z - a.z * b.y),
                       base.y + scale * (a.z * b.x - a.x * b.z),
                       base.z + scale * (a.x * b.y - a.y * b.x));
}

KERNEL boris_push(float3 *positions, float3 *velocities, const float4 *electric,
                  const float4 *magnetic, int count, int n, float dt) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    float3 p = positions[i], v = velocities[i];
    int cell = ((int)(p.z * n) % n * n + (int)(p.y * n) % n) * n + (int)(p.x * n) % n;
    float4 e = electric[cell], b = magnetic[cell];
    float h = 0.5f * dt;
    v = make_float3(v.x + h * e.x, v.y + h * e.y, v.z + h * e.z);
    float turn = h * rsqrtf(1 + v.x * v.x + v.y * v.y + v.z * v.z);
    float3 t = make_float3(turn * b.x, turn * b.y, turn * b.z);
    v = add_cross(v, add_cross(v, v, t, 1), t, 2 / (1 + t.x * t.x + t.y * t.y + t.z * t.z));
    v = make_float3(v.x + h * e.x, v.y + h * e.y, v.z + h * e.z);
    p = make_float3(p.x + dt * v.x, p.y + dt * v.y, p.z + dt * v.z);
    velocities[i] = v;
    positions[i] = make_float3(p.x - floorf(p.x), p.y - floorf(p.y), p.z - floorf(p.z));
}

__device__ double weno(double a, double b, double c, double d, double e) {
    double s0 = 13.0 / 12 * square(a - 2 * b + c) + 0.25 * square(a - 4 * b + 3 * c);
    double s1 = 13.0 / 12 * square(b - 2 * c + d) + 0.25 * square(b - d);
    double s2 = 13.0 / 12 * square(c - 2 * d + e) + 0.25 * square(3 * c - 4 * d + e);
    double w0 = 0.1 / square(1e-6 + s0), w1 = 0.6 / square(1e-6 + s1), w2 = 0.3 / square(1e-6 + s2);
    return (w0 * (2 * a - 7 * b + 11 * c) + w1 * (5 * c - b + 2 * d) + w2 * (2 * c + 5 * d - e)) /
           (6 * (w0 + w1 + w2));
}

KERNEL weno_faces(const double *cells, double *left, double *right, int width) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
    if (x >= width)
        return;
    const double *q = cells + y * (width + 5) + x;
    left[y * width + x] = weno(q[0], q[1], q[2], q[3], q[4]);
    right[y * width + x] = weno(q[5], q[4], q[3], q[2], q[1]);
}

KERNEL eddy_viscosity(const float *u, const float *v, const float *w, float *out, int n,
                      float constant) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z, i = (z * n + y) * n + x, plane = n * n;
    if (x < 1 || y < 1 || z < 1 || x >= n - 1 || y >= n - 1 || z >= n - 1)
        return;
    float xx = u[i + 1] - u[i - 1], yy = v[i + n] - v[i - n], zz = w[i + plane] - w[i - plane];
    float xy = u[i + n] - u[i - n] + v[i + 1] - v[i - 1];
    float xz = u[i + plane] - u[i - plane] + w[i + 1] - w[i - 1];
    float yz = v[i + plane] - v[i - plane] + w[i + n] - w[i - n];
    out[i] = constant * sqrtf(2 * (xx * xx + yy * yy + zz * zz) + xy * xy + xz * xz + yz * yz);
}

KERNEL conjugate_gradient_update(double *x, double *r, const double *p, const double *ap,
                                 double *residual, int n, double alpha) {
    __shared__ double partial[256];
    double sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        x[i] += alpha * p[i];
        r[i] -= alpha * ap[i];
        sum += r[i] * r[i];
    }
    partial[threadIdx.x] = sum;
    for (int half = 128; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            partial[threadIdx.x] += partial[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        atomicAdd(residual, partial[0]);
}

KERNEL symmetric_rank_update(const double *__restrict__ a, double *__restrict__ c, int n,
                             int depth) {
    __shared__ double rows[16][65], columns[16][65];
    if (blockIdx.x > blockIdx.y)
        return;
    int tx = threadIdx.x, ty = threadIdx.y;
    double sums[4][4] = {};
    for (int base = 0; base < depth; base += 16) {
        for (int r = ty; r < 64; r += 16) {
            rows[tx][r] = a[(blockIdx.y * 64 + r) * depth + base + tx];
            columns[tx][r] = a[(blockIdx.x * 64 + r) * depth + base + tx];
        }
        __syncthreads();
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++)
                    sums[i][j] += rows[k][ty + 16 * i] * columns[k][tx + 16 * j];
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) {
            int row = blockIdx.y * 64 + ty + 16 * i, column = blockIdx.x * 64 + tx + 16 * j;
            if (column <= row)
                c[row * n + column] -= sums[i][j];
        }
}

KERNEL householder_apply(double *a, const double *v, int rows, int columns, double tau) {
    int column = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (column >= columns)
        return;
    double *x = a + (size_t)column * rows, dot = 0;
    for (int i = lane; i < rows; i += 32)
        dot += v[i] * x[i];
    dot = tau * warp_sum(dot);
    for (int i = lane; i < rows; i += 32)
        x[i] -= dot * v[i];
}

__device__ void jacobi_rotate(float &pp, float &qq, float &pq, float &rp, float &rq) {
    if (fabsf(pq) < 1e-7f)
        return;
    float theta = (qq - pp) / (2 * pq);
    float t = copysignf(1, theta) / (fabsf(theta) + sqrtf(theta * theta + 1));
    float c = rsqrtf(t * t + 1), s = t * c, old = rp;
    pp -= t * pq;
    qq += t * pq;
    pq = 0;
    rp = c * old - s * rq;
    rq = s * old + c * rq;
}

KERNEL principal_stresses(const float *tensors, float *out, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    const float *t = tensors + 6 * i;
    float xx = t[0], yy = t[1], zz = t[2], xy = t[3], xz = t[4], yz = t[5];
    for (int sweep = 0; sweep < 10 && fabsf(xy) + fabsf(xz) + fabsf(yz) > 1e-6f; sweep++) {
        jacobi_rotate(xx, yy, xy, xz, yz);
        jacobi_rotate(xx, zz, xz, xy, yz);
        jacobi_rotate(yy, zz, yz, xy, xz);
    }
    float high = fmaxf(xx, fmaxf(yy, zz)), low = fminf(xx, fminf(yy, zz));
    out[i] = high;
    out[count + i] = xx + yy + zz - high - low;
    out[2 * count + i] = low;
}

KERNEL assemble_triangles(const double2 *jitter, const double *field, const double *conductivity,
                          double *residual, int n) {
    int element = blockIdx.x * blockDim.x + threadIdx.x;
    if (element >= 2 * n * n)
        return;
    int corner = element / 2 / n * (n + 1) + element / 2 % n;
    int nodes[3] = {corner, corner + n + 2, element % 2 ? corner + n + 1 : corner + 1};
    double x[3], y[3], gx = 0, gy = 0;
    for (int k = 0; k < 3; k++) {
        x[k] = nodes[k] % (n + 1) + 0.3 * jitter[nodes[k]].x;
        y[k] = nodes[k] / (n + 1) + 0.3 * jitter[nodes[k]].y;
    }
    double b[3] = {y[1] - y[2], y[2] - y[0], y[0] - y[1]};
    double c[3] = {x[2] - x[1], x[0] - x[2], x[1] - x[0]};
    double scale = conductivity[element] / (2 * fabs(b[0] * c[1] - b[1] * c[0]));
    for (int k = 0; k < 3; k++) {
        gx += b[k] * field[nodes[k]];
        gy += c[k] * field[nodes[k]];
    }
    for (int k = 0; k < 3; k++)
        atomicAdd(&residual[nodes[k]], scale * (b[k] * gx + c[k] * gy));
}

KERNEL element_laplacian(const double *in, const double *derivative, const double *metric,
                         double *out) {
    __shared__ double d[8][8], u[8][8][8], r[8][8][8], s[8][8][8], t[8][8][8];
    int i = threadIdx.x, j = threadIdx.y, k = threadIdx.z, node = (k * 8 + j) * 8 + i;
    if (k == 0)
        d[j][i] = derivative[node];
    u[k][j][i] = in[blockIdx.x * 512 + node];
    __syncthreads();
    double ur = 0, us = 0, ut = 0, sum = 0;
    for (int m = 0; m < 8; m++) {
        ur += d[i][m] * u[k][j][m];
        us += d[j][m] * u[k][m][i];
        ut += d[k][m] * u[m][j][i];
    }
    const double *g = metric + blockIdx.x * 6 * 512 + node;
    r[k][j][i] = g[0] * ur + g[512] * us + g[1024] * ut;
    s[k][j][i] = g[512] * ur + g[1536] * us + g[2048] * ut;
    t[k][j][i] = g[1024] * ur + g[2048] * us + g[2560] * ut;
    __syncthreads();
    for (int m = 0; m < 8; m++)
        sum += d[m][i] * r[k][j][m] + d[m][j] * s[k][m][i] + d[m][k] * t[m][j][i];
    out[blockIdx.x * 512 + node] = sum;
}

KERNEL kronecker_product(const float *a, const float *b, float *out, int n, int m) {
    int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < n * m && column < n * m)
        out[(size_t)row * n * m + column] =
            a[row / m * n + column / m] * b[row % m * m + column % m];
}

KERNEL matrix_exponentials(const float *in, float *out, int terms, float time) {
    __shared__ float a[16][16], term[16][16];
    int x = threadIdx.x, y = threadIdx.y, i = blockIdx.x * 256 + y * 16 + x;
    float value = x == y, sum = value;
    a[y][x] = time * in[i];
    for (int order = 1; order <= terms; order++) {
        term[y][x] = value;
        __syncthreads();
        value = 0;
        for (int k = 0; k < 16; k++)
            value += term[y][k] * a[k][x];
        value /= order;
        sum += value;
        __syncthreads();
    }
    out[i] = sum;
}

KERNEL complex_commutator(const double2 *h, const double2 *rho, double2 *out, int n) {
    int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= n || column >= n)
        return;
    double re = 0, im = 0;
    for (int k = 0; k < n; k++) {
        double2 a = h[row * n + k], b = rho[k * n + column];
        double2 c = rho[row * n + k], d = h[k * n + column];
        re += a.x * b.x - a.y * b.y - c.x * d.x + c.y * d.y;
        im += a.x * b.y + a.y * b.x - c.x * d.y - c.y * d.x;
    }
    out[row * n + column] = make_double2(im, -re);
}

__device__ float next_uniform(uint64_t &state) {
    state = state * 6364136223846793005ull + 1442695040888963407ull;
    return ((uint32_t)(state >> 41) + 0.5f) / 8388608;
}

KERNEL slab_transport(const uint64_t *seeds, const float *absorption, unsigned *tally, int count,
                      int layers, float thickness) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    uint64_t state = seeds[i];
    float depth = 0, cosine = 1;
    for (int collision = 0; collision < 200; collision++) {
        depth -= cosine * logf(next_uniform(state));
        if (depth < 0 || depth >= thickness)
            return;
        int layer = min((int)(depth / thickness * layers), layers - 1);
        if (next_uniform(state) < 0.2f * absorption[layer]) {
            atomicAdd(&tally[layer], 1);
            return;
        }
        cosine = 2 * next_uniform(state) - 1;
    }
}

KERNEL pack_halos(const double *fields, double *faces, int n, int depth) {
    int a = blockIdx.x * blockDim.x + threadIdx.x, b = blockIdx.y, face = blockIdx.z % 6;
    if (a >= n)
        return;
    const double *field = fields + (size_t)(blockIdx.z / 6) * n * n * n;
    for (int layer = 0; layer < depth; layer++) {
        int c = face % 2 ? n - 2 * depth + layer : depth + layer;
        int from = face < 2   ? (b * n + a) * n + c
                   : face < 4 ? (b * n + c) * n + a
                              : (c * n + b) * n + a;
        faces[((blockIdx.z * depth + layer) * n + b) * n + a] = field[from];
    }
}

KERNEL structure_factors(const float4 *atoms, float2 *out, int count, int side) {
    int wave = blockIdx.x, half = side / 2;
    float kx = wave % side - half, ky = wave / side % side - half, kz = wave / (side * side);
    float re = 0, im = 0;
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
        float4 atom = atoms[i];
        float s, c;
        sincosf(6.2831853f * (kx * atom.x + ky * atom.y + kz * atom.z), &s, &c);
        re += atom.w * c;
        im += atom.w * s;
    }
    for (int step = 16; step; step /= 2) {
        re += __shfl_down_sync(~0u, re, step);
        im += __shfl_down_sync(~0u, im, step);
    }
    if (threadIdx.x % 32 == 0) {
        atomicAdd(&out[wave].x, re);
        atomicAdd(&out[wave].y, im);
    }
}

__device__ uint32_t spread_bits(uint32_t x) {
    x = x * 0x00010001u & 0xff0000ffu;
    x = x * 0x00000101u & 0x0f00f00fu;
    x = x * 0x00000011u & 0xc30c30c3u;
    return x * 0x00000005u & 0x49249249u;
}

KERNEL morton_keys(const float4 *positions, uint32_t *keys, int *order, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    float4 p = positions[i];
    keys[i] = spread_bits(fminf(p.x * 1024, 1023)) << 2 |
              spread_bits(fminf(p.y * 1024, 1023)) << 1 | spread_bits(fminf(p.z * 1024, 1023));
    order[i] = i;
}
