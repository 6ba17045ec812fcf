// The kernels whose rows the tests replay, as ../ptx/probes/instances.ptx holds them.
#include "common.cuh"
// A result is stored, not tested: a branch on it would have the model compute every value.
#define keep(value) (sink = (value))
#include "barriers.cu"
#include "copies.cu"
#include "textures.cu"

template __global__ void remote<LOAD_4>(int, int, int);
template __global__ void remote<STORE_16>(int, int, int);
template __global__ void texture_rate<IMAGE, float>(unsigned long long, int, int, int, int);
template __global__ void texture_chase<LINEAR, float>(unsigned long long, int, int, int, int);
template __global__ void texture_stencil<IMAGE, float, 1>(unsigned long long, int, float *);
template __global__ void texture_stencil<LINEAR, float, 2>(unsigned long long, int, float *);
