/* The stride tells which target's code was taken. */
__global__ void strided(int *out) {
#if __CUDA_ARCH__ >= 900
    out[threadIdx.x * 4] = 1;
#else
    out[threadIdx.x * 2] = 1;
#endif
}
