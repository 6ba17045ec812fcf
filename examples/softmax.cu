// Softmax of each row. With a thread for each row, every lane reads a sector of its own. With a
// warp for each, the lanes read neighbours and combine their results by shuffles.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

__global__ void thread_per_row(const float *in, float *out, int width) {
    int start = (blockIdx.x * blockDim.x + threadIdx.x) * width;
    float top = -INFINITY, sum = 0;
    for (int i = 0; i < width; i++)
        top = fmaxf(top, in[start + i]);
    for (int i = 0; i < width; i++)
        sum += __expf(in[start + i] - top);
    for (int i = 0; i < width; i++)
        out[start + i] = __expf(in[start + i] - top) / sum;
}

__global__ void warp_per_row(const float *in, float *out, int width) {
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    int start = (blockIdx.x * warp.meta_group_size() + warp.meta_group_rank()) * width;
    float top = -INFINITY, sum = 0;
    for (int i = warp.thread_rank(); i < width; i += 32)
        top = fmaxf(top, in[start + i]);
    top = cg::reduce(warp, top, cg::greater<float>());
    for (int i = warp.thread_rank(); i < width; i += 32)
        sum += __expf(in[start + i] - top);
    sum = cg::reduce(warp, sum, cg::plus<float>());
    for (int i = warp.thread_rank(); i < width; i += 32)
        out[start + i] = __expf(in[start + i] - top) / sum;
}

int main() {
    const int rows = 16384, width = 1024, threads = 128;
    float *in, *out;
    cudaMalloc(&in, rows * width * sizeof(float));
    cudaMalloc(&out, rows * width * sizeof(float));

    thread_per_row<<<rows / threads, threads>>>(in, out, width);
    warp_per_row<<<rows / (threads / 32), threads>>>(in, out, width);
    return cudaDeviceSynchronize();
}
