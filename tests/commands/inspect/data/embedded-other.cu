__global__ void crowded(volatile float *p) {
    float v[40];
#pragma unroll
    for (int i = 0; i < 40; i++)
        v[i] = p[i];
#pragma unroll
    for (int i = 0; i < 40; i++)
        p[i] = v[39 - i];
}
