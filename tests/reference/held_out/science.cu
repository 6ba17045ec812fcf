// Weather, chemistry and linear algebra. ../held_out.jsonl holds their launches and measurements.
#include <stdint.h>
#define KERNEL extern "C" __global__ void

KERNEL saturation_adjustment(double *warmth, double *vapour, double *cloud, int n,
                             double pressure) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    double t = 270 + 30 * warmth[i], q = 0.02 * vapour[i], water = 0.001 * cloud[i];
    for (int round = 0; round < 4; round++) {
        double e = 611.2 * exp(17.67 * (t - 273.15) / (t - 29.65));
        double limit = 0.622 * e / (pressure - 0.378 * e);
        double change = fmax((q - limit) / (1 + 1.35e7 * limit / (t * t)), -water);
        if (fabs(change) < 1e-9)
            break;
        t += 2490 * change;
        q -= change;
        water += change;
    }
    warmth[i] = (t - 270) / 30;
    vapour[i] = 50 * q;
    cloud[i] = 1000 * water;
}

__device__ double laplacian(const double *p, int pitch) {
    return 4 * p[0] - p[-1] - p[1] - p[-pitch] - p[pitch];
}

__device__ double limited_flux(const double *p, int step, int pitch) {
    double flux = laplacian(p + step, pitch) - laplacian(p, pitch);
    return flux * (p[step] - p[0]) > 0 ? 0 : flux;
}

KERNEL horizontal_diffusion(const double *__restrict__ in, const double *__restrict__ strength,
                            double *__restrict__ out, int nx, int ny) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < 2 || y < 2 || x >= nx - 2 || y >= ny - 2)
        return;
    int i = (blockIdx.z * ny + y) * nx + x;
    const double *p = in + i;
    out[i] = *p - strength[i] * (limited_flux(p, 1, nx) - limited_flux(p - 1, 1, nx) +
                                 limited_flux(p, nx, nx) - limited_flux(p - nx, nx, nx));
}

KERNEL longwave_fluxes(const float *depths, const float *sources, float *down, float *up,
                       int columns, int levels) {
    int c = blockIdx.x * blockDim.x + threadIdx.x;
    if (c >= columns)
        return;
    float passed[80], emitted[80], flux = 0;
    for (int k = 0; k < levels; k++) {
        passed[k] = expf(-1.66f * depths[k * columns + c]);
        emitted[k] = (1 - passed[k]) * sources[k * columns + c];
        flux = flux * passed[k] + emitted[k];
        down[k * columns + c] = flux;
    }
    flux = 0.02f * flux + 0.98f * sources[(levels - 1) * columns + c];
    for (int k = levels - 1; k >= 0; k--) {
        flux = flux * passed[k] + emitted[k];
        up[k * columns + c] = flux;
    }
}

KERNEL legendre_synthesis(const double2 *spectrum, const double *polynomials, double2 *fourier,
                          int degrees, int latitudes) {
    int latitude = blockIdx.x * blockDim.x + threadIdx.x, m = blockIdx.y, level = blockIdx.z;
    if (latitude >= latitudes)
        return;
    double re = 0, im = 0;
    for (int n = m; n < degrees; n++) {
        double p = polynomials[(m * degrees + n) * latitudes + latitude];
        double2 c = spectrum[(level * degrees + m) * degrees + n];
        re += p * c.x;
        im += p * c.y;
    }
    fourier[(level * latitudes + latitude) * degrees + m] = make_double2(re, im);
}

KERNEL ensemble_quantiles(const float *members, float *quantiles, int points, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= points)
        return;
    float sorted[32];
    for (int m = 0; m < count; m++) {
        float value = members[m * points + i];
        int k = m;
        for (; k > 0 && sorted[k - 1] > value; k--)
            sorted[k] = sorted[k - 1];
        sorted[k] = value;
    }
    for (int q = 0; q < 3; q++)
        quantiles[q * points + i] = sorted[(q + 1) * count / 4];
}

KERNEL allen_cahn(const float *phase, float *next, int n, int slab, float dt) {
    __shared__ float plane[10][34];
    int u = threadIdx.x + 1, v = threadIdx.y + 1, z0 = blockIdx.z * slab;
    int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, wrap = n - 1;
    float below = phase[(((z0 - 1) & wrap) * n + y) * n + x], here = phase[(z0 * n + y) * n + x];
    for (int z = z0; z < z0 + slab; z++) {
        float above = phase[(((z + 1) & wrap) * n + y) * n + x];
        plane[v][u] = here;
        if (u == 1 || u == 32)
            plane[v][u == 1 ? 0 : 33] = phase[(z * n + y) * n + ((u == 1 ? x - 1 : x + 1) & wrap)];
        if (v == 1 || v == 8)
            plane[v == 1 ? 0 : 9][u] = phase[(z * n + ((v == 1 ? y - 1 : y + 1) & wrap)) * n + x];
        __syncthreads();
        float around = plane[v][u - 1] + plane[v][u + 1] + plane[v - 1][u] + plane[v + 1][u];
        float well = here * (1 - here) * (1 - 2 * here);
        next[(z * n + y) * n + x] = here + dt * (around + below + above - 6 * here - well);
        below = here;
        here = above;
        __syncthreads();
    }
}

KERNEL radial_distribution(const float4 *atoms, unsigned *histogram, int bins) {
    __shared__ float4 others[256];
    __shared__ unsigned counts[512];
    if (blockIdx.y > blockIdx.x)
        return;
    for (int b = threadIdx.x; b < bins; b += 256)
        counts[b] = 0;
    others[threadIdx.x] = atoms[blockIdx.y * 256 + threadIdx.x];
    float4 p = atoms[blockIdx.x * 256 + threadIdx.x];
    __syncthreads();
    int last = blockIdx.x == blockIdx.y ? threadIdx.x : 256;
    for (int j = 0; j < last; j++) {
        float dx = p.x - others[j].x, dy = p.y - others[j].y, dz = p.z - others[j].z;
        dx -= rintf(dx);
        dy -= rintf(dy);
        dz -= rintf(dz);
        int bin = 2 * bins * sqrtf(dx * dx + dy * dy + dz * dz);
        if (bin < bins)
            atomicAdd(&counts[bin], 1);
    }
    __syncthreads();
    for (int b = threadIdx.x; b < bins; b += 256)
        atomicAdd(&histogram[b], counts[b]);
}

KERNEL angle_forces(const float4 *atoms, const float2 *constants, const int *types, float *forces,
                    int angles) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= angles)
        return;
    float4 p = atoms[i], q = atoms[i + 1], r = atoms[i + 2];
    float a[3] = {p.x - q.x, p.y - q.y, p.z - q.z}, b[3] = {r.x - q.x, r.y - q.y, r.z - q.z};
    float ia = rsqrtf(a[0] * a[0] + a[1] * a[1] + a[2] * a[2]);
    float ib = rsqrtf(b[0] * b[0] + b[1] * b[1] + b[2] * b[2]);
    float c = fminf(fmaxf((a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) * ia * ib, -0.999f), 0.999f);
    float2 k = constants[types[i]];
    float torque = k.x * (acosf(c) - 3 * k.y) / sqrtf(1 - c * c);
    for (int d = 0; d < 3; d++) {
        float fa = torque * ia * (b[d] * ib - c * a[d] * ia);
        float fb = torque * ib * (a[d] * ia - c * b[d] * ib);
        atomicAdd(&forces[3 * i + d], fa);
        atomicAdd(&forces[3 * i + 3 + d], -fa - fb);
        atomicAdd(&forces[3 * i + 6 + d], fb);
    }
}

KERNEL reaction_rates(const double *warmth, const double *amounts, const double *arrhenius,
                      const int *species, double *production, int cells, int reactions) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= cells)
        return;
    double t = 800 + 1500 * warmth[i], log_t = log(t), inverse = 1e4 / t;
    for (int r = 0; r < reactions; r++) {
        const double *k = arrhenius + 3 * r;
        const int *s = species + 3 * r;
        double rate = k[0] * exp(k[1] * log_t - k[2] * inverse) * amounts[s[0] * cells + i] *
                      amounts[s[1] * cells + i];
        production[s[0] * cells + i] -= rate;
        production[s[1] * cells + i] -= rate;
        production[s[2] * cells + i] += rate;
    }
}

KERNEL orbital_on_grid(const float4 *__restrict__ centres, const float2 *__restrict__ primitives,
                       const float4 *__restrict__ coefficients, float *orbital, int shells, int n,
                       float box) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float spacing = box / n, value = 0;
    for (int s = 0; s < shells; s++) {
        float4 centre = centres[s];
        float dx = x * spacing - box * centre.x, dy = y * spacing - box * centre.y;
        float dz = blockIdx.z * spacing - box * centre.z, r2 = dx * dx + dy * dy + dz * dz;
        if (r2 > 36)
            continue;
        float radial = 0;
        for (int p = 3 * s; p < 3 * s + 3; p++)
            radial += primitives[p].x * __expf(-primitives[p].y * r2);
        float4 c = coefficients[s];
        value += radial * (c.w + c.x * dx + c.y * dy + c.z * dz);
    }
    orbital[(blockIdx.z * n + y) * n + x] = value;
}

KERNEL forward_substitute(const double *factors, double *sides) {
    __shared__ double l[32][33];
    int row = threadIdx.x;
    for (int r = threadIdx.y; r < 32; r += blockDim.y)
        l[r][row] = factors[(blockIdx.x * 32 + r) * 32 + row];
    __syncthreads();
    double *side = sides + (blockIdx.x * blockDim.y + threadIdx.y) * 32, x = side[row];
    for (int k = 0; k < 31; k++) {
        double known = __shfl_sync(~0u, x, k);
        if (row > k)
            x -= l[row][k] * known;
    }
    side[row] = x;
}

KERNEL spmv_blocks_5x5(const double *blocks, const int *offsets, const double *x, double *y,
                       int nodes, int per_row) {
    int row = blockIdx.x * blockDim.x + threadIdx.x, node = row / 5;
    if (node >= nodes)
        return;
    double sum = 0;
    for (int b = node * per_row; b < (node + 1) * per_row; b++) {
        int other = (node + offsets[b]) % nodes;
        for (int c = 0; c < 5; c++)
            sum += blocks[25 * b + row % 5 * 5 + c] * x[5 * other + c];
    }
    y[row] = sum;
}

KERNEL jacobi_rotate_pairs(double *matrix, int rows, int columns, int round) {
    __shared__ double sums[3][256];
    int t = threadIdx.x, ring = columns - 1, pair = blockIdx.x;
    double *p = matrix + (size_t)((round + pair) % ring) * rows;
    double *q = matrix + (size_t)(pair ? (round + ring - pair) % ring : ring) * rows;
    double pp = 0, qq = 0, pq = 0;
    for (int i = t; i < rows; i += 256) {
        pp += p[i] * p[i];
        qq += q[i] * q[i];
        pq += p[i] * q[i];
    }
    sums[0][t] = pp;
    sums[1][t] = qq;
    sums[2][t] = pq;
    __syncthreads();
    for (int half = 128; half; half /= 2) {
        if (t < half)
            for (int k = 0; k < 3; k++)
                sums[k][t] += sums[k][t + half];
        __syncthreads();
    }
    double zeta = (sums[1][0] - sums[0][0]) / (2 * sums[2][0]);
    double tangent = copysign(1.0, zeta) / (fabs(zeta) + sqrt(1 + zeta * zeta));
    double c = 1 / sqrt(1 + tangent * tangent), s = c * tangent;
    for (int i = t; i < rows; i += 256) {
        double a = p[i], b = q[i];
        p[i] = c * a - s * b;
        q[i] = s * a + c * b;
    }
}

KERNEL tensor_times_matrix(const float *tensor, const float *factor, float *out, int inner,
                           int mode) {
    __shared__ float a[16][64], b[16][64];
    int x = threadIdx.x, y = threadIdx.y;
    const float *slice = tensor + (size_t)blockIdx.y * mode * inner + blockIdx.x * 64;
    float sums[4][4] = {};
    for (int k0 = 0; k0 < mode; k0 += 16) {
        for (int c = x; c < 64; c += 16) {
            a[y][c] = factor[(k0 + y) * 64 + c];
            b[y][c] = slice[(k0 + y) * inner + c];
        }
        __syncthreads();
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++)
                    sums[i][j] += a[k][4 * y + i] * b[k][x + 16 * j];
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            out[(blockIdx.y * 64 + 4 * y + i) * inner + blockIdx.x * 64 + x + 16 * j] = sums[i][j];
}

KERNEL courant_limit(const float *u, const float *v, const float *w, unsigned *largest, int n,
                     float horizontal, float vertical) {
    float top = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        top = fmaxf(top, horizontal * (fabsf(u[i]) + fabsf(v[i])) + vertical * fabsf(w[i]));
    for (int step = 16; step; step /= 2)
        top = fmaxf(top, __shfl_down_sync(~0u, top, step));
    // Floats that are not negative have the order of their bits.
    if (threadIdx.x % 32 == 0)
        atomicMax(largest, __float_as_uint(top));
}

KERNEL unpack_symmetric(const double *packed, double *full, int n) {
    int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= n || column >= n)
        return;
    int high = max(row, column), low = min(row, column);
    full[row * n + column] = packed[high * (high + 1) / 2 + low];
}
