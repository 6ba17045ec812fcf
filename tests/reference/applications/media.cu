// Vision, audio and databases. ../applications.jsonl holds their launches.
#include <stdint.h>
#define KERNEL extern "C" __global__ void

__device__ int clamp(int x, int low, int high) { return min(max(x, low), high); }

__device__ float mix(float a, float b, float t) { return a + t * (b - a); }

KERNEL alpha_composite(const uchar4 *overlay, uchar4 *frame, int pixels) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= pixels)
        return;
    uchar4 top = overlay[i], under = frame[i];
    int a = top.w, rest = 255 - a;
    frame[i] = make_uchar4((top.x * a + under.x * rest + 127) / 255,
                           (top.y * a + under.y * rest + 127) / 255,
                           (top.z * a + under.z * rest + 127) / 255, a + under.w * rest / 255);
}

KERNEL clahe_apply(const uint8_t *in, const uint8_t *tables, uint8_t *out, int width, int height,
                   int tiles) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    float u = (float)x * tiles / width - 0.5f, v = (float)y * tiles / height - 0.5f;
    int left = floorf(u), top = floorf(v);
    u -= left;
    v -= top;
    int x0 = max(left, 0), x1 = min(left + 1, tiles - 1);
    int y0 = max(top, 0), y1 = min(top + 1, tiles - 1);
    const uint8_t *entry = tables + in[y * width + x];
    float upper = mix(entry[(y0 * tiles + x0) * 256], entry[(y0 * tiles + x1) * 256], u);
    float lower = mix(entry[(y1 * tiles + x0) * 256], entry[(y1 * tiles + x1) * 256], u);
    out[y * width + x] = mix(upper, lower, v) + 0.5f;
}

KERNEL fast_corners(const uint8_t *image, short2 *corners, unsigned *count, int width, int height,
                    int threshold, int capacity) {
    const int dx[16] = {0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3, -3, -3, -2, -1};
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < 3 || y < 3 || x >= width - 3 || y >= height - 3)
        return;
    const uint8_t *p = image + y * width + x;
    int centre = *p;
    if (abs(p[-3] - centre) <= threshold && abs(p[3] - centre) <= threshold)
        return;
    unsigned bright = 0, dark = 0;
#pragma unroll
    for (int k = 0; k < 16; k++) {
        int value = p[dx[(k + 4) % 16] * width + dx[k]];
        bright |= (value > centre + threshold) << k;
        dark |= (value < centre - threshold) << k;
    }
    bright |= bright << 16;
    dark |= dark << 16;
    for (int k = 0; k < 8; k++) {
        bright &= bright >> 1;
        dark &= dark >> 1;
    }
    if (bright | dark) {
        unsigned slot = atomicAdd(count, 1);
        if (slot < capacity)
            corners[slot] = make_short2(x, y);
    }
}

KERNEL nonlocal_means(const float *in, float *out, int width, int height, float strength) {
    __shared__ float tile[28][28];
    for (int y = threadIdx.y; y < 28; y += 16)
        for (int x = threadIdx.x; x < 28; x += 16)
            tile[y][x] = in[clamp((int)blockIdx.y * 16 + y - 6, 0, height - 1) * width +
                            clamp((int)blockIdx.x * 16 + x - 6, 0, width - 1)];
    __syncthreads();
    int cx = threadIdx.x + 6, cy = threadIdx.y + 6;
    float sum = 0, total = 0;
    for (int y = cy - 5; y <= cy + 5; y++)
        for (int x = cx - 5; x <= cx + 5; x++) {
            float distance = 0;
            for (int j = -1; j <= 1; j++)
                for (int i = -1; i <= 1; i++) {
                    float d = tile[cy + j][cx + i] - tile[y + j][x + i];
                    distance += d * d;
                }
            float weight = __expf(-distance * strength);
            sum += weight * tile[y][x];
            total += weight;
        }
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    if (x < width && y < height)
        out[y * width + x] = sum / total;
}

KERNEL jump_flood(const short2 *in, short2 *out, int size, int step) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int nearest = INT32_MAX;
    short2 best = make_short2(-1, -1);
    for (int j = -1; j <= 1; j++)
        for (int i = -1; i <= 1; i++) {
            int u = x + i * step, v = y + j * step;
            if (u < 0 || v < 0 || u >= size || v >= size)
                continue;
            short2 seed = in[v * size + u];
            int distance = (seed.x - x) * (seed.x - x) + (seed.y - y) * (seed.y - y);
            if (seed.x >= 0 && distance < nearest) {
                nearest = distance;
                best = seed;
            }
        }
    out[y * size + x] = best;
}

KERNEL deblock_edges(uint8_t *luma, const uint8_t *strengths, int width, int height, int alpha,
                     int beta) {
    int edge = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (edge == 0 || edge >= width / 8 || y >= height)
        return;
    int strength = strengths[y / 8 * (width / 8) + edge];
    if (!strength)
        return;
    uint8_t *p = luma + y * width + edge * 8;
    int p2 = p[-3], p1 = p[-2], p0 = p[-1], q0 = p[0], q1 = p[1], q2 = p[2];
    if (abs(p0 - q0) >= alpha || abs(p1 - p0) >= beta || abs(q1 - q0) >= beta)
        return;
    int limit = 2 * strength, middle = (p0 + q0 + 1) >> 1;
    int delta = clamp((4 * (q0 - p0) + p1 - q1 + 4) >> 3, -limit, limit);
    p[-1] = clamp(p0 + delta, 0, 255);
    p[0] = clamp(q0 - delta, 0, 255);
    if (abs(p2 - p0) < beta)
        p[-2] = p1 + clamp((p2 + middle - 2 * p1) >> 1, -strength, strength);
    if (abs(q2 - q0) < beta)
        p[1] = q1 + clamp((q2 + middle - 2 * q1) >> 1, -strength, strength);
}

KERNEL background_mixture(const uint8_t *frame, float *weights, float *means, float *variances,
                          uint8_t *foreground, int pixels, int modes, float rate) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= pixels)
        return;
    float value = frame[i] / 255.0f, lightest = 2;
    bool matched = false, background = false;
    int weakest = i;
    for (int m = 0; m < modes; m++) {
        int at = m * pixels + i;
        float weight = (1 - rate) * weights[at];
        if (!matched) {
            float d = value - means[at], variance = variances[at];
            if (d * d < 0.1f * variance) {
                matched = true;
                weight += rate;
                background = weight > 0.3f;
                means[at] += rate / weight * d;
                variances[at] = variance + rate / weight * (d * d - variance);
            }
        }
        weights[at] = weight;
        if (weight < lightest) {
            lightest = weight;
            weakest = at;
        }
    }
    if (!matched) {
        weights[weakest] = rate;
        means[weakest] = value;
        variances[weakest] = 0.05f;
    }
    foreground[i] = background ? 0 : 255;
}

KERNEL splat_points(const float *points, const uint32_t *colours, unsigned long long *frame,
                    int count, int width, int height, float focal) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        float depth = 1 + points[3 * i + 2];
        int x = floorf(focal * (points[3 * i] - 0.5f) / depth + width / 2);
        int y = floorf(focal * (points[3 * i + 1] - 0.5f) / depth + height / 2);
        if (x < 0 || y < 0 || x >= width || y >= height)
            continue;
        unsigned long long nearness = __float_as_uint(1 / depth);
        atomicMax(&frame[y * width + x], nearness << 32 | colours[i]);
    }
}

KERNEL mel_filterbank(const float2 *spectra, float *out, int bins, int bands) {
    extern __shared__ float power[];
    for (int k = threadIdx.x; k < bins; k += blockDim.x) {
        float2 z = spectra[blockIdx.x * bins + k];
        power[k] = z.x * z.x + z.y * z.y;
    }
    __syncthreads();
    int band = threadIdx.x;
    if (band >= bands)
        return;
    float step = log1pf(8000 / 700.0f) / (bands + 1), scale = 700.0f / 8000 * (bins - 1);
    float low = scale * expm1f(step * band), peak = scale * expm1f(step * (band + 1));
    float high = scale * expm1f(step * (band + 2)), energy = 0;
    for (int k = ceilf(low); k < high && k < bins; k++)
        energy += power[k] * (k < peak ? (k - low) / (peak - low) : (high - k) / (high - peak));
    out[blockIdx.x * bands + band] = log10f(fmaxf(energy, 1e-10f));
}

KERNEL pitch_difference(const float *audio, float *out, int window, int hop) {
    extern __shared__ float samples[];
    for (int i = threadIdx.x; i < window + blockDim.x; i += blockDim.x)
        samples[i] = audio[blockIdx.x * hop + i];
    __syncthreads();
    float sum = 0;
    for (int i = 0; i < window; i++) {
        float d = samples[i] - samples[i + threadIdx.x];
        sum += d * d;
    }
    out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

KERNEL adpcm_decode(const uint8_t *codes, const uint16_t *steps, int16_t *out, int packets,
                    int bytes) {
    int packet = blockIdx.x * blockDim.x + threadIdx.x;
    if (packet >= packets)
        return;
    int sample = 0, index = 0;
    for (int i = 0; i < 2 * bytes; i++) {
        int code = codes[packet * bytes + i / 2] >> (i % 2 * 4) & 15, size = code & 7;
        int change = (2 * size + 1) * steps[index] >> 3;
        sample = clamp(code & 8 ? sample - change : sample + change, -32768, 32767);
        index = clamp(index + (size < 4 ? -1 : 2 * size - 6), 0, 88);
        out[packet * 2 * bytes + i] = sample;
    }
}

KERNEL hash_join_build(const uint32_t *keys, uint32_t *slots, int *rows, int count, int bits) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    // Zero marks an empty slot.
    uint32_t key = keys[i] + 1, slot = key * 2654435761u >> (32 - bits);
    while (atomicCAS(&slots[slot], 0, key) != 0)
        slot = (slot + 1) & ((1u << bits) - 1);
    rows[slot] = i;
}

KERNEL split_timestamps(const int64_t *stamps, int16_t *years, uint8_t *months, uint8_t *days,
                        int *seconds, int count) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        int64_t total = stamps[i];
        int shifted = total / 86400 + 719468, era = shifted / 146097, rest = shifted % 146097;
        int year = (rest - rest / 1460 + rest / 36524 - rest / 146096) / 365;
        int day = rest - (365 * year + year / 4 - year / 100), month = (5 * day + 2) / 153;
        years[i] = year + era * 400 + (month >= 10);
        months[i] = month < 10 ? month + 3 : month - 9;
        days[i] = day - (153 * month + 2) / 5 + 1;
        seconds[i] = total % 86400;
    }
}

KERNEL csv_separators(const uint8_t *text, uint32_t *separators, int *quote_parity, int chunks,
                      int chunk_bytes) {
    int chunk = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32, open = 0;
    if (chunk >= chunks)
        return;
    for (int at = chunk * chunk_bytes; at < (chunk + 1) * chunk_bytes; at += 32) {
        int c = text[at + lane];
        unsigned quotes = __ballot_sync(~0u, c == '"');
        bool quoted = (open + __popc(quotes & ((1u << lane) - 1))) & 1;
        unsigned found = __ballot_sync(~0u, !quoted && (c == ',' || c == '\n'));
        if (lane == 0)
            separators[at / 32] = found;
        open ^= __popc(quotes) & 1;
    }
    if (lane == 0)
        quote_parity[chunk] = open;
}

KERNEL partition_rows(const uint32_t *keys, const uint32_t *values, int *cursors, uint2 *out,
                      int count, int capacity) {
    __shared__ int sizes[64], starts[64];
    if (threadIdx.x < 64)
        sizes[threadIdx.x] = 0;
    __syncthreads();
    uint32_t key[4];
    int rank[4], first = blockIdx.x * blockDim.x * 4 + threadIdx.x;
    for (int k = 0; k < 4; k++)
        if (first + k * blockDim.x < count) {
            key[k] = keys[first + k * blockDim.x];
            rank[k] = atomicAdd(&sizes[key[k] % 64], 1);
        }
    __syncthreads();
    if (threadIdx.x < 64)
        starts[threadIdx.x] = atomicAdd(&cursors[threadIdx.x], sizes[threadIdx.x]);
    __syncthreads();
    for (int k = 0; k < 4; k++)
        if (first + k * blockDim.x < count) {
            int part = key[k] % 64, at = starts[part] + rank[k];
            if (at < capacity)
                out[part * capacity + at] = make_uint2(key[k], values[first + k * blockDim.x]);
        }
}

KERNEL parse_decimals(const uint8_t *digits, const uint8_t *lengths, double *out, int rows,
                      int stride) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    const uint8_t *field = digits + row * stride;
    int64_t mantissa = 0;
    double divisor = 1;
    bool fraction = false;
    for (int i = 0; i <= lengths[row]; i++) {
        // Fields hold characters less '0', with 10 for the point.
        int digit = field[i];
        if (digit == 10) {
            fraction = true;
            continue;
        }
        mantissa = 10 * mantissa + digit;
        if (fraction)
            divisor *= 10;
    }
    out[row] = mantissa / divisor;
}

KERNEL minhash_signatures(const uint32_t *tokens, const uint32_t *lengths, const uint2 *seeds,
                          uint32_t *signatures, int stride) {
    const uint32_t *document = tokens + blockIdx.x * stride;
    uint2 seed = seeds[threadIdx.x];
    uint32_t least = ~0u;
    int length = lengths[blockIdx.x];
    for (int i = 0; i < length; i++)
        least = min(least, (uint32_t)(((uint64_t)seed.x * document[i] + seed.y) % 4294967291u));
    signatures[blockIdx.x * blockDim.x + threadIdx.x] = least;
}
