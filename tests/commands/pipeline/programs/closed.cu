// Stands for a library that ships only machine code.
__global__ void closed(const float4 *in, float4 *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 value = in[i];
    out[i] = {fmaxf(value.x, 0), fmaxf(value.y, 0), fmaxf(value.z, 0), fmaxf(value.w, 0)};
}

void launch_closed(const float *in, float *out, int n) {
    closed<<<n / 1024, 256>>>((const float4 *)in, (float4 *)out);
}

__global__ void long_code(float *out) {
    float value = threadIdx.x;
#pragma unroll
    for (int i = 0; i < 12288; i++)
        value = value * value + i;
    out[threadIdx.x] = value;
}

void push_code_out(float *out) {
    long_code<<<132, 32>>>(out);
}
