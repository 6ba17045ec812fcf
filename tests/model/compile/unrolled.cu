// Unrolled kernels whose order as written says little of the registers that ptxas gives them.
#define KERNEL extern "C" __global__ void

__constant__ float weights[15][15];

// Three sums share their loads, and each is stored under a test of its own.
KERNEL filter(const float *in, float *out, int n) {
    __shared__ float tile[17][46];
    int x = threadIdx.x;
    tile[0][x] = in[x];
    __syncthreads();
    float sum[3] = {};
#pragma unroll
    for (int r = 0; r < 15; r++)
#pragma unroll
        for (int c = 0; c < 15; c++)
#pragma unroll
            for (int k = 0; k < 3; k++)
                sum[k] += weights[r][c] * tile[k + r][x + c];
    for (int k = 0; k < 3; k++)
        if (x + k < n)
            out[k * 32 + x] = sum[k];
}

// The second sum reads the rows that the first does, 135 taps apart.
KERNEL far_rows(const float *in, float *out, int n) {
    __shared__ float tile[24][46];
    int x = threadIdx.x;
    tile[0][x] = in[x];
    __syncthreads();
    float sum[2] = {};
#pragma unroll
    for (int r = 0; r < 15; r++)
#pragma unroll
        for (int c = 0; c < 15; c++)
#pragma unroll
            for (int k = 0; k < 2; k++)
                sum[k] += weights[r][c] * tile[9 * k + r][x + c];
    out[x] = sum[0];
    out[x + 32] = sum[1];
}

// All loads, then all stores.
KERNEL scale(const float *__restrict__ in, float *__restrict__ out, int n) {
    float v[128];
#pragma unroll
    for (int c = 0; c < 128; c++)
        v[c] = in[threadIdx.x + c * 32];
#pragma unroll
    for (int c = 0; c < 128; c++)
        out[threadIdx.x + c * 32] = v[c] * 2 + 1;
}

// One dot product after another, over the same elements.
KERNEL dots(const float *__restrict__ in, float *__restrict__ out, int n) {
    float sum[4] = {};
#pragma unroll
    for (int k = 0; k < 4; k++)
#pragma unroll
        for (int c = 0; c < 128; c++)
            sum[k] += in[4 * threadIdx.x + k + c] * in[1024 + c];
    for (int k = 0; k < 4; k++)
        out[4 * threadIdx.x + k] = sum[k];
}

// No order helps: every element is needed again after the last is read.
KERNEL normalise(const float *in, float *out, int n) {
    float v[96], sum = 0;
#pragma unroll
    for (int c = 0; c < 96; c++)
        sum += v[c] = in[threadIdx.x + c * 32];
#pragma unroll
    for (int c = 0; c < 96; c++)
        out[threadIdx.x + c * 32] = v[c] * sum;
}
