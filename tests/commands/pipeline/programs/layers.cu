// The program of which ../captures/layers is a capture: a few layers that pass tensors on through L2. They
// lie in one allocation, as under a framework's allocator. See ../capture.sh.
#include <cstdio>
#include <vector>

void launch_closed(const float *in, float *out, int n); // closed.cu, built with no PTX

__global__ void embed(const int *ids, const float4 *table, float4 *out) {
    out[blockIdx.x * blockDim.x + threadIdx.x] = table[ids[blockIdx.x] * blockDim.x + threadIdx.x];
}

__global__ void add_scaled(const float4 *x, const float4 *y, float4 *out, float scale) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 a = x[i], b = y[i];
    out[i] = {a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z, a.w + scale * b.w};
}

__global__ void transpose(const float *in, float *out, int rows, int columns) {
    int column = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 8 + threadIdx.y;
    out[column * rows + row] = in[row * columns + column];
}

__global__ void sum_rows(const float *in, float *sums, int columns) {
    float sum = 0;
    for (int i = threadIdx.x; i < columns; i += 32)
        sum += in[blockIdx.x * columns + i];
    for (int step = 16; step; step /= 2)
        sum += __shfl_down_sync(~0u, sum, step);
    if (threadIdx.x == 0)
        sums[blockIdx.x] = sum;
}

__global__ void count_step(float *steps) {
    steps[threadIdx.x] += 1;
}

int main() {
    const int rows = 2048, columns = 512, n = rows * columns, words = 4096, weights = 16 * n;
    std::vector<int> on_host(rows);
    for (int i = 0; i < rows; i++)
        on_host[i] = i * 2654435761u % words;
    float *pool, *sums, steps = 0;
    int *ids;
    cudaMalloc(&pool, (4 * n + words * columns + 2 * weights) * sizeof(float));
    cudaMalloc(&sums, (rows + 32) * sizeof(float));
    cudaMalloc(&ids, rows * sizeof(int));
    float *a = pool, *b = a + n, *c = b + n, *d = c + n, *table = d + n;
    float *weight = table + words * columns, *gradient = weight + weights;
    cudaMemset(pool, 0, (gradient + weights - pool) * sizeof(float));
    cudaMemset(sums, 0, (rows + 32) * sizeof(float));
    cudaMemcpy(ids, on_host.data(), rows * sizeof(int), cudaMemcpyHostToDevice);
    for (int step = 0; step < 50; step++) {
        embed<<<rows, columns / 4>>>(ids, (float4 *)table, (float4 *)a);
        add_scaled<<<n / 1024, 256>>>((float4 *)a, (float4 *)d, (float4 *)b, 0.5f);
        launch_closed(b, c, n);
        add_scaled<<<n / 1024, 256>>>((float4 *)c, (float4 *)b, (float4 *)a, 0.5f);
        transpose<<<dim3(columns / 32, rows / 8), dim3(32, 8)>>>(a, d, rows, columns);
        sum_rows<<<rows, 32>>>(d, sums, columns);
        count_step<<<1, 32>>>(sums + rows);
        add_scaled<<<weights / 1024, 256>>>((float4 *)weight, (float4 *)gradient, (float4 *)weight, -0.1f);
    }
    cudaMemcpy(&steps, sums + rows, sizeof steps, cudaMemcpyDeviceToHost);
    printf("%.0f steps\n", steps);
    return steps != 50;
}
