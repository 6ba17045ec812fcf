// Fused attention: the scores never reach memory. A thread keeps one query and its output in
// registers, keys and values pass through shared tiles, and the softmax is updated as they come.
constexpr int DIM = 32, TILE = 32, THREADS = 128;

__global__ void attention(const float *q, const float *k, const float *v, float *out, int length) {
    __shared__ float keys[TILE * DIM], values[TILE * DIM];
    int head = blockIdx.y * length * DIM, own = head + (blockIdx.x * THREADS + threadIdx.x) * DIM;
    float query[DIM], mixed[DIM], top = -INFINITY, total = 0;
    for (int d = 0; d < DIM; d++) {
        query[d] = q[own + d] * rsqrtf(DIM);
        mixed[d] = 0;
    }
    for (int first = 0; first < length; first += TILE) {
        __syncthreads();
        for (int i = threadIdx.x; i < TILE * DIM; i += THREADS) {
            keys[i] = k[head + first * DIM + i];
            values[i] = v[head + first * DIM + i];
        }
        __syncthreads();
#pragma unroll 1
        for (int key = 0; key < TILE; key++) {
            float score = 0;
            for (int d = 0; d < DIM; d++)
                score += query[d] * keys[key * DIM + d];
            float new_top = fmaxf(top, score);
            float decay = __expf(top - new_top), weight = __expf(score - new_top);
            for (int d = 0; d < DIM; d++)
                mixed[d] = mixed[d] * decay + weight * values[key * DIM + d];
            total = total * decay + weight;
            top = new_top;
        }
    }
    for (int d = 0; d < DIM; d++)
        out[own + d] = mixed[d] / total;
}

int main() {
    const int heads = 64, length = 1024, size = heads * length * DIM;
    float *qkv, *out;
    cudaMalloc(&qkv, 3 * size * sizeof(float));
    cudaMalloc(&out, size * sizeof(float));

    dim3 grid(length / THREADS, heads);
    attention<<<grid, THREADS>>>(qkv, qkv + size, qkv + 2 * size, out, length);
    return cudaDeviceSynchronize();
}
