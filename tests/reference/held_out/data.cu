// Imaging, radio, text and finance. ../held_out.jsonl holds their launches and measurements.
#include <stdint.h>
#define KERNEL extern "C" __global__ void

KERNEL window_level(const int16_t *raw, uint8_t *grey, int n, float intercept, float level,
                    float width) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        grey[i] = 255 * __saturatef((raw[i] + intercept - level) / width + 0.5f);
}

__device__ float mix(float a, float b, float t) { return a + t * (b - a); }

KERNEL maximum_intensity(const uint16_t *volume, float *image, int n, int side, float angle) {
    int u = blockIdx.x * blockDim.x + threadIdx.x, v = blockIdx.y * blockDim.y + threadIdx.y;
    if (u >= side || v >= side)
        return;
    float s = sinf(angle), c = cosf(angle), across = (u - 0.5f * side) * n / side;
    float y = v * (n - 1.0f) / side, best = 0;
    for (int t = -n / 2; t < n / 2; t++) {
        float x = 0.5f * n + c * across + s * t, z = 0.5f * n - s * across + c * t;
        if (x < 0 || z < 0 || x >= n - 1 || z >= n - 1)
            continue;
        int i = x, j = y, k = z;
        const uint16_t *p = volume + (k * n + j) * n + i, *q = p + n * n;
        float front = mix(mix(p[0], p[1], x - i), mix(p[n], p[n + 1], x - i), y - j);
        float back = mix(mix(q[0], q[1], x - i), mix(q[n], q[n + 1], x - i), y - j);
        best = fmaxf(best, mix(front, back, z - k));
    }
    image[v * side + u] = best;
}

KERNEL classify_voxels(const float *field, const uint8_t *triangles, uint8_t *cases, int *counts,
                       int n, float level) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x >= n - 1 || y >= n - 1 || z >= n - 1)
        return;
    int code = 0;
    for (int c = 0; c < 8; c++)
        code |= (field[((z + c / 4) * n + y + c / 2 % 2) * n + x + c % 2] < level) << c;
    int cell = (z * (n - 1) + y) * (n - 1) + x;
    cases[cell] = code;
    counts[cell] = triangles[code];
}

KERNEL skin_vertices(const float3 *rest, const uchar4 *joints, const float4 *weights,
                     const float4 *bones, float3 *posed, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float3 p = rest[i];
    uchar4 j = joints[i];
    float4 w = weights[i];
    int bone[4] = {j.x, j.y, j.z, j.w};
    float share[4] = {w.x, w.y, w.z, w.w}, out[3] = {};
    for (int b = 0; b < 4; b++)
        for (int r = 0; r < 3; r++) {
            float4 m = bones[3 * bone[b] + r];
            out[r] += share[b] * (m.x * p.x + m.y * p.y + m.z * p.z + m.w);
        }
    posed[i] = make_float3(out[0], out[1], out[2]);
}

KERNEL ambient_occlusion(const float *depth, const float2 *taps, uint8_t *light, int width,
                         int height, int samples, float radius) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    float turn = 0.3927f * (x % 4 * 4 + y % 4), s = __sinf(turn), c = __cosf(turn);
    float z = depth[y * width + x], reach = radius / (1 + z), shade = 0;
    for (int k = 0; k < samples; k++) {
        float dx = 2 * taps[k].x - 1, dy = 2 * taps[k].y - 1;
        int u = min(max(x + (int)(reach * (c * dx - s * dy)), 0), width - 1);
        int v = min(max(y + (int)(reach * (s * dx + c * dy)), 0), height - 1);
        float gap = z - depth[v * width + u];
        if (gap > 0.01f)
            shade += 1 / (1 + 16 * gap * gap);
    }
    light[y * width + x] = 255 * (1 - shade / samples);
}

KERNEL encode_bc4(const uint8_t *image, uint64_t *blocks, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (4 * x >= width || 4 * y >= height)
        return;
    int texels[16], low = 255, high = 0;
    for (int k = 0; k < 16; k++) {
        texels[k] = image[(4 * y + k / 4) * width + 4 * x + k % 4];
        low = min(low, texels[k]);
        high = max(high, texels[k]);
    }
    int range = max(high - low, 1);
    uint64_t bits = high | low << 8;
    for (int k = 0; k < 16; k++) {
        int step = (7 * (high - texels[k]) + range / 2) / range;
        bits |= (uint64_t)(step == 0 ? 0 : step == 7 ? 1 : step + 1) << (16 + 3 * k);
    }
    blocks[y * (width / 4) + x] = bits;
}

KERNEL cfar_detect(const float *power, int2 *hits, int *count, int ranges, int dopplers,
                   float factor, int capacity) {
    __shared__ float tile[24][48];
    int r0 = blockIdx.x * 32, d0 = blockIdx.y * 16, x = threadIdx.x, y = threadIdx.y;
    for (int k = y * 32 + x; k < 24 * 48; k += 512) {
        int r = min(max(r0 + k % 48 - 8, 0), ranges - 1);
        tile[k / 48][k % 48] = power[(d0 + k / 48 - 4 + dopplers) % dopplers * ranges + r];
    }
    __syncthreads();
    float noise = 0;
    for (int v = -4; v <= 4; v++)
        for (int u = -8; u <= 8; u++)
            if (abs(v) > 1 || abs(u) > 2)
                noise += tile[y + 4 + v][x + 8 + u];
    if (tile[y + 4][x + 8] > factor * noise / 138) {
        int slot = atomicAdd(count, 1);
        if (slot < capacity)
            hits[slot] = make_int2(r0 + x, d0 + y);
    }
}

KERNEL correlate_antennas(const char2 *voltages, int2 *products, int antennas, int times) {
    int a = blockIdx.x * blockDim.x + threadIdx.x, b = blockIdx.y * blockDim.y + threadIdx.y;
    if (a > b || b >= antennas)
        return;
    const char2 *channel = voltages + (size_t)blockIdx.z * times * antennas;
    int re = 0, im = 0;
    for (int t = 0; t < times; t++) {
        char2 p = channel[t * antennas + a], q = channel[t * antennas + b];
        re += p.x * q.x + p.y * q.y;
        im += p.y * q.x - p.x * q.y;
    }
    int baselines = antennas * (antennas + 1) / 2;
    products[blockIdx.z * baselines + b * (b + 1) / 2 + a] = make_int2(re, im);
}

KERNEL grid_visibilities(const float2 *uv, const float2 *values, const float *taper, float *grid,
                         int count, int n) {
    for (int i = blockIdx.x; i < count; i += gridDim.x) {
        float u = uv[i].x * (n - 8), v = uv[i].y * (n - 8);
        float weight = taper[(int)(u * 16) % 16 * 8 + threadIdx.x] *
                       taper[(int)(v * 16) % 16 * 8 + threadIdx.y];
        float *cell = grid + 2 * (((int)v + threadIdx.y) * n + (int)u + threadIdx.x);
        atomicAdd(cell, weight * values[i].x);
        atomicAdd(cell + 1, weight * values[i].y);
    }
}

KERNEL dedisperse(const uint8_t *spectra, float *series, int channels, int pitch, int times,
                  float step) {
    extern __shared__ float delays[];
    for (int c = threadIdx.x; c < channels; c += blockDim.x) {
        float frequency = 1 - 0.25f * c / channels;
        delays[c] = step * blockIdx.y * (1 / (frequency * frequency) - 1);
    }
    __syncthreads();
    int t = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
    if (t >= times)
        return;
    for (int c = 0; c < channels; c++)
        sum += spectra[c * pitch + t + (int)delays[c]];
    series[blockIdx.y * times + t] = (float)sum / channels;
}

KERNEL corner_turn_pulses(const short2 *pulses, const float *window, float2 *bins, int count,
                          int ranges) {
    __shared__ float2 tile[32][33];
    int r = blockIdx.x * 32, p = blockIdx.y * 32, x = threadIdx.x;
    for (int y = threadIdx.y; y < 32; y += blockDim.y) {
        short2 s = pulses[(p + y) * ranges + r + x];
        tile[y][x] = make_float2(s.x * window[p + y], s.y * window[p + y]);
    }
    __syncthreads();
    for (int y = threadIdx.y; y < 32; y += blockDim.y)
        bins[(r + y) * count + p + x] = tile[x][y];
}

KERNEL read_minimisers(const uint8_t *bases, uint64_t *smallest, int reads, int length, int k) {
    int read = blockIdx.x * blockDim.x + threadIdx.x;
    if (read >= reads)
        return;
    uint64_t mask = (1ull << 2 * k) - 1, forward = 0, reverse = 0, best = ~0ull;
    for (int i = 0; i < length; i++) {
        uint64_t base = bases[(size_t)read * length + i];
        forward = (forward << 2 | base) & mask;
        reverse = reverse >> 2 | (3 - base) << 2 * (k - 1);
        if (i < k - 1)
            continue;
        uint64_t hash = forward < reverse ? forward : reverse;
        hash = (hash ^ hash >> 33) * 0xff51afd7ed558ccdull;
        hash = (hash ^ hash >> 33) * 0xc4ceb9fe1a85ec53ull;
        best = hash < best ? hash : best;
    }
    smallest[read] = best;
}

KERNEL pile_up_reads(const uint8_t *bases, const uint8_t *qualities, const int *starts,
                     int *counts, int reads, int length, int threshold) {
    int read = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    if (read >= reads)
        return;
    int start = starts[read];
    for (int i = threadIdx.x % 32; i < length; i += 32)
        if (qualities[read * length + i] >= threshold)
            atomicAdd(&counts[4 * (start + i) + bases[read * length + i]], 1);
}

__device__ uint8_t base64_digit(unsigned v) {
    return v < 26 ? 'A' + v : v < 52 ? 'a' + v - 26 : v < 62 ? '0' + v - 52 : v == 62 ? '+' : '/';
}

KERNEL base64_encode(const uint8_t *bytes, uchar4 *text, int groups) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < groups; i += gridDim.x * blockDim.x) {
        unsigned v = bytes[3 * i] << 16 | bytes[3 * i + 1] << 8 | bytes[3 * i + 2];
        text[i] = make_uchar4(base64_digit(v >> 18), base64_digit(v >> 12 & 63),
                              base64_digit(v >> 6 & 63), base64_digit(v & 63));
    }
}

KERNEL match_automaton(const uint8_t *text, const int *lengths, const uint16_t *next, int *matches,
                       int lines, int pitch, int accepting) {
    int line = blockIdx.x * blockDim.x + threadIdx.x;
    if (line >= lines)
        return;
    int state = 0, found = 0;
    for (int i = 0; i < lengths[line]; i++) {
        state = next[state * 128 + text[line * pitch + i]];
        found += state >= accepting;
    }
    matches[line] = found;
}

KERNEL bond_yields(const double *coupons, const double *quotes, const int *terms, double *yields,
                   int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    double coupon = 1 + 3 * coupons[i], price = 85 + 25 * quotes[i], rate = coupon / price;
    int periods = 2 + terms[i];
    for (int round = 0; round < 20; round++) {
        double factor = 1 / (1 + rate), discount = 1, value = 0, slope = 0;
        for (int t = 1; t <= periods; t++) {
            discount *= factor;
            double flow = (t == periods ? 100 + coupon : coupon) * discount;
            value += flow;
            slope += t * flow;
        }
        double change = (value - price) / (slope * factor);
        rate += change;
        if (fabs(change) < 1e-10)
            break;
    }
    yields[i] = 2 * rate;
}

__device__ float scan_lanes(float x) {
    for (int step = 1; step < 32; step *= 2) {
        float before = __shfl_up_sync(~0u, x, step);
        if (threadIdx.x >= step)
            x += before;
    }
    return x;
}

KERNEL maximum_drawdown(const float *returns, float *drawdowns, int days) {
    int path = blockIdx.x * blockDim.y + threadIdx.y;
    float carry = 0, record = 0, worst = 0;
    for (int day = threadIdx.x; day < days; day += 32) {
        float level = carry + scan_lanes(log1pf(0.04f * (returns[path * days + day] - 0.5f)));
        float peak = fmaxf(record, level);
        for (int step = 1; step < 32; step *= 2)
            peak = fmaxf(peak, __shfl_up_sync(~0u, peak, step));
        worst = fmaxf(worst, peak - level);
        carry = __shfl_sync(~0u, level, 31);
        record = __shfl_sync(~0u, peak, 31);
    }
    for (int step = 16; step; step /= 2)
        worst = fmaxf(worst, __shfl_xor_sync(~0u, worst, step));
    if (threadIdx.x == 0)
        drawdowns[path] = 1 - expf(-worst);
}
