__global__ void transpose(const float *in, float *out, int n) {
    __shared__ float tile[32][32];
    int left = blockIdx.x * 32, top = blockIdx.y * 32, col = threadIdx.x;
    for (int row = threadIdx.y; row < 32; row += 8)
        tile[row][col] = in[(top + row) * n + left + col];
    __syncthreads();
    for (int row = threadIdx.y; row < 32; row += 8)
        out[(left + row) * n + top + col] = tile[col][row];
}

int main() {
    int n = 8192;
    float *in, *out;
    cudaMalloc(&in, sizeof(float) * n * n);
    cudaMalloc(&out, sizeof(float) * n * n);
    transpose<<<dim3(n / 32, n / 32), dim3(32, 8)>>>(in, out, n);
    return cudaDeviceSynchronize();
}
