// Simulation and numerical methods. ../applications.jsonl holds their launches and measurements.
#include <stdint.h>
#define KERNEL extern "C" __global__ void

KERNEL maxwell_update(const float *ex, const float *ey, const float *ez, float *hx, float *hy,
                      float *hz, int n, float step) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z, i = (z * n + y) * n + x;
    if (x >= n - 1 || y >= n - 1 || z >= n - 1)
        return;
    hx[i] += step * (ey[i + n * n] - ey[i] - ez[i + n] + ez[i]);
    hy[i] += step * (ez[i + 1] - ez[i] - ex[i + n * n] + ex[i]);
    hz[i] += step * (ex[i + n] - ex[i] - ey[i + 1] + ey[i]);
}

KERNEL ising_sweep(int8_t *spins, const int8_t *others, const float *noise, int width, int height,
                   float beta) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y, i = y * width + x;
    int side = y % 2 ? (x + 1) % width : (x + width - 1) % width;
    int up = others[i] + others[y * width + side] + others[(y + 1) % height * width + x] +
             others[(y + height - 1) % height * width + x];
    if (noise[i] < expf(-2 * beta * (2 * spins[i] - 1) * (2 * up - 4)))
        spins[i] ^= 1;
}

KERNEL gray_scott(const float2 *in, float2 *out, int n, float feed, float kill) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float2 c = in[y * n + x], w = in[y * n + (x + n - 1) % n], e = in[y * n + (x + 1) % n];
    float2 s = in[(y + n - 1) % n * n + x], t = in[(y + 1) % n * n + x];
    float reaction = c.x * c.y * c.y;
    out[y * n + x] = make_float2(
        c.x + 0.2f * (w.x + e.x + s.x + t.x - 4 * c.x) - reaction + feed * (1 - c.x),
        c.y + 0.1f * (w.y + e.y + s.y + t.y - 4 * c.y) + reaction - (feed + kill) * c.y);
}

KERNEL shallow_water_flux(const double *depth, const double *momentum, double *mass_flux,
                          double *momentum_flux, int faces) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= faces)
        return;
    double hl = 2 + depth[i], hr = 2 + depth[i + 1], ql = momentum[i], qr = momentum[i + 1];
    double ul = ql / hl, ur = qr / hr;
    double speed = fmax(fabs(ul) + sqrt(9.81 * hl), fabs(ur) + sqrt(9.81 * hr));
    mass_flux[i] = 0.5 * (ql + qr - speed * (hr - hl));
    momentum_flux[i] = 0.5 * (ql * ul + qr * ur + 4.905 * (hl * hl + hr * hr) - speed * (qr - ql));
}

KERNEL advect_dye(const float *dye, const float2 *velocity, float *out, int n, float step) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float2 v = velocity[y * n + x];
    float px = fminf(fmaxf(x - step * v.x, 0), n - 1.5f);
    float py = fminf(fmaxf(y - step * v.y, 0), n - 1.5f);
    int i = px, j = py;
    float s = px - i, t = py - j;
    const float *p = dye + j * n + i;
    out[y * n + x] = (1 - t) * ((1 - s) * p[0] + s * p[1]) + t * ((1 - s) * p[n] + s * p[n + 1]);
}

KERNEL restrict_grid(const double *fine, double *coarse, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z, m = 2 * n + 1;
    if (x >= n || y >= n)
        return;
    double sum = 0;
    for (int k = 0; k < 3; k++)
        for (int j = 0; j < 3; j++)
            for (int i = 0; i < 3; i++)
                sum += (1 << (i % 2 + j % 2 + k % 2)) *
                       fine[((2 * z + k) * m + 2 * y + j) * m + 2 * x + i];
    coarse[(z * n + y) * n + x] = sum / 64;
}

KERNEL spectral_gradient(const double *u, const double *derivative, double *out) {
    __shared__ double field[8][8][8], d[8][8];
    int i = threadIdx.x, j = threadIdx.y, k = threadIdx.z;
    int at = blockIdx.x * 512 + k * 64 + j * 8 + i, size = gridDim.x * 512;
    field[k][j][i] = u[at];
    if (k == 0)
        d[j][i] = derivative[j * 8 + i];
    __syncthreads();
    double r = 0, s = 0, t = 0;
    for (int m = 0; m < 8; m++) {
        r += d[i][m] * field[k][j][m];
        s += d[j][m] * field[k][m][i];
        t += d[k][m] * field[m][j][i];
    }
    out[at] = r;
    out[size + at] = s;
    out[2 * size + at] = t;
}

KERNEL spring_forces(const float3 *position, const int2 *ends, const float *rest, float3 *force,
                     int springs, float stiffness) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= springs)
        return;
    int2 e = ends[i];
    float3 a = position[e.x], b = position[e.y];
    float dx = b.x - a.x, dy = b.y - a.y, dz = b.z - a.z;
    float length = sqrtf(dx * dx + dy * dy + dz * dz + 1e-12f);
    float f = stiffness * (length - rest[i]) / length;
    atomicAdd(&force[e.x].x, f * dx);
    atomicAdd(&force[e.x].y, f * dy);
    atomicAdd(&force[e.x].z, f * dz);
    atomicAdd(&force[e.y].x, -f * dx);
    atomicAdd(&force[e.y].y, -f * dy);
    atomicAdd(&force[e.y].z, -f * dz);
}

KERNEL hodgkin_huxley(float *voltage, const float *current, int neurons, int steps, float dt) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= neurons)
        return;
    float v = voltage[i] - 65, m = 0.05f, h = 0.6f, n = 0.32f, drive = 10 * current[i];
    for (int s = 0; s < steps; s++) {
        m += dt * (0.1f * (v + 40) / (1 - expf(-0.1f * (v + 40))) * (1 - m) -
                   4 * expf(-0.0556f * (v + 65)) * m);
        h += dt * (0.07f * expf(-0.05f * (v + 65)) * (1 - h) - h / (1 + expf(-0.1f * (v + 35))));
        n += dt * (0.01f * (v + 55) / (1 - expf(-0.1f * (v + 55))) * (1 - n) -
                   0.125f * expf(-0.0125f * (v + 65)) * n);
        v += dt * (drive - 120 * m * m * m * h * (v - 50) - 36 * n * n * n * n * (v + 77) -
                   0.3f * (v + 54.4f));
    }
    voltage[i] = v;
}

KERNEL solve_kepler(const double *mean, const double *eccentricity, double *anomaly, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    double m = 3.141592653589793 * mean[i], e = 0.9 * fabs(eccentricity[i]), x = m;
    for (int round = 0; round < 20; round++) {
        double change = (x - e * sin(x) - m) / (1 - e * cos(x));
        x -= change;
        if (fabs(change) < 1e-12)
            break;
    }
    anomaly[i] = x;
}

KERNEL qubit_gate(float2 *state, int target, float cosine, float sine) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, bit = 1u << target;
    unsigned low = (i >> target << (target + 1)) | (i & (bit - 1));
    float2 a = state[low], b = state[low | bit];
    state[low] = make_float2(cosine * a.x + sine * b.y, cosine * a.y - sine * b.x);
    state[low | bit] = make_float2(cosine * b.x + sine * a.y, cosine * b.y - sine * a.x);
}

KERNEL pair_distances(const float4 *atoms, unsigned *histogram, int count, float bins_per_unit) {
    __shared__ unsigned bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    float4 a = atoms[blockIdx.x];
    for (int j = blockIdx.x + 1 + threadIdx.x; j < count; j += 256) {
        float4 b = atoms[j];
        float dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z;
        int bin = sqrtf(dx * dx + dy * dy + dz * dz) * bins_per_unit;
        if (bin < 256)
            atomicAdd(&bins[bin], 1);
    }
    __syncthreads();
    atomicAdd(&histogram[threadIdx.x], bins[threadIdx.x]);
}

KERNEL eliminate_column(double *a, int n, int pivot) {
    int x = pivot + 1 + blockIdx.x * blockDim.x + threadIdx.x;
    int y = pivot + 1 + blockIdx.y * blockDim.y + threadIdx.y;
    if (x < n && y < n)
        a[y * n + x] -= a[y * n + pivot] * a[pivot * n + x];
}
