// DRAM is busy only while enough loads are in flight. Four warps on each SM, with one load each,
// mostly wait. More loads for each thread cure that as well as more warps do.
template <int LOADS>
__global__ void copy(const float *__restrict__ in, float *__restrict__ out, int n) {
    int step = gridDim.x * blockDim.x * LOADS;
#pragma unroll 1
    for (int i = blockIdx.x * blockDim.x * LOADS + threadIdx.x; i < n; i += step) {
        float values[LOADS];
        for (int k = 0; k < LOADS; k++)
            values[k] = in[i + k * blockDim.x];
        for (int k = 0; k < LOADS; k++)
            out[i + k * blockDim.x] = values[k];
    }
}

int main() {
    const int n = 1 << 24;
    float *in, *out;
    cudaMalloc(&in, n * sizeof(float));
    cudaMalloc(&out, n * sizeof(float));
    cudaDeviceProp gpu;
    cudaGetDeviceProperties(&gpu, 0);

    copy<1><<<gpu.multiProcessorCount, 128>>>(in, out, n);
    copy<8><<<gpu.multiProcessorCount, 128>>>(in, out, n);
    copy<1><<<gpu.multiProcessorCount, 1024>>>(in, out, n);
    return cudaDeviceSynchronize();
}
