// Images, signals and analytics. ../applications.jsonl holds their launches and measurements.
#include <stdint.h>
#define KERNEL extern "C" __global__ void

KERNEL nv12_to_rgba(const uint8_t *luma, const uchar2 *chroma, uchar4 *out, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    uchar2 uv = chroma[y / 2 * (width / 2) + x / 2];
    float l = 1.164f * (luma[y * width + x] - 16), u = uv.x - 128, v = uv.y - 128;
    float r = l + 1.596f * v, g = l - 0.392f * u - 0.813f * v, b = l + 2.017f * u;
    out[y * width + x] =
        make_uchar4(fminf(fmaxf(r, 0), 255), fminf(fmaxf(g, 0), 255), fminf(fmaxf(b, 0), 255), 255);
}

KERNEL demosaic(const uint16_t *raw, float *rgb, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1)
        return;
    const uint16_t *p = raw + y * width + x;
    float across = 0.5f * (p[-1] + p[1]), down = 0.5f * (p[-width] + p[width]), r, g, b;
    if ((x + y) % 2) {
        g = p[0];
        r = y % 2 ? down : across;
        b = y % 2 ? across : down;
    } else {
        float corners = 0.25f * (p[-width - 1] + p[-width + 1] + p[width - 1] + p[width + 1]);
        g = 0.5f * (across + down);
        r = y % 2 ? corners : p[0];
        b = y % 2 ? p[0] : corners;
    }
    float *pixel = rgb + 3 * (y * width + x);
    pixel[0] = r / 65535;
    pixel[1] = g / 65535;
    pixel[2] = b / 65535;
}

KERNEL harris_response(const float *dx, const float *dy, float *out, int width, int height) {
    __shared__ float gx[20][20], gy[20][20];
    for (int i = threadIdx.y * 16 + threadIdx.x; i < 400; i += 256) {
        int x = min(max((int)blockIdx.x * 16 + i % 20 - 2, 0), width - 1);
        int y = min(max((int)blockIdx.y * 16 + i / 20 - 2, 0), height - 1);
        gx[i / 20][i % 20] = dx[y * width + x];
        gy[i / 20][i % 20] = dy[y * width + x];
    }
    __syncthreads();
    float xx = 0, xy = 0, yy = 0;
    for (int j = 0; j < 5; j++)
        for (int i = 0; i < 5; i++) {
            float a = gx[threadIdx.y + j][threadIdx.x + i],
                  b = gy[threadIdx.y + j][threadIdx.x + i];
            xx += a * a;
            xy += a * b;
            yy += b * b;
        }
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    if (x < width && y < height)
        out[y * width + x] = xx * yy - xy * xy - 0.04f * (xx + yy) * (xx + yy);
}

KERNEL dilate_disc(const uint8_t *in, uint8_t *out, int width, int height, int radius) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    int most = 0;
    for (int j = -radius; j <= radius; j++)
        for (int i = -radius; i <= radius; i++)
            if (i * i + j * j <= radius * radius && x + i >= 0 && x + i < width && y + j >= 0 &&
                y + j < height)
                most = max(most, in[(y + j) * width + x + i]);
    out[y * width + x] = most;
}

KERNEL census_disparity(const uint64_t *left, const uint64_t *right, uint8_t *out, int width,
                        int disparities) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * width;
    if (x >= width)
        return;
    uint64_t mine = left[row + x];
    int least = 65, best = 0;
    for (int d = 0; d < disparities && d <= x; d++) {
        int cost = __popcll(mine ^ right[row + x - d]);
        if (cost < least) {
            least = cost;
            best = d;
        }
    }
    out[row + x] = best;
}

KERNEL hough_lines(const ushort2 *points, unsigned *votes, int count, int angles, int distances) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    ushort2 p = points[i];
    for (int a = 0; a < angles; a++) {
        float sine, cosine;
        __sincosf(a * 3.14159265f / angles, &sine, &cosine);
        int rho = __float2int_rn(p.x * cosine + p.y * sine) + distances / 2;
        atomicAdd(&votes[a * distances + rho], 1);
    }
}

KERNEL haar_rows(const float *in, float *out, int width) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * width;
    if (x >= width / 2)
        return;
    float a = in[row + 2 * x], b = in[row + 2 * x + 1];
    out[row + x] = (a + b) * 0.70710678f;
    out[row + width / 2 + x] = (a - b) * 0.70710678f;
}

KERNEL biquad_channels(const float *__restrict__ in, float *__restrict__ out, int channels,
                       int samples) {
    int c = blockIdx.x * blockDim.x + threadIdx.x;
    if (c >= channels)
        return;
    float z1 = 0, z2 = 0;
    for (int t = 0; t < samples; t++) {
        float x = in[t * channels + c], y = 0.2066f * x + z1;
        z1 = 0.4131f * x + 0.3695f * y + z2;
        z2 = 0.2066f * x - 0.1958f * y;
        out[t * channels + c] = y;
    }
}

KERNEL beamform(const float2 *signals, const float2 *weights, float *power, int antennas,
                int samples) {
    extern __shared__ float2 steering[];
    for (int a = threadIdx.x; a < antennas; a += blockDim.x)
        steering[a] = weights[blockIdx.y * antennas + a];
    __syncthreads();
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    float re = 0, im = 0;
    for (int a = 0; a < antennas; a++) {
        float2 s = signals[a * samples + t], w = steering[a];
        re += s.x * w.x - s.y * w.y;
        im += s.x * w.y + s.y * w.x;
    }
    power[blockIdx.y * samples + t] = 10 * log10f(re * re + im * im);
}

KERNEL filtered_revenue(const int *day, const int *quantity, const double *price,
                        const double *discount, double *total, int rows) {
    double sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < rows; i += gridDim.x * blockDim.x)
        if (day[i] >= 365 && day[i] < 730 && quantity[i] < 24)
            sum += price[i] * discount[i];
    for (int step = 16; step; step /= 2)
        sum += __shfl_down_sync(~0u, sum, step);
    if (threadIdx.x % 32 == 0)
        atomicAdd(total, sum);
}

KERNEL hyperloglog(const uint64_t *keys, unsigned *ranks, int count) {
    __shared__ unsigned local[2048];
    for (int i = threadIdx.x; i < 2048; i += blockDim.x)
        local[i] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        uint64_t h = keys[i];
        h = (h ^ h >> 33) * 0xff51afd7ed558ccdull;
        h = (h ^ h >> 33) * 0xc4ceb9fe1a85ec53ull;
        h ^= h >> 33;
        atomicMax(&local[h >> 53], __clzll(h << 11 | 1024) + 1);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < 2048; i += blockDim.x)
        atomicMax(&ranks[i], local[i]);
}

KERNEL unpack_dictionary(const uint32_t *packed, const int64_t *dictionary, int64_t *out, int bits,
                         int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    uint64_t bit = (uint64_t)i * bits;
    uint32_t code = __funnelshift_r(packed[bit / 32], packed[bit / 32 + 1], bit % 32);
    out[i] = dictionary[code & ((1u << bits) - 1)];
}

KERNEL count_motif(const uint8_t *text, const uint8_t *motif, unsigned *matches, int count,
                   int length) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, k = 0;
    if (i + length > count)
        return;
    while (k < length && text[i + k] == motif[k])
        k++;
    if (k == length)
        atomicAdd(matches, 1);
}

KERNEL nearest_station(const float2 *places, const float2 *stations, int *nearest, int count,
                       int station_count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, best = 0;
    if (i >= count)
        return;
    float2 p = places[i];
    float least = 2;
    for (int s = 0; s < station_count; s++) {
        float2 q = stations[s];
        float a = sinf(0.5f * (q.x - p.x)), b = sinf(0.5f * (q.y - p.y));
        float haversine = a * a + cosf(p.x) * cosf(q.x) * b * b;
        if (haversine < least) {
            least = haversine;
            best = s;
        }
    }
    nearest[i] = best;
}

KERNEL forest_predict(const float *rows, const uint8_t *feature, const float *value, float *out,
                      int count, int features, int trees) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    float sum = 0;
    for (int tree = 0; tree < trees; tree++) {
        int base = tree * 128, node = 1;
        while (node < 64)
            node = 2 * node + (rows[i * features + feature[base + node]] > value[base + node]);
        sum += value[base + node];
    }
    out[i] = sum / trees;
}
