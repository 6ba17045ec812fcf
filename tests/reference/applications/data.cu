// Images, scans, sorts, hashes and graphs. ../applications.jsonl holds their launches and
// measurements.
#include <stdint.h>
#define KERNEL extern "C" __global__ void

KERNEL rgb_to_grey(const uint8_t *rgb, uint8_t *grey, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    int i = y * width + x;
    grey[i] = 0.299f * rgb[3 * i] + 0.587f * rgb[3 * i + 1] + 0.114f * rgb[3 * i + 2];
}

KERNEL sobel(const uint8_t *in, uint8_t *out, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1)
        return;
    const uint8_t *p = in + y * width + x;
    int gx = p[1 - width] + 2 * p[1] + p[1 + width] - p[-1 - width] - 2 * p[-1] - p[width - 1];
    int gy =
        p[width - 1] + 2 * p[width] + p[width + 1] - p[-1 - width] - 2 * p[-width] - p[1 - width];
    out[y * width + x] = min(abs(gx) + abs(gy), 255);
}

__constant__ float binomial[7] = {1 / 64.f,  6 / 64.f, 15 / 64.f, 20 / 64.f,
                                  15 / 64.f, 6 / 64.f, 1 / 64.f};

KERNEL gaussian_blur_tiled(const float *in, float *out, int width, int height) {
    __shared__ float tile[22][22];
    int left = blockIdx.x * 16, top = blockIdx.y * 16;
    for (int y = threadIdx.y; y < 22; y += 16)
        for (int x = threadIdx.x; x < 22; x += 16)
            tile[y][x] = in[min(max(top + y - 3, 0), height - 1) * width +
                            min(max(left + x - 3, 0), width - 1)];
    __syncthreads();
    float sum = 0;
    for (int dy = 0; dy < 7; dy++)
        for (int dx = 0; dx < 7; dx++)
            sum += binomial[dy] * binomial[dx] * tile[threadIdx.y + dy][threadIdx.x + dx];
    if (left + threadIdx.x < width && top + threadIdx.y < height)
        out[(top + threadIdx.y) * width + left + threadIdx.x] = sum;
}

KERNEL bilateral_filter(const float *in, float *out, int width, int height, int radius) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    float centre = in[y * width + x], sum = 0, total = 0;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++) {
            float v = in[min(max(y + dy, 0), height - 1) * width + min(max(x + dx, 0), width - 1)];
            float weight =
                __expf(-0.05f * (dx * dx + dy * dy) - 8.0f * (v - centre) * (v - centre));
            sum += weight * v;
            total += weight;
        }
    out[y * width + x] = sum / total;
}

KERNEL rotate_image(const float *in, float *out, int size, float cosine, float sine) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float middle = size / 2, u = (x - middle) * cosine - (y - middle) * sine + middle,
          v = (x - middle) * sine + (y - middle) * cosine + middle;
    int iu = floorf(u), iv = floorf(v);
    float value = 0;
    if (iu >= 0 && iv >= 0 && iu < size - 1 && iv < size - 1) {
        const float *p = in + iv * size + iu;
        float fu = u - iu, fv = v - iv;
        value =
            (1 - fv) * ((1 - fu) * p[0] + fu * p[1]) + fv * ((1 - fu) * p[size] + fu * p[size + 1]);
    }
    out[y * size + x] = value;
}

KERNEL scan_blelloch(const int *in, int *out, int *totals) {
    extern __shared__ int tree[];
    int t = threadIdx.x, n = 2 * blockDim.x, base = blockIdx.x * n, offset = 1;
    tree[2 * t] = in[base + 2 * t];
    tree[2 * t + 1] = in[base + 2 * t + 1];
    for (int d = n / 2; d > 0; d /= 2, offset *= 2) {
        __syncthreads();
        if (t < d)
            tree[offset * (2 * t + 2) - 1] += tree[offset * (2 * t + 1) - 1];
    }
    if (t == 0) {
        totals[blockIdx.x] = tree[n - 1];
        tree[n - 1] = 0;
    }
    for (int d = 1; d < n; d *= 2) {
        offset /= 2;
        __syncthreads();
        if (t < d) {
            int left = offset * (2 * t + 1) - 1, right = left + offset, carried = tree[left];
            tree[left] = tree[right];
            tree[right] += carried;
        }
    }
    __syncthreads();
    out[base + 2 * t] = tree[2 * t];
    out[base + 2 * t + 1] = tree[2 * t + 1];
}

KERNEL bitonic_sort_shared(uint32_t *keys) {
    __shared__ uint32_t local[1024];
    int t = threadIdx.x;
    keys += blockIdx.x * 1024;
    local[t] = keys[t];
    local[t + 512] = keys[t + 512];
    for (int size = 2; size <= 1024; size *= 2)
        for (int stride = size / 2; stride > 0; stride /= 2) {
            __syncthreads();
            int i = 2 * t - (t & (stride - 1));
            uint32_t a = local[i], b = local[i + stride];
            if ((a > b) == ((i & size) == 0)) {
                local[i] = b;
                local[i + stride] = a;
            }
        }
    __syncthreads();
    keys[t] = local[t];
    keys[t + 512] = local[t + 512];
}

KERNEL compact_above(const float *in, float *out, int *count, float threshold, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
    float v = i < n ? in[i] : 0;
    unsigned keep = __ballot_sync(0xffffffff, v > threshold);
    int base = 0;
    if (lane == 0 && keep)
        base = atomicAdd(count, __popc(keep));
    base = __shfl_sync(0xffffffff, base, 0);
    if (v > threshold)
        out[base + __popc(keep & ((1u << lane) - 1))] = v;
}

KERNEL binary_search(const int *sorted, const int *queries, int *positions, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, query = queries[i], low = 0, high = n;
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < query)
            low = middle + 1;
        else
            high = middle;
    }
    positions[i] = low;
}

__device__ uint32_t rotl(uint32_t v, int n) {
    return v << n | v >> (32 - n);
}

__device__ void quarter_round(uint32_t &a, uint32_t &b, uint32_t &c, uint32_t &d) {
    a += b;
    d = rotl(d ^ a, 16);
    c += d;
    b = rotl(b ^ c, 12);
    a += b;
    d = rotl(d ^ a, 8);
    c += d;
    b = rotl(b ^ c, 7);
}

KERNEL chacha20(const uint32_t *state, uint4 *data) {
    uint32_t block = blockIdx.x * blockDim.x + threadIdx.x, start[16], x[16];
    for (int i = 0; i < 16; i++)
        x[i] = start[i] = i == 12 ? block : state[i];
    for (int round = 0; round < 10; round++) {
        for (int i = 0; i < 4; i++)
            quarter_round(x[i], x[4 + i], x[8 + i], x[12 + i]);
        for (int i = 0; i < 4; i++)
            quarter_round(x[i], x[4 + (i + 1) % 4], x[8 + (i + 2) % 4], x[12 + (i + 3) % 4]);
    }
    for (int i = 0; i < 4; i++) {
        uint4 v = data[block * 4 + i];
        v.x ^= x[4 * i] + start[4 * i];
        v.y ^= x[4 * i + 1] + start[4 * i + 1];
        v.z ^= x[4 * i + 2] + start[4 * i + 2];
        v.w ^= x[4 * i + 3] + start[4 * i + 3];
        data[block * 4 + i] = v;
    }
}

KERNEL modular_power(const uint32_t *bases, const uint32_t *exponents, uint32_t *out,
                     uint32_t modulus) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    uint64_t base = bases[i], result = 1;
    for (uint32_t e = exponents[i]; e; e >>= 1) {
        if (e & 1)
            result = result * base % modulus;
        base = base * base % modulus;
    }
    out[i] = result;
}

KERNEL floyd_warshall_step(int *distance, int n, int k) {
    int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * blockDim.y + threadIdx.y;
    int through = distance[i * n + k] + distance[k * n + j];
    if (through < distance[i * n + j])
        distance[i * n + j] = through;
}

// A block per pair of strings, sweeping the table's anti-diagonals.
KERNEL edit_distance(const uint8_t *first, const uint8_t *second, int *distances) {
    constexpr int N = 128;
    __shared__ int diagonals[3][N + 1];
    __shared__ uint8_t text[N];
    int i = threadIdx.x + 1;
    uint8_t mine = first[blockIdx.x * N + threadIdx.x];
    text[threadIdx.x] = second[blockIdx.x * N + threadIdx.x];
    for (int d = 0; d <= 2 * N; d++) {
        int *now = diagonals[d % 3], *last = diagonals[(d + 2) % 3],
            *before = diagonals[(d + 1) % 3], j = d - i;
        if (i == 1)
            now[0] = d;
        if (j == 0)
            now[i] = d;
        else if (j > 0 && j <= N)
            now[i] = min(min(last[i], last[i - 1]) + 1, before[i - 1] + (mine != text[j - 1]));
        __syncthreads();
    }
    if (i == N)
        distances[blockIdx.x] = diagonals[2 * N % 3][N];
}

KERNEL pagerank_push(const int *degrees, const int *edges, const float *rank, float *next,
                     int pitch, int n) {
    int v = blockIdx.x * blockDim.x + threadIdx.x;
    if (v >= n || degrees[v] == 0)
        return;
    int degree = degrees[v];
    float share = 0.85f * rank[v] / degree;
    for (int e = 0; e < degree; e++)
        atomicAdd(&next[edges[v * pitch + e]], share);
}

KERNEL group_by_sum(const int *groups, const float *values, float *sums, int n) {
    __shared__ float local[512];
    for (int i = threadIdx.x; i < 512; i += blockDim.x)
        local[i] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&local[groups[i]], values[i]);
    __syncthreads();
    for (int i = threadIdx.x; i < 512; i += blockDim.x)
        atomicAdd(&sums[i], local[i]);
}

// A thread per row, so a warp reads down a column.
KERNEL running_sum_rows(const float *in, float *out, int width) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int x = 0; x < width; x++) {
        sum += in[row * width + x];
        out[row * width + x] = sum;
    }
}
