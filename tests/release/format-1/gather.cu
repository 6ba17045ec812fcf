__constant__ float weights[4];

__global__ void gather(const float *in, const int *index, float *out, int n) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n)
        out[i] = in[index[i]] * weights[PICK];
}
