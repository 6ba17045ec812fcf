__device__ float twice(const float *v, int i) {
    return 2 * v[i];
}

__global__ void scale(float *out, const float *in, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = twice(in, i);
}

void run(float *host, int rows, bool is_last) {
    const int n = 1 << 16;
    float *in, *out;
    cudaMalloc(&in, n * sizeof(float));
    cudaMalloc(&out, n * sizeof(float));
    cudaMemcpy(in, host, n * sizeof(float), cudaMemcpyHostToDevice);
    if (is_last) {
        scale<<<n / 256, 256>>>(out, in, n);
        scale<<<n / 256, 256>>>(out, in, n);
    }
    scale<<<rows, 128>>>(out, in, rows * 128);
}
