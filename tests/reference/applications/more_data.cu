// Images, scans, sorts, hashes and graphs. ../applications.jsonl holds their launches and
// measurements.
#include <stdint.h>
#define KERNEL extern "C" __global__ void

KERNEL median_3x3(const uint8_t *in, uint8_t *out, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, v[9];
    for (int i = 0; i < 9; i++)
        v[i] = in[min(max(y + i / 3 - 1, 0), height - 1) * width +
                  min(max(x + i % 3 - 1, 0), width - 1)];
#pragma unroll
    for (int i = 0; i < 5; i++)
#pragma unroll
        for (int j = i + 1; j < 9; j++) {
            int low = min(v[i], v[j]);
            v[j] = max(v[i], v[j]);
            v[i] = low;
        }
    out[y * width + x] = v[4];
}

KERNEL resize_bilinear(const uchar4 *in, uchar4 *out, int in_w, int in_h, int out_w, int out_h) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= out_w || y >= out_h)
        return;
    float u = (float)x * in_w / out_w, v = (float)y * in_h / out_h;
    int x0 = u, y0 = v, x1 = min(x0 + 1, in_w - 1), y1 = min(y0 + 1, in_h - 1);
    uchar4 a = in[y0 * in_w + x0], b = in[y0 * in_w + x1], c = in[y1 * in_w + x0],
           d = in[y1 * in_w + x1];
    u -= x0;
    v -= y0;
    auto mix = [&](float p, float q, float r, float s) {
        return (uint8_t)((1 - v) * (p + u * (q - p)) + v * (r + u * (s - r)));
    };
    out[y * out_w + x] =
        make_uchar4(mix(a.x, b.x, c.x, d.x), mix(a.y, b.y, c.y, d.y), mix(a.z, b.z, c.z, d.z), 255);
}

KERNEL dct_8x8(const float *in, const float *basis, float *out, int width) {
    __shared__ float block[8][8], rows[8][8], cosines[8][8];
    int x = threadIdx.x, y = threadIdx.y, at = (blockIdx.y * 8 + y) * width + blockIdx.x * 8 + x;
    block[y][x] = in[at];
    cosines[y][x] = basis[y * 8 + x];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 8; k++)
        sum += block[y][k] * cosines[x][k];
    rows[y][x] = sum;
    __syncthreads();
    sum = 0;
    for (int k = 0; k < 8; k++)
        sum += cosines[y][k] * rows[k][x];
    out[at] = sum;
}

// A block per 16x16 patch, and a thread per candidate displacement.
KERNEL motion_search(const uint8_t *frame, const uint8_t *previous, uint32_t *vectors, int width) {
    __shared__ uint8_t patch[16][16], area[32][32];
    __shared__ uint32_t best;
    int x = threadIdx.x, y = threadIdx.y, corner = blockIdx.y * 16 * width + blockIdx.x * 16;
    patch[y][x] = frame[corner + (y + 8) * width + x + 8];
    for (int i = y * 16 + x; i < 1024; i += 256)
        area[i / 32][i % 32] = previous[corner + i / 32 * width + i % 32];
    if (x == 0 && y == 0)
        best = ~0u;
    __syncthreads();
    uint32_t cost = 0;
    for (int r = 0; r < 16; r++)
        for (int c = 0; c < 16; c++)
            cost = __sad(patch[r][c], area[y + r][x + c], cost);
    atomicMin(&best, cost << 8 | y << 4 | x);
    __syncthreads();
    if (x == 0 && y == 0)
        vectors[blockIdx.y * gridDim.x + blockIdx.x] = best;
}

KERNEL scan_shuffle(const float *in, float *out, float *totals) {
    __shared__ float warps[32];
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    auto scan = [&](float v) {
        for (int d = 1; d < 32; d *= 2) {
            float other = __shfl_up_sync(~0u, v, d);
            if (lane >= d)
                v += other;
        }
        return v;
    };
    float v = scan(in[i]);
    if (lane == 31)
        warps[warp] = v;
    __syncthreads();
    if (warp == 0)
        warps[lane] = scan(lane < blockDim.x / 32 ? warps[lane] : 0);
    __syncthreads();
    if (warp > 0)
        v += warps[warp - 1];
    out[i] = v;
    if (threadIdx.x == blockDim.x - 1)
        totals[blockIdx.x] = v;
}

KERNEL radix_count(const uint32_t *keys, uint32_t *counts, int shift) {
    __shared__ uint32_t digits[8][256];
    for (int w = 0; w < 8; w++)
        digits[w][threadIdx.x] = 0;
    __syncthreads();
    for (int i = 0; i < 16; i++)
        atomicAdd(&digits[threadIdx.x / 32]
                         [keys[blockIdx.x * 4096 + i * 256 + threadIdx.x] >> shift & 255],
                  1);
    __syncthreads();
    uint32_t sum = 0;
    for (int w = 0; w < 8; w++)
        sum += digits[w][threadIdx.x];
    counts[threadIdx.x * gridDim.x + blockIdx.x] = sum;
}

KERNEL rank_sort(const float *in, float *out) {
    __shared__ float keys[256];
    float mine = keys[threadIdx.x] = in[blockIdx.x * 256 + threadIdx.x];
    __syncthreads();
    int rank = 0;
    for (int j = 0; j < 256; j++)
        rank += keys[j] < mine || (keys[j] == mine && j < threadIdx.x);
    out[blockIdx.x * 256 + rank] = mine;
}

KERNEL bitonic_merge_step(uint32_t *keys, int stride, int size) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, partner = i ^ stride;
    if (partner < i)
        return;
    uint32_t a = keys[i], b = keys[partner];
    if ((a > b) == ((i & size) == 0)) {
        keys[i] = b;
        keys[partner] = a;
    }
}

__device__ uint64_t mix64(uint64_t h) {
    h = (h ^ h >> 33) * 0xff51afd7ed558ccdull;
    h = (h ^ h >> 33) * 0xc4ceb9fe1a85ec53ull;
    return h ^ h >> 33;
}

KERNEL bloom_query(const uint64_t *keys, const uint32_t *filter, uint8_t *found, uint32_t mask,
                   int hashes, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    uint64_t h = keys[i];
    bool present = true;
    for (int k = 0; k < hashes && present; k++) {
        h = mix64(h + k);
        present = filter[(h & mask) / 32] >> h % 32 & 1;
    }
    found[i] = present;
}

KERNEL sha1_nonces(const uint32_t *message, uint32_t *digests) {
    uint32_t nonce = blockIdx.x * blockDim.x + threadIdx.x, w[16];
    uint32_t a = 0x67452301, b = 0xefcdab89, c = 0x98badcfe, d = 0x10325476, e = 0xc3d2e1f0;
    auto rotate = [](uint32_t v, int n) { return __funnelshift_l(v, v, n); };
    for (int i = 0; i < 16; i++)
        w[i] = message[i];
    w[0] ^= nonce;
#pragma unroll
    for (int i = 0; i < 80; i++) {
        if (i >= 16)
            w[i % 16] = rotate(w[(i - 3) % 16] ^ w[(i - 8) % 16] ^ w[(i - 14) % 16] ^ w[i % 16], 1);
        uint32_t f = i < 20   ? ((b & c) | (~b & d)) + 0x5a827999
                     : i < 40 ? (b ^ c ^ d) + 0x6ed9eba1
                     : i < 60 ? ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc
                              : (b ^ c ^ d) + 0xca62c1d6;
        uint32_t next = rotate(a, 5) + f + e + w[i % 16];
        e = d;
        d = c;
        c = rotate(b, 30);
        b = a;
        a = next;
    }
    uint32_t words[5] = {a, b, c, d, e};
    for (int i = 0; i < 5; i++)
        digests[i * gridDim.x * blockDim.x + nonce] = words[i];
}

KERNEL crc32_packets(const uint32_t *packets, const uint32_t *table, uint32_t *sums, int words) {
    __shared__ uint32_t lookup[256];
    lookup[threadIdx.x] = table[threadIdx.x];
    __syncthreads();
    int packet = blockIdx.x * blockDim.x + threadIdx.x;
    uint32_t crc = ~0u;
    for (int i = 0; i < words; i++) {
        crc ^= packets[i * gridDim.x * blockDim.x + packet];
        for (int byte = 0; byte < 4; byte++)
            crc = lookup[crc & 255] ^ crc >> 8;
    }
    sums[packet] = ~crc;
}

KERNEL viterbi(const float *transition, const float *emission, const uint8_t *observed,
               uint8_t *from, int length) {
    __shared__ float scores[64];
    int state = threadIdx.x;
    scores[state] = 0;
    for (int t = 0; t < length; t++) {
        __syncthreads();
        float best = -INFINITY;
        int origin = 0;
        for (int s = 0; s < 64; s++) {
            float score = scores[s] + transition[s * 64 + state];
            if (score > best) {
                best = score;
                origin = s;
            }
        }
        __syncthreads();
        scores[state] = best + emission[observed[blockIdx.x * length + t] * 64 + state];
        from[(blockIdx.x * length + t) * 64 + state] = origin;
    }
}

KERNEL knapsack_step(const int *before, int *after, int weight, int value, int capacity) {
    int c = blockIdx.x * blockDim.x + threadIdx.x;
    if (c <= capacity)
        after[c] = c < weight ? before[c] : max(before[c], before[c - weight] + value);
}

KERNEL breadth_first_step(const int *levels, const int *degrees, const int *edges,
                          uint8_t *frontier, int level, int pitch, int n) {
    int v = blockIdx.x * blockDim.x + threadIdx.x;
    if (v >= n || levels[v] != level)
        return;
    for (int e = 0; e < degrees[v]; e++) {
        int next = edges[v * pitch + e];
        if (levels[next] > level)
            frontier[next] = 1;
    }
}

KERNEL collatz_lengths(uint16_t *lengths, uint64_t first) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, steps = 0;
    for (uint64_t n = first + i; n != 1; steps++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    lengths[i] = steps;
}

KERNEL hamming_match(const uint64_t *__restrict__ queries, const uint64_t *__restrict__ known,
                     int *matches, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, best = 257, match = 0;
    for (int j = 0; j < count; j++) {
        int distance = 0;
        for (int w = 0; w < 4; w++)
            distance += __popcll(queries[4 * i + w] ^ known[4 * j + w]);
        if (distance < best) {
            best = distance;
            match = j;
        }
    }
    matches[i] = match;
}
