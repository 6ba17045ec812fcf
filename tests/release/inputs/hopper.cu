#include <cooperative_groups.h>
#include <cuda.h>
#include <cuda/barrier>
namespace cde = cuda::device::experimental;
using barrier = cuda::barrier<cuda::thread_scope_block>;

// One tile in flight, so the pipeline is too shallow.
__global__ void copy_tiles(const __grid_constant__ CUtensorMap in, const __grid_constant__ CUtensorMap out) {
    __shared__ alignas(128) float tile[32][32];
    __shared__ barrier full;
    if (threadIdx.x == 0) init(&full, blockDim.x);
    __syncthreads();
    for (int x = 0; x < 1024; x += 32) {
        barrier::arrival_token token;
        if (threadIdx.x == 0) {
            cde::cp_async_bulk_tensor_2d_global_to_shared(tile, &in, x, 32 * blockIdx.x, full);
            token = cuda::device::barrier_arrive_tx(full, 1, sizeof tile);
        } else {
            token = full.arrive();
        }
        full.wait(std::move(token));
        if (threadIdx.x == 0) {
            cde::cp_async_bulk_tensor_2d_shared_to_global(&out, x, 32 * blockIdx.x, tile);
            cde::cp_async_bulk_commit_group();
            cde::cp_async_bulk_wait_group_read<0>();
        }
        __syncthreads();
    }
}

__global__ void swap_texels(cudaTextureObject_t image, float *out) {
    __shared__ float row[128];
    auto cluster = cooperative_groups::this_cluster();
    row[threadIdx.x] = tex2D<float>(image, threadIdx.x, blockIdx.x);
    cluster.sync();
    out[blockIdx.x * 128 + threadIdx.x] = cluster.map_shared_rank(row, cluster.block_rank() ^ 1)[threadIdx.x];
    cluster.sync();
}
