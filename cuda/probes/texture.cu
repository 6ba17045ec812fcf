// The texture unit, on the words of `data`. Each microkernel is one block, and takes `rounds`
// steps.
#include "cuda/probes/common.cuh"

// Of linear memory. The pattern's first word is 0, and so its own index.
PROBE_OF(chase, cudaTextureObject_t words) {
    uint32_t at = a.settings.mode;
    Stopwatch watch;
#pragma unroll 8
    for (uint32_t i = 0; i < a.settings.rounds; i++)
        at = tex1Dfetch<uint32_t>(words, at);
    bool right = __syncthreads_and(at == 0);
    watch.stop(a);
    finish(a, right);
}

// Of an image. Every warp reads one of two patches, which stay in L1.
PROBE_OF(__launch_bounds__(1024) reads, cudaTextureObject_t image) {
    uint32_t sum = 0, indices = 0;
    Stopwatch watch;
    for (uint32_t i = 0; i < a.settings.rounds; i++) {
        uint32_t x = lane() + (i * 32 & a.settings.width);
#pragma unroll
        for (uint32_t y = 0; y < GM_TEXTURE_STEPS; y++) {
            sum += tex2D<uint32_t>(image, x, y);
            indices += y * GM_IMAGE_WIDTH + x;
        }
    }
    bool right = __syncthreads_and(sum == pattern(indices));
    watch.stop(a);
    finish(a, right);
}

// An ordinary kernel, as in plain.cu. `in` is an image, `width` texels wide, whose edges repeat. A
// texel of 0, 1, 2 and so on is the mean of its two neighbours along each axis, unless it lies on
// an edge.
extern "C" __global__ void stencil(cudaTextureObject_t in, unsigned *out, unsigned width) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, height = gridDim.x * blockDim.x / width;
    unsigned x = i % width, y = i / width;
    auto at = [=](int right, int down) {
        return tex2D<unsigned>(in, int(x) + right, int(y) + down);
    };
    unsigned excess = at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4 * at(0, 0);
    unsigned on_edges = (x == 0) - (x == width - 1) + ((y == 0) - (y == height - 1)) * width;
    out[i] = i + excess - on_edges;
}
