// A prefix sum in three launches: of each block, of the blocks' totals, and those added back.
// `gpumodel pipeline examples/scan.cu` shows that the copies cost far more than all three.
constexpr int THREADS = 1024;

__device__ float scan_warp(float value) {
    for (int gap = 1; gap < 32; gap *= 2) {
        float before = __shfl_up_sync(0xffffffff, value, gap);
        if (threadIdx.x % 32 >= gap)
            value += before;
    }
    return value;
}

__global__ void scan_blocks(float *values, float *totals = nullptr) {
    __shared__ float warp_totals[32];
    int i = blockIdx.x * THREADS + threadIdx.x, warp = threadIdx.x / 32;
    float sum = scan_warp(values[i]);
    if (threadIdx.x % 32 == 31)
        warp_totals[warp] = sum;
    __syncthreads();
    if (warp == 0)
        warp_totals[threadIdx.x] = scan_warp(warp_totals[threadIdx.x]);
    __syncthreads();
    if (warp > 0)
        sum += warp_totals[warp - 1];
    values[i] = sum;
    if (totals && threadIdx.x == THREADS - 1)
        totals[blockIdx.x] = sum;
}

__global__ void add_totals(float *values, const float *totals) {
    values[blockIdx.x * THREADS + threadIdx.x] += totals[blockIdx.x];
}

int main() {
    const int blocks = THREADS, bytes = blocks * THREADS * sizeof(float);
    float *host, *values, *totals;
    cudaMallocHost(&host, bytes);
    cudaMalloc(&values, bytes);
    cudaMalloc(&totals, blocks * sizeof(float));

    cudaMemcpy(values, host, bytes, cudaMemcpyHostToDevice);
    scan_blocks<<<blocks, THREADS>>>(values, totals);
    scan_blocks<<<1, THREADS>>>(totals);
    add_totals<<<blocks - 1, THREADS>>>(values + THREADS, totals);
    return cudaMemcpy(host, values, bytes, cudaMemcpyDeviceToHost);
}
