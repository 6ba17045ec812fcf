// Microkernels for what a launch costs inside a program. A capture times each at its place in the
// loop: see ../capture.sh.
//
//   launch.traced_kernel     `nothing`
//   launch.cold_code_cycles  `straight` after other code, less `straight` again, per instruction
//   launch.tail_cycles       `sum` and `fill` of what L2 holds, less their bytes at L2's rate
__global__ void nothing() {}

__global__ void straight(float *out, float x) {
    float chains[8];
    for (int i = 0; i < 8; i++)
        chains[i] = threadIdx.x + i;
#pragma unroll
    for (int i = 0; i < 1024; i++)
        chains[i % 8] = chains[i % 8] * x + 1;
    for (int i = 1; i < 8; i++)
        chains[0] += chains[i];
    out[threadIdx.x] = chains[0];
}

__global__ void sum(const float4 *in, float *out) {
    int i = blockIdx.x * 2 * blockDim.x + threadIdx.x;
    float4 a = in[i], b = in[i + blockDim.x];
    float own = a.x + a.y + a.z + a.w + b.x + b.y + b.z + b.w;
    own += __shfl_xor_sync(~0u, own, 16);
    if (threadIdx.x == 0)
        out[blockIdx.x] = own;
}

__global__ void fill(float4 *out) {
    int i = blockIdx.x * 2 * blockDim.x + threadIdx.x;
    out[i] = out[i + blockDim.x] = {1, 2, 3, (float)i};
}

void push_code_out(float *out); // closed.cu

int main() {
    const int mib = 1 << 20, blocks_per_mib = 128;
    float4 *small, *large;
    float *out;
    cudaMalloc(&small, 12 * mib);
    cudaMalloc(&large, 128 * mib);
    cudaMalloc(&out, mib);
    for (int turn = 0; turn < 30; turn++) {
        nothing<<<132, 128>>>();
        push_code_out(out);
        straight<<<132, 128>>>(out, 0.5f);
        nothing<<<132, 128>>>();
        straight<<<132, 128>>>(out, 0.5f);
        fill<<<128 * blocks_per_mib, 256>>>(large);
        sum<<<12 * blocks_per_mib, 256>>>(small, out); // from DRAM, after a long write
        fill<<<12 * blocks_per_mib, 256>>>(small);
        sum<<<12 * blocks_per_mib, 256>>>(small, out); // from L2
        sum<<<128 * blocks_per_mib, 256>>>(large, out);
        sum<<<12 * blocks_per_mib, 256>>>(small, out); // from DRAM, after a long read
    }
    return cudaDeviceSynchronize();
}
